"""Held-out evidence: splitting rows, scaling them, and scoring predictions."""

from collections.abc import Callable

import numpy as np

from losslab.declare import Array, observations


def split_indices(n: int, seed: int) -> tuple[Array, Array]:
    """A random 80/20 split of the row numbers 0, ..., n - 1.

    n:    the number of rows, a multiple of 5
    seed: a whole number from which to start the random generator
    Returns (train, test), two integer arrays that hold 80% and 20% of the row numbers.
    Every row is in exactly one of them, and chance decides which. Their order does not matter.
    The same seed gives the same split, and another seed gives another.
    """
    rows = np.random.default_rng(seed).permutation(n)
    n_train = 4 * n // 5
    return rows[:n_train], rows[n_train:]


@observations("y", "y_hat")
def mae(y: Array, y_hat: Array) -> float:
    """Mean absolute error.

    y:     observed values, an array of shape (n,)
    y_hat: predictions, an array of shape (n,)
    Returns one number, in the units of y.
    """
    return float(np.mean(np.abs(y - y_hat)))


@observations("y", "y_hat")
def held_out_risk(
    loss: Callable[[Array, Array], Array], y: Array, y_hat: Array, test: Array
) -> float:
    """The average loss on the held-out rows.

    loss:  a function of (observed, predicted), in that order. Given two numbers it returns
           their loss, and given two arrays it returns an array with one loss for each pair
    y:     observed values for all rows, an array of shape (n,)
    y_hat: predictions for all rows, an array of shape (n,)
    test:  the numbers of the held-out rows, an integer array of shape (n_test,)
    Returns one number.
    """
    return float(np.mean(loss(y[test], y_hat[test])))


def standardise(x_train: Array, x: Array) -> Array:
    """Centre and scale each column of x by that column's mean and standard deviation in x_train.

    x_train: the training rows, an array of shape (n, d) in which no column is constant
    x:       the rows to scale, an array of shape (n_new, d)
    Returns an array of the same shape as x. The standard deviation divides by n, not by n - 1.
    """
    return (x - np.mean(x_train, axis=0)) / np.std(x_train, axis=0)


def evaluate_split(
    model: Callable[[Array, Array, Array], Array], x: Array, y: Array, train: Array, test: Array
) -> float:
    """The MAE on the test rows of a model that learns from the training rows.

    model: a function of (x_train, y_train, x_new)
           that returns one prediction for each row of x_new.
           Give it both sets of features standardised by the training rows, and y_train unscaled
    x:     features for all rows, an array of shape (n, d)
    y:     observed values for all rows, an array of shape (n,)
    train, test: row numbers, two integer arrays. Some rows may be in neither
    Returns one number, in the units of y.
    """
    z = standardise(x[train], x)
    y_hat = model(z[train], y[train], z[test])
    return mae(y[test], y_hat)


def split_by_group(groups: Array, held_out: Array) -> tuple[Array, Array]:
    """A split that keeps each group whole.

    groups:   each row's group code, an integer array of shape (n,)
    held_out: the codes of the groups to test on, an integer array of shape (K,)
    Returns (train, test), two integer arrays of row numbers, in any order.
    test holds every row of the held-out groups, and train holds all other rows.
    """
    is_test = np.isin(groups, held_out)
    return np.flatnonzero(~is_test), np.flatnonzero(is_test)


@observations("first", "second")
def flip_rate(first: Array, second: Array) -> float:
    """The probability that a label is wrong, estimated from two people's labels alone.

    first, second: their labels for the same cases, two arrays of 0s and 1s of shape (n,).
                   They differ in fewer than half of the cases
    Returns one number: the chance, below one half, that one person gets one label wrong.
    """
    disagreement = np.mean(first != second)
    return float((1 - np.sqrt(1 - 2 * disagreement)) / 2)


@observations("labels", "predicted")
def true_error_rate(labels: Array, predicted: Array, p_flip: float, n_classes: int) -> float:
    """Estimate how often a model differs from the truth, given labels that are sometimes wrong.

    labels:    the recorded class of each test case, an integer array of shape (n,)
    predicted: the model's class for each, an integer array of shape (n,)
    p_flip:    the probability that a label is wrong, below one half.
               A wrong label is equally likely to be any of the other classes
    n_classes: the number of classes K, at least 2. Some may not occur in the arrays
    Returns one number. Where chance puts the estimate below 0 or above 1, return 0 or 1.
    """
    measured = np.mean(labels != predicted)
    slope = 1 - p_flip - p_flip / (n_classes - 1)
    estimate = (measured - p_flip) / slope
    return float(np.clip(estimate, 0, 1))


def score_of_winner(y: Array, candidates: Array, contest: Array, spare: Array) -> float:
    """Correct each candidate for running high or low, pick the best, and estimate its risk.

    y:          observed values for all rows, an array of shape (n,)
    candidates: the predictions of M models that saw none of these rows, of shape (M, n)
    contest, spare: two arrays of row numbers. Every row is in just one of them
    A model is corrected by learning its mean residual, and adding that to all its predictions.
    The winner is the corrected model with the lowest MAE on the contest rows.
    Returns one number: its MAE on the spare rows, as an honest estimate of its risk.
    """
    corrected = []
    for y_hat in candidates:
        residuals = y[contest] - y_hat[contest]
        corrected.append(y_hat + np.mean(residuals))
    misses = [mae(y[contest], y_hat[contest]) for y_hat in corrected]
    winner = corrected[np.argmin(misses)]
    return mae(y[spare], winner[spare])


def mae_on_new_groups(
    model: Callable[[Array, Array, Array], Array], x: Array, y: Array, groups: Array
) -> float:
    """The MAE over all the rows, when rows that share a code may not help to predict each other.

    model, x, y: as for evaluate_split, and the features are scaled as they are there
    groups:      each row's code, an integer array of shape (n,), with at least 3 different codes
    Returns one number, in the units of y: the average miss over all n rows, when each
    is predicted by a model that has learned from every row that this rule allows.
    """
    total = 0.0
    for code in np.unique(groups):
        train, test = split_by_group(groups, np.array([code]))
        total += len(test) * evaluate_split(model, x, y, train, test)
    return total / len(y)
