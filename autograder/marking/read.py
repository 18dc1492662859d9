"""Record what markers hand back. A code says which answer it showed, and out of how much."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from ..course.outline import items_named
from ..ledger.ledger import Ledger
from ..ledger.week import WeekLedger
from ..records import store
from ..records.facts import Mark, Marked, SheetRow
from ..records.marks import is_about
from ..records.rubric import points_given
from .entries import Entry, entries_in, newest


@dataclass
class Reading:
    recorded: int = 0
    notes: list[str] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)


class Codes:
    """A week's sheet rows, and what has been recorded of each."""

    def __init__(self, week: WeekLedger) -> None:
        self.week = week
        self.rows = {row.code: row for row in week.facts.of_everyone(SheetRow)}

    def is_recorded(self, entry: Entry) -> bool:
        """Whether this is what was last read from this marker. It may be overruled since."""
        row = self.rows.get(entry.code)
        has_unreadable_score = entry.text and entry.score is None
        if not row or has_unreadable_score:
            return False
        from_them = self._from_them(entry)
        if entry.is_from_a_page:
            has_nothing_to_say = not (entry.text or entry.comment or from_them)
            return has_nothing_to_say or any(mark.changed >= entry.changed for mark in from_them)
        from_their_sheet = [mark for mark in from_them if not mark.changed]
        mark = from_their_sheet[-1] if from_their_sheet else self.week.mark_on(row)
        if mark is None:
            return False
        has_comment = not entry.comment or entry.comment in mark.comments.values()
        return has_comment and _agree(entry.score, mark.scaled_to(row.out_of))

    def fault(self, entry: Entry) -> str | None:
        """Why an entry cannot be recorded, whatever others have said."""
        row = self.rows.get(entry.code)
        if not row:
            return f"{entry.path}: {entry.code!r} is the code of no answer in {self.week.name}."
        if entry.text and (entry.score is None or not 0 <= entry.score <= row.out_of):
            return (
                f"{entry.path}: {entry.code} has {entry.text!r}, "
                f"and a score is from 0 to {row.out_of:g}."
            )
        return None

    def conflict(self, entries: list[Entry]) -> str | None:
        """Among the entries for one answer, or with a score that another marker has given it."""
        scored = [entry for entry in entries if entry.score is not None]
        if not scored:
            return None
        sides = [f"{entry.path} gives {entry.score:g}" for entry in scored]
        entries_agree = len({entry.score for entry in scored}) == 1
        if entries_agree:
            other_side = self._other_markers_score(scored[0])
            if not other_side:
                return None
            sides.append(other_side)
        return f"Conflict over {scored[0].code}: {', and '.join(sides)}."

    def _other_markers_score(self, entry: Entry) -> str | None:
        """In words, if it differs from this entry's. Anyone may correct their own."""
        row = self.rows[entry.code]
        mark = self.week.mark_on(row)
        if mark is None:
            return None
        given, scorer = self._given(mark, row), self._scorer(mark)
        if given is None or _agree(entry.score, given) or scorer == entry.marker:
            return None
        return f"{scorer} gave {round(given, 4):g} to {row.student}"

    def _given(self, mark: Mark, row: SheetRow) -> float | None:
        """What a mark is worth under today's rubric, out of the row's points."""
        items = items_named(self.week.items, row.item)
        return points_given(mark, items[0], row.out_of) if items else mark.scaled_to(row.out_of)

    def _scorer(self, mark: Mark) -> str:
        """Who gave a mark's score. Someone else may have added to its comments since."""
        scorer = mark.marker
        for before in reversed(self.week.facts.of(Mark, mark.student)):
            if before.item == mark.item and before.id < mark.id:
                if (before.score, before.out_of) != (mark.score, mark.out_of):
                    break
                scorer = before.marker
        return scorer

    def record(self, entry: Entry) -> None:
        """An empty cell of a sheet says nothing. On a page, markers take back what they gave."""
        row = self.rows[entry.code]
        cell = row.item.rpartition("/")[2]
        last, own = self.week.mark_on(row), self._from_their_page(entry)
        mark = self.week.next_mark(row.student, row.item, row.submission, row.answer)
        if entry.score is not None:
            mark.give(entry.score, row.out_of)
            mark.lines = entry.lines
        elif own and last and self._scorer(last) == entry.marker:
            mark.give(None, row.out_of)
        comment_is_theirs = own and own.comments.get(cell) == mark.comments.get(cell)
        if entry.comment or comment_is_theirs:
            mark.set_comment(cell, entry.comment)
        mark.marker, mark.code, mark.changed = entry.marker, entry.code, entry.changed
        mark.reason = Marked.ON_A_PAGE if entry.is_from_a_page else Marked.ON_A_SHEET
        self.week.add(mark)

    def _from_their_page(self, entry: Entry) -> Mark | None:
        """For an entry from a page, the last mark that was read from the same place."""
        if not entry.is_from_a_page:
            return None
        earlier = [mark for mark in self._from_them(entry) if mark.changed]
        return earlier[-1] if earlier else None

    def _from_them(self, entry: Entry) -> list[Mark]:
        marks = self.week.facts.of(Mark, self.rows[entry.code].student)
        return [mark for mark in marks if (mark.code, mark.marker) == (entry.code, entry.marker)]

    def is_replaced(self, row: SheetRow) -> bool:
        """Whether its student has handed in another answer since."""
        result = self.week.results.get(row.student)
        if not result or result.submission == row.submission:
            return False
        history = store.earlier_answers(self.week.db, self.week.name, [row.student])
        answer = result.items[row.item].answer if row.item in result.items else ""
        return not is_about(row, result.submission, answer, history)


def _agree(typed: float | None, recorded: float | None) -> bool:
    """An empty cell agrees with anything."""
    if typed is None:
        return True
    return recorded is not None and round(typed - recorded, 6) == 0


def read_marks(ledger: Ledger, name: str, paths: list[Path]) -> Reading:
    """Record every sound mark."""
    entries = newest([entry for path in paths for entry in entries_in(path, name)])
    reading = Reading()
    with ledger.transaction():
        for batch in ledger.batches(name):
            with ledger.week(name, batch) as week:
                codes = Codes(week)
                _record(codes, [entry for entry in entries if entry.code in codes.rows], reading)
            entries = [entry for entry in entries if entry.code not in codes.rows]
    _record(codes, entries, reading)  # these are nobody's, so each is refused
    return reading


def _record(codes: Codes, entries: list[Entry], reading: Reading) -> None:
    by_code = defaultdict(list)
    for entry in entries:
        if fault := codes.fault(entry):
            reading.refused.append(fault)
        elif not codes.is_recorded(entry):
            by_code[entry.code].append(entry)
    for code, offered in by_code.items():
        if conflict := codes.conflict(offered):
            reading.refused.append(conflict)
            continue
        for entry in offered:
            codes.record(entry)
        reading.recorded += 1
        if codes.is_replaced(codes.rows[code]):
            reading.notes.append(
                f"{code} has been resubmitted. Its mark is kept for the old answer."
            )
