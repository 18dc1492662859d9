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
    inspect,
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


def create_missing_tables(db: Connection, url: str, course_id: str) -> None:
    """nbgrader makes them itself. Call this outside any transaction."""
    with db.begin():
        present = inspect(db).get_table_names()
    if set(THEIRS.tables) - set(present):
        from .patches import create_gradebook  # it loads nbgrader, which is slow

        create_gradebook(url, course_id)


def add_indexes(db: Connection) -> None:
    for index in INDEXES:
        index.create(db, checkfirst=True)


def new_id() -> str:
    return uuid.uuid4().hex


def put(db: Connection, table: Table, key: dict[str, Any], **values: Any) -> str:
    """Insert the row with this key, or bring it up to date. Returns its id."""
    (row_id,) = put_all(db, table, list(key), [key | values])
    return row_id


def put_all(db: Connection, table: Table, key: list[str], rows: list[dict[str, Any]]) -> list[str]:
    """`put` for many rows, which the columns in `key` tell apart. Returns their ids."""
    fits = [table.c[column].in_({row[column] for row in rows}) for column in key]
    stored = {}
    for found in db.execute(select(table).where(*fits)).mappings():
        stored[tuple(found[column] for column in key)] = found
    ids = []
    to_insert: list[dict[str, Any]] = []
    for row in rows:
        old = stored.get(tuple(row[column] for column in key))
        if old is None:
            blank = dict.fromkeys(table.columns.keys())
            to_insert.append(blank | {"id": new_id()} | row)
            ids.append(to_insert[-1]["id"])
            continue
        if any(old[column] != value for column, value in row.items()):
            db.execute(table.update().where(table.c.id == old["id"]), row)
        ids.append(old["id"])
    if to_insert:
        db.execute(table.insert(), to_insert)
    return ids
