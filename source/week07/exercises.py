"""Week 7's exercises. The calibration curve and the change of units are declared here."""

from functools import partial

import numpy as np
from averages import INTERVAL_FOR_AVERAGE
from beta_nll import BETA_NLL_GRADIENTS
from derivations import ENSEMBLE_MOMENTS, RECALIBRATE
from inputs import SIZES, predictions
from lab import ENSEMBLE_SCORES

from losslab.declare import Criterion, Exercise, Inputs, Mistake
from reference.calibration import calibration_curve, restore_units
from reference.wrong_steps import steps


def scattered(rng: np.random.Generator, shared: bool) -> Inputs:
    """Predictions, and multipliers in no order. With `shared`, all rows have one sigma."""
    for n, scale, multipliers in [(12, 1.0, 3), (7, 0.02, 7), (90, 40.0, 9)]:
        y, mu, sigma = predictions(rng, n, scale)
        if shared:
            sigma = np.full(n, sigma[0])
        yield y, mu, sigma, rng.permutation(np.linspace(0.3, 2.4, multipliers))


def on_edges(rng: np.random.Generator) -> Inputs:
    """Whole numbers and powers of two, so that every way to compare is exact."""
    for n in (6, 16):
        mu, sigma = rng.integers(-9, 10, n).astype(float), 2.0 ** rng.integers(-1, 3, n)
        misses_in_sigmas = np.resize([1, -2, 0.5, -1, 3, 2], n)
        yield mu + sigma * misses_in_sigmas, mu, sigma, np.array([0.5, 1.0, 2.0])


curve_with = steps(
    "y mu sigma z",
    miss=lambda y, mu: abs(y - mu),
    reach=lambda z, sigma: z[:, None] * sigma,
    inside=lambda miss, reach: miss <= reach,
    result=lambda inside: inside.mean(1),
)

CALIBRATION_CURVE = Exercise(
    calibration_curve,
    weight=0.25,
    criteria=[
        Criterion("one sigma for all rows", 1, partial(scattered, shared=True)),
        Criterion("a sigma for each row", 2, partial(scattered, shared=False)),
        Criterion("values on the edge", 1, on_edges),
    ],
    mistakes=[
        Mistake(
            "one_sided",
            "rows that miss far to one side count as inside. An interval has two ends.",
            curve_with(miss=lambda y, mu: y - mu),
            curve_with(miss=lambda mu, y: mu - y),
            curve_with(inside=lambda y, mu, reach: (y <= mu + reach) | (y >= mu - reach)),
        ),
        Mistake(
            "counts_outside",
            "your curve falls as the intervals widen. You are counting the rows outside.",
            curve_with(inside=lambda miss, reach: miss > reach),
            curve_with(inside=lambda miss, reach: miss >= reach),
        ),
        Mistake(
            "edge_excluded",
            "a value exactly on the edge is counted as outside. Look at your comparison.",
            curve_with(inside=lambda miss, reach: miss < reach),
        ),
        Mistake(
            "count",
            "your entries are counts, or counts divided by the wrong length. "
            "Each should be a fraction of the n rows.",
            curve_with(result=lambda inside: inside.sum(1)),
            curve_with(result=lambda inside, z: inside.sum(1) / len(z)),
        ),
        Mistake(
            "percent",
            "your entries are percentages. Return fractions from 0 to 1.",
            curve_with(result=lambda inside: 100 * inside.mean(1)),
        ),
        Mistake(
            "pooled_sigma",
            "all rows are given the same interval width. Judge each row by its own sigma.",
            curve_with(reach=lambda z, sigma: z[:, None] * sigma.mean()),
        ),
        Mistake(
            "ignores_sigma",
            "your intervals do not depend on the predicted sigma. A multiplier counts sigmas.",
            curve_with(reach=lambda z: z[:, None]),
            curve_with(reach=lambda z, y, mu: z[:, None] * np.std(y - mu)),
        ),
        Mistake(
            "ignores_mean",
            "your intervals are not centred on each row's predicted mean.",
            curve_with(miss=lambda y: abs(y)),
            curve_with(miss=lambda y: abs(y - y.mean())),
        ),
        Mistake(
            "units_differ",
            "the two sides of your comparison have different units. `sigma` is a standard "
            "deviation already; check each square, root and division.",
            curve_with(reach=lambda z, sigma: z[:, None] * sigma**2),
            curve_with(reach=lambda z, sigma: z[:, None] * sigma**0.5),
            curve_with(reach=lambda z, sigma: z[:, None] / sigma),
            curve_with(miss=lambda y, mu: (y - mu) ** 2),
        ),
        Mistake(
            "sigma_as_log",
            "`sigma` is treated as a logarithm. This function is handed the standard deviation "
            "itself.",
            curve_with(reach=lambda z, sigma: z[:, None] * np.exp(sigma / 2)),
            curve_with(reach=lambda z, sigma: z[:, None] * np.exp(sigma)),
        ),
        Mistake(
            "multiplier_not_squared",
            "you compare squares, but the multiplier is left unsquared.",
            curve_with(reach=lambda z, sigma: z[:, None] ** 0.5 * sigma),
        ),
        Mistake(
            "wrong_width",
            "your intervals are too wide or too narrow by a fixed factor. Each reaches z sigmas to "
            "either side.",
            curve_with(reach=lambda z, sigma: 0.5 * z[:, None] * sigma),
            curve_with(reach=lambda z, sigma: 2 * z[:, None] * sigma),
            curve_with(reach=lambda z, sigma: 1.96 * z[:, None] * sigma),
        ),
        Mistake(
            "wrong_axis",
            "you return an entry for each row. Average over the rows, which leaves one for each "
            "multiplier.",
            curve_with(result=lambda inside: inside.mean(0)),
        ),
    ],
)


