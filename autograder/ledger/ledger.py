"""Open a course's gradebook."""

import contextlib
import functools
import getpass
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from sqlalchemy import Connection

from .. import dates
from ..adapter import schema
from ..bundling.sources import Sources, sources_of
from ..course.folder import Course
from ..lms.anonymous import takes_part_in
from ..lms.downloads import moodle_origin
from ..lms.person import Person
from ..records import gate, log, store, tables
from ..records.facts import Arrival, Scheduled, Source
from ..records.log import Change
from ..records.standing import Standing
from ..records.tables import Students
from ..records.terms import Terms
from . import folders
from .mistyped import refuse_mistyped
from .policies import take_in_policies
from .register import Register
from .week import WeekLedger

STUDENTS_AT_ONCE = 150  # in a batch. Only one batch's facts and results are in memory at a time


class Ledger:
    """The gradebook as one command has it open. All that it records gets the same time."""

    def __init__(self, course: Course, db: Connection, who: str = "") -> None:
        self.course, self.db = course, db
        self.who, self.now = who or getpass.getuser(), datetime.now(UTC)
        self.timestamp = dates.to_sortable_record(self.now)
        self.sources = functools.cache(self._sources)
        self.positions: dict[str, int] = {}

    def _sources(self, week: str) -> Sources:
        return sources_of(self.course, week)

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """All of it is stored or none. Keep it short, since Formgrader waits meanwhile."""
        with contextlib.nullcontext() if self.db.in_transaction() else self.db.begin():
            yield

    @functools.cached_property
    def register(self) -> Register:
        with_folders: set[str] = set()
        for week in self.course.weeks:
            with_folders.update(self.course.students(week))
        with self.transaction():
            return Register(self.db, with_folders)

    @contextlib.contextmanager
    def week(self, name: str, students: Students = None) -> Iterator[WeekLedger]:
        """A week, caught up with its folders, its syllabus and Formgrader, to add facts to."""
        with self.transaction():
            week = WeekLedger(self, name, students)
            week.catch_up()
            week.settle()
            yield week
            if week.is_unsettled:
                week.settle()

    def catch_up(self, name: str, students: Students = None) -> WeekLedger:
        with self.week(name, students) as week:
            return week

    def catch_up_on_the_class(self, name: str) -> list[Change]:
        """A batch at a time. Returns the scores that have changed."""
        changes = []
        for batch in self.batches(name):
            changes += self.catch_up(name, batch).changes
        return changes

    def class_of(self, name: str, with_work: Iterable[str]) -> list[str]:
        """Everyone who has a standing in this week, in order."""
        everyone = {*self.register.students, *with_work}
        return sorted(student for student in everyone if takes_part_in(student, name))

    def batches(self, name: str, only: str | None = None) -> list[list[str]]:
        """A week's class, or `only` one student of it, in lists that are quick to read."""
        with self.transaction():
            with_work = folders.students_present(self.db, self.course, name, None)
        if only is not None:
            self.register.require(only)
            return [[only]]
        everyone = self.class_of(name, with_work)
        starts = range(0, len(everyone), STUDENTS_AT_ONCE)
        return [everyone[start : start + STUDENTS_AT_ONCE] for start in starts] or [[]]

    def history(self, week: str | None) -> list[str]:
        for name in [week] if week else self.weeks_with_work():
            self.catch_up_on_the_class(name)
        with self.transaction():
            return log.history(self.db, week)

    def is_open(self, week: str) -> bool:
        """Whether anyone's work on it can still earn points."""
        return gate.is_open(self.terms(week), self.now)

    def read(self, name: str, students: Students = None, details: bool = False) -> WeekLedger:
        """A week's standings. Without `details`, only held work has its messages."""
        with self.week(name, students) as week:
            if details:
                week.read_details()
            else:
                week.read_why_held()
        refuse_mistyped(week)
        return week

    def standings(
        self, name: str, only: str | None = None, details: bool = False
    ) -> Iterator[Standing]:
        """Each student's in turn, as `read` has them, without holding the whole class."""
        for batch in self.batches(name, only):
            week = self.read(name, batch, details)
            yield from (week.standings[student] for student in batch)

    def weeks_with_work(self) -> list[str]:
        with self.transaction():
            logged = store.weeks_with_work(self.db)
        course = self.course
        weeks = list(course.syllabus.weeks) if course.has_syllabus else course.weeks
        return [name for name in weeks if name in logged or course.students(name)]

    def notes_on_dropped_weeks(self) -> list[str]:
        """A week that was renamed would otherwise leave the term's totals without a word."""
        with self.transaction():
            dropped = sorted(store.weeks_with_work(self.db) - set(self.course.weeks))
        return [
            f"{name} has work, and does not count: the course has no such week with points."
            for name in dropped
            if self.course.students(name)
        ]

    def terms(self, week: str) -> Terms:
        """With everyone's extensions. It looks at no work but that of withdrawn students."""
        with self.transaction():
            facts = store.read_facts(self.db, week, students=self.course.syllabus.withdrawn)
        return Terms.of(self.course.syllabus, week, facts)

    def read_calendar(self) -> None:
        """From here on, the course's syllabus has the dates that students were given."""
        if self.course.has_syllabus:
            with self.transaction():
                self.positions = store.fixed_positions(self.db)
            self.course.syllabus = self.course.syllabus.with_positions(self.positions)

    def fix_deadline(self, week: str) -> None:
        """Keep this week, and those before it, at their distance from the start of term."""
        syllabus = self.course.syllabus
        if not syllabus.start:
            return
        for name, position in syllabus.positions().items():
            if name not in self.positions and syllabus.entry(name).total:
                with self.transaction():
                    fact = Scheduled(position=position, time=self.timestamp)
                    store.add_fact(self.db, name, fact)
                self.positions[name] = position
            if name == week:
                return

    def note_sender(self, week: str, arrival: Arrival) -> None:
        """A Moodle file that a person gave an owner says which participant that student is."""
        is_moodles = arrival.source is Source.MOODLE and arrival.sender
        if is_moodles and not self.register.participant(week, arrival.sender):
            known = self.register.students.get(arrival.student, Person())
            sender = moodle_origin(arrival.path)
            if sender and known.could_be_called(sender.person.name):
                self.register.enrol(Person(participant=arrival.sender), arrival.student, week)


