"""Week 1's random split. Many results are right, so rules judge it."""

from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from losslab.declare import Criterion, Exercise, Inputs, WithTruth
from reference.evidence import split_indices


def sizes_and_seeds(rng: Generator, counts: tuple[int, ...]) -> Inputs:
    for n in counts:
        yield n, int(rng.integers(10_000))


def is_partition(result: Any, args: Any, truth: Any) -> tuple[str, str] | None:
    train, test = result
    n = args[0]
    rows = np.concatenate(result)
    if np.any(rows % 1) or np.any((rows < 0) | (rows >= n)):
        return "not_row_numbers", (
            "your parts should hold row numbers, which are the whole numbers from 0 to n - 1. "
            "Check where your numbering starts and ends."
        )
    if len(set(train)) < len(train) or len(set(test)) < len(test):
        return "repeated_rows", "a row appears twice in one part. Are you drawing with replacement?"
    if set(train) & set(test):
        return (
            "parts_overlap",
            "some rows are in both parts. Do both come from one shuffle, cut at one place?",
        )
    if len(rows) < n:
        return "row_lost", (
            f"your parts hold {len(rows)} of the {n} rows between them. "
            "A slice stops before its end, so where should the next one start?"
        )
    if len(test) != n // 5:
        mistake = "parts_swapped" if len(train) == n // 5 else "wrong_sizes"
        return mistake, (
            f"with n = {n} your parts hold {len(train)} and {len(test)} rows. "
            "The training rows come first, and must be exactly 80% of n, whatever n is."
        )
    return None


# A test row that was trained on spoils the whole split, so an overlap fails the next two as well.
def is_scattered(result: Any, args: Any, truth: Any) -> tuple[str, str] | None:
    test = np.sort(result[1])
    gaps = np.diff(test)
    if np.any(test % 1) or not gaps.all():
        return (
            "repeated_rows",
            "the test part should hold distinct row numbers. Are you drawing with replacement?",
        )
    if len(set(gaps)) <= 2:
        return "not_shuffled", (
            "your test rows form a block or a regular pattern, "
            "so the order of the file decides them. Shuffle before you cut, "
            "and check whether your shuffle works in place or returns a copy."
        )
    if set(result[0]) & set(result[1]):
        return "parts_overlap", "some rows are in both parts."
    return None


def seeds(rng: Generator) -> Inputs:
    """Each call is told how its split should compare with that of the call before."""
    first, second = map(int, rng.choice(np.arange(1, 10_000), 2, replace=False))
    for seed, split in [
        (first, "any"),
        (first, "same"),
        (second, "different"),
        (0, "different"),
        (0, "same"),
    ]:
        yield WithTruth((100, seed), split)


def follows_the_seed(result: Any, args: Any, truth: Any, previous: Any) -> tuple[str, str] | None:
    same = previous is not None and set(result[1]) == set(previous[1])
    if truth == "same" and not same:
        return "not_repeatable", (
            f"two calls with the seed {args[1]} give different splits, so nobody could repeat your "
            "work. Does every random number come from a generator that starts from `seed`?"
        )
    if truth == "different" and same:
        return (
            "seed_ignored",
            "two different seeds give the same split. "
            "Start the generator from the argument `seed`.",
        )
    if set(result[0]) & set(result[1]):
        return "parts_overlap", "some rows are in both parts."
    return None


SPLIT_INDICES = Exercise(
    split_indices,
    criteria=[
        Criterion(
            "every row in exactly one part, 80 to 20",
            1,
            partial(sizes_and_seeds, counts=(10, 35, 100, 215)),
            is_partition,
            any_length=True,
        ),
        Criterion(
            "test rows chosen by chance",
            1,
            partial(sizes_and_seeds, counts=(120, 165, 200)),
            is_scattered,
            any_length=True,
        ),
        Criterion("the seed decides the split", 1, seeds, follows_the_seed, any_length=True),
    ],
    weight=0.5,
)
