"""How local workers are started. This is quick to import, so that they can start early."""

import multiprocessing
import multiprocessing.forkserver
import os
from multiprocessing.context import BaseContext

from ..sandbox.launch import ENVIRONMENT


def worker_context() -> BaseContext:
    """Where forking is safe, one process begins to load the grader now, for all workers."""
    os.environ.update({key: value for key, value in ENVIRONMENT.items() if "_THREADS" in key})
    # Python's default is spawn on Windows, which cannot fork, and on macOS, where that is unsafe.
    if multiprocessing.get_all_start_methods()[0] == "spawn":
        return multiprocessing.get_context("spawn")
    multiprocessing.set_forkserver_preload(["autograder.grade.pool", "autograder.grade.submission"])
    was_set = "PYTHONSAFEPATH" in os.environ
    os.environ["PYTHONSAFEPATH"] = "1"  # so that it imports nothing from the course's folder
    multiprocessing.forkserver.ensure_running()
    if not was_set:
        del os.environ["PYTHONSAFEPATH"]
    return multiprocessing.get_context("forkserver")
