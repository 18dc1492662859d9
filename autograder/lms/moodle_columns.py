"""Which column of Moodle's grading worksheet is which?

Titles follow the teacher's language, and the order does not. Those in brackets may be absent:

    Identifier, [Full name, and ids], Status, [Allow submissions from, Due date, Cut-off date],
    [Group], [Marker], Grade, Maximum grade or Scale, [Marking workflow state],
    Grade can be changed, Last modified (submission), [Online text], Last modified (grade), ...
"""

import itertools
import re
from dataclasses import dataclass

from ..dates import could_be_a_time
from .sheet import Sheet, label, read_number

# With blind marking the status stands where the name would, and these titles tell them apart.
STATUS = (
    "status statut estado estat stato stan stav stare tila staða állapot durum статус 状态 状態"
)
OVERRIDE_DATES = 3  # the due date is the second of them
FEWEST_BEFORE_MAXIMUM = 3  # the identifier, the status and the grade
FEWEST_AFTER_MAXIMUM = 3  # whether it can be changed, and two times
MAXIMUM_TO_HANDED_IN = (2, 3)  # how far on it is, without marking workflow and with it
Cells = list[str]  # of one column


@dataclass
class Columns:
    name: int | None  # none with blind marking
    due: int | None
    grade: int
    maximum: int | None  # or the scale. An assignment without grades has neither
    handed_in: int | None


def identifier_column(sheet: Sheet) -> int:
    return sheet.column("identifier") or 0


def participant(sheet: Sheet, row: list[str]) -> str:
    """The number in "Participant 1234". A row without one, such as an added total, is nobody's."""
    found = re.fullmatch(r"\D+(\d+)", row[identifier_column(sheet)].strip())
    return found[1] if found else ""


def find_columns(sheet: Sheet) -> Columns | None:
    """By their English titles, or else by position. None unless the sheet is a worksheet."""
    grade = sheet.column("grade")
    if grade is None or sheet.column("maximum grade", "grade can be changed") is None:
        return _by_position(sheet)
    return Columns(
        name=sheet.column("full name", "name"),
        due=sheet.column("due date"),
        grade=grade,
        maximum=sheet.column("maximum grade", "scale"),
        handed_in=sheet.column("last modified (submission)"),
    )


def is_rearranged(sheet: Sheet) -> bool:
    """Whether a sheet of no known order has a worksheet's two columns of times and dashes."""
    times = list(filter(_are_times, _columns_of(sheet.rows)))
    found = set(itertools.chain.from_iterable(times))
    return len(times) > 1 and "-" in found and len(found) > 1


def _columns_of(rows: list[list[str]]) -> list[Cells]:
    return [list(map(str.strip, cells)) for cells in zip(*rows, strict=True)]


def _by_position(sheet: Sheet) -> Columns | None:
    """The maximum is the easiest to recognise, and the others are counted from it."""
    rows = [row for row in sheet.rows if participant(sheet, row)]
    words_for_participant = {re.sub(r"\d", "", row[0]) for row in rows}
    if len(words_for_participant) != 1:
        return None
    columns = _columns_of(rows)
    for maximum in reversed(range(FEWEST_BEFORE_MAXIMUM, len(columns) - FEWEST_AFTER_MAXIMUM)):
        if not _is_a_maximum(sheet.header[maximum], columns[maximum]):
            continue
        for distance in MAXIMUM_TO_HANDED_IN:
            if _are_times(columns[maximum + distance]):
                grade = maximum - 1
                before_the_grade = columns[:grade]
                name = None if _is_blind(sheet.header[1], before_the_grade) else 1
                due = _due_date(before_the_grade)
                return Columns(name, due, grade, maximum, handed_in=maximum + distance)
    return None


def _is_a_maximum(title: str, cells: Cells) -> bool:
    """One number all the way down, or one scale, which has a line for each step."""
    if re.search(r"\d", title) or len(set(cells)) != 1:
        return False
    return read_number(cells[0]) is not None or "\n" in cells[0]


def _are_times(cells: Cells) -> bool:
    return all(cell == "-" or could_be_a_time(cell) for cell in cells)


def _is_blind(second_title: str, before_the_grade: list[Cells]) -> bool:
    """Whether the second column is the status, which has parts and repeats, as names do not."""
    _, cells, *others = before_the_grade
    if not others or label(second_title) in STATUS.split():
        return True
    half = len(cells) / 2
    with_parts = sum(" - " in cell for cell in cells)
    first_parts = {cell.partition(" - ")[0] for cell in cells}
    return with_parts > half or len(first_parts) < half


def _due_date(columns: list[Cells]) -> int | None:
    """In the run of columns that hold only dates. The status before them is never empty."""
    run: list[int] = []
    has_a_date = False
    for position, cells in enumerate(columns):
        filled = [cell for cell in cells if cell not in ("", "-")]
        if all(map(_is_only_a_date, filled)):
            run.append(position)
            has_a_date = has_a_date or bool(filled)
        elif has_a_date:
            break
        else:
            run = []
    if not run:
        return None
    return run[1] if len(run) >= OVERRIDE_DATES else run[0]


def _is_only_a_date(cell: str) -> bool:
    """A status may have one too, after a colon."""
    return could_be_a_time(cell) and ": " not in cell
