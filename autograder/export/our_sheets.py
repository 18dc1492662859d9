"""Our own CSV files: a week by question, or the term."""

from ..ledger.week import WeekLedger
from ..lms.sheet import own_sheet
from ..records.standing import Standing, State
from .term import term_standings


def week_sheet(week: WeekLedger) -> bytes:
    items = week.record.items
    titles = [item.label for item in items]
    if len(set(titles)) < len(titles):  # two notebooks use one name
        titles = [f"{item.notebook}/{item.label}" for item in items]
    summary = _summary_titles(week)
    rows = []
    for student, standing in week.standings.items():
        shown = standing.shown if standing.is_current else {}
        scores = [shown.get(item.key) for item in items]
        figures = _summary(standing, week.record.out_of)
        name = week.ledger.register.name(student)
        rows.append([student, name, *scores, *map(figures.get, summary)])
    return own_sheet(["student", "name", *titles, *summary], rows)


def _summary_titles(week: WeekLedger) -> list[str]:
    """The first two are there only where a row would not add up without them."""
    titles = []
    if any(standing.override for standing in week.standings.values()):
        titles.append("adjustment")
    if any(standing.bonus for standing in week.standings.values()):
        titles.append("bonus")
    return [*titles, "late_penalty", "total", "out_of", "status"]


def _summary(standing: Standing, out_of: float) -> dict[str, str | float]:
    """By title."""
    figures: dict[str, str | float] = {"out_of": out_of, "status": standing.state}
    if standing.total is not None:
        figures["adjustment"] = standing.adjustment
        figures["bonus"] = standing.bonus
        figures["late_penalty"] = standing.penalty
        figures["total"] = standing.total
    return figures


def term_sheet(weeks: list[WeekLedger]) -> bytes:
    register = weeks[0].ledger.register
    rows = []
    for student, term in term_standings(weeks).items():
        standings = {week.name: week.standing_of(student) for week in weeks}
        scores = [standing.total_in_term for standing in standings.values()]
        summary = [term.total, term.out_of, term.percent, term.grade]
        notes = _notes(standings, term.dropped)
        rows.append([student, register.name(student), *scores, *summary, notes])
    names = [week.name for week in weeks]
    summary_titles = ["total", "out_of", "percent", "grade"]
    return own_sheet(["student", "name", *names, *summary_titles, "notes"], rows)


def _notes(standings: dict[str, Standing], dropped: list[str]) -> str:
    """On each of a student's weeks that is not simply graded and counted."""
    notes = []
    for name, standing in standings.items():
        if standing.state is State.WITHDRAWN:
            return "withdrawn"
        if standing.state is not State.GRADED:
            notes.append(f"{name} {standing.state}")
    notes += [f"{name} dropped" for name in dropped]
    return "; ".join(notes)
