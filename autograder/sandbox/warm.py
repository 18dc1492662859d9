"""The warm process: it loads the libraries, confines itself, and forks children on request."""

import contextlib
import gc
import importlib
import json
import os
import shutil
import signal
import socket
import sys
from collections.abc import Callable
from pathlib import Path

from . import child, confine
from .shell import Shell


def _fork_on_request(control: socket.socket, restrict: Callable[[], None], shell: Shell) -> None:
    """Answer each request, a connection and a log, with the process id of a child that has them."""
    while True:
        _, descriptors, _, _ = socket.recv_fds(control, bufsize=1, maxfds=2)
        if not descriptors:
            return
        pid = os.fork()
        if pid == 0:
            try:
                control.close()
                restrict()
                connection, log = descriptors
                child.serve(socket.socket(fileno=connection), log, shell)
            finally:
                os._exit(0)
        for descriptor in descriptors:
            os.close(descriptor)
        control.send(str(pid).encode())


def main() -> None:
    control = socket.socket(fileno=int(sys.argv[1]))
    settings = json.load(sys.stdin)
    scratch = Path.cwd()
    shell = Shell.start()
    for name in settings["preload"]:
        with contextlib.suppress(Exception):  # the notebook's own import will report it
            importlib.import_module(name)
    shell.warm_up()
    restrict = confine.prepare_child()
    confine.restrict_files(scratch, [Path(path) for path in settings["private"]])
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that dead children need no waiting for
    gc.freeze()  # or a child's garbage collections would copy the memory that it shares
    with contextlib.suppress(ConnectionError):
        _fork_on_request(control, restrict, shell)
    # The grader has gone. Children die with this process.
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)


if __name__ == "__main__":
    main()
