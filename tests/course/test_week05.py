"""Week 5: the references against independent oracles, and the lesson's claims against the data."""

import functools
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lessons import figures_of, printed, prose, week
from scipy import optimize, stats
from sklearn.linear_model import LinearRegression

from losslab import load
from reference.losses import heteroscedastic_loss
from reference.spread import (
    budget_model,
    coverage,
    coverage_by_group,
    expected_loss,
    fit_heteroscedastic,
    grad_log_var,
    grad_mu,
    prediction_interval,
    two_source_gradient,
)

fig = figures_of("week05")

few = settings(derandomize=True, max_examples=40, deadline=None)
seeds = st.integers(0, 10_000)
INCOME, FOOD = (load("engel")[name] for name in ("income_francs", "food_francs"))
ORDER = np.random.default_rng(2).permutation(235)
TRAIN, TEST = ORDER[:118], ORDER[118:]
SPREAD_INPUTS = {"none": np.zeros(235), "income": INCOME, "log income": np.log(INCOME)}


def points(seed):
    return np.random.default_rng(seed).normal(size=(3, 6))


def mean_nll(y, mu, log_var):
    return -stats.norm.logpdf(y, mu, np.exp(log_var / 2)).mean()


@few
@given(seeds)
def test_loss_is_the_mean_nll_less_its_constant(seed):
    assert heteroscedastic_loss(*points(seed)) == pytest.approx(
        mean_nll(*points(seed)) - np.log(2 * np.pi) / 2
    )


@few
@given(seeds)
def test_gradients_match_finite_differences(seed):
    y, mu, s = points(seed)
    slopes = optimize.approx_fprime(np.append(mu, s), lambda p: mean_nll(y, p[:6], p[6:]))
    assert np.append(grad_mu(y, mu, s), grad_log_var(y, mu, s)) == pytest.approx(slopes, abs=1e-5)


@few
@given(seeds, st.floats(0.1, 0.999))
def test_intervals_match_scipy(seed, level):
    _, mu, s = points(seed)
    ours = prediction_interval(mu, s, stats.norm.ppf((1 + level) / 2))
    assert np.allclose(ours, stats.norm.interval(level, mu, np.sqrt(np.exp(s))))


def test_coverage_counts_both_ends_as_inside():
    assert coverage([0, 1, 2, 3, 4], [1] * 5, [3] * 5) == 0.6


@pytest.mark.parametrize("bad", [np.zeros((3, 1)), np.zeros(2)])
@pytest.mark.parametrize(
    "call",
    [
        lambda a, b: grad_mu(a, b, a),
        lambda a, b: grad_log_var(a, a, b),
        lambda a, b: coverage(a, a, b),
        lambda a, b: prediction_interval(a, b, 1.96),
        lambda a, b: fit_heteroscedastic(a, a, b, 0.1, 1),
    ],
)
def test_mismatched_shapes_are_refused(call, bad):
    with pytest.raises(ValueError, match="shape"):
        call(np.zeros(3), bad)


def standardised(model):
    """The mean's input, the spread's input and the target, on the training rows' scale."""
    columns = INCOME, SPREAD_INPUTS[model], FOOD
    return [(column - column[TRAIN].mean()) / (column[TRAIN].std() or 1) for column in columns]


@functools.cache
def parameters(model):
    return fit_heteroscedastic(*(a[TRAIN] for a in standardised(model)), 0.02, 2000)


def outputs(model):
    """The mean and the log-variance for every household, in francs."""
    x, u, _ = standardised(model)
    w, b, v, c = parameters(model)
    mu = FOOD[TRAIN].mean() + FOOD[TRAIN].std() * (w * x + b)
    return mu, v * u + c + np.log(FOOD[TRAIN].var())


@pytest.mark.parametrize("model", SPREAD_INPUTS)
def test_the_labs_descent_reaches_the_maximum_likelihood(model):
    x, u, y = (a[TRAIN] for a in standardised(model))
    best = optimize.minimize(lambda p: mean_nll(y, p[0] * x + p[1], p[2] * u + p[3]), np.zeros(4))
    assert parameters(model) == pytest.approx(best.x, abs=1e-3)


