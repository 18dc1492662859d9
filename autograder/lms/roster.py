"""Who is in the class, from Moodle's grading worksheet, Canvas's gradebook or a plain list."""

import re
from dataclasses import dataclass
from pathlib import Path

from ..problem import Problem
from ..records.facts import Source
from .moodle import Worksheet
from .moodle_columns import find_columns, is_rearranged
from .person import Person, named
from .sheet import Sheet, label, read_number, read_sheet

LOGIN = (
    "SIS Login ID",
    "username",
    "login",
    "student id",
    "user id",
    "student number",
    "id number",
    "SIS User ID",
)
EMAIL = ("email", "email address", "mail")
NAME = ("full name", "name", "student name", "student")
FIRST = ("first name", "given name", "first")
LAST = ("last name", "surname", "family name", "last")
CANVAS_TITLES = ("ID", "Section", "SIS Login ID")
EXPECTED = (
    "Give Moodle's grading worksheet, Canvas's gradebook, "
    "or a list with an id, email or name column."
)


@dataclass
class Roster:
    source: Source  # FOLDER for a plain list
    sheet: Sheet
    people: list[Person]
    worksheet: Worksheet | None = None


def known_titles(sheet: Sheet) -> int:
    """How many of its columns are understood. All of a worksheet's are."""
    known = sum(sheet.column(title) is not None for title in ("id", *LOGIN, *EMAIL, *NAME, *LAST))
    if find_columns(sheet):
        known += len(sheet.header)
    return known


def read_roster(path: Path) -> Roster:
    roster = _roster_in(read_sheet(path, known_titles, EXPECTED))
    _refuse_repeats(roster)
    if not roster.people:
        raise Problem(f"{path} has a header and no students.")
    return roster


def _roster_in(sheet: Sheet) -> Roster:
    if columns := find_columns(sheet):
        worksheet = Worksheet(sheet, columns)
        people = [person for person in map(worksheet.person, sheet.rows) if person.participant]
        return Roster(Source.MOODLE, sheet, people, worksheet)
    if all(sheet.column(title) is not None for title in CANVAS_TITLES):
        people = [_canvas_person(sheet, row) for row in sheet.rows]
        return Roster(Source.CANVAS, sheet, [person for person in people if person.canvas])
    if is_rearranged(sheet):
        raise Problem(
            f"{sheet.name} looks like Moodle's grading worksheet, but its columns are not in the "
            "usual order. Give it as Moodle wrote it, or download it in English."
        )
    people = [_person(sheet, row, ("id", *LOGIN)) for row in sheet.rows]
    people = [person for person in people if label(person.login + person.email + person.name)]
    return Roster(Source.FOLDER, sheet, people)


def _refuse_repeats(roster: Roster) -> None:
    for key in ("login", "email", "canvas", "participant"):
        seen: set[str] = set()
        for person in roster.people:
            value = getattr(person, key).casefold()
            if value and value in seen:
                raise Problem(f"{roster.sheet.name}: {value} is on two rows. Keep one of them.")
            seen.add(value)


def _person(sheet: Sheet, row: list[str], id_titles: tuple[str, ...]) -> Person:
    person = named(sheet.cell(row, *NAME))
    person.first = sheet.cell(row, *FIRST) or person.first
    person.last = sheet.cell(row, *LAST) or person.last
    person.email, person.row = sheet.cell(row, *EMAIL).lower(), row
    # pandas writes the whole numbers of a column with a gap as 123.0.
    person.take_ids(re.sub(r"^(\d+)\.0$", r"\1", sheet.cell(row, title)) for title in id_titles)
    if "@" in person.login and not person.email:
        person.email = person.login.lower()
    return person


def person_on(sheet: Sheet, row: list[str]) -> Person:
    """In a list of extensions or groups. Canvas's list of groups has titles of its own."""
    person = _person(sheet, row, ("login id", "id", *LOGIN))
    person.canvas = sheet.cell(row, "canvas user id")
    return person


def _canvas_person(sheet: Sheet, row: list[str]) -> Person:
    person = _person(sheet, row, LOGIN)
    number = read_number(sheet.cell(row, "ID"))
    if number and person.name != "Test Student":
        person.canvas = str(int(number))
    return person
