"""Answers to this week's exercises."""

import numpy as np

from losslab.declare import Array, observations


@observations("y")
def value_range(y: Array) -> float:
    """How far apart the extreme readings are.

    y: readings, an array of shape (n,)
    Returns one number, in the units of y.
    """
    return float(np.max(y) - np.min(y))
