"""While an earlier week is open, a handout asks for the student's own version of its functions."""

import ast
import json
from collections.abc import Iterator
from dataclasses import dataclass

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from losslab.stored import CHECKS_FILE

from ..build import cells
from ..build.checks import checks_file, visible_check
from ..build.model_answers import stub
from ..build.week_answers import model_answers
from ..course.week import Week
from ..grade.guards import guarded
from ..grade.match import content_id
from ..grade.names import names, statements


@dataclass
class KeptBack:
    """A given function that is an exercise of an open week."""

    name: str
    week: Week


def ask_for_own(notebook: NotebookNode, beside: dict[str, bytes], kept: list[KeptBack]) -> None:
    """Change a built notebook and its checks, so that they hold none of these functions."""
    by_cell = {f"given_{function.name}": function for function in kept}
    waits_for: dict[str, set[str]] = {}  # each name, and the kept-back functions that it needs
    changed = []
    for cell in notebook.cells:
        if cell.id in by_cell:
            function = by_cell[cell.id]
            changed += _own_version(function)
            waits_for[function.name] = {function.name}
            continue
        if cell.cell_type == "code" and not cell.id.startswith(("given_", "test_")):
            _guard(cell, waits_for)
        changed.append(cell)
    notebook.cells = changed
    _add_ungraded_checks(beside, kept)


def _add_ungraded_checks(beside: dict[str, bytes], kept: list[KeptBack]) -> None:
    checks = json.loads(beside[CHECKS_FILE])
    own = {function.name: visible_check(function.week, function.name) for function in kept}
    checks["exercises"] = own | checks["exercises"]
    checks["ungraded"] = [*own, *checks.get("ungraded", ())]
    beside[CHECKS_FILE] = checks_file(checks)


def _own_version(function: KeptBack) -> list[NotebookNode]:
    """A stub in place of a given function, and a cell that checks it."""
    name, week = function.name, function.week
    source = (
        f"# {week.name} can still be handed in, so put your own `{name}` from there in this cell.\n"
        "# It earns nothing here and costs nothing: grading uses a correct one.\n"
        f"{stub(model_answers(week)[name])}"
    )
    slot = new_code_cell(source, id=f"given_{name}", metadata=cells.role(f"given_{name}"))
    check = f"from losslab import check, ready\n\ncheck({name})  # no points"
    return [slot, new_code_cell(check, id=content_id(check))]


def _steps(block: list[ast.stmt]) -> Iterator[str]:
    """Code in the order in which it runs, so that a loop's own `w` is not an earlier cell's."""
    for statement in block:
        if isinstance(statement, ast.For):
            yield f"{ast.unparse(statement.target)} = {ast.unparse(statement.iter)}"
            yield from _steps(statement.body + statement.orelse)
        elif isinstance(statement, ast.If | ast.While):
            yield f"({ast.unparse(statement.test)})"
            yield from _steps(statement.body + statement.orelse)
        else:
            yield ast.unparse(statement)


def _guard(cell: NotebookNode, waits_for: dict[str, set[str]]) -> None:
    """Make a lesson's cell wait, if it uses a kept-back function or anything made with one."""
    needed: set[str] = set()
    own: set[str] = set()
    for step in _steps(statements(cell.source)):
        used = names(step)
        for name in used.reads - own:
            needed |= waits_for.get(name, set())
        own |= used.binds
    is_lesson = "nbgrader" not in cell.metadata
    for name in own:
        waits_for[name] = needed if is_lesson else set()
    if needed and is_lesson:
        cell.source = guarded(cell.source, needed)
