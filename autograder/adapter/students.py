"""nbgrader's list of students."""

from typing import Any

from sqlalchemy import Connection, Row, select

from . import schema


def read_students(db: Connection) -> list[Row[Any]]:
    return list(db.execute(select(schema.student).order_by(schema.student.c.id)))


def write_student(db: Connection, student: str, **details: str) -> None:
    """Add a student, or set those of their details that are given."""
    schema.put(db, schema.student, {"id": student}, **{k: v for k, v in details.items() if v})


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
