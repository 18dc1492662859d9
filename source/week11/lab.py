"""Week 11's lab: a price list for houses, with four goals."""

import functools
import runpy
from pathlib import Path
from typing import Any

import numpy as np

from losslab import load
from losslab.declare import Array, Criterion, Exercise, Function, Inputs, WithTruth
from reference.priors import price_list


@functools.cache
def houses() -> tuple[Array, ...]:
    """What the rule knows of the validation houses. They are the lesson's, from `figures.py`.

    Whole tables would make the handout too large. So each house travels as its measurements and
    the numbers of its categories' columns.
    """
    figures = runpy.run_path(str(Path(__file__).parent / "figures.py"))
    x, y, names, is_category = figures["houses"]()
    _, validation, _, _ = np.random.default_rng(0).permutation(1200).reshape(4, 300)
    measurements = x[validation][:, ~is_category]
    _, columns = np.nonzero(x[validation] * is_category)
    return measurements, columns.reshape(len(validation), -1), y[validation], names, is_category


def five_lists(price_list: Function, data_set: str) -> dict[str, Any]:
    """Fit two sets of houses, and then the first with each of three categories sold for double."""
    table = load(data_set)
    y = np.log(table.pop("sale_price"))
    blocks, kinds = [], []
    for values in table.values():
        block = values[:, None]
        if values.dtype != float:
            categories, numbers = np.unique(values, return_inverse=True)
            block = numbers[:, None] == np.arange(len(categories))
        blocks.append(block)
        kinds += [block.dtype == bool] * block.shape[1]
    x, is_category = np.hstack(blocks), np.array(kinds)
    first, _, second, _ = np.random.default_rng(0).permutation(1200).reshape(4, 300)
    in_millions = x[second] / np.where(is_category, 1, 1e6)
    lists = {
        "first houses": price_list(x[first], y[first], is_category.copy()),
        "second houses, in millions": price_list(in_millions, y[second], is_category.copy()),
    }
    common = {"lot_config": "Corner", "roof_style": "Hip", "exterior_1st": "HdBoard"}
    for column, category in common.items():
        doubled = y + np.log(2) * (table[column] == category)
        lists[f"{column} = {category}"] = price_list(x[first], doubled[first], is_category.copy())
    return lists


def the_labs_houses(rng: np.random.Generator) -> Inputs:
    """Fixed rows, so that the notebook's check and the grade cannot differ."""
    yield WithTruth(("ames_wide",), houses())


def judge_price_list(result: Any, args: Any, truth: Any) -> tuple[str, str] | None:
    """Measure the five lists, and name the first of the docstring's goals that they miss."""
    measurements, categories, y, names, is_category = truth
    is_category = np.asarray(is_category, dtype=bool)
    weights = [np.asarray(w, dtype=float) for w, _ in result.values()]
    intercepts = [b for _, b in result.values()]
    first, second, *doubled = weights

    def validation_mae(w: Any, b: float, unit: float) -> float:
        y_hat = measurements / unit @ w[~is_category] + w[categories.astype(int)].sum(axis=1) + b
        return np.abs(y - y_hat).mean()

    mae = validation_mae(first, intercepts[0], unit=1)
    mae_in_millions = validation_mae(second, intercepts[1], unit=1e6)
    if mae > 0.4:
        return "wrong_scale", (
            f"its validation MAE is {mae:.2f}, which is worse than ignoring the features. "
            "Are the weights and the intercept that you return meant for `x` as it was given?"
        )
    for category, w in zip(list(result)[2:], doubled, strict=True):
        rise = (w - first)[list(names).index(category)]
        if rise < 0.15:
            return "ignores_evidence", (
                f"when every house with `{category}` sells for double, that weight rises by "
                f"{rise:.4f}, and the goal is 0.15. Does your model hold back even the entries "
                "with plenty of evidence? A strength that suited one scaling of the columns need "
                "not suit another."
            )
    moves = np.abs(first - second) * is_category
    entries = np.sum(np.abs(first[is_category]) >= 0.01)
    misses = [
        (
            mae > 0.11,
            "predicts_poorly",
            f"its validation MAE is {mae:.4f}, and the goal is 0.11. "
            "Your prior may be too tight or too loose: compare some strengths. "
            "If none meets all four goals, the columns may need different priors.",
        ),
        (
            mae_in_millions > 0.11,
            "depends_on_units",
            "on the second houses, with the measurements in millions, its validation MAE is "
            f"{mae_in_millions:.4f}, and the goal is 0.11. If other strengths do not help, ask "
            "what your prior says about a measurement's effect when its unit changes.",
        ),
        (
            moves.max() > 0.15,
            "unsteady",
            f"the weight of `{names[moves.argmax()]}` moves by {moves.max():.4f} between the two "
            "sets of houses, and the goal is 0.15. How much evidence is there for that entry, "
            "on either side, and how wide is your prior on it?",
        ),
        (
            entries < 3,
            "nearly_flat",
            f"your list reaches 0.01 in {entries} of its entries, and the goal is 3. A list of "
            "zeros is steady too. How much wider could your prior be before the entries move?",
        ),
    ]
    for is_missed, name, hint in misses:
        if is_missed:
            return name, hint
    return None


PRICE_LIST = Exercise(
    price_list,
    Criterion("accurate, steady, responsive and informative", 1, the_labs_houses, judge_price_list),
    weight=1,
    seconds=35,
    use=five_lists,
)
