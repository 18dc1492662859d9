"""Week 10's exercise on the NLL of a mixture of Normals."""

from functools import partial
from typing import Any

import numpy as np
from formulas import as_one_bell, log_bell, log_heights, total_and_mean
from inputs import a_mixture, draws
from numpy import exp, log

from losslab.declare import Array, Criterion, Exercise, Function, Inputs, Mistake
from reference.counts import mixture_nll

SIZES = [(1, 2), (3, 2), (3, 3), (8, 4), (20, 3), (40, 2)]  # observations, and components


def mixed_observations(rng: np.random.Generator, far: bool) -> Inputs:
    """With `far`, the first observation lies hundreds of standard deviations from every bell."""
    for (n, components), scale in zip(SIZES, (2, 0.3, 3, 1.7, 40, 0.05), strict=True):
        omega, mu, sigma = a_mixture(rng, components, scale)
        y = draws(rng, n, mu, sigma)
        if far:
            y[0] += scale * rng.uniform(200, 300)
        yield y, omega, mu, sigma


def nll_of_terms(u: Array, axis: int | None = 1) -> Any:
    """The NLL from the logarithm of each weighted bell's height at each observation."""
    return -np.sum(np.logaddexp.reduce(u, axis=axis))


def total_with(combine: Function) -> Function:
    """The NLL that is `combine(each bell's log-height at each observation, the weights)`."""
    return lambda y, omega, mu, sigma: combine(log_heights(y, mu, sigma), omega)


def nll_with(combine: Function) -> list[Function]:
    """That NLL, as a total and as a mean."""
    return total_and_mean(total_with(combine))


def bells_with(log_height: Function) -> list[Function]:
    """NLLs of a mixture whose bells have the log-heights `log_height(residuals, sigma)`."""

    def nll(y: Array, omega: Array, mu: Array, sigma: Array) -> Any:
        return nll_of_terms(log(omega) + log_height(y[:, None] - mu, sigma))

    return total_and_mean(nll)


def shifted_by_the_largest_of_all(heights: Array, omega: Array) -> Any:
    u = heights + log(omega)
    return -np.sum(u.max() + log(exp(u - u.max()).sum(axis=1)))


def shift_not_restored(u: Array) -> Any:
    return nll_of_terms(u - u.max(axis=1, keepdims=True))


MIXTURE_NLL = Exercise(
    mixture_nll,
    weight=0.5,
    criteria=[
        Criterion("observations near the bells", 2, partial(mixed_observations, far=False)),
        Criterion("an observation far from every bell", 1, partial(mixed_observations, far=True)),
    ],
    mistakes=[
        Mistake(
            "mixture_averages_the_losses",
            "every bell is made to explain every observation. "
            "Which comes first: the sum over the components, or the logarithm?",
            *nll_with(lambda heights, omega: -np.sum(heights @ omega)),
            *nll_with(lambda heights, omega: -np.sum(heights + log(omega))),
            *nll_with(lambda heights, omega: -np.sum(heights)),
        ),
        Mistake(
            "weights_forgotten",
            "the weights do not scale the bells as they should. "
            "What does a factor become when you take its logarithm?",
            *nll_with(lambda heights, omega: nll_of_terms(heights)),
            *nll_with(lambda heights, omega: nll_of_terms(heights - log(len(omega)))),
            *nll_with(lambda heights, omega: nll_of_terms(heights + omega)),
            *nll_with(lambda heights, omega: nll_of_terms(heights * omega)),
            *nll_with(lambda heights, omega: nll_of_terms(heights - log(omega))),
            *nll_with(lambda heights, omega: nll_of_terms(heights * log(omega))),
        ),
        Mistake(
            "largest_term_only",
            "only the largest term counts in yours, which matters where bells overlap. Any bell "
            "could have produced the observation.",
            *nll_with(lambda heights, omega: -np.sum(np.max(heights + log(omega), axis=1))),
        ),
        Mistake(
            "wrong_axis",
            "densities of different observations are added together. "
            "Inside the logarithm, add over the components of one observation.",
            *nll_with(lambda heights, omega: nll_of_terms(heights + log(omega), axis=0)),
            *nll_with(lambda heights, omega: nll_of_terms(heights + log(omega), axis=None)),
        ),
        Mistake(
            "underflow",
            "far from every bell, all of an observation's terms round to 0 before the logarithm. "
            "Take out the largest of that observation's own terms first.",
            total_with(lambda heights, omega: -np.sum(log(exp(heights) @ omega))),
            total_with(lambda heights, omega: -np.sum(log(exp(heights) @ omega + 1e-300))),
            total_with(lambda heights, omega: -np.sum(log(exp(heights) @ omega + 1e-12))),
            total_with(shifted_by_the_largest_of_all),
        ),
        Mistake(
            "shift_not_restored",
            "the largest term is taken out and never put back, so distance costs nothing.",
            *nll_with(lambda heights, omega: shift_not_restored(heights + log(omega))),
            *nll_with(lambda heights, omega: shift_not_restored(heights + omega)),
            *nll_with(lambda heights, omega: shift_not_restored(heights)),
        ),
        Mistake(
            "scale_term_dropped",
            "narrow and wide bells are equally tall in yours. Each must have an area of 1.",
            lambda y, omega, mu, sigma: nll_of_terms(
                log_heights(y, mu, sigma) + log(omega * sigma)
            ),
        ),
        Mistake(
            "one_bell_for_all",
            "each bell is asked to explain all the observations at once. Each observation draws "
            "its own component: which sum belongs inside the logarithm?",
            *nll_with(
                lambda heights, omega: nll_of_terms(heights.sum(axis=0) + log(omega), axis=0)
            ),
        ),
        Mistake(
            "costs_for_heights",
            "the bell that is furthest away counts most. Are the terms inside your sum "
            "log-densities, or costs?",
            *bells_with(lambda r, sigma: -log_bell(r, sigma)),
            *nll_with(lambda heights, omega: -nll_of_terms(-heights - log(omega))),
            *nll_with(lambda heights, omega: -nll_of_terms(log(omega) - heights)),
        ),
        Mistake(
            "not_a_normal",
            "the bells are combined well, but each is not the Normal density of its `mu` and "
            "`sigma`. Try one component, and compare with week 2's NLL term by term.",
            *bells_with(lambda r, sigma: log_bell(r, np.sqrt(sigma))),
            *bells_with(lambda r, sigma: log_bell(r * np.sqrt(2), sigma)),
            *bells_with(lambda r, sigma: log_bell(r * np.sqrt(sigma), sigma)),
            *bells_with(lambda r, sigma: log_bell(r, sigma) + log(sigma) / 2),
            *bells_with(lambda r, sigma: log_bell(r, sigma) - log(sigma)),
            *bells_with(lambda r, sigma: log_bell(r, sigma) + log(sigma) + log(2 * np.pi) / 2),
        ),
        Mistake(
            "merged_into_one_bell",
            "the components are merged into one bell. It is their densities that are weighted and "
            "added.",
            lambda y, *mixture: mixture_nll(y, *as_one_bell(*mixture)),
            lambda y, omega, mu, sigma: -np.sum(log_bell(y - omega @ mu, omega @ sigma)),
        ),
    ],
)
