"""Week 7's figures, and the loops and slips that the lab runs on your functions."""

from collections.abc import Callable, Mapping, Sequence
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
    Figure,
    Slider,
    canvas,
    explore,
    needs_matplotlib,
    show,
)

Array = np.ndarray
Function = Callable[..., Any]
STYLES = [(BLUE, "-", "o"), (RED, "--", "s"), (GREEN, ":", "^")]
CRASH = {"xlabel": "time after impact (ms)", "ylabel": "acceleration (g)"}
WAVE = {"xlabel": "input x (no units)", "ylabel": "target y (no units)"}
BELL = NormalDist()


def _legend(axis: Any, place: str) -> None:
    axis.legend(loc=place, frameon=False, fontsize=9)


def _calibration_frame(axis: Any) -> None:
    axis.plot([0, 100], [0, 100], color=GREY, linewidth=1, label="calibrated")
    axis.set(
        xlabel="promised coverage (%)", ylabel="observed coverage (%)", xlim=(0, 101), ylim=(0, 104)
    )


def _draw_promises(ratio: float) -> Figure:
    if ratio < 0.99:
        verdict, title = "overconfident", "are too narrow put the curve below"
    elif ratio > 1.01:
        verdict, title = "underconfident", "are too wide put the curve above"
    else:
        verdict, title = "calibrated", "have the right width put the curve on"
    figure, (left, right) = canvas(f"Intervals that {title} the diagonal", panels=2)
    misses = np.random.default_rng(6).permutation(
        [BELL.inv_cdf((i + 0.5) / 100) for i in range(100)]
    )
    reach = BELL.inv_cdf(0.9) * ratio
    rows, caught = np.arange(1, 101), (-reach < misses) & (misses < reach)
    left.axhspan(-reach, reach, color=SKY, alpha=0.3, linewidth=0)
    left.plot(rows[caught], misses[caught], ".", color=BLUE)
    left.plot(rows[~caught], misses[~caught], "x", color=RED)
    left.set(title=f"the 80% interval holds {caught.sum()} of 100", ylim=(-3.5, 3.5))
    left.set(xlabel="held-out row", ylabel="residual (true sigmas)", xticks=[1, 50, 100])
    levels = np.linspace(0, 0.999, 80)
    held = [2 * BELL.cdf(ratio * BELL.inv_cdf((1 + level) / 2)) - 1 for level in levels]
    _calibration_frame(right)
    right.plot(100 * levels, 100 * np.array(held), color=BLUE)
    right.plot(80, caught.sum(), "D", color=INK)
    right.set(title=verdict, xticks=[0, 50, 80, 100], yticks=[0, 50, 100])
    return figure


@needs_matplotlib
def promises() -> None:
    explore(
        _draw_promises,
        "Left: 100 residuals and an 80% interval, "
        "which holds about half of them when the claimed sigma is half the true one. "
        "Right: the calibration curve, which then sags below the diagonal.",
        ratio=Slider("claimed σ / true σ", 0.2, 2.5, 0.1, 0.5),
    )


@needs_matplotlib
def collapse() -> None:
    figure, axis = canvas("A tiny σ gains on an exactly fitted row and is ruinous on a new one")
    sigma = np.geomspace(0.01, 5, 300)
    misses = {"training row, r = 0": 0, "new row, r = 2 g": 2}
    for (label, miss), (colour, line, _) in zip(misses.items(), STYLES, strict=False):
        cost = np.log(sigma) + (miss / sigma) ** 2 / 2
        axis.plot(sigma, cost, line, color=colour, label=label)
    axis.set(xlabel="predicted σ (g)", ylabel="the row's loss", xlim=(0, 5), ylim=(-4, 8))
    _legend(axis, "upper right")
    show(
        figure,
        "Loss against predicted sigma. With no residual the loss keeps falling as sigma nears 0. "
        "With a residual of 2 g it is lowest at sigma = 2 g and shoots up to the left of that.",
    )


