"""Draw a lecture's figures at every stop of their controls, and keep them for the next build."""

import base64
import itertools
import json
import math
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import files
from ..build.execute import CELL_SECONDS
from ..course.week import Week
from ..engine.running import cores
from ..problem import Problem
from .figure import Figure
from .ingredients import Ingredients
from .stops import Control, numbers_in, thinned

CACHE = ".losslab-frames"  # in the course's folder, with a folder for each week
TOO_MANY_FRAMES = 2000  # for one figure
FRAME_SECONDS = 10  # on average, at most
FRAMES_WORTH_A_PROCESS = 20
MOST_PROCESSES = 8


@dataclass
class Wanted:
    """A picture that is stored in the handout's notebook."""

    stored: Figure
    cell: int  # among the code cells
    namesakes: int  # how many earlier pictures of that cell have the same description
    depends_on: list[str]  # its cell, and those before it that could change it
    prose: str  # the text around it


@dataclass
class _Job:
    """A wanted figure, and what is known of it so far."""

    wanted: Wanted
    name: str  # of its files in the cache
    controls: list[Control]

    def task(self, **more: Any) -> dict[str, Any]:
        """As the drawing process reads it."""
        wanted = self.wanted
        which = {"description": wanted.stored.description, "namesakes": wanted.namesakes}
        return {"name": self.name, "cell": wanted.cell, **which, **more}

    @property
    def controls_file(self) -> str:
        return f"{self.name}.json"

    @property
    def still_file(self) -> str:
        return f"{self.name}.webp"

    @property
    def frames_file(self) -> str:
        return f"{self.name}-{files.digest([control.values for control in self.controls])}.js"

    def frames(self) -> dict[str, dict[str, Any]]:
        """Each frame's file and values. The last control changes fastest."""
        names, stem = [control.name for control in self.controls], self.frames_file
        combinations = itertools.product(*(control.values for control in self.controls))
        found = {}
        for number, values in enumerate(combinations):
            found[f"{stem}-{number}.webp"] = dict(zip(names, values, strict=True))
        return found


