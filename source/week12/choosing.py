"""Week 12's optional exercise: the simplest candidate that is close enough to the best."""

from functools import partial

import numpy as np
from error_bars import sd

from losslab.declare import Array, Criterion, Exercise, Function, Inputs, Mistake
from reference.claims import one_se_choice, standard_error


def candidates(rng: np.random.Generator, ladders: list[list[float]]) -> Inputs:
    """A table of scores for each ladder.

    A ladder gives each row's mean, in the best row's standard errors above the best.
    """
    for case, ladder in enumerate(ladders):
        gaps, folds = np.array(ladder), (5, 3, 10, 4)[case % 4]
        # Noise with a mean of exactly 0 and a standard error of exactly 1, in each row.
        noise = rng.normal(0, 1, (len(gaps), folds))
        noise -= noise.mean(axis=1, keepdims=True)
        noise /= noise.std(axis=1, ddof=1, keepdims=True) / np.sqrt(folds)
        # The other rows are much noisier than the best or much steadier, so their error misleads.
        factors = rng.uniform(2.5, 3, len(gaps))
        if case % 2:
            factors = 1 / factors
        noise *= np.where(gaps == 0, 1, factors)[:, None]
        scale, level = 10 ** rng.uniform(-2, 2), rng.uniform(-40, 40)
        yield (scale * (level + gaps[:, None] + noise),)


def steady_winner(rng: np.random.Generator) -> Inputs:
    """The best row has no spread, so it lies exactly at the limit.

    Whole numbers keep rounding out of it.
    """
    for best in rng.permutation(5):
        scores = rng.integers(20, 30, (5, 4)).astype(float)
        scores[best] = rng.integers(10, 19)
        yield (scores,)


def strictly_within(scores: Array) -> Array:
    """Which rows lie below the limit, leaving out one that is exactly at it."""
    means = scores.mean(axis=1)
    return means < means.min() + standard_error(scores[means.argmin()])


def within(margin: Function, pick: Function = np.min) -> Function:
    """The rule, with two of its steps replaced.

    `margin(scores, best row)` is the standard error, and `pick` chooses among those close enough.
    """

    def wrong(scores: Array) -> int:
        means = scores.mean(axis=1)
        limit = means.min() + margin(scores, scores[means.argmin()])
        return int(pick(np.flatnonzero(means <= limit)))

    return wrong


def each_se(scores: Array) -> Array:
    """Every row's own standard error."""
    return np.array([standard_error(row) for row in scores])


def first_too_far(scores: Array) -> int:
    means = scores.mean(axis=1)
    is_within = means <= means.min() + standard_error(scores[means.argmin()])
    return int(np.argmin(is_within))


CLEAR_WINNERS: list[list[float]] = [
    [9, 4, 0, 2],
    [0, 3, 8],
    [30, 12, 5, 2.5, 0],
    [6, 1.05, 0, 0.5, 4],
]

CLOSE_CALLS: list[list[float]] = [
    [8, 3.5, 2.1, 1.8, 1.3, 1.06, 0.97, 0.7, 0.3, 0, 0.4, 3],
    [1.9, 1.65, 1.1, 0.9, 0.5, 0, 0.8],
    [0.98, 2, 0.6, 0.1, 0],
    [5, 1.4, 0.93, 3, 1.5, 0.2, 0, 0.1],
    [20, 6, 2.6, 1.04, 0.2, 0],
    [1.2, 0.6, 0.45, 0, 0.9, 0.95, 7],
    [2.9, 2.4, 1.5, 0.8, 0, 5],
    [3, 0.4, 0, 1.5],
]

ONE_SE_CHOICE = Exercise(
    one_se_choice,
    criteria=[
        Criterion("a clear winner", 1, partial(candidates, ladders=CLEAR_WINNERS)),
        Criterion(
            "a simpler candidate is close enough", 2, partial(candidates, ladders=CLOSE_CALLS)
        ),
        Criterion("a winner with no spread", 0.25, steady_winner),
    ],
    mistakes=[
        Mistake(
            "lowest_mean",
            "you always return the candidate with the lowest mean. Is a simpler one within a "
            "standard error of it?",
            lambda scores: scores.mean(axis=1).argmin(),
        ),
        Mistake(
            "most_complex",
            "you return the last candidate that is close enough. The rows run from the simplest "
            "to the most complex.",
            within(lambda scores, best: standard_error(best), np.max),
        ),
        Mistake(
            "margin_is_a_spread",
            "your margin is too generous: it is the spread of single folds, not the "
            "standard error of their mean.",
            within(lambda scores, best: sd(best)),
            within(lambda scores, best: best.std()),
        ),
        Mistake(
            "margin_too_small",
            "your margin is smaller than the best row's standard error. Does it agree with "
            "your own `standard_error`?",
            within(lambda scores, best: best.std() / np.sqrt(len(best))),
            within(lambda scores, best: sd(best) / len(best)),
        ),
        Mistake(
            "two_errors",
            "your margin is about two standard errors, and the rule allows one.",
            within(lambda scores, best: 2 * standard_error(best)),
        ),
        Mistake(
            "other_error",
            "your margin is not the best row's standard error. Find the best row first, and take "
            "one margin from its scores alone.",
            within(lambda scores, best: each_se(scores)),
            within(lambda scores, best: each_se(scores).mean()),
            within(lambda scores, best: each_se(scores)[0]),
            within(lambda scores, best: each_se(scores).min()),
            within(lambda scores, best: standard_error(scores.mean(axis=1))),
            within(lambda scores, best: standard_error(scores.ravel())),
        ),
        Mistake(
            "wrong_count",
            "the count under your square root is that of the candidates. "
            "How many scores is the best row's mean taken over?",
            within(lambda scores, best: sd(best) / np.sqrt(len(scores))),
        ),
        Mistake(
            "limit_left_out",
            "a mean that lies exactly at the limit is turned away, so a best row with no spread "
            "rules itself out. Check the comparison.",
            lambda scores: np.flatnonzero(strictly_within(scores))[0],
            lambda scores: np.argmax(strictly_within(scores)),
        ),
        Mistake(
            "counts_from_one",
            "your index is one too high. The simplest candidate is row 0.",
            lambda scores: one_se_choice(scores) + 1,
        ),
        Mistake(
            "test_reversed",
            "you return a candidate that is too far from the best. Check the comparison.",
            first_too_far,
        ),
        Mistake(
            "returns_score",
            "you return the chosen row's scores, or their mean. The docstring asks for its index.",
            lambda scores: scores[one_se_choice(scores)].mean(),
            lambda scores: scores[one_se_choice(scores)],
        ),
        Mistake(
            "wrong_axis",
            "you average over the candidates, which gives a mean for each fold. Each row needs its "
            "own mean.",
            lambda scores: one_se_choice(scores.T),
        ),
        Mistake(
            "higher_is_better",
            "you take the highest mean for the best. These scores are losses.",
            lambda scores: one_se_choice(-scores),
            lambda scores: scores.mean(axis=1).argmax(),
        ),
    ],
    weight=0,
)
