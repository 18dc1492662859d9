"""Week 8's lab: its inputs, criteria and known mistakes."""

from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from losslab.declare import Array, Criterion, Exercise, Function, Inputs, Mistake, WithTruth
from reference.robust import resistant_line, reweighted_line


# Two functions to hand over as `weight_of`.
def fading(r: Array) -> Array:
    return 1 / (4 + r**2)


def lopsided(r: Array) -> Array:
    return np.where(r > 0, 0.2, 0.8) / (1 + np.abs(r))


def reweightings(rng: Generator) -> Inputs:
    for n, weight_of, steps in [
        (4, fading, 1),
        (5, fading, 0),
        (7, lopsided, 2),
        (12, fading, 3),
        (20, lopsided, 1),
        (40, lopsided, 5),
    ]:
        x = np.arange(n) + rng.uniform(1, 1.8, n)
        y = 10 + 2 * x + rng.normal(0, 2, n)
        y[-2] += rng.uniform(15, 25)
        yield x, y, weight_of, steps


def weighted_fit(x: Array, y: Array, omega: Array) -> Array:
    return np.polyfit(x, y, 1, w=np.sqrt(omega))


def squared_fit(x: Array, y: Array, omega: Array) -> Array:
    return weighted_fit(x, y, omega**2)


def weighted_mean(values: Array, omega: Array) -> float:
    return np.average(values, weights=omega)


def plain_mean(values: Array, omega: Array) -> float:
    return float(np.mean(values))


def mean_of_products(values: Array, omega: Array) -> float:
    return float(np.mean(omega * values))


def centred_on(for_slope: Function, for_intercept: Function) -> Function:
    """The weighted line's formula, with these two kinds of mean."""

    def fit(x: Array, y: Array, omega: Array) -> tuple[float, float]:
        dx, dy = x - for_slope(x, omega), y - for_slope(y, omega)
        w = np.sum(omega * dx * dy) / np.sum(omega * dx**2)
        return w, for_intercept(y - w * x, omega)

    return fit


def refit(
    fit: Function = weighted_fit,
    residual: Function = lambda x, y, w, b: y - (w * x + b),
    start: Function = lambda x, y: np.polyfit(x, y, 1),
    extra_steps: int = 0,
    piled_up: bool = False,
) -> Function:
    """Reweighting, with steps that a mistake can replace."""

    def line(x: Array, y: Array, weight_of: Function, steps: int) -> tuple[float, float]:
        w, b = start(x, y)
        omega = np.ones(len(x))
        for _ in range(steps + extra_steps):
            fresh = weight_of(residual(x, y, w, b))
            omega = fresh * omega if piled_up else fresh
            w, b = fit(x, y, omega)
        return w, b

    return line


def either_fit(**changes: Any) -> list[Function]:
    """One slip alone, and together with the commonest one, which squares the weights."""
    return [refit(fit, **changes) for fit in (weighted_fit, squared_fit)]


def nothing_until_a_step(x: Array, y: Array, weight_of: Function, steps: int) -> Any:
    if steps == 0:
        return 0.0, 0.0
    return reweighted_line(x, y, weight_of, steps - 1)


REWEIGHTED_LINE = Exercise(
    reweighted_line,
    criteria=reweightings,
    weight=0.5,
    mistakes=[
        Mistake(
            "weights_squared",
            "each weight counts more than once. `np.polyfit`'s `w`, or a factor on a row, "
            "multiplies the residual before it is squared. What should that factor be?",
            refit(squared_fit),
            refit(lambda x, y, omega: weighted_fit(x, y, omega**4)),
        ),
        Mistake(
            "weights_kept",
            "only the first step changes your line. Do you work out new weights from each line?",
            lambda x, y, weight_of, steps: reweighted_line(x, y, weight_of, min(steps, 1)),
            lambda x, y, weight_of, steps: refit(squared_fit)(x, y, weight_of, min(steps, 1)),
        ),
        Mistake(
            "one_step_short",
            "your line is one step behind. The plain least-squares fit does not count as a step.",
            lambda x, y, weight_of, steps: reweighted_line(x, y, weight_of, max(steps - 1, 0)),
            refit(squared_fit, extra_steps=-1),
            nothing_until_a_step,
        ),
        Mistake(
            "residual_sign",
            "it fails when the two sides are weighted differently. What do you give `weight_of`?",
            lambda x, y, weight_of, steps: reweighted_line(x, y, lambda r: weight_of(-r), steps),
            lambda x, y, weight_of, steps: reweighted_line(
                x, y, lambda r: weight_of(abs(r)), steps
            ),
            refit(squared_fit, residual=lambda x, y, w, b: w * x + b - y),
        ),
        Mistake(
            "one_step_over",
            "your line is one step ahead. With no steps, which line should come back?",
            *either_fit(extra_steps=1),
        ),
        Mistake(
            "wrong_start",
            "your first weights come from a line at 0. See which line the docstring starts from.",
            *either_fit(start=lambda x, y: (0.0, 0.0)),
        ),
        Mistake(
            "weights_pile_up",
            "the first step is right, but later ones still carry the old weights. Each step's "
            "weights should come from the line before, and nothing else.",
            *either_fit(piled_up=True),
        ),
        Mistake(
            "not_residuals",
            "`weight_of` gets something other than the residuals. Print what you hand it, and "
            "check the brackets round the prediction.",
            *either_fit(residual=lambda x, y, w, b: y - w * x + b),
            *either_fit(residual=lambda x, y, w, b: y - w * x),
            *either_fit(residual=lambda x, y, w, b: y - (b * x + w)),
            *either_fit(residual=lambda x, y, w, b: (y - (w * x + b)) ** 2),
            *either_fit(residual=lambda x, y, w, b: w * x + b),
            *either_fit(residual=lambda x, y, w, b: y),
        ),
        Mistake(
            "means_not_weighted",
            "a point with almost no weight still moves your line, through the means of x and y. "
            "Solve the first condition for b: what kind of mean appears?",
            refit(centred_on(plain_mean, plain_mean)),
            refit(centred_on(plain_mean, weighted_mean)),
            refit(centred_on(weighted_mean, plain_mean)),
        ),
        Mistake(
            "weights_not_totalled",
            "halving every weight changes your line, and it should not. What does a weighted mean "
            "divide by?",
            refit(centred_on(mean_of_products, mean_of_products)),
        ),
        Mistake(
            "points_moved",
            "the weights move the points, where they should only say how much each one counts. "
            "What does omega multiply in the docstring's sum?",
            refit(lambda x, y, omega: np.polyfit(x, omega * y, 1)),
            refit(lambda x, y, omega: np.polyfit(omega * x, omega * y, 1)),
            refit(lambda x, y, omega: np.polyfit(omega**0.5 * x, omega**0.5 * y, 1)),
        ),
        Mistake(
            "weights_misapplied",
            "the squared residuals are weighted by another power of omega. Square the factor that "
            "you give each residual: is that omega?",
            refit(lambda x, y, omega: weighted_fit(x, y, omega**0.5)),
            refit(lambda x, y, omega: weighted_fit(x, y, 1 / omega)),
            refit(lambda x, y, omega: squared_fit(x, y, 1 / omega)),
        ),
    ],
)

