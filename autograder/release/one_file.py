"""A handout as one notebook, whose first code cell carries everything that would lie beside it."""

import base64
import inspect
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell
from nbgrader.preprocessors import ClearOutput

from losslab.stored import CHECKS_FILE

from .. import files
from ..build.notebooks import notebook_bytes, read_notebook
from ..course.submitted import MAX_BYTES
from ..files import Files
from ..problem import Problem
from .unpack import _unpack_losslab, _unpack_losslab_file

MB = 1_000_000
# Running a notebook adds its outputs, and it must still be small enough to hand in.
LARGEST = MAX_BYTES // 2
# Colab shows this line as the folded cell's heading, and other editors as its first line.
TITLE = "# @title Run this cell first. It unpacks the checks, figures and data."
FOLDED = {
    "jupyter": {"source_hidden": True},  # JupyterLab and VS Code
    "cellView": "form",  # Colab
    "deletable": False,
}


def one_file(name: str, contents: Files, with_outputs: bool = True) -> bytes:
    """`contents` is what a zip would hold, with `name`.ipynb among it."""
    beside = dict(contents)
    notebook = read_notebook(beside.pop(f"{name}.ipynb"))
    if not with_outputs:
        notebook, _ = ClearOutput().preprocess(notebook, {})
    beside[f"losslab/{CHECKS_FILE}"] = beside.pop(CHECKS_FILE)
    notebook.cells.insert(_place_of_first_code(notebook), _carrying(beside))
    return notebook_bytes(notebook)


def _place_of_first_code(notebook: NotebookNode) -> int:
    for place, cell in enumerate(notebook.cells):
        if cell.cell_type == "code":
            return place
    return len(notebook.cells)


def _carrying(beside: Files) -> NotebookNode:
    """The grader takes this text out again, by `grade.notebook.PACKING`."""
    packed = base64.b64encode(files.zipped(sorted(beside.items()))).decode()
    # The long line stands far from the call, so that no traceback quotes it.
    source = (
        f"{TITLE}\n"
        f'_losslab_files = "{packed}"\n\n\n'
        f"{inspect.getsource(_unpack_losslab_file)}\n\n"
        f"{inspect.getsource(_unpack_losslab)}\n\n"
        "_unpack_losslab(_losslab_files)"
    )
    return new_code_cell(source, id="losslab-files", metadata=FOLDED)


def write_notebook(path: Path, name: str, contents: Files) -> list[str]:
    """Returns what the instructor should know about its size."""
    data = one_file(name, contents)
    notes = []
    if len(data) >= MB:
        bare = one_file(name, contents, with_outputs=False)
        if len(bare) < MB:
            data = bare
            notes.append("To stay under 1 MB, the notebook shows no pictures until it is run.")
        else:
            notes.append(_too_large(len(data), contents))
    files.write(path, data)
    return notes


def _too_large(size: int, contents: Files) -> str:
    """A note on its size, or a refusal if students could not hand it in."""
    largest = max(contents, key=lambda name: len(contents[name]))
    said = f"As one file this is {size / MB:.1f} MB, and its largest part is {largest}."
    if size > LARGEST:
        raise Problem(f"{said} Students could not hand that in. Use --zip.")
    return f"{said} Over 1 MB a notebook may open slowly, which --zip avoids."
