"""Week 6: the network against oracles, and the lab's own code against the published result."""

import functools
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lessons import printed, prose, week
from scipy import integrate, optimize, stats
from sklearn.neural_network import MLPRegressor

from losslab import load
from reference import evidence, losses, network, spread
from reference.network import (
    backward,
    beta_nll_gradients,
    calibration_curve,
    ensemble_moments,
    forward,
    restore_units,
)

repeatable = settings(derandomize=True, max_examples=40, deadline=None)
seeds = st.integers(0, 2**32 - 1)


@functools.cache
def lab():
    """The lesson's definitions on top of the references, with every cell under `ready` skipped."""
    names = {"np": np, "load": load, "ready": lambda *functions: False}
    for module in (evidence, losses, spread, network):
        names |= {
            name: getattr(f, "__wrapped__", f) for name, f in vars(module).items() if callable(f)
        }
    for cell in re.findall(
        r"```python\n(.*?)```", (week("week06").folder / "lesson.md").read_text(), re.DOTALL
    ):
        if "def " in cell:
            exec(cell, names)
    return names


def small_problem(seed):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(12, 3)), rng.normal(size=12), lab()["new_network"](3, rng, units=6)


def test_forward_agrees_with_scikit_learn():
    x, y, net = small_problem(0)
    oracle = MLPRegressor(hidden_layer_sizes=(6,), random_state=0).partial_fit(
        x, np.column_stack([y, y])
    )
    oracle.coefs_, oracle.intercepts_ = [net["w1"], net["w2"]], [net["b1"], net["b2"]]
    np.testing.assert_allclose(np.column_stack(forward(x, net)[:2]), oracle.predict(x))


@pytest.mark.parametrize("beta", [0.0, 0.5, 1.0])
def test_gradients_agree_with_finite_differences(beta):
    x, y, net = small_problem(1)
    mu, log_var, hidden = forward(x, net)
    grads = backward(x, net, hidden, *beta_nll_gradients(y, mu, log_var, beta))

    def loss(flat, name):
        mean, s, _ = forward(x, net | {name: flat.reshape(net[name].shape)})
        return np.mean(-np.exp(beta * log_var) * stats.norm.logpdf(y, mean, np.exp(s / 2)))

    for name in net:
        measured = optimize.approx_fprime(net[name].ravel(), loss, 1e-7, name)
        np.testing.assert_allclose(grads[name].ravel(), measured, atol=1e-5)


@repeatable
@given(seeds)
def test_beta_runs_from_last_weeks_gradients_to_half_the_mse(seed):
    y, mu, s = np.random.default_rng(seed).normal(size=(3, 7))
    plain = spread.grad_mu(y, mu, s), spread.grad_log_var(y, mu, s)
    np.testing.assert_allclose(beta_nll_gradients(y, mu, s, 0), plain, atol=1e-12)
    np.testing.assert_allclose(beta_nll_gradients(y, mu, s, 1)[0], (mu - y) / 7)


@pytest.mark.parametrize("ratio", [0.5, 1, 2])
def test_calibration_curve_agrees_with_the_half_normal(ratio):
    sigma, z = np.linspace(1, 9, 2000), np.array([1.96, 0.5, 1.0])
    y = 3 + sigma * stats.norm.ppf((np.arange(2000) + 0.5) / 2000)
    got = calibration_curve(y, np.full(2000, 3), ratio * sigma, z)
    np.testing.assert_allclose(got, stats.halfnorm.cdf(ratio * z), atol=1e-3)


@repeatable
@given(seeds, st.floats(-100, 100), st.floats(0.01, 100))
def test_restoring_units_keeps_every_probability(seed, centre, scale):
    y, mu, s = np.random.default_rng(seed).normal(size=(3, 5))
    mean, log_var = restore_units(mu, s, centre, scale)
    restored = stats.norm.cdf(centre + scale * y, mean, np.exp(log_var / 2))
    np.testing.assert_allclose(restored, stats.norm.cdf(y, mu, np.exp(s / 2)), atol=1e-9)


def test_ensemble_moments_agree_with_the_integrated_mixture():
    mus, log_vars = np.random.default_rng(2).normal(size=(2, 4, 3))
    y = np.linspace(-40, 40, 4001)[:, None]
    density = stats.norm.pdf(y[:, None], mus, np.exp(log_vars / 2)).mean(axis=1)
    mu, aleatoric, epistemic = ensemble_moments(mus, log_vars)
    np.testing.assert_allclose(mu, integrate.trapezoid(y * density, y, axis=0))
    np.testing.assert_allclose(
        aleatoric + epistemic, integrate.trapezoid((y - mu) ** 2 * density, y, axis=0)
    )


