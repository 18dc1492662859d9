"""Week 5's intervals and their coverage: inputs, criteria and known mistakes."""

import numpy as np
import slips
from inputs import some_points
from numpy.random import Generator

from losslab.declare import Array, Criterion, Exercise, Function, Inputs, Mistake
from reference.spread import coverage, prediction_interval


def outputs_at_95(rng: Generator) -> Inputs:
    for n, low, high in [(3, 0.3, 2), (5, -9, -4), (12, 5, 14)]:
        _, mu, log_var = some_points(rng, n, low, high)
        yield mu, log_var, 1.96


def outputs_at_other_levels(rng: Generator) -> Inputs:
    """Each z keeps clear of 1 and 2, which a wrong answer may have in its place."""
    for n in (4, 6, 25):
        _, mu, log_var = some_points(rng, n, -3, 3)
        lowest_z, highest_z = rng.choice([(0.3, 0.9), (1.1, 1.8), (2.2, 3.5)])
        yield mu, log_var, rng.uniform(lowest_z, highest_z)


def reaching(reach: Function) -> Function:
    """Intervals that reach `reach(s, z)` to each side of mu."""
    return lambda mu, s, z: (mu - reach(s, z), mu + reach(s, z))


def with_ends(ends: Function) -> Function:
    """The right reach, and wrong `ends(mu, reach)`."""
    return lambda mu, s, z: ends(mu, z * np.exp(s / 2))


PREDICTION_INTERVAL = Exercise(
    prediction_interval,
    criteria=[
        Criterion("95% intervals", 1, outputs_at_95),
        Criterion("other values of z", 1, outputs_at_other_levels),
    ],
    weight=0.25,
    atol=1e-12,
    mistakes=[
        Mistake(
            "variance_as_sigma",
            "the width follows the variance, which is in squared units. "
            "What has the units of the mean?",
            reaching(lambda s, z: z * np.exp(s)),
            reaching(lambda s, z: z * np.exp(2 * s)),
            reaching(lambda s, z: 1.96 * np.exp(s)),
        ),
        Mistake(
            "half_outside",
            "the width follows half the variance. "
            "Halving a log takes a root; halving afterwards does not.",
            reaching(lambda s, z: z * np.exp(s) / 2),
        ),
        Mistake(
            "log_not_undone",
            slips.LOG_NOT_UNDONE,
            reaching(lambda s, z: z * s),
            reaching(lambda s, z: z * np.sqrt(s)),
            reaching(lambda s, z: z * abs(s)),
            reaching(lambda s, z: z * s / 2),
        ),
        Mistake(
            "misplaced_root",
            "a root is taken of the wrong thing, or twice. "
            "It should act once, on the variance alone.",
            reaching(lambda s, z: z * np.exp(s**0.5)),
            reaching(lambda s, z: np.sqrt(z * np.exp(s))),
            reaching(lambda s, z: z * np.exp(s / 4)),
        ),
        Mistake(
            "inverted",
            slips.INVERTED,
            reaching(lambda s, z: z * np.exp(-s / 2)),
            reaching(lambda s, z: z * np.exp(-s)),
        ),
        Mistake(
            "fixed_z",
            "the width does not change with `z`. "
            "Use the argument, so that any level can be asked for.",
            reaching(lambda s, z: np.exp(s / 2)),
            reaching(lambda s, z: 1.96 * np.exp(s / 2)),
            reaching(lambda s, z: 2 * np.exp(s / 2)),
        ),
        Mistake(
            "z_misapplied",
            "the intervals are centred, but `z` enters wrongly. "
            "Each side reaches z standard deviations.",
            reaching(lambda s, z: z / 2 * np.exp(s / 2)),
            reaching(lambda s, z: 2 * z * np.exp(s / 2)),
            reaching(lambda s, z: np.exp(s / 2) / z),
            reaching(lambda s, z: np.exp(z * s / 2)),
            reaching(lambda s, z: z + np.exp(s / 2)),
        ),
        Mistake(
            "standard_error",
            "your intervals narrow as n grows, as one for an average would. "
            "Each is for one new value.",
            reaching(lambda s, z: z * np.exp(s / 2) / len(s) ** 0.5),
        ),
        Mistake(
            "pooled",
            slips.POOLED,
            reaching(lambda s, z: z * np.exp(s / 2).mean()),
            reaching(lambda s, z: z * np.exp(s.mean() / 2)),
        ),
        Mistake(
            "not_centred",
            "your intervals are not centred on `mu`. "
            "The ends should lie equally far below and above it.",
            with_ends(lambda mu, reach: (-reach, reach)),
            with_ends(lambda mu, reach: (mu, mu + reach)),
            with_ends(lambda mu, reach: (mu + reach, mu + reach)),
        ),
    ],
)


