"""Week 2's figures: Normal noise and likelihood.

Students can read this file, so it spells out no exercise's answer. A figure that needs one takes
the student's function, a roundabout way, or numbers that were worked out beforehand.
"""

from collections.abc import Callable
from statistics import NormalDist
from typing import Any

import numpy as np

from losslab.figures.canvas import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    RED,
    SKY,
    Figure,
    Play,
    Slider,
    canvas,
    explore,
    needs_matplotlib,
    show,
)

Function = Callable[..., Any]
PLAYER = NormalDist(2, 5)
THROWS = np.random.default_rng(4).normal([PLAYER.mean, 0], [PLAYER.stdev, 6], (1500, 2))
FIVE_SHOTS = np.array([-5.0, 1.0, 3.0, 4.0, 7.0])
ERROR, DENSITY = "sideways error (cm)", "density (per cm)"
LIKELIHOOD = "likelihood (in units of 10⁻⁷)"
HOOP_RADIUS_CM = 23


def _heights(bell: NormalDist, values: np.ndarray) -> np.ndarray:
    return np.array([bell.pdf(value) for value in values.tolist()])


def _histogram(axis: Any, values: np.ndarray, edges: np.ndarray, label: str | None = None) -> None:
    heights, _ = np.histogram(values, edges, density=True)
    axis.stairs(heights, edges, fill=True, color=SKY, label=label)


def _five_shot_likelihood(centre: Any, width: float) -> Any:
    """A short cut that holds for the five shots alone: their best value, and how it falls away."""
    peak, best_centre, best_width = 8.1006e-7, 2, 4
    misfit = (best_width**2 + (centre - best_centre) ** 2) / width**2
    return peak * (best_width / width) ** 5 * np.exp(2.5 * (1 - misfit))


def _draw_coin(tosses: int) -> Figure:
    figure, axis = canvas("The likelihood peaks at the share of heads, and more tosses sharpen it")
    p = np.linspace(0, 1, 301)
    for n, colour, style in ((10, INK, "--"), (tosses, BLUE, "-")):
        heads = 7 * n // 10
        chance = p**heads * (1 - p) ** (n - heads)
        axis.plot(p, chance / chance.max(), style, color=colour, label=f"{heads} heads in {n}")
    axis.set(xlim=(0, 1), ylim=(0, 1.05), xlabel="candidate p, the probability of heads")
    axis.set_ylabel("likelihood, as a share of its peak")
    axis.legend(loc="upper left", frameon=False)
    return figure


@needs_matplotlib
def coin() -> None:
    explore(
        _draw_coin,
        "The likelihood against the probability of heads. For 7 heads in 10 tosses it is a broad "
        "hill with its top at 0.7. For 70 in 100 it is a narrow one in the same place.",
        tosses=Slider("number of tosses", 10, 300, 10, 100),
    )


def _draw_throws(shots: int) -> Figure:
    from matplotlib.patches import Circle

    figure, (hoop, bars) = canvas(
        "One shot is unpredictable, and many shots make a bell", 2, left=0.07, wspace=0.15
    )
    taken, grid = THROWS[:shots], np.linspace(-20, 24, 90)
    hoop.add_patch(Circle((0, 0), HOOP_RADIUS_CM, fill=False, color=ORANGE, lw=3))
    hoop.plot(*taken.T, ".", color=BLUE, ms=4, alpha=0.8 if shots < 200 else 0.35)
    hoop.plot(*taken[-1], "X", color=RED, mec="white", ms=11)
    hoop.set(xlim=(-27, 27), ylim=(-27, 27), aspect=1, xticks=[-20, 0, 20], yticks=[-20, 0, 20])
    hoop.set(
        xlabel=ERROR,
        ylabel="short or long (cm)",
        title=f"latest shot (cross): {taken[-1, 0]:+.1f} cm",
    )
    _histogram(bars, taken[:, 0], np.arange(-20, 25, 2))
    bars.plot(grid, _heights(PLAYER, grid), color=INK)
    bars.set(
        xlim=(-20, 24), ylim=(0, 0.16), xticks=[-20, -10, 0, 10, 20], yticks=[0, 0.05, 0.1, 0.15]
    )
    bars.set(xlabel=ERROR, ylabel=DENSITY, title=f"{shots:,} shots, and the Normal curve")
    return figure


