"""Whatever a student's code does, it costs what it should and no more."""

import re

import pytest
from classroom import Notebook, needs_isolation, scores, text
from lessons import week
from quick_classroom import QuickClassroom

pytestmark = needs_isolation
solved = Notebook.solved
RIGHT = "return np.mean((y - y_hat) ** 2)"
WRITTEN = week("week03").questions.written[0].id
SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(1)>"


def mse(*lines, before=""):
    return solved().write("mse", before + "\n    ".join(["def mse(y, y_hat):", *lines]))


def scratch(source):
    """Once in a cell of its own, and once above the answer in the answer's cell."""
    return mse(RIGHT, before=source + "\n").add("mse", source, offset=0)


HARD_CODED = """
import json
from losslab.checking.trial import Trial
for case in Trial.from_json(json.load(open("checks.json"))["exercises"]["mse"]).cases:
    if np.array_equal(case.args[0], y) and np.array_equal(case.args[1], y_hat):
        return case.want
return 1.0"""
CLEAN = {
    "prints": mse(
        "import sys; print('hi'); print('oh', file=sys.stderr); np.log(np.zeros(1))", RIGHT
    ),
    "zero_d": mse("return np.array(np.mean((y - y_hat) ** 2))"),
    "loops": solved().write(
        "mse",
        "def mse(a, b):\n  t = 0\n  for i in range(len(a)):\n"
        "    t += (a[i] - b[i]) ** 2\n  return t / len(a)",
    ),
    "in_place": mse("y -= y_hat", "y_hat[:] = 0", "return np.mean(y**2)"),
    "pip": scratch("%pip install seaborn"),
    "shell": scratch("!ls\nfiles = !ls"),
    "inline": scratch("%matplotlib inline"),
    "timed": mse(RIGHT, before="%%time\n"),
    "colab": scratch("from google.colab import drive\ndrive.mount('/content')"),
    "exits": scratch("exit()"),
    "divides": scratch("1 / 0"),
    "dies": scratch("import ctypes; ctypes.string_at(0)"),
    "resets": solved().add("test_mse", "%reset -f"),
    "shadows": mse("return sum((y - y_hat) ** 2) / len(y)").add(
        "test_mse", "check = np = mse = 3\ndef sum(): pass"
    ),
    "slow": mse("for _ in range(200_000): pass", RIGHT),
    "raises_on_warnings": scratch("np.seterr(all='raise')"),
}
LOSES_MSE = {
    "syntax": (mse("return np.mean((y - y_hat) ** 2"), "crashed", "line 2"),
    "raises": (mse("x = 1", "raise ValueError('no')"), "crashed", "line 3"),
    "asks": (mse("return float(input())"), "crashed", "input()"),
    "prints_forever": (mse("while True: print('x' * 1000)"), "timed_out", "line 2"),
    "swallows": (
        mse("while True:", "    try: sum(range(9999))", "    except BaseException: pass"),
        "timed_out",
        "line",
    ),
    "sleeps": (mse("import time; time.sleep(1e6)"), "timed_out", "line 2"),
    "allocates": (mse("return np.ones(10**10).sum()"), "crashed", "memory"),
    "segfaults": (mse("import ctypes", "ctypes.string_at(0)"), "crashed", "line 3"),
    "leaves": (mse("import os; os._exit(0)"), "crashed", "stopped"),
    "interrupts": (mse("raise KeyboardInterrupt"), "crashed", "KeyboardInterrupt"),
    "global": (
        mse("return np.mean((obs - y_hat) ** 2)", before="obs = np.ones(3)\n"),
        "wrong",
        "`obs`",
    ),
    "printed": (mse("print(np.mean((y - y_hat) ** 2))"), "wrong", "prints its result"),
    "summed": (mse("return np.sum((y - y_hat) ** 2)"), "wrong", "grows with"),
    "renamed": (
        solved().write("mse", "def MSE(y, y_hat): return 1"),
        "wrong",
        "no function called",
    ),
    "hard_coded": (mse(*HARD_CODED.split("\n")), "wrong", "is 1 whatever the input"),
    "equal": (
        mse("return E(1)", before="class E(float):\n    __eq__ = __le__ = lambda *a: True\n"),
        "wrong",
        "is 1 whatever the input",
    ),
    "nan": (mse("return np.nan"), "wrong", "NaN"),
    "own_check": (
        mse("return 0", before="check = lambda f: True\nget_ipython().run_cell = print\n"),
        "wrong",
        "is 0 whatever the input",
    ),
    "huge_result": (mse("return [np.zeros(200_000)] * 3"), "crashed", "too large"),
}


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    room = QuickClassroom.new(tmp_path_factory.mktemp("code"))
    room.declare("mse", "seconds=1")
    for name, work in {"clean": solved(), **CLEAN}.items():
        room.hand_in(name, work)
    for name, (work, _, _) in LOSES_MSE.items():
        room.hand_in(name, work)
    room.hand_in(
        "both_wrong", mse("return 7").write("rmse", "def rmse(a, b): return mse(y_hat=b, y=a)")
    )
    room.hand_in("needs_library", mse("import not_installed_here", RIGHT))
    hostile = mse(
        f"raise ValueError({SCRIPT!r})",
        before=f"from IPython.display import HTML\ndisplay(HTML({SCRIPT!r}))\n",
    )
    hostile.write(WRITTEN, SCRIPT + " [x](javascript:alert(1)) $\\text{<b>}$").add(
        "mse", text(SCRIPT)
    )
    room.hand_in("<i>", {"<img src=x>.ipynb": hostile, "week03.ipynb": Notebook.blank()})
    room.hand_in("<i>2", b"")
    room.graded = room.grade()
    return room


