"""Inputs that week 7's declarations share."""

import numpy as np

from losslab.declare import Array

SIZES = [(3, 1.0), (8, 0.05), (14, 30.0)]  # the number of rows, and their scale


def predictions(rng: np.random.Generator, n: int, scale: float) -> tuple[Array, Array, Array]:
    """Observations, means and standard deviations that roughly suit each other."""
    mu, sigma = rng.normal(2 * scale, scale, n), scale * np.exp(rng.normal(0, 0.6, n))
    return rng.normal(mu, 1.2 * sigma), mu, sigma
