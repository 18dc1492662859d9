"""Week 6's exercises. The forward pass and Adam's step are declared here."""

from collections.abc import Callable
from functools import partial

import numpy as np
from batches import WHOLE_GRADIENT
from derivations import BACKWARD, LOWER_LIMIT_SLOPES
from inputs import networks, relu
from lab import GRADIENT_IS_RIGHT

from losslab.declare import Criterion, Exercise, Function, Inputs, Mistake
from reference.network import adam_step, forward
from reference.wrong_steps import steps

# `a` is the first layer's weighted sum, and `h` the hidden values.
forward_with = steps(
    "x net",
    a=lambda x, w1, b1: x @ w1 + b1,
    h=lambda a: relu(a),
    out=lambda h, w2, b2: h @ w2 + b2,
    result=lambda out, h: (*out.T, h),
)

FORWARD = Exercise(
    forward,
    weight=0.5,
    criteria=[
        Criterion("every unit on", 1, partial(networks, all_on=True)),
        Criterion("some units off", 2, partial(networks, all_on=False)),
    ],
    mistakes=[
        Mistake(
            "no_relu",
            "some hidden values are negative, so the network is still linear. "
            "Which step switches a unit off?",
            forward_with(h=lambda a: a),
        ),
        Mistake(
            "no_hidden_bias",
            "every unit bends at the origin. The first layer has a bias too: where does it enter?",
            forward_with(a=lambda x, w1: x @ w1),
        ),
        Mistake(
            "no_output_bias",
            "the hidden values are right and each output is off by a constant. Does each output "
            "get its own bias?",
            forward_with(out=lambda h, w2: h @ w2),
            forward_with(out=lambda h, w2, b2: h @ w2 + b2[0]),
        ),
        Mistake(
            "no_biases",
            "neither bias has any effect on your result. "
            "Each layer adds one after its weighted sum.",
            forward_with(a=lambda x, w1: x @ w1, out=lambda h, w2: h @ w2),
        ),
        Mistake(
            "bias_misplaced",
            "the first bias is added after the ReLU, so it cannot move the bend. Check your "
            "brackets.",
            forward_with(h=lambda x, w1, b1: relu(x @ w1) + b1),
        ),
        Mistake(
            "bias_subtracted",
            "a bias pushes your result the wrong way. Both layers add theirs.",
            forward_with(a=lambda x, w1, b1: x @ w1 - b1),
            forward_with(a=lambda x, w1, b1: x @ w1 - b1, out=lambda h, w2, b2: h @ w2 - b2),
        ),
        Mistake(
            "relu_on_outputs",
            "your outputs are never negative, but a mean or a log-variance may be. Only the "
            "hidden layer bends.",
            forward_with(out=lambda h, w2, b2: relu(h @ w2 + b2)),
            forward_with(result=lambda out, h: (out[:, 0], relu(out[:, 1]), h)),
            forward_with(h=lambda a: a, out=lambda h, w2, b2: relu(h @ w2 + b2)),
        ),
        Mistake(
            "other_activation",
            "the hidden values come from another function than the ReLU, which keeps a "
            "positive value as it is and turns a negative one into 0.",
            forward_with(h=lambda a: np.tanh(a)),
            forward_with(h=lambda a: abs(a)),
            forward_with(h=lambda a: np.minimum(a, 0)),
            forward_with(h=lambda a: 1.0 * (a > 0)),
            forward_with(h=lambda a: 1 / (1 + np.exp(-a))),
            forward_with(h=lambda a: np.clip(a, 0, 1)),
        ),
        Mistake(
            "hidden_before_relu",
            "both outputs are right, but the hidden values that you return were taken before "
            "the ReLU.",
            forward_with(result=lambda out, a: (*out.T, a)),
        ),
        Mistake(
            "outputs_skip_relu",
            "the hidden values are right, but the outputs are made from the values before the "
            "ReLU.",
            forward_with(out=lambda a, w2, b2: a @ w2 + b2),
        ),
        Mistake(
            "not_log_variance",
            "the second output has been transformed. The network's output is the log-variance "
            "already.",
            forward_with(result=lambda out, h: (out[:, 0], np.exp(out[:, 1]), h)),
            forward_with(result=lambda out, h: (out[:, 0], np.exp(out[:, 1] / 2), h)),
            forward_with(result=lambda out, h: (out[:, 0], np.log(out[:, 1] ** 2), h)),
        ),
        Mistake(
            "rows_for_columns",
            "your mean has 2 entries, however many rows there are. You took rows of the "
            "outputs, where each output is a column.",
            forward_with(result=lambda out, h: (out[0], out[1], h)),
        ),
    ],
)


def adam_states(rng: np.random.Generator, cases: list[tuple[int, float]]) -> Inputs:
    """Each case is the number of the step, and the size of the gradients."""
    for (t, scale), shape in zip(cases, [(3,), (2, 4), (5,)], strict=False):
        w, g = rng.uniform(1, 2, shape), scale * rng.normal(size=shape)
        average = (1 - 0.9 ** (t - 1)) * scale * rng.normal(size=shape)
        square = (1 - 0.999 ** (t - 1)) * scale**2 * rng.uniform(0.5, 2, shape)
        yield w, g, average, square, t, rng.uniform(0.1, 0.3)


# The step is `top / bottom`, times the rate.
adam_with = steps(
    "w g average square t rate",
    new_average=lambda average, g: 0.9 * average + 0.1 * g,
    new_square=lambda square, g: 0.999 * square + 0.001 * g**2,
    top=lambda new_average, t: new_average / (1 - 0.9**t),
    under_root=lambda new_square, t: new_square / (1 - 0.999**t),
    bottom=lambda under_root: np.sqrt(under_root) + 1e-8,
    moved=lambda w, rate, top, bottom: w - rate * top / bottom,
    result=lambda moved, new_average, new_square: (moved, new_average, new_square),
)


