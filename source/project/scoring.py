"""How the project's model is put to work, and the rule that scores its forecast.

Students receive the text of both functions.
"""

import contextlib
import warnings
from typing import Any

import numpy as np

from losslab import load
from losslab.declare import Array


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
    seen, held_out = slice(training), slice(training, training + validation)

    def copy_of(part: slice) -> dict[str, Any]:
        return {key: column[part].copy() for key, column in rows.items()}

    model.fit(copy_of(seen), y[seen].copy())
    new = {key: np.array(hidden[name][key]) for key in rows} if hidden else copy_of(held_out)
    quantiles = model.quantiles(new, levels)
    result = {"data_set": name, "quantiles": quantiles, "shuffled_loss": cap[name]}
    if hidden:
        return result

    # An honest model may well fail on such targets, and that is not held against it.
    with contextlib.suppress(Exception), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        control = Forecaster()
        control.fit(copy_of(seen), np.random.default_rng(0).permutation(y[seen]))
        r = y[held_out, None] - np.asarray(control.quantiles(copy_of(held_out), levels))
        losses = np.mean(np.abs(r) / 2 + (levels - 0.5) * r, axis=1)
        result["shuffled_loss"] = float(np.mean(np.fmin(losses, cap[name])))
    return result


# A rule travels as one function's text, so its steps have to stand inside it.
def judge_forecast(result: Any, args: Any, truth: Any) -> tuple[str, str] | None:  # noqa: C901, PLR0915
    """The first of five objections that applies. `slack` is 0 on the notebook's rows."""
    name, levels, slack = result["data_set"], args[2], truth["slack"]
    if name not in truth["cap"]:
        return "no_such_data_set", 'choose "rodents", "packages" or "flights".'
    as_given = np.array(result["quantiles"], dtype=float).reshape(-1, len(levels))
    quantiles = np.sort(as_given)
    y, line_loss, third = truth[name]
    r = y[:, None] - quantiles
    where = "on the rows that only grading has, " if slack else ""

    def knows_the_targets() -> tuple[str, str] | None:
        if result["shuffled_loss"] >= truth["least_when_shuffled"] * np.mean(line_loss):
            return None
        return "knows_the_targets", (
            "fitted to shuffled targets, your model still beats the line, so its forecasts do not "
            "come from what `fit` is given.\nDoes it load the data itself, or use rows or fitted "
            "numbers from another cell?"
        )

    def quantiles_cross() -> tuple[str, str] | None:
        """A student cannot foresee a crossing on a hidden row, so those are only sorted."""
        falling = np.sum(np.any(np.diff(as_given) < -1e-9, axis=1))
        if slack or not falling:
            return None
        return "quantiles_cross", (
            f"the quantiles fall as the level rises in {falling} rows. "
            "Can a spread be negative, or can two fitted quantiles cross?"
        )

    def loses_too_much() -> tuple[str, str] | None:
        """The loss is paired row by row with the line's."""
        cap, limit = truth["cap"][name], truth["share_of_line"][name]
        uncapped = np.mean(np.abs(r) / 2 + (levels - 0.5) * r, axis=1)
        loss, capped = np.minimum(uncapped, cap), np.sum(uncapped > cap)
        excess = loss - limit * line_loss
        if np.mean(excess) <= slack * np.std(excess):
            return None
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

    def not_a_count() -> tuple[str, str] | None:
        """The next step counts ties kindly, which is fair only to a forecast of possible counts."""
        if name != "rodents" or not truth["windows"] or slack:
            return None
        impossible = np.abs(quantiles - np.maximum(np.round(quantiles), 0)) > 1e-6
        if not np.any(impossible):
            return None
        return "not_a_count", (
            f"one of your quantiles is {quantiles[impossible][0]:.6g} rodents, which no trap "
            "can hold. This step needs whole numbers from 0 up.\n"
            "Which values does your noise model give any probability to?"
        )

    def badly_calibrated() -> tuple[str, str] | None:
        """The share of the targets below each quantile has to lie in its window."""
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
                        f"{where}{below:.1%} of {group} lie below your {level:.0%} quantile, and "
                        f"this step needs from {100 * least:g}% to {100 * most:g}%.\n{hint}"
                    )
        return None

    return (
        knows_the_targets()
        or quantiles_cross()
        or loses_too_much()
        or not_a_count()
        or badly_calibrated()
    )
