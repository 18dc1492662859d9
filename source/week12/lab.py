"""Week 12's lab: a model of diamonds' prices, its limits, and the rule that scores it."""

import functools
from pathlib import Path
from typing import Any

import numpy as np

from losslab import load
from losslab.declare import Array, Criterion, Exercise
from reference.claims import fit_predict
from reference.limits import ScoredRows, promised

TRAINING, VISIBLE = 1000, 700  # the first public rows, and the next
NLL_CAP = 30.0  # one oddly priced stone can cost a sharp model hundreds


@functools.cache
def public_stones() -> Array:
    return np.column_stack(list(load("diamonds").values()))


def scored(stones: Array) -> ScoredRows:
    """Train on the first public stones, and predict these. The last column is the price."""
    training = public_stones()[:TRAINING]
    args = (training[:, :-1], training[:, -1], stones[:, :-1])
    return ScoredRows(len(stones), args, {"y": stones[:, -1]})


def notebook_rows() -> ScoredRows:
    return scored(public_stones()[TRAINING : TRAINING + VISIBLE])


@functools.cache
def hidden_rows() -> ScoredRows:
    path = Path(__file__).parent / "diamonds_hidden.csv"
    return scored(np.loadtxt(path, delimiter=",", skiprows=1))


def judge_prices(result: Any, args: tuple[Any, ...], truth: Any) -> tuple[str, str] | None:
    """Hold the NLL to its limit, and then the coverage. For a miss, name the likeliest cause."""
    mu, sigma = result
    _, _, x_new = args
    y, slack = truth["y"], truth["slack"]
    where = "on the stones that only grading has, " if slack else ""
    # A student cannot foresee this on a hidden stone, so there it only counts as a miss.
    if np.any(sigma <= 0) and not slack:
        return (
            "sigma_not_positive",
            f"sigma is 0 or less for {np.sum(sigma <= 0)} stones. Can its formula go that low?",
        )
    sigma = np.maximum(sigma, 1e-9)
    z = np.abs(y - mu) / sigma
    is_inside = z <= 1.28  # the 80% interval
    uncapped = np.log(sigma * np.sqrt(2 * np.pi)) + z * z / 2
    losses, capped = np.minimum(uncapped, truth["cap"]), np.sum(uncapped > truth["cap"])
    nll_is_missed = np.mean(losses) > truth["nll"] + slack * np.std(losses)
    if nll_is_missed:
        said = f"your mean NLL is {np.mean(losses):.4g}, and must be {truth['nll']} or less."
        if capped:
            said += f" The loss was capped at {truth['cap']:g} for {capped} of the stones."
    else:
        size = np.digitize(x_new[:, 0], [0.5, 1])  # small, medium or large, by carats
        shares = np.bincount(size, is_inside) / np.bincount(size)
        nearest = np.clip(shares, *truth["coverage"])
        pooled = shares + truth["notebook_part"] * (nearest - shares)
        allowed = slack * np.sqrt(pooled * (1 - pooled) * len(y) / np.bincount(size))
        if np.all(np.abs(shares - nearest) <= allowed):
            return None
        said = (
            "your 80% intervals cover {:.1%} of small, {:.1%} of medium and {:.1%} of large "
            "stones. Each must be from {:.0%} to {:.0%}."
        ).format(*shares, *truth["coverage"])
    miss, inside = np.median(np.abs(y - mu)), np.mean(is_inside)
    worst = np.sort(z)[-len(z) // 50 :]  # the largest 2%
    causes = [
        (
            np.median(np.abs(y - sigma)) < miss / 2 and np.ptp(sigma) > np.ptp(mu),
            "swapped_results",
            "Your sigma is nearer the prices than your mu is. Check their order.",
        ),
        (
            np.median(np.abs(mu)) < 20,
            "mu_not_in_dollars",
            "Your mu is tiny. Is it on a log or standardised scale?",
        ),
        (
            np.median(sigma) < 20,
            "sigma_not_in_dollars",
            "Your sigma is tiny. Is it still on another scale, or is it the standard error of a "
            "mean? It should be the spread of one stone's price, in dollars.",
        ),
        (
            np.median(sigma) > 10 * np.std(y),
            "variance_for_sigma",
            "Your sigma exceeds any price. Is it a variance?",
        ),
        (
            miss > np.std(y) / 3,
            "weak_mean",
            f"Your mu is typically {miss:,.0f} dollars off. Mend the mean before the spread.",
        ),
        (
            np.ptp(sigma) < 1e-6 * sigma.max(),
            "constant_sigma",
            "All stones get one sigma. Do all sizes vary as much?",
        ),
        (
            nll_is_missed and np.sum(worst**2) > np.sum(z**2) / 2,
            "few_huge_misses",
            f"Just {len(worst)} stones make most of the sum of (residual / sigma) squared. "
            "Find those with the largest ratio on held-out rows. "
            "Can your sigma come close to 0, or your mu stray, for an unusual stone?",
        ),
        (
            inside < 0.68,
            "overconfident",
            "Your sigma is too small on the whole. Compare it with held-out residuals, "
            "since training residuals can be much smaller.",
        ),
        (
            inside > 0.92,
            "underconfident",
            "Your sigma is too large on the whole. Compare it with held-out residuals, "
            "and see that any descent has converged.",
        ),
        (
            not nll_is_missed,
            "uneven_coverage",
            "Sigma does not follow the misses. Plot both against weight.",
        ),
        (
            True,
            "room_to_improve",
            "Plot held-out residuals and sigma against weight. A bend calls for a better mean, "
            "and a few huge misses for a larger sigma there.",
        ),
    ]
    return next((name, f"{where}{said}\n{cause}") for applies, name, cause in causes if applies)


def step(name: str, weight: float, nll: float, coverage: tuple[float, float] = (0, 1)) -> Criterion:
    """A criterion that limits the mean NLL, and the share that each size's 80% intervals hold."""
    limits = {"nll": nll, "cap": NLL_CAP, "coverage": coverage}
    return promised(name, weight, judge_prices, limits, notebook_rows, hidden_rows)


FIT_PREDICT = Exercise(
    fit_predict,
    criteria=[
        step("well ahead of ignoring the inputs", 1, nll=9.0),
        step("well ahead of the line", 2, nll=8.2),
        # Missing a fifth of the prices on purpose would give any model the right coverage.
        step("honest intervals at every size", 2, nll=9.0, coverage=(0.68, 0.95)),
    ],
    weight=1,
    seconds=40,
)
