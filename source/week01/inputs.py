"""Inputs that week 1's tutorial and lab share."""

import numpy as np
from numpy.random import Generator

from losslab.declare import Array


def table(rng: Generator, n: int, d: int) -> Array:
    """Features off the origin, with each column in units 12 times those of the one before."""
    units = 2 * 12.0 ** np.arange(d)
    return rng.normal(rng.uniform(1, 4, d), 1, (n, d)) * units
