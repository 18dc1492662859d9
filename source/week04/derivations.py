"""Week 4's two derivations and its bug: their inputs, criteria and known mistakes."""

from functools import partial

import numpy as np
from inputs import by_width
from numpy.random import Generator
from slips import exchanged

from losslab.declare import Array, Criterion, Exercise, Function, Inputs, Mistake
from reference.linear import best_rate, mse_gradient, original_units, rate_limits, steps_needed


def scalings(rng: Generator, widths: list[int], offset: float) -> Inputs:
    for d, scale in zip(widths, (1.0, 0.02, 500.0), strict=True):
        spread = scale * rng.uniform(1.5, 4, d)
        w, b = rng.normal(0, 3, d), float(rng.uniform(2, 9))
        yield w, b, offset * scale * rng.uniform(1, 9, d), spread


ORIGINAL_UNITS = Exercise(
    original_units,
    criteria=[
        Criterion(
            "features that were already centred", 1, partial(scalings, widths=[1, 2, 4], offset=0)
        ),
        Criterion("any features", 2, partial(scalings, widths=[2, 1, 6], offset=1)),
    ],
    weight=0.5,
    mistakes=[
        exchanged(original_units),
        Mistake(
            "weights_not_rescaled",
            "the weights are not per raw unit. How much does z change when x rises by 1?",
            lambda w, b, centre, spread: (w, b - (w / spread) @ centre),
            lambda w, b, centre, spread: (w / spread**2, b - (w / spread**2) @ centre),
        ),
        Mistake(
            "times_spread",
            "a wider feature gets a larger weight. One raw unit is a small part of a wide "
            "feature's standard deviation: should it be worth more, or less?",
            lambda w, b, centre, spread: (w * spread, b - (w * spread) @ centre),
            lambda w, b, centre, spread: (w * spread, b + (w * spread) @ centre),
            lambda w, b, centre, spread: (w * spread, b - w @ centre),
            lambda w, b, centre, spread: (w * spread, b),
        ),
        Mistake(
            "weights_as_data",
            "the weights are shifted as if they were feature values. "
            "Put z's formula into the model and expand.",
            lambda w, b, centre, spread: (w * spread + centre, b),
            lambda w, b, centre, spread: ((w - centre) / spread, b),
        ),
        Mistake(
            "intercept_unchanged",
            "the intercept is unchanged. Centring moved the point where every feature is 0, "
            "so it has to move too.",
            lambda w, b, centre, spread: (w / spread, b),
        ),
        Mistake(
            "shift_sign",
            "the intercept moves the wrong way. "
            "At the centre, both models must predict b: try that on paper.",
            lambda w, b, centre, spread: (w / spread, b + (w / spread) @ centre),
        ),
        Mistake(
            "shift_in_wrong_units",
            "the intercept moves by the wrong amount. Each centre is in raw units: "
            "which weight turns it into y's?",
            lambda w, b, centre, spread: (w / spread, b - w @ centre),
            lambda w, b, centre, spread: (w / spread, b - (w / spread**2) @ centre),
            lambda w, b, centre, spread: (w / spread, b - np.sum(centre / spread)),
            lambda w, b, centre, spread: (w / spread, b - np.sum(centre)),
        ),
        Mistake(
            "spreads_pooled",
            "the intercept's shift uses one spread for all the features. "
            "Divide each by its own, and then add.",
            lambda w, b, centre, spread: (w / spread, b - w @ centre / spread.sum()),
            lambda w, b, centre, spread: (w / spread, b - w @ centre / spread.mean()),
        ),
        Mistake(
            "shifts_not_added",
            "the features' shifts are not added into one intercept. "
            "Each feature contributes its own, in full.",
            lambda w, b, centre, spread: (w / spread, b - w / spread * centre),
            lambda w, b, centre, spread: (w / spread, b - np.mean(w / spread * centre)),
            lambda w, b, centre, spread: (w / spread, np.sum(b - w / spread * centre)),
        ),
    ],
)


