"""Grade what is new or stale in a class, and record it."""

import contextlib
import os
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from tqdm import tqdm

from . import files
from .course.folder import STEPS, Course
from .course.submitted import TIMESTAMP_FILE, take_in
from .grade.bundle import Bundle
from .grade.version import kit_version
from .grade.workers import worker_context
from .ledger.ledger import Ledger
from .ledger.week import WeekLedger
from .problem import Problem
from .records.facts import Outline
from .records.log import TOTAL, Change
from .records.standing import Standing
from .sandbox.backends import BEST, NONE, Isolation

if TYPE_CHECKING:
    from .grade.grader import Graded

SECONDS_BETWEEN_COMMITS = 1.0


@dataclass
class Options:
    student: str | None = None
    jobs: int | None = None
    isolation: str = BEST
    force: bool = False
    scheduler: str | None = None


@dataclass
class Summary:
    standings: list[Standing] = field(default_factory=list)
    graded: int = 0  # submissions: a group's counts once
    unchanged: int = 0
    changes: list[Change] = field(default_factory=list)  # of items
    back_ends: set[str] = field(default_factory=set)  # that this run used
    passed_over: dict[str, str] = field(default_factory=dict)  # why, by the back end's name


def grade(ledger: Ledger, week: str, options: Options) -> Summary:
    if options.scheduler and options.isolation == NONE:
        raise Problem(
            "Workers always isolate students' code. Leave out --no-isolation or --scheduler."
        )
    with ledger.course.lock():
        return Grading(ledger, week, options).run()


class Grading:
    def __init__(self, ledger: Ledger, week: str, options: Options) -> None:
        self.ledger, self.course, self.name, self.options = ledger, ledger.course, week, options
        secret = self.course.secret() if self.course.has_syllabus else ""
        wording = ledger.sources(week).wording
        self.grader = files.digest(kit_version(), secret, options.isolation, wording)
        self.summary = Summary()
        self.changes: list[Change] = []

    def _chosen(self, week: WeekLedger) -> list[str]:
        """Those who have work, or whose group has."""
        students = [name for name, standing in week.standings.items() if standing.submission]
        only = self.options.student
        if only is not None and only not in students:
            self.ledger.register.require(only)
            folder = self.course.path("submitted", self.name, only)
            raise Problem(f"{folder} does not exist. Collect it first.")
        if not students:
            raise Problem(
                f"Nobody has handed in {self.name} yet. Run `losslab collect {self.name}` first."
            )
        return students if only is None else [only]

    def run(self) -> Summary:
        with self.ledger.week(self.name) as week:
            students = self._chosen(week)
            authors = {author for student in students for author in week.groups.authors(student)}
            waiting = [author for author in sorted(authors) if self._needs_grading(week, author)]
            self.summary.unchanged = len(authors) - len(waiting)
        self.changes += week.changes
        if waiting and not self.options.scheduler:
            worker_context()  # the workers load while the bundle is made
        if waiting or self._source_was_edited(week):
            bundle = self._record_bundle()
            if waiting:
                self._grade(bundle, waiting)
        with self.ledger.week(self.name) as week:
            week.read_details(students)
            self.summary.standings = [week.standings[student] for student in students]
        self.summary.changes = [change for change in self.changes if change.cell != TOTAL]
        return self.summary

    def _needs_grading(self, week: WeekLedger, author: str) -> bool:
        """Besides what is stale: what this grader might hint at, or settle, as the last did not."""
        if self.options.force or not week.record.has_current_result(author):
            return True
        result = week.results[author]
        return result.is_held or result.grader != self.grader or not self._is_shown(week, author)

    def _is_shown(self, week: WeekLedger, author: str) -> bool:
        """Whether Formgrader has the notebooks, with the timestamp that it looks for."""
        folder = self.course.path("autograded", self.name, author)
        notebooks = {item.notebook for item in week.items}
        sent = self.course.path("submitted", self.name, author) / TIMESTAMP_FILE
        if sent.is_file() and _bytes_of(sent) != _bytes_of(folder / TIMESTAMP_FILE):
            return False
        return all((folder / f"{name}.ipynb").exists() for name in notebooks)

    def _source_was_edited(self, week: WeekLedger) -> bool:
        last = week.facts.last(Outline)
        return not last or last.sources != self.ledger.sources(self.name).everything

    def _record_bundle(self) -> Bundle:
        from .bundling.make import make_bundle  # nbgrader is slow to load, and a rerun needs none

        bundle = make_bundle(self.course, self.name)
        with self.ledger.week(self.name) as week:
            week.add_bundle(bundle)
            bundle.asked_for_one = week.asked_for_one()
        self.changes += week.changes
        return bundle

    def _grade(self, bundle: Bundle, students: list[str]) -> None:
        finished: list[Graded] = []
        stored = time.monotonic()
        with running(self.course, bundle, students, self.options) as results:
            for graded in results:
                finished.append(graded)
                self.summary.back_ends.add(graded.result.isolation)
                self.summary.passed_over |= graded.passed_over
                if time.monotonic() - stored > SECONDS_BETWEEN_COMMITS:
                    self._store(finished)
                    finished, stored = [], time.monotonic()
            self._store(finished)

    def _store(self, finished: list["Graded"]) -> None:
        """Formgrader never has a notebook beside the rows of another answer, even after a kill."""
        folders = {
            g.student: self.course.path("autograded", self.name, g.student) for g in finished
        }
        for folder in folders.values():
            for old in [*folder.glob("*.ipynb"), *folder.glob("attached/*")]:
                old.unlink()
        with self.ledger.week(self.name, list(folders)) as week:
            for graded in finished:
                graded.result.grader = self.grader
                week.add_result(graded.student, graded.result)
        self.changes += week.changes
        for graded in finished:
            notebooks_last = sorted(graded.files, key=lambda name: name.endswith(".ipynb"))
            for name in notebooks_last:
                files.write(folders[graded.student] / name, graded.files[name])
        self.summary.graded += len(finished)


@contextlib.contextmanager
def running(
    course: Course, bundle: Bundle, students: list[str], options: Options
) -> Iterator[Iterable["Graded"]]:
    """These students' results as they finish, from the pool that the options ask for."""
    from .grade.cluster import cluster_pool
    from .grade.pool import grade_all, local_pool

    isolation, url = Isolation(options.isolation, _private(course)), options.scheduler
    jobs = min(options.jobs or cores(), len(students))
    paths = {student: course.path("submitted", bundle.week, student) for student in students}
    submissions = ((student, take_in(path)[0]) for student, path in paths.items())
    title = f"{'Finding hints for' if bundle.locates else 'Grading'} {bundle.week}"
    made = cluster_pool(bundle, isolation, url) if url else local_pool(bundle, isolation, jobs)
    with made as pool:
        results = grade_all(pool, submissions)
        yield tqdm(results, title, len(students), unit="notebook", leave=False, delay=0.5)


def _bytes_of(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _private(course: Course) -> tuple[Path, ...]:
    """What students' code must not read. Settings can move any of it out of the course."""
    from nbgrader.exchange.default import Exchange

    named = [course.settings[f"{step}_directory"] for step in STEPS]
    named += ["source", course.db_url.removeprefix("sqlite:///")]
    paths = [course.home, course.root, Path(Exchange(config=course.config).root)]
    paths += [course.root / name for name in named]
    return tuple(sorted({path.resolve() for path in paths}))
