"""Where a grade goes in Moodle's or Canvas's sheet, and how it is spelt there."""

import re
from dataclasses import dataclass, field

from ..course.folder import Course
from ..lms.person import Person
from ..lms.roster import Roster
from ..lms.sheet import Sheet, read_number
from ..problem import Problem
from ..rounding import rounded
from .assignments import Titles

# Canvas refuses a sheet that does not begin with those of these that it gave, in this order.
CANVAS_IDENTITY = (
    *("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID"),
    *("Integration ID", "Root Account", "Section"),
)
ASSIGNMENT = re.compile(r"(?s)(?P<title>.*)\((?P<number>\d+)\)\s*")


@dataclass
class Column:
    position: int
    maximum: str  # as the sheet spells it
    scale: dict[str, float] = field(default_factory=dict)  # each step's lowest percentage

    def of(self, person: Person) -> str:
        return person.row[self.position].strip()

    def spelt(self, share: float) -> str:
        """A share of the maximum, as the sheet needs it."""
        if self.scale:
            percent = max(rounded(100 * share), 0)
            reached = [step for step, lowest in self.scale.items() if percent >= lowest]
            return reached[-1]
        points = rounded(share * (read_number(self.maximum) or 0))
        decimal_mark = "," if "," in self.maximum else "."
        return f"{points:.2f}".replace(".", decimal_mark)


def moodle_column(roster: Roster, course: Course, lowest: list[float] | None) -> Column:
    """A scale does not say what earns each step. `lowest` does, or else the syllabus's grades."""
    assert roster.worksheet
    column = Column(roster.worksheet.columns.grade, roster.worksheet.maximum(roster.people[0]))
    steps = [step.strip() for step in column.maximum.strip().splitlines()]
    if len(steps) < 2:
        if lowest:
            raise Problem(f"{roster.sheet.name} has points and no scale. Leave out --scale.")
        return column
    column.scale = _scale(steps, course, lowest)
    percentages = list(column.scale.values())
    if not percentages or percentages[0] != 0 or not percentages[-1] <= 100:
        example = " ".join(str(100 * step // len(steps)) for step in range(len(steps)))
        raise Problem(
            f"{roster.sheet.name} is graded on a scale: {', '.join(steps)}. Give the lowest "
            f"percentage for each step, rising from 0, as in --scale {example}."
        )
    return column


def _scale(steps: list[str], course: Course, lowest: list[float] | None) -> dict[str, float]:
    """From the lowest step up. Empty if what was given does not fit the steps."""
    if lowest:
        is_rising = lowest == sorted(set(lowest))
        if is_rising and len(lowest) == len(steps):
            return dict(zip(steps, lowest, strict=True))
    elif course.has_syllabus and sorted(steps) == sorted(course.syllabus.grades):
        return dict(sorted(course.syllabus.grades.items(), key=lambda grade: grade[1]))
    return {}


def canvas_titles(sheet: Sheet) -> Titles:
    matches = filter(None, map(ASSIGNMENT.fullmatch, sheet.header))
    return {match["number"]: match["title"].strip() for match in matches}


def _points_row(sheet: Sheet) -> list[str]:
    """The row of "Points Possible", which is nobody's and has numbers."""
    for row in sheet.rows:
        if not sheet.cell(row, "ID") and any(read_number(cell) is not None for cell in row[1:]):
            return row
    return [""] * len(sheet.header)


def canvas_column(sheet: Sheet, number: str) -> Column:
    """Of one of the assignments that `canvas_titles` found."""
    numbers = [match and match["number"] for match in map(ASSIGNMENT.fullmatch, sheet.header)]
    position = numbers.index(number)
    return Column(position, _points_row(sheet)[position])


def new_canvas_column(sheet: Sheet, title: str, points: int) -> Column:
    """Canvas offers to make an assignment for a title that it does not know."""
    for row in sheet.rows:
        row.append("")
    sheet.header.append(title)
    _points_row(sheet)[-1] = str(points)
    return Column(len(sheet.header) - 1, str(points))


def only_ours(sheet: Sheet, columns: list[Column], graded: set[Person]) -> Sheet:
    """Canvas takes each cell as it stands, so an old one would undo what has been entered since."""
    titles = {}  # by position
    for title in CANVAS_IDENTITY:
        position = sheet.column(title)
        if position is not None:
            titles[position] = title
    for column in columns:
        titles[column.position] = sheet.header[column.position].strip()
    graded_rows = {id(person.row) for person in graded}
    kept_rows = [row for row in sheet.rows if id(row) in graded_rows]
    rows = []
    for row in (_points_row(sheet), *kept_rows):
        rows.append([row[position] for position in titles])
    separator = ";" if sheet.separator == ";" else ","  # Canvas reads no other
    return Sheet(sheet.name, list(titles.values()), rows, separator)
