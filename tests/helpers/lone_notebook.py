"""Run a one-file notebook in a kernel that has neither the installed kit nor a network."""

import os
import sys
import tempfile

import nbformat
from classroom import Notebook
from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from lessons import ROOT
from nbclient import NotebookClient

from autograder.build.handout import handout
from autograder.release.one_file import write_notebook

PYTHON = os.environ.get("LOSSLAB_KERNEL_PYTHON", sys.executable)
KERNEL = """
import importlib.util, os, sys

def holds_the_kit(folder):
    return any(os.path.isdir(os.path.join(folder, name)) for name in ("losslab", "autograder"))

def no_network(event, arguments):
    assert event != "socket.connect", "the notebook used the network"

sys.path[:] = [folder for folder in sys.path if not holds_the_kit(folder)]
assert not importlib.util.find_spec("losslab")
sys.modules.update(dict.fromkeys({missing!r}))
sys.addaudithook(no_network)
from ipykernel.kernelapp import launch_new_instance
launch_new_instance()
"""


class Bare(KernelSpecManager):
    missing = ()

    def get_kernel_spec(self, name):
        start = KERNEL.format(missing=self.missing)
        return KernelSpec(argv=[PYTHON, "-c", start, "-f", "{connection_file}"], language="python")


def solved(week, folder):
    """A shipped week as one file, with its answers filled in."""
    path = folder / f"{week}.ipynb"
    write_notebook(path, week, handout(ROOT / "notebooks" / week))
    return Notebook(path).answered_from(ROOT / "solutions" / week / f"{week}.ipynb")


def run(notebook, folder, missing=()):
    """Each code cell's outputs. None is an error or a warning."""
    specs = Bare()
    specs.missing = missing
    ran = nbformat.from_dict(notebook.data)
    with tempfile.TemporaryDirectory() as sockets:
        manager = AsyncKernelManager(kernel_spec_manager=specs, transport="ipc", ip=f"{sockets}/k")
        NotebookClient(ran, km=manager, timeout=300).execute(cwd=folder, cleanup_kc=True)
    outputs = [cell.outputs for cell in ran.cells if cell.cell_type == "code"]
    every = [output for cell in outputs for output in cell]
    assert [out for out in every if out.output_type == "error" or out.get("name") == "stderr"] == []
    return outputs


def said(outputs):
    """One cell's outputs as plain text."""
    return "".join(out.get("text") or out.data.get("text/plain", "") for out in outputs)
