"""Call a function that plots, and read off what it drew. Nothing is shown or left open."""

import itertools
import os
import sys
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

import numpy as np

from .values.plots import LABELS, Drawing, Series

MOST_COLOURS = 10


def drawn_by(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Drawing:
    import matplotlib

    if "matplotlib.pyplot" not in sys.modules and not os.environ.get("MPLBACKEND"):
        matplotlib.use("agg")  # outside a notebook, where it would look for a screen
    import matplotlib.pyplot as plt

    earlier = set(plt.get_fignums())
    current = plt.gcf() if earlier else None
    try:
        if current:
            plt.figure()
        with mock.patch.multiple(plt, show=_do_nothing, close=_do_nothing):
            result = function(*args, **kwargs)
        figures = [plt.figure(number) for number in plt.get_fignums() if number not in earlier]
        for returned in result if isinstance(result, tuple) else [result]:
            figure = getattr(returned, "figure", None)
            if isinstance(figure, plt.Figure) and figure not in figures:
                figures.append(figure)
        return _read(figures)
    finally:
        for number in set(plt.get_fignums()) - earlier:
            plt.close(number)
        if current:
            plt.figure(current)


def _do_nothing(*args: Any, **kwargs: Any) -> None:
    pass


def _read(figures: list[Any]) -> Drawing:
    drawing = Drawing([], {which: [] for which in LABELS})
    for figure in figures:
        drawing.labels["legend"] += _legend_entries(figure)
        drawing.labels["title"].append(figure.get_suptitle())
        drawing.labels["xlabel"].append(figure.get_supxlabel())
        drawing.labels["ylabel"].append(figure.get_supylabel())
        for axes in figure.axes:
            found = [*_lines(axes), *_points(axes), *_bars(axes)]
            drawing.series += [series for series in found if np.isfinite(series.rows[:, 1]).any()]
            drawing.labels["title"] += map(axes.get_title, ("left", "center", "right"))
            for which in ("xlabel", "ylabel", "xscale", "yscale"):
                drawing.labels[which].append(getattr(axes, f"get_{which}")())
    drawing.labels = {which: list(filter(None, texts)) for which, texts in drawing.labels.items()}
    return drawing


def _legend_entries(figure: Any) -> list[str]:
    entries = []
    for legend in (*figure.legends, *(axes.get_legend() for axes in figure.axes)):
        if legend:
            entries += [text.get_text() for text in legend.get_texts()]
    return entries


def _along(axis: Any, kind: str, rows: Any) -> Series:
    """Where the axis has categories, an entry is known by its category and not by its place."""
    from matplotlib import category, ticker

    rows = np.array(rows, float).reshape(-1, 2)
    by_name = category.StrCategoryFormatter | ticker.FixedFormatter | ticker.FuncFormatter
    if not isinstance(axis.get_major_formatter(), by_name) or not len(axis.get_ticklocs()):
        return Series(kind, rows, [])
    places, texts = axis.get_ticklocs(), [label.get_text() for label in axis.get_ticklabels()]
    gaps = np.abs(rows[:, :1] - places)
    if not np.all(gaps.min(axis=1) < 0.5) or not np.array_equal(places, np.arange(len(texts))):
        return Series(kind, rows, [])  # the ticks are only written in another way
    names = [texts[nearest] for nearest in gaps.argmin(axis=1)]
    try:
        rows[:, 0] = [float(name) for name in names]
        return Series(kind, rows, [])
    except ValueError:
        return Series(kind, rows * [0, 1], names)


def _lines(axes: Any) -> Iterator[Series]:
    for line in axes.get_lines():
        if line.get_transform() is axes.transData:  # which leaves out guides such as `axhline`
            kind = "points" if line.get_linestyle() == "None" else "line"
            yield _along(axes.xaxis, kind, line.get_xydata())


def _points(axes: Any) -> Iterator[Series]:
    """One set for each colour, however many calls drew them. A colour scale makes no sets."""
    from matplotlib.collections import PathCollection

    for collection in axes.collections:
        if isinstance(collection, PathCollection):
            collection.update_scalarmappable()
            rows, colours = np.array(collection.get_offsets()), collection.get_facecolor()
            groups: np.ndarray = np.zeros(len(rows), int)
            if len(colours) == len(rows) and len(np.unique(colours, axis=0)) <= MOST_COLOURS:
                groups = np.unique(colours, axis=0, return_inverse=True)[1].ravel()
            for group in np.unique(groups):
                yield _along(axes.xaxis, "points", rows[groups == group])


def _bars(axes: Any) -> Iterator[Series]:
    """All of them as one set, by their middles and lengths."""
    from matplotlib.container import BarContainer
    from matplotlib.patches import Polygon, StepPatch

    rows: list[tuple[float, float]] = []
    is_across = False
    for bars in axes.containers:
        if isinstance(bars, BarContainer):
            is_across = bars.orientation == "horizontal"
            for bar, length in zip(bars, np.asarray(bars.datavalues).tolist(), strict=True):
                x, y = bar.get_center()
                rows.append((y if is_across else x, length))
    for outline in axes.patches:  # a histogram that is drawn as steps
        if isinstance(outline, Polygon | StepPatch):
            rows += _flat_tops(np.asarray(outline.get_path().vertices))
    yield _along(axes.yaxis if is_across else axes.xaxis, "bars", rows)


def _flat_tops(corners: np.ndarray) -> Iterator[tuple[float, float]]:
    """The middle and the height of each edge that runs level and to the right."""
    for (left, height), (right, next_height) in itertools.pairwise(corners):
        if left < right and height == next_height:
            yield (left + right) / 2, height
