"""Week 10's exercises: their inputs, criteria and known mistakes.

The exercises about mixtures of Normals are declared in `mixture_exercises.py`.
"""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from mixture_exercises import CHANCE_OVER, FAIR_NLL, MIXTURE_NLL  # noqa: F401
from numpy import exp, log, log1p, mean
from numpy.random import Generator

from losslab.declare import Array, Criterion, Exercise, Function, Inputs, Mistake
from reference import counts as right
from reference.linear import least_squares

ON_PAPER = (
    "Take the logarithm on paper first, so that products become sums and powers become factors."
)


def counts(rng: Generator, rate: float, n: int) -> Array:
    """Counts of which the first is at least 2, and the second is 0 unless the rate is high."""
    y = rng.poisson(rate * rng.uniform(0.5, 1.5, n)).astype(float)
    y[0] += 2
    if rate <= 10:
        y[1] = 0
    return y


def log_factorial(y: Array) -> Array:
    return np.array([math.lgamma(count + 1) for count in y])


def rates(rng: Generator, cases: Sequence[tuple[int, float]], tiny: bool = False) -> Inputs:
    for n, rate in cases:
        log_rate = log(rate) + rng.uniform(-0.6, 0.6, n)
        if tiny:
            log_rate[0] = -rng.uniform(800, 1000)
        yield counts(rng, rate, n), log_rate


def log_of_padded_rate(y: Array, a: Array, padding: float) -> Any:
    return mean(exp(a) - y * log(exp(a) + padding))


POISSON_LOSS = Exercise(
    right.poisson_loss,
    weight=0.25,
    criteria=[
        Criterion(
            "small counts, zeros included", 2, partial(rates, cases=[(3, 2), (10, 0.4), (40, 6)])
        ),
        Criterion("large counts", 1, partial(rates, cases=[(5, 40), (25, 2000)])),
        Criterion("a very low log-rate", 1, partial(rates, cases=[(4, 3), (12, 1)], tiny=True)),
    ],
    terms={
        "the rate term": lambda y, a: mean(exp(a)),
        "the count term": lambda y, a: -mean(y * a),
    },
    mistakes=[
        Mistake(
            "factorial_kept",
            "your result includes log(y!). This loss leaves it out, as the docstring says.",
            lambda y, a: mean(exp(a) - y * a + log_factorial(y)),
        ),
        Mistake(
            "log_rate_as_rate",
            "`log_rate` is used as the rate. "
            "It is already a logarithm: which term has to undo that?",
            lambda y, a: mean(a - y * log(a)),
            lambda y, a: mean(a - y * a),
            lambda y, a: mean(exp(a) - y * log(a)),
        ),
        Mistake(
            "log_of_exp",
            "a tiny rate rounds to 0 and is then logged. "
            "You were given its logarithm: use that directly.",
            *(partial(log_of_padded_rate, padding=tiny) for tiny in (0, 1e-12, 1e-10, 1e-9, 1e-8)),
        ),
        Mistake(
            "rate_in_both",
            "the count multiplies the rate. In the formula it multiplies the rate's logarithm.",
            lambda y, a: mean(exp(a) - y * exp(a)),
        ),
        Mistake(
            "slope_for_loss",
            "this is rate minus count, which is the slope of the loss. Return the loss itself.",
            lambda y, a: mean(exp(a) - y),
        ),
        Mistake(
            "terms_exchanged",
            "the rate and its logarithm have changed places. Check which one the count multiplies.",
            lambda y, a: mean(a - y * exp(a)),
            lambda y, a: mean(y * exp(a) - a),
        ),
        Mistake(
            "exponent",
            "the exponential does not give the rate. Check its base and what stands inside it.",
            lambda y, a: mean(exp(-a) - y * a),
            lambda y, a: mean(10**a - y * a),
            lambda y, a: mean(exp(a - y * a)),
            lambda y, a: mean(exp(y) - y * a),
        ),
        Mistake(
            "averaged_early",
            "values are averaged before they are combined. Find each observation's cost first.",
            lambda y, a: exp(mean(a)) - mean(y * a),
            lambda y, a: mean(exp(a)) - mean(y) * mean(a),
        ),
    ],
)


