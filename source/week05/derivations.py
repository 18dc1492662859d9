"""Week 5's two derivations and its bug: their inputs, criteria and known mistakes."""

from functools import partial

import numpy as np
from numpy.random import Generator

from losslab.declare import Array, Exercise, Function, Inputs, Mistake
from reference.losses import heteroscedastic_loss
from reference.spread import (
    coverage,
    coverage_by_group,
    expected_loss,
    grad_log_var,
    prediction_interval,
    two_source_gradient,
)


def outputs_and_truths(rng: Generator) -> Inputs:
    for n in (1, 2, 3, 6, 15, 40):
        true_mu, true_sigma = rng.normal(20, 5, n), rng.uniform(1.5, 4, n)
        mu = true_mu + rng.choice([-1, 1], n) * rng.uniform(1.5, 5, n)
        yield mu, rng.uniform(0.3, 3, n), true_mu, true_sigma


def half_or_not(twice_each: Function) -> list[Function]:
    """A wrong `twice_each(s, noise, error)`, in the true variance and the mean's error."""

    def loss(factor: float, mu: Array, s: Array, true_mu: Array, true_sigma: Array) -> float:
        return factor * np.mean(twice_each(s, true_sigma**2, true_mu - mu))

    return [partial(loss, 0.5), partial(loss, 1)]


def with_square(square: Function) -> list[Function]:
    """The loss with a wrong `square(noise, error)` for the expected squared miss."""
    return half_or_not(lambda s, noise, error: s + np.exp(-s) * square(noise, error))


EXPECTED_LOSS = Exercise(
    expected_loss,
    criteria=outputs_and_truths,
    weight=0.5,
    mistakes=[
        Mistake(
            "noise_left_out",
            "`true_sigma` has no effect, as if every trip took its mean time. "
            "Is the mean of a square the square of the mean?",
            *with_square(lambda noise, error: error**2),
        ),
        Mistake(
            "wrong_mean_is_free",
            "a wrong mean costs nothing. Which terms of step 2 really average to zero?",
            *with_square(lambda noise, error: noise),
        ),
        Mistake(
            "sizes_added",
            "the noise and the mean's error are added before they are squared. "
            "What does their product average to?",
            *with_square(lambda noise, error: (np.sqrt(noise) + abs(error)) ** 2),
            *with_square(lambda noise, error: (np.sqrt(noise) + error) ** 2),
            *with_square(lambda noise, error: (np.sqrt(noise) - error) ** 2),
        ),
        Mistake(
            "sigma_for_variance",
            "the true spread enters with the wrong power. What units has a squared residual?",
            *with_square(lambda noise, error: np.sqrt(noise) + error**2),
            *with_square(lambda noise, error: noise**2 + error**2),
        ),
        Mistake(
            "claim_taken_for_truth",
            "the trips scatter as the model claims. Which spread do they really have?",
            lambda mu, s, true_mu, true_sigma: expected_loss(mu, s, true_mu, np.exp(s / 2)),
            *half_or_not(lambda s, noise, error: s + 1),
        ),
        Mistake(
            "cross_term_kept",
            "a mean that is too high costs a different amount from one that is as much too low. "
            "Go through step 2 again: what does each of the three terms average to?",
            *with_square(lambda noise, error: noise + error**2 + 2 * error),
            *with_square(lambda noise, error: noise + error**2 - 2 * error),
            *with_square(lambda noise, error: noise + error),
            *with_square(lambda noise, error: noise - error),
        ),
        Mistake(
            "error_enters_wrongly",
            "the mean's error enters with the wrong sign or power. It is one part of a miss that "
            "is squared: look again at step 2.",
            *with_square(lambda noise, error: noise - error**2),
            *with_square(lambda noise, error: noise + abs(error)),
        ),
        Mistake(
            "one_part_weighted",
            "only one part of the squared miss is weighed by the model's variance. In step 1, "
            "what does the second box multiply?",
            *half_or_not(lambda s, noise, error: s + np.exp(-s) * noise + error**2),
            *half_or_not(lambda s, noise, error: s + noise + np.exp(-s) * error**2),
        ),
        Mistake(
            "wrong_weight",
            "the expected squared miss is right, and what multiplies it is not. Compare step 1 "
            "with the loss: which variance is it, and with what power?",
            *half_or_not(lambda s, noise, error: s + np.exp(s) * (noise + error**2)),
            *half_or_not(lambda s, noise, error: s + np.exp(-s / 2) * (noise + error**2)),
            *half_or_not(lambda s, noise, error: s + np.exp(-2 * s) * (noise + error**2)),
            *half_or_not(lambda s, noise, error: s + (noise + error**2) / noise),
            *half_or_not(lambda s, noise, error: s + (noise + error**2) / s),
        ),
        Mistake(
            "wrong_log_term",
            "the log term is missing, or is not the model's. Does it change from trip to trip, "
            "and so does averaging change it?",
            *half_or_not(lambda s, noise, error: np.exp(-s) * (noise + error**2)),
            *half_or_not(lambda s, noise, error: np.log(noise) + np.exp(-s) * (noise + error**2)),
        ),
    ],
)


