"""What was sent to Canvas. Each change is recorded before it goes, and again when it is seen there.

That is how a later run tells its own grades from those that a person typed, whenever this one ends.
"""

import re
from dataclasses import replace
from pathlib import Path

from .. import files
from ..ledger.ledger import Ledger
from ..records import log, store
from ..records.facts import EXCUSED, CanvasGrade, SentToCanvas
from ..records.log import Change
from .replies import Assignment, Submission

FEEDBACK_NAME = re.compile(r".*-feedback-[0-9a-f]{8}")


def feedback_name(week: str, page: Path) -> str:
    """It says which page this is, so that Canvas's own comments tell whether it has been sent."""
    return f"{week}-feedback-{files.digest(page.read_bytes())[:8]}"


def last_feedback(submission: Submission) -> str:
    """The name of the newest page of ours among its comments, or nothing."""
    for comment in sorted(submission.submission_comments, key=lambda comment: -comment.id):
        for file in comment.attachments:
            if match := FEEDBACK_NAME.match(file.display_name):  # Canvas may add to a name
                return match[0]
    return ""


class Record:
    """Of one assignment. `name` is its week's, or the term's title."""

    def __init__(self, ledger: Ledger, name: str, assignment: Assignment) -> None:
        self.ledger, self.name, self.assignment = ledger, name, assignment
        with ledger.transaction():
            self.facts = store.read_facts(ledger.db, name, None)

    def _since_confirmed(self, student: str) -> list[SentToCanvas]:
        """The last change that was seen in Canvas, and those that may have reached it since."""
        found: list[SentToCanvas] = []
        for sent in self.facts.of(SentToCanvas, student):
            if sent.assignment != self.assignment.id:
                continue
            if sent.is_confirmed:
                found.clear()
            found.append(sent)
        return found

    def is_ours(self, student: str, grade: CanvasGrade) -> bool:
        return any(sent.grade == grade for sent in self._since_confirmed(student))

    def is_a_persons(self, student: str, submission: Submission) -> bool:
        """Whether someone set or cleared this grade in Canvas. Its missing policy is nobody."""
        if self.is_ours(student, submission.grade):
            return False
        if submission.grade is None:
            return any(sent.is_confirmed for sent in self._since_confirmed(student))
        return submission.grade == EXCUSED or (submission.grader_id or 0) > 0

    def add(self, sent: SentToCanvas) -> None:
        sent = replace(sent, id=0, time=self.ledger.timestamp, assignment=self.assignment.id)
        with self.ledger.transaction():
            store.add_fact(self.ledger.db, self.name, sent)
        self.facts.add(sent)

    def confirm(self, submissions: dict[str, Submission]) -> None:
        """Log each change that Canvas now holds, also those of a run that was cut short."""
        ledger, changes = self.ledger, []
        with ledger.transaction():
            for student, submission in submissions.items():
                waiting = [sent for sent in self._since_confirmed(student) if not sent.is_confirmed]
                if waiting and holds(submission, waiting[-1]):
                    self.add(replace(waiting[-1], is_confirmed=True))
                    changes.append(self._change(waiting[0].before, waiting[-1]))
            log.add_changes(ledger.db, self.name, changes, ledger.now, ledger.who)

    def _change(self, before: CanvasGrade, sent: SentToCanvas) -> Change:
        reason = f"sent to {self.assignment.title}"
        if sent.grade == EXCUSED:
            reason += " as excused"
        if sent.feedback:
            reason += ", with feedback"
        return Change(sent.student, "Canvas", _score(before), _score(sent.grade), reason)


def holds(submission: Submission, sent: SentToCanvas) -> bool:
    """Whether Canvas has a change as it was sent."""
    if sent.seconds_late == 0 and submission.points_deducted:
        return False
    return submission.grade == sent.grade and sent.feedback in ("", last_feedback(submission))


def _score(grade: CanvasGrade) -> float | None:
    return None if isinstance(grade, str) else grade
