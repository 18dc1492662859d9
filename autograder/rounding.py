"""The one rounding of points: to hundredths, with a half going up."""

import math
from collections.abc import Sequence


def _hundredths(points: float) -> float:
    """Without the noise of binary fractions, which would decide a tie by chance."""
    return round(points * 100, 6)


def rounded(points: float) -> float:
    return math.floor(_hundredths(points) + 0.5) / 100


def is_tie(points: float) -> bool:
    """Whether this lies halfway between two hundredths."""
    return _hundredths(points) % 1 == 0.5


def points_text(points: float) -> str:
    """As in 4, 4.5 and 1234.56."""
    return f"{rounded(points):.2f}".rstrip("0").removesuffix(".")


def worth(points: float) -> str:
    """As in "1 point" and "2.5 points"."""
    return f"{points:g} point{'' if points == 1 else 's'}"


def rounded_to_sum(scores: Sequence[float], total: float) -> list[float]:
    """Round each score up or down so that they add up to `total`, their rounded sum.

    Those nearest to the next hundredth go up, so a score that needs no rounding gets none.
    """
    exact = [_hundredths(score) for score in scores]
    whole = [math.floor(value) for value in exact]
    left_over = round(total * 100) - sum(whole)
    cut_off = [value - floor for value, floor in zip(exact, whole, strict=True)]
    nearest_first = sorted(range(len(exact)), key=lambda i: -cut_off[i])
    for i in nearest_first[: max(0, left_over)]:
        whole[i] += 1
    return [value / 100 for value in whole]
