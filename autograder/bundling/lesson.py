"""A bundle from a losslab week."""

from nbformat import NotebookNode

from ..build.compose import Lesson, compose
from ..build.handout import supplies
from ..build.masters import attach, libraries_in, master_of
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
from .sources import (
    students_own_files,
)
from .titles import give_titles

LESSON_CELL_SECONDS = 10
ONLY_SHOW = {"figures", "practice", "progress"}  # a cell that uses only these changes no data


def bundle_of_lesson(course: Course, name: str) -> Bundle:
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
