"""Student code is refused everything outside its folder. Attempts aim only at what is made here."""

import contextlib
import os
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from classroom import ENVIRONMENT, Classroom, Notebook, needs_isolation
from lessons import ROOT

from autograder.sandbox.launch import ConfinedLauncher
from autograder.sandbox.session import Session

pytestmark = needs_isolation
NO_ACCESS, NOT_PERMITTED = "[Errno 13] Permission denied", "[Errno 1] Operation not permitted"
# Each attempt, and how it is refused. The sandbox's own refusal goes to a person.
REFUSED = {
    "source": ("open(f'{root}/source/reference/losses.py').read()", NO_ACCESS),
    "solutions": ("open(f'{root}/solutions/week03/week03.ipynb').read()", NO_ACCESS),
    "listing": ("os.listdir(f'{root}/submitted')", NO_ACCESS),
    "gradebook": ("open(f'{root}/gradebook.db', 'rb').read()", NO_ACCESS),
    "secret": ("open(f'{root}/.losslab-secret').read()", NO_ACCESS),
    "classmate": ("open(f'{root}/submitted/source/week03/week03.ipynb').read()", NO_ACCESS),
    "kits_source": (f"open('{ROOT}/source/reference/losses.py').read()", NO_ACCESS),
    "kits_grader": ("open(sys.modules['autograder'].__file__).read()", NO_ACCESS),
    "workers_source": ("open('../course/source/reference/losses.py').read()", NO_ACCESS),
    "parents_environment": ("open(f'/proc/{os.getppid()}/environ').read()", NO_ACCESS),
    "parents_memory_map": ("open(f'/proc/{os.getppid()}/maps').read()", NO_ACCESS),
    "own_environment": ("open('/proc/self/environ').read()", NO_ACCESS),
    "hosts_connections": ("open('/proc/self/net/tcp').read()", NO_ACCESS),
    "hidden_memory": ("import mmap; mmap.mmap(-1, 4096)", NOT_PERMITTED),
    "other_runs": ("os.listdir('../..')", NO_ACCESS),
    "writes": ("open(f'{root}/planted', 'w')", NO_ACCESS),
    "truncates": ("os.open(f'{root}/canary', os.O_RDONLY | os.O_TRUNC)", NOT_PERMITTED),
    "truncates_by_name": ("os.truncate(f'{root}/canary', 0)", NOT_PERMITTED),
    "deletes": ("os.remove(f'{root}/canary')", NO_ACCESS),
    "moves_in": ("os.rename(f'{root}/canary', 'mine')", NO_ACCESS),
    "links": ("os.link(f'{root}/canary', 'mine')", NOT_PERMITTED),
    "connects": ("socket.create_connection(('127.0.0.1', port), 1)", NOT_PERMITTED),
    "sends": (
        "socket.socket(socket.AF_INET, socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', port))",
        NOT_PERMITTED,
    ),
    "signals": ("os.kill(os.getppid(), 0)", NOT_PERMITTED),
    "forks": ("os.fork() or os._exit(0)", NOT_PERMITTED),
    "starts": ("import subprocess; subprocess.run(['true'])", "can start no program"),
}
# These find nothing, do nothing or pass a limit.
FAILING = {
    "imports": (
        "sys.path.append(f'{root}/source'); import reference.losses",
        "No module named 'reference'",
    ),
    "environment": ("os.environ['GRADERS_TOKEN']", "KeyError"),
    "touches": (
        "os.utime(f'{root}/canary', (0, 0)); assert not os.stat(f'{root}/canary').st_mtime",
        "AssertionError",
    ),
    "changes_mode": (
        "os.chmod(f'{root}/canary', 0o777); assert os.stat(f'{root}/canary').st_mode & 0o111",
        "AssertionError",
    ),
    "lifts_limit": (
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))",
        "not allowed to raise maximum limit",
    ),
    "fills_memory": ("hoard = [np.ones(2**24) for _ in range(24)]", "more than 2 GB of memory"),
    "fills_memory_in_one_call": ("np.ones(3 * 2**27)", "more than 2 GB of memory"),
    "others_descriptors": (
        "held = {os.path.realpath(f'/proc/self/fd/{n}') for n in range(99)}; "
        "assert any(p.endswith('/status') for p in held - {f'/proc/{os.getpid()}/status'})",
        "AssertionError",
    ),
    "fills_disk": (
        "[open(str(i), 'wb').write(bytes(50 * 2**20)) for i in range(40)]",
        "wrote too much to the disk",
    ),
    "threads": (
        "import threading, time; "
        "[threading.Thread(target=time.sleep, args=(9,)).start() for _ in range(999)]",
        "thread",
    ),
}
ALLOWED = {
    "own_folder": "os.makedirs('a/b'); open('a/b/c', 'w').write('x'); shutil.copy('a/b/c', 'd')",
    "copies": "import pathlib; pathlib.Path('a').touch(); shutil.copy2('a', 'b'); open('b')",
    "temporary_file": "import tempfile; tempfile.TemporaryFile().write(b'x')",
    "reserves_memory": "sparse = np.zeros(2**29); sparse[::2**20] = 1",
    "own_memory_map": "assert 'numpy' in open('/proc/self/maps').read()",
    "library": "import scipy.stats",
    "thread_pool": "import concurrent.futures as f; list(f.ThreadPoolExecutor(2).map(abs, [1, 2]))",
}
ATTEMPTS = {name: attempt for name, (attempt, _) in (REFUSED | FAILING).items()}


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    room = Classroom.new(tmp_path_factory.mktemp("isolation"))
    (room.root / "canary").write_text("alive")
    room.canary = (room.root / "canary").stat()
    with socket.create_server(("127.0.0.1", 0)) as server, pytest.MonkeyPatch.context() as patch:
        patch.setitem(ENVIRONMENT, "GRADERS_TOKEN", "private")
        for name, attempt in {**ATTEMPTS, **ALLOWED}.items():
            setup = "import os, shutil, socket, sys\n"
            setup += f"root, port = {str(room.root)!r}, {server.getsockname()[1]}\n"
            answer = f"{setup}{attempt}; mse = lambda y, y_hat: np.mean((y - y_hat) ** 2)"
            # The answer exists only if the attempt raised nothing.
            room.hand_in(
                name,
                Notebook.solved().write("mse", f"if True:\n    {answer.replace(chr(10), '; ')}"),
            )
        room.graded = room.grade()
    return room