def gradient_at(x: Array, y: Array, w: Array, b: float) -> Array:
    """Every derivative in one array, with the intercept's last."""
    return np.append(*mse_gradient(x, y, w, b))


def from_shifts(rate: Function, intercept: float = 1) -> Function:
    """A `rate(r, u)` of the residuals, and of how they change for each unit of rate.

    `intercept` multiplies the intercept's part in that change.
    """

    def found(x: Array, y: Array, w: Array, b: float) -> float:
        g = gradient_at(x, y, w, b)
        return rate(y - x @ w - b, x @ g[:-1] + intercept * g[-1])

    return found


def lowest_point(r: Array, u: Array) -> float:
    """The rate at which the residuals r + rate * u have their lowest mean square."""
    return float(-(r @ u) / (u @ u))


def with_curvatures_apart(x: Array, y: Array, w: Array, b: float) -> float:
    squares = gradient_at(x, y, w, b) ** 2
    curvatures = 2 * np.append(np.mean(x**2, axis=0), 1)
    return float(np.sum(squares) / (curvatures @ squares))


def with_step_of_length_one(x: Array, y: Array, w: Array, b: float) -> float:
    return best_rate(x, y, w, b) * float(np.linalg.norm(gradient_at(x, y, w, b)))


def with_intercept_above_only(x: Array, y: Array, w: Array, b: float) -> float:
    g = gradient_at(x, y, w, b)
    return float(g @ g / (2 * np.mean((x @ g[:-1]) ** 2)))


def with_intercept_below_only(x: Array, y: Array, w: Array, b: float) -> float:
    g = gradient_at(x, y, w, b)
    return float(g[:-1] @ g[:-1] / (2 * np.mean((x @ g[:-1] + g[-1]) ** 2)))


def with_old_intercept(x: Array, y: Array, w: Array, b: float) -> float:
    return lowest_point(y - x @ w - b, x @ gradient_at(x, y, w, b)[:-1] + b)


def without_features(x: Array, y: Array, w: Array, b: float) -> float:
    return lowest_point(y - x @ w - b, np.full(len(y), gradient_at(x, y, w, b).sum()))


def with_targets_for_residuals(x: Array, y: Array, w: Array, b: float) -> float:
    g = gradient_at(x, y, w, b)
    return lowest_point(y, x @ g[:-1] + g[-1])


