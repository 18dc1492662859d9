"""A child under Deno, seen from the grader. It takes only threads and psutil, as any system has."""

import contextlib
import threading
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any

import psutil
from pydantic import BaseModel, Field

from ..memory import MEMORY_BYTES, OUT_OF_MEMORY, WATCH_SECONDS
from ..process import REPLY_BYTES, Process, Stopped
from ..replies import Reply
from . import deno, image
from .pipes import Pipes

RUNTIME_BYTES = 400 * 1024**2  # what Deno and Pyodide take for themselves

# Python's own steps, and numpy on small arrays, are four to seven times slower here.
SLOWNESS = 8
# numpy on large arrays can be 25 times slower, since it has no BLAS. Code that is out of time, and
# has looked for signals less often than this, spent most of its time there.
LOOKS_PER_SECOND = 5000
TOO_SLOW = "it ran out of time in numpy, which is slower under `wasm` isolation"
TOO_DEEP = "its calls nest more deeply than `wasm` isolation allows"


class Report(BaseModel):
    """What the child says of itself between replies, in a line that starts with @."""

    frames: list[tuple[Annotated[str, Field(max_length=100)], int]] = []
    looks: int = 0  # for signals, so far
    is_too_deep: bool = False


class WasmProcess(Process):
    """No signal can ask it where it is, so its latest `Report` takes the place of a traceback."""

    slowness = SLOWNESS

    def __init__(self, folder: Path, supplies: Mapping[str, bytes], log: Path) -> None:
        self.log = log
        with log.open("wb") as errors:
            self.deno = deno.start(folder, "serve", errors.fileno())
        self._attach(self.deno.pid, Pipes(self.deno))
        self.connection.send(image.pack(supplies))
        self.report, self.looks_before = Report(), 0
        self.is_out_of_memory = False
        threading.Thread(target=self._watch_memory, daemon=True).start()

    def close(self) -> None:
        self.deno.kill()
        self.deno.wait()
        self.connection.close()

    def ask(
        self, request: dict[str, Any], seconds: float, serve: Callable[[Reply], Any] | None = None
    ) -> Reply:
        self.report.frames, self.looks_before = [], self.report.looks
        try:
            return super().ask(request, seconds, serve)
        except Stopped as stopped:
            doubt = self._doubt(stopped)
            if doubt:
                raise Stopped("held", doubt, stopped.frames) from None
            raise

    def _doubt(self, stopped: Stopped) -> str | None:
        """Why it might not have been stopped under another back end."""
        if self.report.is_too_deep:
            return TOO_DEEP
        looks = self.report.looks - self.looks_before
        if stopped.status == "timed_out" and looks < LOOKS_PER_SECOND * self.seconds * SLOWNESS:
            return TOO_SLOW
        return None

    def _read_line(self) -> bytearray:
        """The next reply. Reports on the way to it are noted."""
        while True:
            line = super()._read_line()
            if not line.startswith(b"@"):
                return line
            with contextlib.suppress(ValueError):
                self.report = Report.model_validate_json(line[1:])
            self._watch()

    def _watch_memory(self) -> None:
        with contextlib.suppress(psutil.Error):
            while self.deno.returncode is None:
                if self.process.memory_info().rss > MEMORY_BYTES + RUNTIME_BYTES:
                    self.is_out_of_memory = True
                    self.deno.kill()
                time.sleep(WATCH_SECONDS)

    def _count_threads(self) -> None:
        """Its code can start none, and Deno's own depend on the machine."""

    def _fills_disk(self) -> bool:
        """Its files count as memory. Only Deno's complaints reach the disk."""
        return self.log.stat().st_size > REPLY_BYTES

    def _abort(self, status: str, cause: str) -> Stopped:
        return Stopped(status, cause, self._frames())

    def _report(self) -> str:
        return OUT_OF_MEMORY if self.is_out_of_memory else ""

    def _frames(self) -> list[tuple[str, int]]:
        return self.report.frames
