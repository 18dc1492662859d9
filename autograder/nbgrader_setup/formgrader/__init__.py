"""Formgrader in a losslab course: its lists show the ledger, and its forms change the course."""

import functools
from collections.abc import Callable
from typing import Any

from ...adapter import formgrader, patches
from . import forms, lists
from .head import list_head

ANSWERS: dict[str, Callable[..., Any]] = {
    "weeks": lists.weeks,
    "week": lists.week,
    "notebooks": lists.notebooks,
    "notebooks_to_mark": lists.notebooks_to_mark,
    "submissions": lists.submissions,
    "submission": lists.submission,
    "students": lists.students,
    "students_weeks": lists.students_weeks,
    "students_notebooks": lists.students_notebooks,
    "save_week": forms.save_week,
    "save_student": forms.save_student,
    "save_score": forms.save_score,
    "save_comment": forms.save_comment,
}


@functools.cache  # once, although Formgrader loads the configuration for every request
def install() -> None:
    patches.install()
    formgrader.install(ANSWERS, list_head)