def standardised(rng: np.random.Generator, centred: bool) -> Inputs:
    """Standardised predictions, and the centre and scale of y. With `centred`, the centre is 0."""
    for n, size in SIZES:
        scale = size * rng.uniform(1.5, 2.5)
        mu, log_var = rng.normal(size=n), rng.normal(-1, 1, n)
        centre = 0.0 if centred else scale * rng.uniform(-9, -2)
        yield mu, log_var, centre, scale


# `mu` and `s` are the standardised mean and log-variance.
restored_with = steps(
    "mu s centre scale",
    mean=lambda mu, scale, centre: mu * scale + centre,
    log_var=lambda s, scale: s + np.log(scale**2),
    result=lambda mean, log_var: (mean, log_var),
)

RESTORE_UNITS = Exercise(
    restore_units,
    weight=0.25,
    criteria=[
        Criterion("a change of scale", 1, partial(standardised, centred=True)),
        Criterion("a change of scale and centre", 2, partial(standardised, centred=False)),
    ],
    mistakes=[
        Mistake(
            "spread_unchanged",
            "the log-variance is still in standardised units. Stretching y stretches its "
            "spread too.",
            restored_with(log_var=lambda s: s),
        ),
        Mistake(
            "scale_not_squared",
            "your variance grows by the scale, as a standard deviation does. By what factor "
            "does a variance grow?",
            restored_with(log_var=lambda s, scale: s + np.log(scale)),
        ),
        Mistake(
            "log_multiplied",
            "the log-variance is multiplied by something. It is the variance that is multiplied: "
            "what does a log make of a product?",
            restored_with(log_var=lambda s, scale: s * scale),
            restored_with(log_var=lambda s, scale: s * scale**2),
            restored_with(log_var=lambda s, scale, centre: s * scale + centre),
            restored_with(log_var=lambda s, scale: s * 2 * np.log(scale)),
            restored_with(log_var=lambda s, scale: s * np.log(scale)),
        ),
        Mistake(
            "scale_not_logged",
            "the amount added to the log-variance is not the log of the factor by which the "
            "variance grows.",
            restored_with(log_var=lambda s, scale: s + np.log(scale) ** 2),
            restored_with(log_var=lambda s, scale: s + scale),
            restored_with(log_var=lambda s, scale: s + 2 * scale),
            restored_with(log_var=lambda s, scale: s + scale**2),
            restored_with(log_var=lambda s, scale: s + np.log(2 * scale)),
        ),
        Mistake(
            "wrong_base",
            "the log of the scale is taken in base 10 or 2. Every log here is the natural one.",
            restored_with(log_var=lambda s, scale: s + 2 * np.log10(scale)),
            restored_with(log_var=lambda s, scale: s + 2 * np.log2(scale)),
        ),
        Mistake(
            "spread_shifted",
            "your log-variance changes with the centre. Shifting y leaves its spread as it is.",
            restored_with(log_var=lambda s, scale, centre: s + 2 * np.log(scale) + centre),
        ),
        Mistake(
            "not_log_variance",
            "the second result is a variance, a standard deviation or a log of one. Return the "
            "log of the variance.",
            restored_with(result=lambda mean, log_var: (mean, np.exp(log_var))),
            restored_with(result=lambda mean, log_var: (mean, np.exp(log_var / 2))),
            restored_with(result=lambda mean, log_var: (mean, log_var / 2)),
        ),
        Mistake(
            "wrong_direction",
            "a large scale makes your result smaller. You are standardising again, where you "
            "should undo it.",
            restored_with(log_var=lambda s, scale: s - 2 * np.log(scale)),
            restored_with(mean=lambda mu, scale, centre: mu / scale + centre),
            restored_with(mean=lambda mu, centre, scale: (mu - centre) / scale),
            restored_with(
                mean=lambda mu, centre, scale: (mu - centre) / scale,
                log_var=lambda s, scale: s - 2 * np.log(scale),
            ),
        ),
        Mistake(
            "wrong_order",
            "the centre gets multiplied by the scale. Undo the last step of standardising first.",
            restored_with(mean=lambda mu, centre, scale: (mu + centre) * scale),
        ),
        Mistake(
            "centre_lost",
            "a standardised mean of 0 should come back as the centre, and yours does not.",
            restored_with(mean=lambda mu, scale: mu * scale),
            restored_with(mean=lambda mu, scale, centre: mu * scale - centre),
        ),
        Mistake(
            "mean_not_scaled",
            "the mean is not stretched by the scale. One standardised unit is how many units of y?",
            restored_with(mean=lambda mu, centre: mu + centre),
            restored_with(mean=lambda mu: mu),
            restored_with(mean=lambda mu, scale, centre: mu * scale**2 + centre),
        ),
    ],
)

# All of them, in the lesson's order.
EXERCISES = [
    CALIBRATION_CURVE,
    BETA_NLL_GRADIENTS,
    RESTORE_UNITS,
    ENSEMBLE_MOMENTS,
    RECALIBRATE,
    INTERVAL_FOR_AVERAGE,
    ENSEMBLE_SCORES,
]
