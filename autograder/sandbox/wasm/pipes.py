"""Talk to a process as to a socket. Not every system can poll a pipe, so threads do the waiting."""

import contextlib
import queue
import subprocess
import threading
from typing import Any

from ..process import POLL_SECONDS, RECEIVE_BYTES

CHUNKS_AHEAD = 16  # a child that prints faster than the grader reads has to wait
CLOSING_POLL_SECONDS = 0.001
END = b""  # follows the last chunk in either queue


class Pipes:
    """A process's standard input and output, with the methods of a socket that `Process` uses."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self.outgoing: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self.incoming: queue.Queue[bytes] = queue.Queue(CHUNKS_AHEAD)
        threading.Thread(target=self._write, args=[process.stdin], daemon=True).start()
        self.reader = threading.Thread(target=self._read, args=[process.stdout], daemon=True)
        self.reader.start()

    def _write(self, pipe: Any) -> None:
        with contextlib.suppress(OSError), pipe:
            for chunk in iter(self.outgoing.get, END):
                rest = memoryview(chunk)
                while rest:
                    written = pipe.write(rest)
                    rest = rest[written:]

    def _read(self, pipe: Any) -> None:
        with contextlib.suppress(OSError), pipe:
            while data := pipe.read(RECEIVE_BYTES):
                self.incoming.put(data)
        self.incoming.put(END)

    def send(self, data: Any) -> int:
        self.outgoing.put(bytes(data))
        return len(data)

    def recv(self, most: int) -> bytes:
        try:
            return self.incoming.get(timeout=POLL_SECONDS)
        except queue.Empty:
            raise TimeoutError from None

    def close(self) -> None:
        """For a process that has ended. Its unread output is dropped, so the reader ends too."""
        self.outgoing.put(END)
        while self.reader.is_alive():
            with contextlib.suppress(queue.Empty):
                self.incoming.get_nowait()
            self.reader.join(CLOSING_POLL_SECONDS)
