"""One week of the ledger, within one transaction."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING

from .. import dates, files
from ..adapter import structure, view
from ..adapter.plain_terms import plain_terms
from ..course.outline import Item
from ..grade.bundle import Bundle
from ..grade.result import Result
from ..records import log, store
from ..records.facts import AboutAnswer, Arrival, AskedForOne, Mark, Outline, StatedTime
from ..records.groups import Groups
from ..records.log import Change
from ..records.marks import marks_about
from ..records.standing import Standing, State
from ..records.tables import Students
from ..records.terms import Terms
from ..records.totals import WeekRecord, standing
from ..records.week_facts import SomeFact
from . import folders
from .changes import compare_with_the_log
from .formgrader import take_in_edits

if TYPE_CHECKING:
    from .ledger import Ledger


class WeekLedger:
    """With `students`, it reads only theirs and their partners', so its cost is not the class's."""

    def __init__(self, ledger: "Ledger", name: str, students: Students) -> None:
        self.ledger, self.course, self.db = ledger, ledger.course, ledger.db
        self.name, self.students = name, students
        self.facts = store.read_facts(self.db, name, students)
        while self.students and (partners := self._partners_of(self.students)):
            self.students = [*self.students, *partners]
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
        """Anyone else who is listed in a group with these, or has sent work with them."""
        found: set[str] = set()
        given = set(students)
        for group in self._listed_groups:
            if not given.isdisjoint(group):
                found.update(group)
        groups = {arrival.group for arrival in self.facts.of_everyone(Arrival) if arrival.group}
        if groups:
            found |= store.sent_by_groups(self.db, self.name, groups)
        # An id may be mistyped, or be an anonymous sender's who has been named since.
        return sorted(name for name in found - given if name in self.ledger.register.students)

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
        """The last one that fits today's bundle, or failing that the last of all."""
        for outline in reversed(self.facts.of(Outline)):
            if outline.bundle == self.bundle:
                return outline
        return self.facts.last(Outline)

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
        terms = self.terms
        terms.share_extensions(self.groups.all())  # with those who only sent their work together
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
            earlier_answers=store.earlier_answers(
                self.db, self.name, self._with_travelling_marks()
            ),
            unmatched=set(files.listing(self.course.unmatched(self.name))),
            batches=list(map(dates.from_record, store.batch_times(self.db, self.name))),
        )

    def _with_travelling_marks(self) -> list[str]:
        """The students whose marks may have to be found on another submission's answers."""
        found = set()
        for mark in self.facts.of_everyone(Mark):
            result = self.results.get(mark.student)
            has_resubmitted = result and result.submission != mark.submission
            if has_resubmitted or len(self.groups.members(mark.student)) > 1:
                found.add(mark.student)
        return list(found)

    @functools.cached_property
    def standings(self) -> dict[str, Standing]:
        everyone = self.students
        if everyone is None:
            everyone = self.ledger.class_of(self.name, self.submissions)
        return {student: standing(self.record, student) for student in sorted(everyone)}

    def standing_of(self, student: str) -> Standing:
        return self.standings.get(student) or standing(self.record, student)

    def _forget(self, *also: str) -> None:
        """Drop cached properties, so that they are worked out again."""
        for name in ("record", "standings", *also):
            vars(self).pop(name, None)

    def read_details(self, students: Students = None, items: list[str] | None = None) -> None:
        """Hints and answers are large, so results come without them until this is called."""
        chosen = self.results if students is None else students
        wanted = {member for student in chosen for member in self.groups.members(student)}
        results = {name: self.results[name] for name in wanted & self.results.keys()}
        store.fill_in_details(self.db, self.name, results, items)
        for student in wanted & self.standings.keys():
            self.standings[student] = standing(self.record, student)

    def read_why_held(self) -> None:
        """The details of held work alone, since its standing quotes the grader's message."""
        held = [found.student for found in self.standings.values() if found.state is State.HELD]
        if held:
            self.read_details(held)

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
        take_in_edits(self)
        structure.write_structure(self.db, self.course.settings["course_id"], bundle)

    def asked_for_one(self) -> list[str]:
        return [name for asked in self.facts.of(AskedForOne) for name in asked.questions]

    def note_asked(self, items: list[Item]) -> None:
        known = self.asked_for_one()
        new = [item.name for item in items if item.takes_one_letter and item.name not in known]
        if new:
            self.add(AskedForOne(questions=new))

    def next_mark(self, student: str, item: str, submission: str, answer: str) -> Mark:
        """A mark to fill in and add. It starts with what the last one on this answer said."""
        about = Mark(student=student, item=item, submission=submission, answer=answer)
        if last := self.mark_on(about):
            about.score, about.out_of, about.extra = last.score, last.out_of, last.extra
            about.comments, about.lines = dict(last.comments), last.lines
        return about

    def mark_on(self, about: AboutAnswer) -> Mark | None:
        marks = self.marks_on(about)
        return marks[-1] if marks else None

    def marks_on(self, about: AboutAnswer) -> list[Mark]:
        marks = self.groups.marks(about.student)
        history = store.earlier_answers(self.db, self.name, list({mark.student for mark in marks}))
        return marks_about(marks, about.item, about.submission, about.answer, history)

    # Taking in what has happened outside.

    def catch_up(self) -> None:
        self.take_in_folders()
        take_in_edits(self)

    def take_in_folders(self) -> None:
        found = folders.look(self.db, self.course, self.name, self.students)
        self.submissions = {student: folder.submission for student, folder in found.items()}
        self.is_unsettled = True
        self._forget("groups")
        for student, folder in found.items():
            sightings = self.facts.sightings(student, folder.submission)
            if not any(seen.stamp == folder.stamp for seen in sightings):
                self._add_arrivals(student, folder)
        if self.course.has_syllabus:
            self._take_in_stated_times()
            if self.submissions:
                self.ledger.fix_deadline(self.name)

    def _add_arrivals(self, student: str, folder: folders.Folder) -> None:
        path = self.course.path("submitted", self.name, student)
        group = next((each for each in self._listed_groups if student in each), [])
        for arrival in folders.account_for(path, student, folder, self.facts, group):
            self.add(arrival)
            self.ledger.note_sender(self.name, arrival)

    def _take_in_stated_times(self) -> None:
        """Tie each new `handed_in` time of the syllabus to the work that is there now."""
        for student, moment in self.course.syllabus.entry(self.name).handed_in.items():
            last, work = self.facts.last(StatedTime, student), self.groups.submission(student)
            stated = dates.to_record(moment)
            if work and (not last or last.handed_in != stated):
                self.add(StatedTime(student=student, handed_in=stated, submission=work))

    # Giving out what follows.

    def settle(self, quietly: bool = False) -> None:
        """Log each change since the last time, and bring nbgrader's tables up to date."""
        changed, changes = compare_with_the_log(self, self._new)
        if not quietly:
            log.add_changes(self.db, self.name, changes, self.ledger.now, self.ledger.who)
            self.changes += changes
        self._new, self.is_unsettled = set(), False
        if self.outline:
            view.refresh(self.db, self.record, list(self.standings.values()), changed)
