"""Formgrader's marking page: today's points, mathematics without a network, and names as text."""

import html
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from jinja2 import DictLoader, pass_context
from nbconvert.preprocessors import Preprocessor
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from ... import files
from ...course.folder import Course
from ...course.syllabus import SYLLABUS_FILE
from ...grade.autograded import GUIDE_TO, quoted_guide
from ...grade.notebook import with_pictures
from ...ledger.ledger import open_ledger
from ...pages.render import MATH_STYLE, markdown
from .head import marking_head

# Our scripts and styles take the place of MathJax.
IN_THE_HEAD = DictLoader(
    {"mathjax.html.j2": "{% macro mathjax(url='') %}{{ losslab_head() | safe }}{% endmacro %}"}
)
PICTURE = re.compile(r'<img\b(?:[^>"]|"[^"]*")*? src="(?!data:)([^"]*)"(?:[^>"]|"[^"]*")*>')
RESUBMITTED = "**Newer work has come in.** Scores on this page are for the work that it shows."


def _head() -> str:
    return f"<style>{MATH_STYLE}</style>{marking_head()}"


@pass_context
def _cell_markdown(context: Any, source: str) -> str:
    attachments = context.get("cell", {}).get("attachments")
    text = str(markdown(with_pictures(source, attachments) if attachments else source))
    folder = Path(context["resources"]["metadata"].get("path", ""))
    return PICTURE.sub(lambda picture: _picture_or_note(picture, folder), text)


def _picture_or_note(picture: re.Match[str], folder: Path) -> str:
    """A picture on the web is not fetched: it can change after the deadline, and sees who looks."""
    address = picture[1]
    if address.lower().startswith(("http:", "https:", "//")):
        return f'<a href="{address}" target="_blank" rel="noreferrer">[a picture on the web]</a>'
    if unquote(html.unescape(address)) in files.listing(folder):
        return picture[0]
    return f"[the picture {address} is not in this notebook]"


class MarkingPage(Preprocessor):
    def preprocess(
        self, nb: NotebookNode, resources: dict[str, Any]
    ) -> tuple[NotebookNode, dict[str, Any]]:
        assert self.parent
        environment = self.parent.environment
        if IN_THE_HEAD not in environment.loader.loaders:
            environment.loader.loaders.insert(0, IN_THE_HEAD)
            environment.filters["markdown2html"] = _cell_markdown
            environment.globals["losslab_head"] = _head
        root = Path(self.config.CourseDirectory.get("root", "."))
        if "submission_id" in resources and (root / SYLLABUS_FILE).exists():
            _bring_up_to_date(Course(root), nb, resources)
        for key in ("student", "first_name", "last_name", "notebook_path"):
            if resources.get(key):
                resources[key] = html.escape(resources[key])
        return nb, resources


def _bring_up_to_date(course: Course, nb: NotebookNode, resources: dict[str, Any]) -> None:
    """The notebook was written when it was graded, and points may have changed since."""
    name, student = resources["assignment_id"], resources["student"]
    if name not in course.syllabus.weeks:
        return
    with open_ledger(course) as ledger:
        week = ledger.catch_up(name, [student])
    items, points = {item.key: item for item in week.record.items}, week.record.points
    for cell in nb.cells:
        role = cell.metadata.get("nbgrader", {})
        key = f"{resources['notebook_id']}/{role.get('grade_id')}"
        if key in points:
            role["points"] = points[key]
        guided = cell.metadata.get(GUIDE_TO)  # the item whose marking guide this cell is
        if guided in items:
            cell.source = quoted_guide(items[guided], points[guided])
    standing = week.standings[student]
    if standing.result and standing.result.submission != standing.submission:
        nb.cells.insert(0, new_markdown_cell(RESUBMITTED))
