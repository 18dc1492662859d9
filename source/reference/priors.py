"""Week 11: priors, the penalties that they become, and how much a fit owes to luck."""

import numpy as np

from losslab.declare import Array, observations
from reference.linear import mse_gradient


@observations("prior", "likelihood")
def posterior(prior: Array, likelihood: Array) -> Array:
    """The probability of each of M candidates, once the data have been seen.

    prior:      each candidate's probability beforehand, an array of shape (M,) that adds up to 1
    likelihood: the probability or density that each gives to the data, an array of shape (M,)
    Returns an array of shape (M,).
    """
    joint = prior * likelihood
    return joint / np.sum(joint)


@observations("y")
def ridge_fit(x: Array, y: Array, alpha: float) -> tuple[Array, float]:
    """The linear model with the smallest J = MSE + alpha * sum(w**2), solved for exactly.

    x:     features, an array of shape (n, d); use them at their own scale. d may be larger than n
    y:     observed values, an array of shape (n,)
    alpha: the strength of the penalty, one positive number. The intercept is not penalised
    Returns (w, b): an array of shape (d,), then one number.
    """
    n, d = x.shape
    centre = np.mean(x, axis=0)
    centred = x - centre
    w = np.linalg.solve(centred.T @ centred / n + alpha * np.eye(d), centred.T @ y / n)
    b = np.mean(y) - centre @ w
    return w, float(b)


@observations("y")
def decay_step(
    x: Array, y: Array, w: Array, b: float, rate: float, alpha: float
) -> tuple[Array, float]:
    """One step of gradient descent on a linear model's J = MSE + alpha * sum(w**2).

    x:     features, an array of shape (n, d)
    y:     observed values, an array of shape (n,)
    w, b:  the parameters before the step: an array of shape (d,), and one number
    rate:  the learning rate, one positive number
    alpha: the strength of the penalty, one positive number
    Returns (w, b) after the step: an array of shape (d,), then one number.
    """
    grad_w, grad_b = mse_gradient(x, y, w, b)
    new_w = (1 - 2 * rate * alpha) * w - rate * grad_w
    new_b = b - rate * grad_b
    return new_w, new_b


@observations("truth")
def bias_and_variance(predictions: Array, truth: Array) -> tuple[float, float]:
    """The two parts of a method's squared error, each averaged over n inputs.

    predictions: an array of shape (M, n). Each row is from a fit to another training set
    truth:       the true mean of the target at each input, an array of shape (n,)
    Returns two numbers: the squared bias, then the variance, which divides by M.
    """
    average_fit = np.mean(predictions, axis=0)
    squared_bias = np.mean((average_fit - truth) ** 2)
    variance = np.mean((predictions - average_fit) ** 2)
    return float(squared_bias), float(variance)


@observations("x", "y")
def lasso_weight(x: Array, y: Array, alpha: float) -> float:
    """The w with the smallest J = mean((y - w * x)**2) + alpha * abs(w), solved for exactly.

    x:     one feature, an array of shape (n,), at any scale and not all zeros
    y:     observed values, an array of shape (n,)
    alpha: the strength of the penalty, one positive number
    Returns one number. The model has no intercept.
    """
    agreement = np.mean(x * y)
    if agreement > alpha / 2:
        w = (agreement - alpha / 2) / np.mean(x**2)
    elif agreement < -alpha / 2:
        w = (agreement + alpha / 2) / np.mean(x**2)
    else:
        w = 0.0
    return float(w)


@observations("y", positive=("sigma", "sigma_step"))
def most_probable_levels(y: Array, sigma: float, sigma_step: float) -> Array:
    """The MAP estimate of a level that drifts from day to day, solved for exactly.

    y:          one reading for each day, in order, an array of shape (n,) with n at least 2
    sigma:      the standard deviation of a reading around its day's level, one positive number
    sigma_step: the standard deviation of the level's change from one day to the next, likewise
    Returns an array of shape (n,), with a level for each day.
    """
    identity = np.eye(len(y))
    steps = identity[1:] - identity[:-1]  # steps @ levels is the change on each night
    strength = sigma**2 / sigma_step**2
    return np.linalg.solve(identity + strength * steps.T @ steps, y)


@observations("y")
def bootstrap_errors(x: Array, y: Array, alpha: float, resamples: Array) -> Array:
    """The bootstrap's standard error for each weight of a ridge fit.

    x:         features, an array of shape (n, d)
    y:         observed values, an array of shape (n,)
    alpha:     the strength of the penalty, for `ridge_fit`
    resamples: an integer array of shape (M, n). Each row holds the row numbers of one resample
    Returns an array of shape (d,). The standard deviation divides by M - 1.
    """
    weights = np.zeros((len(resamples), x.shape[1]))
    for m, rows in enumerate(resamples):
        weights[m], _ = ridge_fit(x[rows], y[rows], alpha)
    return np.std(weights, axis=0, ddof=1)


@observations("y")
def price_list(x: Array, y: Array, is_category: Array) -> tuple[Array, float]:
    """A linear model of log price, whose weights for the categories can be quoted.

    x:           300 houses of Ames, an array of shape (300, d), not scaled
    y:           their log prices, an array of shape (300,)
    is_category: a boolean array of shape (d,), true for the columns of 0 and 1
    Returns (w, b): an array of shape (d,), then one number. The predictions are x @ w + b.
    It has four goals:
    - accurate: trained on either set of houses, its MAE on the validation houses is at most 0.11,
      even if the columns that are measurements are given in other units;
    - steady: given another 300 houses, no category's weight moves by more than 0.15;
    - responsive: if every house of one common category had sold for double, its weight would rise
      by at least 0.15. The check tries three categories, each with more than 30 of the houses;
    - informative: at least three categories add or take off 0.01 or more, so the list is not flat.
    """
    # A category keeps its own unit, so that the prior on its effect is the same however rare it is.
    spread = np.std(x, axis=0)
    scale = np.where(is_category | (spread == 0), 1, spread)
    w, b = ridge_fit(x / scale, y, 0.03)
    return w / scale, b
