"""Week 11's exercises. Bayes' rule and the ridge fit are declared here."""

from functools import partial

import numpy as np
from derivations import LASSO_WEIGHT, MOST_PROBABLE_LEVELS
from inputs import a_table
from lab import PRICE_LIST
from repeated_fits import BIAS_AND_VARIANCE, BOOTSTRAP_ERRORS

from losslab.declare import Array, Exercise, Function, Inputs, Mistake
from reference.priors import posterior, ridge_fit


def candidates(rng: np.random.Generator) -> Inputs:
    """A prior, and likelihoods of many sizes."""
    for count, scale in [(2, 0.5), (3, 0.1), (4, 20), (7, 1e-3), (12, 1e-30), (50, 1)]:
        prior = rng.uniform(0.1, 1, count)
        yield prior / prior.sum(), scale * rng.uniform(0.05, 1, count)


POSTERIOR = Exercise(
    posterior,
    candidates,
    mistakes=[
        Mistake(
            "not_normalised",
            "your probabilities do not add up to 1. What stands under the line in Bayes' rule?",
            lambda prior, likelihood: prior * likelihood,
            lambda prior, likelihood: prior * likelihood / likelihood.sum(),
            lambda prior, likelihood: prior * likelihood / (prior @ likelihood / len(prior)),
            lambda prior, likelihood: prior * likelihood / np.max(prior * likelihood),
            lambda prior, likelihood: prior * likelihood / np.sum(prior + likelihood),
            lambda prior, likelihood: likelihood / (prior @ likelihood),
        ),
        Mistake(
            "prior_ignored",
            "a rare candidate does as well as a common one. Where does the prior come in?",
            lambda prior, likelihood: likelihood / likelihood.sum(),
        ),
        Mistake(
            "added",
            "the prior and the likelihood are added. How do you find the chance of two things?",
            lambda prior, likelihood: (prior + likelihood) / np.sum(prior + likelihood),
        ),
        Mistake(
            "one_number",
            "you return one number, where every candidate needs a probability of its own.",
            lambda prior, likelihood: prior @ likelihood,
            lambda prior, likelihood: np.argmax(prior * likelihood),
            lambda prior, likelihood: np.max(prior * likelihood) / (prior @ likelihood),
        ),
    ],
    weight=0.25,
)


def ridge_problems(rng: np.random.Generator) -> Inputs:
    """A table and a strength. One table has more columns than rows."""
    for n, d in [(4, 1), (5, 2), (6, 9), (9, 3), (20, 5), (50, 4)]:
        yield *a_table(rng, n, d), rng.uniform(0.2, 0.8) * rng.choice([1, 6])


def intercept_penalised(x: Array, y: Array, alpha: float) -> tuple[Array, float]:
    design = np.column_stack([x, np.ones(len(y))])
    penalty = len(y) * alpha * np.eye(design.shape[1])
    theta = np.linalg.solve(design.T @ design + penalty, design.T @ y)
    return theta[:-1], theta[-1]


def solved(
    centre: Function = lambda x: x.mean(axis=0),
    sum_on_left: bool = False,
    sum_on_right: bool = False,
    intercept: Function = lambda x, y, w: np.mean(y - x @ w),
) -> Function:
    """A ridge fit with other steps. A side of the equations that is a sum lacks its 1/n."""

    def fit(x: Array, y: Array, alpha: float) -> tuple[Array, float]:
        centred = x - centre(x)
        left, right = centred.T @ centred, centred.T @ y
        if not sum_on_left:
            left = left / len(y)
        if not sum_on_right:
            right = right / len(y)
        w = np.linalg.solve(left + alpha * np.eye(x.shape[1]), right)
        return w, intercept(x, y, w)

    return fit


def with_means_or_sums(centre: Function) -> list[Function]:
    """A fit with this centre, alone and with the 1/n lost on both sides as well."""
    return [solved(centre), solved(centre, sum_on_left=True, sum_on_right=True)]


