"""Week 10's lab: the mean of a log-Normal price, and an NLL for rounded records."""

from functools import partial
from typing import Any

import numpy as np
from formulas import as_one_bell, log_heights, tail, total_and_mean
from inputs import a_mixture, draws
from numpy import exp, log, mean

from losslab.declare import Array, Criterion, Exercise, Function, Inputs, Mistake
from reference.counts import expected_prices, fair_nll, mixture_nll
from reference.linear import least_squares


def houses(rng: np.random.Generator) -> Inputs:
    """Training houses, their prices, and new houses."""
    for n, d, new in [(4, 1, 2), (6, 2, 3), (10, 1, 10), (15, 3, 1), (30, 2, 7), (60, 4, 5)]:
        x_train, x = rng.normal(2, 1, (n, d)), rng.normal(2, 1, (new, d))
        logs = x_train @ rng.uniform(0.3, 0.8, d) + rng.uniform(2, 9) + rng.normal(0, 0.6, n)
        yield x_train, exp(logs), x


def log_prices_and_residuals(x_train: Array, y_train: Array, x: Array) -> tuple[Array, Array]:
    """The line's log-prices for the new houses, and its residuals on the training houses."""
    w, b = least_squares(x_train, log(y_train))
    return x @ w + b, log(y_train) - (x_train @ w + b)


def prices_times(factor: Function) -> Function:
    """Median prices, times `factor(the logarithms' residuals, the training prices)`."""

    def prices(x_train: Array, y_train: Array, x: Array) -> Array:
        centre, r = log_prices_and_residuals(x_train, y_train, x)
        return exp(centre) * factor(r, y_train)

    return prices


def line_through_prices(x_train: Array, y_train: Array, x: Array) -> Array:
    w, b = least_squares(x_train, y_train)
    return x @ w + b


def corrected(price: Function) -> Function:
    """Prices that are `price(the mean of the log-price, its variance)`."""

    def prices(x_train: Array, y_train: Array, x: Array) -> Array:
        centre, r = log_prices_and_residuals(x_train, y_train, x)
        return price(centre, r.var())

    return prices


def over_spare_rows(x_train: Array, y_train: Array, x: Array) -> Array:
    """The variance is divided by the number of houses less that of fitted parameters."""
    centre, r = log_prices_and_residuals(x_train, y_train, x)
    return exp(centre + r.var(ddof=x_train.shape[1] + 1) / 2)


def through_the_origin(x_train: Array, y_train: Array, x: Array) -> Array:
    w = np.linalg.lstsq(x_train, log(y_train), rcond=None)[0]
    return exp(x @ w + mean((log(y_train) - x_train @ w) ** 2) / 2)


