"""What the benchmarks share: generated classes, and whole processes timed with their memory."""

import compileall
import contextlib
import os
import subprocess
import sys
import sysconfig
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

import autograder
import losslab
from autograder import files
from autograder.course.folder import Course
from autograder.demo.students import GeneratedClass, names

# The tests already know how to edit a notebook, and their `jupyter_lab` how to work in one.
sys.path.append(str(Path(__file__).resolve().parent.parent / "tests/helpers"))
from classroom import Classroom as Classroom
from classroom import Notebook as Notebook
from classroom import text as text
from classroom import zipped as zipped

os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
SHORTEST_PAUSE, LONGEST_PAUSE = 0.02, 1.0  # in seconds, between looks at the memory


@dataclass
class Timing:
    seconds: float
    megabytes: float


def compile_bytecode() -> None:
    for folder in (sysconfig.get_path("purelib"), *autograder.__path__, *losslab.__path__):
        compileall.compile_dir(folder, quiet=2, workers=0)


class MemoryWatch(threading.Thread):
    """The peak PSS of some processes with all their children.

    It looks often at first, so as to see the end of a short command, and ever less often after.
    """

    def __init__(self, processes: list[psutil.Process]) -> None:
        super().__init__(daemon=True)
        self.processes, self.peak, self.is_over = processes, 0, threading.Event()

    def run(self) -> None:
        began = last_search = time.perf_counter()
        children: list[psutil.Process] = []
        pause = SHORTEST_PAUSE
        while not self.is_over.wait(pause):
            now = time.perf_counter()
            if now - last_search >= LONGEST_PAUSE:  # this reads all the machine's processes
                children, last_search = self._children(), now
            self.peak = max(self.peak, sum(map(_pss, [*self.processes, *children])))
            pause = min(SHORTEST_PAUSE + (now - began) / 20, LONGEST_PAUSE)
            if children:  # they are at work on every core
                pause = LONGEST_PAUSE

    def _children(self) -> list[psutil.Process]:
        found = []
        for process in self.processes:
            with contextlib.suppress(psutil.Error):
                found += process.children(recursive=True)
        return found


def _pss(process: psutil.Process) -> int:
    try:
        return process.memory_full_info().pss
    except psutil.Error:  # it has ended
        return 0


def timed(*jobs: tuple[Path, list[str]]) -> Timing:
    """Run `python -m ...` in each folder, all at once."""
    began = time.perf_counter()
    with tempfile.TemporaryFile() as log:
        running = []
        for folder, words in jobs:
            command = [sys.executable, "-P", "-m", *words]
            running.append(subprocess.Popen(command, cwd=folder, stdout=log, stderr=log))
        watch = MemoryWatch([psutil.Process(process.pid) for process in running])
        watch.start()
        endings = [process.wait() for process in running]
        took = time.perf_counter() - began
        watch.is_over.set()
        if any(endings):
            log.seek(0)
            sys.exit(log.read().decode()[-2000:])
    return Timing(took, watch.peak / 1024**2)


def seconds(action: Callable[..., Any], *args: Any) -> float:
    began = time.perf_counter()
    action(*args)
    return time.perf_counter() - began


def generated_class(root: Path, week: str, count: int) -> dict[str, bytes]:
    generated = GeneratedClass(Course(root), week)
    return {name: generated.notebook(name) for name in names(count)}


def hand_in(root: Path, week: str, work: dict[str, bytes]) -> None:
    for name, notebook in work.items():
        files.write(root / "submitted" / name / week / f"{week}.ipynb", notebook)