def watched_rows(rng: Generator) -> Inputs:
    for n, d in [(3, 1), (4, 2), (5, 5), (9, 3), (20, 1), (40, 4)]:
        x, exposure = rng.normal(0.3, 1, (n, d)), rng.uniform(1.5, 8, n)
        yield x, counts(rng, 4, n), exposure, rng.uniform(-0.5, 0.5, d), rng.uniform(0.2, 1)


def gradient_with(slope: Function) -> list[Function]:
    """Gradients in which each row's slope is `slope(log-rate, count, exposure)`.

    The 1/n is kept, lost for the weights, or lost altogether.
    """

    def gradient(lost: str, x: Array, y: Array, exposure: Array, w: Array, b: float) -> Any:
        slopes = slope(x @ w + b, y, exposure)
        g_w, g_b = x.T @ slopes, np.sum(slopes)
        return g_w if "w" in lost else g_w / len(y), g_b if "b" in lost else g_b / len(y)

    return [partial(gradient, lost) for lost in ("", "w", "wb")]


def per_exposure(x: Array, y: Array, exposure: Array, w: Array, b: float) -> Any:
    g_w, g_b = right.poisson_gradient(x, y, exposure, w, b)
    return g_w / mean(exposure), g_b / mean(exposure)


def averaged_early(x: Array, *rest: Any) -> Any:
    g_b = right.poisson_gradient(x, *rest)[1]
    return mean(x, axis=0) * g_b, g_b


POISSON_GRADIENT = Exercise(
    right.poisson_gradient,
    watched_rows,
    weight=0,
    mistakes=[
        Mistake(
            "exposure_ignored",
            "each count is compared with a rate. What should a row that was watched "
            "twice as long expect?",
            *gradient_with(lambda a, y, exposure: exp(a) - y),
        ),
        Mistake(
            "exposure_misplaced",
            "doubling an exposure does not double your mean. Look again at how it enters step 1.",
            *gradient_with(lambda a, y, exposure: exp(a + exposure) - y),
            *gradient_with(lambda a, y, exposure: exp(a * exposure) - y),
            *gradient_with(lambda a, y, exposure: exp(a) * log(exposure) - y),
            *gradient_with(lambda a, y, exposure: exp(a) / exposure - y),
        ),
        Mistake(
            "rates_compared",
            "you compare rates, so a row that was watched briefly counts as much as a long one. "
            "The slope compares counts.",
            *gradient_with(lambda a, y, exposure: exp(a) - y / exposure),
        ),
        Mistake(
            "log_mean_as_mean",
            "each count is compared with a logarithm. Turn that into a mean first.",
            *gradient_with(lambda a, y, exposure: a + log(exposure) - y),
            *gradient_with(lambda a, y, exposure: a * exposure - y),
        ),
        Mistake(
            "chain_rule_twice",
            "each slope has an extra factor of the mean. Step 2's slope is already "
            "with respect to the log-mean.",
            *gradient_with(lambda a, y, exposure: (exposure * exp(a) - y) * exposure * exp(a)),
        ),
        Mistake(
            "exposure_on_the_count",
            "the exposure multiplies the count too. The count already covers the whole time "
            "watched: which quantity is per unit of exposure?",
            *gradient_with(lambda a, y, exposure: exposure * (exp(a) - y)),
            *gradient_with(lambda a, y, exposure: exp(a) - exposure * y),
            *gradient_with(lambda a, y, exposure: exposure * (exposure * exp(a) - y)),
        ),
        Mistake(
            "slope_in_the_mean",
            "your slopes are with respect to the mean or the rate. The weights reach those "
            "through an exponential, so one link of the chain is left.",
            *gradient_with(lambda a, y, exposure: 1 - y / (exposure * exp(a))),
            *gradient_with(lambda a, y, exposure: exposure - y / exp(a)),
        ),
        Mistake(
            "mean_over_exposure",
            "you divide by the total exposure. The loss is a mean over the rows.",
            per_exposure,
        ),
        Mistake(
            "averaged_early",
            "the slopes are averaged before they meet the features. Each row's slope belongs with "
            "that row's own features.",
            averaged_early,
        ),
    ],
)


