"""Fingerprints of a week's files in `source`. Nothing here runs them."""

import ast
import functools
import os
import re
from pathlib import Path
from typing import Any

from .. import files
from .folder import Course
from .lesson import DIRECTIVE, code_cells

TEXTS = ("lesson.md", "questions.toml", "samples.toml")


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


class WeekSources:
    """A losslab week's own files, and those that all weeks share."""

    def __init__(self, course: Course, week: str) -> None:
        self.root, self.week = course.root, week
        self.points = course.syllabus.entry(week).points
        everything = source_files(course.root)
        others = {name.split("/")[0] for name in everything if name.endswith("/lesson.md")} - {week}
        self.files = {
            name: path.read_bytes().replace(b"\r\n", b"\n")
            for name, path in everything.items()
            if name.split("/")[0] not in others and name != "course.toml"
        }

    @functools.cached_property
    def everything(self) -> str:
        """Changes with any edit."""
        return files.digest(self.points, list(self.files), *self.files.values())

    @functools.cached_property
    def scores(self) -> str:
        """Changes only with what can decide a score. Points do not: results are shares."""
        directives: list[tuple[str, str, str]] = []
        set_up: list[str] = []
        for part, code in self._code_cells():
            found = filter(None, map(DIRECTIVE.fullmatch, code.split("\n")))
            directives += [(part, match[1], match[2]) for match in found if match[1] != "cards"]
            if "from losslab import" in code and not part:
                set_up += _meaning(code).values()
        graded_parts = {part for part, kind, _ in directives if kind != "given"}
        paid_parts = {part for part, points in self.points.items() if points}
        unsettled = sorted((paid_parts - graded_parts) | (graded_parts - self.points.keys()))
        in_use = self._code_in_use(" ".join(name for _, _, name in directives))
        data = {
            name: files.digest(data) for name, data in self.files.items() if self._is_data(name)
        }
        return files.digest(directives, unsettled, set_up, in_use, data, self._keys())

    @functools.cached_property
    def wording(self) -> str:
        """Changes with the hints and explanations that results quote, and the lesson's code."""
        options = [
            [option.model_dump() for option in q.options] for q in self._questions().asked.values()
        ]
        declarations = self._text(f"{self.week}/exercises.py")
        return files.digest(options, declarations, self._code_cells())

    @functools.cached_property
    def built_from(self) -> str:
        """Changes with all that the checks beside a notebook are made from."""
        own = [self._text(f"{self.week}/{name}") for name in ("exercises.py", "questions.toml")]
        return files.digest(self.scores, own)

    def _text(self, name: str) -> str:
        return self.files.get(name, b"").decode("utf-8-sig", errors="replace")

    def _code_cells(self) -> list[tuple[str, str]]:
        return code_cells(self._text(f"{self.week}/lesson.md"))

    def _is_data(self, name: str) -> bool:
        folder, _, rest = name.partition("/")
        if folder == self.week and (rest.startswith("files/") or "/" not in rest):
            return rest not in (*TEXTS, "exercises.py") and not rest.endswith((".md", ".ipynb"))
        return not name.endswith((".py", ".md", ".ipynb"))

    def _code_in_use(self, given: str) -> list[str]:
        """The declarations, and those parts of the shared modules that they come to name."""
        used = list(_meaning(self._text(f"{self.week}/exercises.py")).values())
        words = set(re.findall(r"\w+", " ".join([given, *used])))
        modules = [name for name in self.files if name.endswith(".py") and not self._is_data(name)]
        modules = [name for name in modules if name != f"{self.week}/exercises.py"]
        waiting: dict[tuple[str, str], str] = {}
        while True:
            for module in [name for name in modules if Path(name).stem in words]:
                modules.remove(module)
                meaning = _meaning(self._text(module))
                waiting |= {(module, name): text for name, text in meaning.items()}
            named = [key for key in waiting if key[1] in words or not key[1].isidentifier()]
            if not named:
                return sorted(used)
            for key in named:
                used.append(waiting.pop(key))
                words |= set(re.findall(r"\w+", used[-1]))

    def _questions(self) -> Any:
        from .questions import read_questions  # it loads numpy, and is rarely needed

        return read_questions(self.root, self.week)

    def _keys(self) -> list[Any]:
        questions = self._questions()
        keys: list[Any] = [(task.id, task.weight) for task in questions.written]
        for question in questions.asked.values():
            options = [(option.correct, option.value) for option in question.options]
            settings = question.model_dump(include={"id", "several", "tolerance", "weight"})
            keys.append((settings, options, question in questions.post))
        return keys


def _meaning(code: str) -> dict[str, str]:
    """A module's statements without comments, docstrings and known mistakes.

    A function is under its name, and any other statement under its position.
    """
    try:
        module = ast.parse(code)
    except (SyntaxError, ValueError):
        return {"0": code}
    for node in ast.walk(module):
        if isinstance(node, ast.Module | ast.FunctionDef) and ast.get_docstring(node) is not None:
            node.body = node.body[1:]
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Mistake":
            node.args = []
    found: dict[str, str] = {}
    for position, statement in enumerate(module.body):
        name = statement.name if isinstance(statement, ast.FunctionDef) else str(position)
        found[name] = found.get(name, "") + ast.unparse(statement)
    return found
