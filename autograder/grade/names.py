"""Which names a cell defines and uses, found without running it."""

import ast
import functools
import re
import symtable
import warnings
from dataclasses import dataclass

UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
IPYTHON_LINE = re.compile(r"(?m)^([ \t]*)(\w+ *= *)?[%!].*")
DEFINITION = re.compile(r"(?m)^[ \t]*(?:def|class) +(\w+)|^(\w+) *= *lambda\b")

IMPORTS = ast.Import | ast.ImportFrom


@dataclass(frozen=True)
class Names:
    binds: frozenset[str] = frozenset()
    reads: frozenset[str] = frozenset()
    functions: frozenset[str] = frozenset()  # those of `binds` that are functions or classes
    star: bool = False  # `from module import *` could bind anything


def _parsed(text: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except UNREADABLE:
        return None


@functools.lru_cache(maxsize=512)
def _read(source: str) -> tuple[str | None, list[ast.stmt]]:
    for text in (source, IPYTHON_LINE.sub(r"\1\2None", source)):
        if module := _parsed(text):
            return text, module.body
    return None, []


def python_of(source: str) -> str | None:
    """A cell as Python, with IPython's own lines blanked out, or None if it does not compile."""
    return _read(source)[0]


def statements(source: str) -> list[ast.stmt]:
    """They are shared between callers, so nobody may change them."""
    return _read(source)[1]


@functools.lru_cache(maxsize=2048)
def names(source: str) -> Names:
    """Of a cell that does not compile, only what it seems to set out to define."""
    found = names_in_python(source)
    if found is None and (python := python_of(source)):
        found = names_in_python(python)
    if found is not None:
        return found
    functions = _functions(source)
    return Names(functions | frozenset(re.findall(r"(?m)^(\w+) *=", source)), functions=functions)


def _functions(source: str) -> frozenset[str]:
    return frozenset(by_def or by_lambda for by_def, by_lambda in DEFINITION.findall(source))


@functools.lru_cache(maxsize=2048)
def names_in_python(text: str) -> Names | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            top = symtable.symtable(text, "<cell>", "exec")
    except UNREADABLE:
        return None
    binds, reads = set(), set()
    for symbol in top.get_symbols():
        if symbol.is_assigned() or symbol.is_imported():
            binds.add(symbol.get_name())
        if symbol.is_referenced():
            reads.add(symbol.get_name())
    scopes = top.get_children()
    while scopes:
        scope = scopes.pop()
        scopes += scope.get_children()
        reads |= {symbol.get_name() for symbol in scope.get_symbols() if symbol.is_global()}
    star = bool(re.search(r"import +\*", text))
    return Names(frozenset(binds), frozenset(reads), _functions(text) & binds, star)


@functools.lru_cache(maxsize=1024)
def normalised(statement: ast.stmt) -> str:
    """A statement without its comments, its layout and its docstring."""
    if isinstance(statement, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(statement):
        body = statement.body[1:] or [ast.Pass()]
        statement = type(statement)(**{**vars(statement), "body": body})
    return ast.unparse(statement)


@functools.lru_cache(maxsize=1024)
def skeleton(source: str) -> str:
    """A cell's normalised code, or its text if it does not compile."""
    if python_of(source) is None:
        return source
    try:
        return "\n".join(normalised(statement) for statement in statements(source))
    except UNREADABLE:
        return source


def imported_modules(source: str) -> list[str]:
    found = []
    for statement in statements(source) if "import" in source else ():
        for node in ast.walk(statement):
            if isinstance(node, ast.Import):
                found += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                found += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return found