def tallies(rng: Generator, cases: Sequence[tuple[int, float, float]]) -> Inputs:
    for n, rate, mu in cases:
        yield counts(rng, rate, n), mu * rng.uniform(0.8, 1.2)


GEOMETRIC_NLL = Exercise(
    right.geometric_nll,
    weight=0.75,
    criteria=[
        Criterion(
            "small counts",
            2,
            partial(tallies, cases=[(3, 2, 3), (9, 0.7, 0.5), (20, 5, 7), (30, 15, 12)]),
        ),
        Criterion(
            "counts in the thousands", 1, partial(tallies, cases=[(4, 3000, 2000), (15, 2000, 0.3)])
        ),
    ],
    mistakes=[
        Mistake(
            "mean_for_sum",
            "your result is an average. The docstring asks for the total.",
            lambda y, mu: right.geometric_nll(y, mu) / len(y),
        ),
        Mistake(
            "log_likelihood",
            "this is the log-likelihood, which is higher for a better fit. "
            "One step of the recipe remains.",
            lambda y, mu: -right.geometric_nll(y, mu),
        ),
        Mistake(
            "powers_computed",
            f"small counts pass, but a power runs out of range for large ones. {ON_PAPER}",
            lambda y, mu: -np.sum(log(mu**y / (1 + mu) ** (y + 1))),
            lambda y, mu: np.sum(log((1 + mu) ** (y + 1)) - log(mu**y)),
            lambda y, mu: -np.sum(log((mu / (1 + mu)) ** y / (1 + mu))),
            lambda y, mu: -log(np.prod(mu**y / (1 + mu) ** (y + 1))),
        ),
        Mistake(
            "never_goes_back",
            "a count of 0 costs nothing in your formula. In step 1, the run also has to end.",
            lambda y, mu: np.sum(y * log1p(mu) - y * log(mu)),
        ),
        Mistake(
            "chances_exchanged",
            "a larger mean makes your runs shorter. In step 3, which of the two chances "
            "should grow with the mean?",
            lambda y, mu: np.sum((y + 1) * log1p(mu) - log(mu)),
        ),
        Mistake(
            "mean_as_chance",
            "`mu` is used as a probability, or as one over a probability. "
            "Solve step 2 for p, and try your formula on the 9/64.",
            lambda y, mu: -np.sum(y * log(mu) + log(1 - mu)),
            lambda y, mu: -np.sum(y * log(1 - 1 / mu) + log(1 / mu)),
        ),
        Mistake(
            "log_of_sum",
            "the logarithm of a sum is off. It cannot be split, and `np.log1p` adds a 1 itself.",
            lambda y, mu: np.sum((y + 1) * (1 + log(mu)) - y * log(mu)),
            lambda y, mu: len(y) * log(mu),
            lambda y, mu: np.sum((y + 1) * log(2 + mu) - y * log(mu)),
        ),
        Mistake(
            "brackets",
            "only part of an exponent multiplies its logarithm. Check your brackets.",
            lambda y, mu: np.sum(y + log1p(mu) - y * log(mu)),
        ),
        Mistake(
            "exponents_exchanged",
            "the two exponents have changed places. Check which belongs to the denominator.",
            lambda y, mu: np.sum(y * log1p(mu) - (y + 1) * log(mu)),
        ),
        Mistake(
            "log_of_ratio",
            "one logarithm is divided by the other. The logarithm of a fraction is a difference.",
            lambda y, mu: np.sum(y * log(mu) / ((y + 1) * log1p(mu))),
            lambda y, mu: -np.sum(y * log(mu) / ((y + 1) * log1p(mu))),
        ),
        Mistake(
            "own_mean",
            "the mean comes from `y`. "
            "Use the `mu` that you are given, which was fitted on other rows.",
            lambda y, mu: right.geometric_nll(y, mean(y)),
        ),
    ],
)


def catches(rng: Generator, cases: Sequence[tuple[int, float]]) -> Inputs:
    """Each set has a catch of several fish, and a catch of none. Small means give one fish too."""
    for n, rate in cases:
        y = counts(rng, rate, n)
        y[1] = 0
        y[2] = 1
        yield y, rate * rng.uniform(0.6, 1.4, n), rng.uniform(0.1, 0.4)


