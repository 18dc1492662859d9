"""Count what a week's report shows. Right and wrong are the grader's word, whatever was marked."""

import re
import statistics
from collections import defaultdict
from dataclasses import dataclass, field

from ..course.outline import FOR_A_MARKER, Item, Kind
from ..feedback.section import is_explained
from ..grade.result import Status
from ..records.concepts import before_and_after
from ..records.standing import Score, Standing, State
from ..rounding import points_text

FEW_PASS, ENOUGH_TRIED, LOW_SHARE = 0.2, 5, 0.5
MISTAKES_SHOWN, GUESSES_SHOWN, LOSSES_NAMED, CODE_SHOWN = 8, 5, 3, 800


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
    lines: dict[str, Rate] = field(
        default_factory=dict
    )  # who earned each line of the rubric in full

    def add(self, score: Score) -> None:
        if score.exact is None:
            self.waiting += score.result.status is Status.TO_MARK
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
        bands = {name: Rate() for name in ("Full marks", "Half or more", "Under half", "Nothing")}
        for score in self.scores:
            share = round(score / self.points, 6)
            reached = [share >= 1, share >= 0.5, share > 0, True]
            for place, rate in enumerate(bands.values()):
                rate.add(place == reached.index(True))
        return bands


@dataclass
class CommonMistake:
    count: int
    example: Score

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
        return without_given_text.strip()[:CODE_SHOWN]


class Counts:
    def __init__(self, everyone: list[Standing]) -> None:
        self.handed_in = sum(standing.submission is not None for standing in everyone)
        self.totals = [standing.total for standing in everyone if standing.total is not None]
        self.median = statistics.median(self.totals or [0])
        self.late = [standing for standing in everyone if _is_late(standing)]
        self.stuck = [s for s in everyone if s.is_withheld and s.state is not State.TO_MARK]
        self.works = _one_of_each_group(everyone)
        self.to_mark = sum(work.state is State.TO_MARK for work in self.works)
        scores = [score for work in self.works for score in work.current_scores]
        tested = [score for score in scores if score.item.kind not in FOR_A_MARKER]
        self.exercises = _pass_rates(tested)
        self.flagged = [exercise for exercise in self.exercises if exercise.may_be_faulty]
        mistakes = _commonest_mistakes(tested)
        self.mistakes = [mistake for mistake in mistakes if not mistake.is_guess][:MISTAKES_SHOWN]
        self.guesses = [mistake for mistake in mistakes if mistake.is_guess][:GUESSES_SHOWN]
        self.marked = _marked(scores)
        self.concepts = _concepts(self.works)
        self.struggling = []
        if self.exercises:  # before the lecture nobody has done any, and that says nothing
            self.struggling = [(s, why) for s in everyone if (why := _trouble(s))]

    @property
    def most_missed_line(self) -> tuple[Item, str, Rate] | None:
        lines = []
        for marked in self.marked:
            lines += [(marked.item, text, rate) for text, rate in marked.lines.items()]
        missed = [line for line in lines if line[2].share < LOW_SHARE]
        return min(missed, key=lambda line: line[2].share, default=None)


def _one_of_each_group(everyone: list[Standing]) -> list[Standing]:
    """A group's answers count once."""
    works: dict[str, Standing] = {}
    for standing in everyone:
        works.setdefault(standing.author, standing)
    return list(works.values())


def _is_late(standing: Standing) -> bool:
    lateness = standing.lateness
    is_marked_late = lateness.unknown and standing.arrival and standing.arrival.marked_late
    return bool(lateness.days or standing.penalty or is_marked_late)


def _pass_rates(scores: list[Score]) -> list[Exercise]:
    exercises: dict[str, Exercise] = {}
    for score in scores:
        exercise = exercises.setdefault(score.item.key, Exercise(score.item, bool(score.voided)))
        was_tried = score.result.status not in (Status.UNANSWERED, Status.HELD)
        if was_tried and score.item.kind is not Kind.OPINION:
            exercise.rate.add(score.result.status is Status.CORRECT)
    return [exercise for exercise in exercises.values() if exercise.rate.tried]


def _marked(scores: list[Score]) -> list[Marked]:
    marked: dict[str, Marked] = {}
    for score in scores:
        if score.item.kind in FOR_A_MARKER and score.points and not score.voided:
            marked.setdefault(score.item.key, Marked(score.item, score.points)).add(score)
    return [item for item in marked.values() if item.scores or item.waiting]


def _commonest_mistakes(scores: list[Score]) -> list[CommonMistake]:
    groups = defaultdict(list)
    for score in scores:
        if score.result.mistake and not score.voided:
            groups[score.item.key, score.result.mistake].append(score)
    found = []
    for group in sorted(groups.values(), key=len, reverse=True):
        shortest = min(group, key=lambda score: len(score.result.text))
        found.append(CommonMistake(len(group), shortest))
    return found


def _concepts(everyone: list[Standing]) -> list[Concept]:
    concepts: dict[str, Concept] = {}
    for standing in everyone:
        for name, (before, after) in before_and_after(standing.current_scores).items():
            concept = concepts.setdefault(name, Concept(name))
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
    lost = [score for score in scored if score.status is not Status.CORRECT and not score.voided]
    lost.sort(key=lambda score: (score.exact or 0) - score.points)
    listed = "; ".join(score.item.title for score in lost[:LOSSES_NAMED])
    return (
        f"{points_text(standing.earned)} of {points_text(possible)} points. Lost most on: {listed}."
    )
