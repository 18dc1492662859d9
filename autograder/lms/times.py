"""Times as Moodle, nbgrader and people write them."""

import contextlib
import functools
import re
from datetime import UTC, date, datetime

from ..course.syllabus import end_of_day

ISO_FORM = re.compile(r"(\d{4}-\d\d-\d\d[ T]\d\d:\d\d[\d:.]*) ?(UTC|Z|[+-]\d\d:?\d\d)?")
NUMBERS_ONLY = re.compile(r"\b\d\d?[/.-] ?\d\d?[/.-] ?\d\d")
TIME_OF_DAY = re.compile(r"\d:\d\d")
# 22.05 as in Finland or Denmark, and 22 h 05 as in France, at the end of a date with its year.
HOURS_WITHOUT_A_COLON = re.compile(
    r"(?i)(\d{4}.*[\s,]\d\d?)(?:\.|\s?h\s?)(\d\d)(?:\.(\d\d))?(?=\s*([ap]\.?m\.?|uhr)?($|\s+-\s))"
)


class UnclearTime(ValueError):
    """Says which text, and what is unclear about it."""


def with_colons(text: str) -> str:
    """The text, with a time such as 22.05 written as 22:05."""
    return HOURS_WITHOUT_A_COLON.sub(
        lambda time: ":".join(filter(None, time.groups()[:3])), text.strip()
    )


@functools.lru_cache(maxsize=4096)
def _moment(text: str) -> datetime:
    if iso := ISO_FORM.fullmatch(text):
        with contextlib.suppress(ValueError):
            return datetime.fromisoformat(iso[1] + (iso[2] or "").replace("UTC", "Z"))
    import dateparser  # slow to load

    orders = ["DMY", "MDY"] if NUMBERS_ONLY.search(text) else ["DMY"]
    readings = set()
    for order in ["YMD"] if re.match(r"\d{4}", text) else orders:
        settings = {"STRICT_PARSING": True, "DATE_ORDER": order, "PARSERS": ["absolute-time"]}
        with contextlib.suppress(ValueError, OverflowError):
            readings.add(dateparser.parse(text, settings=settings))
    found = [reading for reading in readings if reading]
    if not found:
        raise UnclearTime(f"{text!r} cannot be read as a date and time")
    if len(found) > 1:
        raise UnclearTime(f"{text!r} is ambiguous: the day and month could be either way round")
    return found[0]


def read_time(text: str) -> str:
    """In ISO 8601, with a zone only if the text has one."""
    text = with_colons(text)
    moment = _moment(text)
    if not TIME_OF_DAY.search(text):
        raise UnclearTime(f"{text!r} cannot be read as a date and time")
    return moment.isoformat()


def read_timestamp(text: str) -> str:
    """nbgrader's timestamp.txt, in ISO 8601. It is in UTC unless it says otherwise, or is a day."""
    text = with_colons(text)
    moment = _moment(text)
    if not TIME_OF_DAY.search(text):
        return moment.date().isoformat()
    return (moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)).isoformat()


def read_timestamp_as_nbgrader(text: str) -> str:
    """nbgrader drops a zone's name, here and in a due date, so both count as written."""
    return read_timestamp(re.sub(r" (?!AM|PM)[A-Z]{2,5}$", "", text.strip()))


def read_deadline(text: str) -> datetime:
    """With a zone only if the text has one. A day without a time lasts until its end."""
    day = read_timestamp(text)
    if "T" not in day:
        return end_of_day(date.fromisoformat(day))
    return datetime.fromisoformat(read_time(text))
