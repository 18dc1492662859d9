"""The project's one exercise: its data sets, its limits, and the rule that scores a forecast."""

import functools
from pathlib import Path
from typing import Any

import numpy as np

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


def fit_then_forecast(
    Forecaster: Any, training: int, validation: int, levels: Array, hidden: Any, cap: Any
) -> dict[str, Any]:
    """Forecast the validation rows of the chosen data set, or in grading its `hidden` rows.

    A second model is fitted to shuffled targets, from which there is nothing to learn. If it still
    forecasts the validation rows well, it knows them from somewhere else.
    """
    model = Forecaster()
    name = getattr(model, "data_set", None)
    if name not in ("rodents", "packages", "flights"):
        raise ValueError('`self.data_set` must be "rodents", "packages" or "flights"')
    rows = load(name)
    _, y = rows.popitem()
    new = {key: column[training : training + validation] for key, column in rows.items()}
    if hidden:
        new = {key: np.array(hidden[name][key]) for key in rows}
    model.fit({key: column[:training].copy() for key, column in rows.items()}, y[:training].copy())
    quantiles = model.quantiles({key: column.copy() for key, column in new.items()}, levels)
    result = {"data_set": name, "quantiles": quantiles, "shuffled_loss": cap[name]}
    if hidden:
        return result

    import contextlib
    import warnings

    # An honest model may well fail on such targets, and that is not held against it.
    with contextlib.suppress(Exception), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        control, shuffled = Forecaster(), np.random.default_rng(0).permutation(y[:training])
        control.fit({key: column[:training] for key, column in rows.items()}, shuffled)
        r = y[training : training + validation, None] - np.asarray(control.quantiles(new, levels))
        losses = np.mean(np.abs(r) / 2 + (levels - 0.5) * r, axis=1)
        result["shuffled_loss"] = float(np.mean(np.fmin(losses, cap[name])))
    return result


# A rule travels as one function's text, so its steps cannot be functions of their own.
def judge_forecast(  # noqa: C901, PLR0911, PLR0915
    result: Any, args: tuple[Any, ...], truth: Any
) -> tuple[str, str] | None:
    name, levels, slack = result["data_set"], args[2], truth["slack"]
    if name not in truth["cap"]:
        return "no_such_data_set", 'choose "rodents", "packages" or "flights".'
    quantiles = np.array(result["quantiles"], dtype=float).reshape(-1, len(levels))
    y, line_loss, third = truth[name]
    cap, limit = truth["cap"][name], truth["share_of_line"][name]
    where = "on the rows that only grading has, " if slack else ""

    if result["shuffled_loss"] < truth["least_when_shuffled"] * np.mean(line_loss):
        return "knows_the_targets", (
            "fitted to shuffled targets, your model still beats the line, so its forecasts do not "
            "come from what `fit` is given.\nDoes it load the data itself, or use rows or fitted "
            "numbers from another cell?"
        )

    # First the form. A student cannot foresee a crossing on a hidden row, so those are sorted.
    falling = np.sum(np.any(np.diff(quantiles) < -1e-9, axis=1))
    if falling and not slack:
        return "quantiles_cross", (
            f"the quantiles fall as the level rises in {falling} rows. "
            "Can a spread be negative, or can two fitted quantiles cross?"
        )
    quantiles = np.sort(quantiles)

    # Then the loss, paired row by row with the line's.
    r = y[:, None] - quantiles
    uncapped = np.mean(np.abs(r) / 2 + (levels - 0.5) * r, axis=1)
    loss, capped = np.minimum(uncapped, cap), np.sum(uncapped > cap)
    excess = loss - limit * line_loss
    if np.mean(excess) > slack * np.std(excess):
        share = np.mean(loss) / np.mean(line_loss)
        said = f"{where}your mean loss is {np.mean(loss):.4g}, which is {share:.1%} of the line's. "
        said += f"This step needs {100 * limit:g}% or less."
        if capped:
            said += f" The loss was capped at {cap:g} for {capped} of the rows."
        medians = quantiles[:, 3]
        inside = np.mean((quantiles[:, 1] <= y) & (y <= quantiles[:, -2]))
        between = f"{inside:.0%} of the targets lie between your 10% and 90% quantiles."
        causes = [
            (
                not 0.6 < np.median(medians) / np.median(y) < 1.6,
                "other_scale",
                "Your medians are far from the targets. Are they still on a log or standardised "
                "scale, or has a descent not converged?",
            ),
            (np.ptp(medians) == 0, "inputs_ignored", "Every row gets one median. Use the inputs."),
            (
                inside < 0.65,
                "too_narrow",
                f"Only {between} Does the noise model allow as much spread as held-out rows have?",
            ),
            (inside > 0.95, "too_wide", f"{between} Is a variance standing for a spread?"),
            (
                True,
                "room_to_improve",
                "Plot held-out residuals against each input. A bend, a cycle or a step calls for "
                "a feature, and a lopsided or changing spread for another noise model. Then ask "
                "whether the effect of one input depends on another.",
            ),
        ]
        return next((cause, f"{said}\n{hint}") for applies, cause, hint in causes if applies)

    # Ties are counted kindly below, which is fair only to a forecast of possible counts.
    if name == "rodents" and truth["windows"] and not slack:
        impossible = np.abs(quantiles - np.maximum(np.round(quantiles), 0)) > 1e-6
        if np.any(impossible):
            return "not_a_count", (
                f"one of your quantiles is {quantiles[impossible][0]:.6g} rodents, which no trap "
                "can hold. This step needs whole numbers from 0 up.\n"
                "Which values does your noise model give any probability to?"
            )

    # Last, the share of the targets below each quantile.
    groups, cause = {"the targets": third >= 0}, "wrong_shape"
    hint = (
        "Find that share at every level. Misses at both ends point to the spread or the tails, "
        "and misses on one side to a lean that the noise model lacks."
    )
    if truth["by_third"]:
        words = ["lowest", "middle", "highest"]
        groups = {f"the {word} third": third == k for k, word in enumerate(words)}
        cause = "uneven_calibration"
        hint = "Does your spread grow with the forecast as the misses do? Plot both."
    for group, rows in groups.items():
        for level, least, most in truth["windows"]:
            r_here = r[rows, list(levels).index(level)]
            # A target that equals its quantile, as a count can, is counted on the kinder side.
            below = np.clip(level, np.mean(r_here < 0), np.mean(r_here <= 0))
            nearest = np.clip(below, least, most)
            pooled = below + truth["notebook_part"] * (nearest - below)
            if abs(below - nearest) > slack * np.sqrt(pooled * (1 - pooled) / np.mean(rows)):
                return cause, (
                    f"{where}{below:.1%} of {group} lie below your {level:.0%} quantile, and this "
                    f"step needs from {100 * least:g}% to {100 * most:g}%.\n{hint}"
                )
    return None


def hidden_table(name: str) -> Table:
    path = Path(__file__).parent / f"{name}_hidden.csv"
    cells = np.loadtxt(path, dtype=str, delimiter=",", skiprows=1)
    columns = zip(load(name).items(), cells.T, strict=True)
    return {key: found.astype(public.dtype.type) for (key, public), found in columns}


def rows_and_target(table: Table, part: slice) -> tuple[Table, Array]:
    rows = {key: column[part] for key, column in table.items()}
    return rows, rows.popitem()[1]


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
    limits: dict[str, Any] = {"cap": CAP, "share_of_line": share_of_line, "windows": windows}
    limits["least_when_shuffled"] = LEAST_WHEN_SHUFFLED
    limits["by_third"] = windows is IN_EACH_THIRD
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
