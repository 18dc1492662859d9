"""Runs that are repeated, interrupted, or follow a change."""

import pickle
import shutil
import subprocess
import sys
import time

import psutil
import pytest
from classroom import ENVIRONMENT, Classroom, Notebook, needs_isolation
from lessons import ROOT

from autograder.bundling.make import make_bundle
from autograder.course.folder import Course
from autograder.demo.students import GeneratedClass, names
from autograder.grade.submission import grade_submission

pytestmark = needs_isolation
GRADE = [sys.executable, "-m", "autograder", "grade", "week03"]


@pytest.fixture(scope="module")
def whole_class(tmp_path_factory):
    """An ungraded class, and the result of one clean run on a copy of it."""
    room = Classroom.new(tmp_path_factory.mktemp("class"))
    course = Course(room.root)
    course.secret()
    generated = GeneratedClass(course, "week03")
    for name in names(24):
        room.hand_in(name, generated.notebook(name))
    room.hand_in(
        "random",
        Notebook.solved().write(
            "mse", "def mse(a, b): raise ValueError(np.random.default_rng().random())"
        ),
    )
    clean = room.copy_to(tmp_path_factory.mktemp("clean") / "course")
    return room.root, clean.grade("week03", "--jobs", 1)


def recorded(room):
    return len(list(room.root.glob("autograded/*/week03/week03.ipynb")))


@pytest.mark.parametrize("victim", ["the command", "a worker", "a warm process"])
def test_killed_in_the_middle_then_run_again(whole_class, tmp_path, victim):
    template, expected = whole_class
    room = Classroom(shutil.copytree(template, tmp_path / "course"))
    # It is graded last, and holds the run up until the kill has landed.
    slow = room.hand_in("~slow", Notebook.solved().write("mse", "while True: pass"))
    grader = psutil.Popen([*GRADE, "--jobs", "1"], cwd=room.root, env=ENVIRONMENT)
    while not recorded(room):
        assert grader.poll() is None
        time.sleep(0.01)
    family = [grader, *grader.children(recursive=True)]
    warm = next(process for process in family if "sandbox.warm" in " ".join(process.cmdline()))
    {"the command": grader, "a worker": warm.parent(), "a warm process": warm}[victim].kill()
    assert grader.wait() != 0 and recorded(room) <= len(expected)
    shutil.rmtree(slow.parent)
    assert room.grade() == expected


def test_two_runs_at_once_with_more_jobs_than_cores(whole_class, tmp_path):
    room = Classroom(shutil.copytree(whole_class[0], tmp_path / "course"))
    other = subprocess.Popen(
        [*GRADE, "--jobs", "4"], cwd=room.root, env=ENVIRONMENT, stdout=subprocess.DEVNULL
    )
    assert room.grade("week03", "--jobs", 4) == whole_class[1]
    assert other.wait() == 0
    assert "graded 0, 25 unchanged" in room.run("grade", "week03")


def test_a_full_disk_is_a_clear_stop_and_loses_nothing(whole_class, tmp_path):
    room = Classroom(shutil.copytree(whole_class[0], tmp_path / "course"))
    draft = room.root / "autograded/random/week03/.week03.ipynb.draft"
    draft.parent.mkdir(parents=True)
    draft.symlink_to("/dev/full")
    assert "No space left" in room.refuses("grade", "week03")
    assert room.grade() == whole_class[1]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    room = Classroom.small(tmp_path_factory.mktemp("small"))
    room.run("build")
    room.hand_in("ana", solved(room), "week09")
    room.hand_in(
        "bo",
        solved(room).write("value_range", "def value_range(y): return np.ptp(y) * 1.001"),
        "week09",
    )
    room.grade("week09")
    room.run(
        "mark",
        "week09",
        "--student",
        "ana",
        "--item",
        "explain_range",
        "--score",
        4,
        "--reason",
        "read it",
    )
    return room.root


def solved(room):
    return Notebook(room.root / "notebooks/week09/week09.ipynb").answered_from(
        room.root / "solutions/week09/week09.ipynb"
    )


@pytest.fixture
def room(built, tmp_path):
    return Classroom(shutil.copytree(built, tmp_path / "course"))


