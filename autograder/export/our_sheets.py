"""Our own CSV files: a week by question, or the term."""

from ..ledger.week import WeekLedger
from ..lms.sheet import own_sheet
from ..records.totals import State, term_standing


def week_sheet(week: WeekLedger) -> bytes:
    items = week.record.items
    titles = [item.label for item in items]
    if len(set(titles)) < len(titles):  # two notebooks use one name
        titles = [f"{item.notebook}/{item.label}" for item in items]
    # So that each row adds up. Most sheets have no use for the column.
    has_overrides = any(standing.override for standing in week.standings.values())
    summary = [*["adjustment"] * has_overrides, "late_penalty", "total", "out_of", "status"]
    rows = []
    for student, standing in week.standings.items():
        shown = standing.shown if standing.is_current else {}
        figures: dict[str, str | float | None] = {"out_of": week.record.out_of}
        figures["status"] = standing.state
        if standing.total is not None:
            figures["total"] = standing.total
            figures |= {"late_penalty": standing.penalty, "adjustment": standing.adjustment}
        scores = [shown.get(item.key) for item in items]
        rows.append(
            [student, week.ledger.register.name(student), *scores, *map(figures.get, summary)]
        )
    return own_sheet(["student", "name", *titles, *summary], rows)


def term_sheet(weeks: list[WeekLedger]) -> bytes:
    course, register = weeks[0].course, weeks[0].ledger.register
    grades = course.syllabus.grades if course.has_syllabus else {}
    rows = []
    for student in sorted({student for week in weeks for student in week.standings}):
        standings = [week.standing_of(student) for week in weeks]
        term = term_standing(standings, [week.record.out_of for week in weeks], grades)
        notes = [
            f"{week.name} {standing.state}"
            for week, standing in zip(weeks, standings, strict=True)
            if standing.state is not State.GRADED
        ]
        scores = [standing.total_in_term for standing in standings]
        summary = [term.total, term.out_of, term.percent, term.grade, "; ".join(notes)]
        rows.append([student, register.name(student), *scores, *summary])
    titles = [*(week.name for week in weeks), "total", "out_of", "percent", "grade", "notes"]
    return own_sheet(["student", "name", *titles], rows)
