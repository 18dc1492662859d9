"""`losslab grade`, and its records in JSON."""

import json
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from .shared import its_ledger, with_notes

if TYPE_CHECKING:
    from ..engine.running import Options
    from ..ledger.ledger import Ledger
    from ..records.standing import Standing


def grade(week: str, as_json: bool, **chosen: Any) -> None:
    from ..engine import grading
    from ..engine.running import Options

    options = Options(**chosen)
    with its_ledger(week) as ledger:
        summary = grading.grade(ledger, week, options)
        said = with_notes(summary.headline, summary.notes())
        if as_json:
            print(said, file=sys.stderr)
            _find_hints(ledger, week, options)
            _print_as_a_list(_records(ledger, week, options.student))
        else:
            print(said)


def _print_as_a_list(records: Iterator[dict[str, Any]]) -> None:
    """One by one, since a large class has very many."""
    print("[", end="")
    for number, record in enumerate(records):
        print(", " if number else "", json.dumps(record), sep="", end="")
    print("]")


def _standings(ledger: "Ledger", name: str, only: str | None) -> Iterator["Standing"]:
    """Of those who have work. Like grading itself, it does not stop at a mistyped policy."""
    for batch in ledger.batches(name, only):
        with ledger.week(name, batch) as week:
            week.read_details()
        for student in batch:
            if week.standings[student].submission:
                yield week.standings[student]


def _find_hints(ledger: "Ledger", week: str, options: "Options") -> None:
    from ..later_hints import find_later_hints

    find_later_hints(ledger.course, week, _standings(ledger, week, options.student), options)


def _records(ledger: "Ledger", week: str, only: str | None) -> Iterator[dict[str, Any]]:
    from ..later_hints import kept_hints

    for standing in _standings(ledger, week, only):
        found = kept_hints(ledger.course, week, standing)
        for score in standing.scores:
            hints = found.get(score.item.name)
            yield {
                "student": standing.student,
                "exercise": score.item.label,
                "score": None if score.exact is None else round(score.exact, 6),
                "max_score": score.points,
                "status": score.status,
                "mistake": score.result.mistake,
                "message": score.result.message,
                "line": hints.line if hints else None,
                "marked": score.by_person is not None,
            }
