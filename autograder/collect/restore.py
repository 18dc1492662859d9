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
    """By their times if all have one, or else by Canvas's count, or else by the order seen."""
    in_time = week.record.timekeeper.in_time(week.groups.members(student), student)
    at_hand = {*kept, week.submissions.get(student)}
    times, uploads = {}, {}
    for work in reversed(in_time):
        if work in at_hand:
            sightings = week.facts.sightings(student, work)
            times[work] = latest_time(week.terms, sightings) or 0
            uploads[work] = max(seen.upload for seen in sightings)
    order = times if all(times.values()) else uploads
    return max(order, key=lambda work: order[work], default=None)
