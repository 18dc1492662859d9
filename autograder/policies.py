"""Read extensions and groups from a list into the syllabus, where they can be seen and edited."""

import re
import unicodedata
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
PUNCTUATION = re.compile(r"[\s_.,:#'’-]")
NOTHING = ("", "-", "–", "—", "na", "n/a", "nan", "none", "null")  # how an empty cell is filled
NO_GROUP = ("", "na", "nogroup", "notinagroup", "alone", "solo", "individual", "tbd")
MOST_DAYS = 365


def _read_list(path: Path, titles: tuple[str, ...], what: str) -> Sheet:
    """A list of people that also has one of these titles."""

    def fit(sheet: Sheet) -> int:
        return 0 if sheet.column(*titles) is None else known_titles(sheet)

    return read_sheet(path, fit, f"It needs a column with an id, email or name, and {what}.")


def _filled(sheet: Sheet, row: list[str], titles: tuple[str, ...]) -> list[str]:
    """A row's cells under these titles, where they say something."""
    cells = [sheet.cell(row, title) for title in titles]
    return [cell for cell in cells if cell.casefold() not in NOTHING]


def _rows(ledger: Ledger, sheet: Sheet, titles: tuple[str, ...]) -> Iterator[tuple[str, list[str]]]:
    """Each row that says something under these titles, with its student."""
    for row in sheet.rows:
        if _filled(sheet, row, titles):
            yield _student(ledger, sheet, row), row


def _student(ledger: Ledger, sheet: Sheet, row: list[str]) -> str:
    register, person = ledger.register, person_on(sheet, row)
    if person.is_nameless:
        cells = ", ".join(filter(None, row))
        raise Problem(f"{sheet.name}: the row with {cells!r} has no id, email or name. Give one.")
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


def _weeks_of(ledger: Ledger, sheet: Sheet, row: list[str], week: str | None) -> list[str]:
    """The weeks that a row is about. `week` is the one that the command was given, if any."""
    course = ledger.course
    if stated := sheet.cell(row, *WEEK):
        spellings = (spelled(stated), spelled(f"week{stated}"))
        named = [name for name in course.weeks if spelled(name) in spellings]
        if len(named) != 1:
            raise Problem(f"{sheet.name}: {stated!r} is none of {', '.join(course.weeks)}.")
        is_about_another_week = week and week not in named
        return [] if is_about_another_week else named
    if week:
        return [week]
    if _filled(sheet, row, UNTIL):
        raise Problem(f"{sheet.name} has a date and no week. Name the week, or add a column.")
    # Extra days with no week are for every week, and for no exam.
    return [name for name in course.weeks if not course.syllabus.entry(name).is_exam]


def read_groups(ledger: Ledger, week: str, path: Path) -> list[list[str]]:
    """They take the place of the week's groups."""
    ledger.course.syllabus.entry(week)  # which refuses a week that it does not have
    sheet = _read_list(path, GROUP, "one called group")
    members = defaultdict(list)
    for student, group in _group_of_each(ledger, sheet, week).items():
        members[group].append(student)
    groups = [sorted(students) for students in members.values() if len(students) > 1]
    if not groups:
        raise Problem(f"{path}: no two students share a group in {week}.")
    set_in_syllabus(ledger.course.root, week, "groups", groups)
    return groups


def _group_of_each(ledger: Ledger, sheet: Sheet, week: str) -> dict[str, str]:
    group_of: dict[str, str] = {}
    section_of: dict[str, str] = {}
    for student, row in _rows(ledger, sheet, GROUP):
        name = sheet.cell(row, *GROUP)
        if label(name) in NO_GROUP or not _weeks_of(ledger, sheet, row, week):
            continue
        group, section = _group_key(name), label(sheet.cell(row, "section"))
        if group_of.setdefault(student, group) != group:
            raise Problem(f"{sheet.name}: {student} is in two groups. Keep one of those rows.")
        if section_of.setdefault(group, section) != section:
            raise Problem(
                f"{sheet.name}: group {name} is in two sections. If it is one group, "
                "delete the section column. If not, give each a name of its own."
            )
    return group_of


def _group_key(name: str) -> str:
    """Team 1 and team-1 are one group. 1.1 and 11 are two, and so are A and A+."""
    plain = unicodedata.normalize("NFKC", name).casefold()
    numbers_apart = re.sub(r"(?<=\d)\W+(?=\d)", "/", plain)
    return PUNCTUATION.sub("", numbers_apart)


def read_extensions(ledger: Ledger, week: str | None, path: Path) -> dict[str, dict[str, datetime]]:
    """Add them to those that the weeks have. Nothing is written unless every row is sound.

    Of two deadlines for one student, the later stands. Returns those that now do, by week.
    """
    syllabus = ledger.course.syllabus
    sheet = _read_list(path, UNTIL + DAYS, "one called until or days")
    granted: dict[str, dict[str, datetime]] = defaultdict(dict)
    for student, row in _rows(ledger, sheet, UNTIL + DAYS):
        for name in _weeks_of(ledger, sheet, row, week):
            until = _until(syllabus, name, sheet, row, f"{path}, the row of {student}")
            earlier = granted[name].get(student) or syllabus.entry(name).extensions.get(student)
            if earlier:
                until = max(until, _local_time(earlier, syllabus))
            granted[name][student] = until
    if not granted:
        for_the_week = f" for {week}" if week else ""
        raise Problem(f"{path} holds no extension{for_the_week}.")
    for name, new in granted.items():
        extensions = syllabus.entry(name).extensions | new
        set_in_syllabus(ledger.course.root, name, "extensions", extensions)
    return granted


def _local_time(moment: datetime, syllabus: Syllabus) -> datetime:
    """On the course's clock and without a zone, as the syllabus has its dates."""
    return dates.on_clock(moment, syllabus.time_zone).replace(tzinfo=None)


def _until(syllabus: Syllabus, week: str, sheet: Sheet, row: list[str], where: str) -> datetime:
    """The latest that the row gives, since it may have the usual deadline beside the new one."""
    due = syllabus.due(week)
    if not due:
        raise Problem(f"{week} has no deadline to extend. Set `start` in {SYLLABUS_FILE}.")
    due = _local_time(due, syllabus)
    given = []
    for text in _filled(sheet, row, DAYS):
        days = read_number(text)
        if days is None or not 0 <= days <= MOST_DAYS:
            raise Problem(
                f"{where}: days must be a number from 0 to {MOST_DAYS}, and {text!r} is not."
            )
        given.append(due + timedelta(days=days))
    for text in _filled(sheet, row, UNTIL):
        try:
            given.append(_local_time(dates.as_deadline(dates.read(text)), syllabus))
        except dates.UnclearDate as unclear:
            raise Problem(f"{where}: {unclear}. Write it as in 2027-10-01 18:00.") from None
    until = max(given)
    if not due <= until <= due + timedelta(days=MOST_DAYS):
        raise Problem(f"{where}: {until} is not in the year after {week} is due, on {due}.")
    return until
