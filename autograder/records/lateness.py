"""How late a submission is. Where the facts do not say, nobody guesses."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta

from ..course.late import DAY
from ..course.syllabus import SYLLABUS_FILE
from .facts import Arrival, Source, StatedTime
from .terms import Terms
from .week_facts import Facts


@dataclass
class Lateness:
    handed_in: datetime | None = None
    behind: timedelta = timedelta()
    share_lost: float = 0.0
    unknown: str = ""  # why it cannot be told, where it matters
    is_assumed: bool = False  # on time only because it came with the class's first batch

    @property
    def days(self) -> int:
        return math.ceil(self.behind / DAY)


@dataclass
class Timekeeper:
    terms: Terms
    facts: Facts
    batches: list[datetime]  # each moment at which work for this week was first seen, in order

    def lateness(self, members: list[str], counted: str, sent: dict[str, str]) -> Lateness:
        """Of the work that counts for a group. `sent` has what each member handed in themselves.

        A time that the syllabus states stands, or else the best of the members' times.
        """
        for member in members:
            if stated := self._stated(member, counted):
                return self._at(member, stated)
        options = [self._of_sending(member, submission) for member, submission in sent.items()]
        return min(options, key=_preference)

    def in_time(self, members: list[str], student: str) -> list[str]:
        """A member's submissions, as first seen, but for those that came too late to earn."""
        found = []
        for work in dict.fromkeys(seen.submission for seen in self.facts.of(Arrival, student)):
            if self.lateness(members, work, {student: work}).share_lost < 1:
                found.append(work)
        return found

    def _of_sending(self, student: str, submission: str) -> Lateness:
        """The same work may have been sent more than once. Its first time stands."""
        sightings = self.facts.sightings(student, submission)
        # Canvas's zip has no times. Where its API has given an upload's, the zip adds nothing.
        dated = {seen.upload for seen in sightings if seen.upload and seen.handed_in}
        options = [self._of(a) for a in sightings if a.handed_in or a.upload not in dated]
        best = min(reversed(options), key=_preference, default=Lateness())
        if best.unknown:
            best.unknown += f"; {self._remedy(student)}"
        return best

    def _stated(self, student: str, submission: str) -> datetime | None:
        """The last time that the syllabus gave this work, while it has a line for the student."""
        if student not in self.terms.with_stated_time:
            return None
        for given in reversed(self.facts.of(StatedTime, student)):
            if given.submission == submission:
                return self.terms.moment(given.handed_in)
        return None

    def _remedy(self, student: str) -> str:
        if not self.terms.parts:
            return "put its time in a timestamp.txt in its folder in submitted/"
        if student in self.terms.with_stated_time:
            return f"its handed_in time in {SYLLABUS_FILE} was for other work, so change that"
        return f'add handed_in = {{ "{student}" = DATE AND TIME }} to the week in {SYLLABUS_FILE}'

    def _at(self, student: str, moment: datetime) -> Lateness:
        terms = self.terms
        return Lateness(moment, terms.behind(student, moment), terms.share_lost(student, moment))

    def _of(self, arrival: Arrival) -> Lateness:
        if not arrival.handed_in or arrival.doubt:
            return self._untimed(arrival)
        moment = self.terms.time_of(arrival)
        found = self._at(arrival.student, moment)
        if "T" not in arrival.handed_in:
            morning = self._at(arrival.student, moment.replace(hour=0, minute=0, second=0))
            if self.terms.lateness_costs and morning.days != found.days:
                found.unknown = f"it is dated {arrival.handed_in}, and the hour matters"
        return found

    def _untimed(self, arrival: Arrival) -> Lateness:
        """Work with no time of its own is judged by when it was first seen, if that can tell."""
        terms, seen = self.terms, self.terms.moment(arrival.time)
        closed = terms.closed_for(arrival.student)
        if closed and not self._came_in_time(seen, closed):
            return Lateness(unknown="it has no time, and turned up after the week was closed")
        deadline = terms.deadline(arrival.student)
        if not deadline or not terms.lateness_costs:
            return Lateness()
        if cause := _lack_of_time(arrival):
            return Lateness(unknown=cause)
        deadline += terms.late.grace
        if arrival.source is Source.CANVAS or seen <= deadline:
            return Lateness()
        if self._came_in_time(seen, deadline):
            return Lateness(is_assumed=True)
        return Lateness(unknown="it has no time, and turned up after the rest of the class's work")

    def _came_in_time(self, seen: datetime, limit: datetime) -> bool:
        """The first batch that staff bring in after a limit is what they had at the limit."""
        return seen <= next((batch for batch in self.batches if batch > limit), limit)


def _lack_of_time(arrival: Arrival) -> str:
    """What is wrong with a time that the source should have given."""
    if arrival.doubt:
        return arrival.doubt
    if arrival.marked_late:
        return "it is marked late, with no time"
    if arrival.source is Source.MOODLE:
        return "its time is not known without Moodle's worksheet as --roster"
    return ""


def _preference(option: Lateness) -> tuple[bool, bool, float, timedelta, bool]:
    """Lowest for the time that is surest, and then for that which is kindest to the student."""
    is_untimed = option.handed_in is None
    return bool(option.unknown), option.is_assumed, option.share_lost, option.behind, is_untimed
