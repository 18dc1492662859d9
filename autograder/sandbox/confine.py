"""Confinement on Linux: Landlock limits files, seccomp system calls, and rlimits sizes."""

import ctypes
import errno
import fcntl
import mmap
import os
import resource
import signal
import socket
import sys
import termios
from collections.abc import Callable, Iterator
from pathlib import Path

import pyseccomp as seccomp
from py_landlock import AccessFs, Landlock

import losslab

KIT = Path(__file__).resolve().parent.parent
FILE_BYTES = 128 * 1024**2
OPEN_FILES = 256
SYSTEM = """
/usr/lib /usr/lib64 /usr/local/lib /lib /lib64 /usr/share
/etc/ld.so.cache /etc/localtime /etc/mime.types
/dev/urandom /dev/zero /proc/cpuinfo /proc/meminfo /proc/stat /sys/devices/system/cpu
"""
# What libraries read about their own process. threadpoolctl, under scikit-learn, needs the first.
OWN_PROCESS = ("maps", "stat", "statm", "status")

# Whatever is not listed here or in `system_calls` fails, so a later kernel's new calls do too.
ALLOWED = """
read write readv writev pread64 pwrite64 lseek close close_range dup dup2 dup3 pipe pipe2 sendfile
stat fstat lstat newfstatat statx statfs fstatfs access faccessat
faccessat2 readlink readlinkat getdents getdents64
getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename
renameat renameat2 ftruncate fsync fdatasync umask
munmap mremap mprotect madvise brk msync mincore mbind get_mempolicy membarrier
rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend
rt_sigtimedwait sigaltstack restart_syscall
alarm setitimer getitimer pause nanosleep clock_nanosleep
clock_gettime clock_getres gettimeofday time times
futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu exit exit_group
poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
sendto recvfrom getsockname getsockopt shutdown
getpid getppid gettid getuid geteuid getgid getegid getgroups
getpgrp getrandom getrusage getrlimit uname sysinfo
"""
ALLOWED_FCNTL = (
    fcntl.F_GETFD,
    fcntl.F_SETFD,
    fcntl.F_GETFL,
    fcntl.F_SETFL,
    fcntl.F_DUPFD_CLOEXEC,
    fcntl.F_SETLK,
)
ALLOWED_IOCTL = (termios.TCGETS, termios.FIONBIO, termios.FIOCLEX, termios.FIONCLEX)

# From Linux's headers.
CLONE_THREAD = 0x10000
PR_SET_PDEATHSIG = 1
SOCK_TYPE_MASK = 0xF

Grants = list[tuple[Path, AccessFs]]


def _importable() -> list[Path]:
    return [Path(entry).resolve() for entry in sys.path if entry]


def all_private(named: list[Path]) -> list[Path]:
    """With the kit's staff code, and any other course that Python's path leads into."""
    return [*named, KIT, *_courses_around([KIT, *_importable()])]


def _grants(scratch: Path, private: list[Path]) -> Grants:
    """Reading Python and system libraries, and writing in `scratch`."""
    importable, private = _importable(), all_private(private)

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
    # Seccomp refuses signals and sockets. Some of RHEL 9's kernels claim scopes and lack them.
    rules = Landlock(strict=False).allow_all_scope()
    for path, access in grants:
        rules.add_path_rule(path, access=access)
    rules.allow_read_write(scratch)
    rules.add_path_rule(scratch, access=AccessFs.REFER)  # to move files between its folders
    rules.apply()


def library_folders() -> list[Path]:
    """Python's libraries, and the package that students import."""
    python = [Path(prefix, "lib").resolve() for prefix in (sys.prefix, sys.base_prefix)]
    borrowed = [path for path in _importable() if path.name == "site-packages"]
    python += [path for path in borrowed if not is_within(path, python)]
    return [*python, Path(losslab.__file__).parent.resolve()]


def _system_paths() -> list[Path]:
    return [Path(entry).resolve() for entry in (*SYSTEM.split(), os.environ["MPLCONFIGDIR"])]


def _courses_around(paths: list[Path]) -> list[Path]:
    """The courses that these paths lead into, such as the kit's checkout or last year's copy."""
    enclosing: set[Path] = set()
    for path in paths:
        enclosing.update((path, *path.parents))
    return [folder for folder in enclosing if os.access(folder / "source/course.toml", os.F_OK)]


