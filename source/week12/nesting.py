"""Week 12's bug to find: a choice inside the folds."""

from functools import partial
from typing import Any

import numpy as np

from losslab.declare import Array, Exercise, Function, Inputs, Mistake
from reference.claims import cross_validate, k_fold, nested_scores


# Students receive the text of these three models and their score.
def nearest(x_train: Array, y_train: Array, x_new: Array) -> tuple[Array, Array]:
    y = np.asarray(y_train)
    distances = np.abs(np.asarray(x_new)[:, None] - np.asarray(x_train)).sum(axis=2)
    three = distances.argsort(axis=1)[:, :3]
    return y[three].mean(axis=1), np.full(len(x_new), y.std())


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
    """A row for each model, and a column for each fold."""
    return np.array([cross_validate(model, score, x, y, fold) for model in models])


def one_winner_for_all(*args: Any) -> Array:
    table = every_score(*args)
    return table[lowest_mean(table)]


def lowest_mean(table: Array) -> int:
    """The number of the row whose mean is lowest."""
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


def for_each_column(entry: Function, table: Array) -> Array:
    return np.array([entry(column, np.delete(table, v, 1)) for v, column in enumerate(table.T)])


def from_the_one_table(entry: Function, *args: Any) -> Array:
    """Each round reports `entry(the held-out fold's column, the other columns)`."""
    return for_each_column(entry, every_score(*args))


def shows_each_leak(*args: Any) -> bool:
    """Whether each way of letting the held-out fold have a say changes a winner."""
    table, right = every_score(*args), nested_scores(*args)
    with_the_bug = for_each_column(lambda column, others: column[lowest_mean(others)], table)
    with_one_winner = table[lowest_mean(table)]
    return all(np.max(np.abs(right - leaky)) > 0.01 for leaky in (with_the_bug, with_one_winner))


def needs_the_mean(*args: Any) -> bool:
    """Whether going by the inner scores' median, their worst or their first changes a winner."""
    tables = rounds(*args, report=lambda outer, table: table)  # by round, model and inner fold
    winners = np.argmin(np.mean(tables, axis=2), axis=1)
    others = [np.median(tables, axis=2), np.max(tables, axis=2), tables[:, :, 0]]
    return all(np.any(np.argmin(other, axis=1) != winners) for other in others)


def close_contests(rng: np.random.Generator) -> Inputs:
    three: list[Function] = [level, plane, nearest]
    for rows, folds, models in [(15, 3, three[:2]), (22, 4, three[::-1]), (33, 5, three)]:
        while True:
            x = rng.normal(0, 1, (rows, 2))
            y = 0.4 * x[:, 0] + rng.normal(0, 1, rows)
            args = (mean_miss, x, y, k_fold(rng.permutation(rows), folds), *models)
            # One such contest is enough, and three folds leave too few inner scores for it.
            if shows_each_leak(*args) and (folds != 4 or needs_the_mean(*args)):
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
            partial(rounds, renumber=False),
        ),
        Mistake(
            "winner_fitted_to_all_rows",
            "the choice is now fair, but the winner is fitted to rows that include those that "
            "score it. Follow the held-out rows through the last step too.",
            partial(rounds, fit_to_all=True),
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
