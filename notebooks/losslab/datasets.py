"""The course's small data sets."""

import csv
import functools
import io
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).parent / "data"


def load(name: str) -> dict[str, np.ndarray]:
    """A data set as one array for each column. Units are in the columns' names."""
    path = FOLDER / f"{name}.csv"
    columns = _columns(path.read_text(encoding="utf-8"))
    return {title: column.copy() for title, column in columns.items()}


@functools.cache
def _columns(text: str) -> dict[str, np.ndarray]:
    header, *rows = csv.reader(io.StringIO(text))
    columns = map(_column, zip(*rows, strict=True))
    return dict(zip(header, columns, strict=True))


def _column(cells: tuple[str, ...]) -> np.ndarray:
    try:
        return np.array(cells, dtype=float)
    except ValueError:
        return np.array(cells)
