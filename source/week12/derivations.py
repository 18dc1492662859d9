"""Week 12's derivations: scores that share their luck, and the winner's curse."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from losslab.declare import Criterion, Exercise, Function, Inputs, Mistake
from reference.claims import shared_standard_error, winners_optimism


def shared_scores(rng: np.random.Generator) -> Inputs:
    """A spread, a share and a count. The last two cases share nothing, and everything."""
    for count, scale in [(2, 3), (3, 0.2), (5, 10), (10, 0.05), (40, 2), (1000, 50), (1, 4)]:
        yield scale * rng.uniform(0.7, 1.4), rng.uniform(0.1, 0.9), count
    yield rng.uniform(2, 3), 0.0, 5
    yield rng.uniform(2, 3), 1.0, 7


def with_products(
    mixed: Function = lambda count: count * (count - 1),
    covariance: Function = lambda sigma, share: share * sigma**2,
    own: Function = lambda sigma, share: sigma**2,
) -> list[Function]:
    """Results from a table with `mixed(count)` products of two noises, and these expectations.

    There is the standard error, the same with its root lost, and with V for V squared.
    """

    def variance(sigma: float, share: float, count: int) -> float:
        table = count * own(sigma, share) + mixed(count) * covariance(sigma, share)
        return table / count**2

    return [
        lambda sigma, share, count: variance(sigma, share, count) ** 0.5,
        variance,
        lambda sigma, share, count: (variance(sigma, share, count) * count) ** 0.5,
    ]


SHARED_STANDARD_ERROR = Exercise(
    shared_standard_error,
    shared_scores,
    mistakes=[
        Mistake(
            "independent",
            "your result is the same whatever the share. Products of two different noises vanish "
            "on average only when the noises are independent.",
            *with_products(lambda count: 0),
        ),
        Mistake(
            "pairs_counted_once",
            "with a share of 1 your result is not sigma, though all the scores are then one "
            "score. Write out the table for three scores, and count the cells off its diagonal.",
            *with_products(lambda count: count * (count - 1) / 2),
            *with_products(lambda count: count - 1),
            *with_products(lambda count: count),
            *with_products(lambda count: 1),
            *with_products(lambda count: 2 * (count - 1)),
            *with_products(lambda count: (count - 1) ** 2),
        ),
        Mistake(
            "diagonal_counted_twice",
            "with a share of 1 your mean varies more than its terms do, which no mean "
            "can. Have some cells of the table been counted in both step 2 and step 3?",
            *with_products(lambda count: count**2),
            *with_products(lambda count: count * (count + 1)),
            *with_products(lambda count: 2 * count * (count - 1)),
        ),
        Mistake(
            "scaling_not_squared",
            "your result does not fall as independent scores are added. Go back to step 1: what "
            "does dividing a variable by V do to its variance?",
            lambda sigma, share, count: shared_standard_error(sigma, share, count) * count,
            lambda sigma, share, count: shared_standard_error(sigma, share, count) * count**0.5,
            lambda sigma, share, count: shared_standard_error(sigma, share, count) ** 2 * count,
        ),
        Mistake(
            "wrong_covariance",
            "the products of two different noises have the wrong expectation. It is their "
            "covariance: what are its units, and how does the lesson define the share?",
            *with_products(covariance=lambda sigma, share: share * sigma),
            *with_products(covariance=lambda sigma, share: share),
            *with_products(covariance=lambda sigma, share: (share * sigma) ** 2),
            *with_products(covariance=lambda sigma, share: share**0.5 * sigma**2),
        ),
        Mistake(
            "wrong_diagonal",
            "the products of a noise with itself are missing, or have the wrong expectation. Redo "
            "step 2: what is the mean square of a noise whose mean is 0?",
            *with_products(own=lambda sigma, share: 0),
            *with_products(own=lambda sigma, share: (1 - share) * sigma**2),
            *with_products(own=lambda sigma, share: sigma),
            *with_products(
                covariance=lambda sigma, share: share * sigma, own=lambda sigma, share: sigma
            ),
        ),
        Mistake(
            "spreads_added",
            "the shared part and the independent part are combined as standard deviations. Which "
            "adds: spreads or variances? Take the root last.",
            lambda sigma, share, count: sigma * (share + (1 - share) / count**0.5),
            lambda sigma, share, count: sigma * (share**0.5 + ((1 - share) / count) ** 0.5),
            lambda sigma, share, count: sigma * (count**-0.5 + (share * (1 - 1 / count)) ** 0.5),
            lambda sigma, share, count: sigma * (1 + (count - 1) * share) / count**0.5,
            lambda sigma, share, count: sigma * (count**-0.5 + share),
        ),
    ],
    weight=0.5,
)

SIGMAS = (2.0, 0.07, 0.5, 30.0, 0.004, 5.0)


def two_candidates(rng: np.random.Generator, gaps_in_sigmas: Sequence[float]) -> Inputs:
    for gap, scale in zip(gaps_in_sigmas, SIGMAS, strict=True):
        sigma = scale * rng.uniform(0.7, 1.4)
        yield gap * sigma * rng.uniform(0.8, 1.2), sigma


def below_the_better_one(gap: float, sigma: float) -> float:
    """The winner's measured score is taken from the better candidate's true score."""
    return winners_optimism(gap, sigma) - abs(gap) * math.erfc(abs(gap) / (2 * sigma)) / 2


# What a lost or doubled half, integral, root of 2 or constant of the density does to the height.
# The commonest come first.
HEIGHTS = (1, 0.5, 2, 2**-0.5, 2**0.5, 8**-0.5, 8**0.5, (2 * np.pi) ** 0.5, -1)


def paced(pace: float, leaving: tuple[float, ...] = ()) -> list[Function]:
    """The right curve with the gap multiplied by `pace`, at each usual height but some."""

    def optimism(height: float, gap: float, sigma: float) -> float:
        return height * winners_optimism(pace * gap, sigma)

    return [partial(optimism, height) for height in HEIGHTS if height not in leaving]


def falling_as(curve: Function) -> list[Function]:
    """Results that follow `curve(the gap in standard deviations of the difference)`."""

    def optimism(height: float, gap: float, sigma: float) -> float:
        return height * winners_optimism(0, sigma) * curve(gap / (np.sqrt(2) * sigma))

    return [partial(optimism, height) for height in HEIGHTS[:3]]


def upset(z: float) -> float:
    """The chance that a standard Normal draw is above z."""
    return math.erfc(z / np.sqrt(2)) / 2


def in_units(power: int) -> list[Function]:
    """Results in which the difference's standard deviation has this power, and not the first."""

    def optimism(height: float, gap: float, sigma: float) -> float:
        return height * winners_optimism(gap, sigma) * (np.sqrt(2) * sigma) ** (power - 1)

    return [partial(optimism, height) for height in HEIGHTS[:5]]