def standardised_inside(x: Array, y: Array, alpha: float, undone: bool) -> tuple[Array, float]:
    """The features are rescaled for the fit. With `undone`, the weights are scaled back."""
    w, b = ridge_fit(x / x.std(axis=0), y, alpha)
    return (w / x.std(axis=0) if undone else w), b


def equations_apart(x: Array, y: Array, alpha: float) -> tuple[Array, float]:
    """Each weight is solved for as if its feature were the only one."""
    w = (x - x.mean(axis=0)).T @ y / len(y) / (x.var(axis=0) + alpha)
    return w, np.mean(y - x @ w)


def penalty_everywhere(x: Array, y: Array, alpha: float) -> tuple[Array, float]:
    """Alpha is added to the whole table, and not to its diagonal alone."""
    centred = x - x.mean(axis=0)
    w = np.linalg.solve(centred.T @ centred / len(y) + alpha, centred.T @ y / len(y))
    return w, np.mean(y - x @ w)


RIDGE_FIT = Exercise(
    ridge_fit,
    ridge_problems,
    mistakes=[
        Mistake(
            "sum_for_mean",
            "your penalty is n times too weak. Is it set against a sum of squares, or their mean?",
            lambda x, y, alpha: ridge_fit(x, y, alpha / len(y)),
        ),
        Mistake(
            "intercept_penalised",
            "the intercept is pulled towards 0 as well. It has no prior: see step 1.",
            intercept_penalised,
        ),
        Mistake(
            "not_centred",
            "your weights are those of a line through the origin. Which table does step 2 use?",
            *with_means_or_sums(np.zeros_like),
            solved(np.zeros_like, intercept=lambda x, y, w: y.mean()),
        ),
        Mistake(
            "wrong_centre",
            "your centred columns do not add up to 0. Each loses its own mean: check the axis.",
            *with_means_or_sums(np.mean),
            *with_means_or_sums(lambda x: x.mean(axis=1)[:, None]),
        ),
        Mistake(
            "one_side_averaged",
            "even a tiny penalty would leave your weights off by a factor of n. "
            "Compare the two sides of step 4.",
            solved(sum_on_left=True),
            solved(sum_on_right=True),
        ),
        Mistake(
            "standardised",
            "your penalty acts on the weights of rescaled features. Does step 2 change a scale?",
            partial(standardised_inside, undone=True),
            partial(standardised_inside, undone=False),
        ),
        Mistake(
            "equations_apart",
            "you are right for one feature only. Each equation holds all the weights, "
            "so can they be solved one at a time?",
            equations_apart,
        ),
        Mistake(
            "intercept_of_centred",
            "the weights are right, but the intercept suits centred features only. See step 1.",
            lambda x, y, alpha: (ridge_fit(x, y, alpha)[0], y.mean()),
        ),
        Mistake(
            "residuals_off_centre",
            "your residuals do not average to 0, as step 1 says they must. Check the intercept.",
            solved(sum_on_left=True, sum_on_right=True, intercept=lambda x, y, w: y.mean()),
            solved(intercept=lambda x, y, w: y.mean() + x.mean(axis=0) @ w),
            solved(intercept=lambda x, y, w: y.mean() - x.mean() * w.sum()),
            solved(intercept=lambda x, y, w: 0.0),
        ),
        Mistake(
            "penalty_everywhere",
            "alpha is added to every entry of the table. In equation j, which weight does it meet?",
            penalty_everywhere,
        ),
    ],
    weight=0.5,
    atol=1e-9,
)

# All of them, in the lesson's order.
EXERCISES = [
    POSTERIOR,
    RIDGE_FIT,
    LASSO_WEIGHT,
    MOST_PROBABLE_LEVELS,
    BOOTSTRAP_ERRORS,
    BIAS_AND_VARIANCE,
    PRICE_LIST,
]
