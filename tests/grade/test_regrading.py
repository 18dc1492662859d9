"""Grading again, after a change to the course, the work or the kit."""

import pickle
import shutil

import pytest
from classroom import ENVIRONMENT, Classroom, needs_isolation
from lessons import ROOT
from small_term import Term

from autograder.bundling.make import make_bundle
from autograder.course.folder import Course
from autograder.grade.submission import grade_submission

pytestmark = needs_isolation


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Ana is right, and has 4 for her written answer. Bo's function is a thousandth off."""
    room = Term.start(tmp_path_factory.mktemp("small") / "course")
    nearly = "def value_range(y): return np.ptp(y) * 1.001"
    room.hand_in("ana", room.handout("week09"))
    room.hand_in("bo", room.handout("week09").write("value_range", nearly))
    room.grade()
    room.mark("ana", 4)
    return room


@pytest.fixture
def room(built, tmp_path):
    return built.copy_to(tmp_path / "course")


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

    assert resubmit(room.handout("week09").write("value_range", "def value_range(y): 1 / 0")) == (
        0,
        4,
        "wrong",
    )
    assert resubmit(room.handout("week09").write("explain_range", "Something else.")) == (
        4,
        None,
        "to_mark",
    )
    assert resubmit(b"{") == (None, None, "held")
    assert resubmit(room.handout("week09", solved=False)) == (0, 0, "unanswered")
    assert resubmit(room.handout("week09")) == (4, 4, "wrong")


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
    room = Classroom(room.root)  # only a new process loads the other kit
    kit = Classroom(tmp_path / "kit")
    for package in (ROOT / "autograder", ROOT / "notebooks/losslab"):
        shutil.copytree(package, kit.root / package.name)
    monkeypatch.setitem(ENVIRONMENT, "PYTHONPATH", str(kit.root))
    assert "graded 0," in room.run("grade", "week09")
    kit.edit(path, old, new)
    assert room.export("week09")["bo"]["value_range"] == "0"
    assert "Changed: bo, value_range: 0 -> 4" in room.run("grade", "week09")


def test_one_submission_is_graded_from_a_bundle_alone(room, tmp_path):
    bundle, work = (
        make_bundle(Course(room.root), "week09"),
        {"mine.ipynb": bytes(room.handout("week09"))},
    )
    shutil.rmtree(room.root)
    result = grade_submission(pickle.loads(pickle.dumps(bundle)), work).result
    shares = [(item.status, item.share) for item in result.items.values()]
    assert shares == [("correct", 1), ("correct", 1), ("to_mark", 0), ("correct", 1)]
