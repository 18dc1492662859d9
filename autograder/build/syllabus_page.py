"""The syllabus as a page for students."""

from .. import dates, files
from ..course.folder import Course
from ..course.syllabus import Syllabus
from ..rounding import points_text, worth

SYLLABUS_PAGE = "notebooks/syllabus.md"


def syllabus_page(syllabus: Syllabus) -> str:
    total = sum(entry.total for entry in syllabus.weeks.values())
    lines = ["# Syllabus", "", f"*{syllabus.title}* is worth {worth(total)}.", ""]
    lines += _table_of_weeks(syllabus)
    if syllabus.time_zone:
        lines += ["", f"Times are those of {syllabus.time_zone}."]
    lines += ["", "## Grades", "", "| Grade | From (%) | From (points) |", "|---|---|---|"]
    for grade, lowest in sorted(syllabus.grades.items(), key=lambda pair: -pair[1]):
        lines.append(f"| {grade} | {lowest:g} | {points_text(lowest * total / 100)} |")
    return "\n".join([*lines, "", "## Late work", "", syllabus.late.in_words(), ""])


def _table_of_weeks(syllabus: Syllabus) -> list[str]:
    """It has columns for dates only if some week has one."""
    columns = ["Notebook", "Points", "Of which"]
    if any(syllabus.release(name) or syllabus.due(name) for name in syllabus.weeks):
        columns += ["Opens", "Due"]
    rows = [columns, ["---"] * len(columns)]
    for name, entry in syllabus.weeks.items():
        parts = ", ".join(f"{part} {points:g}" for part, points in entry.points.items())
        opens, due = syllabus.release(name), syllabus.due(name)
        when = [str(opens or "open now"), dates.to_the_minute(due) if due else ""]
        rows.append([entry.title.replace("|", r"\|"), f"{entry.total:g}", parts, *when])
    return [f"| {' | '.join(row[: len(columns)])} |" for row in rows]


def write_syllabus(course: Course) -> None:
    """Whatever may follow a change of dates calls this, so that the page keeps up."""
    if course.has_syllabus and not is_syllabus_current(course):
        files.write(course.root / SYLLABUS_PAGE, syllabus_page(course.syllabus))


def is_syllabus_current(course: Course) -> bool:
    page = course.root / SYLLABUS_PAGE
    return page.exists() and page.read_text(encoding="utf-8") == syllabus_page(course.syllabus)
