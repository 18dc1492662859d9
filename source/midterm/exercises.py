"""The midterm's exercises. Their hints appear only in the feedback."""

from functools import partial

import numpy as np
from numpy.random import Generator

from losslab.declare import Array, Criterion, Exercise, Function, Inputs, Mistake
from reference.midterm import exponential_nll, power_law_gradient, predict_by_group, skill_score


def waits(rng: Generator, shared: bool) -> Inputs:
    for n, scale in [(3, 2.0), (12, 0.02), (40, 30.0)]:
        mu = scale * rng.uniform(1, 3, None if shared else n)
        yield rng.exponential(mu, n), mu


def extreme_waits(rng: Generator) -> Inputs:
    yield np.array([0.0, *rng.uniform(1, 3, 3), rng.uniform(9e3, 2e4)]), rng.uniform(2, 3)
    yield rng.exponential(50, 1000).round(1), rng.uniform(40, 60)


EXPONENTIAL_NLL = Exercise(
    exponential_nll,
    criteria=[
        Criterion("one mean for all", 2, partial(waits, shared=True)),
        Criterion("a mean for each wait", 1, partial(waits, shared=False)),
        Criterion("many waits, and very long ones", 1, extreme_waits),
    ],
    terms={
        "the logarithm of the mean": lambda y, mu: np.sum(np.log(mu) + 0 * y),
        "the wait over its mean": lambda y, mu: np.sum(y / mu),
    },
    mistakes=[
        Mistake(
            "log_taken_last",
            "a density or a product rounds to 0 before its logarithm is taken. "
            "Take the logarithm on paper first.",
            lambda y, mu: -np.log(np.prod(np.exp(-y / mu) / mu)),
            lambda y, mu: -np.sum(np.log(np.exp(-y / mu) / mu)),
        ),
        Mistake(
            "rate_for_mean",
            "mu acts as a rate, so a larger one favours shorter waits. "
            "Here it is the mean: see where it divides.",
            lambda y, mu: np.sum(mu * y - np.log(mu)),
            lambda y, mu: np.sum(mu * y + np.log(mu)),
        ),
        Mistake(
            "one_mean_assumed",
            "it works only when mu is one number. "
            "With a mean for each wait, both terms belong inside the sum.",
            lambda y, mu: len(y) * np.log(mu) + np.sum(y) / mu,
            lambda y, mu: len(y) * np.log(mu) + np.sum(y / mu),
        ),
        Mistake(
            "log_counted_once",
            "a shared mean's logarithm is counted once. "
            "Every wait has its own density, and so its own copy.",
            lambda y, mu: np.sum(np.log(mu)) + np.sum(y / mu),
            lambda y, mu: np.log(mu) + np.sum(y / mu),
        ),
        Mistake(
            "normal_habit",
            "a residual or a square has crept in from the Normal. "
            "Start from the density that is given.",
            lambda y, mu: np.sum(np.log(mu) + (y - mu) / mu),
            lambda y, mu: np.sum(np.log(mu) + (y - mu) ** 2 / mu),
            lambda y, mu: np.sum(np.log(mu) + (y / mu) ** 2),
        ),
        Mistake(
            "densities_not_logged",
            "you combine the densities themselves. The NLL adds up their negative logarithms.",
            lambda y, mu: -np.sum(np.exp(-y / mu) / mu),
            lambda y, mu: -np.log(np.sum(np.exp(-y / mu) / mu)),
            lambda y, mu: np.prod(np.exp(-y / mu) / mu),
        ),
    ],
)


def grouped(rng: Generator, unseen: bool) -> Inputs:
    """Groups of unequal sizes, whose codes have gaps.

    Unseen codes fall below, among and above them.
    """
    for count, scale in [(2, 1.0), (4, 0.01), (7, 1e4)]:
        codes = 2.0 * np.cumsum(rng.integers(1, 4, count))
        train = rng.permutation(np.repeat(codes, 3 + np.arange(count)))
        new = np.append(codes[::-1], codes[-1])
        if unseen:
            new = np.append(new, [0, codes[0] + 1, 99])
        yield train, scale * (train + rng.exponential(3, len(train))), new


