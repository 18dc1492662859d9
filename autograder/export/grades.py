"""Choose the weeks and the format, and write the file."""

from pathlib import Path

from .. import files
from ..collect.owners import note_extensions
from ..ledger.ledger import Ledger
from ..ledger.week import WeekLedger
from ..lms.roster import Roster
from ..problem import Problem
from ..records.facts import Source
from ..records.totals import State
from .into_their_sheet import fill_sheet, students_in
from .our_sheets import term_sheet, week_sheet

SHEETS = {Source.MOODLE: "Moodle's grading worksheet", Source.CANVAS: "Canvas's gradebook CSV"}
NOT_FOR_GRADES = (".db", ".ipynb", ".py", ".toml", ".zip")


def export(
    ledger: Ledger, week: str | None, to: str, roster: Roster | None, output: Path
) -> list[str]:
    """Returns notes: each total that was left blank, and why."""
    _check_request(week, to, roster, output)
    if roster and roster.worksheet and week:
        students, register = students_in(ledger, roster, week), ledger.register
        # If it is this week's, it may be newer than the one that was collected.
        if any(register.participant(week, person.participant) for person in students):
            note_extensions(ledger, week, roster.worksheet, students)
    if roster and to == "csv":
        _list_newcomers(ledger, roster, week or "")
    weeks = weeks_to_export(ledger, week)
    notes = [
        f"{standing.student}: {each.name} has no total: {standing.why}."
        for each in weeks
        for standing in each.standings.values()
        if standing.is_withheld
    ]
    if roster and to != "csv":
        notes += fill_sheet(roster, weeks, is_term=not week)
        data = roster.sheet.to_bytes()
    else:
        data = week_sheet(weeks[0]) if week else term_sheet(weeks)
    for each in weeks:
        if missing := [s.student for s in each.standings.values() if s.state is State.MISSING]:
            notes.append(f"No {each.name} came from: {', '.join(missing)}.")
    notes += [] if week else ledger.notes_on_dropped_weeks()
    files.write(output, data)
    return notes


def _check_request(week: str | None, to: str, roster: Roster | None, output: Path) -> None:
    if to != "csv" and (roster is None or roster.source != to):
        sheet = SHEETS[Source(to)]
        raise Problem(f"--to {to} fills in {sheet}. Download it and give it as --roster.")
    if to == Source.MOODLE and not week:
        raise Problem("A Moodle worksheet is for one assignment. Name the week.")
    if output.is_dir() or output.suffix.lower() in NOT_FOR_GRADES:
        raise Problem(f"{output} is no place for grades. Name a .csv file.")
    if "marking" in output.resolve().parts[-3:-1] and output.exists():
        raise Problem(f"{output} may be a marker's sheet. Name another file.")


def weeks_to_export(ledger: Ledger, week: str | None) -> list[WeekLedger]:
    wanted = [week] if week else ledger.course.weeks
    weeks = [ledger.read(name) for name in ledger.weeks_with_work() if name in wanted]
    weeks = [each for each in weeks if any(s.has_work for s in each.standings.values())]
    if not weeks:
        raise Problem(
            f"Nobody has handed in {week or 'anything'} yet, so there is nothing to export."
        )
    return weeks


def _list_newcomers(ledger: Ledger, roster: Roster, week: str) -> None:
    """So that those who handed in nothing get a row. They are not enrolled by this."""
    register = ledger.register
    found = register.identify(roster.people, week)
    for person in roster.people:
        if person in found.known:
            known = register.students[found.known[person]]
            known.first, known.last = person.first or known.first, person.last or known.last
        elif person not in found.in_doubt and (person.name or person.email or person.login):
            register.list_for_now(person)
