"""The first notebook's exercises: their inputs, criteria and known mistakes."""

import numpy as np
from numpy.random import Generator

from losslab.declare import Criterion, Draw, Exercise, Inputs, Mistake
from reference.basics import count_above, row_shares, to_fahrenheit


def temperatures(low: float, high: float) -> Draw:
    return lambda rng: [(rng.uniform(low, high, n),) for n in (3, 6, 20)]


def values_and_limit(ties: int) -> Draw:
    """Values on both sides of a limit, and `ties` that equal it."""

    def draw(rng: Generator) -> Inputs:
        for above, below, scale in [(2, 3, 1.0), (9, 4, 0.01), (17, 30, 100.0)]:
            limit = scale * rng.uniform(-1, 1)
            sides = np.repeat([1, -1, 0], [above + int(rng.integers(2)), below + 2 * ties, ties])
            yield limit + scale * rng.permutation(sides) * rng.uniform(0.1, 3, len(sides)), limit

    return draw


def tables(*shapes: tuple[int, int]) -> Draw:
    def draw(rng: Generator) -> Inputs:
        for shape in shapes:
            yield (rng.uniform(1, 9, shape) * 10.0 ** rng.integers(-2, 3),)

    return draw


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
            lambda celsius: 1.8 * celsius,
        ),
        Mistake(
            "offset_first",
            "the 32 is scaled along with the temperature. Check your brackets.",
            lambda celsius: 1.8 * (celsius + 32),
        ),
        Mistake(
            "wrong_direction",
            "it converts from Fahrenheit to Celsius. The argument is in Celsius.",
            lambda celsius: (celsius - 32) / 1.8,
        ),
        Mistake(
            "wrong_factor",
            "0 °C comes out right and other temperatures do not. "
            "Check the factor that multiplies them.",
            lambda celsius: 5 / 9 * celsius + 32,
            lambda celsius: celsius + 32,
            lambda celsius: 2 * celsius + 32,
        ),
        Mistake(
            "power_for_product",
            "the temperature is raised to a power. One star multiplies, and two make a power.",
            lambda celsius: celsius**1.8 + 32,
            lambda celsius: 1.8**celsius + 32,
        ),
        Mistake(
            "offset_sign",
            "0 °C comes out as -32 °F. Check the sign of the constant.",
            lambda celsius: 1.8 * celsius - 32,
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
            lambda values, limit: np.sum(values >= limit),
        ),
        Mistake(
            "counts_below",
            "you count the values below the limit. Which way does your comparison point?",
            lambda values, limit: np.sum(values < limit),
            lambda values, limit: np.sum(values <= limit),
        ),
        Mistake(
            "adds_values",
            "you add up the values that pass. Each of them should count as 1.",
            lambda values, limit: np.sum(values[values > limit]),
        ),
        Mistake(
            "length_of_mask",
            "you count every value. "
            "A mask is as long as its array, since it holds the False entries too.",
            lambda values, limit: len(values),
        ),
        Mistake(
            "always_one",
            "your result is always 1. "
            "Do you take the length of a tuple, such as the one from `np.where`?",
            lambda values, limit: 1,
        ),
        Mistake(
            "one_value_only",
            "only one value is looked at. Does a loop return early, or overwrite its count?",
            lambda values, limit: int(values[0] > limit),
            lambda values, limit: int(values[-1] > limit),
        ),
        Mistake(
            "returns_values",
            "you return the values that pass. How many of them are there?",
            lambda values, limit: values[values > limit],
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
            lambda table: table / table.sum(axis=1),
        ),
        Mistake(
            "column_totals",
            "you divide by the totals of the columns. "
            "The axis that you name is the one that disappears.",
            lambda table: table / table.sum(axis=0),
            lambda table: table / table.sum(axis=0)[:, None],
        ),
        Mistake(
            "one_total_for_all",
            "every row is divided by the total of one row. Each needs its own.",
            lambda table: table / table[0].sum(),
            lambda table: table / table[-1].sum(),
        ),
        Mistake(
            "left_transposed",
            "the shares are right, but rows and columns have changed places. "
            "Is there a `.T` still to undo?",
            lambda table: row_shares(table).T,
        ),
        Mistake(
            "grand_total",
            "you divide by the whole table's total. Name an axis.",
            lambda table: table / table.sum(),
        ),
        Mistake(
            "not_a_total",
            "your rows do not add up to 1. Is the divisor each row's total?",
            lambda table: table / table.max(axis=1)[:, None],
            lambda table: table / table.mean(axis=1)[:, None],
        ),
    ],
)

# All of them, in the lesson's order.
EXERCISES = [
    TO_FAHRENHEIT,
    COUNT_ABOVE,
    ROW_SHARES,
]
