"""Run a handout's cells in a real kernel, as an editor does."""

import contextlib

from jupyter_client.manager import start_new_kernel

from autograder import files
from autograder.build.handout import handout

IDLE = {"execution_state": "idle"}


class Kernel:
    def __init__(self, manager, client, sends_ids):
        self.manager, self.client, self.sends_ids = manager, client, sends_ids

    def start(self, source, cell_id=None):
        content = {"code": source, "silent": False, "stop_on_error": False}
        metadata = {"cellId": cell_id} if self.sends_ids and cell_id else {}
        message = self.client.session.msg("execute_request", content, metadata=metadata)
        self.client.shell_channel.send(message)

    def shown(self):
        """All the text that the running cell shows."""
        said = []
        while (content := self.client.get_iopub_msg(timeout=60)["content"]) != IDLE:
            said += [content.get("text", ""), content.get("data", {}).get("text/plain", "")]
            said += content.get("traceback", [])
        return "\n".join(filter(None, said))

    def run(self, source, cell_id=None):
        self.start(source, cell_id)
        return self.shown()

    def run_cell(self, cell):
        return self.run(cell["source"], cell.get("id", str(id(cell))))

    def run_all(self, notebook):
        """What the last cell shows. After an error it goes on, as a student does by hand."""
        return [self.run_cell(cell) for cell in notebook.cells if cell["cell_type"] == "code"][-1]


@contextlib.contextmanager
def kernel_in(folder, built, sends_ids=True):
    """JupyterLab says which cell is run. Some editors do not."""
    files.fill(folder, handout(built))
    manager, client = start_new_kernel(cwd=str(folder))
    try:
        kernel = Kernel(manager, client, sends_ids)
        kernel.start("print('started')")
        while "started" not in kernel.shown():
            pass
        yield kernel
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
