"""Make trials from a declaration: fixed numbers for the notebook, fresh ones for grading."""

import functools
import inspect
import json
from dataclasses import replace
from typing import Any

import numpy as np

from losslab.checking.calling import Outcome, call, copies, invoke
from losslab.checking.compare import Tolerance
from losslab.checking.sending import encode_inputs
from losslab.checking.trial import Case, Lookalike, Trial
from losslab.checking.values import blank, encode
from losslab.checking.values.plots import LABELS, Drawing
from losslab.checking.values.sealed import seal
from losslab.declare import Exercise, Function, Plot, WithTruth

from ..files import digest
from .drawn import drawn_inputs, require_data, require_inputs, require_sendable
from .examples import small_examples
from .slips import common_slips
from .staff_code import Unsupported

DOUBLE_PRECISION = Tolerance(1e-6)
SINGLE_PRECISION = Tolerance(1e-4, neighbours=0.1)
LABELLED, LABELS_SHARE = "the labels", 0.25
# The hidden check forgives more, so that what just passes the visible one cannot just fail it.
HIDDEN_SLACK = 20
WHOLE_NUMBER_MISS = 0.02  # even with that slack, a count that is off by one fails


def visible_trial(exercise: Exercise) -> Trial:
    if exercise.is_variable:
        return _sealed(_variable_trial(exercise))
    return _trial(exercise, digest("visible", exercise.name), visible=True)


def hidden_trial(exercise: Exercise, secret: str, student: str) -> Trial:
    if exercise.is_variable:
        trial = _variable_trial(exercise)
        return replace(trial, tolerance=_slackened(trial.tolerance))
    trial = _trial(exercise, digest(secret, student, exercise.name), visible=False)
    trial.tolerance = _slackened(trial.tolerance)
    return trial


def _slackened(tolerance: Tolerance) -> Tolerance:
    return replace(
        tolerance,
        relative=HIDDEN_SLACK * tolerance.relative,
        absolute=HIDDEN_SLACK * tolerance.absolute,
        whole=HIDDEN_SLACK * tolerance.whole,
    )


@functools.lru_cache(maxsize=64)
def _variable_trial(exercise: Exercise) -> Trial:
    """The same for everyone. The inputs are the notebook's own, so none is sent."""
    trial = _trial(exercise, "0", visible=True)
    # The seal has one step for a whole array, so every entry is judged on the largest's scale.
    tolerance = replace(trial.tolerance, neighbours=1)
    cases = [replace(case, args=()) for case in trial.cases]
    return replace(trial, cases=cases, tolerance=tolerance, examples=list)


def _sealed(trial: Trial) -> Trial:
    """Neither the right value nor a known mistake's can be read from it."""

    def sealed(outcome: Outcome) -> Outcome:
        return outcome if outcome.error else Outcome(seal(outcome.value, trial.tolerance))

    def lookalikes() -> list[Lookalike]:
        return [Lookalike(m.name, m.hint, m.outcomes, sealed) for m in trial.lookalikes()]

    cases = [replace(case, want=seal(case.want, trial.tolerance)) for case in trial.cases]
    return replace(trial, cases=cases, lookalikes=lookalikes, terms=dict)


def as_judged(exercise: Exercise, work: Function) -> Function:
    """The reference or a known mistake, as a function from inputs to what is judged of it."""
    used = exercise.how_used.calling(work)
    return functools.partial(_declared_of, exercise.plot, used) if exercise.plot else used


def _declared_of(plot: Plot, draws: Function, *args: Any, **kwargs: Any) -> Drawing:
    labels = {}
    for which in LABELS:
        words = getattr(plot, which)
        labels[which] = [words] if isinstance(words, str) else list(words or ())
    return Drawing(draws(*args, **kwargs).series if plot.data else [], labels)


