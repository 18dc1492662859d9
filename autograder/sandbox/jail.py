"""Confinement by root: a child gets a root folder, an account and a seccomp filter of its own.

An account alone could read a course that is open to all, leave files in /tmp, and not reach a
Python under /root. Mounting needs a privilege that containers lack, so the root folder is made of
hard links to the libraries. No permission changes outside it.
"""

import contextlib
import os
import re
import shutil
import stat
import sys
import sysconfig
from collections.abc import Callable
from pathlib import Path

import losslab

from . import accounts, limits, system_calls
from .accounts import ACCOUNTS
from .folders import OWN_PROCESS, is_within, library_folders, private_folders
from .user import FONT_CACHE, NULL, ONLY_SECCOMP

SYSTEM_DATA = "/etc/ld.so.cache /etc/localtime /etc/mime.types /usr/share/zoneinfo /usr/share/fonts"
# There is no /proc or /sys in the jail, so what libraries read there is copied.
SNAPSHOTS = """
/proc/cpuinfo /proc/meminfo /proc/stat /sys/devices/system/cpu/online
/sys/devices/system/cpu/possible /sys/devices/system/cpu/present
"""
# Larger ones belong to compilers and graphics cards, and may have to be copied.
LARGEST_SYSTEM_LIBRARY = 16 * 1024**2
LIBRARY_PATH = re.compile(rb"/[\w./+-]+\.so[\w.]*")
RANDOM_BYTES = 4096


class Jail:
    """The folder that a child sees as `/`. Libraries have the same paths there as outside."""

    def __init__(self, root: Path, private: list[Path]) -> None:
        self.root = root
        self.private = private_folders(private)
        # Other submissions are run in the temporary folder, which may lie among libraries.
        unused = [root.parent.parent, Path(sysconfig.get_path("stdlib"), "test").resolve()]
        self.left_out = {str(path) for path in (*self.private, *unused)}

    def inside(self, path: Path | str) -> Path:
        """Where an absolute path of the jail is, seen from outside. Its folder then exists."""
        place = self.root / str(path).lstrip("/")
        place.parent.mkdir(parents=True, exist_ok=True)
        return place

    def build(self) -> None:
        self.root.chmod(0o711)  # so that listing `..` is refused, as elsewhere
        for path in (*self._python_paths(), *_system_libraries(), *map(Path, SYSTEM_DATA.split())):
            real = path.resolve()
            if real.is_dir() and str(real) not in self.left_out:
                self._mirror(str(real), str(self.inside(path)))
            elif real.is_file():
                _share(str(real), str(self.inside(path)))
        self._add_system_files()
        self._add_font_cache()
        self.inside("/tmp").mkdir(exist_ok=True)  # so that writing there is refused, as elsewhere
        itself = self.inside(self.root)  # so that HOME and TMPDIR hold on both sides
        itself.symlink_to(os.path.relpath(self.root, itself.parent))

    def _python_paths(self) -> list[Path]:
        """What Python needs. An environment may lie inside the course, but nothing else there."""
        libraries = library_folders()
        found = [Path(losslab.__path__[0])]
        for entry in filter(None, sys.path):
            real = Path(entry).resolve()
            if is_within(real, libraries) or not is_within(real, self.private):
                found.append(Path(entry).absolute())
        for prefix in (sys.prefix, sys.base_prefix):
            found += Path(prefix, "lib").glob("*.so*")
        return found

    def _mirror(self, folder: str, copy: str) -> None:
        """Share a folder's files. Paths are plain text, since there may be a hundred thousand."""
        Path(copy).mkdir(exist_ok=True)
        for entry in list(os.scandir(folder)):
            place = f"{copy}/{entry.name}"
            # A folder of packages that is in use is on Python's path, and is taken from there.
            if entry.path in self.left_out or entry.name == "site-packages":
                continue
            if entry.is_dir(follow_symlinks=False):
                self._mirror(entry.path, place)
            elif entry.is_file(follow_symlinks=False):
                _share(entry.path, place)
            elif entry.is_file():  # a link to one
                target = Path(entry).resolve()
                if not is_within(target, self.private):
                    _share(str(target), place)

    def _add_system_files(self) -> None:
        """Ordinary files for /proc, /sys and /dev, since not every container may make a device."""
        for path in (*map(Path, SNAPSHOTS.split()), *OWN_PROCESS):
            with contextlib.suppress(OSError):
                self.inside(path).write_bytes(path.read_bytes())
        self.inside("/dev/urandom").write_bytes(os.urandom(RANDOM_BYTES))
        self.inside(NULL).touch()
        self.inside(NULL).chmod(0o666)

    def _add_font_cache(self) -> None:
        """matplotlib spends seconds on a new list of fonts, unless it could write to the folder."""
        folder, cache = self.inside(FONT_CACHE), Path(os.environ["MPLCONFIGDIR"])
        folder.mkdir()
        folder.chmod(stat.S_ISVTX | 0o777)  # nobody can replace what is there
        for fonts in cache.glob("fontlist-*.json"):
            shutil.copyfile(fonts, folder / fonts.name)
        os.environ["MPLCONFIGDIR"] = str(folder)


def _system_libraries() -> list[Path]:
    """Those that the system's loader lists."""
    cache = Path("/etc/ld.so.cache")
    if not cache.exists():
        return []
    libraries = []
    for name in set(LIBRARY_PATH.findall(cache.read_bytes())):
        path = Path(os.fsdecode(name))
        if path.is_file() and path.stat().st_size <= LARGEST_SYSTEM_LIBRARY:
            libraries.append(path)
    return libraries


def _share(file: str, place: str) -> None:
    """Link a file into the jail, or else copy it.

    A link has the file's own permissions, so it serves only if they let a child just read.
    """
    about = os.lstat(file)
    is_read_only = about.st_mode & (stat.S_IROTH | stat.S_IWOTH) == stat.S_IROTH
    if is_read_only and about.st_uid not in ACCOUNTS and about.st_gid not in ACCOUNTS:
        with contextlib.suppress(OSError):  # it may lie on another disk
            os.link(file, place)
            return
    if not os.path.lexists(place):
        shutil.copyfile(file, place)


def confine_parent(scratch: Path, private: list[Path]) -> Callable[[], None]:
    """This process stays root, and runs no student's code. Each child calls the result."""
    calls, parent = system_calls.new_filter(), os.getpid()
    jail = Jail(scratch.parent, private)
    os.umask(0o022)
    jail.build()

    def confine_child() -> None:
        account = accounts.claim()
        with contextlib.suppress(OSError):  # in a full container, end this and not the grader
            Path("/proc/self/oom_score_adj").write_text("1000")
        os.chroot(jail.root)
        os.chdir(scratch)
        os.umask(0)
        accounts.become(account)
        limits.die_with(parent)  # only now, since a change of account undoes it
        limits.limit_sizes()
        try:
            calls.load()
        except OSError as error:
            raise OSError(f"there is no seccomp, and {ONLY_SECCOMP} ({error})") from None

    return confine_child
