"""What a comparison is made of: a tolerance, a result taken apart, and what is wrong with it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

Parts = dict[str, np.ndarray]  # a result's numbers as float arrays, by what a hint calls each


class Finding(NamedTuple):
    """A mistake's name, when it is recognised, and what to tell the student."""

    mistake: str | None
    message: str


class WrongForm(Exception):
    """The result has the wrong type or shape, so its values cannot be compared."""


@dataclass
class Reading:
    """A result of the right form, taken apart."""

    any_length: bool = False  # arrays and lists may be longer or shorter than the right ones
    numbers: Parts = field(default_factory=dict)
    right: dict[str, Any] = field(default_factory=dict)  # such parts as the reference gave them
    words: dict[str, str] = field(default_factory=dict)  # all else, each spelt in one way
    difference: Finding | None = None  # the first that is not between numbers

    def differs(self, mistake: str | None, message: str) -> None:
        self.difference = self.difference or Finding(mistake, message)

    def whole_entries(self, label: str) -> np.ndarray:
        """Where a part has to be a whole number, such as a count."""
        return _whole_entries(self.right.get(label))


def _whole_entries(value: Any) -> np.ndarray:
    if isinstance(value, list | tuple | range):
        return np.array([_whole_entries(item) for item in value], dtype=bool)
    dtype = str(getattr(value, "dtype", ""))  # by name, since it may be torch's or pandas's
    return np.full(np.shape(value), isinstance(value, Integral) or "int" in dtype.lower())


@dataclass(frozen=True)
class Tolerance:
    relative: float = 1e-6
    absolute: float = 0.0
    neighbours: float = 1e-6  # this share of an array's largest entry is added to the size of each
    whole: float = math.inf  # the most that a whole number may be off by, however large it is

    def wrong_parts(self, got: Reading, want: Parts) -> Iterator[str]:
        """Their labels, in order."""
        for label, right in want.items():
            if not self.close(got.numbers[label], right) or self._miscounts(got, right, label):
                yield label

    def _miscounts(self, got: Reading, want: np.ndarray, label: str) -> bool:
        with np.errstate(all="ignore"):
            is_off = np.abs(got.numbers[label] - want) > self.whole
        return bool(is_off.any() and (is_off & got.whole_entries(label)).any())

    def close(self, got: np.ndarray, want: np.ndarray) -> bool:
        return bool(self.each_close(got, want).all())

    def is_close_number(self, got: float, want: float) -> bool:
        """The same for two plain numbers, for which numpy is slow."""
        if not math.isfinite(want):
            return got == want or (math.isnan(got) and math.isnan(want))
        scale = abs(want) + self.neighbours * abs(want)
        return abs(got - want) <= self.relative * scale + self.absolute

    def each_close(self, got: np.ndarray, want: np.ndarray) -> np.ndarray:
        """Where two arrays agree.

        An entry that cancels to nearly 0 is judged on its neighbours' scale.
        """
        size = np.where(np.isfinite(want), np.abs(want), 0.0)
        scale = size + self.neighbours * size.max(initial=0.0)
        allowed = self.relative * scale + self.absolute
        with np.errstate(all="ignore"):
            near = np.abs(got - want) <= allowed
            equal = got == want  # infinities, whose difference is NaN
            both_nan = np.isnan(got) & np.isnan(want)
        return near | equal | both_nan


def all_finite(arrays: Parts) -> bool:
    return all(np.isfinite(array).all() for array in arrays.values())
