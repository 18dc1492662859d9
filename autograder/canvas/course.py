"""Match a course in Canvas with this one: its assignments to weeks, and its users to students."""

import functools

from ..export.assignments import NoAssignment, assignment_for, called, remember_assignment
from ..ledger.ledger import Ledger
from ..lms.person import Person
from ..records import store
from ..records.facts import CanvasAssignment
from .address import given_or_remembered, remember
from .api import Api
from .replies import Assignment


class CanvasCourse:
    def __init__(self, ledger: Ledger, url: str | None, chosen: str | None) -> None:
        """`chosen` is an assignment's title or number. An assignment's URL gives one too."""
        self.ledger = ledger
        self.address = given_or_remembered(ledger, url)
        self.chosen = chosen or self.address.assignment
        self.api = Api(self.address)
        self.assignments = {str(each.id): each for each in self.api.assignments()}
        self.titles = {number: each.name for number, each in self.assignments.items()}
        remember(ledger, self.address)

    @functools.cached_property
    def people(self) -> list[Person]:
        return [user.as_person() for user in self.api.students()]

    def called(self, name: str) -> list[Assignment]:
        return [self.assignments[number] for number in called(name, self.titles)]

    def assignment_of(self, name: str) -> Assignment:
        """It is remembered, unless it is refused."""
        with self.ledger.week(name, students=[]) as week:
            number = assignment_for(week, self.titles, self.chosen)
            found = self.assignments[number]
            if other := self._other_week_with(number, name):
                raise NoAssignment(
                    f"{found.title} is {other}'s. "
                    f"Name {name} and add --assignment with the title of its own."
                )
            if not found.published:
                raise NoAssignment(f"{found.title} is not published. Publish it in Canvas.")
            remember_assignment(week, number)
        return found

    def _other_week_with(self, number: str, name: str) -> str | None:
        for other in self.ledger.course.weeks:
            last = store.read_facts(self.ledger.db, other, []).last(CanvasAssignment)
            if other != name and last and last.number == number:
                return other
        return None
