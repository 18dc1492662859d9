"""Hand a week out: as a zip, or as a working copy."""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import nbformat
from nbgrader.preprocessors import ClearHiddenTests

from .. import files
from ..build.handout import handout
from ..build.student_copy import through
from ..build.weeks import build
from ..course.folder import Course
from ..course.syllabus import FILE
from ..problem import Problem


def checked_handout(course: Course, week: str) -> dict[str, bytes]:
    """Built afresh if `source` has changed, so that what goes out has always passed the build's checks."""
    build(course, week)
    return handout(course.path("release", week))


def write_handout(course: Course, week: str, path: Path) -> None:
    files.write_zip(path, ((f"{week}/{name}", data) for name, data in checked_handout(course, week).items()))


def write_solutions(course: Course, week: str, path: Path) -> None:
    """The solved notebook without its hidden tests, once nobody can still earn points with it."""
    syllabus = course.syllabus
    deadlines = [due for student in ("", *syllabus.entry(week).extensions) if (due := syllabus.due(week, student))]
    if not deadlines:
        raise Problem(f"{week} has no deadline, so its solutions stay private. Give it one in {FILE}.")
    late = syllabus.late
    last = max(deadlines) + max(timedelta(hours=late.grace_hours), timedelta(days=late.cutoff_days or 0))
    if datetime.now(UTC) <= last:
        raise Problem(f"{week} can earn points until {last:%Y-%m-%d %H:%M}. Release its solutions after that.")
    beside = checked_handout(course, week)
    solved = nbformat.read(course.path("source", week) / f"{week}.ipynb", as_version=4)
    solved = through(solved, course.config, ClearHiddenTests)
    for cell in solved.cells:
        cell.source = re.sub(r" *### (BEGIN|END) SOLUTION\n?", "", cell.source).rstrip()
        if cell.metadata.pop("nbgrader", {}).get("grade") and cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.output_type != "execute_result"]
    del beside[f"{week}.ipynb"]
    beside[f"{week}-solutions.ipynb"] = nbformat.writes(solved).encode()
    files.write_zip(path, ((f"{week}-solutions/{name}", data) for name, data in beside.items()))


def working_copy(course: Course, week: str) -> Path:
    """The week's notebook, where nbgrader would fetch it to. Missing files are added, and no other is touched."""
    folder = course.root / week
    (course.root / "exchange").mkdir(exist_ok=True)  # Assignment List and Formgrader's buttons need it
    for name, data in checked_handout(course, week).items():
        if not (folder / name).exists():
            files.write(folder / name, data)
    return folder / f"{week}.ipynb"
