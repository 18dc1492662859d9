"""One result as Gradescope's `results.json`: what a student sees at once, and what waits."""

from datetime import UTC, datetime
from typing import Any

from ..course.outline import FOR_A_MARKER, Kind
from ..feedback.section import VOID_NOTES, graders_verdict, is_explained
from ..grade.result import Result, Status
from ..records.groups import Groups
from ..records.standing import Score
from ..records.totals import WeekRecord, standing
from ..records.week_facts import Facts
from ..rounding import points_text
from .hints import Hints
from .job import Job
from .keys import items_with_a_key

Test = dict[str, Any]
# Gradescope shows no total while a test waits. Its due date would not do, since others may have
# an extension.
AT_ONCE, WAITS = "visible", "after_published"
RECORDED = "Your answer is recorded. Its points show when grades are published."
BY_HAND = "A marker will grade this."
HELD = "This has no score yet, which is not a zero. A person has to look at it."
BEFORE_PENALTY = "These points are before any late penalty."


def week_record(job: Job, results: dict[str, Result] | None = None) -> WeekRecord:
    """A gradebook with nothing else in it, so that points are worked out as they always are."""
    bundle, facts, results = job.bundle, Facts(), results or {}
    sent = {student: result.submission for student, result in results.items()}
    return WeekRecord(
        name=bundle.week,
        now=datetime.now(UTC),
        terms=job.terms,
        facts=facts,
        items=bundle.items,
        bundle=bundle.fingerprint,
        submissions=sent,
        results=results,
        groups=Groups([], facts, sent),
    )


class Results:
    def __init__(self, job: Job, student: str, result: Result, notes: list[str]) -> None:
        self.job, self.notes = job, notes
        self.standing = standing(week_record(job, {student: result}), student)
        self.keyed = items_with_a_key(job.bundle)

    @property
    def wants_hints(self) -> bool:
        return not self.job.is_exam and any(map(_needs_a_hint, self._open_scores()))

    def _open_scores(self) -> list[Score]:
        """Those that the student sees at once."""
        return [score for score in self.standing.scores if not self._is_secret(score)]

    def _is_secret(self, score: Score) -> bool:
        """Whether it would tell of a key. Even a hold may: an answer that passes is never held."""
        item, result = score.item, score.result
        was_never_judged = result.answer == self.standing.submission
        if item.key not in self.keyed or score.voided or was_never_judged:
            return False
        return item.kind is Kind.ASSERTS or is_explained(item, result) or _is_held(score)

    def as_json(self, hints: Hints) -> dict[str, Any]:
        """It has no total of its own, so Gradescope adds up the tests."""
        tests = []
        for number, score in enumerate(self.standing.scores, start=1):
            named = {"name": score.item.title, "number": str(number)}
            test = named | self._outcome(score, hints.get(score.item.key, ""))
            if self._is_secret(score):
                tests.append(named | {"output": RECORDED, "visibility": AT_ONCE})
                tests.append(test | {"visibility": WAITS})
            else:
                tests.append(test | {"visibility": AT_ONCE})
        held = [score.item.label for score in self.standing.scores if _is_held(score)]
        return {
            "output": "\n".join([*self.notes, *self._summary()]),
            "output_format": "text",
            "test_output_format": "text",
            "test_name_format": "text",
            "stdout_visibility": "hidden",
            "tests": tests,
            "extra_data": {"held": held},
        }

    def _outcome(self, score: Score, hint: str) -> Test:
        test: Test = {"extra_data": {"item": score.item.label}}
        if score.item.kind in FOR_A_MARKER and not score.voided:
            return test | {"output": BY_HAND}
        lines = [_verdict(score)]
        if _needs_a_hint(score) and not self.job.is_exam and not self._is_secret(score):
            criteria = score.result.criteria.items()
            lines += [f"{'✓' if is_met else '✗'} {name}" for name, is_met in criteria]
            lines.append(hint)
        test["output"] = "\n".join(filter(None, lines))
        if _is_held(score):
            return test | {"status": "failed"}
        return test | {"score": self.standing.shown[score.item.key], "max_score": score.points}

    def _summary(self) -> list[str]:
        """Of what the student can see, and nothing else."""
        seen, lines = self._open_scores(), []
        scored = list(filter(_has_its_points, seen))
        if scored:
            earned = sum(self.standing.shown[score.item.key] for score in scored)
            out_of = sum(score.points for score in scored)
            lines.append(
                f"So far: {points_text(earned)} of {points_text(out_of)}. {BEFORE_PENALTY}"
            )
        if held := [score.item.title for score in seen if _is_held(score)]:
            lines.append(f"Held, with no score yet: {', '.join(held)}. Mend it, or tell the staff.")
        return lines


def _is_held(score: Score) -> bool:
    return score.result.status is Status.HELD and score.exact is None


def _has_its_points(score: Score) -> bool:
    awaits_a_person = score.item.kind in FOR_A_MARKER or _is_held(score)
    return bool(score.voided) or not awaits_a_person


def _needs_a_hint(score: Score) -> bool:
    is_judged = score.item.kind not in FOR_A_MARKER and not score.voided
    return is_judged and score.result.status not in (Status.CORRECT, Status.UNANSWERED)


def _verdict(score: Score) -> str:
    if score.voided:
        return VOID_NOTES[score.voided]
    if _is_held(score):
        return HELD
    return graders_verdict(score.result, is_only_credited=score.item.kind is Kind.OPINION)
