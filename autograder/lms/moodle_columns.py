"""Which column of Moodle's grading worksheet is which?

Titles follow the teacher's language, and the order does not. Those in brackets may be absent:

    Identifier, [Full name, and ids], Status, [Allow submissions from, Due date, Cut-off date],
    [Group], [Marker], Grade, Maximum grade or Scale, [Marking workflow state],
    Grade can be changed, Last modified (submission), [Online text], Last modified (grade), ...
"""

import re
from dataclasses import dataclass

from ..dates import could_be_a_time
from .sheet import Sheet, label, read_number

# With blind marking the status stands where the name would, and these titles tell them apart.
STATUS = (
    "status statut estado estat stato stan stav stare tila staða állapot durum статус 状态 状態"
)
OVERRIDE_DATES = 3  # the due date is the second of them


@dataclass
class Columns:
    name: int | None  # none with blind marking
    due: int | None
    grade: int
    maximum: int | None  # or the scale. An assignment without grades has neither
    handed_in: int | None


def participant(sheet: Sheet, row: list[str]) -> str:
    """The number in "Participant 1234". A row without one, such as an added total, is nobody's."""
    found = re.fullmatch(r"\D+(\d+)", row[sheet.column("identifier") or 0].strip())
    return found[1] if found else ""


def find_columns(sheet: Sheet) -> Columns | None:
    """None unless the sheet is a worksheet."""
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
    columns = [[cell.strip() for cell in column] for column in zip(*sheet.rows, strict=True)]
    times = [cells for cells in columns if _are_times(cells)]
    found = {cell for cells in times for cell in cells}
    return len(times) > 1 and "-" in found and len(found) > 1


def _by_position(sheet: Sheet) -> Columns | None:
    rows = [row for row in sheet.rows if participant(sheet, row)]
    if len({re.sub(r"\d", "", row[0]) for row in rows}) != 1:
        return None
    cells = [[cell.strip() for cell in column] for column in zip(*rows, strict=True)]
    for maximum in reversed(range(3, len(cells) - 3)):
        if not _is_a_maximum(cells[maximum]) or re.search(r"\d", sheet.header[maximum]):
            continue
        for handed_in in (maximum + 2, maximum + 3):  # without marking workflow, and with it
            if _are_times(cells[handed_in]):
                grade = maximum - 1
                name = None if _is_blind(sheet.header[1], cells[1], grade) else 1
                return Columns(name, _due_date(cells[:grade]), grade, maximum, handed_in)
    return None


def _is_a_maximum(cells: list[str]) -> bool:
    """One number all the way down, or one scale, which has a line for each step."""
    return len(set(cells)) == 1 and (read_number(cells[0]) is not None or "\n" in cells[0])


def _are_times(cells: list[str]) -> bool:
    return all(cell == "-" or could_be_a_time(cell) for cell in cells)


def _is_blind(title: str, cells: list[str], grade: int) -> bool:
    """Whether the second column is the status, which has parts and repeats, as names do not."""
    if grade == 2 or label(title) in STATUS.split():
        return True
    openings = [cell.partition(" - ")[0] for cell in cells]
    has_parts = sum(" - " in cell for cell in cells) > len(cells) / 2
    return has_parts or len(set(openings)) < len(openings) / 2


def _due_date(columns: list[list[str]]) -> int | None:
    """In the run of columns that hold only dates. The status before them is never empty."""
    run: list[int] = []
    for position, cells in enumerate(columns):
        if all(cell in ("", "-") or (could_be_a_time(cell) and ": " not in cell) for cell in cells):
            run.append(position)
        elif any(could_be_a_time(cell) for column in run for cell in columns[column]):
            break
        else:
            run = []
    if not run:
        return None
    return run[1] if len(run) >= OVERRIDE_DATES else run[0]
