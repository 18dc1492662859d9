"""Time `grade` and `feedback` on week 3 submissions as large or as slow as the limits allow.

python benchmarks/awkward.py
"""

import base64
import random
import tempfile
from pathlib import Path
from typing import Any

from harness import Classroom, Notebook, compile_bytecode, text, timed, zipped

PICTURE = base64.b64encode(random.Random(0).randbytes(750_000)).decode()  # 1 MB
CELLS = 1800  # just under the limit for a notebook
solved = Notebook.solved


def with_pictures(count: int) -> Notebook:
    notebook = solved()
    notebook.cell("mse")["outputs"] = [
        {"output_type": "display_data", "data": {"image/png": PICTURE}}
    ] * count
    return notebook


def mse(body: str) -> Notebook:
    return solved().write("mse", f"def mse(y, y_hat):\n    {body}")


def with_added(cells: list[Any]) -> Notebook:
    return solved().add("mse", *cells)


def submissions() -> dict[str, Any]:
    assignments = [f"v{i} = {i}" for i in range(CELLS)]
    notes = [text(f"Note {i}") for i in range(CELLS)]
    helpers = [f"def h{i}(a, b): return h{i + 1}(a, b)" for i in range(CELLS)]
    long_cell = "\n".join(f"v{i} = {i}" for i in range(50_000))
    many_files = {f"d/{i}.txt": b"x" for i in range(1900)}
    return {
        "an ordinary one": solved(),
        "90 MB of pictures": with_pictures(90),
        f"{CELLS:,} added code cells": with_added(assignments),
        "the same without metadata": with_added(assignments).stripped(),
        f"{CELLS:,} added text cells": with_added(notes).stripped(),
        f"{CELLS:,} helpers in a chain": mse("return h0(y, y_hat)").add("test_mse", *helpers),
        f"{CELLS:,} empty cells": with_added([""] * CELLS).stripped(),
        "a cell of 50,000 lines": with_added([long_cell]),
        "1,900 files in a zip": {"all.zip": zipped({"w.ipynb": solved(), **many_files})},
        "an endless mse": mse("while True: pass"),
    }


if __name__ == "__main__":
    compile_bytecode()
    for title, work in submissions().items():
        with tempfile.TemporaryDirectory() as temporary:
            room = Classroom.new(Path(temporary))
            room.hand_in("ana", work)
            grade = timed((room.root, ["autograder", "grade", "week03"])).seconds
            feedback = timed((room.root, ["autograder", "feedback", "week03"])).seconds
            state = room.export("week03")["ana"]["status"]
        print(f"{title:28} grade {grade:5.1f} s, feedback {feedback:4.1f} s, {state}", flush=True)
