"""Collect from a folder or a zip."""

import contextlib
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from ..archive import Member, Unsafe, folder_members, members
from ..course.submitted import EXCHANGE_FILES, fingerprint
from ..ledger import folders
from ..ledger.ledger import Ledger
from ..ledger.week import WeekLedger
from ..lms.downloads import Origin, canvas_origin, moodle_origin
from ..lms.folders import PlainFolder
from ..lms.person import Person
from ..lms.roster import Roster
from ..problem import Problem
from ..records import store
from ..records.facts import Arrival, Source
from . import owners
from .deliver import Collected, Files, Unmatched, deliver, set_aside
from .owners import Owners

MAX_BYTES, MAX_FILES, MAX_FILE_BYTES = 16 * 1024**3, 300_000, 500 * 1024**2
SENDERS_AT_ONCE = 100  # in one transaction
Group = dict[str, Origin]  # one sender's files, by their paths in the download


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[dict[str, Member]]:
    if path.is_dir():
        yield folder_members(path.resolve())
        return
    try:
        with zipfile.ZipFile(path, metadata_encoding="utf-8") as archive:
            found = members(archive, MAX_BYTES, MAX_FILES)
            if huge := [name for name, member in found.items() if member.size > MAX_FILE_BYTES]:
                raise Unsafe(f"{huge[0]} unpacks to more than {MAX_FILE_BYTES // 1024**2} MB")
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
    def __init__(
        self, ledger: Ledger, week: str, found: dict[str, Member], roster: Roster | None
    ) -> None:
        self.ledger, self.week, self.found, self.roster = ledger, week, found, roster
        self.worksheet = roster.worksheet if roster else None
        self.collected = Collected()
        self.source = Source.FOLDER

    def collect(self, source: Source | None) -> Collected:
        with self.ledger.week(self.week) as week:  # so that nothing is replaced unseen
            if week.submissions and not source:
                self._refuse_another_assignment()
            self.source = source or self._known_source()
            whose, groups = self._sort_out(is_told=source is not None)
        senders = list(groups)
        starts = range(0, len(senders), SENDERS_AT_ONCE)
        for start in tqdm(starts, "Collecting", unit="batch", leave=False, delay=1):
            batch = senders[start : start + SENDERS_AT_ONCE]
            students = [student for sender in batch for student in whose[sender].students]
            with self.ledger.week(self.week, students) as week:
                for sender in batch:
                    self._deliver(week, groups[sender], whose[sender])
                week.take_in_folders()
        for sender, group in groups.items():
            if not whose[sender].students:
                self._set_aside(group, whose[sender])
        return self.collected

    def _refuse_another_assignment(self) -> None:
        roster, register = self.roster, self.ledger.register
        if (
            roster
            and roster.worksheet
            and register.is_another_assignments(self.week, roster.people)
        ):
            raise Problem(
                f"{roster.sheet.name} is the worksheet of another assignment than {self.week}'s "
                "work came from. Check the week. To collect it all the same, add --from moodle."
            )

    def _known_source(self) -> Source:
        """From the sheet, or from the sheet that this week's work has come with before."""
        if self.roster and self.roster.source is not Source.FOLDER:
            return self.roster.source if self._fitting(self.roster.source) else Source.FOLDER
        arrivals = store.read_facts(self.ledger.db, self.week, None).of_everyone(Arrival)
        for source in (Source.MOODLE, Source.CANVAS):
            senders = {a.sender for a in arrivals if a.source is source and a.student}
            if any(origin.sender in senders for origin in self._fitting(source)):
                return source
        return Source.FOLDER

    def _fitting(self, source: Source) -> list[Origin]:
        return [origin for origin in self._origins(source).values() if origin]

    def _origins(self, source: Source) -> dict[str, Origin | None]:
        register, people = self.ledger.register, self.roster.people if self.roster else []
        if source is Source.MOODLE:
            return {path: moodle_origin(path) for path in self.found}
        if source is Source.CANVAS:
            ids = register.canvas_ids() | {person.canvas for person in people}
            return {path: canvas_origin(path, ids) for path in self.found}
        weeks = {*self.ledger.course.weeks, self.week}
        return PlainFolder(self.week, weeks, register.has_id).origins(self.found)

    def _sort_out(self, is_told: bool) -> tuple[dict[str, Owners], dict[str, Group]]:
        """Enrol the roster, and find each sender's files and owners."""
        if self.source is not Source.MOODLE:
            self.worksheet = None
        rows = self._worksheet_rows()
        enrolled = owners.Enrolled()
        # The worksheet of another assignment has other numbers, times and extensions.
        if self.roster and (not self.worksheet or any(rows.values())):
            enrolled = owners.enrol(self.ledger, self.roster, self.week if self.worksheet else "")
            self.collected.notes += enrolled.notes
        groups = self._groups(is_told)
        if self.worksheet:
            sheet = self.worksheet.sheet.name
            whose = {key: owners.owners_by_worksheet(rows[key], enrolled, sheet) for key in groups}
        else:
            senders = {key: next(iter(group.values())).person for key, group in groups.items()}
            whose = owners.owners_by_register(self.ledger.register, senders, self.week, self.roster)
        return whose, groups

    def _worksheet_rows(self) -> dict[str, list[Person]]:
        if not (self.worksheet and self.roster):
            return {}
        by_number = {person.participant: person for person in self.roster.people}
        senders = {_key(origin): origin.person for origin in self._fitting(Source.MOODLE)}
        return {key: owners.rows_for(who, self.roster, by_number) for key, who in senders.items()}

    def _groups(self, is_told: bool) -> dict[str, Group]:
        groups: dict[str, Group] = defaultdict(dict)
        for path, origin in self._origins(self.source).items():
            why = "" if origin else f"its path does not say whose {self.week} it is"
            if self.source is Source.FOLDER and not is_told:
                why = self._unsaid_format(path, origin) or why
            if origin and not why:
                groups[_key(origin)][path] = origin
            else:
                unmatched = Unmatched({path: self.found[path].read()}, why)
                set_aside(self.ledger, self.week, unmatched, self.collected)
        return groups

    def _unsaid_format(self, path: str, origin: Origin | None) -> str:
        """Read as a plain folder, such a name would make up a student."""
        if origin and self.ledger.register.has_id(origin.sender):
            return ""
        is_in_a_students_folder = origin and f"{origin.sender}/" in path
        if moodle_origin(path):
            system = "Moodle"
        elif canvas_origin(path, ()) and not is_in_a_students_folder:
            system = "Canvas"
        else:
            return ""
        advice = f"give its sheet as --roster, or say --from {system.lower()} or --from folder"
        return f"its name could be {system}'s; {advice}"

    def _work(self, group: Group) -> Files:
        work: Files = {}
        for path, origin in group.items():
            name = f"{origin.upload}-{origin.file}" if origin.file in work else origin.file
            if name in EXCHANGE_FILES and self.source is not Source.FOLDER:
                name = f"uploaded-{name}"  # an upload cannot date itself
            work[name] = self.found[path].read()
        return work

    def _arrival(self, group: Group, work: Files) -> Arrival:
        path = max(group, key=lambda path: (path.lower().endswith(".ipynb"), group[path].upload))
        arrival = Arrival(
            submission=fingerprint(work),
            source=self.source,
            path=path,
            sender=group[path].sender,
            upload=max(origin.upload for origin in group.values()),
            packed=max(self.found[path].dated for path in group),
            marked_late=any(origin.late for origin in group.values()),
        )
        stamp = folders.stamp_of(work)
        return folders.with_stamp(arrival, stamp) if stamp else arrival

    def _deliver(self, week: WeekLedger, group: Group, whose: Owners) -> None:
        if not whose.students:
            return
        work, worksheet, notes = self._work(group), self.worksheet, self.collected.notes
        arrival = self._arrival(group, work)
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
        for path in group:
            (self.ledger.course.unmatched(self.week) / path).unlink(missing_ok=True)

    def _set_aside(self, group: Group, whose: Owners) -> None:
        arrival = self._arrival(group, self._work(group))
        if self.worksheet and self.roster:
            rows = [person for person in self.roster.people if person.participant == arrival.sender]
            is_theirs = rows and whose.candidates
            arrival.handed_in = self.worksheet.handed_in(rows[0]) if is_theirs else ""
        data = {path: self.found[path].read() for path in group}
        unmatched = Unmatched(data, whose.why, whose.candidates, arrival)
        set_aside(self.ledger, self.week, unmatched, self.collected)


def _key(origin: Origin) -> str:
    """A Moodle group and a participant can have the same number."""
    return f"{origin.sender} {origin.person.name}" if origin.person.participant else origin.sender
