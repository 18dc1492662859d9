"""Week 3's lab: its inputs, criteria and known mistakes."""

from functools import partial

import numpy as np
from inputs import misses, predictions
from numpy.random import Generator
from slips import of_residuals

from losslab.declare import Array, Criterion, Draw, Exercise, Function, Inputs, Mistake
from reference.squared_error import (
    largest_miss_share,
    most_likely_model,
    rmse_per_target,
    scaled_mse,
)

LARGEST_MISS_SHARE = Exercise(
    largest_miss_share,
    criteria=[
        Criterion("the largest miss is negative", 1, predictions(-1)),
        Criterion("the largest miss is positive", 1, predictions(1)),
    ],
    weight=0.25,
    mistakes=[
        of_residuals(
            "signed_maximum",
            "it looks for the largest miss in one direction only. A miss of -10 is larger "
            "than one of 3, so remove the signs before you choose.",
            lambda r: r.max() ** 2 / (r @ r),
            lambda r: r.min() ** 2 / (r @ r),
        ),
        of_residuals(
            "share_of_sizes",
            "you give a share of the misses themselves. The question is about their "
            "squares, above and below the line.",
            lambda r: abs(r).max() / abs(r).sum(),
            lambda r: r.max() / r.sum(),
            lambda r: r.min() / r.sum(),
        ),
        of_residuals(
            "one_side_squared",
            "your share changes with the units, so only one side of the fraction is "
            "squared. Treat both sides alike.",
            lambda r: abs(r).max() / (r @ r),
            lambda r: r.max() / (r @ r),
            lambda r: (r**2).max() / abs(r).sum(),
            lambda r: (r**2).max() / r.sum(),
            lambda r: (r**2).max() / np.sqrt((r**2).mean()),
        ),
        of_residuals(
            "share_of_mean",
            "your share is above 1. You compare the largest square with an average, and a "
            "share is a part of the total.",
            lambda r: (r**2).max() / (r**2).mean(),
        ),
        of_residuals(
            "square_of_sum",
            "the misses are added before they are squared in your total. Check the "
            "brackets below the line.",
            lambda r: (r**2).max() / r.sum() ** 2,
            lambda r: (r**2).max() / abs(r).sum() ** 2,
        ),
        of_residuals(
            "share_of_the_rest",
            "your total leaves out the largest miss, so the result can exceed 1. A "
            "share is a part of the whole.",
            lambda r: (r**2).max() / (r @ r - (r**2).max()),
        ),
        of_residuals(
            "percentage",
            "your result is a percentage. Return a number between 0 and 1.",
            lambda r: 100 * (r**2).max() / (r @ r),
        ),
        of_residuals(
            "not_a_share",
            "you return the largest miss or its square. It still has to be compared with the "
            "total.",
            lambda r: (r**2).max(),
            lambda r: abs(r).max(),
        ),
        of_residuals(
            "position_not_value",
            "you use the position of the largest miss in place of its value. `argmax` "
            "says where an entry is, not how large it is.",
            lambda r: np.argmax(r**2) / (r @ r),
        ),
        of_residuals(
            "wrong_entry",
            "the miss that you pick is not the largest. Which end of the order do you take, "
            "and has the array been sorted?",
            lambda r: (r**2).min() / (r @ r),
            lambda r: r[-1] ** 2 / (r @ r),
        ),
        Mistake(
            "largest_observation",
            "you pick the largest observation, which may be well predicted. Choose by the "
            "size of the miss.",
            lambda y, y_hat: (y - y_hat)[y.argmax()] ** 2 / np.sum((y - y_hat) ** 2),
            lambda y, y_hat: (y**2).max() / (y @ y),
            lambda y, y_hat: (y.max() - y_hat.max()) ** 2 / np.sum((y - y_hat) ** 2),
        ),
    ],
)


def misses_by_target(rng: Generator, n: int, d: int) -> Array:
    """A row of n residuals for each of d targets."""
    return np.array([misses(rng, n, 1) for _ in range(d)])


def tables(*shapes: tuple[int, int], scaled: bool = False) -> Draw:
    """Targets in very different units, and with `scaled` a scale for each."""

    def draw(rng: Generator) -> Inputs:
        for n, d in shapes:
            units = rng.permutation([0.02, 3.0, 40.0, 700.0])[:d]
            y = units * rng.normal(6, 5, (n, d))
            y_hat = y - units * misses_by_target(rng, n, d).T
            if scaled:
                yield y, y_hat, units * rng.uniform(1.5, 3, d)
            else:
                yield y, y_hat

    return draw


