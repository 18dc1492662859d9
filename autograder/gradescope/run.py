"""Grade the upload in Gradescope's folder: `python -m autograder.gradescope.run FOLDER`."""

import json
import pickle
import sys
from pathlib import Path
from typing import Any

from .. import files
from ..course.submitted import take_in
from ..grade.result import ItemResult, Status
from ..grade.submission import close_grader, grade_submission
from ..problem import Problem
from ..sandbox.backends import BEST, Isolation
from ..sandbox.process import STOPPED
from .hints import find_hints, notes_on_files
from .job import JOB_FILE, Job
from .results import Results


def _read_job(folder: Path) -> Job:
    return pickle.loads((folder / "source" / JOB_FILE).read_bytes())


def _isolation(folder: Path) -> Isolation:
    return Isolation(BEST, private=(folder.resolve(),))


def rehearse(folder: Path) -> None:
    """Before it looks at any work, the grader proves its isolation and runs the solutions."""
    graded = grade_submission(_read_job(folder).bundle, {}, "", _isolation(folder))
    print(f"The solutions pass, with isolation by `{graded.result.isolation}`.")


def grade_upload(folder: Path) -> None:
    job, isolation = _read_job(folder), _isolation(folder)
    metadata = json.loads((folder / "submission_metadata.json").read_bytes())
    student = job.author(metadata.get("users") or [])
    submitted, _ = take_in(folder / "submission")
    result = grade_submission(job.bundle, submitted, student, isolation).result
    print(f"Graded as {student!r}, with isolation by `{result.isolation}`.")
    for key, item in result.items.items():
        _hold_if_killed(item)
        if item.status is Status.HELD:
            print(f"Held {key}: {item.message}")
    results = Results(job, student, result, notes_on_files(job.bundle, submitted))
    _write(folder, results.as_json({}))  # these stand, even if there is no time left for hints
    if results.wants_hints:
        _write(folder, results.as_json(find_hints(job.bundle, submitted, isolation)))


def _hold_if_killed(item: ItemResult) -> None:
    """The container has less memory than an answer may use, and its end leaves no trace."""
    if item.status is Status.CRASHED and item.message == f"{STOPPED}.":
        item.status = Status.HELD
        item.message = f"{STOPPED}, perhaps for want of memory; raise that limit, or give a score"


def _write(folder: Path, results: dict[str, Any]) -> None:
    files.write(folder / "results" / "results.json", json.dumps(results, indent=1))


def main(folder: str, *options: str) -> None:
    step = rehearse if "--rehearse" in options else grade_upload
    try:
        step(Path(folder))
    except Problem as problem:
        sys.exit(str(problem))
    finally:
        close_grader()


if __name__ == "__main__":
    main(*sys.argv[1:])
