"""Start a server for a test, wait for it, and end it."""

import contextlib
import socket
import time

import psutil


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for_log(process, log, words):
    """Until the process has written those words to its log. It must not end before that."""
    while words not in log.read_text():
        assert process.poll() is None, log.read_text()
        time.sleep(0.1)


def kill_with_children(process):
    if process.poll() is not None:
        return
    family = [process, *process.children(recursive=True)]
    for member in family:
        with contextlib.suppress(psutil.NoSuchProcess):
            member.kill()
    psutil.wait_procs(family, timeout=5)
