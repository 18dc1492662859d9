"""See that what a test needs is in force at the test, wherever the student wrote it."""

import builtins

from .bundle import Role
from .rebuilt import Notebook, RebuiltCell


def put_in_force(notebook: Notebook, slot: RebuiltCell) -> None:
    """Copy a definition that comes too late, and its helpers, to just above the slot's test."""
    here = notebook.index(slot)
    test, nearby = _surroundings(notebook, here)
    answering = []  # the positions of the student's cells that define what the slot has to
    for i, cell in enumerate(notebook):
        if cell.is_students and _answers(cell, slot, is_nearby=i in nearby):
            answering.append(i)
    if not answering:
        return
    if slot.blank and answering[0] < here:
        slot.run = False  # an untouched stub never replaces an answer
    in_time = [notebook[i] for i in answering if i < test]
    too_late = [] if in_time else [notebook[answering[0]]]
    too_late += _late_helpers(notebook, test, in_time + too_late)
    too_late.sort(key=notebook.index)
    for cell in in_time + too_late:
        if cell is not slot and cell.source not in slot.answer:
            slot.answer = f"{slot.answer}\n\n{cell.source}" if slot.answer else cell.source
    notebook[test:test] = [RebuiltCell("code", cell.source) for cell in too_late]


def _surroundings(notebook: Notebook, here: int) -> tuple[int, range]:
    """Where a slot's test is, and the stretch around both that no other item comes into."""
    tests = [i for i, cell in enumerate(notebook) if cell.role is Role.TEST]
    slots = [i for i, cell in enumerate(notebook) if cell.role is Role.SLOT]
    start = max((i + 1 for i in tests + slots if i < here), default=0)
    test = min((i for i in tests if i > here), default=len(notebook))
    stop = min((i for i in slots if i > test), default=len(notebook))
    return test, range(start, stop)


def _answers(cell: RebuiltCell, slot: RebuiltCell, is_nearby: bool) -> bool:
    """A function may be written anywhere. A variable's name can recur, so it counts only nearby."""
    defined = cell.names.binds if is_nearby else cell.names.functions
    return bool(slot.targets & defined)


def _late_helpers(notebook: Notebook, test: int, answer: Notebook) -> Notebook:
    """The added cells below the test that define what the answer uses and nothing above does."""
    added_below = [cell for cell in notebook[test:] if not cell.master]
    if not added_below:
        return []
    bound = set(vars(builtins))
    for cell in notebook[:test]:
        if cell.run or cell.blank:
            bound |= cell.names.binds
    helpers: Notebook = []
    pending = list(answer)
    while pending:
        for name in sorted(pending.pop().names.reads - bound):
            bound.add(name)
            helper = next((cell for cell in added_below if name in cell.names.binds), None)
            if helper and helper not in helpers and helper not in answer:
                helpers.append(helper)
                pending.append(helper)
    return helpers
