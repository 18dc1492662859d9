"""The process that holds a student's code. It answers with data, and gives no verdicts."""

import base64
import builtins
import contextlib
import faulthandler
import functools
import importlib
import json
import os
import random
import socket
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from losslab import show
from losslab.checking.calling import Outcome, call, code_use, failure
from losslab.checking.sending import decode_inputs
from losslab.checking.using import Use
from losslab.checking.values import decode

from . import frames, programs
from .shell import Shell
from .standing_in import Instances, StandIn


class Child:
    """Each `do_` method answers the request of that name."""

    def __init__(self, connection: socket.socket, shell: Shell) -> None:
        self.connection, self.lines = connection, connection.makefile("rb")
        self.shell, self.namespace = shell, shell.user_ns
        self.initial = set(self.namespace)
        self.kept: dict[str, Any] = {}
        self.instances = Instances()

    def send(self, message: dict[str, Any]) -> None:
        line = json.dumps(message, ensure_ascii=False).encode(errors="replace")
        self.connection.sendall(line + b"\n")

    def do_enter(self) -> dict[str, Any]:
        """Let cells import modules that lie beside the notebook."""
        frames.FOLDER = str(Path.cwd())
        sys.path.insert(0, frames.FOLDER)
        return {}

    def do_nothing(self) -> dict[str, Any]:
        return {}

    def do_cell(
        self, source: str, file: str, go_on: bool, skip: list[int], figures: bool
    ) -> dict[str, Any]:
        """Without `figures`, the course's own figures are not drawn."""
        show.draws_figures = figures
        return self.shell.run_and_remember(source, file, go_on, tuple(skip))

    def keep(self, names: list[str]) -> None:
        """Remember what these names mean now, in case a later cell reuses one."""
        for name in names:
            if name in self.namespace:
                self.kept[name] = self.namespace[name]

    def do_take(self, name: str) -> dict[str, Any]:
        """Report a variable and delete it. An `...` that was never filled in counts as None."""
        if name not in self.namespace:
            return {"outcomes": []}
        value = self.namespace.pop(name)
        if isinstance(value, set):
            value = sorted(value, key=str)
        elif value is ...:
            value = None
        return {"outcomes": [call(lambda: value, ()).to_json()]}

    def do_call(
        self, name: str, inputs: list[Any], use: dict[str, Any], mending: dict[str, Any]
    ) -> dict[str, Any]:
        """Put an answer to use. With `mending`, first mend what the rest of the notebook did."""
        how = Use.from_json(use)
        with self._mended(**mending) if mending else contextlib.nullcontext():
            work = self.namespace.get(name)
            if name not in self.namespace or not (how.is_variable or callable(work)):
                return {}
            outcomes = [call(how.of(work), decode_inputs(args)).to_json() for args in inputs]
            return {"outcomes": outcomes, **asdict(code_use(work)), "reused": self._reused()}

    def do_files(self) -> dict[str, Any]:
        """The files in its folder, for a grader that cannot see them."""
        found = {}
        for path in filter(Path.is_file, Path(frames.FOLDER).rglob("*")):
            name = path.relative_to(frames.FOLDER).as_posix()
            found[name] = base64.b64encode(path.read_bytes()).decode()
        return {"files": found}

    def do_stand_in(
        self, name: str, inputs: list[Any], instance: int | None, member: str | None
    ) -> dict[str, Any]:
        """In the process that has the references: do what a student's code asks of one."""
        served = functools.partial(self.instances.serve, self.namespace[name], instance, member)
        return {"outcomes": [call(served, decode_inputs(inputs)).to_json()]}

    def do_start_afresh(self) -> dict[str, Any]:
        """In the process that has the references: forget the last student."""
        self.instances = Instances()
        _fix_seeds()
        self.shell.has_seeded_torch = False
        self.shell.seed_torch()
        return {}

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
    def _mended(
        self, functions: list[str], classes: list[str], values: dict[str, Any], redo: list[str]
    ) -> Iterator[None]:
        """For a while, give reused names their old meanings, and replace what has failed."""
        before = dict(self.namespace)
        for name in self._reused():
            self.namespace.pop(name, None)
        self.namespace.update(self.kept)
        for name in functions:
            stand_in = StandIn(self._ask, name, before.get(name))
            self.namespace[name] = stand_in.make if name in classes else stand_in.call
        self.namespace |= {name: decode(value) for name, value in values.items()}
        for statement in redo:
            self.shell.run(statement, "<again>")
        try:
            yield
        finally:
            for name in functions:
                self.namespace.pop(name, None)
            self.namespace.update(before)

    def _ask(self, request: dict[str, Any]) -> Outcome:
        self.send(request)
        return Outcome.from_json(json.loads(self.lines.readline()))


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
            child.keep(request.pop("keep", []))
            reply = getattr(child, f"do_{action}")(**request)
        except BaseException as error:
            reply = {"failures": [failure(error, "").to_json()]}
        child.send({"number": number, "programs": programs.take_noted(), **reply})


def serve_unconfined(
    connection: socket.socket, log: str, scratch: str, environment: dict[str, str]
) -> None:
    os.chdir(scratch)
    os.environ.update(environment)
    serve(connection, os.open(log, os.O_WRONLY), Shell.start())
