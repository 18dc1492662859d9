"""Week 2's two derivations and its bug: their inputs, criteria and known mistakes."""

from functools import partial

import numpy as np
from inputs import skewed
from numpy.random import Generator

from losslab.declare import Array, Exercise, Function, Inputs, Mistake
from reference.normal import combine_readings, estimate_flow, estimate_sigma, shared_sigma


def instruments(rng: Generator) -> Inputs:
    for n, scale in [(2, 1.0), (3, 4.0), (4, 0.02), (7, 0.3), (12, 50.0), (40, 1e3)]:
        sigma = scale * np.linspace(0.5, 3, n) * rng.uniform(0.9, 1.1, n)
        yield skewed(rng, n, scale), rng.permutation(sigma)


def weighted_by(power: float) -> Function:
    """The average with this power of sigma as its weights. The right power is -2."""
    return lambda y, sigma: np.average(y, weights=sigma**power)


def with_powers(above: float, below: float) -> Function:
    """A fraction whose two sums hold different powers of sigma."""
    return lambda y, sigma: np.sum(y * sigma**above) / np.sum(sigma**below)


COMBINE_READINGS = Exercise(
    combine_readings,
    criteria=instruments,
    weight=0.5,
    mistakes=[
        Mistake(
            "plain_average",
            "every reading counts equally in your result. "
            "Can sigma come out of the sum in step 3, when each reading has its own?",
            weighted_by(0),
        ),
        Mistake(
            "sigma_not_squared",
            "precise readings count for more in your result, but not by enough. "
            "Check the power of sigma in steps 1 and 3.",
            weighted_by(-1),
        ),
        Mistake(
            "noisy_readings_favoured",
            "the noisiest readings count most in your result. "
            "Is sigma above or below the line in step 3?",
            weighted_by(1),
            weighted_by(2),
        ),
        Mistake(
            "not_normalised",
            "if all the readings were equal, your result would not equal them. "
            "Look at what multiplies mu in step 4.",
            lambda y, sigma: np.sum(y / sigma**2),
            lambda y, sigma: np.mean(y / sigma**2),
            lambda y, sigma: np.sum(y / sigma**2) * np.sum(sigma**2),
            lambda y, sigma: np.sum(y / sigma**2) / np.sum(sigma**2),
            with_powers(above=-2, below=-1),
            with_powers(above=-1, below=-2),
            with_powers(above=-2, below=1),
            with_powers(above=-1, below=1),
            with_powers(above=-1, below=0),
            with_powers(above=0, below=-2),
            lambda y, sigma: np.sum(y / sigma**2) * np.mean(sigma**2),
            lambda y, sigma: np.sum(y / sigma**2) * np.sum(sigma**-2.0),
        ),
        Mistake(
            "best_instrument_only",
            "you keep the most precise reading alone. Every reading has a term in the NLL.",
            lambda y, sigma: y[np.argmin(sigma)],
        ),
        Mistake(
            "sigma_squared_twice",
            "precise readings count for too much in your result. Does differentiating by mu "
            "change the power of sigma?",
            weighted_by(-3),
            weighted_by(-4),
        ),
    ],
)


def meter_readings(rng: Generator) -> Inputs:
    for n, flow in [(2, 10.0), (3, 0.5), (5, 80.0), (8, 0.01), (20, 3.0), (60, 2e3)]:
        fraction = rng.uniform(0.15, 0.4)
        z = rng.uniform(0.1, 0.6, n) * np.resize([4, -1, -3], n)
        yield flow * (1 + fraction * rng.permutation(z)), fraction


def root_of(coefficients: Function) -> Function:
    """The largest root of a wrong quadratic, given in the readings and the fraction."""
    return lambda y, fraction: np.max(np.roots(coefficients(y, fraction)).real)


def as_if_unscattered(y: Array, fraction: float) -> float:
    """The right n copies of each term, with the square of the sum for the sum of the squares."""
    return np.max(np.roots([len(y) * fraction**2, y.sum(), -(y.sum() ** 2)]))


def with_log_reversed(y: Array, fraction: float, sign: int) -> float:
    """A root of the quadratic that follows when the log term's slope has the wrong sign."""
    root = np.sqrt(y.mean() ** 2 - 4 * fraction**2 * np.mean(y**2))
    return (y.mean() + sign * root) / (2 * fraction**2)


