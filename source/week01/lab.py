"""Week 1's lab: its inputs, criteria and known mistakes."""

from functools import partial
from typing import Any

import numpy as np
from inputs import table
from numpy.random import Generator

from losslab.declare import Array, Criterion, Exercise, Function, Inputs, Mistake, WithTruth
from reference.evidence import evaluate_split, mae, mae_on_new_groups, split_by_group, standardise


# Three models to hand to the student's functions. Only the first two feel the features' scale.
def similarity_vote(x_train: Array, y_train: Array, x_new: Array) -> Array:
    x_train, x_new = np.asarray(x_train), np.asarray(x_new)
    closeness = 1 / (0.1 + np.linalg.norm(x_new[:, None] - x_train, axis=2))
    return closeness @ y_train / closeness.sum(axis=1)


def first_feature_rule(x_train: Array, y_train: Array, x_new: Array) -> Array:
    return np.median(y_train) * (1 + 0.2 * np.asarray(x_new)[:, 0])


def ignore_features(x_train: Array, y_train: Array, x_new: Array) -> Array:
    return np.full(len(x_new), np.median(y_train))


def experiments(rng: Generator, models: tuple[Function, ...]) -> Inputs:
    for model in models:
        for n, n_train, n_test, scale in [(10, 6, 4, 1.0), (25, 14, 7, 1e-2), (40, 32, 8, 1e5)]:
            rows = rng.permutation(n)
            x, y = table(rng, n, 2), rng.uniform(1, 9, n) * scale
            yield model, x, y, rows[:n_train], rows[-n_test:]


# Wrong ways to make the model's two sets of features.
def only_train_scaled(x: Array, x_train: Array, x_test: Array) -> tuple[Array, Array]:
    return standardise(x_train, x_train), x_test


def only_test_scaled(x: Array, x_train: Array, x_test: Array) -> tuple[Array, Array]:
    return x_train, standardise(x_train, x_test)


def scaled_by_all_rows(x: Array, x_train: Array, x_test: Array) -> tuple[Array, Array]:
    return standardise(x, x_train), standardise(x, x_test)


def each_scaled_by_itself(x: Array, x_train: Array, x_test: Array) -> tuple[Array, Array]:
    return standardise(x_train, x_train), standardise(x_test, x_test)


def scaled_by_test_rows(x: Array, x_train: Array, x_test: Array) -> tuple[Array, Array]:
    return standardise(x_test, x_train), standardise(x_test, x_test)


def neither_scaled(x: Array, x_train: Array, x_test: Array) -> tuple[Array, Array]:
    return x_train, x_test


def evaluation_with(scale: Function) -> Function:
    """An evaluation in which `scale(x, x_train, x_test)` makes the model's two sets of features."""

    def evaluate(model: Function, x: Array, y: Array, train: Array, test: Array) -> float:
        z_train, z_test = scale(x, x[train], x[test])
        return mae(y[test], model(z_train, y[train], z_test))

    return evaluate


def scaled_by_row_numbers(model: Function, x: Array, y: Array, train: Array, test: Array) -> float:
    z = (x - train.mean()) / train.std()
    return mae(y[test], model(z[train], y[train], z[test]))


def fitted_on_test_rows(model: Function, x: Array, y: Array, train: Array, test: Array) -> float:
    z = standardise(x[train], x)
    return mae(y[test], model(z[test], y[test], z[test]))


def fitted_on_all_rows(model: Function, x: Array, y: Array, train: Array, test: Array) -> float:
    z = standardise(x[train], x)
    return mae(y[test], model(z, y, z[test]))


def residuals(model: Function, x: Array, y: Array, train: Array, test: Array) -> Array:
    z = standardise(x[train], x)
    return y[test] - model(z[train], y[train], z[test])


EVALUATE_SPLIT = Exercise(
    evaluate_split,
    criteria=[
        Criterion(
            "scaled by the training rows",
            1,
            partial(experiments, models=(similarity_vote, first_feature_rule)),
        ),
        Criterion(
            "fitted on train and scored on test", 1, partial(experiments, models=(ignore_features,))
        ),
    ],
    weight=0.25,
    mistakes=[
        Mistake(
            "not_scaled",
            "the model gets unscaled features, in one set or both. "
            "Scale both by the original, unscaled training rows.",
            evaluation_with(neither_scaled),
            evaluation_with(only_train_scaled),
            evaluation_with(only_test_scaled),
        ),
        Mistake(
            "test_rows_set_scale",
            "the test rows help to set the scale, which is a leak. "
            "The training rows alone set it, for both sets.",
            evaluation_with(scaled_by_all_rows),
            evaluation_with(each_scaled_by_itself),
            evaluation_with(scaled_by_test_rows),
        ),
        Mistake(
            "row_numbers_set_scale",
            "the scale is measured on row numbers. `train` only says which rows of `x` to take.",
            scaled_by_row_numbers,
        ),
        Mistake(
            "scored_on_training_rows",
            "you score the rows that the model learned from. "
            "Predict the test rows, and compare with their values.",
            lambda model, x, y, train, test: evaluate_split(model, x, y, train, train),
            lambda model, x, y, train, test: evaluate_split(model, x, y, train, np.arange(len(y))),
        ),
        Mistake(
            "fitted_on_test_rows",
            "the model gets to see the test rows' answers. "
            "Give it the training rows alone to learn from.",
            lambda model, x, y, train, test: evaluate_split(model, x, y, np.arange(len(y)), test),
            lambda model, x, y, train, test: evaluate_split(model, x, y, test, test),
            lambda model, x, y, train, test: evaluate_split(model, x, y, test, train),
            fitted_on_test_rows,
            fitted_on_all_rows,
        ),
        Mistake(
            "wrong_measure",
            "the predictions are right, but the score is not their MAE. "
            "Use your function from the tutorial.",
            lambda *args: np.mean(residuals(*args)),
            lambda *args: np.mean(residuals(*args) ** 2),
            lambda *args: np.sqrt(np.mean(residuals(*args) ** 2)),
            lambda *args: np.sum(abs(residuals(*args))),
        ),
    ],
)


