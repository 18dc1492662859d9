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
    students: tuple[Standing, Standing]
    pair: Pair
    answers: list[tuple[Item, str, str]]


def near_identical(works: list[Standing], items: list[Item], handout: Path) -> list[SideBySide]:
    """`works` has one member of each group, so a group's members are never paired."""
    written, code = _answers(works)
    given = [item.prompt for item in items]
    for path in handout.glob("*.ipynb"):
        given += ["".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"]]
    standings, texts = {work.student: work for work in works}, written | code
    found = []
    for pair in alike_pairs(written, code, given):
        one, other = pair.students
        answers = []
        for item in items:
            is_alike = item.key in pair.written or (pair.code and item.key in code)
            if is_alike and {one, other} <= texts[item.key].keys():
                answers.append((item, texts[item.key][one], texts[item.key][other]))
        found.append(SideBySide((standings[one], standings[other]), pair, answers))
    return found


def _answers(works: list[Standing]) -> tuple[Texts, Texts]:
    written: Texts = defaultdict(dict)
    code: Texts = defaultdict(dict)
    for work in works:
        seen = set()
        for score in work.current_scores:
            item, text = score.item, score.result.text
            cells = (item.notebook, *(item.slots or [item.cell]))  # several tests may share them
            if text and item.kind not in QUESTIONS and cells not in seen:
                seen.add(cells)
                texts = written if item.kind in PROSE else code
                texts[item.key][work.student] = text
    return written, code
