"""Numbers and numpy arrays."""

import base64
import numbers
from decimal import Decimal
from typing import Any

import numpy as np

from ..compare import Reading
from .entry import (
    MAX_ENTRIES,
    Inner,
    Other,
    TooLarge,
    ValueType,
    blank,
    describe,
    is_from,
    mismatch,
    read_into,
    shown,
    within_limit,
)

INTEGER_LIMIT, LARGEST_INDEX = 2**63, 1000
MAX_CHARACTERS = 10_000_000  # in an array of text, where every entry is as wide as the longest
DTYPES = {"b": "|b1", "i": "<i8", "u": "<i8", "f": "<f8", "single": "<f4"}
MOST_SHOWN, DIGITS = 60, 6
TRUTH = bool | np.bool_


def as_numbers(value: Any) -> np.ndarray | None:
    """The value as an array of floats, or None if it is ragged or holds anything but numbers."""
    if type(value) is not np.ndarray and is_from("torch", "Tensor", type(value)):
        value = value.detach().cpu().double()
    try:
        array = np.asarray(value)
    except (ValueError, RuntimeError):  # the second is torch's, for tensors with gradients
        return _stacked(value)
    if array.dtype.kind == "O" and array.ndim and all(map(_is_number, array.flat)):
        return array.astype(float)
    return array.astype(float) if array.dtype.kind in "biuf" else None


def _usable_as_indices(array: np.ndarray) -> np.ndarray:
    """In a browser an index has 32 bits, and `np.bincount` and `np.repeat` refuse 64.

    Larger whole numbers keep their 64 bits, so that their squares do not overflow.
    """
    if array.dtype.kind != "i" or array.dtype == np.intp:
        return array
    if np.all((array > -LARGEST_INDEX) & (array < LARGEST_INDEX)):
        return array.astype(np.intp)
    return array


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float)


def _stacked(items: Any) -> np.ndarray | None:
    """A list's items as one array, if each is numbers of the same shape."""
    if not isinstance(items, list | tuple):
        return None
    arrays = [as_numbers(item) for item in items]
    shapes = {None if array is None else array.shape for array in arrays}
    return np.array(arrays) if len(shapes) == 1 and None not in shapes else None


def read_numbers(got: Any, want: Any, label: str, into: Reading) -> None:
    """Any container will do, provided that it has the shape of `want`."""
    array, shape = as_numbers(got), np.shape(want)
    if array is None:
        raise mismatch("wrong_type", got, want, label)
    is_as_good = into.any_length and array.ndim == len(shape) == 1 and array.size > 0
    if array.shape != shape and not is_as_good:
        raise mismatch("wrong_shape", got, want, label)
    into.numbers[label], into.right[label] = array, want


class Number(ValueType):
    def holds(self, kind: type) -> bool:
        return issubclass(kind, TRUTH | numbers.Real | Decimal) and kind is not np.timedelta64

    def encode(self, value: Any, inner: Inner) -> Any:
        if isinstance(value, TRUTH):
            return bool(value)
        if not isinstance(value, numbers.Integral):
            return float(value)
        within_limit(abs(int(value)), INTEGER_LIMIT - 1)
        return int(value)

    def decode(self, data: Any, inner: Inner) -> Any:
        return self.encode(data, inner)

    def describe(self, value: Any) -> str:
        return "one number"

    def read(self, got: Any, want: Any, label: str, into: Reading) -> None:
        read_numbers(got if got is not want else float(got), want, label, into)

    def blank(self, value: Any) -> Any:
        return 0.0

    def show(self, value: Any) -> str:
        return f"{value:.{DIGITS}g}" if isinstance(value, float) else str(value)


class Array(ValueType):
    """Of numbers, or else of text or objects, which are compared as lists are."""

    tag = "array"

    def holds(self, kind: type) -> bool:
        return hasattr(kind, "__array__")

    def encode(self, value: Any, inner: Inner) -> Any:
        array = np.asarray(value)
        within_limit(array.size)
        kind = "single" if array.dtype == np.float32 else array.dtype.kind
        shape = list(array.shape)
        if kind in DTYPES:
            data = base64.b64encode(array.astype(DTYPES[kind]).tobytes()).decode()
            return {self.tag: data, "kind": kind, "shape": shape}
        if kind not in "UO":
            return inner(Other(f"an array of {array.dtype.name}"))
        if array.ndim == 0:
            return inner(array.item())
        within_limit(array.size * array.itemsize // 4, MAX_CHARACTERS)
        return {self.tag: [inner(item) for item in array.flat], "kind": kind, "shape": shape}

    def decode(self, data: Any, inner: Inner) -> Any:
        kind, shape = data["kind"], data["shape"]
        if not all(type(side) is int and 0 <= side <= MAX_ENTRIES for side in shape):
            raise TooLarge
        if kind in DTYPES:
            flat = np.frombuffer(base64.b64decode(data[self.tag]), DTYPES[kind])
            return _usable_as_indices(flat).reshape(shape).copy()
        items = [inner(item) for item in data[self.tag]]
        if kind != "U":
            return np.fromiter(items, object, len(items)).reshape(shape)
        within_limit(len(items) * max(map(str.__len__, items), default=0), MAX_CHARACTERS)
        return np.array(items, dtype=str).reshape(shape)

    def describe(self, value: Any) -> str:
        array = np.asarray(value)
        if array.ndim == 0:
            return "one number" if _has_numbers(array) else describe(str(array))
        if _has_numbers(array):
            return f"an array of shape {array.shape}"
        return f"an array of labels, of shape {array.shape}"

    def read(self, got: Any, want: Any, label: str, into: Reading) -> None:
        if _has_numbers(want := np.asarray(want)):
            read_numbers(got, want, label, into)
        else:
            read_into(got, want.tolist(), label, into)

    def blank(self, value: Any) -> Any:
        array = np.asarray(value)
        return np.zeros_like(array) if _has_numbers(array) else blank(array.tolist())

    def count(self, value: Any) -> int:
        return int(np.size(value))

    def show(self, value: Any) -> str:
        array = np.asarray(value)
        if array.size <= MOST_SHOWN:
            return shown(array.tolist())
        start = ", ".join(map(shown, array.ravel()[:4].tolist()))
        return f"an array of shape {array.shape} that starts {start}"


def _has_numbers(array: np.ndarray) -> bool:
    return array.dtype.kind in "biuf"
