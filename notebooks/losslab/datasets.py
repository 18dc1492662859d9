"""The course's small data sets."""

import csv
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).parent / "data"


def load(name: str) -> dict[str, np.ndarray]:
    """A data set as one array for each column. Units are in the columns' names."""
    with (FOLDER / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    return {
        title: _column(cells) for title, cells in zip(header, zip(*rows, strict=True), strict=True)
    }


def _column(cells: tuple[str, ...]) -> np.ndarray:
    try:
        return np.array(cells, dtype=float)
    except ValueError:
        return np.array(cells)
