"""Log each policy of the syllabus when it is first seen, and again when it is taken back."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..course.syllabus import Entry, Syllabus, Void
from ..records import log, store
from ..records.facts import WHOLE_TERM, Policies
from ..records.log import POLICY, Change

if TYPE_CHECKING:
    from .ledger import Ledger


def _of_the_items(entry: Entry) -> Iterator[str]:
    for item, void in entry.void.items():
        if void is Void.FULL_CREDIT:
            yield f"{item} is void, with {void}"
        else:
            yield f"{item} is {void}"
    for question, answer in entry.also_right.items():
        yield f"{question} also accepts {answer}"


def _of_the_week(entry: Entry) -> Iterator[str]:
    yield from _of_the_items(entry)
    if isinstance(entry.bonus, dict):
        for student, points in entry.bonus.items():
            yield f"{student} has a bonus of {points:g}"
    elif entry.bonus:
        yield f"all work has a bonus of {entry.bonus:g}"
    for student, until in entry.extensions.items():
        yield f"{student} has an extension until {until}"
    for student in entry.excused:
        yield f"{student} is excused"
    for group in entry.groups:
        yield f"{' and '.join(sorted(group))} work together"
    if entry.droppable is not None:
        yield "the week can be dropped" if entry.droppable else "the week is never dropped"


def in_words(syllabus: Syllabus) -> dict[str, list[str]]:
    """A sentence for each policy, by week."""
    found = {name: list(_of_the_week(entry)) for name, entry in syllabus.weeks.items()}
    found[WHOLE_TERM] = [f"{student} has withdrawn" for student in syllabus.withdrawn]
    if syllabus.drop_lowest:
        found[WHOLE_TERM].append(f"each student's {syllabus.drop_lowest} lowest will be dropped")
    return {week: sentences for week, sentences in found.items() if sentences}


def take_in_policies(ledger: "Ledger", quietly: bool = False) -> None:
    now = in_words(ledger.course.syllabus)
    last = store.last_policies(ledger.db)
    before = last.in_words if last else {}
    if now == before:
        return
    store.add_fact(ledger.db, WHOLE_TERM, Policies(in_words=now, time=ledger.timestamp))
    if quietly:
        return
    for week in before | now:
        old, new = before.get(week, []), now.get(week, [])
        kept = set(old) & set(new)
        said = [f"no longer so: {sentence}" for sentence in old if sentence not in kept]
        said += [sentence for sentence in new if sentence not in kept]
        changes = [Change("", POLICY, None, None, sentence) for sentence in said]
        log.add_changes(ledger.db, week, changes, ledger.now, ledger.who)
