"""Run a notebook in a real kernel, among its handout's files, with outputs that repeat."""

import copy
import os
import sys
import tempfile
import warnings
from pathlib import Path

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from .. import files
from ..course.week import Week
from ..problem import Problem
from . import ordinary

CELL_SECONDS = 300


def execute(
    week: Week, notebook: NotebookNode, beside: dict[str, bytes], which: str
) -> NotebookNode:
    """A copy with its outputs. `which` is what to call the notebook, if it stops or warns."""
    executed = copy.deepcopy(notebook)
    begun: list[str] = []  # the cells so far
    with tempfile.TemporaryDirectory(prefix=".losslab-", dir=week.root) as folder:
        files.fill(Path(folder), beside)
        try:
            _run(executed, folder, begun)
        except CellExecutionError as error:
            fault = f"{which} stops with {error.ename}: {error.evalue}"
            raise _refusal(week, fault, begun[-1]) from None
        except (CellTimeoutError, DeadKernelError):
            fault = f"{which} stops with a dead or stuck kernel"
            raise _refusal(week, fault, begun[-1]) from None
    executed.metadata = copy.deepcopy(notebook.metadata)  # the kernel has added its versions
    _refuse_warnings(week, executed, which)
    return executed


def _run(notebook: NotebookNode, folder: str, begun: list[str]) -> None:
    # With no folders to search, Jupyter falls back on the Python that runs this, which has the kit.
    manager = AsyncKernelManager(
        kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
        transport="tcp" if sys.platform == "win32" else "ipc",
    )
    with tempfile.TemporaryDirectory() as sockets, warnings.catch_warnings():
        # On Windows, zmq warns that it starts a thread. That does no harm.
        warnings.filterwarnings("ignore", "Proactor event loop")
        if manager.transport == "ipc":
            manager.ip = str(Path(sockets, "kernel"))
        client = NotebookClient(
            notebook,
            km=manager,
            timeout=CELL_SECONDS,
            startup_timeout=CELL_SECONDS,  # the first start is slow under a virus scanner
            record_timing=False,
            coalesce_streams=True,
            on_cell_start=lambda cell, cell_index: begun.append(cell.source),
        )
        client.execute(cwd=folder, env={**os.environ, "LOSSLAB_STATIC": "1"}, cleanup_kc=True)


def _refuse_warnings(week: Week, executed: NotebookNode, which: str) -> None:
    for cell in executed.cells:
        for output in cell.get("outputs", []):
            if output.get("name") == "stderr" and not ordinary.is_ordinary(cell):
                warning = output.text.strip().split("\n")[0]
                raise _refusal(week, f"{which} warns ({warning})", cell.source)


def _refusal(week: Week, fault: str, cell: str) -> Problem:
    start = cell.splitlines()[0]
    return Problem(f"source/{week.name}/lesson.md: {fault}, in the cell that starts `{start}`.")
