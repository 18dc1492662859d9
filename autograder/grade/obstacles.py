"""Failures that say nothing of an answer: a library that is lacking, or the sandbox's refusal."""

import re
from collections.abc import Container, Iterator
from pathlib import PurePosixPath

from losslab.checking.calling import Outcome

from ..sandbox.launch import Launcher
from ..sandbox.outside import names_a_path_outside
from ..sandbox.process import Stopped
from ..sandbox.replies import Reply
from .answers import Answer
from .dependence import Program, Step
from .endings import Ending, failures_of
from .names import imported_modules
from .rebuilt import RebuiltCell
from .result import Status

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
FINDS_NOTHING = ("FileNotFoundError", "OSError", "ModuleNotFoundError", "ImportError")
MODULE_IN_ERROR = re.compile(r"(?:No module named|from) '(\w+)([\w.]*)'")


def _refused(program: Outcome) -> str:
    return f"may need `{program.detail[:60]}`, and graded code can start no program; give a score"


class Obstacles:
    """The statements of one notebook that could not run, each with its cause."""

    def __init__(
        self, program: Program, beside: Container[str], absent: list[str], launcher: Launcher
    ) -> None:
        """`absent` has the files that the student had to hand in, and did not."""
        self.program, self.beside, self.absent = program, beside, absent
        self.launcher = launcher
        self.blocked: dict[Step, str] = {}
        self.programs: list[Outcome] = []  # that the student's cells have tried to start

    def _cause(self, failure: Outcome) -> str | None:
        for name in self.absent if failure.error in FINDS_NOTHING else ():
            if re.search(rf"\b{re.escape(PurePosixPath(name).stem)}\b", failure.detail):
                return f"needs {name}, which was not handed in by that name; give a score"
        if failure.error == "PermissionError":
            return f"needs something that the sandbox refused ({failure.detail}); give a score"
        is_missing = failure.error == "FileNotFoundError"
        if is_missing and names_a_path_outside(failure.detail, self.launcher.scratch_paths()):
            return f"needs a file outside its folder ({failure.detail}); give a score"
        if failure.error in ("ModuleNotFoundError", "ImportError"):
            return self._failed_import(failure)
        return self.launcher.doubt_in_error(failure)

    def _failed_import(self, failure: Outcome) -> str | None:
        module = MODULE_IN_ERROR.search(failure.detail)
        if module and module[1] in NOT_LIBRARIES:
            return None
        if module and failure.error == "ModuleNotFoundError":
            return self._lacking(module[1] + module[2])
        return f"needs an import that fails on this machine ({failure.detail}); give a score"

    def _lacking(self, module: str) -> str:
        return f"imports {module}, {self.launcher.lacks}, or give a score"

    def note(self, cell: RebuiltCell, ended: Ending, went_on: bool) -> None:
        for failure in failures_of(ended):
            if not (cause := self._cause(failure)):
                continue
            steps = self.program.steps_of(cell)
            line = failure.line.partition(": ")[2]
            failed = [step for step in steps if line and line in step.statement.lines]
            if failed and not went_on:
                failed = steps[steps.index(failed[0]) :]
            self.blocked |= dict.fromkeys(failed or steps, cause)
        if isinstance(ended, Stopped) and ended.status == Status.HELD:
            cause = f"needs a cell that was stopped, since {ended.cause}; give a score"
            self.blocked |= dict.fromkeys(self.program.steps_of(cell), cause)
        if cell.is_students and isinstance(ended, Reply) and ended.programs:
            self.programs += ended.programs
            self.blocked |= dict.fromkeys(self.program.steps_of(cell), _refused(ended.programs[0]))

    def behind(self, answer: Answer, ended: Ending | None) -> str | None:
        """The obstacle that may be why this answer failed."""
        errors = [failure for failure in failures_of(ended) if failure.error]
        causes = [self._cause(failure) for failure in errors]
        causes += [self.blocked.get(step) for step in answer.all_steps]
        if errors:  # the student may have caught a failed import, and gone on without it
            causes += [self._absent_import(step) for step in answer.all_steps]
        if not answer.is_blank:
            own = [step.statement.text for step in answer.all_steps if step.cell.is_students]
            causes.append(self.launcher.doubt_in_code("\n".join(own)))
            causes += map(_refused, self._programs_behind(answer, ended, errors))
        return next(filter(None, causes), None)

    def _programs_behind(
        self, answer: Answer, ended: Ending | None, errors: list[Outcome]
    ) -> Iterator[Outcome]:
        """One that the answer itself starts, or one that may have made what the answer lacks."""
        if isinstance(ended, Reply):
            yield from (own for own in ended.programs if own.detail not in answer.cell.source)
        lacks_something = any(error.error in (*FINDS_NOTHING, "NameError") for error in errors)
        code = "\n".join(step.statement.text for step in answer.all_steps) + answer.cell.source
        for program in self.programs:
            files = re.findall(r"[\w-]+\.[A-Za-z]\w*", program.detail)
            if lacks_something or any(file in code for file in files):
                yield program

    def _absent_import(self, step: Step) -> str | None:
        if not step.cell.is_students or not step.statement.text.startswith("try:"):
            return None
        for module in (name.partition(".")[0] for name in imported_modules(step.statement.text)):
            is_at_hand = f"{module}.py" in self.beside or module in NOT_LIBRARIES
            if not is_at_hand and not self.launcher.has_library(module):
                return self._lacking(module)
        return None
