"""Week 3's figures and its made-up deliveries.

Students can read this file, so it spells out no exercise's answer. A figure that needs one takes
the student's function, a roundabout way, or numbers that were worked out beforehand.
"""

import math
from collections.abc import Callable, Sequence
from statistics import NormalDist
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
    SKY,
    Choice,
    Figure,
    Slider,
    canvas,
    explore,
    needs_matplotlib,
    show,
)

Array = np.ndarray
Function = Callable[..., Any]

DISTANCE = np.array(
    [2.5, 3, 3.5, 3.5, 4, 4.5, 5, 5, 5.5, 6, 6.5, 6.5, 7, 7.5, 8, 8, 8.5, 9, 9.5, 10]
)
MINUTES = np.array(
    [7, 11, 17, 12, 20, 21, 18, 16, 20, 26, 27, 30, 25, 28, 33, 28, 32, 36, 36, 47], dtype=float
)
BEST_PACE, LOWEST_MSE, BEST_SIGMA = 4.0, 9.0, 3.0
PACES = np.linspace(3, 5, 41)
PACE_LABEL = "pace w (min per km)"
ROUTE = {"xlabel": "distance x (km)", "ylabel": "time y (min)", "xlim": (0, 11), "ylim": (0, 55)}


def deliveries() -> tuple[Array, Array]:
    """Twenty made-up deliveries: distances in km, and times in minutes."""
    return DISTANCE.copy(), MINUTES.copy()


def _bell(values: Array, centre: float, spread: float) -> Array:
    return np.array(list(map(NormalDist(centre, spread).pdf, values)))


def _bowl(pace: Any) -> Any:
    """These deliveries' bowl, whose lowest point and curvature were worked out beforehand."""
    return LOWEST_MSE + 42.675 * (pace - BEST_PACE) ** 2


def _surprise(pace: float, spread: float) -> float:
    """The NLL of the deliveries."""
    return -float(np.log(_bell(MINUTES - pace * DISTANCE, 0, spread)).sum())


def _route(axis: Any, pace: float, sticks: bool = True) -> None:
    """Draw the deliveries, the line for this pace, and a stick for each miss."""
    if sticks:
        axis.vlines(DISTANCE, pace * DISTANCE, MINUTES, color=ORANGE)
    axis.plot([0, 11], [0, 11 * pace], color=BLUE)
    axis.plot(DISTANCE, MINUTES, "o", color=INK, markersize=4)
    axis.set(**ROUTE)


@needs_matplotlib
def observation_model() -> None:
    rng = np.random.default_rng(3)
    distance = rng.uniform(2.5, 10, 400)
    minutes = rng.normal(BEST_PACE * distance, BEST_SIGMA)
    times = np.linspace(0, 55, 166)
    bells = [_bell(times, BEST_PACE * x, BEST_SIGMA) for x in np.linspace(2.5, 10, 40)]
    overall = np.mean(bells, axis=0)

    def draw(x: float) -> Figure:
        figure, (left, right) = canvas(
            "A prediction is the centre of a bell, and each distance has its own", 2
        )
        bell = _bell(times, BEST_PACE * x, BEST_SIGMA)
        left.plot(distance, minutes, ".", color=GREY, markersize=3)
        left.plot([0, 11], [0, 11 * BEST_PACE], color=INK)
        left.fill_betweenx(times, x, x + 11 * bell, where=bell > 2e-4, color=BLUE, alpha=0.6)
        left.set(
            **ROUTE | {"xlim": (0, 12)},
            title="400 simulated deliveries",
            xticks=[0, 5, 10],
            yticks=[0, 25, 50],
        )
        right.fill_between(times, bell, color=BLUE, alpha=0.6, label=f"p(y | x = {x:g} km)")
        right.plot(times, overall, "--", color=INK, label="p(y), distance unknown")
        right.set(
            xlabel="time y (min)", ylabel="density (per min)", ylim=(0, 0.19), yticks=[0, 0.1]
        )
        right.set_title(f"Prediction: {BEST_PACE * x:g} min")
        right.legend(frameon=False, loc="upper right")
        return figure

    explore(
        draw,
        "Delivery times scatter around a rising line. "
        "At the chosen distance a narrow bell is centred on the line. It slides as the distance "
        "changes, while the wide, flat distribution of all times stays where it is.",
        x=Slider("distance (km)", 2.5, 10.0, 0.5, 5.0),
    )