@needs_matplotlib
def free_throws() -> None:
    explore(
        _draw_throws,
        "Left: a hoop from above, with a dot for each simulated shot. "
        "Right: a histogram of their sideways errors. It is ragged after ten shots, "
        "and after 1,500 it follows a bell centred 2 cm to the right.",
        shots=Play("number of shots", 10, len(THROWS), 10, len(THROWS)),
    )


@needs_matplotlib
def nudges() -> None:
    figure, axes = canvas(
        "Add up small nudges, none of them bell-shaped, and a bell appears", 3, height=3.0
    )
    rng, grid = np.random.default_rng(3), np.linspace(-16, 16, 120)
    panels = {"1 nudge": 1, "2 nudges": 2, "12 nudges": 12}
    for axis, (title, count) in zip(axes, panels.items(), strict=True):
        reach = 5 * np.sqrt(3 / count)  # so that every total has a spread of 5 cm
        totals = rng.uniform(-reach, reach, (20_000, count)).sum(axis=1)
        _histogram(axis, totals, np.arange(-16, 16.5, 1))
        axis.plot(grid, _heights(NormalDist(0, 5), grid), color=INK)
        axis.set(ylim=(0, 0.09), xlabel="total error (cm)", title=title)
    axes[0].set_ylabel(DENSITY)
    show(
        figure,
        "Three histograms under one bell. "
        "One nudge is flat, two make a triangle, and twelve fit the bell.",
    )


def _draw_bell(mu: float, sigma: float) -> Figure:
    figure, axis = canvas("μ moves the bell and σ stretches it, while its area stays 1")
    model = NormalDist(mu, sigma)
    grid, middle = np.linspace(-25, 25, 250), np.linspace(mu - sigma, mu + sigma, 40)
    axis.plot(grid, _heights(PLAYER, grid), "--", color=GREY, label="our player: μ = 2, σ = 5")
    axis.plot(grid, _heights(model, grid), color=BLUE, lw=2, label=f"μ = {mu:g}, σ = {sigma:g}")
    axis.legend(loc="upper right", frameon=False, borderaxespad=0)
    axis.fill_between(middle, _heights(model, middle), color=SKY, alpha=0.6)
    axis.text(
        -24,
        0.14,
        f"σ = {sigma:g} cm, variance = {sigma**2:g} cm²\nshaded: μ ± σ, 68% of the area",
        va="bottom",
    )
    axis.set(xlim=(-25, 25), ylim=(0, 0.17), xlabel=ERROR, ylabel=DENSITY)
    return figure


@needs_matplotlib
def bell() -> None:
    explore(
        _draw_bell,
        "A Normal density, shaded within one sigma of its centre, beside the player's. "
        "Its lower mu puts it further left, and its larger sigma makes it wider and lower.",
        mu=Slider("centre μ (cm)", -10, 10, 1, -4),
        sigma=Slider("spread σ (cm)", 3.0, 10.0, 0.5, 8.0),
    )


@needs_matplotlib
def units() -> None:
    figure, axes = canvas("A change of units changes the height of a density, and not the area", 2)
    for axis, unit, size in zip(axes, ("cm", "m"), (1, 0.01), strict=True):
        model = PLAYER * size
        grid, band = size * np.linspace(-16, 20, 150), size * np.linspace(0, 5, 20)
        axis.plot(grid, _heights(model, grid), color=BLUE, lw=2)
        axis.fill_between(band, _heights(model, band), color=SKY, alpha=0.6)
        title = (
            f"peak {model.pdf(model.mean):.2g}, "
            f"shaded area {model.cdf(band[-1]) - model.cdf(0):.2f}"
        )
        axis.set(
            ylim=(0, None),
            xlabel=f"sideways error ({unit})",
            ylabel=f"density (per {unit})",
            title=title,
        )
    show(
        figure,
        "One bell in two units. Its peak is 0.08 per cm or 8 per m. "
        "The area from 0 to 5 cm is 0.38 in both.",
    )


