"""Week 8's two derivations and its bug: their inputs, criteria and known mistakes."""

from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from losslab.declare import Array, Criterion, Exercise, Function, Inputs, Mistake
from reference.robust import baking_plan, quantile_line, two_scales


def bakeries(rng: Generator, refunds: bool) -> Inputs:
    """Demands differ by several loaves, and no level falls near the edge between two days."""
    for n, days_covered in [(5, 4), (9, 2), (10, 8), (12, 5), (21, 18), (40, 29)]:
        demand = 20.0 + rng.permutation(np.cumsum(rng.integers(5, 12, n)))
        tau = (days_covered - (0.25 if n % 2 else 0.7) + rng.uniform(-0.04, 0.04)) / n
        refund = rng.uniform(0.5, 0.9) if refunds else 0.0
        price = rng.uniform(3, 5)
        yield demand, price, price - tau * (price - refund), refund


def quantile_by(method: Any, rounding: Function = float) -> Function:
    """The loaves that `np.quantile` gives by this method."""
    return lambda demand, tau: rounding(np.quantile(demand, tau, method=method))


def day_at(index: Function, arrange: Function = np.sort) -> Function:
    """The demand at the position `index(tau * n)`, counted from 0."""

    def loaves(demand: Array, tau: float) -> float:
        position = int(index(tau * len(demand)))
        return arrange(demand)[min(position, len(demand) - 1)]

    return loaves


BETWEEN_DAYS = [quantile_by("linear", rounding) for rounding in (float, round, np.ceil, np.floor)]


def plan(level: Function, loaves: Function, demand: Array, *money: float) -> tuple[float, float]:
    """A plan with tau from `level(price, cost, refund)`, which bakes `loaves(demand, tau)`."""
    tau = level(*money)
    return tau, float(loaves(demand, np.clip(tau, 0, 1)))


def plans_at(level: Function) -> list[Function]:
    """Plans from another formula for the level, with each usual way to go on to the loaves."""
    ways = [quantile_by("inverted_cdf"), day_at(np.ceil), *BETWEEN_DAYS[:3]]
    return [partial(plan, level, loaves) for loaves in ways]


def plans_baking(*ways: Function) -> list[Function]:
    """Plans with the right level, and other ways to go on to the loaves."""
    return [partial(plan, right_level, loaves) for loaves in ways]


def right_level(price: float, cost: float, refund: float) -> float:
    return (price - cost) / (price - refund)


def shares_of(typical: Function) -> list[Function]:
    """Loaves that are the share tau of `typical(demand)`, with each way of rounding."""
    return [
        lambda demand, tau: round(tau * typical(demand)),
        lambda demand, tau: np.ceil(tau * typical(demand)),
        lambda demand, tau: int(tau * typical(demand)),
    ]


