"""Week 8's exercises: their inputs, criteria and known mistakes.

The core of the tutorial is declared here. The derivations and the bug are in `derivations.py`,
and the lab is in `lab.py`.
"""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from derivations import BAKING_PLAN, QUANTILE_LINE, TWO_SCALES
from lab import RESISTANT_LINE, REWEIGHTED_LINE
from numpy.random import Generator

from losslab.declare import Array, Criterion, Exercise, Function, Inputs, Mistake
from reference.robust import huber_loss, laplace_nll, pinball_loss, student_t_nll

# Laplace and Student-t noise

SIZES_AND_SCALES = [(3, 3.0), (8, 0.02), (25, 60.0), (40, 0.3)]


def readings(rng: Generator, shared: bool) -> Iterator[tuple[Any, ...]]:
    """Readings on both sides of their centres, the centres, and a scale."""
    for n, scale in SIZES_AND_SCALES:
        centres = scale * rng.normal(0, 2, n)
        mu = float(centres[0]) if shared else centres
        y = mu + scale * rng.uniform(0.3, 4, n) * (-1.0) ** np.arange(n)
        yield y, mu, scale * rng.uniform(0.8, 1.3)


def far_readings(rng: Generator) -> Inputs:
    for n, b in [(5, 0.05), (30, 4.0)]:
        y = rng.laplace(b, b, n)
        y[1] = b * rng.uniform(2000, 9000) * (-1) ** n
        yield y, b * rng.uniform(0.5, 2), b


def laplace_density(y: Array, mu: Array, b: float) -> Array:
    return np.exp(-abs(y - mu) / b) / (2 * b)


LAPLACE_NLL = Exercise(
    laplace_nll,
    criteria=[
        Criterion("one centre for all readings", 2, partial(readings, shared=True)),
        Criterion("a centre for each reading", 1, partial(readings, shared=False)),
        Criterion("a reading far out in a tail", 1, far_readings),
    ],
    weight=0.25,
    terms={
        "the 2 inside the logarithm": lambda y, mu, b: len(y) * np.log(2),
        "the logarithm of the scale": lambda y, mu, b: len(y) * np.log(b),
        "the distance term": lambda y, mu, b: np.sum(abs(y - mu)) / b,
    },
    mistakes=[
        Mistake(
            "underflow",
            "a far-off reading's density rounds to 0 before its log is taken. "
            "Take the logarithm on paper first.",
            lambda y, mu, b: -np.sum(np.log(laplace_density(y, mu, b))),
            lambda y, mu, b: -np.log(np.prod(laplace_density(y, mu, b))),
        ),
        Mistake(
            "constant_once",
            "the logarithm term counts once. Every observation brings its own.",
            lambda y, mu, b: np.log(2 * b) + np.sum(abs(y - mu)) / b,
        ),
        Mistake(
            "signed_residuals",
            "misses above and below the centre cancel. Make each a distance before you add them.",
            lambda y, mu, b: np.sum(np.log(2 * b) + (y - mu) / b),
        ),
        Mistake(
            "squared_residuals",
            "the residuals are squared, as for Normal noise. Laplace noise charges by distance.",
            lambda y, mu, b: np.sum(np.log(2 * b) + (y - mu) ** 2 / b),
            lambda y, mu, b: np.sum(np.log(2 * b) + ((y - mu) / b) ** 2),
        ),
        Mistake(
            "scale_misused",
            "the distances are not counted in scales. Their term should have no units: check it.",
            lambda y, mu, b: np.sum(np.log(2 * b) + abs(y - mu)),
            lambda y, mu, b: np.sum(np.log(2 * b) + abs(y - mu) * b),
        ),
        Mistake(
            "brackets",
            "the logarithm term is divided by the scale too. Check your brackets.",
            lambda y, mu, b: np.sum(np.log(2 * b) + abs(y - mu)) / b,
        ),
        Mistake(
            "own_centre",
            "the distances are not measured from `mu`. Use the centre that you are given.",
            lambda y, mu, b: laplace_nll(y, np.median(y), b),
        ),
    ],
)


