"""What sending would change in one of Canvas's assignments, and whom it would leave out."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from ..records.facts import EXCUSED, CanvasGrade, SentToCanvas
from ..rounding import points_text
from .record import Record, feedback_name, last_feedback
from .replies import Assignment, Submission

NAMES_LISTED = 40
GROUP_DIFFERS = (
    "Canvas gives a group one grade, and its members' totals differ or are not all ready. "
    'Tick "Assign grades to each student individually" in the assignment'
)


def grade_text(grade: CanvasGrade) -> str:
    if grade is None:
        return "none"
    return grade if isinstance(grade, str) else points_text(grade)


@dataclass
class Plan:
    name: str  # the week's, or the term's title
    assignment: Assignment  # its id is 0 if it has yet to be made
    record: Record = field(compare=False)
    submissions: dict[str, Submission] = field(compare=False)  # by student
    grades: dict[str, CanvasGrade] = field(default_factory=dict)  # that Canvas should hold
    pages: dict[str, Path] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)  # and why
    changes: list[SentToCanvas] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def leave_out(self, student: str, why: str) -> None:
        self.grades.pop(student, None)
        self.left_out[student] = why

    def keep_peoples_grades(self) -> None:
        """Leave out each student whose grade someone has set in Canvas."""
        for student, grade in list(self.grades.items()):
            there = self.submissions[student]
            if there.grade != grade and self.record.is_a_persons(student, there):
                self.leave_out(
                    student,
                    f"someone set {grade_text(there.grade)} in Canvas, where we have "
                    f"{grade_text(grade)}. Adopt it with `losslab mark`, or add --overwrite",
                )

    def keep_groups_whole(self, groups: list[list[int]]) -> None:
        """One member's grade reaches them all, except those who are excused."""
        students = {there.user_id: student for student, there in self.submissions.items()}
        for users in groups:
            members = [students[user] for user in users if user in students]
            members = [student for student in members if not self._stays_excused(student)]
            outcomes = {self.grades.get(student, "left out") for student in members}
            if len(outcomes) > 1:
                for student in self.grades.keys() & members:
                    self.leave_out(student, GROUP_DIFFERS)

    def _stays_excused(self, student: str) -> bool:
        return self.grades.get(student, self.submissions[student].grade) == EXCUSED

    def find_changes(self, seconds_late: dict[str, int]) -> None:
        """`seconds_late` has those whose lateness Canvas should count differently."""
        for student, grade in sorted(self.grades.items()):
            there = self.submissions[student]
            change = SentToCanvas(student=student, before=there.grade, grade=grade)
            change.seconds_late = seconds_late.get(student)
            if student in self.pages:
                name = feedback_name(self.name, self.pages[student])
                if name != last_feedback(there):
                    change.feedback = name
            if grade != there.grade or change.feedback or change.seconds_late is not None:
                self.changes.append(change)

    @property
    def headline(self) -> str:
        points = points_text(self.assignment.points_possible or 0)
        counts = (
            f"{len(self.changes)} to change, {len(self.grades) - len(self.changes)} unchanged, "
            f"{len(self.left_out)} left out"
        )
        return f"{self.name} to {self.assignment.title}, out of {points}: {counts}."

    @property
    def lines(self) -> list[str]:
        by_cause = defaultdict(list)
        for student, why in sorted(self.left_out.items()):
            by_cause[why].append(student)
        lines = [_line(change) for change in self.changes]
        for why, students in by_cause.items():
            who = ", ".join(students)
            if len(students) > NAMES_LISTED:
                who = f"{len(students)} students"
            lines.append(f"Left out: {who}: {why}.")
        return lines + self.notes


def _line(change: SentToCanvas) -> str:
    parts = [f"{grade_text(change.before)} -> {grade_text(change.grade)}"]
    if change.before == change.grade:
        parts = [f"stays {grade_text(change.grade)}"]
    if change.feedback:
        parts.append("new feedback")
    if change.seconds_late is not None:
        parts.append(f"Canvas's late deduction {'on' if change.seconds_late else 'off'}")
    return f"{change.student}: {', '.join(parts)}"
