"""Week 7's bug to find: an interval for an average."""

import numpy as np
from inputs import SIZES

from losslab.declare import Array, Exercise, Function, Inputs, Mistake
from reference.calibration import interval_for_average
from reference.wrong_steps import steps


def moments_and_counts(rng: np.random.Generator) -> Inputs:
    for (n, scale), count in zip(2 * SIZES, (2, 4, 1, 25, 9, 100), strict=True):
        aleatoric, epistemic = scale**2 * rng.uniform(0.2, 2, (2, n))
        yield rng.normal(9 * scale, scale, n), aleatoric, epistemic, count, rng.uniform(1.2, 2.5)


def doubt_averages_away(
    mu: Array, aleatoric: Array, epistemic: Array, count: int, z: float
) -> tuple[Array, Array]:
    """It treats the error in the mean as if each new observation drew its own."""
    variance_of_one = aleatoric + epistemic
    variance_of_sum = count * variance_of_one
    sigma_of_average = np.sqrt(variance_of_sum) / count
    low = mu - z * sigma_of_average
    high = mu + z * sigma_of_average
    return low, high


interval_with = steps(
    "mu aleatoric epistemic count z",
    sigma=lambda aleatoric, count, epistemic: np.sqrt(aleatoric / count + epistemic),
    result=lambda mu, z, sigma: (mu - z * sigma, mu + z * sigma),
)


def divided(noise_power: float, doubt_power: float) -> Function:
    """A wrong interval that divides each part of the variance by this power of the count."""
    return interval_with(
        sigma=lambda aleatoric, count, epistemic: np.sqrt(
            aleatoric / count**noise_power + epistemic / count**doubt_power
        )
    )


INTERVAL_FOR_AVERAGE = Exercise(
    interval_for_average,
    moments_and_counts,
    weight=0.5,
    bug=doubt_averages_away,
    mistakes=[
        Mistake(
            "nothing_averages",
            "your interval is as wide for an average as for one observation. "
            "What does averaging cancel?",
            interval_with(sigma=lambda aleatoric, epistemic: np.sqrt(aleatoric + epistemic)),
        ),
        Mistake(
            "parts_exchanged",
            "the wrong kind of error cancels in your average. The ensemble is not trained on the "
            "new observations. Which kind is drawn afresh for each?",
            divided(0, 0.5),
            divided(0, 1),
            divided(0, 2),
        ),
        Mistake(
            "still_shrinks_to_nothing",
            "your interval still closes to a point as `count` grows. If every observation shares "
            "one error, how large is that error in their sum, and in their average?",
            divided(1, 2),
            divided(1, 0.5),
            divided(2, 1),
            divided(2, 2),
            divided(0.5, 0.5),
        ),
        Mistake(
            "wrong_rate",
            "the right part shrinks with `count`, but at the wrong rate. "
            "Is it the variance or the standard deviation of an average that falls as 1/count?",
            divided(2, 0),
            divided(0.5, 0),
        ),
        Mistake(
            "grows_with_count",
            "your interval widens as `count` grows. Is one of your terms the variance of a sum?",
            divided(-1, 0),
            divided(-1, -1),
            divided(-1, -2),
            divided(1, -1),
            divided(0, -1),
        ),
        Mistake(
            "variance_for_sigma",
            "your interval's reach is not in the units of y. Check each square and root: "
            "both parts come in as variances.",
            interval_with(sigma=lambda aleatoric, count, epistemic: aleatoric / count + epistemic),
            interval_with(
                sigma=lambda aleatoric, count, epistemic: np.sqrt(aleatoric / count) + epistemic
            ),
            interval_with(
                sigma=lambda aleatoric, count, epistemic: np.sqrt(
                    aleatoric**2 / count + epistemic**2
                )
            ),
        ),
        Mistake(
            "part_left_out",
            "for a single observation your interval is too narrow. It should then hold both parts.",
            interval_with(sigma=lambda aleatoric, count: np.sqrt(aleatoric / count)),
            interval_with(sigma=lambda epistemic: np.sqrt(epistemic)),
        ),
        Mistake(
            "standard_deviations_add",
            "your interval is too wide even for one observation. Which measure of spread adds?",
            interval_with(
                sigma=lambda aleatoric, count, epistemic: (
                    np.sqrt(aleatoric / count) + np.sqrt(epistemic)
                )
            ),
            interval_with(
                sigma=lambda aleatoric, count, epistemic: (
                    np.sqrt(aleatoric) / count + np.sqrt(epistemic)
                )
            ),
            interval_with(
                sigma=lambda aleatoric, epistemic, count: (
                    np.sqrt(aleatoric) + np.sqrt(epistemic / count)
                )
            ),
        ),
    ],
)
