"""nbgrader's exchange, with three steps changed. Its commands and Formgrader use these too."""

import logging
import tempfile
from pathlib import Path
from typing import Any, TypeVar

from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import ExchangeError, default

from .. import files
from ..collect.deliver import Delivery
from ..collect.inbound import Inbound
from ..course.folder import Course
from ..course.submitted import SECRET_FILE, TIMESTAMP_FILE
from ..ledger.ledger import open_ledger
from ..problem import Problem
from ..release.handouts import Outgoing


class Release(default.ExchangeReleaseAssignment):
    """Releases the handout that passes the gate today, with its copy of the student package."""

    def copy_files(self) -> None:
        with open_ledger(Course(Path(self.coursedir.root))) as ledger:
            self.outgoing = Outgoing(ledger)
            handout = self.outgoing.handout(self.coursedir.assignment_id)
        with tempfile.TemporaryDirectory() as folder:
            files.fill(Path(folder), handout)
            self.src_path = folder
            super().copy_files()


class Collect(default.ExchangeCollect):
    """Keeps earlier submissions, and believes neither a folder's links nor its timestamp.txt."""

    def init_src(self) -> None:
        """nbgrader's own stops at the first folder with a strange name."""
        self.inbound_path = Path(self.root, self.coursedir.course_id, "inbound")
        if not self.coursedir.course_id or not self.inbound_path.is_dir():
            self.fail(f"Course not found: {self.inbound_path}")

    def copy_files(self) -> None:
        with open_ledger(Course(Path(self.coursedir.root))) as ledger:
            inbound = Inbound(ledger, self.coursedir.assignment_id, self.inbound_path)
            inbound.student = self.coursedir.student_id or "*"
            inbound.check_owner, inbound.before_duedate = self.check_owner, self.before_duedate
            self.collected = collected = inbound.collect()
        for note in collected.all_notes:
            self.log.warning(note)
        new, changed = collected.count(Delivery.NEW), collected.count(Delivery.RESUBMITTED)
        self.log.info("Collected %d new and %d changed submissions", new, changed)


class ReleaseFeedback(default.ExchangeReleaseFeedback):
    """Passes over work that did not come through the exchange, where nbgrader would crash."""

    src_path: str

    def copy_files(self) -> None:
        self.released = 0
        pattern = Path(self.src_path).relative_to(self.coursedir.root)
        for secret in sorted(Path(self.coursedir.root).glob(f"{pattern}/{SECRET_FILE}")):
            if secret.with_name(TIMESTAMP_FILE).exists():
                self.src_path = str(secret.parent)
                super().copy_files()
                self.released += 1


Step = TypeVar("Step", bound=default.Exchange)


def run(
    step: type[Step], course: Course, week: str, student: str | None = None, **settings: Any
) -> Step:
    """Take one of the steps above. The result has what it did."""
    directory = CourseDirectory(config=course.config, assignment_id=week, student_id=student or "*")
    quiet = logging.Logger("exchange", logging.CRITICAL + 1)
    action = step(coursedir=directory, config=course.config, log=quiet, **settings)
    try:
        action.start()
    except ExchangeError as error:
        advice = f"Release {week} there first, or use a zip or folder."
        raise Problem(f"nbgrader's exchange cannot be used ({error}). {advice}") from None
    return action
