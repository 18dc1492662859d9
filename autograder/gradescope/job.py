"""What the zip knows of the course: one week's bundle, its points, and who is who."""

from dataclasses import dataclass
from typing import Any

from ..grade.bundle import Bundle
from ..lms.person import as_id
from ..records.terms import Terms

JOB_FILE = "job.pickle"  # read only by the copy of the kit that wrote it


@dataclass
class Job:
    bundle: Bundle
    terms: Terms  # points and void items. It has no dates, so no late penalty is taken
    is_exam: bool
    students: dict[str, str]  # ids, by address and student number in lower case

    def author(self, users: list[dict[str, Any]]) -> str:
        """The id that seeds the hidden inputs, as it will once this work is collected."""
        return min(map(self._student, users), default="")

    def _student(self, user: dict[str, Any]) -> str:
        email = str(user.get("email") or "").strip().casefold()
        number = str(user.get("sid") or "").strip().casefold()
        return self.students.get(email) or self.students.get(number) or as_id(email)