def test_a_mended_tolerance_regrades_lists_changes_and_keeps_marks(room):
    room.declare("value_range", "rtol=0.01", "week09")
    assert room.export("week09")["ana"]["status"] == "ungraded"
    assert "Changed: bo, value_range: 0 -> 4" in room.run("grade", "week09")
    assert room.export("week09")["ana"]["total"] == "10"
    assert "bo test_value_range: 0 -> 4  (graded again)" in room.run("log")


def test_items_reweighted_dropped_and_added_after_grading(room):
    room.edit("source/course.toml", "lab = 5", "lab = 10")
    extra = '[[predict]]\nid = "guess"\nconcept = "c"\nprompt = "?"\n'
    extra += 'options = [{value = 1, correct = true, why = "w"}]\n'
    room.edit("source/week09/questions.toml", "[[post]]", extra + "[[post]]")
    room.edit(
        "source/week09/lesson.md", "%exercise value_range", "%exercise value_range\n%question guess"
    )
    ana = room.grade("week09")["ana"]
    assert [ana[name]["score"] for name in ("explain_range", "value_range", "test_guess")] == [
        8,
        2,
        0,
    ]
    room.edit("source/week09/questions.toml", extra, "")
    room.edit("source/week09/lesson.md", "\n%question guess", "")
    assert "test_guess" not in room.grade("week09")["ana"]
    assert room.export("week09")["ana"]["total"] == "14"


def test_a_mark_follows_its_answer_through_resubmissions(room):
    def resubmit(notebook):
        room.hand_in("ana", notebook, "week09")
        ana = room.grade("week09")["ana"]
        return (
            ana["value_range"]["score"],
            ana["explain_range"]["score"],
            ana["explain_range"]["status"],
        )

    assert resubmit(solved(room).write("value_range", "def value_range(y): 1 / 0")) == (
        0,
        4,
        "wrong",
    )
    assert resubmit(solved(room).write("explain_range", "Something else.")) == (4, None, "to_mark")
    assert resubmit(b"{") == (None, None, "held")
    assert resubmit(Notebook(room.root / "notebooks/week09/week09.ipynb")) == (0, 0, "unanswered")
    assert resubmit(solved(room)) == (4, 4, "wrong")


@pytest.mark.parametrize(
    ("path", "old", "new", "said"),
    [
        (
            "source/reference/week09.py",
            "np.max(y)",
            "np.maks(y)",
            "source/reference/week09.py, line",
        ),
        (
            "source/week09/lesson.md",
            "import numpy as np",
            "import numpy as np\nimport absent_library",
            "absent_library",
        ),
    ],
)
def test_the_courses_own_fault_stops_the_run(room, path, old, new, said):
    room.edit(path, old, new)
    assert said in room.refuses("grade", "week09")
    room.edit(path, new, old)
    assert "graded 0," in room.run("grade", "week09")


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("autograder/course/trials.py", "HIDDEN_SLACK = 20", "HIDDEN_SLACK = 20_000"),
        ("losslab/checking/verdict.py", "    if not failed:", "    if True:"),
    ],
)
def test_a_kit_that_scores_differently_regrades(room, tmp_path, monkeypatch, path, old, new):
    kit = Classroom(tmp_path / "kit")
    for package in (ROOT / "autograder", ROOT / "notebooks/losslab"):
        shutil.copytree(package, kit.root / package.name)
    monkeypatch.setitem(ENVIRONMENT, "PYTHONPATH", str(kit.root))
    assert "graded 0," in room.run("grade", "week09")
    kit.edit(path, old, new)
    assert room.export("week09")["bo"]["value_range"] == "0"
    assert "Changed: bo, value_range: 0 -> 4" in room.run("grade", "week09")


def test_one_submission_is_graded_from_a_bundle_alone(room, tmp_path):
    bundle, work = make_bundle(Course(room.root), "week09"), {"mine.ipynb": bytes(solved(room))}
    shutil.rmtree(room.root)
    result = grade_submission(pickle.loads(pickle.dumps(bundle)), work).result
    shares = [(item.status, item.share) for item in result.items.values()]
    assert shares == [("correct", 1), ("correct", 1), ("to_mark", 0), ("correct", 1)]
