"""Week 9's lab: inputs, criteria and known mistakes."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy import mean
from numpy.random import Generator

from losslab.declare import Array, Criterion, Exercise, Function, Inputs, Mistake, WithTruth
from reference import classes as right


def small_fits(rng: Generator) -> Inputs:
    """Too few steps to converge, so that every step shows in the result."""
    for n, d, steps in [(3, 1, 1), (5, 2, 2), (3, 3, 3), (12, 3, 5), (25, 2, 12), (40, 4, 30)]:
        y = rng.permutation(np.arange(n) % 3 == 0).astype(float)
        yield rng.normal(0.5, 1, (n, d)) + y[:, None], y, rng.uniform(0.2, 0.6), steps


def descent(
    x: Array,
    y: Array,
    rate: float,
    steps: int,
    slope: Function = lambda logits, y: right.sigmoid(logits) - y,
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
    p_hat = right.sigmoid(logits)
    return factor * (p_hat - y) * p_hat * (1 - p_hat)


def of_mean_or_total(slope: Function) -> list[Function]:
    """Fits with another slope, alone and with the 1/n lost as well."""
    return [
        partial(descent, slope=slope),
        lambda x, y, rate, steps: descent(x, y, rate * len(y), steps, slope),
    ]


def slope_in_probability(logits: Array, y: Array) -> Array:
    p_hat = right.sigmoid(logits)
    return (p_hat - y) / (p_hat * (1 - p_hat))


FIT_LOGISTIC = Exercise(
    right.fit_logistic,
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
            partial(descent, slope=lambda logits, y: abs(right.sigmoid(logits) - y)),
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


def patients(rng: Generator, cases: Sequence[tuple[int, float]], tied: bool = False) -> Inputs:
    """Ill scores crowd both sides of each healthy one.

    A threshold that is slightly off then changes the result.
    """
    for (n, specificity), scale in zip(cases, (1.0, 0.01, 50.0, 3.0), strict=False):
        healthy = np.cumsum(rng.uniform(1, 2, n))
        if tied:
            healthy = healthy[np.arange(n) // 3]
        near = np.unique(healthy)
        extra = rng.uniform(near[0], near[-1] * 1.5, rng.integers(2, 9))
        ill = np.concatenate(
            [near if tied else near - 1e-4, near + 1e-4, extra, near[-1] + np.arange(1, n)]
        )
        y, score = np.repeat([0.0, 1.0], [n, len(ill)]), np.concatenate([healthy, ill])
        # A high healthy score comes first,
        # so that a search which forgets to sort is never right by luck.
        order = np.append(n - 2, rng.permutation(np.delete(np.arange(len(y)), n - 2)))
        yield y[order], scale * (score[order] - near.mean()), specificity


def lowest(scores: Array, share: float) -> Any:
    """The lowest score that reaches a share."""
    return np.quantile(scores, share, method="inverted_cdf")


def cut_at(threshold: Function, flag: Function = np.greater) -> Function:
    """The sensitivity at `threshold(healthy scores, specificity)`."""
    return lambda y, score, share: mean(flag(score[y == 1], threshold(score[y == 0], share)))


def cut_at_rank(rank: Function) -> Function:
    """The sensitivity at the healthy score whose position is `rank(their number, specificity)`."""

    def threshold(healthy: Array, share: float) -> Any:
        position = min(int(rank(len(healthy), share)), len(healthy) - 1)
        return np.sort(healthy)[position]

    return cut_at(threshold)


def first_enough(healthy: Array, share: float, candidates: Array) -> float:
    return next((cut for cut in candidates if mean(healthy <= cut) >= share), np.inf)


def counted_as(result: Function) -> Function:
    """The right threshold, and then `result(which are flagged, which are ill)`."""
    return lambda y, score, share: result(score > lowest(score[y == 0], share), y == 1)


def only_if_met_exactly(healthy: Array, share: float) -> float:
    threshold = lowest(healthy, share)
    return threshold if mean(healthy <= threshold) == share else np.inf


SENSITIVITY_AT_SPECIFICITY = Exercise(
    right.sensitivity_at_specificity,
    weight=0,
    criteria=[
        Criterion(
            "distinct scores",
            2,
            partial(patients, cases=[(5, 0.7), (9, 0.35), (13, 0.8), (22, 0.95)]),
        ),
        # Powers of two, so that rounding cannot decide whether a specificity is reached.
        Criterion(
            "a specificity that is met exactly",
            1,
            partial(patients, cases=[(4, 0.75), (8, 0.5), (8, 1.0)]),
        ),
        Criterion(
            "equal scores",
            1,
            partial(patients, cases=[(9, 0.4), (12, 0.6), (17, 0.73), (30, 0.91)], tied=True),
        ),
    ],
    mistakes=[
        Mistake(
            "flags_ties",
            "an ill case whose score equals the threshold is flagged. "
            "Only scores above it should be.",
            cut_at(lowest, np.greater_equal),
        ),
        Mistake(
            "interpolated",
            "the threshold lies between two healthy scores, as a quantile's does. "
            "Try only the scores.",
            cut_at(np.quantile),
            cut_at(np.quantile, np.greater_equal),
        ),
        Mistake(
            "percentile",
            "the threshold is near the lowest score, as if 0.95 meant 0.95%. It is a share of 1.",
            cut_at(np.percentile),
        ),
        Mistake(
            "threshold_too_high",
            "the threshold is sometimes one healthy score too high. Reaching the target is enough.",
            cut_at_rank(lambda n, share: n * share),
            cut_at_rank(lambda n, share: np.ceil(n * share)),
            cut_at(
                lambda healthy, share: min(
                    [cut for cut in healthy if mean(healthy < cut) >= share], default=np.inf
                )
            ),
        ),
        Mistake(
            "threshold_too_low",
            "your threshold can fall short of the specificity. "
            "It must reach it, not only come near.",
            cut_at_rank(lambda n, share: int(n * share) - 1),
            cut_at_rank(lambda n, share: round(n * share) - 1),
            cut_at_rank(lambda n, share: (n - 1) * share),
        ),
        Mistake(
            "highest_threshold",
            "you take the highest threshold that is specific enough. Which one catches most?",
            cut_at(lambda healthy, share: healthy.max()),
        ),
        Mistake(
            "unsorted",
            "the threshold depends on the order of the rows. The scores do not come sorted.",
            cut_at(lambda healthy, share: first_enough(healthy, share, healthy)),
            cut_at(lambda healthy, share: healthy[math.ceil(share * len(healthy)) - 1]),
        ),
        Mistake(
            "all_scores",
            "the threshold comes from all the scores. "
            "Specificity is about the healthy cases alone.",
            lambda y, score, share: mean(score[y == 1] > lowest(score, share)),
            lambda y, score, share: mean(score[y == 1] > np.quantile(score, share)),
        ),
        Mistake(
            "false_alarm_rate",
            "`specificity` is used as the share of healthy cases flagged. "
            "It is the share unflagged.",
            cut_at(lambda healthy, share: lowest(healthy, 1 - share)),
            cut_at(lambda healthy, share: np.quantile(healthy, 1 - share)),
        ),
        Mistake(
            "fixed_threshold",
            "the threshold does not depend on the data. Find it from the healthy cases' scores.",
            cut_at(lambda healthy, share: share),
            cut_at(lambda healthy, share: 0.5),
            cut_at(lambda healthy, share: 0),
        ),
        Mistake(
            "exact_match",
            "a threshold counts only if its specificity equals the target. It may also be higher.",
            cut_at(only_if_met_exactly),
        ),
        Mistake(
            "unit_grid",
            "your thresholds come from a grid between 0 and 1, and a score can be any real number. "
            "Try the healthy cases' own scores.",
            cut_at(partial(first_enough, candidates=np.linspace(0, 1, 100))),
            cut_at(partial(first_enough, candidates=np.linspace(0, 1, 101))),
        ),
        Mistake(
            "wrong_share",
            "the threshold is right, but the share is not. "
            "Count the flagged ill, out of all the ill.",
            counted_as(lambda flagged, ill: mean(flagged & ill)),
            counted_as(lambda flagged, ill: mean(ill[flagged])),
            counted_as(lambda flagged, ill: mean(flagged)),
            counted_as(lambda flagged, ill: mean(flagged == ill)),
            counted_as(lambda flagged, ill: np.sum(flagged & ill)),
        ),
        Mistake(
            "returns_specificity",
            "this is the specificity that was reached. Return the sensitivity that goes with it.",
            counted_as(lambda flagged, ill: mean(~flagged[~ill])),
        ),
        Mistake(
            "returns_threshold",
            "this is the threshold. Go on to the share of ill cases above it.",
            lambda y, score, share: lowest(score[y == 0], share),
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


def colonies(rng: Generator, limit: float) -> Inputs:
    for in_training, in_colony in MIXES:
        y_train = rng.permutation(np.repeat(np.arange(3), in_training))
        y_checked = rng.permutation(np.repeat(np.arange(3), in_colony))
        checked = rng.normal(CENTRES[y_checked])
        new = rng.normal(CENTRES[rng.choice(y_checked, NEW_BIRDS)])
        logits, checked_logits = exact_logits(new, in_training), exact_logits(checked, in_training)
        truth = np.exp(right.log_softmax(exact_logits(new, in_colony)))
        yield WithTruth((logits, y_train, checked_logits.round(3), y_checked), (truth, limit))


def wastes_little(result: Array, args: Any, truth: Any) -> tuple[str, str] | None:
    """Compare the mean KL divergence from the true probabilities with the limit."""
    p, limit = truth
    both = np.array([args[0], result])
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
    right.adapt_to_colony,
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
