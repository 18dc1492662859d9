"""The one gate for answers. Handouts, solutions, feedback and the site all ask it."""

from datetime import UTC, datetime

from .. import dates
from .terms import Terms

FOR_EVER = datetime.max.replace(tzinfo=UTC)


def open_until(terms: Terms) -> datetime:
    """The last moment at which anyone's work on a week can still earn points."""
    longest_delay = terms.late.longest_delay()
    end = FOR_EVER
    if terms.last_deadline and longest_delay is not None:
        end = terms.last_deadline + longest_delay
    return min(end, terms.closed or FOR_EVER)


def is_open(terms: Terms, now: datetime) -> bool:
    return now.replace(microsecond=0) <= open_until(terms) and terms.closed is None


def may_show_total(terms: Terms, student: str, now: datetime, is_exam: bool) -> bool:
    """While a week is open. A total tells how many questions were right."""
    deadline = terms.deadline(student)
    return not is_exam and (deadline is None or deadline < now)


def why_open(week: str, terms: Terms) -> str:
    end, close = open_until(terms), f"`losslab close {week}`"
    if end != FOR_EVER:
        return f"{week} can earn points until {dates.to_the_minute(end)}"
    if terms.last_deadline is None:
        return f"{week} has no deadline, so it can earn points until you run {close}"
    last_deadline = dates.to_the_minute(terms.last_deadline)
    return (
        f"{week} has no cut-off after its last deadline of {last_deadline}, "
        f"so it can earn points until you run {close}"
    )
