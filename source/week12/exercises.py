"""Week 12's exercises. The folds and cross-validation are declared here."""

from functools import partial

import numpy as np
from choosing import ONE_SE_CHOICE
from derivations import SHARED_STANDARD_ERROR, WINNERS_OPTIMISM
from error_bars import PAIRED_DIFFERENCE, STANDARD_ERROR
from lab import FIT_PREDICT
from nesting import NESTED_SCORES

from losslab.declare import Array, Criterion, Exercise, Function, Inputs, Mistake
from reference.claims import cross_validate, k_fold


def deals(rng: np.random.Generator, sizes: list[tuple[int, int]]) -> Inputs:
    """Each size is the number of rows, and that of folds."""
    for n, k in sizes:
        yield rng.permutation(n), k


def dealt(order: Array, labels: Array) -> Array:
    """Each row's label, when the labels are handed out in this order."""
    return labels[np.argsort(order)]


def turns(order: Array) -> Array:
    """The turns of the dealing: 0, 1, 2 and so on."""
    return np.arange(len(order))


def dealt_in_place(order: Array, k: int) -> Array:
    fold = order.copy()
    for turn, row in enumerate(fold):
        fold[row] = turn % k
    return fold


def only_whole_rounds(order: Array, k: int) -> Array:
    fold = turns(order) % k
    fold[len(order) // k * k :] = 0
    return dealt(order, fold)


K_FOLD = Exercise(
    k_fold,
    criteria=[
        Criterion(
            "folds of equal size",
            1,
            partial(deals, sizes=[(12, 3), (20, 5), (40, 2), (60, 10), (9, 9)]),
        ),
        Criterion("rows left over", 1, partial(deals, sizes=[(11, 4), (23, 5), (47, 10)])),
    ],
    mistakes=[
        Mistake(
            "row_number_decides",
            "your result takes the fold from the row number at each place of `order`. "
            "It is the turn at which a row is dealt that decides its fold, "
            "and the row number says where to store that.",
            lambda order, k: order % k,
        ),
        Mistake(
            "order_ignored",
            "your folds are the same whatever `order` holds, so nothing is shuffled. Store each "
            "turn's fold at the row that is dealt on that turn.",
            lambda order, k: turns(order) % k,
            lambda order, k: turns(order) * k // len(order),
            lambda order, k: turns(order) // (len(order) // k),
        ),
        Mistake(
            "blocks",
            "each fold gets a run of neighbouring entries of `order`. Deal one row to each fold in "
            "turn, and then go round again.",
            lambda order, k: dealt(order, turns(order) * k // len(order)),
            lambda order, k: dealt(order, turns(order) // (len(order) // k)),
            lambda order, k: dealt(order, np.sort(turns(order) % k)),
        ),
        Mistake(
            "quotient",
            "your fold numbers count the rounds of dealing. You need the place within a round: a "
            "remainder, not a quotient.",
            lambda order, k: dealt(order, turns(order) // k),
            lambda order, k: order // k,
        ),
        Mistake(
            "counts_from_one",
            "your folds are shifted by one. The first row dealt goes to fold 0, and the last "
            "fold is k - 1.",
            lambda order, k: k_fold(order, k) + 1,
            lambda order, k: (k_fold(order, k) + 1) % k,
        ),
        Mistake(
            "fold_count",
            "your result does not have k folds. After which fold does the dealing start again?",
            lambda order, k: k_fold(order, k + 1),
            lambda order, k: k_fold(order, k - 1),
            lambda order, k: k_fold(order, 5),
            lambda order, k: np.argsort(order),
        ),
        Mistake(
            "leftovers_dropped",
            "the rows of the last, incomplete round are never dealt. Every row needs its turn.",
            only_whole_rounds,
        ),
        Mistake(
            "overwrites_order",
            "the folds are written into `order` while it is still being dealt. Giving an array "
            "a second name does not copy it, so start from a new one.",
            dealt_in_place,
        ),
        Mistake(
            "remainder_reversed",
            "k is divided by the turn. Which remainder runs from 0 to k - 1 and starts again?",
            lambda order, k: dealt(order, k % (turns(order) + 1)),
            lambda order, k: dealt(order, k % np.maximum(turns(order), 1)),
        ),
        Mistake(
            "lists_of_rows",
            "you return the rows that each fold holds. The docstring asks for the reverse: for "
            "each row, its fold.",
            lambda order, k: [order[j::k] for j in range(k)],
            lambda order, k: np.array_split(order, k),
        ),
    ],
    weight=0.25,
)


# Students receive the text of these two models and two scores.
def level_model(x_train: Array, y_train: Array, x_new: Array) -> tuple[Array, Array]:
    return np.full(len(x_new), np.mean(y_train)), np.full(len(x_new), 1 + np.ptp(y_train))


def nearest_model(x_train: Array, y_train: Array, x_new: Array) -> tuple[Array, Array]:
    gaps = np.abs(np.asarray(x_new)[:, None] - np.asarray(x_train)).sum(axis=2)
    return np.asarray(y_train)[gaps.argmin(axis=1)] + np.mean(y_train) / 7, 1 + gaps.min(axis=1)


def worst_miss(y: Array, mu: Array, sigma: Array) -> float:
    return float(np.max(np.abs(np.subtract(y, mu)) / sigma))


def mean_shortfall(y: Array, mu: Array, sigma: Array) -> float:
    return float(np.mean(np.exp(np.tanh(np.subtract(y, mu) / sigma))))


def folded(rng: np.random.Generator, sizes: list[tuple[int, int, int]]) -> Inputs:
    """Each size is the number of rows, features and folds. Each model meets each score in turn."""
    pairs = [
        (nearest_model, mean_shortfall),
        (level_model, mean_shortfall),
        (nearest_model, worst_miss),
        (level_model, worst_miss),
    ]
    for case, (n, d, k) in enumerate(sizes):
        model, score = pairs[case]
        x, y = rng.normal(0, 1, (n, d)), rng.normal(2, 1, n) * 3.0**case
        yield model, score, x, y, k_fold(rng.permutation(n), k)


def splitting(rows: Function, rounds: Function = lambda fold: fold.max() + 1) -> Function:
    """Cross-validation in which `rows(fold, j)` gives the rows to fit and the rows to score."""

    def wrong(model: Function, score: Function, x: Array, y: Array, fold: Array) -> list[float]:
        scores = []
        for j in range(rounds(fold)):
            train, new = rows(fold, j)
            scores.append(score(y[new], *model(x[train], y[train], x[new])))
        return scores

    return wrong


def afterwards(change: Function) -> Function:
    """Right cross-validation, whose scores then go through `change`."""
    return lambda *args: change(cross_validate(*args))


def scoring(call: Function) -> Function:
    """Cross-validation that gets each score from `call(score, y, mu, sigma)`."""
    return lambda model, score, *data: cross_validate(model, partial(call, score), *data)


def refolding(change: Function) -> Function:
    """Cross-validation on the folds `change(fold)`."""
    return lambda model, score, x, y, fold: cross_validate(model, score, x, y, change(fold))


CROSS_VALIDATE = Exercise(
    cross_validate,
    criteria=[
        Criterion(
            "five equal folds", 1, partial(folded, sizes=[(15, 1, 5), (20, 2, 5), (40, 3, 5)])
        ),
        Criterion(
            "any number of folds, of any size",
            1,
            partial(folded, sizes=[(13, 2, 3), (9, 1, 2), (31, 2, 7), (6, 1, 6)]),
        ),
    ],
    mistakes=[
        Mistake(
            "fits_all_rows",
            "the model is fitted to every row, so it has seen the answers that it is scored on. "
            "Leave the scored fold out of the fit.",
            splitting(lambda fold, j: (fold >= 0, fold == j)),
        ),
        Mistake(
            "training_score",
            "the model is scored on the rows that it was fitted to. The two sets must have no "
            "row in common.",
            splitting(lambda fold, j: (fold != j, fold != j)),
            splitting(lambda fold, j: (fold == j, fold == j)),
            splitting(lambda fold, j: (fold >= 0, fold >= 0)),
        ),
        Mistake(
            "roles_swapped",
            "the model is fitted to one fold and scored on all the rest. Which set should be the "
            "large one?",
            splitting(lambda fold, j: (fold == j, fold != j)),
        ),
        Mistake(
            "scores_all_rows",
            "each score covers every row, the training rows included. Predict and score the "
            "held-out fold alone.",
            splitting(lambda fold, j: (fold != j, fold >= 0)),
        ),
        Mistake(
            "averaged",
            "you return one number for all the folds. "
            "Keep the folds' scores apart, since their spread is needed too.",
            afterwards(np.mean),
            afterwards(np.sum),
        ),
        Mistake(
            "last_fold_missing",
            "the last fold has no score. Folds count from 0, so how many are there if the "
            "highest number is 4?",
            afterwards(lambda scores: scores[:-1]),
            afterwards(lambda scores: np.append(scores[:-1], 0)),
        ),
        Mistake(
            "first_fold_missing",
            "fold 0 has no score. Where does your loop start?",
            afterwards(lambda scores: scores[1:]),
        ),
        Mistake(
            "one_fold_only",
            "only one fold's score comes back. Is `return` inside the loop, or does each round "
            "overwrite the last?",
            afterwards(lambda scores: scores[:1]),
            afterwards(lambda scores: scores[0]),
            afterwards(lambda scores: scores[-1:]),
            afterwards(lambda scores: scores[-1]),
        ),
        Mistake(
            "loops_over_rows",
            "you return a score for every row. Loop over the distinct fold numbers, not over "
            "the entries of `fold`.",
            lambda model, score, x, y, fold: cross_validate(model, score, x, y, fold)[fold],
        ),
        Mistake(
            "round_for_each_row",
            "your loop has a round for every row, so most of its folds are empty. The length "
            "of `fold` is n. Its values tell you how many folds there are.",
            splitting(lambda fold, j: (fold != j, fold == j), len),
        ),
        Mistake(
            "always_five",
            "your loop always has five rounds. Work out the number of folds from `fold`.",
            splitting(lambda fold, j: (fold != j, fold == j), lambda fold: 5),
        ),
        Mistake(
            "own_folds",
            "you split the rows by their position. The argument `fold` already says where each row "
            "belongs.",
            refolding(np.sort),
            refolding(lambda fold: turns(fold) % (fold.max() + 1)),
        ),
        Mistake(
            "score_arguments",
            "`score` gets its arguments in another order. Compare your call, and the order in "
            "which you unpack the model's result, with the docstring.",
            scoring(lambda score, y, mu, sigma: score(mu, y, sigma)),
            scoring(lambda score, y, mu, sigma: score(y, sigma, mu)),
            scoring(lambda score, y, mu, sigma: score(mu, sigma, y)),
        ),
    ],
    weight=0.5,
)

# All of them, in the lesson's order.
EXERCISES = [
    K_FOLD,
    CROSS_VALIDATE,
    STANDARD_ERROR,
    PAIRED_DIFFERENCE,
    SHARED_STANDARD_ERROR,
    WINNERS_OPTIMISM,
    NESTED_SCORES,
    ONE_SE_CHOICE,
    FIT_PREDICT,
]
