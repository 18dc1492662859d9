"""Expand a week's `lesson.md` into its master notebook."""

from collections import Counter
from dataclasses import dataclass

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook

from .. import dates
from ..course.outline import Item
from ..course.week import Week
from ..grade.match import content_id
from ..problem import Problem
from ..rounding import worth
from . import cells, ordinary
from .items import items_of
from .notebooks import role_of
from .pieces import Directive, read_pieces
from .week_answers import model_answers

METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


@dataclass
class Lesson:
    master: NotebookNode
    items: dict[str, Item]  # by name
    given: list[str]  # the references that it supplies, as in "losses.mse"


def compose(week: Week) -> Lesson:
    try:
        return _composed(week)
    except ValueError as error:
        raise Problem(f"source/{week.name}/lesson.md: {error}.") from None


def _composed(week: Week) -> Lesson:
    """Every step reports a fault in the lesson as a `ValueError`."""
    pieces = read_pieces(week)
    items = items_of(week, pieces)
    models = model_answers(week)
    built = [_title(week)]
    given = []
    for piece in pieces:
        if isinstance(piece, Directive):
            built += expand(week, piece, items, models)
            if piece.kind == "given":
                given.append(piece.name)
        else:
            built.append(piece)
    _give_ids(built)
    ordinary.settle(built, items)
    return Lesson(new_notebook(cells=built, metadata=METADATA), items, given)


def _give_ids(built: list[NotebookNode]) -> None:
    """Ids follow content, so that an edit elsewhere leaves them alone. No key shows through one."""
    seen: Counter[str] = Counter()
    for cell in built:
        name = role_of(cell).get("grade_id")
        stem = name or content_id(cell.source)
        seen[stem] += 1
        if name and seen[stem] > 1:
            raise ValueError(f"{name} appears twice. Keep one")
        cell.id = stem if seen[stem] == 1 else f"{stem}-{seen[stem]}"


def expand(
    week: Week, directive: Directive, items: dict[str, Item], models: dict[str, str]
) -> list[NotebookNode]:
    """The cells that a directive stands for."""
    name = directive.name
    match directive.kind:
        case "exercise":
            return cells.exercise(week.name, week.exercises[name], models, items[name].points)
        case "question":
            return cells.question(week.name, week.questions.asked[name], items[name].points)
        case "written":
            return cells.written(week.questions.task(name), items[name].points)
        case "given":
            return cells.given(name.partition(".")[2], models[name])
    return cells.cards(week.questions.card)


def _title(week: Week) -> NotebookNode:
    entry, due = week.syllabus.entry(week.name), week.syllabus.due(week.name)
    facts = [week.syllabus.title, worth(entry.total) if entry.total else "no points"]
    if due:
        facts.append(f"due {dates.in_full(due)} ({due.tzinfo})")
    return new_markdown_cell(f"# {entry.title}\n\n*{' · '.join(facts)}*")
