"""The late policy: `[late]` in the syllabus, and all that follows from it.

To add a rule, give `Late` a setting for it, apply it in `share_lost`, and tell students of it in
`in_words`. Totals, the log and the day on which answers may go out all follow.
"""

import bisect
import math
from datetime import timedelta
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat

from .toml import Table

DAY = timedelta(days=1)
CENTURY = 36_525 * DAY
Share = Annotated[float, Field(ge=0, le=1)]
ALWAYS_LOGGED = ("grace_hours", "share_per_day", "cutoff_days")


class Late(Table):
    grace_hours: NonNegativeFloat = 0
    share_per_day: Share = 0
    cutoff_days: NonNegativeFloat | None = None
    taken_by: Literal["losslab", "lms"] | None = None  # Moodle and Canvas can take a penalty too

    def share_lost(self, delay: timedelta) -> float:
        """The share of its score that work loses when it comes this long after its deadline.

        Later work must never lose less.
        """
        if delay <= self.grace:
            return 0.0
        if self.is_past_cutoff(delay):
            return 1.0
        days_begun = math.ceil(delay / DAY)
        return min(1.0, days_begun * self.share_per_day)

    def in_words(self) -> str:
        """For the students' page of the syllabus."""
        rules = []
        if self.grace_hours:
            rules.append(f"Work that is at most {self.grace_hours:g} h late counts as on time.")
        if self.share_per_day:
            percent = 100 * self.share_per_day
            rules.append(
                f"Late work loses {percent:g}% of its score for each day or part of a day."
            )
        if self.cutoff_days is not None:
            rules.append(f"Work that is more than {self.cutoff_days:g} days late earns nothing.")
        return " ".join(rules) or "There is no penalty."

    @property
    def grace(self) -> timedelta:
        return timedelta(hours=self.grace_hours)

    def is_past_cutoff(self, delay: timedelta) -> bool:
        return self.cutoff_days is not None and delay / DAY > self.cutoff_days

    @property
    def costs_points(self) -> bool:
        """Whether any work, however late, would lose something."""
        return self.share_lost(CENTURY) > 0

    def longest_delay(self) -> timedelta | None:
        """The longest after which work still earns something, or None if it always does."""

        def loses_all(seconds: int) -> bool:
            return round(self.share_lost(timedelta(seconds=seconds)), 9) >= 1

        every_second = range(int(CENTURY.total_seconds()))
        if not loses_all(every_second[-1]):
            return None
        first_to_lose_all = bisect.bisect_left(every_second, True, key=loses_all)
        return timedelta(seconds=first_to_lose_all - 1)

    def for_the_log(self) -> list[Any]:
        """The settings, by which the log can tell that the policy has changed."""
        settings = [getattr(self, name) for name in ALWAYS_LOGGED]
        others = self.model_dump(
            mode="json", exclude={*ALWAYS_LOGGED, "taken_by"}, exclude_defaults=True
        )
        if others:
            settings.append(others)
        return settings
