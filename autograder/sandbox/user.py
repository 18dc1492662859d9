"""The `user` back end, for root where there is no Landlock. `jail` is its untrusted side."""

import contextlib
import ctypes
import os
import sys
from collections.abc import Mapping
from pathlib import Path

from .launch import ConfinedLauncher, remove
from .process import Process

# In the jail: a folder that all may add to, and a file that stands for /dev/null.
FONT_CACHE, NULL = "losslab-fonts", "dev/null"
ONLY_SECCOMP = "nothing else would keep code from the network and from starting processes"


class UserProcess(Process):
    def _bytes_written(self) -> int:
        """In a container, root can see what a process wrote only by asking as its owner."""
        libc, account = ctypes.CDLL(None), self.process.uids().real
        libc.setfsgid(account)  # these hold for this thread alone
        libc.setfsuid(account)
        try:
            return super()._bytes_written()
        finally:
            libc.setfsuid(os.geteuid())
            libc.setfsgid(os.getegid())


class UserLauncher(ConfinedLauncher):
    """Each child has an account of its own, in a root folder that holds only libraries."""

    name = "user"
    confinement = "autograder.sandbox.jail"
    scratch_name = "jail/losslab-scratch"

    @staticmethod
    def why_not() -> str | None:
        if sys.platform != "linux":
            return "this is not Linux"
        if os.geteuid() != 0:
            return "it needs root"
        try:
            import pyseccomp  # noqa: F401
        except Exception as error:
            return f"it needs libseccomp, since {ONLY_SECCOMP}: {error}"
        return None

    def scratch_paths(self) -> list[str]:
        """Its path in the jail. A link there makes the outside path work too."""
        return [f"/{self.scratch.name}", *super().scratch_paths()]

    def new_process(self) -> Process:
        self._wait_until_ready()
        _open_to_all(self.scratch)
        return UserProcess(self)

    def reset(self, supplies: Mapping[str, bytes]) -> None:
        """Also clear the two other places in which a child can write."""
        super().reset(supplies)
        jail = self.scratch.parent
        for path in (jail / FONT_CACHE).glob("*"):
            if path.lstat().st_uid != 0:
                remove(path)
        with contextlib.suppress(FileNotFoundError):  # the proof will say why there is no jail
            os.truncate(jail / NULL, 0)


def _open_to_all(scratch: Path) -> None:
    """One submission's children share their files, and nobody else can reach this folder.

    A child can make no link, so nothing here leads anywhere else.
    """
    with contextlib.suppress(RecursionError):  # folders nested without end
        for folder, _, names in os.walk(scratch):
            _set_mode(Path(folder), 0o777)
            for name in names:
                _set_mode(Path(folder, name), 0o666)


def _set_mode(path: Path, mode: int) -> None:
    with contextlib.suppress(OSError):  # a running child may have removed it
        path.chmod(mode)
