"""The smallest input on which a function fails, with what it gave and what is right."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from ..checking.calling import Outcome, call
from ..checking.trial import Case, Trial
from ..checking.values import Other
from ..checking.verdict import failures, passes

MOST_SHOWN = 60  # numbers in one array
DIGITS = 6


def smallest_failure(trial: Trial, function: Callable[..., Any]) -> tuple[Case, Outcome] | None:
    """An example that can be worked by hand, or else the smallest of the visible cases."""
    for case in trial.examples():
        outcome = call(function, case.args)
        if not passes(case, outcome, None, trial.tolerance_for(case)):
            return case, outcome
    outcomes = [call(function, case.args) for case in trial.cases]
    failed = [(trial.cases[i], outcomes[i]) for i in failures(trial, outcomes)]
    return min(failed, key=lambda pair: pair[0].numbers, default=None)


def worked_example(function: Callable[..., Any], case: Case, outcome: Outcome) -> str:
    """Lines of plain text."""
    names = [f"argument {number}" for number in range(1, len(case.args) + 1)]
    if inspect.isfunction(function):
        names[: function.__code__.co_argcount] = inspect.getfullargspec(function).args
    lines = [f"{name} = {_shown(value)}" for name, value in zip(names, case.args, strict=False)]
    lines.append("")
    if outcome.printed:
        lines.append(f"It printed: {outcome.printed.rstrip()}")
    gave = f"{outcome.error}: {outcome.detail}" if outcome.error else _shown(outcome.value)
    lines.append(f"It gave:  {gave}")
    if not case.rule:  # where many results are right, the first stage has said what is wrong
        lines.append(f"Right is: {_shown(case.want)}")
    return "\n".join(lines)


def _shown(value: Any) -> str:
    if isinstance(value, np.ndarray) and value.size > MOST_SHOWN:
        start = ", ".join(map(_shown, value.ravel()[:4].tolist()))
        return f"an array of shape {value.shape} that starts {start}"
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {_shown(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        inside = ", ".join([*map(_shown, value[:MOST_SHOWN]), *["..."] * (len(value) > MOST_SHOWN)])
        return f"({inside})" if isinstance(value, tuple) else f"[{inside}]"
    if inspect.isfunction(value):
        return f"a function, {value.__name__}({', '.join(inspect.signature(value).parameters)})"
    if isinstance(value, Other):
        return value.description
    return f"{value:.{DIGITS}g}" if isinstance(value, float) else repr(value)
