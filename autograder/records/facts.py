"""What is recorded. A fact is never edited or removed: a later one takes its place."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from ..course.outline import Item, Kind

WHOLE_TERM = ""  # in place of a week, for a fact or a line of the log that is about all of them
KINDS: dict[str, type["Fact"]] = {}  # by the names under which the gradebook has them


@dataclass(kw_only=True)
class Fact:
    student: str = ""  # none for a fact about the week
    time: str = ""  # when it was first seen, in ISO 8601 and UTC
    id: int = 0

    def __init_subclass__(cls) -> None:
        KINDS[cls.__name__] = cls


class Source(StrEnum):
    FOLDER = "folder"
    MOODLE = "moodle"
    CANVAS = "canvas"
    GRADESCOPE = "gradescope"
    EXCHANGE = "exchange"


@dataclass(kw_only=True)
class Arrival(Fact):
    """One sighting of a submission: whose, from where, and what was said of its time."""

    submission: str
    source: Source = Source.FOLDER
    path: str = ""  # in the download or the exchange. Feedback has to go back under it
    sender: str = ""  # Moodle's participant number, or Canvas's user id
    upload: int = 0  # Canvas's attachment id, which grows with time
    packed: str = ""  # a zip's date for its newest file
    handed_in: str = ""  # ISO 8601: a moment or only a day. Without a zone, it is the course's
    marked_late: bool = False
    group: str = ""  # the other system's id for the group that sent it. Each member has a copy
    doubt: str = ""  # why its time cannot be used
    stamp: str = ""  # the text of its timestamp.txt
    corrects: bool = False  # staff have changed that text, so earlier sightings no longer count

    def __post_init__(self) -> None:
        self.source = Source(self.source)


@dataclass(kw_only=True)
class Doubt(Fact):
    """A file in `unmatched/` may be this student's."""

    path: str
    why: str


@dataclass(kw_only=True)
class Extensions(Fact):
    """What one of Moodle's worksheets said of each student's own deadline."""

    until: dict[str, str]  # empty for a student who has none
    as_of: str  # the last submission that the worksheet knows of, by which sheets are ordered
    participants: list[str]  # these differ between assignments


@dataclass(kw_only=True)
class StatedTime(Fact):
    """The work that a `handed_in` time in the syllabus was given for."""

    handed_in: str
    submission: str


@dataclass(kw_only=True)
class AboutAnswer(Fact):
    item: str
    submission: str
    answer: str


class Marked(StrEnum):
    """The reason that the log gives for a marker's mark. A score set by hand has its own."""

    ON_A_PAGE = "marking page"
    ON_A_SHEET = "marking sheet"
    IN_FORMGRADER = "Formgrader"
    WITH_A_COMMENT = "comment in Formgrader"
    WITH_EXTRA_CREDIT = "extra credit in Formgrader"


@dataclass(kw_only=True)
class Mark(AboutAnswer):
    """All that people have said of one answer, as its last marker left it."""

    score: float | None = None
    out_of: float | None = None  # the item's points at the time, where they are known
    extra: float | None = None
    comments: dict[str, str] = field(default_factory=dict)  # by the cell that each stands under
    marker: str = ""
    reason: str = ""
    code: str = ""  # of the sheet's row that it came from
    # Each rubric line as the marker saw it, with the share of it that was earned: 0, 0.5 or 1.
    lines: list[tuple[str, float]] = field(default_factory=list)
    changed: int = 0  # when it was given on a marking page, in milliseconds by that page's clock

    def give(self, score: float | None, out_of: float) -> None:
        """A score takes the place of any rubric lines."""
        self.score, self.out_of, self.lines = score, out_of, []

    def set_comment(self, cell: str, text: str) -> None:
        self.comments.pop(cell, None)
        if text:
            self.comments[cell] = text

    def scaled_to(self, points: float) -> float | None:
        """The same share of today's points. A score out of 0 gives no share."""
        if self.score is None or self.out_of is None:
            return self.score
        return points * self.score / self.out_of if self.out_of else None


@dataclass(kw_only=True)
class SheetRow(AboutAnswer):
    """An answer that went out on a marking sheet, under a code that hides its student."""

    code: str
    out_of: float


@dataclass(kw_only=True)
class Override(Fact):
    """A week's total, set by a person for the work that was there. No score takes it back."""

    score: float | None
    out_of: float
    submission: str | None
    answers: dict[str, str]  # its answers' fingerprints by item, if it had been graded
    marker: str
    reason: str


@dataclass(kw_only=True)
class GivenRounding(Fact):
    """A total on a half cent, and the way that it was rounded in a format 1 gradebook."""

    exact: float
    total: float


@dataclass(kw_only=True)
class Outline(Fact):
    """The week's items, as a bundle had them."""

    items: list[Item]
    bundle: str
    sources: str  # a fingerprint of every file that the bundle was made from

    def __post_init__(self) -> None:
        self.items = [_item(item) for item in self.items]


def _item(stored: Any) -> Item:
    if isinstance(stored, Item):
        return stored
    rubric = [(share, text) for share, text in stored["rubric"]]
    return Item(**{**stored, "kind": Kind(stored["kind"]), "rubric": rubric})


@dataclass(kw_only=True)
class AskedForOne(Fact):
    """Students were told that these questions take one letter."""

    questions: list[str]


@dataclass(kw_only=True)
class Scheduled(Fact):
    """The week's deadline has been used or handed out, this many weeks after the term's start."""

    position: int


@dataclass(kw_only=True)
class Closing(Fact):
    """The instructor closed the week, or opened it again."""

    is_closed: bool
    by: str


@dataclass(kw_only=True)
class CanvasAssignment(Fact):
    """The assignment that a person has said this week is."""

    number: str


@dataclass(kw_only=True)
class Policies(Fact):
    """The syllabus's policies as the log last gave them, by week."""

    in_words: dict[str, list[str]]


@dataclass(kw_only=True)
class CanvasLink(Fact):
    """Where this course is in Canvas."""

    site: str
    course: int
    brought_work: bool  # so `collect` looks there unasked


@dataclass(kw_only=True)
class CanvasTerms(Fact):
    """What Canvas said of each student when the week was collected."""

    until: dict[str, str]  # the deadline that it shows them
    excused: list[str]


EXCUSED = "excused"
CanvasGrade = float | str | None  # points, EXCUSED, or no grade


@dataclass(kw_only=True)
class SentToCanvas(Fact):
    """A change to one student's submission in Canvas."""

    before: CanvasGrade
    grade: CanvasGrade
    feedback: str = ""  # the name of the page that goes with it
    seconds_late: int | None = None  # how late Canvas is to count the work, if that changes
    assignment: int = 0
    is_confirmed: bool = False  # it has been read back