def _draw_closing_in(degree: int) -> Figure:
    figure, axis = canvas("A mean that chases the training rows drags σ below the noise")
    rng, grid = np.random.default_rng(2), np.linspace(-2, 2, 200)
    x = 2 * np.cos(np.linspace(0, np.pi, 12))  # crowded at the ends, where a polynomial would swing
    x_new = np.linspace(-1.95, 1.95, 60)
    y, y_new = rng.normal(np.sin(x), 0.3), rng.normal(np.sin(x_new), 0.3)
    fit = np.polynomial.Polynomial.fit(x, y, degree)
    sigma = np.std(y - fit(x))
    held = np.sum(abs(y_new - fit(x_new)) <= 2 * sigma)
    low, high = fit(grid) - 2 * sigma, fit(grid) + 2 * sigma
    axis.fill_between(grid, low, high, color=SKY, alpha=0.5, lw=0, label="μ ± 2σ")
    axis.plot(grid, fit(grid), color=BLUE)
    axis.plot(x, y, "o", color=INK, label="training rows")
    axis.plot(x_new, y_new, "x", color=RED, markersize=4, label="new rows")
    axis.text(
        -2, 1.3, f"σ = {sigma:.2f}, where the truth is 0.30\nthe band holds {held} of 60 new rows"
    )
    axis.set(ylim=(-2, 2), **WAVE)
    _legend(axis, "lower right")
    return figure


@needs_matplotlib
def closing_in() -> None:
    explore(
        _draw_closing_in,
        "A polynomial of degree 9 passes near 12 training rows, and its band is thin. "
        "Many of the 60 new rows, which lie among the training rows, fall outside the band.",
        degree=Slider("degree of the mean", 1, 11, 1, 9),
    )


@needs_matplotlib
def beyond() -> None:
    figure, axis = canvas("Beyond its rows, a network carries on its trends, and can grow surer")
    rng, x = np.random.default_rng(1), np.linspace(-4, 4, 161)
    y = rng.normal(np.cos(x), np.interp(x, [-2, 0, 2], [0.15, 0.35, 0.15]))
    known = abs(x) <= 2
    # A bent line such as a network would fit, with its outermost pieces carried on.
    mu = np.interp(x, [-4, -0.6, 0, 0.6, 4], [-2.2, 0.86, 1.02, 0.86, -2.2])
    sigma = np.exp(np.interp(x, [-4, 0, 4], np.log([0.065, 0.35, 0.065])))
    axis.axvspan(-2, 2, color=GREY, alpha=0.12, linewidth=0)
    axis.fill_between(x, mu - 2 * sigma, mu + 2 * sigma, color=SKY, alpha=0.5, lw=0, label="μ ± 2σ")
    axis.plot(x, mu, color=BLUE)
    axis.plot(x[known], y[known], ".", color=INK, label="training rows")
    axis.plot(x[~known], y[~known], "x", color=RED, markersize=4, label="new rows")
    axis.set(xlim=(-4, 4), ylim=(-2.5, 2.2), **WAVE)
    _legend(axis, "lower center")
    show(
        figure,
        "A sketch of a band that suits its training rows. On both sides of them the mean carries "
        "straight on down and the band narrows, while the new rows turn upwards and leave it.",
    )


def _draw_pull(beta: float) -> Figure:
    figure, axis = canvas("Raising β gives the noisy rows a say in the mean", height=3.2)
    sigmas, places = np.array([2.0, 6.0, 20.0]), np.arange(3)
    for offset, power, colour in [(-0.2, 0.0, GREY), (0.2, beta, BLUE)]:
        pull = sigmas ** (2 * power - 2)
        shares = 100 * pull / pull.sum()
        bars = axis.bar(places + offset, shares, 0.38, color=colour, label=f"β = {power:g}")
        axis.bar_label(bars, fmt="%.0f%%", padding=2)
    axis.set_xticks(places, [f"σ = {sigma:.0f} g" for sigma in sigmas])
    axis.set(
        xlabel="three rows with equal residuals", ylabel="share of the pull (%)", ylim=(0, 100)
    )
    _legend(axis, "upper right")
    return figure


@needs_matplotlib
def pull() -> None:
    explore(
        _draw_pull,
        "Three rows with equal residuals and sigmas of 2, 6 and 20 g. At beta = 0 they have 89%, "
        "10% and 1% of the pull on the mean. At beta = 0.5 they have 70%, 23% and 7%.",
        beta=Slider("β", 0.0, 1.0, 0.1, 0.5),
    )


