"""The staff's steps with an exchange. Our commands, nbgrader's and Formgrader all take these."""

import stat
from pathlib import Path
from typing import Any, TypeVar

from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import ExchangeError, ExchangeFactory, default

from .. import files
from ..collect.deliver import Delivery
from ..collect.inbound import Inbound
from ..course.folder import CONFIG_FILE, Course
from ..course.submitted import TIMESTAMP_FILE
from ..ledger.folders import stamp_of
from ..ledger.ledger import Ledger, open_ledger
from ..problem import Problem
from ..records.facts import Arrival, Source
from ..release.handouts import Outgoing
from .exchange_folder import QUIET, ExchangeFolder
from .ngshare import Ngshare, is_ngshare

AnyExchange = ExchangeFolder | Ngshare


class Step(default.Exchange):
    """It takes nbgrader's settings, and works with whichever exchange students submit to."""

    def start(self) -> None:
        self.notes: list[str] = []
        try:
            course = Course(Path(self.coursedir.root))
            exchange = self._exchange(course)
            with open_ledger(course) as ledger:
                self.take(ledger, exchange, self.coursedir.assignment_id)
        except Problem as problem:
            self.fail(str(problem))
        for note in self.notes:
            self.log.warning(note)

    def take(self, ledger: Ledger, exchange: AnyExchange, week: str) -> None:
        """Do the step's work. What a person should know goes in `notes`."""
        raise NotImplementedError

    def _exchange(self, course: Course) -> AnyExchange:
        if not self.coursedir.course_id:
            raise Problem(f"{CONFIG_FILE}: the exchange needs c.CourseDirectory.course_id. Set it.")
        submit = ExchangeFactory(config=self.config).submit
        if is_ngshare(submit):
            return Ngshare(submit, self.coursedir, self.config)
        if issubclass(submit, default.ExchangeSubmit):
            return ExchangeFolder(course, self.coursedir, self.config)
        raise Problem(
            f"Students submit through {submit.__module__}, and losslab knows only nbgrader's "
            "own exchange and ngshare. Use a zip or folder."
        )


class Release(Step, default.ExchangeReleaseAssignment):
    """Releases the handout that passes the gate today, with its copy of the student package."""

    def take(self, ledger: Ledger, exchange: AnyExchange, week: str) -> None:
        self.outgoing = Outgoing(ledger)
        handout = self.outgoing.handout(week)
        if not exchange.is_inside_the_course:
            self._keep_students_out(ledger.course.root)
        self.where = exchange.release(week, handout, replace=self.force)
        self.log.info("Released %s to %s", week, self.where)

    def _keep_students_out(self, root: Path) -> None:
        """Whoever can fetch from a shared exchange may well have an account here."""
        mode = root.stat().st_mode
        if not mode & stat.S_IRWXO:
            return
        try:
            root.chmod(stat.S_IMODE(mode) & ~stat.S_IRWXO)
        except PermissionError:
            raise Problem(
                f"{root} holds the answers, and is open to every account here. "
                "Have its owner run `chmod o-rwx` on it."
            ) from None
        self.notes.append(f"{root} was open to every account here. It is now closed to others.")


class Collect(Step, default.ExchangeCollect):
    """Keeps earlier submissions, and believes neither a folder's links nor its timestamp.txt."""

    def take(self, ledger: Ledger, exchange: AnyExchange, week: str) -> None:
        inbound = Inbound(ledger, week, exchange.sendings(week))
        inbound.student = self.coursedir.student_id or "*"
        inbound.check_owner, inbound.before_duedate = self.check_owner, self.before_duedate
        self.collected = inbound.collect()
        self.notes = self.collected.all_notes
        new = self.collected.count(Delivery.NEW)
        changed = self.collected.count(Delivery.RESUBMITTED)
        self.log.info("Collected %d new and %d changed submissions", new, changed)


class ReleaseFeedback(Step, default.ExchangeReleaseFeedback):
    """Passes over work that did not come through the exchange, where nbgrader would crash."""

    def take(self, ledger: Ledger, exchange: AnyExchange, week: str) -> None:
        self.released = 0
        chosen = None if self.coursedir.student_id in ("", "*") else [self.coursedir.student_id]
        facts = ledger.catch_up(week, chosen).facts
        for student in ledger.course.students(week, chosen):
            feedback = files.contents(ledger.course.path("feedback", week, student))
            if TIMESTAMP_FILE not in feedback:
                continue
            answered = _sending_with(feedback[TIMESTAMP_FILE], facts.of(Arrival, student))
            if exchange.send_feedback(week, answered, feedback):
                self.released += 1
            else:
                self.notes.append(f"{student}: the exchange has no place for this page.")
        self.log.info("Released %d through the exchange", self.released)


def _sending_with(stamp: bytes, arrivals: list[Arrival]) -> Arrival | None:
    """The student's own sending that has this timestamp.txt."""
    for arrival in reversed(arrivals):
        is_own = arrival.source is Source.EXCHANGE and arrival.sender
        if is_own and arrival.stamp == stamp_of({TIMESTAMP_FILE: stamp}):
            return arrival
    return None


def _listing(parent: Any, **named: Any) -> Any:
    """The exchange's own list. Removing a week from ngshare would delete students' work too."""
    factory = ExchangeFactory(config=named.get("config") or parent.config)
    listing = factory.list(parent=parent, **named)
    if is_ngshare(factory.list):
        Ngshare(factory.submit, listing.coursedir, listing.config).guard_removal(listing)
    return listing


STEPS = {
    "ReleaseAssignment": Release,
    "Collect": Collect,
    "ReleaseFeedback": ReleaseFeedback,
    "List": _listing,
}
Taken = TypeVar("Taken", bound=Step)


def run(
    step: type[Taken], course: Course, week: str, student: str | None = None, **settings: Any
) -> Taken:
    """Take one of the steps above. The result has what it did."""
    directory = CourseDirectory(config=course.config, assignment_id=week, student_id=student or "*")
    action = step(coursedir=directory, config=course.config, log=QUIET, **settings)
    try:
        action.start()
    except ExchangeError as error:
        raise Problem(str(error)) from None
    return action
