"""Figures for week 11, the simulated deliveries behind them, and the lab's table of houses."""

from collections.abc import Callable
from typing import Any

import numpy as np

from losslab import load
from losslab.figures.canvas import (
    BLUE,
    GREEN,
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

SIGMA = 3.0  # minutes: how far one trip strays from its rider's habit
SIGMA_W = 1.5  # minutes: how far the riders' habits differ
HOURS = np.linspace(7, 20, 53)


def _bell(values: Array, centre: float, spread: float) -> Array:
    """A bell over evenly spaced values, with an area of 1."""
    heights = np.exp(-0.5 * ((values - centre) / spread) ** 2)
    return heights / (heights.sum() * (values[1] - values[0]))


def _updating(trips: int) -> Figure:
    figure, axis = canvas("The posterior lies between the prior and the likelihood")
    w = np.linspace(-8, 16, 481)
    share = trips / (trips + SIGMA**2 / SIGMA_W**2)
    peak, spread = 6 * share, SIGMA * np.sqrt(share / trips)
    axis.plot(w, _bell(w, 0, SIGMA_W), "--", color=ORANGE, linewidth=2, label="prior")
    likelihood = _bell(w, 6, SIGMA / np.sqrt(trips))
    axis.plot(w, likelihood, ":", color=GREEN, linewidth=2.5, label="likelihood, scaled to area 1")
    posterior = _bell(w, peak, spread)
    axis.plot(w, posterior, color=BLUE, linewidth=2.5, label=f"posterior: peak at {peak:.1f}")
    axis.set(xlabel="the rider's habit w (minutes late)", ylabel="density (per minute)")
    axis.set(xlim=(-5, 13), ylim=(0, 1.45 * posterior.max()))
    axis.legend(frameon=False, loc="upper left", ncols=3, columnspacing=1.2)
    return figure


@needs_matplotlib
def updating() -> None:
    explore(
        _updating,
        "Three bells over a rider's habit. The prior is centred on 0 minutes and the likelihood "
        "on 6. After two trips the posterior peaks at 2, and is narrower than either. "
        "With more trips it moves towards 6.",
        trips=Slider("trips, 6 min late on average", 1, 40, 1, 2),
    )


def riders(seed: int = 1) -> tuple[Array, Array]:
    """The true habits of 80 simulated riders, and each one's average over two trips."""
    rng = np.random.default_rng(seed)
    habits = rng.normal(0, SIGMA_W, 80)
    return habits, rng.normal(habits, SIGMA, (2, 80)).mean(axis=0)


@needs_matplotlib
def league() -> None:
    figure, axes = canvas(
        "On the whole, shrunk estimates lie closer to the truth", panels=2, height=3.9
    )
    habits, averages = riders()
    estimates = {"average of two trips": averages, "a third of that average": averages / 3}
    for axis, (name, estimate) in zip(axes, estimates.items(), strict=True):
        miss = np.linalg.norm(estimate - habits) / np.sqrt(len(habits))
        axis.plot([-5, 5], [-5, 5], "--", color=GREY, label="exactly right")
        axis.vlines(habits, habits, estimate, color=BLUE, alpha=0.3, linewidth=1)
        axis.plot(habits, estimate, ".", color=BLUE, label="a rider")
        axis.set(xlabel="true habit (minutes late)", ylabel="estimate (minutes late)", ylim=(-8, 8))
        axis.set_title(f"{name}: RMSE {miss:.1f} minutes", fontsize=11)
    axes[1].legend(frameon=False, loc="upper left")
    show(
        figure,
        "Estimated against true habit for 80 riders. Plain averages scatter far above and below "
        "the diagonal. A third of each average lies in a flatter cloud, with shorter misses.",
    )


def _corner(average: float) -> Figure:
    title = "A square lets the best weight move, and a corner can hold it at 0"
    figure, axes = canvas(title, panels=2, height=3.9, bottom=0.23)
    w = np.linspace(-2, 4.5, 781)  # steps of 1/120, so that every lowest point is among them
    misfit = (w - average) ** 2
    penalties = {"Normal prior (ridge)": 2 * w**2, "Laplace prior (lasso)": 4 * abs(w)}
    top = max(8, round(1.8 * max((misfit + penalty).min() for penalty in penalties.values())))
    for axis, (name, penalty) in zip(axes, penalties.items(), strict=True):
        total = misfit + penalty
        best = total.argmin()
        axis.plot(w, misfit, ":", color=GREEN, linewidth=2, label="MSE, less its lowest value")
        axis.plot(w, penalty, "--", color=ORANGE, label="penalty")
        axis.plot(w, total, color=BLUE, linewidth=2.5, label="their sum")
        axis.plot(w[best], total[best], "o", color=INK, clip_on=False)
        axis.set(xlabel="weight w (minutes)", ylabel="loss (square minutes)", xlim=(-2, 4.5))
        axis.set(ylim=(0, top), xticks=[0, 2, 4], yticks=[0, top])
        axis.set_title(f"{name}: lowest at w = {w[best]:z.2f}", fontsize=11, y=1.0)
    figure.legend(*axes[0].get_legend_handles_labels(), frameon=False, loc="lower center", ncols=3)
    return figure


@needs_matplotlib
def corner() -> None:
    explore(
        _corner,
        "The MSE's bowl, a penalty and their sum, against one weight. With a squared penalty the "
        "sum is a smooth bowl, lowest a little above zero. With an absolute penalty the sum has a "
        "corner at zero, which is its lowest point until the data pull hard enough.",
        average=Slider("average lateness (min)", 0, 4, 0.25, 1.5),
    )


def _trade(alpha: float) -> Figure:
    title = "A penalty can remove more variance than it adds squared bias"
    figure, (left, right) = canvas(title, panels=2)
    w, plain_spread = np.linspace(-9, 12, 421), SIGMA / np.sqrt(2)
    kept = 1 / (1 + alpha)
    shrunk = _bell(w, kept * SIGMA_W, kept * plain_spread)
    left.plot(w, _bell(w, SIGMA_W, plain_spread), "--", color=GREY, label="no penalty")
    left.plot(w, shrunk, color=BLUE, linewidth=2.5, label=f"α = {alpha:g}")
    left.axvline(SIGMA_W, color=INK, linewidth=1, label="true habit")
    left.set(xlabel="estimate (minutes late)", ylabel="density (per minute)", xlim=(-5, 10))
    left.set(xticks=[-4, 0, 4, 8], ylim=(0, None))
    left.locator_params(axis="y", nbins=3)
    left.set_title("estimates from many pairs of trips", fontsize=11, y=1.0)
    left.legend(frameon=False, loc="upper right")

    alphas = np.linspace(0, 8, 81)
    squared_bias = (SIGMA_W * alphas / (1 + alphas)) ** 2
    variance = (plain_spread / (1 + alphas)) ** 2
    total = squared_bias + variance
    right.plot(alphas, squared_bias, "--", color=ORANGE, label="squared bias")
    right.plot(alphas, variance, ":", color=RED, linewidth=2, label="variance")
    right.plot(alphas, total, color=BLUE, linewidth=2.5, label="their sum")
    right.plot(alpha, np.interp(alpha, alphas, total), "o", color=INK)
    right.set(xlabel="strength of the penalty α", ylabel="square minutes")
    right.set(xticks=[0, 2, 8], yticks=[0, 1.5, 4.5])
    right.set_title("expected squared error", fontsize=11, y=1.0)
    right.legend(frameon=False, loc="upper right")
    return figure


@needs_matplotlib
def trade() -> None:
    explore(
        _trade,
        "On the left, estimates without a penalty spread widely around the true habit, and "
        "penalised ones gather narrowly below it. On the right, as alpha grows the variance falls "
        "and the squared bias rises. Their sum falls from 4.5 to 1.5 at alpha = 2, and then rises.",
        alpha=Slider("strength of the penalty α", 0, 8, 0.25, 2),
    )


def two_kinds_of_repeat(seed: int = 5) -> tuple[Array, Array]:
    """Averages of 20 trips: of 2,000 new data sets, and of 2,000 resamples of one data set."""
    rng = np.random.default_rng(seed)
    data_sets = rng.normal(SIGMA_W, SIGMA, (2000, 20))
    return data_sets.mean(axis=1), rng.choice(data_sets[0], (2000, 20)).mean(axis=1)


@needs_matplotlib
def resampling() -> None:
    figure, axes = canvas("Resamples copy the spread of new data sets, but not their centre", 2)
    names = ("2,000 new data sets", "2,000 resamples of one")
    for axis, name, averages in zip(axes, names, two_kinds_of_repeat(), strict=True):
        counts, edges = np.histogram(averages, np.linspace(-2, 5, 43))
        axis.stairs(counts, edges, fill=True, color=BLUE, alpha=0.6)
        axis.axvline(SIGMA_W, color=INK, linewidth=1, label="true habit")
        axis.set(xlabel="average of 20 trips (minutes late)", ylabel="count", ylim=(0, 270))
        axis.set_title(f"{name}: spread {averages.std():.2f} min", fontsize=11)
    axes[0].legend(frameon=False, loc="upper right")
    show(
        figure,
        "Two histograms of about the same width. Averages of new data sets are centred on the true "
        "habit. Averages of resamples are centred to one side, on their own data set's average.",
    )


def true_delay(hours: Array) -> Array:
    """The mean delay in minutes, with a morning and an evening rush."""
    return 2 + 9 * np.exp(-((hours - 9) ** 2) / 2) + 12 * np.exp(-((hours - 17) ** 2) / 3)


def bumps(hours: Array) -> Array:
    """14 features, one for each hour from 7 to 20. Each is 1 at its hour, and fades either side."""
    return np.exp(-((hours[:, None] - np.arange(7, 21)) ** 2))


def rush_hours(seed: int, n: int = 30) -> tuple[Array, Array]:
    """The features and the delays in minutes of n simulated trips."""
    rng = np.random.default_rng(seed)
    hours = rng.uniform(7, 20, n)
    return bumps(hours), rng.normal(true_delay(hours), SIGMA)


def refits(ridge_fit: Function, alpha: float, repeats: int = 100) -> Array:
    """Predictions at HOURS, with a row for each of many training sets."""
    fits = [ridge_fit(*rush_hours(seed), alpha) for seed in range(repeats)]
    return np.array([np.dot(bumps(HOURS), w) + b for w, b in fits])


@needs_matplotlib
def three_strengths(ridge_fit: Function) -> None:
    title = "A weak penalty follows the noise, and a strong one misses the pattern"
    figure, axes = canvas(title, panels=3, wspace=0.15, left=0.08)
    for axis, alpha in zip(axes, (0.0001, 0.01, 1), strict=True):
        axis.plot(HOURS, refits(ridge_fit, alpha, 15).T, color=BLUE, alpha=0.4, linewidth=1)
        axis.plot(HOURS, true_delay(HOURS), "--", color=INK, linewidth=2, label="the truth")
        axis.set(xlabel="time of day (hours)", ylim=(-9, 24), xticks=[8, 12, 16, 20])
        axis.set_title(f"15 fits with α = {alpha:g}", fontsize=11)
    axes[0].set_ylabel("delay (minutes)")
    axes[2].legend(frameon=False, loc="upper left")
    show(
        figure,
        "Fits to 15 training sets, and a true curve with two peaks. With a weak penalty the fits "
        "swing wildly. With a moderate one they follow the peaks. With a strong one they are flat.",
    )


def roadworks(seed: int = 3) -> tuple[Array, Array]:
    """A route's true level on each of 90 simulated days, and each day's trip, in minutes."""
    rng = np.random.default_rng(seed)
    levels = 25 + np.cumsum(rng.normal(0, 1, 90))
    return levels, rng.normal(levels, SIGMA)


@needs_matplotlib
def drifting(levels: Array, trips: Array, estimates: Array) -> None:
    figure, axis = canvas("A prior on the changes lets each day borrow from its neighbours")
    axis.plot(trips, ".", color=GREY, label="the day's trip")
    axis.plot(levels, "--", color=INK, linewidth=1, label="true level")
    axis.plot(estimates, color=BLUE, linewidth=2.5, label="your estimate")
    axis.set(xlabel="day", ylabel="time (minutes)")
    axis.margins(y=0.3)
    axis.legend(frameon=False, loc="upper left", ncols=3)
    show(
        figure,
        "Ninety daily trips scatter around a level that wanders. "
        "The estimate is a smooth line, which stays closer to the level than the trips do.",
    )


def houses() -> tuple[Array, Array, Array, Array]:
    """The features, the log prices, each column's name, and whether it stands for a category."""
    table = load("ames_wide")
    prices = table.pop("sale_price")
    columns = {}
    for name, values in table.items():
        if values.dtype == float:
            columns[name] = values
            continue
        for category in np.unique(values):
            columns[f"{name} = {category.strip()}"] = values == category
    is_category = np.array([values.dtype == bool for values in columns.values()])
    x = np.column_stack(list(columns.values()))
    return x, np.log(prices), np.array(list(columns)), is_category


def lasso_fit(
    lasso_weight: Function, x: Array, y: Array, alpha: float, rounds: int = 40
) -> tuple[Array, float]:
    """Fit one weight at a time to what the others leave unexplained, and go round again."""
    columns = (x - x.mean(axis=0)).T.copy()
    w, unexplained = np.zeros(len(columns)), y - y.mean()
    varying = np.flatnonzero(columns.any(axis=1))
    for _ in range(rounds):
        for j in varying:
            unexplained = unexplained + w[j] * columns[j]
            w[j] = lasso_weight(columns[j], unexplained.copy(), alpha)
            unexplained = unexplained - w[j] * columns[j]
    return w, float(np.mean(y - x @ w))


@needs_matplotlib
def two_errors(alphas: Array, training: Array, validation: Array) -> None:
    figure, axis = canvas("The training rows always ask for less penalty. New rows do not")
    best = np.argmin(validation)
    axis.plot(alphas, training, "--", color=ORANGE, linewidth=2, label="training houses")
    axis.plot(alphas, validation, color=BLUE, linewidth=2.5, label="validation houses")
    axis.plot(alphas[best], validation[best], "o", color=INK, label="your choice")
    axis.set(xlabel="strength of the penalty α", ylabel="RMSE of log price", xscale="log")
    axis.set_ylim(bottom=0)
    axis.legend(frameon=False, loc="upper left")
    show(
        figure,
        "RMSE against alpha, on a log scale. The training error only rises. "
        f"The validation error falls until alpha is {alphas[best]:.2g}, and then rises too.",
    )