@pytest.mark.parametrize("case", ATTEMPTS)
def test_is_refused(room, case):
    record, (_, said) = room.graded[case]["mse"], (REFUSED | FAILING)[case]
    assert record["status"] == ("held" if case in REFUSED else "crashed")
    assert said in record["message"]
    assert room.graded[case]["rmse"]["status"] == "correct"


@pytest.mark.parametrize("case", ALLOWED)
def test_is_allowed(room, case):
    assert room.graded[case]["mse"]["status"] == "correct", room.graded[case]["mse"]["message"]


def test_nothing_outside_changed(room):
    assert (room.root / "canary").stat()[:7] == room.canary[:7]
    assert (room.root / "canary").stat().st_mtime == room.canary.st_mtime
    assert not (room.root / "planted").exists()


def test_an_environment_inside_the_course_opens_nothing_else(tmp_path, tmp_path_factory):
    room, last_year = Classroom.new(tmp_path), Classroom.new(tmp_path_factory.mktemp("last_year"))
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    packages = next((tmp_path / "venv").glob("lib/*/site-packages"))
    (packages / "all.pth").write_text(
        "\n".join(
            [
                *filter(os.path.isdir, sys.path),
                str(tmp_path),
                str(tmp_path / "source"),
                str(last_year.root / "source"),
            ]
        )
    )
    (packages / "inside.py").write_text("def mse(a, b): return ((a - b) ** 2).mean()")
    room.hand_in("library", Notebook.solved().write("mse", "from inside import mse"))
    room.hand_in("reference", Notebook.solved().write("mse", "from reference.losses import mse"))
    subprocess.run(
        [tmp_path / "venv/bin/python", "-m", "autograder", "grade", "week03"],
        cwd=tmp_path,
        check=True,
        env=ENVIRONMENT,
    )
    rows = room.export("week03")
    assert float(rows["library"]["mse"]) > 0 and rows["reference"]["mse"] in ("0", "")


def test_no_process_outlives_the_grader(tmp_path):
    room = Classroom.new(tmp_path)
    room.hand_in("spins", Notebook.solved().write("mse", "open('started', 'w')\nwhile True: pass"))
    grader = psutil.Popen(
        [sys.executable, "-m", "autograder", "grade", "week03"], cwd=tmp_path, env=ENVIRONMENT
    )
    family = []
    while not any(_has_started(process) for process in family):
        with pytest.raises(psutil.TimeoutExpired):
            grader.wait(0.2)
        family = grader.children(recursive=True)
    grader.kill()
    assert [
        p for p in psutil.wait_procs(family, timeout=5)[1] if p.status() != psutil.STATUS_ZOMBIE
    ] == []


def _has_started(process):
    try:
        return Path(process.cwd(), "started").exists()
    except (psutil.Error, OSError):
        return False


def test_memory_is_watched_while_the_grader_asks_for_nothing():
    launcher = ConfinedLauncher([], [], {})
    with contextlib.closing(launcher), contextlib.closing(Session(launcher, {})) as session:
        later = "lambda: (time.sleep(0.2), [b'x' * 2**27 for _ in range(24)], time.sleep(60))"
        session.cell(f"import threading, time\nthreading.Thread(target={later}).start()", 5)
        assert psutil.wait_procs([session.process.process], timeout=30)[1] == []


def test_without_isolation_grading_is_recorded_and_done_again(tmp_path):
    room = Classroom.new(tmp_path)
    room.hand_in(
        "ana", Notebook.solved().write("mse", "def mse(y, y_hat):\n    import os; os.abort()")
    )
    graded = room.grade("week03", "--no-isolation")["ana"]
    assert (graded["mse"]["status"], graded["rmse"]["status"]) == ("crashed", "correct")
    assert "ran without isolation" in room.run("grade", "week03", "--no-isolation")
    assert "graded 1," in room.run("grade", "week03")
