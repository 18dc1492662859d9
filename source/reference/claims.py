"""Cross-validation, standard errors, the choice of a model,
and a model worth making a claim about.
"""

import numpy as np

from losslab.declare import Array, Function, observations


def k_fold(order: Array, k: int) -> Array:
    """Deal the rows into k folds, as cards are dealt to k players.

    order: the row numbers 0 to n - 1 in the order of dealing, an integer array of shape (n,)
    k:     the number of folds, from 2 to n
    Returns an array of shape (n,) whose entry i is the fold of row i. Row order[0] goes to
    fold 0, row order[1] to fold 1, and so on, starting again from fold 0 after fold k - 1.
    """
    fold = np.zeros(len(order), dtype=int)
    fold[order] = np.arange(len(order)) % k
    return fold


def cross_validate(model: Function, score: Function, x: Array, y: Array, fold: Array) -> Array:
    """Score each fold with a model that was fitted to all the other folds.

    model: a function, model(x_train, y_train, x_new) -> (mu, sigma)
    score: a function, score(y, mu, sigma) -> one number
    x:     inputs, an array of shape (n, d)
    y:     observed values, an array of shape (n,)
    fold:  each row's fold, an integer array of shape (n,) in which each of 0 to k - 1 occurs
    Returns an array of shape (k,): the score of fold 0, then that of fold 1, and so on.
    """
    scores = []
    for j in range(np.max(fold) + 1):
        held_out = fold == j
        mu, sigma = model(x[~held_out], y[~held_out], x[held_out])
        scores.append(score(y[held_out], mu, sigma))
    return np.array(scores)


@observations("scores")
def standard_error(scores: Array) -> float:
    """The standard error of the mean of k scores, from their standard deviation over k - 1.

    scores: an array of shape (k,), with k at least 2
    Returns one number, in the units of the scores.
    """
    return float(np.std(scores, ddof=1) / np.sqrt(len(scores)))


@observations("a", "b")
def paired_difference(a: Array, b: Array) -> tuple[float, float]:
    """Compare two models that were scored on the same folds.

    a: the first model's score on each fold, an array of shape (k,), with k at least 2
    b: the second model's score on the same folds, an array of shape (k,)
    Returns two numbers: the mean of a minus b, and the standard error of that mean.
    """
    d = a - b
    return float(np.mean(d)), standard_error(d)


def one_se_choice(scores: Array) -> int:
    """Choose the simplest candidate whose mean score is within one standard error of the best.

    scores: an array of shape (m, k): a row for each candidate, simplest first, and a column
            for each fold. Lower is better.
    Returns the chosen row's index, counting from 0. The standard error is that of the best row,
    and it may be 0. A mean that lies exactly at the limit counts as within it.
    """
    means = np.mean(scores, axis=1)
    best = np.argmin(means)
    limit = means[best] + standard_error(scores[best])
    return int(np.flatnonzero(means <= limit)[0])


def fit_predict(x_train: Array, y_train: Array, x_new: Array) -> tuple[Array, Array]:
    """Learn from priced diamonds, and predict a Normal distribution for the price of each new one.

    x_train: an array of shape (n, 6): weight in carats, cut, colour, clarity, depth, table
    y_train: prices in dollars, an array of shape (n,)
    x_new:   the same six columns for other stones, an array of shape (m, 6)
    Returns (mu, sigma): two arrays of shape (m,), both in dollars, with every sigma positive.
    Learn from the arguments alone, seed any random numbers, and keep a call under 3 seconds.
    """
    # Price is close to a power of weight times a factor for each grade, so its log is linear.
    train, new = (
        np.column_stack([np.ones(len(x)), np.log(x[:, 0]), x[:, 1:4]]) for x in (x_train, x_new)
    )
    w = np.linalg.lstsq(train, np.log(y_train), rcond=None)[0]
    fitted, mu = np.exp(train @ w), np.exp(new @ w)
    # Misses grow in proportion to the price, so one relative spread serves every stone.
    relative_spread = np.sqrt(np.mean(((y_train - fitted) / fitted) ** 2))
    return mu, relative_spread * mu
