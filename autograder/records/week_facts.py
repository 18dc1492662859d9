"""One week's facts, to be looked up by their kind and their student."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, TypeVar

from .facts import Arrival, Extensions, Fact

SomeFact = TypeVar("SomeFact", bound=Fact)


class Facts:
    """One week's facts, oldest first."""

    def __init__(self, facts: Iterable[Fact] = ()) -> None:
        self._by_kind: dict[type, dict[str, list[Any]]] = defaultdict(dict)
        for fact in facts:
            self.add(fact)

    def add(self, fact: Fact) -> None:
        self._by_kind[type(fact)].setdefault(fact.student, []).append(fact)

    def of(self, kind: type[SomeFact], student: str = "") -> list[SomeFact]:
        return self._by_kind[kind].get(student, [])

    def last(self, kind: type[SomeFact], student: str = "") -> SomeFact | None:
        found = self.of(kind, student)
        return found[-1] if found else None

    def of_everyone(self, kind: type[SomeFact]) -> list[SomeFact]:
        return [fact for facts in self._by_kind[kind].values() for fact in facts]

    def worksheets(self) -> list[Extensions]:
        """Oldest first, of the assignment that the last one was for."""
        recorded = self.of(Extensions)
        if not recorded:
            return []
        last = set(recorded[-1].participants)
        same = [sheet for sheet in recorded if last.intersection(sheet.participants)]
        return sorted(same, key=lambda sheet: sheet.as_of)

    def sightings(self, student: str, submission: str | None) -> list[Arrival]:
        """The arrivals of one submission that still count."""
        found: list[Arrival] = []
        for arrival in self.of(Arrival, student):
            if arrival.submission != submission:
                continue
            if arrival.corrects:
                found.clear()
            found.append(arrival)
        return found
