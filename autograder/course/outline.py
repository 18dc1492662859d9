"""What a week asks and what each item is worth: all that totals and pages need to know of it."""

import functools
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from ..problem import Problem
from ..rounding import points_text, rounded_to_sum


class Kind(StrEnum):
    FUNCTION = "function"  # a function, class or variable, compared with a reference
    QUESTION = "question"  # has a key
    OPINION = "opinion"  # a pre-question or prediction, credited for any answer
    ASSERTS = "asserts"  # an ordinary nbgrader test cell
    WRITTEN = "written"  # prose, for a marker
    MARKED_CODE = "marked_code"  # code, for a marker
    TASK = "task"  # nbgrader's task cell, which has no cell for its answer


QUESTIONS = {Kind.QUESTION, Kind.OPINION}
DECLARED = {Kind.FUNCTION, *QUESTIONS}
FOR_A_MARKER = {Kind.WRITTEN, Kind.MARKED_CODE, Kind.TASK}

CALLED = {
    Kind.QUESTION: "question",
    Kind.OPINION: "prediction",
    Kind.ASSERTS: "test",
    Kind.WRITTEN: "written answer",
    Kind.MARKED_CODE: "code",
    Kind.TASK: "task",
}
MADE_UP_NAME = re.compile(r"[0-9a-f]{8}")  # as nbgrader gives to a cell that has none


def in_words(name: str) -> str:
    return name.replace("_", " ").replace("-", " ")


@dataclass
class Item:
    """One thing that earns points."""

    notebook: str
    cell: str  # the grade_id of the cell that carries the points
    name: str  # as its author declared it
    kind: Kind
    points: float  # when the outline was made
    slots: list[str] = field(default_factory=list)  # the cells in which it is answered
    part: str | None = None  # the syllabus gives points to parts, and items share them by weight
    weight: float = 1.0
    prompt: str = ""
    concept: str = ""  # pairs a pre-question with a post-question
    takes_one_letter: bool = False
    model: str = ""
    rubric: list[tuple[float, str]] = field(default_factory=list)
    title: str = ""  # plain text, which a student may see at any time

    def __post_init__(self) -> None:
        """An item that was stored without a title makes do with what it has."""
        if self.title:
            return
        self.title = in_words(self.name).capitalize()
        if self.concept or MADE_UP_NAME.search(self.name):
            self.title = self.description.capitalize()

    @property
    def description(self) -> str:
        """What it is, in a word or two."""
        if self.concept:
            return "pre-question" if self.kind is Kind.OPINION else "post-question"
        return CALLED.get(self.kind) or in_words(self.name)

    @property
    def full_title(self) -> str:
        """With a question's concept, which may hint at its key."""
        return f"{self.title}: {self.concept}" if self.concept else self.title

    @functools.cached_property
    def key(self) -> str:
        return f"{self.notebook}/{self.cell}"

    @property
    def stated_points(self) -> float:
        """What a test cell's last value is out of. In a lesson, a cell's points are its weight."""
        return self.points if self.part is None else self.weight

    @property
    def label(self) -> str:
        """What exports and `grade --json` call it."""
        return self.name if self.kind is Kind.FUNCTION else self.cell


def items_named(items: Iterable[Item], name: str) -> list[Item]:
    return [item for item in items if name in (item.name, item.cell, item.key)]


def item_named(items: list[Item], name: str) -> Item:
    fitting = items_named(items, name)
    if len(fitting) != 1:
        choices = [item.key for item in fitting] or [item.name for item in items]
        raise Problem(f"{name!r} does not name one item. Choose from: {', '.join(choices)}.")
    return fitting[0]


def share_points(
    parts: Mapping[str, float], weights: Mapping[str, tuple[str, float]]
) -> dict[str, float]:
    """Share each part's points among its items. `weights` has each item's part and weight."""
    by_part: dict[str, dict[str, float]] = {}
    for name, (part, weight) in weights.items():
        by_part.setdefault(part, {})[name] = weight
    points: dict[str, float] = {}
    for part, members in by_part.items():
        points |= _share_by_weight(parts.get(part, 0), members)
    return points


def _share_by_weight(total: float, weights: dict[str, float]) -> dict[str, float]:
    """In hundredths that add up exactly, since it is the running total that is rounded."""
    whole = sum(weights.values()) or 1
    points = {}
    weight_so_far, hundredths_given = 0.0, 0
    for name, weight in weights.items():
        weight_so_far += weight
        hundredths_owed = round(100 * total * weight_so_far / whole)
        points[name] = (hundredths_owed - hundredths_given) / 100
        hundredths_given = hundredths_owed
    return points


def current_points(items: Iterable[Item], parts: Mapping[str, float]) -> dict[str, float]:
    """Each item's points under today's syllabus, by key."""
    points, weights = {}, {}
    for item in items:
        points[item.key] = item.points
        if item.part in parts:
            weights[item.key] = (str(item.part), item.weight)
    return points | share_points(parts, weights)


def worth_of_lines(rubric: list[tuple[float, str]], points: float) -> list[float]:
    """Each rubric line's part of an item's points, before rounding."""
    whole = sum(share for share, _ in rubric)
    return [points * share / whole for share, _ in rubric]


def marking_guide(model: str, rubric: list[tuple[float, str]], points: float) -> str:
    """The model answer and the rubric, in Markdown."""
    if not rubric:
        return model
    worth = rounded_to_sum(worth_of_lines(rubric, points), points)
    lines = []
    for line_points, (_, text) in zip(worth, rubric, strict=True):
        lines.append(f"- {points_text(line_points)}: {text}")
    return f"**Model answer.** {model.strip()}\n\n**Rubric.**\n\n" + "\n".join(lines)
