"""Week 1's two derivations and its bug: their inputs, criteria and known mistakes."""

from functools import partial

import numpy as np
from numpy.random import Generator

from losslab.declare import Array, Criterion, Exercise, Function, Inputs, Mistake
from reference.evidence import flip_rate, mae, score_of_winner, true_error_rate


def two_labellings(rng: Generator, n: int, differing: int, n_classes: int) -> tuple[Array, Array]:
    """Classes for n cases, twice over, that differ in just so many places."""
    first = rng.integers(0, n_classes, n)
    first[:2] = 0, 1
    second = first.copy()
    second[:differing] += rng.integers(1, n_classes, differing)
    order = rng.permutation(n)
    return first[order], second[order] % n_classes


def two_readers(rng: Generator) -> Inputs:
    for n, fewest, most in [(7, 2, 3), (25, 4, 11), (60, 3, 9), (90, 36, 44), (200, 20, 70)]:
        yield two_labellings(rng, n, int(rng.integers(fewest, most + 1)), 2)
    yield two_labellings(rng, 12, 0, 2)


def disagreement(first: Array, second: Array) -> float:
    return np.mean(first != second)


def solved_rightly(share: float) -> float:
    return (1 - np.sqrt(1 - 2 * share)) / 2


def from_disagreement(formula: Function, measure: Function = disagreement) -> Function:
    """An estimate that is `formula(share)`, for the share of cases on which the two differ."""
    return lambda first, second: formula(measure(first, second))


def from_share(measure: Function) -> list[Function]:
    """A wrong `measure(first, second)` of the disagreement: solved rightly, halved, or as it is."""
    return [
        from_disagreement(solved_rightly, measure),
        from_disagreement(lambda share: share / 2, measure),
        from_disagreement(lambda share: share, measure),
    ]


FLIP_RATE = Exercise(
    flip_rate,
    criteria=two_readers,
    weight=0.5,
    atol=1e-12,
    mistakes=[
        Mistake(
            "disagreement_as_error",
            "you return how often the two disagree. That would be the answer if one of them "
            "were never wrong. Carry on from step 3.",
            from_disagreement(lambda share: share),
        ),
        Mistake(
            "both_wrong_forgotten",
            "your result is a little too low, and more so when they often disagree. "
            "What do you see when both are wrong about one case? Look again at step 1.",
            from_disagreement(lambda share: share / 2),
        ),
        Mistake(
            "other_root",
            "your result is above one half, as if both were usually wrong. "
            "Two values fit the disagreement: look again at step 5.",
            lambda first, second: 1 - flip_rate(first, second),
            from_disagreement(lambda share: (1 + np.sqrt(1 - share)) / 2),
            from_disagreement(lambda share: (1 + np.sqrt(1 - 4 * share)) / 2),
        ),
        Mistake(
            "one_way_to_disagree",
            "your result is too high, or not a number. "
            "In how many ways can the two disagree? Look again at steps 2 to 4.",
            from_disagreement(lambda share: (1 - np.sqrt(1 - 4 * share)) / 2),
        ),
        Mistake(
            "half_of_the_ways",
            "your result is about half of what it should be. "
            "Multiply out the square in step 4, and compare it with step 3 again.",
            from_disagreement(lambda share: (1 - np.sqrt(1 - share)) / 2),
        ),
        Mistake(
            "agreement_as_both_right",
            "you count every agreement as two right labels. Can they agree in another way?",
            from_disagreement(lambda share: 1 - np.sqrt(1 - share)),
        ),
        Mistake(
            "root_not_taken",
            "you stop at a square. Undo it before you solve for the probability.",
            from_disagreement(lambda share: 1 - 2 * share),
            from_disagreement(lambda share: (1 - 2 * share) / 4),
        ),
        Mistake(
            "one_direction_counted",
            "your result changes if the two people swap places. Which pairs of labels do you "
            "count as a disagreement?",
            *from_share(lambda first, second: np.mean(first > second)),
            *from_share(lambda first, second: np.mean(first < second)),
        ),
        Mistake(
            "totals_compared",
            "disagreements in opposite directions cancel in your result. Two people can give "
            "equally many 1s and still differ: compare them case by case.",
            *from_share(lambda first, second: abs(np.mean(first) - np.mean(second))),
            *from_share(lambda first, second: np.mean(first) - np.mean(second)),
        ),
        Mistake(
            "disagreement_as_both_wrong",
            "your result is too high, as if a disagreement needed two wrong labels. How many of "
            "the two are wrong when they differ?",
            from_disagreement(np.sqrt),
            from_disagreement(lambda share: np.sqrt(share / 2)),
        ),
        Mistake(
            "not_solved_for_the_rate",
            "two people who never disagree do not get 0 from you. After the root, undo what is "
            "left one step at a time, on both sides.",
            from_disagreement(lambda share: np.sqrt(1 - 2 * share)),
            from_disagreement(lambda share: np.sqrt(1 - 2 * share) / 2),
            from_disagreement(lambda share: 0.5 - np.sqrt(1 - 2 * share)),
            from_disagreement(lambda share: 1 - np.sqrt(1 - 2 * share) / 2),
        ),
        Mistake(
            "sign_under_the_root",
            "your result does not give back the disagreement when you put it into step 3. Check "
            "the signs as you move the terms across.",
            from_disagreement(lambda share: (1 - np.sqrt(1 + 2 * share)) / 2),
            from_disagreement(lambda share: (np.sqrt(1 + 2 * share) - 1) / 2),
        ),
    ],
)


