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
        plan.notes += [NOBODY_DEDUCTS] if taken_by == LMS else []
        return {}
    found = {}
    for student, grade in plan.grades.items():
        there, standing = plan.submissions[student], week.standings[student]
        if not isinstance(grade, float):
            continue
        if taken_by != LMS or standing.override:  # the grade is final
            if there.late and there.seconds_late:
                found[student] = 0
            continue
        if there.late and not there.seconds_late and there.seconds_past_due:
            found[student] = there.seconds_past_due
        warning = penalty_warning(standing, week.record.terms, taken_by)
        if warning and there.late != bool(standing.lateness.behind):
            plan.notes.append(f"{student}: {warning}.")
    if found and taken_by != LMS:
        plan.notes.append(TURNED_OFF)
    return found
