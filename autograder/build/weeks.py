"""Build weeks, skip those that are up to date, and notice drift and edits."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nbformat

from .. import files
from ..course.folder import Course
from ..course.week import Week, load_week, staff_code
from ..problem import Problem
from . import verify
from .compose import compose
from .execute import execute
from .handout import code_of, package_for, supplies
from .student_copy import student_copy
from .syllabus_page import PAGE, syllabus_page

STAMP = ".built.json"
STEPS = ("source", "release")


def declarations(week: Week) -> str:
    """A fingerprint of the code and data that a week's checks come from."""
    used = b"".join(
        data for name, data in files.contents(week.folder).items() if name not in ("lesson.md", "samples.toml")
    )
    references = files.contents(week.root / "source" / "reference")
    while named := [name for name in references if _imports(used, Path(name).stem)]:
        used += b"".join(references.pop(name) for name in named)
    return files.digest(used.replace(b"\r\n", b"\n"))


def _imports(text: bytes, module: str) -> bool:
    return bool(re.search(rf"(reference\.|from \.|from (reference|\.) import .*){module}\b".encode(), text))


def _essence(name: str, data: bytes) -> str:
    """A fingerprint of a generated file. Running a notebook and saving it is no edit."""
    if not name.endswith(".ipynb"):
        return files.digest(data)
    try:
        cells = json.loads(data)["cells"]
        roles = [[c["metadata"].get("nbgrader", {}).get(key) for key in ("grade_id", "points")] for c in cells]
        return files.digest(
            [(c["cell_type"], "".join(c["source"])) for c in cells], [(a, float(b or 0)) for a, b in roles]
        )
    except (ValueError, KeyError, TypeError):
        return files.digest(data)


class Build:
    def __init__(self, course: Course, name: str) -> None:
        self.course, self.week = course, load_week(course.root, name)
        self.master = compose(self.week)
        self.released = student_copy(self.master, course.config)
        self.notebook = f"{name}.ipynb"
        self.folders = {step: course.path(step, name) for step in STEPS}
        self.stamp_path = self.folders["source"] / STAMP
        self.stamp: dict[str, Any] = (
            json.loads(self.stamp_path.read_bytes()) if self.stamp_path.exists() else {"from": ""}
        )
        diagnoses = self.week.syllabus.entry(name).diagnoses
        package = package_for(code_of(self.master)).values()
        self.origin = files.digest(self.master.cells, self.released.cells, diagnoses, declarations(self.week), *package)

    def _on_disk(self, step: str) -> dict[str, str]:
        return {name: _essence(name, data) for name, data in files.contents(self.folders[step]).items()}

    def _shown(self, step: str, name: str) -> str:
        return (self.folders[step] / name).relative_to(self.course.root).as_posix()

    def edits(self) -> Iterator[str]:
        """Files in the generated folders that the last build did not leave there."""
        for step in STEPS:
            for name, essence in self._on_disk(step).items():
                if essence != self.stamp.get(step, {}).get(name):
                    yield self._shown(step, name)

    def is_current(self) -> bool:
        return self.stamp["from"] == self.origin and all(self._on_disk(step) == self.stamp[step] for step in STEPS)

    def run(self) -> None:
        name = self.week.name
        if path := next(self.edits(), None):
            raise Problem(
                f"{path} was edited or added by hand, and a build would lose that. "
                f"Make the change in source/{name}, move the file away, and build again."
            )
        with staff_code(self.course.root):
            for exercise in self.week.exercises.values():
                verify.verify_exercise(self.week, exercise)
            beside = supplies(self.week, self.master)
        everything = {**beside, **package_for(code_of(self.master))}
        verify.verify_no_leak(self.week, self.released, everything)
        solved = execute(self.week, self.master, everything, "the solution")
        verify.verify_scores(self.week, solved)
        blank = execute(self.week, self.released, everything, "an untouched notebook")
        verify.verify_blank(self.week, blank)
        # Pictures from the untouched notebook owe nothing to an answer, so the student's copy can keep them.
        for cell in blank.cells:
            if cell.cell_type == "code":
                cell.execution_count = None
                cell.outputs = [
                    out for out in cell.outputs if "image/png" in out.get("data", {}) and "execution_count" not in out
                ]
        stamp: dict[str, Any] = {"from": self.origin}
        for step, notebook in zip(STEPS, (solved, blank), strict=True):
            made = {**beside, self.notebook: (nbformat.writes(notebook) + "\n").encode()}
            for old in self._on_disk(step).keys() - made.keys():
                (self.folders[step] / old).unlink()
            for file, data in made.items():
                files.write(self.folders[step] / file, data)
            stamp[step] = {file: _essence(file, data) for file, data in made.items()}
        files.write(self.stamp_path, json.dumps(stamp, indent=1, sort_keys=True) + "\n")


def build(course: Course, name: str) -> bool:
    """Bring a week's generated folders up to date. Returns whether there was anything to do."""
    job = Build(course, name)
    if job.is_current():
        return False
    job.run()
    return True


def write_syllabus(course: Course) -> None:
    files.write(course.root / PAGE, syllabus_page(course.syllabus))


def drift(course: Course, names: list[str]) -> list[str]:
    """What a build would change, or refuse to."""
    page = course.root / PAGE
    page_is_current = page.exists() and page.read_text(encoding="utf-8") == syllabus_page(course.syllabus)
    return [name for name in names if not Build(course, name).is_current()] + ([] if page_is_current else [PAGE])