BAKING_PLAN = Exercise(
    baking_plan,
    criteria=[
        Criterion("unsold loaves are thrown away", 1, partial(bakeries, refunds=False)),
        Criterion("unsold loaves go to the farmer", 1, partial(bakeries, refunds=True)),
    ],
    weight=0.5,
    mistakes=[
        Mistake(
            "sides_swapped",
            "your baker bakes less as bread gets more profitable. Which regret should raise tau?",
            *plans_at(lambda *money: 1 - right_level(*money)),
        ),
        Mistake(
            "ratio_for_share",
            "your level can exceed 1. It compares one regret with the other: redo step 4.",
            *plans_at(lambda *money: right_level(*money) / (1 - right_level(*money))),
        ),
        Mistake(
            "price_for_profit",
            "a customer who is turned away costs too much. Did the baker pay to bake that loaf?",
            *plans_at(lambda price, cost, refund: price / (price + cost - refund)),
            *plans_at(lambda price, cost, refund: price / (price + cost)),
            *plans_at(lambda price, cost, refund: (price - refund) / (price + cost - 2 * refund)),
        ),
        Mistake(
            "refund_ignored",
            "the farmer makes no difference to your plan. What does an unsold loaf really lose?",
            *plans_at(lambda price, cost, refund: right_level(price, cost, 0)),
        ),
        Mistake(
            "between_two_days",
            "the level is right, but your loaves come from between two days' demands, "
            "as `np.quantile`'s do by default. Where are the corners of the total regret?",
            *plans_baking(*BETWEEN_DAYS),
        ),
        Mistake(
            "refund_misplaced",
            "the refund plays the wrong part in your level. Follow the money for one unsold loaf: "
            "what went out, and what came back? Then redo step 4.",
            *plans_at(lambda price, cost, refund: (price - cost) / (price + refund)),
            *plans_at(lambda price, cost, refund: (price - cost) / (price - cost + refund)),
            *plans_at(lambda price, cost, refund: (price - cost + refund) / price),
        ),
        Mistake(
            "price_for_waste",
            "an unsold loaf is charged for a sale that nobody asked for. What would the baker "
            "have saved by not baking it?",
            *plans_at(lambda price, cost, refund: (price - cost) / (2 * price - cost - refund)),
        ),
        Mistake(
            "neighbouring_day",
            "the level is right, but you sometimes take the day next to the right one. Try step 5 "
            "by hand on five days: which way does the place round, and where does Python start "
            "counting?",
            *plans_baking(day_at(np.ceil), day_at(round), day_at(lambda place: int(place) - 1)),
            *plans_baking(day_at(lambda place: round(place) - 1)),
            *plans_baking(*map(quantile_by, ("lower", "higher", "nearest"))),
        ),
        Mistake(
            "days_out_of_order",
            "the level is right, but the days are not in rising order of demand when you pick "
            "one. `np.sort` returns a new array: do you use it?",
            *plans_baking(day_at(int, np.asarray), day_at(np.ceil, np.asarray)),
            *plans_baking(day_at(int, lambda demand: np.sort(demand)[::-1])),
        ),
        Mistake(
            "place_for_demand",
            "the level is right, but you return a place in the list of days. What was the demand "
            "on that day?",
            *plans_baking(lambda demand, tau: np.ceil(tau * len(demand))),
            *plans_baking(lambda demand, tau: int(tau * len(demand))),
        ),
        Mistake(
            "share_of_loaves",
            "the level is right, but it is used as a share of the loaves. In step 5 it is a share "
            "of what?",
            *plans_baking(*shares_of(np.mean), *shares_of(np.max)),
        ),
    ],
)


def trips(rng: Generator) -> Inputs:
    for n, early, late in [
        (3, 1, 5),
        (5, 8, 2),
        (8, 0.02, 0.1),
        (14, 30, 200),
        (25, 3, 1),
        (60, 2, 9),
    ]:
        y_hat = (early + late) * rng.uniform(5, 9, n)
        yield y_hat + np.resize([late, -early, late], n) * rng.uniform(0.2, 2, n), y_hat


def sides(y: Array, y_hat: Array) -> tuple[Array, Array]:
    """The minutes by which the early trips were early, and the late trips late."""
    return (y_hat - y)[y < y_hat], (y - y_hat)[y > y_hat]


def each_scale(scale: Function, total: Function = np.sum, keeps_n: bool = True) -> Function:
    """Each scale is `scale(its side's total, the other's, n)`."""

    def scales(y: Array, y_hat: Array) -> tuple[float, float]:
        early, late = map(total, sides(y, y_hat))
        n = len(y) if keeps_n else 1
        return scale(early, late, n), scale(late, early, n)

    return scales


def from_totals(scale: Function, total: Function = np.sum) -> list[Function]:
    """The same, and also with n lost."""
    return [each_scale(scale, total), each_scale(scale, total, keeps_n=False)]


def right_scale(own: float, other: float, n: int) -> float:
    return (own + np.sqrt(own * other)) / n


def over_own_counts(y: Array, y_hat: Array) -> tuple[float, ...]:
    pairs = zip(two_scales(y, y_hat), sides(y, y_hat), strict=True)
    return tuple(scale * len(y) / len(side) for scale, side in pairs)


def in_ratio(power: float, first: int, y: Array, y_hat: Array) -> tuple[float, ...]:
    """The scales stand as a power of their totals, which is put into one side's equation."""
    totals = np.array([side.sum() for side in sides(y, y_hat)])
    multiples = (totals / totals[first]) ** power
    return tuple(multiples * totals[first] * multiples.sum() / len(y))


