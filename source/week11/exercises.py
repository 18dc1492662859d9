"""Week 11's exercises: their inputs and known mistakes. The lab's are in house_lab.py."""

from functools import partial

import numpy as np
from house_lab import PRICE_LIST  # noqa: F401

from losslab.declare import Array, Criterion, Exercise, Function, Inputs, Mistake
from reference.priors import (
    bias_and_variance,
    bootstrap_errors,
    lasso_weight,
    most_probable_levels,
    posterior,
    ridge_fit,
)


def candidates(rng: np.random.Generator) -> Inputs:
    for count, scale in [(2, 0.5), (3, 0.1), (4, 20), (7, 1e-3), (12, 1e-30), (50, 1)]:
        prior = rng.uniform(0.1, 1, count)
        yield prior / prior.sum(), scale * rng.uniform(0.05, 1, count)


POSTERIOR = Exercise(
    posterior,
    candidates,
    [
        Mistake(
            "not_normalised",
            "your probabilities do not add up to 1. What stands under the line in Bayes' rule?",
            lambda prior, likelihood: prior * likelihood,
            lambda prior, likelihood: prior * likelihood / likelihood.sum(),
            lambda prior, likelihood: prior * likelihood / (prior @ likelihood / len(prior)),
            lambda prior, likelihood: prior * likelihood / np.max(prior * likelihood),
            lambda prior, likelihood: prior * likelihood / np.sum(prior + likelihood),
            lambda prior, likelihood: likelihood / (prior @ likelihood),
        ),
        Mistake(
            "prior_ignored",
            "a rare candidate does as well as a common one. Where does the prior come in?",
            lambda prior, likelihood: likelihood / likelihood.sum(),
        ),
        Mistake(
            "added",
            "the prior and the likelihood are added. How do you find the chance of two things?",
            lambda prior, likelihood: (prior + likelihood) / np.sum(prior + likelihood),
        ),
        Mistake(
            "one_number",
            "you return one number, where every candidate needs a probability of its own.",
            lambda prior, likelihood: prior @ likelihood,
            lambda prior, likelihood: np.argmax(prior * likelihood),
            lambda prior, likelihood: np.max(prior * likelihood) / (prior @ likelihood),
        ),
    ],
    weight=0.25,
)


def a_table(rng: np.random.Generator, n: int, d: int) -> tuple[Array, Array]:
    """Columns that are neither centred nor of one scale, and a target far from zero."""
    x = rng.normal(2, 1, (n, d)) * rng.uniform(0.5, 3, d)
    return x, x @ rng.uniform(0.5, 2, d) + rng.normal(10, 2, n)


def ridge_problems(rng: np.random.Generator) -> Inputs:
    for n, d in [(4, 1), (5, 2), (6, 9), (9, 3), (20, 5), (50, 4)]:
        yield *a_table(rng, n, d), rng.uniform(0.2, 0.8) * rng.choice([1, 6])


def intercept_penalised(x: Array, y: Array, alpha: float) -> tuple[Array, float]:
    design = np.column_stack([x, np.ones(len(y))])
    penalty = len(y) * alpha * np.eye(design.shape[1])
    theta = np.linalg.solve(design.T @ design + penalty, design.T @ y)
    return theta[:-1], theta[-1]


def solved(
    centre: Function = lambda x: x.mean(axis=0),
    sums: tuple[bool, bool] = (False, False),
    intercept: Function = lambda x, y, w: np.mean(y - x @ w),
) -> Function:
    """A ridge fit with other steps. `sums` says whether each side of the equations lacks 1/n."""

    def fit(x: Array, y: Array, alpha: float) -> tuple[Array, float]:
        left, right = (1 if is_sum else len(y) for is_sum in sums)
        centred = x - centre(x)
        table = centred.T @ centred / left + alpha * np.eye(x.shape[1])
        w = np.linalg.solve(table, centred.T @ y / right)
        return w, intercept(x, y, w)

    return fit


MEANS_OR_SUMS = [(False, False), (True, True)]


def standardised_inside(x: Array, y: Array, alpha: float, undone: bool) -> tuple[Array, float]:
    w, b = ridge_fit(x / x.std(axis=0), y, alpha)
    return (w / x.std(axis=0) if undone else w), b


