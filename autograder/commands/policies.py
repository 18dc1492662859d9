"""The commands that put a list of extensions or groups into the syllabus."""

from pathlib import Path

from .. import dates
from ..words import counted
from .shared import its_ledger, with_notes


def extend(week: str | None, sheet: Path) -> None:
    from ..policies import read_extensions

    with its_ledger(week) as ledger:
        were_over = [name for name in ledger.course.weeks if not ledger.is_open(name)]
        granted = read_extensions(ledger, week, sheet)
    lines = []
    for name, students in granted.items():
        for student, until in students.items():
            when = f"{dates.weekday(until)} {dates.to_the_minute(until)}"
            lines.append(f"{name}: {student} until {when}")
    _written(counted(len(lines), "extension"), lines)
    with its_ledger() as ledger:
        for name in filter(ledger.is_open, were_over):
            print(f"{name} was over, so its answers may be out. It can now earn points again.")


def group(week: str, sheet: Path) -> None:
    from ..policies import read_groups

    with its_ledger(week) as ledger:
        groups = read_groups(ledger, week, sheet)
    _written(f"{counted(len(groups), 'group')} for {week}", [", ".join(each) for each in groups])


def _written(what: str, lines: list[str]) -> None:
    with its_ledger():  # which logs what is new in the syllabus
        print(with_notes(f"Wrote {what} to source/course.toml.", lines))
