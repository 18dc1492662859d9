"""Who changed which score or total, when and why."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, select

from .. import dates
from . import tables
from .facts import WHOLE_TERM
from .tables import Students

TOTAL, POLICY = "total", "(policy)"


@dataclass
class Change:
    student: str
    cell: str  # or TOTAL, or POLICY
    old: float | None
    new: float | None
    reason: str
    who: str = ""

    @property
    def from_to(self) -> str:
        return f"{_spelt(self.old)} -> {_spelt(self.new)}"


def _spelt(score: float | None) -> str:
    return "none" if score is None else f"{round(score, 4):g}"


def add_changes(db: Connection, week: str, changes: list[Change], now: datetime, who: str) -> None:
    """`now` is in UTC, and `who` stands for any change that names nobody."""
    when = {"time": now.replace(tzinfo=None), "week": week}
    rows = [{**vars(change), **when, "who": change.who or who} for change in changes]
    if rows:
        db.execute(tables.log.insert(), rows)


def history(db: Connection, week: str | None) -> list[str]:
    """Oldest first. A week's history includes the policies of the whole term."""
    query = select(tables.log).order_by(tables.log.c.id)
    if week:
        query = query.where(tables.log.c.week.in_([week, WHOLE_TERM]))
    lines = []
    for row in db.execute(query):
        change = Change(row.student, row.cell, row.old, row.new, row.reason)
        said = f"{row.week} {row.student} {row.cell}: {change.from_to}  ({row.reason})"
        if row.cell == POLICY:
            said = f"{row.week or 'term'}: {row.reason}"
        lines.append(f"{dates.to_the_second(row.time)} UTC  {row.who}  {said}")
    return lines


def read_snapshots(db: Connection, week: str, students: Students) -> dict[str, str]:
    """What the log has last said of each student's standing, as JSON."""
    table = tables.logged
    query = select(table).where(*tables.about(table, week, students))
    return {row.student: row.data for row in db.execute(query)}


def write_snapshots(db: Connection, week: str, snapshots: dict[str, str]) -> None:
    rows = [{"student": student, "data": data} for student, data in snapshots.items()]
    tables.replace_rows(db, tables.logged, week, rows)
