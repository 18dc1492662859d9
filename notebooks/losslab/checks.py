"""The visible checks: try a student's function on the stored inputs and say how it went."""

import html
import os
from collections.abc import Callable
from types import FrameType
from typing import Any

from .checking.calling import call, copies, invoke
from .checking.using import Use
from .checking.values import encode
from .checking.values.tensors import is_tensor
from .checking.verdict import NOT_MENDED, Verdict, failures, is_usable
from .hints.stages import later_stages
from .show import IN_A_BROWSER, MARKS, inline, listed, publish, report, say
from .stored import stored
from .tried import Tried, exercise_meant, stoppable, to_mend_first
from .watch import Absent, cell_that_makes

SEARCH_SECONDS = 1.5 if IN_A_BROWSER else 0.36  # Python is several times slower there


@stoppable
def check(caller: FrameType, function: Callable[..., Any]) -> None:
    """Try one of this week's functions, as in `check(mse)`, and name any mistake."""
    tried = Tried(exercise_meant(function, caller), function)
    verdict = tried.verdict
    first = to_mend_first(tried, caller.f_globals)
    if verdict.status == "correct":
        report("pass", tried.name, f"passes ({'; '.join(verdict.criteria)}).{_side_effect(tried)}")
    elif verdict.status in ("unanswered", "not_run"):
        report("wait", tried.name, first or verdict.message)
    elif isinstance(function, Absent) or verdict.status == "timed_out":
        report("fail", tried.name, verdict.message)
    elif verdict.mistake == NOT_MENDED:
        report("wait", tried.name, verdict.message)
        _show_later_stages(tried, with_line=False)  # to find the line is the exercise
    elif not stored()["diagnoses"]:
        report("fail", tried.name, first or "not right yet. This notebook gives no hints.")
    elif first:
        report("fail", tried.name, first)
    else:
        report("fail", tried.name, _first_stage(verdict))
        _show_later_stages(tried)
    _show_what_it_printed(tried)


def _first_stage(verdict: Verdict) -> str:
    if not verdict.share:
        return verdict.message
    marks = {True: MARKS["pass"][0], False: MARKS["fail"][0]}
    criteria = [f"{marks[passed]} {name}" for name, passed in verdict.criteria.items()]
    return f"{verdict.message}\n{'   '.join(criteria)}"


def _show_later_stages(tried: Tried, with_line: bool = True) -> None:
    """Each is folded away, so that a student takes only the help that they need."""
    if os.environ.get("NBGRADER_EXECUTION"):  # nobody is there to open them
        return
    if not stored()["diagnoses"]:
        return
    fixed = {*stored()["exercises"], *stored().get("given", ())}
    seconds = SEARCH_SECONDS if with_line else 0
    stages = later_stages(tried.trial, tried.name, tried.function, fixed, seconds)
    if stages.titled:
        publish({"text/html": stages.as_html(), "text/plain": stages.as_text()})


def _show_what_it_printed(tried: Tried) -> None:
    """For one call: the first that fails, or else the first."""
    failed = failures(tried.trial, tried.outcomes)
    position = failed[0] if failed else 0
    if printed := tried.outcomes[position].printed:
        title = f"`{tried.name}` printed this, in call {position + 1} of {len(tried.outcomes)}:"
        page = f"{inline(title)}<pre>{html.escape(printed)}</pre>"
        publish({"text/html": page, "text/plain": f"{title}\n{printed}"})


def _side_effect(tried: Tried) -> str:
    """A warning, if a plain function changes what it is given."""
    if tried.trial.use != Use():
        return ""
    given = tried.trial.cases[0].args
    used = copies(given)
    call(lambda: invoke(tried.function, used), ())
    for before, after in zip(given, used, strict=True):
        is_changed = repr(encode(after)) != repr(encode(before))
        if is_changed and not is_tensor(after):  # `backward` rightly changes a tensor
            return (
                "\nIt also changes an array or a table that it is given, as `-=` does. "
                "That costs no points, but it will spoil the data in the cells below."
            )
    return ""


@stoppable
def ready(caller: FrameType, *functions: Callable[..., Any]) -> bool:
    """Whether these functions give results that a cell can use. If not, say which it waits for."""
    waiting, wrong = [], []
    names: list[str] = []
    for function in functions:
        names.append(exercise_meant(function, caller, names))
        tried = Tried(names[-1], function)
        if not all(map(is_usable, tried.trial.cases, tried.outcomes)):
            waiting.append(tried.name)
        elif failures(tried.trial, tried.outcomes):
            wrong.append(tried.name)
    if waiting:
        where = cell_that_makes(waiting[0]) or "its cell"
        advice = f"Write and run {where}. Then come back and run this one again."
        say("wait", "Waiting", f"this cell needs your {listed(waiting)}. {advice}")
    elif wrong:
        said = f"the check of {listed(wrong)} does not pass yet, so what follows may mislead."
        say("fail", "Careful", said)
    return not waiting
