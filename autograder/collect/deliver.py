"""Put one student's files in `submitted/`, if they are the newest. Nothing is thrown away."""

import shutil
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from pathlib import Path

from .. import files, portable
from ..course.submitted import EXCHANGE_FILES, fingerprint, take_in
from ..ledger import folders
from ..ledger.ledger import Ledger
from ..ledger.week import WeekLedger
from ..lms.downloads import moodle_origin
from ..records.facts import Arrival, Doubt, Source
from ..records.terms import Terms

STALE_WORKSHEET = "the worksheet gives it the time of other work, so it is from another download"
Files = dict[str, bytes]


class Delivery(Enum):
    NEW = auto()
    RESUBMITTED = auto()
    UNCHANGED = auto()


@dataclass
class Collected:
    outcomes: dict[str, Delivery] = field(default_factory=dict)
    unmatched: dict[str, str] = field(default_factory=dict)  # a file, and why it is nobody's
    notes: list[str] = field(default_factory=list)

    def count(self, outcome: Delivery) -> int:
        return list(self.outcomes.values()).count(outcome)

    @property
    def all_notes(self) -> list[str]:
        return self.notes + [f"Unmatched: {name}: {why}." for name, why in self.unmatched.items()]

    def add(self, student: str, outcome: Delivery) -> None:
        """The exchange may bring several submissions of one student's."""
        if self.outcomes.get(student, Delivery.UNCHANGED) is Delivery.UNCHANGED:
            self.outcomes[student] = outcome


def deliver(week: WeekLedger, arrival: Arrival, work: Files, collected: Collected) -> None:
    """The files go first, with their receipt, from which the fact can be had after a kill."""
    student, current = arrival.student, week.submissions.get(arrival.student)
    history = week.facts.of(Arrival, student)
    arrival = replace(arrival, submission=fingerprint(work), time=week.ledger.timestamp)
    is_repeat = any(_says_the_same(arrival, seen) for seen in history)
    if not is_repeat and _has_anothers_time(arrival, history):
        arrival.doubt = STALE_WORKSHEET
    sightings = week.facts.sightings(student, arrival.submission) + [arrival] * (not is_repeat)
    work = {**work, folders.RECEIPT_FILE: folders.receipt(sightings)}
    outcome = Delivery.UNCHANGED
    if current == arrival.submission:
        if not is_repeat:
            _refresh(week, arrival, work)
    elif current is None or (not is_repeat and _is_newer(week, arrival, current)):
        _put_in_place(week, student, work)
        week.submissions[student] = arrival.submission
        outcome = Delivery.RESUBMITTED if current else Delivery.NEW
    else:
        _keep_as_earlier(week, arrival, work)
        if arrival.source is not Source.EXCHANGE:
            collected.notes.append(f"{student}: this is older than what is here, which stays.")
    if not is_repeat:
        week.add(arrival)
    collected.add(student, outcome)
    if arrival.doubt and week.submissions[student] == arrival.submission != current:
        collected.notes.append(f"{student}: the time of this work is not known: {arrival.doubt}.")


def _says_the_same(new: Arrival, old: Arrival) -> bool:
    unimportant = {"id": 0, "time": "", "packed": "", "doubt": "", "corrects": False}
    return replace(new, **unimportant) == replace(old, **unimportant)  # type: ignore[arg-type]


def _has_anothers_time(arrival: Arrival, history: list[Arrival]) -> bool:
    if arrival.source is not Source.MOODLE or not arrival.handed_in:
        return False
    others = [seen for seen in history if seen.submission != arrival.submission]
    return any(seen.handed_in == arrival.handed_in and not seen.doubt for seen in others)


def _times(terms: Terms, arrivals: list[Arrival]) -> list[float]:
    timed = [seen for seen in arrivals if seen.handed_in and not seen.doubt]
    return [terms.moment(seen.handed_in).timestamp() for seen in timed]


