"""Open the gradebook. nbgrader's tables are written directly, since its API commits once for every cell."""

import contextlib
from collections.abc import Iterator
from typing import Any

from nbgrader import api, dbutil
from sqlalchemy import Column, Connection, DateTime, Float, Index, Integer, MetaData, String, Table, Text
from sqlalchemy.exc import DBAPIError

from ..course.folder import Course
from ..problem import Problem

THEIRS = api.Base.metadata.tables
assignment, notebook, cell = THEIRS["assignment"], THEIRS["notebook"], THEIRS["base_cell"]
student, submission = THEIRS["student"], THEIRS["submitted_assignment"]
submitted_notebook, grade, comment = THEIRS["submitted_notebook"], THEIRS["grade"], THEIRS["comment"]

# nbgrader has none of these, so finding one submission's grades would read the whole class's.
INDEXES = [
    Index(f"losslab_{column.table.name}", column)
    for column in (grade.c.notebook_id, comment.c.notebook_id, submitted_notebook.c.assignment_id)
]
OURS = MetaData()


def _keyed_by(*names: str) -> list[Column[Any]]:
    return [Column(name, String(128), primary_key=True) for name in names]


result = Table(
    "losslab_result", OURS, *_keyed_by("week", "student"),
    Column("fingerprint", String(128)), Column("data", Text),
)  # fmt: skip
# Marks for an answer that was replaced or dropped. They come back if it does.
shelf = Table(
    "losslab_shelf", OURS, *_keyed_by("week", "student", "cell", "answer"),
    Column("manual_score", Float), Column("extra_credit", Float), Column("manual_comment", Text),
)  # fmt: skip
log = Table(
    "losslab_log", OURS, Column("id", Integer, primary_key=True), Column("time", DateTime),
    *(Column(name, String(128)) for name in ("who", "week", "student", "cell")),
    Column("old", Float), Column("new", Float), Column("reason", Text),
)  # fmt: skip


def _schema_version() -> str | None:
    from alembic.script import ScriptDirectory  # only a new gradebook needs it

    return ScriptDirectory(dbutil.ALEMBIC_DIR).get_current_head()


# nbgrader's own starts the `alembic` program, which takes three seconds and has to be on the PATH.
api.get_alembic_version = _schema_version


@contextlib.contextmanager
def connect(course: Course) -> Iterator[Connection]:
    """What is not committed when the block ends is rolled back."""
    try:
        with contextlib.chdir(course.root), api.Gradebook(course.settings.db_url, course.settings.course_id) as book:
            book.db.remove()
            OURS.create_all(book.engine)
            for index in INDEXES:
                index.create(book.engine, checkfirst=True)
            with book.engine.connect() as connection:
                yield connection
    except DBAPIError as error:
        raise Problem(f"The gradebook cannot be used: {error.orig}. What it held before is unchanged.") from None
