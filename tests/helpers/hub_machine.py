"""A hub that is set up by following docs/jupyterhub.md, under names and ports of its own."""

import grp
import json
import os
import pwd
import re
import secrets
import shutil
import subprocess
import tempfile
from pathlib import Path

import psutil
from classroom import ENVIRONMENT
from jupyter_lab import SETTINGS
from lessons import ROOT
from processes import free_port, kill_with_children, wait_for_log

BLOCK = re.compile(r"(?ms)(?:(Write|Add to) `(\S+)`:\n\n)?^```\w+\n(.*?)^```$")
ACCOUNTS, GROUP = ("ines", "tom", "ana", "bo", "work-store"), "course-staff"
# ngshare has no setting for its address, and would listen on all of them.
NGSHARE_ON_LOOPBACK = """
import sys
from ngshare.ngshare import HTTPServer, main

listen = HTTPServer.listen
HTTPServer.listen = lambda server, port, address: listen(server, port, "127.0.0.1")
main(sys.argv[1:])
"""


def _quickest_place():
    """Some disks take minutes to delete two environments. Memory does not."""
    memory = os.statvfs("/dev/shm")
    has_room = memory.f_bavail * memory.f_frsize > 3 * 1024**3
    return "/dev/shm" if has_room and not memory.f_flag & os.ST_NOEXEC else "/tmp"


class Machine:
    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="losslab-hub-", dir=_quickest_place()))
        self.folder.chmod(0o755)
        self.course, self.password = self.folder / "staff/course", secrets.token_hex(16)
        suffix = secrets.token_hex(4)
        self.names = {name: f"{name}-{suffix}" for name in (*ACCOUNTS, GROUP)}
        self.port, self.ngshare_port = free_port(), free_port()
        self.address, self.hub = f"http://127.0.0.1:{self.port}", None
        self.environment = {**ENVIRONMENT, "UV_CACHE_DIR": str(self.folder / "root/cache")}
        self.environment.pop("PYTHONPATH", None)

    def blocks(self, heading):
        """A section's blocks, each with the file that it goes in, if any."""
        guide = (ROOT / "docs/jupyterhub.md").read_text()
        text = guide.split(f"\n## {heading}\n")[1].split("\n## ")[0]
        text = re.sub(rf"\b({'|'.join(self.names)})\b", lambda name: self.names[name[0]], text)
        ours = {
            "/srv": self.folder,
            "useradd": f"useradd --base-dir {self.folder}/home",
            ":8000": f":{self.port}",
            ":10101": f":{self.ngshare_port}",
        }
        for theirs, own in ours.items():
            text = text.replace(theirs, str(own))
        return BLOCK.findall(text)

    def follow(self, *blocks):
        for verb, path, text in blocks:
            if path:
                with Path(path).open("w" if verb == "Write" else "a") as file:
                    file.write(text)
            else:
                self.as_root(text)

    def as_root(self, script, **more):
        ran = subprocess.run(
            ["bash", "-euc", script],
            cwd=ROOT, env=self.environment, capture_output=True, text=True, **more,
        )  # fmt: skip
        assert ran.returncode == 0, script + ran.stdout + ran.stderr

    def set_up(self):
        """Everything is done under umask 077, which the users' servers inherit."""
        self.as_root(f"install -d -m 0700 {self.folder}/root; install -d {self.folder}/home")
        for heading in ("Accounts", "Software", "The exchange and the course"):
            for verb, path, text in self.blocks(heading):
                self.follow((verb, path, text if path else f"umask 077\n{text}"))
        # ngshare runs from the start, which saves a restart. Nobody is sent to it until later.
        self.follow(*self.blocks("With ngshare")[:2])
        passwords = [f"{self.names[name]}:{self.password}\n" for name in ACCOUNTS[:4]]
        self.as_root("chpasswd", input="".join(passwords))
        self._fit_for_tests()
        self._start()

    def _fit_for_tests(self):
        with (self.folder / "hub/private/jupyterhub_config.py").open("a") as file:
            file.write(
                f"c.JupyterHub.hub_bind_url = 'http://127.0.0.1:{free_port()}'\n"
                f"c.ConfigurableHTTPProxy.api_url = 'http://127.0.0.1:{free_port()}'\n"
                f"ngshare['command'][1:3] = ['-c', {NGSHARE_ON_LOOPBACK!r}]\n"
                "c.Spawner.http_timeout = 120\n"
            )
        settings = {
            f"@jupyterlab/{name.replace('/', ':')}": values for name, values in SETTINGS.items()
        }
        for prefix in (self.folder / "hub", self.folder / "staff/env"):
            for name, values in {
                "etc/jupyter/labconfig/page_config.json": {"exposeAppInBrowser": "true"},
                "share/jupyter/lab/settings/overrides.json": settings,
            }.items():
                self.as_root(
                    f"install -D -m 0644 /dev/stdin {prefix / name}", input=json.dumps(values)
                )

    def _start(self):
        ((_, _, script),) = self.blocks("Starting it")
        log = self.folder / "root/hub.log"
        with log.open("w") as file:
            self.hub = psutil.Popen(
                ["bash", "-euc", script],
                env=self.environment, umask=0o077, stdout=file, stderr=file,
            )  # fmt: skip
        wait_for_log(self.hub, log, "JupyterHub is now running")

    def remove(self):
        if self.hub:
            kill_with_children(self.hub)
        for name in {user.pw_name for user in pwd.getpwall()} & set(self.names.values()):
            self.as_root(f"userdel --force {name}")
        for name in {group.gr_name for group in grp.getgrall()} & set(self.names.values()):
            self.as_root(f"groupdel {name}")
        shutil.rmtree(self.folder)
