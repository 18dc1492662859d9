"""A week's lecture as a run of blocks, from which both its page and its slides are made."""

import base64
import re
from dataclasses import dataclass
from enum import Enum, auto

from nbformat import NotebookNode

from ..build import cells
from ..build.notebooks import part_begun_by, read_notebook, role_of
from ..course.lesson import PART
from ..course.week import Week
from ..grade.names import names
from .figure import Figure
from .frames import Studio, Wanted
from .practice import cards_html

HEADING = re.compile(r"#+ ")
FENCE = "~" * 12  # longer than any in the HTML between a pair


class BlockKind(Enum):
    PROSE = auto()
    CODE = auto()
    FIGURE = auto()
    CARDS = auto()


@dataclass
class Block:
    """One cell, or one picture of a cell that has several."""

    kind: BlockKind
    source: str  # the cell's, as the handout has it
    markdown: str = ""  # of prose or code. The lecture's own heading is gone, and `###` is `##`
    html: str = ""  # of a figure or the recall cards
    figure: Figure | None = None

    @property
    def myst(self) -> str:
        """As a Sphinx page has it."""
        return self.markdown or raw_html(self.html)


def raw_html(html: str) -> str:
    return f"{FENCE}{{raw}} html\n{html}\n{FENCE}"


def lecture(
    week: Week, handout: dict[str, bytes], *, moving: bool = True, whole: bool = False
) -> list[Block]:
    """The blocks of `handout`, which has passed the gate.

    Unless they are `moving`, figures are the notebook's stills, and nothing is drawn. The `whole`
    notebook is for one that has no part called Lecture. It has the exercises, but no checks.
    """
    notebook = read_notebook(handout[f"{week.name}.ipynb"])
    shown = _cells_to_show(notebook.cells, whole)
    code = [cell for cell in notebook.cells if _is_run(cell)]
    wanted = _pictures_in(shown, code)
    figures = [each.stored for each in wanted]
    if moving and wanted:
        figures = Studio(week, handout, [cell.source for cell in code]).figures(wanted)
    blocks = []
    for cell in shown:
        pictures = cell.get("outputs", [])  # a handout has no other outputs
        for _ in pictures:
            figure = figures.pop(0)
            blocks.append(Block(BlockKind.FIGURE, cell.source, html=figure.html, figure=figure))
        if not pictures:
            blocks += _text_blocks(week, cell, whole)
    return blocks


def figure_files(blocks: list[Block]) -> dict[str, bytes]:
    """What has to lie in the site for these blocks' figures, by address."""
    needed: dict[str, bytes] = {}
    for block in blocks:
        if block.figure:
            needed |= block.figure.files
    return needed


def _cells_to_show(notebook_cells: list[NotebookNode], whole: bool) -> list[NotebookNode]:
    shown = []
    part = ""
    for cell in notebook_cells[1:]:  # the first is the title
        part = part_begun_by(cell) or part
        is_lesson = not role_of(cell)
        if whole:
            is_shown = is_lesson or _is_to_write_or_use(cell)
        else:
            is_shown = is_lesson and part.lower() == "lecture"
        if is_shown:
            shown.append(cell)
    return shown


def _is_to_write_or_use(cell: NotebookNode) -> bool:
    """An exercise as it is handed out, or a given function. Its text refers to it."""
    return _is_run(cell) and cell.metadata.get("losslab") != "question"


def _text_blocks(week: Week, cell: NotebookNode, whole: bool) -> list[Block]:
    """One for a cell without pictures, or none if it has nothing to show."""
    text = cell.source.strip()
    if not text:
        return []
    if cell.cell_type == "code":
        return [Block(BlockKind.CODE, cell.source, f"```python\n{text}\n```")]
    if cell.source == cells.cards(week.questions.card)[0].source:
        return [Block(BlockKind.CARDS, cell.source, html=cards_html(week.questions.card))]
    if not whole:
        text = _one_level_up(text)
    return [Block(BlockKind.PROSE, cell.source, text)] if text else []


def _one_level_up(text: str) -> str:
    """Without the lecture's own heading, and with `##` for `###`."""
    heading = PART.match(text)
    if heading:
        text = text[heading.end() :].strip()
    return re.sub(r"(?m)^#(##+ )", r"\1", text)


def _is_run(cell: NotebookNode) -> bool:
    """No figure depends on a check."""
    return cell.cell_type == "code" and not role_of(cell).get("grade")


def _stored_figures(cell: NotebookNode) -> list[Figure]:
    found = []
    for output in cell.get("outputs", []):
        description = output.data.get("text/plain", "")
        found.append(Figure(description, base64.b64decode(output.data["image/png"])))
    return found


def _pictures_in(shown: list[NotebookNode], code: list[NotebookNode]) -> list[Wanted]:
    ids = [cell.id for cell in code]
    wanted = []
    for place, cell in enumerate(shown):
        descriptions: list[str] = []
        for stored in _stored_figures(cell):
            position = ids.index(cell.id)
            before = [each.source for each in code[:position] if not _only_draws(each)]
            picture = Wanted(
                stored,
                cell=position,
                namesakes=descriptions.count(stored.description),
                depends_on=[*before, cell.source],
                prose=_section(shown, place),
            )
            wanted.append(picture)
            descriptions.append(stored.description)
    return wanted


def _only_draws(cell: NotebookNode) -> bool:
    return bool(cell.outputs) and not names(cell.source).binds


def _section(shown: list[NotebookNode], place: int) -> str:
    """The prose from the heading above that place to the heading below it."""
    texts: list[str] = []
    for position, cell in enumerate(shown):
        if cell.cell_type != "markdown":
            continue
        if HEADING.match(cell.source):
            if position > place:
                break
            texts = []
        texts.append(cell.source)
    return "\n\n".join(texts)
