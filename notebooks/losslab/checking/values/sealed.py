"""A variable's right value as the notebook has it: it can be checked against, and not read."""

import hashlib
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..compare import Reading, Tolerance
from .entry import Inner, ValueType, blank, describe, read, read_into

SMALLEST_STEP = 1e-300


@dataclass
class Sealed:
    """Numbers are rounded to a grid and hashed.

    Each number's grid is shifted so that the right value lies in the middle of a cell. Then all
    that is near enough rounds alike, and the shift gives away only digits that do not count.
    """

    form: Any
    grids: dict[str, tuple[float, np.ndarray]]  # for each part: the step, and the shifts
    hashes: dict[str, str]


def _hashes(reading: Reading, grids: dict[str, tuple[float, np.ndarray]]) -> dict[str, str]:
    spelt = dict(reading.words)
    for label, (step, shifts) in grids.items():
        with np.errstate(all="ignore"):
            cells = np.round(reading.numbers[label] / step - shifts)
        spelt[label] = repr((cells + 0.0).tolist())  # the sum turns -0.0 to 0.0
    return {
        label: hashlib.sha256(f"{label}{text}".encode(errors="replace")).hexdigest()
        for label, text in spelt.items()
    }


def seal(value: Any, tolerance: Tolerance) -> Sealed:
    form, grids = blank(value), {}
    reading, as_given = read(value, form), read(value, value)
    for label, numbers in reading.numbers.items():
        finite = np.where(np.isfinite(numbers), numbers, 0.0)
        allowed = tolerance.relative * np.abs(finite).max(initial=0.0) + tolerance.absolute
        if as_given.whole_entries(label).any():
            allowed = min(allowed, tolerance.whole)
        step = 10.0 ** math.ceil(math.log10(max(2 * allowed, SMALLEST_STEP)))
        cells = finite / step
        grids[label] = step, np.asarray(np.round(cells - np.round(cells), 1) + 0.0, np.float32)
    return Sealed(form, grids, _hashes(reading, grids))


class Seals(ValueType):
    tag = "sealed"

    def holds(self, kind: type) -> bool:
        return kind is Sealed

    def encode(self, value: Any, inner: Inner) -> Any:
        return {self.tag: inner(value.form), "grids": inner(value.grids), "hashes": value.hashes}

    def decode(self, data: Any, inner: Inner) -> Any:
        return Sealed(inner(data[self.tag]), inner(data["grids"]), data["hashes"])

    def describe(self, value: Any) -> str:
        return describe(value.form)

    def read(self, got: Any, want: Any, label: str, into: Reading) -> None:
        if got is want:
            return
        reading = Reading()
        read_into(got, want.form, label, reading)
        theirs = _hashes(reading, want.grids)
        for part, right in want.hashes.items():
            if theirs.get(part) != right:
                into.differs(None, f"{part} is not right yet. Print each step, and round none.")
