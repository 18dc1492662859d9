"""The process that holds a student's code. It answers with data, and gives no verdicts."""

import builtins
import contextlib
import faulthandler
import importlib
import inspect
import json
import os
import random
import socket
import sys
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from losslab.checking.calling import Outcome, call, code_use, failure
from losslab.checking.values import decode_inputs, encode

from .shell import Shell


class Child:
    """Each `do_` method answers the request of that name."""

    def __init__(self, connection: socket.socket, shell: Shell) -> None:
        self.connection, self.lines = connection, connection.makefile("rb")
        self.shell, self.namespace = shell, shell.user_ns
        self.initial = set(self.namespace)
        self.kept: dict[str, Any] = {}

    def send(self, message: dict[str, Any]) -> None:
        line = json.dumps(message, ensure_ascii=False).encode(errors="replace")
        self.connection.sendall(line + b"\n")

    def do_enter(self) -> dict[str, Any]:
        """Let cells import modules that lie beside the notebook."""
        sys.path.insert(0, str(Path.cwd()))
        return {}

    def do_cell(self, source: str, file: str, go_on: bool, skip: list[int]) -> dict[str, Any]:
        return self.shell.run(source, file, go_on, tuple(skip))

    def do_keep(self, names: list[str]) -> dict[str, Any]:
        """Remember what these names mean now, in case a later cell reuses one."""
        self.kept |= {name: self.namespace[name] for name in names if name in self.namespace}
        return {}

    def do_value(self, name: str) -> dict[str, Any]:
        """Report a variable. An `...` that was never filled in counts as None."""
        if name not in self.namespace:
            return {"outcomes": []}
        value = self.namespace[name]
        if isinstance(value, set):
            value = sorted(value, key=str)
        elif value is ...:
            value = None
        return {"outcomes": [call(lambda: value, ()).to_json()]}

    def do_call(self, name: str, inputs: list[Any], stand_ins: list[str] | None) -> dict[str, Any]:
        """Call a function. With `stand_ins`, first mend what the rest of the notebook did to it."""
        function = self.namespace.get(name)
        if not callable(function):
            return {}
        if stand_ins is None:
            return self._call_on_each(function, inputs)
        with self._mended(stand_ins):
            return self._call_on_each(function, inputs)

    def do_hints(
        self, name: str, trial: dict[str, Any], fixed: list[str], seconds: float
    ) -> dict[str, Any]:
        """Search for a wrong function's later hints. The trial is the one that students have."""
        from losslab.checking.trial import Trial
        from losslab.hints.stages import later_stages

        function = self.namespace[name]
        found = later_stages(Trial.from_json(trial), name, function, set(fixed), seconds)
        places = found.location.places
        return {"stages": found.titled, "line": places[0].line if places else None}

    def _call_on_each(self, function: Callable[..., Any], inputs: list[Any]) -> dict[str, Any]:
        outcomes = [call(function, decode_inputs(args)).to_json() for args in inputs]
        return {"outcomes": outcomes, **asdict(code_use(function)), "reused": self._reused()}

    def _reused(self) -> list[str]:
        """The kept names and the built-in names to which the notebook has given a new meaning."""
        reused = []
        for name, value in self.kept.items():
            if self.namespace.get(name) is not value:
                reused.append(name)
        for name in self.namespace.keys() - self.initial:
            if hasattr(builtins, str(name)):
                reused.append(name)
        return reused

    @contextlib.contextmanager
    def _mended(self, stand_ins: list[str]) -> Iterator[None]:
        """For a while, give reused names their old meanings, and replace the named functions."""
        before = dict(self.namespace)
        for name in self._reused():
            self.namespace.pop(name, None)
        self.namespace.update(self.kept)
        for name in stand_ins:
            self.namespace[name] = self._stand_in(name, before.get(name))
        try:
            yield
        finally:
            for name in stand_ins:
                self.namespace.pop(name, None)
            self.namespace.update(before)

    def _stand_in(self, name: str, own: Any) -> Callable[..., Any]:
        """A function that asks the grader each time, so the reference's code never comes here."""

        def ask(*args: Any, **kwargs: Any) -> Any:
            if kwargs and callable(own):
                bound = inspect.signature(own).bind(*args, **kwargs)
                bound.apply_defaults()
                args = bound.args
            self.send({"need": name, "inputs": [_sendable(arg) for arg in args]})
            outcome = Outcome.from_json(json.loads(self.lines.readline()))
            if outcome.error:
                raise ValueError(f"{name} cannot take these arguments")
            return np.float64(outcome.value) if isinstance(outcome.value, float) else outcome.value

        return ask


def _sendable(arg: Any) -> Any:
    """An argument of a stand-in, as JSON."""
    # A function that came from the grader goes back as it came.
    if sent := getattr(arg, "sent_as", None):
        return sent
    if isinstance(arg, list) and all(isinstance(item, int | float | np.number) for item in arg):
        return encode(np.array(arg))
    return encode(arg)


def _silence_standard_streams() -> None:
    with Path(os.devnull).open("r+b") as null:
        for descriptor in (0, 1, 2):
            os.dup2(null.fileno(), descriptor)


def _fix_seeds() -> None:
    """The same answers get the same score, also when they draw random numbers without a seed."""
    random.seed(0)
    np.random.seed(0)
    # `default_rng()` takes its seed from this module's `randbits`.
    bit_generator = importlib.import_module("numpy.random.bit_generator")
    vars(bit_generator)["randbits"] = random.Random(0).getrandbits


def serve(connection: socket.socket, log: int, shell: Shell) -> None:
    """Answer requests until the grader hangs up. A fatal signal leaves a traceback in `log`."""
    faulthandler.enable(log, all_threads=False)
    _silence_standard_streams()
    _fix_seeds()
    child = Child(connection, shell)
    for line in child.lines:
        request = json.loads(line)
        number, action = request.pop("number"), request.pop("do")
        try:
            reply = getattr(child, f"do_{action}")(**request)
        except BaseException as error:
            reply = {"failures": [failure(error, "").to_json()]}
        child.send({"number": number, **reply})


def serve_unconfined(
    connection: socket.socket, log: str, scratch: str, environment: dict[str, str]
) -> None:
    os.chdir(scratch)
    os.environ.update(environment)
    serve(connection, os.open(log, os.O_WRONLY), Shell.start())
