"""Score a function's outcomes on a trial."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .calling import CodeUse, Outcome
from .compare import Tolerance, WrongForm
from .diagnose import diagnose
from .known_mistakes import is_finite
from .trial import Case, Trial
from .values import agrees

NOT_MENDED = "not_mended"
STILL_AS_GIVEN = (
    "the bug is still there. Work out a small case by hand, and compare it with each step."
)
NOT_WRITTEN = "not written yet. Replace the line `raise NotImplementedError()` with your code."
NOT_SET = "not worked out yet. Replace `None` with your code."


@dataclass
class Verdict:
    """How one answer did, and what to tell the student."""

    status: str
    share: float = 0.0  # of the exercise's points
    mistake: str | None = None
    message: str = ""
    criteria: dict[str, bool] = field(default_factory=dict)
    failed: list[int] = field(default_factory=list)  # the positions of the cases that do not pass


def is_usable(case: Case, outcome: Outcome) -> bool:
    """Whether a result has the right type and shape, whatever its values."""
    try:
        case.read(outcome.value)
    except WrongForm:
        return False
    return not outcome.error


def failures(trial: Trial, outcomes: list[Outcome]) -> list[int]:
    """The positions of the cases that do not pass."""
    failed = []
    previous = None
    for i, (case, outcome) in enumerate(zip(trial.cases, outcomes, strict=True)):
        if not passes(case, outcome, previous, trial.tolerance):
            failed.append(i)
        previous = outcome.value
    return failed


def passes(case: Case, outcome: Outcome, previous: Any, tolerance: Tolerance) -> bool:
    if case.rule is None:
        return not outcome.error and agrees(outcome.value, case.want, tolerance)
    if not is_usable(case, outcome):
        return False
    return is_finite(outcome) and case.objection(outcome.value, previous) is None


def score(trial: Trial, outcomes: list[Outcome]) -> Verdict:
    """Give the weight of each criterion whose cases all pass."""
    if all(outcome.error == "NotImplementedError" for outcome in outcomes):
        return Verdict("unanswered", message=NOT_SET if trial.use.is_variable else NOT_WRITTEN)
    failed = failures(trial, outcomes)
    lost = {trial.cases[i].criterion for i in failed}
    criteria = {name: name not in lost for name in trial.weights}
    if not failed:
        return Verdict("correct", 1.0, criteria=criteria)
    won = sum(weight for name, weight in trial.weights.items() if criteria[name])
    share = won / sum(trial.weights.values())
    status = "crashed" if outcomes[failed[0]].error else "wrong"
    return Verdict(status, share, criteria=criteria, failed=failed)


def diagnosed(
    verdict: Verdict, trial: Trial, outcomes: list[Outcome], code_use: CodeUse
) -> Verdict:
    """A verdict from `score`, with its first failure explained. This is the slower half."""
    if not verdict.failed:
        return verdict
    with np.errstate(all="ignore"):
        mistake, message = diagnose(trial, outcomes, verdict.failed, code_use)
    return replace(verdict, mistake=mistake, message=message)


def judge(trial: Trial, outcomes: list[Outcome], code_use: CodeUse) -> Verdict:
    return diagnosed(score(trial, outcomes), trial, outcomes, code_use)