def equations_apart(x: Array, y: Array, alpha: float) -> tuple[Array, float]:
    w = (x - x.mean(axis=0)).T @ y / len(y) / (x.var(axis=0) + alpha)
    return w, np.mean(y - x @ w)


def penalty_everywhere(x: Array, y: Array, alpha: float) -> tuple[Array, float]:
    centred = x - x.mean(axis=0)
    w = np.linalg.solve(centred.T @ centred / len(y) + alpha, centred.T @ y / len(y))
    return w, np.mean(y - x @ w)


RIDGE_FIT = Exercise(
    ridge_fit,
    ridge_problems,
    [
        Mistake(
            "sum_for_mean",
            "your penalty is n times too weak. Is it set against a sum of squares, or their mean?",
            lambda x, y, alpha: ridge_fit(x, y, alpha / len(y)),
        ),
        Mistake(
            "intercept_penalised",
            "the intercept is pulled towards 0 as well. It has no prior: see step 1.",
            intercept_penalised,
        ),
        Mistake(
            "not_centred",
            "your weights are those of a line through the origin. Which table does step 2 use?",
            *(solved(np.zeros_like, sums) for sums in MEANS_OR_SUMS),
            solved(np.zeros_like, intercept=lambda x, y, w: y.mean()),
        ),
        Mistake(
            "wrong_centre",
            "your centred columns do not add up to 0. Each loses its own mean: check the axis.",
            *(solved(np.mean, sums) for sums in MEANS_OR_SUMS),
            *(solved(lambda x: x.mean(axis=1)[:, None], sums) for sums in MEANS_OR_SUMS),
        ),
        Mistake(
            "one_side_averaged",
            "even a tiny penalty would leave your weights off by a factor of n. "
            "Compare the two sides of step 4.",
            solved(sums=(True, False)),
            solved(sums=(False, True)),
        ),
        Mistake(
            "standardised",
            "your penalty acts on the weights of rescaled features. Does step 2 change a scale?",
            partial(standardised_inside, undone=True),
            partial(standardised_inside, undone=False),
        ),
        Mistake(
            "equations_apart",
            "you are right for one feature only. Each equation holds all the weights, "
            "so can they be solved one at a time?",
            equations_apart,
        ),
        Mistake(
            "intercept_of_centred",
            "the weights are right, but the intercept suits centred features only. See step 1.",
            lambda x, y, alpha: (ridge_fit(x, y, alpha)[0], y.mean()),
        ),
        Mistake(
            "residuals_off_centre",
            "your residuals do not average to 0, as step 1 says they must. Check the intercept.",
            solved(sums=(True, True), intercept=lambda x, y, w: y.mean()),
            solved(intercept=lambda x, y, w: y.mean() + x.mean(axis=0) @ w),
            solved(intercept=lambda x, y, w: y.mean() - x.mean() * w.sum()),
            solved(intercept=lambda x, y, w: 0.0),
        ),
        Mistake(
            "penalty_everywhere",
            "alpha is added to every entry of the table. In equation j, which weight does it meet?",
            penalty_everywhere,
        ),
    ],
    weight=0.5,
    atol=1e-9,
)


def repeated_fits(rng: np.random.Generator) -> Inputs:
    for repeats, n in [(2, 3), (3, 2), (4, 4), (6, 9), (20, 5), (30, 12)]:
        truth = rng.normal(5, 4, n)
        yield rng.normal(0.6 * truth, rng.uniform(0.5, 3, n), (repeats, n)), truth


def biases_cancel(predictions: Array, truth: Array) -> tuple[float, float]:
    return np.mean(predictions - truth) ** 2, bias_and_variance(predictions, truth)[1]


def whole_error_as_bias(predictions: Array, truth: Array) -> tuple[float, float]:
    squared_bias, variance = bias_and_variance(predictions, truth)
    return squared_bias + variance, variance


def variance_around_truth(predictions: Array, truth: Array) -> tuple[float, float]:
    squared_bias, variance = bias_and_variance(predictions, truth)
    return squared_bias, squared_bias + variance


