"""One of Canvas's attempts as our records have it: its files' names, its arrival and its time."""

import unicodedata
from dataclasses import replace
from pathlib import PurePosixPath

from .. import portable
from ..course.submitted import as_upload
from ..ledger.week import WeekLedger
from ..lms.person import Person
from ..lms.sheet import label
from ..records.facts import Arrival, Source
from ..records.week_facts import Facts
from .replies import Attachment, Attempt

STEM_BYTES = 120  # with the sender's name and numbers before it, this fits any file system
SUFFIX_LETTERS = 10
SENDER_LETTERS = 30


def file_name(file: Attachment) -> str:
    """A name that stays in its folder on any system, and is not hidden there."""
    name = unicodedata.normalize("NFC", file.display_name)
    path = PurePosixPath(portable.name(name.strip(". ")) or "file")
    stem = path.stem.encode()[:STEM_BYTES].decode(errors="ignore")
    return as_upload(stem + path.suffix[:SUFFIX_LETTERS])


def _sender(person: Person) -> str:
    """As the names in Canvas's zip begin: ruizana_4321."""
    name = label(person.last + person.first)
    return f"{name[:SENDER_LETTERS]}_{person.canvas}"


def unmatched_folder(person: Person, attempt: Attempt) -> str:
    """Of an attempt in `unmatched/`."""
    return f"{_sender(person)}_attempt_{attempt.attempt}"


def arrival_of(person: Person, attempt: Attempt) -> Arrival:
    """Its path is the one that Canvas's zip would have, so that feedback can go back in a zip."""
    arrival = Arrival(submission="", source=Source.CANVAS, sender=person.canvas)
    arrival.upload, arrival.handed_in = attempt.upload, attempt.handed_in
    arrival.group = str(attempt.group.id or "")
    if attempt.files:
        notebooks = [file for file in attempt.files if file.display_name.lower().endswith(".ipynb")]
        main = max(notebooks or attempt.files, key=lambda file: file.id)
        arrival.path = f"{_sender(person)}_{main.id}_{file_name(main)}"
    return arrival


def is_collected(facts: Facts, student: str, user: int, attempt: Attempt) -> bool:
    """Whether an attempt has come in, from the API or a zip, or has been put before a person."""
    set_aside = [seen for seen in facts.of(Arrival) if seen.sender == str(user)]
    for seen in [*facts.of(Arrival, student), *set_aside]:
        if seen.source is Source.CANVAS:
            is_from_a_zip = not seen.handed_in or seen.stamp
            if seen.upload == attempt.upload and (is_from_a_zip or is_at(seen, attempt)):
                return True
    return False


def is_at(seen: Arrival, attempt: Attempt) -> bool:
    """Whether an arrival is from Canvas, with this attempt's time."""
    return seen.source is Source.CANVAS and seen.handed_in == attempt.handed_in


def date_what_came_in_zips(week: WeekLedger, student: str, attempts: list[Attempt]) -> None:
    """A zip names each file's upload, so its work gets its time with no download."""
    history = list(week.facts.of(Arrival, student))
    for seen in history:
        is_dated = any(other.upload == seen.upload and other.handed_in for other in history)
        same = [attempt for attempt in attempts if attempt.upload == seen.upload]
        if seen.upload and same and not is_dated:
            dated = replace(seen, id=0, time="", handed_in=same[0].handed_in, marked_late=False)
            week.add(replace(dated, group=str(same[0].group.id or "")))
