"""Week 6's figures, and the loops and slips that the lesson runs on your functions."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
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
Network = dict[str, Array]
Function = Callable[..., Any]
STYLES = [(BLUE, "-", "o"), (RED, "--", "s"), (GREEN, ":", "^")]
CRASH = {"xlabel": "time after impact (ms)", "ylabel": "acceleration (g)"}


def _legend(axis: Any, place: str) -> None:
    axis.legend(loc=place, frameon=False, fontsize=9)


def _draw_bends(count: int) -> Figure:
    time, acceleration = load("motorcycle").values()
    corners = np.linspace(time.min(), time.max(), count + 2)
    tents = np.column_stack([np.interp(time, corners, peak) for peak in np.eye(len(corners))])
    heights = np.linalg.lstsq(tents, acceleration, rcond=None)[0]
    figure, axis = canvas("A line with enough bends can follow the crash")
    axis.plot(time, acceleration, ".", color=GREY, label="readings")
    axis.plot(
        corners,
        heights,
        "-D",
        color=BLUE,
        markevery=slice(1, -1),
        label="best line with these bends",
    )
    axis.set(ylim=(-160, 90), **CRASH)
    _legend(axis, "lower right")
    return figure


@needs_matplotlib
def bends() -> None:
    explore(
        _draw_bends,
        "133 readings of acceleration against time: "
        "flat and quiet until 14 ms, a dip to about -120 g at 21 ms, then a noisy rebound. "
        "A line with evenly spaced bends follows them better as bends are added.",
        count=Slider("number of bends", 0, 14, 1, 8),
    )


@needs_matplotlib
def two_passes() -> None:
    figure, axis = canvas(
        "Values flow forward, and the gradients of both outputs flow back", height=3.2, left=0.02
    )
    boxes = {
        "x = 2": (0, 0),
        "a = 1": (2, 0),
        "h = 1": (4, 0),
        "μ = 1": (6.2, 1),
        "s = 0": (6.2, -1),
        "loss = 2": (8.4, 0),
    }
    places = list(boxes.values())
    for text, place in boxes.items():
        axis.text(
            *place,
            text,
            ha="center",
            va="center",
            bbox={"boxstyle": "round", "fc": "white", "ec": BLUE},
        )
    arrow = {"arrowstyle": "->", "color": BLUE, "shrinkA": 28, "shrinkB": 30}
    for start, end in [(0, 1), (1, 2), (2, 3), (2, 4), (3, 5), (4, 5)]:
        axis.annotate("", places[end], places[start], arrowprops=arrow)
    operations = {
        (1, 0.3): "× 1, then − 1",
        (3, 0.3): "ReLU",
        (4.9, 0.7): "× 1",
        (4.55, -0.95): "× 0.5, then − 0.5",
        (8.4, 0.4): "y = 3",
    }
    for spot, text in operations.items():
        axis.text(*spot, text, ha="center", color=BLUE, fontsize=9)
    derivatives = {"a = 1": "−2.75", "h = 1": "−2.75", "μ = 1": "−2", "s = 0": "−1.5"}
    for box, text in derivatives.items():
        across, up = boxes[box]
        axis.text(across, up - 0.47, f"← {text}", ha="center", color=RED, fontweight="bold")
    axis.text(
        -0.5, -1.6, "← the loss's derivative with respect to the value above", color=RED, fontsize=9
    )
    axis.set(xlim=(-0.6, 9.1), ylim=(-1.6, 1.3))
    axis.set_axis_off()
    show(
        figure,
        "A network with one unit. "
        "The input 2 gives a = 1, h = 1, a mean of 1 and a log-variance of 0. Going back, the "
        "derivatives -2 at the mean and -1.5 at the log-variance combine into -2.75 at h and at a.",
    )


def _draw_ramps(bend: float, weight: float) -> Figure:
    figure, (left, right) = canvas("Each hidden unit puts one bend into the output", panels=2)
    x = np.linspace(-2, 2, 81)
    bends, weights = [-1.2, bend, 1.2], [1.0, weight, 2.0]
    total = np.zeros_like(x)
    for j, (colour, line, marker) in enumerate(STYLES):
        ramp = weights[j] * np.interp(x, [bends[j], bends[j] + 4], [0, 4])
        at_bend = [np.abs(x - bends[j]).argmin()]
        left.plot(x, ramp, line + marker, markevery=at_bend, color=colour, label=f"unit {j + 1}")
        total += ramp
    right.plot(x, total, color=INK)
    for place, (colour, _, marker) in zip(bends, STYLES, strict=True):
        right.plot(place, np.interp(place, x, total), marker, color=colour)
    reach = 0.5 + max(4, abs(weight) * (2 - bend), np.abs(total).max())
    frame = {"xlabel": "input x (no units)", "xticks": [-2, 0, 2], "yticks": [-4, 0, 4]}
    frame |= {"ylim": (-reach, reach)}
    left.set(title="three weighted ramps", ylabel="contribution (no units)", **frame)
    right.set(title="their sum", ylabel="output (no units)", **frame)
    _legend(left, "upper left")
    return figure


@needs_matplotlib
def ramps() -> None:
    explore(
        _draw_ramps,
        "Left: three ramps, each flat up to its own bend. Two rise and one falls. "
        "Right: their sum, which is flat, rises, falls and rises, with a corner at each bend.",
        bend=Slider("unit 2's bend", -1.0, 1.0, 0.1, 0.0),
        weight=Slider("unit 2's weight", -3.0, 1.0, 0.25, -2.0),
    )


@needs_matplotlib
def nudge_sizes() -> None:
    figure, axis = canvas("A nudge can be too small as well as too large")
    nudges = np.geomspace(1e-14, 1e-1, 53)
    around = np.exp(1 + np.outer([-1, 0, 1], nudges))
    slopes = np.diff(around, axis=0) / nudges
    measured = {"to both sides": slopes.mean(axis=0), "to one side": slopes[1]}
    for (name, slope), (colour, line, _) in zip(measured.items(), STYLES, strict=False):
        error = abs(slope / np.e - 1)
        axis.plot(np.log10(nudges), np.log10(error), line, color=colour, label=name)
    powers = range(-14, 0, 2)
    axis.set_xticks(powers, [f"1e{power}" for power in powers])
    axis.set_yticks(powers[1:], [f"1e{power}" for power in powers[1:]])
    axis.set(xlabel="size of the nudge Δ (no units)", ylabel="relative error of the slope")
    axis.text(-12, -1.7, "rounding takes over", color=INK)
    axis.text(-2.9, -9, "curvature\ntakes over", color=INK)
    _legend(axis, "lower left")
    show(
        figure,
        "The error in a measured slope against the size of the nudge, on log scales. Both curves "
        "are V-shaped. Nudging to both sides is best near 1e-5, where it is right to ten digits.",
    )


def _draw_batches(slopes: Array, size: int) -> Figure:
    figure, axis = canvas("A batch's gradient is noisy, and centred on the gradient of all rows")
    rng, edges = np.random.default_rng(0), np.linspace(-3, 1, 41)
    for rows, colour, filled in [(10, GREY, True), (size, BLUE, False)]:
        means = [rng.choice(slopes, rows, replace=False).mean() for _ in range(500)]
        shares = np.histogram(means, edges)[0] / 5
        axis.stairs(shares, edges, color=colour, fill=filled, lw=2, label=f"batches of {rows}")
    axis.patches[0].set(alpha=0.4, linewidth=0)
    axis.axvline(slopes.mean(), color=INK, linestyle="--", label="all 1,030 rows")
    axis.set(xlabel="gradient for one weight (standardised units)", ylabel="share of batches (%)")
    _legend(axis, "upper right")
    return figure


@needs_matplotlib
def batches() -> None:
    standardised = [(column - column.mean()) / column.std() for column in load("concrete").values()]
    cement, strength = standardised[0], standardised[-1]
    slopes = -2 * cement * strength
    explore(
        lambda size: _draw_batches(slopes, size),
        "Histograms of one weight's gradient in random batches. Batches of 10 scatter widely, "
        "batches of 100 about a third as much, and both are centred on the gradient of all rows.",
        size=Slider("rows in a batch", 10, 400, 10, 100),
    )


def _draw_memory(kept: float) -> Figure:
    figure, axis = canvas("A long memory calms the noise, but its average starts too near zero")
    steps = np.arange(1, 61)
    gradients = np.random.default_rng(0).normal(2, 0.7, 60)
    smoothed = np.convolve(gradients, (1 - kept) * kept ** (steps - 1))[:60]
    axis.axhline(2, color=INK, linestyle=":", label="gradient of all rows")
    axis.plot(steps, gradients, ".", color=GREY, label="each batch's gradient")
    axis.plot(steps, smoothed, color=BLUE, label=f"running average, ρ = {kept:g}")
    axis.set(xlabel="step t", ylabel="gradient (no units)", ylim=(0, 4.5), xlim=(0, 61))
    axis.legend(loc="upper center", ncols=3, frameon=False, fontsize=9)
    return figure


@needs_matplotlib
def memory() -> None:
    explore(
        _draw_memory,
        "Sixty batch gradients scatter around 2. Their running average is much smoother, "
        "but it climbs from near 0 and needs some tens of steps to arrive.",
        kept=Slider("share kept, ρ", 0.0, 0.98, 0.02, 0.9),
    )


@needs_matplotlib
def race(adam_step: Callable[..., Any]) -> None:
    figure, axis = canvas("Adam moves along a gentle slope as readily as down a steep one")
    curvature, rate = np.array([0.1, 18.0]), 0.1
    plain, adam = [np.array([-4.0, 1.0])], [np.array([-4.0, 1.0])]
    average, square = np.zeros(2), np.zeros(2)
    for t in range(1, 51):
        plain.append(plain[-1] * (1 - rate * curvature))
        stepped = adam_step(adam[-1].copy(), curvature * adam[-1], average, square, t, rate)
        w, average, square = map(np.asarray, stepped)
        adam.append(w)
    paths = {"Adam": adam, "plain descent": plain}
    for (name, path), (colour, line, marker) in zip(paths.items(), STYLES, strict=False):
        axis.plot(*np.transpose(path), line, color=colour, marker=marker, ms=3, lw=1, label=name)
    axis.plot(0, 0, "*", color=INK, markersize=12, label="lowest loss")
    axis.set(
        xlabel="weight with a gentle slope (no units)",
        ylabel="weight with a steep slope (no units)",
    )
    _legend(axis, "upper right")
    show(
        figure,
        "Fifty steps in a narrow valley, at one learning rate. Plain descent bounces between the "
        "walls and covers less than half the way. Adam ends close to the lowest point.",
    )


@needs_matplotlib
def one_and_two(time: Array, acceleration: Array, fits: Mapping[str, tuple[Array, Array]]) -> None:
    figure, axes = canvas("With a second output, the band follows the noise", panels=2)
    for axis, (name, (mu, sigma)) in zip(axes, fits.items(), strict=True):
        low, high = mu - 2 * sigma, mu + 2 * sigma
        axis.fill_between(time, low, high, color=SKY, alpha=0.35, lw=0, label="μ ± 2σ")
        axis.plot(time, acceleration, ".", color=GREY, markersize=4)
        axis.plot(time, mu, color=BLUE)
        axis.set(title=name, ylim=(-190, 130), **CRASH)
    _legend(axes[0], "lower right")
    show(
        figure,
        "Two networks follow the dip and the rebound. The band of the first has one width. "
        "That of the second is narrow in the quiet first 14 ms and wide in the crash.",
    )


@needs_matplotlib
def learning_curves(curves: Mapping[str, Sequence[float]], line: float) -> None:
    figure, axis = canvas("Every loss falls, and every network beats the straight line")
    looks = [(INK, "-"), (BLUE, "--"), (ORANGE, "-."), (GREEN, ":")]
    for (name, curve), (colour, dashes) in zip(curves.items(), looks, strict=True):
        axis.plot(curve, dashes, color=colour, label=name)
    axis.axhline(line, color=GREY, linewidth=1)
    axis.text(40, line + 0.03, "best straight line, with one variance", ha="right", fontsize=9)
    axis.set(xlabel="epoch", ylabel="training loss (standardised units)", ylim=(-1.05, 0.9))
    axis.legend(loc="upper right", ncols=2, frameon=False, fontsize=9)
    ends = "; ".join(f"{name}: {curve[-1]:.2f}" for name, curve in curves.items())
    show(figure, f"Training loss against epoch for four programs. They end at {ends}.")


def descend(
    step: Function, gradient: Function, x: Array, y: Array, start: Network, epochs: int, seed: int
) -> list[Network]:
    """The network at the start and after each epoch, on batches of 100 rows at a rate of 0.01."""
    rng, history, t = np.random.default_rng(seed), [start], 0
    net = {name: w.copy() for name, w in start.items()}
    average = {name: np.zeros_like(w) for name, w in net.items()}
    square = {name: np.zeros_like(w) for name, w in net.items()}
    for _ in range(epochs):
        for rows in np.split(rng.permutation(len(y)), range(100, len(y), 100)):
            t += 1
            for name, g in gradient(x[rows], y[rows], net).items():
                stepped = step(net[name], np.asarray(g), average[name], square[name], t, 0.01)
                net[name], average[name], square[name] = map(np.asarray, stepped)
        history.append({name: w.copy() for name, w in net.items()})
    return history


def broken_passes(backward: Function) -> dict[str, Function]:
    """The backward pass with each of three slips planted in it. Week 7 uses them too."""

    def one_path(x: Array, net: Network, hidden: Array, *g: Array) -> Network:
        return backward(x, net | {"w2": net["w2"] * [1, 0]}, hidden, *g)

    def frozen_biases(x: Array, net: Network, hidden: Array, *g: Array) -> Network:
        return backward(x, net, hidden, *g) | {"b1": np.zeros_like(net["b1"])}

    def no_gate(x: Array, net: Network, hidden: Array, *g: Array) -> Network:
        # Every unit seems to be on, whether the pass tests its input or its output.
        return backward(x, net | {"b1": net["b1"] + 1e6}, hidden + 1e-12, *g)

    return {"one path": one_path, "frozen biases": frozen_biases, "no gate": no_gate}


def with_slips(gradient: Function, backward: Function) -> dict[str, Function]:
    """The lesson's gradient as it is, and with each slip planted in its backward pass."""
    passes = {"no slip": backward} | broken_passes(backward)
    return {name: partial(gradient, backward_pass=slip) for name, slip in passes.items()}


def print_errors(name: str, errors: Mapping[str, float]) -> None:
    print(f"{name:>13}:", *(f"  {array} {error:.0e}" for array, error in errors.items()))


def colleagues_log() -> list[dict[str, Any]]:
    """The log that lies beside the notebook, with its lists of numbers as arrays."""

    def with_arrays(entry: dict[str, Any]) -> dict[str, Any]:
        for key, value in entry.items():
            if isinstance(value, list):
                entry[key] = np.array(value)
        return entry

    return json.loads(Path("colleague.json").read_text(), object_hook=with_arrays)
