"""Build weeks, skip those that are up to date, and notice drift and edits."""

import copy
import importlib.util
import json
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from .. import files
from ..course.folder import Course
from ..course.lesson import code_cells, is_set_up
from ..course.slide_marks import read_marks
from ..course.sources import WeekSources
from ..course.staff_code import staff_code
from ..course.week import load_week
from ..decoding import read_source
from ..grade.names import imported_modules
from ..problem import Problem
from . import ordinary, verify
from .compose import compose
from .execute import execute
from .handout import code_of, own_files, package_for, supplies
from .student_copy import student_copy
from .syllabus_page import SYLLABUS_PAGE, is_syllabus_current

STAMP_FILE = ".built.json"
GENERATED = ("source", "release")
# In a stamp: what builds that never finished set out to write.
UNFINISHED = "unfinished"


def _with_unix_lines(data: bytes) -> bytes:
    """Git on Windows changes the line ends of text files."""
    is_text = b"\0" not in data
    return data.replace(b"\r\n", b"\n") if is_text else data


def _essence(name: str, data: bytes) -> str:
    """A fingerprint of a generated file. Running a notebook and saving it is no edit."""
    if not name.endswith(".ipynb"):
        return files.digest(_with_unix_lines(data))
    try:
        texts, roles = [], []
        for cell in json.loads(data)["cells"]:
            role = cell["metadata"].get("nbgrader", {})
            texts.append((cell["cell_type"], "".join(cell["source"])))
            roles.append((role.get("grade_id"), float(role.get("points") or 0)))
        return files.digest(texts, roles)
    except (ValueError, KeyError, TypeError):
        return files.digest(data)


def _essences(contents: dict[str, bytes]) -> dict[str, str]:
    return {name: _essence(name, data) for name, data in contents.items()}


class Build:
    def __init__(self, course: Course, name: str) -> None:
        sources = WeekSources(course, name)
        sources.refuse_conflicts()
        self.course, self.week = course, load_week(course.root, name, course.syllabus)
        read_marks(self.week.folder)  # to refuse a faulty one now, and not on the day of a lecture
        self.master = compose(self.week).master
        self.released = student_copy(self.master, course.config)
        self.folders = {step: course.path(step, name) for step in GENERATED}
        self.stamp_path = self.folders["source"] / STAMP_FILE
        self.stamp: dict[str, Any] = {"from": ""}
        if self.stamp_path.exists():
            self.stamp = json.loads(self.stamp_path.read_bytes())
        own = own_files(self.week, self.master)
        self.package = package_for(code_of(self.master), own)
        self.origin = files.digest(
            self.master.cells,
            self.released.cells,
            course.syllabus.entry(name).diagnoses,
            sources.built_from,
            *map(_with_unix_lines, [*own.values(), *self.package.values()]),
        )

    def _on_disk(self, step: str) -> dict[str, str]:
        return _essences(files.contents(self.folders[step]))

    def is_current(self) -> bool:
        if self.stamp["from"] != self.origin:
            return False
        return all(self._on_disk(step) == self.stamp[step] for step in GENERATED)

    def run(self) -> None:
        with staff_code(self.course.root):
            for exercise in self.week.exercises.values():
                verify.verify_exercise(self.week, exercise)
            beside = supplies(self.week, self.master, self.released)
        planned = self._folders(beside, self.master, self.released)
        stamp = {step: _essences(planned[step]) for step in GENERATED}
        self._refuse_to_lose_edits(stamp)
        everything = {**beside, **self.package}
        verify.verify_no_leak(self.week, self.released, everything)
        solved = execute(self.week, self.master, everything, "the solution")
        verify.verify_scores(self.week, solved)
        untouched = ordinary.to_run_untouched(self.master, self.released)
        blank = execute(self.week, untouched, everything, "an untouched notebook")
        verify.verify_blank(self.week, blank)
        self._write(self._folders(beside, solved, _with_pictures_of(blank, self.released)), stamp)

    def _folders(
        self, beside: dict[str, bytes], *notebooks: NotebookNode
    ) -> dict[str, dict[str, bytes]]:
        return {
            step: {**beside, f"{self.week.name}.ipynb": (nbformat.writes(notebook) + "\n").encode()}
            for step, notebook in zip(GENERATED, notebooks, strict=True)
        }

    def _refuse_to_lose_edits(self, planned: dict[str, Any]) -> None:
        stamps = [self.stamp, planned, *self.stamp.get(UNFINISHED, [])]
        for step in GENERATED:
            for name, essence in self._on_disk(step).items():
                if all(essence != stamp.get(step, {}).get(name) for stamp in stamps):
                    path = (self.folders[step] / name).relative_to(self.course.root).as_posix()
                    raise Problem(
                        f"{path} was edited or added by hand, and a build would lose that. Make "
                        f"the change in source/{self.week.name}, move the file away, "
                        "and build again."
                    )

    def _write(self, made: dict[str, dict[str, bytes]], stamp: dict[str, Any]) -> None:
        """Say first what will be written, so that after a kill it is not taken for an edit."""
        unfinished = [*self.stamp.get(UNFINISHED, []), stamp]
        _write_stamp(self.stamp_path, {**self.stamp, "from": "", UNFINISHED: unfinished})
        for step, folder in self.folders.items():
            for old in files.listing(folder).keys() - made[step].keys():
                (folder / old).unlink()
            for name, data in made[step].items():
                files.write(folder / name, data)
        _write_stamp(self.stamp_path, {**stamp, "from": self.origin})


def _write_stamp(path: Path, stamp: dict[str, Any]) -> None:
    files.write(path, json.dumps(stamp, indent=1, sort_keys=True) + "\n")


def _with_pictures_of(blank: NotebookNode, released: NotebookNode) -> NotebookNode:
    """An untouched notebook's pictures owe nothing to an answer, so students can have them."""
    released = copy.deepcopy(released)
    for ran, cell in zip(blank.cells, released.cells, strict=True):
        if cell.cell_type == "code" and not ordinary.is_ordinary(cell):
            cell.outputs = [
                output
                for output in ran.outputs
                if "image/png" in output.get("data", {}) and "execution_count" not in output
            ]
    return released


def _lacking_libraries(course: Course, name: str) -> list[str]:
    """What the week's set-up cell imports, and is not installed here."""
    folder = course.root / "source" / name
    if not (folder / "lesson.md").exists():
        return []
    code = code_cells(read_source(folder / "lesson.md"))
    set_up = "\n".join(cell for part, cell in code if is_set_up(part, cell))
    imported = {module.partition(".")[0] for module in imported_modules(set_up)}
    beside = {path.stem for path in folder.glob("files/*")}
    return sorted(module for module in imported - beside if not importlib.util.find_spec(module))


def is_left_alone(course: Course, name: str) -> bool:
    """A notebook without points that cannot be built here holds up nothing else."""
    if course.syllabus.entry(name).total or not _lacking_libraries(course, name):
        return False
    return not Build(course, name).is_current()


def build(course: Course, name: str) -> bool:
    """Bring a week's generated folders up to date. Returns whether there was anything to do."""
    job = Build(course, name)
    if job.is_current():
        return False
    if lacking := _lacking_libraries(course, name):
        raise Problem(f"{name} needs {' and '.join(lacking)}. Install that, and build again.")
    job.run()
    return True


def drift(course: Course, names: list[str]) -> list[str]:
    """What a build would change, or refuse to."""
    drifted = [name for name in names if not Build(course, name).is_current()]
    if not is_syllabus_current(course):
        drifted.append(SYLLABUS_PAGE)
    return drifted
