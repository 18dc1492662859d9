"""What a reference may use, and the sentence for what it may not."""

import re

import pytest
from classroom import needs_isolation
from lessons import ROOT
from quick_classroom import QuickClassroom

from autograder.build.weeks import build
from autograder.course.folder import Course
from autograder.problem import Problem

START = "import numpy as np\nfrom losslab.declare import *\n"
F = 'def f(x):\n    """Doc."""\n    return {}\n'
# Each declaration begins on line 3.
UNSUPPORTED = {
    "object in": (
        F.format("1") + "E = Exercise(f, lambda rng: object())",
        "line 6: an input is or holds a object",
    ),
    "generator out": (
        F.format("iter([x])") + "E = Exercise(f, lambda rng: 1)",
        "line 3: the result is or holds a list_iterator",
    ),
    "complex": (
        F.format("np.ones(2) * 1j") + "E = Exercise(f, lambda rng: 1)",
        "line 3: the result is or holds an array of complex",
    ),
    "huge text": (
        F.format("1") + "E = Exercise(f, lambda rng: 'a' * 10**7)",
        "line 6: an input is or holds a huge str",
    ),
    "nothing": (
        F.format("None") + "E = Exercise(f, lambda rng: 1)",
        "line 3: `f` returns nothing to check",
    ),
    "image": (
        F.format("__import__('matplotlib.pyplot').pyplot.imshow([[x]])")
        + "E = Exercise(f, lambda rng: 1, plot=Plot())",
        "line 3: the plot of `f` has no line",
    ),
    "too many": (
        F.format("1") + "E = Exercise(f, lambda rng: (1, 2))",
        "line 6: the inputs do not fit `f`",
    ),
    "keyword": (
        F.format("1").replace("(x)", "(x, *, k)") + "E = Exercise(f, lambda rng: 1)",
        "line 6: the inputs do not fit `f`: missing",
    ),
    "lambda in": (
        F.format("1") + "E = Exercise(f, lambda rng: lambda: 1)",
        "line 6: a function that goes to students must be a plain `def`",
    ),
    "library": ("E = Exercise(np.add, lambda rng: 1)", "line 3: TypeError: a reference is a `def`"),
    "no docstring": (
        "def f(x): return x\nE = Exercise(f, lambda rng: 1)",
        "line 3: `f` must be a `def` or a class with a docstring",
    ),
    "no use": (
        "class f:\n    def go(self): pass\nE = Exercise(f, lambda rng: 1)",
        "line 5: TypeError: a class needs `use=`",
    ),
    "use reads": (
        F.format("1")
        + "K = 2\ndef go(f, x): return K * f(x)\nE = Exercise(f, lambda rng: 1, use=go)",
        "line 7: `go` goes to students as text, so it cannot use `K`",
    ),
    "whole module": (
        "import helpers\n" + F.format("helpers.K") + "E = Exercise(f, lambda rng: 1)",
        "line 3: students cannot import `helpers`",
    ),
}
USES_EVERYTHING = '''
import pandas as pd
from scipy import stats
from sklearn.linear_model import LinearRegression

from helpers import tail as upper_tail
from shown import SHIFT

def f(table):
    """The slope of y on x, and a tail."""
    slope = LinearRegression().fit(table[["x"]], table["y"]).coef_[0]
    return pd.Series({"slope": slope + SHIFT, "tail": upper_tail(slope) + stats.norm.pdf(0)})

def g(table):
    """Twice the slope."""
    return 2 * f(table)["slope"]

def a_table(rng):
    return pd.DataFrame(rng.normal(size=(9, 2)), columns=["x", "y"])

F, G = Exercise(f, a_table), Exercise(g, a_table)
'''
HELPERS = (
    "from scipy.special import ndtr\nK = 2\ndef tail(z: float) -> float:\n    return K * ndtr(-z)\n"
)


def week_of(folder, declarations, *names):
    room, week = QuickClassroom.small(folder), folder / "source/week09"
    (week / "exercises.py").write_text(START + declarations + "\n")
    (week / "helpers.py").write_text(HELPERS)
    room.edit(
        "source/week09/lesson.md",
        "%exercise value_range",
        "\n".join(f"%exercise {n}" for n in names),
    )
    room.edit("source/week09/lesson.md", "if ready(value_range):", "if False:")
    return room


