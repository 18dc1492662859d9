"""Week 9's two derivations and its bug: inputs, criteria and known mistakes."""

from functools import partial
from typing import Any

import numpy as np
from numpy import exp, log, mean
from numpy.random import Generator

from losslab.declare import Array, Exercise, Function, Inputs, Mistake
from reference import classes as right


def classified(rng: Generator) -> Inputs:
    for n, classes in [(2, 3), (3, 3), (1, 2), (4, 5), (9, 3), (30, 4)]:
        yield rng.permutation(np.arange(n) % classes), rng.normal(0, 1.5, (n, classes))


def softmax(logits: Array) -> Array:
    return exp(right.log_softmax(logits))


def marks(y: Array, logits: Array) -> Array:
    return np.eye(logits.shape[1])[y]


def slopes(of_row: Function, probabilities: Function = softmax) -> list[Function]:
    """The gradient from `of_row(p_hat, marks of the true class)`, and the same with 1/n lost."""

    def of_total(y: Array, logits: Array) -> Array:
        return of_row(probabilities(logits), marks(y, logits))

    return [lambda y, logits: of_total(y, logits) / len(y), of_total]


SOFTMAX_GRADIENT = Exercise(
    right.softmax_gradient,
    classified,
    weight=0.75,
    atol=1e-9,
    mistakes=[
        Mistake(
            "true_class_only",
            "the other classes have a slope of 0. "
            "Their logits are in the total too, so raising one changes the loss. Redo step 2.",
            *slopes(lambda p_hat, true: (p_hat - 1) * true),
            *slopes(lambda p_hat, true: -true / p_hat),
            *slopes(lambda p_hat, true: -true),
        ),
        Mistake(
            "label_as_number",
            "the class's number is used as an amount, so class 2 counts twice as much as class 1. "
            "It only says which column is the true one. Redo step 3.",
            lambda y, logits: (softmax(logits) - y[:, None]) / len(y),
            lambda y, logits: softmax(logits) - y[:, None],
        ),
        Mistake(
            "every_class_true",
            "your rows do not add up to 0, and the labels make no difference. "
            "Step 3 has two cases.",
            *slopes(lambda p_hat, true: p_hat - 1),
            *slopes(lambda p_hat, true: p_hat),
        ),
        Mistake(
            "log_probabilities",
            "a logarithm stands where step 2's fraction should. What does `log_softmax` return?",
            *slopes(np.subtract, right.log_softmax),
        ),
        Mistake(
            "mean_over_entries",
            "your slopes shrink with the number of classes. What is the loss a mean over?",
            lambda y, logits: right.softmax_gradient(y, logits) / logits.shape[1],
        ),
        Mistake(
            "separate_sigmoids",
            "each class is treated as a yes-or-no question of its own. "
            "In a softmax the classes share one total. Redo step 2.",
            *slopes(np.subtract, lambda logits: 1 / (1 + exp(-logits))),
        ),
        Mistake(
            "whole_columns",
            "a class is marked as true in every row once it is true in any. `table[:, y]` takes "
            "whole columns: how do you take one entry from each row?",
            *slopes(lambda p_hat, true: p_hat - true.max(axis=0)),
        ),
        Mistake(
            "not_probabilities",
            "what stands for step 2's fraction does not add up to 1 along each row. Print it, and "
            "its row totals.",
            *slopes(np.subtract, np.asarray),
            *slopes(np.subtract, exp),
            *slopes(np.subtract, lambda logits: softmax(logits.T).T),
            *slopes(np.subtract, lambda logits: exp(logits) / np.sum(exp(logits))),
        ),
        Mistake(
            "cases_mixed_up",
            "your rows do not add up to 0. Should raising the true class's logit raise the loss "
            "or lower it? And another class's? Redo steps 3 and 4.",
            *slopes(np.add),
            *slopes(lambda p_hat, true: abs(p_hat - true)),
            *slopes(lambda p_hat, true: -abs(p_hat - true)),
            *slopes(lambda p_hat, true: p_hat - (1 - true)),
            *slopes(lambda p_hat, true: np.where(true, -1, p_hat)),
        ),
        Mistake(
            "softmax_slope_kept",
            "your slopes have an extra factor of a probability, and fade where the model is sure "
            "and wrong. Step 1 has already dealt with the softmax.",
            *slopes(lambda p_hat, true: (p_hat - true) * p_hat * (1 - p_hat)),
            *slopes(lambda p_hat, true: (p_hat - true) * np.sum(p_hat * true, axis=1)[:, None]),
        ),
        Mistake(
            "true_probability_for_all",
            "every class in a row gets the true class's probability. Which logit is on top of "
            "step 2's fraction?",
            *slopes(lambda p_hat, true: np.sum(p_hat * true, axis=1)[:, None] - true),
        ),
    ],
)


