"""Start children: forked from a confined warm process, or, without isolation, spawned."""

import contextlib
import importlib.util
import json
import multiprocessing
import os
import shutil
import site
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import files
from ..problem import Problem
from .leftovers import take_apart

if TYPE_CHECKING:
    from losslab.checking.calling import Outcome

    from .process import Process
    from .replies import Reply

PASSED_ON = (
    "PYTHONPATH",
    "PYTHONDONTWRITEBYTECODE",
    "PYTHONPYCACHEPREFIX",
    "LD_LIBRARY_PATH",
    "OPENBLAS_CORETYPE",
    "TZ",
)
ENVIRONMENT = {
    "NBGRADER_EXECUTION": "autograde",
    "LOSSLAB_STATIC": "1",
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
}
PID_BYTES = 32  # room for a process id as text
ESCAPES = """
import socket
print(open(canary).read())
open(planted, "w").close()
socket.create_connection(("127.0.0.1", port), 1).close()
"""


def remove(path: Path) -> None:
    """Delete what a student's code left behind, without following links."""
    try:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()
    except (OSError, RecursionError):  # folders that are unreadable, or nested without end
        take_apart(path)


def last_error(said: str) -> str:
    """The last line of a program's complaints that is not part of an indented traceback."""
    lines = [line for line in said.split("\n") if line[:1].strip()]
    return lines[-1].strip() if lines else ""


class LauncherGone(Problem):
    def __str__(self) -> str:
        return f"The process that isolates students' code has stopped. Grade again. {self.args[0]}"


class Launcher:
    """Has one scratch folder, so it serves one submission at a time. This one does not isolate."""

    name = "none"
    scratch_name = "scratch"
    escapes = ESCAPES  # what the proof tries, from inside
    limits = ""  # what else an instructor should know, if their own solution fails
    lacks = "which this machine lacks; install it and grade again"  # said of a library

    @staticmethod
    def why_not() -> str | None:
        """What rules this back end out, as far as can be told without starting it."""
        return None

    def __init__(
        self,
        preload: Sequence[str] = (),
        private: Sequence[Path] = (),
        figures: Mapping[str, bytes] | None = None,
    ) -> None:
        self.home = Path(tempfile.mkdtemp(prefix="losslab-")).resolve()
        self.scratch = self.home / self.scratch_name
        self.scratch.mkdir(parents=True)

    def close(self) -> None:
        shutil.rmtree(self.home, ignore_errors=True)

    def last_words(self) -> str:
        """The last line that the back end's own processes wrote, which may say why they stopped."""
        log = self.home / "launcher.log"
        said = log.read_text(errors="replace") if log.exists() else ""
        return last_error(said)

    def reset(self, supplies: Mapping[str, bytes]) -> None:
        """Leave only `supplies` in the scratch folder."""
        for path in self.scratch.iterdir():
            remove(path)
        files.fill(self.scratch, supplies)

    def keep_files(self, ask: Callable[[dict[str, Any]], "Reply"]) -> None:
        """Have later children find this one's files. In a scratch folder, they do so anyway."""

    def scratch_paths(self) -> list[str]:
        """The paths by which a child knows the scratch folder."""
        return [str(self.scratch)]

    def has_library(self, module: str) -> bool:
        try:
            return importlib.util.find_spec(module) is not None
        except (ImportError, ValueError):
            return False

    def doubt_in_error(self, failure: "Outcome") -> str | None:
        """Why this error may be the back end's doing, and not the answer's."""
        return None

    def doubt_in_code(self, code: str) -> str | None:
        """Why this code may go wrong under this back end alone, without an error."""
        return None

    def new_process(self) -> "Process":
        from .process import Process  # slow to load, and the command line needs only names

        return Process(self)

    def start(self, connection: socket.socket, log: Path) -> int:
        """Start a child that serves on `connection`, and return its process id."""
        from .child import serve_unconfined

        environment = {**ENVIRONMENT, "IPYTHONDIR": str(self.home)}
        process = multiprocessing.get_context("spawn").Process(
            target=serve_unconfined, args=(connection, str(log), str(self.scratch), environment)
        )
        process.start()
        return process.pid or 0


class ConfinedLauncher(Launcher):
    """Forks children from a warm process, which imports `preload` and cannot read `private`."""

    name = "kernel"
    confinement = "autograder.sandbox.confine"  # the module whose `confine_parent` is called

    @staticmethod
    def why_not() -> str | None:
        if sys.platform != "linux":
            return "this is not Linux"
        try:
            import py_landlock
            import pyseccomp  # noqa: F401

            py_landlock.get_abi_version()
        except Exception as error:
            return f"it needs Landlock (Linux 5.13 or later) and libseccomp: {error}"
        return None

    def __init__(
        self, preload: list[str], private: list[Path], figures: Mapping[str, bytes]
    ) -> None:
        """`figures` are the week's own modules of `losslab.figures`, which may be preloaded."""
        super().__init__()
        files.fill(self.scratch, figures)
        self.is_ready = False
        self.control, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        with theirs, (self.home / "launcher.log").open("wb") as log:
            self.warm = subprocess.Popen(
                [sys.executable, "-P", "-m", "autograder.sandbox.warm", str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                cwd=self.scratch,
                env=self._environment(),
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        settings = {
            "preload": preload,
            "private": [str(path) for path in private],
            "confinement": self.confinement,
        }
        assert self.warm.stdin
        with self.warm.stdin as pipe:
            pipe.write(json.dumps(settings).encode())

    def _environment(self) -> dict[str, str]:
        """The warm process's variables. The grader's may hold secrets, so few are passed on."""
        passed_on = {name: os.environ[name] for name in PASSED_ON if name in os.environ}
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "losslab")
        return {
            **passed_on,
            **ENVIRONMENT,
            "HOME": str(self.scratch),
            "TMPDIR": str(self.scratch),
            "IPYTHONDIR": str(self.home),
            "MPLCONFIGDIR": str(cache),
            "PYTHONUSERBASE": site.getuserbase(),
            "JOBLIB_MULTIPROCESSING": "0",  # so that scikit-learn's `n_jobs` starts no process
            "USER": "student",
            "LOGNAME": "student",
            "PYTHONHASHSEED": "0",
            "LANG": "C.UTF-8",
            "PATH": os.defpath,
        }

    def close(self) -> None:
        self.control.close()
        self.warm.kill()
        self.warm.wait()
        super().close()

    def _wait_until_ready(self) -> None:
        if not self.is_ready:
            self.is_ready = True
            with contextlib.suppress(ConnectionError):  # `start` will say what has happened
                self.control.recv(PID_BYTES)

    def reset(self, supplies: Mapping[str, bytes]) -> None:
        self._wait_until_ready()
        super().reset(supplies)

    def start(self, connection: socket.socket, log: Path) -> int:
        self._wait_until_ready()
        try:
            with log.open("ab") as file:
                socket.send_fds(self.control, [b"?"], [connection.fileno(), file.fileno()])
            return int(self.control.recv(PID_BYTES))
        except (ConnectionError, ValueError):
            raise LauncherGone(self.last_words()) from None
