"""Run a command with no more than root has in a container that lacks Landlock.

`python container.py ROOT COMMAND...`, where ROOT is the folder that becomes `/`.
"""

import contextlib
import errno
import os
import subprocess
import sys

import psutil
import pyseccomp

# Those that Docker leaves to root.
CAPABILITIES = """chown dac_override fowner fsetid kill setgid setuid setpcap net_bind_service
net_raw sys_chroot mknod audit_write setfcap"""
MEMORY_BYTES = 768 * 1024**2


def in_container(root, *command, **options):
    """Past the memory limit the largest process is killed, as the kernel would do it."""
    namespaces = ["unshare", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
    line = [*namespaces, sys.executable, __file__, root, *command]
    running = psutil.Popen(list(map(str, line)), **options)
    while True:
        with contextlib.suppress(psutil.TimeoutExpired):
            return running.wait(0.05)
        with contextlib.suppress(psutil.NoSuchProcess):
            used = {each: each.memory_info().rss for each in running.children(recursive=True)}
            if sum(used.values()) > MEMORY_BYTES:
                max(used, key=used.get).kill()


def _enter(root, *command):
    calls = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    calls.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
    calls.load()
    subprocess.run(["mount", "-t", "proc", "proc", f"{root}/proc"], check=True)
    os.chroot(root)
    os.chdir("/")
    kept = "".join(f",+{name}" for name in CAPABILITIES.split())
    os.execvp("setpriv", ["setpriv", "--bounding-set", f"-all{kept}", *command])


if __name__ == "__main__":
    _enter(*sys.argv[1:])