def scored_classes(rng: Generator, extreme: bool) -> Inputs:
    for n, differing, n_classes in [(8, 4, 3), (20, 9, 4), (50, 30, 2), (120, 50, 10)]:
        yield *two_labellings(rng, n, differing, n_classes), rng.uniform(0.1, 0.3), n_classes
    yield *two_labellings(rng, 30, 14, 3), rng.uniform(0.1, 0.3), 6  # three classes never occur
    if extreme:
        for n, differing in [(20, 1), (40, 39)]:
            yield *two_labellings(rng, n, differing, 3), rng.uniform(0.2, 0.3), 3


def however_bounded(formula: Function) -> list[Function]:
    """A wrong `formula(measured, p, k)`, kept within both ends of the range, one, or neither.

    Here and in `with_slope`, p stands for `p_flip` and k for `n_classes`.
    """

    def estimate(low: float, high: float, labels: Array, predicted: Array, *noise: float) -> float:
        return float(np.clip(formula(np.mean(labels != predicted), *noise), low, high))

    return [partial(estimate, *ends) for ends in [(0, 1), (0, np.inf), (-np.inf, np.inf)]]


def with_slope(slope: Function) -> list[Function]:
    """The estimates that follow from a wrong `slope(p, k)` of the measured rate on the true one."""
    return however_bounded(lambda measured, p, k: (measured - p) / slope(p, k))


def unbounded(labels: Array, predicted: Array, p_flip: float, n_classes: int) -> float:
    """The right estimate, before it is kept between 0 and 1."""
    return (np.mean(labels != predicted) - p_flip) / (1 - p_flip * n_classes / (n_classes - 1))


