"""Week 5: fitting and judging a model that predicts its own spread."""

import numpy as np

from losslab.declare import Array, observations


@observations("y", "mu", "log_var")
def grad_mu(y: Array, mu: Array, log_var: Array) -> Array:
    """Gradient of the mean heteroscedastic loss with respect to each predicted mean.

    y:       observed values, an array of shape (n,)
    mu:      predicted means, an array of shape (n,)
    log_var: predicted s = log(sigma**2), an array of shape (n,); any real numbers
    Returns an array of shape (n,).
    Entry i is the derivative of the mean loss with respect to mu[i].
    """
    return -np.exp(-log_var) * (y - mu) / len(y)


@observations("y", "mu", "log_var")
def grad_log_var(y: Array, mu: Array, log_var: Array) -> Array:
    """Gradient of the mean heteroscedastic loss with respect to each predicted log-variance.

    y:       observed values, an array of shape (n,)
    mu:      predicted means, an array of shape (n,)
    log_var: predicted s = log(sigma**2), an array of shape (n,); any real numbers
    Returns an array of shape (n,).
    Entry i is the derivative of the mean loss with respect to log_var[i].
    """
    return 0.5 * (1 - np.exp(-log_var) * (y - mu) ** 2) / len(y)


@observations("mu", "log_var")
def prediction_interval(mu: Array, log_var: Array, z: float) -> tuple[Array, Array]:
    """The interval that reaches z standard deviations to each side of each predicted mean.

    mu:      predicted means, an array of shape (n,)
    log_var: predicted s = log(sigma**2), an array of shape (n,); any real numbers
    z:       one positive number, such as 1.96 for a 95% interval
    Returns (low, high): two arrays of shape (n,), in the units of mu.
    """
    sigma = np.exp(log_var / 2)
    return mu - z * sigma, mu + z * sigma


@observations("y", "low", "high")
def coverage(y: Array, low: Array, high: Array) -> float:
    """The fraction of observations that lie inside their own interval.

    y:    observed values, an array of shape (n,)
    low:  the lower end of each interval, an array of shape (n,)
    high: the upper end of each interval, an array of shape (n,)
    Returns one number from 0 to 1. A value exactly on an end counts as inside.
    """
    return float(np.mean((low <= y) & (y <= high)))


@observations("x", "u", "y")
def fit_heteroscedastic(
    x: Array, u: Array, y: Array, rate: float, steps: int
) -> tuple[float, float, float, float]:
    """Fit mu = w * x + b and log_var = v * u + c by gradient descent
    on the mean heteroscedastic loss.

    x:     the input of the mean, an array of shape (n,)
    u:     the input of the log-variance, an array of shape (n,)
    y:     observed values, an array of shape (n,)
    rate:  the learning rate
    steps: the exact number of updates
    All four parameters start at 0. Each update moves all four, with gradients that were worked out
    before any of them moved. Use the arrays as they are, without rescaling them.
    Returns four numbers, (w, b, v, c).
    """
    w = b = v = c = 0.0
    for _ in range(steps):
        mu, log_var = w * x + b, v * u + c
        g, h = grad_mu(y, mu, log_var), grad_log_var(y, mu, log_var)
        w, b = w - rate * np.sum(g * x), b - rate * np.sum(g)
        v, c = v - rate * np.sum(h * u), c - rate * np.sum(h)
    return w, b, v, c
