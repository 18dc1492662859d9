"""Run edited code so that it ends soon, stays small, and changes nothing of the student's."""

import ast
import builtins
import contextlib
import copy
import inspect
import io
import random
import sys
import time
import types
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..checking.calling import invoke
from .limits import MAX_ENTRIES, POWER, TooMuch, careful_numpy, limited, power, refused, size_of

LINES_BETWEEN_CLOCKS, CALLS_A_LINE = 64, 20
UNCHANGING = types.ModuleType | type | int | float | str | np.generic | np.ufunc | None


class Sandpit:
    """A copy of the notebook's variables, in which edited functions are defined and called."""

    def __init__(
        self, namespace: dict[str, Any], used: list[str], home: object, deadline: float
    ) -> None:
        """`home` is the notebook's own namespace, by which its functions are known."""
        self.deadline = deadline  # in processor time
        self.data = {name: namespace[name] for name in used if _can_change(namespace.get(name))}
        # A class's bases are among the names that its methods do not read.
        self.scope = {name: value for name, value in namespace.items() if not _can_change(value)}
        self.scope |= {POWER: power, "__builtins__": builtins, "__name__": "edited"}
        self.scope |= {"range": limited(range), "input": refused, "open": refused}
        for name, value in self.scope.items():
            if value is np:
                self.scope[name] = careful_numpy()
            elif inspect.isfunction(value) and value.__globals__ is home:
                self.scope[name] = self._rebound(value)
        self.scope.setdefault("np", careful_numpy())
        self.lines_run = 0  # in all calls so far
        self.lines_allowed = 0  # the count at which the present call is stopped
        self.calls_left = 0
        self.last_line = 0
        self.library_work = 0  # the last call's own calls, counted as lines

    def _rebound(self, function: Any) -> Callable[..., Any]:
        """The same function, looking its names up here."""
        defaults = copy.deepcopy(function.__defaults__)
        new = types.FunctionType(
            function.__code__, self.scope, None, defaults, function.__closure__
        )
        new.__kwdefaults__ = function.__kwdefaults__
        return new

    def define(self, function: ast.FunctionDef | ast.ClassDef) -> Callable[..., Any] | None:
        """None if the edit does not compile."""
        made: dict[str, Any] = {}
        try:
            exec(compile(ast.Module([function], []), "<edited>", "exec"), self.scope, made)
        except Exception:
            return None
        return made[function.name]

    def call(self, function: Callable[..., Any], args: tuple[Any, ...], lines: int) -> Any:
        """The result, or the error. It may run this many lines."""
        try:
            self.scope |= {name: _fresh(value) for name, value in self.data.items()}
        except Exception as error:  # such as an open file, which no edit may then touch
            return error
        args = tuple(map(_fresh, args))
        self.lines_allowed, earlier = self.lines_run + lines, sys.gettrace()
        self.calls_left = CALLS_A_LINE * lines
        sys.settrace(self._on_call)
        try:
            return invoke(function, args)
        except (Exception, SystemExit, TooMuch) as error:
            return error.with_traceback(None)
        finally:
            sys.settrace(earlier)
            self.library_work = lines - self.calls_left // CALLS_A_LINE

    def is_out_of_time(self) -> bool:
        return time.process_time() > self.deadline

    def _on_call(self, frame: types.FrameType, event: str, arg: Any) -> Any:
        self.calls_left -= 1  # a library can loop too, on what an edit hands it
        if self.calls_left < 0:
            raise TooMuch
        return self._on_line if frame.f_globals is self.scope else None

    def _on_line(self, frame: types.FrameType, event: str, arg: Any) -> Any:
        self.lines_run += 1
        is_late = self.lines_run % LINES_BETWEEN_CLOCKS == 0 and self.is_out_of_time()
        if is_late or self.lines_run > self.lines_allowed:
            raise TooMuch
        is_looping = frame.f_lineno <= self.last_line
        self.last_line = frame.f_lineno
        if is_looping and max(map(size_of, frame.f_locals.values()), default=0) > MAX_ENTRIES:
            raise TooMuch
        return self._on_line


def _can_change(value: Any) -> bool:
    return not isinstance(value, UNCHANGING) and not inspect.isroutine(value)


def _fresh(value: Any) -> Any:
    if type(value) is np.ndarray:
        return value.copy()
    return copy.deepcopy(value) if _can_change(value) else value


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Nothing is printed, and the shared random generators are left as they were."""
    states = random.getstate(), np.random.get_state()
    with (
        contextlib.redirect_stdout(io.StringIO()),
        contextlib.redirect_stderr(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
        np.errstate(all="ignore"),
    ):
        try:
            yield
        finally:
            random.setstate(states[0])
            np.random.set_state(states[1])
