"""Kill a command just before one of its writes, as a power cut would."""

import contextlib
import itertools
import os
import signal
import sys
import tempfile
import traceback
from pathlib import Path

import sqlalchemy

from autograder.grade import submission
from autograder.problem import Problem


def killed_at(writes, root, command):
    """Call `command` in a forked process. Returns whether it got as far as that write in `root`."""
    child = os.fork()
    if child == 0:
        _run_and_exit(writes, root, command)
    ending = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert ending in (0, -signal.SIGKILL)
    return ending != 0


def _run_and_exit(writes, root, command):
    try:
        # The parent's warm process is not ours to use, and would be ended if nothing held it.
        _parents_grader = vars(submission._thread).pop("grader", None)
        tempfile.tempdir = tempfile.mkdtemp(dir=root.parent)
        _die_before(writes, root)
        with contextlib.suppress(Problem):
            command()
        submission.close_grader()
        os._exit(0)
    except BaseException:
        traceback.print_exc()
        os._exit(1)


def _die_before(writes, root):
    """A write is a commit to the gradebook, or a file's renaming or removal."""
    numbers = itertools.count(1)

    def count_a_write(*_):
        if next(numbers) == writes:
            os.kill(os.getpid(), signal.SIGKILL)

    def watch(event, details):
        if event in ("os.rename", "os.remove") and Path(details[0]).absolute().is_relative_to(root):
            count_a_write()

    sys.addaudithook(watch)
    sqlalchemy.event.listen(sqlalchemy.Engine, "commit", count_a_write)
