"""Blind marking: work is graded under an anonymous id, and moves to its student when named."""

import contextlib
from dataclasses import replace
from pathlib import Path

from ..course.folder import Course
from ..ledger import folders
from ..ledger.ledger import Ledger
from ..ledger.week import WeekLedger
from ..lms.anonymous import anonymous_id
from ..lms.downloads import Origin
from ..lms.person import Person
from ..problem import Problem
from ..records import store
from ..records.facts import KINDS, Arrival, Source


def participant_for(ledger: Ledger, week: str, number: str) -> str:
    """The student who has this number of Moodle's, who is anonymous unless it has been named."""
    student = ledger.register.participant(week, number) or anonymous_id(week, number)
    return ledger.register.enrol(Person(participant=number), student, week)


def canvas_arrivals(ledger: Ledger, week: str) -> list[Arrival]:
    """Those of students who are still on the list."""
    arrivals = store.read_facts(ledger.db, week, None).of_everyone(Arrival)
    students = ledger.register.students
    return [seen for seen in arrivals if seen.source is Source.CANVAS and seen.student in students]


def sender_for(ledger: Ledger, week: str, origin: Origin, seen: list[Arrival]) -> str:
    """The student behind an anonymous file of Canvas's, which keeps its number when named."""
    for arrival in seen:
        if arrival.sender == origin.sender or arrival.upload == origin.upload:
            return arrival.student
    return ledger.register.enrol(Person(), anonymous_id(week, origin.sender))


def give_names(ledger: Ledger, name: str, named: dict[str, str]) -> None:
    """Pass anonymous students' files, results and marks on. `named` has each one's real id."""
    register, course = ledger.register, ledger.course
    named = {old: new for old, new in named.items() if old in register.students and old != new}
    if not named:
        return
    with course.lock():
        for old, new in named.items():
            _refuse_two_folders(course, name, old, new)
        with ledger.week(name, [*named, *named.values()]) as week:
            week.read_details(list(named))
            _pass_on_records(week, named)
            for old, new in named.items():
                _move_folders(course, name, old, new)
                register.remove(old)
                register.with_folders.add(new)
            week.students = list(named.values())
            week.take_in_folders()


def _refuse_two_folders(course: Course, week: str, old: str, new: str) -> None:
    if all(course.path("submitted", week, student).exists() for student in (old, new)):
        raise Problem(
            f"{old} is {new}, and both have a {week} in submitted/. "
            "Move away the one that should not count, and try again."
        )


def _pass_on_records(week: WeekLedger, named: dict[str, str]) -> None:
    """Facts are never edited, so these are copies, in the same order."""
    results = {new: week.standing_of(old).result for old, new in named.items()}
    facts = [fact for kind in KINDS.values() for fact in week.facts.of_everyone(kind)]
    for fact in sorted(facts, key=lambda fact: fact.id):
        if fact.student in named:
            week.add(replace(fact, student=named[fact.student]))
    for student, result in results.items():
        if result:
            week.add_result(student, replace(result))


def _folders(course: Course, week: str, student: str) -> list[Path]:
    steps = [course.path(step, week, student) for step in ("feedback", "autograded", "submitted")]
    return [folders.earlier(course, week, student), *steps]


def _move_folders(course: Course, week: str, old: str, new: str) -> None:
    for start, end in zip(_folders(course, week, old), _folders(course, week, new), strict=True):
        if start.is_dir() and not end.exists():
            end.parent.mkdir(parents=True, exist_ok=True)
            start.rename(end)
        for parent in start.parents:
            if old in parent.parts:
                with contextlib.suppress(OSError):  # it stays if anything else is in it
                    parent.rmdir()
