"""Week 6: the references against oracles, and the lesson's claims over many seeds."""

import functools
import json
import re
import runpy

import numpy as np
import pytest
from lesson_code import definitions_in
from lessons import printed, prose, week
from scipy import optimize, stats
from sklearn.neural_network import MLPRegressor

from losslab import load
from reference import spread
from reference.network import (
    adam_step,
    backward,
    forward,
    gradient_is_right,
    lower_limit_slopes,
    measured_gradient,
    whole_gradient,
)


@functools.cache
def lab():
    """The lesson's definitions, and its gradient with each planted slip."""
    names = dict(definitions_in("week06"))
    names["programs"] = names["figures"].with_slips(names["nll_gradient"], names["backward"])
    return names


def concrete():
    return tuple(stats.zscore(lab()[name]) for name in ("recipe", "strength"))


def small_problem(seed):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(12, 3)), rng.normal(size=12), lab()["new_network"](3, rng, units=6)


def one_unit(w1, b1, w2, b2):
    return {"w1": np.array([[w1]]), "b1": np.array([b1]), "w2": np.array([w2]), "b2": np.array(b2)}


def relative_error(claimed, measured):
    return np.linalg.norm(claimed - measured) / np.linalg.norm(measured)


def scikit_learn_network(x, y, net, **settings):
    oracle = MLPRegressor(hidden_layer_sizes=(6,), random_state=0, **settings).partial_fit(x, y)
    oracle.coefs_ = [net["w1"].copy(), net["w2"][:, : y.ndim].copy()]
    oracle.intercepts_ = [net["b1"].copy(), net["b2"][: y.ndim].copy()]
    return oracle


def test_forward_agrees_with_scikit_learn():
    x, y, net = small_problem(0)
    oracle = scikit_learn_network(x, np.column_stack([y, y]), net)
    np.testing.assert_allclose(np.column_stack(forward(x, net)[:2]), oracle.predict(x))


def test_derived_and_measured_gradients_agree_with_scipy():
    x, y, net = small_problem(1)

    def loss(flat, name):
        mean, s, _ = forward(x, net | {name: flat.reshape(net[name].shape)})
        return -stats.norm.logpdf(y, mean, np.exp(s / 2)).mean()

    derived = lab()["nll_gradient"](x, y, net)
    measured = measured_gradient(functools.partial(lab()["nll_loss"], x, y), net, 1e-6)
    for name in net:
        oracle = optimize.approx_fprime(net[name].ravel(), loss, 1e-7, name)
        np.testing.assert_allclose(derived[name].ravel(), oracle, atol=1e-5)
        assert relative_error(measured[name], derived[name]) < 1e-6


def test_the_lower_limit_has_the_slopes_of_the_normal_quantile():
    x, _, net = small_problem(2)
    net["w2"] *= 10

    def quantile(row):
        mu, s, _ = forward(row[None], net)
        return stats.norm.ppf(0.05, mu[0], np.exp(s[0] / 2))

    oracle = [optimize.approx_fprime(row, quantile, 1e-7) for row in x]
    np.testing.assert_allclose(lower_limit_slopes(x, net, stats.norm.isf(0.05)), oracle, atol=1e-5)
    assert f"$z = {stats.norm.isf(0.05):.2f}$ leaves 5%" in prose("week06")


@pytest.mark.parametrize("size", [1, 4, 5, 12, 50])
def test_batches_combine_into_the_gradient_of_all_rows(size):
    x, y, net = small_problem(3)
    gradient = lab()["nll_gradient"]
    pieces = [gradient(x[i : i + size], y[i : i + size], net) for i in range(0, 12, size)]
    for name, g in whole_gradient(pieces, 12, size).items():
        np.testing.assert_allclose(g, gradient(x, y, net)[name], atol=1e-12)


def adam_path(gradients, rate=0.1):
    w = average = square = np.zeros(gradients.shape[1])
    for t, g in enumerate(gradients, 1):
        w, average, square = adam_step(w, g, average, square, t, rate)
    return w


def test_adam_moves_by_the_rate_on_a_steady_slope_and_ignores_the_units_of_the_loss():
    np.testing.assert_allclose(adam_path(np.tile([0.1, -500], (30, 1))), [-3, 3], rtol=1e-6)
    noisy = np.random.default_rng(0).normal(size=(30, 4))
    np.testing.assert_allclose(adam_path(1000 * noisy), adam_path(noisy), atol=1e-6)
    assert abs(adam_path(np.resize([1.0, -1.0], (30, 1)))) < 0.3


