"""`losslab mark` does one of three things, as its options say."""

from pathlib import Path
from typing import Any

from ..problem import Problem
from ..rounding import points_text
from ..words import counted
from .shared import its_ledger, near, with_notes


def mark(week: str, markers: list[str], read: list[Path] | None, **ruling: Any) -> None:
    if any(value is not None for value in ruling.values()):
        _overrule(week, **ruling)
    elif read:
        _read_marks(week, read)
    else:
        names = ",".join(markers).split(",")  # spaces and commas both part them
        _write_for_markers(week, [name for name in names if name])


def _overrule(week: str, clear: bool | None, **given: Any) -> None:
    from ..marking.override import Ruling, find_score, overrule

    ruling = Ruling(**given)
    has_one_score = (ruling.score is None) == bool(clear)
    if ruling.student is None or not has_one_score or not (ruling.reason or "").strip():
        raise Problem("Give --student and --reason together, with either --score or --clear.")
    with its_ledger(week) as ledger:
        standing = overrule(ledger, week, ruling)
    if ruling.item:
        shown = standing.shown.get(find_score(standing, ruling.item).item.key)
        now = "unmarked" if shown is None else points_text(shown)
        print(f"{ruling.student}: {ruling.item} is now {now}.")
    if standing.total is None:
        print(f"{ruling.student}: {week} has no total: {standing.why}.")
    elif standing.override and ruling.item:
        print(f"{ruling.student}: {week} stays at {points_text(standing.total)}, as set by hand.")
    else:
        print(f"{ruling.student}: {week} is now {points_text(standing.total)}.")


def _read_marks(week: str, paths: list[Path]) -> None:
    from ..marking.read import read_marks

    with its_ledger(week) as ledger:
        reading = read_marks(ledger, week, paths)
    print(with_notes(f"Recorded {counted(reading.recorded, 'mark')}.", reading.notes))
    if reading.refused:
        raise Problem("\n".join(reading.refused))


def _write_for_markers(week: str, markers: list[str]) -> None:
    from ..marking.write import write_for_markers

    with its_ledger(week) as ledger:
        written = write_for_markers(ledger, week, markers)
    for page, count in written.items():
        print(f"Wrote {near(page)} and {page.stem}.csv, with {counted(count, 'answer')}.")
    next_step = (
        "Mark on the page and press Save, or fill in the sheet. "
        f"Then run `losslab mark {week} --read FILE...`."
    )
    print(next_step if written else "Nothing awaits a mark.")
