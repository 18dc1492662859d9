"""Inputs that week 10's declarations share."""

import numpy as np

from losslab.declare import Array


def counts(rng: np.random.Generator, rate: float, n: int) -> Array:
    """Counts of which the first is at least 2, and the second is 0 unless the rate is high."""
    y = rng.poisson(rate * rng.uniform(0.5, 1.5, n)).astype(float)
    y[0] += 2
    if rate <= 10:
        y[1] = 0
    return y


def a_mixture(
    rng: np.random.Generator, components: int, scale: float
) -> tuple[Array, Array, Array]:
    """Bells that overlap, with clearly unequal weights, in no particular order."""
    omega = rng.permutation(1.8 ** np.arange(components)) * rng.uniform(0.9, 1.1, components)
    mu = scale * (15 + 2.5 * rng.permutation(components) + rng.uniform(-0.3, 0.3, components))
    return omega / omega.sum(), mu, scale * rng.uniform(0.7, 1.6, components)


def draws(rng: np.random.Generator, n: int, mu: Array, sigma: Array) -> Array:
    """Observations that each lie near one of the bells."""
    chosen = rng.integers(len(mu), size=n)
    return mu[chosen] + sigma[chosen] * rng.uniform(-1.5, 1.5, n)
