"""Write a week's feedback."""

import functools
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tqdm import tqdm

from .. import files
from ..course.submitted import EXCHANGE_FILES, SECRET_FILE, TIMESTAMP_FILE
from ..engine.running import Options
from ..later_hints import find_later_hints, kept_hints
from ..ledger.ledger import Ledger
from ..ledger.week import WeekLedger
from ..problem import Problem
from ..records import gate
from ..records.facts import Source
from ..records.standing import Standing, State
from .page import Pages
from .upload import Uploads, remove_zips


@dataclass
class Written:
    pages: list[Path] = field(default_factory=list)
    zips: list[Path] = field(default_factory=list)
    withheld: Counter[State] = field(default_factory=Counter)  # how many have no total, and why
    notes: list[str] = field(default_factory=list)


def write_feedback(ledger: Ledger, name: str, student: str | None = None) -> Written:
    return Feedback(ledger, name, student).write()


class Feedback:
    """For a week's class, or `only` for one student of it."""

    def __init__(self, ledger: Ledger, name: str, only: str | None) -> None:
        self.ledger, self.course, self.name, self.only = ledger, ledger.course, name, only
        self.written, self.uploads = Written(), Uploads()
        self.is_open = self.course.has_syllabus and ledger.is_open(name)

    def write(self) -> Written:
        if not any(map(_gets_a_page, self._chosen())):
            who = f"{self.only} has no" if self.only else "Nobody has a"
            raise Problem(f"{who} current result for {self.name}. Run `losslab grade {self.name}`.")
        if self.is_open:
            why = gate.why_open(self.name, self.ledger.terms(self.name))
            note = f"{why}. Write feedback again then, to explain the questions."
            self.written.notes.append(note)
        find_later_hints(self.course, self.name, self._chosen(), Options())
        old_zips = remove_zips(self.course, self.name)  # so that no old page is uploaded
        batches = self.ledger.batches(self.name, self.only)
        for batch in tqdm(batches, "Writing feedback", unit="batch", leave=False, delay=1):
            week = self.ledger.read(self.name, batch, details=True)
            for student in batch:
                self._renew_page(week, week.standings[student])
        self.written.notes += self.uploads.notes()
        if self.only is None:
            self.written.zips = self.uploads.write_zips(self.course, self.name)
        elif old_zips:
            self.written.notes.append(
                "The zip to upload was out of date, and is gone. "
                f"`losslab feedback {self.name}` writes it again."
            )
        return self.written

    def _is_chosen(self, standing: Standing) -> bool:
        return self.only is not None or standing.state is not State.WITHDRAWN

    def _chosen(self) -> Iterator[Standing]:
        return filter(self._is_chosen, self.ledger.standings(self.name, self.only))

    def _renew_page(self, week: WeekLedger, standing: Standing) -> None:
        """The old one goes in any case, since it may be about other work."""
        folder = self.course.path("feedback", self.name, standing.student)
        for old in [*folder.glob("*.html"), *(folder / file for file in EXCHANGE_FILES)]:
            old.unlink(missing_ok=True)
        if standing.is_withheld:
            self.written.withheld[standing.state] += 1
        if not (self._is_chosen(standing) and _gets_a_page(standing)):
            return
        hints = kept_hints(self.course, self.name, standing)
        html = self._pages(week).html(standing, self.ledger.register.name(standing.student), hints)
        for notebook in {self.name, *(score.item.notebook for score in standing.scores)}:
            files.write(folder / f"{notebook}.html", html)
        self._address_for_the_exchange(week, standing.student, html)
        page = folder / f"{self.name}.html"
        self.written.pages.append(page)
        self.uploads.add(week, standing, page)

    def _pages(self, week: WeekLedger) -> Pages:
        if not self.course.has_syllabus:
            return Pages(week.record, self.name, is_open=False, is_exam=False)
        entry = self.course.syllabus.entry(self.name)
        return Pages(week.record, entry.title, self.is_open, entry.is_exam)

    @functools.cached_property
    def _secrets(self) -> Counter[bytes]:
        """How many folders hold each of the exchange's secrets. A copied folder repeats one."""
        found = Counter[bytes]()
        for student in self.course.students(self.name):
            path = self.course.path("submitted", self.name, student) / SECRET_FILE
            if path.is_file():
                found[path.read_bytes()] += 1
        return found

    def _address_for_the_exchange(self, week: WeekLedger, student: str, html: str) -> None:
        """Copy the files that say which sending the page answers, if it is surely the student's."""
        folder = self.course.path("feedback", self.name, student)
        sent = self.course.path("submitted", self.name, student)
        address = {f: (sent / f).read_bytes() for f in EXCHANGE_FILES if (sent / f).is_file()}
        # In a group, the work that counts may be a partner's. The page goes to one's own sending.
        own = week.facts.sightings(student, week.submissions.get(student, ""))
        is_senders = any(seen.source is Source.EXCHANGE and seen.sender for seen in own)
        # ngshare has no secret.
        has_own_secret = SECRET_FILE in address and self._secrets[address[SECRET_FILE]] == 1
        if TIMESTAMP_FILE in address and (is_senders or has_own_secret):
            files.fill(folder, address)
            page = {f"{self.name}.html": html.encode()}
            files.fill(folder, named_for(self.name, files.listing(sent), page))


def _gets_a_page(standing: Standing) -> bool:
    """Graded work does, and so does a score for someone with no file."""
    if standing.submission:
        return standing.is_current and standing.arrival is not None
    return standing.total is not None


def named_for(week: str, sent: Iterable[str], feedback: dict[str, bytes]) -> dict[str, bytes]:
    """The pages, with a copy for each notebook that was sent: students fetch by those names."""
    pages = {name: data for name, data in feedback.items() if name.endswith(".html")}
    for name in sent:
        if name.endswith(".ipynb") and "/" not in name and f"{week}.html" in pages:
            pages.setdefault(f"{name.removesuffix('.ipynb')}.html", pages[f"{week}.html"])
    return pages
