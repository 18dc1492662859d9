"""Whose file is this, in a plain folder? STUDENT/..., STUDENT/WEEK/... or STUDENT.ipynb."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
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
Parts = tuple[str, ...]


@dataclass
class PlainFolder:
    week: str
    weeks: Collection[str]
    is_student: Callable[[str], bool]

    def origins(self, paths: Collection[str]) -> dict[str, Origin | None]:
        """None where a path does not say."""
        parts = {path: PurePosixPath(path).parts for path in paths}
        while (is_wrapped := self._is_wrapped(list(parts.values()))) is True:
            parts = {path: inside[1:] for path, inside in parts.items()}
        if is_wrapped is None:
            return dict.fromkeys(paths)
        owners = {self._owner_in(inside[0]) for inside in parts.values() if len(inside) == 1} - {""}
        return {path: self._origin(inside, owners) for path, inside in parts.items()}

    def _is_wrapped(self, paths: list[Parts]) -> bool | None:
        """Whether one folder encloses the whole class, or None if it may as well be a student's."""
        top = paths[0][0]
        if any(len(parts) == 1 or parts[0] != top for parts in paths) or self.is_student(top):
            return False
        if not self._names_someone(top):
            return True
        inside = set()
        for parts in paths:
            if parts[-1].lower().endswith(WORK_FILES):
                inside.add(self._owner_in(parts[1]) if len(parts) == 2 else parts[1])
        if not all(map(self._names_someone, inside)) or not inside:
            return False
        if len(inside) > 1 or self.is_student(inside.pop()):
            return True
        return False if all(len(parts) == 2 for parts in paths) else None

    def _names_someone(self, name: str) -> bool:
        if self.is_student(name) or name.isdecimal():
            return True
        return name.casefold() not in self.weeks and not NOBODY.fullmatch(name)

    def _owner_in(self, file: str) -> str:
        """What is left of a notebook's name to say whose it is."""
        if not file.lower().endswith(WORK_FILES):
            return ""
        stem = re.sub(r"(?i)\.(ipynb.*|zip)$", "", file)
        left = re.sub(rf"(?i){re.escape(self.week)}| \(\d\d?\)$", "", stem).strip(" _-.")
        is_a_copys_number = left != stem and left.isdecimal() and len(left) <= 2
        return left if self._names_someone(left) and not is_a_copys_number else ""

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


def _owner_of_extra(file: str, owners: set[str]) -> str:
    """ana.pdf and ana_photo.jpg go with ana.ipynb, unless they could be another's."""
    fitting = [owner for owner in owners if re.match(rf"(?i){re.escape(owner)}[\W_]", file)]
    is_extra = not file.lower().endswith(WORK_FILES)
    return fitting[0] if is_extra and len(fitting) == 1 else ""
