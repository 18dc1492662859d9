"""What grading says of one submission. It knows shares of points, and nothing of totals."""

from dataclasses import dataclass, field
from enum import StrEnum

UNANSWERED = "no answer was given."


class Status(StrEnum):
    CORRECT = "correct"
    WRONG = "wrong"
    UNANSWERED = "unanswered"
    CRASHED = "crashed"
    TIMED_OUT = "timed_out"
    TO_MARK = "to_mark"
    HELD = "held"


NEEDS_A_PERSON = {Status.TO_MARK, Status.HELD}


@dataclass(slots=True)
class ItemResult:
    """The grader's word on one item. A person's mark never changes it."""

    status: Status
    share: float
    answer: str  # a fingerprint of all that the answer consists of
    message: str = ""
    mistake: str | None = None
    criteria: dict[str, bool] = field(default_factory=dict)
    text: str = ""  # the answer as a person reads it
    attached: list[str] = field(default_factory=list)  # its files, in autograded/


@dataclass
class Result:
    items: dict[str, ItemResult]  # by the item's key
    submission: str  # a fingerprint of what was handed in
    bundle: str  # and of all that decided its scores
    grader: str = ""  # and of the rest: the kit, the secret, the isolation and the hints' wording
    isolation: str = ""  # the back end that ran it, or "none"
    notes: list[str] = field(default_factory=list)
    id: int = 0  # in the gradebook

    def is_stale(self, submission: str | None, bundle: str) -> bool:
        """Whether the work, or what decides its scores, is no longer what was graded."""
        return self.submission != submission or self.bundle != bundle

    @property
    def is_held(self) -> bool:
        return any(item.status is Status.HELD for item in self.items.values())


@dataclass
class LaterHints:
    """A wrong function's smallest failing input, and the line to look at."""

    stages: dict[str, str]  # by their titles
    line: int | None  # in its cell


@dataclass
class Graded:
    student: str
    result: Result
    files: dict[str, bytes] = field(default_factory=dict)  # for autograded/
    later_hints: dict[str, LaterHints] = field(default_factory=dict)  # by exercise
    passed_over: dict[str, str] = field(default_factory=dict)  # why, by the back end's name


class Held(Exception):
    """No score can be given, for this reason."""
