"""Run submissions in the pool that the options ask for."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ..course.folder import STEPS, Course
from ..course.submitted import Submitted
from ..grade.bundle import Bundle
from ..grade.result import Graded
from ..grade.workers import worker_context
from ..sandbox.backends import BEST, Isolation


@dataclass
class Options:
    student: str | None = None
    jobs: int | None = None
    isolation: str = BEST
    force: bool = False
    scheduler: str | None = None


def start_workers(options: Options) -> None:
    """Call this before the bundle is made, so that the workers load meanwhile."""
    if not options.scheduler:
        worker_context()


@contextlib.contextmanager
def running(
    course: Course,
    bundle: Bundle,
    options: Options,
    submissions: Iterable[tuple[str, Submitted]],
    count: int,
) -> Iterator[Iterator[Graded]]:
    """Results as they finish. Each submission has a name, and there are about `count` of them."""
    from ..grade.pool import grade_all, local_pool  # a rerun does without

    isolation = Isolation(options.isolation, _private(course))
    if options.scheduler:
        from ..grade.cluster import cluster_pool  # it loads the whole grader

        made = cluster_pool(bundle, isolation, options.scheduler)
    else:
        made = local_pool(bundle, isolation, min(options.jobs or cores(), count))
    with made as pool:
        yield grade_all(pool, submissions)


def cores() -> int:
    """How many this process may use."""
    if hasattr(os, "sched_getaffinity"):  # only Linux has it
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _private(course: Course) -> tuple[Path, ...]:
    """What students' code must not read. Settings can move any of it out of the course."""
    from nbgrader.exchange.default import Exchange

    named = [course.settings[f"{step}_directory"] for step in STEPS]
    named += ["source", course.db_url.removeprefix("sqlite:///")]
    paths = [course.home, course.root, Path(Exchange(config=course.config).root)]
    paths += [course.root / name for name in named]
    return tuple(sorted({path.resolve() for path in paths}))
