"""Week 4's best split: its inputs, criteria and known mistakes."""

from functools import partial

import numpy as np
from numpy.random import Generator

from losslab.declare import Array, Criterion, Exercise, Function, Inputs, Mistake
from reference.linear import best_split


def staircases(rng: Generator, shuffled: bool, repeats: bool = False) -> Inputs:
    """A noisy step: in the middle, after the first value, before the last, and among ties."""
    for count, below, scale in [(6, 3, 1.0), (8, 1, 0.01), (7, 6, 300.0), (14, 5, 5.0)]:
        values = scale * (np.cumsum(rng.uniform(0.2, 2, count)) - 3)
        x = np.repeat(values, rng.integers(2, 4, count) if repeats else 1)
        y = scale * (rng.normal(4, 1, len(x)) + rng.choice([-9, 9]) * (x >= values[below]))
        order = rng.permutation(len(x)) if shuffled else np.arange(len(x))
        yield x[order], y[order]
    if repeats:
        for rise in (9, -9):
            x = np.repeat(np.cumsum(rng.uniform(1, 2, 3)), 3)
            yield x, rng.normal(4, 1, 9) + rise * (np.arange(9) > 3)


def sse(side: Array) -> float:
    return float(np.sum((side - side.mean()) ** 2)) if side.size else 0.0


def halfway(values: Array) -> Array:
    return (values[:-1] + values[1:]) / 2


def split_with(
    candidates: Function = lambda x: halfway(np.unique(x)),
    pairs: Function = lambda x, y: (x, y),
    is_left: Function = np.less_equal,
    cost: Function = sse,
    join: Function = np.add,
    pick: Function = np.argmin,
    report: Function = lambda before, after: before - after,
) -> Function:
    """The search for a split, with steps that a mistake can replace."""

    def search(x: Array, y: Array) -> tuple[float, float]:
        thresholds = candidates(x)
        x, y = pairs(x, y)
        after = []
        for threshold in thresholds:
            left = is_left(x, threshold)
            after.append(join(cost(y[left]), cost(y[~left])))
        best = pick(after)
        return thresholds[best], report(cost(y), after[best])

    return search


def split_by_position(x: Array, y: Array) -> tuple[float, float]:
    order = np.argsort(x, kind="stable")
    place, fall = best_split(np.arange(len(x)), y[order])
    return halfway(x[order])[int(place)], fall


def with_last_fall(x: Array, y: Array) -> tuple[float, float]:
    last_split = split_with(pick=lambda after: -1)
    return best_split(x, y)[0], last_split(x, y)[1]


BEST_SPLIT = Exercise(
    best_split,
    criteria=[
        Criterion("distinct values in order", 1, partial(staircases, shuffled=False)),
        Criterion("values in any order", 1, partial(staircases, shuffled=True)),
        Criterion("repeated values", 1, partial(staircases, shuffled=True, repeats=True)),
    ],
    weight=0.25,
    mistakes=[
        Mistake(
            "threshold_on_a_value",
            "your threshold is one of the values of x. "
            "The candidates lie halfway between distinct neighbours.",
            split_with(candidates=np.unique),
            split_with(candidates=np.unique, is_left=np.less),
        ),
        Mistake(
            "repeats_as_candidates",
            "where a value repeats, halfway between its two copies becomes a candidate. "
            "Use the distinct values.",
            split_with(candidates=lambda x: halfway(np.sort(x))),
        ),
        Mistake(
            "split_inside_repeats",
            "rows with the same x end up on different sides, which no threshold can do. "
            "Cut only where x changes.",
            split_by_position,
        ),
        Mistake(
            "not_sorted",
            "your candidates lie between neighbouring rows. "
            "They belong between neighbouring values, so order those.",
            split_with(candidates=halfway),
        ),
        Mistake(
            "pairs_broken",
            "x is put in order and y does not follow it, so the pairs are broken. "
            "Keep each y with its own x.",
            split_with(pairs=lambda x, y: (np.sort(x), y)),
            split_with(pairs=lambda x, y: (np.sort(x), np.sort(y))),
        ),
        Mistake(
            "error_for_fall",
            "the threshold is right, and the second number is the error that remains. "
            "Report how much was removed.",
            split_with(report=lambda before, after: after),
        ),
        Mistake(
            "sides_not_weighted",
            "each side's error is a mean, so a side of one row counts as much as a side of fifty. "
            "Work with sums.",
            split_with(cost=np.var),
        ),
        Mistake(
            "not_squared",
            "the misses on each side are not squared about that side's mean. "
            "Compare with the formula for SSE.",
            split_with(cost=lambda side: np.sum(np.abs(side - side.mean()))),
        ),
        Mistake(
            "side_sign",
            "one side's error counts as a gain. Check signs and brackets.",
            split_with(join=np.subtract),
        ),
        Mistake(
            "worst_split",
            "you keep the split that helps least. Check your comparison.",
            split_with(pick=np.argmax),
        ),
        Mistake(
            "best_not_kept",
            "you return the first or the last candidate. "
            "Keep the best so far, and return only after the loop.",
            split_with(pick=lambda after: 0),
            split_with(pick=lambda after: -1),
            split_with(pick=lambda after: -1, report=lambda before, after: 0),
        ),
        Mistake(
            "fall_of_another_split",
            "the threshold is right, and the fall is that of the last candidate. "
            "Store the two together.",
            with_last_fall,
        ),
        Mistake(
            "end_gap_skipped",
            "the first or the last gap is never tried. A side may hold a single value: "
            "check your loop's limits.",
            split_with(candidates=lambda x: halfway(np.unique(x))[1:]),
            split_with(candidates=lambda x: halfway(np.unique(x))[:-1]),
            split_with(candidates=lambda x: halfway(np.unique(x))[1:-1]),
        ),
        Mistake(
            "no_search",
            "you split at the centre of x. Try every candidate, and let y decide.",
            split_with(candidates=lambda x: [x.mean()]),
            split_with(candidates=lambda x: [np.median(x)]),
        ),
    ],
)