SCATTER = 0.25
# The number of points, the slope of the main body, the units of x and y, and where the strays lie.
# Before the units apply, the main body runs from x = -1 to 1, through the origin.
Cloud = tuple[int, float, tuple[float, float], list[tuple[float, float]]]
LIKE_THE_STARS: list[Cloud] = [
    (40, 1.5, (0.2, 1), [(-10, 2)] * 4),
    (50, -1.5, (30, 0.01), [(12, 3)] * 5),
    (60, 2, (1, 500), [(-18.0, 0.0)] * 3 + [(25.0, -2.0)] * 2),
    (70, -1, (0.01, 3), []),
]
OF_SEVERAL_KINDS: list[Cloud] = [
    (80, 1.5, (5, 0.1), [(-16, 3)] * 5 + [(0.7, -40)] * 3),
    (100, -2, (0.1, 40), [(18, 1)] * 6 + [(-0.6, -25)] * 4),
    (100, 4, (2, 2), [(40, 0)] * 3 + [(0.9, -30)] * 7),
]


def clouds(rng: Generator, layouts: list[Cloud]) -> Inputs:
    """Everyone gets the same shapes, moved and shuffled, so a method's verdict is no luck."""
    for n, slope, (x_unit, y_unit), strays in layouts:
        same_for_all = np.random.default_rng(n)
        x = same_for_all.uniform(-1, 1, n)
        y = slope * x + same_for_all.normal(0, SCATTER, n)
        for i, stray in enumerate(strays):
            x[i], y[i] = same_for_all.normal(stray, 0.1)
        x_shift, y_shift = rng.uniform(45, 60, 2)
        order = rng.permutation(n)
        ends = np.array([-1.0, 1.0])
        truth = {
            "x": x_unit * (ends + x_shift),
            "y": y_unit * (slope * ends + y_shift),
            "scatter": y_unit * SCATTER,
            "strays": np.array([np.sum(np.abs(x) > 5), np.sum(np.abs(y) > 10)]),
        }
        yield WithTruth((x_unit * (x + x_shift)[order], y_unit * (y + y_shift)[order]), truth)


def follows_the_main_body(result: Any, args: Any, truth: Any) -> tuple[str, str] | None:
    w, b = result
    gap = np.max(np.abs(w * truth["x"] + b - truth["y"])) / truth["scatter"]
    if gap <= 3:
        return None
    if np.max(np.abs(b * truth["x"] + w - truth["y"])) <= 3 * truth["scatter"]:
        return "wrong_order", "the line is good, but the slope should come first."
    wild_x, wild_y = truth["strays"]
    return (
        "follows_the_strays",
        f"on {len(args[0])} points, of which {wild_x:.0f} are wild in x and {wild_y:.0f} in y, "
        f"your line ends {gap:.1f} standard deviations from the main body. Which strays still "
        "have a say? Add some like them to the stars, and plot the line that you get.",
    )


RESISTANT_LINE = Exercise(
    resistant_line,
    criteria=[
        Criterion(
            "sets like the stars",
            2,
            partial(clouds, layouts=LIKE_THE_STARS),
            follows_the_main_body,
        ),
        Criterion(
            "strays of several kinds",
            1,
            partial(clouds, layouts=OF_SEVERAL_KINDS),
            follows_the_main_body,
        ),
    ],
    weight=0.75,
)
