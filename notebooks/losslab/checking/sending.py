"""Staff-written functions as text, and a call's inputs, which may include them."""

import functools
import importlib
import inspect
import sys
import textwrap
from collections.abc import Callable
from typing import Any

import numpy as np

from .calling import globals_in
from .values import decode, encode


def outside_names(function: Callable[..., Any]) -> dict[str, Any]:
    """What a function reads from its module, apart from `np`, which it always has."""
    scope = function.__globals__
    return {name: scope[name] for name in sorted(globals_in(function) & scope.keys() - {"np"})}


def import_of(value: Any) -> list[str] | None:
    """The module and the member by which any process can import it, if it is a library's."""
    if inspect.ismodule(value):
        return [value.__name__, ""] if sys.modules.get(value.__name__) is value else None
    module, name = getattr(value, "__module__", ""), getattr(value, "__name__", "")
    if name and getattr(sys.modules.get(module), name, None) is value:
        return [module, name]
    return None


@functools.lru_cache(maxsize=256)
def encode_function(function: Callable[..., Any]) -> dict[str, Any]:
    """A staff-written `def`. It may use libraries, and nothing else from outside itself."""
    if sent := getattr(function, "sent_as", None):
        return sent
    data = {"def": textwrap.dedent(inspect.getsource(function)), "name": function.__name__}
    found = {name: import_of(value) for name, value in outside_names(function).items()}
    imports = {name: where for name, where in found.items() if where}
    return {**data, "imports": imports} if imports else data


def decode_function(data: dict[str, Any]) -> Callable[..., Any]:
    """Undo `encode_function`. It runs the text, so it is never given anything of a student's."""
    namespace: dict[str, Any] = {"np": np}
    for name, (module, member) in data.get("imports", {}).items():
        library = importlib.import_module(module)
        namespace[name] = getattr(library, member) if member else library
    exec("from __future__ import annotations\n" + data["def"], namespace)
    function = namespace[data["name"]]
    function.sent_as = data
    return function


def encode_inputs(args: tuple[Any, ...]) -> list[Any]:
    """A call's arguments as JSON. Unlike a result, they may include staff-written functions."""
    return [encode_function(arg) if inspect.isfunction(arg) else encode(arg) for arg in args]


def decode_inputs(data: list[Any]) -> tuple[Any, ...]:
    """Undo `encode_inputs`. Like `decode_function`, it is never given anything of a student's."""
    return tuple(decode_function(arg) if is_function(arg) else decode(arg) for arg in data)


def is_function(encoded: Any) -> bool:
    return isinstance(encoded, dict) and "def" in encoded
