"""A pandas column or index as JSON, and back."""

import re
from typing import Any

import numpy as np

from .entry import Inner

# Only these names reach pandas, since a student may have written them.
DTYPE = re.compile(
    r"object|str|string|bool|boolean|(u?int|U?Int)(8|16|32|64)|[fF]loat(32|64)"
    r"|(datetime|timedelta)64\[[mun]?s\]"
)


def encode_column(column: Any, inner: Inner) -> dict[str, Any]:
    """A column, or one level of an index."""
    import pandas as pd

    column, dtype = pd.Series(column), str(column.dtype)
    if dtype == "category":
        kinds = column.cat.categories
        labels = kinds.astype(str) if isinstance(kinds, pd.IntervalIndex) else kinds
        codes, is_ordered = inner(column.cat.codes.to_numpy()), bool(column.cat.ordered)
        return {"categories": encode_column(labels, inner), "codes": codes, "ordered": is_ordered}
    if zone := getattr(column.dtype, "tz", None):
        return encode_column(column.dt.tz_convert(None), inner) | {"zone": str(zone)}
    if column.dtype.kind in "mM":
        return {"dtype": dtype, "values": inner(column.to_numpy().view("int64"))}
    dtype = dtype if DTYPE.fullmatch(dtype) else "object"
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return {"dtype": dtype, "values": inner(column.to_numpy())}
    return {"dtype": dtype, "values": inner(column.to_numpy(dtype=object, na_value=None))}


def decode_column(data: dict[str, Any], inner: Inner) -> Any:
    import pandas as pd

    if "categories" in data:
        kinds = decode_column(data["categories"], inner)
        return pd.Series(pd.Categorical.from_codes(inner(data["codes"]), kinds, data["ordered"]))
    values, dtype = inner(data["values"]), data["dtype"]
    if not DTYPE.fullmatch(dtype):
        raise ValueError
    if not isinstance(values, np.ndarray):  # it was too large, and this says so
        raise ValueError
    column = pd.Series(values.view(dtype) if "64[" in dtype else values, dtype=dtype)
    if zone := data.get("zone"):
        is_plain = re.fullmatch(r"[A-Z][\w/+:-]{0,40}", zone)  # pandas can also read a file's name
        return column.dt.tz_localize("UTC").dt.tz_convert(zone if is_plain else "UTC")
    return column


def encode_index(index: Any, inner: Inner) -> dict[str, Any]:
    levels = [encode_column(index.get_level_values(i), inner) for i in range(index.nlevels)]
    return {"levels": levels, "names": inner(list(index.names))}


def decode_index(data: dict[str, Any], inner: Inner) -> Any:
    import pandas as pd

    levels, names = [decode_column(level, inner) for level in data["levels"]], inner(data["names"])
    if len(levels) > 1:
        return pd.MultiIndex.from_arrays(levels, names=names)
    return pd.Index(levels[0], name=names[0], tupleize_cols=False)