def _draw_doubt(rows: int) -> Figure:
    title = "More data brings the fits together, and leaves the noise as it was"
    figure, axes = canvas(title, panels=2)
    rng, grid = np.random.default_rng(3), np.linspace(-3.5, 3.5, 100)
    x = rng.uniform(-2, 2, 400)
    y = x - x**3 / 6 + rng.normal(0, 0.4, 400)
    for axis, n in zip(axes, (20, rows), strict=True):
        axis.axvspan(-2, 2, color=GREY, alpha=0.12, linewidth=0)
        axis.text(0, 2.6, "training range", ha="center", fontsize=9)
        axis.plot(x[:n], y[:n], ".", color=ORANGE, markersize=7 if n < 100 else 4)
        for again in np.random.default_rng(0).integers(n, size=(5, n)):
            fit = np.polyval(np.polyfit(x[again], y[again], 4), grid)
            axis.plot(grid, fit, color=BLUE, linewidth=1.2)
        axis.set(title=f"five fits to {n} rows", xlim=(-3.5, 3.5), ylim=(-3, 3), **WAVE)
        axis.set(xticks=[-2, 0, 2], yticks=[-2, 0, 2])
    return figure


@needs_matplotlib
def doubt() -> None:
    explore(
        _draw_doubt,
        "Five curves fitted to 20 noisy points, and five fitted to 400. With 400 they coincide "
        "among the data, while the points scatter as widely as before. Both fan out beyond.",
        rows=Slider("rows on the right", 20, 400, 20, 400),
    )


@needs_matplotlib
def crash(misses: Mapping[str, Mapping[str, Sequence[Array]]]) -> None:
    """For each run and kind of variance, each seed's held-out residuals, counted in sigmas."""
    title = "With a free variance, the worst held-out readings miss by many more sigmas"
    figure, axes = canvas(title, panels=2)
    said = []
    for axis, (run, kinds) in zip(axes, misses.items(), strict=True):
        for (kind, z), (colour, line, _) in zip(kinds.items(), STYLES, strict=False):
            worst = np.median(np.sort(np.abs(z)), axis=0)[::-1]
            label = f"{kind}: {np.sum(worst > 3)} of {len(worst)} above 3"
            axis.plot(range(1, 26), worst[:25], line, color=colour, label=label)
            said.append(f"{run}, {kind}: {worst[0]:.1f}")
        axis.axhline(3, color=GREY, linewidth=1, label="3 sigmas")
        axis.set(title=run, xlabel="the 25 worst readings, in order", ylabel="miss (sigmas)")
        axis.set(ylim=(0, 1.2 * axis.get_ylim()[1]), xticks=[1, 5, 10, 15, 20, 25])
        _legend(axis, "upper right")
    show(figure, f"The held-out misses, in sigmas. The largest are {'; '.join(said)}.")


def compare_variances(
    on_crash: Function,
    nll_on: Function,
    runs: Mapping[str, tuple[Array, Array, int]],
    penalties: Mapping[str, float],
) -> None:
    """Print each run's median scores over five seeds at each penalty, and draw its misses."""
    _, acceleration = load("motorcycle").values()
    misses: dict[str, dict[str, list[Array]]] = {f"run {run}": {} for run in runs}
    for run, (train, test, epochs) in runs.items():
        for kind, penalty in penalties.items():
            fits = [on_crash(train, epochs, penalty, [seed]) for seed in range(5)]
            seen = np.median([nll_on(train, *fit) for fit in fits])
            new = np.median([nll_on(test, *fit) for fit in fits])
            print(f"run {run}, {kind:8} variance: training NLL {seen:.2f}, held-out NLL {new:.2f}")
            misses[f"run {run}"][kind] = [
                ((acceleration - mus) / np.exp(log_vars / 2))[0, test] for mus, log_vars in fits
            ]
    crash(misses)


@needs_matplotlib
def waves(x: Array, y: Array, grid: Array, fits: Mapping[str, tuple[Array, Array]]) -> None:
    title = "The plain loss is slower to fit what it has called noise"
    figure, axes = canvas(title, panels=len(fits))
    for axis, (name, (mu, sigma)) in zip(axes, fits.items(), strict=True):
        low, high = mu - 2 * sigma, mu + 2 * sigma
        axis.fill_between(grid.ravel(), low, high, color=SKY, alpha=0.35, lw=0, label="μ ± 2σ")
        axis.plot(grid, mu, color=BLUE)
        axis.set(title=name, ylim=(-2.5, 2.5), **WAVE)
        axis.plot(x, y, ".", color=INK, markersize=2)
    _legend(axes[0], "upper left")
    show(
        figure,
        "Two fits to a noisy wave. With beta = 0 part of the wave is missed and covered by a wide "
        "band. With a larger beta the mean follows more of it, and the band is narrower there.",
    )


