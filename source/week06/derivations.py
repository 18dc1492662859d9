"""Week 6's derivations: the backward pass, and the slopes of a safe limit."""

from functools import partial

import numpy as np
from inputs import networks, relu

from losslab.declare import Criterion, Exercise, Function, Inputs, Mistake
from reference.network import backward, forward, lower_limit_slopes
from reference.wrong_steps import steps


def gradients_at_outputs(rng: np.random.Generator, all_on: bool) -> Inputs:
    for x, net in networks(rng, all_on):
        _, _, hidden = forward(x, net)
        g_mu, g_s = rng.normal(size=(2, len(x)))
        yield x, net, hidden, g_mu, g_s


# `g_h` is the loss's derivative with respect to the hidden values, and `g_a` that before the ReLU.
backward_with = steps(
    "x net h g_mu g_s",
    g=lambda g_mu, g_s: np.column_stack([g_mu, g_s]),
    g_h=lambda g, w2: g @ w2.T,
    g_a=lambda g_h, h: g_h * (h > 0),
    d_w1=lambda x, g_a: x.T @ g_a,
    d_b1=lambda g_a: g_a.sum(0),
    d_w2=lambda h, g: h.T @ g,
    d_b2=lambda g: g.sum(0),
    gradient=lambda d_w1, d_b1, d_w2, d_b2: {"w1": d_w1, "b1": d_b1, "w2": d_w2, "b2": d_b2},
    result=lambda gradient: gradient,
)


def biases_summed_over(axis: int | None) -> Function:
    return backward_with(d_b1=lambda g_a: g_a.sum(axis), d_b2=lambda g: g.sum(axis))


BACKWARD = Exercise(
    backward,
    shrinks=False,
    weight=0.75,
    criteria=[
        Criterion("every unit on", 1, partial(gradients_at_outputs, all_on=True)),
        Criterion("some units off", 2, partial(gradients_at_outputs, all_on=False)),
    ],
    mistakes=[
        Mistake(
            "no_gate",
            "units that are off still pass a gradient to the first layer. What is the ReLU's slope "
            "there?",
            backward_with(g_a=lambda g_h: g_h),
            backward_with(d_b1=lambda g_h: g_h.sum(0)),
            backward_with(d_w1=lambda x, g_h: x.T @ g_h),
        ),
        Mistake(
            "gate_is_value",
            "the first layer's gradient is scaled by the hidden values. The chain rule needs the "
            "ReLU's slope, which is 0 or 1.",
            backward_with(g_a=lambda g_h, h: g_h * h),
        ),
        Mistake(
            "gate_on_gradient",
            "the first layer's gradient is cut off where it is negative. What decides is "
            "whether the unit was on, whatever the gradient's sign.",
            backward_with(g_a=lambda g_h: relu(g_h)),
            backward_with(g_a=lambda g_h, h: relu(g_h) * (h > 0)),
        ),
        Mistake(
            "wrong_gate",
            "the gradient passes through the wrong units. "
            "It should pass exactly where the unit was on, with its bias counted.",
            backward_with(g_a=lambda g_h, h: g_h * (h <= 0)),
            backward_with(g_a=lambda g_h, x, w1: g_h * (x @ w1 > 0)),
        ),
        Mistake(
            "other_slope",
            "the first layer uses the slope of tanh or of the sigmoid. These units are ReLUs.",
            backward_with(g_a=lambda g_h, h: g_h * (1 - h**2)),
            backward_with(g_a=lambda g_h, h: g_h * h * (1 - h)),
        ),
        Mistake(
            "one_path",
            "the first layer hears from only one output. "
            "Each hidden unit feeds both, so two paths add up.",
            backward_with(g_h=lambda g_mu, w2: np.outer(g_mu, w2[:, 0])),
            backward_with(g_h=lambda g_s, w2: np.outer(g_s, w2[:, 1])),
        ),
        Mistake(
            "skips_w2",
            "the first layer's gradient does not depend on the second layer's weights. "
            "They say how much each unit matters to each output.",
            backward_with(g_h=lambda g_mu, g_s: (g_mu + g_s)[:, None]),
        ),
        Mistake(
            "averaged_twice",
            "a gradient is n times too small. The 1/n is already in the gradients that you were "
            "handed, so rows add up.",
            backward_with(
                result=lambda x, gradient: {key: d / len(x) for key, d in gradient.items()}
            ),
            backward_with(d_b1=lambda g_a: g_a.mean(0), d_b2=lambda g: g.mean(0)),
            backward_with(d_b1=lambda g_a: g_a.mean(0)),
            backward_with(d_b2=lambda g: g.mean(0)),
            backward_with(
                d_w1=lambda x, g_a: x.T @ g_a / len(x), d_w2=lambda h, g, x: h.T @ g / len(x)
            ),
        ),
        Mistake(
            "bias_axis",
            "a bias gradient has the wrong shape. Each bias is shared by all rows, so add over the "
            "rows and nothing else.",
            biases_summed_over(axis=1),
            biases_summed_over(axis=None),
            backward_with(d_b1=lambda g_a: g_a, d_b2=lambda g: g),
        ),
        Mistake(
            "w2_before_relu",
            "the gradient of `w2` uses the values before the ReLU. Which values did those "
            "weights multiply?",
            backward_with(d_w2=lambda x, w1, b1, g: (x @ w1 + b1).T @ g),
        ),
        Mistake(
            "w2_from_slope",
            "the gradient of `w2` uses only whether each unit was on. Which values did those "
            "weights multiply?",
            backward_with(d_w2=lambda h, g: (h > 0).T @ g),
        ),
        Mistake(
            "descends",
            "your result is a step of descent, or the parameters after one. "
            "Return the derivatives, and leave the step to the optimiser.",
            backward_with(result=lambda gradient: {key: -d for key, d in gradient.items()}),
            backward_with(
                result=lambda net, gradient: {key: net[key] - d for key, d in gradient.items()}
            ),
        ),
    ],
)


