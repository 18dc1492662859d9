"""Why a student's week cannot go to Canvas yet."""

from ..export.too_early import TELLS_ANSWERS, would_tell_answers
from ..ledger.week import WeekLedger
from ..records.standing import Standing, State
from .attempts import is_collected
from .plan import Plan
from .replies import Submission
from .terms import changed_since_collecting, terms_in_canvas

NOT_ASSIGNED = "not among those who have this assignment in Canvas"


def not_collected(week: WeekLedger, plan: Plan) -> dict[str, str]:
    """By student, what Canvas has that has not been collected."""
    terms = terms_in_canvas(plan.record, plan.submissions)
    found = dict.fromkeys(changed_since_collecting(week, terms), "another deadline or excuse")
    for student, there in plan.submissions.items():
        if there.submitted_at and not is_collected(week.facts, student, there.user_id, there):
            for member in (student, *week.standing_of(student).partners):
                found[member] = "newer work"
    return found


def obstacle(
    week: WeekLedger, standing: Standing, there: Submission | None, outdated: dict[str, str]
) -> str:
    """Empty if there is none. `outdated` is what `not_collected` found."""
    if not there:
        return "" if standing.state in (State.EXCUSED, State.NOT_DUE) else NOT_ASSIGNED
    if news := outdated.get(standing.student):
        return f"Canvas has {news}. Run `losslab collect {week.name} --canvas`"
    if standing.is_withheld:
        return f"no total: {standing.why}"
    if _is_due_only_in_canvas(week, there) and standing.state is not State.EXCUSED:
        return "their deadline in Canvas is still ahead"
    if would_tell_answers(week, standing):
        return TELLS_ANSWERS
    return ""


def _is_due_only_in_canvas(week: WeekLedger, there: Submission) -> bool:
    """A week with no deadline here would count work as missing while Canvas still takes it."""
    terms, due = week.record.terms, there.cached_due_date
    if terms.due or terms.closings or not due:
        return False
    return due > week.record.now