def t_readings(rng: Generator, shared: bool) -> Inputs:
    degrees = (4.0, 1.0, rng.uniform(2.1, 2.9), 15.0)
    for args, nu in zip(readings(rng, shared), degrees, strict=True):
        yield (*args, nu)


def t_extremes(rng: Generator) -> Inputs:
    yield rng.normal(0, 4, 6), rng.normal(), rng.uniform(2, 3), rng.uniform(1000, 3000)
    yield rng.normal(0, 90, 200), rng.normal(0, 20), rng.uniform(50, 80), 3.0


def gammas(nu: float, log_gamma: Function = math.lgamma) -> float:
    """The pair of log-gamma terms in the Student-t's constant."""
    return log_gamma(nu / 2) - log_gamma((nu + 1) / 2)


def t_nll_with(
    y: Array,
    mu: Array,
    b: float,
    nu: float,
    constant: Function = lambda nu: gammas(nu) + np.log(nu * np.pi) / 2,
    power: Function = lambda nu: (nu + 1) / 2,
    inside: Function = lambda r, b, nu: 1 + (r / b) ** 2 / nu,
) -> float:
    """The Student-t NLL, with steps that a mistake can replace."""
    return np.sum(constant(nu) + np.log(b) + power(nu) * np.log(inside(y - mu, b, nu)))


def overflowing_constant(nu: float) -> float:
    return gammas(nu, lambda u: np.log(math.gamma(u))) + np.log(nu * np.pi) / 2


STUDENT_T_NLL = Exercise(
    student_t_nll,
    criteria=[
        Criterion("one centre for all readings", 2, partial(t_readings, shared=True)),
        Criterion("a centre for each reading", 1, partial(t_readings, shared=False)),
        Criterion("a large nu, and many readings", 1, t_extremes),
    ],
    weight=0.25,
    terms={
        "the pair of log-gamma terms": lambda y, mu, b, nu: len(y) * gammas(nu),
        "the term with pi in it": lambda y, mu, b, nu: len(y) * np.log(nu * np.pi) / 2,
        "the logarithm of the scale": lambda y, mu, b, nu: len(y) * np.log(b),
        "the residual term": lambda y, mu, b, nu: (
            (nu + 1) / 2 * np.sum(np.log1p(((y - mu) / b) ** 2 / nu))
        ),
    },
    mistakes=[
        Mistake(
            "no_constant",
            "the constant is missing. You need it to compare this model with other families.",
            partial(t_nll_with, constant=lambda nu: 0),
        ),
        Mistake(
            "gamma_overflow",
            "the gamma function overflows for a large nu. "
            "Use the function that gives its log directly.",
            partial(t_nll_with, constant=overflowing_constant),
        ),
        Mistake(
            "wrong_power",
            "the factor before the residual's logarithm is off. "
            "Check its brackets, its 1 and its half.",
            partial(t_nll_with, power=lambda nu: nu + 0.5),
            partial(t_nll_with, power=lambda nu: nu / 2),
        ),
        Mistake(
            "scale_misused",
            "the residual is not counted in scales. Its term should have no units: check it.",
            partial(t_nll_with, inside=lambda r, b, nu: 1 + r**2 / nu),
            partial(t_nll_with, inside=lambda r, b, nu: 1 + r**2 / b / nu),
            lambda y, mu, b, nu: t_nll_with(y * b, mu, b, nu),
        ),
        Mistake(
            "nu_misplaced",
            "inside the logarithm, nu is missing or misplaced. What should it divide?",
            partial(t_nll_with, inside=lambda r, b, nu: 1 + (r / b) ** 2),
            partial(t_nll_with, inside=lambda r, b, nu: 1 + (r / b / nu) ** 2),
        ),
        Mistake(
            "one_miscounted",
            "the 1 inside the logarithm is missing or doubled. "
            "`np.log1p` adds it; `np.log` does not.",
            partial(t_nll_with, inside=lambda r, b, nu: (r / b) ** 2 / nu),
            partial(t_nll_with, inside=lambda r, b, nu: 2 + (r / b) ** 2 / nu),
        ),
    ],
)

