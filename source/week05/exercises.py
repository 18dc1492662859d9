"""Week 5's exercises: their inputs, criteria and known mistakes.

The core of the tutorial is declared here and in `intervals.py`. The derivations and the bug are in
`derivations.py`, and the lab is in `lab.py`.
"""

import numpy as np
import slips
from derivations import COVERAGE_BY_GROUP, EXPECTED_LOSS, TWO_SOURCE_GRADIENT
from inputs import some_points
from intervals import COVERAGE, PREDICTION_INTERVAL
from lab import BUDGET_MODEL, FIT_HETEROSCEDASTIC

from losslab.declare import Criterion, Draw, Exercise, Function, Mistake
from reference.losses import heteroscedastic_loss
from reference.spread import grad_log_var, grad_mu

LOG_2PI = np.log(2 * np.pi)


def points(*sizes_and_ranges: tuple[int, float, float]) -> Draw:
    return lambda rng: [some_points(rng, n, low, high) for n, low, high in sizes_and_ranges]


POINTS = [
    Criterion(
        "a variance for each point",
        2,
        points((3, 0.3, 2), (4, -2, -0.3), (7, -3, 3), (12, 1, 5), (40, -4, 4)),
    ),
    Criterion("tiny and huge variances", 1, points((5, -30, -22), (6, 22, 30))),
    Criterion("a single observation", 1, points((1, 0.3, 1), (1, -3, -1), (1, 2, 4))),
]


def half_mean_of(each: Function) -> Function:
    """A loss that is half the mean of `each(r, weight, s)`, which should be s + weight * r**2.

    r is the residual, s is the log-variance, and the weight is exp(-s).
    """
    return lambda y, mu, s: np.mean(each(y - mu, np.exp(-s), s)) / 2


