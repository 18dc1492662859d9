"""pandas frames and series. pandas is imported only once such a value turns up."""

from typing import Any

import numpy as np

from ..compare import Reading, WrongForm
from .collections import check_names, hashable, spelt
from .columns import decode_column, decode_index, encode_column, encode_index
from .entry import Inner, ValueType, is_from, mismatch, shown, within_limit

MAX_CELLS = 1_000_000
MOST_ROWS_SHOWN, MOST_COLUMNS_SHOWN = 12, 8
# What a column holds, by numpy's letter for it, and what may stand for it.
FAMILIES = {"b": "True and False", "i": "whole numbers", "u": "whole numbers", "f": "numbers"}
FAMILIES |= {"M": "dates", "m": "durations"}
ALSO_FINE = {
    "numbers": {"whole numbers", "True and False"},
    "whole numbers": {"True and False"},
    "text or objects": {"categories"},
}


def _family(column: Any) -> str:
    if str(column.dtype) == "category":
        return "categories"
    return FAMILIES.get(column.dtype.kind, "text or objects")


def _passes(assertion: Any, *compared: Any, **options: Any) -> bool:
    try:
        assertion(*compared, **options)
    except AssertionError:
        return False
    return True


def _as_labels(values: Any) -> Any:
    """Only what the entries are: not how they are stored, nor how an absent one is written."""
    import pandas as pd

    entries = pd.Series(values.to_numpy(dtype=object), dtype=object)
    entries = entries.map(lambda entry: str(entry) if isinstance(entry, pd.Interval) else entry)
    return entries.astype(object).where(entries.notna(), None)


def _has_levels_reordered(got: Any, want: Any) -> bool:
    are_the_same_levels = sorted(map(str, got.names)) == sorted(map(str, want.names))
    return are_the_same_levels and got.names != want.names


def _read_index(got: Any, want: Any, label: str, into: Reading) -> None:
    from pandas.testing import assert_series_equal

    if len(got) != len(want):
        if into.any_length:
            return
        raise WrongForm(
            "wrong_rows", f"{label} has {len(got)} rows, and it should have {len(want)}."
        )
    theirs, ours = _as_labels(got.index), _as_labels(want.index)
    into.words[f"the index of {label}"] = repr(sorted(map(spelt, theirs)))
    into.words[f"the order of the rows in {label}"] = repr(list(map(spelt, theirs)))
    if _passes(assert_series_equal, theirs, ours):
        return
    if sorted(map(spelt, theirs)) == sorted(map(spelt, ours)):
        into.differs("wrong_order", f"{label} has the right index in another order.")
    elif _has_levels_reordered(got.index, want.index):
        into.differs("wrong_index", f"the levels of the index of {label} are in another order.")
    elif theirs.tolist() == list(range(len(got))):
        advice = "Was it lost in `reset_index`, or on the way through an array or a list?"
        into.differs("wrong_index", f"{label} has the index 0, 1, 2, ..., and should not. {advice}")
    elif ours.tolist() == list(range(len(want))):
        into.differs("wrong_index", f"the index of {label} should count its rows from 0.")
    else:
        into.differs("wrong_index", f"the index of {label} has other labels than it should.")


def _read_column(got: Any, want: Any, label: str, into: Reading) -> None:
    from pandas.testing import assert_series_equal

    family, theirs = _family(want), _family(got)
    if len(want) and theirs != family and theirs not in ALSO_FINE.get(family, ()):
        said = f"{label} has the dtype {got.dtype}, and it should hold {family}."
        raise WrongForm("wrong_dtype", said)
    if want.dtype.kind in "biuf":
        into.numbers[label] = got.to_numpy(dtype=float, na_value=np.nan)
        into.right[label] = want
        return
    entries = _as_labels(got)
    into.words[label] = repr(list(map(spelt, entries)))
    if not _passes(assert_series_equal, entries, _as_labels(want)):
        into.differs("wrong_labels", f"{label} has other entries than it should.")


