"""All that grading one week needs, as plain data. It can travel, and needs no gradebook."""

import functools
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from ..course.outline import Item, Kind
from .guards import without_guard_lines
from .names import names


def squeezed(text: str) -> str:
    return "".join(text.split())


@functools.lru_cache(maxsize=1024)
def text_key(source: str) -> str:
    """A cell's text without its layout, and without the guard that a handout may add to it."""
    return squeezed(without_guard_lines(source))


class Role(Enum):
    SLOT = auto()  # the student fills it in
    TEST = auto()
    TASK = auto()
    SUPPORT = auto()  # set-up or a given function: restored, and nothing is graded if it fails
    LESSON = auto()  # restored, and run only if an answer uses it
    LOCKED = auto()  # restored
    EDITABLE = auto()  # the student's version runs


@dataclass
class MasterCell:
    """A cell of the instructor's. `source` has the answers and hidden tests; `released` has not."""

    kind: str
    role: Role
    id: str
    name: str  # its grade_id, if it has one
    source: str
    released: str
    metadata: dict[str, Any]
    attachments: dict[str, Any] = field(default_factory=dict)
    item: Item | None = None  # the one whose points it carries
    answers: Item | None = None  # for a slot: the first one that it answers
    always_runs: bool = False  # a lesson's cell that may change what is judged, in unseen ways

    @property
    def is_slot(self) -> bool:
        return self.role is Role.SLOT

    @property
    def is_test(self) -> bool:
        return self.role is Role.TEST

    @property
    def is_prose(self) -> bool:
        """Whether it is the instructor's text."""
        return self.kind != "code" and not self.is_slot

    @property
    def is_only_for_a_marker(self) -> bool:
        """Code in a lesson that only a marker judges. In a plain course, that is always run."""
        item = self.item
        return item is not None and item.kind is Kind.MARKED_CODE and item.part is not None

    @functools.cached_property
    def key(self) -> str:
        return text_key(self.released)


@dataclass
class Master:
    name: str
    cells: list[MasterCell]
    metadata: dict[str, Any]

    @functools.cached_property
    def targets(self) -> dict[int, frozenset[str]]:
        """For each code slot, by position, the names that an answer has to define."""
        tested = {name for cell in self.cells if cell.is_test for name in names(cell.source).reads}
        return {
            position: names(cell.source).binds & (tested | names(cell.released).functions)
            for position, cell in enumerate(self.cells)
            if cell.is_slot and cell.kind == "code"
        }

    @property
    def items(self) -> list[Item]:
        return [cell.item for cell in self.cells if cell.item]


@dataclass
class Bundle:
    week: str
    fingerprint: str  # of what decides scores
    masters: list[Master]
    supplies: dict[str, bytes]  # the files beside the notebook
    cell_seconds: float
    preload: list[str]  # libraries that every submission will import
    own_files: list[str] = field(default_factory=list)  # supplies that a student's copy replaces
    keep_going: bool = False  # a failed statement of the student's does not end its cell
    source: dict[str, bytes] = field(default_factory=dict)  # where items are declared, if any is
    secret: str = ""
    reference_code: str = ""  # the right functions and classes, which need nothing but libraries
    asked_for_one: list[str] = field(default_factory=list)  # questions once set as "one letter"
    locates: bool = False  # also search for each wrong function's later hints, which takes time
    visible_only: bool = False  # judge on the notebook's own inputs: for hints, never for scores

    @property
    def items(self) -> list[Item]:
        return [item for master in self.masters for item in master.items]