# Huber's loss and the pinball loss


def near_and_far(rng: Generator) -> Inputs:
    """On each side of the prediction there is a miss inside delta, and one beyond it."""
    for n, scale in [(4, 3.0), (6, 0.02), (9, 1.7), (16, 60.0), (25, 0.3), (40, 8.0)]:
        delta = scale * rng.uniform(0.9, 1.1)
        r = delta * np.resize([0.7, -4, 1.3, -0.4], n) * rng.uniform(0.8, 1.3, n)
        y_hat = scale * rng.normal(5, 3, n)
        yield y_hat + r, y_hat, delta


def huber(
    near: Function = lambda r, delta: r**2 / 2,
    far: Function = lambda r, delta: delta * (abs(r) - delta / 2),
    is_near: Function = lambda r, delta: abs(r) <= delta,
) -> list[Function]:
    """Huber's loss with a step replaced, as a mean and as a sum."""

    def loss(total: Function, y: Array, y_hat: Array, delta: float) -> float:
        r = y - y_hat
        return total(np.where(is_near(r, delta), near(r, delta), far(r, delta)))

    return [partial(loss, np.mean), partial(loss, np.sum)]


def pieces_averaged_apart(y: Array, y_hat: Array, delta: float) -> float:
    near = abs(y - y_hat) <= delta
    return sum(huber_loss(y[rows], y_hat[rows], delta) for rows in (near, ~near))


HUBER_LOSS = Exercise(
    huber_loss,
    criteria=near_and_far,
    weight=0.25,
    mistakes=[
        Mistake(
            "pieces_do_not_meet",
            "the loss jumps where the pieces join. Work out both for a miss of exactly delta.",
            *huber(far=lambda r, delta: delta * abs(r)),
            *huber(far=lambda r, delta: delta * (abs(r) - delta)),
            *huber(far=lambda r, delta: delta * abs(r) - delta / 2),
            *huber(far=lambda r, delta: delta * (abs(r) + delta / 2)),
            *huber(far=lambda r, delta: delta * (abs(r) - delta**2 / 2)),
            *huber(far=lambda r, delta: delta * (abs(r) - delta) / 2),
            *huber(far=lambda r, delta: delta * abs(r) + delta**2 / 2),
            *huber(near=lambda r, delta: r**2),
            *huber(near=lambda r, delta: r**2, far=lambda r, delta: delta * abs(r)),
        ),
        Mistake(
            "wrong_slope",
            "the straight piece has a slope of 1. How steep is the square where it ends?",
            *huber(far=lambda r, delta: abs(r)),
            *huber(far=lambda r, delta: abs(r) - delta / 2),
        ),
        Mistake(
            "cost_capped",
            "all big misses cost the same. It is the pull that is capped: what does the cost do?",
            *huber(far=lambda r, delta: delta**2 / 2),
        ),
        Mistake(
            "one_side_only",
            "a big miss below the prediction is still squared. What do you compare with delta?",
            *huber(is_near=lambda r, delta: r <= delta),
        ),
        Mistake(
            "signed_line",
            "a big miss below the prediction earns a reward. "
            "Both directions should cost the same: see step 4.",
            *huber(far=lambda r, delta: delta * (r - delta / 2)),
        ),
        Mistake(
            "wrong_piece",
            "some misses are charged by the wrong piece. What decides, for each miss, between the "
            "square and the line?",
            *huber(is_near=lambda r, delta: abs(r) > delta),
            *huber(is_near=lambda r, delta: abs(r) <= 1),
            *huber(is_near=lambda r, delta: r**2 <= delta),
            *huber(is_near=lambda r, delta: r**2 / 2 <= delta),
            *huber(is_near=lambda r, delta: np.mean(abs(r)) <= delta),
            *huber(is_near=lambda r, delta: False),
            *huber(is_near=lambda r, delta: True),
        ),
        Mistake(
            "pieces_averaged_apart",
            "the small misses and the big ones are averaged apart, so a rare kind counts as much "
            "as a common one. What is the loss a mean over?",
            pieces_averaged_apart,
        ),
    ],
)


