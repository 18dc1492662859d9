"""What a student is told about one item. While the week is open, it gives no answer away."""

from dataclasses import dataclass, field
from fractions import Fraction

from ..course.outline import FOR_A_MARKER, QUESTIONS, Item, Kind
from ..course.syllabus import Void
from ..grade.result import ItemResult, Status
from ..records.rubric import RubricLine
from ..records.standing import Score
from ..rounding import points_text, rounded

VERDICTS = {
    Status.CORRECT: "✓ Correct",
    Status.WRONG: "✗ Not right",
    Status.UNANSWERED: "… Not answered",
    Status.CRASHED: "✗ Stopped with an error",
    Status.TIMED_OUT: "✗ Ran out of time",
    Status.TO_MARK: "… Awaits marking",
    Status.HELD: "… A person will look at this",
}
VOID_NOTES = {
    None: "",
    Void.FULL_CREDIT: "The staff withdrew this question, and everyone has its points.",
    Void.LEFT_OUT: "The staff withdrew this question, and it counts for nobody.",
}


@dataclass
class Pool:
    """Items whose points are given as one figure."""

    titles: list[str]
    score: float | None
    points: float


@dataclass
class Section:
    item: Item
    answer: ItemResult
    number: int
    title: str
    points: float
    verdict: str
    void_note: str
    style: str = ""
    score: float | None = None
    share: float = 0.0
    is_kept_back: bool = False
    is_pooled: bool = False
    ends_pool: Pool | None = None
    is_credited_though_wrong: bool = False
    hint: str = ""  # plain text, which may quote the student's code
    later_hints: dict[str, str] = field(default_factory=dict)  # plain text, by title
    explanation: str = ""  # the instructor's Markdown
    criteria: dict[str, bool] = field(default_factory=dict)
    rubric: list[tuple[RubricLine, str]] = field(default_factory=list)  # each with its worth
    has_lines_kept_back: bool = False
    comments: list[str] = field(default_factory=list)

    @property
    def lost(self) -> float:
        """The points that the page shows to be lost."""
        return 0.0 if self.score is None else rounded(self.points * (1 - self.share))

    @property
    def next_step(self) -> str:
        """Plain text, made only of what the section itself shows."""
        if self.style == Status.UNANSWERED:
            return "There was no answer. Try it now."
        if self.hint:
            return self.hint
        if self.explanation:
            return "Read what is wrong with your choice, and work the question again."
        if any(line.earned < 1 for line, _ in self.rubric):
            return "See what the marker looked for, and add what your answer lacks."
        if self.comments:
            return "Read your marker's comment."
        return "Go through your answer again, and ask the staff if you cannot see what it lacks."


def is_explained(item: Item, result: ItemResult) -> bool:
    """Whether the message is the instructor's word on the option that was chosen."""
    was_read = result.status in (Status.CORRECT, Status.WRONG) and result.mistake != "unreadable"
    return item.kind in QUESTIONS and was_read


def section_of(
    score: Score, shown: float | None, number: int, is_open: bool, is_exam: bool
) -> Section:
    """`shown` is the score as it is rounded for the page."""
    item, result = score.item, score.result
    title = item.title if is_open else item.full_title
    note = VOID_NOTES[score.voided]
    section = Section(item, result, number, title, score.points, _verdict(score), note)
    if is_open and item.kind is Kind.QUESTION and is_explained(item, result) and not score.voided:
        section.verdict, section.is_kept_back = "… Answered", True
        return section
    section.score, section.comments = shown, score.comments
    section.share = (score.exact or 0) / (score.points or 1)
    if score.voided:  # its key or its check was at fault, so neither is quoted
        return section
    section.style = score.status
    _add_rubric(section, score.rubric, is_open, is_exam)
    is_settled = result.status is Status.HELD and score.by_person is not None
    if is_explained(item, result):
        section.explanation = result.message[:1].upper() + result.message[1:]
        section.is_credited_though_wrong = item.kind is Kind.OPINION and bool(result.mistake)
    elif not (is_settled or (is_open and is_exam)):
        section.hint = "" if result.status is Status.UNANSWERED else result.message
        section.criteria = {} if result.status is Status.CORRECT else result.criteria
    return section


def _add_rubric(section: Section, lines: list[RubricLine], is_open: bool, is_exam: bool) -> None:
    """A rubric is a model answer in brief, so an open week shows only what the student had."""
    are_round = all(round(line.points, 6) == round(line.points, 4) for line in lines)
    for line in lines:
        if is_open and (is_exam or line.earned < 1):
            section.has_lines_kept_back = True
        elif are_round:
            section.rubric.append((line, f"{line.points:g}"))
        else:
            share = Fraction(line.points / section.points).limit_denominator(100)
            section.rubric.append((line, f"{share} × {points_text(section.points)}"))


def graders_verdict(result: ItemResult, is_only_credited: bool) -> str:
    """`is_only_credited` says of a pre-question that it earns its points, not that it is right."""
    if result.status is Status.CORRECT and is_only_credited:
        return "✓ Credited for answering"
    if result.status is Status.WRONG and result.share:
        return "✗ Partly right"
    return VERDICTS[result.status]


def _verdict(score: Score) -> str:
    result = score.result
    if score.voided:
        return "Not marked"
    words = graders_verdict(result, is_only_credited=bool(result.mistake))
    if score.by_person is None:
        return words
    if score.item.kind in FOR_A_MARKER or result.status is Status.HELD:
        return "Marked by hand"
    return f"{words}; the points were set by hand"
