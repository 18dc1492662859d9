"""Week 5's figures, and the simulated deliveries that the lecture and tutorial use.

Students can read this file, so it spells out no exercise's answer. A figure that needs one takes
the student's function, a roundabout way, or numbers that were worked out beforehand.
"""

from collections.abc import Callable
from statistics import NormalDist
from typing import Any

import numpy as np

from losslab.figures.canvas import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    RED,
    Figure,
    Slider,
    canvas,
    explore,
    needs_matplotlib,
    show,
)

Array = np.ndarray
Function = Callable[..., Any]

KM = np.linspace(1, 20, 60)
DELIVERY_AXES = {"xlabel": "distance (km)", "ylabel": "delivery time (minutes)", "ylim": (0, 72)}
MARGIN = 8  # minutes
SHARED_SIGMA = 3.75  # minutes: the root of the average variance from 1 to 20 km


def _typical(km: Any) -> Any:
    return 10 + 2 * km


def _spread(km: Any) -> Any:
    return np.exp(km / 10)


def deliveries(n: int = 300, seed: int = 5) -> tuple[Array, Array]:
    """Simulated distances in km, and delivery times in minutes."""
    rng = np.random.default_rng(seed)
    km = rng.uniform(1, 20, n)
    return km, rng.normal(_typical(km), _spread(km))


def door_and_road(seed: int = 0) -> tuple[Array, Array]:
    """Lengths in km, and residuals in minutes, of 3,000 simulated trips."""
    rng = np.random.default_rng(seed)
    km = rng.integers(1, 21, 3000)
    on_each_km = rng.normal(0, 1, (3000, 20))
    driven = np.arange(20) < km[:, None]
    return km.astype(float), rng.normal(0, 2, 3000) + np.sum(on_each_km * driven, axis=1)


def _ribbon(axis: Any, x: Array, low: Array, high: Array) -> None:
    axis.fill_between(x, low, high, color=BLUE, alpha=0.18, linewidth=0, label="95% interval")
    axis.plot(x, (low + high) / 2, color=BLUE, label="predicted mean")


def _marks(axis: Any, x: Array, y: Array, missed: Array) -> None:
    axis.plot(x[~missed], y[~missed], ".", color=GREY, markersize=4, label="inside")
    axis.plot(x[missed], y[missed], "x", color=RED, markeredgewidth=1.6, label="outside")


def _band(axis: Any, x: Array, y: Array, low: Array, high: Array) -> None:
    """Points that lie close together, their intervals, and a cross on each that is missed."""
    order = np.argsort(x)
    _ribbon(axis, x[order], low[order], high[order])
    _marks(axis, x, y, np.clip(y, low, high) != y)
    axis.legend(frameon=False, loc="upper left")


@needs_matplotlib
def one_margin() -> None:
    km, minutes = deliveries()
    figure, axis = canvas("One margin is too wide for short trips and too narrow for long ones")
    _band(axis, km, minutes, _typical(km) - MARGIN, _typical(km) + MARGIN)
    axis.set(**DELIVERY_AXES)
    show(
        figure,
        "Delivery time against distance for 300 trips, which fan out around a rising line. "
        "A band of constant width is mostly empty at short distances, "
        "and the trips that fall outside it are long ones.",
    )


def _two_models(km: float) -> Figure:
    figure, axes = canvas(
        "The two noise models agree on the centre and disagree on the spread", panels=2
    )
    misses = np.linspace(-20, 20, 201)
    models = (("homoscedastic", lambda _: SHARED_SIGMA), ("heteroscedastic", _spread))
    trips, minutes = deliveries(6000)
    nearby = (minutes - _typical(trips))[abs(trips - km) < 1]
    heights, edges = np.histogram(nearby, np.linspace(-20, 20, 41), density=True)
    for axis, (name, spread) in zip(axes, models, strict=True):
        bell = NormalDist(0, spread(km))
        axis.stairs(
            heights, edges, fill=True, color=GREY, alpha=0.45, label=f"trips near {km:g} km"
        )
        axis.plot(
            misses, [bell.pdf(miss) for miss in misses], color=BLUE, linewidth=2, label="the model"
        )
        axis.set(
            xlabel="residual (minutes)",
            ylabel="density (per minute)",
            ylim=(0, 0.45),
            xticks=[-15, 0, 15],
        )
        axis.set_yticks([0, 0.2, 0.4])
        axis.set_title(f"{name}: σ = {bell.stdev:.1f} minutes", fontsize=11, y=1.0)
    axes[0].legend(frameon=False, loc="upper left")
    return figure


