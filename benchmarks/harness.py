"""What the benchmarks share: generated classes, and whole processes timed with their memory."""

import compileall
import contextlib
import json
import os
import random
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

# The tests already know how to edit a notebook, and to start JupyterLab and work in it.
sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))
from classroom import Classroom as Classroom
from classroom import Notebook as Notebook
from classroom import text as text
from classroom import zipped as zipped
from jupyter_lab import lab as lab
from jupyter_lab import open_notebook as open_notebook
from jupyter_lab import run_all as run_all

os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
# A function's name, a right body, a wrong one, and its test's value for [1, 2, 6].
PLAIN = [
    ("total", "np.sum(x)", "np.max(x)", 9),
    ("average", "np.mean(x)", "np.median(x)", 3),
    ("largest", "np.max(x)", "x[0]", 6),
    ("spread", "np.ptp(x)", "np.max(x)", 5),
    ("squares", "np.sum(x**2)", "np.sum(x)**2", 41),
    ("product", "np.prod(x)", "np.sum(x)", 12),
]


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


def plain_class(root: Path, count: int) -> dict[str, bytes]:
    """An assignment called "plain", of six small exercises, as nbgrader's tools make it."""

    def cell(source: str, **role: Any) -> dict[str, Any]:
        flags = {"schema_version": 3, "grade": False, "solution": False, "locked": False}
        metadata = {"nbgrader": flags | role} if role else {}
        return {
            "cell_type": "code",
            "source": source,
            "metadata": metadata,
            "outputs": [],
            "execution_count": None,
        }

    def notebook(bodies: list[str]) -> bytes:
        cells = [cell("import numpy as np")]
        for (name, _, _, value), body in zip(PLAIN, bodies, strict=True):
            test = f"assert {name}(np.array([1, 2, 6])) == {value}"
            cells.append(cell(f"def {name}(x):\n    return {body}", grade_id=name, solution=True))
            cells.append(cell(test, grade_id=f"test_{name}", grade=True, locked=True, points=1))
        kernel = {
            "kernelspec": {"name": "python3", "language": "python", "display_name": "Python 3"}
        }
        return json.dumps(
            {"cells": cells, "metadata": kernel, "nbformat": 4, "nbformat_minor": 4}
        ).encode()

    files.write(root / "source/plain/plain.ipynb", notebook([right for _, right, _, _ in PLAIN]))
    files.write(root / "nbgrader_config.py", "c = get_config()\n")
    timed((root, ["nbgrader", "generate_assignment", "plain"]))
    rng = random.Random(0)
    return {
        name: notebook([f"{row[1 + (rng.random() < 0.25)]}  # {name}" for row in PLAIN])
        for name in names(count)
    }


def hand_in(root: Path, week: str, work: dict[str, bytes]) -> None:
    for name, notebook in work.items():
        files.write(root / "submitted" / name / week / f"{week}.ipynb", notebook)
