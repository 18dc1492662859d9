"""Build a week, step by step, unless it is up to date."""

import copy
import importlib.util

from nbformat import NotebookNode

from .. import files
from ..course.folder import Course
from ..course.lesson import read_lesson, set_up_cells
from ..course.slide_marks import read_marks
from ..course.sources import WeekSources
from ..course.staff_code import staff_code
from ..course.week import load_week
from ..files import Files
from ..grade.names import imported_modules
from ..problem import Problem
from . import ordinary, verify
from .compose import compose
from .execute import execute
from .handout import data_and_modules, package_for, supplies
from .notebooks import code_of, notebook_bytes
from .stamp import RELEASED, SOLVED, Generated, with_unix_lines
from .student_copy import student_copy
from .syllabus_page import SYLLABUS_PAGE, is_syllabus_current


class Build:
    """A week, composed. Nothing is run or written until `run`."""

    def __init__(self, course: Course, name: str) -> None:
        sources = WeekSources(course, name)
        sources.refuse_conflicts()
        self.week = load_week(course.root, name, course.syllabus)
        read_marks(self.week.folder)  # to refuse a faulty one now, and not on the day of a lecture
        self.master = compose(self.week).master
        self.released = student_copy(self.master, course.config)
        self.generated = Generated(course, name)
        own = data_and_modules(self.week, self.master)
        self.package = package_for(code_of(self.master), own)
        self.origin = files.digest(
            self.master.cells,
            self.released.cells,
            course.syllabus.entry(name).diagnoses,
            sources.built_from,
            *map(with_unix_lines, [*own.values(), *self.package.values()]),
        )

    def is_current(self) -> bool:
        return self.generated.is_built_from(self.origin)

    def run(self) -> None:
        """The quick refusals come first, and nothing is written until all have been passed."""
        week = self.week
        with staff_code(week.root):
            for exercise in week.exercises.values():
                verify.verify_exercise(week, exercise)
            beside = supplies(week, self.master, self.released)
        self.generated.refuse_to_lose_edits(self._contents(beside, self.master, self.released))

        with_package = beside | self.package
        verify.verify_no_leak(week, self.released, with_package)

        solved = execute(week, self.master, with_package, "the solution")
        verify.verify_scores(week, solved)

        untouched = ordinary.to_run_untouched(self.master, self.released)
        blank = execute(week, untouched, with_package, "an untouched notebook")
        verify.verify_blank(week, blank)

        released = _with_pictures_of(blank, self.released)
        self.generated.write(self._contents(beside, solved, released), self.origin)

    def _contents(
        self, beside: Files, solved: NotebookNode, released: NotebookNode
    ) -> dict[str, Files]:
        name = f"{self.week.name}.ipynb"
        return {
            SOLVED: beside | {name: notebook_bytes(solved)},
            RELEASED: beside | {name: notebook_bytes(released)},
        }


def _with_pictures_of(blank: NotebookNode, released: NotebookNode) -> NotebookNode:
    """An untouched notebook's pictures owe nothing to an answer, so students can have them."""
    released = copy.deepcopy(released)
    for ran, cell in zip(blank.cells, released.cells, strict=True):
        if cell.cell_type == "code" and not ordinary.is_ordinary(cell):
            cell.outputs = [output for output in ran.outputs if _is_a_displayed_picture(output)]
    return released


def _is_a_displayed_picture(output: NotebookNode) -> bool:
    return output.output_type == "display_data" and "image/png" in output.data


def _lacking_libraries(course: Course, name: str) -> list[str]:
    """What the week's set-up cell imports, and is not installed here."""
    folder = course.root / "source" / name
    if not (folder / "lesson.md").exists():
        return []
    set_up = "\n".join(set_up_cells(read_lesson(folder)))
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
    lacking = _lacking_libraries(course, name)
    if lacking:
        raise Problem(f"{name} needs {' and '.join(lacking)}. Install that, and build again.")
    job.run()
    return True


def drift(course: Course, names: list[str]) -> list[str]:
    """What a build would change, or refuse to."""
    drifted = [name for name in names if not Build(course, name).is_current()]
    if not is_syllabus_current(course):
        drifted.append(SYLLABUS_PAGE)
    return drifted
