"""Find the later hints of a class's wrong functions, when feedback or `--json` asks for them.

The search takes longer than grading, and changes no score. So it is a run of its own, and what it
finds is kept beside each autograded notebook, and not in the gradebook.
"""

import contextlib
import dataclasses
import json
from pathlib import Path

from . import engine, files
from .course.folder import Course
from .course.outline import Kind
from .grade.result import LaterHints, Result, Status
from .grade.version import kit_version
from .records.standing import Standing
from .sandbox.backends import NoIsolation

SEARCHED = (Status.WRONG, Status.CRASHED)
Found = dict[str, LaterHints]  # by exercise


def later_hints(
    course: Course, week: str, standings: list[Standing], options: engine.Options
) -> dict[str, Found]:
    """By student. An exam has none, and no code runs unisolated unless the options say so."""
    if not course.has_syllabus or not course.syllabus.entry(week).diagnoses:
        return {}
    results = {s.author: s.result for s in standings if s.result and _has_a_wrong_function(s)}
    paths = {student: _kept_at(course, week, student, results[student]) for student in results}
    waiting = [student for student, path in paths.items() if not path.exists()]
    if waiting:
        from .bundling.make import make_bundle

        bundle = dataclasses.replace(make_bundle(course, week), locates=True)
        with (
            contextlib.suppress(NoIsolation),
            engine.running(course, bundle, waiting, options) as searched,
        ):
            for graded in searched:
                _keep(graded.later_hints, paths[graded.student])
    found = {author: _read(path) for author, path in paths.items() if path.exists()}
    return {s.student: found[s.author] for s in standings if s.author in found}


def _has_a_wrong_function(standing: Standing) -> bool:
    return standing.is_current and any(
        score.item.kind is Kind.FUNCTION and score.result.status in SEARCHED
        for score in standing.scores
    )


def _kept_at(course: Course, week: str, student: str, result: Result) -> Path:
    about = files.digest(result.submission, result.bundle, kit_version())[:16]
    return course.path("autograded", week, student) / f"hints-{about}.json"


def _keep(found: Found, path: Path) -> None:
    for old in path.parent.glob("hints-*.json"):
        old.unlink(missing_ok=True)
    files.write(path, json.dumps(found, default=dataclasses.asdict))


def _read(path: Path) -> Found:
    return {name: LaterHints(**hints) for name, hints in json.loads(path.read_bytes()).items()}
