"""Every date that is read or written.

What people and other systems write is read by dateparser, in any language. It is loaded only then.
Our own records hold ISO 8601, which `datetime` writes and reads back.
"""

import functools
import re
import time
from datetime import UTC, date, datetime, timezone, tzinfo
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

NUMBERS_IN_A_TIME = 4  # a day, a year, an hour and a minute
YEAR_DIGITS = 4
MONTHS = 12


class UnclearDate(ValueError):
    """Says which text, and what is unclear about it."""


# Reading what others wrote


@functools.cache
def _parser(order: str) -> Any:
    from dateparser.date import DateDataParser

    settings = {
        "DATE_ORDER": order,
        "STRICT_DATE_ORDER": "all" if order == "YMD" else "none",  # 2027-13-01 is a slip
        "STRICT_PARSING": True,  # no part is taken from today's date
        "PARSERS": ["absolute-time"],  # and so there is no "tomorrow"
        "RETURN_TIME_AS_PERIOD": True,
    }
    return DateDataParser(settings=settings)


def _with_colons(text: str) -> str:
    """Two clocks that dateparser does not know: Canada's 22 h 05, and Finland's 22.05.00."""
    text = text.replace(" h ", ":")
    return re.sub(r"(\d{4}.*\s\d\d?)\.(\d\d)\.(\d\d)\b", r"\1:\2:\3", text)


def _reading(text: str, order: str) -> date | None:
    """A day and a month that do not fit this order, as in 9/24/2027, are taken the other way."""
    parsed = _parser(order).get_date_data(_with_colons(text))
    moment = parsed.date_obj
    if moment is None:
        return None
    if parsed.period != "time":
        return moment.date()
    if moment.tzinfo:
        return moment.replace(tzinfo=timezone(moment.utcoffset()))
    return moment


@functools.lru_cache(maxsize=4096)
def read(text: str) -> date:
    """A day, or a `datetime` if the text has a time. That has a zone only if the text has one."""
    text = text.strip()
    starts_with_the_year = text[:YEAR_DIGITS].isdecimal()
    found = _reading(text, "YMD" if starts_with_the_year else "DMY")
    if found is None:
        raise UnclearDate(f"{text!r} cannot be read as a date and time")
    day_could_be_a_month = found.day <= MONTHS and not starts_with_the_year
    if day_could_be_a_month and _reading(text, "MDY") not in (None, found):
        raise UnclearDate(f"{text!r} is ambiguous: the day and month could be either way round")
    return found


def read_moment(text: str) -> datetime:
    """A day alone is refused."""
    moment = read(text)
    if not isinstance(moment, datetime):
        raise UnclearDate(f"{text!r} cannot be read as a date and time")
    return moment


def read_timestamp(text: str) -> date:
    """A day, or a moment in UTC. As in nbgrader's timestamp.txt, one with no zone is in UTC."""
    stamp = read(text)
    return on_clock(stamp, UTC) if isinstance(stamp, datetime) else stamp


@functools.cache
def read_zone(text: str) -> tzinfo | None:
    """Such as Europe/Paris, CEST or +0100. None if it is no zone."""
    if text in available_timezones():
        return ZoneInfo(text)
    return _offset_of(text)


def _offset_of(zone: str) -> tzinfo | None:
    try:
        return read_moment(f"2000-01-01 00:00 {zone}").tzinfo
    except UnclearDate:
        return None


def could_be_a_time(text: str) -> bool:
    """Tells a column of times from one of names or scores, whether or not they can be read."""
    return len(re.findall(r"\d+", text)) >= NUMBERS_IN_A_TIME


# Clocks


def as_deadline(when: date) -> datetime:
    """A day lasts until its last second. A moment stays as it is."""
    if isinstance(when, datetime):
        return when
    return datetime(when.year, when.month, when.day, 23, 59, 59)


def on_clock(moment: datetime, zone: tzinfo | None) -> datetime:
    """A moment on a zone's wall clock, or this machine's. One with no zone is on it already."""
    if zone and not moment.tzinfo:
        return moment.replace(tzinfo=zone)
    return moment.astimezone(zone)


def zone_name_in(stamp: str) -> str:
    """The name that a timestamp ends with, such as EDT. Nothing for UTC, which leaves no doubt."""
    last_word = stamp.rpartition(" ")[2]
    is_a_name = last_word.isalpha() and last_word.isupper()
    return last_word if is_a_name and last_word not in ("UTC", "AM", "PM") else ""


def as_written(moment: datetime, zone_name: str) -> datetime:
    """What the clock showed, in a timestamp that named this zone and was read as this moment."""
    return moment.astimezone(_offset_of(zone_name) or UTC).replace(tzinfo=None)


# nbgrader's gradebook


@functools.cache
def nbgrader_ignores(zone_name: str) -> bool:
    """It knows EST and CET, and this machine's own zone. It takes a time in EDT as one in UTC."""
    return zone_name not in available_timezones() and zone_name not in time.tzname


def as_nbgrader_stores(stamp: str) -> datetime | None:
    """To recognise a submission in its gradebook. It misreads +0200, so no grade rests on this."""
    from nbgrader.utils import parse_utc  # slow to load

    try:
        return parse_utc(stamp)
    except (ValueError, OverflowError):
        return None


# Our records


def to_record(when: date) -> str:
    return when.isoformat()


def to_sortable_record(moment: datetime) -> str:
    """Always of one length, so that these sort as text."""
    return moment.isoformat(timespec="microseconds")


def of_a_zip_member(fields: tuple[int, ...]) -> str:
    """These sort as text. Some programs write a month 0, so they cannot be a `datetime`."""
    return "{:04}-{:02}-{:02} {:02}:{:02}:{:02}".format(*fields)


def from_record(recorded: str) -> datetime:
    """A day counts as its end."""
    if "T" in recorded:
        return datetime.fromisoformat(recorded)
    return as_deadline(date.fromisoformat(recorded))


# For people to read


def to_the_minute(moment: datetime) -> str:
    """2027-09-06 18:00"""
    return moment.replace(tzinfo=None).isoformat(" ", "minutes")


def to_the_second(moment: datetime) -> str:
    """2027-09-06 18:00:00"""
    return moment.replace(tzinfo=None).isoformat(" ", "seconds")


def weekday(day: date) -> str:
    """Mon"""
    return f"{day:%a}"


def day_in_words(day: date) -> str:
    """Mon 6 Sep 2027"""
    return f"{weekday(day)} {day.day} {day:%b %Y}"


def moment_in_words(moment: datetime) -> str:
    """Mon 6 Sep 2027, 18:00 CEST"""
    return f"{day_in_words(moment)}, {moment:%H:%M %Z}"


def in_full(moment: datetime) -> str:
    """Monday 6 September 2027, 18:00"""
    return f"{moment:%A} {moment.day} {moment:%B %Y, %H:%M}"
