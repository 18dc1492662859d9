"""A browser that can reach nothing but this machine, and a folder served to it."""

import contextlib
import functools
import http.server
import shutil
import threading

import pytest
from playwright.sync_api import expect, sync_playwright

NAMES = ("chromium", "chromium-browser", "google-chrome")
# No name resolves, so not even a worker's request can leave this machine.
OFFLINE = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
]
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
LAPTOP = {"viewport": {"width": 1280, "height": 800}}
PATIENCE_MS = 30_000


@contextlib.contextmanager
def launched(patience_ms=PATIENCE_MS):
    """The system's own Chromium. `expect` waits that long for what it is told to expect."""
    path = next(filter(None, map(shutil.which, NAMES)), None)
    if not path:
        pytest.skip("this needs Chromium or Chrome on the PATH")
    expect.set_options(timeout=patience_ms)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE)


class _QuietFiles(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def served(folder):
    """Yields the folder's address on loopback."""
    handler = functools.partial(_QuietFiles, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