BEST_RATE = Exercise(
    best_rate,
    criteria=by_width("x y w b"),
    weight=0.75,
    mistakes=[
        Mistake(
            "intercept_held_still",
            "your rate would be the best if only the weights moved. "
            "What else does a step change, and what does that do to each prediction?",
            from_shifts(lowest_point, intercept=0),
            from_shifts(lambda r, u: -lowest_point(r, u), intercept=0),
            from_shifts(lambda r, u: 2 * lowest_point(r, u), intercept=0),
            from_shifts(lambda r, u: lowest_point(r, u) / 2, intercept=0),
        ),
        Mistake(
            "intercept_uphill",
            "your step moves the intercept the opposite way to the weights. "
            "Check the brackets where you put the updated parameters into the model.",
            from_shifts(lowest_point, intercept=-1),
            from_shifts(lambda r, u: -lowest_point(r, u), intercept=-1),
        ),
        Mistake(
            "step_uphill",
            "your rate is negative. The update subtracts the gradient, and the residual "
            "subtracts the prediction: follow both minus signs.",
            from_shifts(lambda r, u: -lowest_point(r, u)),
            from_shifts(lambda r, u: -2 * lowest_point(r, u)),
            from_shifts(lambda r, u: -lowest_point(r, u) / 2),
        ),
        Mistake(
            "one_weight_alone",
            "your rate is the same wherever you start, so it cannot depend on the direction of "
            "the step. The lecture's table is for one weight. Write the residuals after a step.",
            lambda x, y, w, b: rate_limits(x).min() / 2,
            lambda x, y, w, b: rate_limits(x).min(),
            lambda x, y, w, b: 1 / (2 * np.mean(x**2)),
            lambda x, y, w, b: 1 / (2 * np.mean(x**2, axis=0).sum() + 2),
            lambda x, y, w, b: 1 / (2 * np.mean(x**2, axis=0).sum()),
            lambda x, y, w, b: min(rate_limits(x).min(), 1) / 2,
            lambda x, y, w, b: rate_limits(x).mean() / 2,
            lambda x, y, w, b: rate_limits(x).min() / (2 * x.shape[1]),
        ),
        Mistake(
            "overlap_ignored",
            "you treat each parameter as if it moved alone, but they all change the same "
            "predictions. Are their effects on a house added before the square, or after it?",
            with_curvatures_apart,
        ),
        Mistake(
            "cancelled_in_sums",
            "misses of opposite sign cancel in your result. A factor that differs from house to "
            "house cannot be cancelled between two sums. Differentiate the MSE in the rate again.",
            from_shifts(lambda r, u: -np.sum(r) / np.sum(u)),
            from_shifts(lambda r, u: -np.mean(r / u)),
            from_shifts(lambda r, u: np.sum(r) / np.sum(u)),
            from_shifts(lambda r, u: np.mean(r / u)),
            from_shifts(lambda r, u: -(r @ u) / np.sum(u)),
            from_shifts(lambda r, u: -np.sum(r) / (u @ u)),
            from_shifts(lambda r, u: -(r @ u) / np.sum(u) ** 2),
        ),
        Mistake(
            "back_to_the_same_height",
            "your step is twice too long, and lands as high as it began. "
            "Did you solve for where the loss is unchanged, or lose a 2 in the derivative?",
            from_shifts(lambda r, u: 2 * lowest_point(r, u)),
        ),
        Mistake(
            "intercept_half_counted",
            "the intercept's move is not counted alike throughout your formula. By how much does "
            "each prediction change for each unit of rate? Use that everywhere.",
            with_intercept_above_only,
            with_intercept_below_only,
            with_old_intercept,
        ),
        Mistake(
            "step_without_features",
            "your rate does not follow what the step does to the predictions. A weight's move "
            "reaches each house through that house's feature: write out one new residual.",
            without_features,
        ),
        Mistake(
            "start_taken_for_zero",
            "your rate suits a start from zero, as in the example, and no other. What are the "
            "residuals before the step?",
            lambda x, y, w, b: best_rate(x, y, 0 * w, 0.0),
            with_targets_for_residuals,
        ),
        Mistake(
            "another_step",
            "your rate is the best for a step of another length than descent takes. Does your "
            "gradient have all its factors? `mse_gradient` does.",
            with_step_of_length_one,
            lambda x, y, w, b: best_rate(x, y, w, b) * 2 / len(y),
        ),
        Mistake(
            "wrong_sums",
            "you know how the residuals change, but your rate is not at the bottom of the "
            "parabola. Multiply out the square: which sum goes with the rate, and which with its "
            "square?",
            from_shifts(lambda r, u: -(r @ u) / (r @ r)),
            from_shifts(lambda r, u: r @ r / (u @ u)),
            from_shifts(lambda r, u: np.sqrt(r @ r / (u @ u))),
            from_shifts(lambda r, u: 1 / lowest_point(r, u)),
        ),
    ],
)


def steps_needed_with_its_bug(curvatures: Array, rate: float, share: float) -> int:
    """It forgets that a steep direction which overshoots can be the last to settle."""
    factors = 1 - rate * curvatures
    slowest = np.max(factors)
    steps = np.log(share) / np.log(np.abs(slowest))
    return int(np.ceil(steps))


def bowls(rng: Generator) -> Inputs:
    """Bold rates and cautious ones in turn, as a share of the limit."""
    sizes_and_units = [(2, 1.0), (2, 5.0), (3, 0.01), (4, 1.0), (5, 80.0), (7, 2)]
    for case, (d, unit) in enumerate(sizes_and_units):
        for boldness in (rng.uniform(0.95, 0.99), rng.uniform(0.05, 0.4)):
            curvatures = unit * rng.permutation(np.append(10, rng.uniform(1.5, 4, d - 1)))
            rate = boldness * 2 / curvatures.max()
            yield curvatures, float(rate), float(rng.uniform(0.5, 2) / 10 ** (2 + case % 3))


