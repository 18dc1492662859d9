"""nbgrader's list of students."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import Connection, Row, select

from ..records.tables import handle
from . import schema

TYPED = "typed "  # with a detail's name, the kind of handle that says a person has set it


def read_students(db: Connection) -> Iterable[Row[Any]]:
    return db.execute(select(schema.student).order_by(schema.student.c.id))


def write_student(db: Connection, student: str, **details: str) -> None:
    """Add a student, or set those of their details that are given and that nobody has typed."""
    kinds = set(db.scalars(select(handle.c.kind).where(_typed_for(student))))
    new = {name: value for name, value in details.items() if value and TYPED + name not in kinds}
    schema.put(db, schema.student, {"id": student}, **new)


def type_details(db: Connection, student: str, details: dict[str, str]) -> None:
    """No class list replaces these from now on. One that is blank is left to the lists again."""
    for name, value in details.items():
        key = {"kind": TYPED + name, "value": student}
        db.execute(handle.delete().filter_by(**key))
        if value:
            db.execute(handle.insert().values(**key, student=student))
        schema.put(db, schema.student, {"id": student}, **{name: value or None})


def _typed_for(student: str) -> Any:
    kinds = [TYPED + column.name for column in schema.student.columns]
    return handle.c.kind.in_(kinds) & (handle.c.value == student)


def remove_student(db: Connection, student: str) -> None:
    """With the rows that show their work. What people typed there must have been read before."""
    submissions = select(schema.submission.c.id).filter_by(student_id=student)
    is_theirs = schema.submitted_notebook.c.assignment_id.in_(submissions)
    notebooks = select(schema.submitted_notebook.c.id).where(is_theirs)
    for table in (schema.grade, schema.comment):
        db.execute(table.delete().where(table.c.notebook_id.in_(notebooks)))
    db.execute(schema.submitted_notebook.delete().where(is_theirs))
    db.execute(schema.submission.delete().filter_by(student_id=student))
    db.execute(schema.student.delete().filter_by(id=student))
