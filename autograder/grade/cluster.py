"""A pool of Dask workers. They share no disk with the course: the bundle travels to them."""

import contextlib
import dataclasses
import functools
import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError

from ..course.submitted import Submitted
from ..problem import Problem
from ..sandbox.backends import Isolation, NoIsolation
from .bundle import Bundle
from .pool import Pool
from .result import Graded
from .submission import grade_submission
from .version import kit_version

CONNECT_SECONDS = 5


@dataclasses.dataclass
class Shipment:
    bundle: Bundle
    isolation: Isolation
    kit: str


def _grade(shipment: Shipment, student: str, submitted: Submitted) -> Graded:
    """Runs on a worker."""
    if kit_version() != shipment.kit:
        raise Problem("A worker has another version of losslab. Install the same one everywhere.")
    try:
        return grade_submission(shipment.bundle, submitted, student, shipment.isolation)
    except NoIsolation as refusal:
        raise NoIsolation(f"A worker refuses. {refusal}") from None


@contextlib.contextmanager
def cluster_pool(bundle: Bundle, isolation: Isolation, url: str) -> Iterator[Pool]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise Problem("--scheduler needs Dask. Install losslab with its `cluster` extra.") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = Client(url, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise Problem(
            f"No Dask scheduler answers at {url} ({error}). "
            "Check the address, and any TLS settings."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            raise Problem(
                f"The scheduler at {url} has no workers. Start some with `dask worker {url}`."
            ) from None
        # As a task and not as scattered data, so that Dask can make it again when its worker dies.
        shipment = Shipment(bundle, isolation, kit_version())
        shipped = client.submit(functools.partial(dataclasses.replace, shipment), pure=False)
        submit = functools.partial(client.get_executor(pure=False).submit, _grade, shipped)
        try:
            yield Pool(submit, sum(client.nthreads().values()))
        except (KilledWorker, CancelledError) as error:
            raise Problem(
                f"The cluster lost its work ({type(error).__name__}). "
                "What was finished is kept; grade again."
            ) from None
