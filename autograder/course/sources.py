"""Fingerprints of a week's files in `source`. Nothing here runs them."""

import ast
import functools
import os
import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

from .. import files
from ..problem import Problem
from .conflicts import conflict_in
from .folder import Course
from .lesson import DIRECTIVE, FIGURES_FILE, code_cells, is_set_up

NOT_DATA = ("lesson.md", "questions.toml", "samples.toml", "exercises.py", FIGURES_FILE)


def source_files(root: Path) -> dict[str, Path]:
    """Everything in `source`, by relative name. It is the staff's own, so links are followed."""
    found, top = {}, str(root / "source")
    for parent, folders, names in os.walk(top, followlinks=True):
        folders[:] = [name for name in folders if not files.is_clutter(name)]
        prefix = parent[len(top) + 1 :].replace(os.sep, "/")
        for name in names:
            if not files.is_clutter(name) and (path := Path(parent, name)).is_file():
                found[f"{prefix}/{name}".lstrip("/")] = path
    return dict(sorted(found.items()))


def _own_and_shared(names: Collection[str], week: str) -> list[str]:
    others = {name.split("/")[0] for name in names if name.endswith("/lesson.md")} - {week}
    return [name for name in names if name.split("/")[0] not in others and name != "course.toml"]


def _text(source: Mapping[str, bytes], name: str) -> str:
    return source.get(name, b"").decode("utf-8-sig", errors="replace")


def _is_data(name: str, week: str) -> bool:
    folder, _, rest = name.partition("/")
    if folder == week and (rest.startswith("files/") or "/" not in rest):
        return rest not in NOT_DATA and not rest.endswith((".md", ".ipynb"))
    return not name.endswith((".py", ".md", ".ipynb"))


def _code_in_use(
    source: Mapping[str, bytes], week: str, given: str, read: Callable[[str], dict[str, str]]
) -> list[str]:
    """The declarations, and those parts of the shared modules that they come to name."""
    used = list(read(_text(source, f"{week}/exercises.py")).values())
    words = set(re.findall(r"\w+", " ".join([given, *used])))
    modules = [name for name in source if name.endswith(".py") and not _is_data(name, week)]
    for helper in (name for name in source if name.endswith(".py") and name not in modules):
        imports = re.findall(r"from reference\b(?:[^(\n]*\([^)]*|.*)", _text(source, helper))
        words |= set(re.findall(r"\w+", " ".join(imports)))
    modules = [name for name in modules if name.removeprefix(f"{week}/") not in NOT_DATA]
    waiting: dict[tuple[str, str], str] = {}
    while True:
        for module in [name for name in modules if Path(name).stem in words]:
            modules.remove(module)
            waiting |= {(module, name): text for name, text in read(_text(source, module)).items()}
        named = [key for key in waiting if key[1] in words or not key[1].isidentifier()]
        if not named:
            return sorted(used)
        for key in named:
            used.append(waiting.pop(key))
            words |= set(re.findall(r"\w+", used[-1]))


def shared_code(source: Mapping[str, bytes], week: str, worded: bool = True) -> list[str]:
    """The references that a week uses, and if `worded` the docstrings that its students read."""
    own = {name: source[name] for name in _own_and_shared(source, week)}
    given = re.findall(r"%given .*", _text(source, f"{week}/lesson.md"))
    used = _code_in_use(own, week, " ".join(given), functools.partial(_meaning, worded=worded))
    return [text for text in used if not text.startswith(("import ", "from "))]


