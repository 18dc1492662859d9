"""The parts of Formgrader's server that are replaced at run time, in a losslab course only."""

import asyncio
import functools
import html
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nbgrader.server_extensions.formgrader import apihandlers as data
from nbgrader.server_extensions.formgrader import handlers as pages
from nbgrader.server_extensions.formgrader.base import BaseHandler, check_notebook_dir, check_xsrf
from sqlalchemy import select
from tornado import web

from ..problem import Problem
from . import schema
from .patches import is_ours, outcome, release_feedback, run_losslab

# Each button's step takes the course's root, the week and perhaps a student.
_write_feedback = functools.partial(run_losslab, ["feedback", "--no-release"])
BUTTONS: dict[type, Callable[..., str]] = {
    data.AssignHandler: functools.partial(run_losslab, ["build"]),
    data.ReleaseHandler: functools.partial(run_losslab, ["release"]),
    data.CollectHandler: functools.partial(run_losslab, ["collect"]),
    data.AutogradeHandler: functools.partial(run_losslab, ["grade", "--force"]),
    data.GenerateAllFeedbackHandler: _write_feedback,
    data.GenerateFeedbackHandler: _write_feedback,
    data.ReleaseAllFeedbackHandler: release_feedback,
    data.ReleaseFeedbackHandler: release_feedback,
}
# The requests that the ledger has a say in, under the names that `install` takes answers by.
REQUESTS = [
    ("weeks", data.AssignmentCollectionHandler, "get"),
    ("week", data.AssignmentHandler, "get"),
    ("save_week", data.AssignmentHandler, "put"),
    ("notebooks", data.NotebookCollectionHandler, "get"),
    ("notebooks_to_mark", data.SubmittedNotebookCollectionHandler, "get"),
    ("submissions", data.SubmissionCollectionHandler, "get"),
    ("submission", data.SubmissionHandler, "get"),
    ("students", data.StudentCollectionHandler, "get"),
    ("save_student", data.StudentHandler, "put"),
    ("students_weeks", data.StudentSubmissionCollectionHandler, "get"),
    ("students_notebooks", data.StudentNotebookSubmissionCollectionHandler, "get"),
    ("save_score", data.GradeHandler, "put"),
    ("save_comment", data.CommentHandler, "put"),
]
ROUNDING_ERROR = 1e-5  # scores are stored rounded, and points are not
NO_NOTEBOOK = "The graded notebook is not in autograded/. Run `losslab grade {week}`, and reload."


@dataclass
class Request:
    """All that an answer may ask of nbgrader."""

    _handler: Any
    _stock: Callable[..., None]

    @property
    def root(self) -> Path:
        return Path(self._handler.coursedir.root)

    @property
    def who(self) -> str:
        """Their name on a JupyterHub. Elsewhere it is blank."""
        hub_user = getattr(self._handler.current_user, "hub_user", None) or {}
        return hub_user.get("name", "")

    @property
    def form(self) -> dict[str, Any]:
        return self._handler.get_json_body() or {}

    @functools.cached_property
    def released(self) -> set[str] | None:
        """The weeks that are in the exchange, or None if there is no exchange."""
        api = self._handler.api
        return api.get_released_assignments() if api.exchange_is_functional else None

    def nbgraders_answer(self, *parts: str) -> Any:
        """What nbgrader itself does with this request, given these parts of an address."""
        written: list[str] = []
        self._handler.write = written.append
        try:
            self._stock(*parts)
        finally:
            del self._handler.write
            self._handler.gradebook.db.rollback()  # its session outlives our changes to the rows
        return json.loads(written[0])

    def student(self, student: str) -> dict[str, Any]:
        return self._handler.api.get_student(student)

    def scores(self, week: str, student: str) -> dict[str, Any]:
        """Of graded work, by kind of cell."""
        return self._handler.gradebook.find_submission(week, student).to_dict()

    def with_failed_tests(self, week: str) -> set[str]:
        return _with_failed_tests(self._handler, week)


def install(answers: Mapping[str, Callable[..., Any]], head: Callable[[], str]) -> None:
    """An answer takes a `Request` and the parts of its address. `head` goes into each list page."""
    for handler, step in BUTTONS.items():
        _replace(handler, "post", _guarded(functools.partial(_press, step)))
    for name, handler, method in REQUESTS:
        _replace(handler, method, _guarded(functools.partial(_answer, answers[name])))
    _replace(BaseHandler, "render", functools.partial(_render, head))
    _replace(pages.SubmissionHandler, "get", _marking_page)
    _replace(pages.SubmissionNavigationHandler, "_get_incorrect_submission_ids", _incorrect_ids)


def _replace(owner: Any, name: str, ours: Callable[..., Any]) -> None:
    """`ours` takes the handler, nbgrader's own method and the arguments."""
    stock = getattr(owner, name)

    def method(self: Any, *arguments: Any, **named: Any) -> Any:
        if not is_ours(self.coursedir.root):
            return stock(self, *arguments, **named)
        return ours(self, functools.partial(stock, self), *arguments, **named)

    setattr(owner, name, method)


def _guarded(method: Callable[..., Any]) -> Callable[..., Any]:
    """With the checks that nbgrader puts before each of its own."""
    return web.authenticated(check_xsrf(check_notebook_dir(method)))


async def _press(step: Callable[..., str], handler: Any, stock: Any, *whose: str) -> None:
    """In a thread, so that the server goes on answering while a class is graded."""
    done = await asyncio.to_thread(outcome, step, handler.coursedir.root, *whose)
    handler.write(json.dumps(done))


def _answer(answer: Callable[..., Any], handler: Any, stock: Any, *parts: str) -> None:
    try:
        reply = answer(Request(handler, stock), *parts)
    except (Problem, OSError) as problem:
        handler.set_status(409)
        handler.write({"problem": str(problem)})
    else:
        handler.write(json.dumps(reply))


def _render(head: Callable[[], str], handler: Any, stock: Any, name: str, **values: Any) -> str:
    if name == "formgrade_404.tpl":  # it cannot be rendered: it imports a file that is not there
        raise Problem(NO_NOTEBOOK.format(week=values["resources"]["assignment_id"]))
    return stock(name, **values).replace("</head>", f"{head()}</head>", 1)


def _marking_page(handler: Any, stock: Any, submission_id: str) -> None:
    try:
        stock(submission_id)
    except Problem as problem:
        handler.set_status(409)
        handler.write(f"<!doctype html><title>Formgrader</title><p>{html.escape(str(problem))}")


def _with_failed_tests(handler: Any, week: str) -> set[str]:
    """nbgrader's own takes 0.333333 out of a third for a failure."""
    grade, tests = schema.grade, schema.grade_cell
    query = (
        select(grade.c.notebook_id)
        .join(tests, tests.c.id == grade.c.cell_id)
        .join(schema.cell, schema.cell.c.id == tests.c.id)
        .join(schema.notebook, schema.notebook.c.id == schema.cell.c.notebook_id)
        .join(schema.assignment, schema.assignment.c.id == schema.notebook.c.assignment_id)
        .where(schema.assignment.c.name == week, tests.c.cell_type == "code")
        .where(grade.c.auto_score < tests.c.max_score - ROUNDING_ERROR)
    )
    return set(handler.gradebook.db.scalars(query))


def _incorrect_ids(handler: Any, stock: Any, week: str, notebook: str, shown: Any) -> list[str]:
    listed = set(handler._get_submission_ids(week, notebook))
    return sorted(listed & _with_failed_tests(handler, week) | {shown.id})
