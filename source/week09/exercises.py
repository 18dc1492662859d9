"""Week 9's exercises. The sigmoid and the loss for two classes are declared here."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from derivations import NOISY_LABEL_LOSS, SOFTMAX_GRADIENT
from diagrams import RELIABILITY
from inputs import alternating_signs
from lab import ADAPT_TO_COLONY, FIT_LOGISTIC
from many_classes import KL_DIVERGENCE, LOG_SOFTMAX
from numpy import exp, log, log1p, mean
from thresholds import SENSITIVITY_AT_SPECIFICITY

from losslab.declare import Array, Criterion, Exercise, Function, Inputs, Mistake
from reference.classes import binary_cross_entropy, sigmoid

# The small numbers with which students keep a logarithm away from 0.
EPSILONS = (1e-15, 1e-12, 1e-10, 1e-9, 1e-8, 1e-7)


def some_logits(rng: np.random.Generator) -> Inputs:
    for n, size in [(2, 1), (3, 2), (5, 0.5), (8, 4), (20, 8), (40, 30)]:
        yield (size * rng.uniform(0.1, 1, n) * alternating_signs(n),)


SIGMOID = Exercise(
    sigmoid,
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


def labelled_logits(
    rng: np.random.Generator, sizes: Sequence[int], low: float, high: float
) -> Inputs:
    """The first three cases are wrong about a 0, wrong about a 1, and right about a 1."""
    if low < 1:
        # Logits that could pass for probabilities, so that this mistake gives a number to know.
        yield np.array([0.0, 1.0, 1.0]), rng.uniform(0.1, 0.9, 3)
    for n in sizes:
        y, sign = rng.integers(0, 2, n).astype(float), rng.choice([-1, 1], n)
        y[:3], sign[:3] = (0, 1, 1), (1, -1, 1)
        yield y, sign * rng.uniform(low, high, n)


def from_probabilities(y: Array, p: Array, epsilon: float = 0.0) -> Any:
    """The loss in its textbook form, with `epsilon` added inside each logarithm."""
    return -mean(y * log(p + epsilon) + (1 - y) * log(1 - p + epsilon))


def with_clip(y: Array, z: Array, epsilon: float) -> Any:
    return from_probabilities(y, np.clip(sigmoid(z), epsilon, 1 - epsilon))


def with_addition(y: Array, z: Array, epsilon: float) -> Any:
    return from_probabilities(y, sigmoid(z), epsilon)


def stable(
    y: Array,
    z: Array,
    hinge: Function = lambda z: np.maximum(z, 0),
    rest: Function = lambda z: log1p(exp(-abs(z))),
) -> Any:
    """The stable form, with either of its two parts replaced."""
    return mean(hinge(z) + rest(z) - y * z)


BINARY_CROSS_ENTROPY = Exercise(
    binary_cross_entropy,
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
            lambda y, z: from_probabilities(y, sigmoid(z)),
            lambda y, z: -mean(log(np.where(y == 1, sigmoid(z), 1 - sigmoid(z)))),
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
            from_probabilities,
        ),
        Mistake(
            "sigmoid_twice",
            "a probability stands where the formula wants a logit. `z` needs no conversion.",
            lambda y, z: stable(y, sigmoid(z)),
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
            lambda y, z: from_probabilities(y, sigmoid(-z)),
        ),
        Mistake(
            "positives_only",
            "cases with label 0 cost nothing. A false alarm has to cost something too.",
            lambda y, z: mean(y * np.logaddexp(0, -z)),
            lambda y, z: -mean(y * log(sigmoid(z))),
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

# All of them, in the lesson's order.
EXERCISES = [
    SIGMOID,
    BINARY_CROSS_ENTROPY,
    LOG_SOFTMAX,
    SOFTMAX_GRADIENT,
    NOISY_LABEL_LOSS,
    RELIABILITY,
    KL_DIVERGENCE,
    FIT_LOGISTIC,
    SENSITIVITY_AT_SPECIFICITY,
    ADAPT_TO_COLONY,
]
