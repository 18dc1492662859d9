"""What Formgrader's forms save. Each change is kept, or refused with its cause."""

from datetime import datetime
from pathlib import Path

from ... import dates
from ...adapter.edits import owner_of
from ...adapter.formgrader import Request
from ...adapter.students import type_details
from ...build.syllabus_page import write_syllabus
from ...course.editing import set_in_syllabus
from ...course.syllabus import SYLLABUS_FILE, Syllabus
from ...ledger.handles import CANVAS, EMAIL, LOGIN
from ...ledger.ledger import Ledger
from ...ledger.register import Register
from ...lms.person import Person
from ...problem import Problem
from ...scaffold.make import new_week
from . import lists
from .lists import Row, its_ledger

NO_OWNER = ("", "", "")


def _typed(request: Request, field: str) -> str:
    return (request.form.get(field) or "").strip()


def save_score(request: Request, row_id: str) -> Row:
    with its_ledger(request) as ledger:
        name, student, item = _owner(ledger, row_id)
        has_voided = name and ledger.course.syllabus.entry(name).void
        if has_voided and item in ledger.catch_up(name, [student]).record.voided:
            raise Problem(f"{SYLLABUS_FILE} voids this item, so it takes no score.")
        return _save_row(request, ledger, row_id)


def save_comment(request: Request, row_id: str) -> Row:
    with its_ledger(request) as ledger:
        return _save_row(request, ledger, row_id)


def _owner(ledger: Ledger, row_id: str) -> tuple[str, str, str]:
    """The week, the student and the item. They are blank for a row that counts for nothing."""
    with ledger.transaction():
        owner = owner_of(ledger.db, row_id)
    if owner is None:
        return NO_OWNER
    week, _, _ = owner
    return owner if week in ledger.course.syllabus.weeks else NO_OWNER


def _save_row(request: Request, ledger: Ledger, row_id: str) -> Row:
    """Record the edit at once. A later command would find it too, but not who made it or when."""
    name, student, _ = _owner(ledger, row_id)
    saved = request.nbgraders_answer(row_id)
    if name:
        ledger.catch_up(name, [student])
    return saved


def save_week(request: Request, name: str) -> Row:
    """A new week is made as `losslab new` makes it. A due date goes into the syllabus."""
    name = name.strip()
    with its_ledger(request) as ledger, ledger.course.lock():
        syllabus = ledger.course.syllabus
        due = _due_date(request, syllabus)
        if request.form.get("is_new") and name in syllabus.weeks:
            raise Problem(f"{name} exists already. Edit its row, or choose another name.")
        if name not in syllabus.weeks:
            new_week(request.root, name)
            if due:
                set_in_syllabus(request.root, name, "due", due.replace(tzinfo=None))
        elif due != syllabus.due(name):
            _move_deadline(request.root, syllabus, name, due)
    with its_ledger(request) as ledger:  # with the syllabus as it now is
        write_syllabus(ledger.course)
    return lists.week(request, name)


def _due_date(request: Request, syllabus: Syllabus) -> datetime | None:
    """On the course's clock."""
    typed = _typed(request, "duedate_notimezone")
    if not typed:
        return None
    if not syllabus.time_zone:
        raise Problem(
            f"Dates need a time zone. Add one at the top of {SYLLABUS_FILE}, "
            'as in time_zone = "Europe/Paris", and save again.'
        )
    try:
        moment = dates.as_deadline(dates.read(typed))
    except dates.UnclearDate as unclear:
        raise Problem(f"{unclear}.") from None
    zone_name = _typed(request, "duedate_timezone") or str(syllabus.time_zone)
    zone = dates.read_zone(zone_name)
    if zone is None:
        raise Problem(
            f"{zone_name!r} is not a time zone. Give one such as Europe/Paris or +0100, "
            "or leave it blank for the course's own."
        )
    return dates.on_clock(moment.replace(tzinfo=moment.tzinfo or zone), syllabus.time_zone)


def _move_deadline(root: Path, syllabus: Syllabus, week: str, due: datetime | None) -> None:
    if due is None and syllabus.release(week) and syllabus.entry(week).total:
        raise Problem(
            f"{week} cannot be without a due date, since {SYLLABUS_FILE} says when it opens. "
            "Give another date. To go back to the end of its week, delete any `due` line there."
        )
    set_in_syllabus(root, week, "due", due.replace(tzinfo=None) if due else None)


def save_student(request: Request, student: str) -> Row:
    student = student.strip()
    with its_ledger(request) as ledger, ledger.transaction():
        register = ledger.register
        if request.form.get("is_new") or student not in register.students:
            _add_student(register, student)
        known = register.students[student]
        before = {"first_name": known.first, "last_name": known.last, "email": known.email}
        typed = {name: _typed(request, name) for name in before}
        person = Person(first=typed["first_name"], last=typed["last_name"], email=typed["email"])
        _check_details(register, student, person)
        changed = {name: value for name, value in typed.items() if value != before[name]}
        type_details(ledger.db, student, changed)
    return request.student(student)


def _add_student(register: Register, student: str) -> None:
    if others := register.sharing_an_id(Person(login=student)):
        raise Problem(f"{student} is enrolled already, as {others[0]}. Edit that row instead.")
    allowed = register.enrol(Person(login=student), None)
    if allowed != student:
        raise Problem(f"{student!r} cannot be an id, since it names a folder. Try {allowed!r}.")


def _check_details(register: Register, student: str, typed: Person) -> None:
    """Downloads are matched to students by these details."""
    known = register.students[student]
    if typed.email and typed.email != known.email:
        if "@" not in typed.email:
            raise Problem(f"{typed.email!r} is not an email address.")
        for other in register.sharing_an_id(Person(email=typed.email)):
            if other != student:
                raise Problem(
                    f"{typed.email} belongs to {other}. If they are one person, "
                    "run `losslab enrol` with a list that has both ids on one row."
                )
    if typed.spellings != known.spellings and _is_known_by_name_alone(register, student):
        raise Problem(
            f"Downloads are matched to {student} by name alone, so a new name would lose their "
            "work. First run `losslab enrol` with a list that has each student's name and email."
        )


def _is_known_by_name_alone(register: Register, student: str) -> bool:
    """Whether downloads have named them, and no list has given them an id that lasts."""
    kinds = {kind for (kind, _), owner in register.stored.items() if owner == student}
    is_in_moodle = any(kind.startswith("moodle") for kind in kinds)
    return is_in_moodle and not kinds & {LOGIN, EMAIL, CANVAS}