def corrected_by(reached: Callable[[float, int], float]) -> Function:
    """A wrong step that divides each average by reached(its share kept, t)."""
    return adam_with(
        top=lambda new_average, t: new_average / reached(0.9, t),
        under_root=lambda new_square, t: new_square / reached(0.999, t),
    )


def with_shares(kept: float, new: float, square_kept: float, square_new: float) -> Function:
    """A wrong step whose two averages give these shares to their old value and to the new one."""
    return adam_with(
        new_average=lambda average, g: kept * average + new * g,
        new_square=lambda square, g: square_kept * square + square_new * g**2,
    )


ADAM_STEP = Exercise(
    adam_step,
    weight=0.5,
    criteria=[
        Criterion("the first step", 1, partial(adam_states, cases=[(1, 1.0), (1, 30.0)])),
        Criterion("later steps", 2, partial(adam_states, cases=[(2, 1.0), (7, 20.0), (40, 0.5)])),
        Criterion("tiny gradients", 1, partial(adam_states, cases=[(3, 1e-8), (9, 1e-8)])),
    ],
    mistakes=[
        Mistake(
            "no_correction",
            "the averages are right, but the early steps have the wrong length. "
            "Both averages started at 0. Have you made up for that in each?",
            adam_with(
                top=lambda new_average: new_average, under_root=lambda new_square: new_square
            ),
            adam_with(top=lambda new_average: new_average),
            adam_with(under_root=lambda new_square: new_square),
            adam_with(
                top=lambda new_average: new_average,
                bottom=lambda new_square: np.sqrt(new_square + 1e-8),
            ),
        ),
        Mistake(
            "correction_kept",
            "the parameters are right, but the averages that you hand on are too large. "
            "The next step would correct them a second time.",
            adam_with(result=lambda moved, top, under_root: (moved, top, under_root)),
            adam_with(
                bottom=lambda under_root: np.sqrt(under_root + 1e-8),
                result=lambda moved, top, under_root: (moved, top, under_root),
            ),
        ),
        Mistake(
            "no_root",
            "your step changes with the size of the gradients, which Adam's should not. "
            "Do the top and the bottom of your fraction have the same units?",
            adam_with(bottom=lambda under_root: under_root + 1e-8),
        ),
        Mistake(
            "guard_misplaced",
            "your step is wrong when the gradients are tiny. Look at where the 1e-8 goes.",
            adam_with(bottom=lambda under_root: np.sqrt(under_root + 1e-8)),
            adam_with(bottom=lambda under_root: np.sqrt(under_root)),
        ),
        Mistake(
            "no_memory",
            "the step follows this batch's gradient alone. Which quantity smooths out its noise?",
            adam_with(top=lambda g: g),
            adam_with(top=lambda g, t: g / (1 - 0.9**t)),
            adam_with(under_root=lambda g: g**2),
        ),
        Mistake(
            "old_averages",
            "your step or the averages that you return take no account of this gradient. "
            "Which averages do you use, those that came in or the new ones?",
            adam_with(result=lambda moved, average, square: (moved, average, square)),
            adam_with(
                top=lambda average, t: average / (1 - 0.9**t),
                under_root=lambda square, t: square / (1 - 0.999**t),
            ),
        ),
        Mistake(
            "wrong_correction",
            "the averages are right, and their correction is not. If every gradient so far were "
            "the same, what share of it would each average have reached after t steps?",
            corrected_by(lambda rho, t: 1 - rho),
            corrected_by(lambda rho, t: (1 - rho) ** t),
            corrected_by(lambda rho, t: rho**t),
            corrected_by(lambda rho, t: 1 - rho ** (t + 1)),
            corrected_by(lambda rho, t: 1 - 0.9**t),
            corrected_by(lambda rho, t: 1 / (1 - rho**t)),
        ),
        Mistake(
            "wrong_shares",
            "a running average gives the wrong shares to its old value and to the new one. "
            "How much does each of the two keep, and what do its shares add up to?",
            with_shares(0.1, 0.9, 0.001, 0.999),
            with_shares(0.9, 1, 0.999, 1),
            with_shares(0.9, 0.1, 0.9, 0.1),
            with_shares(0.999, 0.001, 0.9, 0.1),
        ),
        Mistake(
            "wrong_square",
            "the first average is right and the second is not. It is an average of squares: "
            "which quantity is squared, and which is a square already?",
            adam_with(
                new_square=lambda square, new_average: 0.999 * square + 0.001 * new_average**2
            ),
            adam_with(new_square=lambda square, g: 0.999 * square**2 + 0.001 * g**2),
            adam_with(new_square=lambda square, g: 0.999 * square + 0.001 * np.sum(g**2)),
            adam_with(new_square=lambda square, g: 0.999 * square + 0.001 * np.mean(g**2)),
        ),
        Mistake(
            "correction_outside_root",
            "the averages are right, and the early steps are far too short. "
            "Which quantity does the second correction belong to, the average or its root?",
            adam_with(bottom=lambda new_square, t: np.sqrt(new_square) / (1 - 0.999**t) + 1e-8),
        ),
    ],
)

# All of them, in the lesson's order.
EXERCISES = [FORWARD, BACKWARD, ADAM_STEP, LOWER_LIMIT_SLOPES, WHOLE_GRADIENT, GRADIENT_IS_RIGHT]