TWO_SCALES = Exercise(
    two_scales,
    criteria=trips,
    weight=1,
    mistakes=[
        Mistake(
            "each_side_alone",
            "each scale is fitted to its own side alone, as if there were two densities. "
            "There is one, and its height depends on both scales. Where is that in your NLL?",
            lambda y, y_hat: tuple(side.mean() for side in sides(y, y_hat)),
            lambda y, y_hat: tuple(side.sum() / len(y) for side in sides(y, y_hat)),
            lambda y, y_hat: tuple(2 * side.sum() / len(y) for side in sides(y, y_hat)),
            lambda y, y_hat: tuple(side.sum() for side in sides(y, y_hat)),
            lambda y, y_hat: tuple(np.median(side) for side in sides(y, y_hat)),
            lambda y, y_hat: (-sides(y, y_hat)[0].mean(), sides(y, y_hat)[1].mean()),
        ),
        Mistake(
            "one_scale",
            "your two scales are equal, as for Laplace noise. Take a partial derivative in each.",
            lambda y, y_hat: (np.mean(abs(y - y_hat)),) * 2,
        ),
        Mistake(
            "sides_swapped",
            "the scales are right, but have changed places. Which sign has an early residual?",
            lambda y, y_hat: two_scales(y_hat, y),
        ),
        Mistake(
            "wrong_ratio",
            "your scales do not stand in the right ratio. Equate the two partial derivatives "
            "again: what power of each scale is there, and which total goes with it?",
            *(partial(in_ratio, power, first) for power in (1, 2, -0.5) for first in (0, 1)),
            *from_totals(lambda own, other, n: own * (1 + np.sqrt(own / other)) / n),
            *from_totals(lambda own, other, n: own * (1 + own / other) / n),
        ),
        Mistake(
            "wrong_units",
            "your scales are not in minutes: doubling every residual does not double them. Check "
            "the units of each term, and that no scale is left on the right-hand side.",
            *from_totals(lambda own, other, n: np.sqrt(own / n)),
            each_scale(lambda own, other, n: np.sqrt(own) / n),
            *from_totals(lambda own, other, n: (own + own * other) / n),
            *from_totals(lambda own, other, n: (own + np.sqrt(own + other)) / n),
            *from_totals(lambda own, other, n: (np.sqrt(own) + np.sqrt(other)) / n),
            *from_totals(lambda own, other, n: np.sqrt(right_scale(own, other, n))),
            *from_totals(right_scale, total=len),
            *from_totals(right_scale, total=lambda side: np.sum(side**2)),
        ),
        Mistake(
            "equations_not_met",
            "your scales do not make the partial derivatives zero. Put them back into both "
            "equations, and redo the substitution one line at a time.",
            *from_totals(lambda own, other, n: np.sqrt(own * (own + other)) / n),
            *from_totals(lambda own, other, n: (own - np.sqrt(own * other)) / n),
            *from_totals(lambda own, other, n: np.sqrt(own * other) / n),
            *from_totals(lambda own, other, n: (own + other) / n / (1 + np.sqrt(other / own))),
        ),
        Mistake(
            "counted_by_side",
            "a side's own number of trips has got into your scales. Look at the NLL: are `early` "
            "and `late` totals or means, and how many trips pay for the height?",
            over_own_counts,
            *from_totals(right_scale, total=np.mean),
            each_scale(lambda own, other, n: right_scale(own, other, 2), total=np.mean),
        ),
    ],
)


def descents(rng: Generator) -> Inputs:
    for n, tau, steps in [
        (3, 0.8, 1),
        (4, 0.3, 2),
        (6, 0.6, 5),
        (9, 0.1, 10),
        (20, 0.9, 20),
        (40, 0.25, 40),
    ]:
        x = rng.normal(0.3, 1, n)
        y = 0.5 * x + rng.normal(0, 1, n)
        y[:3] = rng.uniform(1.5, 3), -rng.uniform(1.5, 3), 0  # above, below and on the first line
        yield x, y, tau + rng.uniform(-0.02, 0.02), rng.uniform(0.1, 0.4), steps


def quantile_line_with_its_bug(
    x: Array, y: Array, tau: float, rate: float, steps: int
) -> tuple[float, float]:
    """Its pull grows with the miss, so it descends a lopsided square and learns no quantile."""
    w = b = 0.0
    for _ in range(steps):
        r = y - (w * x + b)
        side_price = np.where(r > 0, tau, 1 - tau)
        pull = side_price * r
        w = w + rate * np.mean(pull * x)
        b = b + rate * np.mean(pull)
    return float(w), float(b)


def lopsided_pull(r: Array, tau: float) -> Array:
    return np.where(r > 0, tau, tau - 1)


def growing_pull(r: Array, tau: float) -> Array:
    return lopsided_pull(r, tau) * abs(r)


