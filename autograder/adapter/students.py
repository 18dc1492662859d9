"""nbgrader's list of students."""

from typing import Any

from sqlalchemy import Connection, Row, select

from . import schema


def read_students(db: Connection) -> list[Row[Any]]:
    return list(db.execute(select(schema.student).order_by(schema.student.c.id)))


def write_student(db: Connection, student: str, **details: str) -> None:
    """Add a student, or set those of their details that are given."""
    schema.put(db, schema.student, {"id": student}, **{k: v for k, v in details.items() if v})
