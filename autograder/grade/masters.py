"""The instructor's notebooks for a week, from our `source` or from any nbgrader course's."""

import contextlib
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors as steps

from ..build.compose import compose
from ..build.student_copy import student_copy, through
from ..build.weeks import declarations
from ..course.folder import Course
from ..course.week import load_week
from ..problem import Problem
from .model import Master, MasterCell


def masters_of(course: Course, week: str) -> tuple[list[Master], dict[str, NotebookNode], str]:
    """A week's masters, the same as the gradebook stores them, and a fingerprint of its declarations."""
    course.require(week)
    if course.declared:
        declared = load_week(course.root, week)
        master = compose(declared)
        versions, origin = {week: (master, student_copy(master, course.config))}, declarations(declared)
    else:
        paths = sorted(course.path("source", week).glob("*.ipynb"))
        versions, origin = {path.stem: _plain_versions(course, path) for path in paths}, ""
    stored = {name: _as_stored(*pair, course) for name, pair in versions.items()}
    return [_master(name, *versions[name], stored[name], course.declared) for name in versions], stored, origin


def _plain_versions(course: Course, path: Path) -> tuple[NotebookNode, NotebookNode]:
    """A master and its release, made afresh by nbgrader's own steps, so that a mended test counts at once."""
    try:
        with contextlib.chdir(course.root):
            master = nbformat.read(path, as_version=4)
            if (language := master.metadata.get("kernelspec", {}).get("language", "python")) != "python":
                raise ValueError(f"only Python notebooks can be graded, and this one is in {language}")
            first = (steps.IncludeHeaderFooter, steps.InstantiateTests, steps.LockCells, steps.CheckCellMetadata)
            master = through(master, course.config, *first, metadata={"path": str(path.parent)})
            last = (steps.ClearSolutions, steps.ClearHiddenTests, steps.ClearMarkScheme)
            return master, through(master, course.config, *last)
    except Exception as error:
        raise Problem(f"{path}: {str(error).splitlines()[0]}") from None


def _as_stored(master: NotebookNode, released: NotebookNode, course: Course) -> NotebookNode:
    cells = [
        theirs if ours.metadata.get("nbgrader", {}).get("solution") else ours
        for ours, theirs in zip(master.cells, released.cells, strict=True)
    ]
    return through(NotebookNode(master, cells=cells), course.config, steps.ClearOutput, steps.ComputeChecksums)


def _master(name: str, master: NotebookNode, released: NotebookNode, stored: NotebookNode, declared: bool) -> Master:
    cells = [
        MasterCell(
            kind=ours.cell_type,
            id=ours.get("id", ""),
            source=ours.source,
            released=theirs.source,
            metadata=_plain(kept.metadata),
            attachments=_plain(ours.get("attachments", {})),
        )
        for ours, theirs, kept in zip(master.cells, released.cells, stored.cells, strict=True)
    ]
    metadata = {key: _plain(master.metadata[key]) for key in ("kernelspec", "language_info") if key in master.metadata}
    return Master(name, cells, metadata, declared)


def _plain(node: Any) -> Any:
    """Without nbformat's classes, so that a worker need not import it."""
    return {key: _plain(value) for key, value in node.items()} if isinstance(node, dict) else node
