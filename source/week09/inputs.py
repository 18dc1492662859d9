"""What week 9's declarations share."""

import numpy as np
from numpy import exp

from losslab.declare import Array
from reference.classes import log_softmax


def alternating_signs(n: int) -> Array:
    return (-1.0) ** np.arange(n)


def softmax(logits: Array) -> Array:
    return exp(log_softmax(logits))
