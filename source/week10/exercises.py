"""Week 10's exercises. The Poisson loss and its gradient are declared here."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from derivations import CATCH_NLL, GEOMETRIC_NLL
from formulas import log_factorial
from inputs import counts
from lab import EXPECTED_PRICES, FAIR_NLL
from mixtures import MIXTURE_NLL
from numpy import exp, log, mean
from tails import CHANCE_OVER

from losslab.declare import Array, Criterion, Exercise, Function, Inputs, Mistake
from reference.counts import poisson_gradient, poisson_loss


def rates(
    rng: np.random.Generator, cases: Sequence[tuple[int, float]], tiny: bool = False
) -> Inputs:
    """Counts and log-rates. Each case is n and a usual rate. With `tiny`, one rate underflows."""
    for n, rate in cases:
        log_rate = log(rate) + rng.uniform(-0.6, 0.6, n)
        if tiny:
            log_rate[0] = -rng.uniform(800, 1000)
        yield counts(rng, rate, n), log_rate


def log_of_padded_rate(y: Array, a: Array, padding: float) -> Any:
    return mean(exp(a) - y * log(exp(a) + padding))


POISSON_LOSS = Exercise(
    poisson_loss,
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


def watched_rows(rng: np.random.Generator) -> Inputs:
    """Features, counts, exposures, weights and an intercept."""
    for n, d in [(3, 1), (4, 2), (5, 5), (9, 3), (20, 1), (40, 4)]:
        x, exposure = rng.normal(0.3, 1, (n, d)), rng.uniform(1.5, 8, n)
        yield x, counts(rng, 4, n), exposure, rng.uniform(-0.5, 0.5, d), rng.uniform(0.2, 1)


def gradient_with(slope: Function) -> list[Function]:
    """Gradients in which each row's slope is `slope(log-rate, count, exposure)`.

    The 1/n is kept, lost for the weights, or lost altogether.
    """

    def of_total(x: Array, y: Array, exposure: Array, w: Array, b: float) -> Any:
        slopes = slope(x @ w + b, y, exposure)
        return x.T @ slopes, np.sum(slopes)

    def of_mean(x: Array, *rest: Any) -> Any:
        g_w, g_b = of_total(x, *rest)
        return g_w / len(x), g_b / len(x)

    def of_total_for_weights(x: Array, *rest: Any) -> Any:
        g_w, g_b = of_total(x, *rest)
        return g_w, g_b / len(x)

    return [of_mean, of_total_for_weights, of_total]


def per_exposure(x: Array, y: Array, exposure: Array, w: Array, b: float) -> Any:
    g_w, g_b = poisson_gradient(x, y, exposure, w, b)
    return g_w / mean(exposure), g_b / mean(exposure)


def averaged_early(x: Array, *rest: Any) -> Any:
    g_b = poisson_gradient(x, *rest)[1]
    return mean(x, axis=0) * g_b, g_b


POISSON_GRADIENT = Exercise(
    poisson_gradient,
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

# All of them, in the lesson's order.
EXERCISES = [
    POISSON_LOSS,
    MIXTURE_NLL,
    GEOMETRIC_NLL,
    CATCH_NLL,
    CHANCE_OVER,
    POISSON_GRADIENT,
    EXPECTED_PRICES,
    FAIR_NLL,
]
