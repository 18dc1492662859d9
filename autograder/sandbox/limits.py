"""What a child of `kernel` or `user` imposes on itself: its lifetime, and its files' sizes."""

import ctypes
import os
import resource
import signal

FILE_BYTES = 128 * 1024**2
OPEN_FILES = 256
PR_SET_PDEATHSIG = 1  # from Linux's headers


def die_with(parent: int) -> None:
    """Have Linux kill this process when its parent ends."""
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
