"""Which of Canvas's assignments is this week?"""

import re

from ..ledger.week import WeekLedger
from ..lms.sheet import spelled
from ..problem import Problem
from ..records.facts import CanvasAssignment

Titles = dict[str, str]  # by Canvas's id of each assignment


class NoAssignment(Problem):
    """Canvas has no assignment that can stand for a week."""


def called(name: str, titles: Titles) -> list[str]:
    """The ids of the assignments with this title, or else with it before a colon or a dash."""
    wanted, whole, by_opening = spelled(name), [], []
    for number, title in titles.items():
        opening = re.split(r"[:–—]| - ", title)[0]
        if spelled(title) == wanted:
            whole.append(number)
        elif spelled(opening) == wanted:
            by_opening.append(number)
    return whole or by_opening


def assignment_for(week: WeekLedger, titles: Titles, chosen: str | None) -> str:
    """Its id. `chosen` is a title or an id that a person gave."""
    found = _candidates(week, titles, chosen)
    if len(found) != 1:
        listed = ", ".join(f"{title} ({number})" for number, title in titles.items()) or "none"
        raise NoAssignment(
            f"Canvas needs exactly one assignment called {chosen or week.name}. It has: {listed}. "
            f"Name {week.name} and add --assignment with the title or the number, once."
        )
    return found[0]


def _candidates(week: WeekLedger, titles: Titles, chosen: str | None) -> list[str]:
    if chosen:
        return [chosen] if chosen in titles else called(chosen, titles)
    remembered = week.facts.last(CanvasAssignment)
    if remembered and remembered.number in titles:
        return [remembered.number]
    by_name = called(week.name, titles)
    if len(by_name) == 1 or not week.course.has_syllabus:
        return by_name
    return called(week.course.syllabus.entry(week.name).title, titles)


def remember_assignment(week: WeekLedger, number: str) -> None:
    """So that it need not be named again, and may be renamed in Canvas."""
    remembered = week.facts.last(CanvasAssignment)
    if not remembered or remembered.number != number:
        with week.ledger.transaction():
            week.add(CanvasAssignment(number=number))