TRUE_ERROR_RATE = Exercise(
    true_error_rate,
    criteria=[
        Criterion("any number of classes", 2, partial(scored_classes, extreme=False)),
        Criterion("also at the ends of the range", 1, partial(scored_classes, extreme=True)),
    ],
    weight=0.75,
    atol=1e-12,
    mistakes=[
        Mistake(
            "two_classes_only",
            "your result is right for two classes only. With more, must a wrong model and a "
            "wrong label agree? Work out that case again.",
            *with_slope(lambda p, k: 1 - 2 * p),
        ),
        Mistake(
            "wrong_never_agree",
            "your result is too low, most of all with few classes. "
            "Can a wrong model ever be marked right? List the cases again.",
            *with_slope(lambda p, k: 1 - p),
        ),
        Mistake(
            "true_class_counted",
            "your result is a little too low. How many classes can a wrong label land on?",
            *with_slope(lambda p, k: 1 - p - p / k),
            *with_slope(lambda p, k: 1 - p - 2 * p / k),
        ),
        Mistake(
            "errors_add",
            "you take the labels' errors off the measured rate, as if the two kinds of error "
            "never fell on the same case. List the cases, as the worked derivation does.",
            *with_slope(lambda p, k: 1),
        ),
        Mistake(
            "labels_trusted",
            "you return the measured error rate, which takes every label for the truth. "
            "Write that rate in terms of the true one, and solve.",
            lambda labels, predicted, p_flip, n_classes: np.mean(labels != predicted),
        ),
        Mistake(
            "accuracy_for_error",
            "you return how often the model is right. The error rate is asked for.",
            lambda *args: 1 - true_error_rate(*args),
            lambda *args: 1 - unbounded(*args),
        ),
        Mistake(
            "outside_the_range",
            "your formula is right, but it can give a rate below 0 or above 1. "
            "See the last line of the docstring.",
            unbounded,
            lambda *args: max(unbounded(*args), 0),
            lambda *args: min(unbounded(*args), 1),
            lambda *args: min(abs(unbounded(*args)), 1),
        ),
        Mistake(
            "classes_counted_from_labels",
            "it fails when some classes do not occur in the arrays. Use `n_classes`.",
            lambda labels, predicted, p, k: true_error_rate(labels, predicted, p, len(set(labels))),
            lambda labels, predicted, p, k: true_error_rate(labels, predicted, p, max(labels) + 1),
        ),
        Mistake(
            "agreeing_counted_as_error",
            "when the model and the label are both wrong, you count the times that they match. "
            "Which of those cases are marked as errors?",
            *with_slope(lambda p, k: 1 - 2 * p + p / (k - 1)),
            *with_slope(lambda p, k: 1 - 2 * p + p / k),
            *with_slope(lambda p, k: 1 - p + p / (k - 1)),
        ),
        Mistake(
            "one_wrong_class_named",
            "you let a wrong model and a wrong label meet on one particular class only. Fix the "
            "model's class first: how likely is the label to land on it?",
            *with_slope(lambda p, k: 1 - p - p / (k - 1) ** 2),
        ),
        Mistake(
            "right_model_never_marked_wrong",
            "a perfect model would not get 0 from you. How often is it marked wrong by these "
            "labels? Check that this case is in your list.",
            *however_bounded(lambda measured, p, k: measured / (1 - p)),
            *however_bounded(lambda measured, p, k: measured / (1 - p / (k - 1))),
            *however_bounded(lambda measured, p, k: measured / (1 - p - p / (k - 1))),
        ),
        Mistake(
            "chances_not_adding_up",
            "your result is too low. A right model meets a wrong label only as often as the model "
            "is right: do the chances of your cases add up to 1?",
            *with_slope(lambda p, k: 1 - p / (k - 1)),
        ),
        Mistake(
            "noise_added_again",
            "you add the labels' noise to a rate that has it already. Which of the two rates can "
            "you count from the arrays, and which is the unknown?",
            *however_bounded(lambda measured, p, k: p + measured * (1 - p - p / (k - 1))),
            *however_bounded(lambda measured, p, k: p + measured * (1 - 2 * p)),
        ),
        Mistake(
            "matches_counted",
            "a model that matches more labels gets a higher error rate from you. Does your "
            "equation hold the share that match, or the share that differ?",
            *however_bounded(lambda measured, p, k: (1 - measured - p) / (1 - p - p / (k - 1))),
        ),
    ],
)


