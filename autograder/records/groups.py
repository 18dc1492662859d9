"""Who works with whom in a week. Someone who works alone is a group of one."""

from collections import defaultdict
from collections.abc import Mapping

from .facts import Mark
from .week_facts import Facts


class Groups:
    """Those in the syllabus, and for anyone else the one in whose name their work was sent."""

    def __init__(self, listed: list[list[str]], facts: Facts, submissions: Mapping[str, str]):
        self.facts, self.submissions = facts, submissions
        self._of: dict[str, list[str]] = {}
        for group in listed:
            self._of |= dict.fromkeys(group, sorted(group))
        senders = defaultdict(list)
        for student, submission in sorted(submissions.items()):
            sent_by = [seen.group for seen in facts.sightings(student, submission) if seen.group]
            if sent_by and student not in self._of:
                senders[sent_by[-1], submission].append(student)
        for group in senders.values():
            self._of |= dict.fromkeys(group, group)

    def members(self, student: str) -> list[str]:
        return self._of.get(student) or [student]

    def all(self) -> list[list[str]]:
        """Each group once, without those who work alone."""
        return [group for student, group in self._of.items() if student == group[0]]

    def authors(self, student: str) -> list[str]:
        """Whose folders are graded: for each different submission, the first member who has it."""
        found: dict[str, str] = {}
        for member in self.members(student):
            if member in self.submissions:
                found.setdefault(self.submissions[member], member)
        return list(found.values())

    def submission(self, student: str) -> str | None:
        """The work that counts for this student."""
        authors = self.authors(student)
        return self.submissions[authors[0]] if authors else None

    def marks(self, student: str) -> list[Mark]:
        """Oldest first. A mark on a group's answer counts, whichever member handed it in."""
        members = self.members(student)
        marks = []
        for member in members:
            marks += self.facts.of(Mark, member)
        return sorted(marks, key=lambda mark: mark.id)