def levels(rng: Generator) -> Inputs:
    for tau in (0.2, 0.85):
        for y, y_hat, _ in readings(rng, shared=False):
            yield y, y_hat, tau + rng.uniform(-0.1, 0.1)


def charged(cost: Function) -> list[Function]:
    """The mean and the sum of `cost(r, tau)`."""
    return [
        lambda y, y_hat, tau: np.mean(cost(y - y_hat, tau)),
        lambda y, y_hat, tau: np.sum(cost(y - y_hat, tau)),
    ]


def sides_averaged_apart(y: Array, y_hat: Array, tau: float) -> float:
    return sum(pinball_loss(y[rows], y_hat[rows], tau) for rows in (y > y_hat, y <= y_hat))


PINBALL_LOSS = Exercise(
    pinball_loss,
    criteria=levels,
    weight=0.25,
    terms={
        "the cost of points above": lambda y, y_hat, tau: tau * np.mean((y - y_hat).clip(0)),
        "the cost of points below": lambda y, y_hat, tau: (1 - tau) * np.mean((y_hat - y).clip(0)),
    },
    mistakes=[
        Mistake(
            "sides_swapped",
            "your loss aims at the opposite quantile. "
            "With a tau of 0.9, which should be dear: predicting too high, or too low?",
            *charged(lambda r, tau: np.where(r > 0, 1 - tau, tau) * abs(r)),
        ),
        Mistake(
            "negative_costs",
            "a prediction that is too high earns a reward. Check the sign of that side's cost.",
            *charged(lambda r, tau: np.where(r > 0, tau, 1 - tau) * r),
            *charged(lambda r, tau: np.where(r > 0, 1 - tau, tau) * r),
            *charged(lambda r, tau: np.where(r > 0, tau, tau - 1) * abs(r)),
            *charged(lambda r, tau: np.maximum(tau * r, (1 - tau) * r)),
            *charged(lambda r, tau: tau * r),
        ),
        Mistake(
            "same_price_on_both_sides",
            "both sides pay the same price, so this loss learns the median whatever tau is.",
            lambda y, y_hat, tau: tau * np.mean(abs(y - y_hat)),
            lambda y, y_hat, tau: (1 - tau) * np.mean(abs(y - y_hat)),
        ),
        Mistake(
            "sides_averaged_apart",
            "each side is averaged over its own points, so it no longer matters how many lie on "
            "it. That count is what finds a quantile. What is the loss a mean over?",
            sides_averaged_apart,
            lambda y, y_hat, tau: sides_averaged_apart(y, y_hat, tau) / 2,
            lambda y, y_hat, tau: sides_averaged_apart(y, y_hat, 1 - tau),
        ),
        Mistake(
            "averaged_early",
            "misses above and below cancel before they are priced. Each residual needs the price "
            "of its own side.",
            lambda y, y_hat, tau: max(tau * np.mean(y - y_hat), (tau - 1) * np.mean(y - y_hat)),
        ),
        Mistake(
            "not_by_distance",
            "a miss twice as large does not cost twice as much. The two prices are per unit of "
            "what?",
            *charged(lambda r, tau: np.where(r > 0, tau, 1 - tau) * r**2),
            *charged(lambda r, tau: np.where(r > 0, tau, 1 - tau)),
        ),
    ],
)

# All of them, in the lesson's order.
EXERCISES = [
    LAPLACE_NLL,
    STUDENT_T_NLL,
    HUBER_LOSS,
    PINBALL_LOSS,
    BAKING_PLAN,
    TWO_SCALES,
    QUANTILE_LINE,
    REWEIGHTED_LINE,
    RESISTANT_LINE,
]