@pytest.mark.parametrize(
    ("function", "args"),
    [
        (backward, (np.ones((3, 1)), {}, np.ones((3, 2)), np.ones(3), np.ones(2))),
        (adam_step, (*np.ones((4, 3)), 0, 0.1)),
        (measured_gradient, (sum, {}, 0.0)),
    ],
)
def test_bad_inputs_are_refused(function, args):
    with pytest.raises(ValueError, match="shape|positive"):
        function(*args)


def test_the_lectures_worked_gradients():
    x, y, net = np.array([[2.0]]), np.array([3.0]), one_unit(1, -1, [1, 0.5], [0, -0.5])
    for gradient in ("one_output_gradient", "nll_gradient"):
        g = lab()[gradient](x, y, net)
        assert f"({g['b1'].item():g}) = {g['w1'].item():g}$" in prose("week06")
    assert f"you should get {lower_limit_slopes([[3.0]], net, 2.0).item():.3f}." in prose("week06")


def test_the_two_rows_to_try_on_paper():
    x, net = np.array([[3], [0.5]]), one_unit(1, -1, [1, 0.5], [0, -0.5])
    g = backward(x, net, forward(x, net)[2], [1, 2], [2, -1])
    said = "{:g} and {:g} in step 1, and {:g} in step 5".format(*g["w2"][0], g["w1"].item())
    assert said in prose("week06")


def test_the_numeric_keys():
    asked = week("week06").questions.asked
    net = one_unit(1, -1, [4, 2], [0, 0])
    grads = backward(np.array([[3.0]]), net, np.array([[2.0]]), [0.5], [-0.25])
    assert asked["post_chain"].key == grads["w1"].item()
    net = {
        "w1": np.array([[2, -1, 1]]),
        "b1": np.array([-2, 3, -5]),
        "w2": np.array([[4, 0], [3, 0], [7, 0]]),
        "b2": np.array([1, 0]),
    }
    assert asked["post_bends"].key == lower_limit_slopes([[2.0]], net, 0).item()


def test_a_batch_is_right_on_average_and_four_times_the_rows_halve_its_noise():
    x, y = concrete()
    slopes = -2 * x[:, 0] * y
    shuffled = np.random.default_rng(0).permuted(np.tile(slopes, (2000, 1)), axis=1)
    small, large, hundred = (shuffled[:, :size].mean(axis=1) for size in (10, 40, 100))
    assert small.mean() == pytest.approx(slopes.mean(), abs=0.05)
    assert large.std() / small.std() == pytest.approx(0.5, abs=0.04)
    assert hundred.std() / small.std() == pytest.approx(1 / 3, abs=0.05)


def test_a_second_output_finds_the_quiet_start_of_the_crash():
    time, acceleration = load("motorcycle").values()
    x, y = stats.zscore(time)[:, None], stats.zscore(acceleration)
    ratios = []
    for seed in range(7):
        start = lab()["new_network"](1, np.random.default_rng(seed))
        net = lab()["train"](lab()["nll_gradient"], x, y, start, 1000, seed)[-1]
        sigma = np.exp(forward(x, net)[1] / 2)
        ratios.append(np.median(sigma[time < 14]) / np.median(sigma[(time > 20) & (time < 40)]))
    # Long training magnifies rounding, so a single seed can land well above the rest.
    assert np.median(ratios) < 0.4


def test_every_slip_beats_the_line_and_two_end_as_low_as_the_right_gradient():
    x, y = concrete()
    line = 0.5 * (1 + np.log(np.linalg.lstsq(x, y)[1].item() / len(y)))
    ends = {name: [] for name in lab()["programs"]}
    for seed in range(15):
        start = lab()["new_network"](8, np.random.default_rng(seed))
        for name, gradient in lab()["programs"].items():
            net = lab()["train"](gradient, x, y, start, 40, seed)[-1]
            ends[name].append(lab()["nll_loss"](x, y, net))
    assert np.max(list(ends.values())) < line - 0.2
    for name in ("one path", "frozen biases"):
        assert np.median(ends[name]) == pytest.approx(np.median(ends["no slip"]), abs=0.06)


def test_the_slips_spoil_only_the_first_layer():
    x, y, net = small_problem(4)
    right = lab()["nll_gradient"](x, y, net)
    spoiled = {
        slip: [name for name, g in gradient(x, y, net).items() if not np.allclose(g, right[name])]
        for slip, gradient in lab()["programs"].items()
    }
    both = ["w1", "b1"]
    assert spoiled == {"no slip": [], "one path": both, "frozen biases": ["b1"], "no gate": both}


@functools.cache
def colleague():
    return runpy.run_path(str(week("week06").folder / "colleague.py"))


