"""Week 9's lab: a logistic fit, and a classifier that moves to another colony."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from inputs import softmax
from numpy import mean

from losslab.declare import Array, Criterion, Exercise, Function, Inputs, Mistake, WithTruth
from reference.classes import adapt_to_colony, fit_logistic, sigmoid


def small_fits(rng: np.random.Generator) -> Inputs:
    """Too few steps to converge, so that every step shows in the result."""
    for n, d, steps in [(3, 1, 1), (5, 2, 2), (3, 3, 3), (12, 3, 5), (25, 2, 12), (40, 4, 30)]:
        y = rng.permutation(np.arange(n) % 3 == 0).astype(float)
        yield rng.normal(0.5, 1, (n, d)) + y[:, None], y, rng.uniform(0.2, 0.6), steps


def descent(
    x: Array,
    y: Array,
    rate: float,
    steps: int,
    slope: Function = lambda logits, y: sigmoid(logits) - y,
    intercept: str = "together",
    for_weights: Function = lambda x, slopes: x.T @ slopes / len(x),
    for_intercept: Function = mean,
    logits: Function = lambda x, w, b: x @ w + b,
) -> tuple[Array, float]:
    """The fit, with a step replaced, or an intercept that moves "later" or "never"."""
    w, b = np.zeros(x.shape[1]), 0.0
    for _ in range(steps):
        slopes = slope(logits(x, w, b), y)
        w = w - rate * for_weights(x, slopes)
        if intercept == "later":
            slopes = slope(logits(x, w, b), y)
        if intercept != "never":
            b = b - rate * for_intercept(slopes)
    return w, b


def squared_error_slope(logits: Array, y: Array, factor: float) -> Array:
    """The slope of half the probability's squared error, times `factor`."""
    p_hat = sigmoid(logits)
    return factor * (p_hat - y) * p_hat * (1 - p_hat)


def of_mean_or_total(slope: Function) -> list[Function]:
    """Fits with another slope, alone and with the 1/n lost as well."""
    return [
        partial(descent, slope=slope),
        lambda x, y, rate, steps: descent(x, y, rate * len(y), steps, slope),
    ]


def slope_in_probability(logits: Array, y: Array) -> Array:
    p_hat = sigmoid(logits)
    return (p_hat - y) / (p_hat * (1 - p_hat))


FIT_LOGISTIC = Exercise(
    fit_logistic,
    small_fits,
    weight=0.5,
    atol=1e-9,
    mistakes=[
        Mistake(
            "logit_as_probability",
            "this fits a straight line to the labels. "
            "What must happen to a logit before it is compared with a label?",
            *of_mean_or_total(lambda logits, y: logits - y),
            partial(descent, slope=lambda logits, y: 2 * (logits - y)),
        ),
        Mistake(
            "sigmoid_slope_kept",
            "your steps are those of a squared error, and fade where the model is sure. "
            "Look again at what cancels in the slope of the cross-entropy.",
            *of_mean_or_total(partial(squared_error_slope, factor=1)),
            partial(descent, slope=partial(squared_error_slope, factor=2)),
        ),
        Mistake(
            "uphill",
            "each step raises the loss. Check the order of the subtraction, and the step's sign.",
            lambda x, y, rate, steps: descent(x, y, -rate, steps),
            lambda x, y, rate, steps: descent(x, y, -rate * len(y), steps),
        ),
        Mistake(
            "gradient_of_total",
            "your steps grow with the number of rows. The loss is a mean.",
            lambda x, y, rate, steps: descent(x, y, rate * len(y), steps),
            partial(descent, for_weights=lambda x, slopes: x.T @ slopes),
            partial(descent, for_intercept=np.sum),
        ),
        Mistake(
            "factor_two",
            "your steps are twice as long as they should be. The MSE's 2 came from its square.",
            lambda x, y, rate, steps: descent(x, y, 2 * rate, steps),
        ),
        Mistake(
            "intercept_fixed",
            "the intercept stays at 0. It has a gradient too.",
            partial(descent, intercept="never"),
        ),
        Mistake(
            "moved_in_turn",
            "the intercept's gradient is worked out after the weights have moved. "
            "Both should come from the same logits.",
            partial(descent, intercept="later"),
        ),
        Mistake(
            "calls_for_probabilities",
            "the probabilities are rounded to 0 or 1 before the gradient is taken. "
            "A rounded prediction has no slope to follow.",
            partial(descent, slope=lambda logits, y: (logits > 0) - y),
            partial(descent, slope=lambda logits, y: (logits >= 0) - y),
        ),
        Mistake(
            "averaged_twice",
            "your steps shrink with the number of rows. Do you divide by n and then take a mean "
            "too?",
            lambda x, y, rate, steps: descent(x, y, rate / len(y), steps),
            partial(descent, for_intercept=lambda slopes: mean(slopes) / len(slopes)),
        ),
        Mistake(
            "slope_in_probability",
            "your slopes are with respect to the probabilities. One link of the chain is left, to "
            "reach the logits.",
            partial(descent, slope=slope_in_probability),
        ),
        Mistake(
            "loss_for_slope",
            "every row pushes the same way, as if its loss stood where its slope belongs.",
            partial(descent, slope=lambda logits, y: np.logaddexp(0, logits) - y * logits),
            partial(descent, slope=lambda logits, y: abs(sigmoid(logits) - y)),
        ),
        Mistake(
            "logits_not_renewed",
            "the first step is right, and later ones are not. Does each step work out its logits "
            "from the latest w and b?",
            partial(descent, logits=lambda x, w, b: np.zeros(len(x))),
            partial(descent, logits=lambda x, w, b: x @ w),
        ),
        Mistake(
            "averaged_early",
            "a weight's gradient does not pair each row's slope with that row's own feature. "
            "Which products do you average, and along which axis?",
            partial(descent, for_weights=lambda x, slopes: mean(x, axis=0) * mean(slopes)),
            partial(descent, for_weights=lambda x, slopes: mean(x.T * slopes)),
            partial(descent, for_weights=lambda x, slopes: mean(x.T @ slopes)),
            partial(descent, for_weights=lambda x, slopes: mean(slopes)),
        ),
        Mistake(
            "features_standardised",
            "your weights are for standardised features. The docstring says to use them as they "
            "are.",
            lambda x, y, rate, steps: descent((x - x.mean(axis=0)) / x.std(axis=0), y, rate, steps),
        ),
    ],
)

