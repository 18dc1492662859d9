"""The primer's figures."""

from typing import Any

import numpy as np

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

PRIZES = np.array([0.0, 2.0, 10.0])
CHANCES = np.array([0.7, 0.2, 0.1])


@needs_matplotlib
def pond() -> None:
    figure, (left, right) = canvas("The logarithm turns equal factors into equal steps", 2)
    days = np.arange(11)
    area = 2.0**days
    left.plot(days, area, "o-", color=BLUE)
    right.plot(days, np.log(area), "o-", color=BLUE)
    left.set(title="The area doubles each day", xlabel="day", ylabel="area (m²)")
    right.set(title="Its log rises by 0.69 each day", xlabel="day", ylabel="log of the area in m²")
    show(
        figure,
        "The weed's area over ten days, twice. On the left it hugs the axis and then shoots up to "
        "1,024 square metres. On the right its logarithm climbs in a straight line, from 0 to 6.9.",
    )


def draw_pen(x: float, step: float) -> Figure:
    figure, axis = canvas("A step's slope differs from the point's, by less as the step shrinks")
    widths = np.linspace(0, 10, 101)
    ends = np.array([x, x + step])
    heights = ends * (20 - 2 * ends)
    across, at = (heights[1] - heights[0]) / step, 20 - 4 * x
    axis.plot(widths, widths * (20 - 2 * widths), color=BLUE, linewidth=2)
    for slope, name, colour, dashes in [
        (at, "at the point", GREEN, "-"),
        (across, "across the step", ORANGE, "--"),
    ]:
        line = heights[0] + slope * (widths - x)
        axis.plot(widths, line, dashes, color=colour, label=f"{name}: {slope:.1f} m² per m")
    axis.plot(ends, heights, "o", color=INK, clip_on=False)
    axis.set(xlabel="width x (m)", ylabel="area of the pen (m²)", xlim=(0, 10), ylim=(0, 65))
    axis.legend(loc="lower center", edgecolor="white", framealpha=1)
    return figure


@needs_matplotlib
def pen() -> None:
    explore(
        draw_pen,
        "The pen's area against its width is an arch, with its top at 5 m. At a width of 2 m the "
        "line that touches it has a slope of 12, and the line across a step of 1 m has a slope of "
        "10. The two lines close up as the step shrinks.",
        x=Slider("width x (m)", 1.0, 8.0, 0.5, 2.0),
        step=Slider("step Δx (m)", 0.05, 2.0, 0.05, 1.0),
    )


def draw_hill(east: float, north: float) -> Figure:
    figure, axis = canvas("The gradient points straight uphill, and not always at the summit")
    angles = np.linspace(0, 2 * np.pi, 100)
    for drop in (4, 12, 24, 40):
        half_width = np.sqrt(drop)
        axis.plot(half_width * np.cos(angles), half_width / 2 * np.sin(angles), color=GREY, lw=1)
        axis.text(-half_width, 0, 100 - drop, ha="center", va="center", backgroundcolor="white")
    gradient = np.array([-2 * east, -8 * north])
    axis.quiver(east, north, *gradient, angles="xy", scale_units="xy", scale=8, color=RED, zorder=3)
    axis.plot(east, north, "o", color=INK, zorder=4)
    axis.plot(0, 0, "^", color=BLUE, markersize=9)
    axis.text(-8.8, 3.55, f"gradient ({gradient[0]:zg}, {gradient[1]:zg})", color=RED)
    axis.text(-8.8, -3.8, "heights in metres; the triangle is the summit", color=INK)
    axis.set(xlabel="x₁, east of the summit (km)", ylabel="x₂, north of it (km)")
    axis.set(xlim=(-9, 9), ylim=(-4, 4), aspect="equal")
    return figure


@needs_matplotlib
def hill() -> None:
    explore(
        draw_hill,
        "A map of a hill, whose contours are ovals that are longer from east to west. At 3 km east "
        "and 2 km north of the summit, an arrow for the gradient (-6, -16) crosses the contours at "
        "a right angle. It points mostly south, and would pass to the east of the summit.",
        east=Slider("east (km)", -6.0, 6.0, 0.5, 3.0),
        north=Slider("north (km)", -3.0, 3.0, 0.5, 2.0),
    )


def running_averages(seed: int) -> np.ndarray:
    """One player's average prize after each of 10,000 spins."""
    won = np.random.default_rng(seed).choice(PRIZES, 10_000, p=CHANCES)
    return np.cumsum(won) / np.arange(1, 10_001)


@needs_matplotlib
def wheel() -> None:
    figure, axis = canvas("Each player's average prize settles at the expectation")
    for seed, colour in enumerate([BLUE, ORANGE, GREEN, PURPLE]):
        axis.plot(np.arange(1, 10_001), running_averages(seed), color=colour, linewidth=1.2)
    axis.axhline(1.4, color=INK, linestyle="--", label="expectation: 1.40 euros")
    axis.set(xscale="log", xlabel="spins so far (log scale)", ylabel="average prize (euros)")
    axis.xaxis.set_major_formatter("{x:,.0f}")
    axis.legend(frameon=False, loc="upper right")
    show(
        figure,
        "Four players' average prizes against the number of spins, on a log scale. They swing "
        "widely over the first tens of spins, and by 10,000 all are close to 1.40 euros.",
    )


@needs_matplotlib
def cakes(orders: np.ndarray, recipes: np.ndarray) -> None:
    figure, axis = canvas("A row and a column make one entry of the product", height=3, bottom=0.02)
    tables: list[tuple[str, str, np.ndarray, int, Any]] = [
        ("orders", "days, cakes", orders, 0, np.s_[1, :]),
        ("recipes", "cakes, ingredients", recipes, 3, np.s_[:, 0]),
        ("needed", "days, ingredients", orders @ recipes, 7, np.s_[1, 0]),
    ]
    for name, meanings, table, left, chosen in tables:
        shaded = np.zeros(table.shape, dtype=bool)
        shaded[chosen] = True
        top = (4 - len(table)) / 2
        for (row, column), entry in np.ndenumerate(table):
            x, y = left + column, top + row
            colour = SKY if shaded[row, column] else "white"
            axis.fill_between([x, x + 1], y, y + 1, facecolor=colour, edgecolor=GREY)
            axis.text(x + 0.5, y + 0.5, entry, ha="center", va="center", color=INK)
        middle = left + table.shape[1] / 2
        axis.text(middle, -0.3, f"{name}\n({meanings})", ha="center", va="bottom", color=INK)
    for x, sign in [(2.5, "@"), (6.5, "=")]:
        axis.text(x, 2, sign, ha="center", va="center", fontsize=14, color=INK)
    axis.set(xlim=(-0.1, 10.1), ylim=(4.2, -1.4))
    axis.set_axis_off()
    show(
        figure,
        "The orders, the recipes and their product, as three tables. The second day's row of "
        "orders, 2 and 1, is shaded. So are the first ingredient's column of the recipes, 200 and "
        "300, and the entry of the product that they make, 700.",
    )