@contextlib.contextmanager
def open_ledger(course: Course, who: str = "") -> Iterator[Ledger]:
    course.require_writable_gradebook()
    with tables.connect(course.db_url) as db:
        ledger = Ledger(course, db, who)
        if _stored_format(ledger) < tables.FORMAT:
            with course.lock():
                _bring_up_to_date(ledger)
            course.share_with_staff()  # SQLite makes its file for one writer
        ledger.read_calendar()
        if course.has_syllabus:
            with ledger.transaction():
                take_in_policies(ledger)
        yield ledger


def _stored_format(ledger: Ledger) -> int:
    with ledger.transaction():
        found = tables.stored_format(ledger.db)
    tables.refuse_newer(found)
    return found


def _bring_up_to_date(ledger: Ledger) -> None:
    found = _stored_format(ledger)  # another command may have done it while this one waited
    if found == 1:
        from .format_1 import migrate  # slow to load

        migrate(ledger)
    elif found == 2:  # format 3 only adds kinds of fact, which an older release cannot read
        with ledger.transaction():
            tables.note_format(ledger.db)
            if ledger.course.has_syllabus:
                take_in_policies(ledger, quietly=True)
    elif found == 0:
        course = ledger.course
        schema.create_missing_tables(ledger.db, course.db_url, course.settings["course_id"])
        with ledger.transaction():
            tables.create(ledger.db)
            schema.add_indexes(ledger.db)
