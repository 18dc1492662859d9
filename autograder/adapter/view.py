"""Write standings into nbgrader's tables, for Formgrader and nbgrader's own export to show."""

import math
from typing import Any

from sqlalchemy import Connection, Row, Table, select

from ..course.outline import Item
from ..grade.result import NEEDS_A_PERSON, Status
from ..records import tables
from ..records.standing import Score, Standing
from ..records.totals import WeekRecord
from ..rounding import is_tie, rounded
from . import schema
from .schema import new_id, put_all
from .structure import Structure, in_utc, read_structure, write_deadline, write_points

DIGITS = 6
TIP = 1e-9  # enough to decide which way a half cent is rounded
STUDENTS_AT_ONCE = 200
NotebookRows = dict[str, str]  # the id of a student's row for each notebook, by its name


def refresh(db: Connection, week: WeekRecord, standings: list[Standing], changed: set[str]) -> None:
    """Show the week's points and deadline, and the graded work that is new or `changed`."""
    structure = read_structure(db, week.name)
    if structure is None:
        return
    write_points(db, structure, week.points)
    if not week.terms.are_nbgraders:
        write_deadline(db, structure, week.terms.due)
    query = select(schema.submission.c.student_id).filter_by(assignment_id=structure.assignment)
    up_to_date = set(db.scalars(query)) - changed
    outdated = [found for found in standings if found.result and found.student not in up_to_date]
    for start in range(0, len(outdated), STUDENTS_AT_ONCE):
        _show(db, structure, week, outdated[start : start + STUDENTS_AT_ONCE])


def commented_cells(items: list[Item]) -> dict[str, str]:
    """For each cell that Formgrader takes a comment on, the key of the item that it is about."""
    found: dict[str, str] = {}
    for item in items:
        for slot in item.slots:
            found.setdefault(f"{item.notebook}/{slot}", item.key)
        found[item.key] = item.key
    return found


def _show(
    db: Connection, structure: Structure, week: WeekRecord, standings: list[Standing]
) -> None:
    """Replace these students' rows. What people typed in them must have been read before."""
    notebooks = _put_notebooks(db, structure, week, standings)
    notebook_ids = [row_id for rows in notebooks.values() for row_id in rows.values()]
    given = select(tables.shown).where(*tables.about(tables.shown, week.name, list(notebooks)))
    rows = Rows(structure, week, {row.id: row for row in db.execute(given)})
    for table in (schema.grade, schema.comment):
        chosen = table.c.notebook_id.in_(notebook_ids)
        for row in db.execute(select(table).where(chosen)):
            rows.old[table, row.notebook_id, row.cell_id] = row
        db.execute(table.delete().where(chosen))
    for standing in standings:
        rows.add(standing, notebooks[standing.student])
    for table, new in rows.new.items():
        if new:
            db.execute(table.insert(), new)
    tables.replace_rows(db, tables.shown, week.name, rows.given)


def _put_submissions(
    db: Connection, structure: Structure, standings: list[Standing]
) -> dict[str, str]:
    """Returns the id of each student's row for the week."""
    students = [standing.student for standing in standings]
    put_all(db, schema.student, ["id"], [{"id": student} for student in students])
    rows = []
    for standing in standings:
        row: dict[str, Any] = {"student_id": standing.student}
        row["assignment_id"] = structure.assignment
        if standing.is_current:
            row["timestamp"] = in_utc(standing.lateness.handed_in)
        rows.append(row)
    ids = put_all(db, schema.submission, ["student_id", "assignment_id"], rows)
    return dict(zip(students, ids, strict=True))


def _put_notebooks(
    db: Connection, structure: Structure, week: WeekRecord, standings: list[Standing]
) -> dict[str, NotebookRows]:
    submissions = _put_submissions(db, structure, standings)
    rows: dict[tuple[str, str], dict[str, Any]] = {}
    for standing in standings:
        penalties = _penalties(standing)
        for name, notebook_id in structure.notebooks.items():
            row: dict[str, Any] = {"assignment_id": submissions[standing.student]}
            row["notebook_id"] = notebook_id
            if week.terms.stored_penalties is None:
                row["late_submission_penalty"] = round(penalties.get(name, 0), DIGITS) or None
            rows[standing.student, name] = row
    key = ["assignment_id", "notebook_id"]
    ids = put_all(db, schema.submitted_notebook, key, list(rows.values()))
    found: dict[str, NotebookRows] = {student: {} for student in submissions}
    for (student, name), row_id in zip(rows, ids, strict=True):
        found[student][name] = row_id
    return found