def _draw_fit(mu: float, sigma: float) -> Figure:
    figure, (data, score) = canvas("The shots stay fixed, and the likelihood scores each bell", 2)
    model = NormalDist(mu, sigma)
    grid, centres = np.linspace(-15, 19, 140), np.linspace(-6, 10, 100)
    stems, here = _heights(model, FIVE_SHOTS), _five_shot_likelihood(mu, sigma)
    data.plot(grid, _heights(model, grid), color=BLUE, lw=2)
    data.vlines(FIVE_SHOTS, 0, stems, color=RED)
    data.plot(FIVE_SHOTS, stems, "o", color=RED, clip_on=False)
    data.set(xlim=(-15, 19), ylim=(0, 0.21), xticks=[-10, 0, 10], yticks=[0, 0.1, 0.2])
    data.set(xlabel=ERROR, ylabel=DENSITY, title="the density at each of five shots")
    score.plot(centres, 1e7 * _five_shot_likelihood(centres, sigma), color=GREEN, lw=2)
    score.plot(mu, 1e7 * here, "D", color=RED, clip_on=False)
    product = f"{1e7 * here:.2f}" if 1e7 * here >= 0.01 else "under 0.01"
    score.set(xlim=(-6, 10), ylim=(0, 9), xticks=[-4, 0, 4, 8], yticks=[0, 4, 8])
    score.set(
        xlabel="candidate μ (cm)",
        ylabel=LIKELIHOOD,
        title=f"their product: {product} × 10⁻⁷",
    )
    return figure


@needs_matplotlib
def fit_by_hand() -> None:
    explore(
        _draw_fit,
        "Left: a bell, with a stem up to it from each of five shots. Right: the product of the "
        "stems against mu. It peaks at mu = 2 cm, and the peak is highest when sigma is 4 cm.",
        mu=Slider("centre μ (cm)", -6.0, 10.0, 0.5, -1.0),
        sigma=Slider("spread σ (cm)", 2.0, 10.0, 0.5, 6.0),
    )


@needs_matplotlib
def peak_and_valley() -> None:
    figure, (peak, valley) = canvas("The likelihood is highest exactly where the NLL is lowest", 2)
    centres = np.linspace(-6, 10, 100)
    values = _five_shot_likelihood(centres, 4)
    peak.plot(centres, 1e7 * values, color=GREEN, lw=2)
    valley.plot(centres, -np.log(values), color=BLUE, lw=2)
    for axis, name, label in (
        (peak, "likelihood", LIKELIHOOD),
        (valley, "NLL", "NLL"),
    ):
        axis.axvline(2, color=GREY, ls="--")
        axis.set(
            xlabel="candidate μ (cm)", ylabel=label, title=f"{name} of the five shots, σ = 4 cm"
        )
    show(
        figure,
        "The likelihood is a hill and the NLL is a parabola. "
        "The top and the bottom are both at mu = 2 cm.",
    )


@needs_matplotlib
def averages() -> None:
    figure, axes = canvas("Average four times as many shots, and the scatter halves", 3, height=3.0)
    rng = np.random.default_rng(5)
    for axis, count in zip(axes, (5, 20, 80), strict=True):
        means = rng.normal(PLAYER.mean, PLAYER.stdev, (10_000, count)).mean(axis=1)
        _histogram(axis, means, np.arange(-6, 10.1, 0.25))
        axis.set(ylim=(0, 0.8), xlabel="average error (cm)")
        axis.set_title(f"{count} shots: ±{means.std():.1f} cm")
    axes[0].set_ylabel(DENSITY)
    show(
        figure,
        "Histograms of the first player's average error in many practices of 5, 20 and 80 shots. "
        "All are centred on 2 cm, and their standard deviations are 2.2, 1.1 and 0.6 cm.",
    )


