"""The commands that talk to Canvas."""

import contextlib
import importlib.util
import sys
from typing import TYPE_CHECKING

from ..problem import Problem
from ..words import counted
from .shared import its_ledger, with_notes

if TYPE_CHECKING:
    from ..canvas.course import CanvasCourse
    from ..canvas.planner import Proposal
    from ..collect.deliver import Collected
    from ..ledger.ledger import Ledger


def _canvas_course(ledger: "Ledger", url: str | None, assignment: str | None) -> "CanvasCourse":
    if not importlib.util.find_spec("canvasapi"):
        raise Problem("This needs canvasapi. Install losslab with its `canvas` extra.")
    from ..canvas.course import CanvasCourse

    return CanvasCourse(ledger, url, assignment)


def is_from_canvas(
    ledger: "Ledger", has_files: bool, canvas: str | None, assignment: str | None
) -> bool:
    """Whether `collect` was asked to use the API, or names nothing else and has used it before."""
    from ..canvas.address import is_where_work_comes_from

    is_asked = canvas is not None or assignment is not None
    if is_asked and has_files:
        raise Problem("--canvas and --assignment use Canvas's API, which needs no path or roster.")
    return is_asked or (not has_files and is_where_work_comes_from(ledger))


def collect_from_canvas(
    ledger: "Ledger", week: str, canvas: str | None, assignment: str | None
) -> "Collected":
    course = _canvas_course(ledger, canvas, assignment)
    from ..canvas.collect import Collection

    found = course.assignment_of(week)
    print(f"Collecting from {found.title}.", flush=True)
    with ledger.course.lock():
        return Collection(course, week, found).collect()


def send(
    week: str | None, canvas: str | None, assignment: str | None, yes: bool, **choices: bool
) -> None:
    def propose(ledger: "Ledger") -> tuple["CanvasCourse", "Proposal"]:
        course = _canvas_course(ledger, canvas, assignment)
        from ..canvas.planner import Planner

        return course, Planner(course, **choices).propose(week)

    with its_ledger(week) as ledger, ledger.course.lock():
        course, shown = propose(ledger)
        if not _show(shown):
            print("There is nothing to send.")
            return
        if yes:
            _carry_out(course, shown)
            return
    _ask()
    # The question may have waited for hours, while people worked here or in Canvas.
    with its_ledger(week) as ledger, ledger.course.lock():
        course, current = propose(ledger)
        if current != shown:
            raise Problem("Something has changed meanwhile, so nothing was sent. Run it again.")
        _carry_out(course, current)


def _show(proposal: "Proposal") -> bool:
    """Returns whether it would change anything."""
    for plan in proposal.plans:
        print(with_notes(plan.headline, plan.lines))
    for note in proposal.notes:
        print(note)
    return any(plan.changes for plan in proposal.plans)


def _ask() -> None:
    with contextlib.suppress(EOFError):
        if sys.stdin.isatty() and input("Send this? [y/N] ").strip().lower() in ("y", "yes"):
            return
    raise Problem("Nothing was sent. `--yes` sends without asking.")


def _carry_out(course: "CanvasCourse", proposal: "Proposal") -> None:
    from ..canvas.send import carry_out

    failures = 0
    for plan in proposal.plans:
        if not plan.changes:
            continue
        failed = carry_out(course.api, plan)
        failures += len(failed)
        sent = counted(len(plan.changes) - len(failed), "change")
        notes = [f"Not sent: {student}: {why}." for student, why in failed.items()]
        print(with_notes(f"{plan.name}: {sent} sent and read back.", notes), flush=True)
    if failures:
        raise Problem(f"{counted(failures, 'change')} failed. Mend the cause, and send again.")
