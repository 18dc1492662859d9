"""A bundle from a plain nbgrader assignment."""

import contextlib
from pathlib import Path

import nbformat
from nbgrader import preprocessors

from ..build.masters import attach, libraries_in, master_of, ordinary_items
from ..build.notebooks import preprocessed
from ..course.folder import Course
from ..grade.bundle import Bundle, Master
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


def bundle_of_assignment(course: Course, week: str) -> Bundle:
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