def descent_with(
    pull_of: Function, on_intercept: Function | None = None, total: Function = np.mean
) -> Function:
    """Descent in which each point pulls by `pull_of(r, tau)`, or on b by `on_intercept`."""

    def descend(x: Array, y: Array, tau: float, rate: float, steps: int) -> tuple[float, float]:
        w = b = 0.0
        for _ in range(steps):
            r = y - (w * x + b)
            w = w + rate * total(pull_of(r, tau) * x)
            b = b + rate * total((on_intercept or pull_of)(r, tau))
        return w, b

    return descend


QUANTILE_LINE = Exercise(
    quantile_line,
    criteria=descents,
    weight=0.5,
    bug=quantile_line_with_its_bug,
    mistakes=[
        Mistake(
            "all_pull_upwards",
            "your line only ever rises. Which way should a point below it pull?",
            descent_with(lambda r, tau: np.where(r > 0, tau, 1 - tau)),
            descent_with(lambda r, tau: np.where(r > 0, tau, 1 - tau) * abs(r)),
            descent_with(lambda r, tau: np.where(r >= 0, tau, 1 - tau)),
            descent_with(lambda r, tau: np.where(r > 0, 1 - tau, tau)),
            descent_with(lambda r, tau: np.where(r > 0, 1 - tau, tau) * abs(r)),
            descent_with(lambda r, tau: np.where(r > 0, tau, 0)),
        ),
        Mistake(
            "sides_swapped",
            "your line settles at the opposite quantile. Which side should pull harder?",
            descent_with(lambda r, tau: np.where(r > 0, 1 - tau, -tau)),
            descent_with(lambda r, tau: np.where(r >= 0, 1 - tau, -tau)),
            descent_with(lambda r, tau: np.where(r > 0, 1 - tau, tau) * np.sign(r)),
        ),
        Mistake(
            "point_on_the_line",
            "you have found the bug. One detail is left: a point exactly on the line. "
            "See what the docstring says of it.",
            descent_with(lambda r, tau: np.where(r > 0, tau, 1 - tau) * np.sign(r)),
            descent_with(lambda r, tau: np.where(r >= 0, tau, tau - 1)),
        ),
        Mistake(
            "pull_still_grows",
            "a far point still pulls harder than a near one on the same side. Sketch the pinball "
            "loss: how does its slope change as a miss grows?",
            descent_with(lambda r, tau: growing_pull(r, 1 - tau)),
            descent_with(lambda r, tau: -growing_pull(r, tau)),
            descent_with(lambda r, tau: -growing_pull(r, 1 - tau)),
            descent_with(lambda r, tau: 2 * growing_pull(r, tau)),
            descent_with(lambda r, tau: growing_pull(r, tau) / 2),
            descent_with(lambda r, tau: -abs(growing_pull(r, tau))),
            descent_with(lambda r, tau: growing_pull(r.clip(-1, 1), tau)),
            descent_with(lambda r, tau: tau * r),
            descent_with(lambda r, tau: r),
            descent_with(growing_pull, total=np.sum),
            descent_with(growing_pull, total=np.median),
            descent_with(growing_pull, on_intercept=lopsided_pull),
            descent_with(lopsided_pull, on_intercept=growing_pull),
        ),
        Mistake(
            "sides_pull_alike",
            "both sides pull equally hard, so your line learns the median. Where should tau come "
            "in?",
            descent_with(lambda r, tau: np.sign(r)),
            descent_with(lambda r, tau: np.where(r > 0, 1, -1)),
            descent_with(lambda r, tau: tau * np.sign(r)),
            descent_with(lambda r, tau: np.where(r > 0, tau, -tau)),
        ),
        Mistake(
            "uphill",
            "points push your line away. A pull is minus a slope: which of the two does the step "
            "expect?",
            descent_with(lambda r, tau: -lopsided_pull(r, tau)),
            descent_with(lambda r, tau: -lopsided_pull(r, 1 - tau)),
            descent_with(lambda r, tau: np.where(r >= 0, -tau, 1 - tau)),
            descent_with(lambda r, tau: -abs(lopsided_pull(r, tau)) * np.sign(r)),
        ),
        Mistake(
            "gradient_of_total",
            "the pull is right, but your steps grow with the number of points. The loss is a mean.",
            descent_with(lopsided_pull, total=np.sum),
        ),
    ],
)
