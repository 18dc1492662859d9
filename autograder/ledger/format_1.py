"""Turn a format 1 gradebook into facts. It is copied first, and changed in one transaction."""

import json
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import sqlalchemy as sql

from .. import files
from ..adapter import edits, schema, structure
from ..adapter.view import commented_cells
from ..bundling.make import make_bundle
from ..course.submitted import Unreadable, take_in
from ..grade.answers import prose_fingerprint
from ..grade.bundle import Bundle
from ..grade.find import Work, find
from ..grade.notebook import Cell
from ..grade.rebuild import rebuild
from ..grade.result import Held, ItemResult, Result, Status
from ..problem import Problem
from ..records import tables
from ..records.facts import GivenRounding, Mark, Outline, SheetRow
from ..records.standing import Standing
from ..records.store import isolation_in
from ..rounding import is_tie
from . import folders
from .format_1_rules import Stored, old_fingerprint, old_item, old_score
from .formgrader import mark_from
from .policies import take_in_policies
from .week import WeekLedger

if TYPE_CHECKING:
    from .ledger import Ledger

BACKUP_FILE = "gradebook.db.format-1"
STALE = "format 1"  # a fingerprint that no bundle has


def migrate(ledger: "Ledger") -> None:
    db = ledger.db
    with ledger.transaction():
        old = sql.MetaData()
        old.reflect(db)
        results: dict[str, dict[str, Stored]] = defaultdict(dict)
        for row in db.execute(old.tables["losslab_result"].select()):
            results[row.week][row.student] = stored = json.loads(row.data)
            if stored["format"] != 1:
                tables.refuse_newer(max(stored["format"], tables.FORMAT + 1))
        shelf = db.execute(old.tables["losslab_shelf"].select()).all()
        _back_up(db, old, ledger.course.root / BACKUP_FILE)
        for name in ("losslab_result", "losslab_shelf"):
            old.tables[name].drop(db)
        tables.create(db)
        schema.add_indexes(db)
        ledger.read_calendar()
        if ledger.course.has_syllabus:
            take_in_policies(ledger, quietly=True)
        for name in dict.fromkeys([*ledger.weeks_with_work(), *results]):
            shelved = [row for row in shelf if row.week == name]
            WeekMigration(ledger, name, results[name]).run(shelved)


def _back_up(db: sql.Connection, old: sql.MetaData, path: Path) -> None:
    """To an SQLite file, whatever kind of database the gradebook is."""
    draft = path.with_name(f"{path.name}.draft")
    draft.unlink(missing_ok=True)
    with tables.connect(f"sqlite:///{draft}") as copy, copy.begin():
        old.create_all(copy)
        for table in old.sorted_tables:
            if rows := [row._asdict() for row in db.execute(table.select())]:
                copy.execute(table.insert(), rows)
    draft.replace(path)


