"""Grading on a real Dask scheduler with two workers, all on this machine's loopback."""

import json
import subprocess
import sys
import time

import psutil
import pytest
from classroom import ENVIRONMENT, Classroom, Notebook, needs_isolation
from processes import free_port, kill_with_children, wait_for_log
from quick_classroom import QuickClassroom

from autograder.course.folder import Course
from autograder.demo.students import GeneratedClass, names

pytestmark = needs_isolation


@pytest.fixture
def dask(tmp_path):
    """Starts a part of the cluster, and waits until its log has the words in `ready`."""
    started = []

    def start(*words, ready):
        command = [sys.executable, "-m", "dask", *words, "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0"]
        log = tmp_path / f"{len(started)}.log"
        with log.open("w") as file:
            process = psutil.Popen(command, cwd=tmp_path, env=ENVIRONMENT, stderr=file)
        started.append(process)
        wait_for_log(process, log, ready)
        return process

    yield start
    for process in started:
        kill_with_children(process)


def test_scores_equal_the_local_ones_also_when_a_worker_is_killed(tmp_path, dask):
    room, port = Classroom.new(tmp_path / "course"), free_port()
    url, course = f"tcp://127.0.0.1:{port}", Course(room.root)
    course.secret()
    generated = GeneratedClass(course, "week03")
    everyone = names(40)
    for name in everyone:  # enough to keep the workers busy
        room.hand_in(name, Notebook.solved())
    for name in everyone[::10]:  # few have mistakes, since the search for their hints is slow
        room.hand_in(name, generated.notebook(name))
    expected = QuickClassroom(room.root).copy_to(tmp_path / "local").grade_with_lines()
    assert "No Dask scheduler answers" in room.refuses("grade", "week03", "--scheduler", url)
    dask("scheduler", "--port", str(port), ready="Scheduler at")
    workers = [
        dask("worker", url, "--nthreads", "1", "--no-nanny", ready="Registered to")
        for _ in range(2)
    ]
    command = [sys.executable, "-m", "autograder", "grade", "week03", "--scheduler", url, "--json"]
    grader = subprocess.Popen(command, cwd=room.root, env=ENVIRONMENT, stdout=subprocess.PIPE)
    while not (room.root / "autograded").exists():
        assert grader.poll() is None
        time.sleep(0.05)
    workers[0].kill()
    assert len(list((room.root / "autograded").iterdir())) < 40
    records = json.loads(grader.communicate(timeout=300)[0])
    assert records == [record for student in expected.values() for record in student.values()]
