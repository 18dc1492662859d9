"""Grading on a real Dask scheduler with two workers, all on this machine's loopback."""

import contextlib
import json
import subprocess
import sys
import time

import psutil
import pytest
from classroom import ENVIRONMENT, Classroom, free_port, needs_isolation

from autograder.course.folder import Course
from autograder.demo.students import GeneratedClass, names

pytestmark = needs_isolation


@pytest.fixture
def dask(tmp_path):
    started = []

    def start(*words):
        command = [sys.executable, "-m", "dask", *words, "--host", "127.0.0.1", "--no-dashboard"]
        log = tmp_path / f"{len(started)}.log"
        with log.open("w") as file:
            started.append(
                psutil.Popen(
                    [*command, "--dashboard-address", "127.0.0.1:0"],
                    cwd=tmp_path,
                    env=ENVIRONMENT,
                    stderr=file,
                )
            )
        while not any(sign in log.read_text() for sign in ("Scheduler at", "Registered to")):
            assert started[-1].poll() is None, log.read_text()
            time.sleep(0.1)
        return started[-1]

    yield start
    for process in started:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()


def test_scores_equal_the_local_ones_also_when_a_worker_is_killed(tmp_path, dask):
    room, port = Classroom.new(tmp_path / "course"), free_port()
    url, course = f"tcp://127.0.0.1:{port}", Course(room.root)
    course.secret()
    generated = GeneratedClass(course, "week03")
    for name in names(40):
        room.hand_in(name, generated.notebook(name))
    expected = room.copy_to(tmp_path / "local").grade()
    assert "No Dask scheduler answers" in room.refuses("grade", "week03", "--scheduler", url)
    dask("scheduler", "--port", str(port))
    workers = [dask("worker", url, "--nthreads", "1", "--no-nanny") for _ in range(2)]
    command = [sys.executable, "-m", "autograder", "grade", "week03", "--scheduler", url, "--json"]
    grader = subprocess.Popen(command, cwd=room.root, env=ENVIRONMENT, stdout=subprocess.PIPE)
    while not (room.root / "autograded").exists():
        assert grader.poll() is None
        time.sleep(0.05)
    workers[0].kill()
    assert len(list((room.root / "autograded").iterdir())) < 40
    records = json.loads(grader.communicate(timeout=300)[0])
    assert records == [record for student in expected.values() for record in student.values()]
