"""Moodle and Canvas can take a late penalty off whatever is uploaded. Only one of us may."""

import contextlib
import sys
from collections.abc import Iterable
from pathlib import Path

from ..course.editing import add_to_late_policy
from ..course.folder import CONFIG_FILE, Course
from ..course.syllabus import SYLLABUS_FILE
from ..problem import Problem
from ..records.facts import Source
from ..records.standing import Standing, State
from ..records.terms import Terms
from ..records.totals import bonus_for
from ..rounding import rounded

US, LMS = "losslab", "lms"
PLAIN_SETTING = "c.Losslab.late_taken_by"
DANGER = "These grades hold a late penalty, and Moodle or Canvas may take its own off them again."


def score_to_upload(standing: Standing, terms: Terms, taken_by: str) -> float | None:
    """Out of the week's points. None leaves alone whatever the other system has."""
    if taken_by != LMS or standing.override or _is_past_the_cutoff(standing, terms):
        return standing.total
    if standing.total is not None:
        return rounded(standing.total + standing.penalty)
    has_no_cutoff = terms.late.cutoff_days is None and not terms.closed_for(standing.student)
    if standing.state is State.LATE_UNKNOWN and has_no_cutoff:
        # The other system knows the time, which is all that was lacking.
        return rounded(standing.earned + bonus_for(terms, standing))
    return None


def _is_past_the_cutoff(standing: Standing, terms: Terms) -> bool:
    """Such work earns nothing, which a deduction for each day cannot say."""
    lateness = standing.lateness
    if terms.is_after_closing(standing.student, lateness.handed_in):
        return True
    return terms.late.is_past_cutoff(lateness.behind)


def who_takes_the_penalty(course: Course, uploaded: Iterable[tuple[Standing, Terms]]) -> str:
    """If that changes one of these totals and nobody has said, ask, or else refuse."""
    if said := who_is_said_to_take_it(course):
        return said
    for standing, terms in uploaded:
        if standing.total is not None and score_to_upload(standing, terms, LMS) != standing.total:
            answer = _ask(course)
            file = record_who_takes_it(course, answer)
            print(f"That is now written in {file.name}.")
            return answer
    return US


def penalty_warning(standing: Standing, terms: Terms, taken_by: str) -> str:
    """Where the other system, left to itself, may deduct what we would not, or miss what we do."""
    if taken_by != LMS:
        return ""
    source = standing.arrival.source if standing.arrival else Source.FOLDER
    if standing.override and (standing.lateness.behind or standing.lateness.unknown):
        return "this total was set by hand and is final, so waive the late penalty there"
    if standing.student in terms.extensions or standing.student in terms.with_stated_time:
        return "they have a deadline or a time of their own, so see that it is set there too"
    if standing.penalty and source not in (Source.MOODLE, Source.CANVAS):
        return "this late work was collected from elsewhere, so see that it counts as late there"
    return ""


def who_is_said_to_take_it(course: Course) -> str | None:
    """By the syllabus, or by a plain course's settings."""
    if course.has_syllabus:
        return course.syllabus.late.taken_by
    said = course.config.Losslab.get("late_taken_by")
    if said not in (None, US, LMS):
        raise Problem(f'{CONFIG_FILE}: {PLAIN_SETTING} is {said!r}. Write "{US}" or "{LMS}".')
    return said


def _ask(course: Course) -> str:
    """Without a terminal, or without an answer, it says which line to add."""
    if sys.stdin.isatty():
        print(DANGER)
        with contextlib.suppress(EOFError):
            answer = input("Is a late policy switched on there? [yes/no] ").strip().lower()
            if answer in ("y", "yes"):
                return LMS
            if answer in ("n", "no"):
                return US
    setting, place = "taken_by", f"under [late] in {SYLLABUS_FILE}"
    if not course.has_syllabus:
        setting, place = PLAIN_SETTING, f"to {CONFIG_FILE}"
    raise Problem(
        f"{DANGER} Say who takes it, by adding one of these lines {place}:\n"
        f'  {setting} = "{US}"  # no late policy is switched on there\n'
        f'  {setting} = "{LMS}"      # one is, so upload the scores before the penalty'
    )


def record_who_takes_it(course: Course, answer: str) -> Path:
    """Returns the file that now says so."""
    if course.has_syllabus:
        add_to_late_policy(course.root, "taken_by", answer)
        return course.root / SYLLABUS_FILE
    with (course.home / CONFIG_FILE).open("a", encoding="utf-8") as config:
        config.write(f'\n{PLAIN_SETTING} = "{answer}"\n')
    return course.home / CONFIG_FILE
