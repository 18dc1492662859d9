"""Run a cell as IPython would, without a kernel, and collect what it shows."""

import ast
import asyncio
import contextlib
import functools
import inspect
import linecache
import numbers
import sys
from typing import Any

import numpy as np
from IPython.core.displaypub import DisplayPublisher
from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config

from losslab.checking.calling import Outcome, failure

from . import programs
from .outputs import PICTURES, Outputs, Stream

FAILURE_COUNT = 20
MAX_POINTS = 1e300  # infinity and huge whole numbers are clipped to this
SCRIPT_MAGICS = ("bash", "sh", "script", "python", "python3", "perl", "ruby")
WARM_UP = "<warm-up>"  # in place of a cell's name, for code that runs before any child starts
PASTED_PROMPTS = (">>>", "In [")
IGNORED_MAGICS = ("matplotlib", "pip", "conda", "mamba", "uv")


def _as_points(value: Any) -> float | None:
    """A cell's last value as a float, if it is a number."""
    is_number: bool = isinstance(value, numbers.Real)
    if not is_number:
        return None
    return float(min(max(value, -MAX_POINTS), MAX_POINTS))


def _is_plain_python(source: str) -> bool:
    if source[:1].isspace() or any(prompt in source for prompt in PASTED_PROMPTS):
        return False
    try:
        ast.parse(source)
    except Exception:
        return False
    return True


@functools.lru_cache(maxsize=4)
def _as_python(source: str) -> str:
    """A cell with IPython's own syntax translated, and without its leading blank lines."""
    if _is_plain_python(source):  # translating is slow, and most cells need none
        return source.removesuffix("\n") + "\n"
    try:
        return TransformerManager().transform_cell(source)
    except Exception:  # then Python will say what is wrong with it
        return source


def _covers(statement: ast.stmt, lines: tuple[int, ...]) -> bool:
    """Whether any of these lines belongs to the statement."""
    return any(statement.lineno <= line <= (statement.end_lineno or 0) for line in lines)


