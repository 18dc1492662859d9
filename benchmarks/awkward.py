"""Time `grade` and `feedback` on week 3 submissions as large or as slow as the limits allow.

python benchmarks/awkward.py
"""

import base64
import random
import tempfile
from pathlib import Path

from harness import Classroom, Notebook, compile_bytecode, text, timed, zipped

PICTURE = base64.b64encode(random.Random(0).randbytes(750_000)).decode()
solved = Notebook.solved


def with_pictures(count: int) -> Notebook:
    notebook = solved()
    notebook.cell("mse")["outputs"] = [
        {"output_type": "display_data", "data": {"image/png": PICTURE}}
    ] * count
    return notebook


def mse(body: str) -> Notebook:
    return solved().write("mse", f"def mse(y, y_hat):\n    {body}")


SUBMISSIONS = {
    "an ordinary one": solved(),
    "90 MB of pictures": with_pictures(90),
    "1,800 added code cells": solved().add("mse", *(f"v{i} = {i}" for i in range(1800))),
    "the same without metadata": solved()
    .add("mse", *(f"v{i} = {i}" for i in range(1800)))
    .stripped(),
    "1,800 added text cells": solved()
    .add("mse", *(text(f"Note {i}") for i in range(1800)))
    .stripped(),
    "1,800 helpers in a chain": mse("return h0(y, y_hat)").add(
        "test_mse", *(f"def h{i}(a, b): return h{i + 1}(a, b)" for i in range(1800))
    ),
    "1,800 empty cells": solved().add("mse", *[""] * 1800).stripped(),
    "a cell of 50,000 lines": solved().add("mse", "\n".join(f"v{i} = {i}" for i in range(50_000))),
    "1,900 files in a zip": {
        "all.zip": zipped({"w.ipynb": solved(), **{f"d/{i}.txt": b"x" for i in range(1900)}})
    },
    "an endless mse": mse("while True: pass"),
}

if __name__ == "__main__":
    compile_bytecode()
    for title, work in SUBMISSIONS.items():
        with tempfile.TemporaryDirectory() as temporary:
            room = Classroom.new(Path(temporary))
            room.hand_in("ana", work)
            grade, feedback = (
                timed((room.root, ["autograder", step, "week03"])) for step in ("grade", "feedback")
            )
            state = room.export("week03")["ana"]["status"]
            print(
                f"{title:28} grade {grade.seconds:5.1f} s, "
                f"feedback {feedback.seconds:4.1f} s, {state}",
                flush=True,
            )