def trips_and_sources(rng: Generator) -> Inputs:
    """Trips whose residuals are about `surprise` standard deviations."""
    for n, surprise in [(1, 3), (2, 0.3), (4, 2), (7, 0.4), (15, 4), (40, 2)]:
        km = rng.uniform(1.5, 20, n)
        s_door, s_road = rng.uniform(0.5, 2), rng.uniform(-1.5, -0.3)
        sigma = np.sqrt(np.exp(s_door) + km * np.exp(s_road))
        r = surprise * sigma * rng.choice([-1, 1], n) * rng.uniform(0.7, 1.5, n)
        yield km, r, s_door, s_road


def slopes_if(log_var: Function, km: Array, r: Array, s_door: float, s_road: float) -> Array:
    """The gradient, by nudging, if a trip's log-variance were `log_var(km, s_door, s_road)`."""
    slopes = []
    for nudge in 1e-5 * np.eye(2):
        above = heteroscedastic_loss(r, 0 * r, log_var(km, *([s_door, s_road] + nudge)))
        below = heteroscedastic_loss(r, 0 * r, log_var(km, *([s_door, s_road] - nudge)))
        slopes.append((above - below) / 2e-5)
    return np.array(slopes)


def sigmas_added(km: Array, s_door: float, s_road: float) -> Array:
    return 2 * np.log(np.exp(s_door / 2) + np.sqrt(km) * np.exp(s_road / 2))


def all_sigmas_added(km: Array, s_door: float, s_road: float) -> Array:
    return 2 * np.log(np.exp(s_door / 2) + km * np.exp(s_road / 2))


def scaled_or_not(gradient: Function) -> list[Function]:
    """A wrong gradient as it is, without its half, and as a total in place of a mean."""
    return [
        gradient,
        lambda *args: 2 * np.array(gradient(*args)),
        lambda km, *rest: len(km) * np.array(gradient(km, *rest)),
    ]


def with_links(links: Function) -> list[Function]:
    """The right variances, and wrong `links(door, road, km)` from the parameters to each s."""

    def gradient(km: Array, r: Array, s_door: float, s_road: float) -> list[float]:
        door, road = np.exp(s_door), km * np.exp(s_road)
        slopes = grad_log_var(r, 0 * r, np.log(door + road))
        return [np.sum(slopes * link) for link in links(door, road, km)]

    return scaled_or_not(gradient)


def shares(door: float, road: Array, km: Array) -> Array:
    """Each source's share of each trip's variance, which are the right links."""
    return np.array([door / (door + road), road / (door + road)])


def with_variance_for_s(km: Array, r: Array, s_door: float, s_road: float) -> Array:
    door, road = np.exp(s_door), km * np.exp(s_road)
    return shares(door, road, km) @ grad_log_var(r, 0 * r, door + road)


