"""nbgrader's exchange, with three steps changed. Its commands and Formgrader's buttons use these classes too."""

import logging
import os
import tempfile
from pathlib import Path
from typing import Any, TypeVar

from nbgrader.exchange import ExchangeError, default

from . import files
from .collect.deliver import Collected, deliver
from .course.folder import Course
from .course.receipt import Receipt
from .problem import Problem
from .release.handouts import checked_handout


class Release(default.ExchangeReleaseAssignment):
    """Releases the built week together with its copy of the student package."""

    def copy_files(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            files.fill(Path(folder), checked_handout(Course(Path(self.coursedir.root)), self.coursedir.assignment_id))
            self.src_path = folder
            super().copy_files()


class Collect(default.ExchangeCollect):
    """Keeps an earlier submission, and follows no link that a student planted."""

    def copy_files(self) -> None:
        course, self.collected = Course(Path(self.coursedir.root)), Collected()
        with course.lock():
            for record in sorted(self.src_records, key=lambda record: record["username"]):
                folder, student = Path(self.inbound_path, record["filename"]), record["username"]
                paths = files.listing(folder)
                if (
                    files.is_clutter(student)
                    or sum(p.stat().st_size for p in paths.values()) > 1000 * self.coursedir.max_dir_size
                ):
                    self.collected.unmatched[str(folder)] = "it is too large, or has no usable name"
                    continue
                work = {name: path.read_bytes() for name, path in paths.items() if not name.startswith("losslab/")}
                if folder.stat().st_uid != os.getuid() and _owner(folder) != student:
                    self.collected.notes.append(f"{student}: this was put in the exchange by {_owner(folder)}.")
                deliver(course, self.coursedir.assignment_id, student, work, Receipt("exchange"), self.collected)
        for note in self.collected.notes:
            self.log.warning(note)
        self.log.info(
            "Collected %d new and %d changed submissions", len(self.collected.new), len(self.collected.replaced)
        )


def _owner(folder: Path) -> str:
    try:
        return folder.owner()
    except KeyError:
        return "an unknown user"


class ReleaseFeedback(default.ExchangeReleaseFeedback):
    """Passes over work that did not come through the exchange, where nbgrader would crash."""

    src_path: str

    def copy_files(self) -> None:
        self.released = 0
        pattern = Path(self.src_path).relative_to(self.coursedir.root)
        for secret in sorted(Path(self.coursedir.root).glob(f"{pattern}/submission_secret.txt")):
            if secret.with_name("timestamp.txt").exists():
                self.src_path = str(secret.parent)
                super().copy_files()
                self.released += 1


Step = TypeVar("Step", bound=default.Exchange)


def run(step: type[Step], course: Course, week: str, student: str | None = None, **settings: Any) -> Step:
    """Take one of the steps above. The result has what it did."""
    course.settings.assignment_id, course.settings.student_id = week, student or "*"
    quiet = logging.Logger("exchange", logging.CRITICAL + 1)
    action = step(coursedir=course.settings, config=course.config, log=quiet, **settings)
    try:
        action.start()
    except ExchangeError as error:
        advice = f"Release {week} there first, or use a zip or folder."
        raise Problem(f"nbgrader's exchange cannot be used ({error}). {advice}") from None
    return action
