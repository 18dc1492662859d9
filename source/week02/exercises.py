"""Week 2's exercises: their inputs, criteria and known mistakes.

The core of the tutorial is declared here. The derivations and the bug are in `derivations.py`,
and the lab is in `lab.py`.
"""

import numpy as np
from derivations import COMBINE_READINGS, ESTIMATE_FLOW, SHARED_SIGMA
from inputs import skewed
from lab import BATCH_STANDARD_ERROR, MOST_LIKELY_MEAN, STANDARD_ERRORS_OFF
from numpy.random import Generator
from slips import (
    DENSITIES_ADDED,
    DENSITY_SLIPS,
    FIXED_COUNT,
    HALF_LOG_2PI,
    LOG_SLIPS,
    LOGS_MULTIPLIED,
    density,
    finishing,
    followed_by,
    log_density,
    of_densities,
    of_log_densities,
    of_squared_term,
)

from losslab.declare import Array, Criterion, Draw, Exercise, Function, Inputs, Mistake
from reference.losses import gaussian_nll
from reference.normal import estimate_mu, estimate_sigma, likelihood, normal_logpdf, normal_pdf

ROOT_2PI = np.sqrt(2 * np.pi)


def bell(rng: Generator, n: int, scale: float) -> tuple[Array, float, float]:
    """Values on both sides of a mean that is not their own average."""
    mu = scale * rng.uniform(1, 3) * rng.choice([-1, 1])
    sigma = scale * rng.uniform(0.8, 1.2)
    z = rng.uniform(0.2, 2.4, n) * (-1.0) ** np.arange(n)
    return mu + sigma * z, float(mu), float(sigma)


def bells(*sizes_and_scales: tuple[int, float]) -> Draw:
    return lambda rng: [bell(rng, n, scale) for n, scale in sizes_and_scales]


def unit_bells(rng: Generator) -> Inputs:
    for n in (3, 4, 6):
        y, mu, _ = bell(rng, n, 1.0)
        yield y, mu, 1.0


NORMAL_PDF = Exercise(
    normal_pdf,
    criteria=[
        Criterion("narrow and wide bells", 3, bells((3, 2.0), (5, 0.4), (8, 30.0), (12, 0.01))),
        Criterion("any centre, with sigma = 1", 1, unit_bells),
    ],
    weight=0.25,
    mistakes=[
        *followed_by(np.exp, DENSITY_SLIPS),
        Mistake(
            "as_probability",
            "your result is capped at 1, or adds up to 1. A density is no probability: "
            "leave it as it comes.",
            of_densities(lambda p: np.minimum(p, 1)),
            of_densities(lambda p: p / p.sum()),
        ),
        Mistake(
            "no_exponential",
            "your result is negative, and a density never is. Is the exponential missing?",
            of_squared_term(lambda q, sigma: -q / (sigma * ROOT_2PI)),
        ),
        Mistake(
            "exp_misplaced",
            "the exponential covers too much or too little. "
            "Check where it closes, and how it is joined on.",
            lambda y, mu, sigma: np.exp(-((y - mu) ** 2)) / (2 * sigma**3 * ROOT_2PI),
            of_squared_term(lambda q, sigma: np.exp(-q / (sigma * ROOT_2PI))),
            of_squared_term(lambda q, sigma: 1 / (sigma * ROOT_2PI) + np.exp(-q)),
            of_squared_term(lambda q, sigma: (sigma * ROOT_2PI) ** q),
        ),
    ],
)


def negated_sum(values: Array) -> float:
    return -np.sum(values)


LIKELIHOOD = Exercise(
    likelihood,
    criteria=[
        Criterion("a few observations", 1, bells((3, 2.0), (2, 0.5), (5, 6.0), (4, 0.1))),
        Criterion("dozens of observations", 1, bells((24, 3.0), (30, 0.02), (36, 50.0))),
    ],
    weight=0.25,
    mistakes=[
        Mistake(
            "densities_added",
            DENSITIES_ADDED,
            of_densities(np.sum),
            of_densities(np.mean),
            of_densities(lambda p: 1 + p.sum()),
        ),
        Mistake(
            "always_zero",
            "your result is always 0. What does your running product start from?",
            lambda y, mu, sigma: 0.0,
        ),
        Mistake(
            "log_scale",
            "your result is built from logarithms. Those come next: "
            "this function returns the likelihood itself.",
            of_log_densities(np.sum),
            of_log_densities(negated_sum),
            of_log_densities(np.prod),
        ),
        Mistake(
            "one_density",
            "your result is the size of one density. "
            "Every observation should bring a whole factor of its own.",
            of_densities(np.max),
            of_log_densities(lambda logs: np.exp(logs.mean())),
            lambda y, mu, sigma: density(y.mean(), mu, sigma),
        ),
        Mistake(
            "front_once",
            "the factor before the exponential appears once. "
            "How many densities bring one with them?",
            of_squared_term(lambda q, sigma: np.exp(-q.sum()) / (sigma * ROOT_2PI)),
        ),
        *followed_by(lambda logs: np.exp(logs.sum()), DENSITY_SLIPS),
    ],
)


