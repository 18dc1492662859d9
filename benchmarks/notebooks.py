"""Time what a student waits for: each check, each redraw of a widget, and each solved notebook.

python benchmarks/notebooks.py
"""

import contextlib
import inspect
import io
import json
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import ipywidgets
import nbformat
import numpy as np
from harness import compile_bytecode, seconds
from nbclient import NotebookClient

from autograder import files
from autograder.build.handout import handout
from autograder.build.samples import sample_answers
from autograder.course.syllabus import read_syllabus
from autograder.course.week import Week, load_week
from losslab import check

ROOT = Path(__file__).resolve().parent.parent
Timings = Iterator[tuple[float, str]]  # seconds, and what took them


def checks(week: Week, given: dict[str, Any]) -> Timings:
    """Of every sample answer, among the notebook's variables and the other references."""
    references = {name: inspect.unwrap(each.reference) for name, each in week.exercises.items()}
    for kind in ("right", "wrong"):
        for name, answers in sample_answers(week, kind).items():
            for answer in answers:
                namespace = {**given, "np": np, "check": check, **references}
                exec(answer, namespace)
                yield seconds(exec, f"check({name})", namespace), name


def redraws(controls: list[Any]) -> Timings:
    for control in controls:
        if isinstance(control, ipywidgets.IntSlider | ipywidgets.FloatSlider):
            for value in (control.min, control.max):
                yield seconds(setattr, control, "value", value), control.description
        elif isinstance(control, ipywidgets.Dropdown):
            yield seconds(setattr, control, "index", 1), control.description
        elif isinstance(control, ipywidgets.Button) and not control.disabled:
            yield seconds(control.click), "the quiz"


def summary(title: str, timings: Timings) -> str:
    in_order = sorted(timings) or [(0, "-")]
    median = np.median([taken for taken, _ in in_order])
    slowest, what = in_order[-1]
    return f"{title} median {1000 * median:.0f} ms, slowest {1000 * slowest:.0f} ms ({what})"


def time_week(name: str) -> None:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        files.fill(Path(folder), handout(ROOT / "notebooks" / name))
        solved = json.loads((ROOT / "solutions" / name / f"{name}.ipynb").read_bytes())
        for cell in solved["cells"]:
            cell["source"] = "".join(cell["source"]).partition("### BEGIN HIDDEN")[0]
        whole = seconds(NotebookClient(nbformat.from_dict(solved), timeout=300).execute)
        controls: list[Any] = []
        namespace: dict[str, Any] = {}
        ipywidgets.Widget.on_widget_constructed(controls.append)
        with contextlib.redirect_stdout(io.StringIO()):
            for cell in solved["cells"]:
                if cell["cell_type"] == "code":
                    exec(cell["source"], namespace)
            of_checks = summary("checks", checks(load_week(ROOT, name), namespace))
            of_redraws = summary("redraws", redraws(controls))
        print(f"{name}: whole notebook {whole:.1f} s; {of_checks}; {of_redraws}", flush=True)


if __name__ == "__main__":
    compile_bytecode()
    # A process can load the figures of only one folder.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        list(pool.map(time_week, [name for name in read_syllabus(ROOT).weeks if name != "pytorch"]))
