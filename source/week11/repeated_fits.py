"""Week 11's exercises on repeated fits: the bootstrap's bug, and bias and variance."""

from functools import partial

import numpy as np
from inputs import a_table

from losslab.declare import Array, Exercise, Function, Inputs, Mistake
from reference.priors import bias_and_variance, bootstrap_errors, ridge_fit


def resampled(rng: np.random.Generator) -> Inputs:
    """A table, a strength, and the row numbers of each resample."""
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


def refitted(data: Function, summary: Function = lambda w: np.std(w, axis=0, ddof=1)) -> Function:
    """Errors from a fit to data(x, y, rows) for each resample, and a summary of their weights."""

    def errors(x: Array, y: Array, alpha: float, resamples: Array) -> Array:
        return summary(np.array([ridge_fit(*data(x, y, rows), alpha)[0] for rows in resamples]))

    return errors


def as_drawn(x: Array, y: Array, rows: Array) -> tuple[Array, Array]:
    return x[rows], y[rows]


def without_repeats(x: Array, y: Array, rows: Array) -> tuple[Array, Array]:
    return as_drawn(x, y, np.unique(rows))


def times_counts(x: Array, y: Array, rows: Array, power: float) -> tuple[Array, Array]:
    """Each row is multiplied by this power of the number of times that it was drawn."""
    factors = np.bincount(rows, minlength=len(y)) ** power
    return x * factors[:, None], y * factors


def around_the_full_fit(x: Array, y: Array, alpha: float, resamples: Array) -> Array:
    misses = refitted(as_drawn, np.asarray)(x, y, alpha, resamples) - ridge_fit(x, y, alpha)[0]
    return np.sqrt(np.sum(misses**2, axis=0) / (len(resamples) - 1))


def over_root_m(weights: Array) -> Array:
    """The standard error of the resamples' average weight."""
    return np.std(weights, axis=0, ddof=1) / np.sqrt(len(weights))


BOOTSTRAP_ERRORS = Exercise(
    bootstrap_errors,
    resampled,
    mistakes=[
        Mistake(
            "error_of_the_average",
            "your errors shrink as resamples are added. Does more resampling bring more evidence?",
            refitted(as_drawn, over_root_m),
            refitted(without_repeats, over_root_m),
        ),
        Mistake(
            "pairs_broken",
            "the features are resampled without their targets. What makes up one observation?",
            refitted(lambda x, y, rows: (x[rows], y)),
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
            refitted(partial(times_counts, power=1)),
            refitted(partial(times_counts, power=0.5)),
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


def repeated_fits(rng: np.random.Generator) -> Inputs:
    """The predictions of several fits, which are all biased towards 0, and the truth."""
    for repeats, n in [(2, 3), (3, 2), (4, 4), (6, 9), (20, 5), (30, 12)]:
        truth = rng.normal(5, 4, n)
        yield rng.normal(0.6 * truth, rng.uniform(0.5, 3, n), (repeats, n)), truth


def whole_error_as_bias(predictions: Array, truth: Array) -> tuple[float, float]:
    squared_bias, variance = bias_and_variance(predictions, truth)
    return squared_bias + variance, variance


def variance_around_truth(predictions: Array, truth: Array) -> tuple[float, float]:
    squared_bias, variance = bias_and_variance(predictions, truth)
    return squared_bias, squared_bias + variance


def variance_along(predictions: Array, truth: Array, axis: int | None) -> tuple[float, float]:
    squared_bias, _ = bias_and_variance(predictions, truth)
    return squared_bias, np.mean(np.var(predictions, axis=axis))


def with_parts(bias: Function | None = None, variance: Function | None = None) -> Function:
    """The two parts, with one or both worked out wrongly from the table of misses."""

    def parts(predictions: Array, truth: Array) -> tuple[float, float]:
        first, second = bias_and_variance(predictions, truth)
        if bias:
            first = bias(predictions - truth)
        if variance:
            second = variance(predictions - truth)
        return first, second

    return parts


BIAS_AND_VARIANCE = Exercise(
    bias_and_variance,
    repeated_fits,
    mistakes=[
        Mistake(
            "biases_cancel",
            "too high at one input cancels too low at another. Square before you average inputs.",
            with_parts(lambda misses: misses.mean() ** 2),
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
            partial(variance_along, axis=1),
            partial(variance_along, axis=None),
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