@needs_matplotlib
def same_minimum() -> None:
    def draw(pace: float, sigma: float) -> Figure:
        title = "Whatever σ is, the NLL and the MSE are lowest at the same pace"
        figure, (route, nll, bowl) = canvas(title, 3, left=0.07, wspace=0.36)
        _route(route, pace)
        route.set_title("The misses", y=1)
        # The NLL is a parabola in the pace, so three of its points give all of it.
        parabola = np.poly1d(np.polyfit([3, 4, 5], [_surprise(w, sigma) for w in (3, 4, 5)], 2))
        for axis, curve, name, top in (
            (nll, parabola, f"NLL at σ = {sigma:g} min", 200),
            (bowl, _bowl, "MSE (min²)", 60),
        ):
            axis.plot([BEST_PACE] * 2, [0, top], ":", color=GREY)
            axis.plot(PACES, curve(PACES), color=BLUE)
            axis.plot(pace, curve(pace), "o", color=RED)
            axis.set(xlabel=PACE_LABEL, ylim=(0, top), xticks=[3, 4, 5], yticks=[0, top / 2, top])
            axis.set_title(f"{name}: {curve(pace):.1f}", y=1)
        route.set(xticks=[0, 5, 10], yticks=[0, 25, 50])
        return figure

    explore(
        draw,
        "Twenty deliveries with a line and its misses, then the NLL and the "
        "MSE against the line's pace. Both are bowls with their lowest point at 4 minutes per km. "
        "Sigma reshapes the NLL, and moves neither minimum.",
        pace=Slider(PACE_LABEL, 3.0, 5.0, 0.05, 3.4),
        sigma=Slider("σ (min)", 2.0, 8.0, 0.5, 3.0),
    )


@needs_matplotlib
def two_pulls() -> None:
    sigmas = np.linspace(1.2, 8, 69)
    total = np.array([_surprise(BEST_PACE, sigma) for sigma in sigmas])
    width = len(MINUTES) * np.log(sigmas)
    misfit = total + len(MINUTES) * np.log([NormalDist(0, sigma).pdf(0) for sigma in sigmas])
    figure, axis = canvas("Two terms pull σ in opposite directions, and settle on 3 minutes")
    for curve, style, colour, name in (
        (total, "-", INK, "NLL, with\nthe constant"),
        (width, "--", BLUE, "scale term"),
        (misfit, "-.", RED, "misfit term"),
    ):
        axis.plot(sigmas, curve, style, color=colour)
        axis.text(8.1, max(curve[-1], 4), name, color=colour, va="center")
    axis.plot(BEST_SIGMA, total.min(), "o", color=INK)
    axis.text(BEST_SIGMA, total.min() + 4, "lowest", ha="center")
    axis.set(xlabel="σ (min)", ylabel="contribution to the NLL", xlim=(1, 9.4), ylim=(0, 90))
    show(
        figure,
        "As sigma grows, the scale term rises and the misfit term falls. "
        "The NLL is lowest at 3 minutes.",
    )


