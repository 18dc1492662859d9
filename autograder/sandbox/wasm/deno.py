"""Start Deno, whose permissions are all that confines a student's code."""

import json
import os
import subprocess
from pathlib import Path

from .. import runtime
from ..launch import ENVIRONMENT

SCRATCH = "/scratch"  # in Pyodide's file system
# Those of the Python inside.
VARIABLES = {
    **ENVIRONMENT,
    "HOME": SCRATCH,
    "TMPDIR": SCRATCH,
    "IPYTHONDIR": "/tmp",
    "USER": "student",
    "LOGNAME": "student",
    "PYTHONHASHSEED": "0",
    "LANG": "C.UTF-8",
}
# Deno grants nothing unasked, except imports from a few well-known hosts.
PERMISSIONS = ["--allow-read=.", "--deny-import", "--no-remote", "--no-npm", "--no-prompt"]
# Most children live for under a second, and V8's defaults suit programs that live for long.
V8_FLAGS = [
    "--wasm-tiering-budget=2000000000",  # optimise a function once it has run for a good while
    "--initial-old-space-size=100",  # in MB: no full garbage collection during the start
    "--single-threaded-gc",
]
OPTIONS = ["--quiet", "--no-config", "--no-lock", "--no-code-cache"]


def _environment(image: Path) -> dict[str, str]:
    """Deno gets none of the grader's variables, which may hold secrets or more permissions."""
    # Deno lets any code keep web storage in these folders. Under a file they cannot exist.
    nowhere = str(image / "main.mjs" / "nowhere")
    return {
        **dict.fromkeys(("DENO_DIR", "TMPDIR", "TMP", "TEMP"), nowhere),
        "NO_COLOR": "1",
        "DENO_NO_UPDATE_CHECK": "1",
        "DENO_NO_PACKAGE_JSON": "1",
        "SYSTEMROOT": os.environ.get("SYSTEMROOT", ""),  # Windows starts nothing without it
    }


def start(image: Path, mode: str, errors: int) -> subprocess.Popen[bytes]:
    """Run the image's `main.mjs`, to "build" or to "serve". `errors` takes its standard error."""
    command = [runtime.deno(), "run", *OPTIONS, *PERMISSIONS, f"--v8-flags={','.join(V8_FLAGS)}"]
    return subprocess.Popen(
        [*command, "main.mjs", mode, json.dumps(VARIABLES)],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=errors,
        cwd=image,
        env=_environment(image),
    )
