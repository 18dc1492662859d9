"""The parts of nbgrader that are replaced at run time, because it has no setting for them."""

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

from nbgrader import api, converters, dbutil
from nbgrader.apps import NbGraderAPI, ReleaseFeedbackApp
from sqlalchemy.orm import contains_eager, load_only

from ..course.syllabus import SYLLABUS_FILE
from ..problem import Problem

FORWARDED = {
    converters.Autograde: ["grade"],
    converters.GenerateFeedback: ["feedback", "--no-release"],
    converters.GenerateAssignment: ["build"],
}
SOMETHING_WAS_SENT = re.compile(r"^Released [1-9]", re.MULTILINE)
NOTHING_WAS_SENT = (
    "Nothing was sent: only work that came through the exchange can be answered there. "
    "The pages are written. Upload the zip that `losslab feedback {week}` writes "
    "to Moodle or Canvas, or send each student their page from feedback/."
)


def schema_version() -> str | None:
    """nbgrader's own starts the `alembic` program, which is slow and has to be on the PATH."""
    from alembic.script import ScriptDirectory

    return ScriptDirectory(dbutil.ALEMBIC_DIR).get_current_head()


def create_gradebook(url: str, course_id: str) -> None:
    """Make whichever of nbgrader's tables are missing."""
    api.get_alembic_version = schema_version
    api.Gradebook(url, course_id or "default_course").close()


def install() -> None:
    for converter, command in FORWARDED.items():
        _forward(converter, command)
    _forward_release_of_feedback()
    api.Gradebook.notebook_submissions = notebook_submissions


def is_ours(root: str) -> bool:
    """One Jupyter server can serve other courses too."""
    return Path(root, SYLLABUS_FILE).exists()


def run_losslab(command: list[str], root: str, week: str, student: str | None = None) -> str:
    """Returns what it printed. In a process of its own, it cannot harm the Jupyter server."""
    arguments = [sys.executable, "-P", "-m", "autograder", *command]
    if student not in (None, "", "*") and command != ["build"]:
        arguments.append(f"--student={student}")
    ran = subprocess.run(
        [*arguments, "--", week],
        cwd=root,
        env={**os.environ, "TQDM_DISABLE": "1", "PYTHONIOENCODING": "utf-8"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
    )
    if ran.returncode:
        raise Problem(ran.stderr.strip())
    return ran.stdout.strip()


def release_feedback(root: str, week: str, student: str | None = None) -> str:
    """The pages are written anew first, so that none is out of date. Sending none is a failure."""
    said = run_losslab(["feedback"], root, week, student)
    if not SOMETHING_WAS_SENT.search(said):
        raise Problem(f"{NOTHING_WAS_SENT.format(week=week)}\n\n{said}")
    return said


def outcome(step: Any, *arguments: Any) -> dict[str, Any]:
    """Take one of the steps above, and report it in the form of nbgrader's API."""
    try:
        return {"success": True, "log": step(*arguments)}
    except Problem as problem:
        return {"success": False, "log": str(problem)}


def _forward(converter: Any, command: list[str]) -> None:
    """Make a converter run a `losslab` command. Its hooks would swallow what that raises."""
    stock = converter.start

    def start(self: Any) -> None:
        course = self.coursedir
        if not is_ours(course.root):
            stock(self)
            return
        force = ["--force"] if command == ["grade"] and self.force else []
        whose = course.root, course.assignment_id, course.student_id
        try:
            self.log.info(run_losslab(command + force, *whose))
        except Problem as problem:
            self.log.error(str(problem))
            raise converters.NbGraderException(str(problem)) from None

    converter.start = start


def _forward_release_of_feedback() -> None:
    """For `nbgrader release_feedback` and nbgrader's API, which would send whatever is on disk."""
    stock_start, stock_method = ReleaseFeedbackApp.start, NbGraderAPI.release_feedback

    def start(self: Any) -> None:
        course = self.coursedir
        week = self.extra_args[0] if self.extra_args else course.assignment_id
        if not (week and is_ours(course.root)):
            stock_start(self)
            return
        try:
            self.log.info(release_feedback(course.root, week, course.student_id))
        except Problem as problem:
            self.fail("%s", problem)

    def method(self: Any, assignment_id: str, student_id: str | None = None) -> Any:
        if not is_ours(self.coursedir.root):
            return stock_method(self, assignment_id, student_id)
        return outcome(release_feedback, self.coursedir.root, assignment_id, student_id)

    ReleaseFeedbackApp.start, NbGraderAPI.release_feedback = start, method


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