@needs_matplotlib
def squares() -> None:
    from matplotlib.patches import Rectangle

    def draw(third: int) -> Figure:
        figure, (left, right) = canvas("A miss counts by the area of its square", 2, wspace=0.25)
        sizes = np.array([1, 2, third])
        for corner, size, colour in zip((0.5, 3, 6.5), sizes, (SKY, GREEN, ORANGE), strict=True):
            left.add_patch(Rectangle((corner, 0), size, size, facecolor=colour, edgecolor=INK))
            left.text(corner + size / 2, size + 0.4, str(size**2), ha="center")
        area = 1 + 4 + third**2
        left.set(xlim=(0, 22), ylim=(0, 14), aspect="equal", ylabel="miss (min)")
        left.set_xlabel("a square for each miss, with its area in min²")
        left.set(
            title=f"MSE: {area} / 3 = {area / 3:.4g} min²",
            xticks=[],
            yticks=[0, 5, 10],
        )
        heights = [sizes.mean(), math.hypot(sizes.mean(), sizes.std())]
        right.bar_label(right.bar(["MAE", "RMSE"], heights, 0.5, color=[GREY, BLUE]), fmt="%.2f")
        right.set(ylim=(0, 8), ylabel="minutes", title=f"Misses of 1, 2 and {third} min")
        return figure

    explore(
        draw,
        "Misses of 1, 2 and 10 minutes drawn as squares of area 1, 4 and 100, beside bars for the "
        "MAE, 4.33, and the RMSE, 5.92. As the third miss grows, the RMSE pulls away from the MAE.",
        third=Slider("third miss (min)", 0, 12, 1, 10),
    )


@needs_matplotlib
def mean_only() -> None:
    times = np.linspace(5, 40, 176)
    # Each route is a mixture of bells, given as (share, centre, spread). Every mixture has mean 20.
    routes = {
        "a bridge that is up half the time": [(0.5, 15, 1.5), (0.5, 25, 1.5)],
        "an occasional long delay": [(0.8, 18, 1.5), (0.2, 28, 3.5)],
        "Normal, narrow": [(1.0, 20, 1.5)],
        "Normal, wide": [(1.0, 20, 5.0)],
    }

    def draw(route: str, guess: float) -> Figure:
        figure, (left, right) = canvas(
            "Whatever the shape or spread, squared error is lowest at the mean", 2
        )
        density = np.zeros(len(times))
        floor = 0.0  # the expected squared error of predicting the mean
        for share, centre, spread in routes[route]:
            density += share * _bell(times, centre, spread)
            floor += share * (spread**2 + (centre - 20) ** 2)
        left.fill_between(times, density, color=BLUE, alpha=0.6)
        left.plot([guess] * 2, [0, 0.28], color=RED)
        left.text(guess, 0.22, "c ", color=RED, ha="right")
        left.set(
            xlabel="time y (min)",
            ylabel="density (per min)",
            ylim=(0, 0.32),
            title="Times on one route",
        )
        right.plot(times, floor + (times - 20) ** 2, color=BLUE)
        right.plot(guess, floor + (guess - 20) ** 2, "o", color=RED)
        right.set(
            xlabel="prediction c (min)",
            ylabel="expected squared error (min²)",
            xlim=(11, 29),
            ylim=(0, 110),
        )
        right.set_title(f"At c = {guess:g}: {floor + (guess - 20) ** 2:.2f} min²")
        for axis, top in ((left, 0.32), (right, 110)):
            axis.plot([20, 20], [0, top], ":", color=INK)
            axis.text(20, 0.93 * top, " mean")
            axis.locator_params(axis="y", nbins=3)
        return figure

    explore(
        draw,
        "The distribution of times on a route, here with humps at 15 and 25 minutes, "
        "beside the expected squared error of each prediction. "
        "On all four routes it is lowest at the mean, 20 minutes. Only the bowl's height changes.",
        route=Choice("route", list(routes)),
        guess=Slider("prediction c (min)", 12.0, 28.0, 0.5, 15.0),
    )


