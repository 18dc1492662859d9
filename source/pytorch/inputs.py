"""Inputs that the PyTorch notebook's declarations share.

Only function bodies import torch, so that the course loads where it is not installed.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from losslab.declare import Array

Tensor = Any
SIZES = (2, 3, 5, 8, 20, 50)

# Sizes of the standard deviation. The squares of the tiny ones are below the library's floor.
ORDINARY, TINY = (3, 6, 0.02, 2, 40, 1.5), (2e-5, 1e-4)


def observed(values: Array) -> Tensor:
    """A tensor that no gradient flows back to."""
    import torch

    return torch.tensor(values, dtype=torch.float32)


def predicted(values: Array) -> Tensor:
    """A tensor whose gradient is checked too."""
    return observed(values).requires_grad_()


def misses(rng: np.random.Generator, n: int) -> Array:
    """Of both signs, and never near 0."""
    return rng.uniform(0.3, 2.5, n) * (-1.0) ** np.arange(n)


def spreads(
    rng: np.random.Generator, scales: Sequence[float], as_log_var: bool = False
) -> Iterator[tuple[Tensor, ...]]:
    """Observations, means and standard deviations near each scale, or else log-variances."""
    for n, scale in zip(SIZES, scales, strict=False):
        sigma, mu = scale * rng.uniform(0.7, 1.4, n), scale * rng.normal(0, 1, n)
        spread = 2 * np.log(sigma) if as_log_var else sigma
        yield observed(mu + sigma * misses(rng, n)), predicted(mu), predicted(spread)
