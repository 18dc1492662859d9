"""What most commands begin with, and how they word things."""

import atexit
import contextlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..course.folder import Course
    from ..ledger.ledger import Ledger

_shared: set[Path] = set()


def this_course(week: str | None = None) -> "Course":
    from ..course.folder import Course

    course = Course.find()
    if course.settings["groupshared"] and course.root not in _shared:
        # First what was made by hand or by a killed command, and last what a library writes.
        _shared.add(course.root)
        course.share_with_staff()
        atexit.register(course.share_with_staff)
    if week is not None:
        course.require(week)
    return course


@contextlib.contextmanager
def its_ledger(week: str | None = None) -> Iterator["Ledger"]:
    from ..ledger.ledger import open_ledger

    with open_ledger(this_course(week)) as ledger:
        yield ledger


def dated_course(week: str | None = None) -> "Course":
    """With the dates that students were given, which only the gradebook knows."""
    course = this_course(week)
    if not course.syllabus.start:
        return course
    with its_ledger(week) as ledger:
        return ledger.course


def near(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def with_notes(headline: str, notes: Iterable[str]) -> str:
    return "\n  ".join([headline, *notes])
