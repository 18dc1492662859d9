"""Call a function on copies of its inputs, and note what happened and what its code refers to."""

import contextlib
import copy
import dis
import functools
import inspect
import io
import sys
import traceback
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from types import CodeType
from typing import Any

import numpy as np

from .values import decode, encode
from .values.collections import Keywords
from .values.tensors import with_gradients

MAX_NOTE = 300  # characters of an error's type, text or line
MAX_PRINTED = 2_000


@dataclass
class Outcome:
    """What one call gave: a value, or an error with its type, text and line."""

    value: Any = None
    error: str = ""
    detail: str = ""
    line: str = ""
    printed: str = ""

    def to_json(self) -> dict[str, Any]:
        notes = {key: item for key, item in vars(self).items() if key != "value" and item}
        return {"value": encode(self.value), **notes}

    @classmethod
    def from_json(cls, data: Any) -> "Outcome":
        if not isinstance(data, dict):
            raise ValueError("not an outcome")
        return cls(
            value=decode(data.get("value")),
            error=str(data.get("error", ""))[:MAX_NOTE],
            detail=str(data.get("detail", ""))[:MAX_NOTE],
            line=str(data.get("line", ""))[:MAX_NOTE],
            printed=str(data.get("printed", ""))[:MAX_PRINTED],
        )


@dataclass
class CodeUse:
    """What a function's code refers to, its helpers included."""

    unused: list[str] = field(default_factory=list)  # parameters that it never reads
    data: list[str] = field(default_factory=list)  # notebook variables that hold numbers
    names: list[str] = field(default_factory=list)  # every global name


class _Listener(io.TextIOBase):
    """Keeps the start of what is printed."""

    heard, encoding = "", "utf-8"

    def writable(self) -> bool:
        return True

    def write(self, text: str) -> int:
        self.heard += text[: MAX_PRINTED - len(self.heard)]
        return len(text)


def invoke(function: Callable[..., Any], args: tuple[Any, ...]) -> Any:
    """Call with a case's inputs, the last of which may be its keyword arguments."""
    if args and isinstance(args[-1], Keywords):
        result = function(*args[:-1], **args[-1])
    else:
        result = function(*args)
    return with_gradients(result, function, args) if "torch" in sys.modules else result


def copies(args: tuple[Any, ...]) -> tuple[Any, ...]:
    """Inputs that a function is free to change."""
    return tuple(map(_copy, args))


def _copy(value: Any) -> Any:
    if type(value) is np.ndarray and not value.dtype.hasobject:  # the usual case, and quick
        return value.copy(order="K")
    return copy.deepcopy(value)


def call(function: Callable[..., Any], args: tuple[Any, ...]) -> Outcome:
    """Call quietly, on copies of `args`. An error becomes part of the outcome."""
    listener = _Listener()
    with (
        contextlib.redirect_stdout(listener),
        contextlib.redirect_stderr(_Listener()),
        warnings.catch_warnings(action="ignore"),
        np.errstate(all="ignore"),
    ):
        try:
            result = invoke(function, copies(args))
            # The round trip gives the notebook the same value as the grader would receive.
            return Outcome(decode(encode(result)), printed=listener.heard)
        except (Exception, SystemExit) as error:
            file = getattr(function, "written_in", None) or file_of(function)
            return replace(failure(error, file), printed=listener.heard)


def functions_of(work: Any) -> list[Any]:
    """A function itself, or the methods that are written in a class."""
    members = vars(work).values() if inspect.isclass(work) else [work]
    found = []
    for member in map(_function_in, members):
        if inspect.isfunction(member) and inspect.isfunction(undecorated := inspect.unwrap(member)):
            found.append(undecorated)
    if inspect.isclass(work):  # a dataclass has methods that nobody wrote
        return [own for own in found if own.__code__.co_filename != "<string>"]
    return found


def _function_in(member: Any) -> Any:
    if isinstance(member, property):
        return member.fget
    return member.__func__ if isinstance(member, staticmethod | classmethod) else member


def file_of(work: Any) -> str:
    return next((own.__code__.co_filename for own in functions_of(work)), "")


def failure(error: BaseException, filename: str) -> Outcome:
    """An error, placed at the last line that it passed in `filename`."""
    line, detail = _last_line(error, filename), str(error)
    if isinstance(error, SyntaxError):
        text = (error.text or "").strip()
        line, detail = f"line {error.lineno}: {text}", error.msg
    # numpy raises a subclass of its own.
    kind = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
    return Outcome(error=kind, detail=str(detail)[:MAX_NOTE], line=line[:MAX_NOTE])


def _last_line(error: BaseException, filename: str) -> str:
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if frame.filename == filename:
            return f"line {frame.lineno}: {frame.line}"
    return ""


def code_use(work: Any) -> CodeUse:
    """Read the bytecode of a function, or of a class's methods, without running it."""
    if not (functions := functions_of(work)):
        return CodeUse()
    code, namespace = functions[0].__code__, functions[0].__globals__
    parameters = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    read = _locals_read(code)
    names = sorted(_globals_read(functions, namespace))
    return CodeUse(
        unused=[name for name in parameters if name not in read and not inspect.isclass(work)],
        data=[name for name in names if _is_data(namespace.get(name))],
        names=names,
    )


def _is_data(value: Any) -> bool:
    return isinstance(value, list | dict | float | int) or hasattr(type(value), "__array__")


def _locals_read(code: CodeType) -> set[str]:
    read: set[str] = set()
    for step in _instructions(code):
        if "LOAD_FAST" in step.opname or step.opname == "LOAD_DEREF":
            if isinstance(step.argval, tuple):  # from Python 3.13, one step can load two names
                read.update(step.argval)
            else:
                read.add(step.argval)
    return read


def globals_in(function: Any) -> set[str]:
    return {
        step.argval for step in _instructions(function.__code__) if step.opname == "LOAD_GLOBAL"
    }


def _globals_read(functions: list[Any], namespace: dict[str, Any]) -> set[str]:
    """The global names that they read, themselves or through helpers in the same notebook."""
    names: set[str] = set()
    pending = list(functions)
    while pending:
        for name in globals_in(pending.pop()) - names:
            names.add(name)
            helpers = functions_of(namespace.get(name))
            pending += [helper for helper in helpers if helper.__globals__ is namespace]
    return names


@functools.lru_cache(maxsize=256)
def _instructions(code: CodeType) -> list[dis.Instruction]:
    """The code's instructions, and those of the functions and comprehensions inside it."""
    found = list(dis.get_instructions(code))
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            found += _instructions(constant)
    return found
