"""Mistakes that several of week 2's exercises share.

Four exercises start from the Normal formula. Each slip in it is written once, as a wrong
log-density, and `followed_by` takes it on to an exercise's result.
"""

from functools import partial

import numpy as np

from losslab.declare import Array, Function, Mistake

HALF_LOG_2PI = 0.5 * np.log(2 * np.pi)
FLOORS = (1e-8, 1e-9, 1e-10, 1e-12, 1e-15, 1e-300)  # what students use to keep a density from 0

# Hints that more than one exercise gives.
DENSITIES_ADDED = (
    "the densities are added or averaged. How do the chances of independent events combine?"
)
LOGS_MULTIPLIED = "logarithms are multiplied together. What does a logarithm turn a product into?"
FIXED_COUNT = "it would be right for one number of readings only. Take n from the length of `y`."


def log_density(
    y: Array,
    mu: Array | float,
    sigma: Array | float,
    constant: float = HALF_LOG_2PI,
    front_power: float = 1,
    half: float = 0.5,
    sigma_power: float = 2,
    square: Function = np.square,
) -> Array:
    """The Normal log-density, with pieces that a mistake can replace."""
    return -constant - front_power * np.log(sigma) - half * square(y - mu) / sigma**sigma_power


def density(y: Array, mu: Array | float, sigma: Array | float) -> Array:
    return np.exp(log_density(y, mu, sigma))


def of_densities(formula: Function) -> Function:
    """A wrong `formula(p)` of the right densities."""
    return lambda y, mu, sigma: formula(density(y, mu, sigma))


def of_log_densities(formula: Function) -> Function:
    """A wrong `formula(logs)` of the right log-densities."""
    return lambda y, mu, sigma: formula(log_density(y, mu, sigma))


def of_squared_term(formula: Function) -> Function:
    """A wrong `formula(q, sigma)`, where q is each observation's squared term, z**2 / 2."""
    return lambda y, mu, sigma: formula(0.5 * ((y - mu) / sigma) ** 2, sigma)


def finishing(finish: Function, wrong: Function) -> Function:
    return lambda y, mu, sigma: finish(wrong(y, mu, sigma))


def followed_by(finish: Function, mistakes: list[Mistake]) -> list[Mistake]:
    """The same mistakes, where `finish` turns log-densities into an exercise's result."""
    finished = []
    for mistake in mistakes:
        functions = [finishing(finish, wrong) for wrong in mistake.functions]
        finished.append(Mistake(mistake.name, mistake.hint, *functions))
    return finished


def squared_apart(y: Array, mu: Array, sigma: Array, y_power: int) -> Array:
    """The brackets around y - mu are lost, so the square reaches mu alone, or each of the two."""
    return -HALF_LOG_2PI - np.log(sigma) - (y**y_power - mu**2) / (2 * sigma**2)


