"""Hand a week's answers to the search for near-identical work, and lay out what it finds."""

import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from ..course.outline import QUESTIONS, Item, Kind
from ..records.standing import Standing
from .alike import Pair, Texts, alike_pairs

PROSE = {Kind.WRITTEN, Kind.TASK}


@dataclass
class SideBySide:
    pair: Pair
    answers: list[tuple[Item, str, str]]


class Answers:
    """A class's prose and code."""

    def __init__(self) -> None:
        self.written: Texts = defaultdict(dict)
        self.code: Texts = defaultdict(dict)

    def add(self, work: Standing) -> None:
        seen = set()
        for score in work.current_scores:
            item, text = score.item, score.result.text
            cells = (item.notebook, *(item.slots or [item.cell]))  # several tests may share them
            if text and item.kind not in QUESTIONS and cells not in seen:
                seen.add(cells)
                texts = self.written if item.kind in PROSE else self.code
                texts[item.key][work.student] = text

    def near_identical(self, items: list[Item], handout: Path) -> list[SideBySide]:
        given = [item.prompt for item in items]
        for path in handout.glob("*.ipynb"):
            given += ["".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"]]
        pairs = alike_pairs(self.written, self.code, given)
        return [self._side_by_side(pair, items) for pair in pairs]

    def _side_by_side(self, pair: Pair, items: list[Item]) -> SideBySide:
        one, other = pair.students
        found = SideBySide(pair, [])
        for item in items:
            texts = {}
            if item.key in pair.written:
                texts = self.written[item.key]
            elif pair.code:
                texts = self.code.get(item.key, {})
            if one in texts and other in texts:
                found.answers.append((item, texts[one], texts[other]))
        return found
