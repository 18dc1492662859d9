"""Week 2: the Normal density, the likelihood, and the estimates that maximise it."""

import numpy as np

from losslab.declare import Array, observations

from .losses import gaussian_nll


@observations("y", positive=("sigma",))
def normal_pdf(y: Array, mu: float, sigma: float) -> Array:
    """The Normal density at each value in y.

    y:     values, an array of shape (n,)
    mu:    the mean, one number
    sigma: the standard deviation, one positive number
    Returns an array of shape (n,).
    """
    z = (y - mu) / sigma
    return np.exp(-0.5 * z**2) / (sigma * np.sqrt(2 * np.pi))


@observations("y", positive=("sigma",))
def likelihood(y: Array, mu: float, sigma: float) -> float:
    """The joint density of independent observations from one Normal distribution.

    y:     observations, an array of shape (n,)
    mu:    the mean, one number
    sigma: the standard deviation, one positive number
    Returns one number: the likelihood itself, not its logarithm.
    """
    return float(np.prod(normal_pdf(y, mu, sigma)))


@observations("y", or_scalar=("mu", "sigma"), positive=("sigma",))
def normal_logpdf(y: Array, mu: Array | float, sigma: Array | float) -> Array:
    """The natural logarithm of the Normal density at each value in y.

    y:     values, an array of shape (n,)
    mu:    the mean, one number or an array of shape (n,)
    sigma: the standard deviation, one positive number or an array of shape (n,)
    Returns an array of shape (n,). It must stay accurate for a value
    that lies hundreds of standard deviations from the mean.
    """
    z = (y - mu) / sigma
    return -0.5 * np.log(2 * np.pi) - np.log(sigma) - 0.5 * z**2


@observations("y")
def estimate_mu(y: Array) -> float:
    """The maximum-likelihood estimate of a Normal distribution's mean.

    y: observations, an array of shape (n,)
    Returns one number, in the units of y.
    """
    return float(np.sum(y) / len(y))


@observations("y")
def estimate_sigma(y: Array) -> float:
    """The maximum-likelihood estimate of a Normal distribution's standard deviation.

    y: observations, an array of shape (n,), with n at least 2
    Returns one number, in the units of y.
    """
    deviations = y - estimate_mu(y)
    return float(np.sqrt(deviations @ deviations / len(y)))


@observations("y", positive=("sigma",))
def most_likely_mean(y: Array, candidates: Array, sigma: float) -> float:
    """The candidate for mu that has the highest likelihood.

    y:          observations, an array of shape (n,)
    candidates: values of mu to try, in any order, an array of shape (M,)
    sigma:      the standard deviation, one positive number
    Returns one number: the candidate itself, not its position.
    It must work for hundreds of observations, in any units.
    """
    losses = [gaussian_nll(y, mu, sigma) for mu in candidates]
    return float(candidates[np.argmin(losses)])


@observations("y")
def standard_errors_off(y: Array, accepted: float) -> float:
    """How many standard errors the estimate of mu lies above an accepted value.

    y:        observations, an array of shape (n,), not all equal
    accepted: the value to compare with, one number in the units of y
    Returns one number, which is negative when the estimate is too low.
    The standard error uses the maximum-likelihood estimate of sigma.
    """
    typical_miss = estimate_sigma(y) / np.sqrt(len(y))
    return float((estimate_mu(y) - accepted) / typical_miss)


@observations("y", "sigma", positive=("sigma",))
def combine_readings(y: Array, sigma: Array) -> float:
    """The maximum-likelihood estimate of one quantity, read by instruments of known precision.

    y:     independent Normal readings, all centred on that quantity, an array of shape (n,)
    sigma: the standard deviation of each reading, an array of shape (n,)
    Returns one number, in the units of y.
    """
    weights = 1 / sigma**2
    return float(np.sum(weights * y) / np.sum(weights))


@observations("y", positive=("fraction",))
def estimate_flow(y: Array, fraction: float) -> float:
    """The maximum-likelihood estimate of mu, when the noise grows in proportion to mu.

    y:        independent Normal readings with the mean mu, an array of shape (n,)
    fraction: one positive number. Each reading has the standard deviation fraction * mu
    Returns one positive number, in the units of y. Work from a formula, and not by a search.
    """
    mean, mean_square = np.mean(y), np.mean(y**2)
    root = np.sqrt(mean**2 + 4 * fraction**2 * mean_square)
    return float((root - mean) / (2 * fraction**2))


def shared_sigma(y: Array, players: Array) -> float:
    """The maximum-likelihood estimate of one sigma that all the players share.

    y:       the errors of independent Normal shots, an array of shape (n,)
    players: who took each shot, an integer array of shape (n,).
             Each player has an unknown centre of her own, and took at least two shots
    Returns one number, in the units of y.
    """
    total = 0.0
    for player in np.unique(players):
        own = y[players == player]
        total += len(own) * estimate_sigma(own) ** 2
    return float(np.sqrt(total / len(y)))


@observations("y")
def batch_standard_error(y: Array, size: int) -> float:
    """The standard error of the mean of y, when each batch counts as one IID observation.

    y:    readings, an array of shape (n,)
    size: the number of entries in a batch: the first `size` make one, the next `size` another,
          and so on. It divides n, and is less than n
    Returns one number, in the units of y. Any spread that you need
    is a maximum-likelihood estimate, so that a size of 1 gives the usual standard error.
    """
    batches = y.reshape(-1, size)
    means = batches.mean(axis=1)
    return float(estimate_sigma(means) / np.sqrt(len(means)))
