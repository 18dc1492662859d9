"""Week 11's derivations: the lasso for one weight, and a level that drifts."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from losslab.declare import Array, Criterion, Exercise, Function, Inputs, Mistake
from reference.priors import lasso_weight, most_probable_levels


def one_feature(
    rng: np.random.Generator, pulls: list[float]
) -> Iterator[tuple[Array, Array, float]]:
    """Each pull is the MSE's downward slope at w = 0, as a multiple of alpha."""
    for n, pull in zip([3, 4, 6, 9, 20, 40], pulls, strict=True):
        x = rng.normal(1, 1, n) * rng.choice([0.2, 3])
        y = np.sign(pull) * x * rng.uniform(1, 3, n)
        yield x, y, 2 * np.mean(x * y) / pull * rng.uniform(0.99, 1.01)


def every_case(rng: np.random.Generator) -> Inputs:
    """The weight is 0 for pulls from -1 to 1, so some lie just inside and some just outside."""
    yield from one_feature(rng, pulls=[3, -2.5, 0.6, 1.04, -1.04, -0.3])
    yield from one_feature(rng, pulls=[0.96, -0.96, 1.5, -1.5, 20, -8])
    for x, y, alpha in one_feature(rng, pulls=[0.9, -0.9, 1.1, -1.1, 2, -2]):
        yield x, 3 * y / alpha, 3.0  # where alpha // 2 is far from alpha / 2


def one_sided(x: Array, y: Array, alpha: float) -> float:
    return max(lasso_weight(x, y, alpha), 0)


def crosses_zero(x: Array, y: Array, alpha: float, share: float) -> float:
    """The penalty pulls by `share` times alpha, even where that takes the weight past 0."""
    agreement = np.mean(x * y)
    return (agreement - np.sign(agreement) * share * alpha) / np.mean(x**2)


def kept_or_dropped(x: Array, y: Array, alpha: float) -> float:
    if lasso_weight(x, y, alpha) == 0:
        return 0.0
    return lasso_weight(x, y, 0)


def in_three_cases(threshold: float, above: float, below: float) -> Function:
    """The threshold, and the pull towards 0 on each side of it, as multiples of alpha."""

    def weight(x: Array, y: Array, alpha: float) -> float:
        agreement = np.mean(x * y)
        if agreement > threshold * alpha:
            return (agreement - above * alpha) / np.mean(x**2)
        if agreement < -threshold * alpha:
            return (agreement + below * alpha) / np.mean(x**2)
        return 0.0

    return weight


