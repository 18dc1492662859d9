"""Week 12's figures: the luck of a split, folds, pairs, the winner's curse, a choice and scope."""

from collections.abc import Callable
from typing import Any

import numpy as np

from losslab.figures.canvas import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    RED,
    SKY,
    Figure,
    Slider,
    canvas,
    explore,
    needs_matplotlib,
    show,
)

TRUE_SCORE = 3.0
MODEL_A = (3.30, 2.90, 3.50, 3.10, 2.70)
MODEL_B = (3.18, 2.82, 3.40, 2.96, 2.64)
NLL = "mean NLL (lower is better)"


def _measured(rows: int, count: int, seed: int) -> np.ndarray:
    """Scores of a model whose true score is known, each on its own `rows` held-out rows."""
    return TRUE_SCORE + (np.random.default_rng(seed).chisquare(rows, count) / rows - 1) / 2


def _draw_luck(rows: int) -> Figure:
    scores = _measured(rows, 200, seed=1)
    figure, axis = canvas("One model gets a different score on every held-out set")
    axis.plot(scores, ".", color=BLUE)
    axis.axhline(TRUE_SCORE, color=INK, linestyle="--", label="true score")
    axis.text(
        0, 3.62, f"{rows:,} rows: scores from {scores.min():.2f} to {scores.max():.2f}", color=INK
    )
    axis.set(xlabel="held-out set", ylabel=NLL, ylim=(2.6, 3.7))
    axis.legend(loc="upper right", frameon=False)
    return figure


@needs_matplotlib
def luck() -> None:
    explore(
        _draw_luck,
        "Scores of one model on 200 held-out sets scatter around its true score of 3. "
        "The scatter halves when each set has four times as many rows.",
        rows=Slider("held-out rows", 25, 1600, 25, 100),
    )


@needs_matplotlib
def folds() -> None:
    from matplotlib.colors import ListedColormap

    fold_of_row = np.random.default_rng(2).permutation(np.arange(20) % 5)
    held_out = fold_of_row == np.arange(5)[:, None]  # a row for each round
    figure, axis = canvas("In five rounds, every row is scored exactly once", height=3.1, top=0.78)
    edges = np.arange(21) - 0.5
    axis.pcolormesh(
        edges,
        edges[:6],
        held_out,
        cmap=ListedColormap([SKY, ORANGE]),
        edgecolor="white",
        linewidth=2,
    )
    fold, row = np.nonzero(held_out)
    axis.plot(row, fold, "o", color=INK)
    axis.set_title("Orange, with a dot: scored. Blue: used for fitting", loc="left", fontsize=10)
    axis.set(
        xlabel="row", ylabel="fold held out", xticks=range(20), yticks=range(5), ylim=(4.5, -0.5)
    )
    show(
        figure,
        "A grid of five rounds by twenty rows. "
        "Each round scores four rows and fits the other sixteen.",
    )


@needs_matplotlib
def pairs() -> None:
    figure, (left, right) = canvas(
        "The folds differ far more than the models do, yet B wins on every one", panels=2
    )
    left.plot(MODEL_A, "o", color=BLUE, label="model A")
    left.plot(MODEL_B, "s", color=ORANGE, label="model B")
    left.vlines(range(5), MODEL_B, MODEL_A, color=GREY, zorder=0)
    left.set(title="scores", xlabel="fold", ylabel=NLL, xticks=range(5), ylim=(2.55, 3.55))
    left.legend()
    right.plot(np.subtract(MODEL_A, MODEL_B), "D", color=INK)
    right.axhline(0, color=GREY, linestyle="--")
    right.set(
        title="differences, on the same scale", xlabel="fold", ylabel="NLL of A minus NLL of B"
    )
    right.set(xticks=range(5), ylim=(-0.5, 0.5))
    show(
        figure,
        "Both models' scores range over about 0.8 across five folds. "
        "A minus B stays between 0.06 and 0.14.",
    )


def _draw_winner(tried: int, rows: int) -> Figure:
    scores = _measured(rows, 200, seed=3)[:tried]
    fresh = _measured(rows, 200, seed=12)
    best = int(scores.argmin())
    figure, axis = canvas("Among equally good candidates, the winner is only the luckiest")
    axis.plot(np.arange(tried) + 1, scores, ".", color=GREY)
    axis.axhline(TRUE_SCORE, color=INK, linestyle="--", label="true score")
    when_chosen = f"winner, when chosen: {scores[best]:.2f}"
    on_fresh_rows = f"winner, on fresh rows: {fresh[best]:.2f}"
    axis.plot(best + 1, scores[best], "v", color=RED, markersize=9, label=when_chosen)
    axis.plot(best + 1, fresh[best], "s", color=BLUE, markersize=8, label=on_fresh_rows)
    axis.set(xlabel="candidate", ylabel=NLL, xlim=(0, 1.02 * max(tried, 10)), ylim=(2.6, 3.7))
    axis.legend(loc="upper center", ncols=3, edgecolor=GREY, fontsize=9, columnspacing=1)
    return figure


@needs_matplotlib
def winner() -> None:
    explore(
        _draw_winner,
        "Candidates with a true score of 3 scatter around it. The lowest falls further as more are "
        "tried, but on fresh rows that candidate scores about 3 again.",
        tried=Slider("candidates tried", 1, 200, 1, 100),
        rows=Slider("held-out rows", 25, 1600, 25, 100),
    )


@needs_matplotlib
def scope() -> None:
    rng = np.random.default_rng(5)
    age = rng.uniform(3, 30, 220)
    usual_height = np.interp(age, [3, 12, 15, 18, 30], [96, 150, 166, 171, 171])
    height = rng.normal(usual_height, 5)
    seen, ends = age < 12, np.array([3, 30])
    figure, axis = canvas("A line that is right for children makes adults over two metres tall")
    axis.plot(age[seen], height[seen], ".", color=BLUE, label="in the data: fitted and validated")
    axis.plot(age[~seen], height[~seen], "x", color=ORANGE, markersize=4, label="never sampled")
    line = np.polyfit(age[seen], height[seen], 1)
    axis.plot(ends, np.polyval(line, ends), color=INK, label="the fitted line")
    axis.set(xlabel="age (years)", ylabel="simulated height (cm)")
    axis.legend(frameon=False)
    show(
        figure,
        "A line fits the heights of children under 12, "
        "then climbs past 250 cm while the heights level off.",
    )


@needs_matplotlib
def choice(scores: np.ndarray, standard_error: Callable[..., Any], chosen: int) -> None:
    means, errors = np.mean(scores, axis=1), [abs(standard_error(row)) for row in scores]
    middle = np.median(means)
    figure, axis = canvas("From degree 2 to 6, the scores differ by less than their error bars")
    axis.grid(axis="y", color=GREY, alpha=0.3)
    axis.errorbar(
        range(len(means)), means, errors, fmt="o", color=BLUE, capsize=3, label="mean and SE"
    )
    best = int(np.argmin(means))
    axis.axhline(means[best] + errors[best], color=INK, linestyle=":", label="the limit")
    axis.axvline(chosen, color=RED, linestyle="--", label="your choice")
    axis.set(xlabel="degree of the polynomial", ylabel=NLL, xticks=range(1, len(means)))
    axis.set(xlim=(0.5, len(means) - 0.5), ylim=(middle - 0.06, middle + 0.18))
    axis.legend(loc="upper center")
    show(
        figure,
        "Cross-validated NLL for degrees 1 and up, with error bars that overlap, "
        "and a line at the top of the lowest one. "
        f"Degree {chosen} is chosen.",
    )