@needs_matplotlib
def two_models() -> None:
    explore(
        _two_models,
        "Two panels show the same histogram of residuals for trips of one distance. "
        "The homoscedastic bell keeps one width and fits only near 13 km. "
        "The heteroscedastic bell widens with distance and fits throughout.",
        km=Slider("distance (km)", 2, 19, 1, 3),
    )


def _bargain(residual: float) -> Figure:
    title = "A point's loss is lowest when σ equals the size of its residual"
    if residual == 0:
        title = "With a residual of 0, a point's loss falls without end as σ shrinks"
    figure, axis = canvas(title)
    s = np.linspace(-4, 6, 101)
    bells = [NormalDist(0, variance**0.5) for variance in np.exp(s)]
    peak = NormalDist().pdf(0)
    floor = np.log([peak / bell.pdf(0) for bell in bells])
    total = np.log([peak / bell.pdf(residual) for bell in bells])
    axis.plot(s, floor, "--", color=ORANGE, label="log term")
    axis.plot(
        s, total - floor, ":", color=RED, linewidth=2, label=f"residual term, r = {residual:g}"
    )
    axis.plot(s, total, color=BLUE, linewidth=2.5, label="their sum")
    if residual:
        best = 2 * np.log(residual)
        label = f"lowest: s = {best:.2f}, σ = {residual:g}"
        axis.plot(best, np.interp(best, s, total), "o", color=INK, label=label)
    axis.set(
        xlabel="log-variance s = log σ² (log of square minutes)",
        ylabel="loss of one point",
        xlim=(-4, 6),
        ylim=(-2.2, 7),
    )
    axis.legend(frameon=False, loc="upper right")
    return figure


@needs_matplotlib
def bargain() -> None:
    explore(
        _bargain,
        "Loss against log-variance for one point. The log term is a rising line, the residual term "
        "falls towards zero, and their sum has one lowest point, which moves right as the residual "
        "grows. With a residual of zero the sum falls without end to the left.",
        residual=Slider("residual (minutes)", 0, 4, 1, 2),
    )


def _attenuation(sigma: float) -> Figure:
    figure, axis = canvas("The larger a point's σ, the less it pulls on the line")
    km = np.array([2.0, 4, 5, 7, 8, 10, 12, 19])
    minutes = _typical(km) + np.array([1.0, -2, 1, 2, -2, -1, 1, 18])
    sigmas = np.append(np.full(7, 2.0), sigma)
    equal = np.polyval(np.polyfit(km, minutes, 1), KM)
    weighted = np.polyval(np.polyfit(km, minutes, 1, w=1 / sigmas), KM)
    axis.errorbar(
        km, minutes, sigmas, fmt="o", color=INK, markersize=4, label="trips, with bars of ± σ"
    )
    axis.plot(KM, equal, "--", color=ORANGE, linewidth=2, label="least squares")
    axis.plot(
        KM,
        weighted,
        color=BLUE,
        label=f"weighted: the last trip counts {(2 / sigma) ** 2:.2f} times as much",
    )
    axis.set(**DELIVERY_AXES | {"ylim": (0, 90)})
    axis.legend(frameon=False, loc="upper left")
    return figure


@needs_matplotlib
def attenuation() -> None:
    explore(
        _attenuation,
        "Seven short trips lie near a line and one long trip lies far above it. "
        "Least squares tilts towards the long trip. "
        "The weighted line returns to the other seven as the long trip's sigma grows.",
        sigma=Slider("σ of last trip (minutes)", 1, 20, 1, 12),
    )


@needs_matplotlib
def more_data() -> None:
    figure, axes = canvas("More data pins down the line and leaves the scatter as it was", panels=2)
    for axis, (n, colour, size) in zip(axes, [(6, INK, 8), (400, GREY, 3)], strict=True):
        for seed in range(20):
            line = np.polyfit(*deliveries(n, seed), 1)
            axis.plot(KM, np.polyval(line, KM), color=BLUE, alpha=0.4, linewidth=1)
        axis.plot(*deliveries(n), ".", color=colour, markersize=size, zorder=1)
        axis.set(**DELIVERY_AXES)
        axis.set_title(f"20 lines, each fitted to {n} new trips", fontsize=11)
    show(
        figure,
        "Lines fitted to samples of 6 trips disagree widely. Lines fitted to samples of 400 nearly "
        "coincide, while the trips of one such sample still scatter widely around them.",
    )


@needs_matplotlib
def delivery_band(km: Array, minutes: Array, low: Array, high: Array) -> None:
    figure, axis = canvas("With a spread for each distance, short trips miss as well as long ones")
    _band(axis, km, minutes, np.asarray(low), np.asarray(high))
    axis.set(**DELIVERY_AXES)
    show(
        figure,
        "The 300 trips in a band that widens with distance. "
        "The few outside it include short trips and long ones.",
    )


