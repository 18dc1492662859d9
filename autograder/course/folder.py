"""A course folder, as its `nbgrader_config.py` describes it."""

import contextlib
import functools
import os
import secrets
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from jupyter_core.paths import jupyter_config_path
from traitlets.config import Config
from traitlets.config.loader import LazyConfigValue, PyFileConfigLoader

from .. import files
from ..problem import Problem
from . import origin
from .syllabus import SYLLABUS_FILE, Syllabus, read_syllabus

CONFIG_FILE = "nbgrader_config.py"
COURSE_SECRET_FILE = ".losslab-secret"
STEPS = ("source", "release", "submitted", "autograded", "feedback", "solution")
# Those of nbgrader's CourseDirectory. Importing it would take longer than most commands do.
DEFAULT_SETTINGS = {
    **{f"{step}_directory": step for step in STEPS},
    "directory_structure": str(Path("{nbgrader_step}", "{student_id}", "{assignment_id}")),
    "course_id": "",
    "student_id_exclude": "",
    "groupshared": False,
    "ignore": [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback"],
}


def read_config(home: Path, with_its_own: bool = True) -> Config:
    """nbgrader's settings: the machine's, then the user's, then those of the course in `home`."""
    places = list(reversed(jupyter_config_path()))
    if with_its_own:
        places.append(str(home))
    config = Config()
    for place in places:
        path = Path(place, CONFIG_FILE)
        if path.exists():
            with contextlib.chdir(home):
                try:
                    config.merge(PyFileConfigLoader(str(path)).load_config())
                except Exception as error:
                    raise Problem(f"{path}: {type(error).__name__}: {error}") from None
    return config


def _folder_settings(config: Config) -> dict[str, Any]:
    settings = {}
    for name, default in DEFAULT_SETTINGS.items():
        value = config.CourseDirectory.get(name, default)
        if isinstance(value, LazyConfigValue):  # a change to the default: `ignore.append(...)`
            value = value.get_value(default)
        settings[name] = value
    return settings


class Course:
    """Ours has a syllabus. Any other nbgrader course is a plain one, which can still be graded."""

    def __init__(self, folder: Path) -> None:
        self.home = folder.resolve()
        if (self.home / SYLLABUS_FILE).exists() and not (self.home / CONFIG_FILE).exists():
            raise Problem(
                f"{CONFIG_FILE} is missing. Copy it from a folder that `losslab init` made."
            )
        self.config = read_config(self.home)
        self.root = (self.home / self.config.CourseDirectory.get("root", ".")).resolve()
        self.config.CourseDirectory.root = str(self.root)
        self.has_syllabus = (self.root / SYLLABUS_FILE).exists()
        self.settings = _folder_settings(self.config)
        if self.has_syllabus and not origin.is_recorded(self.root):
            with self.lock():
                origin.migrate(self.root)

    @classmethod
    def find(cls) -> "Course":
        """The course that the working folder is, or is in."""
        here = Path.cwd()
        if (here / CONFIG_FILE).exists():
            return cls(here)
        for folder in (here, *here.parents):
            if (folder / SYLLABUS_FILE).exists():
                return cls(folder)
        if (here / "source").is_dir():
            return cls(here)
        raise Problem(
            f"{here} is not a course folder. Go to one, or make one with `losslab init DIR`."
        )

    @property
    def db_url(self) -> str:
        url = self.config.CourseDirectory.get("db_url") or "sqlite:///gradebook.db"
        if url.startswith("sqlite:///"):
            return f"sqlite:///{self.root / url.removeprefix('sqlite:///')}"
        return url

    @functools.cached_property
    def syllabus(self) -> Syllabus:
        """As written. The ledger's copy also knows which dates students have been given."""
        if not self.has_syllabus:
            raise Problem(f"This needs a losslab course, and {self.root} has no {SYLLABUS_FILE}.")
        return read_syllabus(self.root)

    @property
    def weeks(self) -> list[str]:
        """Those that carry points."""
        if self.has_syllabus:
            return [name for name, entry in self.syllabus.weeks.items() if entry.total]
        return sorted({path.parent.name for path in self.path("source", ".").glob("*/*.ipynb")})

    def require(self, week: str) -> None:
        """Refuse a week that the course does not have."""
        known = list(self.syllabus.weeks) if self.has_syllabus else self.weeks
        if week not in known:
            listed = ", ".join(known) or "no assignment"
            raise Problem(f"This course has no {week!r}. It has: {listed}.")

    def path(self, step: str, week: str, student: str = ".") -> Path:
        """Where one of nbgrader's `STEPS` keeps a week."""
        return self.root / self.settings["directory_structure"].format(
            nbgrader_step=self.settings[f"{step}_directory"], student_id=student, assignment_id=week
        )

    def students(self, week: str, among: Iterable[str] | None = None) -> list[str]:
        """Everyone who has a folder for this week in `submitted/`."""
        # The settings say where in the path the student's name stands.
        before, after = str(self.path("submitted", week, "\0")).split("\0")
        # Most commands ask this of every week, and pathlib would take four times as long.
        if among is None:
            among = os.listdir(before) if Path(before).is_dir() else []  # noqa: PTH208
        excluded = self.settings["student_id_exclude"].split(",")
        found = [name for name in among if os.path.isdir(before + name + after)]  # noqa: PTH112
        return sorted(name for name in found if not files.is_clutter(name) and name not in excluded)

    def unmatched(self, week: str) -> Path:
        """Where files wait whose owner is not known."""
        return self.root / "unmatched" / week

    def secret(self) -> str:
        """Seeds the hidden checks. It is made on first use, for the staff alone."""
        path = self.root / COURSE_SECRET_FILE
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_hex(32), encoding="ascii")
            self.share_with_staff()
        return path.read_text(encoding="ascii").strip()

    def share_with_staff(self) -> None:
        """With `groupshared`, open this user's files here to the course folder's group."""
        if self.settings["groupshared"] and sys.platform != "win32":
            files.share_all(self.root)

    def require_writable_gradebook(self) -> None:
        """SQLite's own error would not say whose it is, or what to do."""
        path = Path(self.db_url.removeprefix("sqlite:///"))
        if self.db_url.startswith("sqlite:///") and path.exists() and not os.access(path, os.W_OK):
            raise Problem(
                f"{path}: you may not write it. To share a course among staff, set "
                f"c.CourseDirectory.groupshared = True in {CONFIG_FILE}, give the course folder "
                "to their group, and have this file's owner run `losslab status`."
            )

    @contextlib.contextmanager
    def lock(self) -> Iterator[None]:
        """One writer of the course's folders at a time. A second one waits its turn."""
        lock = FileLock(self.root / ".losslab-lock", is_singleton=True)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            print("Another losslab command is writing here. Waiting for it.", file=sys.stderr)
            lock.acquire()
        try:
            files.share_like_its_folder(Path(lock.lock_file))
            yield
        finally:
            lock.release()