def their_gradient(x, y, net):
    return colleague()["backpropagate"](x, y, net)["gradient"]


def flat(arrays):
    return np.concatenate(list(arrays.values()), axis=None)


@pytest.mark.parametrize("seed", range(5))
def test_every_wrong_gradient_mostly_points_downhill(seed):
    x, y = concrete()
    start = lab()["new_network"](8, np.random.default_rng(seed))
    for gradient in (*lab()["programs"].values(), their_gradient):
        downhill = [
            flat(gradient(x, y, net)) @ flat(lab()["nll_gradient"](x, y, net)) > 0
            for net in lab()["train"](gradient, x, y, start, 10, seed)
        ]
        assert np.mean(downhill) > 0.8


def test_the_log_is_that_of_the_colleagues_program_on_the_lessons_batches():
    x, y = concrete()
    log = json.loads(colleague()["LOG"].read_text())
    history = lab()["train"](their_gradient, x, y, colleague()["start"](), 10)
    for entry, fresh, net in zip(log, colleague()["training_log"](), history, strict=True):
        np.testing.assert_allclose(flat(entry["net"]), flat(net), atol=1e-8)
        np.testing.assert_allclose(flat(entry["gradient"]), flat(fresh["gradient"]), atol=1e-7)
        mu, s, _ = forward(x[::52], net)
        right = spread.grad_mu(y[::52], mu, s), spread.grad_log_var(y[::52], mu, s)
        np.testing.assert_allclose(entry["g_mu"], right[0] * np.exp(s / 2), atol=1e-7)
        np.testing.assert_allclose(entry["g_s"], right[1], atol=1e-7)


def test_the_colleague_is_right_only_at_the_start_and_still_trains():
    (x, y), log = concrete(), colleague()["training_log"]()
    few = x[::52], y[::52]
    for epoch, entry in enumerate(log):
        net = entry["net"]
        error = lab()["relative_errors"](entry["gradient"], *few, net)["w2"]
        assert error > 0.1 if epoch else error < 1e-8
        assert lab()["relative_errors"](lab()["nll_gradient"](*few, net), *few, net)["w2"] < 1e-6
    assert lab()["nll_loss"](x, y, log[-1]["net"]) < lab()["nll_loss"](x, y, log[0]["net"]) - 0.7


def test_rounding_does_not_explain_the_gap_to_the_colleague():
    x, y = concrete()
    right = lab()["nll_gradient"]

    def rounded_otherwise(*args):
        return {name: g / 3 * (1 + 1e-15) * 3 for name, g in right(*args).items()}

    ends = [
        lab()["nll_loss"](x, y, lab()["train"](gradient, x, y, colleague()["start"](), 10)[-1])
        for gradient in (their_gradient, right, rounded_otherwise)
    ]
    assert ends[2] == pytest.approx(ends[1], abs=1e-9)
    assert abs(ends[0] - ends[1]) > 0.002
    shown = re.search(r"theirs (\S+), yours (\S+)", printed("week06")).groups()
    assert [float(loss) for loss in shown] == pytest.approx(ends[:2], abs=1e-4)


def test_the_better_check_passes_only_the_right_program():
    x, y = concrete()
    for first in range(5):
        few = x[first::52], y[first::52]
        loss = functools.partial(lab()["nll_loss"], *few)
        verdicts = [
            gradient_is_right(loss, functools.partial(gradient, *few), colleague()["start"]())
            for gradient in (*lab()["programs"].values(), their_gradient)
        ]
        assert verdicts == [True, False, False, False, False]


@pytest.mark.parametrize("columns", [1, 2])
def test_scikit_learn_reports_half_the_mse_and_adds_a_penalty_unless_told_not_to(columns):
    x, y, net = small_problem(5)
    targets = y if columns == 1 else np.column_stack([y, -y])
    outputs = np.column_stack(forward(x, net)[:columns])
    half = np.mean((targets.reshape(12, -1) - outputs) ** 2) / 2
    unpenalised = scikit_learn_network(x, targets, net, alpha=0).partial_fit(x, targets)
    assert unpenalised.loss_ == pytest.approx(half, rel=1e-12)
    assert scikit_learn_network(x, targets, net).partial_fit(x, targets).loss_ > half + 1e-6


def test_scipy_nudges_to_one_side_and_reports_an_absolute_error():
    assert optimize.approx_fprime([1.0], lambda w: w[0] ** 2, 0.1) == pytest.approx(2.1)
    for unit in (1, 1e-6):
        error = optimize.check_grad(lambda w, u: u * w[0] ** 2, lambda w, u: u * w, [1.0], unit)
        assert error == pytest.approx(unit, rel=1e-4)
