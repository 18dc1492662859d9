"""Week 9's figures, and the lab's penguins."""

from statistics import NormalDist
from typing import Any

import numpy as np

from losslab import load
from losslab.figures.canvas import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    Figure,
    Slider,
    canvas,
    explore,
    needs_matplotlib,
    show,
)

Array = np.ndarray

SOLID: dict[str, Any] = {"color": BLUE, "linestyle": "-", "linewidth": 2}
DASHED: dict[str, Any] = {"color": ORANGE, "linestyle": "--", "linewidth": 2}
SPECIES = ["Adelie", "Chinstrap", "Gentoo"]
EDGES = np.arange(10.0, 19.0)
CENTRES = EDGES[:-1] + 0.5
RADIUS = "mean radius (image units)"


def _s_curve(a: Any) -> Array:
    """The sigmoid, in a form that does not spell out the exercise's answer."""
    return (1 + np.tanh(a / 2)) / 2


def binned_lumps() -> tuple[Array, Array]:
    """The numbers of malignant and of benign lumps in each bin of radius."""
    cancer = load("breast_cancer")
    radius, is_malignant = cancer["radius_mean"], cancer["malignant"] == 1
    malignant, _ = np.histogram(radius[is_malignant], EDGES)
    benign, _ = np.histogram(radius[~is_malignant], EDGES)
    return malignant, benign


@needs_matplotlib
def shares_to_log_odds() -> None:
    figure, axes = canvas(
        "The shares bend and the odds shoot up, but the log-odds lie near a line", 3, left=0.07
    )
    malignant, benign = binned_lumps()
    odds = malignant / benign
    panels = [
        ("Share: from 0 to 1", "malignant / all", malignant / (malignant + benign)),
        ("Odds: from 0 upwards", "malignant / benign", odds),
        ("Log-odds: any number", "log(malignant / benign)", np.log(odds)),
    ]
    for axis, (title, label, heights) in zip(axes, panels, strict=True):
        axis.plot(CENTRES, heights, "o", color=INK)
        axis.set(title=title, xlabel=RADIUS, ylabel=label, xticks=EDGES[::2])
    axes[0].set(ylim=(0, 1))
    line = np.polyfit(CENTRES, np.log(odds), 1)
    axes[2].plot(EDGES, np.polyval(line, EDGES), zorder=0, **SOLID)
    show(
        figure,
        "Three panels with a point for each of eight bins of radius, from 10 to 18. "
        "The share of malignant lumps climbs in an S from 0.03 to 0.96. The odds stay near 0 "
        "and then shoot up to 25. The log-odds run from -3.6 to 3.2, near a straight line.",
    )


def draw_sigmoid_curve(w: float, middle: float, shares: Array) -> Figure:
    figure, axis = canvas("A line in the log-odds is an S-shaped curve in the probability")
    radius = np.linspace(7, 23, 161)
    line = f"sigmoid({w:.1f} x − {w * middle:.1f})"
    axis.plot(radius, _s_curve(w * (radius - middle)), label=line, **SOLID)
    axis.plot(CENTRES, shares, "o", color=INK, label="share in a bin")
    axis.set(xlabel=f"x, the {RADIUS}", ylabel="probability of cancer", ylim=(-0.03, 1.03))
    axis.set(xticks=[8, 12, 16, 20], yticks=[0, 0.5, 1])
    axis.legend(frameon=False, loc="lower right" if middle < 13 else "upper left")
    return figure


@needs_matplotlib
def sigmoid_curve() -> None:
    malignant, benign = binned_lumps()
    shares = malignant / (malignant + benign)
    explore(
        lambda w, middle: draw_sigmoid_curve(w, middle, shares),
        "An S-shaped curve passes near the binned shares. It is flat near 0 for small nuclei, "
        "steepest where it crosses one half, at a radius near 15, and flat near 1 for large ones.",
        w=Slider("weight w", 0.1, 3.0, 0.1, 1.0),
        middle=Slider("radius where a = 0", 11.0, 19.0, 0.1, 14.8),
    )


@needs_matplotlib
def confident_mistakes() -> None:
    figure, (left, right) = canvas(
        "On a confident mistake, cross-entropy keeps pushing and the squared error gives up", 2
    )
    a = np.linspace(-6, 6, 241)
    losses = [
        ("cross-entropy", -np.log(_s_curve(a)), SOLID),
        ("squared error of the probability", (1 - _s_curve(a)) ** 2, DASHED),
    ]
    for name, loss, look in losses:
        left.plot(a, loss, label=name, **look)
        right.plot(a, np.gradient(loss, a), **look)
    across = "logit a when y = 1 (left: sure and wrong)"
    left.set(title="The loss", xlabel=across, ylabel="loss (nats, or squared probability)")
    right.set(title="Its slope", xlabel=across, ylabel="loss per unit of logit")
    left.legend(frameon=False)
    show(
        figure,
        "Two losses and their slopes against the logit, when the label is 1. On the left, "
        "where the model is sure and wrong, cross-entropy climbs in a straight line with a slope "
        "of -1, while the squared error levels off at 1 and its slope returns to 0.",
    )


