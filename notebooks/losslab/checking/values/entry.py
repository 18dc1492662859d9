"""What an entry for a type has to say, and the functions that ask the right entry.

Values cross between processes as plain JSON. Nothing is pickled.
"""

import functools
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..compare import Parts, Reading, Tolerance, WrongForm

MAX_ENTRIES = 250_000
MAX_DEPTH = 8
MAX_DESCRIPTION = 100
MOST_NAMED = 5  # keys or columns in one message
Inner = Callable[[Any], Any]  # encodes or decodes what a value holds


@dataclass(frozen=True)
class Other:
    """Stands for a value that is not data, such as a generator."""

    description: str


class TooLarge(Exception):
    pass


class ValueType:
    """The defaults suit a value that is shown as Python shows it, and has nothing inside."""

    tag = ""  # its key in JSON. Without one, JSON has a form for it

    def holds(self, kind: type) -> bool:
        """Whether values of this class belong to this entry."""
        raise NotImplementedError

    def encode(self, value: Any, inner: Inner) -> Any:
        """The value as JSON: a dict whose first key is `tag`. `inner` encodes what it holds."""
        return value

    def decode(self, data: Any, inner: Inner) -> Any:
        """A student may have written the data. Any error counts as a refusal."""
        raise ValueError

    def describe(self, value: Any) -> str:
        """Its type and shape in words, without its content."""
        raise NotImplementedError

    def read(self, got: Any, want: Any, label: str, into: Reading) -> None:
        """Take `got` apart as `want` is laid out, into `into`. A hint calls it `label`.

        Raise WrongForm if its type or shape is wrong. No message gives away the content of `want`.
        """
        raise mismatch("wrong_type", got, want, label)

    def blank(self, value: Any) -> Any:
        """The same form, with no content."""
        return value

    def count(self, value: Any) -> int:
        """How many things there are to read in it."""
        return 1

    def show(self, value: Any) -> str:
        """As a hint's small example prints it."""
        return repr(value)


class Nothing(ValueType):
    def holds(self, kind: type) -> bool:
        return kind is type(None)

    def describe(self, value: Any) -> str:
        return "None"

    def read(self, got: Any, want: Any, label: str, into: Reading) -> None:
        if got is not None:
            super().read(got, want, label, into)


class Unknown(ValueType):
    """Whatever no other entry holds. Only a description of it crosses, and it is never right."""

    tag = "other"

    def encode(self, value: Any, inner: Inner) -> Any:
        return {self.tag: self.describe(value)}

    def decode(self, data: Any, inner: Inner) -> Any:
        return Other(str(data[self.tag])[:MAX_DESCRIPTION])

    def describe(self, value: Any) -> str:
        return value.description if isinstance(value, Other) else f"a {type(value).__name__[:60]}"

    def show(self, value: Any) -> str:
        return self.describe(value)


TYPES: list[ValueType] = [Nothing()]
UNKNOWN = Unknown()


@functools.lru_cache(maxsize=256)
def _entry_for(kind: type) -> ValueType:
    return next((entry for entry in TYPES if entry.holds(kind)), UNKNOWN)


def entry_of(value: Any) -> ValueType:
    return _entry_for(type(value))  # type: ignore[arg-type]


def is_from(library: str, name: str, kind: type) -> bool:
    """Whether a class is that library's. One that nobody has imported has made no values."""
    return issubclass(kind, getattr(sys.modules.get(library), name, ()))


def encode(value: Any, depth: int = 0) -> Any:
    """Data as JSON; anything else as a description of it."""
    try:
        if depth > MAX_DEPTH:
            raise TooLarge
        return entry_of(value).encode(value, lambda item: encode(item, depth + 1))
    except TooLarge:
        return {UNKNOWN.tag: f"a huge {type(value).__name__}"}


@functools.cache
def _by_tag() -> dict[str, ValueType]:
    return {entry.tag: entry for entry in (*TYPES, UNKNOWN) if entry.tag}


def decode(data: Any, depth: int = 0) -> Any:
    """Undo `encode`. Safe on any JSON: what `encode` cannot have written raises ValueError."""
    if depth > MAX_DEPTH + 1:
        raise ValueError("nested too deeply")
    if data is None or isinstance(data, float | str):
        return data
    try:
        entry = _by_tag()[next(iter(data))] if isinstance(data, dict) else entry_of(data)
        return entry.decode(data, lambda item: decode(item, depth + 1))
    except Exception as error:
        raise ValueError("not an encoded value") from error


def within_limit(size: int, limit: int = MAX_ENTRIES) -> None:
    if size > limit:
        raise TooLarge


def describe(value: Any) -> str:
    return entry_of(value).describe(value)


def blank(value: Any) -> Any:
    return entry_of(value).blank(value)


def count(value: Any) -> int:
    return entry_of(value).count(value)


def shown(value: Any) -> str:
    return entry_of(value).show(value)


def mismatch(name: str, got: Any, want: Any, label: str) -> WrongForm:
    return WrongForm(name, f"{label} is {describe(got)}, and it should be {describe(want)}.")


def named(things: Any) -> str:
    """A few keys or columns, for a message."""
    listed = [shown(thing)[:40] for thing in things]
    text = ", ".join(listed[:MOST_NAMED])
    if len(listed) > MOST_NAMED:
        text += f" and {len(listed) - MOST_NAMED} more"
    return text


def read_into(got: Any, want: Any, label: str, into: Reading) -> None:
    entry_of(want).read(got, want, label, into)


def read(got: Any, want: Any, any_length: bool = False) -> Reading:
    """Raises WrongForm unless `got` is laid out as `want` is."""
    if type(got) is not type(want):  # gradients that nobody asked for do no harm
        got = getattr(got, "without_gradients", got)
    reading = Reading(any_length)
    read_into(got, want, "your result", reading)
    return reading


def parts(got: Any, want: Any) -> Parts:
    return read(got, want).numbers


def agrees(got: Any, want: Any, tolerance: Tolerance) -> bool:
    """Whether `got` has the form and the content of `want`, and numbers that are close to it."""
    if isinstance(got, float) and isinstance(want, float):
        return tolerance.is_close_number(float(got), float(want))
    try:
        theirs, ours = read(got, want), parts(want, want)
    except WrongForm:
        return False
    if theirs.difference:
        return False
    return not any(tolerance.wrong_parts(theirs, ours))
