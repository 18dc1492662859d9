"""Which of the code in `source` a week comes to use, found by its words and without running it."""

import ast
import functools
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from ..decoding import source_text
from .lesson import FIGURES_FILE

NOT_DATA = ("lesson.md", "questions.toml", "samples.toml", "exercises.py", FIGURES_FILE)
REFERENCE_IMPORT = re.compile(r"from reference\b(?:[^(\n]*\([^)]*|.*)")
Source = Mapping[str, bytes]  # files by their names in `source`


def text_of(source: Source, name: str) -> str:
    """Empty for a file that is not there."""
    return source_text(source.get(name, b""))


def own_and_shared(names: Collection[str], week: str) -> list[str]:
    """These files, but for the syllabus and what is in another week's folder."""
    others = {name.split("/")[0] for name in names if name.endswith("/lesson.md")} - {week}
    return [name for name in names if name.split("/")[0] not in others and name != "course.toml"]


def is_data(name: str, week: str) -> bool:
    """Whether every byte of this file counts. That goes for the week's own modules too."""
    folder, _, rest = name.partition("/")
    if folder == week and (rest.startswith("files/") or "/" not in rest):
        return rest not in NOT_DATA and not rest.endswith((".md", ".ipynb"))
    return not name.endswith((".py", ".md", ".ipynb"))


def shared_code(source: Source, week: str, with_docstrings: bool = True) -> list[str]:
    """The references that a week uses. Their docstrings are what its students read."""
    own = {name: source[name] for name in own_and_shared(source, week)}
    given = re.findall(r"%given .*", text_of(source, f"{week}/lesson.md"))
    used = code_in_use(own, week, given, with_docstrings)
    return [text for text in used if not text.startswith(("import ", "from "))]


def code_in_use(
    source: Source, week: str, named: list[str], with_docstrings: bool = False
) -> list[str]:
    """The week's declarations, and the statements of shared modules that they come to name.

    `named` is what the lesson's directives name. Each statement that is taken in may name more.
    """
    used = list(bare_statements(text_of(source, f"{week}/exercises.py"), with_docstrings).values())
    words = _words_in([*named, *used, *_imports_of_own_modules(source, week)])
    unread = _shared_modules(source, week)
    waiting: dict[tuple[str, str], str] = {}  # each statement of the modules read, until it is used
    while True:
        for module in [name for name in unread if Path(name).stem in words]:
            unread.remove(module)
            for name, text in bare_statements(text_of(source, module), with_docstrings).items():
                waiting[module, name] = text
        taken = []
        for module, name in list(waiting):
            is_a_function = name.isidentifier()
            if name in words or not is_a_function:
                taken.append(waiting.pop((module, name)))
        if not taken:
            return sorted(used)
        used += taken
        words |= _words_in(taken)


def _words_in(texts: list[str]) -> set[str]:
    return set(re.findall(r"\w+", " ".join(texts)))


def _imports_of_own_modules(source: Source, week: str) -> list[str]:
    """The lines with which the week's own modules import references."""
    found = []
    for name in source:
        if name.endswith(".py") and is_data(name, week):
            found += REFERENCE_IMPORT.findall(text_of(source, name))
    return found


def _shared_modules(source: Source, week: str) -> list[str]:
    modules = [name for name in source if name.endswith(".py") and not is_data(name, week)]
    return [name for name in modules if name.removeprefix(f"{week}/") not in NOT_DATA]


@functools.lru_cache(maxsize=128)
def bare_statements(code: str, with_docstrings: bool = False) -> dict[str, str]:
    """A module's statements without what decides no score: layout, comments and known mistakes.

    A function is under its name, and any other statement under its position.
    """
    try:
        module = ast.parse(code)
    except (SyntaxError, ValueError):
        return {"0": code}
    lose_their_docstring: tuple[type[Any], ...] = (ast.Module, ast.FunctionDef)
    if with_docstrings:
        lose_their_docstring = (ast.Module,)
    for node in ast.walk(module):
        if isinstance(node, lose_their_docstring) and ast.get_docstring(node) is not None:
            node.body = node.body[1:]
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Mistake":
            node.args = []
    found: dict[str, str] = {}
    for position, statement in enumerate(module.body):
        name = statement.name if isinstance(statement, ast.FunctionDef) else str(position)
        found[name] = found.get(name, "") + ast.unparse(statement)
    return found
