"""nbgrader's tables. They are described again here, since its own module is slow to load.

They are written directly, since its API commits once for every cell.
"""

import uuid
from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    Connection,
    DateTime,
    Float,
    Index,
    Interval,
    MetaData,
    String,
    Table,
    select,
)

THEIRS = MetaData()


def _table(name: str, texts: str, **others: Any) -> Table:
    columns = [Column(column, String) for column in texts.split()]
    columns += [Column(column, kind) for column, kind in others.items()]
    return Table(name, THEIRS, Column("id", String, primary_key=True), *columns)


course = _table("course", "")
assignment = _table("assignment", "name course_id", duedate=DateTime)
notebook = _table("notebook", "name assignment_id kernelspec")
cell = _table("base_cell", "name notebook_id type")
grade_cell = _table("grade_cells", "cell_type", max_score=Float)
task_cell = _table("task_cells", "cell_type", max_score=Float)
solution_cell = _table("solution_cells", "")
source_cell = _table("source_cell", "name cell_type source checksum notebook_id", locked=Boolean)
student = _table("student", "first_name last_name email lms_user_id")
submission = _table(
    "submitted_assignment", "assignment_id student_id", timestamp=DateTime, extension=Interval
)
submitted_notebook = _table(
    "submitted_notebook",
    "assignment_id notebook_id",
    flagged=Boolean,
    late_submission_penalty=Float,
)
grade = _table(
    "grade",
    "notebook_id cell_id",
    auto_score=Float,
    manual_score=Float,
    extra_credit=Float,
    needs_manual_grade=Boolean,
)
comment = _table("comment", "notebook_id cell_id auto_comment manual_comment")
CELL_TYPES = {"GradeCell": grade_cell, "TaskCell": task_cell, "SolutionCell": solution_cell}

# nbgrader has none of these, so finding one submission's grades would read the whole class's.
INDEXES = [
    Index(f"losslab_{column.table.name}", column)
    for column in (grade.c.notebook_id, comment.c.notebook_id, submitted_notebook.c.assignment_id)
]


def add_indexes(db: Connection) -> None:
    for index in INDEXES:
        index.create(db, checkfirst=True)


def new_id() -> str:
    return uuid.uuid4().hex


def put(db: Connection, table: Table, key: dict[str, Any], **values: Any) -> str:
    """Insert the row with this key, or bring it up to date. Returns its id."""
    row = db.execute(select(table).filter_by(**key)).mappings().first()
    if row is None:
        made = {"id": new_id(), **key, **values}
        db.execute(table.insert(), made)
        return made["id"]
    if any(row[name] != value for name, value in values.items()):
        db.execute(table.update().where(table.c.id == row["id"]), values)
    return row["id"]
