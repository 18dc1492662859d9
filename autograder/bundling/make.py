"""The two ways to make a bundle."""

import contextlib
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors

from ..build.compose import Lesson, compose
from ..build.handout import supplies
from ..build.masters import attach, libraries_in, master_of, ordinary_items
from ..build.notebooks import preprocessed
from ..build.student_copy import student_copy
from ..build.week_answers import reference_code
from ..course.folder import Course
from ..course.outline import Kind
from ..course.sources import WeekSources, source_files
from ..course.staff_code import staff_code
from ..course.week import Week, load_week
from ..grade.bundle import Bundle, Master, Role
from ..grade.guards import READY
from ..grade.names import names
from ..problem import Problem
from .sources import (
    UNLIMITED_CELL_SECONDS,
    AssignmentSources,
    files_beside,
    notebooks_of,
    stock_timeout,
    students_own_files,
)
from .titles import give_titles

LESSON_CELL_SECONDS = 10
ONLY_SHOW = {"figures", "practice", "progress"}  # a cell that uses only these changes no data
BEFORE_RELEASE = (
    preprocessors.IncludeHeaderFooter,
    preprocessors.InstantiateTests,
    preprocessors.LockCells,
    preprocessors.CheckCellMetadata,
)
FOR_RELEASE = (
    preprocessors.ClearSolutions,
    preprocessors.ClearHiddenTests,
    preprocessors.ClearMarkScheme,
)


def make_bundle(course: Course, week: str) -> Bundle:
    """From the source as it is now, whether or not it has been built or released."""
    course.require(week)
    if course.has_syllabus:
        return _from_lesson(course, week)
    return _from_assignment(course, week)


def _from_lesson(course: Course, name: str) -> Bundle:
    sources = WeekSources(course, name)
    fingerprint = sources.scores
    sources.refuse_conflicts()
    week = load_week(course.root, name, course.syllabus)
    week.refuse_unreadable_rulings()
    lesson = compose(week)
    released = student_copy(lesson.master, course.config)
    master = _master_of_lesson(course, week, lesson, released)
    with staff_code(course.root):
        beside = supplies(week, lesson.master, released, with_hints=False)
    return Bundle(
        week=name,
        fingerprint=fingerprint,
        masters=[master],
        supplies=beside,
        cell_seconds=LESSON_CELL_SECONDS,
        preload=libraries_in(master.cells),
        own_files=students_own_files(course, name),
        keep_going=True,
        source={file: path.read_bytes() for file, path in source_files(course.root).items()},
        secret=course.secret(),
        reference_code=reference_code(week, lesson.given),
    )


def _master_of_lesson(course: Course, week: Week, lesson: Lesson, released: NotebookNode) -> Master:
    master = master_of(week.name, lesson.master, released, course.config)
    for cell in master.cells:
        if cell.role in (Role.LOCKED, Role.EDITABLE):
            is_support = cell.name == "setup" or cell.name.startswith("given_")
            cell.role = Role.SUPPORT if is_support else Role.LESSON
    attach(master, lesson.items.values())
    give_titles(master)
    has_asserts = any(item.kind is Kind.ASSERTS for item in master.items)
    has_variables = any(exercise.is_variable for exercise in week.exercises.values())
    if has_asserts or has_variables:
        for cell in master.cells:
            cell.always_runs = _may_shape_the_data(cell.source)
    return master


def _may_shape_the_data(source: str) -> bool:
    """Where the notebook's own data are judged, even a draw from a generator can matter."""
    used = names(source)
    if READY in used.reads:
        return False
    return bool(used.binds or used.reads - ONLY_SHOW)


def _from_assignment(course: Course, week: str) -> Bundle:
    fingerprint = AssignmentSources(course, week).scores
    masters = [_master_of_notebook(course, path) for path in notebooks_of(course, week)]
    seconds = stock_timeout(course)
    return Bundle(
        week=week,
        fingerprint=fingerprint,
        masters=masters,
        supplies=files_beside(course, week),
        cell_seconds=seconds if seconds and seconds > 0 else UNLIMITED_CELL_SECONDS,
        preload=libraries_in(cell for master in masters for cell in master.cells),
        own_files=students_own_files(course, week),
    )


def _master_of_notebook(course: Course, path: Path) -> Master:
    """Released afresh by nbgrader's own steps, so that a mended test counts at once."""
    try:
        with contextlib.chdir(course.root):
            solved = nbformat.read(path, as_version=4)
            language = solved.metadata.get("kernelspec", {}).get("language", "python")
            if language != "python":
                raise ValueError(f"only Python can be graded, and this notebook is in {language}")
            where = {"path": str(path.parent)}
            solved = preprocessed(solved, course.config, *BEFORE_RELEASE, metadata=where)
            released = preprocessed(solved, course.config, *FOR_RELEASE)
    except Exception as error:
        raise Problem(f"{path}: {str(error).splitlines()[0]}") from None
    master = master_of(path.stem, solved, released, course.config)
    attach(master, ordinary_items(master))
    give_titles(master)
    return master
