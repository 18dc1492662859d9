"""An ordinary nbgrader course, which knows nothing of losslab."""

import json

from classroom import Classroom, Notebook, code, text
from quick_classroom import QuickClassroom

from autograder import files


def cell(source, name, make=code, **role):
    flags = {"grade": False, "solution": False, "locked": False, "task": False, "schema_version": 3}
    return {**make(source), "metadata": {"nbgrader": {**flags, "grade_id": name, **role}}}


def answer(name, head, body):
    """A function that students write."""
    return cell(
        f"{head}\n    ### BEGIN SOLUTION\n    {body}\n    ### END SOLUTION", name, solution=True
    )


def check(name, source, points=2):
    """A test cell."""
    return cell(source, name, grade=True, locked=True, points=points)


FIRST = [
    text("# Squares and tails"),
    code("import numpy as np\nfrom scipy import stats\nimport matplotlib.pyplot as plt\nscale = 1"),
    answer("squares", "def squares(n):", "return [i * i for i in range(1, n + 1)]"),
    check(
        "visible_and_hidden",
        "assert squares(1) == [1]\n### BEGIN HIDDEN TESTS\n"
        "assert squares(3) == [1, 4, 9], 'secret'\n### "
        "END HIDDEN TESTS",
    ),
    check(
        "partial",
        "score = 0\nfor n in (0, 1, 2, 3):\n    score += 0.5 * (len(squares(n)) == n)\nscore",
    ),
    answer("tail", "def tail(z):", "return stats.norm.sf(z) * scale"),
    check(
        "uses_data", "for z, p in np.loadtxt('data/tails.txt'):\n    assert abs(tail(z) - p) < 1e-3"
    ),
    check("ends_in_truth", "tail(0) == 0.5", 1),
    text("Why is the tail thin?"),
    cell("Because of the square.", "why", text, solution=True, grade=True, points=3),
    cell("plt.plot(squares(5));", "plot", solution=True, grade=True, points=1),
    cell("Tidy up your notebook.", "tidy", text, task=True, locked=True, points=1),
]
SECOND = [
    text("# A second notebook, with a total in it"),
    cell("### BEGIN SOLUTION\ntotal = 6\n### END SOLUTION", "total", solution=True),
    check("is_six", "assert total == 6"),
]


def course_of(root, cells, config="", **beside):
    """An assignment `ps1` of one notebook, `first`."""
    folder = root / "source/ps1"
    files.fill(folder, {name: data.encode() for name, data in beside.items()})
    (root / "nbgrader_config.py").write_text(f"c = get_config()\n{config}\n")
    _write(folder / "first.ipynb", cells)
    return QuickClassroom(root)


def _write(path, cells):
    kernel = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python 3"}}
    path.write_text(
        json.dumps({"cells": cells, "metadata": kernel, "nbformat": 4, "nbformat_minor": 4})
    )


def model_solution(room):
    """The instructor's own notebook serves, since a student's test cells count for nothing."""
    return Notebook(room.root / "source/ps1/first.ipynb")


def plain_course(root):
    """An assignment `ps1` of two notebooks, which nbgrader itself has released."""
    folder = root / "source/ps1"
    (folder / "data").mkdir(parents=True)
    (folder / "data/tails.txt").write_text("1 0.1587\n2 0.0228\n")
    (root / "nbgrader_config.py").write_text(
        "c = get_config()\nc.CourseDirectory.course_id = 'plain'\n"
    )
    _write(folder / "first.ipynb", FIRST)
    _write(folder / "second.ipynb", SECOND)
    room = Classroom(root)
    room.nbgrader("generate_assignment", "ps1")
    return room


def released(room, name, solved=True):
    notebook = Notebook(room.root / f"release/ps1/{name}.ipynb")
    return notebook.answered_from(room.root / f"source/ps1/{name}.ipynb") if solved else notebook
