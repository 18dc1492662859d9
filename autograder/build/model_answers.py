"""A reference as a student would write it: with what it needs, and without guard or annotations."""

import ast
import copy
import inspect
import re
import textwrap
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from losslab.checking.calling import functions_of
from losslab.declare import Function
from losslab.hints.trees import changed

from ..course.staff_code import Unsupported
from ..decoding import read_source
from ..grade.names import names

BEGIN, END = "### BEGIN SOLUTION", "### END SOLUTION"
SOLUTION = re.compile(rf"(?m)^( *){BEGIN}\n(?s:.*?)^ *{END}$")
INDENT = "    "
Definition = ast.FunctionDef | ast.ClassDef


@dataclass
class Written:
    """A definition, and the lines of its file."""

    node: Definition
    lines: list[str]
    file: Path

    def head(self, node: Definition, depth: int) -> str:
        """Up to the end of its docstring."""
        bare = _without_annotations(node)
        bare.body = [ast.Pass()]
        if not depth and isinstance(bare, ast.FunctionDef):
            bare.decorator_list = []
        found = [textwrap.indent(ast.unparse(bare).rpartition("\n")[0], INDENT * depth)]
        if ast.get_docstring(node):
            docstring = self._text(node.body[0].lineno - 1, node.body[0].end_lineno)
            found.append(INDENT * (depth + 1) + docstring.lstrip())
        return "\n".join(found)

    def body(self, node: ast.FunctionDef) -> str:
        """With the comments above its first statement."""
        start = node.body[0].end_lineno if ast.get_docstring(node) else node.body[0].lineno - 1
        return self._text(start or 0, node.end_lineno)

    def _text(self, start: int, stop: int | None) -> str:
        margin = self.node.col_offset
        return "\n".join(line[margin:] for line in self.lines[start:stop])


def definition_of(reference: Function) -> Written:
    code = functions_of(reference)[0].__code__
    text = read_source(Path(code.co_filename))
    kind = ast.ClassDef if inspect.isclass(reference) else ast.FunctionDef
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, kind) and node.name == reference.__name__:
            assert isinstance(node, Definition)
            first = min(part.lineno for part in (node, *node.decorator_list))
            is_here = first <= code.co_firstlineno <= (node.end_lineno or 0)
            if is_here and ast.get_docstring(node) and len(node.body) > 1:
                return Written(node, text.split("\n"), Path(code.co_filename))
    needed = "must be a `def` or a class with a docstring, which is the student's specification."
    raise Unsupported(reference, f"`{reference.__name__}` {needed}")


def function_text(function: Function) -> tuple[str, str]:
    """A reference's head and body. Of a class, those of its longest method."""
    found = definition_of(function)
    if isinstance(found.node, ast.ClassDef):
        methods = [node for node in found.node.body if isinstance(node, ast.FunctionDef)]
        longest = max(methods, key=lambda node: len(found.body(node)))
        return found.head(longest, 1), found.body(longest)
    return found.head(found.node, 0), found.body(found.node)


def _without_annotations(node: Definition) -> Definition:
    bare = copy.deepcopy(node)
    for part in ast.walk(bare):
        if isinstance(part, ast.arg):
            part.annotation = None
        elif isinstance(part, ast.FunctionDef):
            part.returns = None
            part.decorator_list = [
                d for d in part.decorator_list if "observations(" not in ast.unparse(d)
            ]
    return bare


