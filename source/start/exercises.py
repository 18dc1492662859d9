"""The first notebook's exercises: their inputs, criteria and known mistakes."""

from collections.abc import Callable

import numpy as np

from losslab.declare import Criterion, Exercise, Inputs, Mistake
from reference.basics import count_above, row_shares, to_fahrenheit

Draw = Callable[[np.random.Generator], Inputs]


def temperatures(low: float, high: float) -> Draw:
    return lambda rng: [(rng.uniform(low, high, n),) for n in (3, 6, 20)]


def values_and_limit(ties: int) -> Draw:
    def draw(rng: np.random.Generator) -> Inputs:
        for above, below, scale in [(2, 3, 1.0), (9, 4, 0.01), (17, 30, 100.0)]:
            limit = scale * rng.uniform(-1, 1)
            sides = np.repeat([1, -1, 0], [above + int(rng.integers(2)), below + 2 * ties, ties])
            yield limit + scale * rng.permutation(sides) * rng.uniform(0.1, 3, len(sides)), limit

    return draw


def tables(*shapes: tuple[int, int]) -> Draw:
    return lambda rng: [
        (rng.uniform(1, 9, shape) * 10.0 ** rng.integers(-2, 3),) for shape in shapes
    ]


TO_FAHRENHEIT = Exercise(
    to_fahrenheit,
    criteria=[
        Criterion("above freezing", 1, temperatures(1, 100)),
        Criterion("below freezing", 1, temperatures(-15, -1)),
    ],
    mistakes=[
        Mistake(
            "no_offset",
            "0 °C comes out as 0 °F. Water freezes at 32 °F: is a term missing?",
            lambda c: 1.8 * c,
        ),
        Mistake(
            "offset_first",
            "the 32 is scaled along with the temperature. Check your brackets.",
            lambda c: 1.8 * (c + 32),
        ),
        Mistake(
            "wrong_direction",
            "it converts from Fahrenheit to Celsius. The argument is in Celsius.",
            lambda c: (c - 32) / 1.8,
        ),
        Mistake(
            "wrong_factor",
            "0 °C comes out right and other temperatures do not. "
            "Check the factor that multiplies them.",
            *(lambda c, factor=factor: factor * c + 32 for factor in (5 / 9, 1, 2)),
        ),
        Mistake(
            "power_for_product",
            "the temperature is raised to a power. One star multiplies, and two make a power.",
            lambda c: c**1.8 + 32,
            lambda c: 1.8**c + 32,
        ),
        Mistake(
            "offset_sign",
            "0 °C comes out as -32 °F. Check the sign of the constant.",
            lambda c: 1.8 * c - 32,
        ),
    ],
)

COUNT_ABOVE = Exercise(
    count_above,
    criteria=[
        Criterion("values on both sides", 2, values_and_limit(ties=0)),
        Criterion("values equal to the limit", 1, values_and_limit(ties=2)),
    ],
    mistakes=[
        Mistake(
            "counts_ties",
            "values equal to the limit are counted. "
            "Read the docstring's first line, and check your comparison.",
            lambda v, limit: np.sum(v >= limit),
        ),
        Mistake(
            "counts_below",
            "you count the values below the limit. Which way does your comparison point?",
            lambda v, limit: np.sum(v < limit),
            lambda v, limit: np.sum(v <= limit),
        ),
        Mistake(
            "adds_values",
            "you add up the values that pass. Each of them should count as 1.",
            lambda v, limit: np.sum(v[v > limit]),
        ),
        Mistake(
            "length_of_mask",
            "you count every value. "
            "A mask is as long as its array, since it holds the False entries too.",
            lambda v, limit: len(v),
        ),
        Mistake(
            "always_one",
            "your result is always 1. "
            "Do you take the length of a tuple, such as the one from `np.where`?",
            lambda v, limit: 1,
        ),
        Mistake(
            "one_value_only",
            "only one value is looked at. Does a loop return early, or overwrite its count?",
            lambda v, limit: int(v[0] > limit),
            lambda v, limit: int(v[-1] > limit),
        ),
        Mistake(
            "returns_values",
            "you return the values that pass. How many of them are there?",
            lambda v, limit: v[v > limit],
        ),
    ],
)

ROW_SHARES = Exercise(
    row_shares,
    criteria=[
        Criterion("square tables", 1, tables((2, 2), (3, 3), (5, 5))),
        Criterion("tall and wide tables", 1, tables((2, 3), (6, 2), (4, 9))),
    ],
    mistakes=[
        Mistake(
            "totals_as_row",
            "the row totals are laid along each row, so entries meet another row's total. "
            "Which shape is a column?",
            lambda t: t / t.sum(axis=1),
        ),
        Mistake(
            "column_totals",
            "you divide by the totals of the columns. "
            "The axis that you name is the one that disappears.",
            lambda t: t / t.sum(axis=0),
            lambda t: t / t.sum(axis=0)[:, None],
        ),
        Mistake(
            "one_total_for_all",
            "every row is divided by the total of one row. Each needs its own.",
            lambda t: t / t[0].sum(),
            lambda t: t / t[-1].sum(),
        ),
        Mistake(
            "left_transposed",
            "the shares are right, but rows and columns have changed places. "
            "Is there a `.T` still to undo?",
            lambda t: row_shares(t).T,
        ),
        Mistake(
            "grand_total",
            "you divide by the whole table's total. Name an axis.",
            lambda t: t / t.sum(),
        ),
        Mistake(
            "not_a_total",
            "your rows do not add up to 1. Is the divisor each row's total?",
            lambda t: t / t.max(axis=1)[:, None],
            lambda t: t / t.mean(axis=1)[:, None],
        ),
    ],
)
