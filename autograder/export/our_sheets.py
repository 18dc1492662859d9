"""Our own CSV files: a week by question, or the term."""

from ..ledger.week import WeekLedger
from ..lms.sheet import own_sheet
from ..records.standing import State
from .term import term_standings


def week_sheet(week: WeekLedger) -> bytes:
    items = week.record.items
    titles = [item.label for item in items]
    if len(set(titles)) < len(titles):  # two notebooks use one name
        titles = [f"{item.notebook}/{item.label}" for item in items]
    # So that each row adds up. Most sheets have no use for these columns.
    has_overrides = any(standing.override for standing in week.standings.values())
    has_bonus = any(standing.bonus for standing in week.standings.values())
    summary = ["adjustment"] * has_overrides + ["bonus"] * has_bonus
    summary += ["late_penalty", "total", "out_of", "status"]
    rows = []
    for student, standing in week.standings.items():
        shown = standing.shown if standing.is_current else {}
        figures: dict[str, str | float | None] = {"out_of": week.record.out_of}
        figures["status"] = standing.state
        if standing.total is not None:
            figures |= {"total": standing.total, "bonus": standing.bonus}
            figures |= {"late_penalty": standing.penalty, "adjustment": standing.adjustment}
        scores = [shown.get(item.key) for item in items]
        rows.append(
            [student, week.ledger.register.name(student), *scores, *map(figures.get, summary)]
        )
    return own_sheet(["student", "name", *titles, *summary], rows)


def term_sheet(weeks: list[WeekLedger]) -> bytes:
    register = weeks[0].ledger.register
    rows = []
    for student, term in term_standings(weeks).items():
        standings = [week.standing_of(student) for week in weeks]
        notes = [
            f"{week.name} {standing.state}"
            for week, standing in zip(weeks, standings, strict=True)
            if standing.state is not State.GRADED
        ]
        notes += [f"{name} dropped" for name in term.dropped]
        if standings[0].state is State.WITHDRAWN:
            notes = ["withdrawn"]
        scores = [standing.total_in_term for standing in standings]
        summary = [term.total, term.out_of, term.percent, term.grade, "; ".join(notes)]
        rows.append([student, register.name(student), *scores, *summary])
    titles = [*(week.name for week in weeks), "total", "out_of", "percent", "grade", "notes"]
    return own_sheet(["student", "name", *titles], rows)
