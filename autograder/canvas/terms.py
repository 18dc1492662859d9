"""What Canvas says of each student's terms: their own deadline, and whether they are excused."""

from .. import dates
from ..ledger.week import WeekLedger
from ..records.facts import EXCUSED, CanvasTerms
from .record import Record
from .replies import Assignment, Submission

FORGIVEN = ("none", "extended")  # statuses by which a teacher says that late work is not late


def terms_in_canvas(record: Record, submissions: dict[str, Submission]) -> CanvasTerms:
    """`submissions` is by student."""
    terms = CanvasTerms(until={}, excused=[])
    for student, submission in sorted(submissions.items()):
        deadlines = [submission.cached_due_date]
        has_no_deadline = record.assignment.due_at and not submission.cached_due_date
        if has_no_deadline or submission.late_policy_status in FORGIVEN:
            deadlines.append(submission.submitted_at)
        if deadline := max(filter(None, deadlines), default=None):
            terms.until[student] = dates.to_record(deadline)
        # An excuse that came from the syllabus has to end when it is taken out of the syllabus.
        if submission.excused and not record.is_ours(student, EXCUSED):
            terms.excused.append(student)
    return terms


def changed_since_collecting(week: WeekLedger, now: CanvasTerms) -> set[str]:
    """The students whose totals rest on other terms than Canvas has now."""
    terms, then = week.record.terms, week.facts.last(CanvasTerms)
    then = then or CanvasTerms(until={}, excused=[])
    changed = set(now.excused).symmetric_difference(then.excused)
    new, old = terms.extensions_in(now), terms.extensions_in(then)
    for student in new.keys() | old.keys():
        if new.get(student) != old.get(student):
            changed.add(student)
    return changed


def notes_on_deadline(week: WeekLedger, assignment: Assignment) -> list[str]:
    terms = week.terms
    if not assignment.due_at:
        return []
    theirs = dates.to_the_minute(dates.on_clock(assignment.due_at, terms.zone))
    in_canvas = f"It is due {theirs} in Canvas"
    if not terms.due:
        return [f"{in_canvas}. This course gives it no deadline, so no work counts as late."]
    ours = dates.to_the_minute(terms.due)
    if theirs != ours:
        return [f"{in_canvas}, and {ours} in this course. The later counts."]
    return []
