"""Week 1's exercises: their inputs, criteria and known mistakes.

The core of the tutorial is declared here and in `splits.py`. The derivations and the bug are in
`derivations.py`, and the lab is in `lab.py`.
"""

from functools import partial

import numpy as np
from derivations import FLIP_RATE, SCORE_OF_WINNER, TRUE_ERROR_RATE
from inputs import table
from lab import EVALUATE_SPLIT, MAE_ON_NEW_GROUPS, SPLIT_BY_GROUP
from numpy.random import Generator
from splits import SPLIT_INDICES

from losslab.declare import Array, Criterion, Exercise, Inputs, Mistake
from reference.evidence import held_out_risk, mae, standardise


def predictions(rng: Generator, one_sided: bool) -> Inputs:
    for n, scale in [(4, 1.0), (9, 1e-3), (30, 20.0), (120, 1e5)]:
        r = abs(rng.normal(0, scale, n))
        if not one_sided:
            r[1::2] *= -1
        y = rng.normal(2 * scale, 3 * scale, n)
        yield y, y - r


MAE = Exercise(
    mae,
    criteria=[
        Criterion("misses in both directions", 3, partial(predictions, one_sided=False)),
        Criterion("predictions that are all too low", 1, partial(predictions, one_sided=True)),
    ],
    weight=0.25,
    mistakes=[
        Mistake(
            "signed_errors",
            "misses in opposite directions cancel in your result. "
            "Each should count by its size alone.",
            lambda y, y_hat: np.mean(y - y_hat),
            lambda y, y_hat: np.mean(y_hat - y),
        ),
        Mistake(
            "absolute_after_mean",
            "the sign is dropped only after the misses have cancelled. "
            "Which step has to come first?",
            lambda y, y_hat: abs(np.mean(y - y_hat)),
        ),
        Mistake(
            "absolute_before_difference",
            "you drop the signs of the values themselves. "
            "It is the sign of each residual that should go.",
            lambda y, y_hat: np.mean(abs(y) - abs(y_hat)),
            lambda y, y_hat: np.mean(abs(abs(y) - abs(y_hat))),
            lambda y, y_hat: np.mean(abs(y) - y_hat),
            lambda y, y_hat: np.mean(y - abs(y_hat)),
        ),
        Mistake(
            "squared_errors",
            "large misses count extra in your result, as when squared. "
            "Here twice the miss costs twice as much.",
            lambda y, y_hat: np.mean((y - y_hat) ** 2),
            lambda y, y_hat: np.sqrt(np.mean((y - y_hat) ** 2)),
            lambda y, y_hat: np.linalg.norm(y - y_hat) / len(y),
        ),
        Mistake(
            "median_for_mean",
            "you report the middle miss. Every miss should count towards the average.",
            lambda y, y_hat: np.median(abs(y - y_hat)),
        ),
        Mistake(
            "largest_miss",
            "you report only the worst miss. Every miss should count towards the average.",
            lambda y, y_hat: np.max(abs(y - y_hat)),
        ),
        Mistake(
            "sum_for_difference",
            "perfect predictions would not score 0. "
            "Check the sign between the observed and the predicted value.",
            lambda y, y_hat: np.mean(abs(y + y_hat)),
        ),
        Mistake(
            "relative_error",
            "your result has no units, as if each miss were divided by a value. "
            "It should be in the units of y.",
            lambda y, y_hat: np.mean(abs((y - y_hat) / y)),
            lambda y, y_hat: np.mean(abs(y - y_hat) / y),
            lambda y, y_hat: np.sum(abs(y - y_hat)) / np.sum(y),
        ),
        Mistake(
            "unpaired",
            "observations are not compared with their own predictions. "
            "Pair entry i with entry i, and no other.",
            lambda y, y_hat: np.mean(abs(y - y_hat.mean())),
            lambda y, y_hat: np.mean(abs(y - y.mean())),
            lambda y, y_hat: np.mean(abs(y[:, None] - y_hat)),
            lambda y, y_hat: np.sum(abs(y[:, None] - y_hat)) / len(y),
            lambda y, y_hat: np.mean(abs(np.sort(y) - np.sort(y_hat))),
        ),
        Mistake(
            "one_direction",
            "only the misses in one direction count. Too high and too low should cost the same.",
            lambda y, y_hat: np.mean(np.maximum(y - y_hat, 0)),
            lambda y, y_hat: np.mean(np.maximum(y_hat - y, 0)),
        ),
        Mistake(
            "one_row",
            "only one observation counts. Does a loop return early, or overwrite its total?",
            lambda y, y_hat: abs(y - y_hat)[0] / len(y),
            lambda y, y_hat: abs(y - y_hat)[-1] / len(y),
        ),
        Mistake(
            "second_argument_is_output",
            "your result ignores `y_hat`. Is there a comma where a minus belongs?",
            lambda y, y_hat: np.mean(abs(y)),
        ),
    ],
)


