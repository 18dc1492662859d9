"""Week 12's two derivations and its bug: their inputs, criteria and known mistakes."""

import math
from functools import partial
from typing import Any

import numpy as np

from losslab.declare import Array, Criterion, Exercise, Function, Inputs, Mistake
from reference.claims import (
    cross_validate,
    k_fold,
    nested_scores,
    shared_standard_error,
    winners_optimism,
)

Rng = np.random.Generator


def shared_scores(rng: Rng) -> Inputs:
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

    def error(power: int, root: float, sigma: float, share: float, count: int) -> float:
        table = count * own(sigma, share) + mixed(count) * covariance(sigma, share)
        return (table / count**power) ** root

    return [partial(error, 2, 0.5), partial(error, 2, 1), partial(error, 1, 0.5)]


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


def two_candidates(*gaps_in_sigmas: float) -> Function:
    def draw(rng: Rng) -> Inputs:
        for gap, scale in zip(gaps_in_sigmas, SIGMAS, strict=True):
            sigma = scale * rng.uniform(0.7, 1.4)
            yield gap * sigma * rng.uniform(0.8, 1.2), sigma

    return draw


def below_the_better_one(gap: float, sigma: float) -> float:
    return winners_optimism(gap, sigma) - abs(gap) * math.erfc(abs(gap) / (2 * sigma)) / 2


# What a lost or doubled half, integral, root of 2 or constant of the density does to the height.
HEIGHTS = (1, 0.5, 2, 2**-0.5, 2**0.5, 8**-0.5, 8**0.5, (2 * np.pi) ** 0.5, -1)


def rescaled(height: float, pace: float, gap: float, sigma: float) -> float:
    return height * winners_optimism(pace * gap, sigma)


def paced(pace: float, leaving: tuple[float, ...] = ()) -> list[Function]:
    """The right curve with the gap multiplied by `pace`, at each usual height but some."""
    return [partial(rescaled, height, pace) for height in HEIGHTS if height not in leaving]


def falling_as(curve: Function) -> list[Function]:
    """Results that follow `curve(the gap in standard deviations of the difference)`."""

    def optimism(height: float, gap: float, sigma: float) -> float:
        return height * winners_optimism(0, sigma) * curve(gap / (np.sqrt(2) * sigma))

    return [partial(optimism, height) for height in HEIGHTS[:3]]


def upset(z: float) -> float:
    """The chance that a standard Normal draw is above z."""
    return math.erfc(z / np.sqrt(2)) / 2


def in_units(power: int, height: float, gap: float, sigma: float) -> float:
    return height * winners_optimism(gap, sigma) * (np.sqrt(2) * sigma) ** (power - 1)


