"""Fingerprints of what a week's bundle would be made from, without making it."""

import functools
import glob
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .. import files
from ..build.stamp import STAMP_FILE
from ..course.folder import Course
from ..course.sources import WeekSources

STOCK_CELL_SECONDS, UNLIMITED_CELL_SECONDS = 30, 3600


def notebooks_of(course: Course, week: str) -> list[Path]:
    return sorted(course.path("source", week).glob("*.ipynb"))


def files_beside(course: Course, week: str) -> dict[str, bytes]:
    """What nbgrader would copy from its source folder to lie beside a submission.

    Its own `find_all_files` gives the same, but to load it takes longer than most commands do.
    """
    folder = course.path("source", week)
    patterns = [*course.settings["ignore"], "*.ipynb", STAMP_FILE]
    paths = []
    for parent, folders, names in os.walk(folder):
        left_out = set()
        for pattern in patterns:
            left_out.update(glob.glob(pattern, root_dir=parent))  # noqa: PTH207
        folders[:] = [name for name in folders if name not in left_out]
        paths += [Path(parent, name) for name in names if name not in left_out]
    paths.sort(key=str)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def students_own_files(course: Course, week: str) -> list[str]:
    """The names of the supplied files that nbgrader is set to take from the student instead."""
    return course.config.Autograde.get("exclude_overwriting", {}).get(week, [])


def stock_timeout(course: Course) -> Any:
    """The seconds that nbgrader's own autograder would give a cell."""
    config = course.config
    general = config.ExecutePreprocessor.get("timeout", STOCK_CELL_SECONDS)
    return config.Execute.get("timeout", general)


class AssignmentSources:
    """A plain nbgrader assignment's files and settings. It answers as `WeekSources` does."""

    wording = ""  # its results quote nothing of its prose
    rubrics: Mapping[str, list[tuple[float, str]]] = {}

    def __init__(self, course: Course, week: str) -> None:
        paths = notebooks_of(course, week)
        names = [path.name for path in paths]
        around = [course.config.IncludeHeaderFooter.get(end) for end in ("header", "footer")]
        paths += [course.root / name for name in around if name]
        self.notebooks = [path.read_bytes() for path in paths if path.exists()]
        others = files_beside(course, week)
        if (course.root / "autotests.yml").exists():
            others["../autotests.yml"] = (course.root / "autotests.yml").read_bytes()
        settings = [names, students_own_files(course, week), stock_timeout(course)]
        self.all_else = files.digest(settings, list(others), *others.values())

    @functools.cached_property
    def everything(self) -> str:
        return files.digest(self.all_else, *self.notebooks)

    @functools.cached_property
    def scores(self) -> str:
        """Points count here, since a test cell may end in a number of them."""
        return files.digest(self.all_else, *map(_code_and_roles, self.notebooks))


def _code_and_roles(notebook: bytes) -> Any:
    """A notebook without its prose and its outputs. One that cannot be read counts whole."""
    try:
        found = []
        for cell in json.loads(notebook)["cells"]:
            role = cell["metadata"].get("nbgrader", {})
            code = "".join(cell["source"]) if cell["cell_type"] == "code" else ""
            flags = [bool(role.get(flag)) for flag in ("grade", "solution", "task")]
            if code or any(flags):
                points, tags = float(role.get("points") or 0), cell["metadata"].get("tags")
                found.append((code, role.get("grade_id"), flags, role.get("locked"), points, tags))
        return found
    except (ValueError, KeyError, TypeError):
        return notebook


Sources = WeekSources | AssignmentSources


def sources_of(course: Course, week: str) -> Sources:
    return WeekSources(course, week) if course.has_syllabus else AssignmentSources(course, week)
