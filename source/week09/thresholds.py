"""The optional exercise of week 9's lab: the sensitivity at a given specificity."""

import math
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy import mean

from losslab.declare import Array, Criterion, Exercise, Function, Inputs, Mistake
from reference.classes import sensitivity_at_specificity


def patients(
    rng: np.random.Generator, cases: Sequence[tuple[int, float]], tied: bool = False
) -> Inputs:
    """Ill scores crowd both sides of each healthy one, so a threshold that is slightly off shows.

    Each case is the number of healthy patients, and the specificity.
    """
    for (n, specificity), scale in zip(cases, (1.0, 0.01, 50.0, 3.0), strict=False):
        healthy = np.cumsum(rng.uniform(1, 2, n))
        if tied:
            healthy = healthy[np.arange(n) // 3]
        distinct = np.unique(healthy)
        at_or_below = distinct if tied else distinct - 1e-4
        anywhere = rng.uniform(distinct[0], distinct[-1] * 1.5, rng.integers(2, 9))
        above_all = distinct[-1] + np.arange(1, n)
        ill = np.concatenate([at_or_below, distinct + 1e-4, anywhere, above_all])
        y, score = np.repeat([0.0, 1.0], [n, len(ill)]), np.concatenate([healthy, ill])
        # A high healthy score comes first, so a search that forgets to sort is never right by luck.
        first = n - 2
        order = np.append(first, rng.permutation(np.delete(np.arange(len(y)), first)))
        yield y[order], scale * (score[order] - distinct.mean()), specificity


def lowest(scores: Array, share: float) -> Any:
    """The lowest score that reaches a share."""
    return np.quantile(scores, share, method="inverted_cdf")


def cut_at(threshold: Function, flag: Function = np.greater) -> Function:
    """The sensitivity at `threshold(healthy scores, specificity)`."""
    return lambda y, score, share: mean(flag(score[y == 1], threshold(score[y == 0], share)))


def cut_at_rank(rank: Function) -> Function:
    """The sensitivity at the healthy score whose position is `rank(their number, specificity)`."""

    def threshold(healthy: Array, share: float) -> Any:
        position = min(int(rank(len(healthy), share)), len(healthy) - 1)
        return np.sort(healthy)[position]

    return cut_at(threshold)


def first_enough(healthy: Array, share: float, candidates: Iterable[float]) -> float:
    """The first of these thresholds that is specific enough."""
    for cut in candidates:
        if mean(healthy <= cut) >= share:
            return cut
    return np.inf


def first_with_enough_below(healthy: Array, share: float) -> float:
    """A healthy score that equals the threshold is counted as flagged."""
    enough = [cut for cut in healthy if mean(healthy < cut) >= share]
    return min(enough, default=np.inf)


def counted_as(result: Function) -> Function:
    """The right threshold, and then `result(which are flagged, which are ill)`."""
    return lambda y, score, share: result(score > lowest(score[y == 0], share), y == 1)


def only_if_met_exactly(healthy: Array, share: float) -> float:
    threshold = lowest(healthy, share)
    return threshold if mean(healthy <= threshold) == share else np.inf


SENSITIVITY_AT_SPECIFICITY = Exercise(
    sensitivity_at_specificity,
    weight=0,
    criteria=[
        Criterion(
            "distinct scores",
            2,
            partial(patients, cases=[(5, 0.7), (9, 0.35), (13, 0.8), (22, 0.95)]),
        ),
        # Powers of two, so that rounding cannot decide whether a specificity is reached.
        Criterion(
            "a specificity that is met exactly",
            1,
            partial(patients, cases=[(4, 0.75), (8, 0.5), (8, 1.0)]),
        ),
        Criterion(
            "equal scores",
            1,
            partial(patients, cases=[(9, 0.4), (12, 0.6), (17, 0.73), (30, 0.91)], tied=True),
        ),
    ],
    mistakes=[
        Mistake(
            "flags_ties",
            "an ill case whose score equals the threshold is flagged. "
            "Only scores above it should be.",
            cut_at(lowest, np.greater_equal),
        ),
        Mistake(
            "interpolated",
            "the threshold lies between two healthy scores, as a quantile's does. "
            "Try only the scores.",
            cut_at(np.quantile),
            cut_at(np.quantile, np.greater_equal),
        ),
        Mistake(
            "percentile",
            "the threshold is near the lowest score, as if 0.95 meant 0.95%. It is a share of 1.",
            cut_at(np.percentile),
        ),
        Mistake(
            "threshold_too_high",
            "the threshold is sometimes one healthy score too high. Reaching the target is enough.",
            cut_at_rank(lambda n, share: n * share),
            cut_at_rank(lambda n, share: np.ceil(n * share)),
            cut_at(first_with_enough_below),
        ),
        Mistake(
            "threshold_too_low",
            "your threshold can fall short of the specificity. "
            "It must reach it, not only come near.",
            cut_at_rank(lambda n, share: int(n * share) - 1),
            cut_at_rank(lambda n, share: round(n * share) - 1),
            cut_at_rank(lambda n, share: (n - 1) * share),
        ),
        Mistake(
            "highest_threshold",
            "you take the highest threshold that is specific enough. Which one catches most?",
            cut_at(lambda healthy, share: healthy.max()),
        ),
        Mistake(
            "unsorted",
            "the threshold depends on the order of the rows. The scores do not come sorted.",
            cut_at(lambda healthy, share: first_enough(healthy, share, healthy)),
            cut_at(lambda healthy, share: healthy[math.ceil(share * len(healthy)) - 1]),
        ),
        Mistake(
            "all_scores",
            "the threshold comes from all the scores. "
            "Specificity is about the healthy cases alone.",
            lambda y, score, share: mean(score[y == 1] > lowest(score, share)),
            lambda y, score, share: mean(score[y == 1] > np.quantile(score, share)),
        ),
        Mistake(
            "false_alarm_rate",
            "`specificity` is used as the share of healthy cases flagged. "
            "It is the share unflagged.",
            cut_at(lambda healthy, share: lowest(healthy, 1 - share)),
            cut_at(lambda healthy, share: np.quantile(healthy, 1 - share)),
        ),
        Mistake(
            "fixed_threshold",
            "the threshold does not depend on the data. Find it from the healthy cases' scores.",
            cut_at(lambda healthy, share: share),
            cut_at(lambda healthy, share: 0.5),
            cut_at(lambda healthy, share: 0),
        ),
        Mistake(
            "exact_match",
            "a threshold counts only if its specificity equals the target. It may also be higher.",
            cut_at(only_if_met_exactly),
        ),
        Mistake(
            "unit_grid",
            "your thresholds come from a grid between 0 and 1, and a score can be any real number. "
            "Try the healthy cases' own scores.",
            cut_at(partial(first_enough, candidates=np.linspace(0, 1, 100))),
            cut_at(partial(first_enough, candidates=np.linspace(0, 1, 101))),
        ),
        Mistake(
            "wrong_share",
            "the threshold is right, but the share is not. "
            "Count the flagged ill, out of all the ill.",
            counted_as(lambda flagged, ill: mean(flagged & ill)),
            counted_as(lambda flagged, ill: mean(ill[flagged])),
            counted_as(lambda flagged, ill: mean(flagged)),
            counted_as(lambda flagged, ill: mean(flagged == ill)),
            counted_as(lambda flagged, ill: np.sum(flagged & ill)),
        ),
        Mistake(
            "returns_specificity",
            "this is the specificity that was reached. Return the sensitivity that goes with it.",
            counted_as(lambda flagged, ill: mean(~flagged[~ill])),
        ),
        Mistake(
            "returns_threshold",
            "this is the threshold. Go on to the share of ill cases above it.",
            lambda y, score, share: lowest(score[y == 0], share),
        ),
    ],
)
