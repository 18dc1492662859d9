"""Runs with real workers, which are killed, run side by side, or meet a full disk."""

import shutil
import subprocess
import sys
import time

import psutil
import pytest
from classroom import ENVIRONMENT, Classroom, Notebook, needs_isolation
from quick_classroom import QuickClassroom

from autograder.course.folder import Course
from autograder.demo.students import GeneratedClass, names

pytestmark = needs_isolation

GRADE = [sys.executable, "-m", "autograder", "grade", "week03"]


def graded(room, *options):
    """Grade with real workers. The records are then read without the slow search for hints."""
    room.run("grade", "week03", *options)
    reader = QuickClassroom(room.root)
    assert "graded 0," in reader.run("grade", "week03")
    return reader.grade()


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
    return room, graded(clean, "--jobs", 1)


def recorded(room):
    return len(list(room.root.glob("autograded/*/week03/week03.ipynb")))


@pytest.mark.parametrize("victim", ["the command", "a worker", "a warm process"])
def test_killed_in_the_middle_then_run_again(whole_class, tmp_path, victim):
    template, expected = whole_class
    room = template.copy_to(tmp_path / "course")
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
    assert graded(room) == expected


def test_two_runs_at_once_with_more_jobs_than_cores(whole_class, tmp_path):
    template, expected = whole_class
    room = template.copy_to(tmp_path / "course")
    other = subprocess.Popen(
        [*GRADE, "--jobs", "4"], cwd=room.root, env=ENVIRONMENT, stdout=subprocess.DEVNULL
    )
    assert graded(room, "--jobs", 4) == expected
    assert other.wait() == 0
    assert "graded 0, 25 unchanged" in room.run("grade", "week03")


def test_a_full_disk_is_a_clear_stop_and_loses_nothing(whole_class, tmp_path):
    template, expected = whole_class
    room = template.copy_to(tmp_path / "course")
    draft = room.root / "autograded/random/week03/.week03.ipynb.draft"
    draft.parent.mkdir(parents=True)
    draft.symlink_to("/dev/full")
    assert "No space left" in room.refuses("grade", "week03")
    assert graded(room) == expected
