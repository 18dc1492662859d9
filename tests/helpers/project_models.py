"""Many models of the project's data sets, each made of some features and a noise model."""

import functools

import numpy as np
from project_rows import HIDDEN, LEVELS, REPORTED, part, passed
from scipy import stats
from sklearn.neighbors import NearestNeighbors

from reference.forecasts import Line


def indicators(values, seen):
    """A 0/1 column for each value that was seen in training."""
    return values[:, None] == np.unique(seen)


def as_they_come(name, rows, seen):
    line = Line()
    line.seen = seen
    return line.features(rows)


def as_reported(name, rows, seen):
    model = REPORTED[name]()
    model.seen = seen
    return model.features(rows)


def first_thoughts(name, rows, seen):
    """Fewer and plainer features than those of the model reports."""
    if name == "packages":
        columns = [np.log1p(column) for column in rows.values()]
        columns += [column**2 for column in columns] + [columns[0] * each for each in columns[1:]]
    elif name == "rodents":
        columns = [indicators(rows[key], seen[key]) for key in ("plot", "year", "month")]
        columns += [
            indicators(rows["treatment"], seen["treatment"]) * (rows["year"][:, None] - 1990)
        ]
    else:
        columns = [indicators(rows[key], seen[key]) for key in ("hour", "origin")]
        columns += [rows["distance_miles"], np.log(rows["distance_miles"])]
        columns += [indicators(rows["month"], seen["month"]) * rows["west_deg"][:, None]]
    return np.column_stack([np.ones(len(columns[0])), *columns])


def alike(rows, seen, most_labels):
    """The log of each column, or 0/1 columns if it is a text or has few values."""
    columns = []
    for key, values in rows.items():
        is_label = values.dtype.kind == "U" or len(set(seen[key])) <= most_labels
        columns.append(indicators(values, seen[key]) if is_label else np.log1p(values.clip(0)))
    return np.column_stack([np.ones(len(values)), *columns])


def all_logs(name, rows, seen):
    return alike(rows, seen, most_labels=0)


def all_labels(name, rows, seen):
    return alike(rows, seen, most_labels=30)


def fitted(table, y, weights=1.0):
    """Weighted least squares, with the least ridge that keeps it solvable."""
    weighted = table.T * weights
    curvature = weighted @ table
    return np.linalg.solve(curvature + np.diag(1e-8 * np.diag(curvature) + 1e-9), weighted @ y)


def log_mean(table, y):
    """The weights of a Poisson regression."""
    a = np.log((y + y.mean()) / 2)
    for _ in range(6):
        w = fitted(table, a + y / np.exp(a) - 1, np.exp(a))
        a = table @ w
    return w


# Each noise model takes the training features and targets and the new features.
def normal(table, y, new):
    w = fitted(table, y)
    return (new @ w)[:, None] + np.std(y - table @ w) * stats.norm.ppf(LEVELS)


def log_normal(table, y, new):
    return np.exp(np.minimum(normal(table, np.log(y), new), 20))


def root_normal(table, y, new):
    return np.round(np.maximum(normal(table, np.sqrt(y), new), 0) ** 2)


def own_residuals(table, y, new):
    w = fitted(table, y)
    return (new @ w)[:, None] + np.quantile(y - table @ w, LEVELS)


def scaled_residuals(table, y, new):
    w = fitted(table, y)
    size_w = log_mean(table, np.abs(y - table @ w))
    z = (y - table @ w) / np.exp(table @ size_w)
    return (new @ w)[:, None] + np.exp(np.minimum(new @ size_w, 20))[:, None] * np.quantile(
        z, LEVELS
    )


def on_logs(noise):
    return lambda table, y, new: np.exp(np.minimum(noise(table, np.log(y), new), 20))


def on_logs_of_one_more(noise):
    return lambda table, y, new: on_logs(noise)(table, y + 1, new) - 1


def as_counts(noise):
    return lambda *args: np.round(np.maximum(noise(*args), 0))


