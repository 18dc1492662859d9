"""Week 9's small functions: their inputs, criteria and known mistakes."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from classes_derivations import NOISY_LABEL_LOSS, RELIABILITY, SOFTMAX_GRADIENT
from classes_lab import ADAPT_TO_COLONY, FIT_LOGISTIC, SENSITIVITY_AT_SPECIFICITY
from numpy import exp, log, log1p, mean
from numpy.random import Generator

from losslab.declare import Array, Criterion, Exercise, Function, Inputs, Mistake
from reference import classes as right

DERIVATIONS_AND_BUG = [SOFTMAX_GRADIENT, NOISY_LABEL_LOSS, RELIABILITY]
LAB = [FIT_LOGISTIC, SENSITIVITY_AT_SPECIFICITY, ADAPT_TO_COLONY]
EPSILONS = (1e-15, 1e-12, 1e-10, 1e-9, 1e-8, 1e-7)


def some_logits(rng: Generator) -> Inputs:
    for n, size in [(2, 1), (3, 2), (5, 0.5), (8, 4), (20, 8), (40, 30)]:
        yield (size * rng.uniform(0.1, 1, n) * (-1.0) ** np.arange(n),)


SIGMOID = Exercise(
    right.sigmoid,
    some_logits,
    weight=0.25,
    atol=1e-12,
    mistakes=[
        Mistake(
            "other_class",
            "your probability falls as the logit rises. Check the sign in the exponent.",
            lambda logits: 1 / (1 + exp(logits)),
        ),
        Mistake(
            "brackets",
            "your results are above 1. The whole sum belongs under the line: check your brackets.",
            lambda logits: 1 + exp(-logits),
        ),
        Mistake(
            "odds",
            "these are the odds, which have no ceiling. Go on from the odds to the probability.",
            lambda logits: exp(logits),
        ),
        Mistake(
            "shared_total",
            "your results add to 1, as if the entries were rival classes. "
            "Each is a separate case, with a probability of its own.",
            lambda logits: exp(logits) / np.sum(exp(logits)),
        ),
        Mistake(
            "not_a_probability",
            "some of your results lie outside 0 to 1. Solve odds = p / (1 - p) for p again, and "
            "try a logit of 0.",
            lambda logits: 1 / (1 - exp(-logits)),
            lambda logits: exp(logits) / (1 - exp(logits)),
            lambda logits: exp(logits) / (1 + exp(-logits)),
            lambda logits: exp(-logits) / (1 + exp(logits)),
            lambda logits: logits / (1 + logits),
        ),
    ],
)


def labelled_logits(rng: Generator, sizes: Sequence[int], low: float, high: float) -> Inputs:
    """The first three cases are wrong about a 0, wrong about a 1, and right about a 1."""
    if low < 1:
        # Logits that could pass for probabilities, so that this mistake gives a number to know.
        yield np.array([0.0, 1.0, 1.0]), rng.uniform(0.1, 0.9, 3)
    for n in sizes:
        y, sign = rng.integers(0, 2, n).astype(float), rng.choice([-1, 1], n)
        y[:3], sign[:3] = (0, 1, 1), (1, -1, 1)
        yield y, sign * rng.uniform(low, high, n)


def from_p(y: Array, p: Array, epsilon: float = 0.0) -> Any:
    return -mean(y * log(p + epsilon) + (1 - y) * log(1 - p + epsilon))


def with_clip(y: Array, z: Array, epsilon: float) -> Any:
    return from_p(y, np.clip(right.sigmoid(z), epsilon, 1 - epsilon))


def with_addition(y: Array, z: Array, epsilon: float) -> Any:
    return from_p(y, right.sigmoid(z), epsilon)


def stable(
    y: Array,
    z: Array,
    hinge: Function = lambda z: np.maximum(z, 0),
    rest: Function = lambda z: log1p(exp(-abs(z))),
) -> Any:
    """The stable form, with either of its two parts replaced."""
    return mean(hinge(z) + rest(z) - y * z)


BINARY_CROSS_ENTROPY = Exercise(
    right.binary_cross_entropy,
    weight=0.25,
    criteria=[
        Criterion(
            "ordinary logits", 2, partial(labelled_logits, sizes=(3, 7, 20, 60), low=0.1, high=4)
        ),
        Criterion(
            "confident mistakes", 1, partial(labelled_logits, sizes=(4, 15), low=40, high=90)
        ),
        Criterion(
            "logits in the thousands",
            1,
            partial(labelled_logits, sizes=(5, 12), low=1100, high=5000),
        ),
    ],
    terms={
        "the larger of z and 0": lambda y, z: mean(np.maximum(z, 0)),
        "the logarithm term": lambda y, z: mean(log1p(exp(-abs(z)))),
        "the label term": lambda y, z: -mean(y * z),
    },
    mistakes=[
        Mistake(
            "through_probability",
            "a confident logit's probability rounds to exactly 0 or 1. Work from the logit itself.",
            lambda y, z: from_p(y, right.sigmoid(z)),
            lambda y, z: -mean(log(np.where(y == 1, right.sigmoid(z), 1 - right.sigmoid(z)))),
        ),
        Mistake(
            "overflow",
            "the formula is right, but its exponential overflows. "
            "Arrange that no exponent is positive.",
            lambda y, z: mean(log1p(exp(z)) - y * z),
            lambda y, z: mean(log1p(exp(-z)) + (1 - y) * z),
            lambda y, z: mean(y * log1p(exp(-z)) + (1 - y) * log1p(exp(z))),
            lambda y, z: mean([log1p(math.exp(logit)) for logit in z] - y * z),
        ),
        Mistake(
            "clipped",
            "confident mistakes cost too little, as with a clip or a small added number. "
            "Use the stable form.",
            *(partial(with_clip, epsilon=epsilon) for epsilon in EPSILONS),
            *(partial(with_addition, epsilon=epsilon) for epsilon in EPSILONS),
            lambda y, z: stable(y, np.clip(z, -30, 30)),
            lambda y, z: stable(y, np.clip(z, -500, 500)),
        ),
        Mistake(
            "logit_as_probability",
            "`z` is used as a probability. It is a logit, and can be any real number.",
            from_p,
        ),
        Mistake(
            "sigmoid_twice",
            "a probability stands where the formula wants a logit. `z` needs no conversion.",
            lambda y, z: stable(y, right.sigmoid(z)),
        ),
        Mistake(
            "stable_form_nested",
            "the stable form stands where z stood. It replaces the whole logarithm term.",
            lambda y, z: mean(log1p(exp(np.logaddexp(0, z))) - y * z),
        ),
        Mistake(
            "labels_reversed",
            "right answers cost most, as if 0 and 1 had changed places. Check each sign before z.",
            lambda y, z: stable(1 - y, z),
            lambda y, z: from_p(y, right.sigmoid(-z)),
        ),
        Mistake(
            "positives_only",
            "cases with label 0 cost nothing. A false alarm has to cost something too.",
            lambda y, z: mean(y * np.logaddexp(0, -z)),
            lambda y, z: -mean(y * log(right.sigmoid(z))),
        ),
        Mistake(
            "array_maximum",
            "the largest logit is used for every case. Compare each logit with 0 separately.",
            partial(stable, hinge=np.max),
        ),
        Mistake(
            "hinge",
            "the part taken out of the logarithm is off. "
            "It is z for a positive logit, and nothing otherwise.",
            partial(stable, hinge=abs),
            partial(stable, hinge=lambda z: z),
            partial(stable, hinge=lambda z: np.minimum(z, 0)),
        ),
        Mistake(
            "exponent",
            "the exponent is sometimes positive. "
            "In the stable form it never is, whatever the sign of z.",
            partial(stable, rest=lambda z: log1p(exp(-z))),
            partial(stable, rest=lambda z: log1p(exp(z))),
            partial(stable, rest=lambda z: log1p(exp(abs(z)))),
        ),
        Mistake(
            "one_miscounted",
            "the 1 inside the logarithm is missing or doubled. "
            "`np.log1p` adds it; `np.log` does not.",
            partial(stable, rest=lambda z: log(2 + exp(-abs(z)))),
            partial(stable, rest=lambda z: log(exp(-abs(z)))),
        ),
        Mistake(
            "logaddexp_one",
            "the 1 is off. `np.logaddexp` exponentiates both arguments: which exponent gives 1?",
            lambda y, z: mean(np.logaddexp(1, z) - y * z),
        ),
        Mistake(
            "no_log",
            "the exponential is added as it is. A logarithm is missing.",
            partial(stable, rest=lambda z: exp(-abs(z))),
            partial(stable, rest=lambda z: 1 + exp(-abs(z))),
        ),
        Mistake(
            "signed_labels",
            "this form suits labels of -1 and 1. Here they are 0 and 1.",
            lambda y, z: mean(np.logaddexp(0, -y * z)),
            lambda y, z: mean(log1p(exp(-y * z))),
        ),
    ],
)


def tables(rng: Generator) -> Inputs:
    for shape in [(2, 2), (3, 3), (2, 3), (1, 4), (7, 3), (20, 5)]:
        yield (rng.normal(0, 1.5, shape),)


def rows_far_apart(rng: Generator) -> Inputs:
    for n, classes in [(2, 3), (5, 4)]:
        levels = rng.uniform(2000, 4000, n) * (-1.0) ** np.arange(n)
        yield (levels[:, None] + rng.normal(0, 1.5, (n, classes)),)


def classes_far_apart(rng: Generator) -> Inputs:
    for n, classes, direction in [(2, 3, -1), (6, 4, -1), (5, 3, 1)]:
        logits = rng.normal(0, 1.5, (n, classes))
        logits[np.arange(n), rng.integers(0, classes, n)] += direction * rng.uniform(3000, 6000, n)
        yield (logits,)


def normalised(logits: Array, axis: int | None = 1) -> Array:
    return logits - log(np.sum(exp(logits), axis=axis, keepdims=True))


def lowered(logits: Array, axis: int | None = 1) -> Array:
    return logits - np.max(logits, axis=axis, keepdims=True)


def totals(logits: Array) -> Array:
    return np.sum(exp(logits), axis=1, keepdims=True)


def padded(logits: Array, epsilon: float) -> Array:
    return log(np.maximum(exp(right.log_softmax(logits)), epsilon))


LOG_SOFTMAX = Exercise(
    right.log_softmax,
    weight=0.25,
    atol=1e-9,
    criteria=[
        Criterion("ordinary logits", 2, tables),
        Criterion("rows that are far apart", 1, rows_far_apart),
        Criterion("classes that are far apart", 1, classes_far_apart),
    ],
    mistakes=[
        Mistake(
            "probabilities",
            "these are the probabilities. The docstring asks for their logarithms.",
            lambda logits: exp(right.log_softmax(logits)),
            lambda logits: exp(normalised(logits)),
        ),
        Mistake(
            "overflow",
            "ordinary logits pass, but large ones overflow. "
            "What may you do to a row's logits without changing its probabilities?",
            normalised,
            lambda logits: log(exp(logits) / np.sum(exp(logits), axis=1, keepdims=True)),
            lambda logits: normalised(logits - np.mean(logits, axis=1, keepdims=True)),
            lambda logits: normalised(logits - np.min(logits, axis=1, keepdims=True)),
        ),
        Mistake(
            "one_shift_for_all",
            "a row far below the others underflows, as if one shift served the whole table. "
            "Each row needs its own.",
            lambda logits: normalised(lowered(logits, axis=None)),
        ),
        Mistake(
            "through_probability",
            "a very unlikely class's probability rounds to 0 before its log is taken. "
            "Take the logarithm of the fraction on paper first.",
            lambda logits: log(exp(right.log_softmax(logits))),
        ),
        Mistake(
            "wrong_axis",
            "the probabilities add to 1 down each column or over the whole table. "
            "Which entries are rivals for one observation?",
            lambda logits: normalised(lowered(logits, axis=0), axis=0),
            lambda logits: normalised(lowered(logits), axis=0),
            lambda logits: normalised(lowered(logits, axis=None), axis=None),
            lambda logits: normalised(lowered(logits), axis=None),
        ),
        Mistake(
            "row_totals_as_a_row",
            "the rows' totals are matched with the columns. "
            "An array of shape (n,) broadcasts as a row: give it the shape (n, 1).",
            lambda logits: lowered(logits) - log(np.sum(exp(lowered(logits)), axis=1)),
            lambda logits: (
                (shifted := logits - np.max(logits, axis=1)) - log(np.sum(exp(shifted), axis=1))
            ),
        ),
        Mistake(
            "shifted_once",
            "each row is off by its largest logit. "
            "The shift has to reach the top of the fraction as well as the bottom.",
            lambda logits: right.log_softmax(logits) + np.max(logits, axis=1, keepdims=True),
            lambda logits: lowered(logits) - log(totals(logits)),
        ),
        Mistake(
            "clipped",
            "very unlikely classes all get the same value, as with a clip or a small added "
            "number. Take the logarithm of the fraction on paper first.",
            *(partial(padded, epsilon=epsilon) for epsilon in (1e-300, 1e-15, 1e-12)),
        ),
        Mistake(
            "shift_by_column",
            "the classes of one row are shifted by different amounts, which changes their "
            "probabilities. Which axis runs along a row?",
            lambda logits: normalised(lowered(logits, axis=0)),
            lambda logits: normalised(logits - np.max(logits, axis=1)),
        ),
        Mistake(
            "log_of_fraction",
            "the exponentials of a row of yours do not add up to 1. Write out the logarithm of "
            "the softmax's fraction: what becomes of its top, its line and its bottom?",
            lowered,
            lambda logits: lowered(logits) - totals(lowered(logits)),
            lambda logits: lowered(logits) / log(totals(lowered(logits))),
            lambda logits: lowered(logits) / totals(lowered(logits)),
            lambda logits: exp(lowered(logits)) - log(totals(lowered(logits))),
            lambda logits: lowered(logits) - np.sum(lowered(logits), axis=1, keepdims=True),
        ),
    ],
)


def beliefs(rng: Generator, absent: int = 0) -> Inputs:
    """`absent` classes never occur. In every other case the model rules one of them out too."""
    for number, classes in enumerate((2, 3, 3, 4, 6, 10)):
        p, p_hat = rng.uniform(0.1, 1, (2, classes + absent))
        p[0], p_hat[1] = p[0] + 3, p_hat[1] + 1  # so that the two are never nearly equal
        p[classes:] = 0
        p_hat[classes : classes + number % 2] = 0
        order = rng.permutation(len(p))
        yield p[order] / p.sum(), p_hat[order] / p_hat.sum()


def where_it_occurs(term: Function) -> Function:
    """The sum of `term(p, p_hat)` over the classes that occur."""
    return lambda p, p_hat: np.sum(term(p[p > 0], p_hat[p > 0]))


KL_DIVERGENCE = Exercise(
    right.kl_divergence,
    weight=0,
    criteria=[
        Criterion("every class occurs", 1, beliefs),
        Criterion("some classes never occur", 1, partial(beliefs, absent=2)),
    ],
    mistakes=[
        Mistake(
            "absent_class",
            "a class that never occurs spoils the sum. How often is its cost paid?",
            lambda p, p_hat: np.sum(p * log(p / p_hat)),
        ),
        Mistake(
            "cross_entropy",
            "this is the whole mean cost. Even the true probabilities would pay part of it.",
            where_it_occurs(lambda p, p_hat: -p * log(p_hat)),
            where_it_occurs(lambda p, p_hat: -p * log(p_hat) / len(p)),
        ),
        Mistake(
            "weighted_by_the_model",
            "the classes are weighted by what the model says. "
            "Which distribution decides how often each one comes?",
            where_it_occurs(lambda p, p_hat: p_hat * log(p_hat / p)),
            where_it_occurs(lambda p, p_hat: p_hat * log(p / p_hat)),
        ),
        Mistake(
            "unweighted",
            "a rare class counts as much as a common one. The waste is an average over cases.",
            where_it_occurs(lambda p, p_hat: log(p / p_hat)),
            where_it_occurs(lambda p, p_hat: log(p / p_hat) / len(p)),
        ),
        Mistake(
            "not_a_difference",
            "a model that states the true probabilities should waste nothing, and in yours it "
            "does not. What is to be taken from what?",
            where_it_occurs(lambda p, p_hat: -p * log(p)),
            where_it_occurs(lambda p, p_hat: p * log(p_hat)),
            where_it_occurs(lambda p, p_hat: -p * log(p * p_hat)),
            where_it_occurs(lambda p, p_hat: p * log(p * p_hat)),
            where_it_occurs(lambda p, p_hat: p * log(p) - log(p_hat)),
            where_it_occurs(lambda p, p_hat: p * log(p) / log(p_hat)),
            where_it_occurs(lambda p, p_hat: p * log(p) / p_hat),
        ),
        Mistake(
            "two_entropies",
            "the model's costs are averaged as if its own probabilities were true. Which "
            "distribution decides how often each cost is paid?",
            where_it_occurs(lambda p, p_hat: p * log(p) - p_hat * log(p_hat)),
        ),
        Mistake(
            "gains_as_losses",
            "every class adds to your waste. On a class that the model overrates, does it pay "
            "more than the truth would, or less?",
            where_it_occurs(lambda p, p_hat: p * abs(log(p / p_hat))),
        ),
        Mistake(
            "averaged_twice",
            "your result shrinks with the number of classes. Weighting by p already makes an "
            "average.",
            where_it_occurs(lambda p, p_hat: p * log(p / p_hat) / len(p)),
            lambda p, p_hat: right.kl_divergence(p, p_hat) / len(p),
        ),
    ],
)
