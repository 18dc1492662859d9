"""Week 6: a network with one hidden layer, its gradients, and ways to follow and check them."""

from collections.abc import Callable

import numpy as np

from losslab.declare import Array, observations

Network = dict[str, Array]


@observations(or_scalar=("x",))
def forward(x: Array, net: Network) -> tuple[Array, Array, Array]:
    """Run a network with one hidden layer of ReLU units.

    x:   inputs, an array of shape (n, d)
    net: a dict of arrays: "w1" (d, units), "b1" (units,), "w2" (units, 2) and "b2" (2,).
         Output 0 is the mean and output 1 is the log-variance.
    Returns (mu, log_var, hidden), with shapes (n,), (n,) and (n, units).
    hidden holds the units' values after the ReLU.
    """
    hidden = np.maximum(x @ net["w1"] + net["b1"], 0)
    outputs = hidden @ net["w2"] + net["b2"]
    return outputs[:, 0], outputs[:, 1], hidden


@observations("g_mu", "g_s")
def backward(x: Array, net: Network, hidden: Array, g_mu: Array, g_s: Array) -> Network:
    """Carry a loss's gradient from the network's outputs back to its parameters.

    x, net:    as for forward
    hidden:    the units' values after the ReLU, an array of shape (n, units)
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


@observations(or_scalar=("w", "g", "average", "square"), positive=("t",))
def adam_step(
    w: Array, g: Array, average: Array, square: Array, t: int, rate: float
) -> tuple[Array, Array, Array]:
    """One step of Adam, which keeps 0.9 of the average gradient and 0.999 of the average square.

    w:       parameters, an array of any shape
    g:       their gradient at this step, an array of the same shape
    average: the running average of the earlier gradients, of the same shape
    square:  the running average of their squares, of the same shape
    t:       the number of this step, counted from 1
    rate:    the learning rate
    Returns new arrays (w, average, square), ready for step t + 1.
    The two averages go in and come out without the correction for their start at 0.
    Add 1e-8 to the root that you divide by.
    """
    average = 0.9 * average + 0.1 * g
    square = 0.999 * square + 0.001 * g**2
    direction = average / (1 - 0.9**t)
    size = np.sqrt(square / (1 - 0.999**t))
    return w - rate * direction / (size + 1e-8), average, square


@observations(or_scalar=("x",))
def lower_limit_slopes(x: Array, net: Network, z: float) -> Array:
    """How fast the lower limit mu - z * sigma of each row's prediction changes with each input.

    x, net: as for forward. No row lies exactly on a unit's bend
    z:      how many standard deviations the limit lies below the mean, one number
    Returns an array of shape (n, d). Each entry is the derivative of its row's limit
    with respect to that entry of x, while the weights and the other inputs stay as they are.
    """
    _, log_var, hidden = forward(x, net)
    sigma = np.exp(log_var / 2)
    at_outputs = np.column_stack([np.ones(len(x)), -z * sigma / 2])
    at_units = (at_outputs @ net["w2"].T) * (hidden > 0)
    return at_units @ net["w1"].T


@observations(positive=("n", "size"))
def whole_gradient(batch_gradients: list[Network], n: int, size: int) -> Network:
    """The gradient of the mean loss over all n rows, put together from one pass through them.

    batch_gradients: for each batch in turn, the gradient of that batch's mean loss,
                     as a dict of arrays. All were worked out at the same parameters
    n:               the number of rows
    size:            the batches were rows[0:size], rows[size:2 * size], and so on to the end
    Returns a new dict with the same keys and shapes as each batch's.
    """
    total = {name: np.zeros_like(g) for name, g in batch_gradients[0].items()}
    for number, gradient in enumerate(batch_gradients):
        rows = min(size, n - number * size)
        for name in total:
            total[name] += gradient[name] * rows / n
    return total


@observations(positive=("step",))
def measured_gradient(loss: Callable[[Network], float], net: Network, step: float) -> Network:
    """A loss's gradient, measured by moving one entry at a time up and down by `step`.

    loss: a function that takes a dict like net, and returns one number
    net:  the parameters, a dict of float arrays with any keys and any shapes
    step: how far to move each entry to either side, one positive number
    Returns a new dict with the keys and shapes of net, which is left as it was.
    """
    slopes = {}
    for name, values in net.items():
        slopes[name] = np.zeros(values.shape)
        for place in np.ndindex(values.shape):
            nudge = np.zeros(values.shape)
            nudge[place] = step
            above = loss(net | {name: values + nudge})
            below = loss(net | {name: values - nudge})
            slopes[name][place] = (above - below) / (2 * step)
    return slopes


def gradient_is_right(
    loss: Callable[[Network], float], gradient: Callable[[Network], Network], start: Network
) -> bool:
    """Whether `gradient` can be trusted to train on `loss`: is it really that loss's gradient?

    loss:     a function that takes a dict like start, and returns one number.
              You may ignore any ReLU bends in it.
              Its units may make all its values and slopes as huge as 1e12, or as tiny as 1e-14
    gradient: a function that takes such a dict, and returns one with the same keys and shapes
    start:    the parameters before training, a dict of float arrays.
              Training may move each entry up or down, by as much as 1
    Returns True or False. A right gradient is exact, apart from rounding.
    A wrong one may show only where entries have risen by more than 0.5,
    or only where they have fallen by more than 0.5.
    Where it shows, some array has a relative error well above 1%.
    """
    # Starting values are often special, so move every entry well away, to each side in turn.
    rng = np.random.default_rng(0)
    moves = {name: rng.uniform(0.6, 1, values.shape) for name, values in start.items()}
    for side in (1, -1):
        net = {name: start[name] + side * moves[name] for name in start}
        claimed, measured = gradient(net), measured_gradient(loss, net, 1e-6)
        for name in net:
            error = np.linalg.norm(claimed[name] - measured[name])
            if error > 1e-3 * np.linalg.norm(measured[name]):
                return False
    return True
