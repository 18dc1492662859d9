"""A notebook's run.

When its process dies, a new one is brought to the same point, so one fault costs one step.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any

import psutil

from .launch import Launcher
from .process import Process, Stopped
from .replies import Reply

MAX_RESTARTS = 40
START_SECONDS = 60
REPLAY_SLACK = 2  # a step that only just met its limit must not fail when it is run again
MAX_SKIPPED = 3  # fatal statements in one cell, beyond which the whole cell is left out
MAX_QUOTE = 200  # characters of the line at which a child was stopped


class TooManyCrashes(Exception):
    """The run cannot be carried on."""


class Session:
    """Runs cells and calls in a child, and keeps the history from which to rebuild it."""

    def __init__(
        self, launcher: Launcher, supplies: Mapping[str, bytes] | None, fresh: bool = False
    ) -> None:
        """`fresh` fills the scratch folder anew. Without `supplies`, nothing there is imported."""
        if fresh and supplies is not None:
            launcher.reset(supplies)
        self.fresh = fresh
        self.launcher, self.supplies = launcher, supplies
        self.process: Process | None = None
        self.history: list[tuple[dict[str, Any], float]] = []
        self.to_keep: list[str] = []  # see `keep`
        self.sources: dict[str, list[str]] = {}
        self.starts, self.most_starts = 0, MAX_RESTARTS

    def close(self) -> None:
        if self.process:
            self.process.close()
        self.process = None

    def _running(self) -> Process:
        """The child, which is started and brought up to date if need be."""
        while self.process is None:
            self.starts += 1
            if self.starts > self.most_starts:
                raise TooManyCrashes(f"its code stopped Python more than {self.most_starts} times")
            if self.fresh and self.supplies is not None and self.starts > 1:
                self.launcher.reset(self.supplies)
            try:
                self.process = self.launcher.new_process()
            except psutil.NoSuchProcess:  # it died at once
                continue
            self._replay(self.process)
        return self.process

    def _replay(self, process: Process) -> None:
        """Repeat the history in a new child. If a step is fatal, close it and change that step."""
        # The first request also keeps the child's start out of the next step's time.
        first = {"do": "nothing" if self.supplies is None else "enter"}
        for request, seconds in [(first, START_SECONDS), *self.history]:
            try:
                process.ask(request, REPLAY_SLACK * seconds)
            except Stopped as stopped:
                self.close()
                _avoid(request, stopped)
                return

    def ask(
        self, request: dict[str, Any], seconds: float, serve: Callable[[Reply], Any] | None = None
    ) -> Reply:
        """A request that leaves nothing behind that later ones need."""
        try:
            reply = self._ask_once(request, seconds, serve)
        except Stopped as stopped:
            if stopped.frames or stopped.status == "timed_out":
                raise
            # A death that left no trace may have come from outside, and must not cost points.
            reply = self._ask_once(request, seconds, serve)
        if any(outcome.error == "MemoryError" for outcome in (*reply.failures, *reply.outcomes)):
            self.close()  # what it hoarded would starve the next exercise
        return reply

    def _ask_once(
        self, request: dict[str, Any], seconds: float, serve: Callable[[Reply], Any] | None
    ) -> Reply:
        try:
            process = self._running()
            if self.to_keep:
                kept, self.to_keep = {"keep": self.to_keep}, []
                self.history.append(({"do": "nothing", **kept}, START_SECONDS))
                request = request | kept
            return process.ask(request, seconds, serve)
        except Stopped as stopped:
            self.close()
            stopped.line = self._quote(stopped.frames)
            raise stopped from None

    @property
    def next_file(self) -> str:
        """The name by which the child will know the next cell."""
        return f"<cell {len(self.sources)}>"

    def cell(self, source: str, seconds: float, go_on: bool = False, figures: bool = True) -> Reply:
        """Run a cell, and add it to the history without any statement that proved fatal."""
        file = self.next_file
        # IPython drops leading blank lines before it numbers the rest.
        self.sources[file] = re.sub(r"\A\s*\n", "", source).split("\n")
        request: dict[str, Any] = {
            "do": "cell",
            "source": source,
            "file": file,
            "go_on": go_on,
            "skip": [],
            "figures": figures,
        }
        try:
            reply = self.ask(request, seconds)
        except Stopped as stopped:
            _avoid(request, stopped)
            self.history.append((request, seconds))
            raise
        request["skip"] += _lines_out_of_memory(reply)
        self.history.append((request, seconds))
        return reply

    def take(self, name: str, seconds: float) -> Reply:
        """Read a variable, and delete it."""
        request = {"do": "take", "name": name}
        reply = self.ask(request, seconds)
        self.history.append((request, seconds))
        return reply

    def keep(self, names: list[str]) -> None:
        """Have the child remember what these names mean now. The next request tells it so."""
        self.to_keep += names

    def keep_files(self) -> None:
        """Leave the files that the notebook has written for the next one."""
        try:
            self.launcher.keep_files(lambda request: self.ask(request, START_SECONDS))
        except Stopped as stopped:
            raise TooManyCrashes(f"its files cannot be passed on, since {stopped.cause}") from None

    def _quote(self, frames: list[tuple[str, int]]) -> str:
        """The number and text of the innermost frame's line, if there is one."""
        if not frames:
            return ""
        file, line = frames[0]
        # The child wrote the number, so it may be out of range. A slice allows for that.
        text = "".join(self.sources.get(file, [])[line - 1 : line]).strip()
        return f"line {line}: {text[:MAX_QUOTE]}"


def _lines_out_of_memory(reply: Reply) -> list[int]:
    lines = []
    for failure in reply.failures:
        place = re.match(r"line (\d{1,7})", failure.line)
        if place and failure.error == "MemoryError":
            lines.append(int(place[1]))
    return lines


def _avoid(request: dict[str, Any], stopped: Stopped) -> None:
    """Make a fatal cell safe to run again: skip the statement at fault, or else empty the cell."""
    if request["do"] != "cell":
        return
    lines = [line for file, line in stopped.frames if file == request["file"]]
    skipped = request["skip"]
    if lines and lines[-1] not in skipped and len(skipped) < MAX_SKIPPED:
        skipped.append(lines[-1])  # the outermost frame is the cell's own statement
    else:
        request["source"] = ""