def draw_softmax_bars(first: float, shift: float) -> Figure:
    figure, (left, right) = canvas(
        "Shifting all the logits leaves the probabilities alone", 2, top=0.87
    )
    logits, places = np.array([first, 1.0, 0.0]), np.arange(3)
    sets = [(logits, BLUE, -0.17), (logits + shift, ORANGE, 0.17)]
    for heights, colour, offset in sets:
        positive = np.exp(heights)
        left.plot(places + offset, heights, "o", color=colour)
        left.vlines(places + offset, 0, heights, color=colour, linewidth=2)
        for place, height in zip(places + offset, heights, strict=True):
            left.text(place, max(height, 0) + 0.5, f"{height:g}", ha="center")
        shares = positive / positive.sum()
        right.vlines(places + offset, 0, shares, color=colour, linewidth=24)
        for place, share in zip(places + offset, shares, strict=True):
            right.text(place, share + 0.02, f"{share:.2f}", ha="center", fontsize=9)
    left.axhline(0, color=GREY, linewidth=1, zorder=0)
    left.set(ylabel="logit a", ylim=(-4.5, 9.5), yticks=[-4, 0, 4, 8])
    right.set(ylabel="probability", ylim=(0, 1.03), yticks=[0, 0.5, 1])
    for axis in (left, right):
        axis.set_xticks(places, SPECIES)
        axis.set_xlim(-0.6, 2.6)
    right.text(2.6, 0.92, "as they are", color=BLUE, ha="right", fontweight="bold")
    right.text(2.6, 0.83, f"shifted by {shift:g}", color=ORANGE, ha="right", fontweight="bold")
    return figure


@needs_matplotlib
def softmax_bars() -> None:
    explore(
        draw_softmax_bars,
        "On the left, logits of 2, 1 and 0 for three species, beside the same logits raised by 3. "
        "On the right, both sets give the same probabilities: 0.67, 0.24 and 0.09.",
        first=Slider("Adelie's logit", -2.0, 4.0, 0.5, 2.0),
        shift=Slider("added to every logit", -2.0, 4.0, 0.5, 3.0),
    )


def _mean_cost(p: float, p_hat: Any) -> Array:
    return -p * np.log(p_hat) - (1 - p) * np.log(1 - p_hat)


def draw_entropy_floor(p: float, p_hat: float) -> Figure:
    figure, axis = canvas("The mean cost is the entropy, plus a gap that closes at the truth")
    stated = np.linspace(0.01, 0.99, 197)
    floor, cost = float(_mean_cost(p, p)), float(_mean_cost(p, p_hat))
    axis.plot(stated, _mean_cost(p, stated), label="cross-entropy", **SOLID)
    axis.plot(p_hat, cost, "s", color=BLUE, label=f"its value at {p_hat:.2f}: {cost:.2f}")
    gap = f"KL divergence: {cost - floor:.2f}"
    axis.vlines(p_hat, floor, cost, color=ORANGE, linewidth=5, label=gap, zorder=1)
    axis.axhline(floor, color=GREY, linestyle="--", label=f"entropy: {floor:.2f}")
    axis.plot(p, floor, "o", color=INK)
    axis.set(
        xlabel=f"probability that the model gives to class 1 (the black dot is the truth, {p:.2f})",
        ylabel="mean cost (nats)",
    )
    axis.set(xlim=(0, 1), ylim=(0, 3), xticks=[0, 0.5, 1], yticks=[0, 1, 2, 3])
    axis.legend(frameon=False, loc="upper center")
    return figure


@needs_matplotlib
def entropy_floor() -> None:
    explore(
        draw_entropy_floor,
        "The mean cost against the stated probability is a valley that touches a level line, "
        "the entropy of 0.61 nats, at the true probability of 0.7. At a stated 0.2 the cost "
        "is 1.19, and the gap of 0.58 above the line is the KL divergence.",
        p=Slider("true probability", 0.05, 0.95, 0.05, 0.7),
        p_hat=Slider("the model's probability", 0.05, 0.95, 0.05, 0.2),
    )


