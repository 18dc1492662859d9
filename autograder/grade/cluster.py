"""A pool of Dask workers. They share no disk with the course, so `source` travels with the job."""

import contextlib
import dataclasses
import functools
import logging
import tempfile
import threading
import uuid
import weakref
from collections.abc import Iterator
from concurrent.futures import CancelledError
from pathlib import Path

from .. import files
from ..problem import Problem
from ..sandbox.launch import why_no_isolation
from .model import Assignment
from .submission import Graded, Grader
from .version import kit_version
from .worker import Pool, Submitted

CONNECT_SECONDS = 5


@dataclasses.dataclass
class Shipment:
    run: str
    job: Assignment
    source: dict[str, bytes]
    kit: str


_thread, _loading = threading.local(), threading.Lock()


def _grade(shipment: Shipment, student: str, submitted: Submitted) -> Graded:
    """On a worker. Each of its threads keeps a grader until another run begins."""
    if getattr(_thread, "run", "") != shipment.run:
        if why := why_no_isolation():
            raise Problem(f"A worker cannot isolate students' code, so it refuses: {why}.")
        if kit_version() != shipment.kit:
            raise Problem("A worker has another version of losslab. Install the same one everywhere.")
        folder = tempfile.TemporaryDirectory(prefix="losslab-")
        root = Path(folder.name).resolve()
        files.fill(root / "source", shipment.source)
        with _loading:  # loading a week changes sys.modules for a moment
            grader = Grader(dataclasses.replace(shipment.job, root=root, private=[*shipment.job.private, root]))
        for close in (grader.launcher.close, folder.cleanup):
            weakref.finalize(grader, close)
        _thread.run, _thread.grader = shipment.run, grader
    return _thread.grader.grade(student, submitted)


@contextlib.contextmanager
def cluster_pool(job: Assignment, url: str) -> Iterator[Pool]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise Problem("--scheduler needs Dask. Install losslab with its `cluster` extra.") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    source = files.contents(job.root / "source") if job.masters[0].declared else {}
    try:
        client = Client(url, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise Problem(
            f"No Dask scheduler answers at {url} ({error}). Check the address, and any TLS settings."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            raise Problem(f"The scheduler at {url} has no workers. Start some with `dask worker {url}`.") from None
        # As a task and not as scattered data, so that Dask can make it again when its worker dies.
        shipment = client.submit(
            dataclasses.replace, Shipment(uuid.uuid4().hex, job, source, kit_version()), pure=False
        )
        submit = functools.partial(client.get_executor(pure=False).submit, _grade, shipment)
        try:
            yield Pool(submit, sum(client.nthreads().values()))
        except (KilledWorker, CancelledError) as error:
            raise Problem(
                f"The cluster lost its work ({type(error).__name__}). What was finished is kept; grade again."
            ) from None
