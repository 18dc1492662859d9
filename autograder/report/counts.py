"""Count what a week's report shows. Right and wrong are the grader's word, whatever was marked."""

import re
import statistics
from collections import defaultdict
from dataclasses import dataclass

from ..course.outline import FOR_A_MARKER, Kind
from ..feedback.page import is_explained
from ..grade.result import Status
from ..records.concepts import before_and_after
from ..records.totals import Score, Standing, State
from ..rounding import points_text

FEW_PASS, ENOUGH_TRIED, LOW_SHARE = 0.2, 5, 0.5
MISTAKES_SHOWN, CODE_SHOWN = 10, 800


@dataclass
class Rate:
    name: str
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
class Concept:
    name: str
    before: Rate
    after: Rate


@dataclass
class CommonMistake:
    count: int
    example: Score

    @property
    def is_explained(self) -> bool:
        return is_explained(self.example.item, self.example.result)

    @property
    def code(self) -> str:
        without_given_text = re.sub(r'(?s)\n *""".*?"""|^# .*?\n', "", self.example.result.text)
        return without_given_text.strip()[:CODE_SHOWN]


class Counts:
    def __init__(self, everyone: list[Standing]) -> None:
        self.handed_in = sum(standing.submission is not None for standing in everyone)
        self.totals = [standing.total for standing in everyone if standing.total is not None]
        self.median = statistics.median(self.totals or [0])
        self.late = [standing for standing in everyone if _is_late(standing)]
        self.to_mark = [standing for standing in everyone if standing.state is State.TO_MARK]
        self.stuck = [s for s in everyone if s.is_withheld and s.state is not State.TO_MARK]
        scores = [score for standing in everyone for score in standing.current_scores]
        tested = [score for score in scores if score.item.kind not in FOR_A_MARKER]
        self.exercises = _pass_rates(tested)
        self.flagged = [
            r for r in self.exercises if r.tried >= ENOUGH_TRIED and r.share <= FEW_PASS
        ]
        self.mistakes = _commonest_mistakes(tested)
        self.concepts = _concepts(everyone)
        self.struggling = []
        if self.exercises:  # before the lecture nobody has done any, and that says nothing
            self.struggling = [(s, why) for s in everyone if (why := _trouble(s))]


def _is_late(standing: Standing) -> bool:
    lateness = standing.lateness
    is_marked_late = lateness.unknown and standing.arrival and standing.arrival.marked_late
    return bool(lateness.days or standing.penalty or is_marked_late)


def _pass_rates(scores: list[Score]) -> list[Rate]:
    rates: dict[str, Rate] = {}
    for score in scores:
        rate = rates.setdefault(score.item.key, Rate(score.item.name))
        was_tried = score.result.status not in (Status.UNANSWERED, Status.HELD)
        if was_tried and score.item.kind is not Kind.OPINION:
            rate.add(score.result.status is Status.CORRECT)
    return [rate for rate in rates.values() if rate.tried]


def _commonest_mistakes(scores: list[Score]) -> list[CommonMistake]:
    groups = defaultdict(list)
    for score in scores:
        if score.result.mistake:
            groups[score.item.key, score.result.mistake].append(score)
    found = []
    for group in sorted(groups.values(), key=len, reverse=True)[:MISTAKES_SHOWN]:
        shortest = min(group, key=lambda score: len(score.result.text))
        found.append(CommonMistake(len(group), shortest))
    return found


def _concepts(everyone: list[Standing]) -> list[Concept]:
    concepts: dict[str, Concept] = {}
    for standing in everyone:
        for name, (before, after) in before_and_after(standing.current_scores).items():
            concept = concepts.setdefault(name, Concept(name, Rate("before"), Rate("after")))
            concept.before.add(before)
            concept.after.add(after)
    return list(concepts.values())


def _trouble(standing: Standing) -> str:
    if standing.state is State.MISSING:
        return "Handed in nothing."
    scored = [score for score in standing.current_scores if score.exact is not None]
    possible = sum(score.points for score in scored)
    if standing.state is State.EXCUSED or standing.earned >= LOW_SHARE * possible:
        return ""
    lost = [score for score in scored if score.status is not Status.CORRECT]
    listed = ", ".join(score.item.name for score in lost if score.item.kind is not Kind.OPINION)
    return f"{points_text(standing.earned)} of {points_text(possible)} points. Lost on: {listed}."
