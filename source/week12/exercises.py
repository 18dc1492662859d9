"""Week 12's small functions: their inputs, criteria and known mistakes."""

import functools

import numpy as np
from choosing import NESTED_SCORES as NESTED_SCORES
from choosing import SHARED_STANDARD_ERROR as SHARED_STANDARD_ERROR
from choosing import WINNERS_OPTIMISM as WINNERS_OPTIMISM
from pricing import FIT_PREDICT as FIT_PREDICT

from losslab.declare import Array, Criterion, Exercise, Function, Inputs, Mistake
from reference.claims import (
    cross_validate,
    k_fold,
    one_se_choice,
    paired_difference,
    standard_error,
)

Rng = np.random.Generator


def deals(*sizes: tuple[int, int]) -> Function:
    return lambda rng: ((rng.permutation(n), k) for n, k in sizes)


def dealt(order: Array, labels: Array) -> Array:
    return labels[np.argsort(order)]


def turns(order: Array) -> Array:
    return np.arange(len(order))


def dealt_in_place(order: Array, k: int) -> Array:
    fold = order.copy()
    for turn, row in enumerate(fold):
        fold[row] = turn % k
    return fold


K_FOLD = Exercise(
    k_fold,
    criteria=[
        Criterion("folds of equal size", 1, deals((12, 3), (20, 5), (40, 2), (60, 10), (9, 9))),
        Criterion("rows left over", 1, deals((11, 4), (23, 5), (47, 10))),
    ],
    mistakes=[
        Mistake(
            "row_number_decides",
            "your result takes the fold from the row number at each place of `order`. "
            "It is the turn at which a row is dealt that decides its fold, "
            "and the row number says where to store that.",
            lambda o, k: o % k,
        ),
        Mistake(
            "order_ignored",
            "your folds are the same whatever `order` holds, so nothing is shuffled. Store each "
            "turn's fold at the row that is dealt on that turn.",
            lambda o, k: turns(o) % k,
            lambda o, k: turns(o) * k // len(o),
            lambda o, k: turns(o) // (len(o) // k),
        ),
        Mistake(
            "blocks",
            "each fold gets a run of neighbouring entries of `order`. Deal one row to each fold in "
            "turn, and then go round again.",
            lambda o, k: dealt(o, turns(o) * k // len(o)),
            lambda o, k: dealt(o, turns(o) // (len(o) // k)),
            lambda o, k: dealt(o, np.sort(turns(o) % k)),
        ),
        Mistake(
            "quotient",
            "your fold numbers count the rounds of dealing. You need the place within a round: a "
            "remainder, not a quotient.",
            lambda o, k: dealt(o, turns(o) // k),
            lambda o, k: o // k,
        ),
        Mistake(
            "counts_from_one",
            "your folds are shifted by one. The first row dealt goes to fold 0, and the last "
            "fold is k - 1.",
            lambda o, k: k_fold(o, k) + 1,
            lambda o, k: (k_fold(o, k) + 1) % k,
        ),
        Mistake(
            "fold_count",
            "your result does not have k folds. After which fold does the dealing start again?",
            lambda o, k: k_fold(o, k + 1),
            lambda o, k: k_fold(o, k - 1),
            lambda o, k: k_fold(o, 5),
            lambda o, k: np.argsort(o),
        ),
        Mistake(
            "leftovers_dropped",
            "the rows of the last, incomplete round are never dealt. Every row needs its turn.",
            lambda o, k: dealt(o, np.where(turns(o) < len(o) // k * k, turns(o) % k, 0)),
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
            lambda o, k: dealt(o, k % (turns(o) + 1)),
            lambda o, k: dealt(o, k % np.maximum(turns(o), 1)),
        ),
        Mistake(
            "lists_of_rows",
            "you return the rows that each fold holds. The docstring asks for the reverse: for "
            "each row, its fold.",
            lambda o, k: [o[j::k] for j in range(k)],
            lambda o, k: np.array_split(o, k),
        ),
    ],
    weight=0.25,
)


def level_model(x_train: Array, y_train: Array, x_new: Array) -> tuple[Array, Array]:
    return np.full(len(x_new), np.mean(y_train)), np.full(len(x_new), 1 + np.ptp(y_train))


def nearest_model(x_train: Array, y_train: Array, x_new: Array) -> tuple[Array, Array]:
    gaps = np.abs(np.asarray(x_new)[:, None] - np.asarray(x_train)).sum(axis=2)
    return np.asarray(y_train)[gaps.argmin(axis=1)] + np.mean(y_train) / 7, 1 + gaps.min(axis=1)


def worst_miss(y: Array, mu: Array, sigma: Array) -> float:
    return float(np.max(np.abs(np.subtract(y, mu)) / sigma))


def mean_shortfall(y: Array, mu: Array, sigma: Array) -> float:
    return float(np.mean(np.exp(np.tanh(np.subtract(y, mu) / sigma))))


def folded(*sizes: tuple[int, int, int]) -> Function:
    def draw(rng: Rng) -> Inputs:
        for i, (n, d, k) in enumerate(sizes):
            x, y = rng.normal(0, 1, (n, d)), rng.normal(2, 1, n) * 3.0**i
            yield (
                (nearest_model, level_model)[i % 2],
                (mean_shortfall, worst_miss)[i // 2],
                x,
                y,
                k_fold(rng.permutation(n), k),
            )

    return draw


def splitting(rows: Function, rounds: Function = lambda fold: fold.max() + 1) -> Function:
    """Cross-validation in which `rows(fold, j)` gives the rows to fit and the rows to score."""

    def wrong(model: Function, score: Function, x: Array, y: Array, fold: Array) -> list[float]:
        splits = (rows(fold, j) for j in range(rounds(fold)))
        return [score(y[new], *model(x[train], y[train], x[new])) for train, new in splits]

    return wrong


def afterwards(change: Function) -> Function:
    return lambda *args: change(cross_validate(*args))


def scoring(call: Function) -> Function:
    return lambda model, score, *data: cross_validate(model, functools.partial(call, score), *data)


def refolding(change: Function) -> Function:
    return lambda model, score, x, y, fold: cross_validate(model, score, x, y, change(fold))


CROSS_VALIDATE = Exercise(
    cross_validate,
    criteria=[
        Criterion("five equal folds", 1, folded((15, 1, 5), (20, 2, 5), (40, 3, 5))),
        Criterion(
            "any number of folds, of any size",
            1,
            folded((13, 2, 3), (9, 1, 2), (31, 2, 7), (6, 1, 6)),
        ),
    ],
    mistakes=[
        Mistake(
            "fits_all_rows",
            "the model is fitted to every row, so it has seen the answers that it is scored on. "
            "Leave the scored fold out of the fit.",
            splitting(lambda f, j: (f >= 0, f == j)),
        ),
        Mistake(
            "training_score",
            "the model is scored on the rows that it was fitted to. The two sets must have no "
            "row in common.",
            splitting(lambda f, j: (f != j, f != j)),
            splitting(lambda f, j: (f == j, f == j)),
            splitting(lambda f, j: (f >= 0, f >= 0)),
        ),
        Mistake(
            "roles_swapped",
            "the model is fitted to one fold and scored on all the rest. Which set should be the "
            "large one?",
            splitting(lambda f, j: (f == j, f != j)),
        ),
        Mistake(
            "scores_all_rows",
            "each score covers every row, the training rows included. Predict and score the "
            "held-out fold alone.",
            splitting(lambda f, j: (f != j, f >= 0)),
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
            afterwards(lambda v: v[:-1]),
            afterwards(lambda v: np.append(v[:-1], 0)),
        ),
        Mistake(
            "first_fold_missing",
            "fold 0 has no score. Where does your loop start?",
            afterwards(lambda v: v[1:]),
        ),
        Mistake(
            "one_fold_only",
            "only one fold's score comes back. Is `return` inside the loop, or does each round "
            "overwrite the last?",
            afterwards(lambda v: v[:1]),
            afterwards(lambda v: v[0]),
            afterwards(lambda v: v[-1:]),
            afterwards(lambda v: v[-1]),
        ),
        Mistake(
            "loops_over_rows",
            "you return a score for every row. Loop over the distinct fold numbers, not over "
            "the entries of `fold`.",
            lambda *args: cross_validate(*args)[args[4]],
        ),
        Mistake(
            "round_for_each_row",
            "your loop has a round for every row, so most of its folds are empty. The length "
            "of `fold` is n. Its values tell you how many folds there are.",
            splitting(lambda f, j: (f != j, f == j), len),
        ),
        Mistake(
            "always_five",
            "your loop always has five rounds. Work out the number of folds from `fold`.",
            splitting(lambda f, j: (f != j, f == j), lambda f: 5),
        ),
        Mistake(
            "own_folds",
            "you split the rows by their position. The argument `fold` already says where each row "
            "belongs.",
            refolding(np.sort),
            refolding(lambda f: turns(f) % (f.max() + 1)),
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


def score_lists(count: int, *sizes: tuple[int, float]) -> Function:
    """Scores of `count` models, which rise and fall together from fold to fold."""

    def draw(rng: Rng) -> Inputs:
        for i, (k, scale) in enumerate(sizes):
            shared = rng.normal(3 * (-1) ** (i // 2), 1, k)
            yield tuple(
                scale * (shared + rng.normal(0.3 * j * (-1) ** i, 0.3, k)) for j in range(count)
            )

    return draw


def few_and_many(count: int) -> list[Criterion]:
    return [
        Criterion("a few folds", 1, score_lists(count, (3, 1.0), (2, 0.1), (5, 20.0), (10, 1.0))),
        Criterion(
            "many scores, of any scale", 1, score_lists(count, (25, 1e-3), (60, 1e3), (100, 1.0))
        ),
    ]


def sd(v: Array) -> float:
    return float(np.std(v, ddof=1))


# Slips in a standard error, which can be made in either of the next two exercises.
SE_SLIPS: list[tuple[str, str, list[Function]]] = [
    (
        "spread_of_one_score",
        "your standard error is the spread of a single value. A mean of V values wobbles less "
        "than one does: by what factor?",
        [sd, lambda v: v.std()],
    ),
    (
        "variance_over_k",
        "your standard error is a little small, most of all with few folds. `np.std` divides by V "
        "unless it is told otherwise: look up its `ddof`.",
        [lambda v: np.std(v) / np.sqrt(len(v))],
    ),
    (
        "no_root_of_k",
        "your standard error shrinks too fast as V grows. It is the variance of a mean that falls "
        "as 1/V. What does that make of its standard deviation?",
        [lambda v: sd(v) / len(v), lambda v: np.std(v) / len(v), lambda v: sd(v) / (len(v) - 1)],
    ),
    (
        "variance_for_sd",
        "your standard error has the units of a score squared. Is a variance standing where a "
        "standard deviation belongs?",
        [
            lambda v: sd(v) ** 2 / len(v),
            lambda v: np.var(v) / len(v),
            lambda v: sd(v) ** 2 / np.sqrt(len(v)),
            lambda v: np.var(v) / np.sqrt(len(v)),
        ],
    ),
    (
        "root_of_sd",
        "your standard error has the units of the root of a score. What belongs under the root?",
        [lambda v: np.sqrt(sd(v) / len(v)), lambda v: np.sqrt(np.std(v) / len(v))],
    ),
    (
        "corrected_twice",
        "your standard error is a little large, as if V - 1 were used twice. It belongs in the "
        "standard deviation only.",
        [lambda v: sd(v) / np.sqrt(len(v) - 1)],
    ),
    (
        "times_root_k",
        "your standard error grows with the number of scores. More scores should make a mean more "
        "certain.",
        [lambda v: sd(v) * np.sqrt(len(v)), lambda v: np.std(v) * np.sqrt(len(v))],
    ),
    (
        "power_brackets",
        "your standard error is divided by 2V, not by the root of V. A power is worked out before "
        "a division, so an exponent that is a fraction needs brackets.",
        [lambda v: sd(v) / len(v) / 2],
    ),
    (
        "half_width",
        "you return the half-width of an interval, about two standard errors. "
        "Only one is asked for.",
        [lambda v: 1.96 * standard_error(v), lambda v: 2 * standard_error(v)],
    ),
]

STANDARD_ERROR = Exercise(
    standard_error,
    criteria=few_and_many(1),
    mistakes=[
        *(Mistake(name, hint, *slips) for name, hint, slips in SE_SLIPS),
        Mistake(
            "not_centred",
            "your result moves when the same amount is added to every score. Measure the scores "
            "from their mean.",
            lambda v: np.sqrt(v @ v / (len(v) - 1) / len(v)),
            lambda v: np.mean(v) / np.sqrt(len(v)),
        ),
        Mistake(
            "divisor_brackets",
            "1 is taken from the variance, and not from V. Check the brackets in your divisor.",
            lambda v: np.sqrt((np.var(v) - 1) / len(v)),
        ),
    ],
    weight=0.25,
)


def with_error(error: Function) -> Function:
    return lambda a, b: (np.mean(a - b), error(a, b))


PAIRED_DIFFERENCE = Exercise(
    paired_difference,
    criteria=few_and_many(2),
    mistakes=[
        Mistake(
            "unpaired",
            "your standard error treats the two models apart, so it still holds the difficulty "
            "that they share on each fold. Subtract fold by fold first.",
            with_error(lambda a, b: np.hypot(standard_error(a), standard_error(b))),
            with_error(lambda a, b: np.sqrt((a.var() + b.var()) / len(a))),
            with_error(lambda a, b: standard_error(a) + standard_error(b)),
            with_error(lambda a, b: standard_error(np.append(a, b))),
        ),
        Mistake(
            "difference_of_errors",
            "you subtract two standard errors. What is needed is the standard error of "
            "the differences.",
            with_error(lambda a, b: standard_error(a) - standard_error(b)),
            with_error(lambda a, b: abs(standard_error(a) - standard_error(b))),
        ),
        Mistake(
            "one_model_only",
            "your standard error describes one model's scores. It should describe the differences.",
            with_error(lambda a, b: standard_error(a)),
            with_error(lambda a, b: standard_error(b)),
        ),
        Mistake(
            "reversed",
            "your mean has the wrong sign. It should be positive when the first model's scores are "
            "higher.",
            lambda a, b: paired_difference(b, a),
        ),
        Mistake(
            "sign_lost",
            "your difference is never negative, so it cannot say which model won. Keep the sign.",
            lambda a, b: paired_difference(abs(a - b), 0 * b),
            lambda a, b: (abs(np.mean(a - b)), standard_error(a - b)),
        ),
        Mistake(
            "not_averaged",
            "the first result should be the mean of the differences: not their total, and not the "
            "differences themselves.",
            lambda a, b: (np.sum(a - b), standard_error(a - b)),
            lambda a, b: (a - b, standard_error(a - b)),
        ),
        *(
            Mistake(name, hint, *(with_error(lambda a, b, f=f: f(a - b)) for f in fs))
            for name, hint, fs in SE_SLIPS
        ),
    ],
    weight=0.25,
)


def candidates(*ladders: list[float]) -> Function:
    """Tables of scores.

    A ladder gives each row's mean, in the best row's standard errors above the best.
    """

    def draw(rng: Rng) -> Inputs:
        for i, ladder in enumerate(ladders):
            gaps, k = np.array(ladder), (5, 3, 10, 4)[i % 4]
            noise = rng.normal(0, 1, (len(gaps), k))
            noise -= noise.mean(axis=1, keepdims=True)
            noise /= noise.std(axis=1, ddof=1, keepdims=True) / np.sqrt(k)
            noise *= np.where(gaps == 0, 1, rng.uniform(2.5, 3, len(gaps)) ** (-1) ** i)[:, None]
            yield (10 ** rng.uniform(-2, 2) * (rng.uniform(-40, 40) + gaps[:, None] + noise),)

    return draw


def steady_winner(rng: Rng) -> Inputs:
    """The best row has no spread, so it lies exactly at the limit.

    Whole numbers keep rounding out of it.
    """
    for best in rng.permutation(5):
        scores = rng.integers(20, 30, (5, 4)).astype(float)
        scores[best] = rng.integers(10, 19)
        yield (scores,)


def strictly_within(scores: Array) -> Array:
    means = scores.mean(axis=1)
    return means < means.min() + standard_error(scores[means.argmin()])


def within(margin: Function, pick: Function = np.min) -> Function:
    """The rule, with two of its steps replaced.

    `margin(scores, best row)` is the standard error, and `pick` chooses among those close enough.
    """

    def wrong(scores: Array) -> int:
        means = scores.mean(axis=1)
        return int(
            pick(np.flatnonzero(means <= means.min() + margin(scores, scores[means.argmin()])))
        )

    return wrong


def each_se(scores: Array) -> Array:
    return np.array([standard_error(row) for row in scores])


ONE_SE_CHOICE = Exercise(
    one_se_choice,
    criteria=[
        Criterion(
            "a clear winner",
            1,
            candidates([9, 4, 0, 2], [0, 3, 8], [30, 12, 5, 2.5, 0], [6, 1.05, 0, 0.5, 4]),
        ),
        Criterion(
            "a simpler candidate is close enough",
            2,
            candidates(
                [8, 3.5, 2.1, 1.8, 1.3, 1.06, 0.97, 0.7, 0.3, 0, 0.4, 3],
                [1.9, 1.65, 1.1, 0.9, 0.5, 0, 0.8],
                [0.98, 2, 0.6, 0.1, 0],
                [5, 1.4, 0.93, 3, 1.5, 0.2, 0, 0.1],
                [20, 6, 2.6, 1.04, 0.2, 0],
                [1.2, 0.6, 0.45, 0, 0.9, 0.95, 7],
                [2.9, 2.4, 1.5, 0.8, 0, 5],
                [3, 0.4, 0, 1.5],
            ),
        ),
        Criterion("a winner with no spread", 0.25, steady_winner),
    ],
    mistakes=[
        Mistake(
            "lowest_mean",
            "you always return the candidate with the lowest mean. Is a simpler one within a "
            "standard error of it?",
            lambda v: v.mean(axis=1).argmin(),
        ),
        Mistake(
            "most_complex",
            "you return the last candidate that is close enough. The rows run from the simplest "
            "to the most complex.",
            within(lambda v, best: standard_error(best), np.max),
        ),
        Mistake(
            "margin_is_a_spread",
            "your margin is too generous: it is the spread of single folds, not the "
            "standard error of their mean.",
            within(lambda v, best: sd(best)),
            within(lambda v, best: best.std()),
        ),
        Mistake(
            "margin_too_small",
            "your margin is smaller than the best row's standard error. Does it agree with "
            "your own `standard_error`?",
            within(lambda v, best: best.std() / np.sqrt(len(best))),
            within(lambda v, best: sd(best) / len(best)),
        ),
        Mistake(
            "two_errors",
            "your margin is about two standard errors, and the rule allows one.",
            within(lambda v, best: 2 * standard_error(best)),
        ),
        Mistake(
            "other_error",
            "your margin is not the best row's standard error. Find the best row first, and take "
            "one margin from its scores alone.",
            within(lambda v, best: each_se(v)),
            within(lambda v, best: each_se(v).mean()),
            within(lambda v, best: each_se(v)[0]),
            within(lambda v, best: each_se(v).min()),
            within(lambda v, best: standard_error(v.mean(axis=1))),
            within(lambda v, best: standard_error(v.ravel())),
        ),
        Mistake(
            "wrong_count",
            "the count under your square root is that of the candidates. "
            "How many scores is the best row's mean taken over?",
            within(lambda v, best: sd(best) / np.sqrt(len(v))),
        ),
        Mistake(
            "limit_left_out",
            "a mean that lies exactly at the limit is turned away, so a best row with no spread "
            "rules itself out. Check the comparison.",
            lambda v: np.flatnonzero(strictly_within(v))[0],
            lambda v: np.argmax(strictly_within(v)),
        ),
        Mistake(
            "counts_from_one",
            "your index is one too high. The simplest candidate is row 0.",
            lambda v: one_se_choice(v) + 1,
        ),
        Mistake(
            "test_reversed",
            "you return a candidate that is too far from the best. Check the comparison.",
            lambda v: np.argmin(
                v.mean(axis=1) <= (v.mean(axis=1) + each_se(v))[v.mean(axis=1).argmin()]
            ),
        ),
        Mistake(
            "returns_score",
            "you return the chosen row's scores, or their mean. The docstring asks for its index.",
            lambda v: v[one_se_choice(v)].mean(),
            lambda v: v[one_se_choice(v)],
        ),
        Mistake(
            "wrong_axis",
            "you average over the candidates, which gives a mean for each fold. Each row needs its "
            "own mean.",
            lambda v: one_se_choice(v.T),
        ),
        Mistake(
            "higher_is_better",
            "you take the highest mean for the best. These scores are losses.",
            lambda v: one_se_choice(-v),
            lambda v: v.mean(axis=1).argmax(),
        ),
    ],
    weight=0,
)
