"""Week 3's two derivations and its bug: their inputs, criteria and known mistakes."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from inputs import misses
from numpy.random import Generator

from losslab.declare import Array, Criterion, Exercise, Function, Inputs, Mistake
from reference.squared_error import best_blend, lingering_fit, shift_rmse

SIZES_AND_UNITS = [(3, 1.0), (4, 7.0), (9, 0.3), (20, 1e-3), (30, 2.0), (50, 1e3)]


def two_apps(rng: Generator, ranges: list[tuple[float, float]]) -> Iterator[tuple[Array, ...]]:
    """Apps whose parabola has its bottom in each of the ranges in turn."""
    for case, (n, unit) in enumerate(SIZES_AND_UNITS):
        y_hat_b, u, noise = rng.normal(20, 5, n), misses(rng, n, 1), rng.normal(0, 1, n)
        noise -= u * (noise @ u) / (u @ u)
        y = y_hat_b + rng.uniform(*ranges[case % len(ranges)]) * u + noise
        yield unit * y, unit * (y_hat_b + u), unit * y_hat_b


def bottom(y: Array, a: Array, b: Array) -> float:
    """The weight at the bottom of the parabola. Here a and b are the two apps' predictions."""
    return float((y - b) @ (a - b) / np.sum((a - b) ** 2))


def one_app_alone(rng: Generator) -> Inputs:
    """Each comes twice, with large noise and its opposite, so no wrong formula is right by luck."""
    for y, a, b in two_apps(rng, ranges=[(1.2, 2), (-0.8, -0.2)]):
        best = b + bottom(y, a, b) * (a - b)
        for stretch in (4, -4):
            yield best + stretch * (y - best), a, b


def by_errors(y: Array, a: Array, b: Array, power: float) -> float:
    """A weight on A that is B's share of the two MSEs, each raised to `power`."""
    error_a, error_b = np.mean((y - a) ** 2) ** power, np.mean((y - b) ** 2) ** power
    return float(error_b / (error_a + error_b))


def clipped_or_not(weight: Function) -> list[Function]:
    """A wrong `weight(y, a, b)`, with step 5 and without it."""
    return [lambda y, a, b: np.clip(weight(y, a, b), 0, 1), weight]


def slope_through(target: Array, u: Array) -> float:
    """The least-squares slope of `target` on u, for a line through the origin."""
    return float(target @ u / (u @ u))


def bottom_or_else(fixed: float, y: Array, a: Array, b: Array) -> float:
    weight = bottom(y, a, b)
    return weight if 0 <= weight <= 1 else fixed


