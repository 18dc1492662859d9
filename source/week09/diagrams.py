"""Week 9's bug to find: a reliability diagram."""

from typing import Any

import numpy as np
from numpy import mean

from losslab.declare import Array, Exercise, Function, Inputs, Mistake
from reference.classes import reliability


def forecasts(rng: np.random.Generator) -> Inputs:
    """The lowest bin holds only zeros, so that its share of ones is not its share of right calls.

    Some predictions lie exactly on a cut.
    """
    for n, bins in [(4, 2), (6, 4), (9, 8), (20, 4), (40, 5), (80, 8)]:
        cuts = np.arange(1, bins) / bins
        p_hat = rng.uniform(0.01, 0.99, n)
        p_hat[:3] = rng.uniform(0.01, 0.1), cuts[-1], rng.uniform(0.9, 0.99)
        y = (rng.random(n) < p_hat) & (p_hat >= cuts[0])
        y[1:3] = True, False
        yield y.astype(float), p_hat, cuts


def reliability_with_its_bug(y: Array, p_hat: Array, cuts: Array) -> tuple[Array, Array]:
    """It sets each promise against the bin's accuracy, which is high at both ends."""
    bins = np.digitize(p_hat, cuts)  # the number of each prediction's bin
    promised, observed = [], []
    for one_bin in np.unique(bins):
        labels, predictions = y[bins == one_bin], p_hat[bins == one_bin]
        promised.append(np.mean(predictions))
        observed.append(np.mean(labels == np.round(predictions)))
    return np.array(promised), np.array(observed)


def diagram(observed: Function, promised: Function = mean, on_cut_is_low: bool = False) -> Function:
    """Each bin's point is `promised(its predictions)`, `observed(its labels, its predictions)`."""

    def points(y: Array, p_hat: Array, cuts: Array) -> tuple[Array, Array]:
        bins = np.digitize(p_hat, cuts, right=on_cut_is_low)
        rows = [bins == one_bin for one_bin in np.unique(bins)]
        return (
            np.array([promised(p_hat[inside]) for inside in rows]),
            np.array([observed(y[inside], p_hat[inside]) for inside in rows]),
        )

    return points


def accuracy(y: Array, p_hat: Array) -> Any:
    return mean(y == np.round(p_hat))


def out_of_all(y: Array, p_hat: Array, cuts: Array) -> tuple[Array, Array]:
    """Each bin's ones are divided by the number of cases in all the bins."""
    return diagram(lambda labels, predictions: labels.sum() / len(y))(y, p_hat, cuts)


def share_among_all(y: Array, p_hat: Array, cuts: Array) -> tuple[Array, Array]:
    return diagram(lambda labels, predictions: mean(y))(y, p_hat, cuts)


RELIABILITY = Exercise(
    reliability,
    forecasts,
    weight=0.5,
    atol=1e-12,
    bug=reliability_with_its_bug,
    mistakes=[
        Mistake(
            "calls_for_outcomes",
            "your vertical coordinates come from the predictions alone. "
            "A promise has to be set against what happened.",
            lambda y, p_hat, cuts: reliability(p_hat > 0.5, p_hat, cuts),
            lambda y, p_hat, cuts: reliability(p_hat >= 0.5, p_hat, cuts),
            diagram(lambda y, p_hat: mean(p_hat)),
        ),
        Mistake(
            "still_counts_calls",
            "you still count calls at a threshold. A probability of 0.2 is not a call of "
            '"no". What does it promise about a hundred such cases?',
            lambda y, p_hat, cuts: reliability((p_hat >= 0.5) == y, p_hat, cuts),
            lambda y, p_hat, cuts: reliability((p_hat > 0.5) != y, p_hat, cuts),
            lambda y, p_hat, cuts: reliability((p_hat > 0.5) * y, p_hat, cuts),
            diagram(accuracy, on_cut_is_low=True),
            diagram(accuracy, promised=lambda p_hat: mean(np.maximum(p_hat, 1 - p_hat))),
            diagram(accuracy, promised=lambda p_hat: mean(np.round(p_hat))),
            diagram(accuracy, promised=np.median),
            diagram(lambda y, p_hat: mean(y == np.round(mean(p_hat)))),
            diagram(lambda y, p_hat: mean(y == (p_hat >= mean(p_hat)))),
            diagram(lambda y, p_hat: mean((p_hat >= 0.5) * y)),
        ),
        Mistake(
            "other_label",
            "a calibrated model's points would fall from left to right. "
            "Which label is `p_hat` the probability of?",
            lambda y, p_hat, cuts: reliability(1 - y, p_hat, cuts),
        ),
        Mistake(
            "predictions_in_outcomes",
            "the predictions still have a say in the vertical coordinate. Once a case is in its "
            "bin, what do you need to know to tell whether the event happened?",
            diagram(lambda y, p_hat: mean(y == p_hat)),
            diagram(lambda y, p_hat: mean(y * p_hat)),
            diagram(lambda y, p_hat: mean(y - p_hat)),
            diagram(lambda y, p_hat: mean(abs(y - p_hat))),
            diagram(lambda y, p_hat: 1 - mean(abs(y - p_hat))),
        ),
        Mistake(
            "not_the_bins_share",
            "you count the right event, but not as a share of the bin's own cases. Try the ten "
            "patients again, with other bins beside theirs.",
            out_of_all,
            diagram(lambda y, p_hat: np.sum(y)),
            diagram(lambda y, p_hat: np.round(mean(y))),
            share_among_all,
        ),
        Mistake(
            "on_the_cut",
            "you have found the bug, but a prediction that lies on a cut now goes to the lower "
            "bin.",
            diagram(lambda y, p_hat: mean(y), on_cut_is_low=True),
        ),
    ],
)
