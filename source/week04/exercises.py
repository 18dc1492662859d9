"""Week 4's exercises: their inputs, criteria and known mistakes.

The core of the tutorial is declared here, in `descent.py` and in `splits.py`. The derivations and
the bug are in `derivations.py`, and the lab is in `lab.py`.
"""

from functools import partial

import numpy as np
from derivations import BEST_RATE, ORIGINAL_UNITS, STEPS_NEEDED
from descent import GRADIENT_DESCENT
from inputs import NARROW, TALL, by_width, problems, problems_with
from lab import DESCENT_PLAN
from numpy.random import Generator
from slips import exchanged
from splits import BEST_SPLIT

from losslab.declare import Array, Criterion, Exercise, Function, Inputs, Mistake
from reference.linear import least_squares, mse_gradient, predict, rate_limits

PREDICT = Exercise(
    predict,
    criteria=by_width("x w b"),
    weight=0.25,
    mistakes=[
        Mistake(
            "no_intercept",
            "a row of zeros gets the prediction 0. Where is the intercept?",
            lambda x, w, b: x @ w,
        ),
        Mistake(
            "products_not_added",
            "you have a number for each feature of each row. "
            "`*` works entry by entry; a row's products need adding.",
            lambda x, w, b: x * w + b,
        ),
        Mistake(
            "intercept_per_feature",
            "the intercept is counted once for each feature. "
            "Add it after the sum over the features.",
            lambda x, w, b: np.sum(x * w + b, axis=1),
        ),
        Mistake(
            "wrong_axis",
            "the sum runs down the columns. Each prediction needs a sum along one row: "
            "check the axis or the order.",
            lambda x, w, b: np.sum(x * w, axis=0) + b,
            lambda x, w, b: w @ x + b,
        ),
        Mistake(
            "one_total",
            "all the rows are added into one number. "
            "Sum over the features only, by naming an axis.",
            lambda x, w, b: np.sum(x * w) + b,
            lambda x, w, b: np.sum(x @ w + b),
        ),
        Mistake(
            "mean_of_features",
            "the products are averaged over the features. The model adds them up.",
            lambda x, w, b: np.mean(x * w, axis=1) + b,
        ),
        Mistake(
            "one_feature_only",
            "only one feature counts. "
            "Does an index stay fixed, or does a loop overwrite its total?",
            lambda x, w, b: x[:, 0] * w[0] + b,
            lambda x, w, b: x[:, -1] * w[-1] + b,
        ),
        Mistake(
            "intercept_misplaced",
            "the intercept is there, but is not simply added at the end. "
            "Check its sign and your brackets.",
            lambda x, w, b: x @ w - b,
            lambda x, w, b: x @ w * b,
            lambda x, w, b: x @ (w + b),
            lambda x, w, b: (x + b) @ w,
        ),
        Mistake(
            "running_total",
            "each prediction includes the ones before it. Start the total afresh for each row.",
            lambda x, w, b: np.cumsum(x @ w) + b,
            lambda x, w, b: np.cumsum(x @ w + b),
        ),
    ],
)


def gradient_with(
    residuals: Function = lambda y, xw, b: y - xw - b,
    grad_w: Function = lambda x, r: -2 * x.T @ r / len(r),
    grad_b: Function = lambda r: -2 * r.mean(),
) -> Function:
    """The gradient, with steps that a mistake can replace. `xw` is x @ w."""

    def gradient(x: Array, y: Array, w: Array, b: float) -> tuple[Array, float]:
        r = residuals(y, x @ w, b)
        return grad_w(x, r), grad_b(r)

    return gradient


def gradient_times(factor: float, x: Array, y: Array, w: Array, b: float) -> tuple[Array, float]:
    grad_w, grad_b = mse_gradient(x, y, w, b)
    return factor * grad_w, factor * grad_b


