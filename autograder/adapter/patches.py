"""The parts of nbgrader that are replaced at run time, because it has no setting for them."""

import functools
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from nbgrader import api, converters, dbutil
from nbgrader.server_extensions.formgrader import apihandlers
from sqlalchemy.orm import contains_eager, load_only

from ..course.syllabus import SYLLABUS_FILE

FORWARDED = {
    converters.Autograde: ["grade"],
    converters.GenerateFeedback: ["feedback", "--no-release"],
    converters.GenerateAssignment: ["build"],
}
SAVING_HANDLERS = (apihandlers.GradeHandler, apihandlers.CommentHandler)
# Called with a course's root, the id of the row that was saved, and who saved it.
AfterSaving = Callable[[Path, str, str], None]


def schema_version() -> str | None:
    """nbgrader's own starts the `alembic` program, which is slow and has to be on the PATH."""
    from alembic.script import ScriptDirectory

    return ScriptDirectory(dbutil.ALEMBIC_DIR).get_current_head()


def create_gradebook(url: str, course_id: str) -> None:
    """Make whichever of nbgrader's tables are missing."""
    api.get_alembic_version = schema_version
    api.Gradebook(url, course_id or "default_course").close()


@functools.cache  # once, although Formgrader loads the configuration for every request
def install(after_saving: AfterSaving) -> None:
    for converter, command in FORWARDED.items():
        _forward(converter, command)
    for handler in SAVING_HANDLERS:
        _report_saving(handler, after_saving)
    api.Gradebook.notebook_submissions = notebook_submissions


def _is_ours(root: str) -> bool:
    """One Jupyter server can serve other courses too."""
    return Path(root, SYLLABUS_FILE).exists()


def _forward(converter: Any, command: list[str]) -> None:
    """Make a converter run a `losslab` command. Its hooks would swallow what that raises."""
    stock = converter.start

    def start(self: Any) -> None:
        course = self.coursedir
        if not _is_ours(course.root):
            stock(self)
            return
        arguments = [sys.executable, "-P", "-m", "autograder", *command, course.assignment_id]
        if command[0] != "build" and course.student_id != "*":
            arguments.append(f"--student={course.student_id}")
        if command[0] == "grade" and self.force:
            arguments.append("--force")
        ran = subprocess.run(arguments, cwd=course.root, capture_output=True, text=True)
        if ran.returncode:
            cause = ran.stderr.strip().rpartition("\n")[2]
            self.log.error(cause)
            raise converters.NbGraderException(cause)
        self.log.info(ran.stdout.strip())

    converter.start = start


def _report_saving(handler: Any, after_saving: AfterSaving) -> None:
    """Any later command would find the edit too, but not who made it or when."""
    stock = handler.put

    @functools.wraps(stock)
    def put(self: Any, row_id: str) -> None:
        self.gradebook.db.expire_all()  # its session outlives our changes to the rows
        stock(self, row_id)
        if _is_ours(self.coursedir.root) and self.get_status() == 200:
            self.gradebook.db.rollback()
            hub_user = getattr(self.current_user, "hub_user", None) or {}
            after_saving(Path(self.coursedir.root), row_id, hub_user.get("name", ""))

    handler.put = put


def notebook_submissions(book: Any, notebook: str, assignment: str) -> list[Any]:
    """The same list as nbgrader's, with scores worked out only when they are read.

    Formgrader asks for it twice on each step to the next submission, and reads no score.
    """
    submitted, work = api.SubmittedNotebook, api.SubmittedAssignment
    owners = contains_eager(submitted.assignment).load_only(work.id)
    owners = owners.joinedload(work.student).load_only(api.Student.id)
    return (
        book.db.query(submitted)
        .join(submitted.notebook)
        .join(submitted.assignment)
        .join(work.assignment)
        .filter(api.Notebook.name == notebook, api.Assignment.name == assignment)
        .options(load_only(submitted.notebook_id, submitted.failed_tests), owners)
        .all()
    )
