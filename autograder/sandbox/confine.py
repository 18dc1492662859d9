"""Confinement on Linux: Landlock limits files, seccomp limits system calls, and rlimits cap sizes."""

import ctypes
import errno
import fcntl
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

MEMORY_BYTES = 2 * 1024**3
FILE_BYTES = 128 * 1024**2
SYSTEM = """/usr/lib /usr/lib64 /usr/local/lib /lib /lib64 /usr/share /etc/ld.so.cache /etc/localtime /etc/mime.types
/dev/urandom /dev/zero /proc/cpuinfo /proc/meminfo /sys/devices/system/cpu"""

# Whatever is not listed here or in `_system_calls` fails, so a call added to a later kernel is refused too.
ALLOWED = """read write readv writev pread64 pwrite64 lseek close close_range dup dup2 dup3 pipe pipe2 sendfile
stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat getdents getdents64
getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 ftruncate fsync fdatasync umask
mmap munmap mremap mprotect madvise brk msync mincore mbind get_mempolicy membarrier
rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait sigaltstack restart_syscall
alarm setitimer getitimer pause nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times
futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu exit exit_group
poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
sendto recvfrom getsockname getsockopt shutdown
getpid getppid gettid getuid geteuid getgid getegid getgroups getpgrp getrandom getrusage getrlimit uname sysinfo"""
CLONE_THREAD, PR_SET_PDEATHSIG = 0x10000, 1


def _carve(path: Path, private: list[Path]) -> Iterator[Path]:
    """`path`, less the private folders under it. Landlock can only allow, so it gets their siblings."""
    if path in private:
        return
    if any(folder.is_relative_to(path) for folder in private):
        for child in path.iterdir():
            if not child.is_symlink():
                yield from _carve(child, private)
    elif path.exists():
        yield path


def restrict_files(scratch: Path, private: list[Path]) -> None:
    """From now on, read only Python and system libraries, and write only in `scratch`."""
    libraries = [Path(prefix, "lib").resolve() for prefix in (sys.prefix, sys.base_prefix)]
    libraries.append(Path(losslab.__file__).parent.resolve())
    kit = Path(__file__).resolve().parent.parent
    importable = [Path(entry).resolve() for entry in sys.path if entry]
    # Any course that the path leads into holds answers: the kit's checkout, or last year's copy.
    enclosing = {folder for path in (kit, *importable) for folder in (path, *path.parents)}
    private = [*private, kit, *(folder for folder in enclosing if os.access(folder / "source/course.toml", os.F_OK))]
    others = [Path(entry).resolve() for entry in (*SYSTEM.split(), os.environ["MPLCONFIGDIR"])]
    # An environment may lie inside the course. Nothing else there is readable, even if it is on the path.
    outside = [path for path in (*importable, *others) if not any(map(path.is_relative_to, private))]
    private.append(scratch.parent.parent)  # where other submissions are being run
    rules = Landlock(strict=False)
    for path in {piece for root in (*libraries, *outside) for piece in _carve(root, private)}:
        rules.add_path_rule(path, access=AccessFs.READ_FILE | (AccessFs.READ_DIR if path.is_dir() else AccessFs(0)))
    for path in importable:  # imports list these, and the kit's file names are no secret
        allowed = path in outside or any(map(path.is_relative_to, libraries))
        if allowed and [folder for folder in private if folder.is_relative_to(path)] == [kit]:
            rules.add_path_rule(path, access=AccessFs.READ_DIR)
    rules.add_path_rule(os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)
    rules.allow_read_write(scratch).add_path_rule(scratch, access=AccessFs.REFER).apply()


def _system_calls() -> seccomp.SyscallFilter:
    calls = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def allow(name: str, *conditions: seccomp.Arg, action: int = seccomp.ALLOW) -> None:
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:  # not every processor has every call
            calls.add_rule(action, name, *conditions)

    def masked(position: int, mask: int, value: int) -> seccomp.Arg:
        return seccomp.Arg(position, seccomp.MASKED_EQ, mask, value)

    for name in ALLOWED.split():
        allow(name)
    for name, position in (("open", 1), ("openat", 2)):
        # Before Linux 6.2, Landlock lets a file that is opened for reading be truncated.
        allow(name, masked(position, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            allow(name, masked(position, os.O_ACCMODE, mode))
    allow("clone", masked(0, CLONE_THREAD, CLONE_THREAD))
    allow("clone3", action=seccomp.ERRNO(errno.ENOSYS))  # its flags cannot be inspected; libc then uses clone
    allow("prlimit64", seccomp.Arg(0, seccomp.EQ, 0), seccomp.Arg(2, seccomp.EQ, 0))
    allow("socketpair", seccomp.Arg(0, seccomp.EQ, socket.AF_UNIX), masked(1, 0xF, socket.SOCK_STREAM))
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL, fcntl.F_DUPFD_CLOEXEC, fcntl.F_SETLK):
        allow("fcntl", seccomp.Arg(1, seccomp.EQ, command))
    for request in (termios.TCGETS, termios.FIONBIO, termios.FIOCLEX, termios.FIONCLEX):
        allow("ioctl", seccomp.Arg(1, seccomp.EQ, request))
    # Landlock does not govern modes, times or attributes, and shutil copies them. So these calls do nothing.
    for name in ("chmod", "fchmod", "fchmodat", "listxattr"):
        allow(name, action=seccomp.ERRNO(0))
    # Without times it has to fail, or Path.touch would think that the file exists.
    allow("utimensat", seccomp.Arg(2, seccomp.NE, 0), action=seccomp.ERRNO(0))
    return calls


def prepare_child() -> Callable[[], None]:
    """Do the slow part once. Each forked child calls the result."""
    calls, libc, parent = _system_calls(), ctypes.CDLL(None), os.getpid()
    memory = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + MEMORY_BYTES
    caps = {
        resource.RLIMIT_AS: memory,
        resource.RLIMIT_FSIZE: FILE_BYTES,
        resource.RLIMIT_NOFILE: 256,
        resource.RLIMIT_CORE: 0,
    }

    def restrict() -> None:
        libc.prctl(PR_SET_PDEATHSIG, int(signal.SIGKILL), 0, 0, 0)
        if os.getppid() != parent:
            os._exit(1)
        for kind, cap in caps.items():
            ceiling = resource.getrlimit(kind)[1]
            resource.setrlimit(kind, (cap if ceiling == resource.RLIM_INFINITY else min(cap, ceiling),) * 2)
        calls.load()

    return restrict
