"""The rows of Formgrader's lists, as the ledger has them now."""

import contextlib
from collections.abc import Iterator
from datetime import datetime
from statistics import fmean
from typing import Any

from ... import dates
from ...adapter.formgrader import Request
from ...adapter.structure import in_utc
from ...course.folder import Course
from ...ledger.ledger import Ledger, open_ledger
from ...ledger.week import WeekLedger
from ...lms.person import Person
from ...records.standing import Standing, State
from ...rounding import points_text

Row = dict[str, Any]
# Any other state is shown by its own name.
STATE_LABELS = {
    State.UNGRADED: "needs autograding",
    State.TO_MARK: "needs manual grading",
    State.LATE_UNKNOWN: "needs its time",
}
SCORES = ("score", "code_score", "written_score", "task_score")
NO_SCORES = dict.fromkeys([*SCORES, *(f"max_{score}" for score in SCORES)], 0)


@contextlib.contextmanager
def its_ledger(request: Request, week: str | None = None) -> Iterator[Ledger]:
    course = Course(request.root)
    if week is not None:
        course.require(week)
    with open_ledger(course, request.who) as ledger:
        yield ledger


def _times(key: str, moment: datetime | None, course: Course) -> Row:
    """One to sort by, and one to show on the course's clock."""
    utc = in_utc(moment)
    if not (moment and utc):
        return {key: None, f"display_{key}": None}
    local = dates.on_clock(moment, course.syllabus.time_zone)
    shown = f"{dates.to_the_minute(local)} {local.tzname()}"
    return {key: dates.to_record(utc), f"display_{key}": shown}


def weeks(request: Request) -> list[Row]:
    with its_ledger(request) as ledger:
        return [_week(request, ledger, name) for name in ledger.course.syllabus.weeks]


def week(request: Request, name: str) -> Row:
    with its_ledger(request, name) as ledger:
        return _week(request, ledger, name)


def _week(request: Request, ledger: Ledger, name: str) -> Row:
    course, syllabus = ledger.course, ledger.course.syllabus
    due, handout = syllabus.due(name), course.path("release", name)
    with_work = course.students(name)
    earned, out_of = [], syllabus.entry(name).total
    if with_work:
        week = ledger.catch_up(name)
        earned = [standing.earned for standing in week.standings.values() if standing.is_current]
        out_of = week.record.out_of
    return {
        "name": name,
        **_times("duedate", due, course),
        "duedate_notimezone": dates.to_record(due.replace(tzinfo=None)) if due else None,
        "duedate_timezone": str(syllabus.time_zone or ""),
        "releaseable": request.released is not None,
        "status": "released" if name in (request.released or ()) else "draft",
        "source_path": f"source/{name}",  # nbgrader's source directory is generated
        "release_path": handout.relative_to(course.root).as_posix() if handout.is_dir() else None,
        "num_submissions": len(with_work),
        "average_score": fmean(earned) if earned else 0,
        "max_score": out_of,
    }


def submissions(request: Request, name: str) -> list[Row]:
    with its_ledger(request, name) as ledger:
        week = _with_causes(ledger, name)
        return [_submission(week, found) for found in week.standings.values() if found.has_work]


def submission(request: Request, name: str, student: str) -> Row:
    with its_ledger(request, name) as ledger:
        week = _with_causes(ledger, name, [student])
        return _submission(week, week.standing_of(student))


def _with_causes(ledger: Ledger, name: str, students: list[str] | None = None) -> WeekLedger:
    """Results come without their messages, which say why work is held."""
    with ledger.week(name, students) as week:
        held = [standing for standing in week.standings.values() if standing.state is State.HELD]
        week.read_details([standing.author for standing in held])
        return week


def _submission(week: WeekLedger, standing: Standing) -> Row:
    person = week.ledger.register.students.get(standing.student, Person())
    return {
        "name": week.name,
        "student": standing.student,
        "first_name": person.first or None,
        "last_name": person.last or None,
        **_times("timestamp", standing.lateness.handed_in, week.course),
        "submitted": bool(standing.submission),
        "autograded": standing.is_current,
        "needs_manual_grade": any(score.exact is None for score in standing.current_scores),
        "score": standing.earned if standing.is_current else 0,
        "max_score": week.record.out_of,
        "state": STATE_LABELS.get(standing.state, standing.state.replace("_", " ")),
        "has_total": standing.total is not None,
        "note": _note(standing),
    }


def _note(standing: Standing) -> str:
    """What the state and the score leave unsaid."""
    if standing.state in (State.HELD, State.LATE_UNKNOWN):
        return standing.why
    if standing.total is not None and standing.total != standing.earned:
        return f"the total is {points_text(standing.total)}"
    return f"with {', '.join(standing.partners)}" if standing.partners else ""


def notebooks(request: Request, name: str) -> list[Row]:
    with its_ledger(request, name) as ledger:
        ledger.catch_up_on_the_class(name)
    return request.nbgraders_answer(name)


def notebooks_to_mark(request: Request, name: str, notebook: str) -> list[Row]:
    with its_ledger(request, name) as ledger:
        week = ledger.catch_up(name)
        return _checked(request, week, request.nbgraders_answer(name, notebook))


def students_notebooks(request: Request, student: str, name: str) -> list[Row]:
    with its_ledger(request, name) as ledger:
        week = ledger.catch_up(name, [student])
        author = week.standing_of(student).author
        return _checked(request, week, request.nbgraders_answer(author, name))


def _checked(request: Request, week: WeekLedger, rows: list[Row]) -> list[Row]:
    """nbgrader's rows of graded notebooks, which do not know of newer work."""
    failing = request.with_failed_tests(week.name)
    for row in rows:
        row["failed_tests"] = row["id"] in failing
        if not week.standing_of(row["student"]).is_current:
            row["state"] = STATE_LABELS[State.UNGRADED]
    return rows


def students(request: Request) -> list[Row]:
    with its_ledger(request) as ledger:
        for name in ledger.weeks_with_work():
            ledger.catch_up_on_the_class(name)
    return request.nbgraders_answer()


def students_weeks(request: Request, student: str) -> list[Row]:
    rows = []
    with its_ledger(request) as ledger:
        for name in ledger.course.weeks:
            week = ledger.catch_up(name, [student])
            standing = week.standing_of(student)
            by_kind = request.scores(name, standing.author) if standing.is_current else NO_SCORES
            rows.append(by_kind | _submission(week, standing))
    return rows
