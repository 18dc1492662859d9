"""The syllabus as a page for students."""

from ..course.syllabus import Late, Syllabus
from ..rounding import points_text
from .cells import worth

SYLLABUS_PAGE = "notebooks/syllabus.md"


def syllabus_page(syllabus: Syllabus) -> str:
    total = sum(entry.total for entry in syllabus.weeks.values())
    lines = ["# Syllabus", "", f"*{syllabus.title}* is worth {worth(total)}.", ""]
    lines += ["| Notebook | Points | Of which | Due |", "|---|---|---|---|"]
    for name, entry in syllabus.weeks.items():
        parts = ", ".join(f"{part} {points:g}" for part, points in entry.points.items())
        due = syllabus.due(name)
        when = f"{due:%Y-%m-%d %H:%M}" if due else "no date"
        lines.append(f"| {entry.title} | {entry.total:g} | {parts} | {when} |")
    if syllabus.time_zone:
        lines += ["", f"Times are those of {syllabus.time_zone}."]
    lines += ["", "## Grades", "", "| Grade | From (%) | From (points) |", "|---|---|---|"]
    for grade, lowest in sorted(syllabus.grades.items(), key=lambda pair: -pair[1]):
        lines.append(f"| {grade} | {lowest:g} | {points_text(lowest * total / 100)} |")
    return "\n".join([*lines, "", "## Late work", "", late_policy(syllabus.late), ""])


def late_policy(late: Late) -> str:
    rules = []
    if late.grace_hours:
        rules.append(f"Work that is at most {late.grace_hours:g} h late counts as on time.")
    if late.share_per_day:
        percent = 100 * late.share_per_day
        rules.append(f"Late work loses {percent:g}% of its score for each day or part of a day.")
    if late.cutoff_days is not None:
        rules.append(f"Work that is more than {late.cutoff_days:g} days late earns nothing.")
    return " ".join(rules) or "There is no penalty."
