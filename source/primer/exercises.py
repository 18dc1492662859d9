"""The primer's exercises: their inputs and known mistakes."""

import numpy as np
from numpy.random import Generator

from losslab.declare import Array, Exercise, Inputs, Mistake
from reference.primer import (
    bath_gradient,
    cooling_slope,
    days_to_reach,
    extra_cost,
    prize_summary,
    tin_slope,
    worth_today,
)


def growths(rng: Generator) -> Inputs:
    for factor in (3, 1.2, 0.5, 1.05, 0.8, 6):
        start = rng.uniform(2, 50)
        yield start, start * factor ** rng.uniform(2, 9), factor


DAYS_TO_REACH = Exercise(
    days_to_reach,
    criteria=growths,
    mistakes=[
        Mistake(
            "ratio_of_logs",
            "the logs of the target and the start are divided. What does a log make of a ratio?",
            lambda start, target, factor: np.log(target) / np.log(start) / np.log(factor),
        ),
        Mistake(
            "log_of_difference",
            "you take the log of a difference. Is the amount added to each day, or multiplied?",
            lambda start, target, factor: np.log(target - start) / np.log(factor),
        ),
        Mistake(
            "one_side_logged",
            "the factor has not been through the logarithm. Take the log of both sides.",
            lambda start, target, factor: np.log(target / start) / factor,
        ),
        Mistake(
            "power_lost",
            "the log of the factor is subtracted. What does a log make of a power?",
            lambda start, target, factor: np.log(target / start / factor),
        ),
        Mistake(
            "start_ignored",
            "your amount always starts from 1. Where is `start` in your equation?",
            lambda start, target, factor: days_to_reach(1, target, factor),
        ),
    ],
)


def payment_plans(rng: Generator) -> Inputs:
    for n in (2, 3, 5, 8, 12, 30):
        yield rng.uniform(50, 500, n), rng.uniform(1.02, 1.3)


WORTH_TODAY = Exercise(
    worth_today,
    criteria=payment_plans,
    mistakes=[
        Mistake(
            "counts_from_zero",
            "your first payment counts in full. The sum's i starts at 1: where does yours start?",
            lambda payments, factor: factor * worth_today(payments, factor),
        ),
        Mistake(
            "taken_out_of_the_sum",
            "every payment is divided by the same number. "
            "Only something that does not depend on i can come out of a sum.",
            lambda payments, factor: payments.sum() / factor,
            lambda payments, factor: payments.sum() / factor ** len(payments),
        ),
        Mistake(
            "grows_instead",
            "later payments count for more. Should money that you must wait for be worth more?",
            lambda payments, factor: worth_today(payments, 1 / factor),
        ),
    ],
)


def tins(rng: Generator) -> Inputs:
    for radius in (1.5, 2, 2.5, 6, 8, 12):
        yield radius * rng.uniform(0.9, 1.1), rng.uniform(300, 500)


TIN_SLOPE = Exercise(
    tin_slope,
    criteria=tins,
    terms={
        "the slope of the lid and the base": lambda radius, volume: 4 * np.pi * radius,
        "the slope of the wall": lambda radius, volume: -2 * volume / radius**2,
    },
    mistakes=[
        Mistake(
            "not_differentiated",
            "this is the area itself. The exercise asks how fast it changes.",
            lambda radius, volume: 2 * np.pi * radius**2 + 2 * volume / radius,
        ),
        Mistake(
            "reciprocal",
            "the wall's term is off. Write 1 / x as a power of x, and use the rule for powers.",
            lambda radius, volume: 4 * np.pi * radius + 2 * volume * np.log(radius),
            lambda radius, volume: 4 * np.pi * radius - 2 * volume,
            lambda radius, volume: 4 * np.pi * radius - 2 * volume / radius,
        ),
    ],
)


def teapots(rng: Generator) -> Inputs:
    for n, c in [(2, 0.5), (3, 0.7), (4, 1.5), (6, 0.3), (9, 2.5), (20, 0.6)]:
        hours = np.sort(rng.uniform(0.1, 2, n))
        yield hours, rng.uniform(70, 95), rng.uniform(15, 25), c * rng.uniform(0.9, 1.1)


def cooling_slope_with_its_bug(hours: Array, start: float, room: float, c: float) -> Array:
    """It keeps the sign of the inner slope, and forgets its size."""
    gap_at_first = start - room
    share_left = np.exp(-hours / c)
    return -gap_at_first * share_left


