"""Write a week's feedback."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from tqdm import tqdm

from .. import files
from ..course.submitted import EXCHANGE_FILES, SECRET_FILE, TIMESTAMP_FILE
from ..engine import Options
from ..later_hints import later_hints
from ..ledger.ledger import Ledger
from ..ledger.week import WeekLedger
from ..problem import Problem
from ..records import gate
from ..records.facts import Source
from ..records.standing import Standing, State
from .page import Pages
from .upload import notes_on_the_rest, upload_file, upload_name

UPLOADED_TO = (Source.MOODLE, Source.CANVAS)


@dataclass
class Written:
    pages: list[Path] = field(default_factory=list)
    zips: list[Path] = field(default_factory=list)
    withheld: list[Standing] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def write_feedback(ledger: Ledger, name: str, student: str | None = None) -> Written:
    week = ledger.read(name, details=True)
    chosen = _chosen(week, student)
    if not any(map(_gets_a_page, chosen)):
        who = f"{student} has no" if student else "Nobody has a"
        raise Problem(f"{who} current result for {name}. Run `losslab grade {name}`.")
    written = Written(withheld=[standing for standing in chosen if standing.is_withheld])
    pages, secrets = _pages(week, written), _secrets(week)
    hints = later_hints(ledger.course, name, chosen, Options())
    uploads: dict[Source, dict[str, bytes]] = defaultdict(dict)
    not_in_a_zip = []
    for standing in tqdm(chosen, "Writing feedback", unit="page", leave=False, delay=1):
        folder = ledger.course.path("feedback", name, standing.student)
        for old in [*folder.glob("*.html"), *(folder / file for file in EXCHANGE_FILES)]:
            old.unlink(missing_ok=True)  # it may be about other work
        if not _gets_a_page(standing):
            continue
        html = pages.html(
            standing, ledger.register.name(standing.student), hints.get(standing.student, {})
        )
        _write_page(week, standing, html, secrets)
        written.pages.append(folder / f"{name}.html")
        if not (arrival := standing.arrival) or arrival.source not in UPLOADED_TO:
            continue
        if file := upload_name(week, standing.student, arrival):
            uploads[arrival.source][file] = upload_file(file, html)
        else:
            not_in_a_zip.append(standing)
    written.notes += notes_on_the_rest(not_in_a_zip)
    for source, members in uploads.items() if student is None else ():
        written.zips.append(ledger.course.path("feedback", f"{name}-{source}.zip"))
        files.write_zip(written.zips[-1], members.items())
    return written


def _gets_a_page(standing: Standing) -> bool:
    """Graded work does, and so does a score for someone with no file."""
    if standing.submission:
        return standing.is_current and standing.arrival is not None
    return standing.total is not None


def _chosen(week: WeekLedger, student: str | None) -> list[Standing]:
    if student is None:
        return [s for s in week.standings.values() if s.state is not State.WITHDRAWN]
    week.ledger.register.require(student)
    return [week.standings[student]]


def _pages(week: WeekLedger, written: Written) -> Pages:
    if not week.course.has_syllabus:
        return Pages(week.record, week.name, is_open=False, is_exam=False)
    entry, is_open = week.course.syllabus.entry(week.name), week.ledger.is_open(week.name)
    if is_open:
        why = gate.why_open(week.name, week.record.terms)
        written.notes.append(f"{why}. Write feedback again then, to explain the questions.")
    return Pages(week.record, entry.title, is_open, entry.is_exam)


def _secrets(week: WeekLedger) -> Counter[bytes]:
    """How many folders hold each of the exchange's secrets. A copied folder repeats one."""
    paths = [week.course.path("submitted", week.name, s) / SECRET_FILE for s in week.submissions]
    return Counter(path.read_bytes() for path in paths if path.is_file())


def _write_page(week: WeekLedger, standing: Standing, html: str, secrets: Counter[bytes]) -> None:
    folder = week.course.path("feedback", week.name, standing.student)
    sent = week.course.path("submitted", week.name, standing.student)
    for name in {week.name, *(score.item.notebook for score in standing.scores)}:
        files.write(folder / f"{name}.html", html)
    # These say which sending the page answers. ngshare has no secret.
    address = {f: (sent / f).read_bytes() for f in EXCHANGE_FILES if (sent / f).is_file()}
    # In a group, the work that counts may be a partner's. The page goes to one's own sending.
    own = week.facts.sightings(standing.student, week.submissions.get(standing.student, ""))
    is_senders = any(seen.source is Source.EXCHANGE and seen.sender for seen in own)
    has_own_secret = SECRET_FILE in address and secrets[address[SECRET_FILE]] == 1
    if TIMESTAMP_FILE in address and (is_senders or has_own_secret):
        files.fill(folder, address)
        page = {f"{week.name}.html": html.encode()}
        files.fill(folder, named_for(week.name, files.listing(sent), page))


def named_for(week: str, sent: Iterable[str], feedback: dict[str, bytes]) -> dict[str, bytes]:
    """The pages, with a copy for each notebook that was sent: students fetch by those names."""
    pages = {name: data for name, data in feedback.items() if name.endswith(".html")}
    for name in sent:
        if name.endswith(".ipynb") and "/" not in name and f"{week}.html" in pages:
            pages.setdefault(f"{name.removesuffix('.ipynb')}.html", pages[f"{week}.html"])
    return pages
