"""Week 4's gradient descent: its inputs, criteria and known mistakes."""

from functools import partial
from typing import Any

import numpy as np
from inputs import problems
from numpy.random import Generator
from slips import exchanged

from losslab.declare import Array, Criterion, Exercise, Function, Inputs, Mistake
from reference.linear import gradient_descent, mse_gradient


def descents(rng: Generator, counts: list[int]) -> Inputs:
    """Rates so low that the last step still moves the parameters."""
    sizes = [(4, 1, 1.0), (6, 2, 0.3), (25, 3, 3.0), (12, 2, 1.0), (8, 4, 1.0)]
    for steps, (x, y, w, b) in zip(counts, problems(rng, sizes), strict=False):
        steepness = 1 + np.sum(x**2) / len(x)
        rate = rng.uniform(0.3, 0.6) / steepness / max(1, steps / 4)
        yield x, y, w, b, float(rate), steps


def downhill(value: Any, slope: Any, rate: float) -> Any:
    return value - rate * slope


def descent_with(update_w: Function = downhill, update_b: Function = downhill) -> Function:
    """Descent, with an `update(value, slope, rate)` that a mistake can replace."""

    def descend(
        x: Array, y: Array, w: Array, b: float, rate: float, steps: int
    ) -> tuple[Array, float]:
        for _ in range(steps):
            grad_w, grad_b = mse_gradient(x, y, w, b)
            w, b = update_w(w, grad_w, rate), update_b(b, grad_b, rate)
        return w, b

    return descend


def on_both(update: Function) -> Function:
    """Descent with a wrong update of both the weights and the intercept."""
    return descent_with(update, update)


def on_each(update: Function) -> list[Function]:
    """Descent with a wrong update of the weights alone, and of the intercept alone."""
    return [descent_with(update_w=update), descent_with(update_b=update)]


def on_both_or_each(update: Function) -> list[Function]:
    return [on_both(update), *on_each(update)]


def counting(count: Function) -> Function:
    """Descent that takes `count(steps)` steps."""
    return lambda x, y, w, b, rate, steps: gradient_descent(x, y, w, b, rate, count(steps))


def weights_move_first(
    x: Array, y: Array, w: Array, b: float, rate: float, steps: int
) -> tuple[Array, float]:
    for _ in range(steps):
        w = w - rate * mse_gradient(x, y, w, b)[0]
        b = b - rate * mse_gradient(x, y, w, b)[1]
    return w, b


def intercept_moves_first(
    x: Array, y: Array, w: Array, b: float, rate: float, steps: int
) -> tuple[Array, float]:
    for _ in range(steps):
        b = b - rate * mse_gradient(x, y, w, b)[1]
        w = w - rate * mse_gradient(x, y, w, b)[0]
    return w, b


def with_first_gradient(
    x: Array, y: Array, w: Array, b: float, rate: float, steps: int
) -> tuple[Array, float]:
    grad_w, grad_b = mse_gradient(x, y, w, b)
    return w - steps * rate * grad_w, b - steps * rate * grad_b


GRADIENT_DESCENT = Exercise(
    gradient_descent,
    criteria=[
        Criterion("a single step", 1, partial(descents, counts=[1, 1, 1])),
        Criterion("any number of steps", 2, partial(descents, counts=[2, 3, 6, 0, 12])),
    ],
    weight=0.25,
    mistakes=[
        exchanged(gradient_descent),
        Mistake(
            "uphill",
            "a parameter moves so that the loss rises. The gradient points uphill: "
            "which way should you go?",
            *on_both_or_each(lambda value, slope, rate: value + rate * slope),
        ),
        Mistake(
            "rate_misused",
            "a step is not the learning rate times the gradient. "
            "Check that both updates use it, as a factor.",
            *on_both_or_each(lambda value, slope, rate: value - slope),
            on_both(lambda value, slope, rate: value - slope / rate),
            on_both(lambda value, slope, rate: value - rate * np.sign(slope)),
        ),
        Mistake(
            "step_rescaled",
            "each step is a fixed factor off. "
            "The gradient already holds its 2 and its mean, so add no constants.",
            on_both(lambda value, slope, rate: value - 0.5 * rate * slope),
            on_both(lambda value, slope, rate: value - 2 * rate * slope),
        ),
        Mistake(
            "step_counts_rows",
            "the size of a step depends on the number of rows. "
            "The gradient should be a mean, taken once.",
            lambda x, y, w, b, rate, steps: gradient_descent(x, y, w, b, rate / len(y), steps),
            lambda x, y, w, b, rate, steps: gradient_descent(x, y, w, b, rate * len(y), steps),
        ),
        Mistake(
            "never_moves",
            "a parameter comes back as it went in. Is each update stored under the name that you "
            "return, and does the loop run as often as it should?",
            *on_each(lambda value, slope, rate: value),
        ),
        Mistake(
            "position_lost",
            "an update replaces a parameter, or scales it. "
            "A step starts from where the parameter is now.",
            on_both(lambda value, slope, rate: -rate * slope),
            on_both(lambda value, slope, rate: rate * slope),
            on_both(lambda value, slope, rate: rate * (value - slope)),
        ),
        Mistake(
            "stale_gradient",
            "every step uses the gradient at the start. "
            "The slope changes as you move, so measure it in the loop.",
            with_first_gradient,
        ),
        Mistake(
            "one_step_only",
            "only one step counts. "
            "Is `return` inside the loop, or does each pass begin again from the start?",
            counting(lambda steps: min(steps, 1)),
            counting(lambda steps: 1),
        ),
        Mistake(
            "miscounted_steps",
            "you take one step too many or too few. "
            "Count the passes of your loop when `steps` is 1.",
            counting(lambda steps: steps + 1),
            counting(lambda steps: steps - 1),
        ),
        Mistake(
            "ignores_start",
            "a parameter starts from zero. Start from the `w` and `b` that you are given.",
            lambda x, y, w, b, rate, steps: gradient_descent(x, y, 0 * w, 0.0, rate, steps),
            lambda x, y, w, b, rate, steps: gradient_descent(x, y, w, 0.0, rate, steps),
        ),
        Mistake(
            "updated_in_turn",
            "one parameter moves before the other's derivative is taken. "
            "Take one gradient, then move both.",
            weights_move_first,
            intercept_moves_first,
        ),
    ],
)
