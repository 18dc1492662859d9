"""Week 4's figures: lines, descent and splits, on the Ames houses.

Students can read this file, so it spells out no exercise's answer. A figure that needs one takes
the student's function, a roundabout way, or numbers that were worked out beforehand.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from losslab.datasets import load
from losslab.figures.canvas import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    RED,
    Figure,
    Play,
    Slider,
    canvas,
    explore,
    needs_matplotlib,
    show,
)

PRICE, AREA = "price (thousand dollars)", "living area (thousand sq ft)"


@cache
def _houses() -> tuple[np.ndarray, np.ndarray]:
    """The areas and prices of 40 houses, both in thousands."""
    ames = load("ames")
    return ames["living_area_sqft"][::75] / 1000, ames["price_usd"][::75] / 1000


def _scatter(axis: Any) -> None:
    axis.plot(*_houses(), "o", color=BLUE, markersize=4)
    axis.set(xlim=(0.4, 3), ylim=(0, 520), xlabel=AREA, ylabel=PRICE)


def _line(
    axis: Any, slope: float, height: float, style: str = "-", colour: str = RED, label: str = ""
) -> None:
    axis.plot(
        [0, 3], np.polyval([slope, height], [0, 3]), style, color=colour, linewidth=2, label=label
    )


def draw_by_hand(slope: float, height: float) -> Figure:
    area, price = _houses()
    line = np.polyval([slope, height], area)
    figure, axis = canvas("Two numbers fix the line, and the line fixes every residual")
    axis.vlines(area, price, line, color=GREY, linewidth=1)
    _scatter(axis)
    _line(axis, slope, height)
    axis.set_ylim(min(0, line.min() - 20), max(520, 1.15 * line.max()))
    miss = np.hypot(np.std(price - line), np.mean(price - line))
    axis.text(
        0.02,
        0.93,
        f"RMSE {miss:.1f} thousand dollars",
        transform=axis.transAxes,
        backgroundcolor="white",
    )
    return figure


@needs_matplotlib
def line_by_hand() -> None:
    explore(
        draw_by_hand,
        "Price against living area for 40 houses, with a line set by two sliders and a stick from "
        "each house to the line. The starting line is too flat: it misses the large houses by far.",
        slope=Slider("weight w", 0, 250, 5, 50),
        height=Slider("intercept b", -150, 200, 5, 100),
    )


@needs_matplotlib
def curved_but_linear() -> None:
    ames = load("ames")
    year, price = ames["year_built"], ames["price_usd"] / 1000
    grid = np.linspace(year.min(), year.max(), 80)
    figure, axis = canvas("Both models are linear in their parameters")
    axis.plot(year, price, ".", color=GREY, markersize=2, alpha=0.5)
    for degree, style, colour, label in (
        (1, "--", BLUE, "feature: year"),
        (2, "-", RED, "features: year and year²"),
    ):
        axis.plot(
            grid,
            np.polynomial.Polynomial.fit(year, price, degree)(grid),
            style,
            color=colour,
            label=label,
        )
    axis.set(xlabel="year built", ylabel=PRICE)
    axis.legend(frameon=False, loc="upper left")
    show(
        figure,
        "Price against year built for all the Ames houses. A straight line underprices the oldest "
        "and the newest. A parabola follows the bend, and is a linear model too.",
    )


def draw_step_size(rate: float) -> Figure:
    bowl = np.polynomial.Polynomial([36_250, -600, 2.5])
    best, curvature = 120, 5  # of that bowl
    shrinks_by = 1 - curvature * rate
    steps = np.arange(9)
    path = best - best * shrinks_by**steps
    reach = 1.2 * np.abs(path - best).max()
    low, high = best - reach, best + reach
    grid = np.linspace(low, high, 80)
    factor = f"{shrinks_by:z.2f}".replace("-", "−")
    figure, (left, right) = canvas(
        f"Each step multiplies the distance to the minimum by {factor}", 2, left=0.12
    )
    left.plot(grid, bowl(grid), color=GREY)
    left.plot(path, bowl(path), "o-", color=RED, markersize=4, linewidth=1)
    left.plot(0, bowl(0), "s", color=INK)
    left.set(xlim=(low, high), xlabel="weight w (dollars per sq ft)")
    left.yaxis.set_major_formatter("{x:,.0f}")
    left.set_title("Eight steps, from the black marker", y=1)
    left.set_ylabel("MSE (thousand dollars)²")
    for axis in (left, right):
        axis.locator_params(nbins=4)
    right.axhline(best, color=GREY, linestyle="--")
    right.plot(steps, path, "o-", color=RED, markersize=4)
    right.set(ylim=(low, high), xlabel="step t", ylabel="weight w (dollars per sq ft)")
    right.set_xticks(steps[::2])
    right.set_title("Dashed: the best weight", y=1)
    return figure


@needs_matplotlib
def step_size() -> None:
    explore(
        draw_step_size,
        "Eight steps of descent on a parabola whose minimum is at 120. "
        "Below a rate of 0.2 the weight creeps up to it, between 0.2 and 0.4 it swings from side "
        "to side and settles, and above 0.4 the swings grow.",
        rate=Slider("learning rate η", 0.02, 0.44, 0.02, 0.34),
    )


def _valley_path(best: np.ndarray, shape: np.ndarray, steps: int) -> np.ndarray:
    """Where descent from 0 is after each step, in a bowl of this shape whose bottom is `best`."""
    rate = 0.25
    curvatures, directions = np.linalg.eigh(2 * shape)
    shares_left = (1 - rate * curvatures) ** np.arange(steps + 1)[:, None]
    return best - (shares_left * (best @ directions)) @ directions.T


def draw_valley(steps: int) -> Figure:
    area, price = _houses()
    best = np.polyfit(area, price, 1)
    # A move away from the best weight and intercept adds move @ shape @ move to the MSE.
    shape = np.array([[area.var() + area.mean() ** 2, area.mean()], [area.mean(), 1]])
    path = _valley_path(best, shape, steps)
    weights, intercepts = np.meshgrid(np.linspace(-20, 230, 50), np.linspace(-110, 130, 50))
    moves = np.stack([weights, intercepts], axis=-1) - best
    excess = np.sum(moves @ shape * moves, axis=-1)
    figure, (left, right) = canvas("Descent zigzags across the valley, then creeps along it", 2)
    levels = [60, 400, 2000, 8000, 25000]
    left.contour(weights, intercepts, excess, levels, colors=GREY, linewidths=0.7)
    left.plot(*path.T, ".-", color=RED, linewidth=1, markersize=4)
    left.text(0, -8, "start", ha="center", va="top")
    left.plot(*best, "*", color=INK, markersize=11)
    left.set(xlabel="weight w (dollars per sq ft)", ylabel="intercept b (thousand dollars)")
    left.set_title("Curves of equal MSE; star: the lowest", y=1)
    _scatter(right)
    for axis in (left, right):
        axis.locator_params(nbins=4)
    _line(right, best[0], best[1], "--", INK)
    _line(right, path[-1, 0], path[-1, 1])
    right.set_title(f"Step {steps}; dashed: the best line", y=1)
    return figure


@needs_matplotlib
def valley() -> None:
    explore(
        draw_valley,
        "Left: the MSE's contours over weight and intercept form a long narrow valley. "
        "The path zigzags across it for a few steps, then moves slowly along it. "
        "Right: the current line turns towards the best line.",
        steps=Play("steps taken", 0, 120, 2, 30),
    )


@needs_matplotlib
def two_valleys() -> None:
    loss = np.polynomial.Polynomial([2, 0.5, -2, 0, 1])
    deep, _, shallow = np.sort(loss.deriv().roots().real)
    grid = np.linspace(-1.75, 1.65, 150)
    figure, axis = canvas("On other losses, where you stop depends on where you start", height=3.2)
    axis.plot(grid, loss(grid), color=GREY)
    for start, end, marker, colour, name in (
        (-0.1, deep, "o", BLUE, "global"),
        (0.35, shallow, "s", RED, "local"),
    ):
        path = end + (start - end) * np.array([1, 0.85, 0.65, 0.42, 0.22, 0.09, 0])
        axis.plot(path, loss(path), marker, color=colour, markersize=5)
        axis.text(start, loss(start) + 0.25, "start", ha="center")
        axis.text(end, loss(end) - 0.42, f"{name} minimum", ha="center")
    axis.set(ylim=(-0.1, 4), xlabel="a parameter (no units)", ylabel="loss (no units)")
    show(
        figure,
        "A sketch of a loss with two valleys. Two nearby starts lie on either side of a hump. "
        "One leads down to the global minimum, and the other to a higher, local one.",
    )


def draw_split(threshold: float, title: str = "A split predicts one mean on each side") -> Figure:
    area, price = _houses()
    side = (area > threshold).astype(float)
    figure, axis = canvas(title)
    _scatter(axis)
    axis.axvline(threshold, ymax=0.89, color=GREY, linestyle="--")
    if np.ptp(side):  # there are houses on both sides
        levels = np.polyval(np.polyfit(side, price, 1), [0, 1])
        axis.hlines(levels, [0, threshold], [threshold, 3], color=RED, linewidth=2)
        said = f"removes {np.corrcoef(side, price)[0, 1] ** 2:.0%} of the squared error"
        axis.text(0.02, 0.93, said, transform=axis.transAxes, backgroundcolor="white")
    return figure


@needs_matplotlib
def split_by_hand() -> None:
    explore(
        draw_split,
        "The 40 houses, divided by a movable threshold on living area, with a level line at the "
        "mean price of each side and the share of the squared error that the split removes.",
        threshold=Slider("threshold (1,000 sq ft)", 0.7, 2.7, 0.05, 1.2),
    )


@needs_matplotlib
def your_split(threshold: float) -> None:
    show(
        draw_split(threshold, f"Your search puts the threshold at {1000 * threshold:,.0f} sq ft"),
        "The 40 houses, divided at the threshold that your function found, "
        "with the mean price of each side.",
    )


@needs_matplotlib
def your_descent(descend: Callable[..., Any]) -> None:
    area, price = _houses()
    figure, axis = canvas("More steps should bring your line closer to the houses")
    _scatter(axis)
    for steps, style, colour in (
        (1, ":", GREY),
        (10, "--", ORANGE),
        (100, "-.", GREEN),
        (1000, "-", RED),
    ):
        slope, height = descend(area[:, None], price, np.zeros(1), 0.0, 0.1, steps)
        _line(axis, slope[0], height, style, colour, f"step {steps:,}")
    axis.legend(frameon=False, loc="upper left")
    show(
        figure,
        "The 40 houses, with the lines that your descent reaches after 1, 10, 100 and 1,000 steps.",
    )


@needs_matplotlib
def learning_curves(lowest: float, cautious: np.ndarray, planned: np.ndarray) -> None:
    """Training RMSE by step, from two runs' MSEs and the lowest MSE that any linear model has."""
    figure, axis = canvas("A good plan reaches the bottom far sooner")
    for losses, style, colour, label in (
        (cautious, "--", RED, "the tiny rate"),
        (planned, "-", BLUE, "your plan"),
    ):
        axis.plot(np.sqrt(losses) / 1000, style, color=colour, linewidth=2, label=label)
    axis.axhline(np.sqrt(lowest) / 1000, color=INK, linestyle=":", label="least squares")
    axis.set(ylim=(0, 210), xlabel="step", ylabel="training RMSE (thousand dollars)")
    axis.legend(frameon=False)
    show(
        figure,
        "Training RMSE against steps for your two runs, "
        "above a level line at the least-squares RMSE.",
    )
