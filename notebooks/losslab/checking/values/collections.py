"""Tuples, lists, sets and dicts of any of the other values."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..compare import Reading, WrongForm
from .entry import (
    Inner,
    ValueType,
    blank,
    count,
    encode,
    mismatch,
    named,
    read_into,
    shown,
    within_limit,
)
from .numbers import MOST_SHOWN, as_numbers, read_numbers
from .text import read_labels


class Keywords(dict[str, Any]):
    """As the last of a call's inputs: arguments that are passed by name."""


def _encoded(items: Any, inner: Inner) -> list[Any]:
    within_limit(len(items))
    return [inner(item) for item in items]


def _listed(texts: Iterable[str]) -> str:
    texts = list(texts)
    if len(texts) > MOST_SHOWN:
        texts = [*texts[:MOST_SHOWN], "..."]
    return ", ".join(texts)


def _things(number: int) -> str:
    return f"{number} thing{'' if number == 1 else 's'}"


def _items_of(got: Any, want: Any, label: str, any_length: bool = False) -> list[Any]:
    """A tuple, a list, an array and a series can each stand for another."""
    if not isinstance(got, tuple | list | range) and not getattr(got, "ndim", 0):
        mistake = "wrong_type" if as_numbers(got) is None else "wrong_shape"
        raise mismatch(mistake, got, want, label)
    items = list(got.to_numpy() if hasattr(got, "to_numpy") else got)
    if len(items) != len(want) and not any_length:
        raise mismatch("wrong_shape", got, want, label)
    return items


def spelt(item: Any) -> str:
    """One spelling for things that are equal, such as 1 and 1.0."""
    if isinstance(item, tuple):
        return repr([spelt(part) for part in item])
    if isinstance(item, int | float | np.number):
        return repr(float(item) + 0.0)  # which turns -0.0 to 0.0
    return repr(str(item))


class Tuple(ValueType):
    tag = "tuple"

    def holds(self, kind: type) -> bool:
        return issubclass(kind, tuple)

    def encode(self, value: Any, inner: Inner) -> Any:
        return {self.tag: _encoded(value, inner)}

    def decode(self, data: Any, inner: Inner) -> Any:
        return tuple(map(inner, data[self.tag]))

    def describe(self, value: Any) -> str:
        return f"a tuple of {_things(len(value))}"

    def read(self, got: Any, want: Any, label: str, into: Reading) -> None:
        for i, item in enumerate(_items_of(got, want, label)):
            read_into(item, want[i], f"part {i + 1} of {label}", into)

    def blank(self, value: Any) -> Any:
        return tuple(map(blank, value))

    def count(self, value: Any) -> int:
        return sum(map(count, value))

    def show(self, value: Any) -> str:
        if len(value) == 1:
            return f"({shown(value[0])},)"
        return f"({_listed(map(shown, value))})"


class List(Tuple):
    tag = ""

    def holds(self, kind: type) -> bool:
        return issubclass(kind, list | range)

    def encode(self, value: Any, inner: Inner) -> Any:
        return _encoded(value, inner)

    def decode(self, data: Any, inner: Inner) -> Any:
        return [inner(item) for item in data]

    def describe(self, value: Any) -> str:
        array = as_numbers(value)
        if array is not None and array.ndim > 1:
            return f"a list of shape {array.shape}"
        return f"a list of {_things(len(value))}" if value else "an empty list"

    def read(self, got: Any, want: Any, label: str, into: Reading) -> None:
        are_labels = all(isinstance(item, str) for item in want)
        has_arrays = any(getattr(item, "ndim", 0) for item in want)
        if not are_labels and not has_arrays and (numbers := as_numbers(want)) is not None:
            _items_of(got, want, label, into.any_length)
            read_numbers(got, numbers, label, into)
            into.right[label] = want  # `numbers` has only floats
            return None
        items = _items_of(got, want, label, into.any_length and are_labels)
        if are_labels and all(isinstance(item, str) for item in items):
            return read_labels(items, list(want), label, into)
        for i, (theirs, ours) in enumerate(zip(items, want, strict=False)):
            read_into(theirs, ours, f"entry {i} of {label}", into)
        return None

    def blank(self, value: Any) -> Any:
        return list(map(blank, value))

    def show(self, value: Any) -> str:
        return f"[{_listed(map(shown, value))}]"