class Publisher(DisplayPublisher):
    def publish(self, data: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        Shell.instance().outputs.show(data)

    def clear_output(self, wait: bool = False) -> None:
        Shell.instance().outputs.clear()


class Shell(InteractiveShell):
    """Provides magics and `display`. Cells bypass its hooks, which student code could set."""

    display_formatter: Any
    outputs = Outputs()
    history_manager: Any
    prefilter_manager: Any
    failures: list[Outcome] = []
    last_value: Any = None
    has_seeded_torch = False

    @classmethod
    def start(cls) -> "Shell":
        config = Config({"HistoryManager": {"enabled": False}})
        shell = cls.instance(config=config, display_pub_class=Publisher, colors="nocolor")
        shell.display_formatter.active_types = ["text/plain", *PICTURES]
        for magic in IGNORED_MAGICS:
            shell.register_magic_function(lambda line: None, "line", magic)
        shell.user_ns.update(exit=sys.exit, quit=sys.exit)
        shell.builtin_trap.activate()
        return shell

    def enable_gui(self, gui: Any = None) -> None:
        """`%pylab` asks for this, and there is no screen."""

    def system(self, cmd: str) -> None:
        if "pip install" not in cmd and "conda install" not in cmd:
            self.system_piped(cmd)

    def refuse_programs(self) -> None:
        """In a confined process, `!ls` and the like would fail in ways of their own."""

        def run(command: str, *args: Any, **kwargs: Any) -> None:
            programs.note(command, is_captured=False)
            print("[shell commands are not run while grading]")

        def capture(command: str, *args: Any, **kwargs: Any) -> SList:
            programs.note(command)
            return SList()

        def run_script(line: str, cell: str) -> None:
            for command in filter(str.strip, cell.split("\n")):
                programs.note(command, is_captured=bool(line.strip()))

        vars(self).update(system_piped=run, getoutput=capture)
        for magic in SCRIPT_MAGICS:
            self.register_magic_function(run_script, "cell", magic)

    def seed_torch(self) -> None:
        """Once, as soon as torch has been imported."""
        if not self.has_seeded_torch and "torch" in sys.modules:
            self.has_seeded_torch = True
            sys.modules["torch"].default_generator.manual_seed(0)

    def on_statement(self, file: str, line: int) -> None:
        """Called before each of a cell's statements. A back end may replace it."""

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        """Magics such as %%capture report an error here in place of raising it."""
        self._note(sys.exc_info()[1] or RuntimeError("the cell failed"), "")

    showsyntaxerror = showtraceback

    def _note(self, error: BaseException, file: str) -> None:
        outcome = failure(error, file)
        self.failures.append(outcome)
        self.outputs.add("error", f"{outcome.error}: {outcome.detail}\n{outcome.line}")

    def run_and_remember(
        self, source: str, file: str, go_on: bool, skip: tuple[int, ...]
    ) -> dict[str, Any]:
        """Also keep `In`, `Out`, `_i` and the rest, which a test may read."""
        if not source.strip():
            return self.run(source, file)
        count = self.execution_count
        self.history_manager.store_inputs(count, _as_python(source), source)
        self.last_value = None
        reply = self.run(source, file, go_on, skip)
        if self.last_value is not None:
            self.user_ns["_oh"][count] = self.user_ns[f"_{count}"] = self.last_value
        self.execution_count = count + 1
        return reply

    def run(
        self, source: str, file: str, go_on: bool = False, skip: tuple[int, ...] = ()
    ) -> dict[str, Any]:
        """Run a cell.

        With `go_on`, a failed statement does not stop the next. `skip` has lines that were fatal.
        """
        self.outputs, self.failures = Outputs(), []
        with (
            contextlib.redirect_stdout(Stream("stdout", lambda: self.outputs)),
            contextlib.redirect_stderr(Stream("stderr", lambda: self.outputs)),
        ):
            value = self._run_statements(source, file, go_on, skip)
            with contextlib.suppress(Exception):
                self.events.trigger("post_execute")  # draws the figures
        return self._reply(value)

    def _run_statements(self, source: str, file: str, go_on: bool, skip: tuple[int, ...]) -> Any:
        """Run a cell's statements one by one, and return the value that it shows."""
        try:
            source = _as_python(source)
            if source.strip().count("\n") == 0:  # where `cd data` may stand for `%cd data`
                source = self.prefilter_manager.prefilter_lines(source) + "\n"
            # Tracebacks look here for the text of a line.
            linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
            statements = ast.parse(source, file).body
        except Exception as error:
            self._note(error, file)
            return None
        shows_value = not source.rstrip().endswith(";")
        value = None
        for statement in statements:
            if _covers(statement, skip):
                if go_on:
                    continue
                break
            self.on_statement(file, statement.lineno)
            try:
                shown = shows_value and statement is statements[-1]
                value = self._execute(statement, file, shown)
            except BaseException as error:
                self._note(error, file)
                if not go_on:
                    break
        return value

    def _reply(self, value: Any) -> dict[str, Any]:
        """What the cell showed, its errors, and its last value if that is a truth or a number."""
        if isinstance(value, np.ndarray) and value.ndim == 0:
            value = value[()]
        return {
            "outputs": self.outputs.items,
            "failures": [outcome.to_json() for outcome in self.failures[:FAILURE_COUNT]],
            "complaints": [
                {"files": f, "text": text} for f, text in self.outputs.complaints.items()
            ],
            "truth": bool(value) if isinstance(value, bool | np.bool_) else None,
            "value": _as_points(value),
            "numpy": isinstance(value, np.generic),
        }

    def _execute(self, statement: ast.stmt, file: str, shown: bool) -> Any:
        """Run one statement. If it is an expression and `shown`, display and return its value."""
        tree: Any
        if shown and isinstance(statement, ast.Expr):
            tree, mode = ast.Expression(statement.value), "eval"
        else:
            tree, mode = ast.Module([statement], []), "exec"
        with self.compile.extra_flags(ast.PyCF_ALLOW_TOP_LEVEL_AWAIT):
            code = self.compile(self.transform_ast(tree), file, mode)
        if file != WARM_UP:
            self.seed_torch()
        value = eval(code, self.user_ns)
        if code.co_flags & inspect.CO_COROUTINE:
            value = asyncio.run(value)
        if value is not None:
            self.user_ns["_"] = self.last_value = value
            self.outputs.show(self.display_formatter.format(value)[0])
        return value
