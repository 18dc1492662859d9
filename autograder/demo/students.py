"""Generate students and their notebooks. Nobody is real; answers come from `samples.toml`."""

import itertools
import json
import random
import re
from typing import Any

from ..build.samples import sample_answers
from ..course.folder import Course
from ..course.questions import Question
from ..course.week import load_week

FIRST_NAMES = """Ana Bo Chidi Dara Emil Farah Goran Hana Inés Jun Kofi Lena Mateo Noor Oisín Priya
Rui Sana Tomás Zoë"""
LAST_NAMES = """Abara Berg Costa Dvořák Eze Fischer Gupta Haddad Ito Jansen Kim López Mensah Novak
O'Neill Park Ruiz"""
CLEARS_OUTPUTS = 0.1  # the share of plots that are handed in without their picture
SKILL = (6, 2)  # of a beta distribution. A student's skill is their chance of a right answer
SKIPS_PER_SLIP = 1 / 8  # how often a cell is left untouched, for each time that it is wrong


def names(count: int) -> list[str]:
    """All different, since the two lists' lengths share no factor. Later rounds get a number."""
    first, last = FIRST_NAMES.split(), LAST_NAMES.split()
    found = []
    for i in range(count):
        name = f"{first[i % len(first)]} {last[i % len(last)]}"
        rounds = i // (len(first) * len(last))
        found.append(f"{name} {rounds + 1}" if rounds else name)
    return found


class GeneratedClass:
    """Fills in a built week. The same name always gives the same notebook."""

    def __init__(self, course: Course, week: str) -> None:
        self.week = load_week(course.root, week)
        self.released = (course.path("release", week) / f"{week}.ipynb").read_bytes()
        self.right = sample_answers(self.week, "right")
        self.wrong = sample_answers(self.week, "wrong")
        solved = json.loads((course.path("source", week) / f"{week}.ipynb").read_bytes())
        outputs = {cell["id"]: cell.get("outputs") for cell in solved["cells"]}
        tasks = self.week.questions.written
        self.plots = {task.id: outputs[task.id] for task in tasks if task.code}

    def notebook(self, name: str) -> bytes:
        rng = random.Random(f"{self.week.name} {name}")
        skill = rng.betavariate(*SKILL)
        notebook = json.loads(self.released)
        for cell in notebook["cells"]:
            role = cell["metadata"].get("nbgrader", {})
            if role.get("solution") and rng.random() > (1 - skill) * SKIPS_PER_SLIP:
                cell["source"] = self._answer(role["grade_id"], rng, skill, name)
                if role["grade_id"] in self.plots and rng.random() > CLEARS_OUTPUTS:
                    cell["outputs"] = self.plots[role["grade_id"]]
        return json.dumps(notebook, indent=1).encode()

    def _answer(self, item: str, rng: random.Random, skill: float, name: str) -> str:
        questions = self.week.questions
        if item in self.week.exercises:
            return f"{self._code(item, rng, skill)}\n# {name} (generated)"
        if item in questions.asked:
            question = questions.asked[item]
            chance = skill if question in questions.post else skill / 2
            answer = question.key if rng.random() < chance else _misconception(question, rng)
            return f"answer = {answer!r}"
        task = questions.task(item)
        if task.code:
            return f"{task.code.strip()}\n# {name} (generated)"
        sentences = re.split(r"(?<=\.) ", task.model.strip())
        return " ".join(sentences[: max(1, round(skill * len(sentences)))])

    def _code(self, exercise: str, rng: random.Random, skill: float) -> str:
        """A few answers are common and the rest rare, as in a class."""
        pool = self.right[exercise]
        if rng.random() > skill and self.wrong[exercise]:
            pool = self.wrong[exercise]
        weights = [1 / rank for rank in range(1, len(pool) + 1)]
        return rng.choices(pool, weights)[0]


def _misconception(question: Question, rng: random.Random) -> Any:
    """A wrong option's letter or value, if there is a wrong one."""
    wrong = []
    for letter, option in itertools.zip_longest(question.letters, question.options):
        if not option.correct:
            wrong.append(letter or option.value)
    return rng.choice(wrong or [question.key])
