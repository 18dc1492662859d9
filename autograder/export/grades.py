"""Choose the weeks and the format, and write the file."""

from pathlib import Path

from .. import files
from ..course.folder import Course
from ..lms.roster import read_roster
from ..problem import Problem
from ..records import tables
from ..records.people import Register
from ..records.standing import standings
from .own import term_sheet, week_sheet
from .theirs import fill_sheet

SHEETS = {"moodle": "Moodle's grading worksheet", "canvas": "Canvas's gradebook CSV"}


def export(course: Course, week: str | None, to: str, roster_path: Path | None, output: Path) -> list[str]:
    """Returns notes: each total that was left blank, and why."""
    roster = read_roster(roster_path) if roster_path else None
    if to in SHEETS and (roster is None or roster.system != to):
        raise Problem(f"--to {to} fills in {SHEETS[to]}. Download it and give it as --roster.")
    if to == "moodle" and not week:
        raise Problem("A Moodle worksheet is for one assignment. Name the week.")
    if output.is_dir() or output.suffix.lower() in (".db", ".ipynb", ".py", ".toml", ".zip"):
        raise Problem(f"{output} is no place for grades. Name a .csv file.")
    if week:
        course.require(week)
    names = [name for name in ([week] if week else course.weeks) if course.students(name)]
    if not names:
        raise Problem(f"Nobody has handed in {week or 'anything'} yet, so there is nothing to export.")
    with tables.connect(course) as db:
        register = Register(db)
        if roster and to == "csv":  # so that those who handed in nothing get a row; this is not committed
            register.enrol_all(roster.people)
        weeks = [standings(course, db, name) for name in names]
        notes = [f"{s.student}: {w.week} has no total: {s.why}." for w in weeks for s in w.waiting]
        if roster and to in SHEETS:
            notes += fill_sheet(roster, register, weeks)
            data = roster.sheet.to_bytes()
        elif week:
            data = week_sheet(weeks[0])
        else:
            data = term_sheet(weeks, course.syllabus.grades if course.declared else {})
    for standing in weeks:
        if missing := [s.student for s in standing.students.values() if s.state == "missing"]:
            notes.append(f"No {standing.week} came from: {', '.join(missing)}.")
    files.write(output, data)
    return notes