def grouped_rows(rng: Generator, n_held_out: tuple[int, ...]) -> Inputs:
    for n, k in zip((14, 30, 80), n_held_out, strict=True):
        codes = rng.choice(np.arange(1, n), k + 3, replace=False)
        # Every group has at least two rows, and one training group has the code 0,
        # which is easily lost.
        codes[-1] = 0
        other_rows = rng.choice(codes, n - 2 * len(codes))
        groups = rng.permutation(np.concatenate([codes, codes, other_rows]))
        yield WithTruth((groups, codes[:k]), split_by_group(groups, codes[:k]))


def has_the_rows(result: Any, args: Any, truth: Any) -> tuple[str, str] | None:
    if all(np.array_equal(np.sort(got), want) for got, want in zip(result, truth, strict=True)):
        return None
    return (
        "wrong_rows",
        "your parts have the right sizes and the wrong entries. "
        "They hold row numbers, counted from 0.",
    )


def train_and_test(in_test: Array) -> tuple[Array, Array]:
    return np.flatnonzero(~in_test), np.flatnonzero(in_test)


def by_mask(mask: Function) -> Function:
    """A split whose test rows are those where `mask(groups, held)` is true."""
    return lambda groups, held: train_and_test(mask(groups, held))


SPLIT_BY_GROUP = Exercise(
    split_by_group,
    criteria=[
        Criterion(
            "one held-out group", 1, partial(grouped_rows, n_held_out=(1, 1, 1)), has_the_rows
        ),
        Criterion(
            "several held-out groups", 1, partial(grouped_rows, n_held_out=(2, 3, 5)), has_the_rows
        ),
    ],
    weight=0.25,
    mistakes=[
        Mistake(
            "parts_swapped",
            "the held-out groups are in your first part. The training rows come first.",
            lambda groups, held: split_by_group(groups, held)[::-1],
        ),
        Mistake(
            "mask_for_rows",
            "you return a True or False for every row. "
            "Turn each mask into the numbers of its True rows.",
            lambda groups, held: (~np.isin(groups, held), np.isin(groups, held)),
        ),
        Mistake(
            "codes_for_rows",
            "you return group codes. Return the positions in `groups` at which those codes stand.",
            lambda groups, held: tuple(groups[rows] for rows in split_by_group(groups, held)),
            lambda groups, held: (np.setdiff1d(groups, held), held),
        ),
        Mistake(
            "codes_read_as_rows",
            "you treat `held_out` as row numbers. "
            "It holds group codes, to be looked for in `groups`.",
            by_mask(lambda groups, held: np.isin(np.arange(len(groups)), held)),
        ),
        Mistake(
            "isin_reversed",
            "you ask which held-out codes occur in `groups`. "
            "You need an answer for each row: check the order.",
            by_mask(lambda groups, held: np.isin(held, groups)),
        ),
        Mistake(
            "train_once_for_each_group",
            "rows join the training part once for each held-out group that they are not in. "
            "Decide each row once, against all of those groups.",
            lambda groups, held: (
                np.nonzero(groups != held[:, None])[1],
                np.nonzero(groups == held[:, None])[1],
            ),
            lambda groups, held: (
                np.nonzero(groups[:, None] != held)[0],
                np.nonzero(groups[:, None] == held)[0],
            ),
        ),
        Mistake(
            "one_group_only",
            "only one of the held-out groups reaches the test part. "
            "A row belongs there if it is in any of them.",
            by_mask(lambda groups, held: groups == held[0]),
            by_mask(lambda groups, held: groups == held[-1]),
        ),
        Mistake(
            "train_keeps_everything",
            "the held-out rows are still in your training part. Each row belongs in one part only.",
            lambda groups, held: (np.arange(len(groups)), split_by_group(groups, held)[1]),
        ),
        Mistake(
            "rows_in_a_tuple",
            "each part is wrapped in one more layer. "
            "`np.where` returns a tuple of arrays: take the array out.",
            lambda groups, held: tuple((rows,) for rows in split_by_group(groups, held)),
        ),
    ],
)


