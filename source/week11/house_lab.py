"""The exercise of week 11's lab."""

import functools
import runpy
from pathlib import Path
from typing import Any

import numpy as np

from losslab.declare import Criterion, Exercise, Function, Inputs, WithTruth
from reference.priors import price_list


@functools.cache
def houses() -> Any:
    return runpy.run_path(str(Path(__file__).parent / "figures.py"))["houses"]()


def five_lists(price_list: Function, data_set: str) -> dict[str, Any]:
    from losslab import load

    table = load(data_set)
    y = np.log(table.pop("sale_price"))
    blocks = [
        values[:, None] if values.dtype == float else values[:, None] == np.unique(values)
        for values in table.values()
    ]
    is_category = np.concatenate([[block.dtype == bool] * block.shape[1] for block in blocks])
    x = np.hstack(blocks)
    in_millions = x / np.where(is_category, 1, 1e6)
    train, _, second, _ = np.random.default_rng(0).permutation(1200).reshape(4, 300)
    lists = {
        "first houses": price_list(x[train], y[train], is_category.copy()),
        "second houses, in millions": price_list(
            in_millions[second], y[second], is_category.copy()
        ),
    }
    common = {"lot_config": "Corner", "roof_style": "Hip", "exterior_1st": "HdBoard"}
    for column, category in common.items():
        doubled = y + np.log(2) * (table[column] == category)
        lists[f"{column} = {category}"] = price_list(x[train], doubled[train], is_category.copy())
    return lists


def the_labs_houses(rng: np.random.Generator) -> Inputs:
    """Fixed rows, so that the notebook's check and the grade cannot differ.

    Whole tables would make the handout too large. So `five_lists` loads the training houses, and
    each validation house travels as its measurements and the numbers of its categories' columns.
    """
    x, y, names, is_category = houses()
    validation = np.random.default_rng(0).permutation(1200).reshape(4, 300)[1]
    measurements = x[validation][:, ~is_category]
    categories = np.nonzero(x[validation] * is_category)[1].reshape(300, -1)
    yield WithTruth(("ames_wide",), (measurements, categories, y[validation], names, is_category))


def judge_price_list(result: Any, args: Any, truth: Any) -> tuple[str, str] | None:  # noqa: C901, PLR0911
    measurements, categories, y, names, is_category = truth
    is_category = np.asarray(is_category, dtype=bool)
    fits = [(np.asarray(w, dtype=float), b) for w, b in result.values()]
    errors = []
    for (w, b), unit in zip(fits, [1, 1e6], strict=False):
        y_hat = measurements / unit @ w[~is_category] + w[categories.astype(int)].sum(axis=1) + b
        errors.append(np.abs(y - y_hat).mean())
    first, second, *doubled = (w for w, _ in fits)
    if errors[0] > 0.4:
        return "wrong_scale", (
            f"its validation MAE is {errors[0]:.2f}, which is worse than ignoring the features. "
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
    if errors[0] > 0.11:
        return "predicts_poorly", (
            f"its validation MAE is {errors[0]:.4f}, and the goal is 0.11. "
            "Your prior may be too tight or too loose: compare some strengths. "
            "If none meets all four goals, the columns may need different priors."
        )
    if errors[1] > 0.11:
        return "depends_on_units", (
            "on the second houses, with the measurements in millions, its validation MAE is "
            f"{errors[1]:.4f}, and the goal is 0.11. If other strengths do not help, ask what "
            "your prior says about a measurement's effect when its unit changes."
        )
    moves = np.abs(first - second) * is_category
    if moves.max() > 0.15:
        return "unsteady", (
            f"the weight of `{names[moves.argmax()]}` moves by {moves.max():.4f} between the two "
            "sets of houses, and the goal is 0.15. How much evidence is there for that entry, "
            "on either side, and how wide is your prior on it?"
        )
    entries = np.sum(np.abs(first[is_category]) >= 0.01)
    if entries < 3:
        return "nearly_flat", (
            f"your list reaches 0.01 in {entries} of its entries, and the goal is 3. A list of "
            "zeros is steady too. How much wider could your prior be before the entries move?"
        )
    return None


PRICE_LIST = Exercise(
    price_list,
    Criterion("accurate, steady, responsive and informative", 1, the_labs_houses, judge_price_list),
    weight=1,
    seconds=35,
    use=five_lists,
)
