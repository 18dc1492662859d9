"""Mistakes that several of week 3's exercises share."""

from functools import partial

import numpy as np

from losslab.declare import Array, Function, Mistake


def of_residuals(name: str, hint: str, *formulas: Function) -> Mistake:
    """A mistake whose wrong formulas need only r = y - y_hat, and any further arguments."""

    def wrong(formula: Function, y: Array, y_hat: Array, *rest: Array) -> Array:
        return formula(y - y_hat, *rest)

    return Mistake(name, hint, *(partial(wrong, formula) for formula in formulas))


def under_root(mistake: Mistake) -> Mistake:
    """A mistake in the MSE, as it shows in the RMSE."""

    def root_of(wrong_mse: Function, y: Array, y_hat: Array) -> float:
        return np.sqrt(wrong_mse(y, y_hat))

    rooted = [partial(root_of, wrong_mse) for wrong_mse in mistake.functions]
    return Mistake(mistake.name, mistake.hint, *rooted)


# These slips are the same, and earn the same hint, with or without a root around them.
IN_THE_MEAN_SQUARE = [
    of_residuals(
        "sum_not_mean",
        "your result grows with the number of observations, as a total does. Should a "
        "longer data set look worse?",
        lambda r: (r**2).sum(),
        lambda r: (r**2).sum() / 2,
    ),
    of_residuals(
        "n_minus_1",
        "your result is a little too large, and most on short inputs, as if you divided by "
        "n - 1. Maximising the likelihood makes no such correction. Check your count.",
        lambda r: (r**2).sum() / (len(r) - 1),
    ),
    of_residuals(
        "count_fixed",
        "you divide by 20, which suits the deliveries and no other data. Read the count from "
        "the arguments.",
        lambda r: (r**2).sum() / 20,
    ),
    of_residuals(
        "square_of_mean",
        "misses in opposite directions cancel in your result. They seem to be combined "
        "before they are squared: check your brackets.",
        lambda r: r.mean() ** 2,
        lambda r: r.sum() ** 2 / len(r),
        lambda r: r.sum() ** 2,
    ),
    of_residuals(
        "recentred",
        "a model that is always 5 too low would get 0 from you. `np.var` and `np.std` measure "
        "from the residuals' own mean, and here misses count from zero.",
        np.var,
        lambda r: r.var(ddof=1),
    ),
    of_residuals(
        "not_squared",
        "positive and negative misses cancel in your result, as if they were never squared. "
        "Is the power missing, or typed with a single `*`?",
        np.mean,
        np.sum,
        lambda r: -r.mean(),
        lambda r: 2 * r.mean(),
        lambda r: -2 * r.mean(),
    ),
    of_residuals(
        "absolute_not_squared",
        "you work with the sizes of the misses, as the MAE does, and not with their "
        "squares. A miss of 10 should count 100 times as much as a miss of 1.",
        lambda r: abs(r).mean(),
        lambda r: abs(r).sum(),
    ),
    of_residuals(
        "half_kept",
        "a factor of one half is left over from the Normal density. The MSE is a plain average, "
        "so take it out.",
        lambda r: (r**2).mean() / 2,
    ),
    of_residuals(
        "not_the_mean",
        "your result follows one middle or extreme miss and ignores the rest. Every "
        "observation should count.",
        lambda r: np.median(r**2),
        lambda r: (r**2).max(),
        lambda r: (r**2).min(),
    ),
    of_residuals(
        "divided_in_loop",
        "early observations count for less than late ones. Does your loop divide its "
        "running total at every step? Check the indentation.",
        lambda r: np.sum(r**2 * float(len(r)) ** np.arange(-len(r), 0)),
    ),
    of_residuals(
        "one_observation_only",
        "only the first or the last observation counts. Is `return` inside your loop, "
        "or does the loop overwrite its total?",
        lambda r: r[0] ** 2 / len(r),
        lambda r: r[-1] ** 2 / len(r),
    ),
    of_residuals(
        "observation_skipped",
        "the first or the last observation is left out. `range(n)` starts at 0 and "
        "already stops at n - 1.",
        lambda r: r[1:] @ r[1:] / len(r),
        lambda r: r[:-1] @ r[:-1] / len(r),
    ),
    Mistake(
        "power_misplaced",
        "the square reaches the values themselves and not the difference between them. A "
        "power is worked out before a minus, so check your brackets.",
        lambda y, y_hat: np.mean(y**2 - y_hat**2),
        lambda y, y_hat: np.mean(y_hat**2 - y**2),
        lambda y, y_hat: np.mean(y - y_hat**2),
        lambda y, y_hat: np.mean(y_hat - y**2),
        lambda y, y_hat: np.mean(abs(y**2 - y_hat**2)),
        lambda y, y_hat: np.mean((y**2 - y_hat**2) ** 2),
    ),
    Mistake(
        "against_a_mean",
        "you measure spread around a mean. Each observation should be compared with its own "
        "prediction.",
        lambda y, y_hat: y.var(),
        lambda y, y_hat: y_hat.var(),
        lambda y, y_hat: y.var(ddof=1),
        lambda y, y_hat: np.mean((y - y_hat.mean()) ** 2),
        lambda y, y_hat: np.mean((y_hat - y.mean()) ** 2),
        lambda y, y_hat: abs(y.var() - y_hat.var()),
        lambda y, y_hat: y.var() - y_hat.var(),
    ),
    Mistake(
        "broadcast",
        "every observation is compared with every prediction. Has a column met a row, or is one "
        "loop inside another? Only matching positions belong together.",
        lambda y, y_hat: np.mean((y[:, None] - y_hat) ** 2),
        lambda y, y_hat: np.sum((y[:, None] - y_hat) ** 2) / len(y),
    ),
    Mistake(
        "added",
        "a perfect prediction would not give 0. Look at the operator between the two arrays.",
        lambda y, y_hat: np.mean((y + y_hat) ** 2),
        lambda y, y_hat: np.mean(y**2 + y_hat**2),
    ),
    Mistake(
        "relative_error",
        "your result has lost its units, as if the misses were divided by the data or their "
        "spread. Leave them in the units of y.",
        lambda y, y_hat: np.mean(((y - y_hat) / y) ** 2),
        lambda y, y_hat: np.mean((y - y_hat) ** 2) / y.var(),
        lambda y, y_hat: np.mean((y - y_hat) ** 2) / y.mean() ** 2,
    ),
]

# For `mse` and `variance_estimate`.
IN_SQUARED_UNITS = [
    *IN_THE_MEAN_SQUARE,
    of_residuals(
        "divided_twice",
        "your result shrinks as the data grow, as if you divided by n twice. Is there a "
        "division after a mean, or inside the square?",
        lambda r: (r**2).mean() / len(r),
    ),
    of_residuals(
        "root_taken",
        "your result is in the units of y, and it should be in their square. Is there a root, "
        "a norm or a standard deviation in your code?",
        lambda r: np.sqrt((r**2).mean()),
        np.std,
        np.linalg.norm,
        lambda r: np.linalg.norm(r) / len(r),
        lambda r: r.std(ddof=1),
        lambda r: np.sqrt(r @ r / (len(r) - 1)),
    ),
    of_residuals(
        "square_of_mae",
        "you average the sizes of the misses and square afterwards, so a big miss gets no "
        "extra weight. Check the order of the steps.",
        lambda r: abs(r).mean() ** 2,
    ),
]
