"""Make trials from a declaration: fixed numbers for the notebook, fresh ones for grading."""

import copy
import functools
import inspect
import itertools
from typing import Any

import numpy as np

from losslab.checking.calling import call
from losslab.checking.compare import Tolerance
from losslab.checking.trial import Case, Lookalike, Trial
from losslab.declare import Exercise, Function, Mistake, WithTruth

from ..files import digest
from .examples import small_examples

# The hidden check forgives more, so that what just passes the visible one cannot just fail it.
HIDDEN_SLACK = 20
# Each slip of a loop, with the observations that it counts and its hint.
LOOP_SLIPS = {
    "first_only": (slice(1), "only the first observation counts. Is `return` inside a loop?"),
    "last_only": (
        slice(-1, None),
        "only the last observation counts. "
        "Does a loop overwrite its total, where it should add to it?",
    ),
    "skips_first": (slice(1, None), "the first observation is left out. Python counts from 0."),
    "skips_last": (
        slice(-1),
        "the last observation is left out. `range(n)` already stops at n - 1.",
    ),
}


def visible_trial(exercise: Exercise) -> Trial:
    return _trial(exercise, digest("visible", exercise.name), visible=True)


def hidden_trial(exercise: Exercise, secret: str, student: str) -> Trial:
    return _trial(exercise, digest(secret, student, exercise.name), visible=False)


def _cases(exercise: Exercise, seed: str, visible: bool) -> list[Case]:
    rng, cases = np.random.default_rng(int(seed, 16)), []
    for criterion in exercise.criteria:
        draw = criterion.visible if visible and criterion.visible else criterion.draw
        for drawn in draw(rng):
            given = drawn if isinstance(drawn, WithTruth) else WithTruth(drawn, None)
            case = Case(criterion.name, given.args, _expected(exercise, given.args, criterion.rule))
            case.rule, case.truth, case.any_length = (
                criterion.rule,
                given.truth,
                criterion.any_length,
            )
            cases.append(case)
    return cases


def _trial(exercise: Exercise, seed: str, visible: bool) -> Trial:
    cases = _cases(exercise, seed, visible)
    slack = 1 if visible else HIDDEN_SLACK

    def lookalikes() -> list[Lookalike]:
        return [
            Lookalike(
                mistake.name,
                mistake.hint,
                [case.args for case in cases],
                functools.partial(call, function),
            )
            for mistake in (*exercise.mistakes, *_slips(exercise, cases))
            for function in mistake.functions
        ]

    def terms() -> dict[str, list[Any]]:
        return {
            name: [call(term, case.args).value for case in cases]
            for name, term in exercise.terms.items()
        }

    weights = {criterion.name: criterion.weight for criterion in exercise.criteria}
    tolerance = Tolerance(exercise.rtol * slack, exercise.atol * slack)
    examples = functools.partial(small_examples, exercise, cases)
    return Trial(weights, cases, tolerance, lookalikes, terms, examples, exercise.seconds)


def _expected(exercise: Exercise, args: tuple[Any, ...], rule: Any) -> Any:
    want = exercise.reference(*copy.deepcopy(args))
    if rule is None:
        return want
    # A rule needs only the form of a result. The reference's own would be an answer to copy.
    return tuple(map(np.zeros_like, want)) if isinstance(want, tuple) else np.zeros_like(want)


def _slips(exercise: Exercise, cases: list[Case]) -> list[Mistake]:
    """Mistakes that any function allows: its formula on swapped arguments, or on part of them."""
    if any(case.rule for case in cases):
        return []
    right = inspect.unwrap(exercise.reference)
    names = list(inspect.signature(exercise.reference).parameters)
    numeric = [i for i, arg in enumerate(cases[0].args) if isinstance(arg, np.ndarray | float)]
    slips = []
    for i, j in itertools.combinations(numeric, 2):
        hint = f"`{names[i]}` and `{names[j]}` seem to have changed places."
        slips.append(Mistake("swapped_arguments", hint, functools.partial(_swapped, right, i, j)))
    if isinstance(cases[0].want, float):
        for name, (rows, hint) in LOOP_SLIPS.items():
            slips.append(Mistake(name, hint, functools.partial(_part, right, rows)))
    return slips


def _swapped(function: Function, i: int, j: int, *args: Any) -> Any:
    changed = list(args)
    changed[i], changed[j] = args[j], args[i]
    return function(*changed)


def _part(function: Function, rows: slice, *args: Any) -> Any:
    return function(*(arg[rows] if isinstance(arg, np.ndarray) else arg for arg in args))
