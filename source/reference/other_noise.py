"""Losses from noise that is not Normal, and a measure to judge a classifier by."""

import numpy as np

from losslab.declare import Array, observations


@observations("y", or_scalar=("mu",), positive=("b",))
def laplace_nll(y: Array, mu: Array | float, b: float) -> float:
    """Negative log-likelihood of independent Laplace observations:
    a sum, with the constant included.

    y:  observations, an array of shape (n,)
    mu: the centre, one number or an array of shape (n,)
    b:  the scale, one positive number
    Returns one number. It must stay finite for an observation that lies thousands of scales away.
    """
    r = y - mu
    return float(np.sum(np.log(2 * b) + np.abs(r) / b))


@observations("y", or_scalar=("mu",), positive=("b", "nu"))
def student_t_nll(y: Array, mu: Array | float, b: float, nu: float) -> float:
    """Negative log-likelihood of independent Student-t observations:
    a sum, with the constant included.

    y:  observations, an array of shape (n,)
    mu: the centre, one number or an array of shape (n,)
    b:  the scale, one positive number
    nu: the degrees of freedom, one positive number that need not be whole
    Returns one number.
    It must stay finite for hundreds of observations, and for nu in the thousands.
    """
    import math

    c = math.lgamma(nu / 2) - math.lgamma((nu + 1) / 2) + 0.5 * np.log(nu * np.pi)
    u = (y - mu) / b
    return float(np.sum(c + np.log(b) + (nu + 1) / 2 * np.log1p(u**2 / nu)))


@observations("y", "z")
def binary_cross_entropy(y: Array, z: Array) -> float:
    """Mean Bernoulli negative log-likelihood, from logits.

    y: labels, each 0.0 or 1.0, an array of shape (n,)
    z: logits (not probabilities), an array of shape (n,)
    Returns one number. It must stay finite and exact, with no clipping,
    for logits in the thousands, of either sign, whether they are right or wrong.
    """
    softplus = np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z)))
    return float(np.mean(softplus - y * z))


@observations("y", "log_rate")
def poisson_loss(y: Array, log_rate: Array) -> float:
    """Mean Poisson negative log-likelihood, without the log(y!) term.

    y:        counts (0.0, 1.0, 2.0, ...), an array of shape (n,)
    log_rate: predicted eta = log(lambda), an array of shape (n,)
    Returns one number, which may be negative. It must stay finite
    for counts in the thousands, and for a log_rate as low as -1000.
    """
    return float(np.mean(np.exp(log_rate) - y * log_rate))


@observations("y", "score", positive=("specificity",))
def sensitivity_at_specificity(y: Array, score: Array, specificity: float) -> float:
    """The highest sensitivity among all thresholds whose specificity is at least the one given.

    A case is flagged when its score is above the threshold, so equal scores are treated alike.
    y:           labels, 1.0 for ill and 0.0 for healthy, an array of shape (n,) that holds both
    score:       any real numbers, higher meaning more likely ill, an array of shape (n,)
    specificity: the least share of healthy cases to leave unflagged, above 0 and at most 1
    Returns one number between 0 and 1: the share of ill cases that are flagged.
    """
    healthy, ill = score[y == 0], score[y == 1]
    threshold = min(t for t in healthy if np.mean(healthy <= t) >= specificity)
    return float(np.mean(ill > threshold))


@observations("y", positive=("mu",))
def geometric_nll(y: Array, mu: float) -> float:
    """Negative log-likelihood of independent geometric counts that start at 0:
    a sum, with nothing dropped.

    y:  counts (0.0, 1.0, 2.0, ...), an array of shape (n,)
    mu: the mean count, one positive number
    Returns one number. It must stay finite for counts in the thousands, however small mu is.
    """
    return float(np.sum((y + 1) * np.log1p(mu) - y * np.log(mu)))