def by_targets(scaled: bool) -> list[Criterion]:
    return [
        Criterion("two targets", 2, tables((3, 2), (8, 2), (30, 2), scaled=scaled)),
        Criterion(
            "any number of targets", 1, tables((5, 3), (4, 4), (12, 1), (3, 4), scaled=scaled)
        ),
    ]


RMSE_PER_TARGET = Exercise(
    rmse_per_target,
    criteria=by_targets(scaled=False),
    weight=0.25,
    mistakes=[
        of_residuals(
            "wrong_shape",
            "you work along the rows, which mixes the targets of one case. Each column should "
            "give one number: check the axis, or what your loop runs over.",
            lambda r: np.sqrt((r**2).mean(1)),
            lambda r: (r**2).mean(1),
            lambda r: np.sqrt((r**2).mean(1))[: r.shape[1]],
        ),
        of_residuals(
            "extra_reduction",
            "all the targets are pooled into one number, whatever their units. Average "
            "over the cases only, and keep the columns apart.",
            lambda r: np.sqrt((r**2).mean()),
            lambda r: np.sqrt((r**2).mean(0)).mean(),
            lambda r: np.full(r.shape[1], np.sqrt((r**2).mean())),
        ),
        of_residuals(
            "root_before_mean",
            "each entry is the average size of a miss, which is the MAE. Check that you "
            "square, and that the root comes last.",
            lambda r: abs(r).mean(0),
            lambda r: np.sqrt(abs(r).mean(0)),
        ),
        of_residuals(
            "sum_not_mean",
            "your entries grow with the number of rows, as totals do. Should a longer data "
            "set look worse?",
            lambda r: np.linalg.norm(r, axis=0),
            lambda r: (r**2).sum(0),
        ),
        of_residuals(
            "wrong_count",
            "you divide by the wrong count. Each column's average is over its n rows, so "
            "print `.shape` and see which number that is.",
            lambda r: np.sqrt((r**2).sum(0) / r.size),
            lambda r: np.sqrt((r**2).sum(0) / r.shape[1]),
        ),
        of_residuals(
            "count_outside_root",
            "your entries shrink as the rows grow, as if you divided by n outside the "
            "root. The whole average belongs inside it.",
            lambda r: np.linalg.norm(r, axis=0) / len(r),
        ),
        of_residuals(
            "recentred",
            "a target that is always predicted 5 too low would get 0 from you. `np.std` "
            "measures from the residuals' own mean, and here misses count from zero.",
            lambda r: r.std(0),
        ),
        of_residuals(
            "square_of_mean",
            "misses in opposite directions cancel in your result. Each has to be squared "
            "before they are combined.",
            lambda r: r.mean(0),
            lambda r: np.sqrt(r.mean(0)),
        ),
        of_residuals(
            "two_targets_only",
            "it works for two targets and no other number. Read the number of columns "
            "from the shape.",
            lambda r: np.sqrt((r[:, [0, 1]] ** 2).mean(0)),
        ),
    ],
)

