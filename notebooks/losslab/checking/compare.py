"""Compare a result with the right one: presence, type, shape, then value."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .values import Other

NEIGHBOUR_SHARE = 1e-6  # of an array's largest entry, added to the size of each
MAX_KEYS_TEXT = 80


class Finding(NamedTuple):
    """A mistake's name, when it is recognised, and what to tell the student."""

    mistake: str | None
    message: str


class WrongForm(Exception):
    """The result has the wrong type or shape, so its values cannot be compared."""


@dataclass(frozen=True)
class Tolerance:
    relative: float = 1e-6
    absolute: float = 0.0

    def close(self, got: np.ndarray, want: np.ndarray) -> bool:
        return bool(self.each_close(got, want).all())

    def each_close(self, got: np.ndarray, want: np.ndarray) -> np.ndarray:
        """Where two arrays agree.

        An entry that cancels to nearly 0 is judged on its neighbours' scale.
        """
        size = np.where(np.isfinite(want), np.abs(want), 0.0)
        scale = size + NEIGHBOUR_SHARE * size.max(initial=0.0)
        allowed = self.relative * scale + self.absolute
        with np.errstate(all="ignore"):
            near = np.abs(got - want) <= allowed
            equal = got == want  # infinities, whose difference is NaN
            both_nan = np.isnan(got) & np.isnan(want)
        return near | equal | both_nan


def as_numbers(value: Any) -> np.ndarray | None:
    """The value as an array of floats, or None if it is ragged or holds anything but numbers."""
    try:
        array = np.asarray(value)
    except ValueError:
        return None
    return array.astype(float) if array.dtype.kind in "biuf" else None


def describe(value: Any) -> str:
    """A value's type and shape in words, without its numbers."""
    if value is None:
        return "None"
    if isinstance(value, Other):
        return value.description
    if isinstance(value, str):
        return "text"
    if isinstance(value, dict):
        return f"a dict with the keys {', '.join(sorted(value))[:MAX_KEYS_TEXT]}"
    array = as_numbers(value)
    if isinstance(value, tuple) or array is None:
        return f"a {type(value).__name__} of {len(value)} things"
    return "one number" if array.ndim == 0 else f"an array of shape {array.shape}"


def parts(
    got: Any, want: Any, label: str = "your result", any_length: bool = False
) -> dict[str, np.ndarray]:
    """The arrays in `got`, by a label for each, provided that it is laid out as `want` is."""
    found: dict[str, np.ndarray] = {}
    if isinstance(want, dict):
        if not isinstance(got, dict) or got.keys() != want.keys():
            raise _mismatch("wrong_shape", got, want, label)
        for key in want:
            found |= parts(got[key], want[key], f"{label}'s {key!r}", any_length)
    elif isinstance(want, tuple | list):
        is_sequence = isinstance(got, tuple | list) or np.ndim(got) > 0
        if not is_sequence or len(got) != len(want):
            raise _mismatch("wrong_shape", got, want, label)
        for i in range(len(want)):
            found |= parts(got[i], want[i], f"part {i + 1} of {label}", any_length)
    else:
        found[label] = _array_like(got, want, label, any_length)
    return found


def _array_like(got: Any, want: Any, label: str, any_length: bool) -> np.ndarray:
    """`got` as an array, provided that it has the shape of `want`."""
    array = as_numbers(got)
    if array is None:
        raise _mismatch("wrong_type", got, want, label)
    is_as_good = any_length and array.ndim == np.ndim(want) == 1 and array.size > 0
    if array.shape != np.shape(want) and not is_as_good:
        raise _mismatch("wrong_shape", got, want, label)
    return array


def _mismatch(name: str, got: Any, want: Any, label: str) -> WrongForm:
    return WrongForm(name, f"{label} is {describe(got)}, and it should be {describe(want)}.")


def all_finite(arrays: dict[str, np.ndarray]) -> bool:
    return all(np.isfinite(array).all() for array in arrays.values())


def agrees(got: Any, want: Any, tolerance: Tolerance) -> bool:
    """Whether `got` has the form of `want`, and values that are close to it."""
    try:
        ours, theirs = parts(want, want), parts(got, want)
    except WrongForm:
        return False
    return all(tolerance.close(theirs[label], ours[label]) for label in ours)
