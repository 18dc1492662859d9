"""The untrusted side of `kernel`. Landlock limits the files that a child can reach."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from py_landlock import AccessFs, Landlock

from . import limits, system_calls
from .folders import (
    KIT,
    OWN_PROCESS,
    importable_folders,
    is_within,
    library_folders,
    private_folders,
)

SYSTEM = """
/usr/lib /usr/lib64 /usr/local/lib /lib /lib64 /usr/share
/etc/ld.so.cache /etc/localtime /etc/mime.types
/dev/urandom /dev/zero /proc/cpuinfo /proc/meminfo /proc/stat /sys/devices/system/cpu
"""

Grants = list[tuple[Path, AccessFs]]


def _grants(scratch: Path, private: list[Path]) -> Grants:
    """What a child may reach outside `scratch`: the libraries of Python and of the system."""
    importable, private = importable_folders(), private_folders(private)

    # An environment may lie inside the course. Nothing else there is readable, even on the path.
    libraries = library_folders()
    readable = list(libraries)
    for path in (*importable, *_system_paths()):
        if not is_within(path, private):
            readable.append(path)

    # Other submissions are run here. It is only carved out, since libraries may lie under it too.
    private.append(scratch.parent.parent)

    grants = _to_read(readable, private)
    for path in importable:
        is_readable = path in readable or is_within(path, libraries)
        # Imports list these folders, and the kit's file names are no secret.
        if is_readable and _under(path, private) == [KIT]:
            grants.append((path, AccessFs.READ_DIR))
    return [*grants, (Path(os.devnull), AccessFs.READ_FILE | AccessFs.WRITE_FILE)]


def _restrict_files(grants: Grants, scratch: Path) -> None:
    """From now on, this process can reach only `scratch` and what is granted."""
    # Seccomp refuses signals and sockets. Some of RHEL 9's kernels claim scopes and lack them.
    rules = Landlock(strict=False).allow_all_scope()
    for path, access in grants:
        rules.add_path_rule(path, access=access)
    rules.allow_read_write(scratch)
    rules.add_path_rule(scratch, access=AccessFs.REFER)  # to move files between its folders
    rules.apply()


def _system_paths() -> list[Path]:
    return [Path(entry).resolve() for entry in (*SYSTEM.split(), os.environ["MPLCONFIGDIR"])]


def _under(path: Path, folders: list[Path]) -> list[Path]:
    """Those of `folders` that are `path` or lie under it."""
    return [folder for folder in folders if folder.is_relative_to(path)]


def _to_read(readable: list[Path], private: list[Path]) -> Grants:
    """As few grants as allow reading all of `readable`, and nothing of `private`."""
    pieces: set[Path] = set()
    for root in readable:
        pieces.update(_carve(root, private))
    grants = []
    for path in pieces:
        if is_within(path.parent, pieces):
            continue
        access = AccessFs.READ_FILE
        if path.is_dir():
            access |= AccessFs.READ_DIR
        grants.append((path, access))
    return grants


def _carve(path: Path, private: list[Path]) -> Iterator[Path]:
    """`path`, less the private folders under it. Landlock can only allow, so it gets the rest."""
    if path in private:
        return
    if _under(path, private):
        for child in path.iterdir():
            if not child.is_symlink():
                yield from _carve(child, private)
    elif path.exists():
        yield path


def confine_parent(scratch: Path, private: list[Path]) -> Callable[[], None]:
    """Confine this process, which has to watch its children. Each of them calls the result."""
    calls, parent = system_calls.new_filter(), os.getpid()
    grants = _grants(scratch, private)
    _restrict_files([*grants, (Path("/proc"), AccessFs.READ_FILE)], scratch)

    def confine_child() -> None:
        limits.die_with(parent)
        own_grants = []
        for path in OWN_PROCESS:
            os.open(path, os.O_PATH)  # a rule lasts only while the kernel remembers this entry
            own_grants.append((path, AccessFs.READ_FILE))
        _restrict_files([*grants, *own_grants], scratch)
        limits.limit_sizes()
        calls.load()

    return confine_child