HETEROSCEDASTIC_LOSS = Exercise(
    heteroscedastic_loss,
    criteria=POINTS,
    weight=0.25,
    atol=1e-10,
    terms={
        "the log term": half_mean_of(lambda r, weight, s: s),
        "the residual term": half_mean_of(lambda r, weight, s: weight * r**2),
    },
    mistakes=[
        *slips.wrong_ingredients(lambda r, weight, s: np.mean(s + weight * r**2) / 2),
        Mistake(
            "keeps_constant",
            "your result is too high by an amount that comes from log(2 pi). "
            "This loss leaves that out.",
            half_mean_of(lambda r, weight, s: s + weight * r**2 + LOG_2PI),
            half_mean_of(lambda r, weight, s: s + weight * r**2 + 2 * LOG_2PI),
        ),
        Mistake(
            "whole_nll",
            "this is week 2's NLL: a total, with its constant. "
            "The docstring differs on both counts.",
            half_mean_of(lambda r, weight, s: len(r) * (s + weight * r**2 + LOG_2PI)),
        ),
        Mistake(
            "no_log_term",
            "the log term is missing, so a larger variance always scores better. "
            "What makes doubt costly?",
            half_mean_of(lambda r, weight, s: weight * r**2),
            half_mean_of(lambda r, weight, s: 2 * weight * r**2),
        ),
        Mistake(
            "unweighted",
            slips.UNWEIGHTED,
            half_mean_of(lambda r, weight, s: r**2),
            half_mean_of(lambda r, weight, s: 2 * r**2),
        ),
        Mistake(
            "residual_power",
            slips.RESIDUAL_POWER,
            half_mean_of(lambda r, weight, s: s + weight * abs(r)),
            half_mean_of(lambda r, weight, s: s + weight * r),
            half_mean_of(lambda r, weight, s: s - weight * r),
            half_mean_of(lambda r, weight, s: s + 2 * weight * r),
        ),
        Mistake(
            "log_twice",
            "it takes a log of `log_var`, which is a log already and may be negative. "
            "Where is it a variance?",
            half_mean_of(lambda r, weight, s: np.log(s) + weight * r**2),
            half_mean_of(lambda r, weight, s: np.log(s) + r**2 / s),
        ),
        Mistake(
            "log_not_undone",
            slips.LOG_NOT_UNDONE,
            half_mean_of(lambda r, weight, s: 2 * np.log(s) + (r / s) ** 2),
            half_mean_of(lambda r, weight, s: np.log(s**2) + (r / s) ** 2),
        ),
        Mistake(
            "penalty_not_log",
            "the first term is not a logarithm. It should be negative for a variance below 1.",
            half_mean_of(lambda r, weight, s: np.exp(s) + weight * r**2),
            half_mean_of(lambda r, weight, s: np.exp(s / 2) + weight * r**2),
            half_mean_of(lambda r, weight, s: 2 * np.exp(s) + weight * r**2),
            half_mean_of(lambda r, weight, s: 2 * np.exp(s / 2) + weight * r**2),
        ),
        Mistake(
            "as_log_sigma",
            slips.AS_LOG_SIGMA,
            half_mean_of(lambda r, weight, s: 2 * s + (weight * r) ** 2),
        ),
        Mistake(
            "multiplied",
            "the variance multiplies the squared residual, and the log term lacks its half. "
            "Check brackets.",
            half_mean_of(lambda r, weight, s: 2 * s + r**2 / weight),
        ),
        Mistake(
            "brackets",
            slips.BRACKETS,
            half_mean_of(lambda r, weight, s: weight * (s + r**2)),
            half_mean_of(lambda r, weight, s: (weight + s) * r**2),
            half_mean_of(lambda r, weight, s: s * weight * r**2),
            half_mean_of(lambda r, weight, s: s + weight + r**2),
            half_mean_of(lambda r, weight, s: (s + weight * r) ** 2),
            half_mean_of(lambda r, weight, s: s + np.exp(-s * r**2)),
        ),
        Mistake(
            "combined_early",
            "the residuals are combined before they are squared, so misses can cancel. "
            "Average last.",
            half_mean_of(lambda r, weight, s: s + weight * np.mean(r) ** 2),
            half_mean_of(lambda r, weight, s: s + weight * np.sum(r) ** 2),
        ),
        Mistake(
            "split_residual",
            slips.SPLIT_RESIDUAL,
            lambda y, mu, s: np.mean(s + np.exp(-s) * (y - mu**2)) / 2,
            lambda y, mu, s: np.mean(s + np.exp(-s) * (y**2 - mu**2)) / 2,
            lambda y, mu, s: np.mean(s + np.exp(-s) * y - mu**2) / 2,
        ),
    ],
)


def over_n(each: Function) -> Function:
    """A gradient that is `each(r, weight, s)` over n. By mu, that should be -weight * r."""
    return lambda y, mu, s: each(y - mu, np.exp(-s), s) / len(y)


GRAD_MU = Exercise(
    grad_mu,
    criteria=POINTS,
    weight=0.25,
    mistakes=[
        *slips.wrong_ingredients(lambda r, weight, s: -weight * r / len(r)),
        Mistake(
            "missing_1_over_n",
            slips.MISSING_1_OVER_N,
            over_n(lambda r, weight, s: -weight * r * len(r)),
        ),
        Mistake("inner_sign", slips.INNER_SIGN, over_n(lambda r, weight, s: weight * r)),
        Mistake(
            "half_and_two",
            "each entry is off by a factor of 2. "
            "What becomes of the half when you differentiate a square?",
            over_n(lambda r, weight, s: -2 * weight * r),
            over_n(lambda r, weight, s: -0.5 * weight * r),
        ),
        Mistake(
            "residual_power",
            slips.RESIDUAL_POWER,
            over_n(lambda r, weight, s: -weight * r**2),
            over_n(lambda r, weight, s: -weight * abs(r)),
            over_n(lambda r, weight, s: -weight * np.sign(r)),
            over_n(lambda r, weight, s: -weight),
        ),
        Mistake(
            "keeps_log_term",
            "a piece of the log term is left in. Does that term change when the mean does?",
            over_n(lambda r, weight, s: s / 2 - weight * r),
            over_n(lambda r, weight, s: s - weight * r),
            over_n(lambda r, weight, s: 0.5 - weight * r),
        ),
        Mistake("other_gradient", slips.OTHER_GRADIENT, grad_log_var),
        Mistake("brackets", slips.BRACKETS, over_n(lambda r, weight, s: -np.exp(-s * r))),
        Mistake(
            "split_residual",
            slips.SPLIT_RESIDUAL,
            lambda y, mu, s: (-np.exp(-s) * y - mu) / len(y),
            lambda y, mu, s: (np.exp(-s) * mu - y) / len(y),
            lambda y, mu, s: (mu - np.exp(-s) * y) / len(y),
            lambda y, mu, s: -np.exp(-s) * y - mu / len(y),
        ),
    ],
)


