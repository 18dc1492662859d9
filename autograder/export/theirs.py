"""Fill in the teacher's own sheet, and leave every other cell as it is."""

import re

from ..lms.roster import Person, Roster, moodle_maximum
from ..lms.sheet import label, read_number
from ..problem import Problem
from ..records.people import Register
from ..records.standing import WeekStanding


def fill_sheet(roster: Roster, register: Register, weeks: list[WeekStanding]) -> list[str]:
    """Returns what the teacher has to know before uploading."""
    students, notes = register.identify(roster.people), []
    for week in weeks:
        column, maximum = _moodle_column(roster) if roster.system == "moodle" else _canvas_column(roster, week.week)
        scale = read_number(maximum)
        if not scale:
            raise Problem(
                f"{roster.sheet.name}: the maximum for {week.week} is {maximum!r}, so grades cannot be scaled to it."
            )
        owners = students | (_by_participant(roster, week) if roster.system == "moodle" else {})
        for person, student in owners.items():
            standing = week.students[student]
            if standing.total is not None:
                scaled = standing.total / week.points * scale
                if roster.system == "moodle" and scaled > scale:
                    scaled = scale
                    notes.append(f"{student}: cut to the maximum, since Moodle would skip a higher grade.")
                person.row[column] = f"{scaled:.2f}".replace(".", "," if "," in maximum else ".")
            elif standing.state == "excused" and roster.system == "canvas":
                person.row[column] = "EX"
            elif person.row[column].strip() and standing.needs_a_person:
                notes.append(f"{student}: {week.week} keeps the {person.row[column]} that the sheet had.")
        present = set(owners.values())
        notes += [
            f"{s.student} has a grade for {week.week} and no row in the sheet."
            for s in week.students.values()
            if s.total is not None and s.student not in present
        ]
    return notes


def _by_participant(roster: Roster, week: WeekStanding) -> dict[Person, str]:
    senders = {s.receipt.key: s.student for s in week.students.values() if s.receipt and s.receipt.system == "moodle"}
    found = {person: senders[person.participant] for person in roster.people if person.participant in senders}
    if senders and not found:
        raise Problem(
            f"{roster.sheet.name} is the worksheet of another assignment: none of its participants sent {week.week}."
        )
    return found


def _moodle_column(roster: Roster) -> tuple[int, str]:
    maximum = moodle_maximum(roster.sheet)
    assert maximum is not None
    column = roster.sheet.column("grade")
    return maximum - 1 if column is None else column, roster.people[0].row[maximum]


def _canvas_column(roster: Roster, week: str) -> tuple[int, str]:
    def spelled(title: str) -> str:
        """week03, Week 3 and "Week 3: MSE" are one assignment."""
        return re.sub(r"(?<!\d)0+(?=\d)", "", label(title))

    sheet = roster.sheet
    titles = {i: match[1] for i, title in enumerate(sheet.header) if (match := re.fullmatch(r"(.*)\(\d+\)\s*", title))}
    exact = [i for i, title in titles.items() if spelled(title) == spelled(week)]
    found = exact or [i for i, title in titles.items() if spelled(re.split(r"[:–—]| - ", title)[0]) == spelled(week)]
    if len(found) != 1:
        names = ", ".join(title.strip() for title in titles.values()) or "none"
        raise Problem(f"{sheet.name} needs exactly one assignment called {week}. Its assignments are: {names}.")
    possible = [row for row in sheet.rows if not sheet.cell(row, "ID") and read_number(row[found[0]]) is not None]
    return found[0], possible[0][found[0]] if possible else ""
