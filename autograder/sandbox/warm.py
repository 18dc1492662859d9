"""The warm process: it loads the libraries, confines itself, and forks children on request."""

import contextlib
import gc
import importlib
import json
import os
import select
import shutil
import signal
import socket
import sys
import traceback
from collections.abc import Callable
from pathlib import Path

import losslab

from . import child, programs
from .memory import WATCH_SECONDS, MemoryWatch
from .shell import WARM_UP, Shell

# Run once the library is loaded, since each child would otherwise do this work again.
WARM_UPS = {
    "matplotlib.pyplot": "import matplotlib.pyplot as p; p.plot([0, 1], label='a'); p.legend()",
    "sklearn": "from sklearn.cluster import KMeans; KMeans(1, n_init=1).fit([[0.0], [1.0]])",
    "torch": (
        "import torch; w = torch.ones(1, requires_grad=True); w.grad = torch.ones(1); "
        "o = torch.optim.Adam([w]); o.step(); o.zero_grad()"
    ),
}


def _warm_up(shell: Shell, data_sets: list[str]) -> None:
    for name in data_sets:
        with contextlib.suppress(Exception):  # the notebook's own `load` will report it
            losslab.load(name)
    for library, code in {"sys": "1", **WARM_UPS}.items():
        if library in sys.modules:
            shell.run(f"exec({code!r}, {{}})", WARM_UP)


def _fork_on_request(control: socket.socket, restrict: Callable[[], None], shell: Shell) -> None:
    """Answer each request, a connection and a log, with the process id of a child that has them."""
    watch = MemoryWatch()
    while True:
        is_asked = select.select([control], [], [], WATCH_SECONDS if watch.children else None)[0]
        watch.look()
        if not is_asked:
            continue
        _, descriptors, _, _ = socket.recv_fds(control, bufsize=1, maxfds=2)
        if not descriptors:
            return
        connection, log = descriptors
        pid = os.fork()
        if pid == 0:
            try:
                control.close()
                watch.forget_all()
                restrict()
                child.serve(socket.socket(fileno=connection), log, shell)
            except Exception:
                traceback.print_exc()  # heard only if it comes before the child starts to serve
            finally:
                os._exit(0)
        watch.add(pid, log)
        for descriptor in descriptors:
            os.close(descriptor)
        control.send(str(pid).encode())


def main() -> None:
    control = socket.socket(fileno=int(sys.argv[1]))
    settings = json.load(sys.stdin)
    confinement = importlib.import_module(settings["confinement"])
    scratch = Path.cwd()
    shell = Shell.start()
    for name in settings["preload"]:
        with contextlib.suppress(Exception):  # the notebook's own import will report it
            importlib.import_module(name)
    _warm_up(shell, [path.stem for path in scratch.glob("losslab/data/*.csv")])
    programs.note_attempts()
    shell.refuse_programs()
    restrict = confinement.confine_parent(scratch, [Path(path) for path in settings["private"]])
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that dead children need no waiting for
    gc.freeze()  # or a child's garbage collections would copy the memory that it shares
    with contextlib.suppress(ConnectionError):
        control.send(b"ready")
        _fork_on_request(control, restrict, shell)
    # The grader has gone. Children die with this process.
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)


if __name__ == "__main__":
    main()
