"""Gather what grading a week needs, and fingerprint it."""

import functools
import sys
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.exchange.default import Exchange
from nbgrader.utils import find_all_files

from losslab.stored import FILE

from .. import files
from ..course.folder import Course
from .find import read_submission
from .masters import masters_of
from .model import Assignment, Held, Master, Result
from .names import imported_modules
from .version import kit_version

CELL_SECONDS = 10
# Libraries that are safe to load before a fork. Any other is imported by each child that asks for it.
WARM = {
    "losslab",
    "numpy",
    "scipy",
    "matplotlib",
    "pandas",
    "sklearn",
    "sympy",
    "seaborn",
    "statsmodels",
    "ipywidgets",
    "pytest",
}


@dataclass
class Prepared:
    assignment: Assignment
    notebooks: dict[str, NotebookNode]  # as nbgrader's gradebook stores them: with hidden tests, without answers
    fingerprint: str

    @functools.cached_property
    def method(self) -> str:
        """A fingerprint of all but the submission. A new grader, secret or kind of isolation calls for a regrade."""
        return files.digest(self.fingerprint, self.assignment.secret, self.assignment.isolated, kit_version())

    def read(self, course: Course, student: str) -> tuple[dict[str, bytes] | Held, str]:
        """A submission and its fingerprint."""
        try:
            submitted = read_submission(course.path("submitted", self.assignment.name, student), self.assignment)
        except Held as held:
            return held, files.digest(str(held))
        return submitted, files.digest(list(submitted), *submitted.values())

    def is_current(self, course: Course, result: Result) -> bool:
        """Whether neither the work nor its exercises have changed since this result."""
        return result.assignment == self.fingerprint and result.submission == self.read(course, result.student)[1]


def prepare(course: Course, week: str, isolated: bool = True) -> Prepared:
    masters, stored, origin = masters_of(course, week)
    folder, settings = course.path("source", week), course.settings
    stock_seconds = course.config.Execute.get("timeout", course.config.ExecutePreprocessor.get("timeout", 30))
    seconds = CELL_SECONDS if course.declared else stock_seconds
    beside = (Path(path) for path in sorted(find_all_files(str(folder), [*settings.ignore, "*.ipynb", ".built.json"])))
    supplies = {path.relative_to(folder).as_posix(): path.read_bytes() for path in beside}
    assignment = Assignment(
        root=course.root,
        name=week,
        masters=masters,
        supplies=supplies,
        own_files=course.config.Autograde.get("exclude_overwriting", {}).get(week, []),
        secret=course.secret() if course.declared else "",
        cell_seconds=seconds if seconds and seconds > 0 else 3600,
        preload=_preload(masters),
        private=_private(course),
        isolated=isolated,
    )
    graded_by = [[c.source, c.role] for master in masters for c in master.cells if c.kind == "code" or c.is_graded]
    data = {name: files.digest(data) for name, data in supplies.items() if not (course.declared and name == FILE)}
    return Prepared(assignment, stored, files.digest(origin, graded_by, data, assignment.own_files, seconds))


def _preload(masters: list[Master]) -> list[str]:
    """The libraries that every submission will import."""
    safe = WARM | (sys.stdlib_module_names - {"antigravity", "this", "turtle", "tkinter"})
    cells = [c for m in masters for c in m.cells if c.kind == "code" and (c.name == "setup" or not m.declared)]
    modules = [module for cell in cells for module in imported_modules(cell.source) if module.split(".")[0] in safe]
    return list(dict.fromkeys(["numpy.random", "numpy.testing", *modules]))


def _private(course: Course) -> list[Path]:
    """What students' code must not read. nbgrader's settings can move any of it out of the course folder."""
    steps = ("source", "release", "submitted", "autograded", "feedback", "solution")
    named = [getattr(course.settings, f"{step}_directory") for step in steps]
    named += ["source", course.settings.db_url.removeprefix("sqlite:///")]
    exchange = Path(Exchange(config=course.config).root)
    return sorted({path.resolve() for path in (course.home, course.root, exchange, *(course.root / n for n in named))})