@needs_matplotlib
def free_sigmas() -> None:
    # A grid alone would step over the pits, so it is joined by paces on each pit's very edge.
    pits = MINUTES / DISTANCE
    edges = pits[:, None] + [-1e-3, -1e-4, 1e-4, 1e-3]
    paces = np.unique(np.concatenate([np.linspace(2.9, 5.1, 1200), edges.ravel(), pits]))
    sizes = np.abs(MINUTES - paces[:, None] * DISTANCE)
    with np.errstate(divide="ignore"):
        own = np.sum(np.log(sizes / NormalDist().pdf(1)), axis=1)
    own[np.isin(paces, pits)] = 0  # below the picture, since minus infinity would leave a gap
    shared = [_surprise(pace, math.sqrt(_bowl(pace))) for pace in PACES]
    figure, axis = canvas("With a σ for each delivery, the NLL is full of bottomless pits")
    axis.plot(PACES, shared, "--", color=BLUE, linewidth=2, label="one shared σ")
    axis.plot(paces, own, color=RED, linewidth=0.9, label="a σ for each delivery")
    axis.set(xlabel=PACE_LABEL, ylabel="NLL at the best σ", xlim=(3, 5), ylim=(25, 76))
    axis.legend(frameon=False, loc="upper center")
    show(
        figure,
        "The NLL against the pace. With one shared sigma it is a smooth valley, lowest at 4. "
        "With a sigma for each delivery it plunges off the bottom of the picture at every pace "
        "that fits one delivery exactly.",
    )


@needs_matplotlib
def residual_plot(residuals: Function) -> None:
    figure, axes = canvas("Residuals show what one number hides: a poor pace leaves a trend", 2)
    for axis, pace in zip(axes, (3.0, BEST_PACE), strict=True):
        r = residuals(MINUTES.copy(), pace * DISTANCE)
        axis.axhline(0, color=BLUE)
        axis.vlines(DISTANCE, 0, r, color=ORANGE)
        axis.plot(DISTANCE, r, "o", color=INK, markersize=4)
        axis.set(
            xlabel=ROUTE["xlabel"],
            ylabel="your residual (min)",
            title=f"{pace:g} min per km",
            ylim=(-19, 19),
        )
    show(
        figure,
        "At 3 minutes per km the residuals are mostly positive and grow with distance. "
        "At 4 they straddle 0.",
    )


@needs_matplotlib
def your_curve(paces: Array, losses: Sequence[float]) -> None:
    figure, axis = canvas("Your MSE traces the bowl, and its lowest point is the fit")
    best = int(np.argmin(losses))
    axis.plot(paces, losses, ".-", color=BLUE)
    axis.plot(paces[best], losses[best], "o", color=RED)
    label = f"{losses[best]:.1f} at w = {paces[best]:.2f}"
    axis.annotate(
        label, (paces[best], losses[best]), (0, 14), textcoords="offset points", ha="center"
    )
    axis.set(xlabel=PACE_LABEL, ylabel="your MSE (min²)")
    show(figure, f"Your MSE against the pace. Its lowest value is {label}.")


@needs_matplotlib
def noise_band(variance: float) -> None:
    spread = math.sqrt(max(variance, 0))
    figure, axis = canvas("One variance gives a band of one width, at every distance")
    ends = np.array([0, 11])
    for count, alpha, name in (
        (1, 0.45, "within 1σ (dark)"),
        (2, 0.2, "within 2σ (light)"),
    ):
        low, high = BEST_PACE * ends - count * spread, BEST_PACE * ends + count * spread
        axis.fill_between(ends, low, high, color=SKY, alpha=alpha, linewidth=0, label=name)
    _route(axis, BEST_PACE, sticks=False)
    axis.legend(frameon=False, loc="upper left")
    show(
        figure,
        f"The deliveries and their line, in parallel bands that reach {spread:.1f} minutes and "
        "twice that either side.",
    )


