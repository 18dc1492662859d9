"""The visible checks: try a student's function on the stored inputs and say how it went."""

import copy
import functools
import html
import os
import re
import sys
import time
from collections.abc import Callable, Container
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

from .answers import has_answer
from .checking.calling import Outcome, call, code_use, invoke
from .checking.trial import Trial
from .checking.using import Use
from .checking.values import encode
from .checking.values.tensors import is_tensor
from .checking.verdict import NOT_MENDED, Verdict, failures, is_usable, judge
from .hints.stages import later_stages
from .show import IN_A_BROWSER, MARKS, inline, publish, report, say
from .stored import stored
from .watch import WATCH, Absent, cell_that_makes, not_run

SEARCH_SECONDS = 1.5 if IN_A_BROWSER else 0.36  # Python is several times slower there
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
            return Verdict(
                "crashed" if self.function.was_run else "not_run", 0, None, self.function.why
            )
        if not callable(self.function) and not self.trial.use.is_variable:
            said = f"`{self.name}` is not a function now. Run the cell that defines it again."
            return Verdict("not_run", message=said)
        verdict = judge(self.trial, self.outcomes, code_use(self.function))
        if verdict.share == 1 and self.seconds > self.trial.seconds:
            said = f"it is right, but takes longer than the {self.trial.seconds:g} s allowed."
            return Verdict("timed_out", message=said)
        return verdict


def _name(function: Any, caller: FrameType, taken: Container[str] = ()) -> str:
    """The exercise that is meant. The name in the call counts first, since a lambda has none."""
    variables, exercises = caller.f_globals, stored()["exercises"]
    written = [name for name in caller.f_code.co_names if variables.get(name, caller) is function]
    # Two variables can hold one value.
    for name in [*sorted(written, key=taken.__contains__), getattr(function, "__name__", "")]:
        if isinstance(name, str) and name in exercises:
            return name
    listed = ", ".join(exercises)
    raise ValueError(f"Give one of this week's exercises, by its name alone: {listed}.")


def _stoppable(action: Callable[..., Any]) -> Callable[..., Any]:
    """An interrupt gets one line, and no traceback of ours. It still stops the cells after it."""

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


@_stoppable
def check(caller: FrameType, function: Callable[..., Any]) -> None:
    """Try one of this week's functions, as in `check(mse)`, and name any mistake."""
    tried = Tried(_name(function, caller), function)
    verdict, first = tried.verdict, _to_mend_first(tried, caller.f_globals)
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


def _to_mend_first(tried: Tried, namespace: dict[str, Any]) -> str:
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
    for outcome in tried.outcomes:
        unbound = (
            re.match(r"name '(\w+)'", outcome.detail) if outcome.error == "NameError" else None
        )
        if unbound and (where := cell_that_makes(unbound[1])):
            return (
                f"it reads `{unbound[1]}`, which is none of its arguments ({outcome.line}). "
                f"If you mean the notebook's, run {where}."
            )
    return ""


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
    position = next(iter(failures(tried.trial, tried.outcomes)), 0)
    if printed := tried.outcomes[position].printed:
        title = f"`{tried.name}` printed this, in call {position + 1} of {len(tried.outcomes)}:"
        page = f"{inline(title)}<pre>{html.escape(printed)}</pre>"
        publish({"text/html": page, "text/plain": f"{title}\n{printed}"})


def _side_effect(tried: Tried) -> str:
    if tried.trial.use != Use():
        return ""
    given = tried.trial.cases[0].args
    mine = copy.deepcopy(given)
    call(lambda: invoke(tried.function, mine), ())
    pairs = zip(mine, given, strict=True)  # `backward` rightly changes a tensor
    if all(
        is_tensor(after) or repr(encode(after)) == repr(encode(before)) for after, before in pairs
    ):
        return ""
    return (
        "\nIt also changes an array or a table that it is given, as `-=` does. "
        "That costs no points, but it will spoil the data in the cells below."
    )


@_stoppable
def ready(caller: FrameType, *functions: Callable[..., Any]) -> bool:
    """Whether these functions give results that a cell can use. If not, say which it waits for."""
    waiting, wrong = [], []
    names: list[str] = []
    for function in functions:
        names.append(_name(function, caller, names))
        tried = Tried(names[-1], function)
        if not all(map(is_usable, tried.trial.cases, tried.outcomes)):
            waiting.append(tried.name)
        elif failures(tried.trial, tried.outcomes):
            wrong.append(tried.name)
    if waiting:
        where = cell_that_makes(waiting[0]) or "its cell"
        advice = f"Write and run {where}. Then come back and run this one again."
        say("wait", "Waiting", f"this cell needs your {_listed(waiting)}. {advice}")
    elif wrong:
        said = f"the check of {_listed(wrong)} does not pass yet, so what follows may mislead."
        say("fail", "Careful", said)
    return not waiting


def _listed(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


PASSING, FAILING, UNWRITTEN = "✓ Passing", "✗ Not passing yet", "… Not written yet"
NOT_RUN, UNANSWERED = "… Not run since the kernel started", "… Questions without an answer"
GROUP_OF = {"correct": PASSING, "unanswered": UNWRITTEN, "not_run": NOT_RUN}
GROUP_OF_A_TEST = {True: PASSING, False: FAILING, None: NOT_RUN}


@_stoppable
def progress(caller: FrameType) -> None:
    """Show what passes, what is still open, and how to hand in."""
    week, namespace = stored(), caller.f_globals
    groups: dict[str, list[str]] = {
        t: [] for t in (PASSING, FAILING, UNWRITTEN, UNANSWERED, NOT_RUN)
    }
    for name in week["exercises"]:
        if name not in week.get("ungraded", ()):
            groups[_group_of(name, namespace)].append(name)
    for name in week["questions"]:
        if (is_answered := has_answer(name)) is not True:
            groups[NOT_RUN if is_answered is None else UNANSWERED].append(name)
    for name, test in week.get("asserts", {}).items():
        if test["text"]:
            groups[GROUP_OF_A_TEST[WATCH.asserts.get(name)]].append(name)
    left = sum(len(names) for title, names in groups.items() if title != PASSING)
    lines = [
        f"{left} still open." if left else "every function passes and every question has an answer."
    ]
    lines += [f"{title}: {_listed(names)}" for title, names in groups.items() if names]
    if groups[NOT_RUN]:
        lines.append("What you wrote there is not lost. Run all cells to have it checked.")
    say("wait" if left else "pass", "Where you stand", "\n".join([*lines, *_closing_words(week)]))


def _group_of(exercise: str, namespace: dict[str, Any]) -> str:
    tried = Tried(exercise, namespace.get(exercise))
    group = GROUP_OF.get(tried.verdict.status, FAILING)
    return FAILING if group == UNWRITTEN and _to_mend_first(tried, namespace) else group


def _closing_words(week: dict[str, Any]) -> list[str]:
    lines = []
    if hidden := [name for name, test in week.get("asserts", {}).items() if test["has_hidden"]]:
        lines.append(f"These have further tests, which only grading runs: {_listed(hidden)}")
    if week["written"]:
        written = _listed(week["written"])
        lines.append(f"A person marks your written work, so see that it is there: {written}")
    return [*lines, week["hand_in"]]