def is_within(path: Path, folders: list[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)


def _under(path: Path, folders: list[Path]) -> list[Path]:
    """Those of `folders` that are `path` or lie under it."""
    return [folder for folder in folders if folder.is_relative_to(path)]


def _to_read(readable: list[Path], private: list[Path]) -> Grants:
    pieces = {piece for root in readable for piece in _carve(root, private)}
    grants = []
    for path in pieces:
        if not is_within(path.parent, list(pieces)):
            listing = AccessFs.READ_DIR if path.is_dir() else AccessFs(0)
            grants.append((path, AccessFs.READ_FILE | listing))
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


def system_calls() -> seccomp.SyscallFilter:
    """A filter that refuses every call but those that numerical code needs."""
    calls = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    for name in ALLOWED.split():
        _add_rule(calls, name)
    _allow_opening(calls)
    _allow_threads(calls)
    _allow_mapping(calls)
    # A process may read its own limits, and set none.
    _add_rule(calls, "prlimit64", _equal(0, 0), _equal(2, 0))
    is_stream = _masked(1, SOCK_TYPE_MASK, socket.SOCK_STREAM)
    _add_rule(calls, "socketpair", _equal(0, socket.AF_UNIX), is_stream)
    for command in ALLOWED_FCNTL:
        _add_rule(calls, "fcntl", _equal(1, command))
    for request in ALLOWED_IOCTL:
        _add_rule(calls, "ioctl", _equal(1, request))
    _ignore_metadata(calls)
    return calls


def _allow_opening(calls: seccomp.SyscallFilter) -> None:
    """Before Linux 6.2, Landlock lets a file opened for reading be truncated. This does not."""
    for name, flags_position in (("open", 1), ("openat", 2)):
        _add_rule(calls, name, _masked(flags_position, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            _add_rule(calls, name, _masked(flags_position, os.O_ACCMODE, mode))


def _allow_threads(calls: seccomp.SyscallFilter) -> None:
    """Allow new threads, but no new processes."""
    _add_rule(calls, "clone", _masked(0, CLONE_THREAD, CLONE_THREAD))
    # The flags of clone3 cannot be inspected. If it seems not to exist, libc uses clone.
    _add_rule(calls, "clone3", action=seccomp.ERRNO(errno.ENOSYS))


def _allow_mapping(calls: seccomp.SyscallFilter) -> None:
    """Shared memory without a file could be filled and then unmapped, out of the watch's sight."""
    for flag in (mmap.MAP_SHARED, mmap.MAP_ANONYMOUS):
        _add_rule(calls, "mmap", _masked(3, flag, 0))


def _ignore_metadata(calls: seccomp.SyscallFilter) -> None:
    """Landlock does not govern modes, times or attributes, and shutil copies them."""
    do_nothing = seccomp.ERRNO(0)
    for name in ("chmod", "fchmod", "fchmodat", "listxattr"):
        _add_rule(calls, name, action=do_nothing)
    # Without times it has to fail, or Path.touch would think that the file exists.
    has_times = seccomp.Arg(2, seccomp.NE, 0)
    _add_rule(calls, "utimensat", has_times, action=do_nothing)


def _add_rule(
    calls: seccomp.SyscallFilter, name: str, *conditions: seccomp.Arg, action: int = seccomp.ALLOW
) -> None:
    # Not every processor has every call.
    if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:
        calls.add_rule(action, name, *conditions)


def _equal(position: int, value: int) -> seccomp.Arg:
    return seccomp.Arg(position, seccomp.EQ, value)


def _masked(position: int, mask: int, value: int) -> seccomp.Arg:
    return seccomp.Arg(position, seccomp.MASKED_EQ, mask, value)


def confine_parent(scratch: Path, private: list[Path]) -> Callable[[], None]:
    """Confine this process, which has to watch its children. Each of them calls the result."""
    calls, parent = system_calls(), os.getpid()
    grants = _grants(scratch, private)
    _restrict_files([*grants, (Path("/proc"), AccessFs.READ_FILE)], scratch)

    def confine_child() -> None:
        die_with(parent)
        own = [Path("/proc/self", name) for name in OWN_PROCESS]
        for path in own:
            os.open(path, os.O_PATH)  # a rule lasts only while the kernel remembers this entry
        _restrict_files([*grants, *((path, AccessFs.READ_FILE) for path in own)], scratch)
        limit_sizes()
        calls.load()

    return confine_child


def die_with(parent: int) -> None:
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, int(signal.SIGKILL), 0, 0, 0)
    if os.getppid() != parent:  # it died too soon for the signal to come
        os._exit(1)


def limit_sizes() -> None:
    _lower_limit(resource.RLIMIT_FSIZE, FILE_BYTES)
    _lower_limit(resource.RLIMIT_NOFILE, OPEN_FILES)
    _lower_limit(resource.RLIMIT_CORE, 0)


def _lower_limit(kind: int, cap: int) -> None:
    """Set the soft and the hard limit to `cap`, or to the hard limit if that is lower."""
    _, ceiling = resource.getrlimit(kind)
    if ceiling != resource.RLIM_INFINITY:
        cap = min(cap, ceiling)
    resource.setrlimit(kind, (cap, cap))