# Losses to hand to `held_out_risk`. None is symmetric, and the last can be negative.
def shortfall(y: Array, y_hat: Array) -> Array:
    return np.maximum(y - 0.5 * y_hat, 0.0)


def outside_band(y: Array, y_hat: Array) -> Array:
    return 1.0 * ((y_hat < 0.9 * y) | (y_hat > 1.1 * y)) + 0.1 * y_hat / y


def regret(y: Array, y_hat: Array) -> Array:
    return y / y_hat + y_hat / y - 2.5


def scored_rows(rng: Generator, whole: bool) -> Inputs:
    settings = [(shortfall, 7, 3, 1.0), (regret, 20, 4, 1e-2), (outside_band, 60, 25, 1e5)]
    for loss, n, n_test, scale in 2 * settings:
        y = rng.uniform(1, 5, n) * scale
        y_hat = y * rng.uniform(0.4, 1.8, n)
        rows = rng.permutation(n)
        yield loss, y, y_hat, rows if whole else rows[:n_test]


HELD_OUT_RISK = Exercise(
    held_out_risk,
    criteria=[
        Criterion("only the held-out rows count", 2, partial(scored_rows, whole=False)),
        Criterion("any loss, with every row held out", 1, partial(scored_rows, whole=True)),
    ],
    weight=0.25,
    atol=1e-12,
    mistakes=[
        Mistake(
            "all_rows",
            "the training rows count in your result too. Use only the rows that `test` names.",
            lambda loss, y, y_hat, test: np.mean(loss(y, y_hat)),
            lambda loss, y, y_hat, test: np.sum(loss(y, y_hat)) / len(test),
            lambda loss, y, y_hat, test: np.sum(loss(y, y_hat)),
        ),
        Mistake(
            "wrong_rows",
            "you score other rows than the held-out ones. "
            "`test` holds the numbers of the rows to keep.",
            lambda loss, y, y_hat, test: np.mean(np.delete(loss(y, y_hat), test)),
            lambda loss, y, y_hat, test: np.mean(loss(y, y_hat)[: len(test)]),
            lambda loss, y, y_hat, test: np.mean(loss(y, y_hat)[-len(test) :]),
            lambda loss, y, y_hat, test: np.mean(loss(y, y_hat)[~test]),
        ),
        Mistake(
            "total_for_mean",
            "your result grows with the number of held-out rows, as a total does. "
            "The risk is an average.",
            lambda loss, y, y_hat, test: np.sum(loss(y, y_hat)[test]),
        ),
        Mistake(
            "wrong_count",
            "you add up the right losses and divide by the wrong count. How many did you add up?",
            lambda loss, y, y_hat, test: np.sum(loss(y, y_hat)[test]) / len(y),
            lambda loss, y, y_hat, test: np.sum(loss(y, y_hat)[test]) / (len(test) - 1),
            lambda loss, y, y_hat, test: np.mean(loss(y, y_hat)[test]) / len(test),
        ),
        Mistake(
            "fixed_loss",
            "you use a loss of your own, whichever one you are given. Call the function `loss`.",
            lambda loss, y, y_hat, test: mae(y[test], y_hat[test]),
            lambda loss, y, y_hat, test: np.mean((y - y_hat)[test] ** 2),
        ),
        Mistake(
            "loss_of_means",
            "you average the values and then take one loss, so misses cancel. "
            "Each row needs its own loss first.",
            lambda loss, y, y_hat, test: loss(y[test].mean(), y_hat[test].mean()),
        ),
        Mistake(
            "loss_altered",
            "you change the losses before you average them. "
            "Take them as they come, even when they are negative.",
            lambda loss, y, y_hat, test: np.mean(abs(loss(y, y_hat)[test])),
            lambda loss, y, y_hat, test: np.mean(loss(y, y_hat)[test] ** 2),
        ),
        Mistake(
            "one_row",
            "only one held-out row counts. Does a loop return early, or overwrite its total?",
            lambda loss, y, y_hat, test: loss(y, y_hat)[test[0]],
            lambda loss, y, y_hat, test: loss(y, y_hat)[test[0]] / len(test),
            lambda loss, y, y_hat, test: loss(y, y_hat)[test[-1]] / len(test),
        ),
        Mistake(
            "median_for_mean",
            "you report the middle loss. The risk is the average of all the held-out losses.",
            lambda loss, y, y_hat, test: np.median(loss(y, y_hat)[test]),
        ),
    ],
)


