"""Which of Canvas's assignments is this week?"""

import re

from ..ledger.week import WeekLedger
from ..lms.sheet import spelled
from ..problem import Problem
from ..records.facts import CanvasAssignment

Titles = dict[str, str]  # by Canvas's id of each assignment


def called(name: str, titles: Titles) -> list[str]:
    """The ids of the assignments with this title, or else with it before a colon or a dash."""
    whole = [number for number, title in titles.items() if spelled(title) == spelled(name)]
    openings = {number: re.split(r"[:–—]| - ", title)[0] for number, title in titles.items()}
    return whole or [number for number in titles if spelled(openings[number]) == spelled(name)]


def assignment_for(week: WeekLedger, titles: Titles, chosen: str | None = None) -> str:
    """Its id. `chosen` is a title or an id that a person gave, and is remembered."""
    remembered = week.facts.last(CanvasAssignment)
    if chosen:
        found = [chosen] if chosen in titles else called(chosen, titles)
    elif remembered and remembered.number in titles:
        found = [remembered.number]
    else:
        found = called(week.name, titles)
        if len(found) != 1 and week.course.has_syllabus:
            found = called(week.course.syllabus.entry(week.name).title, titles)
    if len(found) != 1:
        listed = ", ".join(f"{title} ({number})" for number, title in titles.items()) or "none"
        raise Problem(
            f"Canvas needs exactly one assignment called {chosen or week.name}. It has: {listed}. "
            f"Name {week.name} and add --assignment with the title or the number, once."
        )
    if chosen and not (remembered and remembered.number == found[0]):
        with week.ledger.transaction():
            week.add(CanvasAssignment(number=found[0]))
    return found[0]
