"""Load one week's declarations from `source`."""

import importlib
import runpy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from losslab.answers import read_answer
from losslab.checking.verdict import Verdict
from losslab.declare import Exercise, Function

from ..problem import Problem
from .questions import Questions, read_questions
from .staff_code import importing_from
from .syllabus import SYLLABUS_FILE, Syllabus, read_syllabus


@dataclass
class Week:
    """A week as its author declared it. Its lesson is read when it is composed."""

    root: Path
    name: str
    syllabus: Syllabus
    exercises: dict[str, Exercise]
    questions: Questions

    @property
    def folder(self) -> Path:
        return self.root / "source" / self.name

    def credit(self, name: str, answer: Any, one_is_enough: bool) -> Verdict:
        """By the question's key, or by what the syllabus accepts beside it."""
        verdict = self.questions.credit(name, answer, one_is_enough)
        accepted = self.syllabus.entry(self.name).also_right.get(name)
        if accepted is None or verdict.status == "unanswered" or verdict.mistake == "unreadable":
            return verdict
        if self.questions.asked[name].is_same(answer, accepted):
            return Verdict("correct", 1.0, message="the staff accept this answer.")
        return verdict

    def refuse_unreadable_rulings(self) -> None:
        """Each `also_right` in the syllabus must name a question, and be an answer to it."""
        where = f"{SYLLABUS_FILE}, {self.name}, also_right"
        for name, accepted in self.syllabus.entry(self.name).also_right.items():
            question = self.questions.asked.get(name)
            if not question:
                listed = ", ".join(self.questions.asked)
                raise Problem(f"{where}: {name!r} is no question. Choose from: {listed}.")
            try:
                read_answer(accepted, question.letters, question.several)
            except ValueError as error:
                raise Problem(f"{where}, {name} is {accepted!r}: {error}") from None


def load_week(root: Path, name: str, syllabus: Syllabus | None = None) -> Week:
    syllabus = syllabus or read_syllabus(root)
    syllabus.entry(name)  # refuses a week that is not in it
    folder = root / "source" / name
    if not (folder / "lesson.md").exists():
        raise Problem(
            f"source/{name}/lesson.md is missing. "
            f"Restore it, or take {name} out of source/course.toml."
        )
    questions = read_questions(root, name)
    return Week(root, name, syllabus, _exercises(root, folder / "exercises.py"), questions)


def _exercises(root: Path, path: Path) -> dict[str, Exercise]:
    if not path.exists():
        return {}
    with importing_from(root, path.parent.name):
        declared = runpy.run_path(str(path))
    return {value.name: value for value in declared.values() if isinstance(value, Exercise)}


def reference_function(root: Path, name: str) -> Function:
    """The function or class that `module.function` names in `source/reference`."""
    module, _, function = name.partition(".")
    if (root / "source" / "reference" / f"{module}.py").exists():
        with importing_from(root, module):
            found = getattr(importlib.import_module(f"reference.{module}"), function, None)
        if found:
            return found
    raise ValueError(f"source/reference has no {name}. Name it as in `%given losses.mse`")
