"""What a cell shows, within the limits on one cell."""

import base64
import io
import sys
from collections.abc import Callable
from typing import Any

from .frames import own_frames

TEXT_LIMIT = 20_000
PICTURE_LIMIT = 4_000_000
OUTPUT_COUNT = 100
PICTURES = ("image/png", "image/jpeg")
STREAMS = ("stdout", "stderr")
NOT_DRAWN = "[This cell draws a plot, which cannot be drawn under `wasm` isolation.]"


class Outputs:
    """One cell's text and pictures, cut off at the limits."""

    def __init__(self) -> None:
        self.clear()
        self.complaints: dict[tuple[str, ...], str] = {}  # stderr, by whose code wrote it

    def complain(self, files: tuple[str, ...], text: str) -> None:
        if files in self.complaints or len(self.complaints) < OUTPUT_COUNT:
            self.complaints[files] = (self.complaints.get(files, "") + text)[-TEXT_LIMIT:]

    def clear(self) -> None:
        self.items: list[dict[str, str]] = []
        self.room = {"text": TEXT_LIMIT, "picture": PICTURE_LIMIT}

    def add(self, kind: str, text: str) -> None:
        text = self._fit(kind, text)
        if not text:
            return
        if kind in STREAMS and self.items and self.items[-1]["kind"] == kind:
            self.items[-1]["text"] += text
        elif len(self.items) < OUTPUT_COUNT:
            self.items.append({"kind": kind, "text": text})

    def add_once(self, kind: str, text: str) -> None:
        if {"kind": kind, "text": text} not in self.items:
            self.add(kind, text)

    def _fit(self, kind: str, text: str) -> str:
        """Take up room for as much as fits. Text is cut off, and a picture is dropped whole."""
        share = "picture" if kind in PICTURES else "text"
        room = self.room[share]
        if len(text) > room:
            if share == "picture" or room == 0:
                return ""
            text = text[:room] + "\n[cut off]"
        self.room[share] = max(0, room - len(text))
        return text

    def show(self, bundle: dict[str, Any]) -> None:
        """Add one form of a displayed object: a picture if it has one, or else plain text."""
        for kind in (*PICTURES, "text/plain"):
            if kind in bundle:
                data = bundle[kind]
                if isinstance(data, bytes):
                    data = base64.b64encode(data).decode()
                self.add(kind, str(data))
                return


class Stream(io.TextIOBase):
    """It writes to whichever cell is running, since a logger keeps the stream that it first got."""

    encoding = "utf-8"

    def __init__(self, kind: str, outputs_now: Callable[[], Outputs]) -> None:
        self.kind, self.outputs_now = kind, outputs_now

    def writable(self) -> bool:
        return True

    def write(self, text: str) -> int:
        outputs = self.outputs_now()
        outputs.add(self.kind, text)
        if self.kind == "stderr" and (files := tuple(dict.fromkeys(own_frames(sys._getframe(1))))):
            outputs.complain(files, text)
        return len(text)
