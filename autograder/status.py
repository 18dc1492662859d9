"""The term at a glance, and the next thing to do."""

from collections import Counter
from collections.abc import Iterator
from datetime import date

from . import dates, files
from .course.folder import Course
from .ledger.ledger import Ledger
from .ledger.week import WeekLedger
from .records.facts import CanvasTerms
from .records.standing import State
from .upgrade.offer import news

COLUMNS = {
    State.GRADED: "graded",
    State.UNGRADED: "to grade",
    State.TO_MARK: "to mark",
    State.HELD: "held",
    State.LATE_UNKNOWN: "late?",
    State.MISSING: "missing",
}


def status(ledger: Ledger) -> Iterator[str]:
    course, names = ledger.course, ledger.course.weeks
    weeks = {name: ledger.read(name) for name in ledger.weeks_with_work() if name in names}
    width = max(map(len, ["week", *names]))
    titles = "".join(f"{title:>10}" for title in COLUMNS.values())
    yield f"{'week':{width}}  {'due':16}  handed in{titles}"
    for name in names:
        due = course.syllabus.due(name) if course.has_syllabus else None
        when = dates.to_the_minute(due) if due else "-"
        yield f"{name:{width}}  {when:16}  {_counts(weeks.get(name))}"
    for name in names:
        for standing in weeks[name].standings.values() if name in weeks else ():
            if standing.state in (State.HELD, State.LATE_UNKNOWN):
                yield f"{name}, {standing.student}: {standing.why}."
        for file in files.listing(course.unmatched(name)):
            yield f"{name}: unmatched/{name}/{file} is nobody's."
    yield from ledger.notes_on_dropped_weeks()
    yield from news(course)
    yield f"Next: {next(_steps(course, weeks))}"


def _counts(week: WeekLedger | None) -> str:
    if week is None:
        return f"{'-':>9}"
    states = Counter(standing.state for standing in week.standings.values())
    cells = [f"{states[state] or '-':>10}" for state in COLUMNS]
    return f"{len(week.submissions) or '-':>9}{''.join(cells)}"


def _steps(course: Course, weeks: dict[str, WeekLedger]) -> Iterator[str]:
    for week in weeks.values():
        yield from _steps_of(week)
    last = max(map(course.weeks.index, weeks), default=-1)
    for name in course.weeks[last + 1 :]:
        opens = course.syllabus.release(name) if course.has_syllabus else None
        when = f"on {opens}, " if opens and opens > date.today() else ""
        yield (
            f"{when}losslab release {name} if it is not out yet; "
            f"when it is due, losslab collect {name}"
        )
    yield "losslab export -o FILE, for the term's totals"


def _steps_of(week: WeekLedger) -> Iterator[str]:
    name = week.name
    someone = {standing.state: student for student, standing in week.standings.items()}
    if State.UNGRADED in someone:
        yield f"losslab grade {name}"
    if State.TO_MARK in someone:
        yield f"losslab mark {name}, or mark it in Formgrader"
    if State.HELD in someone:
        command = f"losslab mark {name} --student {someone[State.HELD]} --score N --reason TEXT"
        yield f"put the held file right and grade again, or `{command}`"
    if State.LATE_UNKNOWN in someone:
        yield f"say when {someone[State.LATE_UNKNOWN]} handed in {name}"
    graded = [student for student, standing in week.standings.items() if standing.is_current]
    if not all(week.course.path("feedback", name, student).exists() for student in graded):
        if week.facts.last(CanvasTerms):  # its work came through Canvas's API
            yield f"losslab send {name}"
        yield f"losslab feedback {name}, then losslab export {name} -o FILE"
