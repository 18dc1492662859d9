"""Write a week's report. Its figures are HTML, so they follow the screen's width and theme."""

import math
import statistics
from dataclasses import dataclass
from pathlib import Path

from .. import files
from ..ledger.ledger import Ledger
from ..pages.render import page
from ..problem import Problem
from ..records.standing import State
from .counts import Counts
from .side_by_side import Answers

MOST_BARS, PAIRS_SHOWN = 13, 25


@dataclass
class Histogram:
    median: float
    bars: dict[int, int]  # how many students, by the points at which a bar starts


def write_report(ledger: Ledger, name: str) -> Path:
    course = ledger.course
    counts, answers = Counts(), Answers()
    names = {}
    authors = set()
    has_a_current_result = False
    for standing in ledger.standings(name, details=True):
        if standing.state is State.WITHDRAWN:
            continue
        has_a_current_result |= standing.is_current
        names[standing.student] = ledger.register.name(standing.student)
        counts.add_student(standing)
        if standing.author not in authors:  # a group's answers count once, and are never paired
            authors.add(standing.author)
            counts.add_work(standing)
            answers.add(standing)
    if not has_a_current_result:
        raise Problem(f"Nobody has a current result for {name}. Run `losslab grade {name}`.")
    week = ledger.read(name, students=[]).record
    histogram = None
    if counts.scores_so_far and (counts.exercises or counts.marked):  # not so before the lecture
        histogram = _histogram(counts.scores_so_far, week.out_of)
    html = page(
        "report",
        title=course.syllabus.entry(name).title if course.has_syllabus else name,
        week=name,
        out_of=week.out_of,
        names=names,
        counts=counts,
        histogram=histogram,
        alike=answers.near_identical(week.items, course.path("release", name)),
        pairs_shown=PAIRS_SHOWN,
    )
    path = course.root / "reports" / f"{name}.html"
    files.write(path, html)
    return path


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
