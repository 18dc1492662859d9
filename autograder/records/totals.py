"""The one function that turns facts and the syllabus into a total. It reads and writes nothing."""

import functools
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from ..course.outline import Item, current_points
from ..grade.result import NEEDS_A_PERSON, ItemResult, Result, Status
from ..rounding import rounded, rounded_to_sum
from .facts import AboutAnswer, Arrival, Doubt, Facts, GivenRounding, Mark, Override
from .lateness import Lateness, Timekeeper
from .terms import Terms


class State(StrEnum):
    GRADED = "graded"
    TO_MARK = "to_mark"
    HELD = "held"
    UNGRADED = "ungraded"
    LATE_UNKNOWN = "late_unknown"
    EXCUSED = "excused"
    MISSING = "missing"
    NOT_DUE = "not_due"


WITHHELD = {State.TO_MARK, State.HELD, State.UNGRADED, State.LATE_UNKNOWN}
# The answers that submissions have been found to hold, as (student, submission, item, answer).
AnswerHistory = set[tuple[str, str, str, str]]


@dataclass
class WeekRecord:
    """Everything that a week's totals follow from."""

    name: str
    now: datetime
    terms: Terms
    facts: Facts
    items: list[Item]
    bundle: str  # the fingerprint that a result must have
    submissions: dict[str, str]  # what is in submitted/ now, by student
    results: dict[str, Result]  # each student's last
    earlier_answers: AnswerHistory = field(default_factory=set)
    unmatched: set[str] = field(default_factory=set)
    batches: list[datetime] = field(default_factory=list)

    @functools.cached_property
    def points(self) -> dict[str, float]:
        return current_points(self.items, self.terms.parts)

    @functools.cached_property
    def out_of(self) -> float:
        return rounded(sum((self.terms.parts or self.points).values()))


def is_about(fact: AboutAnswer, submission: str, answer: str, history: AnswerHistory) -> bool:
    """Whether a mark or a sheet's row is about this answer, in whichever submission."""
    if fact.submission == submission or (answer and fact.answer == answer):
        return True
    return (fact.student, fact.submission, fact.item, answer) in history


def last_mark(
    marks: list[Mark], item: str, submission: str, answer: str, history: AnswerHistory
) -> Mark | None:
    for mark in reversed(marks):
        if mark.item == item and is_about(mark, submission, answer, history):
            return mark
    return None


@dataclass(slots=True)
class Score:
    """One item of one student. `result` says whether it was right, and `mark` who scored it."""

    item: Item
    points: float
    result: ItemResult
    mark: Mark | None
    by_person: float | None  # the mark's score, out of today's points
    exact: float | None  # None until a person gives one

    @property
    def comments(self) -> list[str]:
        return list(self.mark.comments.values()) if self.mark else []

    @property
    def status(self) -> Status:
        """The grader's word, or the marker's where the grader has none."""
        if self.result.status not in NEEDS_A_PERSON or self.by_person is None:
            return self.result.status
        return Status.CORRECT if round(self.by_person - self.points, 6) >= 0 else Status.WRONG


@dataclass
class Standing:
    student: str
    state: State = State.MISSING
    why: str = ""  # what keeps it from having a total
    submission: str | None = None
    arrival: Arrival | None = None  # the latest of that submission
    result: Result | None = None  # the last, even if it is stale
    is_current: bool = False
    scores: list[Score] = field(default_factory=list)  # of that result
    lateness: Lateness = field(default_factory=Lateness)
    override: Override | None = None
    exact_penalties: dict[str, float] = field(default_factory=dict)  # by notebook
    # Rounded so that they add up: total = earned - penalty + adjustment.
    earned: float = 0.0
    penalty: float = 0.0
    total: float | None = None

    @property
    def is_withheld(self) -> bool:
        return self.state in WITHHELD

    @property
    def has_work(self) -> bool:
        """Whether anything is, or may be, this student's."""
        return bool(self.submission or self.override or self.state is State.HELD)

    @property
    def total_in_term(self) -> float | None:
        """There, work that is missing after its deadline counts as 0."""
        return 0.0 if self.state is State.MISSING else self.total

    @property
    def adjustment(self) -> float:
        return 0.0 if self.total is None else rounded(self.total - self.earned + self.penalty)

    @property
    def current_scores(self) -> list[Score]:
        return self.scores if self.is_current else []

    @functools.cached_property
    def shown(self) -> dict[str, float]:
        """The scores by item, rounded so that they add up to `earned`."""
        given = {s.item.key: s.exact for s in self.scores if s.exact is not None}
        return dict(zip(given, rounded_to_sum(list(given.values()), self.earned), strict=True))


def answers_in(result: Result) -> dict[str, str]:
    return {key: item.answer for key, item in result.items.items()}


def standing(week: WeekRecord, student: str) -> Standing:
    found = Standing(student, submission=week.submissions.get(student))
    if result := week.results.get(student):
        found.result, found.scores = result, _scores(week, student, result)
        found.is_current = not result.is_stale(found.submission, week.bundle)
    if found.submission:
        sightings = week.facts.sightings(student, found.submission)
        found.arrival = max(reversed(sightings), key=lambda seen: seen.upload, default=None)
        timekeeper = Timekeeper(week.terms, week.facts, week.batches)
        found.lateness = timekeeper.lateness(student, found.submission)
    found.override = _override(week, found)
    found.state, found.why = _state(week, found)
    _add_up(week, found)
    return found


