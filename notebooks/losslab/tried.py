"""Try a student's work on the visible cases. `check`, `ready` and `progress` all do so."""

import functools
import re
import sys
import time
from collections.abc import Callable, Container
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

from .checking.calling import Outcome, code_use
from .checking.trial import Trial
from .checking.verdict import Verdict, judge
from .stored import stored
from .watch import Absent, cell_that_makes, not_run

INTERRUPTED = "You stopped it. If it was not ending by itself, see whether every loop does."


@dataclass
class Tried:
    """One exercise's function, class or variable, tried on the visible cases."""

    name: str
    function: Any
    outcomes: list[Outcome] = field(default_factory=list)
    seconds: float = 0.0

    def __post_init__(self) -> None:
        self.trial = Trial.from_json(stored()["exercises"][self.name])
        if self.function is None and not self.trial.use.is_variable:
            self.function = not_run(self.name)
        began = time.process_time()
        self.outcomes = self.trial.outcomes_of(self.function)
        self.seconds = time.process_time() - began

    @functools.cached_property
    def verdict(self) -> Verdict:
        if isinstance(self.function, Absent):
            status = "crashed" if self.function.was_run else "not_run"
            return Verdict(status, message=self.function.why)
        if not callable(self.function) and not self.trial.use.is_variable:
            said = f"`{self.name}` is not a function now. Run the cell that defines it again."
            return Verdict("not_run", message=said)
        verdict = judge(self.trial, self.outcomes, code_use(self.function))
        if verdict.share == 1 and self.seconds > self.trial.seconds:
            said = f"it is right, but takes longer than the {self.trial.seconds:g} s allowed."
            return Verdict("timed_out", message=said)
        return verdict


def exercise_meant(function: Any, caller: FrameType, taken: Container[str] = ()) -> str:
    """The exercise that is meant. The name in the call counts first, since a lambda has none."""
    variables, exercises = caller.f_globals, stored()["exercises"]
    written = []  # the names in the calling cell that stand for it
    for name in caller.f_code.co_names:
        if name in variables and variables[name] is function:
            written.append(name)
    written.sort(key=lambda name: name in taken)  # two variables can hold one value
    for name in [*written, getattr(function, "__name__", "")]:
        if isinstance(name, str) and name in exercises:
            return name
    names = ", ".join(exercises)
    raise ValueError(f"Give one of this week's exercises, by its name alone: {names}.")


def stoppable(action: Callable[..., Any]) -> Callable[..., Any]:
    """An interrupt gets one line, and no traceback of ours. It still stops the cells after it.

    The action gets its caller's frame as a first argument.
    """

    def stopped() -> list[str]:
        return [f"… {INTERRUPTED}"]

    @functools.wraps(action)
    def run(*functions: Any) -> Any:
        try:
            return action(sys._getframe(1), *functions)
        except KeyboardInterrupt:
            interrupt = InterruptedError(INTERRUPTED)
            interrupt._render_traceback_ = stopped  # type: ignore[attr-defined]
            raise interrupt from None

    del run.__wrapped__  # so that `help` does not show the parameter for the caller
    return run


def to_mend_first(tried: Tried, namespace: dict[str, Any]) -> str:
    """What to say if it fails and needs something else of the notebook's that is not in order."""
    if tried.verdict.share == 1 or not callable(tried.function):
        return ""
    exercises, used = list(stored()["exercises"]), code_use(tried.function).names
    for name in used:
        if isinstance(absent := namespace.get(name), Absent):
            return f"it calls `{name}`, and {absent.why}"
    for earlier in exercises[: exercises.index(tried.name)]:
        if earlier in used and Tried(earlier, namespace.get(earlier)).verdict.share < 1:
            return f"it calls `{earlier}`, which does not pass yet. Mend that first."
    return _cell_not_run(tried.outcomes)


def _cell_not_run(outcomes: list[Outcome]) -> str:
    """What to say if it reads a variable whose cell has not been run."""
    for outcome in outcomes:
        if outcome.error != "NameError":
            continue
        unbound = re.match(r"name '(\w+)'", outcome.detail)
        if unbound and (where := cell_that_makes(unbound[1])):
            return (
                f"it reads `{unbound[1]}`, which is none of its arguments ({outcome.line}). "
                f"If you mean the notebook's, run {where}."
            )
    return ""
