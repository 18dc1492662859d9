"""Everything that goes to students as files. It all passes the gate here."""

import functools
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_notebook
from nbgrader.preprocessors import ClearHiddenTests

from losslab.declare import Function

from .. import files
from ..build.compose import Lesson, compose
from ..build.handout import handout
from ..build.leaks import answers_of, code_answers_of, find_leak
from ..build.model_answers import unmarked
from ..build.notebooks import notebook_bytes, preprocessed, read_notebook
from ..build.syllabus_page import write_syllabus
from ..build.weeks import build
from ..course.folder import Course
from ..course.slide_marks import Mark, read_marks
from ..course.week import Week, load_week, reference_function
from ..files import Files
from ..ledger.ledger import Ledger
from ..problem import Problem
from ..records import gate
from .given import KeptBack, ask_for_own


class Outgoing:
    """Makes the files of any week, and keeps back what an open week asks for."""

    def __init__(self, ledger: Ledger) -> None:
        self.ledger, self.course = ledger, ledger.course
        self.week = functools.cache(self._load)
        self.lesson = functools.cache(self._compose)
        self.open_weeks = [name for name in self.course.weeks if ledger.is_open(name)]
        self.kept_back: list[KeptBack] = []

    def _load(self, name: str) -> Week:
        return load_week(self.course.root, name, self.course.syllabus)

    def _compose(self, name: str) -> Lesson:
        return compose(self.week(name))

    def handout(self, name: str) -> Files:
        """Built afresh if `source` has changed, so that it has always passed the build's checks."""
        build(self.course, name)
        write_syllabus(self.course)
        beside = handout(self.course.path("release", name))
        notebook = read_notebook(beside.pop(f"{name}.ipynb"))
        self._pass_the_gate(name, notebook, beside)
        with self.ledger.week(name, students=[]) as week:
            self.ledger.fix_deadline(name)
            week.note_asked(list(self.lesson(name).items.values()))
        return {f"{name}.ipynb": notebook_bytes(notebook), **beside}

    def solutions(self, name: str) -> Files:
        """The solved notebook without its hidden tests."""
        if self.ledger.is_open(name):
            raise Problem(f"{gate.why_open(name, self.ledger.terms(name))}. Its solutions wait.")
        build(self.course, name)
        beside = handout(self.course.path("release", name))
        del beside[f"{name}.ipynb"]
        path = self.course.path("source", name) / f"{name}.ipynb"
        solved = preprocessed(
            read_notebook(path.read_bytes()), self.course.config, ClearHiddenTests
        )
        self._pass_the_gate(name, solved, beside)
        for cell in solved.cells:
            _remove_grading(cell)
        return {f"{name}-solutions.ipynb": notebook_bytes(solved), **beside}

    def notes_on_kept_back(self, name: str) -> list[str]:
        """About the week that went out last."""
        if not self.kept_back:
            return []
        functions = ", ".join(function.name for function in self.kept_back)
        weeks = sorted({function.week.name for function in self.kept_back})
        are_open = f"{', '.join(weeks)} {'is' if len(weeks) == 1 else 'are'} open"
        return [f"{name} asks students for their own {functions}, since {are_open}."]

    def slide_marks(self, name: str) -> tuple[list[str], list[Mark]]:
        """As `read_marks` gives them. No handout holds their words, so those are searched here."""
        lines, marks = read_marks(self.week(name).folder)
        secrets = answers_of(self.week(name))
        for week in self.open_weeks:
            secrets |= code_answers_of(self.week(week))
        words = []
        for mark in marks:
            words += [mark.point, *mark.cues]
        leak = find_leak(secrets, new_notebook(), {"a slide mark": "\n".join(words).encode()})
        if leak:
            raise Problem(f"source/{name}/lesson.md: {leak}. Slides are public, so take it out.")
        return lines, marks

    def _pass_the_gate(self, name: str, notebook: NotebookNode, beside: Files) -> None:
        """Take out what open weeks ask for, and then search for anything of theirs that is left."""
        weeks = list(self.course.syllabus.weeks)
        above = weeks[: weeks.index(name)]
        earlier = [self.week(other) for other in above if other in self.open_weeks]
        self.kept_back = self._exercises_among(self.lesson(name).given, earlier)
        if self.kept_back:
            ask_for_own(notebook, beside, self.kept_back)
        for week in earlier:
            leak = find_leak(code_answers_of(week), notebook, beside)
            if leak:
                why = gate.why_open(week.name, self.ledger.terms(week.name))
                advice = "Supply that function with %given, and call it."
                raise Problem(f"source/{name}: {leak}. {why}. {advice}")

    def _exercises_among(self, given: list[str], weeks: list[Week]) -> list[KeptBack]:
        found = {}
        for reference in given:
            function = reference_function(self.course.root, reference)
            for week in weeks:
                if _is_exercise_of(week, function):
                    found[function.__name__] = KeptBack(function.__name__, week)
        return list(found.values())


def _remove_grading(cell: NotebookNode) -> None:
    """Take out nbgrader's marks and metadata, and the points that a hidden test gave."""
    cell.source = unmarked(cell.source)
    role = cell.metadata.pop("nbgrader", {})
    if role.get("grade") and cell.cell_type == "code":
        cell.outputs = [out for out in cell.outputs if out.output_type != "execute_result"]


def _is_exercise_of(week: Week, function: Function) -> bool:
    exercise = week.exercises.get(function.__name__)
    if not exercise or exercise.is_variable:
        return False
    return exercise.reference.__module__ == function.__module__


def write_zip(path: Path, folder: str, contents: Files) -> None:
    files.write_zip(path, ((f"{folder}/{name}", data) for name, data in contents.items()))


def working_copy(course: Course, week: str) -> Path:
    """The week for self-study, with its given functions. Only missing files are written."""
    build(course, week)
    folder = course.root / week
    (course.root / "exchange").mkdir(exist_ok=True)  # Assignment List and Formgrader need it
    for name, data in handout(course.path("release", week)).items():
        if not (folder / name).exists():
            files.write(folder / name, data)
    return folder / f"{week}.ipynb"
