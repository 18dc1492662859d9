"""Week 6's lab: judging someone else's gradient."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import itemgetter

import numpy as np

from losslab.declare import Criterion, Exercise, Function, Inputs, Mistake
from reference.network import Network, gradient_is_right

Loss = Callable[[Network], float]


def toy_loss(net: Network) -> float:
    return np.exp(net["w"] / 2).sum() * np.exp(net["b"]).sum()


# Students receive the text of these functions, so their names say nothing. A, E, G and H are right.
# B has one wrong entry, C has a wrong factor, D is right only at b = 0, and F is a tiny C.
# I is wrong only where b has fallen, and J only where it has risen.
# K and L are I and J for an entry that has moved by more than 0.5.
def gradient_a(net: Network) -> Network:
    w, b = np.exp(net["w"] / 2), np.exp(net["b"])
    return {"w": w * b.sum() / 2, "b": b * w.sum()}


def gradient_b(net: Network) -> Network:
    w, b = np.exp(net["w"] / 2), np.exp(net["b"])
    return {"w": w * b.sum() / 2, "b": np.append(b[:-1], 0.8 * b[-1]) * w.sum()}


def gradient_c(net: Network) -> Network:
    w, b = np.exp(net["w"] / 2), np.exp(net["b"])
    return {"w": w * b.sum(), "b": b * w.sum()}


def gradient_d(net: Network) -> Network:
    w, b = np.exp(net["w"] / 2), np.exp(net["b"])
    return {"w": w * b.sum() / 2, "b": b**3 * w.sum()}


def tiny_loss(net: Network) -> float:
    return 1e-14 * np.exp(net["w"] / 2).sum() * np.exp(net["b"]).sum()


def gradient_e(net: Network) -> Network:
    w, b = np.exp(net["w"] / 2), 1e-14 * np.exp(net["b"])
    return {"w": w * b.sum() / 2, "b": b * w.sum()}


def gradient_f(net: Network) -> Network:
    w, b = np.exp(net["w"] / 2), 1e-14 * np.exp(net["b"])
    return {"w": w * b.sum(), "b": b * w.sum()}


def huge_loss(net: Network) -> float:
    return 1e12 * np.exp(net["w"] / 2).sum() * np.exp(net["b"]).sum()


def gradient_g(net: Network) -> Network:
    w, b = np.exp(net["w"] / 2), 1e12 * np.exp(net["b"])
    return {"w": w * b.sum() / 2, "b": b * w.sum()}


def zigzag_loss(net: Network) -> float:
    w, b = net["w"], net["b"]
    return np.exp(w / 2).sum() + np.exp(b[::2]).sum() + np.exp(-b[1::2]).sum()


def gradient_h(net: Network) -> Network:
    signs = np.resize([1, -1], len(net["b"]))
    return {"w": np.exp(net["w"] / 2) / 2, "b": signs * np.exp(signs * net["b"])}


def gradient_i(net: Network) -> Network:
    signs, b = np.resize([1, -1], len(net["b"])), net["b"]
    return {"w": np.exp(net["w"] / 2) / 2, "b": signs * np.exp(signs * b) * (1 + (b < 0))}


def gradient_j(net: Network) -> Network:
    signs, b = np.resize([1, -1], len(net["b"])), net["b"]
    return {"w": np.exp(net["w"] / 2) / 2, "b": signs * np.exp(signs * b) * (1 + (b > 0))}


def gradient_k(net: Network) -> Network:
    signs, b = np.resize([1, -1], len(net["b"])), net["b"]
    return {"w": np.exp(net["w"] / 2) / 2, "b": signs * np.exp(signs * b) * (1 + 4 * (b < -0.5))}


def gradient_l(net: Network) -> Network:
    signs, b = np.resize([1, -1], len(net["b"])), net["b"]
    return {"w": np.exp(net["w"] / 2) / 2, "b": signs * np.exp(signs * b) * (1 + 4 * (b > 0.5))}


def programs(
    rng: np.random.Generator, pairs: Sequence[tuple[Loss, Function]], sizes: list[tuple[int, int]]
) -> Inputs:
    """Each loss with its claimed gradient, from starts of each size: w's columns, b's entries."""
    for columns, entries in sizes:
        for loss, gradient in pairs:
            yield loss, gradient, {"w": rng.uniform(-1, 1, (2, columns)), "b": np.zeros(entries)}


# Measuring is slow, so the known mistakes take the right gradient and add a measurement's error.
RIGHT_GRADIENT = {
    "toy_loss": gradient_a,
    "tiny_loss": gradient_e,
    "huge_loss": gradient_g,
    "zigzag_loss": gradient_h,
}

MEASURING_ERROR = 1e-9


def judged(shifts: tuple[float, ...], rtol: float, atol: float, arrays: Function = all) -> Function:
    """A check that looks at each shift from the start. `arrays` joins the arrays' verdicts."""

    def agrees(loss: Loss, gradient: Function, net: Network) -> bool:
        claimed, verdicts = gradient(net), []
        for name, exact in RIGHT_GRADIENT[loss.__name__](net).items():
            measured = exact * (1 + MEASURING_ERROR)
            verdicts.append((abs(claimed[name] - measured) <= atol + rtol * abs(measured)).all())
        return arrays(verdicts)

    def judge(loss: Loss, gradient: Function, start: Network) -> bool:
        nets = [{name: values + shift for name, values in start.items()} for shift in shifts]
        return all(agrees(loss, gradient, net) for net in nets)

    return judge


