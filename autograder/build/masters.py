"""An instructor's notebook as the grader's plain data."""

import sys
from collections.abc import Iterable, Iterator
from typing import Any

from nbformat import NotebookNode
from nbgrader.preprocessors import ClearOutput, ComputeChecksums
from traitlets.config import Config

from ..course.outline import Item, Kind
from ..grade.bundle import Master, MasterCell, Role
from ..grade.names import imported_modules
from .notebooks import is_test, preprocessed, role_of

# Libraries that are safe to load before a fork. Any other is imported by each child that asks.
SAFE_TO_PRELOAD = {
    "losslab",
    "numpy",
    "scipy",
    "matplotlib",
    "pandas",
    "sklearn",
    "sympy",
    "seaborn",
    "statsmodels",
    "torch",
    "ipywidgets",
    "pytest",
    *(sys.stdlib_module_names - {"antigravity", "this", "turtle", "tkinter"}),
}


def master_of(name: str, solved: NotebookNode, released: NotebookNode, config: Config) -> Master:
    """With nbgrader's roles, and as yet without items."""
    stored = _as_nbgrader_stores_it(solved, released, config)
    cells = []
    for solved_cell, released_cell, stored_cell in zip(
        solved.cells, released.cells, stored.cells, strict=True
    ):
        cell = MasterCell(
            kind=solved_cell.cell_type,
            role=_role(solved_cell),
            id=solved_cell.get("id", ""),
            name=role_of(solved_cell).get("grade_id", ""),
            source=solved_cell.source,
            released=released_cell.source,
            metadata=_as_dicts(stored_cell.metadata),
            attachments=_as_dicts(solved_cell.get("attachments", {})),
        )
        cells.append(cell)
    kept_keys = solved.metadata.keys() & {"kernelspec", "language_info"}
    return Master(name, cells, {key: _as_dicts(solved.metadata[key]) for key in sorted(kept_keys)})


def _as_nbgrader_stores_it(
    solved: NotebookNode, released: NotebookNode, config: Config
) -> NotebookNode:
    """Its gradebook has the hidden tests and not the answers, each cell with its checksum."""
    stored = NotebookNode(solved, cells=[])
    for solved_cell, released_cell in zip(solved.cells, released.cells, strict=True):
        stored.cells.append(released_cell if _role(solved_cell) is Role.SLOT else solved_cell)
    return preprocessed(stored, config, ClearOutput, ComputeChecksums)


def _role(cell: NotebookNode) -> Role:
    flags = role_of(cell)
    if flags.get("solution"):
        return Role.SLOT
    if is_test(cell):
        return Role.TEST
    if flags.get("task") or flags.get("grade"):
        return Role.TASK
    return Role.LOCKED if flags.get("locked") else Role.EDITABLE


def _as_dicts(node: Any) -> Any:
    """Without nbformat's classes, so that a worker need not import it."""
    if isinstance(node, dict):
        return {key: _as_dicts(value) for key, value in node.items()}
    return node


def attach(master: Master, items: Iterable[Item]) -> None:
    """Tell each cell which item it carries, and which it answers."""
    cells = {cell.name: cell for cell in master.cells}
    for item in items:
        cells[item.cell].item = item
        for slot in item.slots:
            cells[slot].answers = cells[slot].answers or item


def libraries_in(cells: Iterable[MasterCell]) -> list[str]:
    """What to load once, before the processes for students' code are forked."""
    found = ["numpy.random", "numpy.testing"]
    for cell in cells:
        if cell.kind != "code":
            continue
        for module in imported_modules(cell.source):
            if module.split(".")[0] in SAFE_TO_PRELOAD and module not in found:
                found.append(module)
    return found


def ordinary_items(master: Master) -> Iterator[Item]:
    """An item for each of nbgrader's own graded cells.

    A test is taken to be about the code slots since the test before it. If there are none, it is
    about the same slots as that test. An item's prompt is the prose just above its first slot.
    """
    slots: list[str] = []
    prompts: dict[str, str] = {}
    are_tested = False
    text_above = ""
    for cell in master.cells:
        prompts[cell.name] = text_above
        text_above = cell.released if cell.is_prose else ""
        if cell.is_slot and cell.kind == "code":
            slots = [cell.name] if are_tested else [*slots, cell.name]
            are_tested = False
        flags = cell.metadata.get("nbgrader", {})
        if not (flags.get("grade") or flags.get("task")):
            continue
        item = Item(master.name, cell.name, cell.name, _kind(cell), float(flags["points"]))
        if cell.is_test:
            item.slots, are_tested = slots, True
            item.prompt = prompts[slots[0]] if slots else ""
        elif cell.is_slot:
            item.slots, item.prompt, item.model = [cell.name], prompts[cell.name], cell.source
        else:
            item.prompt, item.model = cell.released, cell.source
        yield item


def _kind(cell: MasterCell) -> Kind:
    if cell.is_test:
        return Kind.ASSERTS
    if not cell.is_slot:
        return Kind.TASK
    return Kind.MARKED_CODE if cell.kind == "code" else Kind.WRITTEN
