"""Inside Pyodide: make it like the Python of the other back ends, and then run the same child."""

import asyncio
import gc
import importlib
import json
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from types import FrameType
from typing import Any, BinaryIO, NoReturn

from . import arithmetic, integers, plots

integers.install()  # before anything of the kit's imports numpy
arithmetic.install()

from .. import child, programs  # noqa: E402
from ..shell import Shell  # noqa: E402

# They are compiled once, into the snapshot. `canvas` has to find that matplotlib is lacking.
PRELOAD = """
losslab.figures.canvas losslab.hints.stages numpy.testing
csv decimal doctest fractions statistics unittest.mock
"""
MOST_FRAMES = 100


class Connection:
    """Deno's standard input and output, with the two methods of a socket that the child uses."""

    def __init__(self) -> None:
        self.reading, self.writing = os.dup(0), os.dup(1)

    def makefile(self, mode: str) -> BinaryIO:
        return os.fdopen(self.reading, "rb")

    def sendall(self, data: bytes) -> None:
        os.write(self.writing, data)


def _refusal(what: str) -> Callable[..., NoReturn]:
    """A function that raises `PermissionError`, so that an answer which needs it is held."""

    def refuse(*args: Any, **kwargs: Any) -> NoReturn:
        raise PermissionError(f"{what} under `wasm` isolation")

    return refuse


def _sleep(seconds: float) -> None:
    """Pyodide's own also spins, but where no pulse can say which line is waiting."""
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        pass


def _replace_what_is_lacking() -> None:
    """Pyodide's own versions fail in ways that would look like the student's fault."""
    replacements = [
        (threading.Thread, "start", _refusal("there are no threads")),
        (asyncio, "run", _refusal("there is no event loop")),
        (os, "fork", _refusal("there are no processes")),
        (socket.socket, "__init__", _refusal("there is no network")),
        (socket, "getaddrinfo", _refusal("there is no network")),
        (time, "sleep", _sleep),
    ]
    for owner, name, replacement in replacements:
        setattr(owner, name, replacement)


def prepare() -> None:
    """What the warm process does for the other back ends. The snapshot is taken after it."""
    sys.dont_write_bytecode = True
    shell = Shell.start()
    for name in PRELOAD.split():
        importlib.import_module(name)
    shell.run("1", "<warm-up>")
    programs.note_attempts()
    shell.refuse_programs()
    _replace_what_is_lacking()
    plots.install(lambda text: shell.outputs.add_once("text/plain", text))
    gc.collect()
    gc.freeze()


def serve(looks: Callable[[], int]) -> None:
    """Run the child, and report where it is at each statement and each pulse of `main.mjs`.

    `looks` counts how often Python has looked for a signal, which it does not do inside numpy.
    """
    connection: Any = Connection()

    def report(frames: list[tuple[str, int]]) -> None:
        said = json.dumps({"frames": frames, "looks": looks()})
        connection.sendall(f"@{said}\n".encode())

    def on_pulse(number: int, frame: FrameType | None) -> None:
        frames = []
        while frame:
            if frame.f_code.co_filename.startswith("<cell "):
                frames.append((frame.f_code.co_filename, frame.f_lineno or 0))
            frame = frame.f_back
        del frames[MOST_FRAMES:-1]  # the outermost stays, since it is the cell's own statement
        report(frames)

    sys.path[:] = filter(None, sys.path)  # Pyodide has put the working folder there
    shell: Any = Shell.instance()
    shell.on_statement = lambda file, line: report([(file, line)])
    signal.signal(signal.SIGALRM, on_pulse)
    child.serve(connection, os.dup(2), shell)
