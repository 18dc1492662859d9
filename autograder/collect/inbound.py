"""Take in what students have sent through an exchange."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from .. import files
from ..course.submitted import TIMESTAMP_FILE, Unreadable, fingerprint
from ..ledger import folders
from ..ledger.ledger import Ledger
from ..ledger.week import WeekLedger
from ..lms.person import Person
from ..records.facts import Arrival, Source
from .deliver import Collected, Delivery, Files, Unmatched, deliver, set_aside


@dataclass
class Sending:
    """One press of Submit."""

    sender: str
    stamp: str
    where: str  # for a person who has to look at it
    read: Callable[[], Files]  # it may raise Unreadable
    other_owner: str | None = None  # who made it, if that was not its sender


@dataclass
class Inbound:
    ledger: Ledger
    week: str
    sendings: dict[str, Sending]  # by the exchange's name for each
    # nbgrader's own settings for collecting.
    student: str = "*"
    check_owner: bool = True
    before_duedate: bool = False
    collected: Collected = field(default_factory=Collected)

    def collect(self) -> Collected:
        """Every submission is taken in, oldest first, so that any work's first time is known."""
        with self.ledger.course.lock():
            for student, arrivals in self._arrivals().items():
                arrivals.sort(key=lambda arrival: arrival.handed_in)
                with self.ledger.week(self.week, [student]) as week:
                    doubtful = self._deliver(week, arrivals)
                for unmatched in doubtful:
                    set_aside(self.ledger, self.week, unmatched, self.collected)
        return self.collected

    def _arrivals(self) -> dict[str, list[Arrival]]:
        """By student. Their files have not been read yet."""
        excluded = self.ledger.course.settings["student_id_exclude"].split(",")
        found = defaultdict(list)
        for name, sent in self.sendings.items():
            if self.student in ("*", sent.sender) and sent.sender not in excluded:
                student = self._student(sent.sender)
                arrival = Arrival(student=student, submission="", path=name, sender=sent.sender)
                arrival.source = Source.EXCHANGE
                found[student].append(folders.with_stamp(arrival, sent.stamp))
        return found

    def _student(self, login: str) -> str:
        register = self.ledger.register
        if login in register.students:
            return login
        linked = register.sharing_an_id(Person(login))
        return linked[0] if linked else login

    def _deliver(self, week: WeekLedger, arrivals: list[Arrival]) -> list[Unmatched]:
        """One student's arrivals, oldest first. Returns those that a person has to look at."""
        student, doubtful = arrivals[0].student, []
        # A student can still write in their folder, so what was taken in once is not read again.
        known = {seen.path for seen in week.facts.of(Arrival, student)}
        if student in week.submissions:
            self.collected.add(student, Delivery.UNCHANGED)
        elif known:  # its folder was removed, and the newest goes back in place
            known, arrivals = set(), arrivals[::-1]
        for arrival in self._wanted(week, arrivals):
            if arrival.path in known:
                continue
            work, why = self._read(arrival)
            if why:
                doubtful.append(self._unmatched(arrival, work, why))
            else:
                deliver(week, arrival, work, self.collected)
        week.take_in_folders()
        return doubtful

    def _wanted(self, week: WeekLedger, arrivals: list[Arrival]) -> list[Arrival]:
        """With nbgrader's `before_duedate`, late work counts only where there is no other."""
        terms, deadline = week.terms, week.terms.deadline(arrivals[0].student)
        if not (self.before_duedate and deadline):
            return arrivals
        timed = [arrival for arrival in arrivals if arrival.handed_in]
        in_time = [arrival for arrival in timed if terms.moment(arrival.handed_in) <= deadline]
        return in_time or arrivals

    def _read(self, arrival: Arrival) -> tuple[Files, str]:
        """The files, and why they cannot be taken as this student's, if so."""
        sent = self.sendings[arrival.path]
        try:
            work = {**sent.read(), TIMESTAMP_FILE: arrival.stamp.encode()}
        except Unreadable as unreadable:
            return {"not-copied.txt": f"See {sent.where}".encode(errors="replace")}, str(unreadable)
        if files.is_clutter(arrival.student) or not arrival.handed_in:
            return work, "its name does not say whose it is and when it was sent"
        if self.check_owner and sent.other_owner:
            return work, f"it was put in the exchange by {sent.other_owner}, so it is held"
        return work, ""

    def _unmatched(self, arrival: Arrival, work: Files, why: str) -> Unmatched:
        by_path = {f"{arrival.path.lstrip('.')}/{name}": data for name, data in work.items()}
        is_named = not files.is_clutter(arrival.student)
        if is_named and arrival.handed_in:
            self.ledger.register.enrol(Person(), arrival.student)
        is_known = arrival.student in self.ledger.register.students
        nobodys = replace(arrival, student="", submission=fingerprint(work))
        return Unmatched(by_path, why, [arrival.student] if is_known else [], nobodys)
