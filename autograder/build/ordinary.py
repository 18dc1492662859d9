"""nbgrader's own solution, test and manual cells, in a lesson beside the declared ones."""

import copy
import re
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_notebook
from traitlets.config import Config

from ..course.outline import Item, Kind
from ..grade.bundle import squeezed
from ..grade.names import names
from . import cells
from .masters import master_of, ordinary_items
from .notebooks import is_test, role_of
from .student_copy import student_copy

FLAGS = ("grade", "solution", "locked", "task")
# In the metadata of each such cell: its part, and the points that its author gave it.
AS_STATED = "losslab_ordinary"
GRADE_ID = re.compile(r"[\w-]{1,60}", re.ASCII)
LINE_QUOTED = 50  # characters


def kept_metadata(cell: NotebookNode, part: str) -> dict[str, Any]:
    """Its tags and its role. A flag that is not written is false."""
    kept = {key: value for key, value in cell.metadata.items() if key == "tags"}
    stated = role_of(cell)
    if not isinstance(stated, dict) or "incorrectly_encoded_metadata" in cell.metadata:
        raise ValueError(f"the settings of the cell that starts `{_start(cell)}` are not JSON")
    flags = {flag: True for flag in FLAGS if stated.get(flag)}
    if not flags:
        return kept
    name, points = stated.get("grade_id"), stated.get("points")
    if not isinstance(name, str) or not GRADE_ID.fullmatch(name):
        raise ValueError(
            f"the cell that starts `{_start(cell)}` needs a grade_id, of letters and digits"
        )
    is_graded = "grade" in flags or "task" in flags
    if is_graded and (not isinstance(points, int | float) or points < 0):
        raise ValueError(f"{name} is graded, so it needs points")
    if "solution" not in flags:
        flags["locked"] = True
    return kept | cells.role(name, **flags) | {AS_STATED: {"part": part, "points": points}}


def _start(cell: NotebookNode) -> str:
    return cell.source.strip().partition("\n")[0][:LINE_QUOTED]


def is_ordinary(cell: NotebookNode) -> bool:
    return AS_STATED in cell.metadata


def item_of(notebook: str, cell: NotebookNode) -> dict[str, Item]:
    """If the cell carries points: as much of its item as sharing out a part's points takes."""
    role = role_of(cell)
    if not is_ordinary(cell) or not (role["grade"] or role["task"]):
        return {}
    name, stated = role["grade_id"], cell.metadata[AS_STATED]
    item = Item(notebook, name, name, Kind.ASSERTS, 0, part=stated["part"], weight=stated["points"])
    return {name: item}


def settle(built: list[NotebookNode], items: dict[str, Item]) -> None:
    """Give these cells their share of the points, and their items what a plain course's have."""
    graded = {cell.id: cell for cell in built if is_ordinary(cell) and cell.id in items}
    if not graded:
        return
    for name, cell in graded.items():
        cell.metadata["nbgrader"]["points"] = items[name].points
    solved = new_notebook(cells=built)
    master = master_of("", solved, student_copy(solved, Config()), Config())
    for found in ordinary_items(master):
        if found.cell in graded:
            item = items[found.cell]
            item.kind, item.slots = found.kind, found.slots
            item.prompt, item.model = found.prompt, found.model
            if item.kind is Kind.ASSERTS:  # the slot just above it may be a question's
                test = graded[found.cell]
                item.slots = _slots_read(built[: built.index(test)], test.source) or item.slots


def _slots_read(among: list[NotebookNode], test: str) -> list[str]:
    """The ids of the code slots that define a name which this test uses."""
    found = []
    for cell in among:
        is_code_slot = cell.cell_type == "code" and role_of(cell).get("solution")
        if is_code_slot and names(cell.source).binds & names(test).reads:
            found.append(cell.id)
    return found


def _tests_in(master: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in master.cells if is_ordinary(cell) and is_test(cell)]


def to_run_untouched(master: NotebookNode, released: NotebookNode) -> NotebookNode:
    """The handout with these cells' hidden tests. From their first stub on, errors are expected."""
    untouched = copy.deepcopy(released)
    hidden = {test.id: test.source for test in _tests_in(master)}
    may_fail = False
    for cell in untouched.cells:
        cell.source = hidden.get(cell.id, cell.source)
        if is_ordinary(cell) and cell.cell_type == "code":
            may_fail = True
        if may_fail:
            cell.metadata["tags"] = ["raises-exception"]
    return untouched


def for_the_last_cell(master: NotebookNode, released: NotebookNode) -> dict[str, Any]:
    """What the notebook needs to tell how each test went when it was last run."""
    visible = {cell.id: cell.source for cell in released.cells}
    found = {}
    for test in _tests_in(master):
        reads = names(visible[test.id]).reads
        found[test.id] = {
            "text": squeezed(visible[test.id]),
            "points": test.metadata[AS_STATED]["points"],
            "reads": sorted(reads),
            "slots": _slots_read(master.cells, visible[test.id]),
            "has_hidden": squeezed(visible[test.id]) != squeezed(test.source),
        }
    return found
