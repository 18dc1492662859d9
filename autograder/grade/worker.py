"""Spread submissions over a pool of workers, each with a grader of its own. The local pool is here too."""

import contextlib
import functools
import multiprocessing
import multiprocessing.util
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from dataclasses import dataclass

from ..problem import Problem
from ..sandbox.launch import ENVIRONMENT
from .model import Assignment, Held
from .submission import Graded, Grader

Submitted = dict[str, bytes] | Held


@dataclass
class Pool:
    submit: Callable[[str, Submitted], Future[Graded]]
    size: int


def grade_all(pool: Pool, submissions: Iterable[tuple[str, Submitted]]) -> Iterator[Graded]:
    """Results as they finish. Only a few are under way at once, so memory does not grow with the class."""
    running: set[Future[Graded]] = set()

    def drain(down_to: int) -> Iterator[Graded]:
        while len(running) > down_to:
            done = wait(running, return_when=FIRST_COMPLETED).done
            running.difference_update(done)
            yield from (future.result() for future in done)

    for submission in submissions:
        running.add(pool.submit(*submission))
        yield from drain(3 * pool.size)
    yield from drain(0)


_job: Assignment


def _start(job: Assignment) -> None:
    global _job
    _job = job
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_leave_with_parent, daemon=True).start()


def _leave_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


@functools.cache
def _grader() -> Grader:
    grader = Grader(_job)
    multiprocessing.util.Finalize(None, grader.launcher.close, exitpriority=0)
    return grader


def _grade(student: str, submitted: Submitted) -> Graded:
    return _grader().grade(student, submitted)


@contextlib.contextmanager
def local_pool(job: Assignment, size: int) -> Iterator[Pool]:
    os.environ.update({name: value for name, value in ENVIRONMENT.items() if name.endswith("_THREADS")})
    executor = ProcessPoolExecutor(size, multiprocessing.get_context("spawn"), _start, (job,))
    try:
        yield Pool(lambda student, submitted: executor.submit(_grade, student, submitted), size)
    except BrokenExecutor:
        raise Problem("A grading process was ended from outside. What was finished is kept; grade again.") from None
    finally:
        executor.shutdown(cancel_futures=True)
