"""False alarms and finds of the report's search for near-identical work, on generated classes.

Prose is from honest_answers.txt. Code is drawn, exercise by exercise, from each week's
samples.toml and from wrong_answers. All of it is model-written.
"""

import random
import re
import time
import tomllib
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from autograder.report.alike import Texts, alike_pairs

HERE = Path(__file__).parent
SOURCE = HERE.parent / "source"
FILLERS = ("really", "the", "also", "so", "quite", "which", "then", "just")
SHARE_RIGHT = 0.75  # of the answers in a class
Pools = dict[str, tuple[list[str], list[str]]]  # each exercise's right and wrong answers
Found = set[tuple[str, str]]


def found_in(written: Texts, code: Texts, handout: list[str]) -> Found:
    return {pair.students for pair in alike_pairs(written, code, handout)}


def reworded(text: str, share: float, rng: random.Random) -> str:
    """That share of its words is dropped, replaced or followed by another. Sentences move."""
    words = []
    for word in text.split():
        filler = rng.choice(FILLERS)
        if rng.random() < share:
            words += rng.choice([[], [filler], [word, filler]])
        else:
            words.append(word)
    sentences = " ".join(words).split(". ")
    rng.shuffle(sentences)
    return ". ".join(sentences)


def prose(rng: random.Random) -> None:
    lines = (HERE / "honest_answers.txt").read_text(encoding="utf-8").splitlines()
    answers = [line for line in lines if not line.startswith("#")]
    questions = tomllib.loads((SOURCE / "week02/questions.toml").read_text(encoding="utf-8"))
    handout = [task["prompt"] for task in questions["written"]]
    for size, classes in ((10, 200), (30, 200), (len(answers), 1)):
        alarms = set()
        for _ in range(classes):
            chosen = {str(i): answers[i] for i in rng.sample(range(len(answers)), size)}
            alarms |= found_in({"note": chosen}, {}, handout)
        print(f"prose, {classes} classes of {size}: false alarms {sorted(alarms)}")
    honest = {str(i): answer for i, answer in enumerate(answers)}
    for share in (0, 0.1, 0.2, 0.3):
        finds = 0
        for student, answer in honest.items():
            planted = honest | {"copy": reworded(answer, share, rng)}
            finds += (student, "copy") in found_in({"note": planted}, {}, handout)
        print(f"prose, {share:.0%} of words edited: {finds} of {len(honest)} copies found")


def code_pools() -> dict[str, Pools]:
    weeks: dict[str, Pools] = defaultdict(dict)
    for path in sorted(SOURCE.glob("week*/samples.toml")):
        for name, samples in tomllib.loads(path.read_text(encoding="utf-8")).items():
            if samples.get("right") and samples.get("wrong"):
                weeks[path.parent.name][name] = (samples["right"], samples["wrong"])
    for path in sorted((HERE / "wrong_answers").glob("*.toml")):
        for answer in tomllib.loads(path.read_text(encoding="utf-8"))["answer"]:
            pools = weeks.get(answer["week"], {})
            if answer["exercise"] in pools:
                right, wrong = pools[answer["exercise"]]
                right.append(answer["mended"])
                wrong.append(answer["code"])
    return weeks


def honest_class(pools: Pools, size: int, rng: random.Random) -> Texts:
    code: Texts = defaultdict(dict)
    for name, (right, wrong) in pools.items():
        for student in range(size):
            code[name][str(student)] = rng.choice(right if rng.random() < SHARE_RIGHT else wrong)
    return code


def renamed(code: str) -> str:
    for number, name in enumerate(re.findall(r"(?m)^\s*(\w+) = ", code)):
        code = re.sub(rf"(?<![.\w]){name}\b", f"mine{number}", code)
    return f"# My own work\n{code}"


def rewritten(code: str) -> str:
    """Renamed, and with one more step."""
    return re.sub(r"(?m)^(\s*)return (.*)$", r"\1result = \2\n\1return result", renamed(code))


def planted_copy_is_found(code: Texts, disguise: Callable[[str], str]) -> bool:
    planted = {name: texts | {"copy": disguise(texts["0"])} for name, texts in code.items()}
    return ("0", "copy") in found_in({}, planted, [])


def notebooks(rng: random.Random) -> None:
    weeks = code_pools()
    for size, repeats in ((30, 5), (200, 2)):
        classes = [honest_class(pools, size, rng) for pools in [*weeks.values()] * repeats]
        alarms = sum(len(found_in({}, code, [])) for code in classes)
        print(f"code, {len(classes)} classes of {size}: {alarms} false alarms")
        for disguise in (renamed, rewritten):
            finds = sum(planted_copy_is_found(code, disguise) for code in classes)
            print(f"  {disguise.__name__}: {finds} of {len(classes)} copies found")
    large_class(weeks["week03"], rng)


def large_class(pools: Pools, rng: random.Random) -> None:
    code = honest_class(pools, 3000, rng)
    words = (HERE / "honest_answers.txt").read_text(encoding="utf-8").split()
    written = {"note": {str(i): " ".join(rng.choices(words, k=100)) for i in range(3000)}}
    began = time.process_time()
    alarms = len(found_in(written, code, []))
    print(f"a class of 3,000: {alarms} false alarms, in {time.process_time() - began:.1f} s")


if __name__ == "__main__":
    prose(random.Random(0))
    notebooks(random.Random(0))
