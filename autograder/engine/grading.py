"""Grade what is new or stale in a class, and record it."""

import time
from dataclasses import dataclass, field
from pathlib import Path

from .. import files
from ..bundling.make import make_bundle
from ..course.submitted import TIMESTAMP_FILE, take_in
from ..grade.bundle import Bundle
from ..grade.result import Graded
from ..grade.version import kit_version
from ..ledger.ledger import Ledger
from ..ledger.week import WeekLedger
from ..problem import Problem
from ..records import store
from ..records.facts import Outline
from ..records.log import TOTAL, Change
from ..sandbox.backends import NONE
from .running import Options, running, start_workers
from .summary import Summary, Tally

SECONDS_BETWEEN_COMMITS = 1.0


def grade(ledger: Ledger, week: str, options: Options) -> Summary:
    if options.scheduler and options.isolation == NONE:
        raise Problem(
            "Workers always isolate students' code. Leave out --no-isolation or --scheduler."
        )
    with ledger.course.lock():
        return Grading(ledger, week, options).run()


@dataclass
class Survey:
    """The chosen students' work, as it is at one moment."""

    authors: set[str] = field(default_factory=set)  # whose folders count
    waiting: set[str] = field(default_factory=set)  # those of them that need grading
    source_was_edited: bool = False
    tally: Tally = field(default_factory=Tally)


class Grading:
    def __init__(self, ledger: Ledger, week: str, options: Options) -> None:
        self.ledger, self.course, self.name, self.options = ledger, ledger.course, week, options
        secret = self.course.secret() if self.course.has_syllabus else ""
        wording = ledger.sources(week).wording
        self.grader = files.digest(kit_version(), secret, options.isolation, wording)
        self.summary = Summary(week)

    def run(self) -> Summary:
        survey = self._survey()
        if not survey.authors:
            raise self._nothing_to_grade()
        self.summary.unchanged = len(survey.authors - survey.waiting)
        if survey.waiting:
            start_workers(self.options)
            self._grade(self._record_bundle(), sorted(survey.waiting))
            survey = self._survey()
        elif survey.source_was_edited:
            self._record_bundle()
            survey = self._survey()
        self.summary.tally = survey.tally
        return self.summary

    def _survey(self) -> Survey:
        survey = Survey()
        for batch in self.ledger.batches(self.name):
            with self.ledger.week(self.name, batch) as week:
                week.read_why_held()
                store.fill_in_details(week.db, self.name, week.results, items=[])  # for notes
            self._note_changes(week.changes)
            survey.source_was_edited = self._source_was_edited(week)
            for student in batch:
                if self.options.student in (None, student) and week.standings[student].submission:
                    self._add_to(survey, week, student)
        return survey

    def _add_to(self, survey: Survey, week: WeekLedger, student: str) -> None:
        survey.tally.add(week.standings[student])
        for author in week.groups.authors(student):
            survey.authors.add(author)
            if self._needs_grading(week, author):
                survey.waiting.add(author)

    def _nothing_to_grade(self) -> Problem:
        if self.options.student is not None:
            self.ledger.register.require(self.options.student)
            folder = self.course.path("submitted", self.name, self.options.student)
            return Problem(f"{folder} does not exist. Collect it first.")
        return Problem(
            f"Nobody has handed in {self.name} yet. Run `losslab collect {self.name}` first."
        )

    def _needs_grading(self, week: WeekLedger, author: str) -> bool:
        """Stale work does. So does held work, and what another version of the grader judged."""
        if self.options.force or not week.record.has_current_result(author):
            return True
        result = week.results[author]
        return result.is_held or result.grader != self.grader or not self._is_shown(week, author)

    def _is_shown(self, week: WeekLedger, author: str) -> bool:
        """Whether Formgrader has the notebooks, with the timestamp that it looks for."""
        folder = self.course.path("autograded", self.name, author)
        notebooks = {item.notebook for item in week.items}
        sent = self.course.path("submitted", self.name, author) / TIMESTAMP_FILE
        if sent.is_file() and _bytes_of(sent) != _bytes_of(folder / TIMESTAMP_FILE):
            return False
        return all((folder / f"{name}.ipynb").exists() for name in notebooks)

    def _source_was_edited(self, week: WeekLedger) -> bool:
        last = week.facts.last(Outline)
        return not last or last.sources != self.ledger.sources(self.name).everything

    def _note_changes(self, changes: list[Change]) -> None:
        for change in changes:
            if change.cell != TOTAL and change.old != change.new:
                self.summary.changes.append(change)

    def _record_bundle(self) -> Bundle:
        bundle = make_bundle(self.course, self.name)
        with self.ledger.transaction():
            self._catch_up()  # the rows of a dropped cell are about to go, with what is typed there
            with self.ledger.week(self.name, students=[]) as week:
                week.add_bundle(bundle)
                bundle.asked_for_one = week.asked_for_one()
            self._catch_up()
        return bundle

    def _catch_up(self) -> None:
        self._note_changes(self.ledger.catch_up_on_the_class(self.name))

    def _grade(self, bundle: Bundle, students: list[str]) -> None:
        from tqdm import tqdm  # a rerun needs none

        paths = {student: self.course.path("submitted", self.name, student) for student in students}
        submissions = ((student, take_in(path)[0]) for student, path in paths.items())
        title, count = f"Grading {self.name}", len(students)
        finished: list[Graded] = []
        last_commit = time.monotonic()
        with running(self.course, bundle, self.options, submissions, count) as results:
            for graded in tqdm(results, title, count, unit="notebook", leave=False, delay=0.5):
                finished.append(graded)
                self.summary.back_ends.add(graded.result.isolation)
                self.summary.passed_over |= graded.passed_over
                if time.monotonic() - last_commit > SECONDS_BETWEEN_COMMITS:
                    self._store(finished)
                    finished, last_commit = [], time.monotonic()
            self._store(finished)

    def _store(self, finished: list[Graded]) -> None:
        """Formgrader never has a notebook beside the rows of another answer, even after a kill."""
        students = [graded.student for graded in finished]
        for student in students:
            folder = self.course.path("autograded", self.name, student)
            for old in [*folder.glob("*.ipynb"), *folder.glob("attached/*")]:
                old.unlink()
        with self.ledger.week(self.name, students) as week:
            for graded in finished:
                graded.result.grader = self.grader
                week.add_result(graded.student, graded.result)
        self._note_changes(week.changes)
        for graded in finished:
            folder = self.course.path("autograded", self.name, graded.student)
            notebooks_last = sorted(graded.files, key=lambda name: name.endswith(".ipynb"))
            for name in notebooks_last:
                files.write(folder / name, graded.files[name])
        self.summary.graded += len(finished)


def _bytes_of(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""
