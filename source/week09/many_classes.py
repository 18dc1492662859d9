"""Week 9's exercises on many classes: the log-softmax and the KL divergence."""

from functools import partial

import numpy as np
from inputs import alternating_signs, softmax
from numpy import exp, log

from losslab.declare import Array, Criterion, Exercise, Function, Inputs, Mistake
from reference.classes import kl_divergence, log_softmax


def tables(rng: np.random.Generator) -> Inputs:
    for shape in [(2, 2), (3, 3), (2, 3), (1, 4), (7, 3), (20, 5)]:
        yield (rng.normal(0, 1.5, shape),)


def rows_far_apart(rng: np.random.Generator) -> Inputs:
    for n, classes in [(2, 3), (5, 4)]:
        levels = rng.uniform(2000, 4000, n) * alternating_signs(n)
        yield (levels[:, None] + rng.normal(0, 1.5, (n, classes)),)


def classes_far_apart(rng: np.random.Generator) -> Inputs:
    """In each row, one class lies thousands below the others, or thousands above."""
    for n, classes, direction in [(2, 3, -1), (6, 4, -1), (5, 3, 1)]:
        logits = rng.normal(0, 1.5, (n, classes))
        far_class = rng.integers(0, classes, n)
        distances = rng.permutation(np.linspace(3000, 6000, n))
        logits[np.arange(n), far_class] += direction * distances
        yield (logits,)


def normalised(logits: Array, axis: int | None = 1) -> Array:
    """The log-softmax as on paper, with no guard against overflow."""
    return logits - log(np.sum(exp(logits), axis=axis, keepdims=True))


def lowered(logits: Array, axis: int | None = 1) -> Array:
    """Less the largest along the axis."""
    return logits - np.max(logits, axis=axis, keepdims=True)


def totals(logits: Array) -> Array:
    """The bottom of the softmax's fraction, as a column."""
    return np.sum(exp(logits), axis=1, keepdims=True)


def padded(logits: Array, epsilon: float) -> Array:
    """No probability may fall below `epsilon`."""
    return log(np.maximum(softmax(logits), epsilon))


def shifts_as_a_row(logits: Array) -> Array:
    """Neither the largest logits nor the totals keep their axis."""
    shifted = logits - np.max(logits, axis=1)
    return shifted - log(np.sum(exp(shifted), axis=1))


LOG_SOFTMAX = Exercise(
    log_softmax,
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
            softmax,
            lambda logits: exp(normalised(logits)),
        ),
        Mistake(
            "overflow",
            "ordinary logits pass, but large ones overflow. "
            "What may you do to a row's logits without changing its probabilities?",
            normalised,
            lambda logits: log(exp(logits) / totals(logits)),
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
            lambda logits: log(softmax(logits)),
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
            shifts_as_a_row,
        ),
        Mistake(
            "shifted_once",
            "each row is off by its largest logit. "
            "The shift has to reach the top of the fraction as well as the bottom.",
            lambda logits: log_softmax(logits) + np.max(logits, axis=1, keepdims=True),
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


def beliefs(rng: np.random.Generator, absent: int = 0) -> Inputs:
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
    kl_divergence,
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
            lambda p, p_hat: kl_divergence(p, p_hat) / len(p),
        ),
    ],
)
