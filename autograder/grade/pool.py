"""Spread submissions over a pool of workers. The pool of local processes is here too."""

import contextlib
import gc
import multiprocessing
import multiprocessing.util
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from dataclasses import dataclass

from ..course.submitted import Submitted
from ..problem import Problem
from ..sandbox.backends import Isolation
from .bundle import Bundle
from .result import Graded
from .workers import worker_context

QUEUED_PER_WORKER = 3


@dataclass
class Pool:
    submit: Callable[[str, Submitted], Future[Graded]]
    size: int


def grade_all(pool: Pool, submissions: Iterable[tuple[str, Submitted]]) -> Iterator[Graded]:
    """Results as they finish. Few are under way at once, so memory does not grow with the class."""
    running: set[Future[Graded]] = set()

    def drain(down_to: int) -> Iterator[Graded]:
        while len(running) > down_to:
            done = wait(running, return_when=FIRST_COMPLETED).done
            running.difference_update(done)
            yield from (future.result() for future in done)

    for submission in submissions:
        running.add(pool.submit(*submission))
        yield from drain(QUEUED_PER_WORKER * pool.size)
    yield from drain(0)


_job: tuple[Bundle, Isolation]


def _start(bundle: Bundle, isolation: Isolation) -> None:
    from .submission import close_grader  # only a worker needs the grader, which is slow to load

    global _job
    _job = bundle, isolation
    gc.freeze()  # or each full collection would go through all the libraries
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    multiprocessing.util.Finalize(None, close_grader, exitpriority=0)


def _leave_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _grade(student: str, submitted: Submitted) -> Graded:
    from .submission import grade_submission

    bundle, isolation = _job
    return grade_submission(bundle, submitted, student, isolation)


@contextlib.contextmanager
def local_pool(bundle: Bundle, isolation: Isolation, size: int) -> Iterator[Pool]:
    executor = ProcessPoolExecutor(size, worker_context(), _start, (bundle, isolation))
    try:
        yield Pool(lambda student, submitted: executor.submit(_grade, student, submitted), size)
    except BrokenExecutor:
        raise Problem(
            "A grading process was ended from outside. What was finished is kept; grade again."
        ) from None
    finally:
        executor.shutdown(cancel_futures=True)
