"""Run the same code in the sandbox and outside it, and fetch its `results`."""

import contextlib
import json
import os
import subprocess
import sys

from autograder.sandbox.launch import ENVIRONMENT, ConfinedLauncher
from autograder.sandbox.session import Session

SECONDS = 300


def outside(code, folder):
    ending = "\nimport json; json.dump(results, open('results.json', 'w'))"
    environment = {**os.environ, **ENVIRONMENT, "MPLBACKEND": "agg"}
    subprocess.run([sys.executable, "-c", code + ending], cwd=folder, env=environment, check=True)
    return json.loads((folder / "results.json").read_text())


def inside(code, preload=()):
    launcher = ConfinedLauncher(list(preload), [], {})
    with contextlib.closing(launcher), contextlib.closing(Session(launcher, {})) as session:
        reply = session.cell(code, SECONDS)
        assert not reply.failures and not reply.programs
        return session.take("results", SECONDS).outcomes[0].value
