"""The one function that turns facts and the syllabus into a total. It reads and writes nothing."""

import functools
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime

from ..course.outline import Item, current_points, items_named
from ..course.syllabus import Void
from ..grade.result import NEEDS_A_PERSON, ItemResult, Result, Status
from ..rounding import rounded
from .facts import Doubt, GivenRounding, Mark, Override
from .groups import Groups
from .lateness import Timekeeper
from .marks import AnswerHistory, marks_about
from .rubric import points_given
from .standing import Score, Standing, State
from .terms import Terms
from .week_facts import Facts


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
    groups: Groups
    earlier_answers: AnswerHistory = field(default_factory=set)
    unmatched: set[str] = field(default_factory=set)  # the files in unmatched/
    batches: list[datetime] = field(default_factory=list)  # when work was seen to come in

    @functools.cached_property
    def voided(self) -> dict[str, Void]:
        """By the item's key."""
        found = {}
        for name, void in self.terms.void.items():
            for item in items_named(self.items, name):
                found[item.key] = void
        return found

    @functools.cached_property
    def _left_out(self) -> dict[str, float]:
        """What each item that counts for nobody would have been worth."""
        points = current_points(self.items, self.terms.parts)
        return {key: points[key] for key, void in self.voided.items() if void is Void.LEFT_OUT}

    @functools.cached_property
    def points(self) -> dict[str, float]:
        return current_points(self.items, self.terms.parts) | dict.fromkeys(self._left_out, 0.0)

    @functools.cached_property
    def out_of(self) -> float:
        if not self.terms.parts:
            return rounded(sum(self.points.values()))
        return rounded(sum(self.terms.parts.values()) - sum(self._left_out.values()))

    @property
    def timekeeper(self) -> Timekeeper:
        return Timekeeper(self.terms, self.facts, self.batches)

    def has_current_result(self, author: str) -> bool:
        result = self.results.get(author)
        return bool(result and not result.is_stale(self.submissions.get(author), self.bundle))


def answers_in(result: Result) -> dict[str, str]:
    return {key: item.answer for key, item in result.items.items()}


def standing(week: WeekRecord, student: str) -> Standing:
    """In steps: whose work counts, its scores, its time, any override, the state, the total."""
    members, authors = week.groups.members(student), week.groups.authors(student)
    found = Standing(student, author=authors[0] if authors else student)
    found.partners = [member for member in members if member != student]
    found.submission = week.submissions.get(found.author)
    if result := week.results.get(found.author):
        found.result, found.scores = result, _scores(week, student, result)
        found.is_current = week.has_current_result(found.author)
    if found.submission:
        _add_time(week, found, found.submission)
    found.override = _override(week, found)
    found.state, found.why = _state(week, found)
    _add_up(week, found)
    return found


def _add_time(week: WeekRecord, found: Standing, counted: str) -> None:
    """How the work came, from the student or else from their group's author, and how late."""
    members = week.groups.members(found.student)
    sent = {name: week.submissions[name] for name in members if name in week.submissions}
    sender = found.student if found.student in sent else found.author
    newest_first = reversed(week.facts.sightings(sender, sent[sender]))
    found.arrival = max(newest_first, key=lambda seen: seen.upload, default=None)
    found.lateness = week.timekeeper.lateness(members, counted, sent)


def _scores(week: WeekRecord, student: str, result: Result) -> list[Score]:
    marks = week.groups.marks(student)
    scores = []
    for item in week.items:
        if judged := result.items.get(item.key):
            history = week.earlier_answers
            on_it = marks_about(marks, item.key, result.submission, judged.answer, history)
            scores.append(_score(week, item, judged, on_it[-1] if on_it else None))
    return scores


def _score(week: WeekRecord, item: Item, judged: ItemResult, mark: Mark | None) -> Score:
    points = week.points[item.key]
    if voided := week.voided.get(item.key):
        return Score(item, points, judged, mark, None, points, voided)
    by_person = points_given(mark, item, points) if mark else None
    exact = by_person
    awaits_a_person = judged.status in NEEDS_A_PERSON and points != 0
    if by_person is None and not awaits_a_person:
        exact = points * judged.share
    if mark and exact is not None:
        exact += mark.extra or 0
    return Score(item, points, judged, mark, by_person, exact)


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
    if found.student in week.terms.withdrawn:
        return State.WITHDRAWN, "withdrawn"
    if found.student in week.terms.excused:
        return State.EXCUSED, "excused"
    if found.override:
        return State.GRADED, ""
    if doubt := _doubt(week, found.student):
        file = f"unmatched/{week.name}/{doubt.path}"
        return State.HELD, f"{file} may be theirs ({doubt.why}); move it or delete it"
    if found.submission:
        return _state_of_work(week, found)
    return _state_without_work(week, found.student)


