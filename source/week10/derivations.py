"""Week 10's derivations: counts that come in runs, and counts with too many zeros."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from formulas import log_factorial, total_and_mean
from inputs import counts
from numpy import exp, log, log1p, mean

from losslab.declare import Array, Criterion, Exercise, Function, Inputs, Mistake
from reference.counts import catch_nll, geometric_nll

ON_PAPER = (
    "Take the logarithm on paper first, so that products become sums and powers become factors."
)


def tallies(rng: np.random.Generator, cases: Sequence[tuple[int, float, float]]) -> Inputs:
    """Counts and a mean. Each case is n, the counts' usual size, and about what the mean is."""
    for n, rate, mu in cases:
        yield counts(rng, rate, n), mu * rng.uniform(0.8, 1.2)


GEOMETRIC_NLL = Exercise(
    geometric_nll,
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
            lambda y, mu: geometric_nll(y, mu) / len(y),
        ),
        Mistake(
            "log_likelihood",
            "this is the log-likelihood, which is higher for a better fit. "
            "One step of the recipe remains.",
            lambda y, mu: -geometric_nll(y, mu),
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
            lambda y, mu: geometric_nll(y, mean(y)),
        ),
    ],
)


def catches(rng: np.random.Generator, cases: Sequence[tuple[int, float]]) -> Inputs:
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

    def total(y: Array, mu: Array, omega: float) -> Any:
        cost = poisson_costs(y, mu)
        return np.sum(np.where(y == 0, none(cost, omega), some(cost, omega)))

    def without_factorial(y: Array, mu: Array, omega: float) -> Any:
        cost = poisson_costs(y, mu) - log_factorial(y)
        return np.sum(np.where(y == 0, none(cost, omega), some(cost, omega)))

    return [*total_and_mean(total), without_factorial]


def with_factorial(term: Function) -> Function:
    """The NLL with `term(count)` where log(y!) belongs, for each catch of some fish."""

    def nll(y: Array, mu: Array, omega: float) -> Any:
        caught = y[y > 0]
        return catch_nll(y, mu, omega) + np.sum(term(caught) - log_factorial(caught))

    return nll


def either_way(cost: Array, omega: float) -> Array:
    """The right cost of no fish: from a walker, or from an angler with no luck."""
    return -log(omega + (1 - omega) * exp(-cost))


def by_fishing(cost: Array, omega: float) -> Array:
    """The right cost of some fish."""
    return cost - log(1 - omega)


def as_poisson(cost: Array, omega: float) -> Array:
    """The cost of a catch if everyone fished."""
    return cost


def through_probabilities(y: Array, mu: Array, omega: float) -> Any:
    by_angler = (1 - omega) * exp(-poisson_costs(y, mu))
    return -np.sum(log(by_angler + omega * (y == 0)))


CATCH_NLL = Exercise(
    catch_nll,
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
            *catches_costing(lambda cost, omega: -log(omega), as_poisson),
        ),
        Mistake(
            "no_walkers",
            "a catch of none is treated like any other. Who else says 'none'?",
            *catches_costing(by_fishing, by_fishing),
            lambda y, mu, omega: np.sum(poisson_costs(y, mu)),
            *catches_costing(as_poisson, by_fishing),
        ),
        Mistake(
            "fishing_is_certain",
            "your probabilities add up to more than 1. "
            "What has to happen before a visitor's catch is Poisson?",
            *catches_costing(either_way, as_poisson),
            *catches_costing(lambda cost, omega: -log(omega + exp(-cost)), by_fishing),
            *catches_costing(lambda cost, omega: -log(omega + exp(-cost)), as_poisson),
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
            *catches_costing(lambda cost, omega: by_fishing(cost, omega) - log(omega), as_poisson),
            *catches_costing(
                lambda cost, omega: (1 - omega) * cost - omega * log(omega), by_fishing
            ),
        ),
        Mistake(
            "omega_reversed",
            "a larger `omega` makes your zeros rarer. Read what it is the probability of.",
            lambda y, mu, omega: catch_nll(y, mu, 1 - omega),
        ),
        Mistake(
            "factorial_dropped",
            "catches of 0 and 1 are right, and larger ones cost too little. "
            "A complete NLL drops nothing.",
            lambda y, mu, omega: catch_nll(y, mu, omega) - np.sum(log_factorial(y)),
        ),
        Mistake(
            "underflow",
            f"small catches pass, but a probability runs out of range for large ones. {ON_PAPER}",
            through_probabilities,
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
