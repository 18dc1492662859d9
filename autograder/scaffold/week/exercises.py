"""This week's exercises: their inputs, criteria and known mistakes."""

import numpy as np

from losslab.declare import Criterion, Exercise, Inputs, Mistake
from reference.example import value_range


def readings(rng: np.random.Generator) -> Inputs:
    for n, scale in [(3, 1.0), (20, 1e-3), (150, 1e3)]:
        yield (rng.normal(5 * scale, scale, n),)


VALUE_RANGE = Exercise(
    value_range,
    criteria=[Criterion("readings of any size and scale", 1, readings)],
    mistakes=[
        Mistake(
            "maximum",
            "your result moves when every reading is shifted. A spread should not.",
            lambda y: y.max(),
        ),
    ],
)
