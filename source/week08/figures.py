"""Week 8's figures: heavy tails, quantiles and robust lines.

Students can read this file, so it spells out no exercise's answer. A figure that needs one takes
the student's function, a roundabout way, or numbers that were worked out beforehand.
"""

from collections.abc import Callable, Mapping
from itertools import product
from typing import Any

import numpy as np

from losslab import load
from losslab.figures.canvas import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PURPLE,
    RED,
    SKY,
    Figure,
    Slider,
    canvas,
    explore,
    needs_matplotlib,
    show,
)

Array = np.ndarray
Model = Callable[[Array], float]  # observations -> their negative log-likelihood
NLL = Callable[..., float]  # observations and a distribution's parameters -> the same
Line = tuple[float, float]  # a slope and an intercept

LOOKS: dict[str, dict[str, Any]] = {
    "Normal": {"color": BLUE, "linestyle": "-", "linewidth": 2},
    "Laplace": {"color": ORANGE, "linestyle": "--", "linewidth": 2},
    "Huber": {"color": PURPLE, "linestyle": ":", "linewidth": 2.5},
    "Student-t": {"color": GREEN, "linestyle": "-.", "linewidth": 2},
}
PALE = "#d0d0d0"
STEADY_G = np.array([498.0, 499.0, 501.0, 502.0])
TRIP_KM = np.array([1.0, 2, 3, 4, 5, 6, 7, 8, 9, 10, 8])
TRIP_MINUTES = np.array([5.0, 7, 14, 15, 22, 21, 29, 34, 34, 41, 32])
# The slope and the intercept of the line for each quantile of Engel's budgets.
ENGEL_LINES = {0.9: (0.6863, 67.35), 0.5: (0.5602, 81.48), 0.1: (0.4018, 110.14)}


def _added_up(slope: Array, x: Array) -> Array:
    """The curve with this slope, by the trapezium rule, lowered until its lowest point is 0."""
    curve = np.concatenate([[0], np.cumsum((slope[1:] + slope[:-1]) / 2 * np.diff(x))])
    return curve - curve.min()


def _pulls(z: Array, nu: float) -> dict[str, Array]:
    """Each loss's pull at a scale of 1. Huber's delta is 1.5 scales."""
    return {
        "Normal": z,
        "Laplace": np.sign(z),
        "Huber": np.clip(z, -1.5, 1.5),
        "Student-t": (nu + 1) * z / (nu + z * z),
    }


def draw_tails(nu: float) -> Figure:
    figure, (left, right) = canvas(
        "Far from the centre, one pull keeps growing, two level off and one fades", 2
    )
    z = np.linspace(-8, 8, 400)
    for name, pull in _pulls(z, nu).items():
        left.plot(z, _added_up(pull, z), **LOOKS[name])
        label = f"{name}, ν = {nu:g}" if name == "Student-t" else name
        right.plot(z, pull, label=label, **LOOKS[name])
    left.set(title="Cost above that of a perfect hit", ylabel="cost (nats)", ylim=(0, 12))
    right.set(title="Pull: the slope of the cost", ylabel="nats per scale", ylim=(-3.5, 3.5))
    left.set(xlabel="residual z (scales)", xticks=[-5, 0, 5], yticks=[0, 5, 10])
    right.set(xlabel="residual z (scales)", xticks=[-5, 0, 5], yticks=[-2, 0, 2])
    right.legend(frameon=False, loc="upper left", fontsize=9, borderaxespad=0)
    return figure


@needs_matplotlib
def tails() -> None:
    explore(
        draw_tails,
        "Cost and pull against the residual. The Normal cost is a parabola and its pull grows "
        "without limit. The Laplace cost is a V and its pull is constant. Huber's pull follows "
        "the Normal's and then levels off. The Student-t pull peaks and then fades.",
        nu=Slider("degrees of freedom ν", 1, 40, 1, 4),
    )


def parcel_centres(fifth: Array) -> dict[str, Array]:
    """For each value of the fifth reading, the centres at which the five pulls cancel.

    The scale is 2 g, and nu is 4. The search halves its range at each step.
    """
    readings = np.column_stack([np.tile(STEADY_G, (len(fifth), 1)), fifth])
    centres = {}
    for name in LOOKS:
        centre = np.full(len(fifth), 504.0)
        for step in 8 / 2 ** np.arange(14):
            total_pull = _pulls((readings - centre[:, None]) / 2, 4)[name].sum(axis=1)
            centre = centre + step * np.sign(total_pull)
        centres[name] = centre
    return centres


