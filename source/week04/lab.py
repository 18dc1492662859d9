"""Week 4's lab, whose exercise is judged by where descent would arrive."""

from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from losslab.declare import Array, Criterion, Exercise, Inputs, WithTruth
from reference.linear import descent_plan

# The correlation between any two features. A small table's is so high that it needs a rate at
# which the widest table diverges, so that no fixed rate passes.
SMALL_OVERLAP, WIDE_OVERLAP = 0.95, 0.6
WIDEST_SMALL_TABLE = 4


def fixed_problem(d: int) -> tuple[Array, Array]:
    """Standardised features, and targets whose lowest MSE is exactly 1.

    They are the same for everyone, so that a plan near the mark cannot pass or fail by luck.
    """
    n = 3 * d + 6
    drawn = np.random.default_rng(d).normal(size=(n, d + 2))
    unrelated = np.linalg.qr(drawn - drawn.mean(axis=0))[0] * np.sqrt(n)
    own, common, noise = unrelated[:, :d], unrelated[:, [d]], unrelated[:, d + 1]
    overlap = SMALL_OVERLAP if d <= WIDEST_SMALL_TABLE else WIDE_OVERLAP
    features = np.sqrt(1 - overlap) * own + np.sqrt(overlap) * common
    weights = np.resize([1.2, -0.8], d) / np.sqrt(d)
    return features, 4 + features @ weights + noise


def recorded_tables(rng: Generator, widths: list[int], offsets: list[float]) -> Inputs:
    """Each column is moved by one of the offsets, in standard deviations, and given a unit."""
    for d in widths:
        features, y = fixed_problem(d)
        units = rng.permutation(np.logspace(0, 3, d)) * rng.uniform(0.5, 2, d)
        rows = rng.permutation(len(y))
        yield WithTruth(((features + np.resize(offsets, d))[rows] * units,), y[rows])


def arrives(result: Any, args: Any, truth: Any) -> tuple[str, str] | None:
    """Whether 200 steps end within 0.1% of the lowest MSE, which is 1. `truth` is the targets."""
    table, rate = result
    n, d = table.shape
    # No step need be taken: each one covers the share `strides` of what is left in each direction.
    directions, lengths, _ = np.linalg.svd(np.insert(table, 0, 1, axis=1), full_matrices=False)
    strides = rate * 2 * lengths**2 / n
    if rate <= 0:
        return "not_a_rate", "a learning rate has to be above 0."
    if strides.max() >= 2:
        next_step = "What did the worked derivation find about many weights that move together?"
        if np.any(abs(table.mean(axis=0)) > table.std(axis=0)):
            next_step = (
                "Print its `rate_limits`, and each column's mean: what makes the bowl so steep?"
            )
        return "diverges", (
            f"with {d} features, descent on your table diverges at the rate {rate:.2g}. {next_step}"
        )
    reached = directions @ ((1 - (1 - strides) ** 200) * (directions.T @ truth))
    times_lowest = np.mean((truth - reached) ** 2)
    if times_lowest <= 1.001:
        return None
    symptom = f"with {d} features, 200 steps leave the MSE at {times_lowest:.4g} times the lowest. "
    if np.mean((truth - directions @ (directions.T @ truth)) ** 2) > 1.001:
        return "another_model", symptom + (
            "More steps would not help, since your table cannot make the predictions that x can. "
            "Which changes to a column can a weight and the intercept make up for?"
        )
    # The features of the small tables overlap more, which no change of units can undo.
    narrowest_valley = 10 if d <= 4 else 6
    if lengths.max() < narrowest_valley * lengths.min():
        return "rate_too_timid", symptom + (
            "Your table is a good one. How close is your rate to the largest that it allows? "
            "Need that be the same for every table?"
        )
    return "crawls", symptom + (
        "Your table still makes a long, narrow valley, which no rate can hurry through. "
        "Is any column of your table nearly a multiple of the intercept's column of ones?"
    )


def tables_of(name: str, widths: list[int], offsets: list[float]) -> Criterion:
    return Criterion(name, 1, partial(recorded_tables, widths=widths, offsets=offsets), arrives)


DESCENT_PLAN = Exercise(
    descent_plan,
    criteria=[
        tables_of("small tables", widths=[2, 3, 4], offsets=[0.3, -0.2]),
        tables_of("tables like the lab's", widths=[5, 6], offsets=[3, 65, 1.3]),
        tables_of("wide tables", widths=[12, 20], offsets=[3, 65, 1.3]),
    ],
    weight=0.75,
)
