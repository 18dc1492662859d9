"""The `if ready(...):` that makes a lesson's cell wait until the student's functions work.

A handout may add one to a cell. That is no edit of the student's, so grading looks through it.
"""

import ast
import re
import textwrap
from collections.abc import Iterable

from .names import statements

READY = "ready"
GUARD_LINE = re.compile(rf"(?m)^ *if {READY}\(.*\):$")


def guarded(source: str, functions: Iterable[str]) -> str:
    """A cell that runs only once these functions pass their checks."""
    magic, body = "", source
    if source.startswith("%%"):  # a cell magic has to stay on the first line
        magic, _, body = source.partition("\n")
    guard = f"if {READY}({', '.join(sorted(functions))}):"
    return f"{magic}\n{guard}\n{textwrap.indent(body, '    ')}".lstrip("\n")


def without_guard_lines(source: str) -> str:
    """For comparing texts. The cell need not compile, and keeps its indentation."""
    return GUARD_LINE.sub("", source)


def unguarded_statements(source: str) -> list[ast.stmt]:
    """A cell's statements, with those under a guard taken out from under it."""
    found = []
    for node in statements(source):
        if isinstance(node, ast.If) and ast.unparse(node.test).startswith(f"{READY}("):
            found += node.body
        else:
            found.append(node)
    return found