# Where the three species lie in two made-up measurements, each with a standard deviation of 1.
CENTRES = np.array([[0.0, 0.0], [1.0, 0.0], [0.4, 1.4]])

# The numbers of each species among the training birds, and among the checked ones.
MIXES = [
    ((70, 10, 20), (80, 240, 80)),
    ((12, 48, 60), (240, 120, 40)),
    ((90, 45, 15), (40, 160, 200)),
]

NEW_BIRDS = 80


def exact_logits(birds: Array, counts: Sequence[int]) -> Array:
    """Those of a perfect model where the species occur in these numbers, with the last at 0."""
    squared_distances = np.sum((birds[:, None] - CENTRES) ** 2, axis=2)
    logits = np.log(counts) - squared_distances / 2
    return logits - logits[:, 2:]


def colonies(rng: np.random.Generator, limit: float) -> Inputs:
    """The rule gets the new birds' true probabilities, and the most nats that may be wasted."""
    for in_training, in_colony in MIXES:
        y_train = rng.permutation(np.repeat(np.arange(3), in_training))
        y_checked = rng.permutation(np.repeat(np.arange(3), in_colony))
        checked = rng.normal(CENTRES[y_checked])
        new = rng.normal(CENTRES[rng.choice(y_checked, NEW_BIRDS)])
        logits, checked_logits = exact_logits(new, in_training), exact_logits(checked, in_training)
        truth = softmax(exact_logits(new, in_colony))
        yield WithTruth((logits, y_train, checked_logits.round(3), y_checked), (truth, limit))


def wastes_little(result: Array, args: Any, truth: Any) -> tuple[str, str] | None:
    """Compare the mean KL divergence from the true probabilities with the limit."""
    p, limit = truth
    both = np.array([args[0], result])  # the network's own logits, and the adapted ones
    log_p_hat = both - np.logaddexp.reduce(both, axis=2, keepdims=True)
    before, after = np.sum(p * (np.log(p) - log_p_hat), axis=2).mean(axis=1)
    if after <= limit:
        return None
    said = f"your logits waste {after:.2f} nats a bird, and the network's own waste {before:.2f}."
    if np.all(result >= 0) and np.allclose(result.sum(axis=1), 1):
        return "probabilities", "each of your rows adds to 1. Return logits, not probabilities."
    if abs(after - before) < 1e-6:
        return "unchanged", f"{said} Which changes to a row of logits does the softmax ignore?"
    if after > before:
        return "made_worse", f"{said} Does your repair push the way that your plot calls for?"
    return "partly_mended", (
        f"{said} That helps, but some of the fault is left. Draw your plot again after the repair. "
        "And would your function leave the logits alone in a colony where nothing was wrong?"
    )


ADAPT_TO_COLONY = Exercise(
    adapt_to_colony,
    # Grading forgives more, so that a fitted repair that just passes cannot fail by bad luck.
    Criterion(
        "three made-up colonies",
        1,
        partial(colonies, limit=0.08),
        rule=wastes_little,
        visible=partial(colonies, limit=0.04),
    ),
    weight=0.75,
)
