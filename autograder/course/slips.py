"""Mistakes that any function allows, so that no author has to list them."""

import functools
import inspect
import itertools
from typing import Any

from losslab.checking.trial import Case, has_rows
from losslab.checking.using import Use
from losslab.declare import Exercise, Function, Mistake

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


def common_slips(exercise: Exercise, cases: list[Case]) -> list[Mistake]:
    """The reference's formula on swapped arguments, or on part of them."""
    if any(case.rule for case in cases) or exercise.how_used != Use():
        return []
    right = inspect.unwrap(exercise.reference)
    names = list(inspect.signature(exercise.reference).parameters)
    numeric = []
    for position, argument in enumerate(cases[0].args[: len(names)]):
        if has_rows(argument) or isinstance(argument, float):
            numeric.append(position)
    slips = []
    for i, j in itertools.combinations(numeric, 2):
        hint = f"`{names[i]}` and `{names[j]}` seem to have changed places."
        slips.append(Mistake("swapped_arguments", hint, functools.partial(_swapped, right, i, j)))
    if isinstance(cases[0].want, float):
        for name, (rows, hint) in LOOP_SLIPS.items():
            slips.append(Mistake(name, hint, functools.partial(_on_rows, right, rows)))
    return slips


def _swapped(function: Function, i: int, j: int, *args: Any, **kwargs: Any) -> Any:
    changed = list(args)
    changed[i], changed[j] = args[j], args[i]
    return function(*changed, **kwargs)


def _on_rows(function: Function, rows: slice, *args: Any, **kwargs: Any) -> Any:
    return function(*(arg[rows] if has_rows(arg) else arg for arg in args), **kwargs)
