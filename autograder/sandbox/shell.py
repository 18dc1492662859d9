"""Run a cell as IPython would, without a kernel, and collect what it shows."""

import ast
import asyncio
import base64
import contextlib
import inspect
import io
import linecache
import numbers
import sys
from typing import Any

import numpy as np
from IPython.core.displaypub import DisplayPublisher
from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from losslab.checking.calling import Outcome, failure

TEXT_LIMIT, PICTURE_LIMIT, OUTPUT_COUNT = 20_000, 4_000_000, 100
PICTURES = ("image/png", "image/jpeg")


def _as_points(value: Any) -> float | None:
    is_number: bool = isinstance(value, numbers.Real)
    return float(min(max(value, -1e300), 1e300)) if is_number else None


class Outputs:
    """One cell's text and pictures, cut off at the limits."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.items: list[dict[str, str]] = []
        self.room = {"text": TEXT_LIMIT, "picture": PICTURE_LIMIT}

    def add(self, kind: str, text: str) -> None:
        share = "picture" if kind in PICTURES else "text"
        if len(text) > self.room[share]:
            text = text[: self.room[share]] + "\n[cut off]" if share == "text" and self.room[share] else ""
        self.room[share] = max(0, self.room[share] - len(text))
        if text and self.items and self.items[-1]["kind"] == kind and kind.startswith("std"):
            self.items[-1]["text"] += text
        elif text and len(self.items) < OUTPUT_COUNT:
            self.items.append({"kind": kind, "text": text})

    def show(self, bundle: dict[str, Any]) -> None:
        kind = next((kind for kind in (*PICTURES, "text/plain") if kind in bundle), None)
        if kind:
            data = bundle[kind]
            self.add(kind, base64.b64encode(data).decode() if isinstance(data, bytes) else str(data))


class Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, outputs: Outputs, kind: str) -> None:
        self.outputs, self.kind = outputs, kind

    def write(self, text: str) -> int:
        self.outputs.add(self.kind, text)
        return len(text)


class Publisher(DisplayPublisher):
    def publish(self, data: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        Shell.instance().outputs.show(data)

    def clear_output(self, wait: bool = False) -> None:
        Shell.instance().outputs.clear()


class Shell(InteractiveShell):
    """Provides magics and `display`. Cells do not pass through its hooks, which student code could set."""

    display_formatter: Any
    outputs = Outputs()
    failures: list[Outcome] = []

    @classmethod
    def start(cls) -> "Shell":
        config = Config({"HistoryManager": {"enabled": False}})
        shell = cls.instance(config=config, display_pub_class=Publisher, colors="nocolor")
        shell.display_formatter.active_types = ["text/plain", *PICTURES]
        for magic in ("matplotlib", "pip", "conda", "mamba", "uv"):
            shell.register_magic_function(lambda line: None, "line", magic)
        shell.user_ns.update(exit=sys.exit, quit=sys.exit)
        shell.builtin_trap.activate()
        return shell

    def warm_up(self) -> None:
        """Pay once for what the first cell and the first figure would otherwise load in every child."""
        self.run("1", "<warm-up>")
        if "matplotlib.pyplot" in sys.modules:
            self.run("import matplotlib.pyplot as _; _.plot([0, 1], label='a'); _.legend(); del _", "<warm-up>")

    def system(self, cmd: str) -> None:
        if "pip install" in cmd or "conda install" in cmd:
            return
        try:
            self.system_piped(cmd)
        except Exception:
            print("[shell commands are not run while grading]")

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        try:
            return super().getoutput(cmd, split, depth + 1)
        except Exception:
            return []

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        """Magics such as %%capture report an error here in place of raising it."""
        self._note(sys.exc_info()[1] or RuntimeError("the cell failed"), "")

    showsyntaxerror = showtraceback

    def _note(self, error: BaseException, file: str) -> None:
        outcome = failure(error, file)
        self.failures.append(outcome)
        self.outputs.add("error", f"{outcome.error}: {outcome.detail}\n{outcome.line}")

    def run(self, source: str, file: str, go_on: bool = False, skip: tuple[int, ...] = ()) -> dict[str, Any]:
        """Run a cell. With `go_on`, a failed statement does not stop the next. `skip` has lines that were fatal."""
        self.outputs, self.failures, value = Outputs(), [], None
        with (
            contextlib.redirect_stdout(Stream(self.outputs, "stdout")),
            contextlib.redirect_stderr(Stream(self.outputs, "stderr")),
        ):
            statements: list[ast.stmt] = []
            try:
                source = TransformerManager().transform_cell(source)
                linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
                statements = ast.parse(source, file).body
            except Exception as error:
                self._note(error, file)
            for statement in statements:
                if any(statement.lineno <= line <= (statement.end_lineno or 0) for line in skip):
                    if go_on:
                        continue
                    break
                try:
                    shown = statement is statements[-1] and not source.rstrip().endswith(";")
                    value = self._execute(statement, file, shown)
                except BaseException as error:
                    self._note(error, file)
                    if not go_on:
                        break
            with contextlib.suppress(Exception):
                self.events.trigger("post_execute")  # draws the figures
        if isinstance(value, np.ndarray) and value.ndim == 0:
            value = value[()]
        return {
            "outputs": self.outputs.items,
            "failures": [outcome.to_json() for outcome in self.failures[:20]],
            "truth": bool(value) if isinstance(value, bool | np.bool_) else None,
            "value": _as_points(value),
            "numpy": isinstance(value, np.generic),
        }

    def _execute(self, statement: ast.stmt, file: str, shown: bool) -> Any:
        tree: Any = ast.Module([statement], [])
        if shown and isinstance(statement, ast.Expr):
            tree = ast.Expression(statement.value)
        with self.compile.extra_flags(ast.PyCF_ALLOW_TOP_LEVEL_AWAIT):
            code = self.compile(tree, file, "eval" if isinstance(tree, ast.Expression) else "exec")
        value = eval(code, self.user_ns)
        if code.co_flags & inspect.CO_COROUTINE:
            value = asyncio.run(value)
        if value is not None:
            self.user_ns["_"] = value
            self.outputs.show(self.display_formatter.format(value)[0])
        return value