def tested_patients(rng: Generator) -> Inputs:
    for n in (2, 3, 6, 15, 40):
        y = rng.permutation(np.arange(n) % 2).astype(float)
        yield y, rng.uniform(-4, 4, n), rng.uniform(0.2, 0.4), rng.uniform(0.02, 0.15)
    y = np.array([0.0, 1.0, 1.0, 0.0])
    yield y, rng.uniform(-9, 9, 4), 0.0, rng.uniform(0.2, 0.4)
    yield y, rng.uniform(-9, 9, 4), rng.uniform(0.02, 0.2), 0.0


def chance_of_positive(logits: Array, missed: float, false_alarm: float) -> Array:
    return false_alarm + (1 - missed - false_alarm) * right.sigmoid(logits)


def with_and_without_mean(loss_and_slopes: Function) -> list[Function]:
    """From the mean loss and each patient's slope: the gradient of the mean, and of the total."""

    def wrong(divides: bool, y: Array, *rest: Any) -> Any:
        loss, slope = loss_and_slopes(y, *rest)
        return loss, slope / len(y) if divides else slope

    return [partial(wrong, True), partial(wrong, False)]


def chain(
    per_positive: Function = lambda y, ill, positive: (positive - y) / (positive * (1 - positive)),
    per_ill: Function = lambda missed, alarm: 1 - missed - alarm,
    per_logit: Function = lambda ill, positive: ill * (1 - ill),
) -> list[Function]:
    """The right loss, with other links in the chain rule for its slope."""

    def wrong(y: Array, logits: Array, missed: float, alarm: float) -> Any:
        ill, positive = right.sigmoid(logits), chance_of_positive(logits, missed, alarm)
        slope = per_positive(y, ill, positive) * per_ill(missed, alarm) * per_logit(ill, positive)
        return right.noisy_label_loss(y, logits, missed, alarm)[0], slope

    return with_and_without_mean(wrong)


def no_link(*inputs: Any) -> float:
    return 1.0


def tree(if_positive: Function, if_negative: Function | None = None) -> list[Function]:
    """The loss and slopes from another tree.

    Each function of the two error rates gives that result's chance for the ill and the healthy.
    """

    def wrong(own_slope: bool, y: Array, logits: Array, missed: float, alarm: float) -> Any:
        positive = np.array(if_positive(missed, alarm))
        negative = if_negative(missed, alarm) if if_negative else 1 - positive
        if_ill, if_healthy = np.where(y[:, None] == 1, positive, negative).T
        ill = right.sigmoid(logits)
        chance = if_ill * ill + if_healthy * (1 - ill)
        per_ill = if_ill - if_healthy if own_slope else (2 * y - 1) * (1 - missed - alarm)
        return -mean(log(chance)), -per_ill * ill * (1 - ill) / chance

    return [
        *with_and_without_mean(partial(wrong, True)),
        *with_and_without_mean(partial(wrong, False)),
    ]


def plain_loss(y: Array, logits: Array) -> Any:
    return mean(np.logaddexp(0, logits) - y * logits), (right.sigmoid(logits) - y) / len(y)


def loss_of_the_illness(y: Array, logits: Array, missed: float, alarm: float) -> Any:
    return plain_loss(y, logits)[0], right.noisy_label_loss(y, logits, missed, alarm)[1]


def positives_only(y: Array, logits: Array, missed: float, alarm: float) -> Any:
    slope = right.noisy_label_loss(y, logits, missed, alarm)[1] * len(y)
    return -mean(y * log(chance_of_positive(logits, missed, alarm))), y * slope


def logs_on_the_branches(y: Array, logits: Array, missed: float, alarm: float) -> Any:
    ill = right.sigmoid(logits)
    if_ill, if_healthy = np.where(y, 1 - missed, missed), np.where(y, alarm, 1 - alarm)
    loss = -mean(if_ill * log(ill) + if_healthy * log(1 - ill))
    return loss, if_healthy * ill - if_ill * (1 - ill)