def _is_newer(week: WeekLedger, arrival: Arrival, current: str) -> bool:
    """By the best evidence there is: Canvas's count, times, the order seen, a zip's dates."""
    here = week.facts.sightings(arrival.student, current)
    was_seen = bool(week.facts.sightings(arrival.student, arrival.submission))
    # Canvas lets a student hand an old upload in again, so its times come before its count.
    is_timed = arrival.handed_in and any(seen.handed_in and seen.upload for seen in here)
    uploads = [seen.upload for seen in here if seen.upload]
    if arrival.upload and uploads and not is_timed:
        return arrival.upload > max(uploads) or (arrival.upload == max(uploads) and not was_seen)
    if not was_seen and arrival.source is Source.MOODLE and _has_changed_group(arrival, here):
        return True
    new, old = _times(week.terms, [arrival]), _times(week.terms, here)
    if new and old:
        return new[0] > max(old) or (new[0] == max(old) and not was_seen)
    if was_seen:
        return False
    dates = [seen.packed for seen in here if seen.packed]
    return not (arrival.packed and dates and arrival.packed < min(dates))


def _has_changed_group(arrival: Arrival, here: list[Arrival]) -> bool:
    """Another group's time says nothing of which work is this student's now."""
    origins = [
        moodle_origin(seen.path) for seen in (arrival, *here) if seen.sender == arrival.sender
    ]
    return len({origin.sender for origin in origins if origin}) > 1


def _refresh(week: WeekLedger, arrival: Arrival, work: Files) -> None:
    """The same work was sent again. The exchange returns feedback to the latest sending."""
    folder = week.course.path("submitted", week.name, arrival.student)
    here = week.facts.sightings(arrival.student, arrival.submission)
    is_latest = _times(week.terms, [arrival]) >= sorted(_times(week.terms, here))[-1:]
    for name in [folders.RECEIPT_FILE, *(EXCHANGE_FILES if is_latest else ())]:
        if name in work:
            files.write(folder / name, work[name])


def _write_whole(folder: Path, work: Files) -> None:
    with files.new_folder(folder) as draft:
        files.fill(draft, work)


def _put_in_place(week: WeekLedger, student: str, work: Files) -> None:
    folder = week.course.path("submitted", week.name, student)
    if not folder.exists():
        _write_whole(folder, work)
        return
    incoming = folders.incoming(week.course, week.name, student)
    shutil.rmtree(incoming, ignore_errors=True)
    _write_whole(incoming, work)
    folder.rename(files.next_numbered(folders.earlier(week.course, week.name, student)))
    incoming.rename(folder)


def _keep_as_earlier(week: WeekLedger, arrival: Arrival, work: Files) -> None:
    kept = folders.earlier(week.course, week.name, arrival.student)
    if all(take_in(path)[1] != arrival.submission for path in kept.glob("[0-9]*")):
        _write_whole(files.next_numbered(kept), work)


@dataclass
class Unmatched:
    """Files whose owner is not known."""

    files: Files  # by their paths in the download
    why: str
    candidates: list[str] = field(default_factory=list)  # their totals wait for it
    arrival: Arrival | None = None  # so that it keeps its time when a person places it


def set_aside(ledger: Ledger, name: str, unmatched: Unmatched, collected: Collected) -> None:
    """Keep files in `unmatched/`, unless a person has dealt with them since they were put there."""
    folder, by_path = ledger.course.unmatched(name), portable.renamed(unmatched.files)
    with ledger.week(name, unmatched.candidates) as week:
        arrival = unmatched.arrival
        is_repeat = arrival and any(_says_the_same(arrival, a) for a in week.facts.of(Arrival))
        if is_repeat and not any((folder / path).exists() for path in by_path):
            return
        for path, data in by_path.items():
            files.write(folder / path, data)
            collected.unmatched[path] = unmatched.why
            for student in unmatched.candidates:
                if all(doubt.path != path for doubt in week.facts.of(Doubt, student)):
                    week.add(Doubt(student=student, path=path, why=unmatched.why))
        if arrival and not is_repeat:
            week.add(arrival)
