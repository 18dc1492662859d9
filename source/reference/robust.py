"""Week 8: losses that learn a median or a quantile, and lines that resist wild points."""

from collections.abc import Callable

import numpy as np

from losslab.declare import Array, observations


@observations("y", or_scalar=("mu",), positive=("b",))
def laplace_nll(y: Array, mu: Array | float, b: float) -> float:
    """Negative log-likelihood of independent Laplace observations:
    a sum, with the constant included.

    y:  observations, an array of shape (n,)
    mu: the centre, one number or an array of shape (n,)
    b:  the scale gamma, one positive number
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
    b:  the scale gamma, one positive number
    nu: the degrees of freedom, one positive number that need not be whole
    Returns one number.
    It must stay finite for hundreds of observations, and for nu in the thousands.
    """
    import math

    c_nu = math.lgamma(nu / 2) - math.lgamma((nu + 1) / 2) + 0.5 * np.log(nu * np.pi)
    z = (y - mu) / b
    return float(np.sum(c_nu + np.log(b) + (nu + 1) / 2 * np.log1p(z**2 / nu)))


@observations("y", "y_hat", positive=("delta",))
def huber_loss(y: Array, y_hat: Array, delta: float) -> float:
    """Mean Huber loss.

    y:     observed values, an array of shape (n,)
    y_hat: predictions, an array of shape (n,)
    delta: the size of miss at which the square turns into a line, one positive number
    Returns one number.
    """
    miss = np.abs(y - y_hat)
    square = miss**2 / 2
    line = delta * (miss - delta / 2)
    return float(np.mean(np.where(miss <= delta, square, line)))


@observations("y", "y_hat", positive=("tau",))
def pinball_loss(y: Array, y_hat: Array, tau: float) -> float:
    """Mean pinball loss of predictions that aim at the quantile of level tau.

    y:     observed values, an array of shape (n,)
    y_hat: predictions, an array of shape (n,)
    tau:   the level, one number between 0 and 1
    Returns one number, in the units of y.
    """
    r = y - y_hat
    return float(np.mean(np.where(r > 0, tau * r, (tau - 1) * r)))


@observations("demand", positive=("price", "cost"))
def baking_plan(demand: Array, price: float, cost: float, refund: float) -> tuple[float, float]:
    """The level of the quantile that a baker should aim at, and the number of loaves to bake.

    demand: the loaves asked for on each past day, whole numbers in an array of shape (n,)
    price:  what a customer pays for a loaf, one number
    cost:   what a loaf costs to bake, one number below the price
    refund: what a farmer pays for an unsold loaf, one number from 0 up to, but below, the cost
    Returns (tau, loaves): the level, between 0 and 1, and then the whole number of loaves
    that would have made the most profit if it had been baked on every past day.
    If several numbers tie, any of them will do.
    """
    missed_profit = price - cost
    waste = cost - refund
    tau = missed_profit / (missed_profit + waste)
    days_to_cover = int(np.ceil(tau * len(demand)))
    return tau, float(np.sort(demand)[days_to_cover - 1])


@observations("y", "y_hat")
def two_scales(y: Array, y_hat: Array) -> tuple[float, float]:
    """Maximum-likelihood scales of noise that falls off at its own pace on each side of its peak.

    y:     the times that the trips took, an array of shape (n,)
    y_hat: the timetable, at which each trip's density peaks, an array of shape (n,)
    At least one trip is early (y below y_hat), and at least one is late.
    Returns (gamma_early, gamma_late): two positive numbers, in the units of y.
    """
    r = y - y_hat
    early = -np.sum(r[r < 0])
    late = np.sum(r[r > 0])
    shared = np.sqrt(early * late)
    return float((early + shared) / len(y)), float((late + shared) / len(y))


@observations("x", "y", positive=("tau", "rate"))
def quantile_line(x: Array, y: Array, tau: float, rate: float, steps: int) -> tuple[float, float]:
    """Fit y_hat = w * x + b by gradient descent on the mean pinball loss, from w = b = 0.

    x, y:  the input and the target, arrays of shape (n,); use them as they are
    tau:   the level, one number between 0 and 1
    rate:  the learning rate, one positive number
    steps: exactly how many steps to take. Each moves w and b together, by one gradient
    A point that lies exactly on the line counts as below it.
    Returns (w, b) after the last step.
    """
    w = b = 0.0
    for _ in range(steps):
        r = y - (w * x + b)
        pull = np.where(r > 0, tau, tau - 1)
        w = w + rate * np.mean(pull * x)
        b = b + rate * np.mean(pull)
    return float(w), float(b)


@observations("x", "y")
def reweighted_line(
    x: Array, y: Array, weight_of: Callable[[Array], Array], steps: int
) -> tuple[float, float]:
    """Fit y_hat = w * x + b by reweighted least squares.

    x, y:      the input and the target, arrays of shape (n,)
    weight_of: a function that takes an array of residuals y - y_hat,
               and returns an array with a positive weight omega for each
    steps:     exactly how many times to reweight and refit, an int that may be 0
    The first line is that of plain least squares. Each step finds the line with the lowest
    sum of omega * r**2, where the weights come from the residuals of the line before.
    Returns (w, b) of the last line.
    """
    omega = np.ones(len(x))
    for _ in range(steps + 1):
        x_bar = np.average(x, weights=omega)
        y_bar = np.average(y, weights=omega)
        w = np.sum(omega * (x - x_bar) * y) / np.sum(omega * (x - x_bar) ** 2)
        b = y_bar - w * x_bar
        omega = weight_of(y - (w * x + b))
    return float(w), float(b)


@observations("x", "y")
def resistant_line(x: Array, y: Array) -> tuple[float, float]:
    """A line that follows the main body of the points, whatever a few strays do.

    x, y: the input and the target, arrays of shape (n,), in any order and in any units
    Of the 40 to 100 points, at least nine in ten scatter around one true line.
    The rest are strays, which may be wild in x, in y or in both. Any method will do.
    Your line passes if, over the main body's range of x, its distance from the true line
    stays below three standard deviations of the scatter.
    Returns (w, b): the slope, then the intercept.
    """
    # The median and the median distance from it are not dragged by the strays.
    lever = np.abs(x - np.median(x))
    kept = lever <= 5 * np.median(lever)
    # With no long lever left, a bounded pull is enough.
    return reweighted_line(x[kept], y[kept], lambda r: 1 / np.maximum(np.abs(r), 1e-9), steps=20)
