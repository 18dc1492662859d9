"""What the benchmarks share: generated classes, and whole processes timed with their memory."""

import compileall
import contextlib
import os
import subprocess
import sys
import sysconfig
import tempfile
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


@dataclass
class Timing:
    seconds: float
    megabytes: float


def compile_bytecode() -> None:
    for folder in (sysconfig.get_path("purelib"), *autograder.__path__, *losslab.__path__):
        compileall.compile_dir(folder, quiet=2, workers=0)


def timed(*jobs: tuple[Path, list[str]]) -> Timing:
    """Run `python -m ...` in each folder, all at once. Memory is the peak of their PSS."""
    began, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as log:
        running = [
            psutil.Popen([sys.executable, "-P", "-m", *words], cwd=folder, stdout=log, stderr=log)
            for folder, words in jobs
        ]
        for process in running:
            while True:
                with contextlib.suppress(subprocess.TimeoutExpired, psutil.TimeoutExpired):
                    if process.wait(1):
                        log.seek(0)
                        sys.exit(log.read().decode()[-2000:])
                    break
                with contextlib.suppress(psutil.Error):
                    peak = max(
                        peak,
                        sum(
                            p.memory_full_info().pss
                            for p in (process, *process.children(recursive=True))
                        ),
                    )
    return Timing(time.perf_counter() - began, peak / 1024**2)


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
