"""How near a wrong result is to the right one. It guides the search for a second edit."""

from typing import Any

import numpy as np

from ..checking.compare import Tolerance, WrongForm, all_finite
from ..checking.trial import Case

CRASHED, WRONG_FORM, RIGHT_FORM = 0.0, 0.1, 0.2
# What a part of a result is worth when it is off by one factor or one amount, or merely close.
SIMPLY_RELATED, CLOSE = 0.8, 0.3
ALIKE = Tolerance(1e-6, 1e-9)
Parts = dict[str, np.ndarray]


def parts_or_score(case: Case, value: Any) -> Parts | float:
    if isinstance(value, BaseException):
        return CRASHED
    try:
        got = case.parts(value)
    except (WrongForm, TypeError):
        return WRONG_FORM
    return got if all_finite(got) or not all_finite(case.wanted_parts) else WRONG_FORM


def nearness(cases: list[Case], values: list[Any]) -> float:
    """From 0 to 1, over calls on inputs of one size."""
    results = [parts_or_score(case, value) for case, value in zip(cases, values, strict=True)]
    whole = [result for result in results if isinstance(result, dict)]
    if len(whole) < len(results):
        return min(result for result in results if isinstance(result, float))
    if cases[0].rule:
        return RIGHT_FORM
    scores = []
    for label in whole[0]:
        got = np.concatenate([result[label].ravel() for result in whole])
        want = np.concatenate([case.wanted_parts[label].ravel() for case in cases])
        scores.append(_of_numbers(got, want))
    return RIGHT_FORM + (1 - RIGHT_FORM) * float(np.mean(scores))


def _of_numbers(got: np.ndarray, want: np.ndarray) -> float:
    agreeing = float(np.mean(ALIKE.each_close(got, want)))
    if agreeing == 1:
        return 1.0
    if np.ptp(want) and np.ptp(got):
        largest = np.argmax(np.abs(want))
        factor, gap = got[largest] / want[largest], got[largest] - want[largest]
        if ALIKE.close(got, factor * want) or ALIKE.close(got, want + gap):
            return SIMPLY_RELATED
    error = np.linalg.norm(got - want) / (np.linalg.norm(want) or 1)
    return max(SIMPLY_RELATED * agreeing, CLOSE / (1 + float(error)))
