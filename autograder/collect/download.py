"""Collect from a folder or a zip."""

import contextlib
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from .. import portable
from ..archive import Member, Unsafe, folder_members, members
from ..course.submitted import as_upload, fingerprint
from ..ledger import folders
from ..ledger.ledger import Ledger
from ..ledger.week import WeekLedger
from ..lms.downloads import Origin
from ..lms.moodle import Worksheet
from ..lms.roster import Roster
from ..problem import Problem
from ..records.facts import Arrival, Source
from . import owners, senders
from .deliver import Collected, Files, Unmatched, deliver, set_aside
from .formats import Listing
from .senders import Owners, Senders

MAX_BYTES, MAX_FILES = 16 * 1024**3, 300_000  # of a whole zip, unpacked
MAX_FILE_BYTES = 500 * 1024**2
SENDERS_AT_ONCE = 100  # in one transaction
Sent = dict[str, Origin]  # one sender's files, by their paths in the download


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[dict[str, Member]]:
    if path.is_dir():
        yield folder_members(path.resolve())
        return
    try:
        with zipfile.ZipFile(path, metadata_encoding="utf-8") as archive:
            found = members(archive, MAX_BYTES, MAX_FILES)
            for name, member in found.items():
                if member.size > MAX_FILE_BYTES:
                    raise Unsafe(f"{name} unpacks to more than {MAX_FILE_BYTES // 1024**2} MB")
            yield found
    except UnicodeDecodeError:
        raise Problem(
            f"The names in {path} are not in UTF-8, and it does not say their encoding. "
            "Unpack it on the machine that made it, and collect the folder."
        ) from None
    except Unsafe as error:
        raise Problem(f"{path} was refused: {error}.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise Problem(
            f"{path} is neither a folder nor a whole, unencrypted zip. Download it again."
        ) from None


def collect_download(
    ledger: Ledger, week: str, path: Path, roster: Roster | None, source: Source | None = None
) -> Collected:
    """`source` is the download's format, where the roster does not say it."""
    with ledger.course.lock(), _opened(path) as found:
        if not found:
            raise Problem(f"{path} holds no files.")
        return Download(ledger, week, found, roster).collect(source)


