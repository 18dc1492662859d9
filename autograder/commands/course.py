"""The instructor's commands: make, build and hand out a course."""

import contextlib
import os
import shlex
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from ..problem import Problem
from .shared import dated_course, its_ledger, near, this_course, with_notes


def demo(folder: Path | None, run: Callable[[list[str]], None]) -> None:
    from ..demo.run import run_demo

    def losslab(*arguments: str) -> None:
        print(f"\n$ losslab {shlex.join(arguments)}", flush=True)
        run(list(arguments))

    paths = run_demo(folder or _free_demo_folder(), losslab)
    lines = [f"{title:22}{path}" for title, path in paths.items()]
    print(with_notes("\nThat was a generated class. Look at:", lines))


def _free_demo_folder() -> Path:
    folder, number = Path("demo"), 1
    while folder.exists():
        number += 1
        folder = Path(f"demo-{number}")
    return folder


def init(folder: Path, earlier: Path | None) -> None:
    from ..scaffold import make

    make.init(folder, earlier)
    print(f"Made a course in {folder.resolve()}.")
    print("Set its dates in source/course.toml, then run `losslab status` there.")


def upgrade(weeks: list[str], diff: bool, yes: bool, undo: bool) -> None:
    from ..course.conflicts import conflict_in
    from ..upgrade import apply, offer
    from ..upgrade.changes import differences, summary
    from ..upgrade.plan import Plan, Versions

    course = this_course()
    if undo:
        print(with_notes("Took the last upgrade back. Run `losslab build`.", apply.undo(course)))
        return
    offer.require_upgradable(course)
    for week in weeks:
        course.require(week)
    with its_ledger() as ledger:
        given = offer.weeks_given(ledger)
    versions = Versions(course.root)
    offer.require_whole_term(versions, has_begun=bool(given))
    plan = Plan(versions, set(given) - set(weeks), has_begun=bool(given))
    changes = list(summary(plan.versions.ours, plan.source))
    headline = f"{plan.name} would change:" if changes else "Nothing to change."
    print(with_notes(headline, [*changes, *plan.notes()]))
    if diff:
        print("\n".join(differences(plan.versions.ours, plan.source)))
    elif changes and (yes or _is_agreed()):
        apply.carry_out(course, plan)
        print("Upgraded. `losslab upgrade --undo` takes it back.")
        print(conflict_in(plan.source) or "Run `losslab build`.")


def _is_agreed() -> bool:
    with contextlib.suppress(EOFError):
        if input("Go on? [y/N] ").strip().lower() in ("y", "yes"):
            return True
    print("Nothing was changed. `--diff` shows each line, and `--yes` goes on without asking.")
    return False


def new(week: str) -> None:
    from ..scaffold.make import new_week

    course = this_course()
    if not course.has_syllabus:
        raise Problem("This needs a losslab course. Make one with `losslab init DIR`.")
    print(with_notes("Edit these:", [str(near(path)) for path in new_week(course.root, week)]))
    print(f"Then run `losslab build {week}`.")


def lab(week: str | None) -> None:
    from ..release.handouts import working_copy

    course = dated_course(week)
    week = week or next(iter(course.syllabus.weeks))
    notebook = working_copy(course, week).relative_to(course.root)
    print(f"Opening {notebook}.", flush=True)
    command = [sys.executable, "-m", "jupyterlab"]
    command.append(f"--LabApp.default_url=/lab/tree/{notebook.as_posix()}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--allow-root")
    sys.exit(subprocess.call(command, cwd=course.root))


def build(week: str | None, check: bool) -> None:
    from ..build import weeks
    from ..build.syllabus_page import write_syllabus

    course = dated_course(week)
    names = []
    for name in [week] if week else course.syllabus.weeks:
        if not week and weeks.is_left_alone(course, name):
            print(f"{name}: left as it is, since it needs a library that is not installed")
        else:
            names.append(name)
    if check:
        if drifted := ", ".join(weeks.drift(course, names)):
            raise Problem(f"Out of date or edited by hand: {drifted}. Run `losslab build`.")
        print("solutions/ and notebooks/ match source/.")
        return
    for name in names:
        print(f"{name}: {'built' if weeks.build(course, name) else 'up to date'}", flush=True)
    write_syllabus(course)


def release(
    week: str, zip: Path | None, notebook: Path | None, gradescope: Path | None, solutions: bool
) -> None:
    if solutions and not (zip or notebook):
        raise Problem("Model solutions go out as a file. Add --zip FILE or --notebook FILE.")
    if zip and notebook and zip.resolve() == notebook.resolve():
        raise Problem("--zip and --notebook name the same file. Give each its own.")
    if gradescope and gradescope.resolve() in [path.resolve() for path in (zip, notebook) if path]:
        raise Problem("--gradescope names the same file as the handout. Give each its own.")
    if zip or notebook or not gradescope:
        _hand_out(week, zip, notebook, solutions)
    if gradescope:
        from ..gradescope.package import write_autograder

        with its_ledger(week) as ledger:
            print(with_notes(f"Wrote {gradescope}.", write_autograder(ledger, week, gradescope)))


def _hand_out(week: str, zip: Path | None, notebook: Path | None, solutions: bool) -> None:
    from ..nbgrader_setup import exchange
    from ..release.handouts import Outgoing, write_zip
    from ..release.one_file import write_notebook

    notes = []
    if zip or notebook:
        name = f"{week}-solutions" if solutions else week
        with its_ledger(week) as ledger:
            outgoing = Outgoing(ledger)
            contents = outgoing.solutions(week) if solutions else outgoing.handout(week)
            if notebook:
                notes += write_notebook(notebook, name, contents)
            if zip:
                write_zip(zip, name, contents)
        done = f"Wrote {' and '.join(str(path) for path in (zip, notebook) if path)}."
    else:
        released = exchange.run(exchange.Release, this_course(week), week, force=True)
        outgoing, done = released.outgoing, f"Released {week} to {released.where}."
        notes += released.notes
    print(with_notes(done, notes + outgoing.notes_on_kept_back(week)))


def close(week: str, reopen: bool) -> None:
    from ..release import closing

    with its_ledger(week) as ledger:
        closing.close(ledger, week, reopen)
    if reopen:
        print(f"{week} follows its dates again.")
    else:
        print(f"{week} is closed. Later work earns nothing, and its answers may go out.")


def site(folder: Path, stills: bool) -> None:
    from ..site.publish import publish

    with its_ledger() as ledger:
        published = publish(ledger, folder, moving=not stills)
    done = f"Wrote {folder / 'index.html'}, with {', '.join(published.shown) or 'no week yet'}."
    print(with_notes(done, published.notes))
