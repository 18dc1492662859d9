"""Everyone's total for the term, as our sheet and Canvas get it."""

from ..ledger.week import WeekLedger
from ..lms.anonymous import is_anonymous, refuse_anonymous
from ..records.term import TermStanding, term_standing

TERM_TITLE = "Term total"
TERM_POINTS = 100  # so that it reads as a percentage


def term_standings(weeks: list[WeekLedger]) -> dict[str, TermStanding]:
    course = weeks[0].course
    syllabus = course.syllabus if course.has_syllabus else None
    out_of = {week.name: week.record.out_of for week in weeks}
    students = set()
    for week in weeks:
        refuse_anonymous(week.name, week.submissions)
        students |= {student for student in week.standings if not is_anonymous(student)}
    found = {}
    for student in sorted(students):
        standings = {week.name: week.standing_of(student) for week in weeks}
        found[student] = term_standing(standings, out_of, syllabus)
    return found