@pytest.mark.parametrize("case", UNSUPPORTED)
def test_what_is_unsupported_gets_one_sentence_with_its_file_and_line(tmp_path, case):
    declaration, said = UNSUPPORTED[case]
    week_of(tmp_path, declaration, "f")
    with pytest.raises(Problem) as problem:
        build(Course(tmp_path), "week09")
    assert str(problem.value).startswith(f"source/week09/exercises.py, {said}")


@needs_isolation
def test_the_shortest_declaration_is_five_lines_and_grades(tmp_path):
    shortest = re.search(r"(?s)```python\n(.*?)```", (ROOT / "docs/exercises.md").read_text())[1]
    assert len([line for line in shortest.split("\n") if line]) == 5
    room = week_of(tmp_path, shortest, "longest")
    room.run("build")
    room.hand_in("ana", room.handout("week09"), "week09")
    lower = "def longest(words):\n    return max(words, key=len).lower()"
    room.hand_in("bo", room.handout("week09").write("longest", lower), "week09")
    graded = room.grade("week09")
    assert (graded["ana"]["longest"]["score"], graded["bo"]["longest"]["mistake"]) == (
        4,
        "letter_case",
    )


@needs_isolation
def test_a_reference_brings_its_libraries_and_helpers_also_as_a_stand_in(tmp_path):
    room = week_of(tmp_path, USES_EVERYTHING, "f", "g")
    (tmp_path / "source/week09/files").mkdir()
    (tmp_path / "source/week09/files/shown.py").write_text("SHIFT = 1\n")
    room.run("build")
    assert "ndtr" not in (tmp_path / "notebooks/week09/week09.ipynb").read_text()
    room.hand_in("ana", room.handout("week09"), "week09")
    room.hand_in("bo", room.handout("week09").write("f", "def f(t): return t"), "week09")
    graded = room.grade("week09")
    assert [graded[name][f]["score"] for name in ("ana", "bo") for f in "fg"] == [2, 2, 0, 2]
    room.edit("source/week09/helpers.py", "K = 2", "K = 3")
    assert room.grade("week09")["ana"]["f"]["score"] == 0


@needs_isolation
def test_manual_task_and_partial_cells_share_a_parts_points(tmp_path):
    room = QuickClassroom.small(tmp_path)
    cells = """
```python nbgrader={"grade_id": "two_ways", "grade": true, "points": 2}
float(value_range(np.array([1, 3])) == 2) + float(value_range(np.array([-3, -1])) == 2)
```

<!-- #region nbgrader={"grade_id": "why", "grade": true, "solution": true, "points": 1} -->
Because only two readings count.
<!-- #endregion -->

### Practice quiz"""
    room.edit("source/week09/lesson.md", "\n### Practice quiz", cells)
    room.run("build")
    assert "Because only" not in (tmp_path / "notebooks/week09/week09.ipynb").read_text()
    half = "def value_range(y): return abs(y.max()) - abs(y.min())"
    room.hand_in("ana", room.handout("week09").write("value_range", half), "week09")
    records = room.grade("week09")["ana"]
    assert (records["two_ways"]["score"], records["two_ways"]["max_score"]) == (1, 2)
    assert (records["why"]["status"], records["why"]["max_score"]) == ("to_mark", 1)
    room.edit("source/week09/lesson.md", '"points": 2}', '"points": 2')
    assert "not JSON" in room.refuses("build")


@needs_isolation
def test_a_variable_sees_data_that_lesson_cells_have_changed_or_drawn(tmp_path):
    declaration = """
def total(data):
    "The sum of the data."
    return float(data.sum())

rng = np.random.default_rng(1)
rng.normal(size=2)
TOTAL = Variable(total, np.sort(rng.normal(size=5)) * np.arange(5))
"""
    room = week_of(tmp_path, declaration, "total")
    cells = [
        "rng = np.random.default_rng(1)",
        "print(rng.normal(size=2))",
        "data = rng.normal(size=5)",
        "data.sort()",
        "np.multiply(data, np.arange(5), out=data)",
    ]
    above = "".join(f"```python\n{cell}\n```\n\n" for cell in cells)
    room.edit("source/week09/lesson.md", "Write the range", f"{above}Write the range")
    room.run("build")
    room.hand_in("ana", room.handout("week09").write("total", "total = sum(data)"), "week09")
    assert room.grade("week09")["ana"]["total"]["score"] == 4