def half_over_n(each: Function) -> Function:
    """A gradient that is `each(r, weight, s)` over 2n. By s, that should be 1 - weight * r**2."""
    return lambda y, mu, s: each(y - mu, np.exp(-s), s) / (2 * len(y))


GRAD_LOG_VAR = Exercise(
    grad_log_var,
    criteria=POINTS,
    weight=0.25,
    atol=1e-12,
    terms={
        "the piece from the log term": half_over_n(lambda r, weight, s: np.ones(len(r))),
        "the piece from the residual term": half_over_n(lambda r, weight, s: -weight * r**2),
    },
    mistakes=[
        *slips.wrong_ingredients(lambda r, weight, s: (1 - weight * r**2) / (2 * len(r))),
        Mistake(
            "missing_1_over_n",
            slips.MISSING_1_OVER_N,
            half_over_n(lambda r, weight, s: (1 - weight * r**2) * len(r)),
        ),
        Mistake(
            "inner_sign", slips.INNER_SIGN, half_over_n(lambda r, weight, s: 1 + weight * r**2)
        ),
        Mistake(
            "log_derivative",
            "the log term's piece still depends on s. "
            "What is the derivative of s with respect to s?",
            half_over_n(lambda r, weight, s: s - weight * r**2),
            half_over_n(lambda r, weight, s: 1 / s - weight * r**2),
            half_over_n(lambda r, weight, s: np.exp(s) - weight * r**2),
            half_over_n(lambda r, weight, s: weight - weight * r**2),
            half_over_n(lambda r, weight, s: s + weight * r**2),
        ),
        Mistake(
            "residual_power",
            slips.RESIDUAL_POWER,
            half_over_n(lambda r, weight, s: 1 - weight * abs(r)),
            half_over_n(lambda r, weight, s: 1 - weight * r),
            half_over_n(lambda r, weight, s: 1 + weight * r),
            half_over_n(lambda r, weight, s: 1 - 2 * weight * r),
        ),
        Mistake(
            "other_variable",
            "this is a derivative by sigma or by the variance. "
            "The model's output is the log-variance.",
            half_over_n(lambda r, weight, s: weight * (1 - weight * r**2)),
            half_over_n(lambda r, weight, s: 2 * weight**0.5 * (1 - weight * r**2)),
        ),
        Mistake(
            "no_log_piece",
            "the piece from the log term is missing. That term changes with s too: "
            "differentiate it.",
            half_over_n(lambda r, weight, s: -weight * r**2),
            half_over_n(lambda r, weight, s: -weight * r**2 * len(r)),
        ),
        Mistake(
            "power_rule",
            "the residual piece has an extra factor of s. "
            "The power rule does not apply to an exponential.",
            half_over_n(lambda r, weight, s: 1 - s * weight * r**2),
        ),
        Mistake("brackets", slips.BRACKETS, half_over_n(lambda r, weight, s: (1 - weight) * r**2)),
        Mistake("other_gradient", slips.OTHER_GRADIENT, grad_mu),
    ],
)


# All of them, in the lesson's order.
EXERCISES = [
    HETEROSCEDASTIC_LOSS,
    GRAD_MU,
    GRAD_LOG_VAR,
    PREDICTION_INTERVAL,
    COVERAGE,
    EXPECTED_LOSS,
    TWO_SOURCE_GRADIENT,
    COVERAGE_BY_GROUP,
    FIT_HETEROSCEDASTIC,
    BUDGET_MODEL,
]
