"""Week 6's bug to find: one gradient from many batches."""

import math
from collections.abc import Callable

import numpy as np

from losslab.declare import Exercise, Function, Inputs, Mistake
from reference.network import Network, whole_gradient


def passes(rng: np.random.Generator) -> Inputs:
    """A gradient for each batch of n rows. The last batch is short in all cases but one."""
    for n, size in [(3, 2), (12, 4), (7, 5), (23, 10), (4, 10), (330, 100)]:
        starts = range(0, n, size)
        yield [{"w": rng.normal(size=(2, 2)), "b": rng.normal(size=2)} for _ in starts], n, size


def mean_of_means(batch_gradients: list[Network], n: int, size: int) -> Network:
    """A short last batch counts for as much as a full one."""
    batches = len(range(0, n, size))
    total = {name: np.zeros_like(g) for name, g in batch_gradients[0].items()}
    for gradient in batch_gradients:
        for name in total:
            total[name] += gradient[name]
    return {name: g / batches for name, g in total.items()}


def weighted_by(share: Callable[[int, int, int], float]) -> Function:
    """A wrong function in which a batch counts for share(its rows, n, size)."""

    def combine(batch_gradients: list[Network], n: int, size: int) -> Network:
        shares = [share(min(size, n - start), n, size) for start in range(0, n, size)]
        total = {name: np.zeros_like(g) for name, g in batch_gradients[0].items()}
        for batch_share, gradient in zip(shares, batch_gradients, strict=True):
            for name in total:
                total[name] += batch_share * gradient[name]
        return total

    return combine


def last_batch_has(rows: Callable[[int, int], int]) -> Function:
    """A wrong function that takes the last batch to have rows(n, size) rows."""

    def combine(batch_gradients: list[Network], n: int, size: int) -> Network:
        *full, last = batch_gradients
        return {
            name: (size * sum(gradient[name] for gradient in full) + rows(n, size) * g) / n
            for name, g in last.items()
        }

    return combine


WHOLE_GRADIENT = Exercise(
    whole_gradient,
    passes,
    weight=0.5,
    bug=mean_of_means,
    shrinks=False,
    mistakes=[
        Mistake(
            "every_batch_full",
            "you are right only when `size` divides `n`. Write out the batches for 3 rows and "
            "a size of 2. What share of the result should each row have?",
            weighted_by(lambda rows, n, size: size / n),
        ),
        Mistake(
            "rows_dropped",
            "some rows have no say in your result. The loss is the mean over all of them.",
            weighted_by(lambda rows, n, size: (rows == size) / max(1, n // size)),
        ),
        Mistake(
            "averaged_twice",
            "your gradient is too small. Each batch's gradient is a mean already, and not a sum.",
            weighted_by(lambda rows, n, size: 1 / n),
            weighted_by(lambda rows, n, size: rows / n**2),
        ),
        Mistake(
            "wrong_total",
            "the batches count in the right proportions, but their shares do not add up to 1. "
            "What should you divide by, and how many times?",
            weighted_by(lambda rows, n, size: rows / math.ceil(n / size)),
            weighted_by(lambda rows, n, size: rows / n / math.ceil(n / size)),
            weighted_by(lambda rows, n, size: rows / size),
            weighted_by(lambda rows, n, size: rows / size / math.ceil(n / size)),
        ),
        Mistake(
            "last_batch_miscounted",
            "the last batch has the wrong share. How many rows do you give it for 3 rows "
            "and a size of 2? And for 4 rows?",
            last_batch_has(lambda n, size: n % size),
            last_batch_has(lambda n, size: size - n % size),
            last_batch_has(lambda n, size: 0),
        ),
        Mistake(
            "batches_miscounted",
            "every batch still counts the same, and only your divisor has changed. "
            "In 3 rows with a size of 2, does every row then have the same say?",
            weighted_by(lambda rows, n, size: 1 / max(1, n // size)),
            weighted_by(lambda rows, n, size: 1 / (n // size + 1)),
            weighted_by(lambda rows, n, size: 1 / size),
        ),
        Mistake(
            "short_batch_favoured",
            "a batch counts for more the fewer rows it has. Which mean holds more evidence?",
            weighted_by(lambda rows, n, size: 1 / rows / math.ceil(n / size)),
            weighted_by(lambda rows, n, size: size / rows / math.ceil(n / size)),
        ),
        Mistake(
            "total",
            "your gradient grows with the number of rows. The loss is a mean over them.",
            weighted_by(lambda rows, n, size: rows),
            weighted_by(lambda rows, n, size: 1),
        ),
    ],
)
