"""nbgrader's own exchange: a folder that students and staff can both reach."""

import contextlib
import functools
import logging
import os
import re
import stat
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import ExchangeError, default
from nbgrader.utils import notebook_hash
from traitlets.config import Config

from .. import files
from ..collect.deliver import Files
from ..collect.inbound import Sending
from ..course.folder import CONFIG_FILE, Course, read_config
from ..course.submitted import SECRET_FILE, read_folder
from ..feedback.write import named_for
from ..problem import Problem
from ..records.facts import Arrival

FOR_SEVERAL = "Where several staff share it, set c.CourseDirectory.groupshared = True."
QUIET = logging.Logger("exchange", logging.CRITICAL + 1)
OTHERS_CAN_ENTER = stat.S_IXGRP | stat.S_IXOTH
ANYONE_CAN_READ = 0o644


class ExchangeFolder:
    def __init__(self, course: Course, directory: CourseDirectory, config: Config) -> None:
        if sys.platform == "win32":
            raise Problem("nbgrader's exchange does not work on Windows. Use a zip or folder.")
        self.course = course
        self.settings = {"coursedir": directory, "config": config, "log": QUIET}
        self.root = Path(default.Exchange(**self.settings).root).resolve()
        self.path = self.root / directory.course_id
        self.is_inside_the_course = self.root.is_relative_to(course.root)

    @contextlib.contextmanager
    def _using(self) -> Iterator[None]:
        """Put the exchange's refusals in words."""
        try:
            yield
        except (ExchangeError, PermissionError) as error:
            raise Problem(f"nbgrader's exchange cannot be used ({error}). {FOR_SEVERAL}") from None

    def release(self, week: str, handout: Files, replace: bool) -> str:
        """Returns where it went."""
        step = default.ExchangeReleaseAssignment(**self.settings, force=True)
        if not replace and (self.path / "outbound" / week).exists():
            raise Problem(f"{week} is in the exchange already. Add --force to replace it.")
        self._require_the_students_exchange()
        with self._using(), tempfile.TemporaryDirectory() as folder:
            if not step.coursedir.groupshared:
                step.ensure_root()
            step.init_dest()
            self._require_reachable()
            files.fill(Path(folder), handout)
            step.src_path = folder
            step.copy_files()
        if step.coursedir.groupshared:  # its folders may be from before that was set
            files.share_all(self.path)
        return str(self.path / "outbound" / week)

    def _require_the_students_exchange(self) -> None:
        """A new course has an exchange of its own, in which nobody on a hub would look."""
        if not self.is_inside_the_course:
            return
        machines_settings = read_config(self.course.home, with_its_own=False)
        machines = Path(default.Exchange(config=machines_settings).root).resolve()
        if machines != self.root and (machines.is_dir() or _is_on_a_hub()):
            raise Problem(
                f"{CONFIG_FILE}: the exchange is {self.root}, where students do not look. "
                "Delete the line that sets c.Exchange.root, to use this machine's exchange."
            )

    def _require_reachable(self) -> None:
        if not _is_on_a_hub():
            return
        for folder in (self.path, *self.path.parents):
            if not folder.stat().st_mode & OTHERS_CAN_ENTER:
                raise Problem(
                    f"Students cannot reach the exchange, since {folder} is closed to them. "
                    "Open it with `chmod a+x`, or move the exchange."
                )

    def sendings(self, week: str) -> dict[str, Sending]:
        """Each is a folder STUDENT+WEEK+TIME."""
        inbound = self.path / "inbound"
        with self._using():
            if not inbound.is_dir():
                raise Problem(
                    f"nbgrader's exchange has no {inbound}. "
                    f"Release {week} there first, or use a zip or folder."
                )
            paths = sorted(inbound.iterdir())
        # Some ids hold a +, as does a zone's offset. nbgrader ends a name with a random piece.
        time = r".*?(?: \+\d\d(?::?\d\d)?)?"
        pattern = re.compile(rf"(.+?)\+{re.escape(week)}\+({time})(?:\+[^+]*)?")
        found = {}
        for path in paths:
            if match := pattern.fullmatch(path.name):
                sender, stamp = match.groups()
                read = functools.partial(read_folder, path)
                other_owner = _other_owner(sender, path)
                found[path.name] = Sending(sender, stamp, str(path), read, other_owner)
        return found

    def send_feedback(self, week: str, answered: Arrival | None, feedback: Files) -> bool:
        """False if it has no place. Anyone may read it, but only its student knows its name."""
        secret = feedback.get(SECRET_FILE, b"").decode(errors="replace")
        if not secret:
            return False
        sent = []
        if answered:  # the same work may have been sent again under a new name
            with contextlib.suppress(OSError):  # staff may have tidied the exchange
                sent = list(files.listing(self.path / "inbound" / answered.path))
        with self._using():
            if not self.path.is_dir():
                raise Problem(
                    f"nbgrader's exchange has no {self.path}. Release {week} there first."
                )
            default.ExchangeReleaseFeedback(**self.settings).init_dest()
            for name, page in named_for(week, sent, feedback).items():
                notebook = name.removesuffix(".html").encode(errors="replace").decode()
                hidden = notebook_hash(secret=secret, notebook_id=notebook)
                files.write(self.path / "feedback" / f"{hidden}.html", page, mode=ANYONE_CAN_READ)
        return True


def _is_on_a_hub() -> bool:
    return "JUPYTERHUB_USER" in os.environ


def _other_owner(sender: str, folder: Path) -> str | None:
    """Who made a folder, unless it was its sender or whoever is collecting."""
    import pwd  # Windows has none

    owner = folder.lstat().st_uid
    if owner == os.getuid():
        return None
    try:
        name = pwd.getpwuid(owner).pw_name
    except KeyError:
        return "an unknown user"
    return None if name == sender else name
