"""An ordinary nbgrader course, which knows nothing of losslab."""

import json

from classroom import Classroom, Notebook, code, text


def _cell(source, name, make=code, **role):
    flags = {"grade": False, "solution": False, "locked": False, "task": False, "schema_version": 3}
    return {**make(source), "metadata": {"nbgrader": {**flags, "grade_id": name, **role}}}


def _answer(name, head, body):
    return _cell(
        f"{head}\n    ### BEGIN SOLUTION\n    {body}\n    ### END SOLUTION", name, solution=True
    )


def _test(name, source, points=2):
    return _cell(source, name, grade=True, locked=True, points=points)


FIRST = [
    text("# Squares and tails"),
    code("import numpy as np\nfrom scipy import stats\nimport matplotlib.pyplot as plt\nscale = 1"),
    _answer("squares", "def squares(n):", "return [i * i for i in range(1, n + 1)]"),
    _test(
        "visible_and_hidden",
        "assert squares(1) == [1]\n### BEGIN HIDDEN TESTS\n"
        "assert squares(3) == [1, 4, 9], 'secret'\n### "
        "END HIDDEN TESTS",
    ),
    _test(
        "partial",
        "score = 0\nfor n in (0, 1, 2, 3):\n    score += 0.5 * (len(squares(n)) == n)\nscore",
    ),
    _answer("tail", "def tail(z):", "return stats.norm.sf(z) * scale"),
    _test(
        "uses_data", "for z, p in np.loadtxt('data/tails.txt'):\n    assert abs(tail(z) - p) < 1e-3"
    ),
    _test("ends_in_truth", "tail(0) == 0.5", 1),
    text("Why is the tail thin?"),
    _cell("Because of the square.", "why", text, solution=True, grade=True, points=3),
    _cell("plt.plot(squares(5));", "plot", solution=True, grade=True, points=1),
    _cell("Tidy up your notebook.", "tidy", text, task=True, locked=True, points=1),
]
SECOND = [
    text("# A second notebook, with a total in it"),
    _cell("### BEGIN SOLUTION\ntotal = 6\n### END SOLUTION", "total", solution=True),
    _test("is_six", "assert total == 6"),
]


def plain_course(root):
    folder = root / "source/ps1"
    (folder / "data").mkdir(parents=True)
    (folder / "data/tails.txt").write_text("1 0.1587\n2 0.0228\n")
    (root / "nbgrader_config.py").write_text(
        "c = get_config()\nc.CourseDirectory.course_id = 'plain'\n"
    )
    kernel = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python 3"}}
    for name, cells in (("first", FIRST), ("second", SECOND)):
        notebook = {"cells": cells, "metadata": kernel, "nbformat": 4, "nbformat_minor": 4}
        (folder / f"{name}.ipynb").write_text(json.dumps(notebook))
    room = Classroom(root)
    room.nbgrader("generate_assignment", "ps1")
    return room


def released(room, name, solved=True):
    notebook = Notebook(room.root / f"release/ps1/{name}.ipynb")
    return notebook.answered_from(room.root / f"source/ps1/{name}.ipynb") if solved else notebook