NOISY_LABEL_LOSS = Exercise(
    right.noisy_label_loss,
    tested_patients,
    weight=1,
    atol=1e-9,
    mistakes=[
        Mistake(
            "trusts_the_labels",
            "this is the loss for a test that never errs. "
            "Start from the probability of the result, which is not that of the illness.",
            lambda y, logits, missed, false_alarm: plain_loss(y, logits),
            loss_of_the_illness,
        ),
        Mistake(
            "softened_labels",
            "you have softened the labels and kept the usual loss. That is not the likelihood "
            "of what was observed. How probable is a positive result, given the logit?",
            lambda y, logits, missed, alarm: plain_loss(y * (1 - missed) + (1 - y) * alarm, logits),
            lambda y, logits, missed, alarm: plain_loss(y * (1 - alarm) + (1 - y) * missed, logits),
        ),
        Mistake(
            "one_route",
            "one of the routes to a result is missing from its probability. "
            "Follow every branch of the tree that ends in that result.",
            *tree(lambda missed, alarm: (1 - missed, 0)),
            *tree(lambda missed, alarm: (1, alarm)),
            *tree(lambda missed, alarm: (1 - missed, 0), lambda missed, alarm: (0, 1 - alarm)),
        ),
        Mistake(
            "slope_carried_over",
            "the loss is right, but the gradient goes as a prediction minus a label. "
            "That form came from a cancellation. Does it still happen? In each link of the chain, "
            "ask whether the probability is that of the illness or of the result.",
            *chain(lambda y, ill, positive: positive - y, no_link, no_link),
            *chain(lambda y, ill, positive: ill - y, no_link, no_link),
            *chain(lambda y, ill, positive: positive - y, per_logit=no_link),
            *chain(lambda y, ill, positive: ill - y, per_logit=no_link),
        ),
        Mistake(
            "link_missing",
            "the loss is right, but the gradient lacks a link of the chain. "
            "List every quantity that lies between the logit and the loss.",
            *chain(per_logit=no_link),
            *chain(per_ill=no_link),
            *chain(per_ill=no_link, per_logit=no_link),
            *chain(lambda y, ill, positive: positive - y),
        ),
        Mistake(
            "gradient_of_total",
            "the loss is right, but the gradient grows with the number of patients. "
            "It should be the gradient of the mean.",
            chain()[1],
        ),
        Mistake(
            "test_factor",
            "the loss is right, but the gradient is off by a factor that depends on the test. "
            "Differentiate the chance of a positive result again: both branches change with the "
            "chance of illness.",
            *chain(per_ill=lambda missed, alarm: 1 - missed),
            *chain(per_ill=lambda missed, alarm: 1 - missed + alarm),
            *chain(per_ill=lambda missed, alarm: 1 - alarm),
            *chain(per_ill=lambda missed, alarm: (1 - missed) * (1 - alarm)),
        ),
        Mistake(
            "slope_of_the_logarithm",
            "the loss is right, but the slope of its logarithm is not. Differentiate it for a "
            "positive result and for a negative one apart, and check each sign.",
            *chain(lambda y, ill, positive: -y / positive - (1 - y) / (1 - positive)),
            *chain(lambda y, ill, positive: y / positive + (1 - y) / (1 - positive)),
            *chain(lambda y, ill, positive: -y / positive),
            *chain(lambda y, ill, positive: -1 / positive),
            *chain(lambda y, ill, positive: (positive - y) / positive),
            *chain(lambda y, ill, positive: (ill - y) / (positive * (1 - positive))),
        ),
        Mistake(
            "sigmoid_slope",
            "the loss is right, but the last link, from the logit to the chance of illness, is "
            "not. What is the sigmoid's slope?",
            *chain(per_logit=lambda ill, positive: ill),
            *chain(per_logit=lambda ill, positive: 1 - ill),
            *chain(per_logit=lambda ill, positive: ill * (1 - positive)),
        ),
        Mistake(
            "branches_mislabelled",
            "a branch of your tree has the wrong probability. Say in words what `missed` and "
            "`false_alarm` are. Do the two branches that leave each fork add up to 1?",
            *tree(lambda missed, alarm: (1 - alarm, missed))[1:2],
            *tree(lambda missed, alarm: (missed, alarm)),
            *tree(lambda missed, alarm: (missed, 1 - alarm)),
            *tree(lambda missed, alarm: (1 - missed, 1 - alarm)),
            *tree(lambda missed, alarm: (1 - missed + alarm, alarm)),
            *tree(
                lambda missed, alarm: (1 - missed, alarm), lambda missed, alarm: (alarm, 1 - missed)
            ),
        ),
        Mistake(
            "negatives_cost_nothing",
            "a negative result costs nothing. It was observed too, and has a probability of its "
            "own.",
            *with_and_without_mean(positives_only),
        ),
        Mistake(
            "logs_on_the_branches",
            "logarithms are taken before the tree's branches are added. Which adds for "
            "alternatives: probabilities or costs?",
            *with_and_without_mean(logs_on_the_branches),
        ),
    ],
)


def forecasts(rng: Generator) -> Inputs:
    """The lowest bin holds only zeros, so that its share of ones is not its share of right calls.

    Some predictions lie exactly on a cut.
    """
    for n, bins in [(4, 2), (6, 4), (9, 8), (20, 4), (40, 5), (80, 8)]:
        cuts = np.arange(1, bins) / bins
        p_hat = rng.uniform(0.01, 0.99, n)
        p_hat[:3] = rng.uniform(0.01, 0.1), cuts[-1], rng.uniform(0.9, 0.99)
        y = (rng.random(n) < p_hat) & (p_hat >= cuts[0])
        y[1:3] = True, False
        yield y.astype(float), p_hat, cuts


