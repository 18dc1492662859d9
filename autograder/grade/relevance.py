"""Choose the cells of a declared week that grading has to run."""

from collections import defaultdict

from .rebuild import Placed


def leave_out_presentation(notebook: list[Placed]) -> None:
    """Skip the lesson's own code, unless an answer uses a name from it. The student's cells all run."""
    wanted: set[str] = set()
    for position in reversed(range(len(notebook))):
        cell = notebook[position]
        if cell.is_test:
            wanted |= next((other.targets for other in reversed(notebook[:position]) if other.targets), frozenset())
            # Functions look names up when they are called, so what they use may be bound after them.
            wanted = _with_what_they_use(wanted, [other for other in notebook[:position] if other.own])
        elif cell.kind == "code" and cell.master and not cell.is_slot and not cell.master.is_locked:
            cell.run = bool(cell.names.binds & wanted)
            wanted |= cell.names.reads if cell.run else set()


def _with_what_they_use(names: set[str], cells: list[Placed]) -> set[str]:
    binders = defaultdict(list)
    for cell in cells:
        for name in cell.names.binds if cell.names.reads else ():
            binders[name].append(cell)
    found, pending, visited = set(names), list(names), set[Placed]()
    while pending:
        for cell in {*binders[pending.pop()]} - visited:
            visited.add(cell)
            pending += cell.names.reads - found
            found |= cell.names.reads
    return found