class WeekSources:
    """A losslab week's own files, and those that all weeks share."""

    def __init__(self, course: Course, week: str) -> None:
        self.root, self.week = course.root, week
        self.points = course.syllabus.entry(week).points
        also_right = course.syllabus.entry(week).also_right
        self.rulings = [also_right] if also_right else []  # most weeks have none
        everything = source_files(course.root)
        self.files = {
            name: everything[name].read_bytes().replace(b"\r\n", b"\n")
            for name in _own_and_shared(everything, week)
        }

    def refuse_conflicts(self) -> None:
        if conflict := conflict_in(self.files):
            raise Problem(conflict)

    @functools.cached_property
    def everything(self) -> str:
        """Changes with any edit."""
        return files.digest(self.points, list(self.files), *self.files.values(), *self.rulings)

    @functools.cached_property
    def scores(self) -> str:
        """Changes only with what can decide a score. Points do not: results are shares."""
        directives: list[tuple[str, str, str]] = []
        set_up: list[str] = []
        for part, code in self._code_cells():
            found = filter(None, map(DIRECTIVE.fullmatch, code.split("\n")))
            directives += [(part, match[1], match[2]) for match in found if match[1] != "cards"]
            if is_set_up(part, code):
                set_up += _meaning(code).values()
        graded_parts = {part for part, kind, _ in directives if kind != "given"}
        paid_parts = {part for part, points in self.points.items() if points}
        unsettled = sorted((paid_parts - graded_parts) | (graded_parts - self.points.keys()))
        in_use = _code_in_use(
            self.files, self.week, " ".join(name for _, _, name in directives), _meaning
        )
        data = {
            name: files.digest(data)
            for name, data in self.files.items()
            if _is_data(name, self.week)
        }
        return files.digest(
            directives,
            unsettled,
            set_up,
            in_use,
            data,
            self._keys(),
            *self._lesson(),
            *self.rulings,
        )

    def _lesson(self) -> list[Any]:
        """The lesson's own code, where it can decide a score: with a variable, or a test cell."""
        roles = re.findall(r"nbgrader=.*", self._text(f"{self.week}/lesson.md"))
        if not roles and "Variable(" not in self._text(f"{self.week}/exercises.py"):
            return []
        code = [text for _, text in self._code_cells()] + [
            self._text(f"{self.week}/{FIGURES_FILE}")
        ]
        return [roles, [list(_meaning(text).values()) for text in code]]

    @functools.cached_property
    def wording(self) -> str:
        """Changes with the hints and explanations that results quote, and the lesson's code."""
        options = [
            [option.model_dump() for option in q.options] for q in self._questions().asked.values()
        ]
        declarations = self._text(f"{self.week}/exercises.py")
        figures = self._text(f"{self.week}/{FIGURES_FILE}")
        return files.digest(options, declarations, self._code_cells(), figures)

    @functools.cached_property
    def built_from(self) -> str:
        """Changes with all that the checks beside a notebook are made from."""
        own = [self._text(f"{self.week}/{name}") for name in ("exercises.py", "questions.toml")]
        return files.digest(self.scores, own)

    @functools.cached_property
    def rubrics(self) -> dict[str, list[tuple[float, str]]]:
        return {task.id: task.rubric_lines for task in self._questions().written}

    def _text(self, name: str) -> str:
        return _text(self.files, name)

    def _code_cells(self) -> list[tuple[str, str]]:
        return code_cells(self._text(f"{self.week}/lesson.md"))

    def _questions(self) -> Any:
        from .questions import read_questions  # it loads numpy, and is rarely needed

        return read_questions(self.root, self.week)

    def _keys(self) -> list[Any]:
        questions = self._questions()
        keys: list[Any] = [(task.id, task.weight) for task in questions.written]
        keys += [task.id for task in questions.written if task.code]
        for question in questions.asked.values():
            options = [(option.correct, option.value) for option in question.options]
            settings = question.model_dump(include={"id", "several", "tolerance", "weight"})
            keys.append((settings, options, question in questions.post))
        return keys


@functools.lru_cache(maxsize=128)
def _meaning(code: str, worded: bool = False) -> dict[str, str]:
    """A module's statements without comments and known mistakes, and unless `worded`, docstrings.

    A function is under its name, and any other statement under its position.
    """
    try:
        module = ast.parse(code)
    except (SyntaxError, ValueError):
        return {"0": code}
    documented: tuple[type[Any], ...] = (ast.Module,) if worded else (ast.Module, ast.FunctionDef)
    for node in ast.walk(module):
        if isinstance(node, documented) and ast.get_docstring(node) is not None:
            node.body = node.body[1:]
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Mistake":
            node.args = []
    found: dict[str, str] = {}
    for position, statement in enumerate(module.body):
        name = statement.name if isinstance(statement, ast.FunctionDef) else str(position)
        found[name] = found.get(name, "") + ast.unparse(statement)
    return found
