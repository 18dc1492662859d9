"""Where each student stands in a week. Feedback, the report, exports and status all take their totals from here."""

import functools
import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection, func, select

from ..course.folder import Course
from ..course.receipt import Receipt, read_receipt
from ..course.syllabus import FILE, Syllabus
from ..grade.assignment import prepare
from ..grade.model import Master, Result
from ..problem import Problem
from . import tables as t
from .people import Register
from .results import marked_results


@dataclass
class Standing:
    """`state` is graded, to_mark, held, ungraded, late_unknown, excused, missing or not_due."""

    student: str
    name: str
    state: str
    why: str = ""  # what keeps it from having a total
    result: Result | None = None
    receipt: Receipt | None = None
    days_late: int = 0
    penalty: float = 0.0

    @property
    def earned(self) -> float:
        return sum(item.score or 0 for item in self.result.items) if self.result else 0.0

    @property
    def total(self) -> float | None:
        return round(self.earned - self.penalty, 2) if self.state == "graded" else None

    @property
    def needs_a_person(self) -> bool:
        return self.state in ("to_mark", "held", "ungraded", "late_unknown")


@dataclass
class WeekStanding:
    week: str
    masters: list[Master]
    students: dict[str, Standing]

    @functools.cached_property
    def points(self) -> float:
        return round(sum(float(c.role["points"]) for master in self.masters for c in master.cells if c.is_graded), 6)

    @property
    def waiting(self) -> list[Standing]:
        return [standing for standing in self.students.values() if standing.needs_a_person]


def lateness(syllabus: Syllabus, due: datetime, handed_in: datetime) -> tuple[int, float]:
    """Days late, and the share of the score that this costs.

    Days and grace are counted on the course's wall clock, so a change of the clocks moves no deadline.
    """
    behind = syllabus.local(handed_in).replace(tzinfo=None, microsecond=0) - due.replace(tzinfo=None)
    if behind <= timedelta(hours=syllabus.late.grace_hours):
        return 0, 0.0
    days, cutoff = behind / timedelta(days=1), syllabus.late.cutoff_days
    share = 1.0 if cutoff is not None and days > cutoff else min(1.0, math.ceil(days) * syllabus.late.share_per_day)
    return math.ceil(days), share


def standings(course: Course, db: Connection, week: str) -> WeekStanding:
    prepared, register = prepare(course, week), Register(db)
    results, handed_in = marked_results(db, week), set(course.students(week))
    everyone = sorted({*register.students, *handed_in})
    found = {}
    for student in everyone:
        found[student] = standing = Standing(student, register.name(student), "missing", "nothing was handed in")
        result = results.get(student)
        if student in handed_in:
            standing.receipt = read_receipt(course.path("submitted", week, student))
            if result and not prepared.is_current(course, result):
                result = None
            standing.state, standing.why = "ungraded", f"it is new or has changed; run `losslab grade {week}`"
        if result:
            standing.result, unmarked = result, [item.exercise for item in result.items if item.score is None]
            standing.state = "held" if result.held else "to_mark" if unmarked else "graded"
            standing.why = result.held or (f"{', '.join(unmarked)} awaits a mark" if unmarked else "")
    if course.declared:
        _apply_syllabus(course.syllabus, week, found)
    else:
        _apply_stock_penalties(db, week, found)
    return WeekStanding(week, prepared.assignment.masters, found)


def _apply_syllabus(syllabus: Syllabus, week: str, found: dict[str, Standing]) -> None:
    entry = syllabus.entry(week)
    # A mistyped id would silently cost someone their extension.
    if found and (unknown := sorted({*entry.extensions, *entry.handed_in, *entry.excused} - found.keys())):
        raise Problem(
            f"{FILE}: {week} names {unknown[0]!r}, and no student has that id. Ids are the names of the "
            "folders in submitted/."
        )
    lateness_costs = syllabus.late.share_per_day or syllabus.late.cutoff_days is not None
    for student, standing in found.items():
        due, receipt = syllabus.due(week, student), standing.receipt or Receipt()
        time = entry.handed_in.get(student) or (datetime.fromisoformat(receipt.time) if receipt.time else None)
        if student in entry.excused:
            standing.state, standing.why = "excused", "excused"
        elif standing.state == "missing" and due and due > datetime.now(UTC):
            standing.state, standing.why = "not_due", "not due yet"
        elif due and time:
            standing.days_late, share = lateness(syllabus, due, time)
            standing.penalty = round(standing.earned * share, 6)
        elif due and standing.state == "graded" and lateness_costs and (receipt.late or receipt.system == "moodle"):
            standing.state = "late_unknown"
            standing.why = "its time is not known; collect again with Moodle's worksheet as --roster"
            if receipt.late:
                setting = f'handed_in = {{ "{student}" = DATE AND TIME }}'
                standing.why = f"it is marked late, with no time; add {setting} to {week} in {FILE}"


def _apply_stock_penalties(db: Connection, week: str, found: dict[str, Standing]) -> None:
    query = (
        select(t.submission.c.student_id, func.sum(t.submitted_notebook.c.late_submission_penalty))
        .join_from(t.submission, t.submitted_notebook)
        .join(t.assignment)
        .where(t.assignment.c.name == week)
        .group_by(t.submission.c.student_id)
    )
    for student, penalty in db.execute(query):
        found[student].penalty = penalty or 0.0