MSE_GRADIENT = Exercise(
    mse_gradient,
    criteria=by_width("x y w b"),
    weight=0.25,
    mistakes=[
        exchanged(mse_gradient),
        Mistake(
            "sign",
            "both parts point downhill, and a gradient points uphill. "
            "With r = y - y_hat, the chain rule gives a sign.",
            partial(gradient_times, -1),
        ),
        Mistake(
            "no_two",
            "both parts are half what they should be. Differentiate the square.",
            partial(gradient_times, 0.5),
        ),
        Mistake(
            "intercept_not_in_residual",
            "the residuals treat the intercept wrongly. "
            "Take the whole prediction from y, and mind the brackets.",
            gradient_with(residuals=lambda y, xw, b: y - xw),
            gradient_with(residuals=lambda y, xw, b: y - xw + b),
        ),
        Mistake(
            "not_the_residual",
            "the sums use something other than the plain residual. "
            "Its square is gone once you differentiate, and its sign and size both count.",
            gradient_with(residuals=lambda y, xw, b: (y - xw - b) ** 2),
            gradient_with(residuals=lambda y, xw, b: np.abs(y - xw - b)),
            gradient_with(residuals=lambda y, xw, b: np.sign(y - xw - b)),
            gradient_with(residuals=lambda y, xw, b: y),
            gradient_with(residuals=lambda y, xw, b: xw + b),
        ),
        Mistake(
            "weights_combined",
            "the weights' derivatives are merged into one number. "
            "Pair each row with its residual, and keep the columns apart.",
            gradient_with(grad_w=lambda x, r: -2 * np.mean(x * r[:, None])),
            gradient_with(grad_w=lambda x, r: -2 * np.sum(x * r[:, None]) / len(r)),
            gradient_with(grad_w=lambda x, r: -2 * np.mean(x.T @ r)),
            gradient_with(grad_w=lambda x, r: -2 * np.mean(x * r)),
        ),
        Mistake(
            "averaged_too_soon",
            "the features and the residuals are averaged apart. "
            "Multiply each row by its own residual first.",
            gradient_with(grad_w=lambda x, r: -2 * x.mean(axis=0) * r.mean()),
        ),
        Mistake(
            "feature_missing",
            "every weight gets the intercept's derivative. "
            "How much does a prediction move when one weight moves?",
            gradient_with(grad_w=lambda x, r: np.full(x.shape[1], -2 * r.mean())),
        ),
        Mistake(
            "residuals_misaligned",
            "the residuals are not paired with the rows of x. `*` lines a vector up with the "
            "columns, and `@` sums over the last axis of its left side. Print the shapes.",
            gradient_with(grad_w=lambda x, r: -2 * np.mean(x * r, axis=0)),
            gradient_with(grad_w=lambda x, r: -2 * x @ r / len(r)),
        ),
        Mistake(
            "divided_by_features",
            "you divide by a count that involves the features. The mean is over the rows.",
            lambda x, y, w, b: gradient_times(len(y) / len(w), x, y, w, b),
            lambda x, y, w, b: gradient_times(1 / len(w), x, y, w, b),
            gradient_with(grad_w=lambda x, r: -2 * x.T @ r / x.size),
        ),
        Mistake(
            "intercept_not_averaged",
            "the weights' part is right, and the intercept's is not an average over the rows. "
            "Compare the formulas.",
            gradient_with(grad_b=lambda r: -2 * r),
            gradient_with(grad_b=lambda r: -2 * r / len(r)),
            gradient_with(grad_b=lambda r: -2 * r.sum()),
        ),
    ],
)


RATE_LIMITS = Exercise(
    rate_limits,
    criteria=by_width("x"),
    weight=0.25,
    mistakes=[
        Mistake(
            "curvature_for_limit",
            "your result grows with the features, and a limit should shrink. "
            "Is a division or a bracket missing?",
            lambda x: 2 * np.mean(x**2, axis=0),
            lambda x: len(x) * np.sum(x**2, axis=0),
        ),
        Mistake(
            "centred",
            "you use the variance, which ignores how far a column lies from 0. "
            "The curvature uses the plain squares.",
            lambda x: 1 / x.var(axis=0),
        ),
        Mistake(
            "mean_then_square",
            "you average a column without squaring its entries first. Square, then average.",
            lambda x: 1 / x.mean(axis=0) ** 2,
            lambda x: 1 / x.mean(axis=0),
        ),
        Mistake(
            "wrong_axis",
            "you do not get one limit for each column. Average down the rows, by naming that axis.",
            lambda x: 1 / np.mean(x**2, axis=1),
            lambda x: 1 / np.mean(x**2),
        ),
        Mistake(
            "one_limit_for_all",
            "you return only the smallest limit. Give each column its own.",
            lambda x: rate_limits(x).min(),
        ),
        Mistake(
            "wrong_count",
            "you divide by a count that involves the columns. Each mean is over the rows.",
            lambda x: x.size / np.sum(x**2, axis=0),
            lambda x: x.shape[1] / np.sum(x**2, axis=0),
        ),
        Mistake(
            "inverted_too_soon",
            "you invert each square. Average first.",
            lambda x: np.mean(1 / x**2, axis=0),
        ),
    ],
)


