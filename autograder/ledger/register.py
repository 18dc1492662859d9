"""Keep one person one student, and two people two, whichever system or list names them."""

import difflib
import functools

from sqlalchemy import Connection, select

from ..adapter.students import read_students, remove_student, write_student
from ..lms.person import Person, as_id
from ..problem import Problem
from ..records import tables
from .handles import CANVAS, EMAIL, LOGIN, Handle, Index, handles_of, id_from_name, participant_kind
from .identify import Identities, identify


class Register:
    """The gradebook's students, with everyone who has a folder in `submitted/`."""

    def __init__(self, db: Connection, with_folders: set[str]) -> None:
        self.db, self.with_folders = db, with_folders
        self.students = {student: Person() for student in with_folders}
        for row in read_students(db):
            self.students[row.id] = Person(
                first=row.first_name or "",
                last=row.last_name or "",
                email=row.email or "",
                canvas=row.lms_user_id or "",
            )
        self.by_id = {student.casefold(): student for student in self.students}
        self.stored = {(kind, value): who for kind, value, who in db.execute(select(tables.handle))}

    @functools.cached_property
    def index(self) -> Index:
        """Most commands need only names, so this waits until somebody is looked for."""
        return Index(self.students, self.stored)

    def name(self, student: str) -> str:
        return self.students[student].name if student in self.students else ""

    def why_unknown(self, text: str) -> str:
        """For a mistyped id, with the student whose id, address or name is most like it."""
        known = {}
        for (kind, value), student in self.index.owner.items():
            if kind != CANVAS:
                known[value] = student
        for student, person in self.students.items():
            known[person.name.casefold()] = student
            known[student.partition("@")[0].casefold()] = student
        known |= self.by_id
        nearest = difflib.get_close_matches(text.casefold(), known, n=1, cutoff=0.5)
        if not nearest:
            return f"no student has the id {text!r}. `losslab enrol` adds a class list."
        student = known[nearest[0]]
        name = f" ({self.name(student)})" if self.name(student) else ""
        return f"no student has the id {text!r}. The nearest is {student!r}{name}."

    def require(self, student: str) -> None:
        if student not in self.students:
            why = self.why_unknown(student)
            raise Problem(why[0].upper() + why[1:])

    def has_id(self, text: str) -> bool:
        return bool(self.sharing_an_id(Person(login=text)))

    def has_name(self, person: Person) -> bool:
        return any(self.index.by_name.get(spelling) for spelling in person.spellings)

    def by_lasting_id(self) -> dict[str, str]:
        """Students by each address, login and student number, in lower case."""
        owners = self.index.owner.items()
        return {value: student for (kind, value), student in owners if kind in (LOGIN, EMAIL)}

    def canvas_ids(self) -> set[str]:
        return {person.canvas for person in self.students.values()} - {""}

    def participant(self, week: str, number: str) -> str | None:
        """The student whom Moodle gave this number for this week."""
        return self.stored.get((participant_kind(week), number))

    def participant_numbers(self, week: str, student: str) -> list[str]:
        """One, unless the week has come from more than one of Moodle's assignments."""
        return self.index.values(student, participant_kind(week))

    def is_another_assignments(self, week: str, people: list[Person]) -> bool:
        """Whether this week has its students under other participants' numbers than these."""
        if any(self.participant(week, person.participant) for person in people):
            return False
        for person in people:
            for student in self.sharing_an_id(person):
                if self.participant_numbers(week, student):
                    return True
        return False

    def sharing_an_id(self, person: Person) -> list[str]:
        owner = self.index.owner
        found = [owner[handle] for handle in handles_of(person) if handle in owner]
        # A folder's name is the student's id, which may be a login with its odd signs replaced.
        student = self.by_id.get(as_id(person.login).casefold())
        if not found and student:
            logins = set(self.index.values(student, LOGIN))
            if person.login == student or logins <= {student.casefold()}:
                found.append(student)
        return list(dict.fromkeys(found))

    def identify(self, people: list[Person], week: str = "") -> Identities:
        return identify(self, people, week)

    def enrol(self, person: Person, student: str | None, week: str = "") -> str:
        """Add a new student, or fill in what has become known about one."""
        index = self.index  # as it was before this student
        student = student or self._new_id(person)
        known = self.students.setdefault(student, Person())
        if person.first or not known.name:
            known.first, known.last = person.first, person.last
        known.email, known.canvas = person.email or known.email, person.canvas or known.canvas
        details = {"first_name": known.first, "last_name": known.last, "email": known.email}
        write_student(self.db, student, **details, lms_user_id=known.canvas)
        self.by_id[student.casefold()] = student
        index.add_name(student, known)
        handles = handles_of(person)
        if person.participant and week:
            handles.append((participant_kind(week), person.participant))
        self._store(student, handles)
        return student

    def _store(self, student: str, handles: list[Handle]) -> None:
        self.index.add_handles(student, handles)
        for kind, value in handles:
            if self.stored.get((kind, value)) != student:
                self.stored[kind, value] = student
                self.db.execute(tables.handle.delete().filter_by(kind=kind, value=value))
                row = {"kind": kind, "value": value, "student": student}
                self.db.execute(tables.handle.insert(), row)

    def merge(self, student: str, into: str) -> None:
        """A student who has no work turns out to be another."""
        self._store(into, sorted(self.index.handles.pop(student, set())))
        self.remove(student)

    def remove(self, student: str) -> None:
        self.by_id.pop(student.casefold())
        remove_student(self.db, student)
        del self.students[student]
        self.index.forget_name(student)

    def list_for_now(self, person: Person) -> None:
        """Have someone on this command's lists, without storing them."""
        student = self._new_id(person)
        self.students[student], self.by_id[student.casefold()] = person, student

    def _new_id(self, person: Person) -> str:
        """The best of their ids, with a number after it if it is taken."""
        ids = [person.login, person.email, *person.other_ids, id_from_name(person.name)]
        student = stem = next(filter(None, map(as_id, ids)), "student")
        count = 1
        while student.casefold() in self.by_id:
            count += 1
            student = f"{stem}-{count}"
        return student