EXPECTED_PRICES = Exercise(
    expected_prices,
    houses,
    weight=0.5,
    mistakes=[
        Mistake(
            "median_for_mean",
            "every price is too low by the same factor. Undoing the logarithm gives the median.",
            prices_times(lambda r, y: 1),
        ),
        Mistake(
            "correction_off",
            "the correction uses the right residuals in the wrong way. "
            "Look again at the lecture's mean of a log-Normal, and at what is in its exponent.",
            prices_times(lambda r, y: exp(r.var())),
            prices_times(lambda r, y: exp(r.std() / 2)),
            prices_times(lambda r, y: exp(r.var() ** 2 / 2)),
            prices_times(lambda r, y: exp(-r.var() / 2)),
            prices_times(lambda r, y: 1 + r.var() / 2),
            prices_times(lambda r, y: exp(r.std())),
            prices_times(lambda r, y: exp(r.var()) / 2),
            prices_times(lambda r, y: exp(r.var(ddof=1))),
            prices_times(lambda r, y: exp(r.std(ddof=1) / 2)),
            prices_times(lambda r, y: exp(np.sum(r**2) / 2)),
            prices_times(lambda r, y: exp(mean(abs(r)) ** 2 / 2)),
            corrected(lambda centre, variance: exp(centre) + variance / 2),
            corrected(lambda centre, variance: exp(centre) + exp(variance / 2)),
            corrected(lambda centre, variance: exp(centre) * variance / 2),
            corrected(lambda centre, variance: exp((centre + variance) / 2)),
        ),
        Mistake(
            "spread_of_targets",
            "the correction uses the spread of all the log-prices, "
            "part of which the features explain. What is sigma the spread of?",
            prices_times(lambda r, y: exp(log(y).var() / 2)),
            prices_times(lambda r, y: exp(log(y).var(ddof=1) / 2)),
            prices_times(lambda r, y: exp(log(y).var())),
            prices_times(lambda r, y: exp(log(y).std() / 2)),
        ),
        Mistake(
            "not_maximum_likelihood",
            "the correction is a little too large on few houses. "
            "What does the maximum-likelihood variance divide by?",
            prices_times(lambda r, y: exp(r.var(ddof=1) / 2)),
            over_spare_rows,
        ),
        Mistake(
            "another_correction",
            "this is a sensible correction that does not assume a bell. "
            "The docstring asks for the log-Normal model's own mean.",
            prices_times(lambda r, y: mean(exp(r))),
            prices_times(lambda r, y: np.sum(y) / np.sum(y / exp(r))),
        ),
        Mistake(
            "no_logarithm",
            "your line goes through the prices themselves. Which quantity is linear in this model?",
            line_through_prices,
        ),
        Mistake(
            "spread_of_predictions",
            "the correction uses the spread of the predictions, or of ratios of prices. Sigma "
            "describes the noise in what?",
            prices_times(lambda r, y: exp(np.var(log(y) - r) / 2)),
            prices_times(lambda r, y: exp(np.var(exp(r)) / 2)),
            corrected(lambda centre, variance: exp(centre + centre.var() / 2)),
        ),
        Mistake(
            "still_logarithms",
            "your results are log-prices. The docstring asks for the units of `y_train`.",
            corrected(lambda centre, variance: centre),
            corrected(lambda centre, variance: centre + variance / 2),
        ),
        Mistake(
            "no_intercept",
            "your line for the log-prices goes through the origin. The model has an intercept too.",
            through_the_origin,
        ),
    ],
)

RECORD_SIZES = [(1, 2), (3, 2), (3, 3), (4, 4), (6, 3), (8, 2)]  # records, and components


def records(rng: np.random.Generator, spike: bool) -> Inputs:
    """Whole minutes, and a mixture. With `spike`, one very narrow bell sits on the first record."""
    for (n, components), scale in zip(RECORD_SIZES, (1.5, 2, 3, 1.2, 4, 2.5), strict=True):
        omega, mu, sigma = a_mixture(rng, components, scale)
        y = np.round(draws(rng, n, mu, sigma))
        if spike:
            omega = np.append(0.8 * omega, 0.2)
            mu, sigma = np.append(mu, y[0]), np.append(sigma, rng.uniform(0.001, 0.01))
        else:
            # One bell about as wide as a minute, so that a height cannot pass for an area.
            omega = np.append(0.6 * omega, 0.4)
            mu = np.append(mu, y[0] + rng.uniform(0.1, 0.2))
            sigma = np.append(sigma, rng.uniform(0.3, 0.4))
        yield y, omega, mu, sigma


def chances(y: Array, mixture: tuple[Array, ...], below: float, above: float) -> Array:
    """For each record, the chance of a wait from so far below it to so far above."""
    omega, mu, sigma = mixture
    over_start = tail((y[:, None] - below - mu) / sigma)
    over_end = tail((y[:, None] + above - mu) / sigma)
    return (over_start - over_end) @ omega


def window(below: float, above: float) -> list[Function]:
    """NLLs in which a record stands for the waits from so far below it to so far above."""
    return total_and_mean(lambda y, *mixture: -np.sum(log(chances(y, mixture, below, above))))


def areas_combined(combine: Function) -> Function:
    """An NLL that is `combine(each bell's area round each record, the weights)`."""

    def nll(y: Array, omega: Array, mu: Array, sigma: Array) -> Any:
        r = y[:, None] - mu
        return combine(tail((r - 0.5) / sigma) - tail((r + 0.5) / sigma), omega)

    return nll


def capped_density(y: Array, omega: Array, mu: Array, sigma: Array) -> Any:
    return -np.sum(log(np.minimum(exp(log_heights(y, mu, sigma)) @ omega, 1)))


def half_in_deviations(y: Array, omega: Array, mu: Array, sigma: Array) -> Any:
    """The window reaches half a standard deviation to each side, and not half a minute."""
    z = (y[:, None] - mu) / sigma
    return -np.sum(log((tail(z - 0.5) - tail(z + 0.5)) @ omega))