PLAIN = [(toy_loss, gradient_a), (toy_loss, gradient_b), (toy_loss, gradient_c)]
OTHER_UNITS = [(tiny_loss, gradient_e), (tiny_loss, gradient_f), (huge_loss, gradient_g)]
HIDDEN = [(toy_loss, gradient_a), (toy_loss, gradient_d)]
ONE_SIDE = [(zigzag_loss, gradient_h), (zigzag_loss, gradient_i), (zigzag_loss, gradient_j)]
FAR_OUT = [(zigzag_loss, gradient_h), (zigzag_loss, gradient_k), (zigzag_loss, gradient_l)]
SMALL = [(2, 2), (3, 3)]

# Where a check looks, as shifts of every entry from the start.
START, UP, DOWN, BOTH = (0.0,), (0.3,), (-0.3,), (0.3, -0.3)
FAR_UP, FAR_DOWN, FAR_BOTH = (0.8,), (-0.8,), (0.8, -0.8)
PLACES = (START, UP, DOWN, BOTH, FAR_UP, FAR_DOWN, FAR_BOTH)

GRADIENT_IS_RIGHT = Exercise(
    gradient_is_right,
    weight=0.75,
    shrinks=False,
    criteria=[
        Criterion("plain faults", 1, partial(programs, pairs=PLAIN, sizes=SMALL)),
        Criterion("losses in other units", 1, partial(programs, pairs=OTHER_UNITS, sizes=SMALL)),
        Criterion("a fault like your colleague's", 2, partial(programs, pairs=HIDDEN, sizes=SMALL)),
        # With so many entries, even one random point has some on each side of the start.
        Criterion(
            "faults in part of the range", 1, partial(programs, pairs=ONE_SIDE, sizes=[(2, 20)])
        ),
        Criterion(
            "faults far from the start", 1, partial(programs, pairs=FAR_OUT, sizes=[(2, 40)])
        ),
    ],
    mistakes=[
        Mistake(
            "same_blind_spot",
            "you pass a wrong gradient that your colleague's check would pass too. "
            "Go back to your plot: what did it see that their check did not?",
            judged(START, rtol=1e-3, atol=0),
        ),
        Mistake(
            "one_direction",
            "you pass a gradient that is right wherever you looked, and wrong elsewhere. "
            "Which of the values that training may reach does your check never try?",
            judged(UP, rtol=1e-3, atol=0),
            judged(DOWN, rtol=1e-3, atol=0),
            judged(FAR_UP, rtol=1e-3, atol=0),
            judged(FAR_DOWN, rtol=1e-3, atol=0),
        ),
        Mistake(
            "stays_near_the_start",
            "you pass a gradient that is right near the start, and wrong further out. "
            "How far does your check move an entry, and how far may training move it?",
            judged(BOTH, rtol=1e-3, atol=0),
        ),
        Mistake(
            "absolute_error",
            "your verdict changes with the units of the loss. What should an error be compared "
            "with? Beware that `np.allclose` has an absolute tolerance of its own, "
            "and that a constant added to a denominator is one too.",
            *(judged(shifts, rtol=1e-3, atol=1e-8) for shifts in PLACES),
            *(judged(shifts, rtol=0, atol=1e-4) for shifts in PLACES),
        ),
        Mistake(
            "one_array_decides",
            "you pass a gradient that is right in one array and wrong in another. "
            "Does a `return` come too early, or does each array's verdict overwrite the last?",
            *(
                judged(shifts, rtol=1e-3, atol=0, arrays=arrays)
                for shifts in (START, UP, BOTH, FAR_BOTH)
                for arrays in (any, itemgetter(0), itemgetter(-1))
            ),
        ),
    ],
)