FIFTH_G = np.linspace(480, 560, 81)
PARCEL_CENTRES = parcel_centres(FIFTH_G)


def draw_parcel(fifth: float) -> Figure:
    figure, axis = canvas("One wild reading drags the Normal fit along, and not the others")
    low, high = 498.3, 502.3
    for name, centres in PARCEL_CENTRES.items():
        now = np.interp(fifth, FIFTH_G, centres)
        marker, label = "o", f"{name}: {now:.2f} g"
        if not low <= now <= high:
            marker = "^" if now > high else "v"
            label += ", off the chart"
        axis.plot(FIFTH_G, centres, label=label, **LOOKS[name])
        axis.plot(fifth, np.clip(now, low, high), marker, color=LOOKS[name]["color"], clip_on=False)
    axis.axvline(fifth, color=GREY, linewidth=1, zorder=0)
    axis.set(xlabel="the fifth reading (g)", ylabel="fitted weight (g)", ylim=(low, high))
    axis.legend(loc="lower center", bbox_to_anchor=(0.58, 0), edgecolor="white", framealpha=1)
    return figure


@needs_matplotlib
def parcel() -> None:
    explore(
        draw_parcel,
        "The fitted weight against the fifth reading. The Normal fit rises in a straight line, "
        "and soon leaves the chart. The Laplace fit stops at 501 g, and Huber's at 500.75 g. "
        "The Student-t fit rises a little and then falls back towards 500 g.",
        fifth=Slider("the fifth reading (g)", 480, 560, 2, 550),
    )


def laplace_line(x: Array, y: Array) -> Line:
    """A line with the least absolute error. One always passes through two of the points."""
    first, second = np.nonzero(x[:, None] < x)
    slopes = (y[second] - y[first]) / (x[second] - x[first])
    intercepts = y[first] - slopes * x[first]
    best = np.linalg.norm(y - slopes[:, None] * x - intercepts[:, None], 1, axis=1).argmin()
    return slopes[best], intercepts[best]


def draw_lever(factor: float) -> Figure:
    figure, (left, right) = canvas(
        "The Laplace line resists a wild time, but not a wild distance", 2
    )
    slip = np.append(np.ones(len(TRIP_KM) - 1), factor)
    for axis, x, y, reach in [
        (left, TRIP_KM, slip * TRIP_MINUTES, np.array([0, 11])),
        (right, slip * TRIP_KM, TRIP_MINUTES, np.array([0, 66])),
    ]:
        lines = {"Normal": tuple(np.polyfit(x, y, 1)), "Laplace": laplace_line(x, y)}
        for name, (w, b) in lines.items():
            axis.plot(reach, w * reach + b, label=f"{name}: {w:.1f} min per km", **LOOKS[name])
        axis.plot(x[:-1], y[:-1], "o", color=INK, markersize=4)
        axis.plot(x[-1], y[-1], "D", color=RED, markersize=7)
        axis.set(xlabel="distance (km)", ylabel="time (min)", xlim=reach)
    left.legend(frameon=False, loc="upper left")
    right.legend(frameon=False, loc="lower right")
    left.set(
        title="One time is mistyped (diamond)",
        ylim=(0, 270),
        xticks=[0, 5, 10],
        yticks=[0, 100, 200],
    )
    right.set(
        title="One distance is mistyped (diamond)",
        ylim=(0, 66),
        xticks=[0, 30, 60],
        yticks=[0, 30, 60],
    )
    return figure


@needs_matplotlib
def lever() -> None:
    explore(
        draw_lever,
        "Eleven deliveries at about 4 minutes per km, twice. On the left one time is six times "
        "too large: the Normal line tilts up, and the Laplace line stays with the others. On the "
        "right one distance is six times too large, and both lines lie almost flat to reach it.",
        factor=Slider("too large by a factor of", 1.0, 8.0, 0.25, 6.0),
    )


