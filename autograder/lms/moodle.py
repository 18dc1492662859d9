"""Moodle's grading worksheet. Its titles follow the teacher's language."""

import functools
import re
from dataclasses import dataclass

from ..problem import Problem
from .person import Person, named
from .sheet import Sheet, label, read_number
from .times import UnclearTime, read_time

# "Extension granted until: ..." in any language: a colon, then a date with its time.
GRANTED = re.compile(r":\s+([^:]*\d{4}[^:]*\d:\d\d(?::\d\d)?(?:\s*[AaPp]\.?[Mm]\b\.?)?)")
# From "Maximum grade" to "Last modified (submission)".
COLUMNS_TO_THE_TIME = 2


def _participant(sheet: Sheet, row: list[str]) -> str:
    """The number in "Participant 1234". A row without one, such as an added total, is nobody's."""
    found = re.fullmatch(r"\D+(\d+)", row[sheet.column("identifier") or 0].strip())
    return found[1] if found else ""


def _as_folder(name: str) -> str:
    """Without what Moodle drops from a folder's name, and what reading it as a name would move."""
    return " ".join(sorted(re.sub(r"[_,]", " ", re.sub(r"[&<>\"`|':\\/]", "", name)).split()))


def maximum_column(sheet: Sheet) -> int | None:
    """ "Maximum grade", by its title or else by what it holds. Only a worksheet has one."""
    if (titled := sheet.column("maximum grade")) is not None:
        return titled
    rows = [row for row in sheet.rows if _participant(sheet, row)]
    if len({re.sub(r"\d", "", row[0]) for row in rows}) != 1:
        return None
    for column in reversed(range(3, len(sheet.header) - 3)):
        values = {row[column] for row in rows}
        times = [row[column + COLUMNS_TO_THE_TIME].strip() for row in rows]
        is_one_number = len(values) == 1 and read_number(values.pop())
        is_before_times = all(time == "-" or ":" in time for time in times)
        if is_one_number and is_before_times and not re.search(r"\d", sheet.header[column]):
            return column
    return None


@dataclass
class Worksheet:
    sheet: Sheet
    maximum: int

    @functools.cached_property
    def is_in_english(self) -> bool:
        return self.sheet.column("maximum grade") is not None

    @property
    def grade_column(self) -> int:
        titled = self.sheet.column("grade")
        return self.maximum - 1 if titled is None else titled

    def person(self, row: list[str]) -> Person:
        sheet = self.sheet
        name = sheet.cell(row, "full name", "name") if self.is_in_english else row[1]
        person = named("" if name.strip() == row[0].strip() else name)
        addresses = [cell.strip().lower() for cell in row if re.fullmatch(r"\s*\S+@\S+\s*", cell)]
        person.email = sheet.cell(row, "email address").lower() or next(iter(addresses), "")
        ids = [sheet.cell(row, title) for title in ("username", "id number")]
        person.login, person.other_ids = ids[0], [other for other in ids[1:] if other]
        person.participant, person.row = _participant(sheet, row), row
        return person

    def handed_in(self, person: Person) -> str:
        """In ISO 8601, or nothing."""
        if self.is_in_english:
            return self._time(self.sheet.cell(person.row, "last modified (submission)"))
        return self._time(person.row[self.maximum + COLUMNS_TO_THE_TIME])

    def own_deadline(self, person: Person) -> str:
        """The later of a "Due date" override and an extension, in ISO 8601, or nothing."""
        status = self.sheet.column("status")
        cells = person.row[: self.maximum] if status is None else [person.row[status]]
        dates = [date for cell in cells for date in GRANTED.findall(cell)]
        return max(map(self._time, [self.sheet.cell(person.row, "due date"), *dates]))

    def is_draft(self, person: Person) -> bool:
        return self.sheet.cell(person.row, "status").lower().startswith("draft")

    def is_in_group(self, person: Person, group: str) -> bool:
        """A folder's name loses some of the group's punctuation."""
        if not label(group) or label(group) in person.spellings:
            return False
        cells = [self.sheet.cell(person.row, "group")] if self.is_in_english else person.row[2:]
        return any(_as_folder(cell) == _as_folder(group) for cell in cells)

    def _time(self, text: str) -> str:
        if not re.search(r"\d", text):
            return ""
        try:
            return read_time(text)
        except UnclearTime as unclear:
            raise Problem(
                f"{self.sheet.name}: {unclear}. "
                "Use the sheet as Moodle wrote it, or write its dates as in 2026-09-04 22:36."
            ) from None
