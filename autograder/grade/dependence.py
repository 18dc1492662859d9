"""Which statements of a notebook an answer depends on, found without running it.

That decides which of the lesson's cells run, which answer a mark belongs to, and whether a missing
library can be why an answer failed.
"""

import ast
import bisect
import builtins
import functools
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from .bundle import Role
from .names import (
    IMPORTS,
    UNREADABLE,
    Names,
    names,
    names_in_python,
    normalised,
    python_of,
    statements,
)
from .rebuilt import Notebook, RebuiltCell

CERTAIN = IMPORTS | ast.FunctionDef | ast.ClassDef | ast.Assign
CHANGE_IN_PLACE = re.compile(r"(?m)^\s*(\w+)(?:\.[\w.]+\(|[\[.][^\n]*?[^=!<>]=(?!=))")
RUNS_A_FILE = re.compile(r"(?m)^\s*(?:%run|%load|exec\().*")


@dataclass(frozen=True)
class Statement:
    text: str  # normalised, so that comments and layout do not count
    lines: str  # as written
    names: Names
    changes: frozenset[str] = frozenset()  # names whose values it may change in place
    is_certain: bool = False  # it binds its names whatever happens, so earlier values are gone
    is_import: bool = False


def changed_in_place(text: str) -> frozenset[str]:
    return frozenset(CHANGE_IN_PLACE.findall(text))


def _whole_cell(source: str) -> tuple[Statement, ...]:
    return (Statement(source, source, names(source), changed_in_place(source)),)


def _statement(node: ast.stmt, lines: list[str]) -> Statement:
    """`lines` are those of the whole cell."""
    text = normalised(node)
    decorators = getattr(node, "decorator_list", [])
    first_line = min(part.lineno for part in (node, *decorators))
    is_definition = isinstance(node, ast.FunctionDef | ast.ClassDef)
    return Statement(
        text,
        "\n".join(lines[first_line - 1 : node.end_lineno]),
        names_in_python(text) or Names(),
        frozenset() if is_definition else changed_in_place(text),
        is_certain=isinstance(node, CERTAIN),
        is_import=isinstance(node, IMPORTS),
    )


@functools.lru_cache(maxsize=1024)
def _split(source: str) -> tuple[Statement, ...]:
    if python_of(source) is None:
        return _whole_cell(source)
    # A file that is run could define anything.
    found = [Statement(line, line, Names(star=True)) for line in RUNS_A_FILE.findall(source)]
    lines = source.split("\n")
    try:
        found += [_statement(node, lines) for node in statements(source)]
    except UNREADABLE:
        return _whole_cell(source)
    return tuple(found)


@dataclass(eq=False)
class Step:
    """A statement, in its cell."""

    cell: RebuiltCell
    statement: Statement


class Program:
    """A notebook's code, as one list of statements."""

    def __init__(self, notebook: Notebook) -> None:
        self.steps: list[Step] = []
        self.spans: dict[RebuiltCell, range] = {}  # each cell's positions in `steps`
        # By name, the positions of the steps that bind or change it.
        self.touching: dict[str, list[int]] = defaultdict(list)
        self.stars: list[int] = []  # those of the steps that could bind anything
        for cell in notebook:
            start = len(self.steps)
            if cell.kind == "code" and cell.run and not cell.blank and cell.role is not Role.TEST:
                # A lesson's cell runs whole or not at all.
                split = _whole_cell if cell.role is Role.LESSON else _split
                for statement in split(cell.source):
                    self._add(Step(cell, statement))
            self.spans[cell] = range(start, len(self.steps))

    def _add(self, step: Step) -> None:
        for name in step.statement.names.binds | step.statement.changes:
            self.touching[name].append(len(self.steps))
        if step.statement.names.star:
            self.stars.append(len(self.steps))
        self.steps.append(step)

    def steps_of(self, cell: RebuiltCell) -> list[Step]:
        return [self.steps[position] for position in self.spans[cell]]

    def needed(self, wanted: Iterable[str], at: RebuiltCell) -> list[Step]:
        """The steps that decide what these names mean once the cell `at` has run."""
        end = self.spans[at].stop
        found: set[int] = set()
        pending = [(name, end) for name in wanted]
        while pending:
            for position in set(self._deciding(*pending.pop())) - found:
                found.add(position)
                statement = self.steps[position].statement
                pending += [(name, position) for name in statement.names.reads]
                # A function looks names up when it is called, so they may be bound after it.
                if statement.names.functions or "lambda" in statement.text:
                    pending += [(name, end) for name in statement.names.reads]
        return [self.steps[position] for position in sorted(found)]

    def _deciding(self, name: str, before: int) -> list[int]:
        """Back from `before`, the steps that bind or change a name, as far as a certain one."""
        positions = self.touching.get(name, [])
        found: list[int] = []
        for position in reversed(positions[: bisect.bisect_left(positions, before)]):
            statement = self.steps[position].statement
            if statement.is_import:
                # Calling a library's function does not change the library.
                binders = [p for p in found if name in self.steps[p].statement.names.binds]
                return [*binders, position]
            found.append(position)
            if statement.is_certain and name in statement.names.binds:
                return found
        if hasattr(builtins, name):
            return found
        return found + [position for position in self.stars if position < before]