@pytest.mark.parametrize(
    ("function", "args"),
    [
        (beta_nll_gradients, (np.ones(3), np.ones((3, 1)), np.ones(3), 0.5)),
        (backward, (np.ones((3, 1)), {}, np.ones((3, 2)), np.ones(3), np.ones(2))),
        (calibration_curve, (np.ones(3), np.ones(3), np.zeros(3), np.ones(2))),
        (restore_units, (np.ones(3), np.ones(3), 0.0, -1.0)),
    ],
)
def test_bad_inputs_are_refused(function, args):
    with pytest.raises(ValueError, match="shape|positive"):
        function(*args)


def test_the_lab_meets_the_published_result_on_concrete():
    """Lakshminarayanan, Pritzel and Blundell (2017), Table 1."""
    scores, _ = lab()["benchmark"]()
    assert scores.shape == (20, 2)
    for mine, (theirs, error) in zip(scores.T, [(6.03, 0.58), (3.06, 0.18)], strict=True):
        assert abs(mine.mean() - theirs) <= error
        assert (
            f"published {theirs} ± {error}   yours {mine.mean():.2f} ± {mine.std():.2f}"
            in printed("week06")
        )


def test_a_free_variance_fails_on_the_crash_and_both_mends_work():
    (free, ensemble), (penalised, _), (constant, _) = (
        lab()["crash_scores"](penalty, lab()["splits"][:1]) for penalty in (0.001, 0.3, 10_000)
    )
    assert free[0] > 5.1
    assert constant[0] == pytest.approx(4.58, abs=0.005)
    assert penalised[0] < constant[0]
    assert ensemble[0] < free[0] - 0.4


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        (
            "is {} against {}. It is honest",
            r"beta = 0: average sigma (\S+),.*\nbeta = 1: average sigma (\S+),",
        ),
        (
            "seen, {2} against {0}, and loses on the others, {3} against {1}",
            r".*NLL (\S+), held-out NLL (\S+)\n" * 2,
        ),
        ("median of {} is", r"0.001 +one network (\S+)"),
        ("worst run scores {} and", r"0.001 +one network \S+ \((\S+)\)"),
        ("constant variance's {},", r"10000 +one network (\S+)"),
        ("median to {} and the worst to {}.", r"0.3 +one network (\S+) \((\S+)\)"),
        ("reaches {} and {},", r"0.001 .* ensemble (\S+) \((\S+)\)"),
        ("RMSE of {} MPa and an NLL of {},", r"RMSE .* yours (\S+).*\nNLL .* yours (\S+)"),
        (
            "from {} to {} MPa, and is lower on {} of",
            r"RMSE +beta 0: (\S+) +beta 0.5: (\S+) +lower on (\d+)",
        ),
    ],
)
def test_the_prose_quotes_what_the_notebook_prints(said, shown):
    assert said.format(*re.search(shown, printed("week06")).groups()) in prose("week06")


def one_unit(w1, b1, w2, b2):
    return {"w1": np.array([[w1]]), "b1": np.array([b1]), "w2": np.array([w2]), "b2": np.array(b2)}


def test_the_lectures_worked_gradient():
    x, net = np.array([[2.0]]), one_unit(1, -1, [1, 0.5], [0, -0.5])
    mu, log_var, hidden = forward(x, net)
    grads = backward(x, net, hidden, *beta_nll_gradients([3], mu, log_var, 0))
    assert f"({grads['b1'].item()}) = {grads['w1'].item()}$" in prose("week06")


def test_the_numeric_keys():
    asked = week("week06").questions.asked
    grads = backward(
        np.array([[3.0]]), one_unit(1, -1, [4, 2], [0, 0]), np.array([[2.0]]), [0.5], [-0.25]
    )
    assert asked["post_chain"].key == grads["w1"].item()
    _, aleatoric, epistemic = ensemble_moments([[20], [44]], 2 * np.log([[1], [7]]))
    assert asked["post_uncertainty"].key == pytest.approx(
        ((aleatoric + epistemic) ** 0.5 - aleatoric**0.5).item()
    )