def new_rows(rng: Generator) -> Inputs:
    for n, n_new, d in [(5, 3, 2), (8, 8, 3), (20, 1, 4), (30, 6, 1)]:
        yield table(rng, n, d), table(rng, n_new, d)


def training_rows(rng: Generator) -> Inputs:
    for n, d in [(4, 2), (9, 3)]:
        x_train = table(rng, n, d)
        yield x_train, x_train.copy()


SPREAD = (
    "the centre is right and the spread is not. Divide by each training column's standard deviation"
)

STANDARDISE = Exercise(
    standardise,
    criteria=[
        Criterion("new rows, on the training rows' scale", 2, new_rows),
        Criterion("the training rows themselves", 1, training_rows),
    ],
    weight=0.25,
    atol=1e-7,
    mistakes=[
        Mistake(
            "fitted_on_new_rows",
            "the mean or the spread is measured on `x`, so new rows set their own scale. "
            "Both come from training rows.",
            lambda x_train, x: (x - x.mean(0)) / x.std(0),
            lambda x_train, x: (x - x_train.mean(0)) / x.std(0),
            lambda x_train, x: (x - x.mean(0)) / x_train.std(0),
            lambda x_train, x: (x - x.mean()) / x.std(),
        ),
        Mistake(
            "fitted_on_all_rows",
            "the new rows help to set the mean and the spread, which is a leak. "
            "Measure the training rows alone.",
            lambda x_train, x: standardise(np.vstack([x_train, x]), x),
        ),
        Mistake(
            "columns_pooled",
            "one mean or one spread serves all columns. "
            "Each column needs its own: look at the `axis` argument.",
            lambda x_train, x: (x - x_train.mean()) / x_train.std(),
            lambda x_train, x: (x - x_train.mean(0)) / x_train.std(),
            lambda x_train, x: (x - x_train.mean()) / x_train.std(0),
        ),
        Mistake(
            "variance_for_sd",
            f"{SPREAD}, which is not its variance.",
            lambda x_train, x: (x - x_train.mean(0)) / x_train.var(0),
        ),
        Mistake(
            "n_minus_1",
            f"{SPREAD}, with n and not n - 1.",
            lambda x_train, x: (x - x_train.mean(0)) / x_train.std(0, ddof=1),
        ),
        Mistake(
            "wrong_spread",
            f"{SPREAD}.",
            lambda x_train, x: x - x_train.mean(0),
            lambda x_train, x: (x - x_train.mean(0)) * x_train.std(0),
            lambda x_train, x: (x - x_train.mean(0)) / np.ptp(x_train, axis=0),
            lambda x_train, x: (x - x_train.mean(0)) / np.sqrt(x_train.std(0)),
            lambda x_train, x: standardise(x_train, x) / np.sqrt(len(x_train)),
        ),
        Mistake(
            "wrong_centre",
            "the spread is right, but training columns would not average 0. "
            "Check what you subtract, and when.",
            lambda x_train, x: x / x_train.std(0),
            lambda x_train, x: (x + x_train.mean(0)) / x_train.std(0),
            lambda x_train, x: (x - np.median(x_train, axis=0)) / x_train.std(0),
            lambda x_train, x: x / x_train.std(0) - x_train.mean(0),
        ),
        Mistake(
            "missing_brackets",
            "only the mean is divided by the spread. "
            "Python divides before it subtracts, so check your brackets.",
            lambda x_train, x: x - x_train.mean(0) / x_train.std(0),
        ),
        Mistake(
            "min_max",
            "you map the training range to 0 and 1. "
            "Standardising uses the mean and the standard deviation.",
            lambda x_train, x: (x - x_train.min(0)) / np.ptp(x_train, axis=0),
        ),
        Mistake(
            "scaled_training_rows",
            "you return the training rows, scaled. "
            "They set the scale, and `x` is what should come back.",
            lambda x_train, x: standardise(x_train, x_train),
        ),
    ],
)

# All of them, in the lesson's order.
EXERCISES = [
    SPLIT_INDICES,
    MAE,
    HELD_OUT_RISK,
    STANDARDISE,
    FLIP_RATE,
    TRUE_ERROR_RATE,
    SCORE_OF_WINNER,
    EVALUATE_SPLIT,
    SPLIT_BY_GROUP,
    MAE_ON_NEW_GROUPS,
]
