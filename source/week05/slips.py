"""Mistakes and hints that several of week 5's exercises share.

Wrong formulas use the lecture's letters: r is the residual y - mu, and s is the log-variance.
A point's weight is exp(-s).
"""

from functools import partial

import numpy as np

from losslab.declare import Array, Function, Mistake

GUARDS = (1e-6, 1e-8, 1e-9, 1e-12)  # what students add to a variance, to keep it from 0

# Hints that more than one exercise gives.
INVERTED = (
    "the variance acts the wrong way round. "
    "Check the exponent's sign, and whether you multiply or divide."
)
UNWEIGHTED = (
    "residuals count the same whatever their variance. How should an uncertain point differ?"
)
LOG_NOT_UNDONE = (
    "`log_var` is used as a spread, but it is a logarithm and may be negative. Undo the log first."
)
AS_LOG_SIGMA = (
    "`log_var` is treated as the log of sigma. Undoing the log already gives a squared quantity."
)
POOLED = (
    "something is averaged across the points too early. Let each point work with its own spread."
)
RESIDUAL_POWER = (
    "the residual has the wrong power, or has lost its sign. Compare with the formula on paper."
)
BRACKETS = (
    "something acts on more of the formula than it should. Check each bracket, and each + and *."
)
SPLIT_RESIDUAL = (
    "a square or a weight applies to `y` or `mu` alone. Take their difference first, in brackets."
)
MISSING_1_OVER_N = (
    "each entry is n times too large. The loss is a mean, so what share of it has one point?"
)
INNER_SIGN = (
    "the part with the residual has the wrong sign. Differentiate again, with the inner derivative."
)
OTHER_GRADIENT = (
    "this is the gradient for the model's other output. Check which one you differentiate by."
)


def wrong_ingredients(formula: Function) -> list[Mistake]:
    """The right `formula(r, weight, s)` of the loss or a gradient, with wrong weights or r."""

    def weighted_by(weight_of: Function) -> Function:
        return lambda y, mu, s: formula(y - mu, weight_of(s), s)

    def guarded(tiny: float) -> Function:
        return weighted_by(lambda s: 1 / (np.exp(s) + tiny))

    def clipped(limit: float, y: Array, mu: Array, s: Array) -> Array:
        s = s.clip(-limit, limit)
        return formula(y - mu, np.exp(-s), s)

    return [
        Mistake("inverted", INVERTED, weighted_by(np.exp)),
        Mistake(
            "by_sigma",
            "the residual part is scaled by sigma, not the variance. "
            "Which do you get when you undo the log?",
            weighted_by(lambda s: np.exp(-s / 2)),
        ),
        Mistake("as_log_sigma", AS_LOG_SIGMA, weighted_by(lambda s: np.exp(-2 * s))),
        Mistake(
            "log_not_undone",
            LOG_NOT_UNDONE,
            weighted_by(lambda s: 1 / s),
            weighted_by(lambda s: s),
            weighted_by(lambda s: -s),
            weighted_by(lambda s: s**-2.0),
        ),
        Mistake("unweighted", UNWEIGHTED, weighted_by(np.ones_like)),
        Mistake(
            "misplaced_minus",
            "a minus seems to stand in front of the exponential. "
            "Does it belong there, or in the exponent?",
            weighted_by(lambda s: -np.exp(s)),
        ),
        Mistake(
            "wrong_base",
            "the log is undone in base 10 or 2. Every log here is the natural one.",
            weighted_by(lambda s: 10.0**-s),
            weighted_by(lambda s: 2.0**-s),
        ),
        Mistake(
            "pooled",
            POOLED,
            weighted_by(lambda s: np.exp(-s.mean())),
            weighted_by(lambda s: np.exp(-s).mean()),
            weighted_by(lambda s: 1 / np.exp(s).mean()),
        ),
        Mistake(
            "guarded",
            "extreme variances go wrong, as if you clip or add a small number. "
            "An exponential needs no guard.",
            *(guarded(tiny) for tiny in GUARDS),
            partial(clipped, 10),
            partial(clipped, 20),
        ),
        Mistake(
            "wrong_residual",
            "the residual seems to be built wrongly. "
            "It is the observation less the predicted mean.",
            lambda y, mu, s: formula(y + mu, np.exp(-s), s),
            lambda y, mu, s: formula(y, np.exp(-s), s),
        ),
    ]