def poisson_costs(y: Array, mu: Array) -> Array:
    return mu - y * log(mu) + log_factorial(y)


def catches_costing(none: Function, some: Function) -> list[Function]:
    """NLLs from the cost of no fish and of some, each given the Poisson's cost and omega.

    There is the total, the mean, and the total with log(y!) dropped.
    """

    def nll(total: Function, complete: bool, y: Array, mu: Array, omega: float) -> Any:
        cost = poisson_costs(y, mu) - (0 if complete else log_factorial(y))
        return total(np.where(y == 0, none(cost, omega), some(cost, omega)))

    return [partial(nll, np.sum, True), partial(nll, mean, True), partial(nll, np.sum, False)]


def with_factorial(term: Function) -> Function:
    """The NLL with `term(count)` where log(y!) belongs, for each catch of some fish."""
    return lambda y, mu, omega: (
        right.catch_nll(y, mu, omega) + np.sum(term(y[y > 0]) - log_factorial(y[y > 0]))
    )


def either_way(cost: Array, omega: float) -> Array:
    return -log(omega + (1 - omega) * exp(-cost))


def by_fishing(cost: Array, omega: float) -> Array:
    return cost - log(1 - omega)


CATCH_NLL = Exercise(
    right.catch_nll,
    weight=1,
    criteria=[
        Criterion("small catches", 3, partial(catches, cases=[(3, 1), (5, 2), (12, 0.6), (30, 3)])),
        Criterion("catches in the thousands", 1, partial(catches, cases=[(4, 2000), (10, 4000)])),
    ],
    mistakes=[
        Mistake(
            "every_zero_is_a_walker",
            "a catch of none costs too much. Is everyone who caught nothing a walker?",
            *catches_costing(lambda cost, omega: -log(omega), by_fishing),
            *catches_costing(lambda cost, omega: -log(omega), lambda cost, omega: cost),
        ),
        Mistake(
            "no_walkers",
            "a catch of none is treated like any other. Who else says 'none'?",
            *catches_costing(by_fishing, by_fishing),
            lambda y, mu, omega: np.sum(poisson_costs(y, mu)),
            *catches_costing(lambda cost, omega: cost, by_fishing),
        ),
        Mistake(
            "fishing_is_certain",
            "your probabilities add up to more than 1. "
            "What has to happen before a visitor's catch is Poisson?",
            *catches_costing(either_way, lambda cost, omega: cost),
            *catches_costing(lambda cost, omega: -log(omega + exp(-cost)), by_fishing),
            *catches_costing(
                lambda cost, omega: -log(omega + exp(-cost)), lambda cost, omega: cost
            ),
        ),
        Mistake(
            "walkers_catch_fish",
            "a catch of several fish costs too little. Could a walker have made it?",
            *catches_costing(either_way, either_way),
        ),
        Mistake(
            "log_of_sum_split",
            "the two ways to catch nothing are combined after their logarithms are taken. "
            "Which adds for alternatives: probabilities or costs?",
            *catches_costing(lambda cost, omega: by_fishing(cost, omega) - log(omega), by_fishing),
            *catches_costing(lambda cost, omega: (1 - omega) * cost - log(omega), by_fishing),
            *catches_costing(lambda cost, omega: cost - log(omega), by_fishing),
            *catches_costing(
                lambda cost, omega: by_fishing(cost, omega) - log(omega), lambda cost, omega: cost
            ),
            *catches_costing(
                lambda cost, omega: (1 - omega) * cost - omega * log(omega), by_fishing
            ),
        ),
        Mistake(
            "omega_reversed",
            "a larger `omega` makes your zeros rarer. Read what it is the probability of.",
            lambda y, mu, omega: right.catch_nll(y, mu, 1 - omega),
        ),
        Mistake(
            "factorial_dropped",
            "catches of 0 and 1 are right, and larger ones cost too little. "
            "A complete NLL drops nothing.",
            lambda y, mu, omega: right.catch_nll(y, mu, omega) - np.sum(log_factorial(y)),
        ),
        Mistake(
            "underflow",
            f"small catches pass, but a probability runs out of range for large ones. {ON_PAPER}",
            catches_costing(either_way, lambda cost, omega: -log((1 - omega) * exp(-cost)))[0],
        ),
        Mistake(
            "chance_of_fishing",
            "the chance of fishing enters a catch of some fish wrongly. Write such a catch's "
            "probability as a product, and then take minus its logarithm.",
            *catches_costing(either_way, lambda cost, omega: (1 - omega) * cost),
            *catches_costing(either_way, lambda cost, omega: cost + log(1 - omega)),
            *catches_costing(either_way, lambda cost, omega: cost - log(omega)),
            *catches_costing(either_way, lambda cost, omega: cost - (1 - omega)),
            *catches_costing(either_way, lambda cost, omega: -cost - log(1 - omega)),
        ),
        Mistake(
            "cost_of_none",
            "a catch of none has the wrong cost. Work out its probability for the lesson's "
            "example, and follow that through to a cost.",
            *catches_costing(lambda cost, omega: -either_way(cost, omega), by_fishing),
            *catches_costing(lambda cost, omega: exp(-either_way(cost, omega)), by_fishing),
            *catches_costing(lambda cost, omega: -exp(-either_way(cost, omega)), by_fishing),
            *catches_costing(lambda cost, omega: either_way(cost, 1 - omega), by_fishing),
            *catches_costing(lambda cost, omega: -log(omega + (1 - omega) * cost), by_fishing),
            *catches_costing(lambda cost, omega: 0, by_fishing),
        ),
        Mistake(
            "mean_thinned",
            "this is one Poisson with a smaller mean, so it has no extra zeros. A visitor either "
            "fishes or does not: follow the two cases apart.",
            lambda y, mu, omega: np.sum(poisson_costs(y, (1 - omega) * mu)),
        ),
        Mistake(
            "factorial_off",
            "the term for y! is off. Check its sign, and what `math.lgamma` takes and returns.",
            with_factorial(lambda y: -log_factorial(y)),
            with_factorial(lambda y: log_factorial(y - 1)),
            with_factorial(log),
            with_factorial(log1p),
        ),
    ],
)


