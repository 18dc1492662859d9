"""Whole courses under `wasm`: the same grades, and nothing that it lacks is a zero."""

import contextlib

import pytest
from classroom import Classroom, Notebook, needs_isolation
from plain_course import answer, check, course_of, model_solution

from autograder.course.folder import Course
from autograder.demo.students import GeneratedClass, names
from autograder.problem import Problem
from autograder.sandbox import runtime
from autograder.sandbox.backends import (
    BACK_ENDS,
    Isolation,
    NoIsolation,
    launcher_class,
    open_launcher,
)
from autograder.sandbox.session import Session
from autograder.sandbox.wasm import deno

pytestmark = needs_isolation
PLOT = """import matplotlib.pyplot as plt
fig, (left, right) = plt.subplots(1, 2)
line, = left.plot([1, 2])
plt.show()
"""
DOUBLES = {
    "right": ("def double(x): return 2 * x", "correct"),
    "wrong": ("def double(x): return 3 * x", "wrong"),
    "plots": (f"{PLOT}def double(x):\n    plt.hist([x])\n    return 2 * x", "correct"),
    "reads_a_plot": (f"{PLOT}def double(x): return x * int(plt.hist([1, 1], 1)[0][0])", "held"),
    "library": ("import scipy\ndef double(x): return 2 * x", "held"),
    "threads": ("import threading\nthreading.Thread().start()\ndouble = lambda x: 2 * x", "held"),
    "catches_overflow": (
        "import numpy as np\ndef double(x):\n    try:\n        with np.errstate(over='raise'):\n"
        "            return np.exp(1000)\n    except FloatingPointError:\n        return 2 * x",
        "held",
    ),
}


def test_a_plain_course(tmp_path):
    cells = [
        answer("double", "def double(x):", "return 2 * x"),
        check("test", "assert double(3) == 6"),
    ]
    room = course_of(tmp_path, cells)
    for name, (source, _) in DOUBLES.items():
        room.hand_in(name, {"first.ipynb": model_solution(room).write("double", source)}, "ps1")
    graded = room.grade("ps1", "--isolation", "wasm")
    assert {name: graded[name]["test"]["status"] for name in DOUBLES} == {
        name: status for name, (_, status) in DOUBLES.items()
    }
    assert "scipy, which `wasm` isolation lacks" in graded["library"]["test"]["message"]


@pytest.mark.parametrize("back_end", BACK_ENDS)
def test_a_file_outside_the_folder_is_held_and_one_missing_inside_is_not(tmp_path, back_end):
    if why := launcher_class(back_end).why_not():
        pytest.skip(why)
    outside = tmp_path / "data.csv"
    outside.write_text("2")
    attempts = {
        "exists": (f"open({str(outside)!r})", "held"),
        "absent": (f"open({str(tmp_path / 'absent.csv')!r})", "held"),
        "by_numpy": (f"np.loadtxt({str(outside)!r})", "held"),
        "above": ("open('data/../../data.csv')", "held"),
        "windows": ("open(r'C:\\Users\\ana\\data.csv')", "held"),
        "lists": ("os.listdir('..')", "held"),
        "inside": ("open('data.csv')", "crashed"),
        "inside_by_numpy": ("np.loadtxt('data/data.csv')", "crashed"),
        "inside_in_full": ("open(os.path.abspath('data.csv'))", "crashed"),
        "at_home": ("open(os.path.expanduser('~/data.csv'))", "crashed"),
    }
    cells = []
    for name in attempts:
        cells += [answer(name, f"def {name}():", "return 1"), check(f"test_{name}", f"{name}()")]
    room = course_of(tmp_path / "course", cells)
    notebook = model_solution(room)
    for name, (code, _) in attempts.items():
        notebook = notebook.write(name, f"def {name}():\n    import os, numpy as np\n    {code}")
    room.hand_in("ana", {"first.ipynb": notebook}, "ps1")
    graded = room.grade("ps1", "--isolation", back_end)["ana"]
    for name, (_, status) in attempts.items():
        assert graded[f"test_{name}"]["status"] == status, name


def test_a_generated_class_gets_the_same_grades_under_every_back_end(tmp_path):
    room = Classroom.new(tmp_path)
    generated = GeneratedClass(Course(room.root), "week03")
    for name in names(4):
        room.hand_in(name, generated.notebook(name))
    stands_in = Notebook.solved().write("mse", "def mse(y, y_hat): return 0.0")
    room.hand_in("once", stands_in.write("rmse", "def rmse(y, y_hat): return mse(y, y_hat) ** 0.5"))
    grades = []
    for back_end in BACK_ENDS:
        if not launcher_class(back_end).why_not():
            graded = room.grade("week03", "--isolation", back_end)
            assert "costs once" in graded["once"]["rmse"]["message"]
            records = [record for student in graded.values() for record in student.values()]
            grades.append([(r["score"], r["status"], r["mistake"], r["line"]) for r in records])
    assert len(grades) > 1 and grades == grades[:1] * len(grades)


@pytest.mark.parametrize(
    ("granted", "reason"),
    [("--allow-read", "read a file"), ("--allow-write", "write"), ("--allow-net", "reach the net")],
)
def test_the_proof_notices_a_permission_too_many(monkeypatch, granted, reason):
    others = [flag for flag in deno.PERMISSIONS if not flag.startswith(granted)]
    monkeypatch.setattr(deno, "PERMISSIONS", [*others, granted])
    with pytest.raises(NoIsolation, match=f"could {reason}"):
        open_launcher(Isolation("wasm"), [], {})


def test_denos_own_storage_carries_nothing_over():
    keep = "try { localStorage.seen ??= ''; localStorage.seen += 'x' } catch { 'x' }"
    with contextlib.closing(open_launcher(Isolation("wasm"), [], {})[0]) as launcher:
        for _ in range(2):
            with contextlib.closing(Session(launcher, {})) as session:
                reply = session.cell(f"import pyodide.code; pyodide.code.run_js({keep!r})", 30)
                assert [output.text for output in reply.outputs] == ["'x'"]


def test_a_damaged_runtime_is_fetched_again_and_another_is_refused(tmp_path, monkeypatch):
    genuine = list(runtime.pyodide().iterdir())
    monkeypatch.setenv("LOSSLAB_CACHE", str(tmp_path))
    monkeypatch.setattr(runtime, "_fetch_pyodide", lambda into: genuine)
    script = runtime.pyodide() / "pyodide.mjs"
    script.write_text("changed")
    assert (runtime.pyodide() / "pyodide.mjs").read_text() != "changed"
    script.write_text("changed")
    monkeypatch.setattr(runtime, "_fetch_pyodide", lambda into: [*genuine, script])
    with pytest.raises(Problem, match="other hashes"):
        runtime.pyodide()