def variance_along(axis: int | None, predictions: Array, truth: Array) -> tuple[float, float]:
    return bias_and_variance(predictions, truth)[0], np.mean(np.var(predictions, axis=axis))


def with_parts(bias: Function | None = None, variance: Function | None = None) -> Function:
    """The two parts, with one or both worked out wrongly from the table of misses."""

    def parts(predictions: Array, truth: Array) -> tuple[float, float]:
        right, misses = bias_and_variance(predictions, truth), predictions - truth
        return bias(misses) if bias else right[0], variance(misses) if variance else right[1]

    return parts


BIAS_AND_VARIANCE = Exercise(
    bias_and_variance,
    repeated_fits,
    [
        Mistake(
            "biases_cancel",
            "too high at one input cancels too low at another. Square before you average inputs.",
            biases_cancel,
            with_parts(lambda misses: misses.mean() ** 2, np.var),
            with_parts(lambda misses: np.mean(misses.mean(axis=1) ** 2)),
        ),
        Mistake(
            "whole_error",
            "one of your parts is the whole error. Where does the average fit come into each?",
            whole_error_as_bias,
            variance_around_truth,
        ),
        Mistake(
            "variance_across_inputs",
            "identical fits would still have a variance. Along which axis do the fits differ?",
            partial(variance_along, 1),
            partial(variance_along, None),
            with_parts(variance=np.var),
            lambda fits, truth: (bias_and_variance(fits, truth)[0], fits.mean(axis=0).var()),
            lambda fits, truth: (np.mean((fits - truth) ** 2), fits.var()),
        ),
        Mistake(
            "not_squared",
            "a part is in the units of y. Both should be in its square, so that they can be added.",
            with_parts(np.mean),
            with_parts(lambda misses: abs(misses.mean(axis=0)).mean()),
            with_parts(variance=lambda misses: misses.std(axis=0).mean()),
        ),
        Mistake(
            "averaged_too_soon",
            "one of your averages over the inputs comes too soon. Finish each part at each input.",
            with_parts(lambda misses: abs(misses.mean(axis=0)).mean() ** 2),
            with_parts(variance=lambda misses: misses.std(axis=0).mean() ** 2),
            with_parts(variance=lambda misses: misses.mean(axis=1).var()),
        ),
        Mistake(
            "wrong_divisor",
            "your variance has the wrong divisor. It is a plain mean, over fits and over inputs.",
            with_parts(variance=lambda misses: misses.var(axis=0, ddof=1).mean()),
            with_parts(variance=lambda misses: misses.var(axis=0).sum()),
        ),
    ],
    weight=0,
)


def one_feature(pulls: list[float], rng: np.random.Generator) -> Inputs:
    """Each pull is the MSE's downward slope at w = 0, as a multiple of alpha."""
    for n, pull in zip([3, 4, 6, 9, 20, 40], pulls, strict=True):
        x = rng.normal(1, 1, n) * rng.choice([0.2, 3])
        y = np.sign(pull) * x * rng.uniform(1, 3, n)
        yield x, y, 2 * np.mean(x * y) / pull * rng.uniform(0.99, 1.01)


def every_case(rng: np.random.Generator) -> Inputs:
    yield from one_feature([3, -2.5, 0.6, 1.04, -1.04, -0.3], rng)
    yield from one_feature([0.96, -0.96, 1.5, -1.5, 20, -8], rng)


def one_sided(x: Array, y: Array, alpha: float) -> float:
    return max(lasso_weight(x, y, alpha), 0)


def crosses_zero(share: float, x: Array, y: Array, alpha: float) -> float:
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
        if abs(agreement) <= threshold * alpha:
            return 0.0
        return (agreement + alpha * (-above if agreement > 0 else below)) / np.mean(x**2)

    return weight


