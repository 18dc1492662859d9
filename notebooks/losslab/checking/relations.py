"""Recognise how wrong numbers relate to the right ones, so that unlisted mistakes get hints too."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from .compare import Finding

NEAR = 2e-6  # the relative gap within which a guess explains a result
ALMOST_RIGHT = 2e-3  # the relative gap within which a result is imprecise, and not off by a factor
ROUNDING_FIT = 1e-12
TERMS_FIT = 1e-9
TINY = 1e-300  # keeps a divisor above 0
MAX_DENOMINATOR = 12
MAX_ROUNDED_DIGITS = 12

Array = np.ndarray
Guess = tuple[str, Array, str]  # a mistake's name, what the result would be, and the hint

_TOTAL_OR_AVERAGE = "Check both the constants and whether you want a total or an average."
# A constant times a power of n: the power, how it is written, the mistake's name, and advice.
FACTORS = [
    (
        0,
        "",
        "constant_factor",
        "Look for a constant that is missing, extra, or on the wrong side of a fraction.",
    ),
    (1, " × n", "factor_n", _TOTAL_OR_AVERAGE),
    (-1, " / n", "factor_1_over_n", _TOTAL_OR_AVERAGE),
    (2, " × n²", "factor_n", "Are you multiplying by the count where you mean to divide?"),
]


@dataclass
class Evidence:
    """Entries from several calls, side by side: the student's, the right ones, each call's size."""

    got: Array
    want: Array
    n: Array
    label: str


def relation(evidence: Evidence) -> Finding | None:
    """The first guess that explains every entry."""
    if evidence.got.size < 2:
        return None
    with np.errstate(all="ignore"):
        for name, guess, hint in _guesses(evidence):
            if _same(evidence.got, guess) and not _same(evidence.got, evidence.want):
                return Finding(name, f"{evidence.label} {hint}")
    return None


def _guesses(evidence: Evidence) -> Iterator[Guess]:
    yield from _transformed(evidence.want)
    if np.ptp(evidence.n) != 0:
        yield from _miscounted(evidence.want, evidence.n)
    # These read a constant off one entry, and need at least two others to confirm it.
    if evidence.got.size > 2:
        yield from _scaled(evidence.got, evidence.want, evidence.n)
        yield from _shifted(evidence.got, evidence.want, evidence.n)


def _transformed(want: Array) -> Iterator[Guess]:
    """The right result, put through one common function."""
    hint = (
        "has the right size and the wrong sign. Look at each minus, and at what is taken from what."
    )
    yield "sign", -want, hint
    hint = "is never negative, and the right one sometimes is. Keep the sign."
    yield "absolute_value", abs(want), hint
    hint = "is the square of the right one. Work out its units: is a last step missing?"
    yield "squared", want**2, hint
    hint = "is the square root of the right one. Work out the units that are asked for."
    yield "square_root", np.sqrt(want), hint
    hint = "is one over the right one. Is a fraction upside down?"
    yield "reciprocal", 1 / want, hint
    hint = "is e to the power of the right one. Which scale is asked for, log or plain?"
    yield "exponential", np.exp(want), hint
    hint = "is the logarithm of the right one. Which scale is asked for, log or plain?"
    yield "logarithm", np.log(want), hint
    hint = "is one minus the right one. Are you counting the other side of a comparison?"
    yield "complement", 1 - want, hint
    for base in (10, 2):
        hint = f"looks like a base-{base} logarithm. Every log here is the natural one."
        yield "log_base", want / np.log(base), hint


def _miscounted(want: Array, n: Array) -> Iterator[Guess]:
    """The right result, times something that depends only on the number of observations."""
    few, many = int(n[n > 1].min()), int(n.max())
    sizes = f"for {few} observations, and {many} times for {many}"
    advice = "It grows with the number of observations, as a total does."
    yield "factor_n", want * n, f"is {few} times too large {sizes}. {advice}"
    advice = "Is there an average where none, or one fewer, belongs?"
    yield "factor_1_over_n", want / n, f"is {few} times too small {sizes}. {advice}"
    for power in (1, 0.5, -1, -0.5):
        for shift, name in ((-1, "n_minus_1"), (1, "miscounted"), (-2, "miscounted")):
            used = f"n - {-shift}" if shift < 0 else f"n + {shift}"
            hint = (
                f"is a little off, and most on short inputs, as if it used {used} for n. "
                "Check your count."
            )
            yield name, want * (n / (n + shift)) ** power, hint
    hint = "is off by the square root of the number of observations. What belongs inside the root?"
    for power in (0.5, -0.5):
        yield "factor_root_n", want * n**power, hint


def _scaled(got: Array, want: Array, n: Array) -> Iterator[Guess]:
    """A constant alone, or times the right result. The largest entry shows a factor best."""
    if np.ptp(got) == 0:
        hint = f"is {got[0]:.4g} whatever the input. At which step does the input stop counting?"
        yield "constant", got, hint
    largest = np.argmax(abs(want))
    for power, written, name, advice in FACTORS:
        factor = got[largest] / (want[largest] * n[largest] ** power)
        is_almost_right = power == 0 and abs(factor - 1) <= ALMOST_RIGHT
        if np.isfinite(factor) and not is_almost_right:
            how_many = f"{_number(factor)}{written}".removeprefix("1 × ")
            hint = f"is always {how_many} times the right one. {advice}"
            yield name, factor * want * n**power, hint


def _shifted(got: Array, want: Array, n: Array) -> Iterator[Guess]:
    """The right result plus a constant. The smallest entry shows a gap best."""
    smallest = np.argmin(abs(want) + abs(got))
    gap, size = got[smallest] - want[smallest], n[smallest]
    side = "high" if gap > 0 else "low"
    advice = "A constant term is missing, extra or mistyped."
    hint = f"is always {abs(gap):.4g} too {side}. {advice}"
    yield "constant_offset", want + gap, hint
    hint = f"is {abs(gap / size):.4g} too {side} for each observation. {advice}"
    yield "offset_per_point", want + gap * n / size, hint
    hint = "has an extra piece that shrinks as the data grow. What does your total start from?"
    yield "offset_over_n", want + gap * size / n, hint


def _same(a: Array, b: Array) -> bool:
    return bool(np.all(np.isfinite(b)) and np.all(np.abs(a - b) <= NEAR * np.abs(a)))


def _number(value: float) -> str:
    """A number for a hint: a simple fraction if it is one, or else four digits."""
    fraction = Fraction(value).limit_denominator(MAX_DENOMINATOR)
    allowed = NEAR * abs(value)
    # A huge number is near to a whole one whatever it is.
    if abs(fraction - value) < allowed < 1:
        return str(fraction)
    return f"{value:.4g}"


def imprecision(evidence: Evidence) -> Finding | None:
    """Results that are right but for rounding."""
    cuts: list[Callable[[Array], Array]] = [np.floor, np.trunc, np.ceil]
    if any(np.array_equal(evidence.got, cut(evidence.want)) for cut in cuts):
        hint = "has lost its fraction. Look for `//`, `int` or an array of integers."
        return Finding("truncated", f"{evidence.label} {hint}")
    for digits in range(MAX_ROUNDED_DIGITS + 1):
        if np.allclose(evidence.got, np.round(evidence.want, digits), rtol=ROUNDING_FIT, atol=0):
            hint = "is rounded. Return every digit, and round only when you print."
            return Finding("rounded", f"{evidence.label} {hint}")
    if np.all(abs(evidence.got - evidence.want) <= ALMOST_RIGHT * abs(evidence.want)):
        hint = (
            "is very close, but not exact. "
            "Is a constant typed with too few digits, or a small number added?"
        )
        return Finding("imprecise", f"{evidence.label} {hint}")
    return None


def term_weights(evidence: Evidence, terms: dict[str, Array]) -> Finding | None:
    """When the right result is a sum of named terms, find those that the student weighted wrongly.

    A term may also be counted n times too often or too seldom.
    """
    # Each term's weight is fitted, and two more entries have to confirm the fit.
    if not terms or evidence.got.size < len(terms) + 2:
        return None
    columns = np.column_stack(list(terms.values()))
    for powers in _powers_of_n(evidence.n, len(terms)):
        weights = _exact_weights(columns * evidence.n[:, None] ** np.array(powers), evidence.got)
        if weights is None:
            continue
        faults = []
        for term, weight, power in zip(terms, weights, powers, strict=True):
            if fault := _term_fault(term, weight, power):
                faults.append(fault)
        if faults:
            said = "; ".join(fault.message for fault in faults)
            message = f"in {evidence.label}, {said}. Go through the formula term by term."
            return Finding(faults[0].mistake, message)
    return None


def _powers_of_n(n: Array, count: int) -> list[tuple[int, ...]]:
    """The ways to give each of `count` terms a power of n, with the fewest slips first."""
    if np.ptp(n) == 0:  # a power of n cannot be told from a constant
        return [(0,) * count]
    return sorted(itertools.product((0, -1, 1), repeat=count), key=np.count_nonzero)


def _exact_weights(columns: Array, got: Array) -> Array | None:
    """The weights with which the columns add up to `got`, if there are any."""
    # Each row is divided by its size, so that small entries count as much as large ones.
    size = abs(columns).sum(axis=1) + abs(got) + TINY
    weights = np.linalg.lstsq(columns / size[:, None], got / size, rcond=None)[0]
    if np.all(abs(columns @ weights - got) <= TERMS_FIT * size):
        return weights
    return None


def _term_fault(term: str, weight: float, power: int) -> Finding | None:
    if abs(weight) < NEAR:
        return Finding("term_missing", f"{term} is missing")
    if power:
        how = "often" if power > 0 else "seldom"
        return Finding("term_count", f"{term} is counted about n times too {how}")
    if abs(weight + 1) < NEAR:
        return Finding("term_sign", f"{term} has the wrong sign")
    if abs(weight - 1) > NEAR:
        return Finding("term_factor", f"{term} is {_number(weight)} times what it should be")
    return None
