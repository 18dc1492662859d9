"""Call a function on copies of its inputs, and note what happened and what its code refers to."""

import contextlib
import copy
import dis
import inspect
import io
import traceback
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from types import CodeType
from typing import Any

import numpy as np

from .values import decode, encode

MAX_NOTE = 300  # characters of an error's type, text or line
MAX_PRINTED = 2_000
NUMERIC = np.ndarray | list | dict | float | int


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

    heard = ""

    def write(self, text: str) -> int:
        self.heard += text[: MAX_PRINTED - len(self.heard)]
        return len(text)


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
            result = function(*copy.deepcopy(args))
            # The round trip gives the notebook the same value as the grader would receive.
            return Outcome(decode(encode(result)), printed=listener.heard)
        except (Exception, SystemExit) as error:
            code = getattr(function, "__code__", None)
            return replace(failure(error, getattr(code, "co_filename", "")), printed=listener.heard)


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


def code_use(function: Callable[..., Any]) -> CodeUse:
    """Read a function's bytecode, without running it."""
    function = inspect.unwrap(function)
    if not inspect.isfunction(function):
        return CodeUse()
    code, namespace = function.__code__, function.__globals__
    parameters = code.co_varnames[: code.co_argcount]
    read = _locals_read(code)
    names = sorted(_globals_read(code, namespace))
    return CodeUse(
        unused=[name for name in parameters if name not in read],
        data=[name for name in names if isinstance(namespace.get(name), NUMERIC)],
        names=names,
    )


def _locals_read(code: CodeType) -> set[str]:
    read: set[str] = set()
    for step in _instructions(code):
        if "LOAD_FAST" in step.opname or step.opname == "LOAD_DEREF":
            if isinstance(step.argval, tuple):  # from Python 3.13, one step can load two names
                read.update(step.argval)
            else:
                read.add(step.argval)
    return read


def _globals_read(code: CodeType, namespace: dict[str, Any]) -> set[str]:
    """The global names that the code reads, itself or through helpers in the same notebook."""
    names: set[str] = set()
    pending = [code]
    while pending:
        for step in _instructions(pending.pop()):
            if step.opname == "LOAD_GLOBAL" and step.argval not in names:
                names.add(step.argval)
                helper = namespace.get(step.argval)
                if inspect.isfunction(helper) and helper.__globals__ is namespace:
                    pending.append(helper.__code__)
    return names


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    """The code's instructions, and those of the functions and comprehensions inside it."""
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)