WINNERS_OPTIMISM = Exercise(
    winners_optimism,
    criteria=[
        Criterion(
            "two equally good candidates",
            1,
            partial(two_candidates, gaps_in_sigmas=[0, 0, 0, 0, 0, 0]),
        ),
        Criterion("any gap", 2, partial(two_candidates, gaps_in_sigmas=[1, -0.5, 2, -1.5, 0.3, 3])),
    ],
    mistakes=[
        Mistake(
            "gap_ignored",
            "your result is right for equal candidates, and stays the same as the gap grows. When "
            "one is far better, how often does luck decide? Find where the winner changes.",
            lambda gap, sigma: winners_optimism(0, sigma),
        ),
        Mistake(
            "spread_of_the_difference",
            "your result fits a difference of two noises with another spread than it has. When "
            "independent noises are subtracted, is it their spreads or their variances that add?",
            lambda gap, sigma: winners_optimism(gap, sigma / np.sqrt(2)),
            lambda gap, sigma: winners_optimism(gap, sigma * np.sqrt(2)),
        ),
        Mistake(
            "gap_on_another_scale",
            "your result is right for equal candidates, and falls too fast with the gap. The gap "
            "has to be counted in standard deviations of what?",
            lambda gap, sigma: winners_optimism(gap * np.sqrt(2), sigma),
        ),
        Mistake(
            "measured_from_the_better",
            "you measure from the true score of the better candidate. Sometimes the worse one "
            "wins, and then it is that one's true score that you should have reported.",
            below_the_better_one,
        ),
        Mistake(
            "gap_has_no_say",
            "your result stays the same as the gap grows. When one candidate is far better, how "
            "often does luck decide? Check the case of no gap against a simulation too.",
            *paced(0, leaving=(1,)),
        ),
        Mistake(
            "wrong_pace",
            "your result falls with the gap at the wrong pace. Work out the variance of the "
            "difference of the noises, and then the z at which the winner changes. Check any "
            "exponent too.",
            *paced(2**0.5, leaving=(1, 2**-0.5)),
            *paced(2**-0.5, leaving=(2**0.5,)),
            *paced(2),
            *paced(0.5),
        ),
        Mistake(
            "wrong_units",
            "doubling both sigma and the gap should double the result, and yours does not. You "
            "counted the difference in standard deviations: how do you get back to the score's "
            "units?",
            *in_units(power=0),
            *in_units(power=2),
            lambda gap, sigma: winners_optimism(gap, sigma**2),
            lambda gap, sigma: winners_optimism(gap, np.sqrt(2) * sigma**2),
            lambda gap, sigma: winners_optimism(gap, np.sqrt(sigma)),
            lambda gap, sigma: winners_optimism(gap * np.sqrt(2) * sigma, sigma),
            lambda gap, sigma: winners_optimism(gap / (np.sqrt(2) * sigma), sigma),
            lambda gap, sigma: winners_optimism(gap * np.sqrt(sigma), sigma),
        ),
        Mistake(
            "chance_for_area",
            "your result follows the chance that one candidate wins. You need the area under z "
            "p(z), and not that under p(z): use step 4.",
            *falling_as(lambda z: 2 * upset(abs(z))),
            *falling_as(lambda z: 2 * upset(z)),
            *falling_as(lambda z: 2 * upset(-z)),
            *falling_as(lambda z: np.sqrt(2 * np.pi) * upset(abs(z))),
            *falling_as(lambda z: np.sqrt(2 * np.pi) * upset(z)),
        ),
        Mistake(
            "not_the_density",
            "your result changes with the gap in the wrong way. What are the limits of your two "
            "integrals, and what does step 4 give at each? Check the signs and the "
            "square.",
            *falling_as(lambda z: np.exp(z**2 / 2)),
            *falling_as(lambda z: np.exp(-z / 2)),
            *falling_as(lambda z: np.exp(-abs(z))),
            *falling_as(lambda z: z * np.exp(-(z**2) / 2)),
            *falling_as(lambda z: 1 - np.exp(-(z**2) / 2)),
        ),
        Mistake(
            "gap_in_the_result",
            "with a huge gap your result is huge, though luck then decides nothing. The winner's "
            "true score is in both terms of the difference. What is left?",
            lambda gap, sigma: below_the_better_one(gap, sigma) + abs(gap) / 2,
            lambda gap, sigma: winners_optimism(gap, sigma) + abs(gap) / 2,
            lambda gap, sigma: winners_optimism(0, sigma) - abs(gap) / 2,
            lambda gap, sigma: winners_optimism(0, sigma) - gap / 2,
        ),
    ],
    weight=0.75,
)
