"""Put one student's files in `submitted/`. What was there before is kept."""

import itertools
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from .. import files
from ..course.folder import Course
from ..course.receipt import FILE, Receipt, read_receipt


@dataclass
class Collected:
    new: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    unmatched: dict[str, str] = field(default_factory=dict)  # a file, and why it is nobody's
    notes: list[str] = field(default_factory=list)


def deliver(
    course: Course, week: str, student: str, work: dict[str, bytes], receipt: Receipt, collected: Collected
) -> None:
    folder = course.path("submitted", week, student)
    earlier = course.path("submitted", f".earlier/{week}", student)
    # A Moodle or Canvas upload says nothing about its own time, whatever files it holds.
    if receipt.system in ("moodle", "canvas"):
        work = {f"uploaded-{name}" if name == "timestamp.txt" else name: data for name, data in work.items()}
    known = read_receipt(folder)
    if not folder.exists():
        _write(folder, work, receipt, earlier)
        collected.new.append(student)
    elif files.contents(folder) == work:
        says_when = (receipt.time or receipt.upload) and "timestamp.txt" not in work
        if says_when and receipt != known and not _older(receipt, known):
            files.write(folder / FILE, receipt.to_bytes())
        collected.unchanged.append(student)
    elif _older(receipt, known):
        if all(files.contents(kept) != work for kept in earlier.glob("*")):
            _write(_next_in(earlier), work, receipt, earlier)
        collected.notes.append(f"{student}: this is older than what is already here, which stays the one to grade.")
        collected.unchanged.append(student)
    else:
        _write(folder, work, receipt, earlier)
        collected.replaced.append(student)


def _write(folder: Path, work: dict[str, bytes], receipt: Receipt, earlier: Path) -> None:
    """What `folder` held moves to `earlier`, once the new files are safely written."""
    with files.new_folder(folder) as draft:
        files.fill(draft, {**work, FILE: receipt.to_bytes()})
        if folder.exists():
            folder.rename(_next_in(earlier))


def _next_in(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    return next(path for number in itertools.count(1) if not (path := folder / str(number)).exists())


def _older(new: Receipt, old: Receipt) -> bool:
    if new.upload and old.upload:
        return new.upload < old.upload
    times = [datetime.fromisoformat(receipt.time) for receipt in (new, old) if receipt.time]
    return len(times) == 2 and bool(times[0].tzinfo) == bool(times[1].tzinfo) and times[0] < times[1]
