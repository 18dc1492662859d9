"""Where a course is in Canvas: read from what a teacher copies out of the browser, and kept."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from ..ledger.ledger import Ledger
from ..problem import Problem
from ..records import store
from ..records.facts import WHOLE_TERM, CanvasLink

LOOPBACK = ("localhost", "127.0.0.1", "::1")
EXAMPLE = "https://school.instructure.com/courses/123"
ADDRESS = re.compile(
    r"(?P<site>https?://(?:[\w.-]+|\[::1\])(?::\d{1,5})?)/courses/(?P<course>\d+)"
    r"(?:/assignments/(?P<assignment>\d+)|/.*?[?&]assignment_id=(?P<in_speedgrader>\d+))?"
    r"(?:[/?#&].*)?"
)


@dataclass(frozen=True)
class Address:
    site: str
    course: int
    assignment: str | None = None


def is_private(url: str) -> bool:
    """Whether nobody on the way can read what is sent there."""
    parts = urlsplit(url)
    return parts.scheme == "https" or parts.hostname in LOOPBACK


def read_address(text: str) -> Address:
    """No error repeats the text, since someone may have pasted their token in its place."""
    text = text.strip().lower()
    if "://" not in text:
        text = f"https://{text}"
    match = ADDRESS.fullmatch(text)
    if not match:
        raise Problem(
            "--canvas needs the address of a course or an assignment. "
            f"Copy it from the browser, as in {EXAMPLE}."
        )
    if not is_private(match["site"]):
        raise Problem("Over http://, others could read your token. Give the address with https://.")
    assignment = match["assignment"] or match["in_speedgrader"]
    return Address(match["site"], int(match["course"]), assignment)


def remembered(ledger: Ledger) -> CanvasLink | None:
    with ledger.transaction():
        return store.read_facts(ledger.db, WHOLE_TERM, []).last(CanvasLink)


def remember(ledger: Ledger, address: Address, brought_work: bool = False) -> None:
    """Once work has come from there, `collect` goes there unless it is told otherwise."""
    last = remembered(ledger)
    if last and (last.site, last.course) == (address.site, address.course):
        is_first_work = brought_work and not last.brought_work
        if not is_first_work:
            return
    link = CanvasLink(site=address.site, course=address.course, brought_work=brought_work)
    link.time = ledger.timestamp
    with ledger.transaction():
        store.add_fact(ledger.db, WHOLE_TERM, link)


def is_where_work_comes_from(ledger: Ledger) -> bool:
    link = remembered(ledger)
    return link is not None and link.brought_work


def given_or_remembered(ledger: Ledger, text: str | None) -> Address:
    if text:
        return read_address(text)
    if link := remembered(ledger):
        return Address(link.site, link.course)
    raise Problem(f"Give the course's address in Canvas once, as in --canvas {EXAMPLE}")