def _blank_column(column: Any) -> Any:
    empty = column.iloc[:0].reset_index(drop=True)
    if column.dtype.kind in "biuf":
        return type(column)(np.zeros(len(column))).astype(column.dtype)
    return empty.reindex(range(len(column)))


class Series(ValueType):
    tag = "series"

    def holds(self, kind: type) -> bool:
        return is_from("pandas", "Series", kind)

    def encode(self, value: Any, inner: Inner) -> Any:
        within_limit(len(value))
        index, column = encode_index(value.index, inner), encode_column(value, inner)
        return {self.tag: column, "index": index, "name": inner(value.name)}

    def decode(self, data: Any, inner: Inner) -> Any:
        series = decode_column(data[self.tag], inner)
        series.index, series.name = decode_index(data["index"], inner), inner(data["name"])
        return series

    def describe(self, value: Any) -> str:
        return f"a Series of length {len(value)}"

    def read(self, got: Any, want: Any, label: str, into: Reading) -> None:
        if not self.holds(type(got)):
            raise mismatch("wrong_type", got, want, label)
        _read_index(got, want, label, into)
        _read_column(got, want, label, into)

    def blank(self, value: Any) -> Any:
        return _blank_column(value)

    def count(self, value: Any) -> int:
        return int(value.size)

    def show(self, value: Any) -> str:
        return f"{self.describe(value)}\n{value.to_string(max_rows=MOST_ROWS_SHOWN)}"


class Frame(Series):
    tag = "frame"

    def holds(self, kind: type) -> bool:
        return is_from("pandas", "DataFrame", kind)

    def encode(self, value: Any, inner: Inner) -> Any:
        within_limit(len(value))
        within_limit(value.size, MAX_CELLS)
        columns = [encode_column(column, inner) for _, column in value.items()]
        index, names = encode_index(value.index, inner), encode_index(value.columns, inner)
        return {self.tag: columns, "index": index, "columns": names}

    def decode(self, data: Any, inner: Inner) -> Any:
        import pandas as pd

        index = decode_index(data["index"], inner)
        within_limit(len(index) * len(data[self.tag]), MAX_CELLS)
        columns = {i: decode_column(column, inner) for i, column in enumerate(data[self.tag])}
        frame = pd.DataFrame(columns, index=range(len(index)))
        frame.index, frame.columns = index, decode_index(data["columns"], inner)
        return frame

    def describe(self, value: Any) -> str:
        return f"a DataFrame of shape {value.shape}"

    def read(self, got: Any, want: Any, label: str, into: Reading) -> None:
        if not self.holds(type(got)):
            raise mismatch("wrong_type", got, want, label)
        theirs, ours = _columns(got), _columns(want)
        if len(theirs) < got.shape[1]:
            raise WrongForm("repeated_column", f"{label} has two columns of one name.")
        if lost := [name for name in ours if name not in theirs and name in got.index.names]:
            said = f"{label} has {shown(lost[0])} as its index, and it should be a column."
            raise WrongForm("missing_column", said)
        if moved := [name for name in want.index.names if name in theirs and name not in ours]:
            said = f"{label} has {shown(moved[0])} as a column, and it should be in the index."
            raise WrongForm("wrong_index", said)
        check_names(theirs, ours, "column", label)
        _read_index(got, want, label, into)
        for name, column in ours.items():
            _read_column(theirs[name], column, f"the column {shown(name)} of {label}", into)

    def blank(self, value: Any) -> Any:
        columns = {name: _blank_column(column) for name, column in value.items()}
        return type(value)(columns, index=range(len(value)))

    def show(self, value: Any) -> str:
        table = value.to_string(max_rows=MOST_ROWS_SHOWN, max_cols=MOST_COLUMNS_SHOWN)
        return f"{self.describe(value)}\n{table}"


def _columns(frame: Any) -> dict[Any, Any]:
    return {hashable(name): column for name, column in frame.items()}
