"""The visible checks: try a student's function on the stored inputs and say how it went."""

import copy
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from .answers import RECORDED
from .checking.calling import Outcome, call, code_use
from .checking.trial import Trial
from .checking.values import encode
from .checking.verdict import Verdict, failures, is_usable, judge
from .show import MARKS, report, say
from .stored import stored


def _try(name: str, function: Any) -> tuple[Trial, list[Outcome]]:
    trial = Trial.from_json(stored()["exercises"][name])
    return trial, [call(function, case.args) for case in trial.cases]


def _verdict(name: str, function: Any) -> Verdict:
    if not callable(function):
        return Verdict(
            "unanswered",
            message=f"`{name}` is not a function now. Run the cell that defines it again.",
        )
    return judge(*_try(name, function), code_use(function))


def _name(function: Any, caller: FrameType) -> str:
    """The exercise that is meant. The name in the call counts first, since a lambda has none."""
    written = [
        name for name in caller.f_code.co_names if caller.f_globals.get(name, caller) is function
    ]
    exercises = stored()["exercises"]
    for name in [*written, getattr(function, "__name__", "")]:
        if name in exercises:
            return name
    raise ValueError(
        f"Give one of this week's functions, without calling it: {', '.join(exercises)}."
    )


def _side_effect(name: str, function: Callable[..., Any]) -> str:
    case = Trial.from_json(stored()["exercises"][name]).cases[0]
    mine = copy.deepcopy(case.args)
    call(lambda: function(*mine), ())
    if encode(mine) == encode(case.args):
        return ""
    return (
        "\nIt also changes an array that it is given, as `-=` does. That costs no points, "
        "but it will spoil the data in the cells below, so make a new array."
    )


def check(function: Callable[..., Any]) -> None:
    """Try one of this week's functions, as in `check(mse)`, and name any mistake."""
    caller = sys._getframe(1)
    name = _name(function, caller)
    verdict = _verdict(name, function)
    if verdict.status == "correct":
        passed = "; ".join(verdict.criteria)
        return report("pass", name, f"passes ({passed}).{_side_effect(name, function)}")
    first = _to_mend_first(name, function, caller)
    if verdict.status == "unanswered":
        return report("wait", name, first or verdict.message)
    lines = [first] if first else []
    if not stored()["diagnoses"]:
        lines.append("not right yet. This notebook gives no hints.")
    else:
        lines.append(verdict.message)
        if verdict.share:
            marks = {True: MARKS["pass"][0], False: MARKS["fail"][0]}
            lines.append("   ".join(f"{marks[ok]} {c}" for c, ok in verdict.criteria.items()))
    return report("fail", name, "\n".join(lines))


def _to_mend_first(name: str, function: Any, caller: FrameType) -> str:
    exercises = list(stored()["exercises"])
    called = code_use(function).names if callable(function) else []
    for earlier in exercises[: exercises.index(name)]:
        if earlier in called and _verdict(earlier, caller.f_globals.get(earlier)).share < 1:
            return f"it calls `{earlier}`, which does not pass yet. Mend that first."
    return ""


def ready(*functions: Callable[..., Any]) -> bool:
    """Whether these functions give results that a cell can use. If not, say which it waits for."""
    caller = sys._getframe(1)
    waiting, wrong = [], []
    for function in functions:
        name = _name(function, caller)
        trial, outcomes = _try(name, function)
        if not all(map(is_usable, trial.cases, outcomes)):
            waiting.append(name)
        elif failures(trial, outcomes):
            wrong.append(name)
    if waiting:
        say(
            "wait",
            "Waiting",
            f"this cell needs your {_listed(waiting)}. Come back and run it again then.",
        )
    elif wrong:
        say(
            "fail",
            "Careful",
            f"the check of {_listed(wrong)} does not pass yet, so what follows may mislead.",
        )
    return not waiting


def _listed(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def progress() -> None:
    """Show what passes, what is still open, and how to hand in."""
    week, namespace = stored(), sys._getframe(1).f_globals
    graded = [name for name in week["exercises"] if name not in week.get("ungraded", ())]
    status = {name: _verdict(name, namespace.get(name)).status for name in graded}
    groups = {
        "✓ Passing": [name for name in status if status[name] == "correct"],
        "✗ Not passing yet": [name for name in status if status[name] in ("wrong", "crashed")],
        "… Not written yet": [name for name in status if status[name] == "unanswered"],
        "… Questions without an answer": [
            name for name in week["questions"] if name not in RECORDED
        ],
    }
    left = sum(map(len, list(groups.values())[1:]))
    lines = [
        f"{left} still open." if left else "every function passes and every question has an answer."
    ]
    lines += [f"{title}: {_listed(names)}" for title, names in groups.items() if names]
    if week["written"]:
        lines.append(
            "A person marks your written work, so see for yourself that it is there: "
            + _listed(week["written"])
        )
    say("wait" if left else "pass", "Where you stand", "\n".join([*lines, week["hand_in"]]))