@pytest.mark.parametrize(
    ("model", "by_third", "nll", "rmse"),
    [("none", (100, 100, 85), 6.30, 126), ("log income", (97, 97, 95), 5.78, 148)],
)
def test_one_variance_fails_the_rich_and_log_income_cures_it(model, by_third, nll, rmse):
    mu, s = outputs(model)
    low, high = prediction_interval(mu, s, 1.96)
    thirds = np.array_split(TEST[np.argsort(INCOME[TEST])], 3)
    assert tuple(round(100 * coverage(FOOD[i], low[i], high[i])) for i in thirds) == by_third
    assert mean_nll(FOOD[TEST], mu[TEST], s[TEST]) == pytest.approx(nll, abs=0.005)
    assert np.mean((FOOD - mu)[TEST] ** 2) ** 0.5 == pytest.approx(rmse, abs=0.5)


def test_the_richest_household_behaves_as_the_lab_says():
    richest = INCOME.argmax()
    low, high = prediction_interval(*outputs("income"), 1.96)
    assert richest in TEST and low[richest] < 0 and high[richest] > 3 * INCOME[richest]
    low, _ = prediction_interval(*outputs("log income"), 1.96)
    assert 0 < low[richest] - FOOD[richest] < 100
    others = TEST[richest != TEST]
    errors = {model: np.linalg.norm((FOOD - outputs(model)[0])[others]) for model in SPREAD_INPUTS}
    assert errors["log income"] < errors["none"]


def on_many_splits():
    """Each model's held-out residuals and log-variances, poorest first.

    There is a row for each of 200 splits.
    """
    orders = np.array([np.random.default_rng(seed).permutation(235) for seed in range(200)])
    train = orders[:, :118]
    test = np.array([rows[np.argsort(INCOME[rows])] for rows in orders[:, 118:]])
    mean = functools.partial(np.mean, axis=1, keepdims=True)
    x, y, results = INCOME[train] - mean(INCOME[train]), FOOD[train], {}
    for model, spread in SPREAD_INPUTS.items():
        centre, scale = mean(spread[train]), spread[train].std(axis=1, keepdims=True) + 1e-12
        u, v, c = (spread[train] - centre) / scale, 0, np.log(y.var(axis=1, keepdims=True))
        # Weighted least squares and scoring in turn reach the lab's optimum in far fewer steps.
        for _ in range(100):
            k = np.exp(-v * u - c)
            x_bar, y_bar = mean(k * x) / mean(k), mean(k * y) / mean(k)
            w = mean(k * (x - x_bar) * y) / mean(k * (x - x_bar) ** 2)
            excess = k * (y - y_bar - w * (x - x_bar)) ** 2 - 1
            v, c = v + 0.3 * mean(excess * u), c + 0.3 * mean(excess)
        mu = y_bar + w * (INCOME[test] - mean(INCOME[train]) - x_bar)
        results[model] = FOOD[test] - mu, v * (spread[test] - centre) / scale + c
    return results, (test == INCOME.argmax()).any(axis=1)


def test_what_the_lab_says_about_other_splits():
    results, held_out = on_many_splits()
    nll, error, thirds = {}, {}, {}
    for model, (r, s) in results.items():
        nll[model] = -stats.norm.logpdf(r, 0, np.exp(s / 2)).mean(axis=1)
        error[model] = np.linalg.norm(r, axis=1)
        thirds[model] = (abs(r) <= 1.96 * np.exp(s / 2)).reshape(200, 3, 39).mean(axis=2).T
    worse = error["log income"] > error["none"]
    assert np.all(np.maximum(nll["income"], nll["log income"]) < nll["none"])
    assert np.mean(thirds["none"][0] > thirds["none"][2]) > 0.95
    assert 0.4 < np.mean(nll["log income"] < nll["income"]) < 0.6
    assert worse[held_out].mean() > 0.8 and worse[~held_out].mean() < 0.4
    assert thirds["log income"][0].min() < 0.8


def test_the_model_answer_reads_its_table_of_splits_rightly():
    pattern = r"(\d+) splits: your NLL is the lower on (\d+), and your RMSE on (\d+)"
    held_out, trained_on = re.findall(pattern, printed("week05"))
    assert held_out[0] == held_out[1] and trained_on[0] == trained_on[1]
    assert f"on {held_out[2]} of the {held_out[0]} splits" in prose("week05")
    assert f"on {trained_on[2]} of the other {trained_on[0]}." in prose("week05")


