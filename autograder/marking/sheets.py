"""Write a sheet for each marker, with names hidden, and read the sheets back."""

import codecs
import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from .. import files
from ..course.folder import Course
from ..grade.model import Item
from ..lms.sheet import Sheet, own_sheet, read_number, read_sheet
from ..problem import Problem
from ..records import log, tables
from ..records.marks import enter_mark
from ..records.standing import WeekStanding, standings

COLUMNS = ["code", "question", "answer", "score", "out_of", "comment", "prompt", "rubric"]
REASON = "marking sheet"


class Answer(NamedTuple):
    student: str
    item: Item


class Offer(NamedTuple):
    path: Path
    score: float
    comment: str


def _answers(course: Course, week: WeekStanding) -> dict[str, Answer]:
    """By a code that hides the student, and that changes when the answer does."""
    secret = course.secret()
    answers = [
        Answer(standing.student, item)
        for standing in week.students.values()
        for item in (standing.result.items if standing.result and standing.state != "excused" else ())
        if item.by_hand and item.status != "held"
    ]
    return {"m-" + files.digest(secret, week.week, a.student, a.item.place, a.item.answer)[:10]: a for a in answers}


def read_marking_sheet(path: Path) -> Sheet:
    expected = "A marking sheet keeps its code and score columns."
    return read_sheet(path, lambda sheet: None not in (sheet.column("code"), sheet.column("score")), expected)


def write_sheets(course: Course, week: str, markers: list[str]) -> dict[Path, int]:
    """Share the unmarked answers out in runs, so that a marker sees as few different questions as possible."""
    if bad := [name for name in markers if not re.fullmatch(r"\w[\w.-]*", name) or markers.count(name) > 1]:
        raise Problem(f"{bad[0]!r} cannot name a marker's sheet. Give different names, in letters and digits.")
    with tables.connect(course) as db:
        everyone = standings(course, db, week)
    answers = _answers(course, everyone)
    waiting = sorted((a.item.place, code) for code, a in answers.items() if a.item.score is None)
    paths = [course.root / "marking" / week / f"{marker}.csv" for marker in markers]
    for path in filter(Path.exists, paths):
        if _scored_codes(read_marking_sheet(path)) & {code for _, code in waiting}:
            advice = f"Run `losslab mark {week} --read {path}` first."
            raise Problem(f"{path} holds marks that are not in the gradebook. {advice}")
    rubrics = {(m.name, c.name): c.source for m in everyone.masters for c in m.cells}
    written = {}
    for number, path in enumerate(paths):
        rows = []
        for place, code in waiting[number * len(waiting) // len(paths) : (number + 1) * len(waiting) // len(paths)]:
            item = answers[code].item
            text = re.sub(r"\(data:image/[^)]*\)", "(a picture: see Formgrader)", item.answer)
            rows.append([code, item.exercise, text, None, item.max_score, "", item.prompt, rubrics[place]])
        if rows:
            files.write(path, codecs.BOM_UTF8 + own_sheet(COLUMNS, rows))  # the mark tells Excel that it is UTF-8
            written[path] = len(rows)
    return written


def _scored_codes(sheet: Sheet) -> set[str]:
    filled = (row for row in sheet.rows if sheet.cell(row, "score") or sheet.cell(row, "comment"))
    return {sheet.cell(row, "code").lower() for row in filled}


def read_sheets(course: Course, week: str, paths: list[Path]) -> tuple[int, list[str]]:
    """Record every sound mark. Returns how many, and the rows that were refused."""
    sheets = {path: read_marking_sheet(path) for path in paths}
    with course.lock(), tables.connect(course) as db:
        answers, count = _answers(course, standings(course, db, week)), 0
        offers, refused = _offers(sheets, answers, week)
        last_marker = {(e.student, e.cell): e.who for e in log.entries(db, week) if e.reason != log.REGRADED}
        for code, offered in offers.items():
            (path, score, comment), (student, item) = offered[0], answers[code]
            marker = last_marker.get((student, item.cell), "someone")
            if len({offer.score for offer in offered}) > 1:
                sides = ", and ".join(f"{offer.path} gives {offer.score:g}" for offer in offered)
                refused.append(f"Conflict over {code}: {sides}.")
            elif item.marked and item.score != score and marker != path.stem:
                sides = f"{path} gives {score:g}, and {marker} gave {item.score:g} to {student}"
                refused.append(f"Conflict over {code}: {sides}.")
            elif not item.marked or item.score != score or (comment and comment != item.comment):
                enter_mark(db, week, student, item.place, score, comment, REASON, path.stem)
                count += 1
        db.commit()
    return count, refused


def _offers(
    sheets: dict[Path, Sheet], answers: dict[str, Answer], week: str
) -> tuple[dict[str, list[Offer]], list[str]]:
    """The scores that the sheets give, by code, and what is wrong with the other filled rows."""
    offers, refused = defaultdict(list), []
    for path, sheet in sheets.items():
        for row in sheet.rows:
            code, text = sheet.cell(row, "code").lower(), sheet.cell(row, "score")
            if not text or not (code.startswith("m-") or sheet.cell(row, "answer")):
                continue
            if code not in answers:
                refused.append(f"{path}: {code} is no current answer of {week}; it may have been resubmitted.")
                continue
            score, most = read_number(text), answers[code].item.max_score
            if score is None or not 0 <= score <= most:
                refused.append(f"{path}: {code} has {text!r}, and a score is from 0 to {most:g}.")
            else:
                offers[code].append(Offer(path, score, sheet.cell(row, "comment")))
    return offers, refused