@needs_matplotlib
def calibration(title: str, levels: Array, curves: Mapping[str, Array]) -> None:
    figure, axis = canvas(title)
    _calibration_frame(axis)
    said = []
    for (name, curve), (colour, line, marker) in zip(curves.items(), STYLES, strict=False):
        axis.plot(
            100 * levels, 100 * np.asarray(curve), line, marker=marker, color=colour, label=name
        )
        said.append(f"{name}: the {levels[-1]:.0%} intervals hold {curve[-1]:.0%}")
    _legend(axis, "upper left")
    show(figure, f"Observed against promised coverage, beside the diagonal. {'; '.join(said)}.")


@needs_matplotlib
def two_parts(grid: Array, aleatoric: Array, epistemic: Array, last: float) -> None:
    figure, axis = canvas("The networks disagree more and more once the data end")
    axis.axvspan(last, grid.max(), color=GREY, alpha=0.12, linewidth=0)
    top = axis.get_xaxis_transform()
    axis.text(last, 0.93, "  after the last training row", fontsize=9, transform=top)
    parts = {"aleatoric": aleatoric, "epistemic": epistemic}
    for (name, part), (colour, line, _) in zip(parts.items(), STYLES, strict=False):
        axis.plot(grid, np.sqrt(part), line, color=colour, label=name)
    axis.set(xlabel=CRASH["xlabel"], ylabel="square root of the part (g)", ylim=(0, None))
    _legend(axis, "upper left")
    show(
        figure,
        "The two parts of the ensemble's spread against time. "
        "The aleatoric part is the larger through the crash. "
        "The epistemic part is small there, and grows after the last training row.",
    )


def _beside_paper(
    title: str, programs: Mapping[str, Array], published: Mapping[str, tuple[float, float]]
) -> None:
    """Each program has a row for each split, and a column for each published score."""
    figure, axes = canvas(title, panels=2)
    key = "Band: the paper's ±. Dots: single splits. Blue bars: their mean ± standard deviation."
    figure.text(0.09, 0.83, key, color=INK)
    said = []
    for column, measure in enumerate(published):
        axis = axes[column]
        centre, error = published[measure]
        axis.axhspan(centre - error, centre + error, color=ORANGE, alpha=0.15, linewidth=0)
        axis.errorbar(0, centre, error, fmt="s", color=RED, capsize=5)
        for place, (name, scores) in enumerate(programs.items(), 1):
            splits = scores[:, column]
            axis.plot(place + np.linspace(0.2, 0.4, len(splits)), splits, ".", ms=5, color=SKY)
            axis.errorbar(place, splits.mean(), splits.std(), fmt="o", color=BLUE, capsize=5)
            said.append(f"{name}, {measure}: {splits.mean():.2f} against {centre} ± {error}")
        names = [name.replace(" ", "\n") for name in ("paper", *programs)]
        axis.set_xticks(range(len(names)), names)
        axis.set(ylabel=measure, xlim=(-0.5, len(names) - 0.4))
    show(figure, f"Mean scores with a dot for each split, beside the paper's. {'; '.join(said)}.")


@needs_matplotlib
def against_paper(scores: Array, published: Mapping[str, tuple[float, float]]) -> None:
    title = "Your averages lie within the paper's ±, and single splits stray"
    _beside_paper(title, {"yours": scores}, published)


@needs_matplotlib
def slips(programs: Mapping[str, Array], published: Mapping[str, tuple[float, float]]) -> None:
    _beside_paper("A wrong gradient can agree with the paper too", programs, published)


def on_concrete(run_networks: Function, score: Function, **settings: Any) -> Array:
    """An ensemble's scores on each of 20 splits of the concrete, with five new seeds for each."""
    *columns, strength = load("concrete").values()
    recipe, shuffler, scores = np.column_stack(columns), np.random.RandomState(1), []
    for seeds in np.arange(100).reshape(20, 5):
        train, test = np.split(shuffler.permutation(1030), [927])  # 90% for training
        fit = run_networks(recipe[train], strength[train], recipe[test], seeds, **settings)
        scores.append(score(strength[test], *fit))
    return np.array(scores)


def broken_passes(backward: Function) -> dict[str, Function]:
    """The backward pass with each of week 6's slips planted in it."""
    from losslab.figures.week06 import broken_passes as of_week_6

    return of_week_6(backward)
