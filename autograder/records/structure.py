"""Keep the gradebook's list of notebooks and cells in step with the masters, also after work has come in."""

import json
from dataclasses import dataclass, field
from typing import Any

from nbformat import NotebookNode
from nbgrader import api, utils
from sqlalchemy import Connection, Table, select

from ..course.folder import Course
from . import tables as t
from .log import note_change
from .marks import ANY_ANSWER, read_marks, shelve

KINDS = {
    "GradeCell": (api.GradeCell, utils.is_grade),
    "TaskCell": (api.TaskCell, utils.is_task),
    "SolutionCell": (api.SolutionCell, utils.is_solution),
}


@dataclass
class Structure:
    """The gradebook's ids for a week. Cells are keyed by notebook and name."""

    week: str
    assignment: str
    notebooks: dict[str, str] = field(default_factory=dict)
    graded: dict[tuple[str, str], str] = field(default_factory=dict)
    commented: dict[tuple[str, str], str] = field(default_factory=dict)


def put(db: Connection, table: Table, key: dict[str, Any], **values: Any) -> str:
    """Insert the row with this key, or bring it up to date. Returns its id."""
    row = db.execute(select(table).filter_by(**key)).mappings().first()
    if row is None:
        made = {"id": api.new_uuid(), **key, **values}
        db.execute(table.insert(), made)
        return made["id"]
    if any(row[name] != value for name, value in values.items()):
        db.execute(table.update().where(table.c.id == row["id"]), values)
    return row["id"]


def synchronise(db: Connection, course: Course, week: str, notebooks: dict[str, NotebookNode]) -> Structure:
    course_id = course.settings.course_id or "default_course"
    known = db.scalar(select(t.assignment.c.id).filter_by(name=week))
    structure = Structure(week, known or put(db, t.assignment, {"name": week}, course_id=course_id))
    if course.declared:
        due = course.syllabus.due(week)
        put(db, t.assignment, {"name": week}, duedate=due and utils.parse_utc(due))
    for name, notebook in notebooks.items():
        kernel = json.dumps(notebook.metadata.get("kernelspec", {}))
        structure.notebooks[name] = put(
            db, t.notebook, {"name": name, "assignment_id": structure.assignment}, kernelspec=kernel
        )
        for cell in notebook.cells:
            if "checksum" in cell.metadata.get("nbgrader", {}) or utils.is_task(cell):
                _put_cell(db, structure, name, cell, rescale=course.declared)
    _drop_the_rest(db, structure, notebooks)
    db.commit()
    return structure


def _put_cell(db: Connection, structure: Structure, notebook: str, cell: NotebookNode, rescale: bool) -> None:
    role = cell.metadata.nbgrader
    key = {"name": role.grade_id, "notebook_id": structure.notebooks[notebook]}
    source = {
        "cell_type": cell.cell_type,
        "locked": utils.is_locked(cell),
        "source": cell.source,
        "checksum": role.get("checksum"),
    }
    put(db, api.SourceCell.__table__, key, **source)
    for kind, (model, applies) in KINDS.items():
        if not applies(cell):
            continue
        cell_id, details = put(db, t.cell, {**key, "type": kind}), {}
        if kind != "SolutionCell":
            structure.graded[notebook, role.grade_id] = cell_id
            details = {"max_score": float(role.points), "cell_type": cell.cell_type}
            before = db.scalar(select(model.__table__.c.max_score).filter_by(id=cell_id))
            if rescale and before and before != role.points:
                _rescale(db, structure.week, (notebook, role.grade_id), role.points / before)
        if kind != "GradeCell":
            structure.commented[notebook, role.grade_id] = cell_id
        put(db, model.__table__, {"id": cell_id}, **details)


def _rescale(db: Connection, week: str, place: tuple[str, str], factor: float) -> None:
    """A mark keeps its share of the points when the points change."""
    for student, marks in read_marks(db, week).items():
        if (mark := marks.get(place)) and mark.manual_score is not None:
            scaled = round(mark.manual_score * factor, 6)
            db.execute(t.grade.update().filter_by(id=mark.grade_id), {"manual_score": scaled})
            note_change(db, week, student, place[1], mark.manual_score, scaled, "its points changed")


def _drop_the_rest(db: Connection, structure: Structure, notebooks: dict[str, NotebookNode]) -> None:
    kept, sources = {*structure.graded.values(), *structure.commented.values()}, api.SourceCell.__table__
    for notebook_id, name in db.execute(
        select(t.notebook.c["id", "name"]).filter_by(assignment_id=structure.assignment)
    ).all():
        for cell_id, cell, kind in db.execute(
            select(t.cell.c["id", "name", "type"]).filter_by(notebook_id=notebook_id)
        ).all():
            if cell_id not in kept:
                for student, marks in read_marks(db, structure.week).items():
                    if (name, cell) in marks:
                        shelve(
                            db, structure.week, student, (name, cell), ANY_ANSWER, marks[name, cell], "it was dropped"
                        )
                for table in (t.grade, t.comment):
                    db.execute(table.delete().filter_by(cell_id=cell_id))
                for table in (KINDS[kind][0].__table__, t.cell):
                    db.execute(table.delete().filter_by(id=cell_id))
        cells = notebooks[name].cells if name in notebooks else []
        names = [cell.metadata.get("nbgrader", {}).get("grade_id", "") for cell in cells]
        db.execute(sources.delete().filter_by(notebook_id=notebook_id).where(sources.c.name.not_in(names)))
        if name not in notebooks:
            db.execute(t.submitted_notebook.delete().filter_by(notebook_id=notebook_id))
            db.execute(t.notebook.delete().filter_by(id=notebook_id))