SCALED_MSE = Exercise(
    scaled_mse,
    criteria=by_targets(scaled=True),
    weight=0.25,
    mistakes=[
        of_residuals(
            "scale_not_squared",
            "your result still changes with the units. The scale and the residual "
            "must each be squared, once: check your brackets.",
            lambda r, scale: np.mean(r**2 / scale),
            lambda r, scale: np.mean((r / scale**2) ** 2),
            lambda r, scale: np.mean(r / scale**2),
        ),
        of_residuals(
            "scale_multiplies",
            "a larger scale makes a target count for more in your result, and it should "
            "count for less. Is the scale on the wrong side of the fraction?",
            lambda r, scale: np.mean((r * scale) ** 2),
            lambda r, scale: np.mean(r**2 * scale),
        ),
        of_residuals(
            "scale_ignored",
            "your result does not depend on `scale`, so the target with the largest numbers "
            "still decides it. Use that argument.",
            lambda r, scale: np.mean(r**2),
            lambda r, scale: np.mean(r**2 / r.var(0)),
        ),
        of_residuals(
            "one_scale_for_all",
            "the targets are pooled before they are scaled, or share one scale. Each "
            "column needs its own.",
            lambda r, scale: np.mean(r**2) / scale.mean() ** 2,
            lambda r, scale: np.mean(r**2) / (scale @ scale),
            lambda r, scale: np.mean(r**2) / np.mean(scale**2),
            lambda r, scale: np.mean(np.mean(r**2) / scale**2),
            lambda r, scale: np.mean(r**2) / scale[0] ** 2,
            lambda r, scale: np.mean(r**2) / scale.mean(),
        ),
        of_residuals(
            "wrong_count",
            "your result is too large by a count of rows or targets. The average is over all "
            "n times d entries: check your divisor and its brackets.",
            lambda r, scale: np.sum((r / scale) ** 2),
            lambda r, scale: np.sum((r / scale) ** 2) / len(r),
            lambda r, scale: np.sum((r / scale) ** 2) / len(scale),
            lambda r, scale: np.sum((r / scale) ** 2) / len(r) * len(scale),
        ),
        of_residuals(
            "root_taken",
            "there is a root in your result. This loss is a mean of squares, so if you start "
            "from RMSEs, undo their roots before you average.",
            lambda r, scale: np.mean((r / scale) ** 2) ** 0.5,
            lambda r, scale: np.mean((r**2).mean(0) ** 0.5 / scale),
            lambda r, scale: np.mean((r**2).mean(0) ** 0.5 / scale) ** 2,
            lambda r, scale: np.mean((r**2).mean(0) ** 0.5 / scale**2),
        ),
        of_residuals(
            "not_squared",
            "the scaled misses are not squared before they are averaged. Check the power and "
            "its brackets.",
            lambda r, scale: np.mean(r / scale),
            lambda r, scale: np.mean(abs(r / scale)),
            lambda r, scale: np.mean(r / scale) ** 2,
        ),
        of_residuals(
            "recentred",
            "a model that is too low throughout goes unpunished. `np.var` measures from the "
            "residuals' own mean, and here misses count from zero.",
            lambda r, scale: np.var(r / scale),
            lambda r, scale: np.mean(r.var(0) / scale**2),
        ),
        Mistake(
            "one_side_scaled",
            "only one of the two arrays is scaled, so a perfect prediction would not give 0. "
            "A division is worked out before a minus: check your brackets.",
            lambda y, y_hat, scale: np.mean((y - y_hat / scale) ** 2),
            lambda y, y_hat, scale: np.mean((y / scale - y_hat) ** 2),
        ),
        Mistake(
            "own_scale",
            "you work out a scale from the data and leave the given one unused. Use the argument.",
            lambda y, y_hat, scale: np.mean((y - y_hat) ** 2 / y.var(0)),
        ),
    ],
)


def rival_models(rng: Generator, widths: list[int]) -> Inputs:
    """One model that is even-handed, one that favours each target, and two poor ones.

    Each of the first kinds wins in turn, narrowly, so that no fixed weighting picks every winner.
    """
    for case, d in enumerate(widths):
        n = 4 + 3 * case
        # `errors` has a row for each model, with its RMSE on each target.
        lopsided = np.exp(1.5 / d - 1.5 * np.eye(d))
        errors = np.vstack([np.ones(d), lopsided, rng.uniform(3, 4, (2, d))])
        errors *= rng.uniform(1, 1.04, errors.shape)
        errors[case % (d + 1)] *= 0.9
        r = np.array([misses_by_target(rng, n, d) for _ in errors]).transpose(0, 2, 1)
        r *= errors[:, None] / np.sqrt(np.mean(r**2, axis=1, keepdims=True))
        y = rng.normal(size=(n, d))
        y = 20 + 5 * y / y.std(axis=0)
        units = rng.permutation([0.02, 3.0, 40.0, 700.0])[:d]
        yield units * y, units * np.roll(y - r, case, axis=0)


def chosen_by(loss: Function, spread: Function = rmse_per_target) -> Function:
    """Picks the model with the lowest `loss(y, y_hat)`, and reports its `spread(y, y_hat)`."""

    def choose(y: Array, models: Array) -> tuple[int, Array]:
        best = int(np.argmin([loss(y, y_hat) for y_hat in models]))
        return best, spread(y, models[best])

    return choose


def pooled_mse(y: Array, y_hat: Array) -> float:
    return np.mean((y - y_hat) ** 2)


def sum_of_errors(y: Array, y_hat: Array) -> float:
    return np.sum(rmse_per_target(y, y_hat))


def standardised_loss(y: Array, y_hat: Array) -> float:
    return scaled_mse(y, y_hat, y.std(axis=0))


def product_of_errors(y: Array, y_hat: Array) -> float:
    return float(np.prod(rmse_per_target(y, y_hat)))


def recentred_sigmas(y: Array, y_hat: Array) -> Array:
    return np.std(y - y_hat, axis=0)


