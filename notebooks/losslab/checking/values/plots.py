"""What a plot shows: its lines, points and bars, and its labels."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..compare import Reading, WrongForm
from .entry import Inner, ValueType, mismatch, shown

# Each kind of series, and how a hint speaks of one with so many entries.
KINDS = {
    "line": "a line through {} points",
    "points": "{} points in one colour",
    "bars": "bars ({})",
}
LABELS = {
    "title": "the title",
    "xlabel": "the label of the x axis",
    "ylabel": "the label of the y axis",
    "legend": "the legend",
    "xscale": "the scale of the x axis",
    "yscale": "the scale of the y axis",
}
SORTING_DIGITS = 9
MOST_DESCRIBED = 6  # series in one message


class Series(NamedTuple):
    kind: str
    rows: np.ndarray  # x and y for each entry
    names: list[str]  # each entry's category, if it has one in place of x

    def in_order(self) -> "Series":
        """Entries may come in any order, and a line through numbers may start at either end."""
        rows, names = self.rows, self.names or [""] * len(self.rows)
        if self.kind == "line" and not self.names:
            return self._replace(rows=rows[::-1]) if tuple(rows[-1]) < tuple(rows[0]) else self
        size = np.abs(np.nan_to_num(rows)).max(axis=0, initial=0) + 1e-300
        x, y = np.round(rows / size, SORTING_DIGITS).T
        order = sorted(range(len(rows)), key=lambda i: (names[i], x[i], y[i]))
        return Series(self.kind, rows[order], sorted(self.names))


@dataclass
class Drawing:
    series: list[Series]
    labels: dict[str, list[str]]  # in the right one: the words that each label must have


def _described(drawn: list[Series]) -> str:
    said = [KINDS[series.kind].format(len(series.rows)) for series in drawn[:MOST_DESCRIBED]]
    return ", ".join(said) or "nothing"


def _with_points_together(drawn: list[Series]) -> list[Series]:
    """Also all the points as one set, since more colours than were asked for do no harm."""
    sets = [series for series in drawn if series.kind == "points"]
    if len(sets) < 2:
        return drawn
    rows = np.concatenate([points.rows for points in sets])
    names = [name for points in sets for name in points.names]
    if len(names) != len(rows):
        names = []
    return [*drawn, Series("points", rows, names)]


def _take_nearest(candidates: list[Series], ours: Series) -> Series | None:
    """Of those with the kind and the length of `ours`, remove the nearest and return it."""
    gaps = {}
    for i, series in enumerate(candidates):
        if series.kind == ours.kind and len(series.rows) == len(ours.rows):
            gaps[i] = np.nansum(np.abs(series.rows - ours.rows))
    if not gaps:
        return None
    return candidates.pop(min(gaps, key=lambda i: gaps[i]))


def _has_axes_swapped(theirs: Series, ours: Series) -> bool:
    swapped = theirs._replace(rows=theirs.rows[:, ::-1]).in_order()
    is_right = np.allclose(theirs.rows, ours.rows, atol=0)
    return not is_right and np.allclose(swapped.rows, ours.rows, atol=0)


def _read_series(got: Drawing, want: Drawing, into: Reading) -> None:
    """Each wanted series is set against the nearest one that is left. Others cost nothing."""
    left = [series.in_order() for series in _with_points_together(got.series)]
    for number, series in enumerate(want.series, 1):
        ours = series.in_order()
        theirs = _take_nearest(left, ours)
        if theirs is None:
            has, needs = _described(got.series), _described(want.series)
            raise WrongForm("missing_series", f"your plot has {has}, and it needs {needs}.")
        name = f"your {ours.kind}"
        if len(want.series) > 1:
            name += f" (set {number})"
        into.numbers[f"x in {name}"], into.numbers[f"y in {name}"] = theirs.rows.T
        if theirs.names != ours.names:
            said = f"the axis does not name the right categories for {name}."
            into.differs("wrong_categories", said)
        elif _has_axes_swapped(theirs, ours):
            into.differs("swapped_axes", f"x and y have changed places in {name}.")


def _read_labels(got: Drawing, want: Drawing, into: Reading) -> None:
    for which, words in want.labels.items():
        written = " ".join(got.labels.get(which, [])).casefold()
        for word in words:
            if not written.strip():
                into.differs("missing_label", f"your plot lacks {LABELS[which]}.")
            elif word.casefold() not in written:
                into.differs("wrong_label", f"{LABELS[which]} should say {word!r}.")


class Drawings(ValueType):
    tag = "drawing"

    def holds(self, kind: type) -> bool:
        return kind is Drawing

    def encode(self, value: Any, inner: Inner) -> Any:
        return {self.tag: inner(value.series), "labels": inner(value.labels)}

    def decode(self, data: Any, inner: Inner) -> Any:
        drawn = []
        for kind, rows, names in inner(data[self.tag]):
            if isinstance(rows, np.ndarray):  # and not a note that they are too many
                drawn.append(Series(kind, rows.astype(float).reshape(-1, 2), list(map(str, names))))
        for kind, rows, names in drawn:
            if kind not in KINDS or not len(rows) or len(names) not in (0, len(rows)):
                raise ValueError
        sent = inner(data["labels"])
        labels = {which: list(map(str, sent[which])) for which in LABELS if which in sent}
        return Drawing(drawn, labels)

    def describe(self, value: Any) -> str:
        return "a plot"

    def read(self, got: Any, want: Any, label: str, into: Reading) -> None:
        if not isinstance(got, Drawing):
            raise mismatch("wrong_type", got, want, label)
        _read_series(got, want, into)
        _read_labels(got, want, into)

    def count(self, value: Any) -> int:
        return sum(series.rows.size for series in value.series)

    def show(self, value: Any) -> str:
        lines = ["a plot"]
        for kind, rows, names in value.series:
            lines.append(f"{kind}: x = {shown(names or rows[:, 0])}, y = {shown(rows[:, 1])}")
        for which, words in value.labels.items():
            if words:
                lines.append(f"{which}: {', '.join(words) or 'any text'}")
        return "\n  ".join(lines)
