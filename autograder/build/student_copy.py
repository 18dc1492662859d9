"""Take the answers and hidden tests out of a master, with nbgrader's own preprocessors."""

import copy
import re
from typing import Any

from nbformat import NotebookNode
from nbgrader import preprocessors
from traitlets.config import Config

from .cells import BEGIN, END

KEY = re.compile(rf"^{BEGIN}\nanswer = .*\n{END}$", re.MULTILINE)
CLEARING = (
    preprocessors.LockCells,
    preprocessors.ClearSolutions,
    preprocessors.ClearOutput,
    preprocessors.ClearHiddenTests,
    preprocessors.ClearMarkScheme,
)


def through(notebook: NotebookNode, config: Config, *steps: type, **resources: Any) -> NotebookNode:
    notebook = copy.deepcopy(notebook)
    for step in steps:
        notebook, resources = step(config=config).preprocess(notebook, resources)
    return notebook


def student_copy(master: NotebookNode, config: Config) -> NotebookNode:
    released = through(master, config, *CLEARING)
    # nbgrader's stub raises an error. Outside a function that would stop an untouched notebook.
    for solved, cell in zip(master.cells, released.cells, strict=True):
        if solved.metadata.get("losslab") == "question":
            cell.source = KEY.sub("answer = None", solved.source)
    return through(
        released, config, preprocessors.ComputeChecksums, preprocessors.CheckCellMetadata
    )