LASSO_WEIGHT = Exercise(
    lasso_weight,
    Criterion("weights of either sign, and zero", 1, every_case),
    [
        Mistake(
            "crosses_zero",
            "a strong penalty pushes your weight through 0 and out the other side. "
            "Does each solution lie on the side for which you derived it?",
            partial(crosses_zero, 0.5),
            partial(crosses_zero, 1),
        ),
        Mistake(
            "pushed_outwards",
            "on one side at least, the penalty makes your weight larger. Check its sign there.",
            partial(crosses_zero, -0.5),
            in_three_cases(0.5, 0.5, -0.5),
            in_three_cases(0.5, -0.5, -0.5),
            in_three_cases(1, 1, -1),
        ),
        Mistake(
            "condition_disagrees",
            "your weight jumps as alpha grows, where it should slide to 0. "
            "Does each condition say exactly when its own solution has the sign that you assumed?",
            *(in_three_cases(*shares) for shares in [(1, 0.5, 0.5), (0.5, 1, 1), (2, 0.5, 0.5)]),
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
            in_three_cases(1, 0, 0),
        ),
    ],
    weight=0.75,
    atol=1e-12,
)


def readings(rng: np.random.Generator) -> Inputs:
    for n, ratio in [(2, 1.6), (3, 0.5), (4, 2), (7, 3), (15, 0.4), (40, 6)]:
        sigma_step = rng.uniform(1.3, 3) * rng.choice([0.2, 1])
        sigma = sigma_step * ratio * rng.uniform(0.9, 1.1)
        yield rng.normal(20, 5, n), sigma, sigma_step


