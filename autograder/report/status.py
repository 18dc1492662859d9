"""The term at a glance, and the next thing to do."""

from collections import Counter
from collections.abc import Iterator
from datetime import date

from .. import files
from ..collect.download import unmatched_folder
from ..course.folder import Course
from ..records import tables
from ..records.standing import WeekStanding, standings

COLUMNS = {
    "graded": "graded",
    "ungraded": "to grade",
    "to_mark": "to mark",
    "held": "held",
    "late_unknown": "late?",
    "missing": "missing",
}


def status(course: Course) -> Iterator[str]:
    handed_in = {name: len(course.students(name)) for name in course.weeks}
    with tables.connect(course) as db:
        weeks = {name: standings(course, db, name) for name in course.weeks if handed_in[name]}
    width = max(map(len, ["week", *course.weeks]))
    yield f"{'week':{width}}  {'due':16}  handed in" + "".join(f"{title:>10}" for title in COLUMNS.values())
    for name in course.weeks:
        due = course.syllabus.due(name) if course.declared else None
        line = f"{name:{width}}  {f'{due:%Y-%m-%d %H:%M}' if due else '-':16}  {handed_in[name] or '-':>9}"
        states = Counter(standing.state for standing in weeks[name].students.values()) if name in weeks else None
        yield line + ("".join(f"{states[state] or '-':>10}" for state in COLUMNS) if states else "")
    for name in course.weeks:
        for standing in weeks[name].waiting if name in weeks else ():
            if standing.state in ("held", "late_unknown"):
                yield f"{name}, {standing.student}: {standing.why}."
        for file in files.listing(unmatched_folder(course, name)):
            yield f"{name}: unmatched/{name}/{file} is nobody's."
    yield f"Next: {next(_steps(course, weeks))}"


def _steps(course: Course, weeks: dict[str, WeekStanding]) -> Iterator[str]:
    for name, week in weeks.items():
        states = {standing.state: standing.student for standing in week.waiting}
        if "ungraded" in states:
            yield f"losslab grade {name}"
        if "to_mark" in states:
            yield f"mark {name} in Formgrader, or with `losslab mark {name}`"
        if "held" in states:
            yield (
                f"put the held file right and grade again, or `losslab mark {name} --student {states['held']} "
                "--score N --reason TEXT`"
            )
        if "late_unknown" in states:
            yield f"say when {states['late_unknown']} handed in {name}"
        if not all(course.path("feedback", name, s.student).exists() for s in week.students.values() if s.result):
            yield f"losslab feedback {name}, then losslab export {name} -o FILE"
    last = max((course.weeks.index(name) for name in weeks), default=-1)
    for name in course.weeks[last + 1 :]:
        opens = course.syllabus.release(name) if course.declared else None
        when = f"on {opens}, " if opens and opens > date.today() else ""
        yield f"{when}losslab release {name} if it is not out yet; when it is due, losslab collect {name}"
    yield "losslab export -o FILE, for the term's totals"