class Studio:
    """Draws from a handout that has passed the gate, and so knows no more than a student does."""

    def __init__(self, week: Week, handout: dict[str, bytes], code_cells: list[str]) -> None:
        self.week, self.handout, self.code_cells = week.name, handout, code_cells
        self.cache = week.root.resolve() / CACHE / week.name

    def figures(self, wanted: list[Wanted]) -> list[Figure]:
        """One that the handout cannot draw again stays as it is stored there."""
        ingredients = Ingredients(self.handout)
        jobs = []
        for each in wanted:
            made_from = ingredients.fingerprint(each.depends_on)
            name = files.digest(
                made_from, each.stored.still, each.stored.description, each.namesakes
            )
            jobs.append(_Job(each, name, []))
        self._draw_stills([job for job in jobs if not self._has_still(job)])
        for job in jobs:
            job.controls = self._controls(job)
        moving = [job for job in jobs if job.controls]
        self._draw_frames([job for job in moving if not (self.cache / job.frames_file).exists()])
        self._forget_all_but(jobs)
        return [self._figure(job) for job in jobs]

    def _offered(self, job: _Job) -> list[dict[str, Any]] | None:
        """Its controls as the notebook has them, or None if its cell did not draw it."""
        return json.loads((self.cache / job.controls_file).read_bytes())

    def _still(self, job: _Job) -> Path:
        return self.cache / job.still_file

    def _has_still(self, job: _Job) -> bool:
        if not (self.cache / job.controls_file).exists():
            return False
        return self._offered(job) is None or self._still(job).exists()

    def _controls(self, job: _Job) -> list[Control]:
        offered = [Control(**control) for control in self._offered(job) or []]
        named = numbers_in(f"{job.wanted.prose} {job.wanted.stored.description}")
        controls = thinned(offered, named)
        count = math.prod(len(control.values) for control in controls)
        if count > TOO_MANY_FRAMES:
            start = self.code_cells[job.wanted.cell].split("\n")[0]
            raise Problem(
                f"source/{self.week}/lesson.md: the figure in the cell that starts `{start}` needs "
                f"{count:,} frames, and the limit is {TOO_MANY_FRAMES:,}. Give it fewer controls."
            )
        return controls

    def _draw_stills(self, jobs: list[_Job]) -> None:
        if not jobs:
            return
        with self._drawn([[job.task() for job in jobs]], len(jobs)) as drawn:
            for job in jobs:
                still, offered = drawn / job.still_file, json.dumps(None)
                if still.exists():
                    files.write(self._still(job), still.read_bytes())
                    offered = (drawn / job.controls_file).read_text(encoding="utf-8")
                files.write(self.cache / job.controls_file, offered)

    def _draw_frames(self, jobs: list[_Job]) -> None:
        if not jobs:
            return
        count = sum(len(job.frames()) for job in jobs)
        print(f"Drawing {count:,} frames for {self.week}.", file=sys.stderr)
        processes = min(cores(), MOST_PROCESSES, math.ceil(count / FRAMES_WORTH_A_PROCESS))
        shares: list[list[dict[str, Any]]] = [[] for _ in range(processes)]
        for job in jobs:
            every = list(job.frames().items())
            for turn, tasks in enumerate(shares):
                its_frames = dict(every[turn::processes])
                tasks.append(job.task(still=str(self._still(job)), frames=its_frames))
        with self._drawn(shares, count) as drawn:
            for job in jobs:
                frames = [(drawn / name).read_bytes() for name in job.frames()]
                files.write(self.cache / job.frames_file, _as_script(frames))

    @contextmanager
    def _drawn(self, shares: list[list[dict[str, Any]]], count: int) -> Iterator[Path]:
        """A folder with the `count` pictures that one process for each share of tasks has drawn."""
        cells = self.code_cells[: max(task["cell"] for task in shares[0]) + 1]
        seconds = CELL_SECONDS + FRAME_SECONDS * count
        with tempfile.TemporaryDirectory() as temporary, ThreadPoolExecutor(len(shares)) as pool:
            running = []
            for number, tasks in enumerate(shares):
                folder = Path(temporary, f"handout-{number}")
                order_file = Path(temporary, f"order-{number}.json")
                files.fill(folder, self.handout)
                files.write(order_file, json.dumps({"cells": cells, "tasks": tasks}))
                running.append(pool.submit(self._run, folder, order_file, seconds))
            for process in running:
                process.result()
            yield Path(temporary)

    def _run(self, folder: Path, order_file: Path, seconds: float) -> None:
        settings = {"LOSSLAB_STATIC": "1", "MPLBACKEND": "agg", "OPENBLAS_NUM_THREADS": "1"}
        try:
            subprocess.run(
                [sys.executable, "-m", f"{__package__}.drawing", order_file],
                cwd=folder,
                env={**os.environ, **settings, "PYTHONUTF8": "1"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=seconds,
                check=True,
            )
        except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
            cause = "it never finishes"
            if isinstance(error, subprocess.CalledProcessError):
                cause = error.stderr.decode(errors="replace").strip().split("\n")[-1]
            raise Problem(
                f"source/{self.week}: a figure cannot be drawn for the site: {cause}. "
                "Mend the figure, or narrow its controls."
            ) from None

    def _forget_all_but(self, jobs: list[_Job]) -> None:
        in_use = set()
        for job in jobs:
            in_use |= {job.controls_file, job.still_file, job.frames_file}
        for name, path in files.listing(self.cache).items():
            if name not in in_use:
                path.unlink()

    def _figure(self, job: _Job) -> Figure:
        if self._offered(job) is None:
            return job.wanted.stored
        figure = Figure(job.wanted.stored.description, self._still(job).read_bytes(), job.controls)
        if job.controls:
            figure.frames = (self.cache / job.frames_file).read_bytes()
        return figure


def _as_script(frames: list[bytes]) -> str:
    """A page that is opened from a disk may load a script, but may not fetch a file."""
    encoded = [base64.b64encode(frame).decode() for frame in frames]
    return f"document.currentScript.frames = {json.dumps(encoded)};\n"
