"""Name the mistake behind a failed trial, from the most specific explanation to the most general.

Each step looks for one kind of mistake. It returns a `Finding`, or None to let the next step try.
"""

from typing import Any

import numpy as np

from .calling import CodeUse, Outcome
from .compare import Finding, WrongForm, all_finite
from .errors import explain
from .known_mistakes import known_mistake
from .trial import Case, Trial
from .values import as_numbers
from .wrong_values import wrong_values


def diagnose(
    trial: Trial, outcomes: list[Outcome], failed: list[int], code_use: CodeUse
) -> Finding:
    """Explain the first failed case. Each step may assume that those above it found nothing."""
    first = failed[0]
    case, outcome = trial.cases[first], outcomes[first]
    previous = outcomes[first - 1].value if first > 0 else None
    return (
        _no_result(outcome, case)
        or _variable_for_argument(code_use)
        or known_mistake(trial, outcomes, first)
        or _error(outcome)
        or _wrong_form(outcome.value, case)
        or _other_content(outcome.value, case)
        or _not_finite(outcome.value, case)
        or _broken_rule(outcome.value, previous, case)
        or wrong_values(trial, outcomes, failed, code_use)
    )


def _no_result(outcome: Outcome, case: Case) -> Finding | None:
    if outcome.error or outcome.value is not None or case.want is None:
        return None
    if outcome.printed:
        return Finding(
            "printed",
            "it prints its result and returns nothing. Hand the value back with `return`.",
        )
    return Finding("no_return", "it returns nothing. Does every path through it end in `return`?")


def _variable_for_argument(code_use: CodeUse) -> Finding | None:
    """The function reads a variable of the notebook and leaves an argument unused."""
    if not (code_use.unused and code_use.data):
        return None
    return Finding(
        "reads_global",
        f"it reads the notebook's variable `{code_use.data[0]}` and never its argument "
        f"`{code_use.unused[0]}`, so it cannot work on other data. Use the argument.",
    )


def _error(outcome: Outcome) -> Finding | None:
    return explain(outcome) if outcome.error else None


def _wrong_form(value: Any, case: Case) -> Finding | None:
    """The result has the wrong type or shape."""
    try:
        case.parts(value)
    except WrongForm as wrong:
        name, symptom = wrong.args
        cause = _shape_cause(value, case) if name == "wrong_shape" else None
        if cause is None:
            return Finding(name, f"{symptom} Read again what is asked for.")
        return Finding(cause.mistake or name, f"{symptom} {cause.message}")
    return None


def _shape_cause(value: Any, case: Case) -> Finding | None:
    """What usually lies behind one array's having this shape in place of the right one."""
    got, want = as_numbers(value), as_numbers(case.want)
    has_several_parts = isinstance(value, tuple) or isinstance(case.want, tuple | list)
    if got is None or want is None or has_several_parts:
        return None
    name = None
    if got.size == want.size == 1:
        hint = "One number and an array that holds one number are different things."
    elif got.size == want.size:
        hint = (
            "It has the right number of entries, arranged another way. "
            "Print `.shape` after each step."
        )
    elif got.ndim >= 2 and got.shape[0] == got.shape[1] == case.size:
        name = "broadcast"
        hint = "A column has met a row, so every entry was paired with every other."
    elif got.ndim > want.ndim:
        name = "missing_reduction"
        hint = "The entries still have to be combined. Which step does that?"
    elif got.ndim < want.ndim:
        name = "extra_reduction"
        hint = (
            "Entries were combined or dropped that should stay apart. "
            "Is there a sum, a mean or a `return` too early?"
        )
    else:
        return None
    return Finding(name, hint)


def _other_content(value: Any, case: Case) -> Finding | None:
    """A difference that is not between numbers, such as a wrong label or index."""
    return None if case.rule else case.read(value).difference


def _not_finite(value: Any, case: Case) -> Finding | None:
    got = case.parts(value)
    if not case.rule:  # the right result may itself hold some
        want = case.wanted_parts
        got = {label: got[label][np.isfinite(want[label])] for label in got}
    if all_finite(got):
        return None
    return Finding(
        "not_finite",
        f"your result holds NaN or infinity {case.in_words}. "
        "Look for a log or root of a value that is not positive, a division by zero, "
        "or a product or exponential that runs out of range.",
    )


def _broken_rule(value: Any, previous: Any, case: Case) -> Finding | None:
    if case.rule and (objection := case.objection(value, previous)):
        return Finding(*objection)
    return None