def _state_without_work(week: WeekRecord, student: str) -> tuple[State, str]:
    deadline = week.terms.deadline(student)
    if deadline and deadline > week.now:
        return State.NOT_DUE, "not due yet"
    if week.terms.own_bonus(student):
        return State.GRADED, ""
    return State.MISSING, "nothing was handed in"


def _doubt(week: WeekRecord, student: str) -> Doubt | None:
    for member in week.groups.members(student):
        for doubt in week.facts.of(Doubt, member):
            if doubt.path in week.unmatched:
                return doubt
    return None


def _state_of_work(week: WeekRecord, found: Standing) -> tuple[State, str]:
    authors = week.groups.authors(found.student)
    if not all(week.has_current_result(author) for author in authors):
        return State.UNGRADED, f"it is new or has changed; run `losslab grade {week.name}`"
    if why := _why_other_work_may_count(week, found):
        return State.HELD, why
    unscored = [score for score in found.scores if score.exact is None]
    for score in unscored:
        if score.result.status is Status.HELD:
            return State.HELD, score.result.message or "it could not be graded"
    if unscored:
        return State.TO_MARK, f"{', '.join(score.item.label for score in unscored)} awaits a mark"
    if found.lateness.unknown:
        return State.LATE_UNKNOWN, found.lateness.unknown
    return State.GRADED, ""


def _why_other_work_may_count(week: WeekRecord, found: Standing) -> str:
    for other in week.groups.authors(found.student)[1:]:
        if answers_in(week.results[other]) != answers_in(week.results[found.author]):
            return (
                f"{found.author} and {other} work together, and handed in different answers; "
                "in submitted/, replace one's folder with a copy of the one that is to count"
            )
    if found.lateness.share_lost >= 1 and _has_other_work_in_time(week, found.student):
        return (
            "this work came too late to earn anything, and earlier work came in time; "
            f"to count that, run `losslab restore {week.name} --student {found.student}`"
        )
    return ""


def _has_other_work_in_time(week: WeekRecord, student: str) -> bool:
    members = week.groups.members(student)
    for member in members:
        if set(week.timekeeper.in_time(members, member)) - {week.submissions.get(member)}:
            return True
    return False


def _add_up(week: WeekRecord, found: Standing) -> None:
    """The total is rounded once. The figures around it are then fitted to it."""
    by_notebook = _earned_by_notebook(found)
    for notebook, earned in by_notebook.items():
        found.exact_penalties[notebook] = _penalty(week.terms, found, notebook, earned)
    earned = sum(by_notebook.values())
    exact = earned - sum(found.exact_penalties.values())
    total = rounded(exact)
    found.penalty = rounded(rounded(earned) - total)
    given = week.facts.last(GivenRounding, found.student)
    if given and round(given.exact - exact, 5) == 0:  # an old gradebook rounded it the other way
        total = given.total
    found.earned = rounded(total + found.penalty)
    if found.state is not State.GRADED:
        return
    if found.override and found.override.score is not None:
        found.total = rounded(found.override.score * week.out_of / found.override.out_of)
    else:
        found.bonus = rounded(bonus_for(week.terms, found))
        found.total = rounded(total + found.bonus)


def _earned_by_notebook(found: Standing) -> dict[str, float]:
    """Nothing, where the work that was scored has been taken away."""
    earned: dict[str, float] = defaultdict(float)
    if found.submission or found.override:
        for score in found.scores:
            earned[score.item.notebook] += score.exact or 0
    return earned


def bonus_for(terms: Terms, found: Standing) -> float:
    """A bonus for all is for work that counts. One that names the student is theirs in any case."""
    if isinstance(terms.bonus, dict):
        return terms.own_bonus(found.student)
    return terms.bonus if found.lateness.share_lost < 1 else 0


def _penalty(terms: Terms, found: Standing, notebook: str, earned: float) -> float:
    if terms.stored_penalties is not None:
        return terms.stored_penalties.get((found.student, notebook), 0.0)
    if terms.plugin and found.lateness.behind:
        return terms.plugin(found.student, notebook, earned, found.lateness.behind.total_seconds())
    return earned * found.lateness.share_lost
