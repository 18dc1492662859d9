"""Week 7's lab: scoring an ensemble."""

import numpy as np

from losslab.declare import Array, Exercise, Function, Inputs, Mistake
from reference.calibration import ensemble_scores
from reference.losses import gaussian_nll
from reference.wrong_steps import steps


def forecasts(rng: np.random.Generator) -> Inputs:
    """Observations, and an ensemble's means and log-variances for them."""
    for networks, n, scale in [(2, 3, 1.0), (1, 5, 3.0), (4, 4, 0.01), (5, 9, 30.0), (3, 20, 8.0)]:
        y = rng.normal(3 * scale, scale, n)
        mus = rng.normal(y, scale, (networks, n))
        yield y, mus, rng.normal(2 * np.log(scale), 1, (networks, n))


def total_nll(y: Array, mu: Array, variance: Array) -> float:
    return gaussian_nll(y, mu, np.sqrt(variance))


def mean_nll(y: Array, mu: Array, variance: Array) -> float:
    return total_nll(y, mu, variance) / len(y)


# `s` holds the log-variances.
scores_with = steps(
    "y mus s",
    mu=lambda mus: mus.mean(0),
    variance=lambda s, mus: np.exp(s).mean(0) + mus.var(0),
    rmse=lambda y, mu: np.sqrt(np.mean((y - mu) ** 2)),
    nll=mean_nll,
    result=lambda rmse, nll: (rmse, nll),
)


def per_row_or_total(variance: Function) -> list[Function]:
    """A wrong variance, alone and with an NLL that is left as a sum."""
    return [scores_with(variance=variance), scores_with(variance=variance, nll=total_nll)]


def mean_of_members_nlls(y: Array, mus: Array, s: Array) -> float:
    nlls = [mean_nll(y, mu, variance) for mu, variance in zip(mus, np.exp(s), strict=True)]
    return float(np.mean(nlls))


ENSEMBLE_SCORES = Exercise(
    ensemble_scores,
    forecasts,
    weight=0.25,
    mistakes=[
        Mistake(
            "no_disagreement",
            "you are right for one network and wrong for several. "
            "Which part of the variance is missing?",
            *per_row_or_total(variance=lambda s: np.exp(s).mean(0)),
            *per_row_or_total(variance=lambda s: np.exp(s.mean(0))),
        ),
        Mistake(
            "scores_averaged",
            "you score the members and average their scores. Combine their predictions first.",
            scores_with(nll=mean_of_members_nlls),
            scores_with(rmse=lambda y, mus: np.sqrt(np.mean((y - mus) ** 2, axis=1)).mean()),
        ),
        Mistake(
            "wrong_spread",
            "the RMSE is right and the NLL is not. Add the parts as variances, "
            "and see which measure of spread `gaussian_nll` takes.",
            *per_row_or_total(variance=lambda s, mus: (np.exp(s).mean(0) + mus.var(0)) ** 2),
            *per_row_or_total(variance=lambda s, mus: (np.exp(s).mean(0) ** 0.5 + mus.std(0)) ** 2),
            scores_with(variance=lambda s: np.exp(s).mean(0) ** 2),
            scores_with(variance=lambda s, mus: np.exp(s).mean(0) ** 2 + mus.var(0) ** 2),
        ),
        Mistake(
            "one_spread_for_all",
            "the RMSE is right, and the NLL gives every row the same spread. "
            "Each input has a variance of its own.",
            scores_with(
                variance=lambda y, mus, s: np.full(len(y), mus.var(0).mean() + np.exp(s).mean())
            ),
            scores_with(variance=lambda y, mu: np.full(len(y), np.mean((y - mu) ** 2))),
        ),
        Mistake(
            "no_constant",
            "your NLL is too low by the same amount in every case. Which term have you dropped?",
            scores_with(
                nll=lambda y, mu, variance: mean_nll(y, mu, variance) - np.log(2 * np.pi) / 2
            ),
        ),
        Mistake(
            "total",
            "your NLL grows with the number of rows. `gaussian_nll` is a sum: over what?",
            scores_with(nll=lambda y, mu, variance, mus: total_nll(y, mu, variance) / len(mus)),
            scores_with(nll=total_nll),
        ),
    ],
)
