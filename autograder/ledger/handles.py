"""A handle is an id by which another system knows a student, such as a login or an address."""

import re
from collections import defaultdict

from ..lms.person import Person, as_id, without_accents

LOGIN, EMAIL, CANVAS = "login", "email", "canvas"
LASTING = (LOGIN, EMAIL, CANVAS)  # Moodle's number for a participant holds for one assignment
Handle = tuple[str, str]  # a kind of id, and its value


def participant_kind(week: str) -> str:
    return f"moodle {week}"


def handles_of(person: Person) -> list[Handle]:
    """The lasting ones."""
    found = [(CANVAS, person.canvas)] if person.canvas else []
    for value in [person.login, *person.other_ids, person.email]:
        if value:
            kind = EMAIL if "@" in value else LOGIN
            found.append((kind, value.casefold()))
    return found


def id_from_name(name: str) -> str:
    return as_id(re.sub(r"\W+", "-", without_accents(name)))


class Index:
    """Students by their handles and names."""

    def __init__(self, students: dict[str, Person], stored: dict[Handle, str]) -> None:
        self.owner: dict[Handle, str] = {}
        self.handles: dict[str, set[Handle]] = defaultdict(set)
        self.by_name: dict[str, set[str]] = defaultdict(set)
        self.by_mailbox: dict[str, set[str]] = defaultdict(set)  # the part before the @
        for student, person in students.items():
            self.add_handles(student, handles_of(person))
            self.add_name(student, person)
        for handle, student in stored.items():
            if student in students:
                self.add_handles(student, [handle])
        for student, person in students.items():
            if self._is_a_handle_too(student, person):
                free = [
                    handle for handle in handles_of(Person(student)) if handle not in self.owner
                ]
                self.add_handles(student, free)

    def _is_a_handle_too(self, student: str, person: Person) -> bool:
        """A student's id is, unless we made it from their name or from another handle."""
        if re.sub(r"-\d+$", "", student) == id_from_name(person.name):
            return False
        return all(as_id(value) != student.casefold() for _, value in self.handles[student])

    def add_handles(self, student: str, handles: list[Handle]) -> None:
        for handle in handles:
            self.owner[handle] = student
            self.handles[student].add(handle)
            kind, value = handle
            if kind == EMAIL:
                self.by_mailbox[value.partition("@")[0]].add(student)

    def add_name(self, student: str, person: Person) -> None:
        for spelling in person.spellings:
            self.by_name[spelling].add(student)

    def forget_name(self, student: str) -> None:
        for students in [*self.by_name.values(), *self.by_mailbox.values()]:
            students.discard(student)

    def values(self, student: str, wanted: str) -> list[str]:
        """A student's handles of one kind."""
        return sorted(value for kind, value in self.handles[student] if kind == wanted)