def placed(
    rng: Generator,
    scale: float,
    below: int,
    inside: int,
    above: int,
    on_low: int = 0,
    on_high: int = 0,
) -> tuple[Array, Array, Array]:
    """Values and their intervals, with so many values in each place."""
    counts = [below, on_low, inside, on_high, above]
    n = sum(counts)
    low = scale * rng.normal(0, 4, n)
    width = scale * rng.uniform(0.3, 3, n)
    high = low + width
    gap = width * rng.uniform(0.05, 0.95, n)
    places = rng.permutation(np.repeat(range(5), counts))
    return np.choose(places, [low - gap, low, low + gap, high, high + gap]), low, high


def clear_of_the_ends(rng: Generator) -> Inputs:
    for most, scale in [(2, 1.0), (4, 1e-3), (8, 1e3), (20, 1.0)]:
        below, more = rng.integers(1, most, 2)
        inside = 3 * most + int(rng.integers(3))
        yield placed(rng, scale, below, inside, above=below + more)
    yield placed(rng, 1.0, below=0, inside=4, above=0)
    yield placed(rng, 1.0, below=2, inside=0, above=1)


def on_the_ends(rng: Generator) -> Inputs:
    yield placed(rng, 1.0, below=1, inside=2, above=1, on_low=1, on_high=2)
    yield placed(rng, 50.0, below=2, inside=7, above=3, on_low=4, on_high=1)


def share_of(is_inside: Function) -> Function:
    """The share of values that pass a wrong `is_inside(y, low, high)`."""
    return lambda y, low, high: np.mean(is_inside(y, low, high))


COVERAGE = Exercise(
    coverage,
    criteria=[
        Criterion("values inside and outside", 3, clear_of_the_ends),
        Criterion("values on an end", 1, on_the_ends),
    ],
    weight=0.25,
    atol=1e-12,
    mistakes=[
        Mistake(
            "ends_left_out",
            "a value exactly on an end is counted as outside. Look at both comparisons.",
            share_of(lambda y, low, high: (low < y) & (y < high)),
            share_of(lambda y, low, high: (low <= y) & (y < high)),
            share_of(lambda y, low, high: (low < y) & (y <= high)),
        ),
        Mistake(
            "one_sided",
            "only one end has any effect. A value can miss on either side: check both comparisons.",
            share_of(lambda y, low, high: y >= low),
            share_of(lambda y, low, high: y > low),
            share_of(lambda y, low, high: y <= low),
            share_of(lambda y, low, high: y <= high),
            share_of(lambda y, low, high: y < high),
            share_of(lambda y, low, high: y >= high),
        ),
        Mistake(
            "either_end",
            "every value counts as inside. "
            "Does it have to pass both comparisons, and do you count only those that do?",
            share_of(lambda y, low, high: (low <= y) | (y <= high)),
        ),
        Mistake(
            "never_inside",
            "no value counts as inside. "
            "Check which way each comparison points, and any use of `//`.",
            share_of(lambda y, low, high: (y <= low) & (high <= y)),
        ),
        Mistake(
            "one_interval",
            "all values are compared with one interval. Each has its own.",
            share_of(lambda y, low, high: (low.min() <= y) & (y <= high.max())),
            share_of(lambda y, low, high: (low[0] <= y) & (y <= high[0])),
            share_of(lambda y, low, high: (low.mean() <= y) & (y <= high.mean())),
        ),
        Mistake(
            "sides_apart",
            "the two comparisons are averaged separately. "
            "Join them for each observation, and average last.",
            lambda y, low, high: np.mean(low <= y) * np.mean(y <= high),
            lambda y, low, high: (np.mean(low <= y) + np.mean(y <= high)) / 2,
        ),
        Mistake(
            "all_or_nothing",
            "your result is only ever 0 or 1. It should say what fraction lies inside.",
            share_of(lambda y, low, high: np.all((low <= y) & (y <= high))),
            share_of(lambda y, low, high: np.any((low <= y) & (y <= high))),
        ),
    ],
)
