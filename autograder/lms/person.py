"""A person as one sheet or download names them."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field

from .. import portable
from .sheet import label

MAX_ID_LENGTH = 60


def as_id(text: str) -> str:
    """An id names a folder on any system, and nbgrader's exchange has its own uses for + and *."""
    text = re.sub(r'[\x00-\x1f/\\<>:"|?*+]', "-", text)[:MAX_ID_LENGTH].strip(". -")
    return portable.name(text)


def without_accents(text: str) -> str:
    """In lower case, too."""
    apart = unicodedata.normalize("NFKD", text.casefold())
    return "".join(character for character in apart if not unicodedata.combining(character))


def words_of(name: str) -> set[str]:
    """Those of two letters or more, without accents."""
    return set(re.findall(r"[^\W\d_]{2,}", without_accents(name)))


@dataclass(eq=False)
class Person:
    login: str = ""
    first: str = ""
    last: str = ""
    email: str = ""
    canvas: str = ""
    other_ids: list[str] = field(default_factory=list)  # such as a student number
    participant: str = ""  # Moodle's number, which holds for one assignment only
    row: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return f"{self.first} {self.last}".strip()

    @property
    def is_nameless(self) -> bool:
        """As everyone is with blind marking."""
        return not (self.name or self.login or self.email or self.canvas or self.other_ids)

    @property
    def spellings(self) -> set[str]:
        """The name as downloads squeeze it: anaruiz and ruizana."""
        orders = (self.first + self.last, self.last + self.first)
        return {label(without_accents(order)) for order in orders} - {""}

    def take_ids(self, ids: Iterable[str | None]) -> None:
        """The first that is not blank becomes the login."""
        given = [each for each in ids if each]
        if given:
            self.login, *self.other_ids = given

    def could_be_called(self, name: str) -> bool:
        """Systems shorten and reorder names, so one shared word is enough."""
        if not self.name or not name or self.spellings & named(name).spellings:
            return True
        return bool(words_of(self.name) & words_of(name))


def named(full: str) -> Person:
    """From "Ana Ruiz" or "Ruiz, Ana"."""
    last, comma, first = full.partition(",")
    if not comma:
        first, _, last = full.strip().rpartition(" ")
    return Person(first=first.strip(), last=last.strip())