ESTIMATE_FLOW = Exercise(
    estimate_flow,
    criteria=meter_readings,
    weight=0.75,
    mistakes=[
        Mistake(
            "sigma_held_still",
            "you return the plain average, which is best when the width stays put as mu moves. "
            "Write the NLL with no sigma left in it, and see which terms contain mu.",
            lambda y, fraction: np.mean(y),
        ),
        Mistake(
            "price_of_width_dropped",
            "your result is too high, and does not depend on `fraction`. "
            "Have you dropped a term of the NLL that is no longer a constant?",
            lambda y, fraction: np.mean(y**2) / np.mean(y),
        ),
        Mistake(
            "negative_root",
            "your result is negative, which would make the standard deviation negative too. "
            "Does your equation have another solution?",
            lambda y, fraction: -estimate_flow(-y, fraction),
        ),
        Mistake(
            "square_of_the_mean",
            "your result does not depend on how scattered the readings are. "
            "Is a sum of squares the same as the square of a sum?",
            root_of(lambda y, fraction: [fraction**2, y.mean(), -(y.mean() ** 2)]),
            as_if_unscattered,
            root_of(lambda y, fraction: [fraction**2, y.sum(), -(y.sum() ** 2)]),
        ),
        Mistake(
            "price_of_width_once",
            "your result changes when every reading is listed twice, and should not. "
            "How many readings pay each term of the NLL?",
            root_of(lambda y, fraction: [fraction**2, y.sum(), -np.sum(y**2)]),
            root_of(lambda y, fraction: [fraction**2, y.mean(), -np.sum(y**2)]),
            root_of(lambda y, fraction: [fraction**2, y.sum(), -np.mean(y**2)]),
            root_of(lambda y, fraction: [len(y) * fraction**2, y.mean(), -np.mean(y**2)]),
            root_of(lambda y, fraction: [fraction, y.sum(), -np.sum(y**2)]),
        ),
        Mistake(
            "fraction_not_squared",
            "your result is too low. `fraction` gives the standard deviation: "
            "check what the variance is, and the factor of one half.",
            root_of(lambda y, fraction: [fraction, y.mean(), -np.mean(y**2)]),
            root_of(lambda y, fraction: [2 * fraction**2, y.mean(), -np.mean(y**2)]),
            root_of(lambda y, fraction: [2 * fraction, y.mean(), -np.mean(y**2)]),
            root_of(lambda y, fraction: [1, y.mean(), -np.mean(y**2)]),
        ),
        Mistake(
            "sign_of_slope",
            "your result is far above every reading. "
            "Check the sign that the chain rule gives when mu is below the line.",
            lambda y, fraction: estimate_flow(-y, fraction),
        ),
        Mistake(
            "width_from_readings",
            "you take each reading's width from the reading itself. "
            "In the model all the readings have one width, which mu sets.",
            lambda y, fraction: combine_readings(y, fraction * y),
        ),
        Mistake(
            "divisor_held_still",
            "your result is too low. The squared term has mu both above and below the line: "
            "have you differentiated both?",
            root_of(lambda y, fraction: [1 + fraction**2, -y.mean(), 0]),
        ),
        Mistake(
            "half_lost",
            "your result is a little too high, as if the squared term counted double. Follow its "
            "half, and the 2 that differentiating brings down.",
            root_of(lambda y, fraction: [fraction**2 / 2, y.mean(), -np.mean(y**2)]),
        ),
        Mistake(
            "terms_pull_together",
            "your result is too high, negative or not a number. Check the sign of each term of "
            "your quadratic: one term of the NLL rises with the width, and the other falls.",
            partial(with_log_reversed, sign=1),
            partial(with_log_reversed, sign=-1),
            lambda y, fraction: -with_log_reversed(y, fraction, -1),
        ),
        Mistake(
            "spread_alone",
            "your result rests on the readings' scatter alone, and would be 0 if they were all "
            "equal. Mu sets the centre too: where does it appear in the NLL?",
            lambda y, fraction: np.std(y) / fraction,
            root_of(lambda y, fraction: [fraction**2, y.mean(), -np.var(y)]),
        ),
        Mistake(
            "miss_held_still",
            "your result makes the width match the misses, as if mu moved the width alone. It is "
            "in each miss too: differentiate there as well.",
            root_of(lambda y, fraction: [1 - fraction**2, -2 * y.mean(), np.mean(y**2)]),
        ),
    ],
)


def teams(rng: Generator) -> Inputs:
    """Shuffled shots of players who differ in their centres, spreads and numbers of shots."""
    for sizes, scale in [
        ([2, 3], 1.0),
        ([3, 2], 0.5),
        ([5, 2, 3], 4.0),
        ([4, 4], 0.03),
        ([2, 7], 10.0),
        ([6, 20, 3, 9], 200.0),
    ]:
        codes = rng.choice(np.arange(5, 30), len(sizes), replace=False)
        shots = [skewed(rng, n, scale * 3**rank) for rank, n in enumerate(sizes)]
        order = rng.permutation(sum(sizes))
        yield np.concatenate(shots)[order], np.repeat(codes, sizes)[order]


