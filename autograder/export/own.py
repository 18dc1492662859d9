"""Our own CSV files: a week by question, or the term."""

from ..lms.sheet import own_sheet
from ..records.standing import WeekStanding


def week_sheet(week: WeekStanding) -> bytes:
    results = [standing.result for standing in week.students.values() if standing.result]
    columns = {item.place: item.exercise for result in results for item in result.items}
    if len(set(columns.values())) < len(columns):  # two notebooks use one name
        columns = {place: f"{place[0]}/{title}" for place, title in columns.items()}
    rows = []
    for standing in week.students.values():
        scores = {item.place: item.score for item in standing.result.items} if standing.result else {}
        penalty = None if standing.total is None else standing.penalty
        summary = (penalty, standing.total, week.points, standing.state)
        rows.append([standing.student, standing.name, *map(scores.get, columns), *summary])
    return own_sheet(["student", "name", *columns.values(), "late_penalty", "total", "out_of", "status"], rows)


def term_sheet(weeks: list[WeekStanding], grades: dict[str, float]) -> bytes:
    """Missing work counts as 0. Excused work, and work that is not yet due, count on neither side."""
    rows = []
    for student, first in weeks[0].students.items():
        standings = [week.students[student] for week in weeks]
        scores = [0.0 if standing.state == "missing" else standing.total for standing in standings]
        out_of = sum(
            week.points for week, s in zip(weeks, standings, strict=True) if s.state not in ("excused", "not_due")
        )
        total = None if any(s.needs_a_person for s in standings) else round(sum(score or 0 for score in scores), 2)
        percent = round(100 * total / out_of, 2) if total is not None and out_of else None
        reached = [grade for grade, lowest in grades.items() if percent is not None and percent >= lowest]
        notes = "; ".join(
            f"{week.week} {s.state}" for week, s in zip(weeks, standings, strict=True) if s.state != "graded"
        )
        letter = max(reached, key=grades.__getitem__, default="")
        rows.append([student, first.name, *scores, total, out_of, percent, letter, notes])
    return own_sheet(
        ["student", "name", *(week.week for week in weeks), "total", "out_of", "percent", "grade", "notes"], rows
    )
