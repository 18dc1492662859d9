"""Find a reference in its file, and give its text as its author wrote it."""

import ast
import copy
import functools
import inspect
import textwrap
from dataclasses import dataclass
from pathlib import Path

from losslab.checking.calling import functions_of
from losslab.declare import Function
from losslab.hints.trees import changed

from ..course.staff_code import Unsupported
from ..decoding import read_source

INDENT = "    "
DefinitionNode = ast.FunctionDef | ast.ClassDef


@dataclass
class Definition:
    """A function or a class, and the lines of its file."""

    node: DefinitionNode
    lines: list[str]
    file: Path

    def head(self, node: DefinitionNode, depth: int) -> str:
        """The text of this node or of one of its methods, up to the end of its docstring."""
        bare = without_annotations(changed(node, body=[ast.Pass()]))
        if not depth and isinstance(bare, ast.FunctionDef):
            bare.decorator_list = []
        signature = ast.unparse(bare).rpartition("\n")[0]  # all but the `pass`
        head = textwrap.indent(signature, INDENT * depth)
        if ast.get_docstring(node):
            docstring = self._text(node.body[0].lineno - 1, node.body[0].end_lineno)
            head += f"\n{INDENT * (depth + 1)}{docstring.lstrip()}"
        return head

    def body(self, node: ast.FunctionDef) -> str:
        """The rest of its text, with the comments under the docstring."""
        first = node.body[0]
        start = first.end_lineno if ast.get_docstring(node) else first.lineno - 1
        return self._text(start, node.end_lineno)

    def expression(self, node: ast.expr) -> str:
        """Its text. `ast` would cut the whole file into lines again, so it gets only these."""
        own_lines = self.lines[node.lineno - 1 : node.end_lineno]
        moved = changed(node, lineno=1, end_lineno=len(own_lines))
        return ast.get_source_segment("\n".join(own_lines), moved) or ""

    def _text(self, start: int | None, stop: int | None) -> str:
        margin = self.node.col_offset
        return "\n".join(line[margin:] for line in self.lines[start:stop])


@functools.lru_cache(maxsize=64)
def parsed(text: str) -> ast.Module:
    """It is shared between callers, so nobody may change it."""
    return ast.parse(text)


@functools.lru_cache(maxsize=64)
def _definitions_in(text: str) -> list[DefinitionNode]:
    return [node for node in ast.walk(parsed(text)) if isinstance(node, DefinitionNode)]


def definition_of(reference: Function) -> Definition:
    code = functions_of(reference)[0].__code__
    file = Path(code.co_filename)
    text = read_source(file)
    kind = ast.ClassDef if inspect.isclass(reference) else ast.FunctionDef
    for node in _definitions_in(text):
        if isinstance(node, kind) and node.name == reference.__name__:
            first_line = min(part.lineno for part in (node, *node.decorator_list))
            is_here = first_line <= code.co_firstlineno <= (node.end_lineno or 0)
            if is_here and ast.get_docstring(node) and len(node.body) > 1:
                return Definition(node, text.split("\n"), file)
    needed = "must be a `def` or a class with a docstring, which is the student's specification."
    raise Unsupported(reference, f"`{reference.__name__}` {needed}")


def function_text(function: Function) -> tuple[str, str]:
    """A reference's head and body. Of a class, those of its longest method."""
    found = definition_of(function)
    if isinstance(found.node, ast.ClassDef):
        methods = [node for node in found.node.body if isinstance(node, ast.FunctionDef)]
        longest = max(methods, key=lambda node: len(found.body(node)))
        return found.head(longest, depth=1), found.body(longest)
    return found.head(found.node, depth=0), found.body(found.node)


def without_annotations(node: DefinitionNode) -> DefinitionNode:
    """A copy without types, and without `@observations`, which students do not have."""
    bare = copy.deepcopy(node)
    for part in ast.walk(bare):
        if isinstance(part, ast.arg):
            part.annotation = None
        elif isinstance(part, ast.FunctionDef):
            part.returns = None
            part.decorator_list = [
                each for each in part.decorator_list if "observations(" not in ast.unparse(each)
            ]
    return bare
