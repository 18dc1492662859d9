"""Notice what is in `submitted/`, also when a person or a killed command put it there."""

import json
import time
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Row, select

from .. import dates, files
from ..course.folder import Course
from ..course.submitted import TIMESTAMP_FILE, Unreadable, take_in
from ..decoding import decode
from ..records import tables
from ..records.facts import Arrival, Source
from ..records.tables import Students
from ..records.week_facts import Facts

RECEIPT_FILE = ".receipt.json"
STAMP_LENGTH = 100
NOT_TEXT = "(not UTF-8 text)"
# A file that is changed again this soon may keep its time, on a disk with a coarse clock.
SETTLING_NANOSECONDS = 2 * 10**9


@dataclass
class Folder:
    submission: str
    stamp: str
    before: "Folder | None" = None  # what was there at the last look, if that was something else


def incoming(course: Course, week: str, student: str) -> Path:
    """Where a whole new submission waits while the one before it is moved away."""
    return course.path("submitted", f".incoming/{week}", student)


def earlier(course: Course, week: str, student: str) -> Path:
    return course.path("submitted", f".earlier/{week}", student)


def stamp_of(work: dict[str, bytes] | Unreadable) -> str:
    """The text of a submission's timestamp.txt, or nothing if it has none."""
    if isinstance(work, Unreadable) or TIMESTAMP_FILE not in work:
        return ""
    text = decode(work[TIMESTAMP_FILE])
    if text is None:
        return NOT_TEXT
    return text.replace("\0", "").strip()[:STAMP_LENGTH]


def with_stamp(arrival: Arrival, stamp: str) -> Arrival:
    """The arrival, dated by the text of a timestamp.txt."""
    dated = replace(arrival, stamp=stamp, handed_in="", doubt="", marked_late=False)
    try:
        dated.handed_in = dates.to_record(dates.read_timestamp(stamp)) if stamp else ""
    except dates.UnclearDate as unclear:
        dated.doubt = f"in {TIMESTAMP_FILE}, {unclear}"
    return dated


def _signature(folder: Path) -> str:
    """Changes whenever a file does. Empty where that cannot be relied on."""
    try:
        stats = [(name, entry.stat()) for name, entry in files.walk(folder)]
    except OSError:
        return ""
    # On Windows, ctime is when a file was made.
    changes = [max(stat.st_ctime_ns, stat.st_mtime_ns) for _, stat in stats]
    if time.time_ns() - max(changes, default=0) < SETTLING_NANOSECONDS:
        return ""
    marks = [(name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for name, stat in stats]
    return files.digest(repr(sorted(marks)).encode())


def _last_seen(db: Connection, week: str, students: Students) -> dict[str, Row[Any]]:
    query = select(tables.folder).where(*tables.about(tables.folder, week, students))
    return {row.student: row for row in db.execute(query)}


def students_present(db: Connection, course: Course, week: str, students: Students) -> list[str]:
    """Those who have a folder. One that has gone is forgotten, unless it was about to return."""
    present = set(course.students(week, students))
    for student in _last_seen(db, week, students).keys() - present:
        if incoming(course, week, student).is_dir():  # a collection was killed between two moves
            incoming(course, week, student).rename(course.path("submitted", week, student))
            present.add(student)
        else:
            db.execute(tables.folder.delete().filter_by(week=week, student=student))
    return sorted(present)


def look(db: Connection, course: Course, week: str, students: Students) -> dict[str, Folder]:
    """Each folder's fingerprint. Only those that have been touched are read."""
    last_seen = _last_seen(db, week, students)
    found, touched = {}, []
    for student in students_present(db, course, week, students):
        path, last = course.path("submitted", week, student), last_seen.get(student)
        signature = _signature(path)
        if last and signature and signature == last.signature:
            found[student] = Folder(last.submission, last.stamp)
            continue
        work, submission = take_in(path)
        stamp = stamp_of(work)
        found[student] = Folder(submission, stamp)
        if last and (last.submission, last.stamp) != (submission, stamp):
            found[student].before = Folder(last.submission, last.stamp)
        touched.append(
            {"student": student, "signature": signature, "submission": submission, "stamp": stamp}
        )
    tables.replace_rows(db, tables.folder, week, touched)
    return found


def receipt(sightings: list[Arrival]) -> bytes:
    """A copy of what is known of a submission, which is kept with its files."""
    arrivals = [asdict(replace(seen, id=0)) for seen in sightings]
    return json.dumps({"format": tables.FORMAT, "arrivals": arrivals}, indent=1).encode()


def read_receipt(path: Path, student: str, folder: Folder) -> list[Arrival]:
    if not (path / RECEIPT_FILE).is_file():
        return []
    try:
        data = json.loads((path / RECEIPT_FILE).read_bytes())
        if "format" not in data:
            return [_from_format_1(data, student, folder)]
        tables.refuse_newer(data["format"])
        return [Arrival(**arrival) for arrival in data["arrivals"]]
    except (ValueError, KeyError, TypeError):
        doubt = f"its {RECEIPT_FILE} cannot be read"
        return [
            Arrival(student=student, submission=folder.submission, stamp=folder.stamp, doubt=doubt)
        ]


def _from_format_1(data: dict, student: str, folder: Folder) -> Arrival:
    arrival = Arrival(
        student=student,
        submission=folder.submission,
        source=Source.FOLDER if data["system"] == "plain" else data["system"],
        path=data["path"],
        sender=data["key"],
        upload=data["upload"],
        handed_in=data["time"],
        marked_late=data["late"],
    )
    return with_stamp(arrival, folder.stamp) if folder.stamp else arrival


def account_for(
    path: Path, student: str, folder: Folder, facts: Facts, group: list[str]
) -> list[Arrival]:
    """The arrivals for a folder that the facts do not know."""
    in_receipt = read_receipt(path, student, folder)
    own = [seen for seen in in_receipt if seen.student == student]
    describes_it = (folder.submission, folder.stamp) in [(a.submission, a.stamp) for a in own]
    # A format 1 receipt has no date, and does not say which work it came with.
    if describes_it and (own[0].time or not facts.of(Arrival, student)):
        return own
    # A person put it there, so it keeps the time of wherever its files came from.
    redated = facts.sightings(student, folder.submission)
    from_unmatched = facts.sightings("", folder.submission)
    from_a_partner = _of_partners(student, folder, facts, group, in_receipt)
    mended = facts.sightings(student, folder.before.submission) if folder.before else own
    origins = redated or from_unmatched or from_a_partner or mended or [Arrival(submission="")]
    if all(seen.stamp != folder.stamp for seen in origins):
        origins = [replace(with_stamp(origins[-1], folder.stamp), corrects=True, time="")]
    return [replace(seen, student=student, submission=folder.submission) for seen in origins]


def _of_partners(
    student: str, folder: Folder, facts: Facts, group: list[str], in_receipt: list[Arrival]
) -> list[Arrival]:
    """How the same files came from another member, or from whoever their receipt names."""
    found = []
    for member in group:
        found += facts.sightings(member, folder.submission)
    if not found:
        found = [seen for seen in in_receipt if seen.student != student]
    return [replace(seen, path="", sender="") for seen in found]
