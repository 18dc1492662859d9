"""Find what people have typed into nbgrader's tables, in Formgrader or through its API."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, Table, func, or_, select

from .. import dates
from ..records.tables import Students, shown
from . import schema
from .structure import Structure


@dataclass
class About:
    """The answer that a row stands for, and the points that it was shown out of."""

    item: str
    submission: str
    answer: str
    points: float


@dataclass
class Edit:
    """A row that no longer holds what it was given."""

    row_id: str
    student: str
    cell: str  # "notebook/cell"
    timestamp: datetime | None  # of the submission, as the gradebook has it
    shown: Row[Any] | None  # None for a row that nbgrader's own autograder made
    is_comment: bool = False
    score: float | None = None
    extra: float | None = None
    comment: str = ""

    def has_time(self, stamp: str) -> bool:
        """Whether its submission's time is what nbgrader makes of this timestamp.txt."""
        return self.timestamp is not None and dates.as_nbgrader_stores(stamp) == self.timestamp

    @property
    def about(self) -> About | None:
        given = self.shown
        return About(given.item, given.submission, given.answer, given.points) if given else None


def read_edits(db: Connection, structure: Structure, students: Students) -> list[Edit]:
    grade, comment = schema.grade, schema.comment
    is_new_score = or_(
        grade.c.manual_score.is_distinct_from(shown.c.score),
        grade.c.extra_credit.is_distinct_from(shown.c.extra),
    )
    typed_comment = func.coalesce(comment.c.manual_comment, "")
    is_new_comment = typed_comment != func.coalesce(shown.c.comment, "")
    cells = {cell_id: key for key, cell_id in structure.graded.items()}
    cells |= {cell_id: key for key, cell_id in structure.commented.items()}
    edits = []
    for table, differs in ((grade, is_new_score), (comment, is_new_comment)):
        for row in db.execute(_rows(table, structure, students).where(differs)).all():
            given = db.execute(select(shown).filter_by(id=row.id)).first()
            edit = Edit(row.id, row.student_id, cells[row.cell_id], row.timestamp, given)
            if table is grade:
                edit.score, edit.extra = row.manual_score, row.extra_credit
            else:
                edit.is_comment, edit.comment = True, row.manual_comment or ""
            edits.append(edit)
    return edits


def _rows(table: Table, structure: Structure, students: Students) -> Any:
    submission, notebook = schema.submission, schema.submitted_notebook
    query = (
        select(table, *submission.c["student_id", "timestamp"])
        .join_from(submission, notebook, notebook.c.assignment_id == submission.c.id)
        .join(table, table.c.notebook_id == notebook.c.id)
        .outerjoin(shown, shown.c.id == table.c.id)
        .where(submission.c.assignment_id == structure.assignment)
    )
    return query if students is None else query.where(submission.c.student_id.in_(students))


def acknowledge(db: Connection, week: str, edit: Edit, about: About) -> None:
    """Note that an edit has been recorded."""
    typed = {"score": edit.score, "extra": edit.extra, "comment": edit.comment}
    whose = {"week": week, "student": edit.student}
    schema.put(db, shown, {"id": edit.row_id}, **whose, **vars(about), **typed)


def owner_of(db: Connection, row_id: str) -> tuple[str, str, str] | None:
    """The week, the student and the item of a grade or comment row."""
    row = db.execute(select(shown).filter_by(id=row_id)).first()
    return (row.week, row.student, row.item) if row else None
