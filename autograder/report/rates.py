"""How a class did on one exercise, concept, mistake or item for a marker."""

import re
import statistics
from collections import Counter
from dataclasses import dataclass, field

from ..course.outline import Item, Kind
from ..feedback.section import is_explained
from ..grade.result import Status
from ..records.standing import Score

# An exercise may be at fault if enough students tried it, and no more than this share passed.
ENOUGH_TRIED, FEW_PASS = 5, 0.2
CHARACTERS_OF_CODE_SHOWN = 800
BANDS = FULL, HALF, UNDER_HALF, NOTHING = "Full marks", "Half or more", "Under half", "Nothing"


@dataclass
class Rate:
    passed: int = 0
    tried: int = 0

    def add(self, passed: bool | None) -> None:
        if passed is not None:
            self.tried += 1
        if passed:
            self.passed += 1

    @property
    def share(self) -> float:
        return self.passed / (self.tried or 1)


@dataclass
class Exercise:
    item: Item
    is_voided: bool
    rate: Rate = field(default_factory=Rate)

    @property
    def may_be_faulty(self) -> bool:
        few_pass = self.rate.tried >= ENOUGH_TRIED and self.rate.share <= FEW_PASS
        return few_pass and not self.is_voided


@dataclass
class Concept:
    name: str
    before: Rate = field(default_factory=Rate)
    after: Rate = field(default_factory=Rate)


@dataclass
class Marked:
    """How the class did on an item for a marker."""

    item: Item
    points: float
    scores: list[float] = field(default_factory=list)  # of the answers that have been marked
    blank: int = 0
    waiting: int = 0
    # Who earned each line of the rubric in full.
    lines: dict[str, Rate] = field(default_factory=dict)

    def add(self, score: Score) -> None:
        if score.exact is None:
            if score.result.status is Status.TO_MARK:
                self.waiting += 1
        elif score.by_person is not None:
            self.scores.append(score.exact)
        elif score.result.status is Status.UNANSWERED:
            self.blank += 1
        for line in score.rubric:
            self.lines.setdefault(line.text, Rate()).add(line.earned == 1)

    @property
    def mean(self) -> float:
        return statistics.mean(self.scores)

    @property
    def bands(self) -> dict[str, Rate]:
        counts = Counter(_band(score / self.points) for score in self.scores)
        return {band: Rate(counts[band], len(self.scores)) for band in BANDS}


def _band(share: float) -> str:
    share = round(share, 6)
    if share >= 1:
        return FULL
    if share >= 0.5:
        return HALF
    return UNDER_HALF if share > 0 else NOTHING


@dataclass
class CommonMistake:
    count: int
    example: Score  # the shortest

    def add(self, score: Score) -> None:
        self.count += 1
        if len(score.result.text) < len(self.example.result.text):
            self.example = score

    @property
    def is_guess(self) -> bool:
        """Whether it was made before the matter was taught."""
        return self.example.item.kind is Kind.OPINION

    @property
    def is_explained(self) -> bool:
        return is_explained(self.example.item, self.example.result)

    @property
    def code(self) -> str:
        without_given_text = re.sub(r'(?s)\n *""".*?"""|^# .*?\n', "", self.example.result.text)
        return without_given_text.strip()[:CHARACTERS_OF_CODE_SHOWN]
