"""A reference as a student would write it: with what it needs, and without guard or annotations."""

import ast
import functools
import re
import textwrap
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from losslab.declare import Function
from losslab.hints.trees import changed

from ..course.staff_code import Unsupported
from ..decoding import read_source
from ..grade.names import names
from .definitions import (
    INDENT,
    Definition,
    DefinitionNode,
    definition_of,
    parsed,
    without_annotations,
)

BEGIN, END = "### BEGIN SOLUTION", "### END SOLUTION"
SOLUTION = re.compile(rf"(?m)^( *){BEGIN}\n(?s:.*?)^ *{END}$")


@dataclass
class ModelAnswers:
    """Writes out references, each with whatever it takes from its module."""

    known: Collection[str]  # the names that the notebook has
    folders: list[Path]  # modules here are the staff's. Any other can be imported by students

    def of_code(self, reference: Function) -> str:
        """A function or a class, with each body between nbgrader's marks."""
        found = definition_of(reference)
        if isinstance(found.node, ast.FunctionDef):
            text = self._function(found, found.node, depth=0)
        else:
            text = self._class(found)
        # Base classes and defaults are in the stub too, so what they need goes above it.
        above = self._needed(names(stub(text)).reads - {found.node.name}, found.file, set())
        return f"{above}\n\n{text}" if above else text

    def of_variable(self, reference: Function) -> str:
        """The docstring as a comment, and the body as a cell that sets the variable."""
        found = definition_of(reference)
        node, name = found.node, found.node.name
        if not isinstance(node, ast.FunctionDef) or not isinstance(node.body[-1], ast.Return):
            raise Unsupported(reference, f"`{name}` is a variable, so it must end in a `return`.")
        body = re.sub(r"(?m)^return\b *", f"{name} = ", textwrap.dedent(found.body(node)))
        arguments = {argument.arg for argument in node.args.args}
        needed = self._needed(names(body).reads - names(body).binds - arguments, found.file, set())
        comment = textwrap.indent(str(ast.get_docstring(node)), "# ", lambda line: True)
        return f"{comment}\n{BEGIN}\n{needed}{body}\n{END}"

    def _class(self, found: Definition) -> str:
        pieces = [found.head(found.node, depth=0)]
        for node in found.node.body[1:]:  # the first is its docstring
            if isinstance(node, ast.FunctionDef):
                pieces.append(self._function(found, node, depth=1))
            else:
                pieces.append(textwrap.indent(ast.unparse(node), INDENT))
        return "\n\n".join(pieces)

    def _function(self, found: Definition, node: ast.FunctionDef, depth: int) -> str:
        """What its body needs goes between the marks too, so that no stub shows it."""
        margin = INDENT * (depth + 1)  # whatever the author indents by
        head = found.head(node, depth)
        body = textwrap.indent(textwrap.dedent(found.body(node)), margin)
        reads = names(textwrap.dedent(f"{head}\n{body}")).reads - {found.node.name}
        needed = textwrap.indent(self._needed(reads, found.file, set()), margin)
        return f"{head}\n{margin}{BEGIN}\n{needed}{body}\n{margin}{END}"

    def _needed(self, reads: Collection[str], file: Path, done: set[str]) -> str:
        """The statements of `file` that give these names their meaning, each after those it needs.

        `done` has the names that are already written out, and grows.
        """
        bindings = _bindings_in(read_source(file))
        needed = ""
        for name in sorted(reads):
            if name in self.known or name in done or name not in bindings:
                continue
            done.add(name)
            node = bindings[name]
            if isinstance(node, ast.Import | ast.ImportFrom):
                needed += self._import(name, node, file, done)
            else:
                needed += self._statement(name, node, file, done)
        return needed

    def _statement(self, name: str, node: ast.stmt, file: Path, done: set[str]) -> str:
        if isinstance(node, DefinitionNode):
            text = ast.unparse(without_annotations(node))
        elif isinstance(node, ast.AnnAssign) and node.value:
            text = f"{name} = {ast.unparse(node.value)}"
        else:
            text = ast.unparse(node)
        if "__file__" in names(text).reads:
            said = f"a reference uses `{name}`, which students cannot have. Pass it as an argument."
            raise Unsupported((str(file), node.lineno), said)
        return f"{self._needed(names(text).reads, file, done)}{text}\n"

    def _import(
        self, name: str, node: ast.Import | ast.ImportFrom, file: Path, done: set[str]
    ) -> str:
        """An import of this one name. What comes from a module of the staff's is written out."""
        alias = next(each for each in node.names if _name_bound_by(each) == name)
        module, folders = "", self.folders
        if isinstance(node, ast.ImportFrom):
            module = node.module or ""
            if node.level:  # it is relative
                folders = [file.parent]
        if _staff_file(f"{module}.{alias.name}", folders):
            said = f"students cannot import `{alias.name}`. Import what you need from it by name."
            raise Unsupported((str(file), node.lineno), said)
        home = _staff_file(module, folders)
        if not home:
            return ast.unparse(changed(node, names=[alias])) + "\n"
        if name == alias.name:
            return self._needed([name], home, done - {name})
        return f"{self._needed([alias.name], home, done)}{name} = {alias.name}\n"


@functools.lru_cache(maxsize=64)
def _bindings_in(module: str) -> dict[str, ast.stmt]:
    """For each name at the top of a module, the last statement that sets it."""
    bindings: dict[str, ast.stmt] = {}
    for node in parsed(module).body:
        if isinstance(node, DefinitionNode):
            bindings[node.name] = node
        else:
            bindings |= dict.fromkeys(names(ast.unparse(node)).binds, node)
    return bindings


def _name_bound_by(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _staff_file(module: str, folders: list[Path]) -> Path | None:
    name = module.strip(".").replace(".", "/")
    for folder in folders:
        if (folder / f"{name}.py").is_file():
            return folder / f"{name}.py"
    return None


def stub(solution: str) -> str:
    """As nbgrader writes it by default."""
    return SOLUTION.sub(r"\1# YOUR CODE HERE\n\1raise NotImplementedError()", solution)


def unmarked(solution: str) -> str:
    """Without the lines that begin and end nbgrader's solution blocks."""
    return re.sub(rf"(?m)^ *({BEGIN}|{END})\n?", "", solution).rstrip()
