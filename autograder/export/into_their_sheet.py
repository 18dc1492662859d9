"""Fill in the teacher's own sheet, and leave every other cell as it is."""

import re
from dataclasses import dataclass

from ..ledger.ledger import Ledger
from ..ledger.week import WeekLedger
from ..lms.person import Person
from ..lms.roster import Roster
from ..lms.sheet import label, read_number
from ..problem import Problem
from ..records.facts import Source
from ..records.totals import Standing, State
from ..rounding import rounded


@dataclass
class Column:
    position: int
    maximum: str  # as the sheet spells it


def students_in(ledger: Ledger, roster: Roster, week: str) -> dict[Person, str]:
    """The student on each of a sheet's rows, where that is beyond doubt."""
    register = ledger.register
    if roster.worksheet and register.is_another_assignments(week, roster.people):
        raise Problem(
            f"{roster.sheet.name} is the worksheet of another assignment: "
            f"none of its participants sent {week}."
        )
    return register.identify(roster.people, week).known


def fill_sheet(roster: Roster, weeks: list[WeekLedger], is_term: bool) -> list[str]:
    """Returns what the teacher has to know before uploading."""
    notes = []
    for week in weeks:
        column = _moodle_column(roster) if roster.worksheet else _canvas_column(roster, week.name)
        if not read_number(column.maximum) or not week.record.out_of:
            raise Problem(
                f"{roster.sheet.name}: the maximum for {week.name} is {column.maximum!r}, "
                f"so grades out of {week.record.out_of:g} cannot be scaled to it."
            )
        students = students_in(week.ledger, roster, week.name)
        for person, student in students.items():
            standing = week.standing_of(student)
            there = person.row[column.position].strip()
            # A grade beside missing work was typed in by someone who knew more than we do.
            total = standing.total_in_term if is_term and not there else standing.total
            if total is not None and there.upper() == "EX":
                notes.append(f"{student}: {week.name} keeps the EX that the sheet had.")
            elif total is not None:
                share = total / week.record.out_of
                notes += _fill(roster, person, column, share, student)
            else:
                notes += _leave(roster, person, column, standing, week.name)
        present = set(students.values())
        for student, standing in week.standings.items():
            if standing.total is not None and student not in present:
                notes.append(f"{student} has a grade for {week.name} and no row in the sheet.")
    return notes


def _fill(roster: Roster, person: Person, column: Column, share: float, student: str) -> list[str]:
    notes = []
    if roster.source is Source.MOODLE and share > 1:
        share = 1
        notes.append(f"{student}: cut to the maximum, since Moodle would skip a higher grade.")
    grade = f"{rounded(share * (read_number(column.maximum) or 0)):.2f}"
    person.row[column.position] = grade.replace(".", ",") if "," in column.maximum else grade
    return notes


def _leave(
    roster: Roster, person: Person, column: Column, standing: Standing, week: str
) -> list[str]:
    there = person.row[column.position].strip()
    if standing.state is State.EXCUSED and roster.source is Source.CANVAS:
        person.row[column.position] = "EX"
    elif there and (standing.is_withheld or standing.state is State.MISSING):
        return [f"{standing.student}: {week} keeps the {there} that the sheet had."]
    return []


def _moodle_column(roster: Roster) -> Column:
    assert roster.worksheet
    return Column(roster.worksheet.grade_column, roster.people[0].row[roster.worksheet.maximum])


def _spelled(title: str) -> str:
    """week03 and "Week 3" are one assignment."""
    return re.sub(r"(?<!\d)0+(?=\d)", "", label(title))


def _canvas_column(roster: Roster, week: str) -> Column:
    sheet, titles = roster.sheet, {}
    for position, title in enumerate(sheet.header):
        if assignment := re.fullmatch(r"(.*)\(\d+\)\s*", title):
            titles[position] = assignment[1].strip()
    found = [i for i, title in titles.items() if _spelled(title) == _spelled(week)]
    if not found:  # as in "Week 3: MSE"
        openings = {i: re.split(r"[:–—]| - ", title)[0] for i, title in titles.items()}
        found = [i for i, opening in openings.items() if _spelled(opening) == _spelled(week)]
    if len(found) != 1:
        listed = ", ".join(titles.values()) or "none"
        raise Problem(
            f"{sheet.name} needs exactly one assignment called {week}. "
            f"Its assignments are: {listed}."
        )
    for row in sheet.rows:
        if not sheet.cell(row, "ID") and read_number(row[found[0]]) is not None:
            return Column(found[0], row[found[0]])  # "Points Possible"
    return Column(found[0], "")
