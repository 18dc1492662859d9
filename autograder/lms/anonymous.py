"""With blind marking, each sender is a student of their own, for one week, until they are named."""

import re
from collections.abc import Iterable

from ..problem import Problem

PREFIX = "anonymous."


def anonymous_id(week: str, code: str) -> str:
    """Canvas's codes can differ by case alone, which the names of folders cannot."""
    lower_case = re.sub("([A-Z])", r"_\1", code).lower()
    return f"{PREFIX}{week}.{lower_case}"


def is_anonymous(student: str, week: str = "") -> bool:
    """In this week, or else in any."""
    if week:
        return student.startswith(f"{PREFIX}{week}.")
    return student.startswith(PREFIX)


def takes_part_in(student: str, week: str) -> bool:
    """Everyone does, but for the anonymous students of other weeks."""
    return is_anonymous(student, week) or not is_anonymous(student)


def refuse_anonymous(week: str, students: Iterable[str]) -> None:
    """For whatever goes by name, where this work would count as missing."""
    if hidden := sorted(filter(is_anonymous, students)):
        raise Problem(
            f"{week} has work without a name, such as submitted/{hidden[0]}. Show the names in "
            "Moodle or Canvas, download the week again, and collect it: the marks will follow. "
            "If a folder is left after that, its student has sent newer work, so delete it."
        )