def _scores(week: WeekRecord, student: str, result: Result) -> list[Score]:
    marks = week.facts.of(Mark, student)
    scores = []
    for item in week.items:
        key = item.key
        if not (judged := result.items.get(key)):
            continue
        points, by_person = week.points[key], None
        exact: float | None = points * judged.share
        if judged.status in NEEDS_A_PERSON and points:
            exact = None
        if mark := last_mark(marks, key, result.submission, judged.answer, week.earlier_answers):
            by_person = mark.scaled_to(points)
            exact = exact if by_person is None else by_person
            if exact is not None:
                exact += mark.extra or 0
        scores.append(Score(item, points, judged, mark, by_person, exact))
    return scores


def _override(week: WeekRecord, found: Standing) -> Override | None:
    """The last one that was given for this work, or for work with the same answers."""
    overrides = week.facts.of(Override, found.student)
    answers = {}
    if overrides and found.result and found.result.submission == found.submission:
        answers = answers_in(found.result)
    for override in reversed(overrides):
        in_both = answers.keys() & override.answers.keys()  # items may have come or gone since
        is_same = in_both and all(answers[key] == override.answers[key] for key in in_both)
        if override.submission == found.submission or is_same:
            return None if override.score is None else override
    return None


def _state(week: WeekRecord, found: Standing) -> tuple[State, str]:
    if found.student in week.terms.excused:
        return State.EXCUSED, "excused"
    if found.override:
        return State.GRADED, ""
    for doubt in week.facts.of(Doubt, found.student):
        if doubt.path in week.unmatched:
            file = f"unmatched/{week.name}/{doubt.path}"
            return State.HELD, f"{file} may be theirs ({doubt.why}); move it or delete it"
    if found.submission:
        return _state_of_work(week, found)
    deadline = week.terms.deadline(found.student)
    if deadline and deadline > week.now:
        return State.NOT_DUE, "not due yet"
    return State.MISSING, "nothing was handed in"


def _state_of_work(week: WeekRecord, found: Standing) -> tuple[State, str]:
    if not found.is_current:
        return State.UNGRADED, f"it is new or has changed; run `losslab grade {week.name}`"
    unscored = [score for score in found.scores if score.exact is None]
    for score in unscored:
        if score.result.status is Status.HELD:
            return State.HELD, score.result.message or "it could not be graded"
    if unscored:
        return State.TO_MARK, f"{', '.join(score.item.label for score in unscored)} awaits a mark"
    if found.lateness.unknown:
        return State.LATE_UNKNOWN, found.lateness.unknown
    return State.GRADED, ""


def _add_up(week: WeekRecord, found: Standing) -> None:
    """The total is rounded once. The figures around it are then fitted to it."""
    by_notebook: dict[str, float] = defaultdict(float)
    for score in found.scores:
        by_notebook[score.item.notebook] += score.exact or 0
    for notebook, earned in by_notebook.items():
        found.exact_penalties[notebook] = _penalty(week.terms, found, notebook, earned)
    earned = sum(by_notebook.values())
    exact = earned - sum(found.exact_penalties.values())
    total = rounded(exact)
    found.penalty = rounded(rounded(earned) - total)
    given = week.facts.last(GivenRounding, found.student)
    if given and round(given.exact - exact, 5) == 0:
        total = given.total
    found.earned = rounded(total + found.penalty)
    if found.override and found.override.score is not None:
        total = rounded(found.override.score * week.out_of / found.override.out_of)
    found.total = total if found.state is State.GRADED else None


def _penalty(terms: Terms, found: Standing, notebook: str, earned: float) -> float:
    if terms.stored_penalties is not None:
        return terms.stored_penalties.get((found.student, notebook), 0.0)
    if terms.plugin and found.lateness.behind:
        return terms.plugin(found.student, notebook, earned, found.lateness.behind.total_seconds())
    return earned * found.lateness.share_lost


@dataclass
class TermStanding:
    out_of: float
    total: float | None = None
    percent: float | None = None
    grade: str = ""


def term_standing(
    weeks: list[Standing], out_of: list[float], grades: dict[str, float]
) -> TermStanding:
    """Excused work, and work that is not yet due, count on neither side."""
    counted = [
        points
        for week, points in zip(weeks, out_of, strict=True)
        if week.state not in (State.EXCUSED, State.NOT_DUE)
    ]
    term = TermStanding(rounded(sum(counted)))
    if any(week.is_withheld for week in weeks):
        return term
    term.total = rounded(sum(week.total_in_term or 0 for week in weeks))
    if term.out_of:
        term.percent = percent = rounded(100 * term.total / term.out_of)
        reached = [grade for grade, lowest in grades.items() if percent >= lowest]
        term.grade = max(reached, key=grades.__getitem__, default="")
    return term
