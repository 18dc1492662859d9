"""Add the people on a sheet to the register, and link the ids that are one student's."""

from dataclasses import dataclass, field, replace

from ..ledger.ledger import Ledger
from ..lms.anonymous import anonymous_id
from ..lms.moodle import Worksheet
from ..lms.person import Person
from ..lms.roster import Roster
from ..problem import Problem
from ..records.facts import Extensions
from . import blind

HOW_TO_LINK = "`losslab enrol` with a list that has each one's id and email would tell"


@dataclass
class Enrolled:
    """For each person on a sheet, their student, or else those whom they could be."""

    students: dict[Person, str] = field(default_factory=dict)
    in_doubt: dict[Person, list[str]] = field(default_factory=dict)

    @property
    def notes(self) -> list[str]:
        doubts = [doubt_about(person, could_be) for person, could_be in self.in_doubt.items()]
        return [f"Not enrolled: {doubt}." for doubt in doubts]


def doubt_about(person: Person, candidates: list[str]) -> str:
    ids = ", ".join(filter(None, [person.login, person.email, person.canvas]))
    who = person.name or ids
    if person.name and ids:
        who = f"{person.name} ({ids})"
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
    with_names = [person for person in roster.people if not person.is_nameless]
    enrolled = enrol_people(ledger, with_names, week)
    if week and roster.worksheet:
        _take_in_worksheet(ledger, week, roster, enrolled)
    return enrolled


def _take_in_worksheet(ledger: Ledger, week: str, roster: Roster, enrolled: Enrolled) -> None:
    """It may hide its students' names, or show those that an earlier one hid."""
    assert roster.worksheet
    students = enrolled.students
    names = {anonymous_id(week, person.participant): students[person] for person in students}
    blind.give_names(ledger, week, names)
    with ledger.transaction():
        for person in roster.people:
            if person.is_nameless:
                students[person] = blind.participant_for(ledger, week, person.participant)
        note_extensions(ledger, week, roster.worksheet, students)


def link(ledger: Ledger, roster: Roster) -> Enrolled:
    """Enrol a list that staff vouch for: all the ids on one row are one student's from now on."""
    register = ledger.register
    with ledger.transaction():
        for week in ledger.weeks_with_work():
            ledger.catch_up_on_the_class(week)
        for person in roster.people:
            students = register.sharing_an_id(person)
            with_work = [student for student in students if student in register.with_folders]
            if len(with_work) > 1:
                raise Problem(
                    f"{roster.sheet.name} makes {' and '.join(with_work)} one student, and both "
                    "have work. Move one's folders in submitted/ to the other, and enrol again."
                )
            could_stay = with_work or students
            for student in students:
                if student != could_stay[0]:
                    register.merge(student, into=could_stay[0])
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