TWO_SOURCE_GRADIENT = Exercise(
    two_source_gradient,
    criteria=trips_and_sources,
    weight=0.75,
    mistakes=[
        Mistake(
            "sigmas_added",
            "your trips are noisier than the model says, as if the delays always came together. "
            "What adds up when noises are independent?",
            *scaled_or_not(partial(slopes_if, sigmas_added)),
            *scaled_or_not(partial(slopes_if, all_sigmas_added)),
        ),
        Mistake(
            "logs_added",
            "the log-variances are added, which multiplies the variances. Undo the logs first.",
            *scaled_or_not(partial(slopes_if, lambda km, door, road: door + km * road)),
            *scaled_or_not(partial(slopes_if, lambda km, door, road: door + np.log(km) + road)),
            partial(slopes_if, lambda km, door, road: np.logaddexp(door, km * road)),
        ),
        Mistake(
            "one_delay_repeated",
            "the road's noise grows too fast, as if every kilometre had the same luck. "
            "How many independent delays does a trip have?",
            *scaled_or_not(lambda km, *rest: two_source_gradient(km**2, *rest)),
        ),
        Mistake(
            "by_the_variances",
            "these are derivatives by the two variances. The parameters are their logs.",
            *with_links(lambda door, road, km: (1 / (door + road), km / (door + road))),
        ),
        Mistake(
            "as_for_a_line",
            "your chain rule suits a log-variance that is a line in the distance. "
            "How far does a trip's log-variance move with each parameter here?",
            *with_links(lambda door, road, km: (1, km)),
            *with_links(lambda door, road, km: (1, 1)),
        ),
        Mistake(
            "log_link_lost",
            "your chain rule goes from a parameter to the trip's variance, and from its "
            "log-variance to the loss. Which link lies between those two?",
            *with_links(lambda door, road, km: (door, road)),
        ),
        Mistake(
            "length_misplaced",
            "the door's derivative is right, and the road's holds the length too often or too "
            "seldom. Differentiate the trip's variance by `s_road` again.",
            *with_links(lambda door, road, km: (door / (door + road), road / km / (door + road))),
            *with_links(lambda door, road, km: (door / (door + road), road * km / (door + road))),
        ),
        Mistake(
            "road_does_not_add_up",
            "the road's variance does not grow as it should with the trip's length. How many "
            "independent delays does a trip of 4 km have, and what adds up?",
            *scaled_or_not(lambda km, *rest: two_source_gradient(km**0, *rest)),
            *scaled_or_not(lambda km, *rest: two_source_gradient(km**0.5, *rest)),
        ),
        Mistake(
            "links_averaged_apart",
            "your result is right for one trip only. Each trip has its own chain: do you multiply "
            "its links before you add over the trips?",
            *with_links(lambda *sources: shares(*sources).mean(axis=1))[:2],
        ),
        Mistake(
            "variance_for_its_log",
            "a trip's variance stands where the loss wants its log. What does `grad_log_var` "
            "expect as its last argument?",
            with_variance_for_s,
        ),
        Mistake(
            "log_term_lost",
            "your derivatives are never positive, so descent would raise both variances for ever. "
            "How many times does a trip's s appear in its loss?",
            lambda km, r, *s: np.subtract(
                two_source_gradient(km, r, *s), two_source_gradient(km, 0 * r, *s)
            ),
        ),
    ],
)


def distances(y: Array, mu: Array, log_var: Array) -> Array:
    """Each residual in its own standard deviations."""
    return (y - mu) / np.exp(log_var / 2)


def promises(rng: Generator) -> Inputs:
    """Many misses, some of them narrow, and spreads that do not follow the means."""
    for n, groups in [(6, 2), (12, 3), (20, 2), (40, 4), (90, 3), (400, 5)]:
        mu, log_var = rng.uniform(15, 30, n), rng.uniform(0, 4, n)
        z = rng.choice([-1, 1], n) * rng.choice([0.3, 1, 1.95, 1.97, 3], n)
        yield mu + z * np.exp(log_var / 2), mu, log_var, groups


def coverage_by_group_with_its_bug(y: Array, mu: Array, log_var: Array, groups: int) -> Array:
    """Unlucky trips gather in the last group, so that even the true model seems to fail there."""
    low, high = prediction_interval(mu, log_var, 1.96)
    shortest_first = np.argsort(y)
    size = len(y) // groups
    shares = np.zeros(groups)
    for k in range(groups):
        rows = shortest_first[k * size : (k + 1) * size]
        shares[k] = coverage(y[rows], low[rows], high[rows])
    return shares


