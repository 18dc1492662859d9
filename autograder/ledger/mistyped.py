"""Refuse a mistyped id or item in the syllabus, which would silently cost somebody points."""

from typing import TYPE_CHECKING

from ..course.outline import item_named
from ..course.syllabus import SYLLABUS_FILE
from ..problem import Problem

if TYPE_CHECKING:
    from .week import WeekLedger


def refuse_mistyped(week: "WeekLedger") -> None:
    """Until a week has work, the class may not be known yet."""
    if not (week.course.has_syllabus and week.submissions):
        return
    syllabus, register = week.course.syllabus, week.ledger.register
    entry = syllabus.entry(week.name)
    for where, students in ((week.name, entry.students_named), ("withdrawn", syllabus.withdrawn)):
        for student in students:
            if student not in register.students:
                raise Problem(f"{SYLLABUS_FILE}, {where}: {register.why_unknown(student)}")
    if not (week.outline and week.outline.bundle == week.bundle):
        return  # the items are not known until the week is graded again
    for name in entry.void:
        try:
            item_named(week.record.items, name)
        except Problem as problem:
            raise Problem(f"{SYLLABUS_FILE}, {week.name}, void: {problem}") from None
