"""Keep one person one student, and two people two, whichever system or list names them."""

import difflib
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from sqlalchemy import Connection, select

from ..adapter.students import read_students, remove_student, write_student
from ..lms.anonymous import is_anonymous
from ..lms.person import Person, as_id, without_accents
from ..problem import Problem
from ..records import tables

LOGIN, EMAIL, CANVAS = "login", "email", "canvas"
Handle = tuple[str, str]  # a kind of id, and its value


def _id_from_name(name: str) -> str:
    return as_id(re.sub(r"\W+", "-", without_accents(name)))


def _handles(person: Person) -> list[Handle]:
    found = [(CANVAS, person.canvas)] if person.canvas else []
    for value in filter(None, [person.login, *person.other_ids, person.email]):
        found.append((EMAIL if "@" in value else LOGIN, value.casefold()))
    return found


def _participant(week: str, number: str) -> Handle:
    return f"moodle {week}", number


@dataclass
class Identities:
    """Anyone who is in neither of these is new."""

    known: dict[Person, str] = field(default_factory=dict)
    in_doubt: dict[Person, list[str]] = field(default_factory=dict)  # and who they could be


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
        self.owner: dict[Handle, str] = {}
        self.handles: dict[str, set[Handle]] = defaultdict(set)
        self.by_id = {student.casefold(): student for student in self.students}
        self.by_name: dict[str, set[str]] = defaultdict(set)
        self.by_mailbox: dict[str, set[str]] = defaultdict(set)
        self.stored = {(kind, value): who for kind, value, who in db.execute(select(tables.handle))}
        self._is_indexed = False

    def _index(self) -> None:
        """Most commands need only names, so this waits until somebody is looked for."""
        if self._is_indexed:
            return
        self._is_indexed = True
        for student, person in self.students.items():
            self._learn(student, _handles(person), person)
        for handle, student in self.stored.items():
            if student in self.students:
                self._learn(student, [handle], Person())
        for student, person in self.students.items():
            is_made_up = re.sub(r"-\d+$", "", student) == _id_from_name(person.name)
            is_spelt_anew = any(
                as_id(value) == student.casefold() for _, value in self.handles[student]
            )
            if not is_made_up and not is_spelt_anew:
                own = [handle for handle in _handles(Person(student)) if handle not in self.owner]
                self._learn(student, own, Person())

    def _learn(self, student: str, handles: list[Handle], person: Person) -> None:
        for kind, value in handles:
            self.owner[kind, value] = student
            self.handles[student].add((kind, value))
            if kind == EMAIL:
                self.by_mailbox[value.partition("@")[0]].add(student)
        for spelling in person.spellings:
            self.by_name[spelling].add(student)

    def name(self, student: str) -> str:
        return self.students[student].name if student in self.students else ""

    def why_unknown(self, text: str) -> str:
        """For a mistyped id, with the student whose id, address or name is most like it."""
        self._index()
        known = {value: student for (kind, value), student in self.owner.items() if kind != CANVAS}
        for student, person in self.students.items():
            known |= {
                person.name.casefold(): student,
                student.partition("@")[0].casefold(): student,
            }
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
        self._index()
        return any(self.by_name.get(spelling) for spelling in person.spellings)

    def by_lasting_id(self) -> dict[str, str]:
        """Students by each address, login and student number, in lower case."""
        self._index()
        return {value: who for (kind, value), who in self.owner.items() if kind in (LOGIN, EMAIL)}

    def canvas_ids(self) -> set[str]:
        return {person.canvas for person in self.students.values()} - {""}

    def participant(self, week: str, number: str) -> str | None:
        """The student whom Moodle gave this number for this week."""
        return self.stored.get(_participant(week, number))

    def participant_numbers(self, week: str, student: str) -> list[str]:
        """One, unless the week has come from more than one of Moodle's assignments."""
        self._index()
        wanted = _participant(week, "")[0]
        return sorted(number for kind, number in self.handles[student] if kind == wanted)

    def is_another_assignments(self, week: str, people: list[Person]) -> bool:
        """Whether this week has its students under other participants' numbers than these."""
        if any(self.participant(week, person.participant) for person in people):
            return False
        kind = _participant(week, "")[0]
        students = [student for person in people for student in self.sharing_an_id(person)]
        return any(has == kind for student in students for has, _ in self.handles[student])

    def sharing_an_id(self, person: Person) -> list[str]:
        self._index()
        found = [self.owner[handle] for handle in _handles(person) if handle in self.owner]
        # A folder's name is the student's id, which may be a login with its odd signs replaced.
        student = self.by_id.get(as_id(person.login).casefold())
        if not found and student:
            logins = {value for kind, value in self.handles[student] if kind == LOGIN}
            if person.login == student or logins <= {student.casefold()}:
                found.append(student)
        return list(dict.fromkeys(found))

    def identify(self, people: list[Person], week: str = "") -> Identities:
        """A shared id decides. A name does only for someone who has no id and no namesake."""
        found = Identities()
        for person in people:
            candidates = self.sharing_an_id(person) or self._by_participant(person, week)
            if len(candidates) == 1:
                found.known[person] = candidates[0]
            elif candidates:
                found.in_doubt[person] = candidates
        claims = Counter(found.known.values())
        for person, student in list(found.known.items()):
            if claims[student] > 1:
                found.in_doubt[person] = [found.known.pop(person)]
        unknown = [p for p in people if p not in found.known and p not in found.in_doubt]
        self._identify_by_name(unknown, week, set(claims), found)
        return found

    def _identify_by_name(
        self, unknown: list[Person], week: str, taken: set[str], found: Identities
    ) -> None:
        spellings = Counter(spelling for person in unknown for spelling in person.spellings)
        for person in unknown:
            candidates = sorted(self._lookalikes(person, week) - taken)
            is_unique = len(candidates) == 1 and all(spellings[s] == 1 for s in person.spellings)
            if is_unique and not (_handles(person) and self._lasting_ids(candidates[0])):
                found.known[person] = candidates[0]
            elif candidates:
                found.in_doubt[person] = candidates

    def _lasting_ids(self, student: str) -> list[Handle]:
        return [handle for handle in self.handles[student] if handle[0] in (LOGIN, EMAIL, CANVAS)]

    def _by_participant(self, person: Person, week: str) -> list[str]:
        student = self.participant(week, person.participant)
        if student not in self.students or self._is_other(person, student, week):
            return []
        if is_anonymous(student) and not person.is_nameless:
            return []  # a name is about to take its place
        return [student] if person.could_be_called(self.name(student)) else []

    def _lookalikes(self, person: Person, week: str) -> set[str]:
        """Students with the same name, or whose login is the start of the other's address."""
        found: set[str] = set()
        for spelling in person.spellings:
            found |= self.by_name.get(spelling, set())
        found |= self.by_mailbox.get(person.login.casefold(), set())
        if by_address := self.owner.get((LOGIN, person.email.partition("@")[0])):
            found.add(by_address)
        return {student for student in found if not self._is_other(person, student, week)}

    def _is_other(self, person: Person, student: str, week: str) -> bool:
        """Whether they have ids of one kind that differ, or nothing of a name in common."""
        theirs = _handles(person)
        if person.participant:
            theirs.append(_participant(week, person.participant))
        differing = {kind for kind, _ in theirs} & {kind for kind, _ in self.handles[student]}
        differing -= {kind for kind, _ in self.handles[student].intersection(theirs)}
        return bool(differing) or not person.could_be_called(self.name(student))

    def enrol(self, person: Person, student: str | None, week: str = "") -> str:
        """Add a new student, or fill in what has become known about one."""
        self._index()
        student = student or self._new_id(person)
        known = self.students.setdefault(student, Person())
        if person.first or not known.name:
            known.first, known.last = person.first, person.last
        known.email, known.canvas = person.email or known.email, person.canvas or known.canvas
        details = {"first_name": known.first, "last_name": known.last, "email": known.email}
        write_student(self.db, student, **details, lms_user_id=known.canvas)
        self.by_id[student.casefold()] = student
        handles = _handles(person)
        if person.participant and week:
            handles.append(_participant(week, person.participant))
        self._store(student, handles, known)
        return student

    def _store(self, student: str, handles: list[Handle], known: Person) -> None:
        self._learn(student, handles, known)
        for kind, value in handles:
            if self.stored.get((kind, value)) != student:
                self.stored[kind, value] = student
                self.db.execute(tables.handle.delete().filter_by(kind=kind, value=value))
                self.db.execute(
                    tables.handle.insert().values(kind=kind, value=value, student=student)
                )

    def merge(self, student: str, into: str) -> None:
        """A student who has no work turns out to be another."""
        self._index()
        self._store(into, sorted(self.handles.pop(student, set())), Person())
        self.remove(student)

    def remove(self, student: str) -> None:
        self.by_id.pop(student.casefold())
        remove_student(self.db, student)
        del self.students[student]
        for index in (self.by_name, self.by_mailbox):
            for students in index.values():
                students.discard(student)

    def list_for_now(self, person: Person) -> None:
        """Have someone on this command's lists, without storing them."""
        student = self._new_id(person)
        self.students[student], self.by_id[student.casefold()] = person, student

    def _new_id(self, person: Person) -> str:
        ids = [person.login, person.email, *person.other_ids, _id_from_name(person.name)]
        student = stem = next(filter(None, map(as_id, ids)), "student")
        count = 1
        while student.casefold() in self.by_id:
            count += 1
            student = f"{stem}-{count}"
        return student