def similar_houses() -> Array:
    """The prices, in thousands of dollars, of Ames houses of 1,400 to 1,600 square feet."""
    ames = load("ames")
    return np.sort(ames["price_usd"][abs(ames["living_area_sqft"] - 1500) <= 100]) / 1000


def draw_lender(prices: Array, tau: float) -> Figure:
    figure, (left, right) = canvas(
        "The pinball loss is lowest where a share τ of the prices lie below the valuation", 2
    )
    valuations = np.arange(50, 351.0)
    share_below = np.searchsorted(prices, valuations, side="right") / len(prices)
    extra = _added_up(share_below - tau, valuations)
    best = np.quantile(prices, tau, method="inverted_cdf")
    counts, edges = np.histogram(prices, np.arange(50, 351, 10))
    heights = counts[np.minimum(np.digitize(valuations, edges), len(counts)) - 1]
    left.fill_between(valuations, heights, step="post", color=PALE, linewidth=0)
    left.fill_between(
        valuations, heights, where=valuations <= best, step="post", color=SKY, linewidth=0
    )
    right.plot(valuations, extra, color=BLUE, linewidth=2, label="all houses")
    one_house = _added_up((valuations > best) - tau, valuations)
    right.plot(valuations, one_house, ":", color=RED, linewidth=2, label="one house")
    above_best = ((best - 50) / 300, 1.03)
    right.legend(
        frameon=False, loc="upper center", bbox_to_anchor=above_best, fontsize=9, handlelength=1.2
    )
    for axis, top in ((left, 1), (right, 0.8)):
        axis.axvline(best, ymax=top, color=INK, linestyle="--")
        axis.set(xlim=(50, 350), xticks=[100, 200, 300])
    left.set(title=f"About {tau:.0%} of the houses sold for less", ylim=(0, 70), yticks=[0, 30, 60])
    left.set(xlabel="price (thousand dollars)", ylabel="houses")
    right.set(
        title=f"Best valuation: {1000 * best:,.0f} dollars", ylim=(-1, 50), yticks=[0, 20, 40]
    )
    right.set(
        xlabel="valuation (thousand dollars)", ylabel="loss above its lowest\n(thousand dollars)"
    )
    return figure


@needs_matplotlib
def lender() -> None:
    prices = similar_houses()
    explore(
        lambda tau: draw_lender(prices, tau),
        "A histogram of house prices with its lowest fifth shaded, beside the mean pinball loss "
        "against the valuation. At a level of 0.2 the loss is a lopsided bowl, steeper on the "
        "right, and it is lowest where the shading ends. The loss on one house that sold for that "
        "price is a tilted V. A higher level moves them all to the right.",
        tau=Slider("level τ", 0.05, 0.95, 0.05, 0.2),
    )


@needs_matplotlib
def budgets() -> None:
    figure, axis = canvas("Two quantile lines make an interval that widens with income", height=4)
    income, food = load("engel").values()
    reach = np.array([350, 3000])
    heights = {tau: w * reach + b for tau, (w, b) in ENGEL_LINES.items()}
    axis.fill_between(reach, heights[0.1], heights[0.9], color=SKY, alpha=0.2, linewidth=0)
    axis.plot(income, food, "o", color=GREY, markersize=3)
    for tau, (w, _) in ENGEL_LINES.items():
        axis.plot(reach, heights[tau], color=BLUE, linestyle="-" if tau == 0.5 else "--")
        axis.text(3030, heights[tau][1], f"τ = {tau}\nslope {w:.2f}", va="center", color=INK)
    axis.text(3400, 60, "one household, at 4,958 francs, is off the chart", ha="right", color=INK)
    axis.set(xlabel="income (francs a year)", ylabel="food (francs a year)")
    axis.set(xlim=(250, 3420), ylim=(0, 2300))
    show(
        figure,
        "Food spending against income for Engel's households, with the lines for the 10%, 50% and "
        "90% quantiles. Their slopes are 0.40, 0.56 and 0.69, so the band between the outer two "
        "fans out, and reaches further below the median line than above it.",
    )


