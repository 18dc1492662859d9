"""Whether a mutant still meets its docstring, where many results are right."""

import numpy as np
from lessons import figures_of
from sklearn.metrics import mean_absolute_error

HOUSES = figures_of("week11").houses()


def price_list(mutant, probes):
    """The mutant comes already wrapped in the exercise's `use`."""
    x, y, names, is_category = HOUSES
    validation = np.random.default_rng(0).permutation(1200)[300:600]
    lists = mutant("ames_wide")
    first, second, *_ = lists.values()
    for (w, b), unit in [(first, 1), (second, 1e6)]:
        table = x[validation] / np.where(is_category, 1, unit)
        if mean_absolute_error(y[validation], table @ w + b) > 0.11:
            return False
    rise = min((lists[name][0] - first[0])[names == name].item() for name in list(lists)[2:])
    move = abs(first[0] - second[0])[is_category].max()
    return rise >= 0.15 and move <= 0.15 and np.sum(abs(first[0])[is_category] >= 0.01) >= 3
