"""Which weeks the site shows, and what it says of each one's dates."""

from datetime import datetime

from .. import dates
from ..build.weeks import is_left_alone
from ..course.folder import Course
from ..course.syllabus import SYLLABUS_FILE, Syllabus
from ..problem import Problem
from ..rounding import worth

OWN_PAGES = ("index", "syllabus", "data", "search", "genindex")


def refuse_taken_names(syllabus: Syllabus) -> None:
    for week in syllabus.weeks:
        if week.lower() in OWN_PAGES and is_wanted(syllabus, week):
            raise Problem(
                f"{SYLLABUS_FILE}: the site has a page of its own called {week}. "
                "Rename that week, or give it `public = false`."
            )


def is_wanted(syllabus: Syllabus, week: str) -> bool:
    """Whether it is ever to be on the site. An exam is only if the syllabus asks for that."""
    entry = syllabus.entry(week)
    if entry.public is None:
        return not entry.is_exam
    return entry.public


def why_kept_back(course: Course, week: str) -> str | None:
    """None for a week that is public today."""
    syllabus = course.syllabus
    opens = syllabus.release(week)
    if syllabus.entry(week).public is False:
        return "it has `public = false`"
    if not is_wanted(syllabus, week):
        return "it is an exam"
    if opens and opens > datetime.now(syllabus.time_zone).date():
        return f"it opens on {opens}"
    if is_left_alone(course, week):
        return "it needs a library that is not installed"
    return None


def dates_and_points(syllabus: Syllabus, week: str) -> list[str]:
    """Such as "Opens Mon 6 Sep 2027", "Due Sun 12 Sep 2027, 23:59" and "7 points"."""
    facts = []
    opens, due = syllabus.release(week), syllabus.due(week)
    if opens:
        facts.append(f"Opens {dates.day_in_words(opens)}")
    if due:
        facts.append(f"Due {dates.moment_in_words(due)}")
    total = syllabus.entry(week).total
    return [*facts, worth(total) if total else "Not graded"]
