"""Under Wine, Deno crashes as it starts. That must not read as a fault of the network."""

import subprocess

import pytest

from autograder.sandbox import runtime
from autograder.sandbox.backends import Isolation, NoIsolation, open_launcher


@pytest.mark.parametrize(
    ("status", "reason"),
    [(0x80000003, "deno crashes"), (-11, "deno crashes"), (1, "could not be fetched")],
)
def test_a_crash_is_told_from_a_failed_download(tmp_path, monkeypatch, status, reason):
    ended = subprocess.CompletedProcess([], status, b"", b"")
    monkeypatch.setattr(runtime.subprocess, "run", lambda *_, **__: ended)
    monkeypatch.setenv("LOSSLAB_CACHE", str(tmp_path))
    with pytest.raises(NoIsolation, match=f"wasm: .*{reason}"):
        open_launcher(Isolation("wasm"), [], {})