def per_point(rng: Generator) -> Inputs:
    """An array for both mu and sigma, and then for only one of them."""
    for n, scale, shared in [(4, 3.0, "sigma"), (7, 0.05, "mu")]:
        y, mu, sigma = bell(rng, n, scale)
        mus = mu + rng.normal(0, scale / 2, n)
        sigmas = sigma * rng.uniform(0.6, 2, n)
        yield y, mus, sigmas
        yield (y, mus, sigma) if shared == "sigma" else (y, mu, sigmas)


def far_tails(rng: Generator) -> Inputs:
    for n, scale, z in [(5, 2.0, 60), (8, 0.1, -300)]:
        y, mu, sigma = bell(rng, n, scale)
        y[2] = mu + z * sigma * rng.uniform(1, 1.2)
        yield y, mu, sigma


SHARED = Criterion(
    "one mu and one sigma", 2, bells((3, 2.0), (2, 0.5), (5, 6.0), (9, 0.02), (12, 300.0))
)
PER_POINT = Criterion("a mu or a sigma for each point", 1, per_point)
TERMS = {
    "the term with 2 pi": lambda y, mu, sigma: np.full(len(y), -HALF_LOG_2PI),
    "the term with the log of sigma": lambda y, mu, sigma: np.full(len(y), -np.log(sigma)),
    "the squared term": of_squared_term(lambda q, sigma: -q),
}

NORMAL_LOGPDF = Exercise(
    normal_logpdf,
    criteria=[SHARED, PER_POINT, Criterion("far out in a tail", 1, far_tails)],
    weight=0.25,
    atol=1e-9,
    terms=TERMS,
    mistakes=LOG_SLIPS,
)


def long_or_far(rng: Generator) -> Inputs:
    return [bell(rng, 2000, 40.0), bell(rng, 2500, 0.01), *far_tails(rng)]


def log_of_product(floor: float) -> Function:
    return of_densities(lambda p: -np.log(p.prod() + floor))


def log_of_sigmas_product(q: Array, sigma: Array) -> float:
    return np.sum(HALF_LOG_2PI + q) + np.log(np.prod(np.full(len(q), sigma)))


def log_front(sigma: Array | float) -> Array:
    """What an observation adds to the NLL apart from its squared term."""
    return HALF_LOG_2PI + np.log(sigma)


def sigma_outside_the_sum(y: Array, mu: Array, sigma: Array) -> Array:
    return len(y) * log_front(sigma) + np.sum((y - mu) ** 2) / (2 * sigma**2)


def square_of_total_z(y: Array, mu: Array, sigma: Array) -> float:
    return np.sum(np.full(len(y), log_front(sigma))) + 0.5 * np.sum((y - mu) / sigma) ** 2


def square_of_total_distance(y: Array, mu: Array, sigma: Array) -> Array:
    return len(y) * log_front(sigma) + np.sum(y - mu) ** 2 / (2 * sigma**2)


GAUSSIAN_NLL = Exercise(
    gaussian_nll,
    criteria=[SHARED, PER_POINT, Criterion("thousands of points, and far tails", 1, long_or_far)],
    weight=0.25,
    atol=1e-9,
    terms={name: finishing(negated_sum, term) for name, term in TERMS.items()},
    mistakes=[
        *followed_by(negated_sum, LOG_SLIPS),
        Mistake(
            "log_of_product",
            "it breaks down as the observations grow in number. A product or a power runs out of "
            "range before you take its logarithm, and adding a small number cannot mend that. "
            "Turn it into a sum first.",
            *(log_of_product(floor) for floor in (0, 1e-10, 1e-12, 1e-300)),
            of_squared_term(log_of_sigmas_product),
        ),
        Mistake(
            "mean_for_sum",
            "your result is an average over the observations. "
            "The NLL of a data set is their total.",
            of_log_densities(lambda logs: -logs.mean()),
        ),
        Mistake(
            "mean_without_constant",
            "there are two slips: "
            "it averages where it should add, and it drops the term with 2 pi.",
            of_log_densities(lambda logs: -logs.mean() - HALF_LOG_2PI),
        ),
        Mistake(
            "forced_positive",
            "each term is forced to be positive. "
            "Where a density exceeds 1, its term should be negative.",
            of_log_densities(lambda logs: np.abs(logs).sum()),
        ),
        Mistake(
            "every_pair",
            "when `mu` or `sigma` is an array, each observation meets all its entries. "
            "It has one of its own.",
            lambda y, mu, sigma: -log_density(y[:, None], mu, sigma).sum(axis=0).squeeze(),
            lambda y, mu, sigma: -log_density(y[:, None], mu, sigma).sum(),
        ),
        Mistake(
            "log_likelihood",
            "your result has the wrong sign: it is the log-likelihood. "
            "A better fit should score lower.",
            of_log_densities(np.sum),
        ),
        Mistake(
            "log_sigma_once",
            "when `sigma` is one number, its logarithm is counted once. "
            "Every observation pays that term.",
            of_squared_term(lambda q, sigma: np.sum(HALF_LOG_2PI + q) + np.sum(np.log(sigma))),
            of_squared_term(lambda q, sigma: np.sum(log_front(sigma)) + q.sum()),
        ),
        Mistake(
            "shared_sigma_only",
            "it works when `sigma` is one number, and not when it is an array. "
            "Use numpy's functions, work out each observation's whole term, and add them up last.",
            of_squared_term(lambda q, sigma: len(q) * log_front(sigma) + q.sum()),
            of_squared_term(lambda q, sigma: len(q) * log_front(float(np.prod(sigma))) + q.sum()),
            of_squared_term(lambda q, sigma: len(q) * float(log_front(sigma)) + q.sum()),
            of_squared_term(lambda q, sigma: len(q) * np.sum(log_front(sigma)) + q.sum()),
            sigma_outside_the_sum,
        ),
        Mistake(
            "sum_then_square",
            "the distances are added before they are squared, so that they cancel. "
            "Square each one first.",
            square_of_total_z,
            square_of_total_distance,
        ),
        Mistake("densities_added", DENSITIES_ADDED, of_densities(lambda p: -np.log(p.sum()))),
        Mistake(
            "logs_multiplied",
            LOGS_MULTIPLIED,
            of_log_densities(lambda logs: -logs.prod()),
            of_log_densities(lambda logs: np.prod(-logs)),
        ),
        Mistake(
            "no_logarithm",
            "it combines densities, and takes no logarithm. Start from the log-density.",
            of_densities(negated_sum),
            of_densities(lambda p: -p.prod()),
        ),
    ],
)


