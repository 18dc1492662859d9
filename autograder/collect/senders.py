"""Whose is each sender's work? Where that is not certain, it is nobody's."""

from dataclasses import dataclass, field, replace

from ..ledger.ledger import Ledger
from ..ledger.register import Register
from ..lms.anonymous import anonymous_id, is_anonymous
from ..lms.downloads import Origin
from ..lms.moodle import Worksheet
from ..lms.person import Person, named
from ..lms.roster import Roster
from ..lms.sheet import label
from . import blind
from .owners import Enrolled, doubt_about

Senders = dict[str, Origin]  # each one's latest file, by their key


@dataclass
class Owners:
    """Of one sender's files: a student, a group's members, or nobody."""

    students: dict[str, Person | None] = field(default_factory=dict)  # each with their sheet's row
    why: str = ""
    candidates: list[str] = field(default_factory=list)
    group: str = ""
    notes: list[str] = field(default_factory=list)


def rows_for(origin: Origin, roster: Roster, by_number: dict[str, Person]) -> list[Person]:
    """The worksheet's rows for a Moodle folder. A group's folder has the group's own number."""
    assert roster.worksheet
    worksheet, sender = roster.worksheet, origin.person
    numbered = by_number.get(origin.sender)
    if numbered and _has_its_name(origin, numbered):
        return [numbered]
    members = [row for row in roster.people if worksheet.is_in_group(row, origin.folder)]
    if not members and numbered and numbered.could_be_called(sender.name):
        return [numbered]
    return members


def _has_its_name(origin: Origin, row: Person) -> bool:
    """Whether a folder is called as a row is: by its name, or "Participant 7" in any language."""
    if row.spellings & origin.person.spellings:
        return True
    return label(origin.folder + origin.sender) == label(row.row[0])


def by_worksheet(
    origin: Origin, rows: list[Person], enrolled: Enrolled, worksheet: Worksheet
) -> Owners:
    """`rows` are those that `rows_for` found."""
    for row in rows:
        if candidates := enrolled.in_doubt.get(row):
            others = [enrolled.students[member] for member in rows if member in enrolled.students]
            return Owners(why=doubt_about(row, candidates), candidates=candidates + others)
    if not rows:
        return Owners(why=f"nobody in {worksheet.sheet.name} fits")
    group = worksheet.group_before_name(rows[0], origin.folder)
    if worksheet.is_in_group(rows[0], origin.folder):
        group = origin.sender
    return Owners({enrolled.students[row]: row for row in rows}, group=group)


class ByRegister:
    """Owners by the ids in the download. With a roster, it never adds a student with a name."""

    def __init__(self, ledger: Ledger, week: str, senders: Senders, roster: Roster | None) -> None:
        self.ledger, self.register, self.week, self.roster = ledger, ledger.register, week, roster
        people = [person for origin in senders.values() for person in origin.people]
        self.meant = {person: _as_meant(self.register, person) for person in people}
        self.found = self.register.identify(list(self.meant.values()), week)
        self.seen = blind.canvas_arrivals(ledger, week)

    def owners(self, origin: Origin) -> Owners:
        owners = Owners(group=origin.sender if origin.partners else "")
        for person in origin.people:
            if candidates := self.found.in_doubt.get(self.meant[person]):
                owners.why = doubt_about(person, candidates)
                owners.candidates += candidates
            elif student := self._student(person, origin):
                owners.students[student] = None
            else:
                why = self._why_nobodys()
                owners.why = owners.why or why
                owners.notes.append(f"{person.name or person.email}: {why}.")
        if owners.candidates:  # a group's work waits for all of its members
            return Owners(why=owners.why, candidates=[*owners.candidates, *owners.students])
        return owners

    def _why_nobodys(self) -> str:
        if self.roster:
            return f"nobody in {self.roster.sheet.name} fits"
        return "it has no name"

    def _student(self, person: Person, origin: Origin) -> str | None:
        """They are enrolled by this, if they are new."""
        ledger, week = self.ledger, self.week
        if student := self.found.known.get(self.meant[person]):
            return self.register.enrol(_ids_of(person), student, week)
        if person.is_nameless and person.participant:
            return blind.participant_for(ledger, week, person.participant)
        if person.is_nameless and origin.upload:
            return blind.sender_for(ledger, week, origin, self.seen)
        if self.roster or person.is_nameless:
            return None
        return self.register.enrol(person, None, week)


def _ids_of(person: Person) -> Person:
    """What is worth keeping of someone who is known. A folder's or a file's name is not."""
    return replace(person, first="", last="", login="")


def _as_meant(register: Register, sender: Person) -> Person:
    """The sender as they should be looked for."""
    by_name = named(sender.login.replace("_", " "))
    if sender.login and not register.has_id(sender.login) and register.has_name(by_name):
        return by_name  # a folder may be called by its owner's name, in place of their id
    if sender.email:  # a student number that is new to us is no sign of a different student
        return replace(sender, other_ids=list(filter(register.has_id, sender.other_ids)))
    return sender


def name_the_anonymous(
    ledger: Ledger, week: str, senders: Senders, whose: dict[str, Owners]
) -> None:
    """Moodle's number for a participant, and Canvas's for a file, stay when names are shown."""
    with ledger.transaction():
        seen = blind.canvas_arrivals(ledger, week)
    hidden = {arrival.upload: arrival.student for arrival in seen if is_anonymous(arrival.student)}
    names = {}
    for key, origin in senders.items():
        for student in whose[key].students:
            if origin.person.participant:
                names[anonymous_id(week, origin.sender)] = student
            elif origin.person.canvas and origin.upload in hidden:
                names[hidden[origin.upload]] = student
    blind.give_names(ledger, week, names)


def note_on_canvas_groups(
    ledger: Ledger, week: str, senders: Senders, whose: dict[str, Owners]
) -> list[str]:
    """Canvas sends one member's file for a group, with the group's name in place of theirs."""
    course = ledger.course
    if not course.has_syllabus or course.syllabus.entry(week).groups:
        return []
    for key, origin in senders.items():
        for student in whose[key].students:
            spellings = ledger.register.students[student].spellings
            if origin.person.name and spellings and not spellings & origin.person.spellings:
                return [
                    f"Some files are not under their sender's name, such as {origin.person.name}. "
                    "If that is a group, its other members have no work until you run "
                    f"`losslab group {week} FILE.csv`."
                ]
    return []
