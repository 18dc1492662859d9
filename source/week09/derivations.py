"""Week 9's derivations: the softmax's gradient, and a loss for labels that can be wrong."""

from functools import partial
from typing import Any

import numpy as np
from inputs import softmax
from numpy import exp, log, mean

from losslab.declare import Array, Exercise, Function, Inputs, Mistake
from reference.classes import log_softmax, noisy_label_loss, sigmoid, softmax_gradient


def classified(rng: np.random.Generator) -> Inputs:
    """Each observation's class, and its logits. In small cases some class never occurs."""
    for n, classes in [(2, 3), (3, 3), (1, 2), (4, 5), (9, 3), (30, 4)]:
        yield rng.permutation(np.arange(n) % classes), rng.normal(0, 1.5, (n, classes))


def slopes(of_row: Function, probabilities: Function = softmax) -> list[Function]:
    """The gradient from `of_row(p_hat, marks of the true class)`, and the same with 1/n lost."""

    def of_total(y: Array, logits: Array) -> Array:
        is_true_class = np.eye(logits.shape[1])[y]
        return of_row(probabilities(logits), is_true_class)

    def of_mean(y: Array, logits: Array) -> Array:
        return of_total(y, logits) / len(y)

    return [of_mean, of_total]


SOFTMAX_GRADIENT = Exercise(
    softmax_gradient,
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
            *slopes(np.subtract, log_softmax),
        ),
        Mistake(
            "mean_over_entries",
            "your slopes shrink with the number of classes. What is the loss a mean over?",
            lambda y, logits: softmax_gradient(y, logits) / logits.shape[1],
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


def tested_patients(rng: np.random.Generator) -> Inputs:
    """Results, logits and the two error rates. In each of the last two cases one rate is 0."""
    for n in (2, 3, 6, 15, 40):
        y = rng.permutation(np.arange(n) % 2).astype(float)
        yield y, rng.uniform(-4, 4, n), rng.uniform(0.2, 0.4), rng.uniform(0.02, 0.15)
    y = np.array([0.0, 1.0, 1.0, 0.0])
    yield y, rng.uniform(-9, 9, 4), 0.0, rng.uniform(0.2, 0.4)
    yield y, rng.uniform(-9, 9, 4), rng.uniform(0.02, 0.2), 0.0


def chance_of_positive(logits: Array, missed: float, false_alarm: float) -> Array:
    return false_alarm + (1 - missed - false_alarm) * sigmoid(logits)


def with_and_without_mean(loss_and_slopes: Function) -> list[Function]:
    """From the mean loss and each patient's slope: the gradient of the mean, and of the total."""

    def of_mean(y: Array, logits: Array, missed: float, alarm: float) -> Any:
        loss, slope = loss_and_slopes(y, logits, missed, alarm)
        return loss, slope / len(y)

    return [of_mean, loss_and_slopes]


def chain(
    per_positive: Function = lambda y, ill, positive: (positive - y) / (positive * (1 - positive)),
    per_ill: Function = lambda missed, alarm: 1 - missed - alarm,
    per_logit: Function = lambda ill, positive: ill * (1 - ill),
) -> list[Function]:
    """The right loss, with other links in the chain rule for its slope."""

    def wrong(y: Array, logits: Array, missed: float, alarm: float) -> Any:
        ill, positive = sigmoid(logits), chance_of_positive(logits, missed, alarm)
        slope = per_positive(y, ill, positive) * per_ill(missed, alarm) * per_logit(ill, positive)
        return noisy_label_loss(y, logits, missed, alarm)[0], slope

    return with_and_without_mean(wrong)


def no_link(*inputs: Any) -> float:
    """A link that is left out of the chain."""
    return 1.0


def tree(if_positive: Function, if_negative: Function | None = None) -> list[Function]:
    """The loss from another tree, with that tree's own slopes and with the right tree's factor.

    Each function of the two error rates gives that result's chance for the ill and the healthy.
    """

    def wrong(y: Array, logits: Array, missed: float, alarm: float, own_slope: bool) -> Any:
        positive = np.array(if_positive(missed, alarm))
        negative = if_negative(missed, alarm) if if_negative else 1 - positive
        if_ill, if_healthy = np.where(y[:, None] == 1, positive, negative).T
        ill = sigmoid(logits)
        chance = if_ill * ill + if_healthy * (1 - ill)
        per_ill = if_ill - if_healthy if own_slope else (2 * y - 1) * (1 - missed - alarm)
        return -mean(log(chance)), -per_ill * ill * (1 - ill) / chance

    return [
        *with_and_without_mean(partial(wrong, own_slope=True)),
        *with_and_without_mean(partial(wrong, own_slope=False)),
    ]


def plain_loss(y: Array, logits: Array) -> Any:
    """The loss and gradient for labels that are never wrong."""
    return mean(np.logaddexp(0, logits) - y * logits), (sigmoid(logits) - y) / len(y)


def loss_of_the_illness(y: Array, logits: Array, missed: float, alarm: float) -> Any:
    """The gradient is right, and the loss trusts the labels."""
    return plain_loss(y, logits)[0], noisy_label_loss(y, logits, missed, alarm)[1]


def positives_only(y: Array, logits: Array, missed: float, alarm: float) -> Any:
    slope = noisy_label_loss(y, logits, missed, alarm)[1] * len(y)
    return -mean(y * log(chance_of_positive(logits, missed, alarm))), y * slope


def logs_on_the_branches(y: Array, logits: Array, missed: float, alarm: float) -> Any:
    ill = sigmoid(logits)
    if_ill, if_healthy = np.where(y, 1 - missed, missed), np.where(y, alarm, 1 - alarm)
    loss = -mean(if_ill * log(ill) + if_healthy * log(1 - ill))
    return loss, if_healthy * ill - if_ill * (1 - ill)


def gradient_of_total(y: Array, logits: Array, missed: float, alarm: float) -> Any:
    loss, gradient = noisy_label_loss(y, logits, missed, alarm)
    return loss, gradient * len(y)


def rates_exchanged(y: Array, logits: Array, missed: float, alarm: float) -> Any:
    """With the 1/n lost too. By itself, the exchange is diagnosed as swapped arguments."""
    return gradient_of_total(y, logits, alarm, missed)


NOISY_LABEL_LOSS = Exercise(
    noisy_label_loss,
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
            gradient_of_total,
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
            rates_exchanged,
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
