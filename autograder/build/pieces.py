"""Read a `lesson.md` as a run of cells and directives."""

from dataclasses import dataclass

import jupytext
from nbformat import NotebookNode

from ..course.lesson import DIRECTIVE, is_set_up, read_lesson
from ..course.slide_marks import without_marks
from ..course.week import Week
from ..rounding import worth
from . import cells, ordinary
from .notebooks import part_begun_by

FOR_THE_AUTHOR = "%load_ext autograder"  # lets `lesson.md` itself run as a notebook


@dataclass
class Directive:
    """A line such as `%exercise mse`, which stands for one or more cells."""

    kind: str
    name: str
    part: str = ""  # the `##` heading that it is under


Piece = Directive | NotebookNode


def read_pieces(week: Week) -> list[Piece]:
    text = without_marks(read_lesson(week.folder))
    lesson = jupytext.reads(text, fmt={"extension": ".md", "split_at_heading": True})
    points = week.syllabus.entry(week.name).points
    pieces: list[Piece] = []
    part = ""
    for cell in lesson.cells:
        cell.metadata = ordinary.kept_metadata(cell, part)
        heading = part_begun_by(cell)
        if heading is not None:
            part = heading.lower()
            if part in points:
                _state_points(cell, points[part])
        if cell.cell_type == "code":
            pieces += _pieces_of_code(cell, part)
        else:
            pieces.append(cell)
    return pieces


def _state_points(cell: NotebookNode, points: float) -> None:
    """Under the heading with which the cell starts."""
    heading, line_break, rest = cell.source.partition("\n")
    cell.source = f"{heading}\n\n*{worth(points)}*{line_break}{rest}"


def _pieces_of_code(cell: NotebookNode, part: str) -> list[Piece]:
    """A cell's directives, or the cell itself if it is ordinary code."""
    lines = [line for line in cell.source.split("\n") if line.strip() not in ("", FOR_THE_AUTHOR)]
    directives = []
    for line in lines:
        match = DIRECTIVE.fullmatch(line)
        if match:
            directives.append(Directive(match[1], match[2], part))
    if len(directives) == len(lines):
        return list(directives)
    if directives:
        first = directives[0]
        raise ValueError(f"%{first.kind} {first.name} shares a cell with code. Give it its own")
    if is_set_up(part, cell.source):
        cell.metadata = cells.role("setup", locked=True)
    return [cell]
