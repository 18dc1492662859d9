"""Choose the weeks and the format, and write the file."""

import sys
from dataclasses import dataclass
from pathlib import Path

from .. import files
from ..collect.owners import enrol, note_extensions
from ..ledger.ledger import Ledger
from ..ledger.week import WeekLedger
from ..lms.anonymous import anonymous_id, is_anonymous
from ..lms.roster import Roster
from ..problem import Problem
from ..records.facts import Source
from ..records.standing import State
from .into_their_sheet import Upload, students_in
from .our_sheets import term_sheet, week_sheet

SHEETS = {Source.MOODLE: "Moodle's grading worksheet", Source.CANVAS: "Canvas's gradebook CSV"}
NOT_FOR_GRADES = (".db", ".ipynb", ".py", ".toml", ".zip")


@dataclass
class Request:
    week: str | None  # or else the term
    to: str
    roster: Roster | None
    output: Path
    assignment: str | None = None  # Canvas's, for the week
    scale: list[float] | None = None  # the lowest percentage for each step of Moodle's


def export(ledger: Ledger, request: Request) -> list[str]:
    """Returns notes: each total that was left out, and what to know before uploading."""
    _check(request)
    week, roster = request.week, request.roster
    if roster and roster.worksheet and week:
        _take_in_worksheet(ledger, week, roster)
    if roster and request.to == "csv":
        _list_newcomers(ledger, roster, week or "")
    weeks = weeks_to_export(ledger, week)
    if roster and request.to != "csv":
        data, notes = _their_sheet(request, roster, weeks)
    else:
        data = week_sheet(weeks[0]) if week else term_sheet(weeks)
        notes = _left_out(weeks, scored=set())
    if not week:
        notes += ledger.notes_on_dropped_weeks()
    files.write(request.output, data)
    return notes


def _their_sheet(
    request: Request, roster: Roster, weeks: list[WeekLedger]
) -> tuple[bytes, list[str]]:
    """The filled-in sheet, and its notes."""
    upload = Upload(roster, weeks, is_term=not request.week)
    if roster.worksheet:
        sheet = upload.for_moodle(request.scale)
    else:
        sheet = upload.for_canvas(request.assignment)
    return sheet.to_bytes(), _left_out(weeks, upload.scored) + upload.notes


def _take_in_worksheet(ledger: Ledger, week: str, roster: Roster) -> None:
    """If it is this week's, it may have newer extensions than the collected one, or names."""
    assert roster.worksheet
    students, register = students_in(ledger, roster, week), ledger.register
    numbers = [person.participant for person in roster.people]
    if any(anonymous_id(week, number) in register.students for number in numbers):
        enrol(ledger, roster, week)
    elif any(register.participant(week, number) for number in numbers):
        note_extensions(ledger, week, roster.worksheet, students)


def _left_out(weeks: list[WeekLedger], scored: set[tuple[str, str]]) -> list[str]:
    """Notes on those with no total. `scored` has each week and student that got a grade anyway."""
    notes = []
    for week in weeks:
        missing = []
        is_blind = any(map(is_anonymous, week.submissions))  # so a name's work may be there
        for student, standing in week.standings.items():
            if standing.is_withheld and (week.name, student) not in scored:
                notes.append(f"{student}: {week.name} has no total: {standing.why}.")
            if standing.state is State.MISSING and (is_anonymous(student) or not is_blind):
                missing.append(student)
        if missing:
            notes.append(f"No {week.name} came from: {', '.join(missing)}.")
    return notes


def _check(request: Request) -> None:
    week, to, roster, output = request.week, request.to, request.roster, request.output
    if request.assignment and not (week and to == Source.CANVAS):
        raise Problem("--assignment is for one week's export --to canvas.")
    if request.scale and to != Source.MOODLE:
        raise Problem("--scale is for an export --to moodle.")
    if to != "csv" and (roster is None or roster.source != to):
        sheet = SHEETS[Source(to)]
        raise Problem(f"--to {to} fills in {sheet}. Download it and give it as --roster.")
    if to == Source.MOODLE and not week:
        raise Problem("A Moodle worksheet is for one assignment. Name the week.")
    if output.is_dir() or output.suffix.lower() in NOT_FOR_GRADES:
        raise Problem(f"{output} is no place for grades. Name a .csv file.")
    nearest_folders = [folder.name for folder in output.resolve().parents[:2]]
    if "marking" in nearest_folders and output.exists():
        raise Problem(f"{output} may be a marker's sheet. Name another file.")


def weeks_to_export(ledger: Ledger, week: str | None) -> list[WeekLedger]:
    """This week, or else all that count in the term."""
    wanted = [week] if week else ledger.course.weeks
    weeks = [ledger.read(name) for name in ledger.weeks_with_work() if name in wanted]
    weeks = list(filter(_has_work, weeks))
    if not week:
        weeks = list(filter(_counts_in_the_term, weeks))
    if not weeks:
        raise Problem(
            f"Nobody has handed in {week or 'anything'} yet, so there is nothing to export."
        )
    return weeks


def _has_work(week: WeekLedger) -> bool:
    return any(standing.has_work for standing in week.standings.values())


def _counts_in_the_term(week: WeekLedger) -> bool:
    """One early oral exam, scored by hand, must not make a zero of everyone's uncollected work."""
    if week.submissions or week.record.terms.closings:
        return True
    if all(standing.state is not State.MISSING for standing in week.standings.values()):
        return True
    print(
        f"{week.name} is left out of the term: none of its work has been collected. "
        f"If there is none to collect, run `losslab close {week.name}`.",
        file=sys.stderr,
    )
    return False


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
