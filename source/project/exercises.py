"""The project's one exercise: its data sets and its limits."""

import functools
from pathlib import Path

import numpy as np
from scoring import fit_then_forecast, judge_forecast

from losslab import load
from losslab.declare import Array, Criterion, Exercise
from reference.forecasts import Forecaster, Line
from reference.limits import ScoredRows, promised

LEVELS = np.array([0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98])
TRAINING, VALIDATION = 2000, 1000  # the first public rows, and the next

# The most that one row's loss counts for, in the target's units.
CAP = {"rodents": 5.0, "packages": 120.0, "flights": 30.0}

# The most that the mean loss may be, as a share of the line's on the same rows.
AHEAD = {"rodents": 0.91, "packages": 0.83, "flights": 0.965}

# Just beyond the best of the shortcuts, which treat all columns alike. The tests list them.
WELL_AHEAD = {"rodents": 0.83, "packages": 0.76, "flights": 0.95}

# With nothing to learn from, a model does worse than the line. This leaves room for luck.
LEAST_WHEN_SHUFFLED = 0.97

# A level, and the least and the most of the targets that may lie below its quantile.
OVERALL = [
    [0.02, 0.002, 0.05],
    [0.1, 0.06, 0.15],
    [0.25, 0.17, 0.33],
    [0.5, 0.42, 0.58],
    [0.75, 0.67, 0.83],
    [0.9, 0.84, 0.94],
    [0.98, 0.95, 0.998],
]

IN_EACH_THIRD = [[0.1, 0.035, 0.2], [0.9, 0.8, 0.96]]

Table = dict[str, Array]


def hidden_table(name: str) -> Table:
    """The rows that only grading has, with the names and types of the public columns."""
    path = Path(__file__).parent / f"{name}_hidden.csv"
    cells = np.loadtxt(path, dtype=str, delimiter=",", skiprows=1)
    table = {}
    for (key, public), column in zip(load(name).items(), cells.T, strict=True):
        table[key] = column.astype(public.dtype.type)
    return table


def rows_and_target(table: Table, part: slice) -> tuple[Table, Array]:
    """Part of a table, with its last column apart."""
    rows = {key: column[part] for key, column in table.items()}
    _, y = rows.popitem()
    return rows, y


def known_of(name: str, rows: Table, y: Array) -> tuple[Array, Array, Array]:
    """Each row's target, the line's loss on it, and its third by the line's forecast."""
    line = Line()
    line.fit(*rows_and_target(load(name), slice(TRAINING)))
    quantiles = line.quantiles(rows, LEVELS)
    r = y[:, None] - quantiles
    loss = np.minimum(np.mean(np.maximum(LEVELS * r, (LEVELS - 1) * r), axis=1), CAP[name])
    # Rounded, so that no machine's last digits reach the built files or break a tie.
    rank = np.argsort(np.argsort(quantiles[:, 3].round(4), kind="stable"))
    return y, loss.round(5), 3 * rank // len(y)


@functools.cache
def notebook_rows() -> ScoredRows:
    part = slice(TRAINING, TRAINING + VALIDATION)
    truth = {name: known_of(name, *rows_and_target(load(name), part)) for name in CAP}
    return ScoredRows(VALIDATION, (TRAINING, VALIDATION, LEVELS, None, CAP), truth)


@functools.cache
def hidden_rows() -> ScoredRows:
    inputs, truth = {}, {}
    for name in CAP:
        inputs[name], y = rows_and_target(hidden_table(name), slice(None))
        truth[name] = known_of(name, inputs[name], y)
    return ScoredRows(len(y), (TRAINING, VALIDATION, LEVELS, inputs, CAP), truth)


def step(
    name: str, points: float, share_of_line: dict[str, float], windows: list[list[float]]
) -> Criterion:
    """A criterion that limits the loss, and the share of the targets below some quantiles."""
    limits = {
        "cap": CAP,
        "share_of_line": share_of_line,
        "windows": windows,
        "least_when_shuffled": LEAST_WHEN_SHUFFLED,
        "by_third": windows is IN_EACH_THIRD,
    }
    return promised(name, points, judge_forecast, limits, notebook_rows, hidden_rows)


FORECASTER = Exercise(
    Forecaster,
    criteria=[
        # A model that ignores the inputs is calibrated too, so every step limits the loss.
        step("ahead of the line", 1, AHEAD, []),
        step("honest at every level", 1, AHEAD, OVERALL),
        step("well ahead of the line", 2, WELL_AHEAD, []),
        step("honest in every third", 2, WELL_AHEAD, IN_EACH_THIRD),
    ],
    use=fit_then_forecast,
    weight=6,
    seconds=120,
)
