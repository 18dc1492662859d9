"""What `grade` has to say of a run, and of the class as it leaves it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..grade.result import Status
from ..records.log import Change
from ..records.standing import Standing, State
from ..sandbox.backends import NONE

MOST_LISTED = 40


@dataclass
class Tally:
    """Of the students who have work."""

    answers: Counter[Status] = field(default_factory=Counter)
    labels: dict[str, str] = field(default_factory=dict)  # of the items, by their cells
    notes: list[str] = field(default_factory=list)
    held: dict[str, list[str]] = field(default_factory=dict)  # students, by the cause
    ran_unisolated: bool = False

    def add(self, standing: Standing) -> None:
        student = standing.student
        for score in standing.scores:
            self.answers[score.status] += 1
            self.labels[score.item.cell] = score.item.label
        if standing.result:
            self.notes += [f"{student}: {note}" for note in standing.result.notes]
            self.ran_unisolated |= standing.result.isolation == NONE
        if standing.lateness.unknown and not standing.override:
            self.notes.append(f"{student}: Its time is needed: {standing.lateness.unknown}.")
        if standing.state is State.HELD:
            self.held.setdefault(standing.why, []).append(student)


@dataclass
class Summary:
    week: str
    graded: int = 0  # submissions: a group's counts once
    unchanged: int = 0
    tally: Tally = field(default_factory=Tally)
    changes: list[Change] = field(default_factory=list)  # of items' scores
    back_ends: set[str] = field(default_factory=set)  # that this run used
    passed_over: dict[str, str] = field(default_factory=dict)  # why, by the back end's name

    @property
    def headline(self) -> str:
        return f"{self.week}: graded {self.graded}, {self.unchanged} unchanged."

    def notes(self) -> Iterator[str]:
        counts = []
        for status, count in self.tally.answers.most_common():
            counts.append(f"{count} {status.replace('_', ' ')}")
        yield f"Answers: {', '.join(counts)}."
        yield from self._of_changes()
        yield from self.tally.notes
        yield from self._of_held_work()
        yield from self._of_isolation()

    def _of_changes(self) -> Iterator[str]:
        for change in self.changes[:MOST_LISTED]:
            label = self.tally.labels.get(change.cell, change.cell)
            yield f"Changed: {change.student}, {label}: {change.from_to}"
        if len(self.changes) > MOST_LISTED:
            yield f"`losslab log {self.week}` lists all {len(self.changes)} changes."

    def _of_held_work(self) -> Iterator[str]:
        """Each cause once, since one outdated test holds the whole class."""
        for why, students in self.tally.held.items():
            who = ", ".join(students)
            if len(students) > MOST_LISTED:
                who = f"{len(students)} students"
            yield f"{who}: Held: {why}."

    def _of_isolation(self) -> Iterator[str]:
        for name, why in self.passed_over.items():
            yield f"Isolation by `{name}` was passed over: {why}."
        if self.passed_over:
            yield f"Students' code was isolated by `{'` and `'.join(sorted(self.back_ends))}`."
        if self.tally.ran_unisolated:
            yield "Students' code ran without isolation, and each result records that."