class Download:
    """Sorts the files by sender, finds each sender's students, and delivers to them."""

    def __init__(
        self, ledger: Ledger, week: str, found: dict[str, Member], roster: Roster | None
    ) -> None:
        self.ledger, self.week, self.found, self.roster = ledger, week, found, roster
        self.listing = Listing(ledger, week, found, roster)
        self.worksheet: Worksheet | None = None
        self.collected = Collected()
        self.source = Source.FOLDER

    def collect(self, source: Source | None) -> Collected:
        with self.ledger.transaction():
            self.ledger.catch_up_on_the_class(self.week)  # so that nothing is replaced unseen
            if self.ledger.course.students(self.week) and not source:
                self._refuse_another_assignment()
            self.source = source or self.listing.known_source()
            if self.roster and self.source is Source.MOODLE:
                self.worksheet = self.roster.worksheet
            by_sender = self._files_by_sender(is_told=source is not None)
        whose = self._owners({sender: _latest(sent) for sender, sent in by_sender.items()})
        self._deliver_all(by_sender, whose)
        for sender, sent in by_sender.items():
            if not whose[sender].students:
                self._set_aside(sent, whose[sender])
        return self.collected

    def _deliver_all(self, by_sender: dict[str, Sent], whose: dict[str, Owners]) -> None:
        keys = list(by_sender)
        starts = range(0, len(keys), SENDERS_AT_ONCE)
        for start in tqdm(starts, "Collecting", unit="batch", leave=False, delay=1):
            batch = keys[start : start + SENDERS_AT_ONCE]
            students = [student for sender in batch for student in whose[sender].students]
            with self.ledger.week(self.week, students) as week:
                for sender in batch:
                    self._deliver(week, by_sender[sender], whose[sender])
                week.take_in_folders()

    def _refuse_another_assignment(self) -> None:
        roster = self.roster
        if not (roster and roster.worksheet):
            return
        if self.ledger.register.is_another_assignments(self.week, roster.people):
            raise Problem(
                f"{roster.sheet.name} is the worksheet of another assignment than {self.week}'s "
                "work came from. Check the week. To collect it all the same, add --from moodle."
            )

    def _owners(self, latest: Senders) -> dict[str, Owners]:
        """Enrol the roster, and find each sender's owners."""
        ledger, week, roster = self.ledger, self.week, self.roster
        if roster and self.worksheet:
            return self._owners_by_worksheet(latest, roster, self.worksheet)
        if roster:
            self.collected.notes += owners.enrol(ledger, roster).notes
        with ledger.transaction():
            finder = senders.ByRegister(ledger, week, latest, roster)
            whose = {key: finder.owners(origin) for key, origin in latest.items()}
        senders.name_the_anonymous(ledger, week, latest, whose)
        if self.source is Source.CANVAS:
            self.collected.notes += senders.note_on_canvas_groups(ledger, week, latest, whose)
        return whose

    def _owners_by_worksheet(
        self, latest: Senders, roster: Roster, worksheet: Worksheet
    ) -> dict[str, Owners]:
        by_number = {person.participant: person for person in roster.people}
        rows = {key: senders.rows_for(origin, roster, by_number) for key, origin in latest.items()}
        enrolled = owners.Enrolled()
        # The worksheet of another assignment has other numbers, times and extensions.
        if any(rows.values()):
            enrolled = owners.enrol(self.ledger, roster, self.week)
            self.collected.notes += enrolled.notes
        return {
            key: senders.by_worksheet(origin, rows[key], enrolled, worksheet)
            for key, origin in latest.items()
        }

    def _files_by_sender(self, is_told: bool) -> dict[str, Sent]:
        """Those that have no sender are set aside. `is_told` says whether --from was given."""
        by_sender: dict[str, Sent] = defaultdict(dict)
        for path, origin in self.listing.origins(self.source).items():
            why = "" if origin else f"its path does not say whose {self.week} it is"
            if self.source is Source.FOLDER and not is_told:
                why = self.listing.unsaid_format(path, origin) or why
            if origin and not why:
                by_sender[_key(origin)][path] = origin
            else:
                unmatched = Unmatched({path: self.found[path].read()}, why)
                set_aside(self.ledger, self.week, unmatched, self.collected)
        return by_sender

    def _work(self, sent: Sent) -> Files:
        work: Files = {}
        for path, origin in sent.items():
            name = origin.file
            if name in work:
                name = f"{origin.upload}-{name}"
            if self.source is not Source.FOLDER:
                name = as_upload(name)
            work[name] = self.found[path].read()
        return portable.renamed(work)

    def _arrival(self, sent: Sent, work: Files) -> Arrival:
        path = _main_file(sent)
        arrival = Arrival(
            submission=fingerprint(work),
            source=self.source,
            path=path,
            sender=sent[path].sender,
            upload=_latest(sent).upload,
            packed=max(self.found[path].dated for path in sent),
            handed_in=sent[path].handed_in,
            marked_late=any(origin.late for origin in sent.values()),
        )
        if self.source is Source.GRADESCOPE and not arrival.handed_in:
            arrival.doubt = "Gradescope's export gives it no time that can be read"
        stamp = folders.stamp_of(work)
        return folders.with_stamp(arrival, stamp) if stamp else arrival

    def _deliver(self, week: WeekLedger, sent: Sent, whose: Owners) -> None:
        if not whose.students:
            return
        work, worksheet, notes = self._work(sent), self.worksheet, self.collected.notes
        arrival = replace(self._arrival(sent, work), group=whose.group)
        notes += whose.notes
        if worksheet:  # a group's members may not all have the time on their row
            rows = filter(None, whose.students.values())
            arrival.handed_in = max(map(worksheet.handed_in, rows))
        for student, row in whose.students.items():
            sender = row.participant if row else arrival.sender
            deliver(week, replace(arrival, student=student, sender=sender), work, self.collected)
            if worksheet and row and worksheet.is_draft(row):
                notes.append(f"{student}: Moodle has this as a draft, not submitted.")
            if arrival.marked_late:
                notes.append(f"{student}: Canvas marks this LATE, and does not say by how much.")
        for path in portable.paths(sent).values():
            (self.ledger.course.unmatched(self.week) / path).unlink(missing_ok=True)

    def _set_aside(self, sent: Sent, whose: Owners) -> None:
        arrival = self._arrival(sent, self._work(sent))
        if self.worksheet and self.roster and whose.candidates:
            for row in self.roster.people:
                if row.participant == arrival.sender:
                    arrival.handed_in = self.worksheet.handed_in(row)
        data = {path: self.found[path].read() for path in sent}
        unmatched = Unmatched(data, whose.why, whose.candidates, arrival)
        set_aside(self.ledger, self.week, unmatched, self.collected)


def _latest(sent: Sent) -> Origin:
    return max(sent.values(), key=lambda origin: origin.upload)


def _main_file(sent: Sent) -> str:
    """Feedback goes back under its name, so a notebook is best, and then a zip."""

    def suitability(path: str) -> tuple[bool, bool, int]:
        name = path.lower()
        return name.endswith(".ipynb"), name.endswith(".zip"), sent[path].upload

    return max(sent, key=suitability)


def _key(origin: Origin) -> str:
    """A Moodle group and a participant can have the same number."""
    return f"{origin.sender} {origin.person.name}" if origin.person.participant else origin.sender