def steps_at(factor: float, share: float) -> float:
    """The steps, not rounded, after which a distance that shrinks by `factor` is at `share`."""
    return np.log(share) / np.log(abs(factor))


def exact_steps(curvatures: Array, rate: float, share: float) -> float:
    """The right count, before it is rounded up."""
    return steps_at(np.max(abs(1 - rate * curvatures)), share)


def from_each(combine: Function) -> list[Function]:
    """A wrong `combine(steps)` of the directions' own counts, rounded up before it or after."""

    def needed(rounded: Function, curvatures: Array, rate: float, share: float) -> float:
        return np.ceil(combine(rounded(np.log(share) / np.log(abs(1 - rate * curvatures)))))

    return [partial(needed, np.ceil), partial(needed, np.positive)]


def with_factor(factor: Function) -> Function:
    """The count for a wrong `factor(factors)`, from the directions' factors with their signs."""
    return lambda curvatures, rate, share: np.ceil(steps_at(factor(1 - rate * curvatures), share))


def doubled_if_it_overshoots(curvatures: Array, rate: float, share: float) -> int:
    steps = steps_needed_with_its_bug(curvatures, rate, share)
    return 2 * steps if rate * curvatures.max() > 1 else steps


STEPS_NEEDED = Exercise(
    steps_needed,
    criteria=bowls,
    weight=0.25,
    bug=steps_needed_with_its_bug,
    mistakes=[
        Mistake(
            "steepest_only",
            "you now watch only the steepest direction, so a cautious rate looks too quick. "
            "Is the same direction always the last to arrive?",
            with_factor(np.min),
            lambda curvatures, rate, share: int(steps_at(1 - rate * curvatures.max(), share)),
        ),
        Mistake(
            "one_direction_is_enough",
            "you stop while some directions are still on their way. Every one has to arrive.",
            with_factor(lambda factors: abs(factors).min()),
            with_factor(lambda factors: abs(factors).mean()),
            with_factor(np.mean),
            *from_each(np.mean),
            *from_each(lambda steps: steps[0]),
            *from_each(lambda steps: steps[-1]),
        ),
        Mistake(
            "not_rounded_up",
            "you are up to a step short. Descent takes whole steps, "
            "and after the last one the goal must have been met.",
            exact_steps,
            lambda *args: int(exact_steps(*args)),
            lambda *args: round(exact_steps(*args)),
        ),
        Mistake(
            "directions_in_turn",
            "your count is too high, as if descent finished one direction before it began the "
            "next. How many directions does one step move in?",
            *from_each(np.sum),
        ),
        Mistake(
            "factors_combined",
            "you merge the directions into one factor or curvature. Each keeps its own distance, "
            "which only its own factor shrinks: follow two of them by hand.",
            with_factor(np.prod),
            with_factor(np.sum),
            lambda curvatures, rate, share: np.ceil(steps_at(1 - rate * curvatures.sum(), share)),
        ),
        Mistake(
            "overshoot_counted_double",
            "your count is right for cautious rates only. A direction that overshoots still "
            "shrinks at every step: by what factor, and is it always the slowest?",
            doubled_if_it_overshoots,
        ),
        Mistake(
            "one_step_too_many",
            "you are one step over. If the logarithm gives 4.2, how many steps are needed, and "
            "how often have you rounded up?",
            lambda *args: steps_needed(*args) + 1,
        ),
        Mistake(
            "rounding_blamed",
            "the forecast is still far too short at bold rates, and one more step does not mend "
            "it. Work out each direction's factor at the rate 0.19: which shrinks the least?",
            lambda *args: steps_needed_with_its_bug(*args) + 1,
        ),
    ],
)