@needs_matplotlib
def newcomb_fits(times: Array, fits: dict[str, tuple[float, float]]) -> None:
    """`fits` gives a centre and a standard deviation for each label."""
    figure, axis = canvas("Two readings double the width of the fitted bell")
    grid = np.linspace(-50, 60, 221)
    axis.hist(times, np.arange(-49.5, 61, 3), density=True, color=GREY, alpha=0.5)
    for (name, (centre, spread)), style, colour in zip(
        fits.items(), ("--", "-"), (RED, BLUE), strict=True
    ):
        if spread > 0:
            axis.plot(
                grid,
                _bell(grid, centre, spread),
                style,
                color=colour,
                label=f"{name}: σ = {spread:.1f} ns",
            )
    for low in np.sort(times)[:2]:
        axis.annotate(
            f"{low:g}", (low, 0.006), (low, 0.025), ha="center", arrowprops={"arrowstyle": "->"}
        )
    axis.set(xlabel="time above 24,800 ns (ns)", ylabel="density (per ns)")
    axis.legend(frameon=False, loc="upper left")
    show(
        figure,
        "A histogram of Newcomb's readings, with a cluster near 27 and lone "
        "readings at -44 and -2. The bell fitted to all of them is far wider than the cluster. "
        "The bell fitted without those two follows it.",
    )


@needs_matplotlib
def shared_score() -> None:
    penguins = load("penguins")
    species = penguins["species"]
    targets = {"bill_length_mm": "bill length (mm)", "body_mass_g": "body mass (g)"}
    looks = [("Adelie", "o", BLUE), ("Chinstrap", "^", ORANGE), ("Gentoo", "s", GREEN)]
    jitter = np.random.default_rng(0).uniform(-0.04, 0.04, len(species))

    def draw(chinstrap: float) -> Figure:
        figure, axes = canvas("No one score puts the Chinstraps on both lines", 2, top=0.82)
        score = (species == "Gentoo") + chinstrap * (species == "Chinstrap")
        ends = [-0.1, 1.3]
        for axis, (column, label) in zip(axes, targets.items(), strict=True):
            values = penguins[column]
            for name, marker, colour in looks:
                rows = species == name
                spots = score[rows] + jitter[rows]
                axis.plot(spots, values[rows], marker, color=colour, markersize=2.5, label=name)
            axis.plot(ends, np.polyval(np.polyfit(score, values, 1), ends), color=INK)
            axis.set(xlabel="score (points spread a little sideways)", ylabel=label, xlim=ends)
            axis.locator_params(nbins=4)
        figure.legend(
            handles=axes[0].lines[:3],
            frameon=False,
            ncols=3,
            markerscale=2.5,
            loc="upper left",
            bbox_to_anchor=(0.08, 0.93),
        )
        return figure

    explore(
        draw,
        "Bill length and body mass against the score, each with its fitted line. Adelies stand "
        "at 0 and Gentoos at 1. With the Chinstraps halfway, their bills lie above one line and "
        "their masses below the other.",
        chinstrap=Slider("Chinstraps' score", 0.0, 1.2, 0.05, 0.5),
    )


@needs_matplotlib
def trade_off(errors: Sequence[Array], chosen: dict[str, Array]) -> None:
    """`errors` holds each model's two RMSEs, and `chosen` those of the three losses' picks."""
    figure, axis = canvas("One score cannot suit both targets, so the units take sides", height=4)
    axis.plot(
        *np.transpose(errors), ".", color=GREY, markersize=4, label=f"the {len(errors)} models"
    )
    for (name, point), marker, colour in zip(
        chosen.items(), "s^o", (RED, ORANGE, BLUE), strict=True
    ):
        axis.plot(*point, marker, color=colour, markersize=10, label=f"chosen with {name}")
    axis.set(xlabel="RMSE of bill length (mm)", ylabel="RMSE of body mass (g)")
    axis.legend(frameon=False, loc="upper right")
    show(
        figure,
        "The models lie on a curve: one target's RMSE falls as the other's rises. "
        "Grams pick the end that is best for mass, kilograms the end that is best for the bill, "
        "and standard deviations a model in between.",
    )
