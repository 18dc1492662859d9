"""The warm process watches how much memory its children use, whatever the grader is busy with.

A limit on the address space would be simpler, but torch maps gigabytes that it never touches.
"""

import contextlib
import os
import re
import signal
from dataclasses import dataclass

MEMORY_BYTES = 2 * 1024**3
WATCH_SECONDS = 0.02
OUT_OF_MEMORY = "losslab: out of memory"  # in a child's log, beside its traceback
# What a process holds that the system cannot simply drop, as it can the pages of a library.
HELD = re.compile(rb"(?m)^(?:RssAnon|RssShmem|VmSwap|VmPTE):\s+(\d+) kB")
RESIDENT = re.compile(rb"(?m)^VmRSS:\s+(\d+) kB")  # all that gVisor tells


def _used(status: int) -> int:
    said = os.pread(status, 8192, 0)
    return 1024 * sum(map(int, HELD.findall(said) or RESIDENT.findall(said)))


@dataclass
class Watched:
    pid: int
    status: int  # once the process has gone this cannot be read, even if its id is used again
    log: int
    is_ending: bool = False

    def close(self) -> None:
        for descriptor in (self.status, self.log):
            os.close(descriptor)


class MemoryWatch:
    def __init__(self) -> None:
        own = os.open("/proc/self/status", os.O_RDONLY)
        self.limit = _used(own) + MEMORY_BYTES  # a child starts with this process's memory
        os.close(own)
        self.children: list[Watched] = []

    def add(self, pid: int, log: int) -> None:
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            status = os.open(f"/proc/{pid}/status", os.O_RDONLY)
            self.children.append(Watched(pid, status, os.dup(log)))

    def forget_all(self) -> None:
        """A new child must hold nothing of the others'."""
        while self.children:
            self.children.pop().close()

    def look(self) -> None:
        """A child over the limit gets one turn to say where it was, and is then killed."""
        for child in list(self.children):
            try:
                used = _used(child.status)
                if child.is_ending:
                    os.kill(child.pid, signal.SIGKILL)
                elif used > self.limit:
                    child.is_ending = True
                    os.write(child.log, f"{OUT_OF_MEMORY}\n".encode())
                    os.kill(child.pid, signal.SIGABRT)
            except ProcessLookupError:
                self.children.remove(child)
                child.close()
