"""Week 10's bug to find: the chance that a draw from a mixture is over a limit."""

from typing import Any

import numpy as np
from formulas import as_one_bell, log_bell, tail
from inputs import a_mixture
from numpy import exp

from losslab.declare import Array, Exercise, Function, Inputs, Mistake
from reference.counts import chance_over


def limits(rng: np.random.Generator) -> Inputs:
    """A limit a little above one bell's mean, and the mixture."""
    for components, scale in [(2, 1.5), (2, 4), (3, 0.3), (3, 20), (4, 2), (5, 0.6)]:
        omega, mu, sigma = a_mixture(rng, components, scale)
        yield float(rng.choice(mu) + scale * rng.uniform(0.2, 0.8)), omega, mu, sigma


def chance_over_one_bell(limit: float, omega: Array, mu: Array, sigma: Array) -> float:
    """It has the mixture's true mean and variance, and takes a Normal's tail for the mixture's."""
    from statistics import NormalDist

    centre = np.sum(omega * mu)
    within = np.sum(omega * sigma**2)
    between = np.sum(omega * (mu - centre) ** 2)
    z = (limit - centre) / np.sqrt(within + between)
    return float(1 - NormalDist().cdf(z))


def one_bell_with(variance: Function) -> Function:
    """The tail of one bell with `variance(the weights, each mean's gap from the centre, sigma)`."""

    def chance(limit: float, omega: Array, mu: Array, sigma: Array) -> Any:
        centre = omega @ mu
        return tail((limit - centre) / np.sqrt(variance(omega, mu - centre, sigma)))

    return chance


def tails_combined(combine: Function) -> Function:
    """A chance that is `combine(each bell's tail, the weights)`."""
    return lambda limit, omega, mu, sigma: combine(tail((limit - mu) / sigma), omega)


def bells_changed(change: Function) -> Function:
    """The right chance for the means and deviations `change(omega, mu, sigma)`."""

    def chance(limit: float, omega: Array, mu: Array, sigma: Array) -> float:
        wrong_mu, wrong_sigma = np.broadcast_arrays(*change(omega, mu, sigma))
        return chance_over(limit, omega, wrong_mu, wrong_sigma)

    return chance


def spreads_added(omega: Array, gaps: Array, sigma: Array) -> Any:
    """The parts within and between the components are added as standard deviations."""
    return (np.sqrt(omega @ sigma**2) + np.sqrt(omega @ gaps**2)) ** 2


CHANCE_OVER = Exercise(
    chance_over,
    limits,
    weight=0.5,
    bug=chance_over_one_bell,
    mistakes=[
        Mistake(
            "still_one_bell",
            "you changed the spread, but the mean and the variance were both right. "
            "Sketch the density whose tail this function measures, beside the bridge's.",
            one_bell_with(lambda omega, gaps, sigma: omega @ sigma**2),
            one_bell_with(lambda omega, gaps, sigma: omega @ gaps**2),
            one_bell_with(lambda omega, gaps, sigma: (omega @ sigma) ** 2),
            one_bell_with(lambda omega, gaps, sigma: omega**2 @ sigma**2),
            one_bell_with(lambda omega, gaps, sigma: (omega @ sigma**2 + omega @ gaps**2) ** 2),
            one_bell_with(
                lambda omega, gaps, sigma: (omega @ sigma + np.sqrt(omega @ gaps**2)) ** 2
            ),
            one_bell_with(spreads_added),
            one_bell_with(lambda omega, gaps, sigma: omega @ sigma + omega @ gaps**2),
            one_bell_with(lambda omega, gaps, sigma: omega @ sigma**2 + np.mean(gaps**2)),
            one_bell_with(lambda omega, gaps, sigma: omega @ sigma),
        ),
        Mistake(
            "distances_averaged",
            "the components are combined before any chance is found, so there is still one bell. "
            "How does a single draw from a mixture come about?",
            lambda limit, omega, mu, sigma: tail(omega @ ((limit - mu) / sigma)),
        ),
        Mistake(
            "weights_forgotten",
            "a rare component counts as much as a common one. Where should `omega` come in?",
            lambda limit, omega, mu, sigma: np.mean(tail((limit - mu) / sigma)),
            lambda limit, omega, mu, sigma: np.sum(tail((limit - mu) / sigma)),
            tails_combined(lambda tails, omega: 1 - np.sum(1 - tails)),
            tails_combined(lambda tails, omega: np.mean(1 - tails)),
        ),
        Mistake(
            "wrong_side",
            "your chance rises with the limit. Which side of it does the docstring ask about?",
            lambda limit, omega, mu, sigma: 1 - chance_over(limit, omega, mu, sigma),
            lambda limit, *mixture: 1 - chance_over_one_bell(limit, *mixture),
        ),
        Mistake(
            "variance_for_deviation",
            "a distance is counted in variances. `sigma` already holds standard deviations.",
            lambda limit, omega, mu, sigma: chance_over(limit, omega, mu, sigma**2),
        ),
        Mistake(
            "weights_misplaced",
            "with a very low limit your chance is not 1, or with a very high one it is not 0. "
            "Write one component's part in words: the chance of choosing it, and then what?",
            tails_combined(lambda tails, omega: np.sum(1 - omega * (1 - tails))),
            tails_combined(lambda tails, omega: np.mean(omega * tails)),
            tails_combined(lambda tails, omega: 1 - np.mean(omega * (1 - tails))),
            tails_combined(lambda tails, omega: omega**2 @ tails),
            tails_combined(lambda tails, omega: np.prod(omega * tails)),
            tails_combined(lambda tails, omega: 1 - np.prod(1 - omega * tails)),
            tails_combined(lambda tails, omega: omega[0] * tails[0]),
            tails_combined(lambda tails, omega: omega[-1] * tails[-1]),
            tails_combined(lambda tails, omega: 1 - omega[-1] * (1 - tails[-1])),
        ),
        Mistake(
            "one_component_only",
            "only one component counts. Could a draw from another be over the limit?",
            tails_combined(lambda tails, omega: tails[np.argmax(omega)]),
            tails_combined(lambda tails, omega: np.max(tails)),
            tails_combined(lambda tails, omega: np.max(omega * tails)),
        ),
        Mistake(
            "bells_not_their_own",
            "you weight a tail for each component, but not that of its own bell. Once a component "
            "is chosen, which mean and spread does the draw have?",
            bells_changed(lambda omega, mu, sigma: (omega @ mu, sigma)),
            bells_changed(lambda omega, mu, sigma: (mu, np.sqrt(omega @ sigma**2))),
            bells_changed(lambda omega, mu, sigma: (mu, as_one_bell(omega, mu, sigma)[2])),
            bells_changed(lambda omega, mu, sigma: (mu, np.hypot(sigma, mu - omega @ mu))),
            bells_changed(lambda omega, mu, sigma: (mu, np.sqrt(sigma))),
            bells_changed(lambda omega, mu, sigma: (mu, 1.0)),
        ),
        Mistake(
            "height_for_area",
            "this is the density's height at the limit. A chance is an area.",
            lambda limit, omega, mu, sigma: omega @ exp(log_bell(limit - mu, sigma)),
            lambda limit, omega, mu, sigma: 1 - omega @ exp(log_bell(limit - mu, sigma)),
        ),
    ],
)
