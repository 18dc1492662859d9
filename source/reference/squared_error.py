"""Week 3: residuals, what the MSE says about the noise, and who gets a say in it."""

import numpy as np

from losslab.declare import Array, observations

from .losses import mse, rmse


@observations("y", "y_hat")
def residuals(y: Array, y_hat: Array) -> Array:
    """The signed miss of each prediction: positive where the prediction is too low.

    y:     observed values, an array of shape (n,)
    y_hat: predictions, an array of shape (n,)
    Returns an array of shape (n,), in the units of y.
    """
    return y - y_hat


@observations("y", "y_hat")
def variance_estimate(y: Array, y_hat: Array) -> float:
    """Maximum-likelihood estimate of the variance of Normal noise
    that is centred on the predictions.

    y:     observed values, an array of shape (n,)
    y_hat: predictions, an array of shape (n,); they may be too high or too low on average
    Returns one number: the variance that all observations share, in the units of y squared.
    """
    return mse(y, y_hat)


@observations(positive=("n", "sigma"))
def nll_from_mse(mse_value: float, n: int, sigma: float) -> float:
    """Normal negative log-likelihood of n observations, from their MSE:
    a total, with the constant included.

    mse_value: the mean squared error of the predictions, one number
    n:         the number of observations, a whole number that may be in the thousands
    sigma:     the standard deviation that they share, one positive number
    Returns one number.
    """
    return float(n / 2 * np.log(2 * np.pi) + n * np.log(sigma) + n * mse_value / (2 * sigma**2))


@observations("y", "y_hat")
def largest_miss_share(y: Array, y_hat: Array) -> float:
    """The share of the total squared error that comes from the largest miss, in either direction.

    y:     observed values, an array of shape (n,)
    y_hat: predictions, an array of shape (n,); at least one of them misses
    Returns one number between 0 and 1, not a percentage.
    """
    squares = residuals(y, y_hat) ** 2
    return float(np.max(squares) / np.sum(squares))


def rmse_per_target(y: Array, y_hat: Array) -> Array:
    """One RMSE for each target.

    y:     observed values, an array of shape (n, k): a row for each case, a column for each target
    y_hat: predictions, an array of shape (n, k)
    Returns an array of shape (k,), each entry in the units of its own column.
    """
    return np.array(
        [rmse(column, predicted) for column, predicted in zip(y.T, y_hat.T, strict=True)]
    )


@observations(positive=("scale",))
def scaled_mse(y: Array, y_hat: Array, scale: Array) -> float:
    """Mean squared error over all n * k entries,
    with each residual measured in its own target's scale.

    y:     observed values, an array of shape (n, k): a row for each case, a column for each target
    y_hat: predictions, an array of shape (n, k)
    scale: a positive number for each target, in that target's units, an array of shape (k,)
    Returns one number, which has no units.
    """
    return mse((y / scale).ravel(), (y_hat / scale).ravel())
