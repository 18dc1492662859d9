"""Expand a week's `lesson.md` into its master notebook."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import jupytext
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook

from .. import dates
from ..course.lesson import DIRECTIVE, PART, is_set_up
from ..course.outline import Item, Kind, share_points
from ..course.slide_marks import without_marks
from ..course.week import Week
from ..decoding import read_source
from ..grade.match import content_id
from ..problem import Problem
from ..rounding import worth
from . import cells, ordinary
from .week_answers import model_answers

METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


@dataclass
class Directive:
    kind: str
    name: str
    part: str = ""  # the `##` heading that it is under


@dataclass
class Lesson:
    master: NotebookNode
    items: dict[str, Item]  # by name
    given: list[str]  # the references that it supplies, as in "losses.mse"


def compose(week: Week) -> Lesson:
    try:
        pieces = list(_read(week))
        directives = [piece for piece in pieces if isinstance(piece, Directive)]
        items, models = _items(week, pieces), model_answers(week)
        built = [_title(week)]
        for piece in pieces:
            built += expand(week, piece, items, models) if isinstance(piece, Directive) else [piece]
        _give_ids(built)
        ordinary.settle(built, items)
    except ValueError as error:
        raise Problem(f"source/{week.name}/lesson.md: {error}.") from None
    given = [directive.name for directive in directives if directive.kind == "given"]
    return Lesson(new_notebook(cells=built, metadata=METADATA), items, given)


def _give_ids(built: list[NotebookNode]) -> None:
    """Ids follow content, so that an edit elsewhere leaves them alone. No key shows through one."""
    seen: Counter[str] = Counter()
    for cell in built:
        name = cell.metadata.get("nbgrader", {}).get("grade_id")
        stem = name or content_id(cell.source)
        seen[stem] += 1
        if name and seen[stem] > 1:
            raise ValueError(f"{name} appears twice. Keep one")
        cell.id = stem if seen[stem] == 1 else f"{stem}-{seen[stem]}"


def _read(week: Week) -> Iterator[Directive | NotebookNode]:
    text = without_marks(read_source(week.folder / "lesson.md"))
    lesson = jupytext.reads(text, fmt={"extension": ".md", "split_at_heading": True})
    part, points = "", week.syllabus.entry(week.name).points
    for cell in lesson.cells:
        cell.metadata = ordinary.kept_metadata(cell, part)
        if cell.cell_type == "markdown" and (heading := PART.match(cell.source)):
            part = heading[1].strip().lower()
            if part in points:
                with_points = f"{heading[0]}\n\n*{worth(points[part])}*"
                cell.source = cell.source.replace(heading[0], with_points, 1)
        if cell.cell_type == "code":
            if (directives := _directives(cell.source, part)) is not None:
                yield from directives
                continue
            if is_set_up(part, cell.source):
                cell.metadata = cells.role("setup", locked=True)
        yield cell


def _directives(source: str, part: str) -> list[Directive] | None:
    """A cell's directives, or None if it is ordinary code."""
    lines = [
        line for line in source.split("\n") if line.strip() not in ("", "%load_ext autograder")
    ]
    matches = filter(None, map(DIRECTIVE.fullmatch, lines))
    found = [Directive(match[1], match[2], part) for match in matches]
    if len(found) == len(lines):
        return found
    if found:
        first = found[0]
        raise ValueError(f"%{first.kind} {first.name} shares a cell with code. Give it its own")
    return None


def _declared(week: Week) -> dict[tuple[str, str], Item]:
    """Each declared item by its directive and name, before it has a part and points."""
    found, questions = {}, week.questions
    for name, exercise in week.exercises.items():
        item = Item(week.name, f"test_{name}", name, Kind.FUNCTION, 0, [name])
        item.weight = exercise.weight
        found["exercise", name] = item
    for name, question in questions.asked.items():
        kind = Kind.QUESTION if question in questions.post else Kind.OPINION
        item = Item(week.name, f"test_{name}", name, kind, 0, [name], weight=question.weight)
        item.prompt = cells.question_text(question)
        item.concept = "" if question in questions.predict else question.concept
        item.takes_one_letter = bool(question.letters) and not question.several
        found["question", name] = item
    for task in questions.written:
        item = Item(week.name, task.id, task.id, Kind.WRITTEN, 0, [task.id], weight=task.weight)
        item.prompt, item.model, item.rubric = task.prompt.strip(), task.model, task.rubric_lines
        if task.code:
            item.kind, item.model = (
                Kind.MARKED_CODE,
                f"{task.model}\n\n```\n{task.code.strip()}\n```",
            )
        found["written", task.id] = item
    return found


def _used(week: Week, pieces: list[Directive | NotebookNode]) -> dict[str, Item]:
    """The lesson's items, in order, each with its part."""
    declared = _declared(week)
    items: dict[str, Item] = {}
    for directive in pieces:
        if not isinstance(directive, Directive):
            items |= ordinary.item_of(week.name, directive)
            continue
        kind, name = directive.kind, directive.name
        if (kind, name) in declared:
            items[name] = declared[kind, name]
            items[name].part = directive.part
        elif kind not in ("given", "cards"):
            home = "exercises.py" if kind == "exercise" else "questions.toml"
            raise ValueError(f"%{kind} {name} is not declared in source/{week.name}/{home}")
    for kind, name in declared:
        if name not in items:
            advice = f"Add a code cell with `%{kind} {name}`"
            raise ValueError(f"{name} is declared but not used. {advice}")
    return items


def _items(week: Week, pieces: list[Directive | NotebookNode]) -> dict[str, Item]:
    items, parts = _used(week, pieces), week.syllabus.entry(week.name).points
    _check_parts(parts, {str(item.part) for item in items.values()})
    weights = {name: (str(item.part), item.weight) for name, item in items.items()}
    for name, points in share_points(parts, weights).items():
        items[name].points = points
    return items


def _check_parts(parts: dict[str, float], with_items: set[str]) -> None:
    for part in sorted(parts.keys() | with_items) if parts else ():
        if part not in parts:
            raise ValueError(
                f"the part {part!r} has graded items, and source/course.toml gives it no points"
            )
        if parts[part] and part not in with_items:
            raise ValueError(
                f"source/course.toml gives points to {part!r}, "
                "and no such `##` part has a graded item"
            )


def expand(
    week: Week, directive: Directive, items: dict[str, Item], models: dict[str, str]
) -> list[NotebookNode]:
    name = directive.name
    match directive.kind:
        case "exercise":
            return cells.exercise(week.name, week.exercises[name], models, items[name].points)
        case "question":
            return cells.question(week.name, week.questions.asked[name], items[name].points)
        case "written":
            task = next(task for task in week.questions.written if task.id == name)
            return cells.written(task, items[name].points)
        case "given":
            return cells.given(name.partition(".")[2], models[name])
    return cells.cards(week.questions.card)


def _title(week: Week) -> NotebookNode:
    entry, due = week.syllabus.entry(week.name), week.syllabus.due(week.name)
    facts = [week.syllabus.title, worth(entry.total) if entry.total else "no points"]
    if due:
        facts.append(f"due {dates.in_full(due)} ({due.tzinfo})")
    return new_markdown_cell(f"# {entry.title}\n\n*{' · '.join(facts)}*")
