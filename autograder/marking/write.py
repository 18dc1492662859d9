"""Write a page and a sheet for each marker. No earlier one is ever lost."""

import re
from pathlib import Path

from .. import files, portable
from ..ledger.ledger import Ledger
from ..ledger.week import WeekLedger
from ..problem import Problem
from ..records.facts import Outline
from .entries import entries_in, read_marking_sheet
from .page import marking_page
from .read import Codes
from .sheet import marking_sheet
from .waiting import Taken, Waiting, waiting_answers


def write_for_markers(ledger: Ledger, name: str, markers: list[str]) -> dict[Path, int]:
    """Returns each page, with its number of answers. Its sheet lies beside it."""
    folded = [marker.casefold() for marker in markers]  # as most laptops' disks see them
    for marker in markers:
        is_a_name = re.fullmatch(r"\w[\w.-]*", marker) and portable.name(marker) == marker
        if not is_a_name or folded.count(marker.casefold()) > 1:
            raise Problem(
                f"{marker!r} cannot name a marker's sheet. "
                "Give different names, in letters and digits."
            )
    folder = ledger.course.root / "marking" / name
    sheets = {marker: folder / f"{marker}.csv" for marker in markers}
    with ledger.course.lock():
        with ledger.week(name) as week:
            _take_in_rewording(week)
            taken = _unread(week, folder, folded)
            week.read_details()
            answers = waiting_answers(week, taken)
        written = {}
        for marker, share in _share_out(answers, sheets).items():
            if share:
                sheet = marking_sheet(week, share, folder)
                page = marking_page(week, marker, share, folder).encode()
                _replace(folder, {f"{marker}.csv": sheet, f"{marker}.html": page})
                written[folder / f"{marker}.html"] = len(share)
    return written


def _take_in_rewording(week: WeekLedger) -> None:
    """Markers get the prompts and model answers as they are now."""
    last, sources = week.facts.last(Outline), week.ledger.sources(week.name)
    if last and last.bundle == week.bundle and last.sources != sources.everything:
        from ..bundling.make import make_bundle  # slow to load

        week.add_bundle(make_bundle(week.course, week.name))


def _unread(week: WeekLedger, folder: Path, markers: list[str]) -> Taken:
    """The answers that other markers have scored and not yet handed back."""
    codes, found = Codes(week), set()
    for path in sorted([*folder.glob("*.csv"), *folder.glob("*.json")]):
        is_replaced = path.suffix == ".csv" and path.stem.casefold() in markers
        try:
            unread = [e for e in entries_in(path, week.name) if not codes.is_recorded(e)]
        except Problem:
            if is_replaced:
                raise
            continue
        if unread and is_replaced:
            raise Problem(
                f"{path} holds marks that are not in the gradebook, such as {unread[0].code}. "
                f"Run `losslab mark {week.name} --read {path}` first, or rename it."
            )
        rows = [codes.rows[e.code] for e in unread if e.code in codes.rows and e.text]
        found |= {(row.student, row.item, row.answer) for row in rows}
    return found


def _share_out(answers: list[Waiting], sheets: dict[str, Path]) -> dict[str, list[Waiting]]:
    """Evenly, and in runs, so that each marker sees few different questions.

    Marks may be waiting in a marker's browser. So unless a new marker joins, an answer stays with
    whoever had it.
    """
    had = _who_had_what(sheets) if all(path.exists() for path in sheets.values()) else {}
    sizes = dict.fromkeys(sheets, 0)
    new = []
    for answer in answers:
        if answer.code in had:
            sizes[had[answer.code]] += 1
        else:
            new.append(answer.code)
    takers = []
    for _ in new:
        takers.append(min(sizes, key=sizes.__getitem__))
        sizes[takers[-1]] += 1
    whose = had | dict(zip(new, sorted(takers, key=list(sheets).index), strict=True))
    return {marker: [a for a in answers if whose[a.code] == marker] for marker in sheets}


def _who_had_what(sheets: dict[str, Path]) -> dict[str, str]:
    found: dict[str, str] = {}
    for marker in sorted(sheets, key=lambda marker: sheets[marker].stat().st_mtime_ns):
        sheet = read_marking_sheet(sheets[marker])
        found |= {sheet.cell(row, "code").lower(): marker for row in sheet.rows}
    return found


def _replace(folder: Path, new: dict[str, bytes]) -> None:
    """What was there goes to `earlier/`, with whatever a marker noted in it."""
    old = {name: (folder / name).read_bytes() for name in new if (folder / name).exists()}
    if any(data != new[name] for name, data in old.items()):
        files.fill(files.next_numbered(folder / "earlier"), old)
    for name, data in new.items():
        files.write(folder / name, data)
