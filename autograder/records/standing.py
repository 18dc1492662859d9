"""Where a student stands in a week: their state, a score for each item, and their total."""

import functools
from dataclasses import dataclass, field, replace
from enum import StrEnum

from ..course.outline import Item
from ..course.syllabus import Void
from ..grade.result import NEEDS_A_PERSON, ItemResult, Result, Status
from ..rounding import rounded, rounded_to_sum
from .facts import Arrival, Mark, Override
from .lateness import Lateness
from .rubric import RubricLine, rubric_lines


class State(StrEnum):
    GRADED = "graded"
    TO_MARK = "to_mark"
    HELD = "held"
    UNGRADED = "ungraded"
    LATE_UNKNOWN = "late_unknown"
    EXCUSED = "excused"
    WITHDRAWN = "withdrawn"
    MISSING = "missing"
    NOT_DUE = "not_due"


WITHHELD = {State.TO_MARK, State.HELD, State.UNGRADED, State.LATE_UNKNOWN}


@dataclass(slots=True)
class Score:
    """One item of one student. `result` says whether it was right, and `mark` who scored it."""

    item: Item
    points: float
    result: ItemResult
    mark: Mark | None
    by_person: float | None  # the mark's score, out of today's points
    exact: float | None  # None until a person gives one
    voided: Void | None = None

    @property
    def rubric(self) -> list[RubricLine]:
        """Empty unless its score comes from rubric lines."""
        if self.mark is None or self.voided:
            return []
        return rubric_lines(self.mark, self.item, self.points)

    @property
    def comments(self) -> list[str]:
        return list(self.mark.comments.values()) if self.mark else []

    @property
    def status(self) -> Status:
        """The grader's word, or the marker's where the grader has none."""
        given = self.exact if self.voided else self.by_person
        if self.result.status not in NEEDS_A_PERSON or given is None:
            return self.result.status
        return Status.CORRECT if round(given - self.points, 6) >= 0 else Status.WRONG


@dataclass
class Standing:
    student: str
    author: str = ""  # whose folders have the work: the student's, or in a group a partner's
    partners: list[str] = field(default_factory=list)
    state: State = State.MISSING
    why: str = ""  # what keeps it from having a total
    submission: str | None = None
    arrival: Arrival | None = None  # the latest of that submission
    result: Result | None = None  # the last, even if it is stale
    is_current: bool = False
    scores: list[Score] = field(default_factory=list)  # of that result
    lateness: Lateness = field(default_factory=Lateness)
    override: Override | None = None
    exact_penalties: dict[str, float] = field(default_factory=dict)  # by notebook
    # Rounded so that they add up: total = earned - penalty + bonus + adjustment.
    earned: float = 0.0
    penalty: float = 0.0
    bonus: float = 0.0
    total: float | None = None

    @property
    def is_withheld(self) -> bool:
        return self.state in WITHHELD

    @property
    def has_work(self) -> bool:
        """Whether anything is, or may be, this student's."""
        return bool(self.submission or self.override or self.bonus or self.state is State.HELD)

    @property
    def total_in_term(self) -> float | None:
        """There, work that is missing after its deadline counts as 0."""
        return 0.0 if self.state is State.MISSING else self.total

    @property
    def adjustment(self) -> float:
        if self.total is None:
            return 0.0
        return rounded(self.total - self.earned + self.penalty - self.bonus)

    @property
    def current_scores(self) -> list[Score]:
        return self.scores if self.is_current else []

    @functools.cached_property
    def shown(self) -> dict[str, float]:
        """The scores by item, rounded so that they add up to `earned`."""
        given = {s.item.key: s.exact for s in self.scores if s.exact is not None}
        return dict(zip(given, rounded_to_sum(list(given.values()), self.earned), strict=True))

    def without_answers(self) -> "Standing":
        """A small copy, to keep while the rest of a large class is read."""
        return replace(self, result=None, scores=[], is_current=False)