LASSO_WEIGHT = Exercise(
    lasso_weight,
    Criterion("weights of either sign, and zero", 1, every_case),
    mistakes=[
        Mistake(
            "crosses_zero",
            "a strong penalty pushes your weight through 0 and out the other side. "
            "Does each solution lie on the side for which you derived it?",
            partial(crosses_zero, share=0.5),
            partial(crosses_zero, share=1),
        ),
        Mistake(
            "pushed_outwards",
            "on one side at least, the penalty makes your weight larger. Check its sign there.",
            partial(crosses_zero, share=-0.5),
            in_three_cases(threshold=0.5, above=0.5, below=-0.5),
            in_three_cases(threshold=0.5, above=-0.5, below=-0.5),
            in_three_cases(threshold=1, above=1, below=-1),
        ),
        Mistake(
            "condition_disagrees",
            "your weight jumps as alpha grows, where it should slide to 0. "
            "Does each condition say exactly when its own solution has the sign that you assumed?",
            in_three_cases(threshold=1, above=0.5, below=0.5),
            in_three_cases(threshold=0.5, above=1, below=1),
            in_three_cases(threshold=2, above=0.5, below=0.5),
        ),
        Mistake(
            "ridge_for_lasso",
            "your weight is never exactly 0. That is how a squared penalty acts. "
            "What is the slope of |w|, and does it hold a w?",
            lambda x, y, alpha: np.mean(x * y) / (np.mean(x**2) + alpha),
            lambda x, y, alpha: np.mean(x * y) / (np.mean(x**2) + alpha / 2),
        ),
        Mistake(
            "wrong_means",
            "your weight is wrong even with a tiny penalty. The model has no intercept, "
            "and a mean of products is not a product of means: read the bars in step 1 again.",
            lambda x, y, alpha: lasso_weight(x - x.mean(), y, alpha),
            lambda x, y, alpha: lasso_weight(x, np.full(len(y), y.mean()), alpha),
            lambda x, y, alpha: lasso_weight(x, y, alpha) * np.mean(x**2) / x.mean() ** 2,
            lambda x, y, alpha: lasso_weight(x, y, alpha) * np.mean(x**2) / x.var(),
        ),
        Mistake(
            "one_sided",
            "negative weights go wrong. What is the slope of |w| on that side?",
            one_sided,
            lambda x, y, alpha: one_sided(x, y, 2 * alpha),
            lambda x, y, alpha: abs(lasso_weight(x, y, alpha)),
            lambda x, y, alpha: (np.mean(x * y) - alpha / 2) / np.mean(x**2),
        ),
        Mistake(
            "factor_of_two",
            "your penalty acts twice as strongly as it should. Check each 2 in your derivative.",
            lambda x, y, alpha: lasso_weight(x, y, 2 * alpha),
        ),
        Mistake(
            "sum_for_mean",
            "your penalty is n times too weak. Is it set against a sum of squares, or their mean?",
            lambda x, y, alpha: lasso_weight(x, y, alpha / len(y)),
            lambda x, y, alpha: lasso_weight(x, y, 2 * alpha / len(y)),
        ),
        Mistake(
            "assumes_standardised",
            "this is right only for a standardised feature. Follow the mean of x² through step 2.",
            lambda x, y, alpha: lasso_weight(x, y, alpha) * np.mean(x**2),
            lambda x, y, alpha: lasso_weight(x, y, alpha * np.mean(x**2)),
            lambda x, y, alpha: lasso_weight(x, y, 2 * alpha) * np.mean(x**2),
            lambda x, y, alpha: lasso_weight(x, y, 2 * alpha * np.mean(x**2)),
        ),
        Mistake(
            "kept_or_dropped",
            "a weight that survives is not shrunk at all. Is the penalty flat away from 0?",
            kept_or_dropped,
            in_three_cases(threshold=1, above=0, below=0),
        ),
    ],
    weight=0.75,
    atol=1e-12,
)


def readings(rng: np.random.Generator) -> Inputs:
    """Readings and the two spreads. Each case gives the number of days, and the spreads' ratio."""
    for n, ratio in [(2, 1.6), (3, 0.5), (4, 2), (7, 3), (15, 0.4), (40, 6)]:
        sigma_step = rng.uniform(1.3, 3) * rng.choice([0.2, 1])
        sigma = sigma_step * ratio * rng.uniform(0.9, 1.1)
        yield rng.normal(20, 5, n), sigma, sigma_step


def with_a_diagonal(
    y: Array, sigma: float, sigma_step: float, first: int, last: int, middle: int = 2
) -> Array:
    """The equations, if the first, the last and each middle day had so many neighbours."""
    n = len(y)
    neighbours = np.diag([first, *[middle] * (n - 2), last]) - np.eye(n, k=1) - np.eye(n, k=-1)
    return np.linalg.solve(np.eye(n) + (sigma / sigma_step) ** 2 * neighbours, y)


def with_a_table(change: Function) -> Function:
    """The equations, with change(the right table for the prior) in its place."""

    def levels(y: Array, sigma: float, sigma_step: float) -> Array:
        nights = np.diff(np.eye(len(y)), axis=0)
        prior = (sigma / sigma_step) ** 2 * change(nights.T @ nights)
        return np.linalg.solve(np.eye(len(y)) + prior, y)

    return levels


def in_a_ring(table: Array, both_ends: bool) -> Array:
    """The first day's equation holds the last day's level, and with `both_ends` the reverse too."""
    ring = table.copy()
    ring[0, -1] = -1
    if both_ends:
        ring[-1, 0], ring[0, 0], ring[-1, -1] = -1, 2, 2
    return ring


def first_day_after_the_last(table: Array) -> Array:
    """The first day has two neighbours, one of which is the last day."""
    ring = in_a_ring(table, both_ends=False)
    ring[0, 0] += 1
    return ring


def first_day_fixed(table: Array) -> Array:
    fixed = table.copy()
    fixed[0] = 0
    return fixed


def ends_fixed(table: Array) -> Array:
    """The first and the last day's equations have no part from the prior."""
    fixed = table.copy()
    fixed[[0, -1]] = 0
    return fixed


