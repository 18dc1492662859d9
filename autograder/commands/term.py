"""The TA's commands: collect, grade, mark and send back."""

import json
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..problem import Problem
from ..rounding import points_text
from ..sandbox.backends import NONE
from ..words import counted
from .canvas import collect_from_canvas, is_from_canvas
from .shared import its_ledger, near, with_notes

if TYPE_CHECKING:
    from ..engine import Summary
    from ..later_hints import Found
    from ..records.standing import Score

CHANGES_LISTED = 40


def collect(
    week: str, path: Path | None, roster: Path | None, source: str | None, **canvas: Any
) -> None:
    from ..collect import owners
    from ..collect.deliver import Delivery
    from ..collect.download import collect_download
    from ..lms.roster import read_roster
    from ..records.facts import Source

    if source and not path:
        raise Problem("--from gives the format of a folder or zip. Name one.")
    with its_ledger(week) as ledger:
        people = read_roster(roster) if roster else None
        if is_from_canvas(ledger, bool(path or roster), **canvas):
            done = collect_from_canvas(ledger, week, **canvas)
        elif path:
            done = collect_download(ledger, week, path, people, Source(source) if source else None)
        else:
            from ..nbgrader_setup import exchange

            notes = owners.enrol(ledger, people).notes if people else []
            done = exchange.run(exchange.Collect, ledger.course, week).collected
            done.notes += notes
    counts = [f"{done.count(delivery)} {delivery.name.lower()}" for delivery in Delivery]
    counts.append(f"{counted(len(done.unmatched), 'file')} unmatched")
    print(with_notes(f"{week}: {', '.join(counts)}.", done.all_notes))
    if done.unmatched:
        print(
            f"Unmatched files are kept in unmatched/{week}. "
            f"To give one an owner, move it to submitted/STUDENT/{week}."
        )


def enrol(roster: Path) -> None:
    from ..collect.owners import link
    from ..lms.roster import read_roster

    with its_ledger() as ledger:
        before = len(ledger.register.students)
        enrolled = link(ledger, read_roster(roster))
        new = len(ledger.register.students) - before
    known = len(enrolled.students) - new
    print(with_notes(f"{counted(new, 'new student')}, and {known} already known.", enrolled.notes))


def grade(week: str, as_json: bool, **options: Any) -> None:
    from .. import engine
    from ..later_hints import later_hints

    chosen = engine.Options(**options)
    with its_ledger(week) as ledger:
        summary = engine.grade(ledger, week, chosen)
        hints = later_hints(ledger.course, week, summary.standings, chosen) if as_json else {}
    headline = f"{week}: graded {summary.graded}, {summary.unchanged} unchanged."
    said = with_notes(headline, _grading_notes(week, summary))
    print(said, file=sys.stderr if as_json else sys.stdout)
    if as_json:
        scores = [(s.student, score) for s in summary.standings for score in s.scores]
        print(
            json.dumps(
                [_record(student, score, hints.get(student, {})) for student, score in scores]
            )
        )


def _grading_notes(week: str, summary: "Summary") -> Iterator[str]:
    scores = [score for standing in summary.standings for score in standing.scores]
    statuses = Counter(score.status.replace("_", " ") for score in scores).most_common()
    yield f"Answers: {', '.join(f'{count} {status}' for status, count in statuses)}."
    labels = {score.item.cell: score.item.label for score in scores}
    changes = [change for change in summary.changes if change.old != change.new]
    for change in changes[:CHANGES_LISTED]:
        yield f"Changed: {change.student}, {labels.get(change.cell, change.cell)}: {change.from_to}"
    if len(changes) > CHANGES_LISTED:
        yield f"`losslab log {week}` lists all {len(changes)} changes."
    results = {s.student: s.result for s in summary.standings if s.result}
    for standing in summary.standings:
        yield from (f"{standing.student}: {note}" for note in results[standing.student].notes)
        if standing.lateness.unknown and not standing.override:
            yield f"{standing.student}: Its time is needed: {standing.lateness.unknown}."
    yield from _held(summary)
    for name, why in summary.passed_over.items():
        yield f"Isolation by `{name}` was passed over: {why}."
    if summary.passed_over:
        yield f"Students' code was isolated by `{'` and `'.join(sorted(summary.back_ends))}`."
    if any(result.isolation == NONE for result in results.values()):
        yield "Students' code ran without isolation, and each result records that."


def _held(summary: "Summary") -> Iterator[str]:
    """Each cause once, since one outdated test holds the whole class."""
    from ..records.standing import State

    held = defaultdict(list)
    for standing in summary.standings:
        if standing.state is State.HELD:
            held[standing.why].append(standing.student)
    for why, students in held.items():
        who = (
            ", ".join(students) if len(students) <= CHANGES_LISTED else f"{len(students)} students"
        )
        yield f"{who}: Held: {why}."