def _penalties(standing: Standing) -> dict[str, float]:
    """nbgrader has no place for an override, a bonus or rounding, so a penalty takes them up."""
    penalties = dict(standing.exact_penalties)
    if penalties and (standing.override or standing.penalty or standing.bonus):
        whole = standing.penalty - standing.bonus - standing.adjustment
        penalties[next(iter(penalties))] += whole - sum(penalties.values())
    return penalties


def _tie_breaker(standing: Standing) -> dict[str, float]:
    """Formgrader rounds a sum itself, and on a half cent by the chance of binary fractions.

    So one score that is no whole number of cents is tipped, towards our rounding.
    """
    given = {score.item.key: score.exact for score in standing.scores if score.exact is not None}
    exact = sum(given.values())
    uneven = [key for key, score in given.items() if round(score, DIGITS) != rounded(score)]
    if not (uneven and is_tie(exact)):
        return {}
    stored = sum(round(score, DIGITS) for score in given.values())
    return {uneven[0]: exact - stored + math.copysign(TIP, standing.earned - exact)}


class Rows:
    """The grade and comment rows of some students, old and new."""

    def __init__(self, structure: Structure, week: WeekRecord, was_given: dict[str, Any]) -> None:
        self.structure, self.was_given = structure, was_given
        self.commented = commented_cells(week.items)
        self.old: dict[tuple[Table, str, str], Row[Any]] = {}
        self.new: dict[Table, list[dict[str, Any]]] = {schema.grade: [], schema.comment: []}
        self.given: list[dict[str, Any]] = []

    def add(self, standing: Standing, notebooks: NotebookRows) -> None:
        scores = {score.item.key: score for score in standing.scores}
        tips = _tie_breaker(standing)
        for key, score in scores.items():
            if key in self.structure.graded:
                self._add_grade(standing, score, notebooks[score.item.notebook], tips.get(key, 0))
        for key, cell_id in self.structure.commented.items():
            notebook, _, cell = key.rpartition("/")
            place = {"notebook_id": notebooks[notebook], "cell_id": cell_id}
            self._add_comment(standing, scores.get(self.commented.get(key, "")), cell, place)

    def _add_grade(self, standing: Standing, score: Score, notebook_id: str, tip: float) -> None:
        automatic = by_person = None
        if score.by_person is not None:
            by_person, tip = round(score.by_person, DIGITS) + tip, 0
        if score.voided:
            automatic = round(score.points, DIGITS) + tip
        elif score.result.status not in NEEDS_A_PERSON:
            automatic = round(score.points * score.result.share, DIGITS) + tip
        row = {
            "notebook_id": notebook_id,
            "cell_id": self.structure.graded[score.item.key],
            "auto_score": automatic,
            "manual_score": by_person,
            "extra_credit": score.mark.extra if score.mark and not score.voided else None,
            "needs_manual_grade": score.exact is None,
        }
        self._keep(schema.grade, row, standing, score)

    def _add_comment(
        self, standing: Standing, score: Score | None, cell: str, place: dict[str, str]
    ) -> None:
        if score is None:  # a slot that earns nothing is nbgrader's own affair
            old = self.old.get((schema.comment, place["notebook_id"], place["cell_id"]))
            blank = {"id": new_id(), **place, "auto_comment": None, "manual_comment": None}
            self.new[schema.comment].append(old._asdict() if old else blank)
            return
        is_blank = score.result.status is Status.UNANSWERED and cell == score.item.cell
        row = {
            **place,
            "auto_comment": "No response." if is_blank else None,
            "manual_comment": score.mark.comments.get(cell) if score.mark else None,
        }
        self._keep(schema.comment, row, standing, score)

    def _keep(self, table: Table, row: dict[str, Any], standing: Standing, score: Score) -> None:
        """A row keeps its id only while it stands for the same answer and points.

        A page that was opened earlier then cannot put a score on what it did not show.
        """
        assert standing.result
        old = self.old.get((table, row["notebook_id"], row["cell_id"]))
        given = self.was_given.get(old.id) if old else None
        is_same = given and (given.answer, given.points) == (score.result.answer, score.points)
        row_id = old.id if old and is_same else new_id()
        self.new[table].append({"id": row_id, **row})
        self.given.append(
            {
                "id": row_id,
                "student": standing.student,
                "item": score.item.key,
                "submission": standing.result.submission,
                "answer": score.result.answer,
                "points": score.points,
                "score": row.get("manual_score"),
                "extra": row.get("extra_credit"),
                "comment": row.get("manual_comment"),
            }
        )
