"""The seccomp filter of `kernel` and `user`: the system calls that graded code may make."""

import errno
import fcntl
import mmap
import os
import socket
import termios

import pyseccomp as seccomp

# Whatever is not listed here or in `new_filter` fails, so a later kernel's new calls do too.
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
SOCK_TYPE_MASK = 0xF


def new_filter() -> seccomp.SyscallFilter:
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
    """The condition that the call's argument at `position` is `value`."""
    return seccomp.Arg(position, seccomp.EQ, value)


def _masked(position: int, mask: int, value: int) -> seccomp.Arg:
    """The condition that, of the argument's bits in `mask`, just those of `value` are set."""
    return seccomp.Arg(position, seccomp.MASKED_EQ, mask, value)
