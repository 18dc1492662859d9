"""Fingerprints of a week's files in `source`. Nothing here runs them.

Stored results hang on these, so a change to what goes into one makes those results stale.
"""

import functools
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import files
from .code_in_use import bare_statements, code_in_use, is_data, own_and_shared, text_of
from .conflicts import refuse_conflicts
from .folder import Course
from .lesson import DIRECTIVE, FIGURES_FILE, code_cells, set_up_cells

if TYPE_CHECKING:
    from .questions import Questions


def source_files(root: Path) -> dict[str, Path]:
    """Everything in `source`, by relative name. It is the staff's own, so links are followed."""
    found = {}
    for parent, folders, names in os.walk(root / "source", followlinks=True):
        folders[:] = [name for name in folders if not files.is_clutter(name)]
        for name in names:
            path = Path(parent, name)
            if not files.is_clutter(name) and path.is_file():
                found[path.relative_to(root / "source").as_posix()] = path
    return dict(sorted(found.items()))


class WeekSources:
    """A losslab week's own files, and those that all weeks share."""

    def __init__(self, course: Course, week: str) -> None:
        self.root, self.week = course.root, week
        entry = course.syllabus.entry(week)
        self.points = entry.points
        self.rulings = [entry.also_right] if entry.also_right else []  # most weeks have none
        paths = source_files(course.root)
        self.files = {
            name: paths[name].read_bytes().replace(b"\r\n", b"\n")
            for name in own_and_shared(paths, week)
        }

    def refuse_conflicts(self) -> None:
        refuse_conflicts(self.files)

    @functools.cached_property
    def everything(self) -> str:
        """Changes with any edit."""
        return files.digest(self.points, list(self.files), *self.files.values(), *self.rulings)

    @functools.cached_property
    def scores(self) -> str:
        """Changes only with what can decide a score. Points do not: results are shares."""
        directives = self._directives()
        return files.digest(
            directives,
            self._parts_at_odds(directives),
            self._set_up(),
            code_in_use(self.files, self.week, [name for _, _, name in directives]),
            self._data(),
            self._keys(),
            *self._lessons_own_code(),
            *self.rulings,
        )

    @functools.cached_property
    def wording(self) -> str:
        """Changes with the hints and explanations that results quote, and the lesson's code."""
        options = []
        for question in self._questions.asked.values():
            options.append([option.model_dump() for option in question.options])
        declarations, figures = self._text("exercises.py"), self._text(FIGURES_FILE)
        return files.digest(options, declarations, self._code_cells(), figures)

    @functools.cached_property
    def built_from(self) -> str:
        """Changes with all that the checks beside a notebook are made from."""
        return files.digest(self.scores, [self._text("exercises.py"), self._text("questions.toml")])

    @functools.cached_property
    def rubrics(self) -> dict[str, list[tuple[float, str]]]:
        return {task.id: task.rubric_lines for task in self._questions.written}

    def _text(self, name: str) -> str:
        """Of a file in the week's folder."""
        return text_of(self.files, f"{self.week}/{name}")

    def _code_cells(self) -> list[tuple[str, str]]:
        return code_cells(self._text("lesson.md"))

    @functools.cached_property
    def _questions(self) -> "Questions":
        from .questions import read_questions  # it loads numpy, and is rarely needed

        return read_questions(self.root, self.week)

    def _directives(self) -> list[tuple[str, str, str]]:
        """The part, kind and name of each. Recall cards decide no score."""
        found = []
        for part, code in self._code_cells():
            for line in code.split("\n"):
                match = DIRECTIVE.fullmatch(line)
                if match and match[1] != "cards":
                    found.append((part, match[1], match[2]))
        return found

    def _parts_at_odds(self, directives: list[tuple[str, str, str]]) -> list[str]:
        """Parts that have points and no directive to earn them, or the other way round."""
        graded = {part for part, kind, _ in directives if kind != "given"}
        with_points = {part for part, points in self.points.items() if points}
        return sorted((with_points - graded) | (graded - self.points.keys()))

    def _set_up(self) -> list[str]:
        statements: list[str] = []
        for code in set_up_cells(self._text("lesson.md")):
            statements += bare_statements(code).values()
        return statements

    def _data(self) -> dict[str, str]:
        names = [name for name in self.files if is_data(name, self.week)]
        return {name: files.digest(self.files[name]) for name in names}

    def _keys(self) -> list[Any]:
        """Of each question, all but its words."""
        questions = self._questions
        keys: list[Any] = [(task.id, task.weight) for task in questions.written]
        keys += [task.id for task in questions.written if task.code]
        for question in questions.asked.values():
            options = [(option.correct, option.value) for option in question.options]
            settings = question.model_dump(include={"id", "several", "tolerance", "weight"})
            keys.append((settings, options, question in questions.post))
        return keys

    def _lessons_own_code(self) -> list[Any]:
        """It can decide a score only where a week checks a variable, or has nbgrader's cells."""
        roles = re.findall(r"nbgrader=.*", self._text("lesson.md"))
        if not roles and "Variable(" not in self._text("exercises.py"):
            return []
        code = [text for _, text in self._code_cells()]
        code.append(self._text(FIGURES_FILE))
        return [roles, [list(bare_statements(text).values()) for text in code]]