# Kept out of the lesson, where they would stand right under the predictions that they settle.
FINDINGS = {
    "one_variance": "One width cannot suit both poor and rich households",
    "two_lines": "The intervals suit most households, and are absurd for the richest",
}


@needs_matplotlib
def budgets(name: str, income: Array, food: Array, interval: Function) -> None:
    """Held-out households, and the band that `interval(incomes)` gives at every income."""
    title = FINDINGS.get(name, "Your intervals should be believable at every income")
    figure, axes = canvas(title, panels=2, height=3.9, left=0.11)
    incomes = np.append(income, np.linspace(income.min(), income.max(), 200))
    low, high = np.asarray(interval(incomes))
    order = np.argsort(incomes)
    missed = np.clip(food, low[: len(food)], high[: len(food)]) != food
    views = {"all held-out households": np.inf, "incomes under 1,500 francs": 1500}
    for axis, (view, limit) in zip(axes, views.items(), strict=True):
        along, shown = order[incomes[order] < limit], income < limit
        _ribbon(axis, incomes[along], low[along], high[along])
        _marks(axis, income[shown], food[shown], missed[shown])
        axis.set(xlabel="income (francs a year)", ylabel="food (francs a year)")
        axis.set_title(view, fontsize=11)
    axes[0].legend(frameon=False, loc="upper left")
    poorest, richest = (f"{low[i]:.0f} to {high[i]:.0f}" for i in order[[0, -1]])
    show(
        figure,
        f"Food spending against income, with 95% intervals. {title}. The interval runs from "
        f"{poorest} francs for the poorest household, and from {richest} francs for the richest.",
    )


def other_splits(scores: Function, yours: Function, plain: Function, income: Array) -> None:
    """Print how two models compare on 20 shuffles, by the lesson's `scores`."""
    held_out, lower_nll, lower_rmse, thirds, plain_thirds = [], [], [], [], []
    for seed in range(20):
        train, test = np.split(np.random.default_rng(seed).permutation(len(income)), [118])
        nll, rmse, shares = scores(yours, train, test)
        plain_nll, plain_rmse, plain_shares = scores(plain, train, test)
        held_out.append(income.argmax() in test)
        lower_nll.append(nll < plain_nll)
        lower_rmse.append(rmse < plain_rmse)
        thirds.append(shares)
        plain_thirds.append(plain_shares)
    for place, rows in [("held out", np.array(held_out)), ("trained on", ~np.array(held_out))]:
        print(
            f"richest household {place}, {rows.sum()} splits: your NLL is the lower on "
            f"{np.sum(rows & lower_nll)}, and your RMSE on {np.sum(rows & lower_rmse)}"
        )
    print("mean coverage (and its range) by third, poorest first")
    for name, table in [("yours", thirds), ("one variance", plain_thirds)]:
        ranges = []
        for third in np.transpose(table):
            ranges.append(f"{third.mean():4.0%} ({third.min():4.0%} to {third.max():4.0%})")
        print(f"{name:>12}:", "   ".join(ranges))


def sigma_path(gradient: Function, y: Array, mu: Array, steps: int = 3000) -> Array:
    """One shared sigma during descent at rate 1, with the mean held still.

    It starts at the spread of y.
    """
    path = [np.log(np.var(y))]
    with np.errstate(all="ignore"):
        for _ in range(steps):
            path.append(path[-1] - np.sum(gradient(y, mu, np.full(len(y), path[-1]))))
        return np.sqrt(np.exp(path))


@needs_matplotlib
def sigma_descent(whole: Function, y: Array, mu: Array) -> None:
    def without_log(y: Array, mu: Array, log_var: Array) -> Array:
        # With no residuals, the log term's piece is all that is left of the gradient.
        return np.subtract(whole(y, mu, log_var), whole(y, y, log_var))

    figure, axis = canvas("Without the log term, σ never stops growing")
    for name, gradient, line, colour in (
        ("whole loss", whole, "-", BLUE),
        ("no log term", without_log, "--", RED),
    ):
        path = sigma_path(gradient, y, mu)
        axis.plot(
            path, line, color=colour, linewidth=2, label=f"{name}: σ ends at {path[-1]:,.0f} francs"
        )
    axis.set(xlabel="step of gradient descent", ylabel="σ (francs a year)")
    axis.legend(frameon=False, loc="upper left")
    show(
        figure,
        "Sigma over 3,000 steps. With the whole loss it settles at once, near 100 francs. "
        "Without the log term it climbs to thousands of francs and is still rising at the end.",
    )
