"""A mark that was given by rubric lines follows the rubric as it is now."""

from dataclasses import dataclass

from ..course.outline import Item
from .facts import Mark


@dataclass
class RubricLine:
    text: str
    points: float
    earned: float  # the share of it: 0, 0.5 or 1

    @property
    def given(self) -> float:
        return self.points * self.earned


def ticks_now(mark: Mark, item: Item) -> list[float | None]:
    """How much of each of today's lines was earned. None for one that the marker never saw.

    A line is known by its text. If as many lines have gone as have come, they were reworded.
    """
    seen = dict(mark.lines)
    texts = [text for _, text in item.rubric]
    gone = [text for text in seen if text not in texts]
    new = [text for text in texts if text not in seen]
    if len(gone) == len(new):
        for old_text, new_text in zip(gone, new, strict=True):
            seen[new_text] = seen[old_text]
    return [seen.get(text) for text in texts]


def rubric_lines(mark: Mark, item: Item, points: float) -> list[RubricLine]:
    """Empty unless the mark has judged each of today's lines."""
    ticks = ticks_now(mark, item) if mark.lines else []
    if not ticks or None in ticks:
        return []
    whole = sum(share for share, _ in item.rubric)
    return [
        RubricLine(text, points * share / whole, tick or 0)
        for (share, text), tick in zip(item.rubric, ticks, strict=True)
    ]


def points_given(mark: Mark, item: Item, points: float) -> float | None:
    """Out of today's points. None if it has no score, or the rubric has gained a line since."""
    if not (mark.lines and item.rubric):
        return mark.scaled_to(points)
    lines = rubric_lines(mark, item, points)
    return sum(line.given for line in lines) if lines else None
