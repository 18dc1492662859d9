"""Whose file is this, in a plain folder? STUDENT/..., STUDENT/WEEK/... or STUDENT.ipynb."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import PurePosixPath

from .downloads import Origin
from .person import Person

# Words that name the work or the heap, and no person.
NOBODY = re.compile(
    r"([\W_\d]|homework|hw|assignment|lab|week|untitled|solution|submi(ssion|tted)|notebook|final"
    r"|copy(\W+of)?|draft|answer|exercise|work|class|download|all|student|(?<=[a-z])s\b)*",
    re.IGNORECASE,
)
WORK_FILES = (".ipynb", ".zip")
COPY_DIGITS = 2  # week03-2.ipynb is a copy, and week03-1234.ipynb is from student 1234
Parts = tuple[str, ...]  # of a path


class TopFolder(Enum):
    """What the first part of a download's paths is."""

    A_STUDENTS = auto()
    AROUND_THE_CLASS = auto()
    IN_DOUBT = auto()


@dataclass
class PlainFolder:
    week: str
    weeks: Collection[str]
    is_student: Callable[[str], bool]

    def origins(self, paths: Collection[str]) -> dict[str, Origin | None]:
        """By path. None where a path does not say."""
        parts_of = {path: PurePosixPath(path).parts for path in paths}
        top = self._top_folder(list(parts_of.values()))
        while top is TopFolder.AROUND_THE_CLASS:
            parts_of = {path: parts[1:] for path, parts in parts_of.items()}
            top = self._top_folder(list(parts_of.values()))
        if top is TopFolder.IN_DOUBT:
            return dict.fromkeys(paths)
        loose_files = [parts[0] for parts in parts_of.values() if len(parts) == 1]
        owners = set(map(self._owner_in, loose_files)) - {""}
        return {path: self._origin(parts, owners) for path, parts in parts_of.items()}

    def _top_folder(self, paths: list[Parts]) -> TopFolder:
        top = paths[0][0]
        holds_everything = all(len(parts) > 1 and parts[0] == top for parts in paths)
        if not holds_everything or self.is_student(top):
            return TopFolder.A_STUDENTS
        if not self._names_someone(top):
            return TopFolder.AROUND_THE_CLASS
        names = self._names_inside(paths)
        if not names or not all(map(self._names_someone, names)):
            return TopFolder.A_STUDENTS
        if len(names) > 1 or self.is_student(names.pop()):
            return TopFolder.AROUND_THE_CLASS
        has_subfolders = any(len(parts) > 2 for parts in paths)
        return TopFolder.IN_DOUBT if has_subfolders else TopFolder.A_STUDENTS

    def _names_inside(self, paths: list[Parts]) -> set[str]:
        """Whose the notebooks would be, if the top folder were around the class."""
        names = set()
        for _, name, *deeper in paths:
            if deeper and _is_work(deeper[-1]):
                names.add(name)
            elif not deeper and _is_work(name):
                names.add(self._owner_in(name))
        return names

    def _names_someone(self, name: str) -> bool:
        if self.is_student(name) or name.isdecimal():
            return True
        return name.casefold() not in self.weeks and not NOBODY.fullmatch(name)

    def _owner_in(self, file: str) -> str:
        """What is left of a notebook's name to say whose it is."""
        if not _is_work(file):
            return ""
        stem = re.sub(r"(?i)\.(ipynb.*|zip)$", "", file)
        left = re.sub(rf"(?i){re.escape(self.week)}| \(\d\d?\)$", "", stem).strip(" _-.")
        is_a_copys_number = left != stem and left.isdecimal() and len(left) <= COPY_DIGITS
        if is_a_copys_number or not self._names_someone(left):
            return ""
        return left

    def _origin(self, parts: Parts, owners: set[str]) -> Origin | None:
        if len(parts) == 1:
            who = self._owner_in(parts[0]) or _owner_of_extra(parts[0], owners)
            return Origin(who, Person(login=who), parts[0]) if who else None
        who, *inside = parts
        if len(inside) > 1 and inside[0] in self.weeks:
            if inside[0] != self.week:
                return None
            inside = inside[1:]
        return Origin(who, Person(login=who), "/".join(inside))


def _is_work(file: str) -> bool:
    return file.lower().endswith(WORK_FILES)


def _owner_of_extra(file: str, owners: set[str]) -> str:
    """ana.pdf and ana_photo.jpg go with ana.ipynb, unless they could be another's."""
    if _is_work(file):
        return ""
    fitting = [owner for owner in owners if re.match(rf"(?i){re.escape(owner)}[\W_]", file)]
    return fitting[0] if len(fitting) == 1 else ""
