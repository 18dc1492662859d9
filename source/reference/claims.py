"""Cross-validation, standard errors, the choice of a model, and a model worth a claim."""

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
    fold:  each row's fold, an integer array of shape (n,) in which each of 0 to V - 1 occurs
    Returns an array of shape (V,): the score of fold 0, then that of fold 1, and so on.
    """
    scores = []
    for v in range(np.max(fold) + 1):
        held_out = fold == v
        mu, sigma = model(x[~held_out], y[~held_out], x[held_out])
        scores.append(score(y[held_out], mu, sigma))
    return np.array(scores)


@observations("scores")
def standard_error(scores: Array) -> float:
    """The standard error of the mean of V scores, from their standard deviation over V - 1.

    scores: an array of shape (V,), with V at least 2
    Returns one number, in the units of the scores.
    """
    return float(np.std(scores, ddof=1) / np.sqrt(len(scores)))


@observations("a", "b")
def paired_difference(a: Array, b: Array) -> tuple[float, float]:
    """Compare two models that were scored on the same folds.

    a: the first model's score on each fold, an array of shape (V,), with V at least 2
    b: the second model's score on the same folds, an array of shape (V,)
    Returns two numbers: the mean of a minus b, and the standard error of that mean.
    """
    differences = a - b
    return float(np.mean(differences)), standard_error(differences)


def shared_standard_error(sigma: float, share: float, count: int) -> float:
    """The standard error of the mean of scores that share some of their luck.

    sigma: the standard deviation of one score, a positive number
    share: the covariance of any two different scores over sigma squared, from 0 to 1
    count: the number of scores V, at least 1
    Returns one number, in the units of the scores.
    """
    own_products = count * sigma**2
    mixed_products = count * (count - 1) * share * sigma**2
    return float(np.sqrt(own_products + mixed_products) / count)


def one_se_choice(scores: Array) -> int:
    """Choose the simplest candidate whose mean score is within one standard error of the best.

    scores: an array of shape (M, V): a row for each candidate, simplest first, and a column
            for each fold. Lower is better.
    Returns the chosen row's index, counting from 0. The standard error is that of the best row,
    and it may be 0. A mean that lies exactly at the limit counts as within it.
    """
    means = np.mean(scores, axis=1)
    best = np.argmin(means)
    limit = means[best] + standard_error(scores[best])
    return int(np.flatnonzero(means <= limit)[0])


def winners_optimism(gap: float, sigma: float) -> float:
    """How much the winner of two measured candidates flatters itself, on average.

    gap:   one candidate's true score minus the other's, of either sign, or 0
    sigma: the standard deviation of each measurement's own independent Normal noise, positive
    The candidate with the lower measured score wins. Returns one number: the expectation of the
    winner's true score minus its measured score. It must be exact, so do not simulate.
    """
    # Only the difference of the two noises decides, and the winner carries half of it.
    sigma_difference = np.sqrt(2) * sigma
    z = gap / sigma_difference
    # On each side of the point where the winner changes, the integral is the density there.
    density = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
    return float(sigma_difference * density)


def nested_scores(score: Function, x: Array, y: Array, fold: Array, *models: Function) -> Array:
    """Judge the recipe "choose a model by cross-validation, then fit it" on each fold in turn.

    score, x, y, fold: as for `cross_validate`, with at least 3 folds
    models: the candidates. The star gathers all further arguments into one tuple.
    In each round one fold is held out, and the remaining folds serve as the inner folds. The model
    with the lowest mean inner score is fitted to the remaining rows, and scored on the held-out
    fold. No held-out row may influence the choice or the fit.
    Returns an array of shape (V,): the score of fold 0, then that of fold 1, and so on.
    """
    scores = []
    for v in range(np.max(fold) + 1):
        rest = fold != v
        inner_fold = fold[rest] - (fold[rest] > v)  # numbered from 0 again, with no gap
        means = []
        for model in models:
            inner = cross_validate(model, score, x[rest], y[rest], inner_fold)
            means.append(np.mean(inner))
        winner = models[np.argmin(means)]
        mu, sigma = winner(x[rest], y[rest], x[~rest])
        scores.append(score(y[~rest], mu, sigma))
    return np.array(scores)


def fit_predict(x_train: Array, y_train: Array, x_new: Array) -> tuple[Array, Array]:
    """Learn from priced diamonds, and predict a Normal distribution for the price of each new one.

    x_train: an array of shape (n, 6): weight in carats, cut, colour, clarity, depth, table
    y_train: prices in dollars, an array of shape (n,)
    x_new:   the same six columns for other stones, an array of shape (n_new, 6)
    Returns (mu, sigma): two arrays of shape (n_new,), both in dollars, with every sigma positive.
    Aim for a low NLL on new stones, and for intervals that are honest at every size.
    Learn from the arguments alone, and seed any random numbers. A call with 1,000 training stones
    and 4,000 new ones must take under 4 seconds.
    """
    # Price is close to a power of weight times a factor for each grade, so its log is linear.
    train = np.column_stack([np.ones(len(x_train)), np.log(x_train[:, 0]), x_train[:, 1:4]])
    new = np.column_stack([np.ones(len(x_new)), np.log(x_new[:, 0]), x_new[:, 1:4]])
    w = np.linalg.lstsq(train, np.log(y_train), rcond=None)[0]
    fitted, mu = np.exp(train @ w), np.exp(new @ w)
    # Misses grow in proportion to the price, so one relative spread serves every stone.
    relative_spread = np.sqrt(np.mean(((y_train - fitted) / fitted) ** 2))
    return mu, relative_spread * mu