class WeekMigration:
    def __init__(self, ledger: "Ledger", name: str, results: dict[str, Stored]) -> None:
        self.ledger, self.course, self.stored = ledger, ledger.course, results
        self.week = WeekLedger(ledger, name, None)
        self.is_in_course = name in ledger.weeks_with_work() or name in self.course.weeks
        self.bundle: Bundle | None = None
        if results and self.is_in_course:
            try:
                self.bundle = make_bundle(self.course, name)
            except Problem:  # then its results are stale, and `grade` will say what is wrong
                self.bundle = None
        self.fingerprint = old_fingerprint(self.course, self.bundle) if self.bundle else ""
        self.work: dict[str, dict[str, tuple[str, Path]]] = defaultdict(dict)

    def run(self, shelf: list[Any]) -> None:
        for student in self.course.students(self.week.name):
            self._take_in_history(student)
        if self.is_in_course:
            self.week.take_in_folders()
        if self.stored:
            self._add_outline()
            for student, stored in self.stored.items():
                self._add_result(student, stored)
            for row in shelf:
                self._add_shelved(row)
            self._add_marks()
        if self.is_in_course:
            for standing in list(self.week.standings.values()):
                self._keep_rounding(standing)
            self.week.settle(quietly=True)

    def _take_in_history(self, student: str) -> None:
        """Earlier submissions become arrivals, and every folder is known by its old fingerprint."""
        kept = folders.earlier(self.course, self.week.name, student)
        current = self.course.path("submitted", self.week.name, student)
        for path in [*sorted(kept.glob("*"), key=lambda p: (len(p.name), p.name)), current]:
            work, submission = take_in(path)
            self.work[student][self._old_submission(path, work)] = submission, path
            folder = folders.Folder(submission, folders.stamp_of(work))
            for arrival in folders.read_receipt(path, student, folder):
                self.ledger.note_sender(self.week.name, self.week.add(arrival))

    def _old_submission(self, path: Path, work: dict[str, bytes] | Unreadable) -> str:
        if isinstance(work, Unreadable):
            return files.digest(str(work))
        supplied = set(self.bundle.supplies) - set(self.bundle.own_files) if self.bundle else set()
        everything = {n: d for n, d in files.contents(path).items() if not n.startswith("losslab/")}
        kept = {name: data for name, data in everything.items() if name not in supplied}
        return files.digest(list(kept), *kept.values())

    def _add_outline(self) -> None:
        if self.bundle:
            sources = self.ledger.sources(self.week.name).everything
            outline = Outline(
                items=self.bundle.items, bundle=self.bundle.fingerprint, sources=sources
            )
            self.week.note_asked(self.bundle.items)
        else:
            items = [old_item(item) for item in next(iter(self.stored.values()))["items"]]
            outline = Outline(items=items, bundle=STALE, sources=STALE)
        self.commented = commented_cells(self.week.add(outline).items)

    def _answers_in(self, path: Path | None) -> dict[str, tuple[str, str]]:
        """Each answer's text and fingerprint as the grader finds them now. No code runs."""
        work = take_in(path)[0] if path else None
        if not self.bundle or not isinstance(work, dict):
            return {}
        try:
            works = find(self.bundle, work).works
        except Held:
            return {}
        return {a.item.key: (a.text, a.fingerprint) for work in works for a in work.answers}

    def _answers_as_stored(self, stored: Stored) -> dict[str, tuple[str, str]]:
        """Without the files, the answers' own text has to do."""
        texts = {f"{item['notebook']}/{item['cell']}": item["answer"] for item in stored["items"]}
        found = {}
        for master in self.bundle.masters if self.bundle and any(texts.values()) else ():
            cells = []
            for cell in master.cells:
                text = texts.get(cell.answers.key) if cell.answers else None
                cells.append(Cell(cell.kind, text or cell.released, cell.name, cell.id))
            for answer in Work(master, rebuild(master, cells)).answers:
                found[answer.item.key] = answer.text, answer.fingerprint
        return found

    def _add_result(self, student: str, stored: Stored) -> None:
        submission, path = self.work[student].get(
            stored["submission"], (stored["submission"], None)
        )
        is_current = self.bundle and stored["assignment"] == self.fingerprint
        bundle = self.bundle.fingerprint if self.bundle and is_current else STALE
        result = Result({}, submission, bundle, STALE, isolation_in(stored), stored["notes"])
        answers = self._answers_in(path) if path else self._answers_as_stored(stored)
        for item in stored["items"]:
            key, status = f"{item['notebook']}/{item['cell']}", Status(item["status"])
            share = float(status is Status.CORRECT)
            if item["max_score"]:
                share = (item["score"] or 0) / item["max_score"]
            answer = answers[key][1] if key in answers else prose_fingerprint(item["answer"])
            if status is Status.HELD and not answers:
                answer = submission
            told = [item[name] for name in ("message", "mistake", "criteria", "answer")]
            result.items[key] = ItemResult(status, share, answer, *told)
            if item["by_hand"]:
                self._add_sheet_row(student, item, result)
        self.week.add_result(student, result)

    def _add_sheet_row(self, student: str, item: Stored, result: Result) -> None:
        """A marker may still have a sheet that the old release wrote."""
        place, key = (item["notebook"], item["cell"]), f"{item['notebook']}/{item['cell']}"
        code = files.digest(self.course.secret(), self.week.name, student, place, item["answer"])
        row = SheetRow(
            student=student,
            item=key,
            submission=result.submission,
            answer=result.items[key].answer,
            code=f"m-{code[:10]}",
            out_of=item["max_score"],
        )
        self.week.add(row)

    def _add_shelved(self, row: Any) -> None:
        """A mark that was set aside goes with whichever kept submission has its answer."""
        item = self.commented.get(row.cell, row.cell)
        submission, answer = row.answer, row.answer
        if row.answer == "*" and row.student in self.week.results:  # its item was dropped
            submission = self.week.results[row.student].submission
        for fingerprint, path in self.work[row.student].values():
            text, found = self._answers_in(path).get(item, ("", ""))
            if found and prose_fingerprint(text) == row.answer:
                submission, answer = fingerprint, found
        cells = structure.read_structure(self.ledger.db, self.week.name)
        mark = self.week.next_mark(row.student, item, submission, answer)
        if row.manual_score is not None or row.extra_credit is not None:
            mark.score, mark.extra = row.manual_score, row.extra_credit
            mark.out_of = cells.points.get(item) if cells else None
        mark.set_comment(row.cell.rpartition("/")[2], row.manual_comment or "")
        self._sign(mark)

    def _add_marks(self) -> None:
        db, name = self.ledger.db, self.week.name
        cells = structure.read_structure(db, name)
        if cells is None:
            return
        for edit in edits.read_edits(db, cells, None):
            item = self.commented.get(edit.cell, edit.cell)
            result = self.week.results.get(edit.student)
            if not result or item not in result.items:
                continue
            points = cells.points.get(item, 0)
            about = edits.About(item, result.submission, result.items[item].answer, points)
            self._sign(mark_from(self.week, edit, about))
            edits.acknowledge(db, name, edit, about)

    def _sign(self, mark: Mark) -> None:
        """Add a mark, under the name that the log has for it."""
        log, cell = tables.log, mark.item.rpartition("/")[2]
        query = sql.select(log).filter_by(week=self.week.name, student=mark.student, cell=cell)
        query = query.where(log.c.reason != "graded again").order_by(log.c.id.desc())
        entry = self.ledger.db.execute(query).first()
        mark.marker, mark.reason = (entry.who, entry.reason) if entry else ("someone", "Formgrader")
        self.week.add(mark)

    def _keep_rounding(self, standing: Standing) -> None:
        """Format 1 rounded a half cent by the chance of binary fractions. Those totals stay."""
        exact = sum(score.exact or 0 for score in standing.scores)
        exact -= sum(standing.exact_penalties.values())
        if standing.total is None or not is_tie(round(exact, 5)):
            return
        earned = sum(old_score(score) for score in standing.scores)
        penalty = round(earned * standing.lateness.share_lost, 6)
        if not self.course.has_syllabus:
            penalty = sum(standing.exact_penalties.values())
        if (total := round(earned - penalty, 2)) != standing.total:
            self.week.add(GivenRounding(student=standing.student, exact=exact, total=total))