WINNERS_OPTIMISM = Exercise(
    winners_optimism,
    criteria=[
        Criterion("two equally good candidates", 1, two_candidates(0, 0, 0, 0, 0, 0)),
        Criterion("any gap", 2, two_candidates(1, -0.5, 2, -1.5, 0.3, 3)),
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
            *(partial(in_units, power, height) for power in (0, 2) for height in HEIGHTS[:5]),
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


def nearest(x_train: Array, y_train: Array, x_new: Array) -> tuple[Array, Array]:
    distances = np.abs(np.asarray(x_new)[:, None] - np.asarray(x_train)).sum(axis=2)
    three = np.argsort(distances, axis=1)[:, :3]
    return np.asarray(y_train)[three].mean(axis=1), np.full(len(x_new), np.std(y_train))


def level(x_train: Array, y_train: Array, x_new: Array) -> tuple[Array, Array]:
    return np.full(len(x_new), np.mean(y_train)), np.full(len(x_new), np.std(y_train))


def plane(x_train: Array, y_train: Array, x_new: Array) -> tuple[Array, Array]:
    w = np.linalg.lstsq(x_train, y_train, rcond=None)[0]
    return x_new @ w, np.full(len(x_new), np.std(y_train))


def mean_miss(y: Array, mu: Array, sigma: Array) -> float:
    return float(np.mean(np.abs(np.subtract(y, mu)) / sigma))


def nested_scores_with_its_bug(
    score: Function, x: Array, y: Array, fold: Array, *models: Function
) -> Array:
    """The held-out fold's score is left out, but its rows train the fits behind the others."""
    scores = []
    for v in range(np.max(fold) + 1):
        rest = fold != v
        means = []
        for model in models:
            every_fold = cross_validate(model, score, x, y, fold)
            means.append(np.mean(np.delete(every_fold, v)))  # choose without the held-out fold
        best = models[np.argmin(means)]
        mu, sigma = best(x[rest], y[rest], x[~rest])
        scores.append(score(y[~rest], mu, sigma))
    return np.array(scores)


def every_score(score: Function, x: Array, y: Array, fold: Array, *models: Function) -> Array:
    return np.array([cross_validate(model, score, x, y, fold) for model in models])


def one_winner_for_all(*args: Any) -> Array:
    table = every_score(*args)
    return table[np.argmin(np.mean(table, axis=1))]


def lowest_mean(table: Array) -> int:
    return int(np.argmin(np.mean(table, axis=1)))


def rounds(
    *args: Any,
    renumber: bool = True,
    fit_to_all: bool = False,
    choose: Function = lowest_mean,
    score_on: Function = np.logical_not,
    report: Function = lambda outer, table: outer,
) -> Array:
    """Nested cross-validation, with one of its steps replaced or left undone."""
    score, x, y, fold, *models = args
    scores = []
    for v in range(np.max(fold) + 1):
        rest = fold != v
        inner_fold = fold[rest] - renumber * (fold[rest] > v)
        table = every_score(score, x[rest], y[rest], inner_fold, *models)
        fitted, scored = rest | fit_to_all, score_on(rest)
        mu, sigma = models[choose(table)](x[fitted], y[fitted], x[scored])
        scores.append(report(score(y[scored], mu, sigma), table))
    return np.array(scores)


def from_the_one_table(entry: Function, *args: Any) -> Array:
    """Each round reports `entry(the held-out fold's column, the other columns)`."""
    table = every_score(*args)
    return np.array([entry(column, np.delete(table, v, 1)) for v, column in enumerate(table.T)])


def close_contests(rng: Rng) -> Inputs:
    """Problems on which each way of letting the held-out fold have a say changes a winner."""
    three: list[Function] = [level, plane, nearest]
    for rows, folds, models in [(15, 3, three[:2]), (22, 4, three[::-1]), (33, 5, three)]:
        while True:
            x = rng.normal(0, 1, (rows, 2))
            y = 0.4 * x[:, 0] + rng.normal(0, 1, rows)
            args: tuple[Any, ...] = (mean_miss, x, y, k_fold(rng.permutation(rows), folds), *models)
            right = nested_scores(*args)
            leaky = (nested_scores_with_its_bug(*args), one_winner_for_all(*args))
            if all(np.max(np.abs(right - scores)) > 0.01 for scores in leaky):
                yield args
                break


NESTED_SCORES = Exercise(
    nested_scores,
    close_contests,
    bug=nested_scores_with_its_bug,
    mistakes=[
        Mistake(
            "one_winner_for_all",
            "every round uses the model that is best over all the folds, so you return the "
            "winner's own scores. Which rows had a say in choosing it?",
            one_winner_for_all,
        ),
        Mistake(
            "chosen_on_the_held_out_fold",
            "each round returns the lowest score that any model gets on the held-out fold. "
            "Could you know which that is before you had seen the fold?",
            lambda *args: np.min(every_score(*args), axis=0),
        ),
        Mistake(
            "empty_inner_fold",
            "the inner cross-validation meets a fold with no rows. Which fold numbers are left "
            "once one fold is held out, and which does `cross_validate` expect?",
            lambda *args: rounds(*args, renumber=False),
        ),
        Mistake(
            "winner_fitted_to_all_rows",
            "the choice is now fair, but the winner is fitted to rows that include those that "
            "score it. Follow the held-out rows through the last step too.",
            lambda *args: rounds(*args, fit_to_all=True),
        ),
        Mistake(
            "inner_score_reported",
            "each round reports an inner score. The winner was chosen for being lowest on those, "
            "so they flatter it. Which rows has it never met?",
            partial(rounds, report=lambda outer, table: table.mean(axis=1).min()),
            partial(rounds, report=lambda outer, table: table.min()),
            partial(rounds, report=lambda outer, table: table.mean()),
            partial(rounds, report=lambda outer, table: table[-1].mean()),
            partial(from_the_one_table, lambda column, others: others.mean(axis=1).min()),
        ),
        Mistake(
            "scored_on_training_rows",
            "the winner is scored on rows that it was fitted to. Which rows did this round set "
            "aside?",
            partial(rounds, score_on=lambda rest: rest),
            partial(rounds, score_on=np.ones_like),
        ),
        Mistake(
            "winner_not_used",
            "the model that is scored is not the one with the lowest mean inner score. After a "
            "loop over the models, which one does the loop's variable hold? Check the direction "
            "of your choice too.",
            partial(rounds, choose=lambda table: -1),
            partial(rounds, choose=lambda table: 0),
            partial(rounds, choose=lambda table: lowest_mean(-table)),
        ),
        Mistake(
            "still_one_table",
            "your choice still rests on fits that were made before any fold was held out. Which "
            "rows trained the model behind each of those scores?",
            partial(from_the_one_table, lambda column, others: column[lowest_mean(-others)]),
            partial(from_the_one_table, lambda column, others: column.mean()),
        ),
    ],
    weight=0.5,
)