@needs_matplotlib
def profile(nll_at: Callable[[float], float], readings: Array) -> None:
    figure, axis = canvas("The Laplace NLL bends at each reading and is lowest at the median")
    centres = np.linspace(494, 512, 73)
    near = readings[readings < centres[-1]]
    axis.plot(centres, [nll_at(centre) for centre in centres], color=BLUE, linewidth=2)
    axis.plot(
        near,
        [nll_at(reading) for reading in near],
        "o",
        color=INK,
        label="readings, except 550 g",
    )
    axis.axvline(np.median(readings), label="median", **LOOKS["Laplace"])
    axis.axvline(readings.mean(), color=RED, linestyle=":", label="mean")
    axis.set(xlabel="centre μ (g)", ylabel="your NLL (nats)")
    axis.legend(frameon=False, loc="upper center", bbox_to_anchor=(0.62, 1))
    show(
        figure,
        "The NLL against the centre: straight pieces that meet at the readings, "
        "lowest at the median, 501 g.",
    )


def three_fits(train: Array, normal_nll: NLL, laplace_nll: NLL, t_nll: NLL) -> dict[str, Model]:
    """Three models of Newcomb's readings, each as a function that gives the NLL of new ones.

    The Student-t has no formula for its centre and scale, so they are the best on a grid.
    """
    median = np.median(train)
    distance = np.linalg.norm(train - median, 1) / len(train)
    grid = product(np.arange(20, 35, 0.2), np.arange(2, 10, 0.2))
    centre, scale = min(grid, key=lambda pair: t_nll(train, pair[0], pair[1], 4))
    return {
        "Normal": lambda y: normal_nll(y, train.mean(), train.std()),
        "Laplace": lambda y: laplace_nll(y, median, distance),
        "Student-t": lambda y: t_nll(y, centre, scale, 4),
    }


@needs_matplotlib
def fitted_densities(readings: Array, models: Mapping[str, Model]) -> None:
    figure, axis = canvas("One wild training reading makes the Normal too wide and too low")
    grid = np.linspace(-20, 60, 321)
    axis.hist(
        readings, np.arange(-20.5, 61, 3), density=True, color=PALE, label="held-out readings"
    )
    for name, nll in models.items():
        density = np.exp([-nll(one) for one in grid[:, None]])
        axis.plot(grid, density, label=name, **LOOKS[name])
    axis.set(xlabel="time above 24,800 ns (ns)", ylabel="density (per ns)")
    axis.legend(frameon=False, loc="upper left")
    show(
        figure,
        "A histogram of held-out readings under three fitted densities. "
        "The Laplace and the Student-t follow the cluster near 27 ns. "
        "The Normal is less than half as high there, and much wider.",
    )


def _draw_calls(axis: Any) -> None:
    year, calls = load("calls").values()
    axis.plot(year, calls, "o", color=INK, markersize=4, zorder=3)
    axis.set(xlabel="year", ylabel="calls (millions)", xticks=range(1950, 1975, 5))


@needs_matplotlib
def calls() -> None:
    figure, axis = canvas("Six years of Belgium's telephone records stand far above the rest")
    _draw_calls(axis)
    show(
        figure,
        "International calls against the year. They rise gently from 4 million in 1950 to 29 "
        "million in 1973, except from 1964 to 1969, when they are between 119 and 212 million. "
        "1963 and 1970 are somewhat high too.",
    )


@needs_matplotlib
def call_lines(lines: Mapping[str, Line]) -> None:
    """Each line's input is the number of years since 1950."""
    figure, (left, right) = canvas(
        "The wild years tilt a robust line far less than the Normal one", 2
    )
    reach = np.array([0, 23])
    year, calls = load("calls").values()
    ordinary = (year < 1963) | (year > 1970)
    trend = np.polyval(np.polyfit(year[ordinary], calls[ordinary], 1), 1950 + reach)
    for axis in (left, right):
        _draw_calls(axis)
        axis.plot(1950 + reach, trend, color=PALE, linewidth=6, label="ordinary years")
        for name, (w, b) in lines.items():
            axis.plot(1950 + reach, w * reach + b, label=name, **LOOKS[name])
    left.set(title="All the years")
    right.set(title="Close up", ylim=(0, 45))
    left.legend(frameon=False, loc="upper left")
    show(
        figure,
        "The telephone records with your four fitted lines and the trend of the ordinary years, "
        "in full and close up. The slopes are printed above the figure.",
    )
