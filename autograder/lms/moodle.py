"""What Moodle's grading worksheet says of each participant."""

import re
from dataclasses import dataclass

from ..dates import UnclearDate, could_be_a_time, read_moment, to_record
from ..problem import Problem
from .moodle_columns import Columns, participant
from .person import Person, named
from .sheet import Sheet, label

YEAR = re.compile(r"\d{4}")


def _extensions_in(status: str) -> list[str]:
    """In any language, a status has parts, and one may be "Extension granted until: DATE"."""
    found = []
    for part in status.split(" - "):
        after_a_colon = re.split(r":\s|：", part)[1:]
        found += [text for text in after_a_colon if could_be_a_time(text) and YEAR.search(text)]
    return found


def _as_folder(name: str) -> str:
    """Without what Moodle drops from a folder's name."""
    return " ".join(re.sub(r"[&<>\"`|':\\/]", "", name).replace("_", " ").split())


def _cell(row: list[str], column: int | None) -> str:
    return "" if column is None else " ".join(row[column].replace("\0", "").split())


@dataclass
class Worksheet:
    sheet: Sheet
    columns: Columns

    def person(self, row: list[str]) -> Person:
        sheet, name = self.sheet, _cell(row, self.columns.name)
        person = named("" if name == _cell(row, sheet.column("identifier") or 0) else name)
        person.participant, person.row = participant(sheet, row), row
        addresses = [cell for cell in self._about(person) if re.fullmatch(r"\S+@\S+", cell)]
        if self.columns.name is None:
            addresses = []  # with blind marking, one could only be a marker's
        person.email = (sheet.cell(row, "email address") or next(iter(addresses), "")).lower()
        ids = [sheet.cell(row, title) for title in ("username", "id number")]
        person.login, person.other_ids = ids[0], [other for other in ids[1:] if other]
        return person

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
        dates = [_cell(person.row, self.columns.due)]
        for cell in {self.sheet.cell(person.row, "status"), *self._about(person)}:
            dates += _extensions_in(cell)
        return max(map(self._time, dates))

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
        return [_as_folder(c) for c in cells if label(c) and label(c) not in person.spellings]

    def is_in_group(self, person: Person, folder: str) -> bool:
        """From Moodle 4.1, a group has one folder, under its name."""
        return _as_folder(folder) in self._possible_groups(person)

    def group_before_name(self, person: Person, folder: str) -> str:
        """Until then, each member had a copy, as in "Team 1-Ana Ruiz"."""
        groups = self._possible_groups(person)
        return next((group for group in groups if _as_folder(folder).startswith(f"{group}-")), "")

    def _time(self, text: str) -> str:
        if not re.search(r"\d", text):
            return ""
        try:
            return to_record(read_moment(text))
        except UnclearDate as unclear:
            raise Problem(
                f"{self.sheet.name}: {unclear}. "
                "Use the sheet as Moodle wrote it, or write its dates as in 2026-09-04 22:36."
            ) from None