BEST_BLEND = Exercise(
    best_blend,
    criteria=[
        Criterion("a blend beats both apps", 2, partial(two_apps, ranges=[(0.1, 0.4), (0.6, 0.9)])),
        Criterion("one app alone is best", 1, one_app_alone),
    ],
    weight=0.5,
    mistakes=[
        Mistake(
            "out_of_range",
            "your weight can fall below 0 or above 1. Sketch a parabola whose bottom lies out "
            "there, and look again at step 5.",
            bottom,
            lambda y, a, b: max(bottom(y, a, b), 0),
            lambda y, a, b: min(bottom(y, a, b), 1),
        ),
        Mistake(
            "weight_on_b",
            "you return the weight on app B. What should the result be when A is perfect?",
            lambda y, a, b: best_blend(y, b, a),
            lambda y, a, b: bottom(y, b, a),
        ),
        Mistake(
            "sign_of_u",
            "your weight moves away from the better app. Check the sign in step 1: "
            "a weight of 1 has to leave A's residual.",
            *clipped_or_not(lambda y, a, b: -bottom(y, a, b)),
        ),
        Mistake(
            "errors_compared",
            "you weigh each app by its overall error, which cannot see whether the two miss "
            "on the same trips. Follow the steps, with the residuals kept in pairs.",
            partial(by_errors, power=1),
            partial(by_errors, power=0.5),
            lambda y, a, b: 1 - by_errors(y, a, b, power=1),
            lambda y, a, b: 1 - by_errors(y, a, b, power=0.5),
            lambda y, a, b: float(by_errors(y, a, b, power=1) > 0.5),
        ),
        Mistake(
            "cancelled_in_sums",
            "misses of opposite sign cancel in your result. A factor that differs from trip to "
            "trip cannot be cancelled between two sums: look again at steps 3 and 4.",
            *clipped_or_not(lambda y, a, b: np.sum(y - b) / np.sum(a - b)),
            *clipped_or_not(lambda y, a, b: np.mean((y - b) / (a - b))),
            *clipped_or_not(lambda y, a, b: np.sum(y - b) / np.sum((a - b) ** 2)),
            *clipped_or_not(lambda y, a, b: (y - b) @ (a - b) / np.sum(a - b)),
            *clipped_or_not(lambda y, a, b: np.sum(y - b) * np.sum(a - b) / np.sum((a - b) ** 2)),
        ),
        Mistake(
            "wrong_u",
            "your weight does not fit the blend's residual. Test step 1: a weight of 0 has to "
            "leave B's residual, and a weight of 1 has to leave A's.",
            *clipped_or_not(lambda y, a, b: slope_through(y - b, a)),
            *clipped_or_not(lambda y, a, b: slope_through(y - b, a + b)),
            *clipped_or_not(lambda y, a, b: slope_through(y - b, y - a)),
            *clipped_or_not(lambda y, a, b: slope_through(y - a, a - b)),
            *clipped_or_not(lambda y, a, b: slope_through(y, a - b)),
        ),
        Mistake(
            "wrong_end",
            "your weight is right while the parabola's bottom is within the range, and wrong when "
            "it is outside. Sketch that case: which allowed point is the lowest?",
            lambda y, a, b: min(abs(bottom(y, a, b)), 1),
            partial(bottom_or_else, 0),
            partial(bottom_or_else, 0.5),
            partial(bottom_or_else, 1),
        ),
        Mistake(
            "two_on_one_side",
            "your weight is twice or half what it should be, until it meets an end of the range. "
            "Does the 2 of step 3 multiply both sums in step 4?",
            lambda y, a, b: np.clip(2 * bottom(y, a, b), 0, 1),
            lambda y, a, b: np.clip(bottom(y, a, b) / 2, 0, 1),
        ),
        Mistake(
            "searched",
            "your weight is close, as the best point of a grid would be. Step 4 gives it exactly.",
            lambda y, a, b: round(best_blend(y, a, b), 2),
            lambda y, a, b: round(best_blend(y, a, b), 3),
        ),
    ],
)


def repeated_trips(rng: Generator) -> Inputs:
    for n, unit in [(2, 1.0), *SIZES_AND_UNITS]:
        yield unit * (20 + 3 * misses(rng, n, 1)), float(rng.uniform(0.2, 0.85))
    for carry in (0.0, 1.0):
        yield 20 + 3 * misses(rng, 6, 1), carry


def fresh_noise(y: Array, carry: float, mu: float) -> Array:
    r = y - mu
    return r - carry * np.append(0, r[:-1])


def root_mean_square(values: Array) -> float:
    return float(np.sqrt(np.mean(values**2)))


def root_or_not(fit: Function) -> list[Function]:
    """A wrong fit, and the same with its variance in place of its sigma."""
    return [fit, lambda y, carry: np.power(fit(y, carry), [1, 2])]


def with_centre(centre: Function) -> list[Function]:
    """A wrong mu, with each of the usual ways to go on to sigma."""

    def fit(spread: Function, y: Array, carry: float) -> tuple[float, float]:
        mu = centre(y, carry)
        return mu, spread(y - mu, fresh_noise(y, carry, mu))

    spreads = [
        lambda r, fresh: root_mean_square(fresh),
        lambda r, fresh: root_mean_square(fresh[1:]),
        lambda r, fresh: root_mean_square(r),
        lambda r, fresh: np.mean(fresh**2),
        lambda r, fresh: fresh.std(),
    ]
    return [partial(fit, spread) for spread in spreads]


def with_spread(spread: Function) -> Function:
    """The right mu, and a wrong `spread(residuals, fresh_noise)`."""

    def fit(y: Array, carry: float) -> tuple[float, float]:
        mu = lingering_fit(y, carry)[0]
        return mu, spread(y - mu, fresh_noise(y, carry, mu))

    return fit


def with_later_noise(later: Function) -> list[Function]:
    """The right mu, and a wrong `later(y, mu, carry)` for the fresh noise after the first trip."""

    def fit(y: Array, carry: float) -> tuple[float, float]:
        mu = lingering_fit(y, carry)[0]
        return mu, root_mean_square(np.append(y[0] - mu, later(y, mu, carry)))

    return root_or_not(fit)


def with_factors(above: int, below: int, extra_trips: int = 0) -> Function:
    """A mu whose later trips carry wrong powers of 1 - carry, or are miscounted."""

    def centre(y: Array, carry: float) -> float:
        top = y[0] + (1 - carry) ** above * np.sum(y[1:] - carry * y[:-1])
        return top / (1 + (len(y) - 1 + extra_trips) * (1 - carry) ** below)

    return centre