def readings(*sizes_and_scales: tuple[int, float]) -> Draw:
    return lambda rng: [(skewed(rng, n, scale),) for n, scale in sizes_and_scales]


READINGS = [
    Criterion("a few readings", 1, readings((3, 2.0), (4, 30.0), (7, 0.5))),
    Criterion("many readings, in any units", 1, readings((20, 1e-3), (65, 5.0), (200, 1e4))),
]

ESTIMATE_MU = Exercise(
    estimate_mu,
    criteria=READINGS,
    weight=0.25,
    mistakes=[
        Mistake(
            "median",
            "you return the middle reading. Which centre makes the deviations add up to 0?",
            np.median,
        ),
        Mistake(
            "extremes_only",
            "only the extreme readings count in your result. In the formula every reading counts.",
            np.max,
            lambda y: (y.max() + y.min()) / 2,
        ),
        Mistake(
            "signs_dropped",
            "negative readings lose their sign. Keep it.",
            lambda y: np.abs(y).mean(),
        ),
        Mistake(
            "spread_for_centre",
            "you return a spread. This function estimates the centre.",
            np.std,
            np.var,
        ),
        Mistake("fixed_count", FIXED_COUNT, lambda y: y.sum() / 5),
    ],
)


def spread_around(centre: float, y: Array) -> float:
    return np.sqrt(np.mean((y - centre) ** 2))


ESTIMATE_SIGMA = Exercise(
    estimate_sigma,
    criteria=READINGS,
    weight=0.25,
    atol=1e-8,  # so that what rounding leaves of cancelled deviations is recognised as 0
    mistakes=[
        Mistake(
            "variance",
            "your result is a variance, in squared units. "
            "Which last step brings back the units of `y`?",
            np.var,
            lambda y: y.var(ddof=1),
        ),
        Mistake(
            "not_centred",
            "the deviations are not measured from the estimate of mu. "
            "Check what you subtract, and when.",
            lambda y: spread_around(0, y),
            lambda y: spread_around(np.median(y), y),
        ),
        Mistake(
            "absolute_deviation",
            "you average plain distances from the centre. Square first, and take the root last.",
            lambda y: np.abs(y - y.mean()).mean(),
            lambda y: np.sqrt(np.abs(y - y.mean()).mean()),
        ),
        Mistake(
            "root_brackets",
            "your result is half the variance. "
            "Python reads `v ** 1 / 2` as a power of 1, and then divides.",
            lambda y: y.var() / 2,
        ),
        Mistake(
            "fixed_centre",
            "the deviations are measured from the centre of the five shots. Estimate it from `y`.",
            lambda y: spread_around(2, y),
        ),
        Mistake("fixed_count", FIXED_COUNT, lambda y: y.std() * np.sqrt(len(y) / 5)),
        Mistake(
            "deviations_cancel",
            "your result is about 0, since deviations from the mean cancel. "
            "Square each before you add.",
            lambda y: 0.0,
        ),
    ],
)

# All of them, in the lesson's order.
EXERCISES = [
    NORMAL_PDF,
    LIKELIHOOD,
    NORMAL_LOGPDF,
    GAUSSIAN_NLL,
    ESTIMATE_MU,
    ESTIMATE_SIGMA,
    COMBINE_READINGS,
    ESTIMATE_FLOW,
    SHARED_SIGMA,
    STANDARD_ERRORS_OFF,
    MOST_LIKELY_MEAN,
    BATCH_STANDARD_ERROR,
]
