"""Whose is each sender's work? Where that is not certain, it is nobody's."""

from dataclasses import dataclass, field, replace

from ..ledger.ledger import Ledger
from ..ledger.register import Register
from ..lms.moodle import Worksheet
from ..lms.person import Person, named
from ..lms.roster import Roster
from ..problem import Problem
from ..records.facts import Extensions

HOW_TO_LINK = "`losslab enrol` with a list that has each one's id and email would tell"


@dataclass
class Owners:
    """Of one sender's files: a student, a group's members, or nobody."""

    students: dict[str, Person | None] = field(default_factory=dict)  # each with their sheet's row
    why: str = ""
    candidates: list[str] = field(default_factory=list)


@dataclass
class Enrolled:
    students: dict[Person, str] = field(default_factory=dict)
    in_doubt: dict[Person, list[str]] = field(default_factory=dict)

    @property
    def notes(self) -> list[str]:
        return [f"Not enrolled: {_doubt(*pair)}." for pair in self.in_doubt.items()]


def _doubt(person: Person, candidates: list[str]) -> str:
    ids = ", ".join(filter(None, [person.login, person.email, person.canvas]))
    who = f"{person.name} ({ids})" if person.name and ids else person.name or ids
    return f"{who} may or may not be {' or '.join(candidates)}; {HOW_TO_LINK}"


def enrol_people(ledger: Ledger, people: list[Person], week: str = "") -> Enrolled:
    with ledger.transaction():
        found = ledger.register.identify(people, week)
        enrolled = Enrolled(in_doubt=found.in_doubt)
        for person in people:
            if person not in found.in_doubt:
                student = found.known.get(person)
                enrolled.students[person] = ledger.register.enrol(person, student, week)
    return enrolled


def enrol(ledger: Ledger, roster: Roster, week: str = "") -> Enrolled:
    """Add a roster's people. A week's worksheet also says who has an extension."""
    with ledger.transaction():
        people = [person for person in roster.people if person.name or person.email or person.login]
        enrolled = enrol_people(ledger, people, week)
        if week and roster.worksheet:
            note_extensions(ledger, week, roster.worksheet, enrolled.students)
    return enrolled


def link(ledger: Ledger, roster: Roster) -> Enrolled:
    """Enrol a list that staff vouch for: all the ids on one row are one student's from now on."""
    register = ledger.register
    with ledger.transaction():
        for week in ledger.weeks_with_work():
            ledger.catch_up(week)
        for person in roster.people:
            students = register.sharing_an_id(person)
            with_work = [student for student in students if student in register.with_folders]
            if len(with_work) > 1:
                raise Problem(
                    f"{roster.sheet.name} makes {' and '.join(with_work)} one student, and both "
                    "have work. Move one's folders in submitted/ to the other, and enrol again."
                )
            for student in students:
                if student != (kept := (with_work or students)[0]):
                    register.merge(student, into=kept)
        return enrol(ledger, roster)


def note_extensions(
    ledger: Ledger, name: str, worksheet: Worksheet, students: dict[Person, str]
) -> None:
    """A sheet that has been seen before says nothing new, even if another has come between."""
    sheet = Extensions(
        until={student: worksheet.own_deadline(person) for person, student in students.items()},
        as_of=max(map(worksheet.handed_in, students), default=""),
        participants=sorted(person.participant for person in students),
    )
    with ledger.week(name, students=[]) as week:
        if sheet not in [replace(seen, id=0, time="") for seen in week.facts.worksheets()]:
            week.add(sheet)


def rows_for(sender: Person, roster: Roster, by_number: dict[str, Person]) -> list[Person]:
    """The worksheet's rows for a Moodle folder. A group's folder has the group's own number."""
    assert roster.worksheet
    row = by_number.get(sender.participant)
    if row and row.spellings & sender.spellings:
        return [row]
    members = [p for p in roster.people if roster.worksheet.is_in_group(p, sender.name)]
    if members or not row:
        return members
    is_anonymous = sender.name and row.row[0].startswith(sender.name)
    return [row] if is_anonymous or row.could_be_called(sender.name) else []


def owners_by_worksheet(rows: list[Person], enrolled: Enrolled, sheet: str) -> Owners:
    for row in rows:
        if candidates := enrolled.in_doubt.get(row):
            others = [enrolled.students[member] for member in rows if member in enrolled.students]
            return Owners(why=_doubt(row, candidates), candidates=candidates + others)
    students: dict[str, Person | None] = {
        enrolled.students[row]: row for row in rows if row in enrolled.students
    }
    return Owners(students, "" if students else f"nobody in {sheet} fits")


def owners_by_register(
    register: Register, senders: dict[str, Person], week: str, roster: Roster | None
) -> dict[str, Owners]:
    """By the sender's key. With a roster, a download never adds a student."""
    senders = {key: _as_meant(register, sender) for key, sender in senders.items()}
    found, owners = register.identify(list(senders.values()), week), {}
    for key, sender in senders.items():
        if sender in found.in_doubt:
            candidates = found.in_doubt[sender]
            owners[key] = Owners(why=_doubt(sender, candidates), candidates=candidates)
        elif sender in found.known:
            ids = Person(canvas=sender.canvas, participant=sender.participant)
            owners[key] = Owners({register.enrol(ids, found.known[sender], week): None})
        elif roster:
            owners[key] = Owners(why=f"nobody in {roster.sheet.name} fits")
        elif sender.name or sender.login:
            owners[key] = Owners({register.enrol(sender, None, week): None})
        else:
            owners[key] = Owners(why="it needs --roster to say whose it is")
    return owners


def _as_meant(register: Register, sender: Person) -> Person:
    """A folder may be called by its owner's name, in place of their id."""
    by_name = named(sender.login.replace("_", " "))
    if sender.login and not register.has_id(sender.login) and register.has_name(by_name):
        return by_name
    return sender
