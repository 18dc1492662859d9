"""Take the answers and hidden tests out of a master, with nbgrader's own preprocessors."""

from nbformat import NotebookNode
from nbgrader import preprocessors
from traitlets.config import Config

from .model_answers import SOLUTION
from .notebooks import preprocessed

# nbgrader's stub raises an error. Outside a function that would stop an untouched notebook.
STUBS = {
    "question": "answer = None",
    "variable": "# YOUR CODE HERE\n{name} = None",
    "code": "# YOUR CODE HERE",
}
HANDED_OUT_AS = "losslab_handed_out_as"  # in a cell's metadata: code that replaces the stub
CLEARING = (
    preprocessors.LockCells,
    preprocessors.ClearSolutions,
    preprocessors.ClearOutput,
    preprocessors.ClearHiddenTests,
    preprocessors.ClearMarkScheme,
)


def student_copy(master: NotebookNode, config: Config) -> NotebookNode:
    released = preprocessed(master, config, *CLEARING)
    for solved, cell in zip(master.cells, released.cells, strict=True):
        stub = STUBS.get(solved.metadata.get("losslab"))
        if stub:
            cell.source = SOLUTION.sub(stub.format(name=solved.id), solved.source)
        cell.source = cell.metadata.pop(HANDED_OUT_AS, cell.source)
    return preprocessed(
        released, config, preprocessors.ComputeChecksums, preprocessors.CheckCellMetadata
    )
