"""Score a function's outcomes on a trial."""

from dataclasses import dataclass, field

import numpy as np

from .calling import Habits, Outcome
from .compare import WrongForm, agrees, parts
from .diagnose import diagnose, is_finite
from .trial import Case, Trial

NOT_WRITTEN = "not written yet. Replace the line `raise NotImplementedError()` with your code."


@dataclass
class Verdict:
    status: str
    share: float = 0.0  # of the exercise's points
    mistake: str | None = None
    message: str = ""
    criteria: dict[str, bool] = field(default_factory=dict)


def is_usable(case: Case, outcome: Outcome) -> bool:
    """Whether a result has the right type and shape, whatever its values."""
    try:
        return not outcome.error and bool(parts(outcome.value, case.want))
    except WrongForm:
        return False


def failures(trial: Trial, outcomes: list[Outcome]) -> list[int]:
    """The positions of the cases that do not pass."""

    def passes(case: Case, outcome: Outcome, previous: Outcome) -> bool:
        if not is_usable(case, outcome):
            return False
        if case.rule is None:
            return agrees(outcome.value, case.want, trial.tolerance)
        return is_finite(outcome) and case.objection(outcome.value, previous.value) is None

    calls = zip(trial.cases, outcomes, [Outcome(), *outcomes][:-1], strict=True)
    return [i for i, each in enumerate(calls) if not passes(*each)]


def judge(trial: Trial, outcomes: list[Outcome], habits: Habits) -> Verdict:
    if all(outcome.error == "NotImplementedError" for outcome in outcomes):
        return Verdict("unanswered", message=NOT_WRITTEN)
    failed = failures(trial, outcomes)
    lost = {trial.cases[i].criterion for i in failed}
    criteria = {name: name not in lost for name in trial.weights}
    if not failed:
        return Verdict("correct", 1.0, criteria=criteria)
    share = sum(weight for name, weight in trial.weights.items() if criteria[name]) / sum(trial.weights.values())
    with np.errstate(all="ignore"):
        mistake, message = diagnose(trial, outcomes, failed, habits)
    return Verdict("crashed" if outcomes[failed[0]].error else "wrong", share, mistake, message, criteria)
