"""What earns points in a lesson, and how many: each part's points are shared by weight."""

from ..course.outline import Item, Kind, share_points
from ..course.week import Week
from . import cells, ordinary
from .pieces import Directive, Piece


def items_of(week: Week, pieces: list[Piece]) -> dict[str, Item]:
    """By name, in the lesson's order."""
    items = _used(week, pieces)
    parts = week.syllabus.entry(week.name).points
    if parts:
        _check_parts(parts, {str(item.part) for item in items.values()})
    weights = {name: (str(item.part), item.weight) for name, item in items.items()}
    for name, points in share_points(parts, weights).items():
        items[name].points = points
    return items


def _used(week: Week, pieces: list[Piece]) -> dict[str, Item]:
    """The lesson's items, each with its part. It must use all that is declared, and no more."""
    declared = _declared(week)
    items: dict[str, Item] = {}
    for piece in pieces:
        if not isinstance(piece, Directive):
            items |= ordinary.item_of(week.name, piece)
            continue
        kind, name = piece.kind, piece.name
        if (kind, name) in declared:
            items[name] = declared[kind, name]
            items[name].part = piece.part
        elif kind not in ("given", "cards"):
            home = "exercises.py" if kind == "exercise" else "questions.toml"
            raise ValueError(f"%{kind} {name} is not declared in source/{week.name}/{home}")
    for kind, name in declared:
        if name not in items:
            advice = f"Add a code cell with `%{kind} {name}`"
            raise ValueError(f"{name} is declared but not used. {advice}")
    return items


def _declared(week: Week) -> dict[tuple[str, str], Item]:
    """Each declared item by its directive and name, before it has a part and points."""
    found = {}
    for name, exercise in week.exercises.items():
        found["exercise", name] = _item(week, name, f"test_{name}", Kind.FUNCTION, exercise.weight)
    for name in week.questions.asked:
        found["question", name] = _question_item(week, name)
    for task in week.questions.written:
        found["written", task.id] = _written_item(week, task.id)
    return found


def _item(week: Week, name: str, cell: str, kind: Kind, weight: float) -> Item:
    return Item(week.name, cell, name, kind, points=0, slots=[name], weight=weight)


def _question_item(week: Week, name: str) -> Item:
    question = week.questions.asked[name]
    kind = Kind.QUESTION if question in week.questions.post else Kind.OPINION
    item = _item(week, name, f"test_{name}", kind, question.weight)
    item.prompt = cells.question_text(question)
    item.takes_one_letter = bool(question.letters) and not question.several
    if question not in week.questions.predict:
        item.concept = question.concept
    return item


def _written_item(week: Week, name: str) -> Item:
    task = week.questions.task(name)
    item = _item(week, name, name, Kind.WRITTEN, task.weight)
    item.prompt = task.prompt.strip()
    item.model = task.model
    item.rubric = task.rubric_lines
    if task.code:
        item.kind = Kind.MARKED_CODE
        item.model += f"\n\n```\n{task.code.strip()}\n```"
    return item


def _check_parts(parts: dict[str, float], with_items: set[str]) -> None:
    """The syllabus and the lesson must agree on which parts earn points."""
    for part in sorted(parts.keys() | with_items):
        if part not in parts:
            raise ValueError(
                f"the part {part!r} has graded items, and source/course.toml gives it no points"
            )
        if parts[part] and part not in with_items:
            raise ValueError(
                f"source/course.toml gives points to {part!r}, "
                "and no such `##` part has a graded item"
            )
