"""What Formgrader does differently with the gradebook."""

from typing import Any

from nbgrader.api import Assignment, Grade, Gradebook, Notebook, Student, SubmittedAssignment, SubmittedNotebook
from sqlalchemy import Connection, inspect
from sqlalchemy.orm import contains_eager, load_only

from ..records import log, tables


def log_mark(mapper: Any, db: Connection, grade: Grade) -> None:
    for column, reason in {"manual_score": "Formgrader", "extra_credit": "extra credit in Formgrader"}.items():
        if (change := inspect(grade).attrs[column].history).has_changes():
            old, new = next(iter(change.deleted), None), getattr(grade, column)
            tables.log.create(db, checkfirst=True)
            log.note_change(db, grade.assignment.name, grade.student.id, grade.name, old, new, reason)


def notebook_submissions(book: Gradebook, notebook: str, assignment: str) -> list[SubmittedNotebook]:
    """The same list as nbgrader's, with scores worked out only when they are read.

    Formgrader asks for it twice on each step to the next submission, and reads no score.
    """
    submitted, work = SubmittedNotebook, SubmittedAssignment
    owners = contains_eager(submitted.assignment).load_only(work.id).joinedload(work.student).load_only(Student.id)
    return (
        book.db.query(submitted)
        .join(submitted.notebook)
        .join(submitted.assignment)
        .join(work.assignment)
        .filter(Notebook.name == notebook, Assignment.name == assignment)
        .options(load_only(submitted.notebook_id, submitted.failed_tests), owners)
        .all()
    )
