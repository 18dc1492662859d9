"""One week of the ledger, within one transaction."""

import dataclasses
import functools
import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeVar

from sqlalchemy import select

from .. import dates, files
from ..adapter import edits, structure, view
from ..adapter.edits import Edit
from ..adapter.plain_terms import plain_terms
from ..course.outline import Item
from ..grade.bundle import Bundle
from ..grade.result import Result
from ..lms.anonymous import takes_part_in
from ..records import log, store, tables
from ..records.facts import AboutAnswer, Arrival, AskedForOne, Fact, Mark, Outline, StatedTime
from ..records.groups import Groups
from ..records.log import Change
from ..records.marks import last_mark
from ..records.standing import Standing
from ..records.tables import Students
from ..records.terms import Terms
from ..records.totals import WeekRecord, standing
from . import folders
from .changes import NOTHING, Comparison, snapshot

if TYPE_CHECKING:
    from .ledger import Ledger

SomeFact = TypeVar("SomeFact", bound=Fact)
SHOWN_AT_ONCE = 200


class WeekLedger:
    """With `students`, it reads only theirs and their partners', so its cost is not the class's."""

    def __init__(self, ledger: "Ledger", name: str, students: Students) -> None:
        self.ledger, self.course, self.db = ledger, ledger.course, ledger.db
        self.name, self.students = name, students
        self.facts = store.read_facts(self.db, name, students)
        if students and (partners := self._partners_of(students)):
            self.students = [*students, *partners]
            self.facts = store.read_facts(self.db, name, self.students)
        self.results = store.read_results(self.db, name, self.students)
        self.submissions: dict[str, str] = {}
        self.changes: list[Change] = []
        self.is_unsettled = False
        self._new: set[int] = set()

    @property
    def _listed_groups(self) -> list[list[str]]:
        entry = self.course.syllabus.weeks.get(self.name) if self.course.has_syllabus else None
        return entry.groups if entry else []

    def _partners_of(self, students: Sequence[str]) -> list[str]:
        found = set()
        for group in self._listed_groups:
            if not set(group).isdisjoint(students):
                found |= set(group) & self.ledger.register.students.keys()
        if groups := {arrival.group for arrival in self.facts.of_everyone(Arrival)} - {""}:
            senders = store.sent_by_groups(self.db, self.name, groups)
            found |= senders & self.ledger.register.students.keys()  # not those since named
        return sorted(found - set(students))

    # What follows from the facts. It is worked out when asked for, and again after any addition.

    @functools.cached_property
    def bundle(self) -> str:
        """The fingerprint of the week's bundle as it would be made now."""
        outlines = self.facts.of(Outline)
        if not outlines:
            return ""
        sources = self.ledger.sources(self.name)
        unedited = [outline for outline in outlines if outline.sources == sources.everything]
        return unedited[-1].bundle if unedited else sources.scores

    @property
    def outline(self) -> Outline | None:
        outlines = self.facts.of(Outline)
        current = [outline for outline in outlines if outline.bundle == self.bundle]
        return (current or outlines)[-1] if outlines else None

    @functools.cached_property
    def items(self) -> list[Item]:
        """With the rubrics as they are now, so that reweighting a line needs no grading."""
        outline = self.outline
        if not outline:
            return []
        sources = self.ledger.sources(self.name)
        if outline.sources == sources.everything:
            return outline.items
        return [
            dataclasses.replace(item, rubric=sources.rubrics.get(item.name, item.rubric))
            for item in outline.items
        ]

    @functools.cached_property
    def groups(self) -> Groups:
        return Groups(self._listed_groups, self.facts, self.submissions)

    @property
    def terms(self) -> Terms:
        if self.course.has_syllabus:
            return Terms.of(self.course.syllabus, self.name, self.facts)
        terms = plain_terms(self.db, self.course.config, self.name)
        terms.take_extensions(self.facts)
        return terms

    @functools.cached_property
    def record(self) -> WeekRecord:
        resubmitted = set()
        for mark in self.facts.of_everyone(Mark):
            result = self.results.get(mark.student)
            is_in_a_group = len(self.groups.members(mark.student)) > 1
            if is_in_a_group or (result and result.submission != mark.submission):
                resubmitted.add(mark.student)
        terms = self.terms
        for student in list(terms.extensions):  # the syllabus's own groups share theirs already
            terms.share_extension(self.groups.members(student))
        return WeekRecord(
            name=self.name,
            now=self.ledger.now,
            terms=terms,
            facts=self.facts,
            items=self.items,
            bundle=self.bundle,
            submissions=self.submissions,
            results=self.results,
            groups=self.groups,
            earlier_answers=store.earlier_answers(self.db, self.name, list(resubmitted)),
            unmatched=set(files.listing(self.course.unmatched(self.name))),
            batches=list(map(dates.from_record, store.batch_times(self.db, self.name))),
        )

    @functools.cached_property
    def standings(self) -> dict[str, Standing]:
        everyone = self.students
        if everyone is None:
            everyone = list({*self.ledger.register.students, *self.submissions})
            everyone = [student for student in everyone if takes_part_in(student, self.name)]
        return {student: standing(self.record, student) for student in sorted(everyone)}

    def standing_of(self, student: str) -> Standing:
        return self.standings.get(student) or standing(self.record, student)

    def _forget(self, *also: str) -> None:
        for name in ("record", "standings", *also):
            vars(self).pop(name, None)

    def read_details(self, students: Students = None) -> None:
        """Hints and answers are large, so results come without them until this is called."""
        chosen = self.results if students is None else students
        wanted = {member for student in chosen for member in self.groups.members(student)}
        results = {name: self.results[name] for name in wanted & self.results.keys()}
        store.fill_in_details(self.db, self.name, results)
        for student in wanted & self.standings.keys():
            self.standings[student] = standing(self.record, student)

    # Adding.

    def add(self, fact: SomeFact) -> SomeFact:
        fact.time = fact.time or self.ledger.timestamp
        store.add_fact(self.db, self.name, fact)
        self.facts.add(fact)
        self._new.add(fact.id)
        if isinstance(fact, Outline):
            self._forget("bundle", "items")
        elif isinstance(fact, Arrival):
            self._forget("groups")
        self.is_unsettled = True
        self._forget()
        return fact

    def add_result(self, student: str, result: Result) -> None:
        store.add_result(self.db, self.name, student, result)
        self.results[student] = result
        self.is_unsettled = True
        self._forget()

    def add_bundle(self, bundle: Bundle) -> None:
        """Record a bundle's items, and give nbgrader its cells."""
        sources = self.ledger.sources(self.name).everything
        outline = Outline(items=bundle.items, bundle=bundle.fingerprint, sources=sources)
        last = self.facts.last(Outline)
        if not last or dataclasses.replace(last, id=0, time="") != outline:
            self.add(outline)
        self.is_unsettled = True
        self.note_asked(bundle.items)
        self.take_in_edits()
        structure.write_structure(self.db, self.course.settings["course_id"], bundle)

    def asked_for_one(self) -> list[str]:
        return [name for asked in self.facts.of(AskedForOne) for name in asked.questions]

    def note_asked(self, items: list[Item]) -> None:
        known = self.asked_for_one()
        if new := [item.name for item in items if item.takes_one_letter and item.name not in known]:
            self.add(AskedForOne(questions=new))

    def next_mark(self, student: str, item: str, submission: str, answer: str) -> Mark:
        """A mark to fill in and add. It starts with what the last one on this answer said."""
        about = Mark(student=student, item=item, submission=submission, answer=answer)
        if last := self.mark_on(about):
            about.score, about.out_of, about.extra = last.score, last.out_of, last.extra
            about.comments, about.lines = dict(last.comments), last.lines
        return about

    def mark_on(self, about: AboutAnswer) -> Mark | None:
        marks = self.groups.marks(about.student)
        history = store.earlier_answers(self.db, self.name, list({mark.student for mark in marks}))
        return last_mark(marks, about.item, about.submission, about.answer, history)

    # Taking in what has happened outside.

    def catch_up(self) -> None:
        self.take_in_folders()
        self.take_in_edits()

    def take_in_folders(self) -> None:
        found = folders.look(self.db, self.course, self.name, self.students)
        self.submissions = {student: folder.submission for student, folder in found.items()}
        self.is_unsettled = True
        self._forget("groups")
        for student, folder in found.items():
            if any(
                seen.stamp == folder.stamp
                for seen in self.facts.sightings(student, folder.submission)
            ):
                continue
            path = self.course.path("submitted", self.name, student)
            group = next((each for each in self._listed_groups if student in each), [])
            for arrival in folders.account_for(path, student, folder, self.facts, group):
                self.add(arrival)
                self.ledger.note_sender(self.name, arrival)
        if self.course.has_syllabus:
            self._take_in_stated_times()
            if self.submissions:
                self.ledger.fix_deadline(self.name)

    def _take_in_stated_times(self) -> None:
        for student, moment in self.course.syllabus.entry(self.name).handed_in.items():
            last, work = self.facts.last(StatedTime, student), self.groups.submission(student)
            stated = dates.to_record(moment)
            if work and (not last or last.handed_in != stated):
                self.add(StatedTime(student=student, handed_in=stated, submission=work))

    def take_in_edits(self) -> None:
        """Formgrader's edits become marks, on the answers that their rows stood for."""
        cells = structure.read_structure(self.db, self.name)
        if not cells or not self.outline:
            return
        items = view.commented_cells(self.outline.items)
        for edit in edits.read_edits(self.db, cells, self.students):
            if edit.is_comment and not edit.shown and edit.cell not in items:
                continue
            about = self._subject_of(edit, items, cells.points)
            self.add(self.mark_from(edit, about))
            edits.acknowledge(self.db, self.name, edit, about)

    def _subject_of(
        self, edit: Edit, items: dict[str, str], points: dict[str, float]
    ) -> edits.About:
        """In a plain course, nbgrader's own autograder may have made the row, or filled it anew.

        It is then about the work whose timestamp the gradebook has.
        """
        work, shown = self.submissions.get(edit.student, ""), edit.about
        if shown and (self.course.has_syllabus or not self._is_dated_as(edit, work)):
            return shown
        if shown and (shown.submission == work or self._is_dated_as(edit, shown.submission)):
            return shown
        has_stamp = any(seen.stamp for seen in self.facts.sightings(edit.student, work))
        if edit.timestamp and has_stamp and not self._is_dated_as(edit, work):
            work = f"handed in at {edit.timestamp}"
        item = items.get(edit.cell, edit.cell)
        return edits.About(item, work, "", points.get(item, 0))

    def _is_dated_as(self, edit: Edit, submission: str) -> bool:
        return any(
            edit.has_time(seen.stamp) for seen in self.facts.sightings(edit.student, submission)
        )

    def mark_from(self, edit: Edit, about: edits.About) -> Mark:
        mark = self.next_mark(edit.student, about.item, about.submission, about.answer)
        mark.marker, mark.reason = self.ledger.who, "Formgrader"
        if edit.is_comment:
            mark.set_comment(edit.cell.rpartition("/")[2], edit.comment)
            mark.reason = "comment in Formgrader"
        elif edit.shown and edit.score == edit.shown.score:
            mark.extra, mark.reason = edit.extra, "extra credit in Formgrader"
        else:
            mark.give(edit.score, about.points)
            mark.extra = edit.extra
        return mark

    # Giving out what follows.

    def settle(self, quietly: bool = False) -> None:
        """Log each change since the last time, and bring nbgrader's tables up to date."""
        query = select(tables.logged).where(*tables.about(tables.logged, self.name, self.students))
        logged = {row.student: json.loads(row.data) for row in self.db.execute(query)}
        outline, record = self.outline.id if self.outline else 0, self.record
        changed, changes = [], []
        for student, found in self.standings.items():
            if not (found.has_work or found.result or student in logged):
                continue
            before, now = logged.get(student, NOTHING), snapshot(record, found, outline)
            if before != now or self._has_new_marks(student):
                changed.append({"student": student, "data": json.dumps(now)})
                changes += Comparison(record, found, before, now, self._new).changes()
        tables.replace_rows(self.db, tables.logged, self.name, changed)
        if not quietly:
            log.add_changes(self.db, self.name, changes, self.ledger.now, self.ledger.who)
            self.changes += changes
        self._new, self.is_unsettled = set(), False
        self._show({row["student"] for row in changed})

    def _has_new_marks(self, student: str) -> bool:
        last = self.facts.last(Mark, student)
        return last is not None and last.id in self._new

    def _show(self, changed: set[str]) -> None:
        cells = structure.read_structure(self.db, self.name)
        if not cells or not self.outline:
            return
        structure.write_points(self.db, cells, self.record.points)
        if self.course.has_syllabus:
            structure.write_deadline(self.db, cells, self.record.terms.due)
        shown = view.students_shown(self.db, cells)
        chosen = [
            found
            for name, found in self.standings.items()
            if found.result and (name in changed or name not in shown)
        ]
        for start in range(0, len(chosen), SHOWN_AT_ONCE):
            view.show(self.db, cells, self.record, chosen[start : start + SHOWN_AT_ONCE])
