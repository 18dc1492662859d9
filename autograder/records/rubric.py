"""A mark that was given by rubric lines follows the rubric as it is now."""

import functools
import itertools
import re
from collections import Counter
from dataclasses import dataclass
from difflib import SequenceMatcher

from ..course.outline import Item, worth_of_lines
from .facts import Mark

SAME_WORDS = 0.7  # the share of two lines' words that they have in common, in order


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

    A line is known by its text, or by most of its words.
    """
    seen = dict(mark.lines)
    texts = [text for _, text in item.rubric]
    gone = [text for text in seen if text not in texts]
    new = [text for text in texts if text not in seen]
    reworded = [pair for pair in itertools.product(gone, new) if _are_alike(*pair)]
    uses = Counter(text for pair in reworded for text in pair)
    for old_text, new_text in reworded:
        if uses[old_text] == uses[new_text] == 1:  # or else a marker has to say which is which
            seen[new_text] = seen[old_text]
    return [seen.get(text) for text in texts]


@functools.lru_cache(maxsize=1024)
def _are_alike(first: str, second: str) -> bool:
    words = [re.findall(r"\w+", text.casefold()) for text in (first, second)]
    return SequenceMatcher(None, words[0], words[1], autojunk=False).ratio() >= SAME_WORDS


def rubric_lines(mark: Mark, item: Item, points: float) -> list[RubricLine]:
    """Empty unless the mark has judged each of today's lines."""
    ticks = ticks_now(mark, item) if mark.lines else []
    if not ticks or None in ticks:
        return []
    lines = zip(item.rubric, worth_of_lines(item.rubric, points), ticks, strict=True)
    return [RubricLine(text, worth, tick or 0) for (_, text), worth, tick in lines]


def points_given(mark: Mark, item: Item, points: float) -> float | None:
    """Out of today's points. None if it has no score, or the rubric has gained a line since."""
    if not (mark.lines and item.rubric):
        return mark.scaled_to(points)
    lines = rubric_lines(mark, item, points)
    return sum(line.given for line in lines) if lines else None