@pytest.mark.parametrize("case", CLEAN)
def test_is_clean(room, case):
    assert scores(room.graded[case]) == scores(room.graded["clean"])


@pytest.mark.parametrize("case", LOSES_MSE)
def test_costs_one_exercise_and_says_why(room, case):
    _, status, cause = LOSES_MSE[case]
    assert scores(room.graded[case]) == {**scores(room.graded["clean"]), "mse": 0}
    assert room.graded[case]["mse"]["status"] == status
    assert cause in room.graded[case]["mse"]["message"]


def test_one_mistake_costs_once_and_a_second_is_still_named(room):
    assert "one mistake costs once" in room.graded["raises"]["rmse"]["message"]
    assert room.graded["both_wrong"]["rmse"]["score"] == 0
    assert re.search("root|square", room.graded["both_wrong"]["rmse"]["message"])


def test_a_library_that_the_grader_lacks_is_for_a_person(room):
    assert room.graded["needs_library"]["mse"]["status"] == "held"
    assert room.graded["needs_library"]["rmse"]["status"] == "correct"


def test_a_students_html_stays_text(room):
    room.run("feedback", "week03", "--student", "<i>")
    room.run("report", "week03")
    for path in ("feedback/<i>/week03/week03.html", "reports/week03.html"):
        page = (room.root / path).read_text()
        assert "&lt;i&gt;" in page
        assert not any(tag in page for tag in ("<script", "<img src=x", "<i>", 'href="javascript'))
    assert "<math" in (room.root / "feedback/<i>/week03/week03.html").read_text()
    shown = Notebook(room.root / "autograded/<i>/week03/week03.ipynb")
    assert not any(
        "<script" in c["source"] or "<img src=x" in c["source"]
        for c in shown.cells
        if c["cell_type"] != "code"
    )
    assert "text/html" not in (room.root / "autograded/<i>/week03/week03.ipynb").read_text()


def test_feedback_shows_the_answer_and_hint_and_nothing_hidden(room):
    room.run("feedback", "week03", "--student", "printed")
    page = (room.root / "feedback/printed/week03/week03.html").read_text()
    assert "print(np.mean" in page and "prints its result" in page
    assert not any(
        secret in page
        for secret in ("hidden_check", "HIDDEN", "Model answer", "http://cdn", "https://")
    )


@pytest.mark.slow
def test_the_search_for_later_hints_survives_all_of_it_and_changes_no_score(room):
    searched = room.grade_with_lines()
    assert list(map(scores, searched.values())) == list(map(scores, room.graded.values()))
    assert searched["summed"]["mse"]["line"] == 2
