"""Inputs that week 11's declarations share."""

import numpy as np

from losslab.declare import Array


def a_table(rng: np.random.Generator, n: int, d: int) -> tuple[Array, Array]:
    """Columns that are neither centred nor of one scale, and a target far from zero."""
    x = rng.normal(2, 1, (n, d)) * rng.uniform(0.5, 3, d)
    return x, x @ rng.uniform(0.5, 2, d) + rng.normal(10, 2, n)