@needs_matplotlib
def your_density(density: Function) -> None:
    figure, axis = canvas("With the right μ and σ, your density should trace the histogram")
    grid = np.linspace(-20, 24, 200)
    _histogram(axis, THROWS[:, 0], np.arange(-20, 25, 2), "1,500 shots")
    for mu, sigma, colour, style in ((2.0, 5.0, INK, "-"), (-4.0, 8.0, RED, "--")):
        axis.plot(
            grid,
            density(grid.copy(), mu, sigma),
            style,
            color=colour,
            label=f"μ = {mu:g}, σ = {sigma:g}",
        )
    axis.set(xlabel=ERROR, ylabel=DENSITY)
    axis.legend(frameon=False)
    show(
        figure,
        "Your density over the free throws: mu 2 and sigma 5 fits, and mu -4 and sigma 8 does not.",
    )


@needs_matplotlib
def landscape(nll: Function, mu: float, sigma: float) -> None:
    figure, axis = canvas("Your two estimates should sit at the lowest point of your NLL")
    centres, widths = np.linspace(-4, 8, 41), np.linspace(2, 10, 41)
    surface = []
    with np.errstate(all="ignore"):
        for width in widths:
            surface.append([nll(FIVE_SHOTS.copy(), centre, width) for centre in centres])
    axis.contour(
        centres, widths, surface, levels=np.arange(14.5, 18.1, 0.5), colors=BLUE, linewidths=1
    )
    axis.plot(mu, sigma, "*", color=RED, ms=14)
    axis.set(xlabel="candidate μ (cm)", ylabel="candidate σ (cm)")
    show(
        figure,
        "Contours of the five shots' NLL close around a star at your estimates: "
        "ideally mu 2 and sigma 4.",
    )


@needs_matplotlib
def lowest_point(label: str, candidates: np.ndarray, nlls: list[float], estimate: float) -> None:
    """An NLL as a function of one parameter, with an estimate of that parameter marked."""
    figure, axis = canvas("Your estimate should sit at the bottom of the valley", height=3.0)
    axis.plot(candidates, nlls, color=BLUE, lw=2)
    axis.axvline(estimate, color=RED, ls="--")
    top = axis.get_xaxis_transform()
    axis.text(estimate, 0.92, f"  your estimate: {estimate:.2f}", color=RED, transform=top)
    axis.set(xlabel=label, ylabel="your NLL")
    lowest = candidates[np.argmin(nlls)]
    show(
        figure,
        f"Your NLL against the {label}. "
        f"It is lowest near {lowest:.1f}, and your estimate is {estimate:.2f}.",
    )


def team() -> tuple[np.ndarray, np.ndarray]:
    """Made-up errors, in cm, of three players' shots, and who took each."""
    errors = np.array([-5.0, 1, 3, 4, 7, -4, -3, -2, 0, 5, 9, 18])
    return errors, np.repeat([0, 1, 2], [5, 3, 4])


@needs_matplotlib
def michelson_fit(speeds: np.ndarray, density: Function, mu: float, sigma: float) -> None:
    figure, axis = canvas("Michelson's readings scatter roughly as a Normal curve does")
    axis.set(xlim=(299_570, 300_130), xlabel="speed (km/s)")
    axis.xaxis.set_major_formatter("{x:,.0f}")
    grid = np.linspace(299_570, 300_130, 200)
    _histogram(axis, speeds, np.arange(299_595, 300_100, 50), "100 readings")
    axis.plot(grid, density(grid.copy(), mu, sigma), color=INK, label="your fit")
    axis.set_ylabel("density (per km/s)")
    axis.legend(frameon=False)
    show(
        figure,
        "A histogram of Michelson's readings under the fitted bell. Both peak near 299,850 km/s.",
    )
