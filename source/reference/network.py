"""Week 6: a network with one hidden layer that predicts a mean and a log-variance,
and ensembles of them.
"""

import numpy as np

from losslab.declare import Array, observations

Network = dict[str, Array]


@observations(or_scalar=("x",))
def forward(x: Array, net: Network) -> tuple[Array, Array, Array]:
    """Run a network with one hidden layer of h ReLU units.

    x:   inputs, an array of shape (n, d)
    net: a dict of arrays: "w1" (d, h), "b1" (h,), "w2" (h, 2) and "b2" (2,).
         Output 0 is the mean and output 1 is the log-variance.
    Returns (mu, log_var, hidden), with shapes (n,), (n,) and (n, h).
    hidden holds the units' values after the ReLU.
    """
    hidden = np.maximum(x @ net["w1"] + net["b1"], 0)
    outputs = hidden @ net["w2"] + net["b2"]
    return outputs[:, 0], outputs[:, 1], hidden


@observations("g_mu", "g_s")
def backward(x: Array, net: Network, hidden: Array, g_mu: Array, g_s: Array) -> Network:
    """Carry a loss's gradient from the network's outputs back to its parameters.

    x, net:    as for forward
    hidden:    the units' values after the ReLU, an array of shape (n, h)
    g_mu, g_s: the loss's derivative with respect to each row's mean and log-variance,
               arrays of shape (n,). Any 1/n of the loss is already in them.
    Returns a new dict with the keys and shapes of net:
    the derivative with respect to each parameter.
    A unit whose value is 0 on a row passes nothing back on that row.
    """
    g_outputs = np.column_stack([g_mu, g_s])
    g_a = (g_outputs @ net["w2"].T) * (hidden > 0)
    return {
        "w1": x.T @ g_a,
        "b1": g_a.sum(axis=0),
        "w2": hidden.T @ g_outputs,
        "b2": g_outputs.sum(axis=0),
    }


@observations("y", "mu", "log_var")
def beta_nll_gradients(y: Array, mu: Array, log_var: Array, beta: float) -> tuple[Array, Array]:
    """Gradients of the mean beta-NLL, in which each row's weight is treated as a constant.

    y:       observed values, an array of shape (n,)
    mu:      predicted means, an array of shape (n,)
    log_var: predicted s = log(sigma**2), an array of shape (n,)
    beta:    one number from 0 to 1. A row's weight is its predicted variance to the power beta.
    Returns (g_mu, g_s), each of shape (n,): the derivatives with respect to mu and to log_var.
    With beta = 0 they are the gradients of heteroscedastic_loss, which is a mean over the rows.
    """
    r, variance = y - mu, np.exp(log_var)
    weight = variance**beta
    g_mu = -r / variance / len(y)
    g_s = 0.5 * (1 - r**2 / variance) / len(y)
    return weight * g_mu, weight * g_s


@observations("y", "mu", "sigma", positive=("sigma",))
def calibration_curve(y: Array, mu: Array, sigma: Array, z: Array) -> Array:
    """For each multiplier in z, the fraction of rows
    that lie within that many sigmas of their mean.

    y:     observed values, an array of shape (n,)
    mu:    predicted means, an array of shape (n,)
    sigma: predicted standard deviations, a positive array of shape (n,)
    z:     positive multipliers in any order, an array of shape (k,)
    Returns an array of shape (k,), in the order of z, with entries from 0 to 1.
    A value exactly on the edge of its interval counts as inside.
    """
    return np.array([np.mean(np.abs(y - mu) <= multiplier * sigma) for multiplier in z])


@observations("mu", "log_var", positive=("scale",))
def restore_units(mu: Array, log_var: Array, centre: float, scale: float) -> tuple[Array, Array]:
    """Turn predictions of the standardised target (y - centre) / scale into predictions of y.

    mu:      predicted means of the standardised target, an array of shape (n,)
    log_var: its predicted log-variances, an array of shape (n,)
    centre:  the number that was subtracted from y
    scale:   the positive number that y was then divided by
    Returns (mu, log_var) for y itself, each of shape (n,).
    """
    return centre + scale * mu, log_var + 2 * np.log(scale)


@observations(or_scalar=("mus", "log_vars"))
def ensemble_moments(mus: Array, log_vars: Array) -> tuple[Array, Array, Array]:
    """The mean of an ensemble of m equally weighted networks, and the two parts of its variance.

    mus:      predicted means, an array of shape (m, n):
              a row for each network, a column for each input
    log_vars: predicted log-variances, an array of shape (m, n)
    Returns (mu, aleatoric, epistemic), each of shape (n,).
    The last two are variances, in the units of y squared. Every average divides by m.
    """
    mu = np.mean(mus, axis=0)
    aleatoric = np.mean(np.exp(log_vars), axis=0)
    epistemic = np.mean((mus - mu) ** 2, axis=0)
    return mu, aleatoric, epistemic
