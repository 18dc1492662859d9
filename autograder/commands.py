"""One function for each command: call the work, and say what came of it.

Each imports what it needs when it runs, because nbgrader, matplotlib and the rest take a second or more to load.
"""

import itertools
import json
import os
import shlex
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .problem import Problem

if TYPE_CHECKING:
    from .course.folder import Course

RECORD = ("exercise", "score", "max_score", "status", "mistake", "message")
LISTED = 40


def _course(week: str | None = None) -> "Course":
    from .course.folder import Course

    course = Course.find()
    if week is not None:
        course.require(week)
    return course


def _count(number: int, thing: str) -> str:
    return f"{number} {thing}{'' if number == 1 else 's'}"


def _near(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def demo(folder: Path | None, run: Callable[[list[str]], None]) -> None:
    from .demo.run import run_demo

    def losslab(*arguments: str) -> None:
        print(f"\n$ losslab {shlex.join(arguments)}", flush=True)
        run(list(arguments))

    free = (Path(f"demo-{n}" if n > 1 else "demo") for n in itertools.count(1))
    paths = run_demo(folder or next(path for path in free if not path.exists()), losslab)
    print("\nThat was a generated class. Look at:")
    for title, path in paths.items():
        print(f"  {title:22}{path}")


def init(folder: Path) -> None:
    from .scaffold import make

    make.init(folder)
    print(f"Made a course in {folder}. Set its dates in source/course.toml, then run `losslab status` there.")


def new(week: str) -> None:
    from .scaffold.make import new_week

    course = _course()
    if not course.declared:
        raise Problem("This needs a losslab course. Make one with `losslab init DIR`.")
    print("\n".join(["Edit these:", *(f"  {_near(path)}" for path in new_week(course.root, week))]))
    print(f"Then run `losslab build {week}`.")


def lab(week: str | None) -> None:
    from .release.handouts import working_copy

    course = _course(week)
    notebook = working_copy(course, week or next(iter(course.syllabus.weeks))).relative_to(course.root)
    print(f"Opening {notebook}.", flush=True)
    as_root = ["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    opening = f"--LabApp.default_url=/lab/tree/{notebook.as_posix()}"
    sys.exit(subprocess.call([sys.executable, "-m", "jupyterlab", opening, *as_root], cwd=course.root))


def build(week: str | None, check: bool) -> None:
    from .build import weeks

    course = _course(week)
    names = [week] if week else list(course.syllabus.weeks)
    if check:
        if drifted := weeks.drift(course, names):
            raise Problem(f"Out of date or edited by hand: {', '.join(drifted)}. Run `losslab build`.")
        print("solutions/ and notebooks/ match source/.")
    else:
        for name in names:
            print(f"{name}: {'built' if weeks.build(course, name) else 'up to date'}", flush=True)
        weeks.write_syllabus(course)


def release(week: str, zip: Path | None, solutions: bool) -> None:
    from . import exchange
    from .release import handouts

    course = _course(week)
    if solutions and not zip:
        raise Problem("Model solutions go out as a file. Add --zip FILE.")
    if zip:
        (handouts.write_solutions if solutions else handouts.write_handout)(course, week, zip)
        print(f"Wrote {zip}.")
    else:
        released = exchange.run(exchange.Release, course, week, force=True)
        print(f"Released {week} to {_near(Path(released.dest_path))}.")


def collect(week: str, path: Path | None, roster: Path | None) -> None:
    from . import exchange
    from .collect.download import collect_download, enrol_class
    from .lms.roster import read_roster

    course, people = _course(week), read_roster(roster) if roster else None
    if path:
        done = collect_download(course, week, path, people)
    else:
        done = exchange.run(exchange.Collect, course, week).collected
        if people:
            enrol_class(course, people)
    print(
        f"{week}: {len(done.new)} new, {len(done.replaced)} resubmitted, {len(done.unchanged)} unchanged, "
        f"{_count(len(done.unmatched), 'file')} unmatched."
    )
    for line in [*done.notes, *(f"Unmatched: {name}: {why}." for name, why in done.unmatched.items())]:
        print(f"  {line}")
    if done.unmatched and path:
        print(
            f"Unmatched files are kept in unmatched/{week}. To give one an owner, move it to submitted/STUDENT/{week}."
        )


def grade(week: str, as_json: bool, **options: Any) -> None:
    from . import engine
    from .records.log import from_to

    summary = engine.grade(_course(week), week, **options)
    results, out = summary.results.values(), sys.stderr if as_json else sys.stdout
    statuses = Counter(item.status.replace("_", " ") for result in results for item in result.items)
    print(f"{week}: graded {summary.graded}, {len(results) - summary.graded} unchanged.", file=out)
    print("  Answers: " + ", ".join(f"{count} {status}" for status, count in statuses.most_common()) + ".", file=out)
    for change in summary.changes[:LISTED]:
        print(f"  Changed: {change.student}, {change.exercise}: {from_to(change.old, change.new)}", file=out)
    if len(summary.changes) > LISTED:
        print(f"  `losslab log {week}` lists all {len(summary.changes)} changes.", file=out)
    for result in results:
        for line in [*result.notes, *([f"Held: {result.held}."] if result.held else [])]:
            print(f"  {result.student}: {line}", file=out)
    if not all(result.isolated for result in results):
        print("  Students' code ran without isolation, and each result records that.", file=out)
    if as_json:
        records = [{"student": r.student, **{key: getattr(i, key) for key in RECORD}} for r in results for i in r.items]
        print(json.dumps(records))


def mark(
    week: str,
    markers: list[str],
    read: list[Path] | None,
    student: str | None,
    item: str | None,
    score: float | None,
    reason: str | None,
) -> None:
    from .marking import override, sheets

    course = _course(week)
    if any(value is not None for value in (student, item, score, reason)):
        if student is None or score is None or not (reason or "").strip():
            raise Problem("To set a score, give --student, --score and --reason together.")
        override.override(course, week, student, item, score, reason or "")
        print(f"{student}: {item or week} is now {score:g}.")
    elif read:
        count, refused = sheets.read_sheets(course, week, read)
        print(f"Recorded {_count(count, 'mark')}.")
        if refused:
            raise Problem("\n".join(refused))
    else:
        written = sheets.write_sheets(course, week, [name for names in markers for name in names.split(",") if name])
        for path, count in written.items():
            print(f"Wrote {_near(path)}, with {_count(count, 'answer')}.")
        next_step = f"Fill in the scores, then run `losslab mark {week} --read FILE...`."
        print(next_step if written else "Nothing awaits a mark.")


def feedback(week: str, student: str | None, release: bool) -> None:
    from . import exchange
    from .feedback.write import write_feedback

    course = _course(week)
    written = write_feedback(course, week, student)
    print(f"Wrote {_count(len(written.pages), 'page')}, such as {_near(written.pages[0])}.")
    for path in written.zips:
        print(f"Wrote {_near(path)}, to upload.")
    if release and any(page.with_name("submission_secret.txt").exists() for page in written.pages):
        sent = exchange.run(exchange.ReleaseFeedback, course, week, student)
        print(f"Released {sent.released} through the exchange.")
    for state, count in Counter(standing.state for standing in written.waiting).items():
        print(f"  {count} without a total: {state.replace('_', ' ')}. See `losslab status`.")


def report(week: str) -> None:
    from .report.write import write_report

    print(f"Wrote {_near(write_report(_course(week), week))}.")


def export(week: str | None, to: str, roster: Path | None, output: Path) -> None:
    from .export import grades

    notes = grades.export(_course(week), week, to, roster, output)
    print("\n  ".join([f"Wrote {output}.", *notes]))


def status() -> None:
    from .report import status

    print("\n".join(status.status(_course())))


def site(folder: Path) -> None:
    from .site.publish import publish

    course = _course()
    shown = publish(course, folder)
    print(f"Wrote {folder / 'index.html'}, with {', '.join(shown) or 'no week yet'}.")
    if not course.syllabus.start:
        print("The term has no start date, so no week was kept back. Later handouts hold earlier weeks' answers.")


def log(week: str | None) -> None:
    from .records.log import history

    print("\n".join(history(_course(week), week)) or "No grade has been changed since it was first given.")
