"""The whole course in one picture. It is also the figure on the site's home page."""

import numpy as np

from losslab.figures.canvas import (
    BLUE,
    DPI,
    GREY,
    INK,
    RED,
    Choice,
    Figure,
    Slider,
    explore,
    needs_matplotlib,
)

DISTANCES = np.arange(1.0, 10.0)
MINUTES = np.array([7.5, 10.0, 16.0, 17.5, 24.0, 26.5, 32.5, 34.0, 39.5])
STRAY = 7  # the delivery that the slider delays
# For each kind of noise: the name of its loss, and what it charges for a miss in minutes.
NOISES = {
    "Normal": ("squared error", lambda miss: miss * miss / 18),
    "Laplace": ("absolute error", lambda miss: abs(miss) / 2.5),
    "Student-t": ("a gentler loss", lambda miss: 1.5 * np.log1p(miss * miss / 12)),
}


def _best_line(minutes: np.ndarray, noise: str) -> np.ndarray:
    """Try many lines, and keep the one that costs least."""
    starts, paces = np.meshgrid(np.arange(-8, 8, 0.05), np.arange(3, 8, 0.02))
    lines = starts.reshape(-1, 1) + paces.reshape(-1, 1) * DISTANCES
    _, cost = NOISES[noise]
    return lines[cost(minutes - lines).sum(axis=1).argmin()]


def _draw(delay: int, noise: str) -> Figure:
    figure = Figure(figsize=(5.4, 4.9), dpi=DPI, facecolor="white")
    spacing = {"left": 0.11, "right": 0.98, "top": 0.93, "bottom": 0.1, "hspace": 0.56}
    axes = figure.subplot_mosaic("ab;cc", height_ratios=[1, 2.3], gridspec_kw=spacing)
    belief, loss, fit = axes.values()
    name, cost = NOISES[noise]

    misses = np.linspace(-12, 12, 241)
    belief.fill_between(misses, np.exp(-cost(misses)), color=BLUE, alpha=0.6, linewidth=0)
    belief.set(ylim=(0, 1.05), xlabel="miss (min)", yticks=[], ylabel="how likely")
    loss.plot(misses, cost(misses), color=BLUE, linewidth=2.5)
    loss.set(ylim=(0, 8), xlabel="miss (min)", yticks=[], ylabel="cost")

    minutes = MINUTES.copy()
    minutes[STRAY] += delay
    line = _best_line(minutes, noise)
    fit.vlines(DISTANCES, line, minutes, color=GREY, linewidth=1)
    fit.plot(DISTANCES, line, color=BLUE, linewidth=2.5)
    fit.plot(DISTANCES, minutes, "o", color=INK, markersize=5)
    fit.plot(DISTANCES[STRAY], minutes[STRAY], "o", color=RED, markersize=10)
    fit.text(
        0.03,
        0.88,
        f"{line[1] - line[0]:.1f} min per km",
        color=BLUE,
        size=12,
        transform=fit.transAxes,
    )
    fit.set(ylim=(0, 90), xlabel="distance (km)", ylabel="delivery time (min)")

    titles = (f"{noise} noise", f"gives {name},", "which chooses this line")
    for axis, title in zip(axes.values(), titles, strict=True):
        axis.set_title(title, loc="left", fontsize=11, fontweight="bold", color=INK)
        axis.spines[["top", "right"]].set_visible(False)
    return figure


@needs_matplotlib
def noise_and_loss() -> None:
    explore(
        _draw,
        "A model of the noise, the loss that it gives, and the line that this loss fits to nine "
        "simulated deliveries, of which one is late. Normal noise gives squared error, and the "
        "late delivery drags the line up. Under Laplace or Student-t noise the line stays with "
        "the other eight.",
        delay=Slider("delay (min)", 0, 50, 2, 40),
        noise=Choice("noise model", list(NOISES)),
    )