class Set(Tuple):
    tag = "set"

    def holds(self, kind: type) -> bool:
        return issubclass(kind, set | frozenset)

    def encode(self, value: Any, inner: Inner) -> Any:
        return {self.tag: sorted(_encoded(value, inner), key=repr)}

    def decode(self, data: Any, inner: Inner) -> Any:
        return {hashable(inner(item)) for item in data[self.tag]}

    def describe(self, value: Any) -> str:
        return "a set"

    def read(self, got: Any, want: Any, label: str, into: Reading) -> None:
        if not self.holds(type(got)):
            raise mismatch("wrong_type", got, want, label)
        into.words[label] = repr(sorted(map(spelt, got)))
        if extra := got - want:
            listed = named(sorted(extra, key=repr))
            into.differs("extra_members", f"{label} has members that do not belong: {listed}.")
        elif lacking := want - got:
            into.differs("missing_members", f"{label} lacks {len(lacking)} of its members.")

    def blank(self, value: Any) -> Any:
        return set()

    def show(self, value: Any) -> str:
        return f"{{{_listed(sorted(map(shown, value)))}}}" if value else "set()"


def hashable(item: Any) -> Any:
    if isinstance(item, list | tuple):
        return tuple(map(hashable, item))
    if isinstance(item, set):
        return frozenset(item)
    return item if item.__hash__ else repr(encode(item))


def check_names(got: Any, want: Any, what: str, label: str) -> None:
    """A dict's keys or a table's columns, in any order."""
    lacking = [name for name in want if name not in got]
    extra = [name for name in got if name not in want]
    if lacking:
        instead = f" It has {named(extra)}." if extra else ""
        raise WrongForm(f"missing_{what}", f"{label} lacks the {what} {named(lacking)}.{instead}")
    if extra:
        raise WrongForm(f"extra_{what}", f"{label} should not have the {what} {named(extra)}.")


class Dict(ValueType):
    tag = "dict"

    def holds(self, kind: type) -> bool:
        return issubclass(kind, dict)

    def encode(self, value: Any, inner: Inner) -> Any:
        keys, items = _encoded(value, inner), _encoded(value.values(), inner)
        if all(isinstance(key, str) for key in keys):
            return {self.tag: dict(zip(keys, items, strict=True))}
        return {self.tag: [[key, item] for key, item in zip(keys, items, strict=True)]}

    def decode(self, data: Any, inner: Inner) -> Any:
        pairs = data[self.tag].items() if isinstance(data[self.tag], dict) else data[self.tag]
        return {hashable(inner(key)): inner(item) for key, item in pairs}

    def describe(self, value: Any) -> str:
        return f"a dict with the keys {named(value)}" if value else "an empty dict"

    def read(self, got: Any, want: Any, label: str, into: Reading) -> None:
        if not isinstance(got, dict):
            raise mismatch("wrong_type", got, want, label)
        check_names(got, want, "key", label)
        for key in want:
            read_into(got[key], want[key], f"{label}'s {shown(key)}", into)

    def blank(self, value: Any) -> Any:
        return {key: blank(item) for key, item in value.items()}

    def count(self, value: Any) -> int:
        return sum(map(count, value.values()))

    def show(self, value: Any) -> str:
        pairs = [f"{shown(key)}: {shown(item)}" for key, item in value.items()]
        return "{" + _listed(pairs) + "}"


class KeywordArguments(Dict):
    tag = "keywords"

    def holds(self, kind: type) -> bool:
        return kind is Keywords

    def decode(self, data: Any, inner: Inner) -> Any:
        return Keywords(super().decode(data, inner))
