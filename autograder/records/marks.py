"""What people have entered in the gradebook: marks, extra credit and comments."""

from collections import defaultdict
from dataclasses import dataclass

from sqlalchemy import Connection, Row, Table, select

from . import tables as t
from .log import note_change

Place = tuple[str, str]  # a notebook's name and a cell's
ANY_ANSWER = "*"


@dataclass
class Mark:
    grade_id: str = ""
    comment_id: str = ""
    auto_score: float | None = None
    manual_score: float | None = None
    extra_credit: float | None = None
    manual_comment: str | None = None

    @property
    def entered(self) -> dict[str, float | str | None]:
        return {name: getattr(self, name) for name in ("manual_score", "extra_credit", "manual_comment")}

    @property
    def score(self) -> float | None:
        base = self.auto_score if self.manual_score is None else self.manual_score
        return None if base is None else base + (self.extra_credit or 0)


def _rows(db: Connection, table: Table, week: str, student: str | None) -> list[Row]:
    query = (
        select(t.submission.c.student_id, t.notebook.c.name.label("notebook"), t.cell.c.name.label("cell"), table)
        .join_from(table, t.cell)
        .join(t.submitted_notebook, table.c.notebook_id == t.submitted_notebook.c.id)
        .join(t.notebook, t.cell.c.notebook_id == t.notebook.c.id)
        .join(t.submission, t.submitted_notebook.c.assignment_id == t.submission.c.id)
        .join(t.assignment, t.submission.c.assignment_id == t.assignment.c.id)
        .where(t.assignment.c.name == week)
    )
    return list(db.execute(query if student is None else query.where(t.submission.c.student_id == student)))


def read_marks(db: Connection, week: str, student: str | None = None) -> dict[str, dict[Place, Mark]]:
    """By student and place."""
    marks: dict[str, dict[Place, Mark]] = defaultdict(dict)
    for row in _rows(db, t.grade, week, student):
        marks[row.student_id][row.notebook, row.cell] = Mark(
            row.id, "", row.auto_score, row.manual_score, row.extra_credit
        )
    for row in _rows(db, t.comment, week, student):
        mark = marks[row.student_id].setdefault((row.notebook, row.cell), Mark())
        mark.comment_id, mark.manual_comment = row.id, row.manual_comment or None
    return marks


def shelve(db: Connection, week: str, student: str, place: Place, answer: str, mark: Mark, reason: str) -> None:
    if any(value is not None for value in mark.entered.values()):
        key = {"week": week, "student": student, "cell": "/".join(place), "answer": answer}
        db.execute(t.shelf.delete().filter_by(**key))
        db.execute(t.shelf.insert(), {**key, **mark.entered})
        note_change(db, week, student, place[1], mark.manual_score, None, f"the mark was set aside: {reason}")
        mark.manual_score = mark.extra_credit = mark.manual_comment = None


def unshelve(db: Connection, week: str, student: str, answers: dict[Place, str], marks: dict[Place, Mark]) -> None:
    for row in db.execute(select(t.shelf).filter_by(week=week, student=student)).all():
        notebook, _, cell = row.cell.rpartition("/")
        if (notebook, cell) in answers and row.answer in (ANY_ANSWER, answers[notebook, cell]):
            mark = marks.setdefault((notebook, cell), Mark())
            if mark.manual_score is None:
                mark.manual_score, mark.extra_credit, mark.manual_comment = row[-3:]
                note_change(db, week, student, cell, None, mark.manual_score, "the marked answer is back")
            db.execute(t.shelf.delete().filter_by(week=week, student=student, cell=row.cell, answer=row.answer))


def enter_mark(
    db: Connection, week: str, student: str, place: Place, score: float, comment: str, reason: str, who: str = ""
) -> None:
    mark = read_marks(db, week, student)[student][place]
    db.execute(t.grade.update().filter_by(id=mark.grade_id), {"manual_score": score, "needs_manual_grade": False})
    if comment:
        db.execute(t.comment.update().filter_by(id=mark.comment_id), {"manual_comment": comment})
    note_change(db, week, student, place[1], mark.score, score, reason, who)
