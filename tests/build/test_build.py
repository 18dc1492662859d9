"""What the build refuses, and that it changes nothing when it does."""

import json
import shutil

import pytest
from classroom import Classroom, Notebook

from autograder import files
from autograder.build.syllabus_page import write_syllabus
from autograder.build.weeks import build, drift
from autograder.course.folder import Course
from autograder.problem import Problem
from autograder.scaffold.make import new_week

LESSON, EXERCISES, QUESTIONS = (
    f"source/week09/{name}" for name in ("lesson.md", "exercises.py", "questions.toml")
)
REFERENCE = "source/reference/week09.py"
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
    "not a date": ("source/course.toml", "points =", "due = 2027-02-30\npoints =", "2027-02-30"),
    "misspelt setting": (
        "source/course.toml",
        "points =",
        "pionts =",
        "pionts: there is no such setting",
    ),
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    room = Classroom.small(tmp_path_factory.mktemp("built"))
    assert room.run("build") == "week09: built\n"
    return room.root


@pytest.fixture
def room(built, tmp_path):
    return Classroom(shutil.copytree(built, tmp_path / "course"))


def generated(root):
    return [files.contents(root / step) for step in ("solutions", "notebooks")]


@pytest.mark.parametrize("case", MISTAKES)
def test_is_refused_and_changes_nothing(room, built, case):
    *edit, said = MISTAKES[case]
    room.edit(*edit)
    with pytest.raises(Problem) as problem:
        build(Course(room.root), "week09")
    assert said in str(problem.value)
    assert generated(room.root) == generated(built)


def test_is_deterministic_and_skips_what_is_current(room, built):
    for step in ("solutions", "notebooks"):
        shutil.rmtree(room.root / step)
    course = Course(room.root)
    assert build(course, "week09")
    write_syllabus(course)
    assert generated(room.root) == generated(built)
    assert not build(course, "week09")


def test_notices_drift_from_either_side_and_keeps_an_edit(room):
    path = room.root / "notebooks/week09/week09.ipynb"
    path.write_bytes(bytes(Notebook(path)))  # saved again, as Jupyter would after a run
    assert drift(Course(room.root), ["week09"]) == []
    edited = bytes(Notebook(path).write("value_range", "my work"))
    path.write_bytes(edited)
    assert "week09" in room.refuses("build", "--check")
    assert "notebooks/week09/week09.ipynb was edited" in room.refuses("build")
    assert path.read_bytes() == edited


def test_a_stamp_with_a_merges_conflict_vouches_for_no_edit(room):
    (room.root / "solutions/week09/.built.json").write_text("{\n<<<<<<< HEAD\n")
    assert drift(Course(room.root), ["week09"]) == ["week09"]
    (room.root / "notebooks/week09/checks.json").write_text("{}")
    with pytest.raises(Problem, match="checks.json was edited"):
        build(Course(room.root), "week09")


@pytest.mark.parametrize(
    ("name", "said"),
    [("Week 13", "lower-case"), ("reference", "reserved"), ("source", "exists already")],
)
def test_a_new_week_is_told_what_is_wrong_with_its_name(room, name, said):
    with pytest.raises(Problem, match=said):
        new_week(room.root, name)


def test_a_changed_reference_is_drift(room):
    room.edit(EXERCISES, "(3, 1.0)", "(4, 1.0)")
    assert drift(Course(room.root), ["week09"]) == ["week09"]


def test_the_students_copy_does_not_depend_on_a_key(room, built):
    room.edit(QUESTIONS, "value = 17,", "value = 18,")
    build(Course(room.root), "week09")
    assert generated(room.root)[1] == generated(built)[1]
    assert json.loads(generated(built)[1]["week09/checks.json"])["questions"]["post_spread"] == {
        "letters": "",
        "several": False,
    }


def test_a_library_that_is_lacking_holds_up_only_a_week_with_points(tmp_path):
    room = Classroom.small(tmp_path)
    (tmp_path / "source/extra").mkdir()
    set_up = "```python\nimport not_installed\nfrom losslab import check\n```\n"
    (tmp_path / "source/extra/lesson.md").write_text(set_up)
    with (tmp_path / "source/course.toml").open("a") as file:
        file.write('\n[weeks.extra]\ntitle = "Optional"\n')
    assert "extra: left as it is" in room.run("build")
    assert "match source/" in room.run("build", "--check")
    assert "extra needs not_installed" in room.refuses("build", "extra")
    room.edit(
        "source/week09/lesson.md", "from losslab import", "import absent\nfrom losslab import"
    )
    assert "week09 needs absent" in room.refuses("build")


def test_a_week_opens_only_with_one_above_it(tmp_path):
    room = Classroom.small(tmp_path)
    room.edit("source/course.toml", "[weeks.week09]\n", '[weeks.week09]\nopens_with = "week09"\n')
    assert "week09 opens with week09, which is not a week above it" in room.refuses("status")
