"""Read and write a notebook, and tell what each of its cells is."""

import copy
from collections.abc import Mapping
from typing import Any

import nbformat
from nbformat import NotebookNode
from traitlets.config import Config

from ..course.lesson import PART


def read_notebook(data: bytes) -> NotebookNode:
    return nbformat.reads(data.decode(), as_version=4)


def notebook_bytes(notebook: NotebookNode) -> bytes:
    return (nbformat.writes(notebook) + "\n").encode()


def preprocessed(
    notebook: NotebookNode, config: Config, *preprocessors: type, **resources: Any
) -> NotebookNode:
    """A copy that has been through these preprocessors of nbgrader's."""
    notebook = copy.deepcopy(notebook)
    for preprocessor in preprocessors:
        notebook, resources = preprocessor(config=config).preprocess(notebook, resources)
    return notebook


def code_of(notebook: Mapping[str, Any]) -> str:
    """All of its code. It may be nbformat's notebook, or a file's JSON."""
    code = [cell["source"] for cell in notebook["cells"] if cell["cell_type"] == "code"]
    return "\n".join("".join(source) for source in code)


def role_of(cell: NotebookNode) -> dict[str, Any]:
    """nbgrader's metadata, which a lesson's own prose and code lack."""
    return cell.metadata.get("nbgrader", {})


def is_test(cell: NotebookNode) -> bool:
    role = role_of(cell)
    return cell.cell_type == "code" and bool(role.get("grade")) and not role.get("solution")


def is_for_a_marker(cell: NotebookNode) -> bool:
    role = role_of(cell)
    return bool(role.get("task") or (role.get("grade") and role.get("solution")))


def part_begun_by(cell: NotebookNode) -> str | None:
    """The words of the `##` heading with which a cell starts, if it starts with one."""
    heading = PART.match(cell.source)
    if heading and cell.cell_type == "markdown":
        return heading[1].strip()
    return None
