"""What week 6's declarations share."""

from collections.abc import Iterator

import numpy as np

from losslab.declare import Array
from reference.network import Network


def networks(rng: np.random.Generator, all_on: bool) -> Iterator[tuple[Array, Network]]:
    """Rows and a network. Every unit is on for every row, or else each is off for some."""
    if all_on:
        shapes = [(4, 1, 3, 1.0), (6, 2, 3, 10.0)]
    else:
        shapes = [(4, 1, 3, 1.0), (3, 3, 3, 0.1), (8, 2, 4, 5.0)]
    for rows, features, units, scale in shapes:
        x = rng.normal(0, scale, (rows, features))
        net = {
            "w1": rng.normal(size=(features, units)),
            "w2": rng.normal(size=(units, 2)),
            "b2": rng.normal(size=2),
        }
        sums = x @ net["w1"]
        below_every_row = sums.min(axis=0) - scale
        between_two_rows = (sums[0] + sums[1]) / 2
        net["b1"] = -below_every_row if all_on else -between_two_rows
        yield x, net


def relu(a: Array) -> Array:
    return np.maximum(0, a)
