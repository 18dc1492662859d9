"""Week 4: the references against independent oracles, and the lesson's numbers against the data."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lessons import figures_of, printed, prose, week
from scipy import linalg
from scipy.optimize import approx_fprime, minimize_scalar
from sklearn.linear_model import LinearRegression, SGDRegressor
from sklearn.metrics import mean_squared_error
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

from losslab import load
from reference.linear import (
    best_rate,
    best_split,
    descent_plan,
    gradient_descent,
    least_squares,
    mse_gradient,
    original_units,
    predict,
    rate_limits,
    steps_needed,
)

fig = figures_of("week04")

examples = settings(derandomize=True, max_examples=40, deadline=None)
seeds = given(st.integers(0, 10**6))
AMES = load("ames")
AREA, PRICE = AMES["living_area_sqft"][::75, None] / 1000, AMES["price_usd"][::75] / 1000
NAMES = [
    "living_area_sqft",
    "basement_sqft",
    "garage_sqft",
    "lot_area_sqft",
    "year_built",
    "bedrooms",
]
TRAIN = np.random.default_rng(4).permutation(2930)[:2344]
X, Y = np.column_stack([AMES[name] for name in NAMES])[TRAIN], AMES["price_usd"][TRAIN]


def problem(seed):
    rng = np.random.default_rng(seed)
    d = rng.integers(1, 5)
    return rng.normal(1, 2, (30, d)), rng.normal(3, 2, 30), rng.normal(size=d), rng.normal()


def loss(x, y, w, b):
    return np.mean((y - predict(x, w, b)) ** 2)


def lab_loss(x, rate, steps):
    with np.errstate(over="ignore"):
        return loss(x, Y, *gradient_descent(x, Y, np.zeros(6), 0.0, rate, steps))


@examples
@seeds
def test_least_squares_and_predict_match_scikit_learn(seed):
    x, y, _, _ = problem(seed)
    assert predict(x, *least_squares(x, y)) == pytest.approx(
        LinearRegression().fit(x, y).predict(x)
    )


@examples
@seeds
def test_gradient_matches_finite_differences(seed):
    x, y, w, b = problem(seed)
    numerical = approx_fprime(np.append(w, b), lambda p: loss(x, y, p[:-1], p[-1]))
    assert np.append(*mse_gradient(x, y, w, b)) == pytest.approx(numerical, abs=1e-4)


@examples
@seeds
def test_split_matches_a_stump(seed):
    x, y, _, _ = problem(seed)
    x = x[:, :1].round()
    stump = DecisionTreeRegressor(max_depth=1).fit(x, y)
    fall = len(y) * (y.var() - mean_squared_error(y, stump.predict(x)))
    assert best_split(x[:, 0], y) == pytest.approx((stump.tree_.threshold[0], fall))


@examples
@seeds
def test_original_units_keep_every_prediction(seed):
    x, _, w, b = problem(seed)
    scaler = StandardScaler().fit(x)
    raw = original_units(w, b, scaler.mean_, scaler.scale_)
    assert predict(x, *raw) == pytest.approx(predict(scaler.transform(x), w, b))


@examples
@seeds
def test_a_step_at_the_rate_limit_lands_at_the_same_height(seed):
    x, y, w, b = problem(seed)
    steps = np.diag(rate_limits(x) * mse_gradient(x, y, w, b)[0])
    assert [loss(x, y, w - step, b) for step in steps] == pytest.approx([loss(x, y, w, b)] * len(w))


def test_descent_reaches_least_squares_and_leaves_its_start_alone():
    x, y, w, b = problem(1)
    start = w.copy()
    assert np.append(*gradient_descent(x, y, w, b, 0.05, 2000)) == pytest.approx(
        np.append(*least_squares(x, y))
    )
    assert np.array_equal(w, start)


@pytest.mark.parametrize(
    "bad",
    [
        lambda x, y, w, b: predict(x, w[:, None], b),
        lambda x, y, w, b: mse_gradient(x, y[:, None], w, b),
        lambda x, y, w, b: gradient_descent(x, y, w, b, -0.1, 1),
        lambda x, y, w, b: least_squares(x, y[:, None]),
        lambda x, y, w, b: best_split(x[1:, 0], y),
        lambda x, y, w, b: original_units(w, b, w, 0 * w),
    ],
)
def test_bad_input_is_refused(bad):
    with pytest.raises(ValueError, match="shape|positive"):
        bad(*problem(0))


def test_raw_features_overflow_or_crawl():
    assert np.isfinite(lab_loss(X, 0.1, 19)) and np.isinf(lab_loss(X, 0.1, 20))
    assert NAMES[np.argmin(rate_limits(X))] == "lot_area_sqft"
    limits = rate_limits(X)
    assert [f"{limit:.0e}" for limit in (limits.min(), limits[-1])] == ["6e-09", "1e-01"]
    assert round(np.log10(limits.max() / limits.min())) == 7
    assert round(lab_loss(X, 5e-9, 200) ** 0.5, -3) == 53_000


def test_standardised_features_converge_below_a_rate_of_about_0_4():
    z, lowest = StandardScaler().fit_transform(X), loss(X, Y, *least_squares(X, Y))
    assert descent_plan(X)[0] == pytest.approx(z)
    assert rate_limits(z) == pytest.approx(np.ones(6))
    assert lab_loss(z, 0.39, 200) < 1.001 * lowest < lab_loss(z, 0.41, 200)


@pytest.mark.parametrize(
    ("output", "text"),
    [
        ("least squares: w = 162.9", "about 163 dollars"),
        ("b = -52.0", "minus 52,000 dollars"),
        ("step 20: MSE inf", "overflows at step 20"),
        ("converted: w = 162.9, b = -52.0", "The second line is the least-squares fit"),
        ("RMSE 53,012", "about 53,000 dollars"),
        ("RMSE 39,299", "39,300"),
        ("by descent: 179,", "about 179,000 dollars"),
        ("by least squares: 179,", "about 179,000 dollars"),
        ("held-out RMSE: 43,283", "about 43,000 dollars"),
        ("82,936", "against 83,000"),
    ],
)
def test_prose_quotes_what_is_printed(output, text):
    assert output in printed("week04") and text in prose("week04")


def test_worked_examples():
    x, y = np.array([[1.0], [2.0]]), np.array([100.0, 250.0])
    w, b = gradient_descent(x, y, np.zeros(1), 0.0, 0.1, 1)
    assert f"$w = {w[0]:.0f}$ and $b = {b:.0f}$" in prose("week04")
    assert f"the MSE is {loss(x, y, w, b):,.0f}" in prose("week04")
    assert best_split([1, 2, 4], [1, 3, 8]) == pytest.approx((3, 24))
    assert best_split([1, 2, 3, 4], [2, 4, 10, 12]) == pytest.approx((2.5, 64))
    assert np.sum(best_split(AREA[:, 0], PRICE)[0] < AREA) == 2


def test_the_print_shops_best_rate():
    x, y = np.array([[1.0, 0], [0, 2]]), np.array([4.0, 1])
    gradient = approx_fprime(np.zeros(2), lambda w: loss(x, y, w, 0.0))
    best = minimize_scalar(lambda rate: loss(x, y, -rate * gradient, 0.0))
    assert week("week04").questions.asked["post_step"].key == pytest.approx(best.x, rel=1e-5)


def test_the_valley_figure_draws_the_path_of_real_descent():
    drawn = fig.draw_valley(30).axes[0].lines[0].get_xydata()[-1]
    assert drawn == pytest.approx(
        np.append(*gradient_descent(AREA, PRICE, np.zeros(1), 0.0, 0.25, 30))
    )


def test_scaling_without_centring_leaves_a_long_valley():
    table = X / np.sqrt(np.mean(X**2, axis=0))
    assert NAMES[np.argmax(table.mean(axis=0))] == "year_built"
    with np.errstate(all="ignore"):
        reached = [lab_loss(table, rate, 200) for rate in np.geomspace(0.01, 1, 20)]
    assert np.nanmin(reached) > 1.05 * loss(X, Y, *least_squares(X, Y))


def test_no_rate_serves_the_raw_features():
    lowest = loss(X, Y, *least_squares(X, Y))
    with np.errstate(all="ignore"):
        reached = [lab_loss(X, rate, 200) for rate in np.geomspace(5e-9, 0.1, 60)]
    assert np.nanmin(reached) > 1.5 * lowest


@pytest.mark.parametrize("seed", range(20))
def test_the_labs_story_does_not_rest_on_its_split(seed):
    train, test = np.split(np.random.default_rng(seed).permutation(2930), [2344])
    features, prices = np.column_stack([AMES[name] for name in NAMES]), AMES["price_usd"]
    x, y = features[train], prices[train]
    w, b = least_squares(x, y)
    table, rate = descent_plan(x)
    planned = loss(table, y, *gradient_descent(table, y, np.zeros(6), 0.0, rate, 200))
    assert planned < 1.001 * loss(x, y, w, b)
    assert NAMES[np.argmin(rate_limits(x))] == "lot_area_sqft" and w[-1] < 0
    assert loss(features[test], prices[test], w, b) < 0.45 * np.var(prices[test])


@examples
@seeds
def test_moving_together_never_allows_a_larger_rate(seed):
    x = problem(seed)[0]
    design = np.insert(x, 0, 1, axis=1)
    assert 1 / np.linalg.eigvalsh(design.T @ design / len(x)).max() <= rate_limits(x).min()


def test_the_rule_for_plans_agrees_with_real_descent():
    criterion = week("week04").exercises["descent_plan"].criteria[-1]
    *_, case = criterion.draw(np.random.default_rng(0))
    (x,), y = case.args, case.truth
    table, lowest = descent_plan(x)[0], loss(x, y, *least_squares(x, y))
    verdicts = []
    for rate in (0.001, 0.015, 0.025, 0.078, 0.083):
        reached = loss(table, y, *gradient_descent(table, y, np.zeros(20), 0.0, rate, 200))
        verdicts.append(criterion.rule((table, rate), case.args, y))
        assert (verdicts[-1] is None) == (reached < 1.001 * lowest)
    names = [verdict and verdict[0] for verdict in verdicts]
    assert names == ["rate_too_timid", "rate_too_timid", None, None, "diverges"]


def test_the_worked_gradient_of_a_curve():
    numerical = approx_fprime([200.0, 1.0], lambda w: (150 - w[0] / (1 + w[1])) ** 2)
    assert numerical == pytest.approx([-50, 5000], rel=1e-4)
    assert "derivatives are $-50$ and $5{,}000$" in prose("week04")


@examples
@seeds
def test_the_best_rate_agrees_with_a_search(seed):
    x, y, w, b = problem(seed)
    found = minimize_scalar(
        lambda rate: loss(x, y, *gradient_descent(x, y, w, b, rate, 1)),
        bounds=(1e-9, 5),
        options={"xatol": 1e-9},
    )
    assert best_rate(x, y, w, b) == pytest.approx(found.x, rel=1e-5)


def test_the_checkpoint_of_the_best_rate():
    x, y = np.array([[1.0], [2.0]]), np.array([100.0, 250.0])
    assert predict(x, *gradient_descent(x, y, np.zeros(1), 0.0, 1, 1)).tolist() == [950, 1550]
    assert f"by giving {best_rate(x, y, np.zeros(1), 0.0):.3f}." in prose("week04")


def test_the_best_rates_fall_on_either_side_of_the_valleys_limit():
    design = np.insert(AREA, 0, 1, axis=1)
    limit = 1 / np.linalg.eigvalsh(design.T @ design / len(AREA)).max()
    assert f"it is {limit:.2f} here," in prose("week04")
    rates = [float(rate) for rate in re.findall(r"step \d: rate (\S+),", printed("week04"))]
    assert [rate > limit for rate in rates] == [False, True, False, True]


@pytest.mark.parametrize("copies", [2, 3])
def test_copies_of_a_feature_divide_the_limit(copies):
    x, y, w = np.tile([[1.0], [2.0]], copies), np.array([100.0, 250.0]), np.zeros(copies)
    stepped = w - 0.4 / copies * mse_gradient(x, y, w, 0.0)[0]
    assert loss(x, y, stepped, 0.0) == pytest.approx(loss(x, y, w, 0.0))


def test_the_normal_equations_for_three_rows():
    b, w = linalg.solve([[3, 6], [6, 14]], [12, 29])
    assert np.polyfit([1, 2, 3], [2, 3, 7], 1) == pytest.approx([w, b])
    assert f"$w = {w:.1f}$ and $b = {b:.0f}$" in prose("week04")


def test_no_fixed_rate_passes_as_a_plan_and_a_wide_range_of_rules_does():
    criteria = week("week04").exercises["descent_plan"].criteria
    cases = [case for each in criteria for case in each.draw(np.random.default_rng(0))]

    def passes(rate_for):
        plans = [(descent_plan(*case.args)[0], rate_for(case.args[0].shape[1])) for case in cases]
        pairs = zip(plans, cases, strict=True)
        return not any(criteria[0].rule(plan, case.args, case.truth) for plan, case in pairs)

    assert not any(passes(lambda d, rate=rate: rate) for rate in np.arange(0.005, 0.3, 0.005))
    assert all(passes(lambda d, top=top: top / d) for top in (0.4, 0.5, 0.75, 0.9, 1))


@pytest.mark.parametrize("rate", [0.01, 0.06, 0.105])
def test_steps_needed_agrees_with_real_descent(rate):
    x = np.array([[3.0, 2], [3, -2], [-3, 2], [-3, -2]])  # curvatures of 18 and 8, and 2 for b

    def left(steps):
        return abs(np.append(*gradient_descent(x, np.zeros(4), np.ones(2), 1.0, rate, steps))).max()

    steps = steps_needed([18, 8, 2], rate, 0.01)
    assert left(steps) <= 0.01 < left(steps - 1)
    forecast = week("week04").exercises["steps_needed"].bug(np.array([18, 8, 2]), rate, 0.01)
    assert (forecast == steps) == (rate < 0.1)


def test_what_the_lesson_says_of_scikit_learn():
    x, y, w, _ = problem(3)
    model = LinearRegression().fit(x, y)
    fitted = least_squares(x, y)
    assert np.append(model.coef_, model.intercept_) == pytest.approx(np.append(*fitted))
    assert model.score(x, y) == pytest.approx(1 - loss(x, y, *fitted) / y.var())

    plain = {"penalty": None, "learning_rate": "constant"}
    settings = {"eta0": 0.02, "shuffle": False, "max_iter": 1, "tol": None}
    walked = np.zeros_like(w), 0.0
    for row in range(len(x)):
        walked = gradient_descent(x[[row]], y[[row]], *walked, 0.01, 1)
    assert SGDRegressor(**plain, **settings).fit(x, y).coef_ == pytest.approx(walked[0])
    assert (SGDRegressor().penalty, SGDRegressor().learning_rate) == ("l2", "invscaling")


def test_what_the_lesson_says_of_scipy():
    x, y, _, _ = problem(3)
    w, b = least_squares(x, y)
    assert linalg.lstsq(np.insert(x, 0, 1, axis=1), y)[0] == pytest.approx([b, *w])
    through_origin = LinearRegression(fit_intercept=False).fit(x, y).coef_
    assert linalg.lstsq(x, y)[0] == pytest.approx(through_origin)
