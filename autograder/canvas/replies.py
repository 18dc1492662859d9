"""The parts of Canvas's replies that are used, under Canvas's own names."""

from datetime import datetime

from pydantic import BaseModel

from .. import dates
from ..lms.person import Person, named
from ..records.facts import EXCUSED, CanvasGrade
from ..rounding import rounded


class User(BaseModel):
    id: int
    sortable_name: str = ""
    # Canvas leaves these out for staff who may not see them.
    login_id: str | None = None
    sis_user_id: str | None = None
    email: str | None = None

    def as_person(self) -> Person:
        """As the same student's row in the gradebook's CSV is read."""
        person = named(self.sortable_name)
        person.take_ids([self.login_id, self.sis_user_id])
        person.canvas, person.email = str(self.id), (self.email or "").lower()
        return person


class Assignment(BaseModel):
    id: int
    name: str
    points_possible: float | None = None
    grading_type: str = "points"
    due_at: datetime | None = None
    published: bool = True
    post_manually: bool = False
    group_category_id: int | None = None
    grade_group_students_individually: bool = False

    @property
    def title(self) -> str:
        return f'Canvas\'s "{self.name}"'


class Attachment(BaseModel):
    id: int
    display_name: str
    size: int | None = None
    url: str = ""


class Group(BaseModel):
    id: int | None = None


class Attempt(BaseModel):
    attempt: int | None = None
    submitted_at: datetime | None = None
    submission_type: str | None = None
    attachments: list[Attachment] = []
    body: str | None = None
    url: str | None = None
    group: Group = Group()

    @property
    def files(self) -> list[Attachment]:
        """A link comes with a picture of its page, which is not the student's work."""
        return self.attachments if self.submission_type == "online_upload" else []

    @property
    def upload(self) -> int:
        """As `Arrival.upload` has it."""
        return max((file.id for file in self.files), default=0)

    @property
    def handed_in(self) -> str:
        return dates.to_record(self.submitted_at) if self.submitted_at else ""


class Comment(BaseModel):
    id: int
    attachments: list[Attachment] = []


class Submission(Attempt):
    """A student's place in an assignment, with or without work, and their latest attempt."""

    user_id: int
    submission_history: list[Attempt] = []
    submission_comments: list[Comment] = []
    cached_due_date: datetime | None = None  # after overrides for a student, group or section
    entered_score: float | None = None  # before Canvas's late policy
    points_deducted: float | None = None
    excused: bool | None = None
    grader_id: int | None = None  # a person's is above 0
    late: bool = False
    seconds_late: float = 0
    late_policy_status: str | None = None

    @property
    def attempts(self) -> list[Attempt]:
        """Oldest first."""
        by_time = {attempt.handed_in: attempt for attempt in (*self.submission_history, self)}
        return [by_time[time] for time in sorted(by_time) if time]

    @property
    def grade(self) -> CanvasGrade:
        if self.excused:
            return EXCUSED
        return None if self.entered_score is None else rounded(self.entered_score)

    @property
    def seconds_past_due(self) -> int:
        """By the dates, whatever `seconds_late` has been set to."""
        if not (self.submitted_at and self.cached_due_date):
            return 0
        return max(0, int((self.submitted_at - self.cached_due_date).total_seconds()))


def by_student(by_user: dict[int, Submission], users: dict[str, int]) -> dict[str, Submission]:
    """`users` has Canvas's id for each student. Those who have no submission are left out."""
    return {student: by_user[user] for student, user in users.items() if user in by_user}