def look_up(
    groups: Array, y: Array, new: Array, centre: Function = np.mean, default: Function | None = None
) -> Array:
    """Predict `centre(y)` of each group's rows, and `default(y, centres)` for an unseen group."""
    table = {group: centre(y[groups == group]) for group in np.unique(groups)}
    otherwise = default(y, list(table.values())) if default else centre(y)
    return np.array([table.get(group, otherwise) for group in new])


def look_up_seen_groups_only(groups: Array, y: Array, new: Array) -> list[float]:
    means = {group: y[groups == group].mean() for group in groups}
    return [means[group] for group in new]


PREDICT_BY_GROUP = Exercise(
    predict_by_group,
    criteria=[
        Criterion("groups with training rows", 2, partial(grouped, unseen=False)),
        Criterion("groups without any", 1, partial(grouped, unseen=True)),
    ],
    mistakes=[
        Mistake(
            "not_the_mean",
            "a group's prediction does not minimise its squared error. "
            "Set the MSE's derivative to zero and solve.",
            partial(look_up, centre=np.median),
            partial(look_up, centre=np.sum),
            partial(look_up, centre=np.min),
            partial(look_up, centre=np.var),
        ),
        Mistake(
            "one_row_of_group",
            "only one training row of each group counts. Does each row overwrite the one before?",
            partial(look_up, centre=lambda y: y[0], default=lambda y, means: y.mean()),
            partial(look_up, centre=lambda y: y[-1], default=lambda y, means: y.mean()),
        ),
        Mistake(
            "no_fallback",
            "a group with no training rows gets 0, NaN or an error. "
            "The docstring says what it should get.",
            partial(look_up, default=lambda y, means: 0.0),
            partial(look_up, default=lambda y, means: np.nan),
            look_up_seen_groups_only,
        ),
        Mistake(
            "wrong_fallback",
            "an unseen group's prediction is not the best for all the training rows. "
            "Each row should count equally.",
            partial(look_up, default=lambda y, means: np.mean(means)),
            partial(look_up, default=lambda y, means: np.median(y)),
        ),
        Mistake(
            "ignores_groups",
            "every row gets the same prediction. Use the training rows of that row's own group.",
            lambda groups, y, new: np.full(len(new), y.mean()),
        ),
        Mistake(
            "wrong_rows",
            "you return a value for each group or each training row. "
            "One is needed for each new row, in order.",
            lambda groups, y, new: look_up(groups, y, np.unique(new)),
            lambda groups, y, new: look_up(groups, y, groups),
        ),
    ],
)


def forecasts(rng: Generator, shift: float, noise: float) -> Inputs:
    """Skewed targets. The training mean is `shift` test standard deviations from the test mean."""
    for n, m, scale in [(5, 4, 1.0), (30, 9, 0.01), (60, 25, 1e3)]:
        train, test = scale * rng.exponential(2, n), scale * rng.exponential(2, m)
        misses = rng.choice([-1, 1], m) * rng.uniform(0.5, 1.5, m)
        train = train - train.mean() + test.mean() + shift * test.std()
        yield train, test, test + noise * test.std() * misses


def skill_by(train: Array, test: Array, y_hat: Array, error: Function) -> float:
    """The skill score, with `error(residuals)` in place of the MSE."""
    return float(1 - error(test - y_hat) / error(test - train.mean()))


