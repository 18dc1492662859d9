"""Which student is each person on a list?

A shared id decides. A name does only for someone who has no id and no namesake.
"""

from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..lms.anonymous import is_anonymous
from ..lms.person import Person
from .handles import LASTING, LOGIN, handles_of, participant_kind

if TYPE_CHECKING:
    from .register import Register


@dataclass
class Identities:
    """Anyone who is in neither of these is new."""

    known: dict[Person, str] = field(default_factory=dict)
    in_doubt: dict[Person, list[str]] = field(default_factory=dict)  # and who they could be


def identify(register: "Register", people: list[Person], week: str) -> Identities:
    found = Identities()
    for person in people:
        candidates = register.sharing_an_id(person) or _by_participant(register, person, week)
        if len(candidates) == 1:
            found.known[person] = candidates[0]
        elif candidates:
            found.in_doubt[person] = candidates
    claims = Counter(found.known.values())
    for person, student in list(found.known.items()):
        if claims[student] > 1:
            found.in_doubt[person] = [found.known.pop(person)]
    rest = [each for each in people if each not in found.known and each not in found.in_doubt]
    _by_name(register, rest, week, set(claims), found)
    return found


def _by_participant(register: "Register", person: Person, week: str) -> list[str]:
    student = register.participant(week, person.participant)
    if student not in register.students or _is_someone_else(register, person, student, week):
        return []
    if is_anonymous(student) and not person.is_nameless:
        return []  # a name is about to take its place
    return [student]


def _by_name(
    register: "Register", people: list[Person], week: str, taken: set[str], found: Identities
) -> None:
    namesakes = Counter[str]()
    for person in people:
        namesakes.update(person.spellings)
    for person in people:
        candidates = sorted(_lookalikes(register, person, week) - taken)
        if not candidates:
            continue
        has_a_namesake = any(namesakes[spelling] > 1 for spelling in person.spellings)
        both_have_ids = handles_of(person) and _has_a_lasting_id(register, candidates[0])
        if len(candidates) > 1 or has_a_namesake or both_have_ids:
            found.in_doubt[person] = candidates
        else:
            found.known[person] = candidates[0]


def _has_a_lasting_id(register: "Register", student: str) -> bool:
    return any(kind in LASTING for kind, _ in register.index.handles[student])


def _lookalikes(register: "Register", person: Person, week: str) -> set[str]:
    """Students with the same name, or whose login is the start of the other's address."""
    index = register.index
    found: set[str] = set()
    for spelling in person.spellings:
        found |= index.by_name.get(spelling, set())
    found |= index.by_mailbox.get(person.login.casefold(), set())
    if by_address := index.owner.get((LOGIN, person.email.partition("@")[0])):
        found.add(by_address)
    return {student for student in found if not _is_someone_else(register, person, student, week)}


def _is_someone_else(register: "Register", person: Person, student: str, week: str) -> bool:
    """Whether they have ids of one kind that differ, or nothing of a name in common."""
    persons, students = set(handles_of(person)), register.index.handles[student]
    if person.participant:
        persons.add((participant_kind(week), person.participant))
    kinds_in_both = {kind for kind, _ in persons} & {kind for kind, _ in students}
    kinds_agreeing = {kind for kind, _ in persons & students}
    return kinds_in_both != kinds_agreeing or not person.could_be_called(register.name(student))
