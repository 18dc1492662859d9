"""Write a page and a sheet for each marker. No earlier one is ever lost."""

import contextlib
import re
from collections import Counter
from pathlib import Path

from .. import files, portable
from ..bundling.make import make_bundle
from ..course.outline import FOR_A_MARKER
from ..ledger.ledger import Ledger
from ..ledger.week import WeekLedger
from ..problem import Problem
from ..records.facts import Outline
from .entries import Entry, entries_in, read_marking_sheet
from .page import marking_page
from .read import Codes
from .sheet import marking_sheet
from .waiting import Taken, Waiting, waiting_answers


def write_for_markers(ledger: Ledger, name: str, markers: list[str]) -> dict[Path, int]:
    """Returns each page, with its number of answers. Its sheet lies beside it."""
    _check_names(markers)
    folder = ledger.course.root / "marking" / name
    sheets = {marker: folder / f"{marker}.csv" for marker in markers}
    with ledger.course.lock():
        with ledger.week(name) as week:
            _take_in_rewording(week)
            taken = _unread(week, folder, markers)
            week.read_details(items=[item.key for item in week.items if item.kind in FOR_A_MARKER])
            answers = waiting_answers(week, taken)
        written = {}
        for marker, share in _share_out(answers, sheets).items():
            if share:
                sheet = marking_sheet(week, share, folder)
                page = marking_page(week, marker, share, folder).encode()
                _replace(folder, {f"{marker}.csv": sheet, f"{marker}.html": page})
                written[folder / f"{marker}.html"] = len(share)
    return written


def _check_names(markers: list[str]) -> None:
    folded = [marker.casefold() for marker in markers]  # as most laptops' disks see them
    for marker in markers:
        is_a_name = re.fullmatch(r"\w[\w.-]*", marker) and portable.name(marker) == marker
        if not is_a_name or folded.count(marker.casefold()) > 1:
            raise Problem(
                f"{marker!r} cannot name a marker's sheet. "
                "Give different names, in letters and digits."
            )


def _take_in_rewording(week: WeekLedger) -> None:
    """Markers get the prompts and model answers as they are now."""
    last, sources = week.facts.last(Outline), week.ledger.sources(week.name)
    if last and last.bundle == week.bundle and last.sources != sources.everything:
        week.add_bundle(make_bundle(week.course, week.name))


def _unread(week: WeekLedger, folder: Path, markers: list[str]) -> Taken:
    """The answers that others have scored and not handed back. These markers must have none."""
    codes, found = Codes(week), set()
    to_be_replaced = [f"{marker}.csv".casefold() for marker in markers]
    for path in sorted([*folder.glob("*.csv"), *folder.glob("*.json")]):
        if path.name.casefold() in to_be_replaced:
            _refuse_unread_marks(codes, path)
            continue
        with contextlib.suppress(Problem):  # it may be any other file
            for entry in _unread_in(codes, path):
                row = codes.rows.get(entry.code)
                if row and entry.text:
                    found.add((row.student, row.item, row.answer))
    return found


def _unread_in(codes: Codes, path: Path) -> list[Entry]:
    return [entry for entry in entries_in(path, codes.week.name) if not codes.is_recorded(entry)]


def _refuse_unread_marks(codes: Codes, path: Path) -> None:
    if unread := _unread_in(codes, path):
        raise Problem(
            f"{path} holds marks that are not in the gradebook, such as {unread[0].code}. "
            f"Run `losslab mark {codes.week.name} --read {path}` first, or rename it."
        )


def _share_out(answers: list[Waiting], sheets: dict[str, Path]) -> dict[str, list[Waiting]]:
    """Evenly, and in runs, so that each marker sees few different questions.

    Marks may be waiting in a marker's browser. So unless a new marker joins, an answer stays with
    whoever had it.
    """
    has_a_new_marker = not all(path.exists() for path in sheets.values())
    marker_of = {} if has_a_new_marker else _who_had_what(sheets)  # by code
    kept = Counter(marker_of[answer.code] for answer in answers if answer.code in marker_of)
    new = [answer for answer in answers if answer.code not in marker_of]
    extra: Counter[str] = Counter()  # how many of the new ones each marker gets
    for _ in new:
        least_busy = min(sheets, key=lambda marker: kept[marker] + extra[marker])
        extra[least_busy] += 1
    in_runs = []
    for marker in sheets:
        in_runs += [marker] * extra[marker]
    for answer, marker in zip(new, in_runs, strict=True):
        marker_of[answer.code] = marker
    shares: dict[str, list[Waiting]] = {marker: [] for marker in sheets}
    for answer in answers:
        shares[marker_of[answer.code]].append(answer)
    return shares


def _who_had_what(sheets: dict[str, Path]) -> dict[str, str]:
    """Markers by code. Where two sheets have an answer, the newer counts."""
    found: dict[str, str] = {}
    for marker in sorted(sheets, key=lambda marker: sheets[marker].stat().st_mtime_ns):
        sheet = read_marking_sheet(sheets[marker])
        for row in sheet.rows:
            found[sheet.cell(row, "code").lower()] = marker
    return found


def _replace(folder: Path, new: dict[str, bytes]) -> None:
    """What was there goes to `earlier/`, with whatever a marker noted in it."""
    old = {name: (folder / name).read_bytes() for name in new if (folder / name).exists()}
    if any(data != new[name] for name, data in old.items()):
        files.fill(files.next_numbered(folder / "earlier"), old)
    for name, data in new.items():
        files.write(folder / name, data)