def limits(rng: np.random.Generator, all_on: bool) -> Inputs:
    """Rows, a network and z."""
    for x, net in networks(rng, all_on):
        # Small outputs keep sigma near the mean's size, so that neither path hides the other.
        largest = np.abs(forward(x, net)[1]).max()
        calm = net | {"w2": net["w2"] / max(1, largest), "b2": net["b2"] / max(1, largest)}
        yield x, calm, rng.uniform(1.2, 2.5)


# `by_s` is the limit's derivative with respect to s, and so on back through the network.
slopes_with = steps(
    "x net z",
    h=lambda x, w1, b1: relu(x @ w1 + b1),
    sigma=lambda h, w2, b2: np.exp((h @ w2[:, 1] + b2[1]) / 2),
    by_s=lambda z, sigma: -z * sigma / 2,
    by_mu=lambda x: np.ones(len(x)),
    by_h=lambda by_mu, w2, by_s: np.outer(by_mu, w2[:, 0]) + np.outer(by_s, w2[:, 1]),
    by_a=lambda by_h, h: by_h * (h > 0),
    result=lambda by_a, w1: by_a @ w1.T,
)


def link(factor: float, power: int) -> Function:
    """The limit's slope with respect to s, taken to be -z * factor * sigma**power."""
    return lambda z, sigma: -z * factor * sigma**power


WRONG_LINKS = [link(1, 0), link(0.5, 0), link(1, 1), link(1, 2), link(0.5, 2), link(0.5, -1)]

# A student may get the link wrong and make another mistake too. The first here is the right one.
LINKS = [link(0.5, 1), *WRONG_LINKS]
COMMON_LINKS = LINKS[:4]

LOWER_LIMIT_SLOPES = Exercise(
    lower_limit_slopes,
    weight=0.75,
    atol=1e-9,
    criteria=[
        Criterion("every unit on", 1, partial(limits, all_on=True)),
        Criterion("some units off", 2, partial(limits, all_on=False)),
    ],
    mistakes=[
        Mistake(
            "mean_only",
            "these are the slopes of the mean. An input also moves the limit through the spread.",
            slopes_with(by_s=lambda sigma: 0 * sigma),
        ),
        Mistake(
            "sigma_link",
            "the path through the mean is right, and the one through the spread has the wrong "
            "size. The network's output is not sigma. How does sigma change with it?",
            *(slopes_with(by_s=by_s) for by_s in WRONG_LINKS),
        ),
        Mistake(
            "upper_limit",
            "a wider spread raises your limit. Which way should it move a lower one?",
            *(slopes_with(by_s=link(-factor, power)) for factor in (0.5, 1) for power in (0, 1, 2)),
        ),
        Mistake(
            "no_gate",
            "units that are off add to your slopes. Does a small change of input get through them?",
            *(slopes_with(by_s=by_s, by_a=lambda by_h: by_h) for by_s in LINKS),
        ),
        Mistake(
            "value_for_slope",
            "a value stands where the chain rule needs a slope. If the mean rises by 0.01, "
            "how far does the limit move? And a unit's output, if its input does?",
            *(
                slopes_with(by_s=by_s, by_mu=lambda h, w2, b2: h @ w2[:, 0] + b2[0])
                for by_s in LINKS
            ),
            *(slopes_with(by_s=by_s, by_a=lambda by_h, h: by_h * h) for by_s in COMMON_LINKS),
        ),
        Mistake(
            "spread_only",
            "these slopes come from the spread alone. An input also moves the mean.",
            *(slopes_with(by_s=by_s, by_mu=lambda sigma: 0 * sigma) for by_s in COMMON_LINKS),
        ),
        Mistake(
            "sigma_outside",
            "the mean's path is scaled by something that belongs to the spread's. "
            "Work out each path alone, and add them last.",
            slopes_with(by_mu=lambda z, sigma: -z * sigma / 2),
        ),
        Mistake(
            "stops_short",
            "your result does not reach the inputs. What lies between an input and a unit, "
            "and is it the weight or the input that you vary here?",
            slopes_with(result=lambda by_a: by_a),
            slopes_with(result=lambda x, by_a: x.T @ by_a),
            slopes_with(result=lambda by_a, w1, x: by_a @ w1.T * x),
        ),
        Mistake(
            "averaged",
            "your slopes shrink as rows are added. Each row has its own limit: no mean is taken.",
            slopes_with(result=lambda by_a, w1, x: by_a @ w1.T / len(x)),
        ),
    ],
)