def formula_slips(front: str, exponent: str) -> list[Mistake]:
    """Slips in the formula. The hints call its two parts by these words."""
    return [
        Mistake(
            "sigma_as_variance",
            "it treats `sigma` as the variance. It is the standard deviation: "
            "see where it is squared.",
            partial(log_density, front_power=0.5, sigma_power=1),
        ),
        Mistake(
            "variance_as_sigma",
            "the variance stands where the standard deviation belongs. "
            "Is `sigma` squared too often?",
            partial(log_density, front_power=2, sigma_power=4),
            partial(log_density, sigma_power=4),
        ),
        Mistake(
            "front_without_sigma",
            f"`sigma` is missing from {front}. "
            "A wider bell has to be lower, so that its area stays 1.",
            partial(log_density, front_power=0),
            partial(log_density, constant=0, front_power=0),
        ),
        Mistake(
            "front_power",
            f"`sigma` has the wrong power in {front}. "
            "Check what a root, a half or a square applies to.",
            partial(log_density, front_power=0.5),
            partial(log_density, front_power=2),
            partial(log_density, constant=2 * HALF_LOG_2PI, front_power=2),
        ),
        Mistake(
            "front_upside_down",
            "a wider bell comes out taller, and should be lower. "
            f"Check the brackets and signs in {front}.",
            partial(log_density, front_power=-1),
            partial(log_density, constant=-HALF_LOG_2PI, front_power=-1),
        ),
        Mistake(
            "two_pi",
            "the part with 2 pi is missing or misplaced. "
            f"Compare {front} with the formula, brackets and all.",
            partial(log_density, constant=0),
            partial(log_density, constant=-HALF_LOG_2PI),
            partial(log_density, constant=2 * HALF_LOG_2PI),
            partial(log_density, constant=np.log(np.pi) / 2),
        ),
        Mistake(
            "rounded_pi",
            "your result is very close, but not exact. Is pi typed in by hand? "
            "numpy has all its digits.",
            partial(log_density, constant=np.log(2 * 3.14) / 2),
        ),
        Mistake(
            "half_missing",
            "distance from the centre counts too much. "
            f"Look for the factor of one half in {exponent}.",
            partial(log_density, half=1),
            partial(log_density, half=2),
        ),
        Mistake(
            "half_squared",
            "distance from the centre counts too little. "
            f"Is the 2 in {exponent} inside the square?",
            partial(log_density, half=0.25),
        ),
        Mistake(
            "sigma_not_squared",
            f"{exponent} should have no units. Is `sigma` in it, and squared as the distance is?",
            partial(log_density, sigma_power=1),
            partial(log_density, sigma_power=0),
        ),
        Mistake(
            "divisor_brackets",
            f"{exponent} is multiplied by the variance. "
            "Python reads `a / b * c` from left to right.",
            partial(log_density, sigma_power=-2),
        ),
        Mistake(
            "exponent_sign",
            f"far values come out as more plausible than near ones. Check the sign of {exponent}.",
            partial(log_density, half=-0.5),
            partial(log_density, half=-0.25),
        ),
        Mistake(
            "not_squared",
            "the distance from the centre is not squared. "
            f"Check what the power applies to in {exponent}.",
            partial(log_density, square=np.positive, sigma_power=1),
            partial(log_density, square=np.positive),
            partial(log_density, square=np.abs, sigma_power=1),
            partial(log_density, square=np.abs),
        ),
        Mistake(
            "wrong_centre",
            "your bell is not centred on `mu`. "
            "Check the sign and the brackets where you take the distance.",
            lambda y, mu, sigma: log_density(y, -mu, sigma),
            lambda y, mu, sigma: log_density(y, 0, sigma),
            lambda y, mu, sigma: log_density(y * sigma, mu, sigma),
            partial(squared_apart, y_power=1),
            partial(squared_apart, y_power=2),
        ),
        Mistake(
            "refits",
            "it works out a centre or a spread from `y`. "
            "Use the `mu` and `sigma` that it is given.",
            lambda y, mu, sigma: log_density(y, y.mean(), sigma),
            lambda y, mu, sigma: log_density(y, y.mean(), y.std()),
            lambda y, mu, sigma: log_density(y, mu, y.std()),
        ),
    ]


def floored(keep_from_zero: Function, floor: float) -> Function:
    return of_densities(lambda p: np.log(keep_from_zero(p, floor)))


# For the exercises whose result is a density, and then for those whose result is on the log scale.
DENSITY_SLIPS = formula_slips("the factor before the exponential", "the exponent")
LOG_SLIPS = [
    *formula_slips("the part that does not depend on `y`", "the squared term"),
    Mistake(
        "log_of_density",
        "far out in a tail your result is infinite. "
        "The density rounds to 0 before you take its logarithm. "
        "Take the logarithm on paper, so that the code needs no exponential.",
        of_densities(np.log),
    ),
    Mistake(
        "floored_density",
        "a small number keeps the density from 0, so all distant values look alike. "
        "Take the logarithm on paper, and you will need no such floor.",
        *(floored(np.add, floor) for floor in FLOORS),
        *(floored(np.maximum, floor) for floor in FLOORS),
    ),
    Mistake(
        "partial_log",
        "the logarithm has reached only part of the formula. "
        "It applies to every factor of the density.",
        of_squared_term(lambda q, sigma: -HALF_LOG_2PI - sigma - q),
        of_squared_term(lambda q, sigma: np.exp(-HALF_LOG_2PI) / sigma - q),
        of_squared_term(lambda q, sigma: -HALF_LOG_2PI - np.log(sigma) + np.exp(-q)),
    ),
    Mistake(
        "logs_multiplied",
        LOGS_MULTIPLIED,
        of_squared_term(lambda q, sigma: (HALF_LOG_2PI + np.log(sigma)) * q),
    ),
    Mistake(
        "log_base",
        "a logarithm has base 10 or 2. Every log here is the natural one.",
        of_squared_term(lambda q, sigma: -(HALF_LOG_2PI + np.log(sigma)) / np.log(10) - q),
        of_squared_term(lambda q, sigma: -(HALF_LOG_2PI + np.log(sigma)) / np.log(2) - q),
    ),
    Mistake(
        "one_value_for_all",
        "one `mu` or `sigma` stands for a whole array. Each observation has to meet its own.",
        lambda y, mu, sigma: log_density(y, mu, float(np.mean(sigma))),
        lambda y, mu, sigma: log_density(y, float(np.mean(mu)), float(np.mean(sigma))),
    ),
]
