"""Students see what is uploaded, so a total waits while it would help them to hand in again."""

from ..ledger.week import WeekLedger
from ..records import gate
from ..records.standing import Standing

TELLS_ANSWERS = (
    "a total tells which answers are right, so it waits for their deadline, or an exam's closing"
)


def would_tell_answers(week: WeekLedger, standing: Standing) -> bool:
    """By the same rule as the total on a page of feedback."""
    if not (week.course.has_syllabus and standing.submission):
        return False
    terms, now, student = week.record.terms, week.record.now, standing.student
    is_exam = week.course.syllabus.entry(week.name).is_exam
    return gate.is_open(terms, now) and not gate.may_show_total(terms, student, now, is_exam)