def shared_sigma_with_its_bug(y: Array, players: Array) -> float:
    """It averages standard deviations, where the likelihood averages variances."""
    estimates, counts = [], []
    for player in np.unique(players):
        own = y[players == player]
        estimates.append(estimate_sigma(own))
        counts.append(len(own))
    # A player who took more shots gives more evidence.
    return np.average(estimates, weights=counts)


def from_players(formula: Function) -> Function:
    """A wrong function of the players' own estimates of sigma, and their numbers of shots."""

    def estimate(y: Array, players: Array) -> float:
        codes, counts = np.unique(players, return_counts=True)
        return formula(np.array([y[players == code].std() for code in codes]), counts)

    return estimate


def pooled(weights: Function) -> list[Function]:
    """Averages with `weights(sigmas, counts)`: of sigmas, and of variances, rooted or not."""

    def average(power: int, root: int, sigmas: Array, counts: Array) -> float:
        return np.average(sigmas**power, weights=weights(sigmas, counts)) ** (1 / root)

    return [from_players(partial(average, *powers)) for powers in [(1, 1), (2, 2), (2, 1)]]


def each_corrected(sigmas: Array, counts: Array, power: int) -> float:
    """A weighted average of this power of the sigmas, when each has divided by n - 1."""
    corrected = sigmas * np.sqrt(counts / (counts - 1))
    return np.average(corrected**power, weights=counts) ** (1 / power)


SHARED_SIGMA = Exercise(
    shared_sigma,
    criteria=teams,
    weight=0.25,
    bug=shared_sigma_with_its_bug,
    mistakes=[
        Mistake(
            "players_count_equally",
            "a player with few shots counts as much as one with many. "
            "How many terms of the NLL does each player have?",
            *pooled(lambda sigmas, counts: np.ones(len(counts))),
            from_players(lambda sigmas, counts: np.sqrt(np.sum(sigmas**2))),
        ),
        Mistake(
            "one_centre_for_all",
            "your result is too high, since it counts the gaps between the players' centres "
            "as noise. From where is each shot's miss measured?",
            lambda y, players: np.std(y),
            lambda y, players: np.std(y, ddof=1),
            lambda y, players: np.sqrt(np.mean(y**2)),
        ),
        Mistake(
            "corrected_divisor",
            "your result is a little too high, as with a divisor that corrects for the fitted "
            "centres. Set the slope of the NLL to zero, and see which divisor comes out.",
            from_players(lambda sigmas, counts: np.sqrt(counts @ sigmas**2 / np.sum(counts - 1))),
            from_players(partial(each_corrected, power=2)),
        ),
        Mistake(
            "weighted_by_precision",
            "the steadiest player counts most in your result. "
            "In this model every shot has the same sigma: write down its NLL.",
            *pooled(lambda sigmas, counts: 1 / sigmas**2),
            *pooled(lambda sigmas, counts: counts / sigmas**2),
            *pooled(lambda sigmas, counts: counts / sigmas),
        ),
        Mistake(
            "weights_blamed",
            "you have changed how much each player's shots count, and that was not the fault. "
            "Write the NLL of all the shots: what does each one add to it?",
            *pooled(lambda sigmas, counts: counts - 1),
            *pooled(lambda sigmas, counts: np.sqrt(counts)),
            *pooled(lambda sigmas, counts: counts**2),
            *pooled(lambda sigmas, counts: 1 / counts),
        ),
        Mistake(
            "wrong_quantity_averaged",
            "the players count as they should, but you average the wrong thing. Set the NLL's "
            "slope to zero, and see what is added up over the shots.",
            from_players(lambda sigmas, counts: np.sqrt(np.average(sigmas, weights=counts))),
            from_players(lambda sigmas, counts: np.average(sigmas, weights=counts) ** 2),
            from_players(lambda sigmas, counts: np.exp(np.average(np.log(sigmas), weights=counts))),
        ),
        Mistake(
            "wrong_total_count",
            "your result changes when every shot is listed twice, and should not. What do you "
            "divide by, and is that inside the root?",
            from_players(lambda sigmas, counts: np.sqrt(counts @ sigmas**2 / len(counts))),
            from_players(lambda sigmas, counts: np.sqrt(counts @ sigmas**2) / counts.sum()),
            from_players(lambda sigmas, counts: np.sqrt(np.sum(sigmas**2) / counts.sum())),
        ),
        Mistake(
            "divisor_blamed",
            "you have corrected each player's divisor, which maximum likelihood does not do, and "
            "the fault is still there. In the NLL, what is added up over the shots?",
            from_players(partial(each_corrected, power=1)),
        ),
    ],
)