def _record(student: str, score: "Score", found: "Found") -> dict[str, Any]:
    hints = found.get(score.item.name)
    return {
        "student": student,
        "exercise": score.item.label,
        "score": None if score.exact is None else round(score.exact, 6),
        "max_score": score.points,
        "status": score.status,
        "mistake": score.result.mistake,
        "message": score.result.message,
        "line": hints.line if hints else None,
        "marked": score.by_person is not None,
    }


def mark(week: str, markers: list[str], read: list[Path] | None, **ruling: Any) -> None:
    if any(value is not None for value in ruling.values()):
        _overrule(week, **ruling)
    elif read:
        _read_marks(week, read)
    else:
        _write_for_markers(week, [name for names in markers for name in names.split(",") if name])


def _overrule(week: str, clear: bool | None, **given: Any) -> None:
    from ..marking.override import Ruling, find_score, overrule

    ruling = Ruling(**given)
    has_one_score = (ruling.score is None) == bool(clear)
    if ruling.student is None or not has_one_score or not (ruling.reason or "").strip():
        raise Problem("Give --student and --reason together, with either --score or --clear.")
    with its_ledger(week) as ledger:
        standing = overrule(ledger, week, ruling)
    if ruling.item:
        shown = standing.shown.get(find_score(standing, ruling.item).item.key)
        now = "unmarked" if shown is None else points_text(shown)
        print(f"{ruling.student}: {ruling.item} is now {now}.")
    if standing.total is None:
        print(f"{ruling.student}: {week} has no total: {standing.why}.")
    elif standing.override and ruling.item:
        print(f"{ruling.student}: {week} stays at {points_text(standing.total)}, as set by hand.")
    else:
        print(f"{ruling.student}: {week} is now {points_text(standing.total)}.")


def _read_marks(week: str, paths: list[Path]) -> None:
    from ..marking.read import read_marks

    with its_ledger(week) as ledger:
        reading = read_marks(ledger, week, paths)
    print(with_notes(f"Recorded {counted(reading.recorded, 'mark')}.", reading.notes))
    if reading.refused:
        raise Problem("\n".join(reading.refused))


def _write_for_markers(week: str, markers: list[str]) -> None:
    from ..marking.write import write_for_markers

    with its_ledger(week) as ledger:
        written = write_for_markers(ledger, week, markers)
    for page, count in written.items():
        print(f"Wrote {near(page)} and {page.stem}.csv, with {counted(count, 'answer')}.")
    next_step = (
        "Mark on the page and press Save, or fill in the sheet. "
        f"Then run `losslab mark {week} --read FILE...`."
    )
    print(next_step if written else "Nothing awaits a mark.")


def feedback(week: str, student: str | None, release: bool) -> None:
    from ..course.submitted import TIMESTAMP_FILE
    from ..feedback.write import write_feedback

    with its_ledger(week) as ledger:
        written = write_feedback(ledger, week, student)
    headline = f"Wrote {counted(len(written.pages), 'page')}, such as {near(written.pages[0])}."
    states = Counter(standing.state.replace("_", " ") for standing in written.withheld)
    waiting = [
        f"{n} without a total: {state}. See `losslab status`." for state, n in states.items()
    ]
    print(with_notes(headline, written.notes + waiting))
    for path in written.zips:
        print(f"Wrote {near(path)}, to upload.")
    if release and any(page.with_name(TIMESTAMP_FILE).exists() for page in written.pages):
        from ..nbgrader_setup import exchange

        sent = exchange.run(exchange.ReleaseFeedback, ledger.course, week, student)
        print(with_notes(f"Released {sent.released} through the exchange.", sent.notes))


def report(week: str) -> None:
    from ..report.write import write_report

    with its_ledger(week) as ledger:
        print(f"Wrote {near(write_report(ledger, week))}.")


def export(week: str | None, to: str, roster: Path | None, output: Path, **options: Any) -> None:
    from ..export import grades
    from ..lms.roster import read_roster

    with its_ledger(week) as ledger:
        people = read_roster(roster) if roster else None
        notes = grades.export(ledger, grades.Request(week, to, people, output, **options))
    print(with_notes(f"Wrote {output}.", notes))


def status() -> None:
    from ..build.syllabus_page import write_syllabus
    from ..status import status

    with its_ledger() as ledger:
        write_syllabus(ledger.course)
        print("\n".join(status(ledger)))


def log(week: str | None) -> None:
    with its_ledger(week) as ledger:
        print("\n".join(ledger.history(week)) or "No grade has been given or changed yet.")