def from_neighbouring_readings(y: Array, sigma: float, sigma_step: float) -> Array:
    beside = (sigma / sigma_step) ** 2 * (np.eye(len(y), k=1) + np.eye(len(y), k=-1))
    return (y + beside @ y) / (1 + beside.sum(axis=1))


def forwards_only(y: Array, sigma: float, sigma_step: float) -> Array:
    share = sigma_step**2 / (sigma**2 + sigma_step**2)
    levels = [y[0]]
    for reading in y[1:]:
        levels.append(share * reading + (1 - share) * levels[-1])
    return np.array(levels)


def towards(y: Array, sigma: float, sigma_step: float, centre: float) -> Array:
    """Each reading is shrunk towards one centre, as if the days had no order."""
    return centre + (y - centre) / (1 + (sigma / sigma_step) ** 2)


MOST_PROBABLE_LEVELS = Exercise(
    most_probable_levels,
    readings,
    mistakes=[
        Mistake(
            "ends_pulled_to_zero",
            "an end of the series is dragged towards 0. In how many changes does that day appear?",
            partial(with_a_diagonal, first=2, last=2),
            partial(with_a_diagonal, first=2, last=1),
            partial(with_a_diagonal, first=1, last=2),
            lambda y, sigma, step: with_a_diagonal(y, step, sigma, first=2, last=2),
            lambda y, sigma, step: with_a_diagonal(y, sigma**0.5, step**0.5, first=2, last=2),
        ),
        Mistake(
            "constant_not_kept",
            "readings that are all equal do not come back as they are. "
            "What should a row's coefficients add up to? Check their signs and the right side.",
            partial(with_a_diagonal, first=1, last=1, middle=1),
            with_a_table(abs),
            with_a_table(np.tril),
            with_a_table(np.triu),
            lambda y, sigma, step: most_probable_levels(y, sigma, step) * sigma**2,
            lambda y, sigma, step: most_probable_levels(y, sigma, step) / sigma**2,
            lambda y, sigma, step: most_probable_levels(y, sigma, step) / step**2,
        ),
        Mistake(
            "days_in_a_ring",
            "the first day is tied to the last. Which column is `i - 1` when `i` is 0?",
            with_a_table(partial(in_a_ring, both_ends=True)),
            with_a_table(partial(in_a_ring, both_ends=False)),
            with_a_table(first_day_after_the_last),
        ),
        Mistake(
            "ends_fixed",
            "an end's level is just its reading. Even with no prior of its own, "
            "that level appears in one night's change.",
            with_a_table(ends_fixed),
            with_a_table(first_day_fixed),
        ),
        Mistake(
            "prior_repels",
            "your prior pushes neighbouring levels apart. Check the sign of its derivative.",
            with_a_table(np.negative),
        ),
        Mistake(
            "factor_of_two",
            "your prior's strength is off by a factor of 2. Do both terms have their half?",
            with_a_table(lambda table: 2 * table),
            with_a_table(lambda table: table / 2),
        ),
        Mistake(
            "readings_for_levels",
            "each level leans on its neighbours' readings. Between what are the nightly changes?",
            from_neighbouring_readings,
        ),
        Mistake(
            "spreads_not_squared",
            "the shape is right, but not the strength. How does a spread enter a Normal's NLL?",
            lambda y, sigma, sigma_step: most_probable_levels(y, sigma**0.5, sigma_step**0.5),
        ),
        Mistake(
            "spreads_exchanged",
            "noisier readings make your levels follow them more closely. "
            "Check which spread belongs to which term.",
            lambda y, sigma, sigma_step: most_probable_levels(y, sigma_step, sigma),
            lambda y, sigma, sigma_step: most_probable_levels(y, sigma_step**0.5, sigma**0.5),
        ),
        Mistake(
            "mean_against_sum",
            "the strength of your prior changes with the number of days. "
            "If you divide one term by n, what must happen to the other?",
            lambda y, sigma, step: most_probable_levels(y, sigma * len(y) ** 0.5, step),
            lambda y, sigma, step: most_probable_levels(y, sigma / len(y) ** 0.5, step),
        ),
        Mistake(
            "forwards_only",
            "your levels ignore the days after them. Which terms of the sum hold a day's level?",
            forwards_only,
        ),
        Mistake(
            "levels_shrunk",
            "every level is pulled towards one value. What is this prior a belief about?",
            partial(towards, centre=0),
            lambda y, sigma, sigma_step: towards(y, sigma, sigma_step, centre=y.mean()),
        ),
    ],
    weight=1,
)
