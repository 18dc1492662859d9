"""Have we seen this arrival before, and is its work newer than what is here?"""

from dataclasses import replace

from ..ledger.week import WeekLedger
from ..lms.downloads import moodle_origin
from ..records.facts import Arrival, Source
from ..records.terms import Terms


def is_repeat(arrival: Arrival, history: list[Arrival]) -> bool:
    """Whether an earlier arrival says the same, as when one download is collected twice."""
    said = _what_it_says(arrival)
    return any(_what_it_says(seen) == said for seen in history)


def _what_it_says(arrival: Arrival) -> Arrival:
    return replace(arrival, id=0, time="", packed="", doubt="", corrects=False)


def latest_time(terms: Terms, arrivals: list[Arrival]) -> float | None:
    """In seconds. None unless one of them has a time that is beyond doubt."""
    timed = [seen for seen in arrivals if seen.handed_in and not seen.doubt]
    return max((terms.moment(seen.handed_in).timestamp() for seen in timed), default=None)


def is_newer(week: WeekLedger, arrival: Arrival, current: str) -> bool:
    """By the best evidence there is: Canvas's count, times, the order seen, a zip's dates."""
    here = week.facts.sightings(arrival.student, current)
    is_unseen = not week.facts.sightings(arrival.student, arrival.submission)
    if _goes_by_upload(arrival, here):
        return _is_later(arrival.upload, max(seen.upload for seen in here), is_unseen)
    if is_unseen and _has_changed_group(arrival, here):
        return True
    new_time, old_time = latest_time(week.terms, [arrival]), latest_time(week.terms, here)
    if new_time is not None and old_time is not None:
        return _is_later(new_time, old_time, is_unseen)
    return is_unseen and not _was_packed_earlier(arrival, here)


def _is_later(new: float, old: float, is_unseen: bool) -> bool:
    """In a tie, work that has not been seen before is the later."""
    return is_unseen if new == old else new > old


def _goes_by_upload(arrival: Arrival, here: list[Arrival]) -> bool:
    """Canvas numbers its uploads. A student can hand an old one in again, so times come first."""
    numbered = [seen for seen in here if seen.upload]
    both_have_times = arrival.handed_in and any(seen.handed_in for seen in numbered)
    return bool(arrival.upload and numbered and not both_have_times)


def _has_changed_group(arrival: Arrival, here: list[Arrival]) -> bool:
    """In Moodle. Another group's time says nothing of which work is this student's now."""
    if arrival.source is not Source.MOODLE:
        return False
    paths = [seen.path for seen in (arrival, *here) if seen.sender == arrival.sender]
    folder_numbers = {origin.sender for origin in map(moodle_origin, paths) if origin}
    return len(folder_numbers) > 1


def _was_packed_earlier(arrival: Arrival, here: list[Arrival]) -> bool:
    zip_dates = [seen.packed for seen in here if seen.packed]
    return bool(arrival.packed and zip_dates and arrival.packed < min(zip_dates))
