"""Who changed which score or total, when and why."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, select

from .. import dates
from . import tables
from .facts import WHOLE_TERM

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
        scores = (self.old, self.new)
        return " -> ".join("none" if score is None else f"{round(score, 4):g}" for score in scores)


def add_changes(db: Connection, week: str, changes: list[Change], now: datetime, who: str) -> None:
    """`now` is in UTC, and `who` stands for any change that names nobody."""
    when = {"time": now.replace(tzinfo=None), "week": week}
    rows = [{**vars(change), **when, "who": change.who or who} for change in changes]
    if rows:
        db.execute(tables.log.insert(), rows)


def history(db: Connection, week: str | None) -> list[str]:
    """Oldest first. A week's history includes the policies of the whole term."""
    query = select(tables.log).order_by(tables.log.c.id)
    lines = []
    for row in db.execute(
        query.where(tables.log.c.week.in_([week, WHOLE_TERM])) if week else query
    ):
        change = Change(row.student, row.cell, row.old, row.new, row.reason)
        said = f"{row.week} {row.student} {row.cell}: {change.from_to}  ({row.reason})"
        if row.cell == POLICY:
            said = f"{row.week or 'term'}: {row.reason}"
        lines.append(f"{dates.to_the_second(row.time)} UTC  {row.who}  {said}")
    return lines