def grouped_experiments(rng: Generator, equal: bool) -> Inputs:
    """Groups with levels of their own, and with codes that do not count up from 0."""
    for model, sizes, scale in [
        (similarity_vote, [2, 3, 6], 1.0),
        (first_feature_rule, [7, 1, 4, 2], 1e-2),
        (similarity_vote, [5, 12, 3], 1e5),
    ]:
        codes = rng.choice(np.arange(6, 40), len(sizes), replace=False)
        groups = rng.permutation(np.repeat(codes, 4 if equal else sizes))
        y = scale * (groups + rng.uniform(1, 9, len(groups)))
        yield model, table(rng, len(groups), 2), y, groups


def each_group(model: Function, x: Array, y: Array, groups: Array) -> Array:
    """The right score of each group, when it is held out."""
    splits = [train_and_test(groups == code) for code in np.unique(groups)]
    return np.array([evaluate_split(model, x, y, train, test) for train, test in splits])


def group_sizes(groups: Array) -> Array:
    return np.unique(groups, return_counts=True)[1]


def learning_from_all(model: Function, x: Array, y: Array, groups: Array) -> float:
    return evaluate_split(model, x, y, np.arange(len(y)), np.arange(len(y)))


def one_row_at_a_time(model: Function, x: Array, y: Array, groups: Array) -> float:
    return mae_on_new_groups(model, x, y, np.arange(len(y)))


def with_parts_swapped(model: Function, x: Array, y: Array, groups: Array, by_size: bool) -> float:
    splits = [train_and_test(groups != code) for code in np.unique(groups)]
    scores = [evaluate_split(model, x, y, train, test) for train, test in splits]
    return float(np.average(scores, weights=group_sizes(groups) if by_size else None))


def groups_held_out_with(scale: Function) -> list[Function]:
    """Each group is held out with a wrong scaling, and the groups count by size or equally."""

    def score(by_size: bool, model: Function, x: Array, y: Array, groups: Array) -> float:
        splits = [train_and_test(groups == code) for code in np.unique(groups)]
        scores = [evaluation_with(scale)(model, x, y, train, test) for train, test in splits]
        return float(np.average(scores, weights=group_sizes(groups) if by_size else None))

    return [partial(score, True), partial(score, False)]


def combined_by(combine: Function) -> Function:
    """The right score for each group, and a wrong `combine(scores, sizes)`."""
    return lambda model, x, y, groups: combine(each_group(model, x, y, groups), group_sizes(groups))


MAE_ON_NEW_GROUPS = Exercise(
    mae_on_new_groups,
    criteria=[
        Criterion("groups of one size", 1, partial(grouped_experiments, equal=True)),
        Criterion("large and small groups", 1, partial(grouped_experiments, equal=False)),
    ],
    weight=0.5,
    mistakes=[
        Mistake(
            "groups_count_equally",
            "your result is right only when the groups are of one size. "
            "How much does a row of a small group count in it, beside a row of a large one?",
            lambda *args: np.mean(each_group(*args)),
            combined_by(lambda scores, sizes: np.average(scores, weights=sizes.sum() - sizes)),
            combined_by(lambda scores, sizes: np.average(scores, weights=1 / sizes)),
        ),
        Mistake(
            "group_already_met",
            "the model has met the group of the row that it predicts. "
            "List the rows that it learns from for one prediction, and look at their codes.",
            learning_from_all,
            one_row_at_a_time,
        ),
        Mistake(
            "one_group_only",
            "only one group is scored, so your result depends on which it is. "
            "Every row has to count.",
            lambda *args: each_group(*args)[0],
            lambda *args: each_group(*args)[-1],
            combined_by(lambda scores, sizes: scores[-1] * sizes[-1] / sizes.sum()),
            combined_by(lambda scores, sizes: scores[0] * sizes[0] / sizes.sum()),
            combined_by(lambda scores, sizes: scores.max()),
        ),
        Mistake(
            "scores_added",
            "you add up the groups' scores. An MAE is an average over rows: "
            "how much does each group's score add to the total of the misses?",
            lambda *args: np.sum(each_group(*args)),
            lambda model, x, y, groups: np.sum(each_group(model, x, y, groups)) / len(y),
        ),
        Mistake(
            "parts_swapped",
            "the model learns from one group and is scored on the rest. "
            "Check the order of the two parts of your split.",
            partial(with_parts_swapped, by_size=True),
            partial(with_parts_swapped, by_size=False),
        ),
        Mistake(
            "not_scaled",
            "the model gets unscaled features. Which of your functions sees to the scaling?",
            *groups_held_out_with(neither_scaled),
            *groups_held_out_with(only_train_scaled),
        ),
        Mistake(
            "held_out_rows_set_scale",
            "the held-out group helps to set the scale, which is a leak. Which rows may set it, "
            "and which of your functions sees to that?",
            *groups_held_out_with(each_scaled_by_itself),
            *groups_held_out_with(scaled_by_all_rows),
        ),
        Mistake(
            "total_over_wrong_count",
            "you have the total of all the misses, and do not divide it by the number of misses. "
            "How many went into it?",
            combined_by(lambda scores, sizes: scores @ sizes),
            combined_by(lambda scores, sizes: scores @ sizes / len(sizes)),
        ),
    ],
)