def contests(rng: Generator) -> Inputs:
    """One candidate runs far off, and once corrected is best in the contest and worst elsewhere."""
    sizes = [(8, 3, 1.0), (8, 4, 0.3), (12, 3, 1e-2), (12, 4, 5.0), (20, 3, 30.0), (60, 5, 1e5)]
    for n, n_models, scale in sizes:
        contest, spare = np.split(rng.permutation(n), [n // 2 - 1])
        misses = rng.uniform(1, 2, (n_models, n))
        misses[:, contest[::2]] *= -1
        misses[:, spare[::2]] *= -1
        lucky = rng.integers(1, n_models - 1)
        misses[lucky, contest] *= 0.2
        misses[lucky, spare] = 3 * misses[lucky, spare] + 2
        misses[lucky] += 4
        y = rng.uniform(15, 30, n)
        yield scale * y, scale * (y + misses), contest, spare


def score_of_winner_with_its_bug(
    y: Array, candidates: Array, contest: Array, spare: Array
) -> float:
    """The spare rows help to set the correction, and then score it."""
    corrected = []
    for y_hat in candidates:
        residuals = y - y_hat
        corrected.append(y_hat + np.mean(residuals))
    misses = [mae(y[contest], y_hat[contest]) for y_hat in corrected]
    winner = corrected[np.argmin(misses)]
    return mae(y[spare], winner[spare])


def on_rows(correcting: str | None, choosing: str, scoring: str) -> Function:
    """A contest that does each of its three jobs on a named set of rows."""

    def score(y: Array, candidates: Array, contest: Array, spare: Array) -> float:
        rows = {"contest": contest, "spare": spare, "all": np.arange(len(y))}
        residuals = y - candidates
        if correcting:
            residuals -= residuals[:, rows[correcting]].mean(axis=1, keepdims=True)
        misses = np.abs(residuals)
        winner = misses[:, rows[choosing]].mean(axis=1).argmin()
        return misses[winner, rows[scoring]].mean()

    return score


def corrected_by(shift: Function, scored: bool = True) -> Function:
    """A contest that adds `shift(residuals)` to the models. Unless `scored`, only to choose."""

    def score(y: Array, candidates: Array, contest: Array, spare: Array) -> float:
        residuals = y - candidates
        misses = np.abs(residuals - np.reshape(shift(residuals[:, contest]), (-1, 1)))
        winner = misses[:, contest].mean(axis=1).argmin()
        return (misses if scored else np.abs(residuals))[winner, spare].mean()

    return score


def corrected_afresh(y: Array, candidates: Array, contest: Array, spare: Array) -> float:
    """The right winner, with a new correction from the rows that score it."""
    residuals = y - candidates
    residuals -= residuals[:, contest].mean(axis=1, keepdims=True)
    left = residuals[np.abs(residuals[:, contest]).mean(axis=1).argmin(), spare]
    return np.abs(left - left.mean()).mean()


SCORE_OF_WINNER = Exercise(
    score_of_winner,
    criteria=contests,
    weight=0.5,
    bug=score_of_winner_with_its_bug,
    mistakes=[
        Mistake(
            "chosen_and_scored_alike",
            "your estimate still flatters the winner. "
            "Try the lecture's two suppositions on each row that you score.",
            on_rows("spare", "contest", "spare"),
            on_rows("contest", "contest", "contest"),
            on_rows("contest", "contest", "all"),
            on_rows("all", "contest", "contest"),
            on_rows("all", "contest", "all"),
            on_rows("all", "spare", "spare"),
            on_rows("spare", "spare", "spare"),
            on_rows("spare", "contest", "contest"),
            on_rows("all", "all", "all"),
            corrected_afresh,
        ),
        Mistake(
            "other_winner",
            "you pick another winner. The docstring says which rows decide the contest.",
            on_rows("contest", "spare", "spare"),
            on_rows("contest", "all", "spare"),
        ),
        Mistake(
            "not_corrected",
            "your estimate is honest, but the models are no longer corrected. "
            "Can they be corrected without spoiling the test?",
            on_rows(None, "contest", "spare"),
            corrected_by(partial(np.mean, axis=1), scored=False),
        ),
        Mistake(
            "wrong_correction",
            "no spare row leaks now, but the correction is not the docstring's. Try it on one "
            "model that is always 2 too high, beside one that is 2 too low.",
            corrected_by(np.mean),
            corrected_by(lambda residuals: -residuals.mean(axis=1)),
            corrected_by(lambda residuals: np.abs(residuals).mean(axis=1)),
        ),
    ],
)
