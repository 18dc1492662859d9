"""Every request that is made of Canvas. One goes at a time, which Canvas seldom throttles."""

from pathlib import Path
from typing import Any, TypeVar

from canvasapi.exceptions import ResourceDoesNotExist
from canvasapi.paginated_list import PaginatedList
from canvasapi.upload import Uploader
from canvasapi.util import combine_kwargs
from pydantic import BaseModel

from .address import Address
from .connection import Refused, connect, fetch, trying_to
from .replies import Assignment, Attachment, Group, Submission, User

Reply = TypeVar("Reply", bound=BaseModel)


class Api:
    def __init__(self, address: Address) -> None:
        self.requester = connect(address.site)
        self.course = f"courses/{address.course}"

    def _list(self, kind: type[Reply], path: str, **options: Any) -> list[Reply]:
        """Every page of a list."""

        def read(_: Any, fields: dict[str, Any]) -> Reply:
            return kind.model_validate(fields)

        query = combine_kwargs(**options)
        return list(PaginatedList(read, self.requester, "GET", path, _kwargs=query))

    def _request(self, method: str, path: str, **fields: Any) -> Any:
        return self.requester.request(method, path, _kwargs=combine_kwargs(**fields)).json()

    def _submissions_of(self, assignment: Assignment) -> str:
        return f"{self.course}/assignments/{assignment.id}/submissions"

    def assignments(self) -> list[Assignment]:
        with trying_to(f"list the assignments of {self.course}"):
            path = f"{self.course}/assignments"
            return self._list(Assignment, path, override_assignment_dates=False)

    def students(self) -> list[User]:
        """Without the test student, and those who have left."""
        who = {"enrollment_type": ["student"], "enrollment_state": ["active", "invited"]}
        with trying_to("list the class"):
            return self._list(User, f"{self.course}/users", include=["email"], **who)

    def submissions(self, assignment: Assignment) -> dict[int, Submission]:
        """By user. Everyone who was given the assignment has one."""
        include = ["submission_history", "submission_comments", "group"]
        with trying_to(f'list the submissions to "{assignment.name}"'):
            found = self._list(Submission, self._submissions_of(assignment), include=include)
        return {submission.user_id: submission for submission in found}

    def groups(self, assignment: Assignment) -> dict[int, list[int]]:
        """Each group's users, as they are today."""
        if not assignment.group_category_id:
            return {}
        members = {}
        with trying_to(f'list the groups of "{assignment.name}"'):
            path = f"group_categories/{assignment.group_category_id}/groups"
            for group in self._list(Group, path):
                users = self._list(User, f"groups/{group.id}/users")
                members[group.id or 0] = [user.id for user in users]
        return members

    def deducts_for_lateness(self) -> bool:
        with trying_to("show the course's late policy"):
            try:
                reply = self._request("GET", f"{self.course}/late_policy")
            except ResourceDoesNotExist:
                return False
        return bool(reply["late_policy"]["late_submission_deduction_enabled"])

    def download(self, file: Attachment) -> bytes:
        refusal = Refused(f"Canvas did not hand over the whole of {file.display_name}")
        if not file.url:
            raise refusal
        with trying_to(f"download {file.display_name}"):
            data = fetch(self.requester, file.url)
        if data is None:
            raise refusal
        if file.size is not None and file.size != len(data):  # such as a page that says "log in"
            raise refusal
        return data

    def upload(self, assignment: Assignment, user: int, file: Path) -> int:
        """Returns the id by which a comment can carry the file. Until then, nobody sees it."""
        path = f"{self._submissions_of(assignment)}/{user}/comments/files"
        with trying_to("store the feedback"):
            _, stored = Uploader(self.requester, path, file).start()
            return Attachment.model_validate(stored).id

    def update(self, assignment: Assignment, user: int, **fields: Any) -> None:
        """Set a submission's grade, add a comment, or both."""
        with trying_to("store the grade"):
            self._request("PUT", f"{self._submissions_of(assignment)}/{user}", **fields)

    def create_assignment(self, name: str, points: float) -> Assignment:
        """One that takes no work, and does not count in Canvas's own final grade."""
        fields = {"name": name, "points_possible": points, "submission_types": ["none"]}
        fields |= {"omit_from_final_grade": True, "published": True}
        with trying_to(f'create "{name}"'):
            reply = self._request("POST", f"{self.course}/assignments", assignment=fields)
            return Assignment.model_validate(reply)
