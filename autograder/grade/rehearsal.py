"""What the instructor's own answers show, so that a fault of the course is nobody's zero."""

import re
from dataclasses import dataclass, field

from losslab.checking.verdict import Verdict

from ..sandbox.replies import Reply
from .endings import Ending, failures_of
from .result import Status

SAYS_IT_FAILED = re.compile(r"(?i)fail|error|wrong|incorrect|traceback")
# Their text names a file or a module, and nothing of a hidden test.
SAFE_TO_QUOTE = ("FileNotFoundError", "ModuleNotFoundError", "PermissionError")


def lines_of(complaints: str) -> set[str]:
    """Without their numbers, which may be times or the answer's own."""
    return {re.sub(r"[\d.]+", "", line).strip() for line in complaints.split("\n")} - {""}


@dataclass
class Rehearsal:
    broken: dict[str, str] = field(default_factory=dict)  # why a test is held for all, by its key
    usual: dict[str, set[str]] = field(default_factory=dict)  # what it writes to stderr anyway

    def note_broken(self, key: str, ended: Ending | None) -> None:
        how = "does not pass"
        if failures := failures_of(ended):
            failure = failures[0]
            detail = f": {failure.detail}" if failure.error in SAFE_TO_QUOTE else ""
            how = f"fails, with {failure.error}{detail}, in"
        if isinstance(ended, Reply) and ended.programs:
            how = "cannot start the program that it needs for"
        name = key.rpartition("/")[2]
        self.broken[key] = (
            f"the instructor's own solution {how} the test {name}, so that is held for everyone; "
            "mend it and grade again, or give a score"
        )

    def heeding_stderr(self, key: str, complaints: str, verdict: Verdict) -> Verdict:
        """A test may report a failure on stderr and raise nothing, as `unittest` does."""
        usual = self.usual.get(key)
        unusual = lines_of(complaints) - (usual or set())
        if usual is None or not unusual or not verdict.share:
            return verdict
        if not usual or any(map(SAYS_IT_FAILED.search, unusual)):
            return Verdict(Status.WRONG, message="the test reported a failure.")
        name = key.rpartition("/")[2]
        message = f"{name} writes something else to stderr than for the solution; give a score"
        return Verdict(Status.HELD, message=message)
