"""Week 12's exercises on error bars: a standard error, and a paired difference."""

from functools import partial

import numpy as np

from losslab.declare import Array, Criterion, Exercise, Function, Inputs, Mistake
from reference.claims import paired_difference, standard_error


def score_lists(rng: np.random.Generator, models: int, sizes: list[tuple[int, float]]) -> Inputs:
    """Scores of one or two models, which rise and fall together from fold to fold.

    Each size is the number of folds, and the scores' scale.
    """
    levels, leads = (3, 3, -3, -3), (0.3, -0.3, 0.3, -0.3)
    for (folds, scale), level, lead in zip(sizes, levels, leads, strict=False):
        shared = rng.normal(level, 1, folds)
        own = [rng.normal(lead * model, 0.3, folds) for model in range(models)]
        yield tuple(scale * (shared + noise) for noise in own)


def few_and_many(models: int) -> list[Criterion]:
    few = [(3, 1.0), (2, 0.1), (5, 20.0), (10, 1.0)]
    many = [(25, 1e-3), (60, 1e3), (100, 1.0)]
    return [
        Criterion("a few folds", 1, partial(score_lists, models=models, sizes=few)),
        Criterion("many scores, of any scale", 1, partial(score_lists, models=models, sizes=many)),
    ]


def sd(scores: Array) -> float:
    return float(np.std(scores, ddof=1))


# Slips in a standard error, which can be made in either exercise.
SE_SLIPS = [
    Mistake(
        "spread_of_one_score",
        "your standard error is the spread of a single value. A mean of V values wobbles less "
        "than one does: by what factor?",
        sd,
        lambda scores: scores.std(),
    ),
    Mistake(
        "variance_over_k",
        "your standard error is a little small, most of all with few folds. `np.std` divides by V "
        "unless it is told otherwise: look up its `ddof`.",
        lambda scores: np.std(scores) / np.sqrt(len(scores)),
    ),
    Mistake(
        "no_root_of_k",
        "your standard error shrinks too fast as V grows. It is the variance of a mean that falls "
        "as 1/V. What does that make of its standard deviation?",
        lambda scores: sd(scores) / len(scores),
        lambda scores: np.std(scores) / len(scores),
        lambda scores: sd(scores) / (len(scores) - 1),
    ),
    Mistake(
        "variance_for_sd",
        "your standard error has the units of a score squared. Is a variance standing where a "
        "standard deviation belongs?",
        lambda scores: sd(scores) ** 2 / len(scores),
        lambda scores: np.var(scores) / len(scores),
        lambda scores: sd(scores) ** 2 / np.sqrt(len(scores)),
        lambda scores: np.var(scores) / np.sqrt(len(scores)),
    ),
    Mistake(
        "root_of_sd",
        "your standard error has the units of the root of a score. What belongs under the root?",
        lambda scores: np.sqrt(sd(scores) / len(scores)),
        lambda scores: np.sqrt(np.std(scores) / len(scores)),
    ),
    Mistake(
        "corrected_twice",
        "your standard error is a little large, as if V - 1 were used twice. It belongs in the "
        "standard deviation only.",
        lambda scores: sd(scores) / np.sqrt(len(scores) - 1),
    ),
    Mistake(
        "times_root_k",
        "your standard error grows with the number of scores. More scores should make a mean more "
        "certain.",
        lambda scores: sd(scores) * np.sqrt(len(scores)),
        lambda scores: np.std(scores) * np.sqrt(len(scores)),
    ),
    Mistake(
        "power_brackets",
        "your standard error is divided by 2V, not by the root of V. A power is worked out before "
        "a division, so an exponent that is a fraction needs brackets.",
        lambda scores: sd(scores) / len(scores) / 2,
    ),
    Mistake(
        "half_width",
        "you return the half-width of an interval, about two standard errors. "
        "Only one is asked for.",
        lambda scores: 1.96 * standard_error(scores),
        lambda scores: 2 * standard_error(scores),
    ),
]

STANDARD_ERROR = Exercise(
    standard_error,
    criteria=few_and_many(models=1),
    mistakes=[
        *SE_SLIPS,
        Mistake(
            "not_centred",
            "your result moves when the same amount is added to every score. Measure the scores "
            "from their mean.",
            lambda scores: np.sqrt(scores @ scores / (len(scores) - 1) / len(scores)),
            lambda scores: np.mean(scores) / np.sqrt(len(scores)),
        ),
        Mistake(
            "divisor_brackets",
            "1 is taken from the variance, and not from V. Check the brackets in your divisor.",
            lambda scores: np.sqrt((np.var(scores) - 1) / len(scores)),
        ),
    ],
    weight=0.25,
)


def with_error(error: Function) -> Function:
    """The right mean difference, with `error(a, b)` for its standard error."""
    return lambda a, b: (np.mean(a - b), error(a, b))


def on_the_differences(slip: Mistake) -> Mistake:
    """A slip in a standard error, made after the scores have been rightly paired."""

    def paired(error: Function) -> Function:
        return with_error(lambda a, b: error(a - b))

    return Mistake(slip.name, slip.hint, *map(paired, slip.functions))


PAIRED_DIFFERENCE = Exercise(
    paired_difference,
    criteria=few_and_many(models=2),
    mistakes=[
        Mistake(
            "unpaired",
            "your standard error treats the two models apart, so it still holds the difficulty "
            "that they share on each fold. Subtract fold by fold first.",
            with_error(lambda a, b: np.hypot(standard_error(a), standard_error(b))),
            with_error(lambda a, b: np.sqrt((a.var() + b.var()) / len(a))),
            with_error(lambda a, b: standard_error(a) + standard_error(b)),
            with_error(lambda a, b: standard_error(np.append(a, b))),
        ),
        Mistake(
            "difference_of_errors",
            "you subtract two standard errors. What is needed is the standard error of "
            "the differences.",
            with_error(lambda a, b: standard_error(a) - standard_error(b)),
            with_error(lambda a, b: abs(standard_error(a) - standard_error(b))),
        ),
        Mistake(
            "one_model_only",
            "your standard error describes one model's scores. It should describe the differences.",
            with_error(lambda a, b: standard_error(a)),
            with_error(lambda a, b: standard_error(b)),
        ),
        Mistake(
            "reversed",
            "your mean has the wrong sign. It should be positive when the first model's scores are "
            "higher.",
            lambda a, b: paired_difference(b, a),
        ),
        Mistake(
            "sign_lost",
            "your difference is never negative, so it cannot say which model won. Keep the sign.",
            lambda a, b: paired_difference(abs(a - b), 0 * b),
            lambda a, b: (abs(np.mean(a - b)), standard_error(a - b)),
        ),
        Mistake(
            "not_averaged",
            "the first result should be the mean of the differences: not their total, and not the "
            "differences themselves.",
            lambda a, b: (np.sum(a - b), standard_error(a - b)),
            lambda a, b: (a - b, standard_error(a - b)),
        ),
        *map(on_the_differences, SE_SLIPS),
    ],
    weight=0.25,
)
