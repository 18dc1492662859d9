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
from ..records.facts import Arrival, Doubt, Source
from .order import is_newer, is_repeat, latest_time

STALE_WORKSHEET = "the worksheet gives it the time of other work, so it is from another download"
Files = dict[str, bytes]


class Delivery(Enum):
    NEW = auto()
    RESUBMITTED = auto()
    UNCHANGED = auto()


@dataclass
class Collected:
    """What one collection has done, to tell the person who ran it."""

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
    is_news = not is_repeat(arrival, history)
    sightings = week.facts.sightings(student, arrival.submission)
    if is_news:
        if _has_anothers_time(arrival, history):
            arrival.doubt = STALE_WORKSHEET
        sightings = [*sightings, arrival]
    work = {**work, folders.RECEIPT_FILE: folders.receipt(sightings)}
    outcome = Delivery.UNCHANGED
    if current == arrival.submission:
        if is_news:
            _refresh(week, arrival, work)
    elif current is None or (is_news and is_newer(week, arrival, current)):
        put_in_place(week, student, arrival.submission, work)
        if doubt := arrival.doubt:
            collected.notes.append(f"{student}: the time of this work is not known: {doubt}.")
        outcome = Delivery.RESUBMITTED if current else Delivery.NEW
    else:
        _keep_as_earlier(week, arrival, work, collected)
    if is_news:
        week.add(arrival)
    collected.add(student, outcome)


def _has_anothers_time(arrival: Arrival, history: list[Arrival]) -> bool:
    """Whether Moodle's worksheet gives this work the time of other work of its student's."""
    if arrival.source is not Source.MOODLE or not arrival.handed_in:
        return False
    others = [seen for seen in history if seen.submission != arrival.submission]
    return any(seen.handed_in == arrival.handed_in and not seen.doubt for seen in others)


def _refresh(week: WeekLedger, arrival: Arrival, work: Files) -> None:
    """The same work was sent again. The exchange returns feedback to the latest sending."""
    folder = week.course.path("submitted", week.name, arrival.student)
    here = week.facts.sightings(arrival.student, arrival.submission)
    new_time, old_time = latest_time(week.terms, [arrival]), latest_time(week.terms, here)
    is_latest = old_time is None or (new_time is not None and new_time >= old_time)
    names = [folders.RECEIPT_FILE]
    if is_latest:
        names += [name for name in EXCHANGE_FILES if name in work]
    for name in names:
        files.write(folder / name, work[name])


def _write_whole(folder: Path, work: Files) -> None:
    with files.new_folder(folder) as draft:
        files.fill(draft, work)


def put_in_place(week: WeekLedger, student: str, submission: str, work: Files) -> None:
    """What was there becomes an earlier submission."""
    folder = week.course.path("submitted", week.name, student)
    if folder.exists():
        incoming = folders.incoming(week.course, week.name, student)
        shutil.rmtree(incoming, ignore_errors=True)
        _write_whole(incoming, work)
        folder.rename(files.next_numbered(folders.earlier(week.course, week.name, student)))
        incoming.rename(folder)
    else:
        _write_whole(folder, work)
    week.submissions[student] = submission


def kept_earlier(week: WeekLedger, student: str) -> dict[str, Path]:
    """The folders of a student's earlier submissions, by their fingerprints."""
    kept = folders.earlier(week.course, week.name, student)
    return {take_in(path)[1]: path for path in kept.glob("[0-9]*")}


def _keep_as_earlier(week: WeekLedger, arrival: Arrival, work: Files, collected: Collected) -> None:
    if arrival.submission not in kept_earlier(week, arrival.student):
        kept = folders.earlier(week.course, week.name, arrival.student)
        _write_whole(files.next_numbered(kept), work)
    if arrival.source is not Source.EXCHANGE:
        collected.notes.append(f"{arrival.student}: this is older than what is here, which stays.")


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
        was_set_aside = arrival and is_repeat(arrival, week.facts.of(Arrival))
        if was_set_aside and not any((folder / path).exists() for path in by_path):
            return
        for path, data in by_path.items():
            files.write(folder / path, data)
            collected.unmatched[path] = unmatched.why
            for student in unmatched.candidates:
                if all(doubt.path != path for doubt in week.facts.of(Doubt, student)):
                    week.add(Doubt(student=student, path=path, why=unmatched.why))
        if arrival and not was_set_aside:
            week.add(arrival)