def _cases(exercise: Exercise, seed: str, visible: bool) -> list[Case]:
    rng, cases = np.random.default_rng(int(seed, 16)), []
    right = as_judged(exercise, exercise.reference)
    for criterion in exercise.criteria:
        draw = criterion.visible if visible and criterion.visible else criterion.draw
        for inputs in drawn_inputs(draw, rng):
            if visible:
                _require_supported(exercise, inputs, draw)
            want = invoke(right, copies(inputs.args))
            if visible:
                _require_checkable(exercise, want)
            if criterion.rule:  # it needs only the form, and the rest would be an answer to copy
                want = blank(want)
            settings = criterion.rule, inputs.truth, criterion.any_length
            cases.append(Case(criterion.name, inputs.args, want, *settings))
    return cases


def _weigh_labels_apart(cases: list[Case], weights: dict[str, float]) -> None:
    """A plot that lacks only a label keeps most of its points."""
    first: Drawing = cases[0].want
    if first.series and any(first.labels.values()):
        labelled = Case(LABELLED, cases[0].args, Drawing([], first.labels))
        for case in cases:
            case.want = Drawing(case.want.series, {})
        cases.append(labelled)
        weights[LABELLED] = sum(weights.values()) * LABELS_SHARE / (1 - LABELS_SHARE)


def _require_supported(exercise: Exercise, inputs: WithTruth, draw: Function) -> None:
    if not exercise.is_variable:
        require_inputs(inputs, draw)
    called = exercise.use or exercise.reference
    try:
        invoke(
            inspect.signature(called).bind, (None, *inputs.args) if exercise.use else inputs.args
        )
    except TypeError as error:
        said = f"the inputs do not fit `{called.__name__}`: {error}."
        raise Unsupported(called if exercise.is_variable else draw, said) from None


def _require_checkable(exercise: Exercise, want: Any) -> None:
    require_data(want, exercise.use or exercise.reference, "the result is or holds")
    plot = exercise.plot
    if plot and not (want.series if plot.data else any(want.labels.values())):
        said = "has no line, points, bars or label to check, so give it to a marker."
        raise Unsupported(exercise.reference, f"the plot of `{exercise.name}` {said}")


def _tolerance(exercise: Exercise, case: Case) -> Tolerance:
    usual = replace(_usual_tolerance(exercise, case), absolute=exercise.atol)
    if exercise.rtol is not None:
        return replace(usual, relative=exercise.rtol)
    return replace(usual, whole=WHOLE_NUMBER_MISS + exercise.atol)


def _usual_tolerance(exercise: Exercise, case: Case) -> Tolerance:
    encoded = json.dumps(
        [encode_inputs(() if exercise.is_variable else case.args), encode(case.want)]
    )
    is_single = '"kind": "single"' in encoded or '"dtype": "float32"' in encoded
    return SINGLE_PRECISION if is_single else DOUBLE_PRECISION


def _trial(exercise: Exercise, seed: str, visible: bool) -> Trial:
    for sent in (exercise.use, *(criterion.rule for criterion in exercise.criteria)):
        if visible and sent:
            require_sendable(sent, sent)
    cases = _cases(exercise, seed, visible)
    if not cases:
        raise Unsupported(exercise.reference, f"`{exercise.name}` is given no inputs.")

    def lookalikes() -> list[Lookalike]:
        return [
            Lookalike(
                mistake.name,
                mistake.hint,
                [case.args for case in cases],
                functools.partial(call, as_judged(exercise, function)),
            )
            for mistake in (*exercise.known_mistakes, *common_slips(exercise, cases))
            for function in mistake.functions
        ]

    def terms() -> dict[str, list[Any]]:
        return {
            name: [call(term, case.args).value for case in cases]
            for name, term in exercise.terms.items()
        }

    weights = {criterion.name: criterion.weight for criterion in exercise.criteria}
    right = as_judged(exercise, exercise.reference)
    examples = functools.partial(small_examples, right, cases if exercise.shrinks else [])
    if exercise.plot:
        _weigh_labels_apart(cases, weights)
    tolerance = _tolerance(exercise, cases[0])
    return Trial(
        weights, cases, tolerance, lookalikes, terms, examples, exercise.seconds, exercise.how_used
    )
