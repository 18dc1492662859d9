"""Week 9: losses for classes, and ways to judge a classifier."""

import numpy as np

from losslab.declare import Array, observations


@observations("logits")
def sigmoid(logits: Array) -> Array:
    """The probability that each logit stands for.

    logits: log-odds between -100 and 100, an array of shape (n,)
    Returns an array of shape (n,), with entries from 0 to 1.
    """
    return 1 / (1 + np.exp(-logits))


@observations("y", "z")
def binary_cross_entropy(y: Array, z: Array) -> float:
    """Mean Bernoulli negative log-likelihood, from logits.

    y: labels, each 0.0 or 1.0, an array of shape (n,)
    z: logits (not probabilities), an array of shape (n,)
    Returns one number. It must stay finite and exact, with no clipping,
    for logits in the thousands, of either sign, whether they are right or wrong.
    """
    softplus = np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z)))
    return float(np.mean(softplus - y * z))


def log_softmax(logits: Array) -> Array:
    """The logarithm of each class's probability, for each observation.

    logits: an array of shape (n, K), with a row for each observation and a column for each class
    Returns an array of shape (n, K). It must stay finite and exact, with no clipping,
    when logits are thousands apart, within a row or from one row to another.
    """
    lowered = logits - np.max(logits, axis=1, keepdims=True)
    return lowered - np.log(np.sum(np.exp(lowered), axis=1, keepdims=True))


@observations("p", "p_hat")
def kl_divergence(p: Array, p_hat: Array) -> float:
    """The nats that are wasted on an average case by stating p_hat when the truth is p.

    p:     the true probabilities of K classes, an array of shape (K,). Some may be exactly 0.
    p_hat: the stated ones, of shape (K,). One may be 0 only where the true one is 0 too.
    Returns one number, which is finite.
    """
    occurs = p > 0
    return float(np.sum(p[occurs] * np.log(p[occurs] / p_hat[occurs])))


def softmax_gradient(y: Array, logits: Array) -> Array:
    """Gradient of the mean cross-entropy of K classes with respect to each logit.

    y:      each observation's class, from 0 to K - 1, an array of ints of shape (n,).
            Some classes may not occur in it.
    logits: numbers between -100 and 100, an array of shape (n, K)
    Returns an array of shape (n, K).
    Entry [i, k] is the derivative of the mean loss with respect to logits[i, k].
    """
    p_hat = np.exp(log_softmax(logits))
    is_true_class = y[:, None] == np.arange(logits.shape[1])
    return (p_hat - is_true_class) / len(y)


@observations("y", "logits")
def noisy_label_loss(
    y: Array, logits: Array, missed: float, false_alarm: float
) -> tuple[float, Array]:
    """Mean negative log-likelihood of the results of an imperfect test, and its gradient.

    y:           test results, 1.0 for positive and 0.0 for negative, an array of shape (n,)
    logits:      log-odds that each patient is truly ill, between -10 and 10, of shape (n,)
    missed:      the probability that an ill patient tests negative, from 0 to 0.4
    false_alarm: the probability that a healthy patient tests positive, from 0 to 0.4
    Returns (loss, gradient): one number, and an array of shape (n,)
    whose entry i is the derivative of that mean loss with respect to logits[i].
    """
    ill = sigmoid(logits)
    positive = (1 - missed) * ill + false_alarm * (1 - ill)
    loss = -np.mean(y * np.log(positive) + (1 - y) * np.log(1 - positive))
    loss_per_positive = (positive - y) / (positive * (1 - positive))
    positive_per_logit = (1 - missed - false_alarm) * ill * (1 - ill)
    return float(loss), loss_per_positive * positive_per_logit / len(y)


@observations("y", "p_hat")
def reliability(y: Array, p_hat: Array, cuts: Array) -> tuple[Array, Array]:
    """The points of a reliability diagram: one for each bin that is not empty, from low to high.

    y:     labels, each 0.0 or 1.0, an array of shape (n,)
    p_hat: predicted probabilities that the label is 1, an array of shape (n,)
    cuts:  the increasing boundaries between bins. A prediction on one goes to the higher bin.
    Returns (promised, observed), two arrays of equal length: the mean prediction in each bin,
    and how often the event that it gives a probability for happened there.
    """
    bins = np.digitize(p_hat, cuts)  # the number of each prediction's bin
    promised, observed = [], []
    for one_bin in np.unique(bins):
        inside = bins == one_bin
        promised.append(np.mean(p_hat[inside]))
        observed.append(np.mean(y[inside]))
    return np.array(promised), np.array(observed)


@observations("y")
def fit_logistic(x: Array, y: Array, rate: float, steps: int) -> tuple[Array, float]:
    """Fit the logits x @ w + b by gradient descent on the mean binary cross-entropy.

    x:     features, an array of shape (n, d); use them as they are
    y:     labels, each 0.0 or 1.0, an array of shape (n,)
    rate:  the learning rate
    steps: exactly how many steps to take, at least 1
    w and b start at 0. Each step uses all the rows, and moves w and b together, by one gradient.
    Returns (w, b) after the last step: an array of shape (d,), then one number.
    """
    w, b = np.zeros(x.shape[1]), 0.0
    for _ in range(steps):
        g_logits = (sigmoid(x @ w + b) - y) / len(y)
        w = w - rate * (x.T @ g_logits)
        b = b - rate * np.sum(g_logits)
    return w, b


@observations("y", "score", positive=("specificity",))
def sensitivity_at_specificity(y: Array, score: Array, specificity: float) -> float:
    """The highest sensitivity among all thresholds whose specificity is at least the one given.

    A case is flagged when its score is above the threshold, so equal scores are treated alike.
    y:           labels, 1.0 for ill and 0.0 for healthy, an array of shape (n,) that holds both
    score:       any real numbers, higher meaning more likely ill, an array of shape (n,)
    specificity: the least share of healthy cases to leave unflagged, above 0 and at most 1
    Returns one number between 0 and 1: the share of ill cases that are flagged.
    """
    healthy, ill = score[y == 0], score[y == 1]
    specific_enough = [cut for cut in healthy if np.mean(healthy <= cut) >= specificity]
    return float(np.mean(ill > min(specific_enough)))


def adapt_to_colony(
    logits: Array, y_train: Array, checked_logits: Array, y_checked: Array
) -> Array:
    """Better logits for birds from a colony where the network does badly.

    logits:         the network's logits for birds of that colony, an array of shape (n, 3)
    y_train:        the species (0, 1 or 2) of the birds that it was trained on, an array of ints
    checked_logits: its logits for a random sample of the colony's other birds, in 3 columns
    y_checked:      the true species of that sample, an array of ints
    All three species occur in y_train and in y_checked. You need not use every argument.
    Returns logits of shape (n, 3). Any method counts if it wastes at most 0.04 nats a bird:
    that is the mean KL divergence of its probabilities from the true ones.
    The check knows those for its made-up colonies, each of which has 400 checked birds.
    """
    share_in_training = np.bincount(y_train) / len(y_train)
    share_in_colony = np.bincount(y_checked) / len(y_checked)
    return logits + np.log(share_in_colony / share_in_training)
