"""Put model-written wrong answers through the three stages of a hint, and count how they fare.

python benchmarks/hints.py held_out [--unlisted] [--show]

An answer is named if stage 1 has a mistake's name. It is located if stage 3 points to a line that
its writer named, or changed to mend it. `--unlisted` takes every exercise's known mistakes away.
"""

import argparse
import dataclasses
import difflib
import inspect
import linecache
import statistics
import time
import tomllib
from pathlib import Path
from typing import Any

import numpy as np

from autograder.build.compose import compose
from autograder.course.trials import visible_trial
from autograder.course.week import Week, load_week, reference_function
from losslab.checking.calling import call, code_use
from losslab.checking.trial import Trial
from losslab.checking.verdict import judge
from losslab.checks import SEARCH_SECONDS
from losslab.hints.stages import later_stages

ROOT = Path(__file__).resolve().parent.parent


@dataclasses.dataclass
class Result:
    """How one wrong answer fared."""

    passes: bool  # the visible check, so it needs no hint
    flags: dict[str, bool]  # what its hints achieved
    seconds: float
    said: str


def course_functions(week: Week) -> dict[str, Any]:
    given = [reference_function(ROOT, name) for name in compose(week).given]
    references = [*given, *(exercise.reference for exercise in week.exercises.values())]
    return {function.__name__: inspect.unwrap(function) for function in references}


def defined(code: str, name: str, functions: dict[str, Any]) -> Any:
    """Run an answer, so that its source can be found as a notebook cell's can."""
    file, namespace = f"<answer {hash(code)}>", {"np": np, **functions}
    linecache.cache[file] = (len(code), None, code.splitlines(keepends=True), file)
    exec(compile(code, file, "exec"), namespace)
    return namespace[name]


def faulty_lines(answer: dict[str, Any]) -> set[int]:
    """Those that its writer named, and those that mending it changed or indented."""
    wrong, mended = answer["code"].split("\n"), answer["mended"].split("\n")
    lines = set(answer["lines"])
    for change, first, last, _, _ in difflib.SequenceMatcher(None, wrong, mended).get_opcodes():
        if change != "equal":
            lines.update(range(first + 1, last + 1))
    for number, text in enumerate(wrong, start=1):
        if text not in mended:
            lines.add(number)
    return lines


def measure(answer: dict[str, Any], stored: Any, functions: dict[str, Any]) -> Result:
    began = time.process_time()
    name = answer["exercise"]
    function = defined(answer["code"], name, functions)
    trial = Trial.from_json(stored)
    verdict = judge(trial, [call(function, case.args) for case in trial.cases], code_use(function))
    stages = later_stages(trial, name, function, set(functions), SEARCH_SECONDS)
    seconds = time.process_time() - began

    pointed = {place.line for place in stages.location.places}
    is_located = bool(pointed & faulty_lines(answer))
    is_by_hand = bool(stages.example) and "an array of shape" not in stages.example
    flags = {
        "named": verdict.mistake is not None,
        "located": is_located,
        "pointed elsewhere": bool(pointed) and not is_located,
        "has an example by hand": is_by_hand,
    }
    said = f"{verdict.mistake} ({verdict.share:.2f}): {verdict.message}\n{stages.where}"
    return Result(verdict.share == 1, flags, seconds, said)


def stored_trials(week: Week, unlisted: bool) -> dict[str, Any]:
    """As the week's `checks.json` would have them."""
    trials = {}
    for name, exercise in week.exercises.items():
        if unlisted:
            exercise = dataclasses.replace(exercise, mistakes=(), terms={})
        trials[name] = visible_trial(exercise).to_json()
    return trials


def print_one(answer: dict[str, Any], result: Result) -> None:
    flags = [flag for flag, holds in {"passed": result.passes, **result.flags}.items() if holds]
    print(f"=== {flags} {result.seconds:.2f} s: {answer['slip']}")
    print(answer["code"], result.said, sep="")


def print_counts(results: list[Result]) -> None:
    wrong = [result for result in results if not result.passes]
    print(f"{len(results)} answers, of which {len(wrong)} fail the visible check. Of those:")
    for flag in wrong[0].flags:
        print(f"  {flag}: {sum(result.flags[flag] for result in wrong)}")
    helped = sum(result.flags["named"] or result.flags["located"] for result in wrong)
    print(f"  named or located: {helped} ({helped / len(wrong):.0%})")
    seconds = [result.seconds for result in wrong]
    print(f"  a check takes {statistics.median(seconds):.2f} s, and at most {max(seconds):.2f} s")


def main(which: str, unlisted: bool, show: bool) -> None:
    text = (ROOT / "benchmarks/wrong_answers" / f"{which}.toml").read_text(encoding="utf-8")
    by_week: dict[str, list[dict[str, Any]]] = {}
    for answer in tomllib.loads(text)["answer"]:
        by_week.setdefault(answer["week"], []).append(answer)
    results = []
    for name in sorted(by_week):
        week = load_week(ROOT, name)
        functions, trials = course_functions(week), stored_trials(week, unlisted)
        for answer in by_week[name]:
            result = measure(answer, trials[answer["exercise"]], functions)
            results.append(result)
            if show:
                print_one(answer, result)
    print_counts(results)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("which", choices=["development", "held_out", "held_out_derivations"])
    parser.add_argument("--unlisted", action="store_true")
    parser.add_argument("--show", action="store_true", help="print each answer and its hints")
    main(**vars(parser.parse_args()))
