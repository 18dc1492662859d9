"""Failures that say nothing of an answer: a library that is lacking, or the sandbox's refusal."""

import functools
import importlib.util
import re
from collections.abc import Container, Iterable

from losslab.checking.calling import Outcome

from .answers import Answer
from .dependence import Program, Step
from .names import imported_modules
from .rebuilt import RebuiltCell

# An import from one of these fails for any student, on any machine that grades.
NOT_LIBRARIES = {
    "google",
    "losslab",
    "source",
    "solutions",
    "reference",
    "autograder",
    "exercises",
    "losses",
}
MODULE_IN_ERROR = re.compile(r"(?:No module named|from) '(\w+)([\w.]*)'")


def _lacking(module: str) -> str:
    return (
        f"imports {module}, which this machine lacks; install it and grade again, or give a score"
    )


def obstacle(failure: Outcome) -> str | None:
    """What stood in the way, if it may be the grader's doing."""
    if failure.error == "PermissionError":
        return f"needs something that the sandbox refused ({failure.detail}); give a score"
    if failure.error not in ("ModuleNotFoundError", "ImportError"):
        return None
    module = MODULE_IN_ERROR.search(failure.detail)
    if module and module[1] in NOT_LIBRARIES:
        return None
    if module and failure.error == "ModuleNotFoundError":
        return _lacking(module[1] + module[2])
    return f"needs an import that fails on this machine ({failure.detail}); give a score"


@functools.cache
def _is_installed(module: str) -> bool:
    try:
        return importlib.util.find_spec(module) is not None
    except (ImportError, ValueError):
        return False


class Obstacles:
    """The statements of one notebook that could not run, each with its cause."""

    def __init__(self, program: Program, beside: Container[str]) -> None:
        self.program, self.beside = program, beside
        self.blocked: dict[Step, str] = {}

    def note(self, cell: RebuiltCell, failures: list[Outcome], went_on: bool) -> None:
        for failure in failures:
            if not (cause := obstacle(failure)):
                continue
            steps = self.program.steps_of(cell)
            line = failure.line.partition(": ")[2]
            failed = [step for step in steps if line and line in step.statement.lines]
            if failed and not went_on:
                failed = steps[steps.index(failed[0]) :]
            self.blocked |= dict.fromkeys(failed or steps, cause)

    def behind(self, answer: Answer, failures: Iterable[Outcome]) -> str | None:
        """The obstacle that may be why this answer failed."""
        errors = [failure for failure in failures if failure.error]
        causes = [obstacle(failure) for failure in errors]
        causes += [self.blocked.get(step) for step in answer.all_steps]
        if errors:  # the student may have caught a failed import, and gone on without it
            causes += [self._absent_import(step) for step in answer.all_steps]
        return next(filter(None, causes), None)

    def _absent_import(self, step: Step) -> str | None:
        if not step.cell.is_students or not step.statement.text.startswith("try:"):
            return None
        for module in (name.partition(".")[0] for name in imported_modules(step.statement.text)):
            is_at_hand = f"{module}.py" in self.beside or module in NOT_LIBRARIES
            if not is_at_hand and not _is_installed(module):
                return _lacking(module)
        return None
