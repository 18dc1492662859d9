"""Write a week's report. Its figures are HTML, so they follow the screen's width and theme."""

import math
import statistics
from dataclasses import dataclass
from pathlib import Path

from .. import files
from ..ledger.ledger import Ledger
from ..pages.render import page
from ..problem import Problem
from ..records.standing import Standing, State
from ..rounding import rounded
from .counts import Counts
from .side_by_side import near_identical

MOST_BARS, PAIRS_SHOWN = 13, 25


@dataclass
class Histogram:
    median: float
    bars: dict[int, int]  # how many students, by the points at which a bar starts


def write_report(ledger: Ledger, name: str) -> Path:
    course, week = ledger.course, ledger.read(name, details=True)
    everyone = [s for s in week.standings.values() if s.state is not State.WITHDRAWN]
    if not any(standing.is_current for standing in everyone):
        raise Problem(f"Nobody has a current result for {name}. Run `losslab grade {name}`.")
    counts, scores = Counts(everyone), scores_so_far(everyone)
    has_scores = scores and (counts.exercises or counts.marked)  # not so before the lecture
    alike = near_identical(counts.works, week.record.items, course.path("release", name))
    html = page(
        "report",
        title=course.syllabus.entry(name).title if course.has_syllabus else name,
        week=name,
        out_of=week.record.out_of,
        names={standing.student: ledger.register.name(standing.student) for standing in everyone},
        counts=counts,
        histogram=_histogram(scores, week.record.out_of) if has_scores else None,
        alike=alike,
        pairs_shown=PAIRS_SHOWN,
    )
    path = course.root / "reports" / f"{name}.html"
    files.write(path, html)
    return path


def scores_so_far(everyone: list[Standing]) -> list[float]:
    """Totals, and what stands in for one that awaits only a mark or a time."""
    scores = []
    for standing in everyone:
        if standing.total is not None:
            scores.append(standing.total)
        elif standing.state in (State.TO_MARK, State.LATE_UNKNOWN):
            scores.append(rounded(standing.earned - standing.penalty + standing.bonus))
    return scores


def bar_edges(most: float) -> range:
    """Whole numbers, so that a total on an edge is always in the bar that starts there."""
    width = math.ceil(max(most, 1) / MOST_BARS)
    return range(0, math.floor(most) + width + 1, width)


def _histogram(scores: list[float], out_of: float) -> Histogram:
    edges = bar_edges(max(out_of, *scores))
    bars = dict.fromkeys(edges[:-1], 0)
    for score in scores:
        bars[edges[int(max(score, 0) // edges.step)]] += 1
    return Histogram(statistics.median(scores), bars)