def from_later_trips(y: Array, carry: float) -> float:
    return float(np.mean(y[1:] - carry * y[:-1]) / (1 - carry))


def with_noise_summing_to_zero(y: Array, carry: float) -> float:
    return float((y.sum() - carry * y[:-1].sum()) / (len(y) - carry * (len(y) - 1)))


def with_first_trip_inheriting(y: Array, carry: float) -> tuple[float, float]:
    mu = lingering_fit(y, carry)[0]
    r = y - mu
    return mu, root_mean_square(r - carry * np.roll(r, 1))


LINGERING_FIT = Exercise(
    lingering_fit,
    criteria=repeated_trips,
    weight=0.75,
    mistakes=[
        Mistake(
            "taken_as_independent",
            "your mu is the plain mean, which counts one jam again on every trip that it "
            "lingers into. Which quantities are independent here? Build the NLL from those.",
            lambda y, carry: (y.mean(), y.std()),
            *with_centre(lambda y, carry: y.mean()),
        ),
        Mistake(
            "first_trip_dropped",
            "the first trip has no term of its own in your loss. It inherits nothing, "
            "but it does have fresh noise. Try n = 2 on paper.",
            *with_centre(from_later_trips),
            with_spread(lambda r, fresh: root_mean_square(fresh[1:])),
            with_spread(lambda r, fresh: np.sqrt(np.sum(fresh[1:] ** 2) / len(fresh))),
            with_spread(lambda r, fresh: np.mean(fresh[1:] ** 2)),
            with_spread(lambda r, fresh: fresh[1:].std()),
        ),
        Mistake(
            "inner_derivative_lost",
            "your mu makes the fresh noise add up to zero, which is not quite the lowest sum of "
            "squares. Does every term change at the same rate with mu? Check the chain rule.",
            *with_centre(with_noise_summing_to_zero),
        ),
        Mistake(
            "time_carried",
            "your mu falls far below the times, as if a share of the whole time were carried "
            "over. Only the noise lingers: write it with y and mu first.",
            *with_centre(lambda y, carry: np.mean(fresh_noise(y, carry, 0))),
            lambda y, carry: (fresh_noise(y, carry, 0).mean(), fresh_noise(y, carry, 0).std()),
        ),
        Mistake(
            "sigma_of_all_noise",
            "mu is right, and your sigma includes the noise that was inherited. "
            "Which quantity does the model give the standard deviation sigma?",
            with_spread(lambda r, fresh: root_mean_square(r)),
            with_spread(lambda r, fresh: r.std()),
            with_spread(lambda r, fresh: np.mean(r**2)),
        ),
        Mistake(
            "recentred",
            "mu is right, and sigma is a little small. `np.std` measures from the values' own "
            "mean. Where does the model centre the fresh noise?",
            with_spread(lambda r, fresh: fresh.std()),
        ),
        Mistake(
            "variance_for_sigma",
            "mu is right, and your sigma is in squared units. Return a standard deviation.",
            with_spread(lambda r, fresh: np.mean(fresh**2)),
        ),
        Mistake(
            "factor_on_one_side",
            "if every time were 20, your mu would not be 20. Check how many later trips there "
            "are, and how often the chain rule's factor meets each side of your equation.",
            *with_centre(with_factors(1, 1)),
            *with_centre(with_factors(0, 2)),
            *with_centre(with_factors(1, 2, extra_trips=1)),
        ),
        Mistake(
            "wrong_fresh_noise",
            "mu is right, and your sigma is built from something other than the fresh noise. "
            "Write it out for the second trip: which trip passes what on to which?",
            *with_later_noise(lambda y, mu, carry: y[:-1] - mu - carry * (y[1:] - mu)),
            *with_later_noise(lambda y, mu, carry: y[1:] - mu + carry * (y[:-1] - mu)),
            *with_later_noise(lambda y, mu, carry: y[1:] - mu - carry * y[:-1]),
            *with_later_noise(lambda y, mu, carry: y[1:] - carry * y[:-1]),
        ),
        Mistake(
            "first_trip_inherits",
            "mu is right, and your first trip inherits noise from the last. What does an index of "
            "-1, or `np.roll`, pick up there?",
            with_first_trip_inheriting,
        ),
        Mistake(
            "wrong_divisor",
            "mu is right, and sigma has the wrong divisor. How many pieces of fresh noise are "
            "there? Maximum likelihood makes no correction.",
            *root_or_not(with_spread(lambda r, fresh: np.sqrt(fresh @ fresh / (len(r) - 1)))),
            with_spread(lambda r, fresh: np.sqrt(fresh @ fresh)),
        ),
    ],
)


