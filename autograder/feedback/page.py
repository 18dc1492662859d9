"""What one student's page says. While the week is open, it says nothing of a question's key."""

from dataclasses import dataclass, field

from ..course.outline import FOR_A_MARKER, QUESTIONS, Item, Kind
from ..grade.result import ItemResult, LaterHints, Status
from ..pages.render import page
from ..records.concepts import before_and_after
from ..records.totals import Score, Standing, WeekRecord

VERDICTS = {
    Status.CORRECT: "✓ Correct",
    Status.WRONG: "✗ Not right",
    Status.UNANSWERED: "… Not answered",
    Status.CRASHED: "✗ Stopped with an error",
    Status.TIMED_OUT: "✗ Ran out of time",
    Status.TO_MARK: "… Awaits marking",
    Status.HELD: "… A person will look at this",
}
CHANGES = {
    (False, True): "You had this wrong before the lecture, and have it right now.",
    (True, True): "Right before, and right again in a new situation.",
    (True, False): "Right before, but not in the new situation. Compare the two questions below.",
    (False, False): "Not right yet, before or after. Read that part of the lecture again, or ask.",
    (None, True): "Right after the week. You left the pre-question open.",
    (None, False): "Not right after the week. You left the pre-question open.",
    (True, None): "Right before the week. You left the post-question open.",
    (False, None): "Not right before the week, and you left the post-question open.",
}


@dataclass
class Section:
    item: Item
    answer: ItemResult
    points: float
    verdict: str
    style: str = ""
    score: float | None = None
    is_kept_back: bool = False
    is_credited_though_wrong: bool = False
    hint: str = ""  # plain text, which may quote the student's code
    later_hints: dict[str, str] = field(default_factory=dict)  # plain text, by title
    explanation: str = ""  # the instructor's Markdown
    criteria: dict[str, bool] = field(default_factory=dict)
    comments: list[str] = field(default_factory=list)


def is_explained(item: Item, result: ItemResult) -> bool:
    """Whether the message is the instructor's word on the option that was chosen."""
    was_read = result.status in (Status.CORRECT, Status.WRONG) and result.mistake != "unreadable"
    return item.kind in QUESTIONS and was_read


@dataclass
class Pages:
    week: WeekRecord
    title: str
    is_open: bool
    is_exam: bool

    def html(self, standing: Standing, name: str, found: dict[str, LaterHints]) -> str:
        sections = [self._section(standing, score) for score in standing.scores]
        for section in sections:
            if section.hint and section.item.name in found:
                section.later_hints = found[section.item.name].stages
        kept_back = [section for section in sections if section.is_kept_back]
        shows_total = not kept_back or self._may_show_total(standing)
        together = [standing.shown.get(section.item.key, 0) for section in kept_back]
        pairs = {} if self.is_open else before_and_after(standing.scores)
        return page(
            "feedback",
            title=self.title,
            name=name or standing.student,
            standing=standing,
            points=self.week.out_of,
            sections=sections,
            shows_total=shows_total,
            kept_back=(sum(together), sum(s.points for s in kept_back)) if kept_back else None,
            concepts={name: CHANGES[pair] for name, pair in pairs.items() if pair in CHANGES},
        )

    def _may_show_total(self, standing: Standing) -> bool:
        """A total tells how many questions were right, so it waits for the student's deadline."""
        deadline = self.week.terms.deadline(standing.student)
        return not self.is_exam and (deadline is None or deadline < self.week.now)

    def _section(self, standing: Standing, score: Score) -> Section:
        item, result = score.item, score.result
        section = Section(item, result, score.points, _verdict(score))
        if self.is_open and item.kind is Kind.QUESTION and is_explained(item, result):
            section.verdict, section.is_kept_back = "… Answered", True
            return section
        section.style, section.score = score.status, standing.shown.get(item.key)
        section.comments = score.comments
        is_settled = result.status is Status.HELD and score.by_person is not None
        if is_explained(item, result):
            section.explanation = result.message[:1].upper() + result.message[1:]
            section.is_credited_though_wrong = item.kind is Kind.OPINION and bool(result.mistake)
        elif not (is_settled or (self.is_open and self.is_exam)):
            section.hint = "" if result.status is Status.UNANSWERED else result.message
            section.criteria = {} if result.status is Status.CORRECT else result.criteria
        return section


def _verdict(score: Score) -> str:
    result = score.result
    words = VERDICTS[result.status]
    if result.status is Status.CORRECT and result.mistake:
        words = "✓ Credited for answering"
    elif result.status is Status.WRONG and result.share:
        words = "✗ Partly right"
    if score.by_person is None:
        return words
    if score.item.kind in FOR_A_MARKER or result.status is Status.HELD:
        return "marked by hand"
    return f"{words}; the points were set by hand"