def logs_of_tails(y: Array, *mixture: Array) -> Any:
    over_start, over_end = chances(y, mixture, 0.5, np.inf), chances(y, mixture, -0.5, np.inf)
    return -np.sum(log(over_start) - log(over_end))


def logs_of_lower_tails(y: Array, *mixture: Array) -> Any:
    under_end, under_start = chances(y, mixture, np.inf, 0.5), chances(y, mixture, np.inf, -0.5)
    return -np.sum(log(under_end) - log(under_start))


FAIR_NLL = Exercise(
    fair_nll,
    weight=0.75,
    criteria=[
        Criterion("ordinary mixtures", 1, partial(records, spike=False)),
        Criterion("mixtures like the winner", 1, partial(records, spike=True)),
    ],
    mistakes=[
        Mistake(
            "still_a_density",
            "this is still built from a density, which is a height. "
            "Which true waits would have been written down as this record?",
            mixture_nll,
            lambda y, omega, mu, sigma: mixture_nll(y, omega, mu, np.maximum(sigma, 0.5)),
            lambda y, omega, mu, sigma: mixture_nll(y, omega, mu, np.maximum(sigma, 1)),
            lambda y, *mixture: mixture_nll(y + 1 / 60, *mixture),
            lambda y, *mixture: mixture_nll(y, *mixture) / len(y),
            lambda y, *mixture: mixture_nll(y, *mixture) + len(y) * log(60),
            lambda y, *mixture: max(mixture_nll(y, *mixture), 0),
            lambda y, omega, mu, sigma: mixture_nll(y, omega, mu, np.sqrt(sigma**2 + 1 / 12)),
            lambda y, *mixture: mixture_nll(y - 0.5, *mixture) - mixture_nll(y + 0.5, *mixture),
            capped_density,
        ),
        Mistake(
            "window_to_one_side",
            "your true waits all lie to one side of their record. "
            "Rounding to the nearest can go up or down.",
            *window(0, 1),
            *window(1, 0),
        ),
        Mistake(
            "window_width",
            "over all possible records, your probabilities do not add up to 1. "
            "Each true wait must lead to exactly one record.",
            *window(1, 1),
            *window(0.25, 0.25),
            *window(0.05, 0.05),
            *window(1 / 60, 1 / 60),
            *window(1 / 120, 1 / 120),
        ),
        Mistake(
            "one_tail",
            "each record is given the chance of a whole tail. Could every wait in that tail "
            "have led to it?",
            *window(0, np.inf),
            *window(0.5, np.inf),
            *window(np.inf, 0),
            *window(np.inf, 0.5),
        ),
        Mistake(
            "chances_added",
            "the records' chances are added. They are independent, and all of them happened.",
            lambda y, *mixture: -log(np.sum(chances(y, mixture, 0.5, 0.5))),
        ),
        Mistake(
            "weights_forgotten",
            "a rare component counts as much as a common one. Where should `omega` come in?",
            areas_combined(lambda areas, omega: -np.sum(log(areas.sum(axis=1)))),
            areas_combined(lambda areas, omega: -np.sum(log(areas.mean(axis=1)))),
        ),
        Mistake(
            "no_logarithm",
            "the records' chances are right, but they have not become costs. One step of the "
            "recipe remains.",
            areas_combined(lambda areas, omega: -np.sum(areas @ omega)),
            areas_combined(lambda areas, omega: np.sum(areas @ omega)),
            areas_combined(lambda areas, omega: np.prod(areas @ omega)),
        ),
        Mistake(
            "log_of_difference",
            "the logarithm of each tail is taken before they are subtracted. The logarithm of a "
            "difference cannot be split.",
            logs_of_tails,
            logs_of_lower_tails,
        ),
        Mistake(
            "window_in_deviations",
            "your window is narrow for a narrow bell and wide for a wide one. In which units were "
            "the records rounded?",
            half_in_deviations,
        ),
        Mistake(
            "merged_into_one_bell",
            "the areas are those under one bell with the mixture's mean and variance. Does your "
            "`chance_over` pass its check?",
            lambda y, *mixture: fair_nll(y, *as_one_bell(*mixture)),
        ),
    ],
)
