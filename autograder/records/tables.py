"""Our tables in the gradebook, and the connection to it."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import sqlalchemy as sql
from sqlalchemy import Column, Connection, DateTime, Float, Integer, String, Table, Text
from sqlalchemy.exc import DBAPIError

from ..problem import Problem

FORMAT = 3
PATIENCE_SECONDS = 120
OURS = sql.MetaData()
Students = Sequence[str] | None  # None for everyone


def _number() -> Column[int]:
    return Column("id", Integer, primary_key=True)


def _names(*names: str, primary_key: bool = False) -> list[Column[Any]]:
    return [Column(name, String(128), primary_key=primary_key) for name in names]


version = Table("losslab_format", OURS, Column("version", Integer))

# These three only grow.
fact = Table(
    "losslab_fact",
    OURS,
    _number(),
    *_names("week", "student", "kind", "time"),
    Column("data", Text),
    sql.Index("losslab_fact_by_student", "week", "student"),
    sql.Index("losslab_fact_by_kind", "kind", "week", "time"),
)
result = Table(
    "losslab_result",
    OURS,
    _number(),
    *_names("week", "student", "submission", "fingerprint", "grader"),
    Column("verdicts", Text),  # all that totals need
    Column("data", Text),  # hints and answers, with the format, which older releases look for here
    sql.Index("losslab_result_by_student", "week", "student"),
)
log = Table(
    "losslab_log",
    OURS,
    _number(),
    Column("time", DateTime),
    *_names("who", "week", "student", "cell"),
    Column("old", Float),
    Column("new", Float),
    Column("reason", Text),
)

# The ids by which other systems know each student.
handle = Table(
    "losslab_handle", OURS, *_names("kind", "value", primary_key=True), *_names("student")
)
# The fingerprint of each folder in submitted/, so that an unchanged one need not be read.
folder = Table(
    "losslab_folder",
    OURS,
    *_names("week", "student", primary_key=True),
    *_names("signature", "submission", "stamp"),
)
# What the log has last said of each student's week.
logged = Table(
    "losslab_logged", OURS, *_names("week", "student", primary_key=True), Column("data", Text)
)
# What each of nbgrader's grade and comment rows was given, and which answer it stands for.
shown = Table(
    "losslab_shown",
    OURS,
    Column("id", String(32), primary_key=True),
    *_names("week", "student", "submission", "answer"),
    Column("item", Text),
    Column("points", Float),
    Column("score", Float),
    Column("extra", Float),
    Column("comment", Text),
    sql.Index("losslab_shown_by_student", "week", "student"),
)


def about(table: Table, week: str, students: Students) -> list[Any]:
    """The conditions for a table's rows on these students' week."""
    conditions = [table.c.week == week]
    if students is not None:
        conditions.append(table.c.student.in_(students))
    return conditions


def replace_rows(db: Connection, table: Table, week: str, rows: list[dict[str, Any]]) -> None:
    """Put these rows in place of whatever their students had for the week."""
    if rows:
        students = list({row["student"] for row in rows})
        db.execute(table.delete().where(*about(table, week, students)))
        db.execute(table.insert(), [{"week": week, **row} for row in rows])


def _engine(url: str) -> sql.Engine:
    if not url.startswith("sqlite"):
        return sql.create_engine(url, isolation_level="SERIALIZABLE")
    settings = {"timeout": PATIENCE_SECONDS, "isolation_level": None}
    engine = sql.create_engine(url, connect_args=settings)
    # Each transaction takes the write lock at once, so that nobody saves a mark in its middle.
    sql.event.listen(engine, "begin", lambda db: db.exec_driver_sql("BEGIN IMMEDIATE"))
    return engine


@contextlib.contextmanager
def connect(url: str) -> Iterator[Connection]:
    engine = _engine(url)
    try:
        with engine.connect() as connection:
            yield connection
    except DBAPIError as error:
        raise Problem(
            f"The gradebook cannot be used: {error.orig}. What it held before is unchanged."
        ) from None
    finally:
        engine.dispose()


def create(db: Connection) -> None:
    OURS.create_all(db)
    db.execute(version.insert().values(version=FORMAT))


def note_format(db: Connection) -> None:
    db.execute(version.update().values(version=FORMAT))


def stored_format(db: Connection) -> int:
    """0 for a gradebook that losslab has not used."""
    names = sql.inspect(db).get_table_names()
    if version.name in names:
        return db.execute(sql.select(version.c.version)).scalar_one()
    return 1 if result.name in names else 0


def refuse_newer(found: int) -> None:
    if found > FORMAT:
        raise Problem(
            f"The gradebook was written by a newer losslab, in format {found}. "
            f"This one reads up to format {FORMAT}, and has changed nothing. Upgrade it."
        )
