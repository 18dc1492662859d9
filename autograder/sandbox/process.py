"""One child, seen from the grader: send a request, and wait for its reply within the limits."""

import contextlib
import json
import os
import re
import signal
import socket
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import psutil

from .launch import Launcher
from .replies import Reply

POLL_SECONDS = 0.05
REPORT_SECONDS, REPORT_END = 5, "\nExtension modules:"  # the last line that faulthandler writes
REPLY_BYTES = 32 * 1024**2
DISK_BYTES, DISK_FILES, THREADS = 512 * 1024**2, 10_000, 128


class Stopped(Exception):
    """The child died or was ended. `frames` has the cells and lines that it was in, innermost first."""

    def __init__(self, status: str, cause: str, frames: list[tuple[str, int]] | None = None) -> None:
        super().__init__(cause)
        self.status, self.cause, self.frames = status, cause, frames or []
        self.line = ""


class Process:
    def __init__(self, launcher: Launcher) -> None:
        self.scratch = launcher.scratch
        descriptor, name = tempfile.mkstemp(dir=launcher.home)
        os.close(descriptor)
        self.log = Path(name)
        self.connection, theirs = socket.socketpair()
        with theirs:
            self.process = psutil.Process(launcher.start(theirs, self.log))
        self.connection.settimeout(POLL_SECONDS)
        self.asked, self.received, self.watched = 0, bytearray(), time.monotonic()

    def close(self) -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            self.process.kill()
            while self.process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.0005)
        self.connection.close()
        with contextlib.suppress(OSError):
            self.log.unlink()

    def used(self) -> float:
        """Processor time so far. Unlike the clock's, it does not grow while a busy machine keeps the child waiting."""
        try:
            return sum(self.process.cpu_times()[:2])
        except psutil.NoSuchProcess:
            return 0.0

    def ask(self, request: dict[str, Any], seconds: float, serve: Callable[[Reply], Any] | None = None) -> Reply:
        """`serve` answers what the child's stand-ins ask meanwhile."""
        self.asked += 1
        self.seconds, self.used_before, self.slept, self.began = seconds, self.used(), 0.0, time.monotonic()
        try:
            self._send({"number": self.asked, **request})
            while (reply := self._receive()).need is not None and serve:
                self._send(serve(reply))
            self._count_threads()  # now, so that the next step is not blamed for them
        except (ConnectionError, psutil.Error):
            raise Stopped("crashed", "Python itself stopped", self._frames()) from None
        if reply.number != self.asked:
            raise Stopped("crashed", "it disturbed the grader's connection")
        return reply

    def _send(self, message: Any) -> None:
        rest = memoryview(json.dumps(message).encode() + b"\n")
        while rest:
            with self._waiting():
                rest = rest[self.connection.send(rest) :]
            self._watch()

    def _receive(self) -> Reply:
        searched = 0
        while (end := self.received.find(b"\n", searched)) < 0:
            searched = len(self.received)
            if searched > REPLY_BYTES:
                raise Stopped("crashed", "its result is far too large")
            with self._waiting():
                if not (data := self.connection.recv(1 << 18)):
                    raise ConnectionResetError
                self.received += data
            if self.received.find(b"\n", searched) < 0:
                self._watch()
        line, self.received = self.received[:end], self.received[end + 1 :]
        try:
            return Reply.model_validate_json(line)
        except ValueError:
            raise Stopped("crashed", "it disturbed the grader's connection") from None

    @contextlib.contextmanager
    def _waiting(self) -> Iterator[None]:
        """Sleep counts against the child only while the grader is waiting for it, and not the other way round."""
        try:
            yield
        except TimeoutError:
            if self.process.status() == psutil.STATUS_SLEEPING:
                self.slept += POLL_SECONDS

    def _watch(self) -> None:
        now = time.monotonic()
        if now - self.watched < POLL_SECONDS:
            return
        self.watched = now
        # The clock is a last resort, for systems that do not tell sleeping from running.
        if max(self.used() - self.used_before, self.slept, (now - self.began - 60) / 20) > self.seconds:
            raise self._abort("timed_out", f"it was still running after {self.seconds:g} seconds. Does every loop end?")
        self._count_threads()
        if self._fills_disk():
            raise self._abort("crashed", "it wrote too much to the disk")

    def _count_threads(self) -> None:
        if self.process.num_threads() > THREADS:
            raise self._abort("crashed", f"it started more than {THREADS} threads")

    def _fills_disk(self) -> bool:
        if sys.platform == "linux":
            written = self.process.io_counters()
            if max(written.write_bytes, written.write_chars) > DISK_BYTES:
                return True
        try:
            return sum(1 + len(names) for _, _, names in os.walk(self.scratch)) > DISK_FILES
        except RecursionError:
            return True

    def _abort(self, status: str, cause: str) -> Stopped:
        """A fatal signal makes Python write down where it was, even in a loop that swallows interrupts."""
        if sys.platform != "win32":
            with contextlib.suppress(psutil.NoSuchProcess):
                self.process.send_signal(signal.SIGABRT)
                # A confined child may not signal itself, so it lives on after writing.
                patience = time.monotonic() + REPORT_SECONDS
                while REPORT_END not in self._report() and self.process.is_running() and time.monotonic() < patience:
                    time.sleep(0.005)
        return Stopped(status, cause, self._frames())

    def _report(self) -> str:
        with self.log.open("rb") as log:
            return log.read(50_000).decode(errors="replace")

    def _frames(self) -> list[tuple[str, int]]:
        places = re.findall(r'File "(<cell \d+>)", line (\d{1,7})', self._report())
        return [(file, int(line)) for file, line in places]
