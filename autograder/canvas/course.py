"""Match a course in Canvas with this one: its assignments to weeks, and its users to students."""

import functools
from dataclasses import replace

from ..export.canvas_columns import titles_for
from ..ledger.ledger import Ledger
from ..lms.person import Person
from ..problem import Problem
from ..records import store
from ..records.facts import CanvasLink
from .address import given_or_remembered, links
from .api import Api
from .replies import Assignment


class NoAssignment(Problem):
    """Canvas has no one assignment that a week's name stands for."""


class CanvasCourse:
    def __init__(self, ledger: Ledger, url: str | None) -> None:
        self.ledger = ledger
        self.address = given_or_remembered(ledger, url)
        self.api = Api(self.address)
        self.assignments = {each.id: each for each in self.api.assignments()}
        self.links = {
            week: link
            for week, link in links(ledger).items()
            if (link.site, link.course) == (self.address.site, self.address.course)
        }

    @functools.cached_property
    def people(self) -> list[Person]:
        return [user.as_person() for user in self.api.students()]

    def called(self, name: str) -> list[Assignment]:
        titles = {number: each.name for number, each in self.assignments.items()}
        return [self.assignments[number] for number in titles_for(name, titles)]

    def assignment_of(self, week: str) -> Assignment:
        """The one whose address was given, or else remembered, or else with the week's name."""
        link = self.links.get(week)
        if self.address.assignment:
            found = self._numbered(self.address.assignment)
        elif link and link.assignment in self.assignments:
            found = self.assignments[link.assignment]
        else:
            found = self._named_after(week)
        for other, link in self.links.items():
            if other != week and link.assignment == found.id:
                raise NoAssignment(f"{found.title} is {other}'s. {_how_to_choose(week)}")
        if not found.published:
            raise NoAssignment(f"{found.title} is not published. Publish it in Canvas.")
        return found

    def _numbered(self, number: int) -> Assignment:
        if number not in self.assignments:
            raise Problem(f"That course in Canvas has no assignment {number}. Check the address.")
        return self.assignments[number]

    def _named_after(self, week: str) -> Assignment:
        found = self.called(week)
        if len(found) != 1:
            listed = ", ".join(each.name for each in found or self.assignments.values()) or "none"
            raise NoAssignment(
                f"Canvas needs exactly one assignment called {week}, and has: {listed}. "
                f"{_how_to_choose(week)}"
            )
        return found[0]

    def remember(self, week: str, assignment: Assignment, brought_work: bool = False) -> None:
        last, address = self.links.get(week), self.address
        link = CanvasLink(site=address.site, course=address.course, assignment=assignment.id)
        link.brought_work = brought_work or bool(last and last.brought_work)
        is_same_course = self.links == links(self.ledger)
        if not (last and is_same_course and replace(last, id=0, time="") == link):
            link.time = self.ledger.timestamp
            with self.ledger.transaction():
                store.add_fact(self.ledger.db, week, link)
            self.links[week] = link


def _how_to_choose(week: str) -> str:
    return f"Give the address of {week}'s own assignment once, with {week} --canvas URL."
