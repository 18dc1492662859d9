"""Formulas from which several of week 10's known mistakes are made."""

import math
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy import log

from losslab.declare import Array, Function


def log_factorial(y: Array) -> Array:
    return np.array([math.lgamma(count + 1) for count in y])


def total_and_mean(nll: Function) -> list[Function]:
    """A wrong NLL, alone and divided by the number of observations as well."""
    return [nll, lambda y, *model: nll(y, *model) / len(y)]


def log_bell(r: Array, sigma: Array) -> Array:
    """The logarithm of a Normal's density, at a distance r from its mean."""
    return -0.5 * log(2 * np.pi) - log(sigma) - 0.5 * (r / sigma) ** 2


def log_heights(y: Array, mu: Array, sigma: Array) -> Array:
    """A row for each observation, and a column for each bell."""
    return log_bell(y[:, None] - mu, sigma)


def tail(z: Any) -> Array:
    """The chance that a standard Normal draw is above z."""
    return 1 - np.vectorize(NormalDist().cdf)(z)


def as_one_bell(omega: Array, mu: Array, sigma: Array) -> tuple[Array, Array, Array]:
    """A mixture of one component, with this mixture's mean and variance."""
    variance = omega @ (sigma**2 + (mu - omega @ mu) ** 2)
    return np.ones(1), np.array([omega @ mu]), np.sqrt([variance])