def lines(rng: Generator) -> Inputs:
    """Tables of one feature. The last has only two rows, so that the line is exact."""
    for x, y, _, _ in problems(rng, NARROW):
        yield x, y
    yield np.cumsum(rng.uniform(1, 2, 2))[:, None], rng.normal(0, 5, 2)


def solution(design: Array, y: Array) -> Array:
    return np.linalg.pinv(design) @ y


def fit_with(
    solve: Function = solution, ones_first: bool = True, intercept_first: bool = True
) -> Function:
    """Least squares, with steps that a mistake can replace."""

    def fit(x: Array, y: Array) -> tuple[Array, float]:
        ones = np.ones(len(x))
        design = np.column_stack([ones, x] if ones_first else [x, ones])
        theta = solve(design, y)
        if intercept_first:
            return theta[1:], theta[0]
        return theta[:-1], theta[-1]

    return fit


def through_means(x: Array, y: Array, w: Array, sign: int = -1) -> tuple[Array, float]:
    """These weights, and the intercept that takes them through the point of means."""
    return w, y.mean() + sign * x.mean(axis=0) @ w


LEAST_SQUARES = Exercise(
    least_squares,
    criteria=[
        Criterion("one feature", 1, lines),
        Criterion("several features", 2, problems_with("x y", TALL)),
    ],
    weight=0.25,
    mistakes=[
        exchanged(least_squares),
        Mistake(
            "not_square",
            "`solve` needs as many equations as unknowns, and your table has a row for each house. "
            "Give it the two sides of the normal equations.",
            fit_with(solve=np.linalg.solve),
        ),
        Mistake(
            "no_column_of_ones",
            "your weights are those of a fit through the origin. "
            "Solve for the intercept together with them: what feature does it multiply?",
            lambda x, y: (solution(x, y), 0.0),
            lambda x, y: (solution(x, y), y.mean()),
            lambda x, y: through_means(x, y, solution(x, y)),
            lambda x, y: (solution(x, y)[1:], solution(x, y)[0]),
            lambda x, y: (solution(x, y)[:-1], solution(x, y)[-1]),
            lambda x, y: (solution(x, y - y.mean()), y.mean()),
        ),
        Mistake(
            "intercept_from_wrong_end",
            "the numbers are right and in the wrong places. "
            "The intercept sits where you put the column of ones.",
            fit_with(ones_first=False),
            fit_with(intercept_first=False),
        ),
        Mistake(
            "parameters_not_separated",
            "the solution is right and is not taken apart as asked. The weights are a slice of it, "
            "even when there is only one, and the intercept is a single entry.",
            lambda x, y: np.append(*least_squares(x, y)[::-1]),
            lambda x, y: np.append(*least_squares(x, y)),
            lambda x, y: (least_squares(x, y)[0][0], least_squares(x, y)[1]),
        ),
        Mistake(
            "entrywise_product",
            "a table comes out where a vector belongs. "
            "`*` and `/` work entry by entry: use `@`, or a solver.",
            fit_with(solve=lambda design, y: np.linalg.inv(design.T @ design) * (design.T @ y)),
            fit_with(solve=lambda design, y: design.T @ y / (design.T @ design)),
        ),
        Mistake(
            "equations_not_solved",
            "the normal equations are set up but not solved. "
            "Matrices are not divided entry by entry: use a solver.",
            fit_with(solve=lambda design, y: design.T @ y),
            fit_with(solve=lambda design, y: design.T @ design @ design.T @ y),
            fit_with(solve=lambda design, y: (1 / (design.T @ design)) @ design.T @ y),
        ),
        Mistake(
            "features_fitted_apart",
            "each weight is fitted as if its feature were the only one. "
            "Features overlap, so solve for all at once.",
            lambda x, y: through_means(x, y, (x - x.mean(axis=0)).T @ y / len(y) / x.var(axis=0)),
        ),
        Mistake(
            "intercept_off_the_means",
            "the weights are right and the intercept is not. "
            "Does your fit pass through the point of means?",
            lambda x, y: (least_squares(x, y)[0], y.mean()),
            lambda x, y: (least_squares(x, y)[0], 0.0),
            lambda x, y: through_means(x, y, least_squares(x, y)[0], sign=1),
        ),
    ],
)


# All of them, in the lesson's order.
EXERCISES = [
    PREDICT,
    MSE_GRADIENT,
    GRADIENT_DESCENT,
    RATE_LIMITS,
    LEAST_SQUARES,
    BEST_SPLIT,
    ORIGINAL_UNITS,
    BEST_RATE,
    STEPS_NEEDED,
    DESCENT_PLAN,
]