def draw_promises(boldness: float) -> Figure:
    if boldness > 1:
        title = "A model that is too sure lies flatter than the diagonal"
    elif boldness < 1:
        title = "A model that is too timid crosses the diagonal steeply"
    else:
        title = "A calibrated model lies on the diagonal"
    figure, axis = canvas(title)
    promised = np.linspace(0.05, 0.95, 10)
    true_logits = np.log(promised / (1 - promised)) / boldness
    axis.plot([0, 1], [0, 1], color=GREY, linestyle="--", label="calibrated")
    name = f"logits {boldness:g} times the true ones"
    axis.plot(promised, _s_curve(true_logits), marker="o", clip_on=False, label=name, **SOLID)
    axis.set(xlabel="mean predicted probability in the bin", ylabel="share with label 1")
    axis.set(xlim=(0, 1), ylim=(0, 1), xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
    axis.legend(frameon=False, loc="upper left")
    return figure


@needs_matplotlib
def promises() -> None:
    explore(
        draw_promises,
        "A reliability diagram for a made-up model whose logits are three times too large. "
        "Its points are flatter than the diagonal: a promise of 0.05 comes true 27% of the time, "
        "and one of 0.95 only 73% of the time.",
        boldness=Slider("factor on the logits", 0.25, 4.0, 0.25, 3.0),
    )


def draw_threshold(cut: float) -> Figure:
    figure, axis = canvas("Missed cases lie left of the threshold, and false alarms right of it")
    scores = np.linspace(-6, 6, 241)
    healthy, ill = NormalDist(-1.5, 1.3), NormalDist(1.5, 1.3)
    specificity = f"healthy: specificity {healthy.cdf(cut):.0%}"
    sensitivity = f"ill: sensitivity {1 - ill.cdf(cut):.0%}"
    groups = [
        (healthy, scores >= cut, "false alarms", specificity, SOLID),
        (ill, scores <= cut, "missed cases", sensitivity, DASHED),
    ]
    for group, wrong, error, label, look in groups:
        heights = [group.pdf(score) for score in scores]
        axis.plot(scores, heights, label=label, **look)
        axis.fill_between(
            scores, heights, where=wrong, color=look["color"], alpha=0.3, linewidth=0, label=error
        )
    axis.vlines(cut, 0, 0.33, color=INK)
    axis.set(
        xlabel="score (flagged to the right of the line)",
        ylabel="density (per unit of score)",
    )
    axis.set(ylim=(0, 0.44), xticks=[-4, 0, 4], yticks=[0, 0.2, 0.4])
    axis.legend(frameon=False, ncols=2, loc="upper center")
    return figure


@needs_matplotlib
def threshold() -> None:
    explore(
        draw_threshold,
        "Two overlapping bells of scores, for healthy and for ill cases, cut by a threshold. "
        "At 0, specificity and sensitivity are both 88%. "
        "Moving the threshold right raises the first and lowers the second.",
        cut=Slider("threshold", -4.0, 4.0, 0.1, 0.0),
    )


@needs_matplotlib
def your_diagram(clipped: tuple[Array, Array], logistic: tuple[Array, Array]) -> None:
    figure, axis = canvas("The clipped line is too timid: it lies steeper than the diagonal")
    axis.plot([0, 1], [0, 1], color=GREY, linestyle=":", label="calibrated")
    axis.plot(*clipped, marker="o", label="clipped line", **DASHED)
    axis.plot(*logistic, marker="o", label="logistic", **SOLID)
    axis.set(xlabel="mean predicted probability in the bin", ylabel="share that are malignant")
    axis.legend(frameon=False, loc="upper left")
    show(
        figure,
        "A reliability diagram of the held-out lumps. The clipped line's points lie below the "
        "diagonal for low predictions and above it for high ones. The logistic model's lie nearer.",
    )


def penguins() -> tuple[Array, Array]:
    """Each bird's flipper length (mm) and body mass (g), and the number of its species."""
    table = load("penguins")
    species = np.array([SPECIES.index(name) for name in table["species"]])
    return np.column_stack([table["flipper_length_mm"], table["body_mass_g"]]), species


@needs_matplotlib
def three_species(birds: Array, species: Array) -> None:
    figure, axis = canvas("Gentoos mostly stand apart, while Adelies and Chinstraps overlap")
    for k, (colour, marker) in enumerate(zip((BLUE, ORANGE, GREEN), "o^s", strict=True)):
        flipper, mass = birds[species == k].T
        axis.plot(flipper, mass, marker, color=colour, markersize=5, alpha=0.85, label=SPECIES[k])
    axis.set(xlabel="flipper length (mm)", ylabel="body mass (g)")
    axis.legend(frameon=False, loc="upper left")
    show(
        figure,
        "Body mass against flipper length for the training birds. Gentoos are heavy, with long "
        "flippers. Adelies and Chinstraps share a second cloud, Chinstraps more to its right.",
    )


def small_network(seed: int) -> dict[str, Array]:
    """Starting weights for two inputs, eight hidden units and two outputs."""
    rng = np.random.default_rng(seed)
    return {
        "w1": rng.normal(0, 0.7, (2, 8)),
        "b1": rng.normal(0, 1, 8),
        "w2": rng.normal(0, 0.05, (8, 2)),
        "b2": np.zeros(2),
    }


def colony() -> tuple[Array, Array]:
    """The row numbers of the other colony's checked birds, and of its new ones."""
    rows = np.array(COLONY.split(), dtype=int)
    return rows[:40], rows[40:]


# Rows of the penguins: 40 checked birds, and then 40 new ones.
COLONY = """
286 64 338 262 280 133 320 284 158 283 307 209 296 263 314 208 76 106 331 337 317 310 292 211
293 256 329 233 40 290 316 325 232 277 217 82 313 7 281 335 266 212 80 298 2 301 322 326 278 323
191 305 328 319 16 250 340 154 334 289 304 202 49 200 251 287 311 221 295 332 302 299 37 341 29
308 179 167 275 274
"""
