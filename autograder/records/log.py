"""Who changed which grade, and when."""

import getpass
from datetime import UTC, datetime

from sqlalchemy import Connection, Row, select

from ..course.folder import Course
from . import tables as t

REGRADED = "graded again"


def note_change(
    db: Connection, week: str, student: str, cell: str, old: float | None, new: float | None, reason: str, who: str = ""
) -> None:
    now = datetime.now(UTC).replace(tzinfo=None)
    entry = {"week": week, "student": student, "cell": cell, "old": old, "new": new, "reason": reason}
    db.execute(t.log.insert(), {"time": now, "who": who or getpass.getuser(), **entry})


def entries(db: Connection, week: str | None) -> list[Row]:
    """Oldest first."""
    query = select(t.log).order_by(t.log.c.id)
    return list(db.execute(query.filter_by(week=week) if week else query))


def from_to(old: float | None, new: float | None) -> str:
    return " -> ".join("none" if score is None else f"{round(score, 4):g}" for score in (old, new))


def history(course: Course, week: str | None) -> list[str]:
    with t.connect(course) as db:
        return [
            f"{entry.time:%Y-%m-%d %H:%M:%S} UTC  {entry.who}  {entry.week} {entry.student} {entry.cell}: "
            f"{from_to(entry.old, entry.new)}  ({entry.reason})"
            for entry in entries(db, week)
        ]
