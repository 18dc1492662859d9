"""Week 1's figures, and the two ready-made models that its lab evaluates.

Students can read this file, so it spells out no exercise's answer. A figure that needs one takes
the student's function, a roundabout way, or numbers that were worked out beforehand.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from losslab.datasets import load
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
AREA, PRICE = "living area (square feet)", "price (thousand dollars)"
ROWS_AT_ONCE = 32  # a small table of distances is worked through much faster than a large one

# For each number of neighbours in `memorising`:
# the average miss on training and on held-out houses.
MISSES = {
    1: (0.0, 60.6),
    4: (40.2, 46.6),
    7: (41.5, 44.1),
    10: (42.4, 44.1),
    13: (43.2, 45.1),
    16: (44.5, 45.3),
    19: (45.4, 46.5),
    22: (44.5, 47.2),
    25: (45.9, 50.7),
    28: (48.0, 53.3),
    31: (49.0, 54.7),
    34: (52.2, 57.8),
    37: (54.1, 60.2),
    40: (60.9, 65.6),
}


def nearest_neighbours(x_train: Array, y_train: Array, x_new: Array, n_near: int = 10) -> Array:
    """For each row of x_new, the average y of the n_near nearest training rows.

    Rows tied for last place all count.
    """
    predictions = []
    for start in range(0, len(x_new), ROWS_AT_ONCE):
        rows = x_new[start : start + ROWS_AT_ONCE]
        distance = np.zeros((len(rows), len(x_train)))
        for new, known in zip(rows.T, x_train.T, strict=True):
            distance += np.square(np.subtract.outer(new, known))
        # The margin keeps rounding, which differs between machines, from breaking a tie.
        furthest = np.partition(distance, n_near - 1, axis=1)[:, [n_near - 1]]
        near = distance <= furthest * (1 + 1e-9)
        predictions.extend(near @ y_train / near.sum(axis=1))
    return np.array(predictions)


def typical_price(x_train: Array, y_train: Array, x_new: Array) -> Array:
    """A baseline that ignores the features: the median training y, for every row of x_new."""
    return np.full(len(x_new), np.median(y_train))


@needs_matplotlib
def falling() -> None:
    heights = np.linspace(0, 40, 161)
    rng = np.random.default_rng(1)
    places, noise = np.linspace(0.04, 1, 25), rng.normal(0, 0.04, 25)

    def fall_time(height: Array) -> Array:
        return np.sqrt(2 * height / 9.81)

    def draw(highest: float) -> Figure:
        tried = highest * places
        timed = fall_time(tried) + noise
        figure, axis = canvas("The learned rule is good only where it has had experience")
        axis.axvspan(0, highest, color=GREY, alpha=0.12, linewidth=0)
        axis.text(0.5, 3, "heights\ntried", va="top", color=INK)
        axis.plot(
            heights, fall_time(heights), "--", color=INK, label="mechanistic: the law of free fall"
        )
        learned = nearest_neighbours(tried[:, None], timed, heights[:, None], 3)
        axis.plot(
            heights, learned, color=BLUE, linewidth=2, label="learned: the 3 most similar drops"
        )
        axis.plot(tried, timed, "o", color=ORANGE, markersize=4, label="timed drops (simulated)")
        axis.set(xlabel="height (m)", ylabel="time to fall (s)", xlim=(0, 40), ylim=(0, 3.1))
        axis.legend(loc="lower right", frameon=False)
        return figure

    explore(
        draw,
        "Time to fall against height. "
        "Among the heights that were tried, the learned rule follows the law of free fall. "
        "Above the highest drop it stays flat, while the true time keeps rising.",
        highest=Slider("highest drop tried (m)", 5, 40, 5, 15),
    )


@needs_matplotlib
def representation() -> None:
    rng = np.random.default_rng(2)
    figure, (raw, polar) = canvas(
        "The same homes in two representations: only one has a straight boundary", 2
    )
    for low, high, style, colour, label in (
        (0.2, 1.8, "o", BLUE, "signal"),
        (2.2, 3.5, "x", RED, "no signal"),
    ):
        distance, bearing = rng.uniform(low, high, 50), rng.uniform(0, 360, 50)
        angle = np.radians(bearing)
        raw.plot(
            distance * np.sin(angle), distance * np.cos(angle), style, color=colour, markersize=4
        )
        polar.plot(distance, bearing, style, color=colour, markersize=4, label=label)
    raw.set(
        title="as recorded",
        xlabel="east of the mast (km)",
        ylabel="north of the mast (km)",
        aspect="equal",
    )
    polar.axvline(2, color=INK, linestyle="--")
    polar.set(
        title="re-expressed",
        xlabel="distance from the mast (km)",
        ylabel="bearing (degrees)",
        xlim=(0, 5.5),
    )
    polar.legend(loc="center right", handletextpad=0)
    show(
        figure,
        "Simulated homes around a radio mast. "
        "By east and north, those without a signal form a ring around those with one. "
        "By distance and bearing, a straight line at 2 km separates them.",
    )


def _grid_of_numbers(axis: Any, numbers: Array, brightest: int) -> None:
    axis.imshow(numbers, cmap="gray", vmin=0, vmax=brightest)
    for (row, column), number in np.ndenumerate(numbers):
        colour = INK if number > brightest / 2 else "white"
        axis.text(column, row, number, ha="center", va="center", color=colour, fontsize=9)
    axis.set(xticks=[], yticks=[])


@needs_matplotlib
def as_numbers() -> None:
    figure, (image, text, stream) = canvas(
        "An image, a sentence and a stream each become a row of numbers",
        3,
        height=3.3,
        left=0.02,
        wspace=0.55,
    )
    rows = ["000000", "189992", "000171", "001830", "006600", "009200"]
    _grid_of_numbers(image, np.array([list(row) for row in rows], dtype=int), 9)
    image.set(title="image: pixel values", xlabel="row by row: 0 0 0 0 0 0 1 8 9 …")

    words = ["bites", "dog", "man", "walks"]
    sentences = ["dog bites man", "man bites dog", "man walks dog", "dog bites dog"]
    for row, sentence in enumerate(sentences):
        for column, word in enumerate(words):
            count = sentence.split().count(word)
            text.text(column, row, count, ha="center", va="center", color=INK)
    text.axhspan(-0.45, 1.45, color=ORANGE, alpha=0.25, linewidth=0)
    text.set_xticks(range(4), words, fontsize=9)
    text.set_yticks(range(4), sentences, fontsize=9)
    text.set(xlim=(-0.5, 3.5), ylim=(3.5, -0.5), title="text: word counts", xlabel="word")

    seconds = np.arange(0, 8, 0.02)
    steps = 3 * np.sin(4 * np.pi * seconds) * (seconds >= 4)
    readings = steps + np.random.default_rng(0).normal(0, 0.2, len(seconds))
    stream.plot(seconds, readings, color=BLUE, linewidth=0.8)
    for number, window in enumerate(readings.reshape(4, -1)):
        stream.axvline(2 * number + 2, color=GREY, linestyle=":")
        stream.text(2 * number + 1, 4.3, f"{np.ptp(window):.1f}", ha="center", color=INK)
    for middle, activity in [(2, "standing"), (6, "walking")]:
        stream.text(middle, -4.6, activity, ha="center", fontsize=9, backgroundcolor="white")
    stream.set(xlim=(0, 8), ylim=(-5.5, 5.5), title="stream: window ranges")
    stream.set(xlabel="time (s)", ylabel="acceleration (m/s²)")
    show(
        figure,
        "Three made-up examples. A picture of a 7 is a grid of 36 brightnesses. "
        "Four sentences are rows of word counts, and 'dog bites man' has the same row as "
        "'man bites dog'. A phone's acceleration is cut into windows of two seconds, "
        "whose range is small while its owner stands and large while she walks.",
    )


@needs_matplotlib
def sampling() -> None:
    ames = load("ames")
    price = ames["price_usd"] / 1000
    pools = (
        (price, "o", BLUE, "drawn from all sales"),
        (price[ames["year_built"] >= 1990], "^", ORANGE, "drawn from houses built since 1990"),
    )

    places = np.concatenate([np.arange(30), np.arange(40, 70)])  # two groups of 30, with a gap

    def draw(size: int) -> Figure:
        rng = np.random.default_rng(3)
        figure, axis = canvas("Larger samples agree with each other, even when they are all wrong")
        # The small surveys are drawn first, so that the slider leaves them where they are.
        small_surveys = [rng.choice(pool, (30, 10)).mean(axis=1) for pool, *_ in pools]
        for small, (pool, style, colour, label) in zip(small_surveys, pools, strict=True):
            chosen = rng.choice(pool, (30, size)).mean(axis=1)
            averages = np.concatenate([small, chosen])
            axis.plot(places, averages, style, color=colour, markersize=4, label=label)
        axis.axhline(price.mean(), color=INK, linestyle="--", label="all 2,930 sales")
        axis.set(ylabel=f"average {PRICE}", ylim=(100, 380))
        axis.set_xticks(
            [15, 55], ["30 surveys of 10 sales each", f"30 surveys of {size} sales each"]
        )
        axis.legend(
            loc="upper center",
            ncols=3,
            frameon=False,
            fontsize=9,
            columnspacing=1,
            handletextpad=0.3,
        )
        return figure

    explore(
        draw,
        "Average prices from repeated surveys. "
        "Surveys of all sales scatter around the true average and close in on it as they grow. "
        "Surveys of newer houses close in on a value that is much too high.",
        size=Slider("sales in each survey", 10, 500, 10, 200),
    )


def with_wrong_labels(classes: Array, share: float, n_classes: int, seed: int) -> Array:
    """A copy in which each entry has the chance `share` of turning into some other class."""
    rng = np.random.default_rng(seed)
    other = (classes + rng.integers(1, n_classes, len(classes))) % n_classes
    return np.where(rng.random(len(classes)) < share, other, classes)


@needs_matplotlib
def wrong_labels() -> None:
    truth = np.arange(20_000) % 2
    true_rates = np.arange(0, 45, 5)
    models = np.array([with_wrong_labels(truth, rate / 100, 2, seed=1) for rate in true_rates])

    def draw(wrong: int) -> Figure:
        labels = with_wrong_labels(truth, wrong / 100, 2, seed=2)
        marked_wrong = 100 * (models != labels).mean(axis=1)
        figure, axis = canvas("Wrong labels make good models look worse, and more alike")
        axis.plot(true_rates, marked_wrong, "o-", color=BLUE, label=f"{wrong}% of labels wrong")
        axis.plot(true_rates, true_rates, "--", color=INK, label="every label right")
        axis.set(xlabel="true error rate (%)", ylabel="measured error rate (%)", ylim=(-2, 55))
        axis.legend(loc="lower right", frameon=False)
        return figure

    explore(
        draw,
        "Measured against true error rate, for nine simulated models. With 20% of the labels "
        "wrong, a perfect model is measured at 20%, and the line rises less steeply than it "
        "does with right labels. With half of them wrong it is flat.",
        wrong=Slider("wrong labels (%)", 0, 50, 5, 20),
    )


def small_town() -> tuple[Array, Array, Array, Array]:
    """Areas and prices, in thousands of dollars, of 40 training houses and of 200 others."""
    ames = load("ames")
    area, price = ames["living_area_sqft"], ames["price_usd"] / 1000
    train, other = np.arange(8, len(area), 72)[:40], np.arange(1, len(area), 12)[:200]
    return area[train], price[train], area[other], price[other]


@needs_matplotlib
def memorising() -> None:
    area, price, other_area, other_price = small_town()
    grid = np.linspace(500, 3600, 400)
    seen, unseen = np.transpose(list(MISSES.values()))

    def draw(n_near: int) -> Figure:
        figure, (fit, score) = canvas(
            "The best score on the training houses is not the best on new ones", 2
        )
        fit.plot(other_area, other_price, "+", color=ORANGE, markersize=4, label="held out")
        fit.plot(area, price, "o", color=BLUE, markersize=4, label="training")
        fit.plot(
            grid,
            nearest_neighbours(area[:, None], price, grid[:, None], n_near),
            color=INK,
            linewidth=1.2,
            label="prediction",
        )
        fit.set(
            title=f"neighbours averaged: {n_near}",
            xlabel=AREA,
            ylabel=PRICE,
            xlim=(500, 3600),
            ylim=(0, 600),
        )
        fit.set(xticks=(1000, 2000, 3000), yticks=(0, 300, 600))
        fit.legend(loc="upper left", frameon=False, borderaxespad=0)
        score.plot(list(MISSES), unseen, "+--", color=ORANGE)
        score.plot(list(MISSES), seen, "o-", color=BLUE, markersize=4)
        score.axvline(n_near, color=GREY)
        score.set(
            xlabel="number of neighbours",
            ylabel="average miss (thousand dollars)",
            xticks=(1, 10, 20, 30, 40),
            yticks=(0, 30, 60),
        )
        score.set_title(f"misses new houses by {MISSES[n_near][1]:.0f},000 dollars")
        score.text(12, 52, "held out", color=INK)
        score.text(12, 34, "training", color=INK)
        return figure

    explore(
        draw,
        "Price against area with the nearest-neighbour prediction, beside its average "
        "miss for each number of neighbours. "
        "With one, the training miss is zero and the held-out miss is large. "
        "The held-out miss is lowest for a moderate number.",
        n_near=Slider("number of neighbours", 1, 40, 3, 1),
    )


@needs_matplotlib
def path() -> None:
    steps = {
        "question": "fix T, P\nand S",
        "data": "gather\nE",
        "split": "lock test\nrows away",
        "preprocessing": "training\nrows only",
        "fit": "training\nrows only",
        "evaluation": "open the\ntest rows",
        "claim": "report P\nwithin S",
    }
    figure, axis = canvas(
        "The split comes before anything is learned", height=1.9, left=0.01, right=0.99, bottom=0
    )
    places = [0, 0.92, 1.7, 2.84, 3.9, 4.85, 6]
    for place, (step, note) in zip(places, steps.items(), strict=True):
        box = {
            "boxstyle": "round,pad=0.4",
            "facecolor": "white",
            "edgecolor": BLUE if step in ("preprocessing", "fit") else GREY,
        }
        axis.text(place, 0.7, step, ha="center", va="center", bbox=box, fontsize=9.5)
        axis.text(place, 0.42, note, ha="center", va="top", fontsize=9, color=INK)
    axis.plot([0, 6], [0.7, 0.7], color=GREY)
    arrowheads = [0.53, 1.31, 2.13, 3.56, 4.24, 5.52]
    axis.plot(arrowheads, np.full(6, 0.7), ">", color=GREY, markersize=5)
    axis.set(xlim=(-0.5, 6.5), ylim=(0, 1))
    axis.set_axis_off()
    show(
        figure,
        "Seven steps in order: question, data, split, preprocessing, fit, evaluation, claim. "
        "Preprocessing and fitting learn from training rows only, "
        "and the test rows are opened at evaluation.",
    )


@needs_matplotlib
def split_rows(split: Callable[[int, int], Any]) -> None:
    figure, axis = canvas("Each seed should hold out a different scattering of rows", height=2.7)
    for seed in range(4):
        train, test = split(50, seed)
        axis.plot(train, np.full(len(train), seed), ".", color=BLUE)
        axis.plot(test, np.full(len(test), seed), "s", color=ORANGE)
    axis.set(xlabel="row number", ylabel="seed", yticks=range(4), ylim=(-0.5, 4.3))
    axis.legend(["train", "test"], loc="upper right", ncols=2, frameon=False, borderaxespad=0)
    show(
        figure,
        "Your splits of 50 rows for four seeds, "
        "with training rows as dots and test rows as squares.",
    )


@needs_matplotlib
def fifth_column(without: float, in_the_test: float, before_the_sale: float) -> None:
    """One bar for each held-out MAE, given in dollars."""
    results = {
        "four house features": without,
        "with the column, in the test": in_the_test,
        "with the column, before the sale": before_the_sale,
    }
    title = "A test score is only as honest as its features"
    figure, axis = canvas(title, height=1.2 + 0.4 * len(results), left=0.4)
    bars = axis.barh(list(results), np.array(list(results.values())) / 1000, color=BLUE, height=0.6)
    axis.bar_label(bars, fmt="%.0f", padding=3)
    axis.set_yticks(range(len(results)), list(results))
    axis.invert_yaxis()
    axis.margins(x=0.1)
    axis.set_xlabel("held-out MAE (thousand dollars)")
    listed = "; ".join(f"{name}: {value / 1000:.0f}" for name, value in results.items())
    show(figure, f"Held-out MAE in thousands of dollars. {listed}.")
