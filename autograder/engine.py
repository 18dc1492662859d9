"""Grade what is new or stale in a class. This process is the only one that writes."""

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from nbformat.v4 import new_notebook
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import Connection
from tqdm import tqdm

from . import files
from .course.folder import Course
from .course.receipt import read_timestamp
from .grade.assignment import Prepared, prepare
from .grade.cluster import cluster_pool
from .grade.model import Held, Result
from .grade.submission import Graded
from .grade.worker import Pool, grade_all, local_pool
from .problem import Problem
from .records import results, tables
from .records.results import Change
from .records.structure import Structure, synchronise
from .sandbox.launch import why_no_isolation

COMMIT_SECONDS = 1.0


@dataclass
class Summary:
    results: dict[str, Result] = field(default_factory=dict)
    graded: int = 0
    changes: list[Change] = field(default_factory=list)


def grade(
    course: Course,
    week: str,
    student: str | None = None,
    jobs: int | None = None,
    isolated: bool = True,
    force: bool = False,
    scheduler: str | None = None,
) -> Summary:
    if scheduler and not isolated:
        raise Problem("Workers always isolate students' code. Leave out --no-isolation or --scheduler.")
    if isolated and not scheduler and (why := why_no_isolation()):
        raise Problem(
            f"This system cannot isolate students' code: {why}. Grade on Linux, in WSL 2 or in a Linux virtual "
            "machine; or add --no-isolation, which lets their code do anything that you can."
        )
    with course.lock():
        prepared, students = prepare(course, week, isolated), course.students(week)
        if student is not None:
            if student not in students:
                raise Problem(
                    f"{course.path('submitted', week, student)} does not exist. Check the id, or collect first."
                )
            students = [student]
        if not students:
            raise Problem(f"Nobody has handed in {week} yet. Run `losslab collect {week}` first.")
        summary = Summary()
        with tables.connect(course) as db:
            structure = synchronise(db, course, week, prepared.notebooks)
            known = {} if force else results.fingerprints(db, structure)
            if stale := list(_stale(course, prepared, students, known)):
                job, jobs = prepared.assignment, min(jobs or _cores(), len(stale))
                with cluster_pool(job, scheduler) if scheduler else local_pool(job, jobs) as pool:
                    _grade(course, db, prepared, structure, stale, pool, summary)
            everyone = results.marked_results(db, week)
            summary.results = {name: everyone[name] for name in students if name in everyone}
        if not course.declared:
            _stock_late_penalties(course, prepared, students)
    return summary


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _stale(course: Course, prepared: Prepared, students: list[str], known: dict[str, str]) -> Iterator[str]:
    for student in students:
        folder = course.path("autograded", prepared.assignment.name, student)
        same_method = known.get(student, "").startswith(prepared.method)  # if not, the work need not be read
        usable = same_method and all((folder / f"{name}.ipynb").exists() for name in prepared.notebooks)
        if not usable or known[student] != prepared.method + prepared.read(course, student)[1]:
            yield student


def _grade(
    course: Course,
    db: Connection,
    prepared: Prepared,
    structure: Structure,
    stale: list[str],
    pool: Pool,
    summary: Summary,
) -> None:
    read: dict[str, str] = {}

    def submissions() -> Iterator[tuple[str, dict[str, bytes] | Held]]:
        for student in stale:
            submitted, read[student] = prepared.read(course, student)
            yield student, submitted

    finished: list[Graded] = []

    def store() -> None:
        """In one short transaction, so that Formgrader can go on saving marks while a class is graded."""
        for graded in finished:
            folder = course.path("autograded", structure.week, graded.result.student)
            for name, data in graded.files.items():
                files.write(folder / name, data)
        for graded in finished:
            timestamp = read_timestamp(graded.files.get("timestamp.txt", b""))
            summary.changes += results.record(db, structure, graded.result, timestamp, prepared.method)
        db.commit()
        summary.graded += len(finished)
        finished.clear()

    stored = time.monotonic()
    progress = tqdm(
        grade_all(pool, submissions()),
        f"Grading {structure.week}",
        len(stale),
        unit="notebook",
        leave=False,
        delay=0.5,
    )
    for graded in progress:
        graded.result.submission, graded.result.assignment = read[graded.result.student], prepared.fingerprint
        finished.append(graded)
        if time.monotonic() - stored > COMMIT_SECONDS:
            store()
            stored = time.monotonic()
    store()


def _stock_late_penalties(course: Course, prepared: Prepared, students: list[str]) -> None:
    """A plain course keeps the late policy that it has set up in nbgrader."""
    if course.config.LateSubmissionPlugin or course.config.AssignLatePenalties:
        step = AssignLatePenalties(config=course.config)
        for student in students:
            for name in prepared.notebooks:
                about = {"notebook": name, "assignment": prepared.assignment.name, "student": student}
                step.preprocess(new_notebook(), {"nbgrader": {**about, "db_url": course.settings.db_url}})
