"""Values as plain JSON, to be stored or to cross between processes. Nothing is pickled."""

import base64
import inspect
import numbers
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

MAX_NUMBERS = 250_000
MAX_TEXT = 2_000
MAX_DEPTH = 6
MAX_TYPE_NAME = 60
MAX_DESCRIPTION = 100
INTEGER_LIMIT = 2**63
DTYPES = {"b": "|b1", "i": "<i8", "u": "<i8", "f": "<f8"}

TRUTH = bool | np.bool_
NUMBER = TRUTH | numbers.Real | Decimal
COLLECTION = list | tuple | range | dict


@dataclass(frozen=True)
class Other:
    """Stands for a value that is not data, such as a generator."""

    description: str


def encode(value: Any, depth: int = 0) -> Any:
    """Data as JSON; anything else as a description of it."""
    if value is None:
        return None
    if isinstance(value, str):
        return str(value)[:MAX_TEXT]
    if isinstance(value, NUMBER):
        return _encode_number(value)
    if isinstance(value, COLLECTION):
        return _encode_collection(value, depth)
    if hasattr(type(value), "__array__"):
        return _encode_array(np.asarray(value), depth)
    return _encode_other(value)


def _encode_number(value: Any) -> Any:
    if isinstance(value, TRUTH):
        return bool(value)
    if not isinstance(value, numbers.Integral):
        return float(value)
    if abs(int(value)) >= INTEGER_LIMIT:
        return {"other": "a huge whole number"}
    return int(value)


def _encode_collection(value: Any, depth: int) -> Any:
    if depth >= MAX_DEPTH or len(value) > MAX_NUMBERS:
        return {"other": f"a huge {type(value).__name__}"}
    if isinstance(value, dict):
        return {"dict": {str(key): encode(item, depth + 1) for key, item in value.items()}}
    items = [encode(item, depth + 1) for item in value]
    return {"tuple": items} if isinstance(value, tuple) else items


def _encode_other(value: Any) -> dict[str, str]:
    if isinstance(value, Other):
        return {"other": value.description}
    return {"other": f"a {type(value).__name__[:MAX_TYPE_NAME]}"}


def _encode_array(array: np.ndarray, depth: int) -> Any:
    if array.size > MAX_NUMBERS:
        return {"other": f"a huge array of shape {array.shape}"}
    if array.dtype.kind in "UO" and depth < MAX_DEPTH:  # text, or Python objects
        return encode(array.tolist(), depth + 1)
    if array.dtype.kind not in DTYPES:
        return {"other": f"an array of {array.dtype.name}"}
    data = base64.b64encode(array.astype(DTYPES[array.dtype.kind]).tobytes()).decode()
    return {"array": data, "kind": array.dtype.kind, "shape": list(array.shape)}


def decode(data: Any, depth: int = 0) -> Any:
    """Undo `encode`. Safe on any JSON: what `encode` cannot have written raises ValueError."""
    if depth > MAX_DEPTH + 1:
        raise ValueError("nested too deeply")
    match data:
        case None | float() | str():
            return data
        case int() if abs(data) < INTEGER_LIMIT:
            return data
        case list():
            return [decode(item, depth + 1) for item in data]
        case dict():
            return _decode_tagged(data, depth)
    raise ValueError("not an encoded value")


def _decode_tagged(data: dict[str, Any], depth: int) -> Any:
    """A value that JSON has no form for, whose key says what it is."""
    match data:
        case {"tuple": list(items)}:
            return tuple(decode(items, depth))
        case {"dict": dict(items)}:
            return {key: decode(item, depth + 1) for key, item in items.items()}
        case {"other": str(description)}:
            return Other(description[:MAX_DESCRIPTION])
        case {"array": str(text), "kind": str(kind), "shape": list(shape)}:
            if kind in DTYPES and all(map(_is_side, shape)):
                return np.frombuffer(base64.b64decode(text), DTYPES[kind]).reshape(shape).copy()
    raise ValueError("not an encoded value")


def _is_side(length: Any) -> bool:
    """Whether an array may have an axis of this length. A bool does not count as a number."""
    return type(length) is int and 0 <= length <= MAX_NUMBERS


def encode_function(function: Callable[..., Any]) -> dict[str, str]:
    """A staff-written `def` as text. It may use `np` and nothing else from outside itself."""
    return {"def": textwrap.dedent(inspect.getsource(function)), "name": function.__name__}


def decode_function(data: dict[str, str]) -> Callable[..., Any]:
    """Undo `encode_function`. It runs the text, so it is never given anything of a student's."""
    namespace: dict[str, Any] = {"np": np}
    exec("from __future__ import annotations\n" + data["def"], namespace)
    function = namespace[data["name"]]
    function.sent_as = data
    return function


def encode_inputs(args: tuple[Any, ...]) -> list[Any]:
    """A call's arguments as JSON. Unlike a result, they may include staff-written functions."""
    return [encode_function(arg) if inspect.isfunction(arg) else encode(arg) for arg in args]


def decode_inputs(data: list[Any]) -> tuple[Any, ...]:
    """Undo `encode_inputs`. Like `decode_function`, it is never given anything of a student's."""
    args = []
    for arg in data:
        if isinstance(arg, dict) and "def" in arg:
            args.append(decode_function(arg))
        else:
            args.append(decode(arg))
    return tuple(args)
