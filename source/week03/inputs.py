"""Inputs that week 3's exercises share: predictions whose misses are known."""

from numpy.random import Generator

from losslab.declare import Array, Draw, Inputs


def misses(rng: Generator, n: int, lean: int) -> Array:
    """Residuals of both signs, whose largest entry and whose mean have the sign of `lean`."""
    r = rng.uniform(-1, 1.5, n)
    r[:2] = rng.uniform(2.5, 3.5), rng.uniform(-1, -0.3)
    return lean * rng.permutation(r)


def predictions(*leans: int) -> Draw:
    """Observations and predictions, whose misses lean each of these ways in turn."""

    def draw(rng: Generator) -> Inputs:
        for i, (n, unit) in enumerate([(3, 1.0), (4, 7.0), (9, 0.3), (20, 1e-3), (50, 1e3)]):
            y = unit * rng.normal(6, 5, n)
            yield y, y - unit * misses(rng, n, leans[i % len(leans)])

    return draw
