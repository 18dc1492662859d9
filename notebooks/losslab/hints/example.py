"""The smallest input on which a function fails, with what it gave and what is right."""

import inspect
from typing import Any

from ..checking.calling import Outcome, call
from ..checking.sending import encode_function
from ..checking.trial import Case, Trial
from ..checking.using import Use
from ..checking.values import shown
from ..checking.values.collections import Keywords
from ..checking.verdict import failures, passes


def smallest_failure(trial: Trial, work: Any) -> tuple[Case, Outcome] | None:
    """An example that can be worked by hand, or else the smallest of the visible cases."""
    for case in trial.examples():
        outcome = call(trial.use.of(work), case.args)
        if not passes(case, outcome, None, trial.tolerance_for(case)):
            return case, outcome
    outcomes = trial.outcomes_of(work)
    failed = [(trial.cases[i], outcomes[i]) for i in failures(trial, outcomes)]
    return min(failed, key=lambda pair: pair[0].numbers, default=None)


def worked_example(use: Use, work: Any, case: Case, outcome: Outcome) -> str:
    """Lines of plain text."""
    lines = [f"{name} = {_shown(value)}" for name, value in _named_inputs(use, work, case).items()]
    if use.driver:
        lines += ["", "It is used like this:", encode_function(use.driver)["def"].rstrip()]
    lines.append("")
    if outcome.printed:
        lines.append(f"It printed: {outcome.printed.rstrip()}")
    gave = f"{outcome.error}: {outcome.detail}" if outcome.error else shown(outcome.value)
    lines.append(f"It gave:  {gave}")
    if not case.rule:  # where many results are right, the first stage has said what is wrong
        lines.append(f"Right is: {shown(case.want)}")
    return "\n".join(lines)


def _named_inputs(use: Use, work: Any, case: Case) -> dict[str, Any]:
    args, keywords = list(case.args), {}
    if args and isinstance(args[-1], Keywords):
        keywords = args.pop()
    names = [f"argument {number}" for number in range(1, len(args) + 1)]
    if use.driver or inspect.isfunction(work):
        own = inspect.getfullargspec(use.driver or work).args
        if use.driver:
            own = own[1:]  # the first is the student's work
        names[: len(own)] = own
    return dict(zip(names, args, strict=False)) | keywords


def _shown(value: Any) -> str:
    if inspect.isfunction(value):
        return f"a function, {value.__name__}({', '.join(inspect.signature(value).parameters)})"
    return shown(value)
