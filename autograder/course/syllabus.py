"""`source/course.toml`: weeks, points, dates, the late policy and grade ranges."""

from datetime import date, datetime, timedelta
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveInt,
    PrivateAttr,
    model_validator,
)

from .. import dates
from ..problem import Problem
from .late import Late
from .toml import Table, read_toml

SYLLABUS_FILE = "source/course.toml"


def _as_date(value: Any) -> date:
    """TOML has dates of its own. One in quotation marks is read as any list's would be."""
    if isinstance(value, date):
        return value
    try:
        return dates.read(str(value))
    except dates.UnclearDate as unclear:
        raise ValueError(f"{unclear}. Write it as in 2027-09-06 or 2027-09-06 18:00:00") from None


def _as_deadline(value: Any) -> datetime:
    return dates.as_deadline(_as_date(value))


Day = Annotated[date, BeforeValidator(_as_date)]
Moment = Annotated[datetime, BeforeValidator(_as_date)]
Deadline = Annotated[datetime, BeforeValidator(_as_deadline)]
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$")]


class Void(StrEnum):
    """What becomes of a faulty item."""

    FULL_CREDIT = "full credit"
    LEFT_OUT = "left out"


class Entry(Table):
    title: str
    points: dict[str, NonNegativeFloat] = {}
    diagnoses: bool = True
    public: bool | None = None  # on the site; by default every week is, and no exam
    opens_with: str | None = None  # an earlier week, beside which this one runs
    lasts_weeks: PositiveInt = 1
    release: Day | None = None
    due: Deadline | None = None
    extensions: dict[str, Deadline] = {}
    handed_in: dict[str, Moment] = {}  # for work whose time is not known, or is to be overruled
    excused: list[str] = []
    void: dict[str, Void] = {}
    also_right: dict[str, str | float] = {}  # by question, an answer that counts as well as its key
    bonus: NonNegativeFloat | dict[str, NonNegativeFloat] = 0  # for all work, or by student
    groups: list[list[str]] = []
    droppable: bool | None = None

    @model_validator(mode="after")
    def _nobody_is_in_two_groups(self) -> "Entry":
        seen = set()
        for student in (student for group in self.groups for student in group):
            if student in seen:
                raise ValueError(f"{student} stands twice in groups")
            seen.add(student)
        return self

    @property
    def students_named(self) -> list[str]:
        with_bonus = self.bonus if isinstance(self.bonus, dict) else {}
        in_groups = [student for group in self.groups for student in group]
        return [*self.extensions, *self.handed_in, *self.excused, *with_bonus, *in_groups]

    @property
    def can_be_dropped(self) -> bool:
        """Unless it says otherwise, an exam always counts, as does work of several weeks."""
        if self.droppable is None:
            return not self.is_exam and self.lasts_weeks == 1
        return self.droppable

    @property
    def total(self) -> float:
        return sum(self.points.values())

    @property
    def is_exam(self) -> bool:
        return not self.diagnoses


class Syllabus(Table):
    title: str
    edition: PositiveInt = 1  # of the kit's course. A new one has other weeks or points
    start: Day | None = None
    time_zone: ZoneInfo | None = None
    drop_lowest: NonNegativeInt = 0
    withdrawn: list[str] = []
    late: Late = Late()
    grades: dict[str, Annotated[float, Field(ge=0, le=100)]] = {}
    weeks: dict[Name, Entry]
    _fixed: dict[str, int] = PrivateAttr(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _top_settings_stand_at_the_top(cls, data: dict[str, Any]) -> dict[str, Any]:
        """TOML gives a line to the table above it. Under [grades], it would pass for a grade."""
        weeks = data.get("weeks")
        tables = [data.get("late"), data.get("grades")]
        tables += weeks.values() if isinstance(weeks, dict) else []
        for name in ("start", "time_zone", "drop_lowest", "withdrawn"):
            if any(isinstance(table, dict) and name in table for table in tables):
                raise ValueError(f"move {name} to the top, above the first line in [brackets]")
        return data

    @model_validator(mode="after")
    def _dates_have_a_zone(self) -> "Syllabus":
        dated = any(week.due or week.extensions or week.handed_in for week in self.weeks.values())
        if (self.start or dated) and not self.time_zone:
            raise ValueError(
                'dates need a time zone. Add one at the top, as in time_zone = "Europe/Paris"'
            )
        return self

    @model_validator(mode="after")
    def _each_opens_with_an_earlier_week(self) -> "Syllabus":
        names = list(self.weeks)
        for name, entry in self.weeks.items():
            if entry.opens_with and entry.opens_with not in names[: names.index(name)]:
                raise ValueError(
                    f"{name} opens with {entry.opens_with}, which is not a week above it. "
                    "Name one that is, or delete that line"
                )
        return self

    def entry(self, week: str) -> Entry:
        if week not in self.weeks:
            listed = ", ".join(self.weeks)
            raise Problem(f"{SYLLABUS_FILE} has no {week!r}. Its weeks are: {listed}.")
        return self.weeks[week]

    def with_positions(self, fixed: dict[str, int]) -> "Syllabus":
        """A copy in which these weeks keep their place in the calendar, whatever is around them."""
        copy = self.model_copy()
        copy._fixed = fixed
        return copy

    def positions(self) -> dict[str, int]:
        """How many weeks after `start` each opens: as a rule, when those above have ended."""
        found: dict[str, int] = {}
        position = 0
        for name, entry in self.weeks.items():
            planned = found[entry.opens_with] if entry.opens_with else position
            found[name] = self._fixed.get(name, planned)
            if entry.total:
                position = max(position, found[name] + entry.lasts_weeks)
        return found

    def release(self, week: str) -> date | None:
        """None for a week that is open already, as all are in a course with no dates."""
        if self.weeks[week].release or not self.start or self._is_preparation(week):
            return self.weeks[week].release
        return self.start + timedelta(weeks=self.positions()[week])

    def _is_preparation(self, week: str) -> bool:
        """What stands above the first points or exam is there to be done before term."""
        for name, entry in self.weeks.items():
            if entry.total or entry.is_exam:
                return False
            if name == week:
                break
        return True

    def due(self, week: str) -> datetime | None:
        """The week's own deadline, or else the end of its last day."""
        entry, opens = self.weeks[week], self.release(week)
        if entry.due:
            return dates.on_clock(entry.due, self.time_zone)
        if opens and entry.total and self.time_zone:
            last_day = opens + timedelta(weeks=entry.lasts_weeks, days=-1)
            return dates.on_clock(dates.as_deadline(last_day), self.time_zone)
        return None


def read_syllabus(root: Path) -> Syllabus:
    return read_toml(root, SYLLABUS_FILE, Syllabus)
