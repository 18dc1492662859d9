"""The TA's commands that bring work in, send it back, and show where the term stands."""

from pathlib import Path
from typing import Any

from ..problem import Problem
from ..words import counted
from .canvas import collect_from_canvas, is_from_canvas
from .shared import its_ledger, near, with_notes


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


def restore(week: str, student: str) -> None:
    from ..collect import restore

    with its_ledger(week) as ledger:
        restored = restore.restore(ledger, week, student)
    print(f"{', '.join(restored)}: the newest work that came in time now counts.")
    print(f"Run `losslab grade {week}`.")


def enrol(roster: Path) -> None:
    from ..collect.owners import link
    from ..lms.roster import read_roster

    with its_ledger() as ledger:
        before = len(ledger.register.students)
        enrolled = link(ledger, read_roster(roster))
        new = len(ledger.register.students) - before
    known = len(enrolled.students) - new
    print(with_notes(f"{counted(new, 'new student')}, and {known} already known.", enrolled.notes))


def feedback(week: str, student: str | None, release: bool) -> None:
    from ..course.submitted import TIMESTAMP_FILE
    from ..feedback.write import write_feedback

    with its_ledger(week) as ledger:
        written = write_feedback(ledger, week, student)
    headline = f"Wrote {counted(len(written.pages), 'page')}, such as {near(written.pages[0])}."
    waiting = []
    for state, count in written.withheld.items():
        waiting.append(f"{count} without a total: {state.replace('_', ' ')}. See `losslab status`.")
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
