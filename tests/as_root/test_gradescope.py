"""The zip's own scripts, as root in a clean Debian without Landlock, with 768 MB.

`make test-gradescope` makes that Debian, and names it in LOSSLAB_DEBIAN.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from classroom import ENVIRONMENT, Classroom, Notebook
from container import in_container
from gradescope_site import results_in, unpack, upload
from lessons import ROOT
from plain_course import answer, check, course_of, model_solution

from autograder.course.folder import Course
from autograder.demo.students import GeneratedClass, names
from autograder.rounding import rounded
from autograder.sandbox.backends import BACK_ENDS

WEEK = "week03"
STUDENTS = {f"s{number}": name for number, name in enumerate(names(3))}
# How this machine reaches its packages, which may be through a proxy.
NETWORK = ("/etc/resolv.conf", "/etc/pip.conf", "/usr/local/share/ca-certificates")


class Gradescope:
    def __init__(self, root):
        self.root, self.folder = root, root / "autograder"

    def run(self, *command):
        ours = ("PYTHON", "XDG_", "TMPDIR")
        environment = {key: value for key, value in os.environ.items() if not key.startswith(ours)}
        environment["PATH"] = "/usr/sbin:/usr/bin:/sbin:/bin"
        with (self.root.parent / "said").open("w+") as said:
            status = in_container(self.root, *command, env=environment, stdout=said, stderr=said)
            said.seek(0)
            self.said = said.read()
        assert status == 0, self.said[-1000:]

    def grade(self, notebook, student="s0"):
        upload(self.folder, {"work.ipynb": notebook}, f"{student}@example.org")
        self.run("/autograder/run_autograder")
        return results_in(self.folder)


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    """The autograder is written by a kit that was installed from a wheel."""
    room = Classroom.new(tmp_path_factory.mktemp("course"))
    rows = [f"{student},{name},{student}@example.org" for student, name in STUDENTS.items()]
    (room.root / "class.csv").write_text("\n".join(["id,name,email", *rows]))
    room.run("enrol", "class.csv")
    kit = tmp_path_factory.mktemp("kit")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps"]
    subprocess.run([*pip, "--target", kit, ROOT], check=True)
    release = [sys.executable, "-P", "-m", "autograder", "release", WEEK, "--gradescope", "a.zip"]
    subprocess.run(release, cwd=room.root, env=ENVIRONMENT | {"PYTHONPATH": str(kit)}, check=True)
    return room


@pytest.fixture(scope="module")
def built(room, tmp_path_factory):
    site = Gradescope(tmp_path_factory.mktemp("container") / "root")
    subprocess.run(["cp", "-a", os.environ["LOSSLAB_DEBIAN"], site.root], check=True)
    for path in filter(os.path.exists, NETWORK):
        subprocess.run(["cp", "-rL", "--parents", path, site.root], check=True)
    assert not list(site.root.glob("usr/**/bin/python*"))
    unpack(room.root / "a.zip", site.folder)
    site.run("bash", "/autograder/source/setup.sh")
    assert "The solutions pass, with isolation by `user`" in site.said
    (site.root / "usr/bin/python3").unlink()  # grading must use the one that it brought
    yield site
    shutil.rmtree(site.root)


@pytest.fixture
def site(built, room):
    unpack(room.root / "a.zip", built.folder)
    return built


def test_a_generated_class_gets_the_same_grades_everywhere(room, site):
    generated = GeneratedClass(Course(room.root), WEEK)
    through_the_zip = {}
    for student, name in STUDENTS.items():
        room.hand_in(student, generated.notebook(name))
        through_the_zip[student] = site.grade(generated.notebook(name), student).scores
        assert f"Graded as '{student}', with isolation by `user`" in site.said
    assert len({str(scores) for scores in through_the_zip.values()}) > 1
    for back_end in BACK_ENDS:
        for student, records in room.grade(WEEK, "--isolation", back_end).items():
            by_hand = {task.id for task in generated.week.questions.written}
            here = {item: r["score"] for item, r in records.items() if item not in by_hand}
            there = through_the_zip[student]  # rounded to hundredths, so that they add up
            assert there == pytest.approx(here, abs=0.0099), back_end
            assert rounded(sum(there.values())) == rounded(sum(here.values())), back_end


def test_an_answer_reaches_nothing_of_gradescopes_and_a_full_container_is_no_zero(site):
    reads = "def mse(y, y_hat):\n    raise ValueError(open('/autograder/source/job.pickle', 'rb'))"
    hoards = "def rmse(y, y_hat):\n    return np.ones(2**27).sum()"
    results = site.grade(Notebook.solved().write("mse", reads).write("rmse", hoards))
    assert results.extra_data["held"] == ["mse", "rmse"]
    assert "mse" not in results.scores and "rmse" not in results.scores


def test_writing_is_limited_although_root_may_not_look_into_another_account(site):
    writes = "def mse(y, y_hat):\n    while True: open('big', 'wb').write(bytes(2**24))"
    assert "wrote too much to the disk" in site.grade(Notebook.solved().write("mse", writes)).seen


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [("source/job.pickle", b"Job", b"Lob"), ("run_autograder", b"limit=9m", b"limit=0.1s")],
)
def test_the_kits_own_fault_gives_no_score(site, file, old, new):
    path = Path(site.folder, file)
    path.write_bytes(path.read_bytes().replace(old, new))
    results = site.grade(Notebook.solved())
    assert results.scores == {} and "That is not a score" in results.seen
    assert "Grading stopped" in site.said


def test_a_plain_assignment(site, tmp_path):
    hidden = "### BEGIN HIDDEN TESTS\nassert double(4321) == 8642\n### END HIDDEN TESTS"
    room = course_of(tmp_path, [answer("f", "def double(n):", "return 2 * n"), check("t", hidden)])
    room.run("release", "ps1", "--gradescope", "a.zip")
    unpack(tmp_path / "a.zip", site.folder)
    assert site.grade(model_solution(room)).scores == {"t": 2}
