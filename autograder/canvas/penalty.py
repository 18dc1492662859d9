"""Canvas's late policy deducts from whatever it is sent. Only one of us may take a penalty."""

from ..export.penalty import LMS, penalty_warning
from ..ledger.week import WeekLedger
from .plan import Plan

TURNED_OFF = (
    "Canvas's late deduction is turned off for late work, so that students end up with these "
    'totals. To leave lateness to Canvas, set taken_by = "lms" under [late].'
)
NOBODY_DEDUCTS = 'Late work loses nothing: taken_by is "lms", and Canvas has no late deduction.'


def seconds_late(
    plan: Plan, week: WeekLedger, taken_by: str, canvas_deducts: bool
) -> dict[str, int]:
    """How late Canvas should count each student's work, where that has to change.

    It deducts nothing from work that is 0 seconds late, and still labels it late.
    """
    if not canvas_deducts:
        if taken_by == LMS:
            plan.notes.append(NOBODY_DEDUCTS)
        return {}
    found = _corrections(plan, week, taken_by)
    if taken_by == LMS:
        plan.notes += _disagreements(plan, week)
    elif found:
        plan.notes.append(TURNED_OFF)
    return found


def _corrections(plan: Plan, week: WeekLedger, taken_by: str) -> dict[str, int]:
    """A final grade must not count as late there, and one before its penalty must."""
    found = {}
    for student, grade in plan.grades.items():
        there = plan.submissions[student]
        if not (there.late and isinstance(grade, float)):
            continue
        is_final = taken_by != LMS or week.standings[student].override
        if is_final and there.seconds_late:
            found[student] = 0
        elif not is_final and not there.seconds_late and there.seconds_past_due:
            found[student] = there.seconds_past_due
    return found


def _disagreements(plan: Plan, week: WeekLedger) -> list[str]:
    """About work that only one of us calls late."""
    notes = []
    for student in plan.grades:
        standing = week.standings[student]
        if not standing.submission or standing.override:
            continue
        warning = penalty_warning(standing, week.record.terms, LMS)
        is_late_here = bool(standing.lateness.behind)
        if warning and plan.submissions[student].late != is_late_here:
            notes.append(f"{student}: {warning}.")
    return notes
