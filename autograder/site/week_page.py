"""A week's page: its dates, the ways to work on it, and its text."""

import re
import string

from ..build.notebooks import part_begun_by, read_notebook, role_of
from ..course.week import Week
from ..files import Files
from ..pages.render import page
from .lecture import Block, raw_html
from .practice import quiz_html
from .public import dates_and_points


def week_page(
    week: Week, handout: Files, blocks: list[Block], buttons: str, has_lecture: bool
) -> str:
    """As MyST Markdown. `blocks` are the lecture, or else the whole notebook."""
    title = _as_literal_text(week.syllabus.entry(week.name).title)
    frame = {"week": week.name, "buttons": buttons, "has_lecture": has_lecture}
    facts = dates_and_points(week.syllabus, week.name)
    texts = [f"# {title}", raw_html(page("week_top", facts=facts, has_text=bool(blocks), **frame))]
    if has_lecture:
        texts += _introduction(week, handout)
    texts += [block.myst for block in blocks]
    quiz = quiz_html(handout)
    if quiz:
        texts += ["## Practice quiz", raw_html(quiz)]
    if blocks:
        texts.append(raw_html(page("week_end", **frame)))
    return "\n\n".join(texts)


def _as_literal_text(text: str) -> str:
    """In Markdown, a backslash takes away any sign's meaning."""
    return re.sub(f"[{re.escape(string.punctuation)}]", r"\\\g<0>", text)


def _introduction(week: Week, handout: Files) -> list[str]:
    """The prose between the notebook's title and its first part."""
    notebook = read_notebook(handout[f"{week.name}.ipynb"])
    texts = []
    for cell in notebook.cells[1:]:
        if cell.cell_type != "markdown" or role_of(cell) or part_begun_by(cell):
            break
        texts.append(cell.source)
    return texts