def shift_rmse_with_its_bug(y: Array, y_hat: Array, trips: int) -> float:
    """It adds mean squares as if they were variances, so a steady offset seems to cancel."""
    r = y - y_hat
    one_trip = np.mean(r**2)
    whole_shift = trips * one_trip
    return float(np.sqrt(whole_shift))


def shifts(rng: Generator) -> Inputs:
    for case, (n, unit) in enumerate(SIZES_AND_UNITS):
        y = unit * rng.normal(20, 5, n)
        yield y, y - unit * misses(rng, n, (-1) ** case), int(rng.integers(2, 6)) + 4 * case


def from_parts(mean_square: Function) -> list[Function]:
    """A wrong `mean_square(variance, offset, trips)` for a shift, with its root and without."""

    def error(power: float, y: Array, y_hat: Array, trips: int) -> float:
        return mean_square(np.var(y - y_hat), np.mean(y - y_hat), trips) ** power

    return [partial(error, 0.5), partial(error, 1)]


SHIFT_RMSE = Exercise(
    shift_rmse,
    criteria=shifts,
    weight=0.25,
    bug=shift_rmse_with_its_bug,
    mistakes=[
        Mistake(
            "nothing_cancels",
            "your result grows as if every trip of a shift missed by the same amount. "
            "Try past residuals of 1 and -1, and list the four shifts of two trips.",
            *from_parts(lambda var, offset, trips: trips**2 * (var + offset**2)),
            *from_parts(lambda var, offset, trips: trips**2 * var + trips * offset**2),
            *from_parts(lambda var, offset, trips: trips**2 * var),
        ),
        Mistake(
            "offset_lost",
            "an app that is always 2 minutes short would not get its due from you. "
            "By how much does it miss a shift of ten trips?",
            *from_parts(lambda var, offset, trips: trips * var),
            *from_parts(lambda var, offset, trips: trips * var + offset**2),
        ),
        Mistake(
            "roots_added",
            "your result is too large when there is both an offset and scatter. "
            "In the lecture's split of the expected squared error, what exactly is added?",
            lambda y, y_hat, trips: (
                np.sqrt(trips) * np.std(y - y_hat) + trips * abs(np.mean(y - y_hat))
            ),
            lambda y, y_hat, trips: np.sqrt(trips) * np.std(y - y_hat) + trips * np.mean(y - y_hat),
            lambda y, y_hat, trips: (
                np.sqrt(trips) * root_mean_square(y - y_hat) + trips * abs(np.mean(y - y_hat))
            ),
        ),
        Mistake(
            "offset_counted_twice",
            "your result is wrong even for one trip, where it should be the plain RMSE. What "
            "does a mean square already hold, that a variance does not?",
            *from_parts(
                lambda var, offset, trips: trips * (var + offset**2) + (trips * offset) ** 2
            ),
            *from_parts(lambda var, offset, trips: trips * (var + offset**2) + trips * offset**2),
        ),
        Mistake(
            "scatter_does_not_grow",
            "an app with no offset would do as well on a long shift as on one trip, or better. "
            "What happens to the variance of a total as independent trips are added?",
            *from_parts(lambda var, offset, trips: (trips * offset) ** 2),
            *from_parts(lambda var, offset, trips: var + (trips * offset) ** 2),
            *from_parts(lambda var, offset, trips: var / trips + offset**2),
            *from_parts(lambda var, offset, trips: (var + offset**2) / trips),
            *from_parts(lambda var, offset, trips: var + offset**2),
        ),
        Mistake(
            "offset_not_squared",
            "your result does not keep in step with the units, so minutes are added to square "
            "minutes somewhere. Check the units of each part.",
            *from_parts(lambda var, offset, trips: trips * var + trips * offset),
            *from_parts(lambda var, offset, trips: trips * var + trips**2 * offset),
            *from_parts(lambda var, offset, trips: trips * np.sqrt(var) + (trips * offset) ** 2),
        ),
        Mistake(
            "sample_variance",
            "your result is a little too large, most of all with few past trips. The docstring "
            "makes the n residuals the whole distribution, so nothing needs correcting.",
            lambda y, y_hat, trips: np.sqrt(
                trips * np.var(y - y_hat, ddof=1) + (trips * np.mean(y - y_hat)) ** 2
            ),
        ),
    ],
)