def houses(rng: Generator) -> Inputs:
    for n, d, new in [(4, 1, 2), (6, 2, 3), (10, 1, 10), (15, 3, 1), (30, 2, 7), (60, 4, 5)]:
        x_train, x = rng.normal(2, 1, (n, d)), rng.normal(2, 1, (new, d))
        logs = x_train @ rng.uniform(0.3, 0.8, d) + rng.uniform(2, 9) + rng.normal(0, 0.6, n)
        yield x_train, exp(logs), x


def prices_times(factor: Function) -> Function:
    """Median prices, times `factor(the logarithms' residuals, the training prices)`."""

    def prices(x_train: Array, y_train: Array, x: Array) -> Array:
        w, b = least_squares(x_train, log(y_train))
        r = log(y_train) - (x_train @ w + b)
        return exp(x @ w + b) * factor(r, y_train)

    return prices


def line_through_prices(x_train: Array, y_train: Array, x: Array) -> Array:
    w, b = least_squares(x_train, y_train)
    return x @ w + b


def corrected(price: Function) -> Function:
    """Prices that are `price(the mean of the log-price, its variance)`."""

    def prices(*houses: Array) -> Array:
        centre = log(prices_times(lambda r, y: 1)(*houses))
        return price(centre, 2 * (log(right.expected_prices(*houses)) - centre))

    return prices


def over_spare_rows(x_train: Array, y_train: Array, x: Array) -> Array:
    fitted = x_train.shape[1] + 1
    return prices_times(lambda r, y: exp(r.var(ddof=fitted) / 2))(x_train, y_train, x)


def through_the_origin(x_train: Array, y_train: Array, x: Array) -> Array:
    w = np.linalg.lstsq(x_train, log(y_train), rcond=None)[0]
    return exp(x @ w + mean((log(y_train) - x_train @ w) ** 2) / 2)


EXPECTED_PRICES = Exercise(
    right.expected_prices,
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
