"""Keep the gradebook's list of notebooks and cells in step with a bundle, also once work is in."""

import json
from dataclasses import dataclass, field
from datetime import UTC, datetime

from sqlalchemy import Connection, select

from ..grade.bundle import Bundle, Master, MasterCell, Role
from . import schema
from .schema import put


@dataclass
class Structure:
    """The gradebook's ids for a week. Cells are keyed as items are: "notebook/cell"."""

    assignment: str
    notebooks: dict[str, str] = field(default_factory=dict)
    graded: dict[str, str] = field(default_factory=dict)
    commented: dict[str, str] = field(default_factory=dict)
    points: dict[str, float] = field(default_factory=dict)


def in_utc(moment: datetime | None) -> datetime | None:
    """nbgrader's times are in UTC, without a zone."""
    return moment.astimezone(UTC).replace(tzinfo=None) if moment else None


def read_structure(db: Connection, week: str) -> Structure | None:
    assignment = db.scalar(select(schema.assignment.c.id).filter_by(name=week))
    if assignment is None:
        return None
    structure = Structure(assignment)
    notebooks = select(*schema.notebook.c["name", "id"]).filter_by(assignment_id=assignment)
    structure.notebooks = {row.name: row.id for row in db.execute(notebooks)}
    for notebook, notebook_id in structure.notebooks.items():
        for kind, table in schema.CELL_TYPES.items():
            query = select(schema.cell.c.name, table).join(table, table.c.id == schema.cell.c.id)
            for row in db.execute(query.where(schema.cell.c.notebook_id == notebook_id)):
                key = f"{notebook}/{row.name}"
                if kind != "SolutionCell":
                    structure.graded[key], structure.points[key] = row.id, row.max_score
                if kind != "GradeCell":
                    structure.commented[key] = row.id
    return structure


def write_points(db: Connection, structure: Structure, points: dict[str, float]) -> None:
    for key, cell_id in structure.graded.items():
        if key in points and points[key] != structure.points[key]:
            for table in (schema.grade_cell, schema.task_cell):
                db.execute(table.update().filter_by(id=cell_id), {"max_score": points[key]})


def write_deadline(db: Connection, structure: Structure, due: datetime | None) -> None:
    put(db, schema.assignment, {"id": structure.assignment}, duedate=in_utc(due))


def write_structure(db: Connection, course_id: str, bundle: Bundle) -> None:
    """Rows of dropped cells go. What people typed in them must have been read before."""
    assignment = db.scalar(select(schema.assignment.c.id).filter_by(name=bundle.week))
    if assignment is None:
        course = put(db, schema.course, {"id": course_id or "default_course"})
        assignment = put(db, schema.assignment, {"name": bundle.week}, course_id=course)
    kept = set()
    for master in bundle.masters:
        kept |= _put_notebook(db, assignment, master)
    notebooks = select(schema.notebook.c.id).filter_by(assignment_id=assignment)
    for notebook_id in db.scalars(notebooks).all():
        _drop_cells(db, notebook_id, kept)
        if notebook_id not in kept:
            db.execute(schema.submitted_notebook.delete().filter_by(notebook_id=notebook_id))
            db.execute(schema.notebook.delete().filter_by(id=notebook_id))


def _put_notebook(db: Connection, assignment: str, master: Master) -> set[str]:
    """Returns the ids of all its rows."""
    key = {"name": master.name, "assignment_id": assignment}
    kernel = json.dumps(master.metadata.get("kernelspec", {}))
    notebook_id = put(db, schema.notebook, key, kernelspec=kernel)
    ids = {notebook_id}
    for cell in master.cells:
        if cell.name and cell.role not in (Role.EDITABLE, Role.LESSON):
            ids |= _put_cell(db, notebook_id, cell)
    return ids


def _put_cell(db: Connection, notebook_id: str, cell: MasterCell) -> set[str]:
    flags, key = cell.metadata["nbgrader"], {"name": cell.name, "notebook_id": notebook_id}
    source = {
        "cell_type": cell.kind,
        "locked": not cell.is_slot,
        "source": cell.released if cell.is_slot else cell.source,
        "checksum": flags.get("checksum"),
    }
    ids = {put(db, schema.source_cell, key, **source)}
    for flag, kind in (("grade", "GradeCell"), ("task", "TaskCell"), ("solution", "SolutionCell")):
        if flags.get(flag):
            cell_id = put(db, schema.cell, {**key, "type": kind})
            details = {}
            if flag != "solution":
                details = {"max_score": float(flags["points"]), "cell_type": cell.kind}
            ids.add(put(db, schema.CELL_TYPES[kind], {"id": cell_id}, **details))
    return ids


def _drop_cells(db: Connection, notebook_id: str, kept: set[str]) -> None:
    cells = select(*schema.cell.c["id", "type"]).filter_by(notebook_id=notebook_id)
    for cell_id, kind in db.execute(cells).all():
        if cell_id not in kept:
            for table in (schema.grade, schema.comment):
                db.execute(table.delete().filter_by(cell_id=cell_id))
            for table in (schema.CELL_TYPES[kind], schema.cell):
                db.execute(table.delete().filter_by(id=cell_id))
    sources = schema.source_cell
    db.execute(sources.delete().filter_by(notebook_id=notebook_id).where(sources.c.id.not_in(kept)))
