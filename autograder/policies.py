"""Read extensions and groups from a list into the syllabus, where they can be seen and edited."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

from . import dates
from .course.editing import set_in_syllabus
from .course.syllabus import SYLLABUS_FILE, Syllabus
from .ledger.ledger import Ledger
from .lms.person import Person
from .lms.roster import known_titles, person_on
from .lms.sheet import Sheet, label, read_number, read_sheet, spelled
from .problem import Problem

WEEK = ("week", "assignment")
UNTIL = (
    "until",
    "due",
    "due date",
    "new due date",
    "deadline",
    "new deadline",
    "extension",
    "date",
)
DAYS = ("extra days", "days")
GROUP = ("group", "group name", "team", "team name", "pair")
NO_GROUP = ("", "none", "na", "nogroup", "notinagroup", "alone", "solo", "individual", "tbd", "nan")
MOST_DAYS = 365


def _read_list(path: Path, titles: tuple[str, ...], what: str) -> Sheet:
    def fit(sheet: Sheet) -> int:
        return 0 if sheet.column(*titles) is None else known_titles(sheet)

    return read_sheet(path, fit, f"It needs a column with an id, email or name, and {what}.")


def _rows(ledger: Ledger, sheet: Sheet, titles: tuple[str, ...]) -> Iterator[tuple[str, list[str]]]:
    """Each row that says something, with its student."""
    for row in sheet.rows:
        if any(sheet.cell(row, title) for title in titles):
            yield _student(ledger, person_on(sheet, row), sheet), row


def _student(ledger: Ledger, person: Person, sheet: Sheet) -> str:
    register = ledger.register
    if known := register.sharing_an_id(Person(login=person.name)):  # an id in the name's column
        return known[0]
    found = register.identify([person])
    called = person.login or person.email or person.name
    if person in found.in_doubt:
        could_be = " or ".join(found.in_doubt[person])
        raise Problem(f"{sheet.name}: {called!r} may or may not be {could_be}. Give their id.")
    if person not in found.known:
        raise Problem(f"{sheet.name}: {register.why_unknown(called)}")
    return found.known[person]


def read_groups(ledger: Ledger, week: str, path: Path) -> list[list[str]]:
    """They take the place of the week's groups."""
    ledger.course.syllabus.entry(week)
    sheet = _read_list(path, GROUP, "one called group")
    group_of: dict[str, str] = {}
    sections = defaultdict(set)
    for student, row in _rows(ledger, sheet, GROUP):
        name = label(sheet.cell(row, *GROUP))
        if name in NO_GROUP or not _weeks_of(ledger, sheet, row, week):
            continue
        if group_of.setdefault(student, name) != name:
            raise Problem(f"{path}: {student} is in two groups. Keep one of those rows.")
        sections[name].add(label(sheet.cell(row, "section")))
        if len(sections[name]) > 1:
            raise Problem(
                f"{path}: group {sheet.cell(row, *GROUP)} is in two sections. If it is one group, "
                "delete the section column. If not, give each a name of its own."
            )
    members = defaultdict(list)
    for student, name in group_of.items():
        members[name].append(student)
    groups = [sorted(group) for group in members.values() if len(group) > 1]
    if not groups:
        raise Problem(f"{path}: no two students share a group in {week}.")
    set_in_syllabus(ledger.course.root, week, "groups", groups)
    return groups


def read_extensions(ledger: Ledger, week: str | None, path: Path) -> dict[str, dict[str, datetime]]:
    """Add them to those that the weeks have. Nothing is written unless every row is sound.

    Of two deadlines for one student, the later stands. Returns those that now do, by week.
    """
    syllabus = ledger.course.syllabus
    sheet = _read_list(path, UNTIL + DAYS, "one called until or days")
    granted: dict[str, dict[str, datetime]] = defaultdict(dict)
    for student, row in _rows(ledger, sheet, UNTIL + DAYS):
        for name in _weeks_of(ledger, sheet, row, week):
            deadlines = [_until(syllabus, name, sheet, row, f"{path}, the row of {student}")]
            for earlier in (syllabus.entry(name).extensions, granted[name]):
                if student in earlier:
                    deadlines.append(_on_the_wall(earlier[student], syllabus))
            granted[name][student] = max(deadlines)
    if not granted:
        raise Problem(f"{path} holds no extension{f' for {week}' if week else ''}.")
    for name, new in granted.items():
        extensions = {**syllabus.entry(name).extensions, **new}
        set_in_syllabus(ledger.course.root, name, "extensions", extensions)
    return granted


def _on_the_wall(moment: datetime, syllabus: Syllabus) -> datetime:
    return dates.on_clock(moment, syllabus.time_zone).replace(tzinfo=None)


def _weeks_of(ledger: Ledger, sheet: Sheet, row: list[str], week: str | None) -> list[str]:
    """Extra days with no week are for every week, and for no exam."""
    course = ledger.course
    if stated := sheet.cell(row, *WEEK):
        named = [
            name
            for name in course.weeks
            if spelled(name) in (spelled(stated), spelled(f"week{stated}"))
        ]
        if len(named) != 1:
            raise Problem(f"{sheet.name}: {stated!r} is none of {', '.join(course.weeks)}.")
        return named if week in (None, *named) else []
    if week:
        return [week]
    if any(sheet.cell(row, title) for title in UNTIL):
        raise Problem(f"{sheet.name} has a date and no week. Name the week, or add a column.")
    return [name for name in course.weeks if not course.syllabus.entry(name).is_exam]


def _until(syllabus: Syllabus, week: str, sheet: Sheet, row: list[str], where: str) -> datetime:
    """The latest that the row gives, since it may have the usual deadline beside the new one."""
    if not (due := syllabus.due(week)):
        raise Problem(f"{week} has no deadline to extend. Set `start` in {SYLLABUS_FILE}.")
    due, given = _on_the_wall(due, syllabus), []
    for text in filter(None, (sheet.cell(row, title) for title in DAYS)):
        days = read_number(text)
        if days is None or not 0 <= days <= MOST_DAYS:
            raise Problem(f"{where}: days must be a number from 0 to {MOST_DAYS}.")
        given.append(due + timedelta(days=days))
    for text in filter(None, (sheet.cell(row, title) for title in UNTIL)):
        try:
            given.append(_on_the_wall(dates.as_deadline(dates.read(text)), syllabus))
        except dates.UnclearDate as unclear:
            raise Problem(f"{where}: {unclear}. Write it as in 2027-10-01 18:00.") from None
    until = max(given)
    if not due <= until <= due + timedelta(days=MOST_DAYS):
        raise Problem(f"{where}: {until} is not in the year after {week} is due, on {due}.")
    return until
