"""Write a sheet for each marker, with names hidden. No earlier sheet is ever lost."""

import base64
import codecs
import itertools
import re
from pathlib import Path

from .. import files
from ..course.outline import FOR_A_MARKER, marking_guide
from ..grade.result import Status
from ..ledger.ledger import Ledger
from ..ledger.week import WeekLedger
from ..lms.person import words_of
from ..lms.sheet import own_sheet
from ..problem import Problem
from ..records.facts import Mark, Outline, SheetRow
from ..records.totals import Score, Standing, State
from .read import Codes, entries_in

COLUMNS = ["code", "question", "answer", "score", "out_of", "comment", "prompt", "rubric"]
PICTURE = re.compile(r"\(data:image/(\w+);base64,([^)]*)\)")
Row = list[str | float | None]


def write_sheets(ledger: Ledger, name: str, markers: list[str]) -> dict[Path, int]:
    """Share the unmarked answers out in runs, so that each marker sees few different questions."""
    for marker in markers:
        if not re.fullmatch(r"\w[\w.-]*", marker) or markers.count(marker) > 1:
            raise Problem(
                f"{marker!r} cannot name a marker's sheet. "
                "Give different names, in letters and digits."
            )
    folder = ledger.course.root / "marking" / name
    paths = [folder / f"{marker}.csv" for marker in markers]
    with ledger.course.lock():
        with ledger.week(name) as week:
            _take_in_rewording(week)
            being_marked = _unread(week, folder, paths)
            week.read_details()
            rows = _rows(week, folder, being_marked)
        written = {}
        for number, path in enumerate(paths):
            first, last = (len(rows) * n // len(paths) for n in (number, number + 1))
            if share := rows[first:last]:
                # The mark at the start tells Excel that it is UTF-8.
                _replace(path, codecs.BOM_UTF8 + own_sheet(COLUMNS, share))
                written[path] = len(share)
    return written


def _take_in_rewording(week: WeekLedger) -> None:
    """Sheets have the prompts and rubrics as they are now."""
    last, sources = week.facts.last(Outline), week.ledger.sources(week.name)
    if last and last.bundle == week.bundle and last.sources != sources.everything:
        from ..bundling.make import make_bundle  # slow to load

        week.add_bundle(make_bundle(week.course, week.name))


def _unread(week: WeekLedger, folder: Path, replaced: list[Path]) -> set[tuple[str, str, str]]:
    """The answers that other markers have scored and not yet handed back."""
    codes, found = Codes(week), set()
    for path in sorted(folder.glob("*.csv")):
        try:
            unread = [entry for entry in entries_in(path) if not codes.is_recorded(entry)]
        except Problem:
            if path in replaced:
                raise
            continue
        if unread and path in replaced:
            raise Problem(
                f"{path} holds marks that are not in the gradebook, such as {unread[0].code}. "
                f"Run `losslab mark {week.name} --read {path}` first, or rename it."
            )
        rows = [codes.rows[e.code] for e in unread if e.code in codes.rows and e.text]
        found |= {(row.student, row.item, row.answer) for row in rows}
    return found


def _rows(week: WeekLedger, folder: Path, being_marked: set[tuple[str, str, str]]) -> list[Row]:
    waiting = []
    for standing in week.standings.values():
        for score in standing.current_scores if standing.state is not State.EXCUSED else ():
            is_open = score.exact is None and score.result.status is Status.TO_MARK
            is_taken = (standing.student, score.item.key, score.result.answer) in being_marked
            if is_open and not is_taken and score.item.kind in FOR_A_MARKER:
                waiting.append((standing, score))
    secret, rows = week.course.secret(), {}
    for standing, score in waiting:
        item, code = score.item, _code(week, secret, standing, score)
        text = _answer_text(week, standing, score, folder / "files" / code)
        guide = marking_guide(item.model, item.rubric, score.points)
        rows[item.key, code] = [code, item.label, text, None, score.points, "", item.prompt, guide]
    return [rows[key] for key in sorted(rows)]


def _code(week: WeekLedger, secret: str, standing: Standing, score: Score) -> str:
    """It hides the student. What it stands for is recorded, so it can always be read back."""
    assert standing.submission
    about = (score.item.key, score.result.answer, score.points)
    # If a row's mark has been cleared, the same score on that row again would look like no news.
    used = sorted({mark.code for mark in week.facts.of(Mark, standing.student) if mark.code})
    for row in week.facts.of(SheetRow, standing.student):
        if (row.item, row.answer, row.out_of) == about and row.code not in used:
            return row.code
    row = SheetRow(
        student=standing.student,
        item=score.item.key,
        submission=standing.submission,
        answer=score.result.answer,
        code="m-" + files.digest(secret, week.name, standing.student, about, used)[:10],
        out_of=score.points,
    )
    return week.add(row).code


def _answer_text(week: WeekLedger, standing: Standing, score: Score, stem: Path) -> str:
    """A cell cannot hold a picture or a document, so those are written beside the sheet."""
    numbers = itertools.count(1)

    def save(ending: str, data: bytes) -> str:
        path = stem.with_name(f"{stem.name}-{next(numbers)}{ending}")
        files.write(path, data)
        return f"files/{path.name}"

    def save_picture(found: re.Match[str]) -> str:
        try:
            return f"(a picture: see {save(f'.{found[1]}', base64.b64decode(found[2]))})"
        except ValueError:
            return "(a picture that cannot be read)"

    pieces = [PICTURE.sub(save_picture, score.result.text)]
    graded = week.course.path("autograded", week.name, standing.student)
    for name in score.result.attached:
        if not (graded / name).exists():
            raise Problem(f"{graded / name} is gone. Run `losslab grade {week.name} --force`.")
        ending = _without_name(name.partition("-")[2], week, standing.student)
        pieces.append(f"(attached: see {save(f'-{ending}', (graded / name).read_bytes())})")
    return "\n\n".join(filter(None, pieces))


def _without_name(file: str, week: WeekLedger, student: str) -> str:
    theirs = words_of(f"{week.ledger.register.name(student)} {student.partition('@')[0]}")
    stem, _, suffix = file.rpartition(".")
    is_telling = student.casefold() in stem.casefold() or any(
        name in word for word in words_of(stem) for name in theirs if len(name) > 2 or name == word
    )
    return f"file.{suffix}" if is_telling else file


def _replace(path: Path, data: bytes) -> None:
    """The sheet before goes to `earlier/`, with whatever a marker noted in it."""
    if path.exists() and path.read_bytes() != data:
        files.write(files.next_numbered(path.parent / "earlier") / path.name, path.read_bytes())
    files.write(path, data)
