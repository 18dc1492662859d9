"""The terms on which one week is graded: its points, its deadlines and its late policy."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from .. import dates
from ..course.late import Late
from ..course.syllabus import Syllabus, Void
from .facts import Arrival, CanvasTerms, Closing
from .week_facts import Facts

# From a student, a notebook, its score and the seconds by which it is late, the points lost.
PenaltyRule = Callable[[str, str, float, float], float]


@dataclass
class Terms:
    parts: Mapping[str, float] = field(default_factory=dict)
    zone: ZoneInfo | None = None
    due: datetime | None = None
    extensions: dict[str, datetime] = field(default_factory=dict)
    with_stated_time: list[str] = field(default_factory=list)  # by the syllabus's `handed_in`
    excused: list[str] = field(default_factory=list)
    withdrawn: list[str] = field(default_factory=list)
    withdrawn_alone: list[str] = field(default_factory=list)  # they sent no work in a group
    void: Mapping[str, Void] = field(default_factory=dict)  # by the names that the syllabus uses
    bonus: float | dict[str, float] = 0
    late: Late = field(default_factory=Late)
    closings: list[datetime] = field(default_factory=list)  # since the week was last reopened
    # A plain nbgrader course has a late plugin, or penalties that are in its gradebook already.
    plugin: PenaltyRule | None = None
    stored_penalties: dict[tuple[str, str], float] | None = None
    follows_nbgrader: bool = False  # in reading the zone of a timestamp.txt, as of its due date

    @classmethod
    def of(cls, syllabus: Syllabus, week: str, facts: Facts) -> "Terms":
        entry, zone = syllabus.entry(week), syllabus.time_zone
        terms = cls(
            parts=entry.points,
            zone=zone,
            due=syllabus.due(week),
            with_stated_time=list(entry.handed_in),
            excused=entry.excused,
            withdrawn=syllabus.withdrawn,
            void=entry.void,
            bonus=entry.bonus,
            late=syllabus.late,
        )
        for student in terms.withdrawn:
            if not any(seen.group for seen in facts.of(Arrival, student)):
                terms.withdrawn_alone.append(student)
        terms.take_extensions(facts)
        for student, until in entry.extensions.items():  # the syllabus has the last word
            terms.extensions[student] = dates.on_clock(until, zone)
        terms.share_extensions(entry.groups)
        for closing in facts.of(Closing):
            if closing.is_closed:
                terms.closings.append(terms.moment(closing.time))
            else:
                terms.closings.clear()
        return terms

    def take_extensions(self, facts: Facts) -> None:
        """Those that Moodle's worksheets and Canvas have told of."""
        granted: dict[str, str] = {}
        for worksheet in facts.worksheets():
            granted |= worksheet.until
        self.extensions |= {name: self.moment(until) for name, until in granted.items() if until}
        if in_canvas := facts.last(CanvasTerms):
            self.extensions |= self.extensions_in(in_canvas)
            self.excused = [*self.excused, *in_canvas.excused]

    def extensions_in(self, canvas: CanvasTerms) -> dict[str, datetime]:
        """Nobody is late before the deadline that Canvas has shown them."""
        shown = {name: self.moment(until) for name, until in canvas.until.items()}
        return {name: until for name, until in shown.items() if self.due and until > self.due}

    def share_extensions(self, groups: list[list[str]]) -> None:
        """A group hands in once, so it has the latest of its members' deadlines."""
        for group in groups:
            granted = [self.extensions[member] for member in group if member in self.extensions]
            if granted:
                self.extensions |= dict.fromkeys(group, max(granted))

    def own_bonus(self, student: str) -> float:
        return self.bonus.get(student, 0) if isinstance(self.bonus, dict) else 0

    def time_of(self, arrival: Arrival) -> datetime:
        moment, zone_name = self.moment(arrival.handed_in), dates.zone_name_in(arrival.stamp)
        if zone_name and self._is_our_clock(zone_name, moment):
            return dates.on_clock(dates.as_written(moment, zone_name), self.zone)
        return moment

    def _is_our_clock(self, zone_name: str, moment: datetime) -> bool:
        """Zones share names. In a course in India, IST is not Israel's time."""
        if self.follows_nbgrader:
            return dates.nbgrader_ignores(zone_name)
        return zone_name == moment.tzname()

    def moment(self, recorded: str) -> datetime:
        """A recorded time on the course's clock. A day counts as its end."""
        return dates.on_clock(dates.from_record(recorded), self.zone)

    def deadline(self, student: str) -> datetime | None:
        return max(self.due, self.extensions.get(student, self.due)) if self.due else None

    @property
    def last_deadline(self) -> datetime | None:
        """A withdrawn student's extension keeps no week open, unless a partner shares it."""
        granted = [
            until for name, until in self.extensions.items() if name not in self.withdrawn_alone
        ]
        return max([self.due, *granted]) if self.due else None

    def closed_for(self, student: str) -> datetime | None:
        """An extension that is given after a closing opens the week again for its student alone."""
        return self._first_closing_after(self.deadline(student))

    @property
    def closed(self) -> datetime | None:
        """When the week was closed for the last of the class."""
        return self._first_closing_after(self.last_deadline)

    def _first_closing_after(self, deadline: datetime | None) -> datetime | None:
        after = [time for time in self.closings if deadline is None or time >= deadline]
        return min(after, default=None)

    def is_after_closing(self, student: str, handed_in: datetime | None) -> bool:
        closed = self.closed_for(student)
        return bool(closed and handed_in and handed_in > closed)

    @property
    def are_nbgraders(self) -> bool:
        """Whether these are a plain course's, which keeps its deadlines in the gradebook."""
        return self.plugin is not None or self.stored_penalties is not None

    @property
    def lateness_costs(self) -> bool:
        return self.due is not None and (self.late.costs_points or self.plugin is not None)

    def behind(self, student: str, handed_in: datetime) -> timedelta:
        """How late this is, or zero within the grace.

        It is counted on the course's wall clock, so a change of the clocks moves no deadline.
        """
        deadline = self.deadline(student)
        if deadline is None:
            return timedelta()
        behind = handed_in.replace(tzinfo=None, microsecond=0) - deadline.replace(tzinfo=None)
        return behind if behind > self.late.grace else timedelta()

    def share_lost(self, student: str, handed_in: datetime) -> float:
        if self.is_after_closing(student, handed_in):
            return 1.0
        return self.late.share_lost(self.behind(student, handed_in))
