"""Week 10: losses for counts, for positive amounts and for mixtures."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from losslab.declare import Array, observations

from .linear import least_squares


def of_a_mixture(function: Callable[..., float]) -> Callable[..., float]:
    """Refuse weights that do not add up to 1, so that no hint's small example has them."""
    signature = inspect.signature(function)

    @functools.wraps(function)
    def guarded(*args: Any, **kwargs: Any) -> float:
        omega = signature.bind(*args, **kwargs).arguments["omega"]
        if not abs(np.sum(omega) - 1) <= 1e-5:
            raise ValueError("omega must add up to 1")
        return function(*args, **kwargs)

    return guarded


@observations("y", "log_rate")
def poisson_loss(y: Array, log_rate: Array) -> float:
    """Mean Poisson negative log-likelihood, without the log(y!) term.

    y:        counts (0.0, 1.0, 2.0, ...), an array of shape (n,)
    log_rate: the predicted log-means a = log(mu), an array of shape (n,)
    Returns one number, which may be negative. It must stay finite
    for counts in the thousands, and for a log_rate as low as -1000.
    """
    return float(np.mean(np.exp(log_rate) - y * log_rate))


@observations("y", "exposure", positive=("exposure",))
def poisson_gradient(
    x: Array, y: Array, exposure: Array, w: Array, b: float
) -> tuple[Array, float]:
    """The gradient of the mean Poisson loss, when the log of the rate is linear in the features.

    x:        features, an array of shape (n, d)
    y:        counts, an array of shape (n,)
    exposure: how long each row was watched, an array of shape (n,) of positive numbers
    w, b:     the weights, of shape (d,), and the intercept, of the log-rate per unit of exposure
    Returns (grad_w, grad_b): an array of shape (d,), then one number.
    """
    mu = exposure * np.exp(x @ w + b)
    slopes = mu - y
    return x.T @ slopes / len(y), float(np.mean(slopes))


@observations("y", positive=("omega", "sigma"))
@of_a_mixture
def mixture_nll(y: Array, omega: Array, mu: Array, sigma: Array) -> float:
    """Negative log-likelihood of independent observations from one mixture of Normals:
    a sum, with nothing dropped.

    y:     observations, an array of shape (n,)
    omega: the components' weights, an array of shape (K,) of positive numbers that add up to 1
    mu:    their means, an array of shape (K,)
    sigma: their standard deviations, an array of shape (K,) of positive numbers
    Returns one number. It must stay finite and exact for an observation
    that lies hundreds of standard deviations from every component.
    """
    z = (y[:, None] - mu) / sigma
    u = np.log(omega) - 0.5 * np.log(2 * np.pi) - np.log(sigma) - 0.5 * z**2
    largest = np.max(u, axis=1)
    log_density = largest + np.log(np.sum(np.exp(u - largest[:, None]), axis=1))
    return float(-np.sum(log_density))


@observations("y", positive=("mu",))
def geometric_nll(y: Array, mu: float) -> float:
    """Negative log-likelihood of independent geometric counts that start at 0:
    a sum, with nothing dropped.

    y:  counts (0.0, 1.0, 2.0, ...), an array of shape (n,)
    mu: the mean count, one positive number
    Returns one number. It must stay finite for counts in the thousands, however small mu is.
    """
    return float(np.sum((y + 1) * np.log1p(mu) - y * np.log(mu)))


@observations("y", "mu", positive=("mu", "omega"))
def catch_nll(y: Array, mu: Array, omega: float) -> float:
    """Negative log-likelihood of independent visitors' catches: a sum, with nothing dropped.

    y:     the fish that each visitor caught (0.0, 1.0, 2.0, ...), an array of shape (n,)
    mu:    each visitor's mean catch if they do fish, an array of shape (n,) of positive numbers
    omega: the probability that a visitor does not fish at all, one number above 0 and below 1
    Returns one number. It must stay finite for catches and means in the thousands.
    """
    import math

    total = 0.0
    for count, mean in zip(y, mu, strict=True):
        if count:  # some fish, so this visitor was fishing
            total += mean - count * np.log(mean) + math.lgamma(count + 1) - np.log(1 - omega)
        else:  # a walker, or an angler with no luck
            total -= np.log(omega + (1 - omega) * np.exp(-mean))
    return float(total)


@observations(positive=("omega", "sigma"))
@of_a_mixture
def chance_over(limit: float, omega: Array, mu: Array, sigma: Array) -> float:
    """The probability that one draw from a mixture of Normals is greater than `limit`.

    limit: one number
    omega: the components' weights, an array of shape (K,) of positive numbers that add up to 1
    mu:    their means, an array of shape (K,)
    sigma: their standard deviations, an array of shape (K,) of positive numbers
    Returns one number from 0 to 1.
    """
    from statistics import NormalDist

    z = (limit - mu) / sigma
    tails = np.array([1 - NormalDist().cdf(distance) for distance in z])
    return float(np.sum(omega * tails))


@observations("y_train", positive=("y_train",))
def expected_prices(x_train: Array, y_train: Array, x: Array) -> Array:
    """The mean price of each new house, under a log-Normal model of the training houses.

    The mean of the log-price is linear in the features, and one sigma serves every house.
    The weights, the intercept and sigma are all fitted by maximum likelihood.
    x_train: features of the training houses, an array of shape (n, d); use them as they are
    y_train: their prices (not logarithms), an array of shape (n,) of positive numbers
    x:       the same features of the new houses, an array of shape (n_new, d)
    Returns an array of shape (n_new,), in the units of y_train.
    """
    w, b = least_squares(x_train, np.log(y_train))
    r = np.log(y_train) - (x_train @ w + b)
    variance = np.mean(r**2)
    return np.exp(x @ w + b + variance / 2)


@observations("y", positive=("omega", "sigma"))
@of_a_mixture
def fair_nll(y: Array, omega: Array, mu: Array, sigma: Array) -> float:
    """Minus the logarithm of the probability that a logbook reads exactly y: a sum.

    The true waits are independent draws from this mixture of Normals, and the logbook gives each
    as the nearest whole number.
    y: the records, an array of shape (n,)
    omega, mu, sigma: the mixture, as for `mixture_nll`
    Returns one number.
    You may assume that every record has a probability above one in a billion.
    """
    total = 0.0
    for record in y:
        over_start = chance_over(record - 0.5, omega, mu, sigma)
        over_end = chance_over(record + 0.5, omega, mu, sigma)
        total -= np.log(over_start - over_end)
    return float(total)
