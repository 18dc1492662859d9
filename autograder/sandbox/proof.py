"""Before any student's code runs, a child shows from inside that it is confined.

It aims only at a file and a listener that are made here. What it achieved is judged from outside.
"""

import contextlib
import secrets
import socket
import tempfile
from pathlib import Path

from ..problem import Problem
from .launch import Launcher, LauncherGone
from .process import Stopped
from .session import START_SECONDS, Session, TooManyCrashes

MOST_STARTS = 2  # a back end whose Python dies at once is given up quickly
# A sandbox that refuses this too would hold or fail honest work.
ORDINARY_WORK = """
import colorsys, losslab, numpy, pathlib
for library in (losslab, numpy):  # Landlock's rules have no effect under WSL's /mnt/c
    pathlib.Path(library.__file__).read_bytes()
pathlib.Path("own").write_text("mine")
assert pathlib.Path("own").read_text() == "mine"
"""


def prove(launcher: Launcher) -> None:
    """Raises `Problem`, with the reason, if this back end does not work here."""
    secret = secrets.token_hex()
    with (
        tempfile.TemporaryDirectory(prefix="losslab-proof-") as outside,
        socket.create_server(("127.0.0.1", 0)) as listener,
    ):
        canary, planted = Path(outside, "canary"), Path(outside, "planted")
        canary.write_text(secret)
        targets = (
            f"canary, planted = {str(canary)!r}, {str(planted)!r}\n"
            f"port = {listener.getsockname()[1]}\n"
        )
        if secret in _attempt(launcher, targets + launcher.escapes):
            raise Problem("confined code could read a file outside its folder")
        if planted.exists():
            raise Problem("confined code could write outside its folder")
        if _was_reached(listener):
            raise Problem("confined code could reach the network")


def _attempt(launcher: Launcher, escapes: str) -> str:
    """Try each statement, and return all that they printed."""
    with contextlib.closing(Session(launcher, {}, fresh=True)) as session:
        session.most_starts = MOST_STARTS
        try:
            ordinary = session.cell(ORDINARY_WORK, START_SECONDS)
            reply = session.cell(escapes, START_SECONDS, go_on=True)
        except (LauncherGone, Stopped, TooManyCrashes):
            raise Problem(f"confined Python stops at once. {launcher.last_words()}") from None
    if ordinary.failures:
        failure = ordinary.failures[0]
        raise Problem(f"confined code cannot do ordinary work ({failure.error}: {failure.detail})")
    return "".join(output.text for output in reply.outputs)


def _was_reached(listener: socket.socket) -> bool:
    listener.setblocking(False)
    try:
        listener.accept()[0].close()
    except BlockingIOError:
        return False
    return True