def test_the_mend_is_the_most_likely_line_with_sigma_in_proportion_to_income():
    x, y = INCOME[TRAIN], FOOD[TRAIN]
    best = optimize.minimize(
        lambda p: mean_nll(y, p[0] * x + 100 * p[1], p[2] + 2 * np.log(x)), [0.5, 1, -5]
    )
    assert mean_nll(y, *budget_model(x, y, x)) == pytest.approx(best.fun, abs=1e-6)


def test_the_mend_wins_on_nll_and_its_rmse_goes_with_the_richest_household():
    held_out, lower_rmse = np.zeros((2, 200), dtype=bool)
    for seed in range(200):
        train, test = np.split(np.random.default_rng(seed).permutation(235), [118])
        mu, s = budget_model(INCOME[train], FOOD[train], INCOME[test])
        r = FOOD - np.polyval(np.polyfit(INCOME[train], FOOD[train], 1), INCOME)
        assert mean_nll(FOOD[test], mu, s) < mean_nll(r[test], 0, np.log(r[train].var()))
        held_out[seed] = INCOME.argmax() in test
        lower_rmse[seed] = np.linalg.norm(FOOD[test] - mu) < np.linalg.norm(r[test])
    assert lower_rmse[held_out].mean() < 0.3 and lower_rmse[~held_out].mean() > 0.5


def two_lines(incomes):
    return [np.polyval(np.polyfit(INCOME, output, 1), incomes) for output in outputs("income")]


def test_the_quoted_sigmas_are_right():
    incomes = np.array([1000.0, 2000, 4000])
    _, s = two_lines(incomes)
    assert "{:,.0f}, {:,.0f} and {:,.0f}".format(*np.exp(s / 2)) in prose("week05")
    assert f"is above {INCOME[TRAIN].max():,.0f}" in prose("week05")


def test_the_band_follows_the_model_between_households(monkeypatch):
    """No household has an income near 4,000, where a chord would reach 7,440 to each side."""
    shown = []
    monkeypatch.setitem(fig.budgets.__wrapped__.__globals__, "show", lambda f, _: shown.append(f))
    fig.budgets("", INCOME[TEST], FOOD[TEST], lambda x: prediction_interval(*two_lines(x), 1.96))
    x, y = shown[0].axes[0].collections[0].get_paths()[0].vertices.T
    upper = np.flatnonzero(y > two_lines(x)[0])
    upper = upper[np.argsort(x[upper])]
    reach = np.interp(4000, x[upper], y[upper]) - two_lines(4000)[0]
    assert reach == pytest.approx(4307, abs=5)


@pytest.mark.parametrize("seed", range(3))
def test_the_expected_loss_matches_an_integral(seed):
    true_mu, mu, s = points(seed)
    true_sigma = np.linspace(0.5, 3, 6)
    z, weights = np.polynomial.hermite_e.hermegauss(10)
    nll = np.average([mean_nll(true_mu + each * true_sigma, mu, s) for each in z], weights=weights)
    assert expected_loss(mu, s, true_mu, true_sigma) == pytest.approx(nll - np.log(2 * np.pi) / 2)


def two_source_nll(s, km, r):
    return -stats.norm.logpdf(r, 0, np.hypot(np.exp(s[0] / 2), km**0.5 * np.exp(s[1] / 2))).mean()


@few
@given(seeds)
def test_the_two_source_gradient_matches_finite_differences(seed):
    r, log_km, s = points(seed)
    slopes = optimize.approx_fprime(s[:2], two_source_nll, 1e-7, np.exp(log_km), r)
    assert two_source_gradient(np.exp(log_km), r, *s[:2]) == pytest.approx(slopes, abs=1e-4)


def test_the_checkpoint_for_the_door_and_the_road():
    slopes = optimize.approx_fprime(np.zeros(2), two_source_nll, 1e-7, 3.0, 4.0)
    assert "${:.3f}$ for the door and ${:.3f}$".format(*slopes) in prose("week05")


