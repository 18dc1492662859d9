"""Inputs that week 4's exercises share: problems to fit."""

from collections.abc import Iterator

from numpy.random import Generator

from losslab.declare import Array, Criterion, Draw, Inputs

Sizes = list[tuple[int, int, float]]  # rows, columns and scale

# On the square table a transposed product gives numbers, which can be recognised.
NARROW = [(4, 1, 1.0), (9, 1, 0.05), (30, 1, 20.0)]
WIDE = [(5, 2, 1.0), (3, 3, 2.0), (12, 4, 0.1), (40, 3, 30.0)]
TALL = [(6, 2, 1.0), (14, 4, 0.1), (40, 3, 30.0)]


def problems(rng: Generator, sizes: Sizes) -> Iterator[tuple[Array, Array, Array, float]]:
    """Correlated features off the origin, targets, and parameters that fit them badly."""
    for n, d, scale in sizes:
        x = scale * (rng.normal(0.7, 1, (n, d)) + rng.normal(0, 0.6, (n, 1)))
        y = x @ rng.normal(0, 2, d) + scale * rng.normal(3, 1, n)
        yield x, y, rng.normal(0, 1, d), float(scale * rng.uniform(-2, -0.5))


def problems_with(arguments: str, sizes: Sizes) -> Draw:
    """Problems cut down to the arguments that are named, of "x y w b"."""

    def draw(rng: Generator) -> Inputs:
        for x, y, w, b in problems(rng, sizes):
            named = {"x": x, "y": y, "w": w, "b": b}
            yield tuple(named[name] for name in arguments.split())

    return draw


def by_width(arguments: str) -> list[Criterion]:
    return [
        Criterion("one feature", 1, problems_with(arguments, NARROW)),
        Criterion("several features", 2, problems_with(arguments, WIDE)),
    ]
