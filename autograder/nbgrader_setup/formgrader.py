"""Formgrader's marking page: today's points, mathematics without a network, and names as text."""

import html
from pathlib import Path
from typing import Any

from jinja2 import DictLoader, pass_context
from nbconvert.preprocessors import Preprocessor
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from ..adapter.edits import owner_of
from ..course.folder import Course
from ..course.syllabus import SYLLABUS_FILE
from ..grade.autograded import GUIDE_TO, quoted_guide
from ..grade.notebook import with_pictures
from ..ledger.ledger import open_ledger
from ..pages.render import markdown

# It takes the place of MathJax. Formgrader itself shows nothing when a score is not saved.
SAY_WHEN_REFUSED = """<script>
$(document).ajaxError((event, reply, request) => {
  if (request.type !== "PUT") return;
  const cause = reply.status === 404
    ? "This answer or its points have changed since the page was opened."
    : "The server did not take it.";
  alert(`Not saved. ${cause} Copy any comment, and reload the page.`);
});
</script>"""
IN_THE_HEAD = DictLoader(
    {"mathjax.html.j2": f"{{% macro mathjax(url='') %}}{SAY_WHEN_REFUSED}{{% endmacro %}}"}
)
RESUBMITTED = "**Newer work has come in.** Scores on this page are for the work that it shows."


def record_saved_row(root: Path, row_id: str, who: str) -> None:
    with open_ledger(Course(root), who) as ledger:
        with ledger.transaction():
            owner = owner_of(ledger.db, row_id)
        if owner and owner[0] in ledger.course.syllabus.weeks:
            ledger.catch_up(owner[0], [owner[1]])


@pass_context
def _cell_markdown(context: Any, source: str) -> str:
    attachments = context.get("cell", {}).get("attachments")
    return str(markdown(with_pictures(source, attachments) if attachments else source))


class MarkingPage(Preprocessor):
    def preprocess(
        self, nb: NotebookNode, resources: dict[str, Any]
    ) -> tuple[NotebookNode, dict[str, Any]]:
        assert self.parent
        environment = self.parent.environment
        if IN_THE_HEAD not in environment.loader.loaders:
            environment.loader.loaders.insert(0, IN_THE_HEAD)
            environment.filters["markdown2html"] = _cell_markdown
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
        if (key := f"{resources['notebook_id']}/{role.get('grade_id')}") in points:
            role["points"] = points[key]
        if (key := cell.metadata.get(GUIDE_TO)) in items:
            cell.source = quoted_guide(items[key], points[key])
    standing = week.standings[student]
    if standing.result and standing.result.submission != standing.submission:
        nb.cells.insert(0, new_markdown_cell(RESUBMITTED))
