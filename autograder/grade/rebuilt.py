"""A cell of the notebook that is graded: the instructor's, with the student's work put in."""

from dataclasses import dataclass, field

from ..course.outline import Item
from ..sandbox.replies import Output
from .bundle import MasterCell, Role
from .names import Names, names

STUDENTS_ROLES = (None, Role.SLOT)


@dataclass(eq=False)
class RebuiltCell:
    kind: str
    source: str
    master: MasterCell | None = None  # None for a cell that the student added
    blank: bool = False
    run: bool = True
    is_optional: bool = False  # it runs only if an answer depends on it
    targets: frozenset[str] = frozenset()  # the names that a slot has to define
    answer: str = ""  # for a slot or a task: all that the student wrote for it
    unplaced: str = ""  # text near a question, which may be an answer in the wrong place
    saved_work: list[Output] = field(default_factory=list)  # shown in place of a new run's
    saved_pictures: list[Output] = field(default_factory=list)  # shown if a run cannot draw

    def __post_init__(self) -> None:
        self.role: Role | None = self.master.role if self.master else None
        self.item: Item | None = self.master.item if self.master else None

    @property
    def is_students(self) -> bool:
        return not self.blank and self.role in STUDENTS_ROLES

    @property
    def names(self) -> Names:
        return names(self.source) if self.kind == "code" else Names()


Notebook = list[RebuiltCell]
