"""Overrule one item's score, or a week's total."""

from dataclasses import dataclass, replace

from ..course.outline import item_named
from ..course.syllabus import SYLLABUS_FILE
from ..ledger.ledger import Ledger
from ..ledger.week import WeekLedger
from ..problem import Problem
from ..records.facts import Mark, Marked, Override
from ..records.standing import Score, Standing, State
from ..records.totals import answers_in
from ..rounding import rounded


@dataclass
class Ruling:
    student: str
    item: str | None  # None for the total
    score: float | None  # None takes back an earlier ruling
    reason: str


def overrule(ledger: Ledger, name: str, ruling: Ruling) -> Standing:
    """Returns the student's standing after it."""
    ledger.register.require(ruling.student)
    with ledger.week(name, [ruling.student]) as week:
        standing = week.standings[ruling.student]
        if ruling.item is None:
            _set_total(week, standing, ruling)
        else:
            _set_item(week, standing, ruling)
    return week.standings[ruling.student]


def _check_range(score: float | None, most: float) -> None:
    if score is not None and not 0 <= score <= round(most, 6):
        raise Problem(f"The score must be from 0 to {most:g}, and {score:g} is not.")


def _set_total(week: WeekLedger, standing: Standing, ruling: Ruling) -> None:
    out_of, result = week.record.out_of, standing.result
    if standing.state in (State.EXCUSED, State.WITHDRAWN):
        raise Problem(
            f"{ruling.student} is {standing.state}, so {week.name} has no total for them."
        )
    if not out_of:
        raise Problem(f"{week.name} has no points yet. Grade it, or give it some, first.")
    _check_range(ruling.score, out_of)
    answers = {}
    if result and result.submission == standing.submission:
        answers = answers_in(result)
    override = Override(
        student=ruling.student,
        score=None if ruling.score is None else rounded(ruling.score),
        out_of=out_of,
        submission=standing.submission,
        answers=answers,
        marker=week.ledger.who,
        reason=ruling.reason,
    )
    week.add(override)


def _set_item(week: WeekLedger, standing: Standing, ruling: Ruling) -> None:
    if not standing.result or standing.result.submission != standing.submission:
        raise Problem(
            f"{ruling.student} has no graded {week.name}, or has handed in again. "
            f"Run `losslab grade {week.name}`."
        )
    score = find_score(standing, ruling.item or "")
    if score.voided:
        raise Problem(f"{score.item.name} is void in {SYLLABUS_FILE}, so no score of it counts.")
    _check_range(ruling.score, score.points)
    submission = standing.result.submission
    mark = week.next_mark(standing.author, score.item.key, submission, score.result.answer)
    mark.give(ruling.score, score.points)
    mark.extra = None
    mark.marker, mark.reason = week.ledger.who, ruling.reason
    overruled = _before_it_was_overruled(week, mark) if ruling.score is None else None
    week.add(mark)
    if overruled and overruled.score is not None:
        week.settle()  # so that the log has each step under its own name
        week.add(replace(overruled, comments=mark.comments, id=0, time=""))


def _before_it_was_overruled(week: WeekLedger, about: Mark) -> Mark | None:
    """The mark that scores set by hand took the place of. None if the last score is a marker's."""
    was_overruled = False
    for mark in reversed(week.marks_on(about)):
        if mark.reason in (Marked.WITH_A_COMMENT, Marked.WITH_EXTRA_CREDIT):
            continue  # these leave the score as it was
        if mark.reason in list(Marked) or mark.score is None:
            return mark if was_overruled else None
        was_overruled = True
    return None


def find_score(standing: Standing, name: str) -> Score:
    item = item_named([score.item for score in standing.scores], name)
    return next(score for score in standing.scores if score.item is item)