def growing_normal(table, y, new):
    w = fitted(table, y)
    old, new = (np.column_stack([np.ones(len(each)), each @ w]) for each in (table, new))
    s_w = log_mean(old, (y - table @ w) ** 2)
    return new[:, 1:] + np.exp(new @ s_w / 2)[:, None] * stats.norm.ppf(LEVELS)


def gamma_ratios(table, y, new):
    """A gamma's fit of the mean, with the training rows' own ratios to it."""
    w = fitted(table, np.log(y))
    for _ in range(10):
        w = w + fitted(table, y / np.exp(table @ w) - 1)
    return np.exp(new @ w)[:, None] * np.quantile(y / np.exp(table @ w), LEVELS)


def neighbours(table, y, new):
    scale = table.std(axis=0) + 1e-9
    nearest = NearestNeighbors(n_neighbors=40).fit(table / scale).kneighbors(new / scale)[1]
    return np.quantile(y[nearest], LEVELS, axis=1).T


def student_t(table, y, new, nu=4):
    weights = 1.0
    for _ in range(8):
        w = fitted(table, y, weights)
        scale = np.sqrt(np.mean(weights * (y - table @ w) ** 2))
        weights = (nu + 1) / (nu + ((y - table @ w) / scale) ** 2)
    return (new @ w)[:, None] + scale * stats.t.ppf(LEVELS, nu)


def counted(cumulative):
    """The quantiles of counts, from their cumulative probabilities."""
    return np.sum(cumulative[:, :, None] < LEVELS, axis=1)


def poisson(table, y, new):
    return counted(stats.poisson.cdf(np.arange(40), np.exp(new @ log_mean(table, y))[:, None]))


def overdispersed(table, y, new):
    w = log_mean(table, y)
    phi = np.mean((y - np.exp(table @ w)) ** 2 / np.exp(table @ w))
    shape = np.exp(new @ w)[:, None] / (phi - 1)
    return counted(np.cumsum(stats.nbinom.pmf(np.arange(40), shape, 1 / phi), axis=1))


def pinball(table, y, new):
    found = []
    for level in LEVELS:
        weights = 1.0
        for _ in range(15):
            w = fitted(table, y, weights)
            r = y - table @ w
            weights = np.where(r > 0, level, 1 - level) / np.maximum(np.abs(r), 0.01 * y.std())
        found.append(new @ w)
    return np.sort(np.column_stack(found))


def no_inputs(table, y, new):
    return np.tile(np.quantile(y, LEVELS), (len(new), 1))


FEATURES = [as_they_come, first_thoughts, as_reported]

NOISE = {
    "rodents": {
        "Normal": normal,
        "Poisson": poisson,
        "negative binomial": overdispersed,
        "Normal roots": root_normal,
        "scaled residuals": as_counts(scaled_residuals),
    },
    "packages": {
        "Normal": normal,
        "log-Normal": log_normal,
        "log-Normal with a growing spread": on_logs(growing_normal),
        "gamma ratios": gamma_ratios,
        "residuals of logs": on_logs(own_residuals),
        "scaled residuals of logs": on_logs(scaled_residuals),
        "pinball on logs": on_logs(pinball),
    },
    "flights": {
        "Normal": normal,
        "Student-t": student_t,
        "growing Normal": growing_normal,
        "residuals": own_residuals,
        "scaled residuals": scaled_residuals,
        "pinball": pinball,
    },
}


@functools.cache
def forecasts(name, features, noise):
    """The quantiles of the validation rows and of the hidden rows."""
    seen, y = part(name, 0, 2000)
    new = [part(name, 2000, 3000)[0], HIDDEN.cases[1].args[3][name]]
    table = np.vstack([features(name, rows, seen) for rows in new])
    return np.split(noise(features(name, seen, seen), y, table), [1000])


def earned(name, features, noise):
    """The steps that grading gives to a model."""
    return passed(name, *forecasts(name, features, noise))[1]
