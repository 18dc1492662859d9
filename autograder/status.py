"""The term at a glance, and the next thing to do."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date

from . import dates, files
from .course.folder import Course
from .ledger.ledger import Ledger
from .ledger.week import WeekLedger
from .records.facts import CanvasTerms
from .records.standing import Standing, State
from .upgrade.offer import news

COLUMNS = {
    State.GRADED: "graded",
    State.UNGRADED: "to grade",
    State.TO_MARK: "to mark",
    State.HELD: "held",
    State.LATE_UNKNOWN: "late?",
    State.MISSING: "missing",
}


@dataclass
class Progress:
    """How far one week has come."""

    name: str
    handed_in: int = 0
    states: Counter[State] = field(default_factory=Counter)
    someone: dict[State, str] = field(default_factory=dict)  # a student in each state
    troubles: list[str] = field(default_factory=list)
    lacks_feedback: bool = False
    is_from_canvas: bool = False  # its work came through Canvas's API

    def add(self, week: WeekLedger, standing: Standing) -> None:
        student = standing.student
        if student in week.submissions:
            self.handed_in += 1
        self.states[standing.state] += 1
        self.someone[standing.state] = student
        if standing.state in (State.HELD, State.LATE_UNKNOWN):
            self.troubles.append(f"{self.name}, {student}: {standing.why}.")
        gets_a_page = standing.is_current and standing.state is not State.WITHDRAWN
        if gets_a_page and not self.lacks_feedback:
            self.lacks_feedback = not week.course.path("feedback", self.name, student).exists()


def status(ledger: Ledger) -> Iterator[str]:
    course = ledger.course
    with_work = [name for name in ledger.weeks_with_work() if name in course.weeks]
    weeks = {name: _progress(ledger, name) for name in with_work}
    yield from _table(course, weeks)
    for name in course.weeks:
        if name in weeks:
            yield from weeks[name].troubles
        for file in files.listing(course.unmatched(name)):
            yield f"{name}: unmatched/{name}/{file} is nobody's."
    yield from ledger.notes_on_dropped_weeks()
    yield from news(course)
    yield f"Next: {_next_step(course, weeks)}"


def _progress(ledger: Ledger, name: str) -> Progress:
    progress = Progress(name)
    for batch in ledger.batches(name):
        week = ledger.read(name, batch)
        progress.is_from_canvas = week.facts.last(CanvasTerms) is not None
        for student in batch:
            progress.add(week, week.standings[student])
    return progress


def _table(course: Course, weeks: dict[str, Progress]) -> Iterator[str]:
    width = max(map(len, ["week", *course.weeks]))
    titles = "".join(f"{title:>10}" for title in COLUMNS.values())
    yield f"{'week':{width}}  {'due':16}  handed in{titles}"
    for name in course.weeks:
        due = course.syllabus.due(name) if course.has_syllabus else None
        when = dates.to_the_minute(due) if due else "-"
        yield f"{name:{width}}  {when:16}  {_counts(weeks.get(name))}"


def _counts(week: Progress | None) -> str:
    if week is None:
        return f"{'-':>9}"
    cells = [f"{week.states[state] or '-':>10}" for state in COLUMNS]
    return f"{week.handed_in or '-':>9}{''.join(cells)}"


def _next_step(course: Course, weeks: dict[str, Progress]) -> str:
    for week in weeks.values():
        if step := next(_steps_left(week), None):
            return step
    last_with_work = max(map(course.weeks.index, weeks), default=-1)
    to_come = course.weeks[last_with_work + 1 :]
    if not to_come:
        return "losslab export -o FILE, for the term's totals"
    name = to_come[0]
    opens = course.syllabus.release(name) if course.has_syllabus else None
    when = f"on {opens}, " if opens and opens > date.today() else ""
    return (
        f"{when}losslab release {name} if it is not out yet; when it is due, losslab collect {name}"
    )


def _steps_left(week: Progress) -> Iterator[str]:
    """The most pressing first."""
    name, someone = week.name, week.someone
    if State.UNGRADED in someone:
        yield f"losslab grade {name}"
    if State.TO_MARK in someone:
        yield f"losslab mark {name}, or mark it in Formgrader"
    if State.HELD in someone:
        command = f"losslab mark {name} --student {someone[State.HELD]} --score N --reason TEXT"
        yield f"put right what is held and grade again, or `{command}`"
    if State.LATE_UNKNOWN in someone:
        yield f"say when {someone[State.LATE_UNKNOWN]} handed in {name}"
    if week.lacks_feedback and week.is_from_canvas:
        yield f"losslab send {name}"
    if week.lacks_feedback:
        yield f"losslab feedback {name}, then losslab export {name} -o FILE"
