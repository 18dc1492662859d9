"""Draw a week's plots and write its report."""

import base64
import math
import statistics
import textwrap
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from losslab.figures.canvas import BLUE, GREY, RED, as_png, canvas

from .. import files
from ..ledger.ledger import Ledger
from ..pages.render import page
from ..problem import Problem
from ..records.totals import Standing, State
from ..rounding import points_text, rounded
from .counts import Concept, Counts, Rate

MOST_BARS = 15
Plot = tuple[Figure, str]  # with its description


def write_report(ledger: Ledger, name: str) -> Path:
    course, week = ledger.course, ledger.read(name, details=True)
    everyone = list(week.standings.values())
    if not any(standing.is_current for standing in everyone):
        raise Problem(f"Nobody has a current result for {name}. Run `losslab grade {name}`.")
    counts, plots = Counts(everyone), {}
    if counts.exercises:
        plots["exercises"] = _exercises(counts)
        if scores := scores_so_far(everyone):
            plots["scores"] = _scores(scores, week.record.out_of, bool(counts.to_mark))
    if any(concept.before.tried for concept in counts.concepts):
        plots["concepts"] = _concepts(counts.concepts)
    html = page(
        "report",
        title=course.syllabus.entry(name).title if course.has_syllabus else name,
        week=name,
        out_of=week.record.out_of,
        names={student: ledger.register.name(student) for student in week.standings},
        counts=counts,
        figures={
            key: {"png": base64.b64encode(as_png(figure)).decode(), "description": description}
            for key, (figure, description) in plots.items()
        },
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
            scores.append(rounded(standing.earned - standing.penalty))
    return scores


def bar_edges(most: float) -> range:
    """Whole numbers, so that a total on an edge is always in the bar that starts there."""
    width = math.ceil(max(most, 1) / MOST_BARS)
    return range(0, math.floor(most) + width + 1, width)


def _scores(scores: list[float], out_of: float, has_unmarked: bool) -> Plot:
    title = f"Half the class has {points_text(statistics.median(scores))} points or more"
    if has_unmarked:
        title += ", with some still to mark"
    figure, axes = canvas(title, height=2.8)
    edges = bar_edges(max(out_of, *scores))
    axes.hist(scores, bins=edges, color=BLUE, edgecolor="white")
    axes.set(xlabel="points", ylabel="students", xticks=edges)
    axes.yaxis.get_major_locator().set_params(integer=True)
    lowest, highest = points_text(min(scores)), points_text(max(scores))
    return figure, f"A histogram of the scores, from {lowest} to {highest}. {title}."


def _bars(title: str, names: list[str], row_height: float) -> tuple[Figure, Any]:
    figure, axes = canvas(title, height=1.2 + row_height * len(names), left=0.34, right=0.84)
    axes.set(xlim=(0, 100), ylim=(len(names) - 0.5, -0.5))
    axes.set_xlabel("right, of those who answered (%)")
    axes.set_yticks(range(len(names)), names, fontsize=9, parse_math=False)
    return figure, axes


def _labels(rates: list[Rate], prefix: str = "") -> list[str]:
    return [f"{prefix}{rate.passed} of {rate.tried}" if rate.tried else "" for rate in rates]


def _exercises(counts: Counts) -> Plot:
    rates = counts.exercises
    hardest = min(rates, key=lambda rate: rate.share)
    figure, axes = _bars(f"The hardest was {hardest.name}", [rate.name for rate in rates], 0.28)
    colours = [RED if rate in counts.flagged else BLUE for rate in rates]
    bars = axes.barh(range(len(rates)), [100 * rate.share for rate in rates], color=colours)
    axes.bar_label(bars, _labels(rates), padding=4, fontsize=9)
    listed = "; ".join(f"{rate.name} {rate.passed} of {rate.tried}" for rate in rates)
    return figure, f"Pass rates: {listed}"


def _concepts(concepts: list[Concept]) -> Plot:
    before, after = [c.before for c in concepts], [c.after for c in concepts]
    title = "What the class brings to the lecture"
    if any(rate.tried for rate in after):
        better = sum(concept.after.share > concept.before.share for concept in concepts)
        title = f"{better} of {len(concepts)} concepts went better after the week"
    figure, axes = _bars(title, [textwrap.fill(concept.name, 30) for concept in concepts], 0.6)
    for shift, colour, rates in ((-0.2, GREY, before), (0.2, BLUE, after)):
        widths = [100 * rate.share for rate in rates]
        bars = axes.barh(np.arange(len(rates)) + shift, widths, 0.38, color=colour)
        axes.bar_label(bars, _labels(rates, f"{rates[0].name}: "), padding=4, fontsize=9)
    return figure, f"{title}. The table below has the counts."
