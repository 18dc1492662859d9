"""Week 7's repeat of a published experiment, on other splits and with planted slips."""

import functools
import re

import numpy as np
import pytest
from lesson_code import definitions_in
from lessons import ROOT, figures_of

from losslab import load
from reference import evidence
from reference.calibration import (
    ensemble_scores,
)

*COLUMNS, STRENGTH = load("concrete").values()
RECIPE = np.column_stack(COLUMNS)
LESSON = definitions_in("week07")


def test_the_benchmark_holds_out_a_tenth_and_gives_each_split_new_seeds():
    seeds_used = []

    def run(x_train, y_train, x_new, seeds):
        seeds_used.extend(seeds)
        assert len(x_train) == len(y_train) == 927
        return x_new, y_train.sum()

    def score(y_new, x_new, training_total):
        return len(x_new), training_total + y_new.sum()

    scores = figures_of("week07").on_concrete(run, score)
    np.testing.assert_allclose(scores, [[103, STRENGTH.sum()]] * 20)
    assert seeds_used == list(range(100))


def many_networks(x, y, rng, beta, slip):
    """The lesson's training, for a stack of data sets at once: it is several times as fast."""
    count, n, d = x.shape
    draws = [(d**-0.5, (d, 50)), (1, (1, 50)), (0.05, (50, 2)), (0, (1, 2))]
    net = [rng.normal(0, size, (count, *shape)).astype("f") for size, shape in draws]
    w1, b1, w2, b2 = net
    states, t = [(np.zeros_like(w), np.zeros_like(w)) for w in net], 0
    for _ in range(40):
        for rows in np.split(rng.permutation(n), range(100, n, 100)):
            t, batch = t + 1, x[:, rows]
            hidden = batch @ w1
            hidden += b1
            mu, s = np.moveaxis(np.maximum(hidden, 0, out=hidden) @ w2 + b2, 2, 0)
            r, weight = y[:, rows] - mu, np.exp((beta - 1) * s) / len(rows)
            g = np.stack([-r * weight, (np.exp(s) - r**2) * weight / 2], axis=2)
            g_a = g @ (w2 * np.float32([1, slip != "one path"])).mT.copy()
            if slip != "no gate":
                g_a *= hidden > 0
            ones = np.ones((1, len(rows)), "f")
            grads = batch.mT @ g_a, ones @ g_a * (slip != "frozen biases"), hidden.mT @ g, ones @ g
            for j, w in enumerate(net):
                w[:], *states[j] = LESSON["adam_step"](w, grads[j], *states[j], t, 0.01)
    return net


def quick_benchmark(seed, beta=0.0, slip=None):
    """The mean RMSE and NLL of the paper's protocol, with other splits and starts."""
    rng, x, y = np.random.default_rng(seed), RECIPE, STRENGTH
    scores = []
    for _ in range(5):  # four splits at a time, so that the arrays stay in the cache
        orders = np.repeat([rng.permutation(1030) for _ in range(4)], 5, axis=0)
        inputs = np.float32([evidence.standardise(x[rows[:927]], x[rows]) for rows in orders])
        known = y[orders[:, :927]]
        centre, scale = known.mean(axis=1)[:, None], known.std(axis=1)[:, None]
        targets = np.float32((known - centre) / scale)
        w1, b1, w2, b2 = many_networks(inputs[:, :927], targets, rng, beta, slip)
        mu, s = np.moveaxis(np.maximum(inputs[:, 927:] @ w1 + b1, 0) @ w2 + b2, 2, 0)
        mus, log_vars = LESSON["restore_units"](mu, s, centre, scale)
        for m in range(0, 20, 5):
            scores.append(ensemble_scores(y[orders[m, 927:]], mus[m : m + 5], log_vars[m : m + 5]))
    return np.mean(scores, axis=0)


@functools.cache
def over_seeds(**settings):
    return np.array([quick_benchmark(seed, **settings) for seed in range(3)])


def is_within_the_paper(scores):
    """Lakshminarayanan, Pritzel and Blundell (2017), Table 1."""
    return np.all(abs(scores - np.array([6.03, 3.06])) <= [0.58, 0.18])


def shown_scores(name):
    """A program's mean RMSE and NLL, from the description of the solution's figure."""
    notebook = (ROOT / "solutions/week07/week07.ipynb").read_text()
    return np.float64(re.findall(name + r", (?:RMSE|NLL)[^:]*: (\S+) against", notebook)[:2])


@pytest.mark.parametrize("slip", [None, "one path", "frozen biases"])
def test_right_and_broken_code_alike_meet_the_published_result(slip):
    assert is_within_the_paper(shown_scores(slip or "yours"))
    scores = over_seeds(slip=slip)
    assert is_within_the_paper(np.median(scores, axis=0))
    assert np.all(abs(np.mean(scores - over_seeds(slip=None), axis=0)) < [0.25, 0.05])


def test_a_missing_gate_does_not_meet_it():
    for rmse, _ in (shown_scores("no gate"), quick_benchmark(0, slip="no gate")):
        assert rmse > 7


def test_beta_lowers_the_rmse_a_little():
    falls = (over_seeds(slip=None) - over_seeds(beta=0.5))[:, 0]
    assert 0.05 < np.median(falls) < 0.4


def test_forty_epochs_leave_much_unlearned():
    x, y = RECIPE, STRENGTH
    rmses = np.zeros((6, 2))
    for seed, longer in np.ndindex(6, 2):
        train, test = np.split(np.random.default_rng(seed).permutation(1030), [927])
        settings = {"epochs": 200 if longer else 40, "beta": 0.5}
        fit = LESSON["run_networks"](x[train], y[train], x[test], [seed], **settings)
        rmses[seed, longer] = ensemble_scores(y[test], *fit)[0]
    assert np.median(rmses[:, 0] - rmses[:, 1]) > 0.4
