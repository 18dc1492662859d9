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
from .memory import MEMORY_BYTES, OUT_OF_MEMORY
from .replies import Reply

POLL_SECONDS = 0.05
DEATH_POLL_SECONDS = 0.0005
RECEIVE_BYTES = 256 * 1024

# The limits on a child.
REPLY_BYTES = 32 * 1024**2
DISK_BYTES = 512 * 1024**2
DISK_FILES = 10_000
THREADS = 128
STOPPED = "Python itself stopped"
HOARDING = "Is there a huge array, or a list that never stops growing?"

# By the clock a request may take this many times its limit, plus the grace, on a busy machine.
CLOCK_FACTOR = 20
CLOCK_GRACE_SECONDS = 60

# The report is the traceback that faulthandler writes when the child gets a fatal signal.
REPORT_SECONDS = 5
REPORT_POLL_SECONDS = 0.005
REPORT_BYTES = 50_000
REPORT_END = "\nExtension modules:"


class Stopped(Exception):
    """The child died or was ended. `frames` has its cells and lines then, innermost first."""

    def __init__(
        self, status: str, cause: str, frames: list[tuple[str, int]] | None = None
    ) -> None:
        super().__init__(cause)
        self.status, self.cause, self.frames = status, cause, frames or []
        self.line = ""


class Process:
    """A running child. A request that breaks a limit raises `Stopped`."""

    slowness = 1  # by which every time limit is multiplied

    def __init__(self, launcher: Launcher) -> None:
        self.scratch = launcher.scratch
        descriptor, name = tempfile.mkstemp(dir=launcher.home)
        os.close(descriptor)
        self.log = Path(name)
        ours, theirs = socket.socketpair()
        ours.settimeout(POLL_SECONDS)
        with theirs:
            self._attach(launcher.start(theirs, self.log), ours)

    def _attach(self, pid: int, connection: Any) -> None:
        self.process, self.connection = psutil.Process(pid), connection
        self.asked = 0  # the number of the latest request
        self.received = bytearray()
        self.watched = time.monotonic()  # when the limits were last checked

    def close(self) -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            self.process.kill()
            while self.process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(DEATH_POLL_SECONDS)
        self.connection.close()
        with contextlib.suppress(OSError):
            self.log.unlink()

    def used(self) -> float:
        """Processor time so far. It does not grow while a busy machine keeps the child waiting."""
        try:
            times = self.process.cpu_times()
            return times.user + times.system
        except psutil.NoSuchProcess:
            return 0.0

    def ask(
        self, request: dict[str, Any], seconds: float, serve: Callable[[Reply], Any] | None = None
    ) -> Reply:
        """Send a request and wait for its reply. `serve` answers stand-ins in the meantime."""
        self.asked += 1
        self.seconds = seconds
        self.used_before: float | None = None  # read at the first look, which few requests reach
        self.slept = 0.0
        self.began = time.monotonic()
        try:
            self._send({"number": self.asked, **request})
            reply = self._receive()
            while serve and reply.need is not None:
                self._send(serve(reply))
                reply = self._receive()
            if request["do"] != "stand_in":  # which runs only a reference, and very often
                self._count_threads()  # now, so that the next step is not blamed for them
        except (ConnectionError, psutil.Error):
            cause = STOPPED
            if OUT_OF_MEMORY in self._report():
                cause = f"it used more than {MEMORY_BYTES / 1024**3:g} GB of memory. {HOARDING}"
            raise Stopped("crashed", cause, self._frames()) from None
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
        line = self._read_line()
        try:
            return Reply.model_validate_json(line)
        except ValueError:
            raise Stopped("crashed", "it disturbed the grader's connection") from None

    def _read_line(self) -> bytearray:
        end = self.received.find(b"\n")
        while end < 0:
            searched = len(self.received)
            if searched > REPLY_BYTES:
                raise Stopped("crashed", "its result is far too large")
            with self._waiting():
                data = self.connection.recv(RECEIVE_BYTES)
                if not data:
                    raise ConnectionResetError
                self.received += data
            end = self.received.find(b"\n", searched)
            if end < 0:
                self._watch()
        line, self.received = self.received[:end], self.received[end + 1 :]
        return line

    @contextlib.contextmanager
    def _waiting(self) -> Iterator[None]:
        """Count the child's sleep against it, but only while the grader is waiting for it."""
        try:
            yield
        except TimeoutError:
            if self.process.status() == psutil.STATUS_SLEEPING:
                self.slept += POLL_SECONDS

    def _watch(self) -> None:
        """Stop a child that has broken a limit. It looks at most once in `POLL_SECONDS`."""
        now = time.monotonic()
        if now - self.watched < POLL_SECONDS:
            return
        self.watched = now
        if self._is_out_of_time(now):
            raise self._abort(
                "timed_out",
                f"it was still running after {self.seconds:g} seconds. Does every loop end?",
            )
        self._count_threads()
        if self._fills_disk():
            raise self._abort("crashed", "it wrote too much to the disk")

    def _is_out_of_time(self, now: float) -> bool:
        if self.used_before is None:
            self.used_before = self.used()
        computed = self.used() - self.used_before
        allowed = self.seconds * self.slowness
        if computed > allowed or self.slept > allowed:
            return True
        # The clock is a last resort, for systems that do not tell sleeping from running.
        return now - self.began > CLOCK_FACTOR * allowed + CLOCK_GRACE_SECONDS

    def _count_threads(self) -> None:
        if self.process.num_threads() > THREADS:
            raise self._abort("crashed", f"it started more than {THREADS} threads")

    def _bytes_written(self) -> int:
        """psutil cannot read gVisor's version of this file."""
        try:
            counts = Path(f"/proc/{self.process.pid}/io").read_text()
        except OSError:  # the child has just died, which its connection will show
            return 0
        return max(map(int, re.findall(r"(?m)^(?:wchar|write_bytes): (\d+)", counts)))

    def _fills_disk(self) -> bool:
        if sys.platform == "linux" and self._bytes_written() > DISK_BYTES:
            return True
        try:
            entries = sum(1 + len(files) for _, _, files in os.walk(self.scratch))
        except RecursionError:  # folders nested without end
            return True
        return entries > DISK_FILES

    def _abort(self, status: str, cause: str) -> Stopped:
        """A fatal signal makes Python report where it was, even if a loop swallows interrupts."""
        if sys.platform != "win32":
            with contextlib.suppress(psutil.NoSuchProcess):
                self.process.send_signal(signal.SIGABRT)
                self._wait_for_report()
        return Stopped(status, cause, self._frames())

    def _wait_for_report(self) -> None:
        """A confined child may not signal itself, so it lives on after writing its report."""
        deadline = time.monotonic() + REPORT_SECONDS
        while REPORT_END not in self._report():
            if not self.process.is_running() or time.monotonic() >= deadline:
                return
            time.sleep(REPORT_POLL_SECONDS)

    def _report(self) -> str:
        with self.log.open("rb") as log:
            return log.read(REPORT_BYTES).decode(errors="replace")

    def _frames(self) -> list[tuple[str, int]]:
        """The cells and lines in the report, innermost first."""
        places = re.findall(r'File "(<cell \d+>)", line (\d{1,7})', self._report())
        return [(file, int(line)) for file, line in places]