def in_order_of(key: Array, y: Array, mu: Array, log_var: Array, groups: int) -> Array:
    """The coverage in groups that are cut from the trips in rising order of `key`."""
    inside = abs(distances(y, mu, log_var)) <= 1.96
    return inside[np.argsort(key)].reshape(groups, -1).mean(axis=1)


def with_reach(reach: Function) -> list[Function]:
    """Intervals that reach `reach(s)` to each side, in groups by the outcome or by the mean."""

    def log_var(s: Array) -> Array:
        return 2 * np.log(reach(s) / 1.96)

    return [
        lambda y, mu, s, groups: in_order_of(y, y, mu, log_var(s), groups),
        lambda y, mu, s, groups: in_order_of(mu, y, mu, log_var(s), groups),
    ]


def grouped_by(key: Function) -> Function:
    """The coverage in groups that are in order of `key(y, mu, s)`."""
    return lambda y, mu, s, groups: in_order_of(key(y, mu, s), y, mu, s, groups)


def with_rows_parted(y: Array, mu: Array, log_var: Array, groups: int) -> Array:
    return coverage_by_group(np.sort(y), mu[np.argsort(mu)], log_var[np.argsort(mu)], groups)


def dealt_out_in_turn(y: Array, mu: Array, log_var: Array, groups: int) -> Array:
    ranks = np.argsort(np.argsort(mu))
    return in_order_of(ranks % groups, y, mu, log_var, groups)


COVERAGE_BY_GROUP = Exercise(
    coverage_by_group,
    criteria=promises,
    weight=0.5,
    atol=1e-12,
    bug=coverage_by_group_with_its_bug,
    mistakes=[
        Mistake(
            "grouped_by_miss",
            "your groups still depend on how each trip turned out. What was known beforehand?",
            grouped_by(lambda y, mu, s: y - mu),
            grouped_by(lambda y, mu, s: abs(y - mu)),
            grouped_by(lambda y, mu, s: mu - y),
            grouped_by(lambda y, mu, s: -y),
            grouped_by(distances),
            grouped_by(lambda y, mu, s: abs(distances(y, mu, s))),
        ),
        Mistake(
            "grouped_otherwise",
            "these groups are fair, but they do not run from short trips to long ones.",
            grouped_by(lambda y, mu, s: s),
            grouped_by(lambda y, mu, s: -mu),
            grouped_by(lambda y, mu, s: np.arange(len(y))),
        ),
        Mistake(
            "grouped_by_an_end",
            "these groups are fair, but an end of the interval mixes a trip's length with its "
            "spread. What is the model's best guess at how long a trip is?",
            grouped_by(lambda y, mu, s: mu - 1.96 * np.exp(s / 2)),
            grouped_by(lambda y, mu, s: mu + 1.96 * np.exp(s / 2)),
        ),
        Mistake(
            "intervals_blamed",
            "you have changed the intervals, which were right as they came. Put them back, and "
            "ask which trips end up in the last group.",
            *with_reach(lambda s: 2 * np.exp(s / 2)),
            *with_reach(lambda s: 1.96 * np.exp(s)),
            *with_reach(lambda s: np.exp(s / 2)),
        ),
        Mistake(
            "rows_parted",
            "some trips are judged by other trips' intervals. If you sort one array, the others "
            "have to follow in the same order.",
            with_rows_parted,
            lambda y, mu, s, groups: coverage_by_group(y, np.sort(mu), s, groups),
            lambda y, mu, s, groups: coverage_by_group(np.sort(y), np.sort(mu), np.sort(s), groups),
        ),
        Mistake(
            "groups_mixed",
            "each of your groups holds short trips and long ones alike, which would hide any "
            "difference between them. Print the means in each group.",
            lambda y, mu, s, groups: np.full(groups, in_order_of(mu, y, mu, s, 1)[0]),
            dealt_out_in_turn,
        ),
        Mistake(
            "means_for_times",
            "every group is fully covered, whatever happened on the trips. What do you compare "
            "with the intervals?",
            lambda y, mu, s, groups: np.ones(groups),
        ),
    ],
)
