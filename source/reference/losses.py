"""The four losses that the course is built around."""

import numpy as np

from losslab.declare import Array, observations


@observations("y", or_scalar=("mu", "sigma"), positive=("sigma",))
def gaussian_nll(y: Array, mu: Array | float, sigma: Array | float) -> float:
    """Negative log-likelihood of independent Normal observations:
    a sum, with the constant included.

    y:     observations, an array of shape (n,)
    mu:    the mean, one number or an array of shape (n,)
    sigma: the standard deviation, one positive number or an array of shape (n,)
    Returns one number. It must stay finite for thousands of observations,
    and for an observation that lies very far out in a tail.
    """
    z = (y - mu) / sigma
    return float(np.sum(0.5 * np.log(2 * np.pi) + np.log(sigma) + 0.5 * z**2))


@observations("y", "y_hat")
def mse(y: Array, y_hat: Array) -> float:
    """Mean squared error.

    y:     observed values, an array of shape (n,)
    y_hat: predictions, an array of shape (n,)
    Returns one number, in the units of y squared.
    """
    return float(np.mean((y - y_hat) ** 2))


@observations("y", "y_hat")
def rmse(y: Array, y_hat: Array) -> float:
    """Root mean squared error.

    y:     observed values, an array of shape (n,)
    y_hat: predictions, an array of shape (n,)
    Returns one number, in the units of y.
    """
    return float(np.sqrt(mse(y, y_hat)))


@observations("y", or_scalar=("mu", "log_var"))
def heteroscedastic_loss(y: Array, mu: Array, log_var: Array) -> float:
    """Mean Normal negative log-likelihood with a variance for each point,
    without the log(2 pi) constant.

    y:       observed values, an array of shape (n,)
    mu:      predicted means, an array of shape (n,)
    log_var: predicted s = log(sigma**2), an array of shape (n,); any real numbers
    Returns one number. The factor of one half stays.
    """
    r = y - mu
    return float(np.mean(0.5 * (log_var + np.exp(-log_var) * r**2)))
