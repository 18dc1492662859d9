"""Confinement by root: a child gets a root folder, an account and a seccomp filter of its own.

An account alone could read a course that is open to all, leave files in /tmp, and not reach a
Python under /root. Mounting needs a privilege that containers lack, so the root folder is made of
hard links to the libraries. No permission changes outside it.
"""

import contextlib
import ctypes
import os
import pwd
import re
import shutil
import socket
import stat
import sys
import sysconfig
from collections.abc import Callable
from pathlib import Path

from . import confine
from .user import FONT_CACHE, NULL, ONLY_SECCOMP

ACCOUNTS = range(61184, 65520)  # by systemd's convention, for accounts that last for one process
SYSTEM_DATA = "/etc/ld.so.cache /etc/localtime /etc/mime.types /usr/share/zoneinfo /usr/share/fonts"
# There is no /proc or /sys in the jail, so what libraries read there is copied.
SNAPSHOTS = """
/proc/cpuinfo /proc/meminfo /proc/stat /sys/devices/system/cpu/online
/sys/devices/system/cpu/possible /sys/devices/system/cpu/present
"""
# Larger ones belong to compilers and graphics cards, and may have to be copied.
LARGEST_SYSTEM_LIBRARY = 16 * 1024**2
RANDOM_BYTES = 4096
PR_SET_DUMPABLE = 4


class Jail:
    def __init__(self, root: Path, private: list[Path]) -> None:
        self.root = root
        self.private = confine.all_private(private)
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
        for path in (*self._python(), *_system_libraries(), *map(Path, SYSTEM_DATA.split())):
            real = path.resolve()
            if real.is_dir() and str(real) not in self.left_out:
                self._mirror(str(real), str(self.inside(path)))
            elif real.is_file():
                _share(str(real), str(self.inside(path)))
        self._add_stand_ins()
        self._add_font_cache()
        self.inside("/tmp").mkdir(exist_ok=True)  # so that writing there is refused, as elsewhere
        itself = self.inside(self.root)  # so that HOME and TMPDIR hold on both sides
        itself.symlink_to(os.path.relpath(self.root, itself.parent))

    def _python(self) -> list[Path]:
        """An environment may lie inside the course. Nothing else there is taken."""
        libraries = confine.library_folders()
        found = [Path(sys.modules["losslab"].__path__[0])]
        for entry in (Path(entry).absolute() for entry in sys.path if entry):
            real = entry.resolve()
            if confine.is_within(real, libraries) or not confine.is_within(real, self.private):
                found.append(entry)
        for prefix in (sys.prefix, sys.base_prefix):
            found += Path(prefix, "lib").glob("*.so*")
        return found

    def _mirror(self, folder: str, copy: str) -> None:
        """Paths are plain text here, since there may be a hundred thousand."""
        Path(copy).mkdir(exist_ok=True)
        for entry in list(os.scandir(folder)):
            place = f"{copy}/{entry.name}"
            # A folder of packages that is in use is on Python's path, and is taken from there.
            if entry.path in self.left_out or entry.name == "site-packages":
                continue
            if entry.is_dir(follow_symlinks=False):
                self._mirror(entry.path, place)
            elif entry.is_file() and not self._leads_to_private(entry):
                _share(os.path.realpath(entry) if entry.is_symlink() else entry.path, place)

    def _leads_to_private(self, entry: os.DirEntry[str]) -> bool:
        return entry.is_symlink() and confine.is_within(Path(entry).resolve(), self.private)

    def _add_stand_ins(self) -> None:
        """Ordinary files, since not every container may make a device."""
        own = [f"/proc/self/{name}" for name in confine.OWN_PROCESS]
        for name in (*SNAPSHOTS.split(), *own):
            with contextlib.suppress(OSError):
                self.inside(name).write_bytes(Path(name).read_bytes())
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
    listed = re.findall(rb"/[\w./+-]+\.so[\w.]*", cache.read_bytes()) if cache.exists() else []
    paths = {Path(os.fsdecode(name)) for name in listed}
    return [p for p in paths if p.is_file() and p.stat().st_size <= LARGEST_SYSTEM_LIBRARY]


def _share(file: str, place: str) -> None:
    """A link shares the file's permissions, so it serves only if they let a child just read."""
    about = os.lstat(file)
    is_read_only = about.st_mode & (stat.S_IROTH | stat.S_IWOTH) == stat.S_IROTH
    if is_read_only and about.st_uid not in ACCOUNTS and about.st_gid not in ACCOUNTS:
        with contextlib.suppress(OSError):  # it may lie on another disk
            os.link(file, place)
            return
    if not os.path.lexists(place):
        shutil.copyfile(file, place)


def _claim_account() -> int:
    """A number that is nobody's. A socket's name reserves it until this process ends."""
    claim = socket.socket(socket.AF_UNIX)
    start = os.getpid() % len(ACCOUNTS)
    for account in (*ACCOUNTS[start:], *ACCOUNTS[:start]):
        with contextlib.suppress(KeyError):
            pwd.getpwuid(account)
            continue
        with contextlib.suppress(OSError):
            claim.bind(f"\0losslab-account-{account}")
            claim.detach()
            return account
    raise OSError("no account is free")


def _become(account: int) -> None:
    try:
        os.setgroups([])
        os.setresgid(account, account, account)
        os.setresuid(account, account, account)
    except OSError as error:
        raise OSError(f"root cannot change to another account here ({error.strerror})") from None
    ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, 1, 0, 0, 0)  # so that its writing can be counted


def confine_parent(scratch: Path, private: list[Path]) -> Callable[[], None]:
    """This process stays root, and runs no student's code. Each child calls the result."""
    calls, parent, jail = confine.system_calls(), os.getpid(), Jail(scratch.parent, private)
    os.umask(0o022)
    jail.build()

    def confine_child() -> None:
        account = _claim_account()
        with contextlib.suppress(OSError):  # in a full container, end this and not the grader
            Path("/proc/self/oom_score_adj").write_text("1000")
        os.chroot(jail.root)
        os.chdir(scratch)
        os.umask(0)
        _become(account)
        confine.die_with(parent)  # only now, since a change of account undoes it
        confine.limit_sizes()
        try:
            calls.load()
        except OSError as error:
            raise OSError(f"there is no seccomp, and {ONLY_SECCOMP} ({error})") from None

    return confine_child
