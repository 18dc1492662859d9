"""Store a submission's whole result, and read results back with people's marks laid over them."""

import json
from dataclasses import dataclass
from datetime import datetime

from nbgrader.api import new_uuid
from sqlalchemy import Connection, Table, bindparam, select

from ..files import digest
from ..grade.model import FORMAT, Item, Result, squeezed
from ..problem import Problem
from . import tables as t
from .log import REGRADED, note_change
from .marks import Mark, Place, read_marks, shelve, unshelve
from .structure import Structure, put


@dataclass
class Change:
    student: str
    exercise: str
    old: float | None
    new: float | None


def read_results(db: Connection, week: str, student: str | None = None) -> dict[str, Result]:
    """As the grader left them."""
    results = {}
    key = {"week": week} if student is None else {"week": week, "student": student}
    for text in db.scalars(select(t.result.c.data).filter_by(**key).order_by(t.result.c.student)):
        data = json.loads(text)
        if data["format"] > FORMAT:
            raise Problem("The gradebook was written by a newer losslab. Upgrade this one.")
        results[data["student"]] = Result(**{**data, "items": [Item(**item) for item in data["items"]]})
    return results


def marked_results(db: Connection, week: str) -> dict[str, Result]:
    """With the scores that count. The gradebook has the last word on them."""
    results, marks = read_results(db, week), read_marks(db, week)
    for student, result in results.items():
        result.items = [item for item in result.items if item.place in marks[student]]
        for item in result.items:
            mark = marks[student][item.place]
            answer = marks[student].get((item.notebook, item.cell.removeprefix("test_")), mark)
            item.score, item.comment = mark.score, mark.manual_comment or answer.manual_comment or ""
            if mark.manual_score is not None:
                item.marked, item.status = True, "correct" if mark.manual_score >= item.max_score else "wrong"
    return {student: result for student, result in results.items() if marks[student]}


def fingerprints(db: Connection, structure: Structure) -> dict[str, str]:
    """Of the results that need no regrading unless something changed. Held work is tried again every time."""
    present = select(t.submission.c.student_id).filter_by(assignment_id=structure.assignment)
    query = select(t.result.c.student, t.result.c.fingerprint).filter_by(week=structure.week)
    return {row.student: row.fingerprint for row in db.execute(query.where(t.result.c.student.in_(present)))}


def _answers(result: Result) -> dict[Place, str]:
    return {
        item.place: result.submission if item.status == "held" else digest(squeezed(item.answer))
        for item in result.items
    }


def record(
    db: Connection, structure: Structure, result: Result, timestamp: datetime | None, method: str
) -> list[Change]:
    """Write one submission, without committing. Returns the scores that differ from its last grading."""
    week, student = structure.week, result.student
    put(db, t.student, {"id": student})
    submission = put(
        db, t.submission, {"assignment_id": structure.assignment, "student_id": student}, timestamp=timestamp
    )
    notebooks = {
        name: put(db, t.submitted_notebook, {"assignment_id": submission, "notebook_id": notebook})
        for name, notebook in structure.notebooks.items()
    }
    earlier = read_results(db, week, student).get(student)
    # Write before reading the marks: that locks the database, so Formgrader cannot save one in between.
    db.execute(t.result.delete().filter_by(week=week, student=student))
    marks, answers = read_marks(db, week, student)[student], _answers(result)
    before = {place: mark.score for place, mark in marks.items()}
    if earlier and earlier.submission != result.submission:
        for place, answer in _answers(earlier).items():
            if place in marks and answers.get(place) != answer:
                shelve(db, week, student, place, answer, marks[place], "the answer changed")
    unshelve(db, week, student, answers, marks)
    grades, comments, changes = [], [], []
    for item in result.items:
        mark = marks.setdefault(item.place, Mark())
        mark.auto_score = item.score
        where = {"cell_id": structure.graded[item.place], "notebook_id": notebooks[item.notebook]}
        scores = {"auto_score": item.score, "manual_score": mark.manual_score, "extra_credit": mark.extra_credit}
        grades.append((mark.grade_id, {**where, **scores, "needs_manual_grade": mark.score is None}))
        if earlier and before.get(item.place) != mark.score:
            changes.append(Change(student, item.exercise, before.get(item.place), mark.score))
            note_change(db, week, student, item.cell, before.get(item.place), mark.score, REGRADED)
    unanswered = {item.place for item in result.items if item.status == "unanswered"}
    for place, cell_id in structure.commented.items():
        mark = marks.get(place, Mark())
        said = {"auto_comment": "No response." if place in unanswered else None, "manual_comment": mark.manual_comment}
        comments.append((mark.comment_id, {"cell_id": cell_id, "notebook_id": notebooks[place[0]], **said}))
    _store(db, t.grade, grades)
    _store(db, t.comment, comments)
    data = json.dumps({**vars(result), "items": [vars(item) for item in result.items]})
    fingerprint = "" if result.held else method + result.submission
    db.execute(t.result.insert(), {"week": week, "student": student, "fingerprint": fingerprint, "data": data})
    return changes


def _store(db: Connection, table: Table, rows: list[tuple[str, dict]]) -> None:
    if new := [{"id": new_uuid(), **values} for known, values in rows if not known]:
        db.execute(table.insert(), new)
    if old := [{"known": known, **values} for known, values in rows if known]:
        db.execute(table.update().where(table.c.id == bindparam("known")), old)