def test_descent_separates_the_door_from_the_road():
    errors = []
    for seed in range(20):
        s, trips = np.zeros(2), fig.door_and_road(seed)
        for _ in range(300):
            s = s - 2 * np.array(two_source_gradient(*trips, *s))
        errors.append(abs(np.exp(s / 2) / [2, 1] - 1))
    door, road = np.mean(errors, axis=0)
    assert np.max(errors) < 0.15 and door > road


def test_the_true_model_passes_by_prediction_and_fails_by_outcome():
    bug = week("week05").exercises["coverage_by_group"].bug
    gaps = []
    for seed in range(30):
        km, minutes = fig.deliveries(30_000, seed)
        mu, s = 10 + 2 * km, 0.2 * km
        ours = coverage_by_group(minutes, mu, s, 10)
        inside = abs(stats.norm.cdf(minutes, mu, np.exp(s / 2)) - 0.5) < stats.norm.cdf(1.96) - 0.5
        theirs = stats.binned_statistic(stats.rankdata(km), inside, bins=10).statistic
        assert ours == pytest.approx(theirs)
        assert bug(minutes, mu, s, 10)[-1] < 0.93
        gaps.append(abs(ours - 0.95).max())
    assert np.median(gaps) < 0.01 and max(gaps) < 0.015


def test_scipy_takes_a_standard_deviation():
    y, mu, s = points(0)
    ours = heteroscedastic_loss(y, mu, s) + np.log(2 * np.pi) / 2
    assert -stats.norm.logpdf(y, mu, np.exp(s / 2)).mean() == pytest.approx(ours)
    assert -stats.norm.logpdf(y, mu, np.exp(s)).mean() != pytest.approx(ours)


def test_three_libraries_want_three_forms_of_the_weights():
    x, y, s = points(1)
    sigma = np.exp(s / 2)
    ours = optimize.minimize(lambda p: heteroscedastic_loss(y, p[0] * x + p[1], s), [0, 0]).x
    fit = LinearRegression().fit(x[:, None], y, sample_weight=1 / sigma**2)
    curve, _ = optimize.curve_fit(lambda x, w, b: w * x + b, x, y, sigma=sigma)
    for line in ([*fit.coef_, fit.intercept_], np.polyfit(x, y, 1, w=1 / sigma), curve):
        assert line == pytest.approx(ours, abs=1e-4)
    assert np.polyfit(x, y, 1, w=1 / sigma**2) != pytest.approx(ours, abs=1e-2)


def test_sigma_settles_with_the_log_term_and_runs_away_without_it():
    y, mu = FOOD[TRAIN], outputs("none")[0][TRAIN]
    assert fig.sigma_path(grad_log_var, y, mu, 100)[-1] == pytest.approx(np.std(y - mu))
    path = fig.sigma_path(lambda *args: grad_log_var(*args) - 0.5 / len(y), y, mu)
    assert np.all(np.diff(path) > 0) and np.abs(y - mu).max() < path[750] / 3
    assert path[[750, 3000]] == pytest.approx([2000, 4000], rel=0.1)
    assert "about 2,000 francs after 750 steps" in prose("week05")


def test_the_couriers_numbers():
    km = np.linspace(1, 20, 2000)
    assert np.mean(np.exp(0.2 * km)) ** 0.5 == pytest.approx(fig.SHARED_SIGMA, abs=0.005)
    assert np.mean(2 * stats.norm.sf(fig.MARGIN, scale=np.exp(km / 10))) == pytest.approx(
        0.05, abs=0.005
    )
    assert 0.22 < 2 * stats.norm.sf(fig.MARGIN, scale=np.exp(1.9)) < 0.25
    assert f"a margin of {fig.MARGIN} minutes" in prose("week05")


def test_numeric_keys():
    asked, residuals = week("week05").questions.asked, np.array([1.0, -5, 5, -7])
    best = optimize.minimize_scalar(lambda s: mean_nll(residuals, 0, s))
    assert asked["post_variance"].key == pytest.approx(best.x, abs=0.005)
    assert asked["post_coverage"].key == pytest.approx((0.9 * 5000 - 0.99 * 4000) / 10)
