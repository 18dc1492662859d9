"""Put a student's answers and added cells into the instructor's notebook."""

import ast
import dataclasses
from collections import defaultdict

from ..course.outline import DECLARED, Kind
from .bundle import Master, MasterCell, Role, text_key
from .definitions import put_in_force
from .dependence import changed_in_place
from .guards import unguarded_statements
from .match import Matching, is_blank, is_handout_text
from .names import IMPORTS, names, normalised, python_of, statements
from .notebook import Cell
from .rebuilt import Notebook, RebuiltCell
from .written import Writing

DEFINITIONS = IMPORTS | ast.FunctionDef | ast.ClassDef | ast.Assign | ast.AnnAssign | ast.Try
MAX_KEPT_STATEMENTS = 200
AT_THE_TOP = -1  # the position before the master's first cell


def rebuild(master: Master, cells: list[Cell]) -> Notebook:
    """The master's cells in their order, each followed by what the student added there."""
    matching = Matching(master, _rejoined(cells))
    writing = Writing(matching)
    added = _added(matching, writing.merged())
    notebook = added[AT_THE_TOP]
    own_versions: Notebook = []
    for i, original in enumerate(master.cells):
        theirs = writing.theirs.get(i, Cell(original.kind, original.released))
        if original.is_slot:
            cell = _filled(original, theirs, master.targets.get(i, frozenset()))
        else:
            cell = _restored(original)
            own_versions += _own_versions(original, theirs)
        _add_what_a_person_needs(cell, theirs, writing, i)
        notebook += [cell, *_kept_edits(cell, theirs), *added[i]]
    slots = [cell for cell in notebook if cell.targets]
    for slot in slots:
        put_in_force(notebook, slot)
    return notebook + own_versions


def _restored(original: MasterCell) -> RebuiltCell:
    is_optional = original.role is Role.LESSON and not original.always_runs
    return RebuiltCell(original.kind, original.source, original, is_optional=is_optional)


def _add_what_a_person_needs(cell: RebuiltCell, theirs: Cell, writing: Writing, i: int) -> None:
    """Text and pictures that belong to the master's cell `i`, and that no test reads."""
    original = writing.originals[i]
    if cell.targets:
        cell.unplaced = writing.unplaced(i)
    if i in writing.near:
        _set_answer(cell, writing.answer(i))
    if original.is_only_for_a_marker:
        cell.saved_work = writing.saved_work(i)
        cell.is_optional = bool(cell.saved_work) and not original.always_runs
    elif original.item and original.item.kind is Kind.MARKED_CODE:
        cell.saved_pictures = theirs.saved_work(needs_a_picture=True)


def _filled(slot: MasterCell, theirs: Cell, targets: frozenset[str]) -> RebuiltCell:
    if not is_blank(theirs.source, slot):
        return RebuiltCell(slot.kind, theirs.source, slot, targets=targets, answer=theirs.source)
    # An ordinary test cell needs the stub's error. A declared item needs nothing of it.
    is_declared = slot.answers is not None and slot.answers.kind in DECLARED
    return RebuiltCell(
        slot.kind, slot.released, slot, blank=True, run=not is_declared, targets=targets
    )


def _set_answer(cell: RebuiltCell, answer: str) -> None:
    cell.answer = answer
    if answer and cell.item and cell.item.kind is Kind.WRITTEN:
        cell.source, cell.blank = answer, False


def _added(matching: Matching, merged: set[int]) -> dict[int, Notebook]:
    """The student's own cells, by the master's cell that they follow.

    A deleted set-up cell is restored, and goes before them.
    """
    originals, present = matching.master.cells, set(matching.anchors.values())
    restored = {
        i for i, cell in enumerate(originals) if not (i in present or cell.is_slot or cell.item)
    }
    added: dict[int, Notebook] = defaultdict(list)
    anchor = AT_THE_TOP
    for j, cell in enumerate(matching.cells):
        anchor = matching.anchors.get(j, anchor)
        while anchor + 1 in restored:
            anchor += 1
        if matching.is_added(j) and j not in merged:
            kind = originals[matching.copies[j]].kind if j in matching.copies else cell.kind
            added[anchor].append(RebuiltCell(kind, cell.source, is_optional=is_handout_text(cell)))
    return added


def _rejoined(cells: list[Cell]) -> list[Cell]:
    """Undo the split of a cell in the middle of a function."""
    joined: list[Cell] = []
    for cell in cells:
        if joined and _continues(joined[-1], cell):
            whole = f"{joined[-1].source}\n{cell.source}"
            joined[-1] = dataclasses.replace(joined[-1], source=whole)
        else:
            joined.append(cell)
    return joined


def _continues(first: Cell, second: Cell) -> bool:
    is_indented = second.source.lstrip("\n")[:1] in (" ", "\t")
    if not (is_indented and first.kind == second.kind == "code"):
        return False
    if second.name not in (first.name, "") or not names(first.source).functions:
        return False
    ends_a_function = "return" in second.source and "def " not in second.source
    compiles = python_of(f"{first.source}\n{second.source}") is not None
    return compiles and bool(second.name or ends_a_function)


def _kept_edits(restored: RebuiltCell, theirs: Cell) -> Notebook:
    """What the student changed in a cell of the instructor's, as cells that follow it."""
    original = restored.master
    assert original
    if original.is_slot or original.kind != "code" or theirs.kind != "code":
        return []
    if theirs.source == original.released or text_key(theirs.source) == original.key:
        return []
    if original.role is Role.EDITABLE:
        return _in_its_place(restored, theirs.source)
    return _new_statements(restored, theirs.source)


def _in_its_place(restored: RebuiltCell, edited: str) -> Notebook:
    """A version that still defines everything runs in place of the original."""
    is_complete = python_of(edited) and restored.names.binds <= names(edited).binds
    restored.run = not is_complete
    imports = [node for node in statements(restored.source) if isinstance(node, IMPORTS)]
    sources = ["\n".join(map(ast.unparse, imports)), edited]
    return [RebuiltCell("code", source) for source in sources if source]


def _new_statements(restored: RebuiltCell, edited: str) -> Notebook:
    """What the student added to a cell. The cell's own names stay as they were."""
    # Where asserts judge, any other statement may be from an earlier wording of the test.
    is_asserted = restored.role is Role.LOCKED or (
        restored.item and restored.item.kind is Kind.ASSERTS
    )
    original = {ast.unparse(node) for node in unguarded_statements(restored.source)}
    kept = []
    for node in unguarded_statements(edited)[:MAX_KEPT_STATEMENTS]:
        text = ast.unparse(node)
        if text in original or (is_asserted and not isinstance(node, DEFINITIONS)):
            continue
        touched = names(text).binds | changed_in_place(text)
        if touched - restored.names.binds or names(text).star:
            kept.append(text)
    return [RebuiltCell("code", "\n".join(kept), is_optional=not is_asserted)] if kept else []


def _own_versions(given: MasterCell, theirs: Cell) -> Notebook:
    """A given function as the student wrote it. It comes last, so the reference is tried first."""
    if given.role is not Role.SUPPORT or theirs.source == given.released:
        return []
    references = {
        normalised(node) for node in (*statements(given.source), *statements(given.released))
    }
    own = []
    for node in statements(theirs.source):
        if not isinstance(node, ast.FunctionDef | ast.ClassDef):
            continue
        text = ast.unparse(node)
        is_written = normalised(node) not in references and "NotImplementedError" not in text
        if is_written and node.name in names(given.source).functions:
            own.append(RebuiltCell("code", text, is_optional=True))
    return own