def variances(y: Array, y_hat: Array) -> Array:
    return rmse_per_target(y, y_hat) ** 2


def spread_of_targets(y: Array, y_hat: Array) -> Array:
    return y.std(axis=0)


def with_sigmas_of(position: int) -> Function:
    """The right model, with the sigmas of the one at a fixed position."""
    return lambda y, models: (most_likely_model(y, models)[0], rmse_per_target(y, models[position]))


def with_one_sigma(y: Array, y_hat: Array) -> Array:
    return np.full(y.shape[1], np.sqrt(np.mean((y - y_hat) ** 2)))


MOST_LIKELY_MODEL = Exercise(
    most_likely_model,
    criteria=[
        Criterion("two targets", 2, partial(rival_models, widths=[2, 2, 2, 2, 2, 2])),
        Criterion("any number of targets", 1, partial(rival_models, widths=[3, 3, 4, 3, 4, 1])),
    ],
    weight=0.5,
    mistakes=[
        Mistake(
            "units_decide",
            "your choice would change with the units of a target. Are numbers in different "
            "units added somewhere? Start from the likelihood of the whole table.",
            chosen_by(pooled_mse),
            chosen_by(sum_of_errors),
            chosen_by(pooled_mse, with_one_sigma),
            chosen_by(pooled_mse, recentred_sigmas),
            chosen_by(sum_of_errors, variances),
        ),
        Mistake(
            "spread_of_targets",
            "your sigmas would be the same for a good model and a useless one. "
            "What is sigma the spread of, in the observation model?",
            chosen_by(standardised_loss, spread_of_targets),
            chosen_by(product_of_errors, spread_of_targets),
        ),
        Mistake(
            "sigmas_after_choosing",
            "your sigmas suit the model that you chose, but another model is more likely. "
            "Did each rival get to use the sigmas that suit it?",
            chosen_by(standardised_loss),
            chosen_by(lambda y, y_hat: np.sum(rmse_per_target(y, y_hat) / y.std(axis=0))),
        ),
        Mistake(
            "scale_term_dropped",
            "your choice seems to be settled by a tie. Print the score of every model. "
            "What did step 4 of the derivation need to be true of sigma?",
            chosen_by(lambda y, y_hat: 1),
            chosen_by(lambda y, y_hat: scaled_mse(y, y_hat, rmse_per_target(y, y_hat))),
        ),
        Mistake(
            "variance_for_sigma",
            "the model is right, and your sigmas are in squared units. "
            "The docstring asks for standard deviations.",
            chosen_by(product_of_errors, variances),
        ),
        Mistake(
            "recentred",
            "a model that is too low throughout goes unpunished. `np.std` measures from the "
            "residuals' own mean, and here the noise is centred on the predictions.",
            chosen_by(product_of_errors, recentred_sigmas),
            chosen_by(
                lambda y, y_hat: np.prod(np.std(y - y_hat, axis=0)),
                recentred_sigmas,
            ),
        ),
        Mistake(
            "least_likely",
            "you pick the least likely model. Is a high value of your score good, or bad?",
            chosen_by(lambda y, y_hat: -product_of_errors(y, y_hat)),
        ),
        Mistake(
            "sigmas_of_another_model",
            "the model is right, and the sigmas belong to another one. What does your variable "
            "hold when the loop has ended?",
            with_sigmas_of(-1),
            with_sigmas_of(0),
        ),
        Mistake(
            "one_target_decides",
            "one target alone decides your choice. Does each column's NLL add to the model's "
            "score, or replace it?",
            chosen_by(lambda y, y_hat: rmse_per_target(y, y_hat)[0]),
            chosen_by(lambda y, y_hat: rmse_per_target(y, y_hat)[-1]),
        ),
        Mistake(
            "best_not_tracked",
            "you always return the last model. Is the best score so far brought up to date, and "
            "is it the winner's position that you return?",
            lambda y, models: (len(models) - 1, rmse_per_target(y, models[-1])),
            lambda y, models: (len(models) - 1, most_likely_model(y, models)[1]),
        ),
        Mistake(
            "sigmas_not_most_likely",
            "the model is right, and its sigmas are not the most likely ones. Which value did the "
            "lecture find for one target? Give each column its own.",
            chosen_by(product_of_errors, with_one_sigma),
            chosen_by(product_of_errors, lambda y, y_hat: np.mean(abs(y - y_hat), axis=0)),
            chosen_by(product_of_errors, lambda y, y_hat: np.linalg.norm(y - y_hat, axis=0)),
        ),
    ],
)
