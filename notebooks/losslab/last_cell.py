"""The notebook's last cell: what passes, what is still open, and how to hand in."""

from types import FrameType
from typing import Any

from .answers import has_answer
from .show import listed, say
from .stored import stored
from .tried import Tried, stoppable, to_mend_first
from .watch import WATCH

PASSING, FAILING, UNWRITTEN = "✓ Passing", "✗ Not passing yet", "… Not written yet"
NOT_RUN, UNANSWERED = "… Not run since the kernel started", "… Questions without an answer"
TITLES = (PASSING, FAILING, UNWRITTEN, UNANSWERED, NOT_RUN)
GROUP_OF = {"correct": PASSING, "unanswered": UNWRITTEN, "not_run": NOT_RUN}
GROUP_OF_A_TEST = {True: PASSING, False: FAILING, None: NOT_RUN}


@stoppable
def progress(caller: FrameType) -> None:
    """Show what passes, what is still open, and how to hand in."""
    groups = _grouped(caller.f_globals)
    still_open = sum(len(names) for title, names in groups.items() if title != PASSING)
    if still_open:
        kind, lines = "wait", [f"{still_open} still open."]
    else:
        kind, lines = "pass", ["every function passes and every question has an answer."]
    for title, names in groups.items():
        if names:
            lines.append(f"{title}: {listed(names)}")
    if groups[NOT_RUN]:
        lines.append("What you wrote there is not lost. Run all cells to have it checked.")
    say(kind, "Where you stand", "\n".join([*lines, *_closing_words(stored())]))


def _grouped(namespace: dict[str, Any]) -> dict[str, list[str]]:
    """The graded items' names, under the titles that the student sees."""
    week = stored()
    groups: dict[str, list[str]] = {title: [] for title in TITLES}
    for name in week["exercises"]:
        if name not in week.get("ungraded", ()):
            groups[_group_of(name, namespace)].append(name)
    for name in week["questions"]:
        is_answered = has_answer(name)
        if is_answered is None:
            groups[NOT_RUN].append(name)
        elif not is_answered:
            groups[UNANSWERED].append(name)
    for name, test in week.get("asserts", {}).items():
        if test["text"]:
            groups[GROUP_OF_A_TEST[WATCH.asserts.get(name)]].append(name)
    return groups


def _group_of(exercise: str, namespace: dict[str, Any]) -> str:
    tried = Tried(exercise, namespace.get(exercise))
    group = GROUP_OF.get(tried.verdict.status, FAILING)
    if group == UNWRITTEN and to_mend_first(tried, namespace):
        return FAILING  # it is written, and calls a function that is not
    return group


def _closing_words(week: dict[str, Any]) -> list[str]:
    lines = []
    if hidden := [name for name, test in week.get("asserts", {}).items() if test["has_hidden"]]:
        lines.append(f"These have further tests, which only grading runs: {listed(hidden)}")
    if week["written"]:
        written = listed(week["written"])
        lines.append(f"A person marks your written work, so see that it is there: {written}")
    return [*lines, week["hand_in"]]
