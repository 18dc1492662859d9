"""Week 3's exercises: their inputs, criteria and known mistakes.

The core of the tutorial is declared here. The derivations and the bug are in `derivations.py`,
and the lab is in `lab.py`.
"""

from functools import partial

import numpy as np
from derivations import BEST_BLEND, LINGERING_FIT, SHIFT_RMSE
from inputs import predictions
from lab import LARGEST_MISS_SHARE, MOST_LIKELY_MODEL, RMSE_PER_TARGET, SCALED_MSE
from numpy.random import Generator
from slips import IN_SQUARED_UNITS, IN_THE_MEAN_SQUARE, of_residuals, under_root

from losslab.declare import Criterion, Draw, Exercise, Function, Inputs, Mistake
from reference.losses import mse, rmse
from reference.squared_error import nll_from_mse, residuals, variance_estimate


def too_low(rng: Generator) -> Inputs:
    for n in (5, 30):
        y = rng.normal(20, 5, n)
        yield y, y - rng.uniform(0.5, 4, n)


def cancelling(rng: Generator) -> Inputs:
    """Multiples of 1/64, so that the residuals add up to exactly 0 however they are summed."""
    for n in (6, 30):
        y, half = rng.integers(200, 900, n) / 64, rng.integers(20, 300, n // 2) / 64
        yield y, y - rng.permutation(np.concatenate([half, -half]))


RESIDUALS = Exercise(
    residuals,
    criteria=[
        Criterion("misses in both directions", 2, predictions(1, -1)),
        Criterion("predictions too low", 1, too_low),
    ],
    weight=0.25,
    mistakes=[
        of_residuals(
            "prediction_minus_truth",
            "every sign is the wrong way round. A prediction that is too low "
            "should give a positive residual. Which value is taken from which?",
            lambda r: -r,
        ),
        of_residuals(
            "sign_dropped",
            "your residuals all have one sign, so too high and too low look alike. "
            "Keep the direction of each miss.",
            abs,
            lambda r: -abs(r),
            lambda r: np.maximum(r, 0),
        ),
        of_residuals(
            "squared_early",
            "your residuals are squared. That step belongs to the loss: here each miss "
            "keeps its sign and its units.",
            np.square,
            lambda r: r**2 / 2,
            lambda r: r**2 / len(r),
        ),
        of_residuals(
            "extra_reduction",
            "you return one number for all the misses. Nothing is combined yet: "
            "return one entry for each observation.",
            np.mean,
            np.sum,
            lambda r: -r.mean(),
            lambda r: -r.sum(),
            lambda r: abs(r).mean(),
            lambda r: (r**2).mean(),
            lambda r: (r**2).sum(),
        ),
        of_residuals(
            "recentred",
            "your residuals always average 0, which hides a model that is too high or too low "
            "throughout. Leave them as they come.",
            lambda r: r - r.mean(),
            lambda r: (r - r.mean()) / r.std(),
        ),
        Mistake(
            "against_a_mean",
            "a mean has taken the place of one of the arrays. Compare each observation with "
            "its own prediction.",
            lambda y, y_hat: y - y.mean(),
            lambda y, y_hat: y - y_hat.mean(),
            lambda y, y_hat: y_hat - y.mean(),
        ),
        Mistake(
            "relative_error",
            "your result is a ratio, so it has lost the units of y. A residual is a plain "
            "difference.",
            lambda y, y_hat: (y - y_hat) / y,
            lambda y, y_hat: (y - y_hat) / y_hat,
            lambda y, y_hat: y / y_hat,
            lambda y, y_hat: 100 * (y - y_hat) / y,
            lambda y, y_hat: (y - y_hat) / np.std(y - y_hat),
            lambda y, y_hat: (y - y_hat) / y.std(),
        ),
        Mistake(
            "added",
            "a perfect prediction would not give 0. Look at the operator between the two arrays.",
            np.add,
            np.multiply,
        ),
        Mistake(
            "squared_separately",
            "the values are changed before they are compared. Compare them as they are.",
            lambda y, y_hat: y**2 - y_hat**2,
            lambda y, y_hat: abs(y) - abs(y_hat),
        ),
    ],
)

ONE_NUMBER = [
    Criterion("any misses, in any units", 3, predictions(1, -1)),
    Criterion("misses that cancel on average", 1, cancelling),
]

MSE = Exercise(
    mse,
    criteria=ONE_NUMBER,
    weight=0.5,
    mistakes=IN_SQUARED_UNITS,
)

RMSE = Exercise(
    rmse,
    criteria=ONE_NUMBER,
    weight=0.25,
    mistakes=[
        *map(under_root, IN_THE_MEAN_SQUARE),
        of_residuals(
            "root_missing",
            "your result is in the units of y squared. Which step brings back the units of "
            "y? If you wrote it as a power, put brackets around the whole exponent.",
            lambda r: (r**2).mean(),
            lambda r: (r**2).mean() / 2,
            lambda r: (r**2).sum(),
        ),
        of_residuals(
            "root_before_mean",
            "your result is the average size of a miss, which is the MAE. A root taken "
            "before the average just undoes each square. Check the order of the steps.",
            lambda r: abs(r).mean(),
        ),
        of_residuals(
            "count_outside_root",
            "your result shrinks as the data grow, as if you divided by n outside the "
            "root. The whole average belongs inside it, once.",
            lambda r: np.linalg.norm(r) / len(r),
        ),
        of_residuals(
            "squared_not_rooted",
            "you square the MSE, which takes it further from the units of y. Which "
            "step undoes a square?",
            lambda r: (r**2).mean() ** 2,
        ),
        of_residuals(
            "root_on_count_only",
            "the root reaches the count and misses the squares. Put brackets around "
            "the whole average.",
            lambda r: (r**2).sum() / len(r) ** 0.5,
        ),
        Mistake(
            "summarised_apart",
            "you summarise each array and then compare the summaries, so the pairs are lost. "
            "Start from the miss of each prediction.",
            lambda y, y_hat: np.mean(y**2) ** 0.5 - np.mean(y_hat**2) ** 0.5,
            lambda y, y_hat: abs(np.mean(y**2) ** 0.5 - np.mean(y_hat**2) ** 0.5),
            lambda y, y_hat: y.std() - y_hat.std(),
        ),
        of_residuals(
            "signed_mean",
            "positive and negative misses cancel in your result. Each has to be squared "
            "before they are combined.",
            np.mean,
            lambda r: -r.mean(),
        ),
    ],
)

VARIANCE_ESTIMATE = Exercise(
    variance_estimate,
    criteria=ONE_NUMBER,
    weight=0.25,
    mistakes=[
        *IN_SQUARED_UNITS,
        of_residuals(
            "squared_again",
            "your result is in the units of y to the fourth power. The MSE is already in "
            "the units of a variance. Look for a square too many.",
            lambda r: (r**2).mean() ** 2,
        ),
        of_residuals(
            "variance_of_squares",
            "you measure how much the squared or unsigned misses vary. The estimate "
            "depends on how large they are. See the lecture's step for an unknown variance.",
            lambda r: np.var(r**2),
            lambda r: np.var(abs(r)),
        ),
    ],
)


def summaries(sizes: tuple[int, ...], sigmas: tuple[float, ...], spread: float = 0.2) -> Draw:
    """An MSE, a count and a sigma that is within the share `spread` of each of `sigmas`."""

    def draw(rng: Generator) -> Inputs:
        for n, typical in zip(sizes, sigmas, strict=True):
            sigma = typical * rng.uniform(1 - spread, 1 + spread)
            yield sigma**2 * rng.uniform(1.3, 4), n, sigma

    return draw


def constant_term(mse: float, n: int, sigma: float) -> float:
    return n * np.log(2 * np.pi) / 2


def scale_term(mse: float, n: int, sigma: float) -> float:
    return n * np.log(sigma)


def misfit_term(mse: float, n: int, sigma: float) -> float:
    return n * mse / sigma**2 / 2


TERMS: dict[str, Function] = {
    "the constant term": constant_term,
    "the scale term": scale_term,
    "the misfit term": misfit_term,
}


def in_place_of(term: Function, name: str, hint: str, *pieces: Function) -> Mistake:
    """A mistake that gets one term of the NLL wrong and the other two right."""
    others = [other for other in TERMS.values() if other is not term]

    def nll(piece: Function, *args: float) -> float:
        return piece(*args) + sum(other(*args) for other in others)

    return Mistake(name, hint, *(partial(nll, piece) for piece in pieces))


def with_logs_to(base: float) -> Function:
    def nll(mse: float, n: int, sigma: float) -> float:
        return nll_from_mse(0, n, sigma) / np.log(base) + misfit_term(mse, n, sigma)

    return nll


def log_of_the_product(mse: float, n: int, sigma: float) -> float:
    likelihood = (2 * np.pi * sigma**2) ** (-n / 2) * np.exp(-misfit_term(mse, n, sigma))
    return -np.log(likelihood)


NLL_FROM_MSE = Exercise(
    nll_from_mse,
    criteria=[
        Criterion(
            "any sigma", 2, summaries((3, 5, 12, 20, 40, 66), (2.0, 0.5, 7.0, 3.0, 0.02, 30.0))
        ),
        Criterion("sigma equal to 1", 1, summaries((4, 25), (1.0, 1.0), spread=0)),
        Criterion("thousands of observations", 1, summaries((2000, 5000), (400.0, 0.01))),
    ],
    weight=0.25,
    terms=TERMS,
    mistakes=[
        Mistake(
            "mean_not_total",
            "your result is the NLL of one average observation. The docstring asks for the "
            "total over all of them.",
            lambda mse, n, sigma: nll_from_mse(mse, 1, sigma),
        ),
        Mistake(
            "counted_twice",
            "your result is n times too large. Is every term multiplied by the count twice?",
            lambda mse, n, sigma: n * nll_from_mse(mse, n, sigma),
        ),
        Mistake(
            "sigma_as_variance",
            "you treat `sigma` as a variance, and it is a standard deviation. Check each "
            "place where it appears.",
            lambda mse, n, sigma: nll_from_mse(mse, n, sigma**0.5),
        ),
        Mistake(
            "variance_as_sigma",
            "`sigma` is squared once too often, in the log and in the fraction. Check each "
            "place where it appears.",
            lambda mse, n, sigma: nll_from_mse(mse, n, sigma**2),
        ),
        Mistake(
            "sigma_estimated",
            "your result does not depend on the `sigma` that is given. Use it as it is, even "
            "when another value would fit better.",
            lambda mse, n, sigma: nll_from_mse(mse, n, mse**0.5),
            lambda mse, n, sigma: nll_from_mse(mse, n, 1.0),
        ),
        Mistake(
            "log_base",
            "your logarithms seem to be to base 10 or 2. Every log here is the natural one.",
            with_logs_to(10),
            with_logs_to(2),
        ),
        Mistake(
            "logs_counted_once",
            "the two log terms are counted once, and every observation brings its own. "
            "Check what the count multiplies.",
            lambda mse, n, sigma: nll_from_mse(n * mse, 1, sigma),
        ),
        Mistake(
            "product_out_of_range",
            "it works on short data and breaks on thousands of observations. A power of "
            "n or an exponential runs out of range, so simplify the log on paper first.",
            lambda mse, n, sigma: -np.log(np.exp(-nll_from_mse(mse, n, sigma))),
            log_of_the_product,
        ),
        in_place_of(
            misfit_term,
            "mse_as_sum",
            "the misfit term is n times too small. `mse_value` is an average, "
            "and the NLL holds the sum of the squares.",
            lambda mse, n, sigma: misfit_term(mse, 1, sigma),
        ),
        in_place_of(
            misfit_term,
            "count_divides",
            "the misfit term is divided by the count. What turns an average back into a sum?",
            lambda mse, n, sigma: misfit_term(mse, 1, sigma) / n,
        ),
        in_place_of(
            misfit_term,
            "mse_squared",
            "`mse_value` is squared or rooted in your misfit term. It is already "
            "a mean of squares, so use it as it is.",
            lambda mse, n, sigma: misfit_term(mse**2, n, sigma),
            lambda mse, n, sigma: misfit_term(mse**0.5, n, sigma),
        ),
        in_place_of(
            misfit_term,
            "denominator_brackets",
            "your misfit term grows with `sigma`, and it should shrink. "
            "Python works from left to right, so put brackets around the whole denominator.",
            lambda mse, n, sigma: n * mse / 2 * sigma**2,
        ),
        in_place_of(
            misfit_term,
            "sigma_not_squared",
            "your misfit term has units left over. The MSE is in squared "
            "units, so check the power of `sigma` beneath it.",
            lambda mse, n, sigma: n * mse / (2 * sigma),
            lambda mse, n, sigma: n * mse / sigma,
            lambda mse, n, sigma: n * mse / (4 * sigma),
            lambda mse, n, sigma: n * mse / 2,
        ),
        in_place_of(
            constant_term,
            "constant_counted_once",
            "the constant term is counted once, and every "
            "observation brings its own. Check what the count multiplies.",
            lambda mse, n, sigma: constant_term(mse, 1, sigma),
        ),
        in_place_of(
            constant_term,
            "count_floored",
            "it is right for an even count and wrong for an odd one. `//` throws away the half.",
            lambda mse, n, sigma: constant_term(mse, n - n % 2, sigma),
        ),
        in_place_of(
            constant_term,
            "pi_rounded",
            "your constant term is very slightly off, as if pi were typed with a "
            "few digits. numpy has it in full.",
            lambda mse, n, sigma: n * np.log(2 * 3.14) / 2,
            lambda mse, n, sigma: n * np.log(2 * 3.141) / 2,
            lambda mse, n, sigma: n * np.log(2 * 3.142) / 2,
        ),
        in_place_of(
            scale_term,
            "scale_counted_once",
            "the scale term is counted once, and every observation brings "
            "its own. Check what the count multiplies.",
            lambda mse, n, sigma: np.log(sigma),
        ),
        in_place_of(
            scale_term,
            "log_missing",
            "your scale term grows too fast with `sigma`, or the wrong thing is "
            "inside its log. Check the brackets there.",
            lambda mse, n, sigma: n * sigma,
            lambda mse, n, sigma: n * sigma**2 / 2,
            lambda mse, n, sigma: np.log(n * sigma),
            lambda mse, n, sigma: n * np.log(sigma) ** 2 / 2,
        ),
    ],
)

# All of them, in the lesson's order.
EXERCISES = [
    RESIDUALS,
    MSE,
    RMSE,
    VARIANCE_ESTIMATE,
    NLL_FROM_MSE,
    BEST_BLEND,
    LINGERING_FIT,
    SHIFT_RMSE,
    LARGEST_MISS_SHARE,
    RMSE_PER_TARGET,
    SCALED_MSE,
    MOST_LIKELY_MODEL,
]
