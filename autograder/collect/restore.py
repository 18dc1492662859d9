"""Make a student's newest work that came in time count, in place of work that came too late."""

from pathlib import Path

from ..course.submitted import read_folder
from ..ledger import folders
from ..ledger.ledger import Ledger
from ..ledger.week import WeekLedger
from ..problem import Problem
from .deliver import kept_earlier, put_in_place
from .order import latest_time


def restore(ledger: Ledger, name: str, student: str) -> list[str]:
    """Returns the members of the student's group whose work has changed."""
    ledger.register.require(student)
    restored = []
    with ledger.week(name, [student]) as week:
        for member in week.groups.members(student):
            kept = kept_earlier(week, member)
            best = _newest_in_time(week, member, kept)
            if best and best != week.submissions.get(member):
                receipt = folders.receipt(week.facts.sightings(member, best))
                work = {**read_folder(kept[best]), folders.RECEIPT_FILE: receipt}
                put_in_place(week, member, best, work)
                restored.append(member)
        week.take_in_folders()
    if not restored:
        raise Problem(
            f"No other {name} of {student}'s is kept that ought to count. "
            "You can set their total with `losslab mark`."
        )
    return restored


def _newest_in_time(week: WeekLedger, student: str, kept: dict[str, Path]) -> str | None:
    def recency(submission: str) -> tuple[float, int]:
        """Work with no time of its own goes by when it was seen."""
        sightings = week.facts.sightings(student, submission)
        seen = week.terms.moment(sightings[-1].time).timestamp()
        return latest_time(week.terms, sightings) or seen, sightings[-1].id

    at_hand = {*kept, week.submissions.get(student)}
    in_time = [work for work in week.record.timekeeper.in_time(student) if work in at_hand]
    return max(in_time, key=recency, default=None)
