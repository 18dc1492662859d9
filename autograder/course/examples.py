"""Shrink an exercise's visible cases to examples that a student can work by hand."""

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np

from losslab.checking.calling import call
from losslab.checking.compare import Tolerance
from losslab.checking.known_mistakes import is_finite
from losslab.checking.trial import BY_HAND, Case, has_rows
from losslab.checking.values import agrees
from losslab.declare import Function

from .regularities import Regularity, regularities

LENGTHS = (2, 3, 4, 6)  # of the longest axis, tried in turn
OTHER_LENGTHS = 2
USUAL_EXAMPLES, MOST_EXAMPLES = 10, 12
LARGEST_COUNT = 3  # of an argument such as a number of steps
LARGEST = 6  # the size that an array's largest entry is scaled to
# An example is steady if its result stays the same each time that its inputs are nudged.
NUDGES, NUDGE = 4, 1e-9
SAME_RESULT = Tolerance(1e-5, 1e-7)


def small_examples(right: Function, cases: list[Case]) -> list[Case]:
    """The smallest first. Where a rule judges, no one result can be shown as right."""
    for case in cases:
        if not all(map(_can_shrink, case.args)):
            return []
    found: dict[str, Case] = {}
    always = _always_so(cases)
    for length in LENGTHS:
        for case in cases:
            example = _example_from(case, length, right)
            if example is None:
                continue
            is_like_its_cases = always[case.criterion] <= regularities(example)
            if is_like_its_cases and _is_steady(right, example, case):
                found.setdefault(repr(example.args), example)
    return _varied(sorted(found.values(), key=lambda example: example.numbers))


def _example_from(case: Case, length: int, right: Function) -> Case | None:
    """The case cut down to this length, if it then has a result and can be worked by hand."""
    if case.rule or not case.args:
        return None
    args = _shrunk(case.args, length)
    outcome = call(right, args)
    example = Case(case.criterion, args, outcome.value, is_example=True)
    if is_finite(outcome) and example.numbers <= BY_HAND:
        return example
    return None


def _always_so(cases: list[Case]) -> dict[str, set[Regularity]]:
    """For each criterion, what all of its cases have in common. An answer may count on that."""
    always: dict[str, set[Regularity]] = {}
    for case in cases:
        found = set() if case.rule else regularities(case)
        always[case.criterion] = always.get(case.criterion, found) & found
    return always


def _can_shrink(value: Any) -> bool:
    """Tables and tensors are shown as they were drawn."""
    return isinstance(value, np.ndarray) or not has_rows(value)


def _varied(examples: list[Case]) -> list[Case]:
    """A few of each size, since some slips show only on longer inputs."""
    step = max(1, len(examples) // USUAL_EXAMPLES)
    return examples[::step][:MOST_EXAMPLES]


def _arrays(value: Any) -> Iterator[np.ndarray]:
    """Every array in a value, however deep."""
    if isinstance(value, np.ndarray):
        yield value
    elif isinstance(value, dict):
        yield from _arrays(list(value.values()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _arrays(item)


def _shrunk(args: tuple[Any, ...], longest: int) -> tuple[Any, ...]:
    """Axes that were equally long stay so, and the longest stays the longest."""
    lengths: set[int] = set()
    for array in _arrays(args):
        lengths.update(array.shape)
    shorter = {length: min(length, OTHER_LENGTHS) for length in lengths}
    if lengths:
        shorter[max(lengths)] = min(max(lengths), longest)
    return tuple(_simpler(argument, shorter) for argument in args)


def _simpler(value: Any, shorter: dict[int, int]) -> Any:
    """With round numbers, and with each length replaced as `shorter` says."""
    if isinstance(value, dict):
        return type(value)({key: _simpler(item, shorter) for key, item in value.items()})
    if isinstance(value, np.ndarray) and value.ndim and value.size:
        corner = value[tuple(slice(shorter[side]) for side in value.shape)]
        return _shares_in_tenths(corner) if _are_shares(value) else _round_numbers(corner)
    if isinstance(value, float):
        return float(_round_numbers(np.array([value]))[0])
    if type(value) is int:
        return shorter.get(value, min(value, LARGEST_COUNT))
    return value


def _are_shares(array: np.ndarray) -> bool:
    """Whether each row adds up to 1, as probabilities do."""
    return array.dtype.kind == "f" and bool(np.all(array > 0)) and np.allclose(array.sum(-1), 1)


def _shares_in_tenths(array: np.ndarray) -> np.ndarray:
    """Each entry has at least a tenth, and each row still adds up to 1."""
    spare = 10 - array.shape[-1]
    so_far = np.round(spare * np.cumsum(array, -1) / array.sum(-1, keepdims=True))
    return (1 + np.diff(so_far, prepend=0)) / 10


def _round_numbers(array: np.ndarray) -> np.ndarray:
    """Small whole numbers with the same signs, or tenths where all lie between 0 and 1."""
    if array.dtype.kind != "f":
        return array.copy()
    sizes = np.abs(array)
    if _is_whole(array) and sizes.max() < 2 * LARGEST:
        return array.copy()
    if np.all((array > 0) & (array < 1)):
        return np.clip(np.round(array, 1), 0.1, 0.9)
    are_close_together = sizes.min() > 0 and np.ptp(array) < sizes.min() / 2
    if are_close_together:  # keep what differences there are
        sizes = sizes - sizes.min() + np.ptp(sizes) / LARGEST
    if not sizes.max():  # they were all the same
        return np.sign(array) * np.full(sizes.shape, 2.0)
    return np.sign(array) * np.maximum(np.round(LARGEST * sizes / sizes.max()), 1)


def _is_whole(array: np.ndarray) -> bool:
    return bool(np.all(array == np.round(array)))


def _is_steady(right: Function, example: Case, origin: Case) -> bool:
    """Rounding can make a tie or a singular matrix, on which right answers may differ."""
    rng = np.random.default_rng(0)
    for _ in range(NUDGES):
        args = copy.deepcopy(example.args)
        for array, before in zip(_arrays(args), _arrays(origin.args), strict=True):
            if array.dtype.kind == "f" and not _is_whole(before):
                array += NUDGE * rng.normal(size=array.shape)
        if not agrees(call(right, args).value, example.want, SAME_RESULT):
            return False
    return True
