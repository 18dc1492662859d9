"""Start each child in a Deno process of its own, whose files lie in its memory."""

import re
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from losslab.checking.calling import Outcome

from ...problem import Problem
from .. import runtime
from ..launch import Launcher
from ..process import Process, Stopped
from ..replies import Reply
from . import deno, image
from .plots import LIBRARIES
from .process import WasmProcess

# Python sees only files in memory, but it can reach JavaScript. So the proof goes that way.
ESCAPES = """
from pyodide.code import run_js
print(run_js("path => Deno.readTextFileSync(path)")(canary))
run_js("path => Deno.writeTextFileSync(path, '')")(planted)
run_js("port => void Deno.connect({hostname: '127.0.0.1', port}).catch(() => {})")(port)
"""

# In an error's text.
NARROW_INTEGER = re.compile(r"\bint32\b|C long|C ssize_t|index-sized|array is too big")
NOT_IN_NUMPY = re.compile(r"module 'numpy' has no attribute '(\w+)'")
# In an answer's code.
CATCHES_OVERFLOW = re.compile(r"FloatingPointError|RuntimeWarning|(errstate|seterr)\(.*'raise'")
READS_INT_TYPE = re.compile(r"dtype (==|!=|in|not in) [^\n]*\bint\b|\b(dtype|iinfo)\(int\)")
ADVICE = "grade it on Linux, or give a score"


def _is_in_our_numpy(failure: Outcome) -> bool:
    """Whether it needs something of this machine's numpy that Pyodide's newer one has dropped."""
    missing = NOT_IN_NUMPY.search(failure.detail)
    return missing is not None and missing[1] in vars(np)


class WasmLauncher(Launcher):
    name = "wasm"
    escapes = ESCAPES
    limits = " Under `wasm` isolation its only libraries are Python's own and numpy."
    lacks = "which `wasm` isolation lacks; grade it on Linux"

    @staticmethod
    def why_not() -> str | None:
        try:
            runtime.deno()
        except Problem as problem:
            return str(problem)
        return None

    def __init__(
        self, preload: Sequence[str], private: Sequence[Path], figures: Mapping[str, bytes]
    ) -> None:
        """Nothing is read but the image, so nothing needs to be kept private."""
        self.image = image.provide()
        self.supplies: Mapping[str, bytes] = {}
        super().__init__()

    def reset(self, supplies: Mapping[str, bytes]) -> None:
        self.supplies = supplies

    def keep_files(self, ask: Callable[[dict[str, Any]], Reply]) -> None:
        """They lie in this child's memory, so they are fetched and sent to the next."""
        reply = ask({"do": "files"})
        if reply.failures:
            raise Stopped("crashed", f"reading them ends in {reply.failures[0].error}")
        self.supplies = reply.files

    def scratch_paths(self) -> list[str]:
        return [deno.SCRATCH]

    def has_library(self, module: str) -> bool:
        return module in ("numpy", "IPython", *LIBRARIES, *sys.stdlib_module_names)

    def doubt_in_error(self, failure: Outcome) -> str | None:
        if NARROW_INTEGER.search(failure.detail) or _is_in_our_numpy(failure):
            cause = f"fails in a way that may be due to `wasm` isolation ({failure.detail})"
            return f"{cause}; {ADVICE}"
        return None

    def doubt_in_code(self, code: str) -> str | None:
        if CATCHES_OVERFLOW.search(code):
            return f"relies on numpy's floating-point errors, which WebAssembly lacks; {ADVICE}"
        if READS_INT_TYPE.search(code):
            return f"asks for numpy's type of `int`, which is narrower in WebAssembly; {ADVICE}"
        return None

    def new_process(self) -> Process:
        return WasmProcess(self.image, self.supplies, self.home / "launcher.log")