def reliability_with_its_bug(y: Array, p_hat: Array, cuts: Array) -> tuple[Array, Array]:
    """It sets each promise against the bin's accuracy, which is high at both ends."""
    bins = np.digitize(p_hat, cuts)  # the number of each prediction's bin
    promised, observed = [], []
    for one_bin in np.unique(bins):
        labels, predictions = y[bins == one_bin], p_hat[bins == one_bin]
        promised.append(np.mean(predictions))
        observed.append(np.mean(labels == np.round(predictions)))
    return np.array(promised), np.array(observed)


def diagram(observed: Function, promised: Function = mean, on_cut_is_low: bool = False) -> Function:
    """Each bin's point is `promised(its predictions)`, `observed(its labels, its predictions)`."""

    def points(y: Array, p_hat: Array, cuts: Array) -> tuple[Array, Array]:
        bins = np.digitize(p_hat, cuts, right=on_cut_is_low)
        rows = [bins == one_bin for one_bin in np.unique(bins)]
        return (
            np.array([promised(p_hat[inside]) for inside in rows]),
            np.array([observed(y[inside], p_hat[inside]) for inside in rows]),
        )

    return points


def accuracy(y: Array, p_hat: Array) -> Any:
    return mean(y == np.round(p_hat))


def out_of_all(y: Array, p_hat: Array, cuts: Array) -> tuple[Array, Array]:
    return diagram(lambda labels, predictions: labels.sum() / len(y))(y, p_hat, cuts)


RELIABILITY = Exercise(
    right.reliability,
    forecasts,
    weight=0.5,
    atol=1e-12,
    bug=reliability_with_its_bug,
    mistakes=[
        Mistake(
            "calls_for_outcomes",
            "your vertical coordinates come from the predictions alone. "
            "A promise has to be set against what happened.",
            lambda y, p_hat, cuts: right.reliability(p_hat > 0.5, p_hat, cuts),
            lambda y, p_hat, cuts: right.reliability(p_hat >= 0.5, p_hat, cuts),
            diagram(lambda y, p_hat: mean(p_hat)),
        ),
        Mistake(
            "still_counts_calls",
            "you still count calls at a threshold. A probability of 0.2 is not a call of "
            '"no". What does it promise about a hundred such cases?',
            lambda y, p_hat, cuts: right.reliability((p_hat >= 0.5) == y, p_hat, cuts),
            lambda y, p_hat, cuts: right.reliability((p_hat > 0.5) != y, p_hat, cuts),
            lambda y, p_hat, cuts: right.reliability((p_hat > 0.5) * y, p_hat, cuts),
            diagram(accuracy, on_cut_is_low=True),
            diagram(accuracy, promised=lambda p_hat: mean(np.maximum(p_hat, 1 - p_hat))),
            diagram(accuracy, promised=lambda p_hat: mean(np.round(p_hat))),
            diagram(accuracy, promised=np.median),
            diagram(lambda y, p_hat: mean(y == np.round(mean(p_hat)))),
            diagram(lambda y, p_hat: mean(y == (p_hat >= mean(p_hat)))),
            diagram(lambda y, p_hat: mean((p_hat >= 0.5) * y)),
        ),
        Mistake(
            "other_label",
            "a calibrated model's points would fall from left to right. "
            "Which label is `p_hat` the probability of?",
            lambda y, p_hat, cuts: right.reliability(1 - y, p_hat, cuts),
        ),
        Mistake(
            "predictions_in_outcomes",
            "the predictions still have a say in the vertical coordinate. Once a case is in its "
            "bin, what do you need to know to tell whether the event happened?",
            diagram(lambda y, p_hat: mean(y == p_hat)),
            diagram(lambda y, p_hat: mean(y * p_hat)),
            diagram(lambda y, p_hat: mean(y - p_hat)),
            diagram(lambda y, p_hat: mean(abs(y - p_hat))),
            diagram(lambda y, p_hat: 1 - mean(abs(y - p_hat))),
        ),
        Mistake(
            "not_the_bins_share",
            "you count the right event, but not as a share of the bin's own cases. Try the ten "
            "patients again, with other bins beside theirs.",
            out_of_all,
            diagram(lambda y, p_hat: np.sum(y)),
            diagram(lambda y, p_hat: np.round(mean(y))),
            lambda y, p_hat, cuts: diagram(lambda labels, predictions: mean(y))(y, p_hat, cuts),
        ),
        Mistake(
            "on_the_cut",
            "you have found the bug, but a prediction that lies on a cut now goes to the lower "
            "bin.",
            diagram(lambda y, p_hat: mean(y), on_cut_is_low=True),
        ),
    ],
)
