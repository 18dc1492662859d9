"""What the build refuses, and that it changes nothing when it does."""

import json
import shutil

import pytest
from classroom import Notebook
from small_term import EXERCISES, LESSON, QUESTIONS, REFERENCE

from autograder import files
from autograder.build.syllabus_page import write_syllabus
from autograder.build.weeks import build, drift
from autograder.course.folder import Course
from autograder.problem import Problem
from autograder.scaffold.make import new_week

MISTAKES = {
    "mistake passes": (
        EXERCISES,
        "lambda y: y.max()",
        "lambda y: np.ptp(y)",
        "the known mistake maximum passes",
    ),
    "solution fails": (
        REFERENCE,
        "float(np.max(y) - np.min(y))",
        "float(np.ptp(y)) * len(__file__)",
        "does not get full marks",
    ),
    "answer in prose": (
        LESSON,
        "Write the range",
        "Use np.max(y)-np.min(y). Write the range",
        "holds the answer to value_range",
    ),
    "key in prose": (
        LESSON,
        "## Lab\n",
        "## Lab\n\nThe two readings in the middle play no part in it.\n",
        "the key to post_spread",
    ),
    "hidden test": (LESSON, "progress()\n```", "import autograder.hidden\n```", "a hidden test"),
    "blank crashes": (
        LESSON,
        "if ready(value_range):",
        "if True:",
        "an untouched notebook stops with NotImplementedError",
    ),
    "answer given": (
        LESSON,
        "%exercise value_range\n```",
        "%exercise value_range\n```\n```python\n%given week09.value_range\n```",
        "holds the answer",
    ),
    "blank earns": (
        LESSON,
        "progress, ready\n",
        "progress, ready\n\ncheck = lambda f, real=check: real(spread)\n"
        "spread = lambda y: np.ptp(y)\nspread.__name__ = 'value_range'\n",
        "test_value_range is not left open in an untouched notebook",
    ),
    "unknown directive": (
        LESSON,
        "%exercise value_range",
        "%exercise value_rnage",
        "lesson.md: %exercise value_rnage is not declared",
    ),
    "unused exercise": (
        LESSON,
        "%exercise value_range",
        "pass",
        "value_range is declared but not used",
    ),
    "declaration crashes": (EXERCISES, "rng.normal", "rng.nomral", "exercises.py, line"),
    "no key": (
        QUESTIONS,
        "value = 17, correct = true",
        'value = 17, misconception = "x"',
        "questions.toml: post.1: exactly one",
    ),
    "null bytes": (EXERCISES, "import numpy", "\0import numpy", "exercises.py: this is not plain"),
    "not a date": ("source/course.toml", "points =", "due = 2027-02-30\npoints =", "2027-02-30"),
    "misspelt setting": (
        "source/course.toml",
        "points =",
        "pionts =",
        "pionts: there is no such setting",
    ),
}


def generated(root):
    return [files.contents(root / step) for step in ("solutions", "notebooks")]


@pytest.mark.parametrize("case", MISTAKES)
def test_is_refused_and_changes_nothing(term, case):
    built = generated(term.root)
    *edit, said = MISTAKES[case]
    term.edit(*edit)
    with pytest.raises(Problem) as problem:
        build(Course(term.root), "week09")
    assert said in str(problem.value)
    assert generated(term.root) == built


def test_is_deterministic_and_skips_what_is_current(term):
    built = generated(term.root)
    for step in ("solutions", "notebooks"):
        shutil.rmtree(term.root / step)
    course = Course(term.root)
    assert build(course, "week09")
    write_syllabus(course)
    assert generated(term.root) == built
    assert not build(course, "week09")


def test_notices_drift_from_either_side_and_keeps_an_edit(term):
    path = term.root / "notebooks/week09/week09.ipynb"
    path.write_bytes(bytes(Notebook(path)))  # saved again, as Jupyter would after a run
    assert drift(Course(term.root), ["week09"]) == []
    edited = bytes(Notebook(path).write("value_range", "my work"))
    path.write_bytes(edited)
    assert "week09" in term.refuses("build", "--check")
    assert "notebooks/week09/week09.ipynb was edited" in term.refuses("build")
    assert path.read_bytes() == edited


def test_a_stamp_with_a_merges_conflict_vouches_for_no_edit(term):
    (term.root / "solutions/week09/.built.json").write_text("{\n<<<<<<< HEAD\n")
    assert drift(Course(term.root), ["week09"]) == ["week09"]
    (term.root / "notebooks/week09/checks.json").write_text("{}")
    with pytest.raises(Problem, match="checks.json was edited"):
        build(Course(term.root), "week09")


@pytest.mark.parametrize(
    ("name", "said"),
    [("Week 13", "lower-case"), ("reference", "reserved"), ("source", "exists already")],
)
def test_a_new_week_is_told_what_is_wrong_with_its_name(term, name, said):
    with pytest.raises(Problem, match=said):
        new_week(term.root, name)


def test_a_changed_reference_is_drift(term):
    term.edit(EXERCISES, "(3, 1.0)", "(4, 1.0)")
    assert drift(Course(term.root), ["week09"]) == ["week09"]


def test_the_students_copy_does_not_depend_on_a_key(term):
    built = generated(term.root)
    term.edit(QUESTIONS, "value = 17,", "value = 18,")
    build(Course(term.root), "week09")
    assert generated(term.root)[1] == built[1]
    assert json.loads(built[1]["week09/checks.json"])["questions"]["post_spread"] == {
        "letters": "",
        "several": False,
    }


def test_a_library_that_is_lacking_holds_up_only_a_week_with_points(term):
    (term.root / "source/extra").mkdir()
    set_up = "```python\nimport not_installed\nfrom losslab import check\n```\n"
    (term.root / "source/extra/lesson.md").write_text(set_up)
    with (term.root / "source/course.toml").open("a") as file:
        file.write('\n[weeks.extra]\ntitle = "Optional"\n')
    assert "extra: left as it is" in term.run("build")
    assert "match source/" in term.run("build", "--check")
    assert "extra needs not_installed" in term.refuses("build", "extra")
    term.edit(
        "source/week09/lesson.md", "from losslab import", "import absent\nfrom losslab import"
    )
    assert "week09 needs absent" in term.refuses("build")


def test_a_week_opens_only_with_one_above_it(term):
    term.edit("source/course.toml", "[weeks.week09]\n", '[weeks.week09]\nopens_with = "week09"\n')
    assert "week09 opens with week09, which is not a week above it" in term.refuses("status")
