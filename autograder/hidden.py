"""What the hidden part of a test cell calls when a master runs in the build, or under nbval.

Grading does not come here, since it keeps students' code and the reference in separate processes.
"""

import functools
from pathlib import Path
from typing import Any

from losslab.checking.calling import code_use
from losslab.checking.verdict import Verdict, judge

from .course.syllabus import SYLLABUS_FILE
from .course.trials import hidden_trial
from .course.week import Week, load_week


@functools.cache
def _week(name: str) -> Week:
    """A master runs in a folder somewhere inside its course."""
    root = next(folder for folder in Path.cwd().parents if (folder / SYLLABUS_FILE).exists())
    return load_week(root, name)


def hidden_check(week: str, name: str, answer: Any, points: float) -> float:
    """The points that a function, or the answer to a question, earns."""
    declared = _week(week)
    verdict: Verdict
    if name in declared.exercises:
        trial = hidden_trial(declared.exercises[name], secret="", student="")
        verdict = judge(trial, trial.outcomes_of(answer), code_use(answer))
    else:
        verdict = declared.questions.credit(name, answer)
    return round(points * verdict.share, 4)
