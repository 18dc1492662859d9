"""Inputs that week 2's exercises share."""

import numpy as np
from numpy.random import Generator

from losslab.declare import Array


def skewed(rng: Generator, n: int, scale: float) -> Array:
    """Readings whose mean, median and midpoint all differ. For an odd n they start below 0."""
    steps = 4 * np.linspace(0.1, 1, n) ** 3 * rng.uniform(0.9, 1.1, n)
    start = rng.uniform(2, 4) * (-2 if n % 2 else 1)
    return scale * (start + rng.permutation(steps))