def with_a_diagonal(
    first: int, last: int, y: Array, sigma: float, sigma_step: float, middle: int = 2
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
    ring = table.copy()
    ring[0, -1] = -1
    if both_ends:
        ring[-1, 0], ring[0, 0], ring[-1, -1] = -1, 2, 2
    return ring


def ends_fixed(table: Array) -> Array:
    return np.vstack([0 * table[:1], table[1:-1], 0 * table[-1:]])


def from_neighbouring_readings(y: Array, sigma: float, sigma_step: float) -> Array:
    beside = (sigma / sigma_step) ** 2 * (np.eye(len(y), k=1) + np.eye(len(y), k=-1))
    return (y + beside @ y) / (1 + beside.sum(axis=1))


def forwards_only(y: Array, sigma: float, sigma_step: float) -> Array:
    share = sigma_step**2 / (sigma**2 + sigma_step**2)
    levels = [y[0]]
    for reading in y[1:]:
        levels.append(share * reading + (1 - share) * levels[-1])
    return np.array(levels)


def towards(centre: float, y: Array, sigma: float, sigma_step: float) -> Array:
    return centre + (y - centre) / (1 + (sigma / sigma_step) ** 2)


MOST_PROBABLE_LEVELS = Exercise(
    most_probable_levels,
    readings,
    [
        Mistake(
            "ends_pulled_to_zero",
            "an end of the series is dragged towards 0. In how many changes does that day appear?",
            partial(with_a_diagonal, 2, 2),
            partial(with_a_diagonal, 2, 1),
            partial(with_a_diagonal, 1, 2),
            lambda y, sigma, step: with_a_diagonal(2, 2, y, step, sigma),
            lambda y, sigma, step: with_a_diagonal(2, 2, y, sigma**0.5, step**0.5),
        ),
        Mistake(
            "constant_not_kept",
            "readings that are all equal do not come back as they are. "
            "What should a row's coefficients add up to? Check their signs and the right side.",
            partial(with_a_diagonal, 1, 1, middle=1),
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
            with_a_table(lambda table: in_a_ring(table, False) + np.diag(np.eye(len(table))[0])),
        ),
        Mistake(
            "ends_fixed",
            "an end's level is just its reading. Even with no prior of its own, "
            "that level appears in one night's change.",
            with_a_table(ends_fixed),
            with_a_table(lambda table: np.vstack([0 * table[:1], table[1:]])),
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
            partial(towards, 0),
            lambda y, sigma, sigma_step: towards(y.mean(), y, sigma, sigma_step),
        ),
    ],
    weight=1,
)


def resampled(rng: np.random.Generator) -> Inputs:
    for n, d, repeats in [(6, 1, 3), (7, 2, 4), (9, 3, 5), (12, 2, 8), (20, 4, 6), (30, 3, 12)]:
        yield *a_table(rng, n, d), rng.uniform(0.2, 0.8), rng.integers(n, size=(repeats, n))


def each_row_once(x: Array, y: Array, alpha: float, resamples: Array) -> Array:
    """A mask forgets how often a row was drawn, so the fits vary too little."""
    weights = np.zeros((len(resamples), x.shape[1]))
    for m, rows in enumerate(resamples):
        drawn = np.zeros(len(y), dtype=bool)
        drawn[rows] = True
        weights[m], _ = ridge_fit(x[drawn], y[drawn], alpha)
    return np.std(weights, axis=0, ddof=1)


def error_of_the_average(x: Array, y: Array, alpha: float, resamples: Array) -> Array:
    return bootstrap_errors(x, y, alpha, resamples) / np.sqrt(len(resamples))


def pairs_broken(x: Array, y: Array, alpha: float, resamples: Array) -> Array:
    return np.std([ridge_fit(x[rows], y, alpha)[0] for rows in resamples], axis=0, ddof=1)


def refitted(data: Function, summary: Function = lambda w: np.std(w, axis=0, ddof=1)) -> Function:
    """Errors from a fit to data(x, y, rows) for each resample, and a summary of their weights."""

    def errors(x: Array, y: Array, alpha: float, resamples: Array) -> Array:
        return summary(np.array([ridge_fit(*data(x, y, rows), alpha)[0] for rows in resamples]))

    return errors


def as_drawn(x: Array, y: Array, rows: Array) -> tuple[Array, Array]:
    return x[rows], y[rows]


def without_repeats(x: Array, y: Array, rows: Array) -> tuple[Array, Array]:
    return as_drawn(x, y, np.unique(rows))


def times_counts(power: float, x: Array, y: Array, rows: Array) -> tuple[Array, Array]:
    factors = np.bincount(rows, minlength=len(y)) ** power
    return x * factors[:, None], y * factors


def around_the_full_fit(x: Array, y: Array, alpha: float, resamples: Array) -> Array:
    misses = refitted(as_drawn, np.asarray)(x, y, alpha, resamples) - ridge_fit(x, y, alpha)[0]
    return np.sqrt(np.sum(misses**2, axis=0) / (len(resamples) - 1))


def over_root_m(weights: Array) -> Array:
    return np.std(weights, axis=0, ddof=1) / np.sqrt(len(weights))


BOOTSTRAP_ERRORS = Exercise(
    bootstrap_errors,
    resampled,
    [
        Mistake(
            "error_of_the_average",
            "your errors shrink as resamples are added. Does more resampling bring more evidence?",
            error_of_the_average,
            refitted(without_repeats, over_root_m),
        ),
        Mistake(
            "pairs_broken",
            "the features are resampled without their targets. What makes up one observation?",
            pairs_broken,
        ),
        Mistake(
            "targets_alone",
            "the targets are resampled without their features. What makes up one observation?",
            refitted(lambda x, y, rows: (x, y[rows])),
        ),
        Mistake(
            "rows_multiplied",
            "a row that is drawn twice becomes one row with larger values. "
            "Is that the same data as two copies of it?",
            refitted(partial(times_counts, 1)),
            refitted(partial(times_counts, 0.5)),
        ),
        Mistake(
            "same_rows_refitted",
            "you have changed the last line, and the fault is in the fits. "
            "How many rows does each of them see, and how many should it?",
            refitted(without_repeats, partial(np.std, axis=0)),
            refitted(without_repeats, partial(np.var, axis=0, ddof=1)),
            refitted(without_repeats, lambda w: np.std(w, axis=0, ddof=1) * np.sqrt(len(w))),
        ),
        Mistake(
            "wrong_summary",
            "the fits are right, and their spread is not. Measure each weight from its own mean "
            "over the resamples, and read the docstring for the divisor.",
            refitted(as_drawn, partial(np.std, axis=0)),
            refitted(as_drawn, partial(np.std, axis=1, ddof=1)),
            around_the_full_fit,
        ),
        Mistake(
            "divided_by_root_n",
            "your errors are too small by the root of the number of rows. "
            "Each fit has used n rows already, so what is the spread of the fits?",
            lambda x, y, alpha, rows: bootstrap_errors(x, y, alpha, rows) / np.sqrt(len(y)),
            lambda x, y, alpha, rows: each_row_once(x, y, alpha, rows) / np.sqrt(len(y)),
        ),
    ],
    weight=0.5,
    bug=each_row_once,
)