SKILL_SCORE = Exercise(
    skill_score,
    criteria=[
        Criterion(
            "training and test rows with the same mean", 1, partial(forecasts, shift=0, noise=0.4)
        ),
        Criterion("test rows that have drifted", 2, partial(forecasts, shift=0.8, noise=0.5)),
        Criterion(
            "a model that is worse than the baseline", 1, partial(forecasts, shift=-0.5, noise=3)
        ),
    ],
    mistakes=[
        Mistake(
            "baseline_sees_test",
            "your baseline predicts the test targets' mean, which it could not know. "
            "Fit it on the training rows.",
            lambda train, test, y_hat: skill_score(test, test, y_hat),
        ),
        Mistake(
            "baseline_scored_on_training",
            "the baseline is scored on the training rows. "
            "Both errors must come from the same test rows.",
            lambda train, test, y_hat: 1 - np.mean((test - y_hat) ** 2) / train.var(),
        ),
        Mistake(
            "wrong_baseline",
            "the baseline's constant does not minimise the training MSE. "
            "Which summary of the targets does?",
            lambda train, test, y_hat: skill_score(np.median(train), test, y_hat),
            lambda train, test, y_hat: skill_score(y_hat, test, y_hat),
        ),
        Mistake(
            "other_error",
            "you compare RMSEs or absolute errors. The score compares mean squared errors.",
            partial(skill_by, error=np.linalg.norm),
            partial(skill_by, error=lambda r: np.mean(np.abs(r))),
        ),
        Mistake(
            "share_that_remains",
            "a perfect model scores 0. You return the share of the error that remains, "
            "not the share removed.",
            lambda *args: 1 - skill_score(*args),
        ),
        Mistake(
            "ratio_inverted",
            "you divide by the model's error. The share is of the baseline's.",
            lambda *args: 1 - 1 / (1 - skill_score(*args)),
            lambda *args: 1 / (1 - skill_score(*args)) - 1,
        ),
        Mistake(
            "not_a_share",
            "you return the fall in MSE, which has units. What should it be a share of?",
            lambda train, test, y_hat: np.mean((test - train.mean()) ** 2 - (test - y_hat) ** 2),
        ),
        Mistake(
            "clipped",
            "your score is never negative. "
            "A model that does worse than the baseline should show it.",
            lambda *args: max(0.0, skill_score(*args)),
        ),
    ],
)


def power_laws(rng: Generator, unit_factor: bool) -> Inputs:
    for n, scale, a, p in [(3, 1.0, 2.0, 1.5), (10, 0.2, -0.5, -0.7), (40, 10.0, 3.0, 0.4)]:
        x = scale * rng.uniform(1.2, 4, n)
        y = x**p * rng.uniform(5, 9, n)
        factor = 1.0 if unit_factor else a * rng.uniform(0.8, 1.2)
        yield x, y, factor, p * rng.uniform(0.9, 1)
    if not unit_factor:
        yield rng.uniform(2, 4, 5), rng.uniform(5, 9, 5), 0.0, 2.0
        yield rng.uniform(2, 4, 6), rng.uniform(5, 9, 6), 2.0, 0.0


def chain_rule(
    by_a: Function = lambda x, a, p: x**p, by_p: Function = lambda x, a, p: a * x**p * np.log(x)
) -> Function:
    """The gradient that follows from these derivatives of the prediction."""

    def gradient(x: Array, y: Array, a: float, p: float) -> tuple[float, float]:
        r = y - a * x**p
        return -2 * np.mean(r * by_a(x, a, p)), -2 * np.mean(r * by_p(x, a, p))

    return gradient


POWER_LAW_GRADIENT = Exercise(
    power_law_gradient,
    criteria=[
        Criterion("when a is 1", 1, partial(power_laws, unit_factor=True)),
        Criterion("any parameters", 2, partial(power_laws, unit_factor=False)),
    ],
    atol=1e-9,
    mistakes=[
        Mistake(
            "power_rule",
            "grad_p uses the rule for a changing base. Here x is fixed and the exponent changes.",
            chain_rule(by_p=lambda x, a, p: a * p * x ** (p - 1)),
            chain_rule(by_p=lambda x, a, p: p * x ** (p - 1)),
        ),
        Mistake(
            "factor_lost",
            "grad_p lacks a factor. Differentiate the whole prediction with respect to p, "
            "and keep every piece.",
            chain_rule(by_p=lambda x, a, p: x**p * np.log(x)),
            chain_rule(by_p=lambda x, a, p: a * x**p),
            chain_rule(by_p=lambda x, a, p: a * np.log(x)),
        ),
        Mistake(
            "linear_habit",
            "grad_a is not this model's. How fast does this prediction change when a changes?",
            chain_rule(by_a=lambda x, a, p: x),
            chain_rule(by_a=lambda x, a, p: 1),
            chain_rule(by_a=lambda x, a, p: a * x**p),
            chain_rule(by_a=lambda x, a, p: x, by_p=lambda x, a, p: 1),
        ),
        Mistake(
            "prediction_for_loss",
            "you differentiate the prediction and not the loss. "
            "The chain rule also brings in the residual.",
            lambda x, y, a, p: (np.mean(x**p), np.mean(a * x**p * np.log(x))),
        ),
    ],
)

# All of them, in the lesson's order.
EXERCISES = [
    EXPONENTIAL_NLL,
    PREDICT_BY_GROUP,
    SKILL_SCORE,
    POWER_LAW_GRADIENT,
]
