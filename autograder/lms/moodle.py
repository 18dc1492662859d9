"""What Moodle's grading worksheet says of each participant."""

import re
from dataclasses import dataclass

from ..dates import UnclearDate, could_be_a_time, read_moment, to_record
from ..problem import Problem
from .moodle_columns import Columns, identifier_column, participant
from .person import Person, named
from .sheet import Sheet, label

YEAR = re.compile(r"\d{4}")


def _extensions_in(status: str) -> list[str]:
    """In any language, a status has parts, and one may be "Extension granted until: DATE"."""
    found = []
    for part in status.split(" - "):
        for after_a_colon in re.split(r":\s|：", part)[1:]:
            if could_be_a_time(after_a_colon) and YEAR.search(after_a_colon):
                found.append(after_a_colon)
    return found


def _as_folder(name: str) -> str:
    """Without what Moodle drops from a folder's name."""
    return " ".join(re.sub(r"[&<>\"`|':\\/]", "", name).replace("_", " ").split())


def _cell(row: list[str], column: int | None) -> str:
    """On one line. Nothing where the sheet has no such column."""
    if column is None:
        return ""
    return " ".join(row[column].replace("\0", "").split())


@dataclass
class Worksheet:
    sheet: Sheet
    columns: Columns

    def person(self, row: list[str]) -> Person:
        sheet = self.sheet
        name = _cell(row, self.columns.name)
        is_blind = name == _cell(row, identifier_column(sheet))
        person = Person() if is_blind else named(name)
        person.participant, person.row = participant(sheet, row), row
        person.email = self._email(person).lower()
        person.login = sheet.cell(row, "username")
        if id_number := sheet.cell(row, "id number"):
            person.other_ids = [id_number]
        return person

    def _email(self, person: Person) -> str:
        """Without its English title, it is the first cell that looks like an address."""
        if titled := self.sheet.cell(person.row, "email address"):
            return titled
        if self.columns.name is None:  # with blind marking, one could only be a marker's
            return ""
        for cell in self._about(person):
            if re.fullmatch(r"\S+@\S+", cell):
                return cell
        return ""

    def _about(self, person: Person) -> list[str]:
        """The cells before the grade. Those after it hold what students and markers wrote."""
        return [_cell(person.row, column) for column in range(1, self.columns.grade)]

    def maximum(self, person: Person) -> str:
        """As the sheet spells it. A scale has a line for each step, from the lowest."""
        return "" if self.columns.maximum is None else person.row[self.columns.maximum]

    def handed_in(self, person: Person) -> str:
        """In ISO 8601, or nothing."""
        return self._time(_cell(person.row, self.columns.handed_in))

    def own_deadline(self, person: Person) -> str:
        """The later of a "Due date" override and an extension, in ISO 8601, or nothing."""
        deadlines = [_cell(person.row, self.columns.due)]
        for cell in {self.sheet.cell(person.row, "status"), *self._about(person)}:
            deadlines += _extensions_in(cell)
        return max(map(self._time, deadlines))

    def is_draft(self, person: Person) -> bool:
        return self.sheet.cell(person.row, "status").lower().startswith("draft")

    def is_locked(self, person: Person) -> bool:
        return self.sheet.cell(person.row, "grade can be changed").lower() == "no"

    def _possible_groups(self, person: Person) -> list[str]:
        """As a folder would have them. Without its English title, it may be in any column."""
        if self.sheet.column("identifier") is not None:
            cells = [self.sheet.cell(person.row, "group")]
        else:
            cells = self._about(person)
        own_name = person.spellings
        return [_as_folder(cell) for cell in cells if label(cell) and label(cell) not in own_name]

    def is_in_group(self, person: Person, folder: str) -> bool:
        """From Moodle 4.1, a group has one folder, under its name."""
        return _as_folder(folder) in self._possible_groups(person)

    def group_before_name(self, person: Person, folder: str) -> str:
        """Until then, each member had a copy, as in "Team 1-Ana Ruiz"."""
        for group in self._possible_groups(person):
            if _as_folder(folder).startswith(f"{group}-"):
                return group
        return ""

    def _time(self, text: str) -> str:
        """Moodle writes a dash where there is none."""
        if not re.search(r"\d", text):
            return ""
        try:
            return to_record(read_moment(text))
        except UnclearDate as unclear:
            raise Problem(
                f"{self.sheet.name}: {unclear}. "
                "Use the sheet as Moodle wrote it, or write its dates as in 2026-09-04 22:36."
            ) from None