COOLING_SLOPE = Exercise(
    cooling_slope,
    criteria=teapots,
    bug=cooling_slope_with_its_bug,
    mistakes=[
        Mistake(
            "inner_value_for_slope",
            "you multiply by the exponent itself. What does the chain rule multiply by?",
            lambda hours, start, room, c: hours * cooling_slope(hours, start, room, c),
        ),
        Mistake(
            "inner_slope_inverted",
            "a slower pot now cools faster at first. Differentiate the exponent again.",
            lambda hours, start, room, c: c**2 * cooling_slope(hours, start, room, c),
        ),
        Mistake(
            "constant_kept",
            "the room's temperature is added to your slope. What is the slope of a constant?",
            lambda hours, start, room, c: room + cooling_slope(hours, start, room, c),
        ),
    ],
)


def taps(rng: Generator) -> Inputs:
    for hot, cold in [(3, 6), (12, 4), (20, 9), (5, 30), (0.4, 1.5), (60, 15)]:
        yield hot * rng.uniform(0.9, 1.1), cold * rng.uniform(0.9, 1.1)


BATH_GRADIENT = Exercise(
    bath_gradient,
    criteria=taps,
    mistakes=[
        Mistake(
            "one_route_only",
            "each tap's time appears twice in the formula, and you have followed only one route.",
            lambda hot, cold: (cold / (hot + cold), hot / (hot + cold)),
            lambda hot, cold: (-hot * cold / (hot + cold) ** 2,) * 2,
        ),
        Mistake(
            "route_sign",
            "one route has the wrong sign. When a denominator grows, what does the fraction do?",
            lambda hot, cold: (
                cold / (hot + cold) + hot * cold / (hot + cold) ** 2,
                hot / (hot + cold) + hot * cold / (hot + cold) ** 2,
            ),
        ),
        Mistake(
            "parts_differentiated_apart",
            "the slope of a fraction is not the slope of its top over the slope of its bottom. "
            "Write it as a product.",
            lambda hot, cold: (cold, hot),
        ),
    ],
)


def games(rng: Generator) -> Inputs:
    for n, scale in [(2, 10), (3, 1), (4, 100), (6, 0.1), (9, 5), (20, 30)]:
        shares = rng.uniform(1, 2, n) * np.arange(n, 0, -1) ** 2
        yield scale * np.cumsum(rng.uniform(0.5, 2, n)), shares / shares.sum()


PRIZE_SUMMARY = Exercise(
    prize_summary,
    criteria=games,
    mistakes=[
        Mistake(
            "chances_ignored",
            "a rare prize counts as much as a common one. Both averages need the chances.",
            lambda prizes, chances: (prizes.mean(), prizes.var()),
            lambda prizes, chances: (chances @ prizes, prizes.var()),
            lambda prizes, chances: (chances @ prizes, np.mean((prizes - chances @ prizes) ** 2)),
        ),
        Mistake(
            "not_centred",
            "your variance measures distances from zero. Where should they be measured from?",
            lambda prizes, chances: (chances @ prizes, chances @ prizes**2),
        ),
        Mistake(
            "averaged_twice",
            "you weight by the chances and then take a mean too. What do the chances add up to?",
            lambda prizes, chances: (
                np.mean(chances * prizes),
                np.mean(chances * (prizes - np.mean(chances * prizes)) ** 2),
            ),
        ),
    ],
)


def shopping(rng: Generator) -> Inputs:
    for n, d, shops in [(2, 2, 2), (3, 3, 3), (2, 3, 4), (5, 2, 3), (4, 6, 2), (12, 5, 7)]:
        yield rng.uniform(0.5, 6, (n, d)), rng.uniform(1, 5, (shops, d))


EXTRA_COST = Exercise(
    extra_cost,
    criteria=shopping,
    atol=1e-9,
    mistakes=[
        Mistake(
            "lowest_as_row",
            "each shopper's lowest bill is laid along a row, so bills meet another shopper's. "
            "Which shape does it need?",
            lambda baskets, prices: baskets @ prices.T - (baskets @ prices.T).min(axis=1),
        ),
        Mistake(
            "wrong_axis",
            "you compare the shoppers within each shop. Which axis should disappear?",
            lambda baskets, prices: baskets @ prices.T - (baskets @ prices.T).min(axis=0),
        ),
        Mistake(
            "one_lowest_for_all",
            "you subtract the lowest bill in the whole table. Each shopper has their own.",
            lambda baskets, prices: baskets @ prices.T - (baskets @ prices.T).min(),
        ),
        Mistake(
            "shops_around",
            "you compare with buying each good where it is cheapest. A basket comes from one shop.",
            lambda baskets, prices: baskets @ (prices - prices.min(axis=0)).T,
        ),
        Mistake(
            "not_transposed",
            "the goods of one table meet the shops of the other. Write out both shapes.",
            lambda baskets, prices: extra_cost(baskets, prices.T),
        ),
    ],
)

# All of them, in the lesson's order.
EXERCISES = [
    DAYS_TO_REACH,
    WORTH_TODAY,
    TIN_SLOPE,
    COOLING_SLOPE,
    BATH_GRADIENT,
    PRIZE_SUMMARY,
    EXTRA_COST,
]