@dataclass
class ModelAnswers:
    """Writes out references, each with whatever it takes from its module."""

    known: Collection[str]  # the names that the notebook has
    folders: list[Path]  # modules here are the staff's. Any other can be imported by students

    def of_code(self, reference: Function) -> str:
        """A function or a class, with each body between nbgrader's marks."""
        found = definition_of(reference)
        if isinstance(found.node, ast.FunctionDef):
            return self._function(found, found.node, 0)
        pieces = [found.head(found.node, 0)]
        for node in found.node.body[1:]:
            if isinstance(node, ast.FunctionDef):
                pieces.append(self._function(found, node, 1))
            else:
                pieces.append(textwrap.indent(ast.unparse(node), INDENT))
        return self._with_known_outside("\n\n".join(pieces), found)

    def _function(self, found: Written, node: ast.FunctionDef, depth: int) -> str:
        head, body, margin = found.head(node, depth), found.body(node), INDENT * (depth + 1)
        body = textwrap.indent(textwrap.dedent(body), margin)  # whatever the author indents by
        reads = names(textwrap.dedent(f"{head}\n{body}")).reads - {found.node.name}
        needed = textwrap.indent("".join(self._needed(reads, found.file, set())), margin)
        text = f"{head}\n{margin}{BEGIN}\n{needed}{body}\n{margin}{END}"
        return text if depth else self._with_known_outside(text, found)

    def _with_known_outside(self, text: str, found: Written) -> str:
        """Base classes and defaults are in the stub too, so what they need goes above it."""
        reads = names(stub(text)).reads - {found.node.name}
        above = "".join(self._needed(reads, found.file, set()))
        return f"{above}\n\n{text}" if above else text

    def of_variable(self, reference: Function) -> str:
        """The docstring as a comment, and the body as a cell that sets the variable."""
        found = definition_of(reference)
        node, name = found.node, found.node.name
        returns = [part for part in ast.walk(node) if isinstance(part, ast.Return)]
        if not isinstance(node, ast.FunctionDef) or node.body[-1] not in returns:
            raise Unsupported(reference, f"`{name}` is a variable, so it must end in a `return`.")
        body = re.sub(r"(?m)^return\b *", f"{name} = ", textwrap.dedent(found.body(node)))
        reads = names(body).reads - names(body).binds - {arg.arg for arg in node.args.args}
        needed = "".join(self._needed(reads, found.file, set()))
        said = textwrap.indent(str(ast.get_docstring(node)), "# ", lambda line: True)
        return f"{said}\n{BEGIN}\n{needed}{body}\n{END}"

    def _needed(self, reads: Collection[str], file: Path, done: set[str]) -> Iterator[str]:
        """The statements that give these names their meaning, each after those that it needs."""
        module = ast.parse(read_source(file))
        for name in sorted(set(reads) - set(self.known) - done):
            binding = [node for node in module.body if name in names(ast.unparse(node)).binds]
            if binding and name not in done:
                done.add(name)
                yield from self._giving(name, binding[-1], file, done)

    def _giving(self, name: str, node: ast.stmt, file: Path, done: set[str]) -> Iterator[str]:
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield from self._imported(name, node, file, done)
            return
        text = ast.unparse(_without_annotations(node) if isinstance(node, Definition) else node)
        if isinstance(node, ast.AnnAssign) and node.value:
            text = f"{name} = {ast.unparse(node.value)}"
        if "__file__" in names(text).reads:
            said = f"a reference uses `{name}`, which students cannot have. Pass it as an argument."
            raise Unsupported((str(file), node.lineno), said)
        yield from self._needed(names(text).reads, file, done)
        yield f"{text}\n"

    def _imported(
        self, name: str, node: ast.Import | ast.ImportFrom, file: Path, done: set[str]
    ) -> Iterator[str]:
        alias = next(a for a in node.names if (a.asname or a.name.partition(".")[0]) == name)
        module = (node.module or "") if isinstance(node, ast.ImportFrom) else ""
        folders = [file.parent] if getattr(node, "level", 0) else self.folders
        if _staff_file(f"{module}.{alias.name}", folders):
            said = f"students cannot import `{alias.name}`. Import what you need from it by name."
            raise Unsupported((str(file), node.lineno), said)
        if module and (home := _staff_file(module, folders)):
            yield from self._needed(
                [alias.name], home, done - {alias.name} if not alias.asname else done
            )
            yield f"{name} = {alias.name}\n" * (name != alias.name)
        else:
            yield ast.unparse(changed(node, names=[alias])) + "\n"


def _staff_file(module: str, folders: list[Path]) -> Path | None:
    paths = (folder / f"{module.strip('.').replace('.', '/')}.py" for folder in folders)
    return next((path for path in paths if path.is_file()), None)


def stub(solution: str) -> str:
    """As nbgrader writes it by default."""
    return SOLUTION.sub(r"\1# YOUR CODE HERE\n\1raise NotImplementedError()", solution)


def unmarked(solution: str) -> str:
    return re.sub(rf"(?m)^ *({BEGIN}|{END})\n?", "", solution).rstrip()
