"""Inputs that week 5's exercises share."""

import numpy as np
from numpy.random import Generator

from losslab.declare import Array


def some_points(rng: Generator, n: int, low: float, high: float) -> tuple[Array, Array, Array]:
    """Observations, means, and log-variances from `low` to `high`.

    The residuals are on the scale of their own sigma, so that no term of the loss hides the other.
    """
    log_var = rng.uniform(low, high, n)
    sigma = np.exp(log_var / 2)
    mu = sigma * rng.normal(1, 3, n)
    signs = rng.permutation(np.resize([-1, 1], n))
    return mu + sigma * signs * rng.uniform(0.2, 2.5, n), mu, log_var
