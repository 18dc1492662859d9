"""Week 3: the references against independent oracles, and the lesson against what it computes."""

import itertools
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lessons import figures_of, printed, prose, week
from scipy import optimize, stats
from sklearn import metrics
from sklearn.linear_model import LinearRegression

from losslab import load
from reference.losses import mse, rmse
from reference.squared_error import (
    best_blend,
    largest_miss_share,
    lingering_fit,
    most_likely_model,
    nll_from_mse,
    residuals,
    rmse_per_target,
    scaled_mse,
    shift_rmse,
    variance_estimate,
)

fig = figures_of("week03")

repeatable = settings(derandomize=True, max_examples=40, deadline=None)
seeds = st.integers(0, 10**6)


def pair(seed, shape=25):
    rng = np.random.default_rng(seed)
    return rng.normal(5, 3, shape), rng.normal(4, 2, shape)


@pytest.fixture(scope="module")
def penguins():
    """What the lesson's own cell makes: the species, the targets and the models."""
    lesson = (week("week03").folder / "lesson.md").read_text()
    cell = re.search(r"```python\n(penguins = load.*?)```", lesson, re.DOTALL)[1]
    made = {"np": np, "load": load}
    exec(cell, made)
    return made["species"], made["y"], made["models"]


def winner(y, models, scale):
    return rmse_per_target(y, min(models, key=lambda y_hat: scaled_mse(y, y_hat, np.array(scale))))


def test_a_residual_is_truth_minus_prediction():
    assert residuals([23, 18], [20, 20]).tolist() == [3, -2]


def test_errors_agree_with_scikit_learn():
    y, y_hat = pair(0)
    assert mse(y, y_hat) == pytest.approx(metrics.mean_squared_error(y, y_hat))
    assert rmse(y, y_hat) == pytest.approx(metrics.root_mean_squared_error(y, y_hat))
    total = len(y) * metrics.mean_squared_error(y, y_hat)
    assert largest_miss_share(y, y_hat) == pytest.approx(metrics.max_error(y, y_hat) ** 2 / total)


def test_errors_of_several_targets_agree_with_scikit_learn():
    (y, y_hat), scale = pair(1, (12, 3)), np.array([0.5, 2, 30])
    each = metrics.root_mean_squared_error(y, y_hat, multioutput="raw_values")
    assert rmse_per_target(y, y_hat) == pytest.approx(each)
    assert scaled_mse(y, y_hat, scale) == pytest.approx(np.mean(each**2 / scale**2))


@repeatable
@given(seeds, st.floats(0.01, 100))
def test_the_mse_is_all_that_the_likelihood_needs(seed, sigma):
    y, y_hat = pair(seed)
    assert nll_from_mse(mse(y, y_hat), len(y), sigma) == pytest.approx(
        -stats.norm.logpdf(y, y_hat, sigma).sum()
    )


def test_the_variance_estimate_maximises_the_likelihood():
    y, y_hat = pair(2)
    best = optimize.minimize_scalar(
        lambda sigma: -stats.norm.logpdf(y, y_hat, sigma).sum(), bounds=(0.1, 20)
    )
    assert variance_estimate(y, y_hat) == pytest.approx(best.x**2, rel=1e-4)


@repeatable
@given(seeds, st.floats(1e-3, 1e3))
def test_a_change_of_units(seed, factor):
    y, y_hat = pair(seed)
    assert rmse(factor * y, factor * y_hat) == pytest.approx(factor * rmse(y, y_hat))
    assert largest_miss_share(factor * y, factor * y_hat) == pytest.approx(
        largest_miss_share(y, y_hat)
    )
    (y, y_hat), scale, units = pair(seed, (9, 2)), np.array([2.0, 5.0]), np.array([1, factor])
    assert scaled_mse(y * units, y_hat * units, scale * units) == pytest.approx(
        scaled_mse(y, y_hat, scale)
    )


@pytest.mark.parametrize("function", [residuals, mse, rmse, variance_estimate, largest_miss_share])
@pytest.mark.parametrize("shapes", [((3,), (3, 1)), ((3,), (4,)), ((0,), (0,))])
def test_bad_shapes_are_refused(function, shapes):
    with pytest.raises(ValueError, match="shape"):
        function(*map(np.ones, shapes))


def test_bad_tables_and_scales_are_refused():
    with pytest.raises(ValueError, match="shape"):
        rmse_per_target(np.ones((4, 2)), np.ones((1, 2)))
    with pytest.raises(ValueError, match="positive"):
        scaled_mse(np.ones((4, 2)), np.ones((4, 2)), np.array([1.0, 0.0]))
    with pytest.raises(ValueError, match="positive"):
        nll_from_mse(1.0, 5, 0.0)


def test_the_figures_precomputed_bowl_is_the_deliveries_mse():
    distance, minutes = fig.deliveries()
    assert fig._bowl(fig.PACES) == pytest.approx(
        [mse(minutes, pace * distance) for pace in fig.PACES]
    )
    assert f"The lowest NLL, {-stats.norm.logpdf(minutes, 4 * distance, 3).sum():.2f}," in prose(
        "week03"
    )


def test_two_of_newcombs_readings_double_sigma_and_hardly_move_the_centre():
    times = load("newcomb")["time_above_24800_ns"]
    centre, sigma = stats.norm.fit(times)
    kept_centre, kept_sigma = stats.norm.fit(np.sort(times)[2:])
    share = largest_miss_share(times, np.full(len(times), centre))
    assert sigma > 2 * kept_sigma
    assert abs(centre - kept_centre) < 2
    assert (
        f"from {centre:.2f} to {kept_centre:.2f} ns, and sigma from {sigma:.1f} to {kept_sigma:.1f}"
        in prose("week03")
    )
    assert f"makes {share:.0%} of the squared error" in prose("week03")
    assert f"sigma {sigma:.1f} ns, largest miss {share:.0%}" in printed("week03")


def test_units_choose_the_penguin_model_and_scaling_finds_a_compromise(penguins):
    _, y, models = penguins
    grams, kilograms, scaled = (
        winner(y, models, scale) for scale in ([1, 1], [1, 1000], y.std(axis=0))
    )
    assert kilograms[0] < scaled[0] < grams[0]
    assert grams[1] < scaled[1] < kilograms[1]
    for bill, mass in (grams, kilograms, scaled):
        assert f"bill RMSE {bill:.2f} mm, mass RMSE {mass:.0f} g" in printed("week03")
        assert f"{bill:.2f} mm" in prose("week03")
    assert f"only {scaled[0]:.2f} mm and {scaled[1]:.0f} g" in prose("week03")
    assert f"makes {grams[1] ** 2 / (grams @ grams):.2%} of the loss" in prose("week03")


def test_no_scores_at_all_beat_the_candidates(penguins):
    species, y, models = penguins
    x = 1.0 * (species[:, None] == np.unique(species))
    for scale in (np.array([1, 1]), np.array([1, 1000]), y.std(axis=0)):
        centred = (y - y.mean(axis=0)) / scale
        first = np.linalg.svd(x @ np.linalg.lstsq(x, centred, rcond=None)[0], compute_uv=False)[0]
        lowest = (np.sum(centred**2) - first**2) / y.size
        losses = [scaled_mse(y, y_hat, scale) for y_hat in models]
        assert min(losses) == pytest.approx(lowest, rel=1e-3)
        assert f"score {np.argmin(losses) / 100:.2f}," in printed("week03")


def test_the_guide_is_too_cautious_and_not_because_of_outliers(penguins):
    _, y, models = penguins
    scale = y.std(axis=0)
    guide = min(models, key=lambda y_hat: scaled_mse(y, y_hat, scale))
    assert np.all(np.mean(abs(y - guide) < scale, axis=0) > 0.84)
    assert max(map(largest_miss_share, y.T, guide.T)) < 0.04
    assert np.all(metrics.r2_score(y, guide, multioutput="raw_values") > 0.5)
    assert f"({scale[0]:.2f} mm, {scale[1]:.0f} g)" in prose("week03")
    assert f"guide_sigma = np.array([{scale[0]:.2f}, {scale[1]:.0f}])" in prose("week03")
    times = load("newcomb")["time_above_24800_ns"]
    assert np.mean(abs(stats.zscore(times)) < 1) > 0.84


def test_the_most_likely_penguin_model_mends_the_give_or_take(penguins):
    species, y, models = penguins
    best, sigma = most_likely_model(y, models)
    r = y - models[best]
    bill, mass = np.mean(abs(r) < sigma, axis=0)
    assert most_likely_model(y * [1, 0.001], models * [1, 0.001])[0] == best
    assert f"My give or take holds for {bill:.0%} and {mass:.0%}" in prose("week03")
    bill, mass = np.mean(abs(r[species == "Chinstrap"]) < sigma, axis=0)
    assert f"only {bill:.0%} and {mass:.0%} of Chinstraps" in prose("week03")
    assert f"{-r[species == 'Chinstrap', 1].mean():.0f} g too high" in prose("week03")


@pytest.mark.parametrize("seed", range(5))
def test_the_most_likely_model_agrees_with_scipys_fits(seed):
    rng = np.random.default_rng(seed)
    y = rng.normal(size=(15, 3))
    models = y + rng.normal(0.2, rng.uniform(0.1, 3, (6, 1, 3)), (6, 15, 3))
    sigmas = np.array([[stats.norm.fit(r, floc=0)[1] for r in (y - m).T] for m in models])
    best = np.argmax(stats.norm.logpdf(y, models, sigmas[:, None]).sum(axis=(1, 2)))
    assert np.append(*most_likely_model(y, models)) == pytest.approx([best, *sigmas[best]])


@repeatable
@given(seeds, st.floats(-1, 2))
def test_the_best_blend_agrees_with_a_bounded_search(seed, weight):
    a, b = pair(seed)
    y = weight * a + (1 - weight) * b + pair(seed + 1)[0] - 5
    found = optimize.minimize_scalar(lambda w: mse(y, w * a + (1 - w) * b), bounds=(0, 1))
    assert best_blend(y, a, b) == pytest.approx(found.x, abs=1e-4)


def test_the_tutorials_blend_beats_both_apps():
    *apps, blend = map(float, re.findall(r"[AB]: RMSE (\S+) min", printed("week03")))
    assert len(apps) == 2 and blend < min(apps)


@pytest.mark.parametrize("carry", [0, 0.3, 0.8, 1])
def test_the_lingering_fit_maximises_the_joint_density(carry):
    y, lags = pair(3, 8)[0], np.subtract.outer(np.arange(8), np.arange(8))
    echoes = np.tril(float(carry) ** abs(lags))

    def nll(guess):
        covariance = np.exp(2 * guess[1]) * echoes @ echoes.T
        return -stats.multivariate_normal.logpdf(y, np.full(8, guess[0]), covariance)

    mu, log_sigma = optimize.minimize(nll, [5, 1]).x
    assert lingering_fit(y, carry) == pytest.approx((mu, np.exp(log_sigma)), abs=1e-4)


def test_a_lingering_jam_counts_for_less():
    plain, lingering, lasting = map(float, re.findall(r"usual time (\S+) min", printed("week03")))
    assert lingering < plain - 1
    assert lasting == 20


def test_the_checkpoint_of_the_lingering_jam():
    found = optimize.minimize_scalar(lambda mu: (20 - mu) ** 2 + (16 - 0.5 * mu) ** 2)
    mu, sigma = lingering_fit([20, 26], 0.5)
    assert (mu, sigma) == pytest.approx((found.x, np.sqrt(found.fun / 2)))
    assert rf"$\hat\mu = {mu:.1f}$ and $\hat\sigma = {sigma:.2f}$" in prose("week03")


@pytest.mark.parametrize("trips", [1, 2, 4])
def test_the_rmse_of_a_shift_agrees_with_listing_every_shift(trips):
    y, y_hat = pair(4, 5)
    totals = np.sum(list(itertools.product(y - y_hat, repeat=trips)), axis=1)
    assert shift_rmse(y, y_hat, trips) == pytest.approx(np.sqrt(np.mean(totals**2)))
    bug = week("week03").exercises["shift_rmse"].bug(y, y_hat, trips)
    assert (bug == pytest.approx(shift_rmse(y, y_hat, trips))) == (trips == 1)


def test_two_stopwatches_find_half_the_variance():
    readings = np.random.default_rng(0).normal(20, 3, (2, 100_000))
    fitted = variance_estimate(readings.ravel(), np.tile(readings.mean(axis=0), 2))
    assert fitted == pytest.approx(np.mean(np.diff(readings, axis=0) ** 2) / 4)
    assert fitted == pytest.approx(9 / 2, rel=0.02)


def test_a_sigma_for_each_delivery_leaves_the_logs_of_the_misses():
    distance, minutes = fig.deliveries()
    r = minutes - 4.05 * distance
    fitted = [stats.norm.fit([miss], floc=0)[1] for miss in r]
    assert -stats.norm.logpdf(r, 0, fitted).sum() == pytest.approx(
        np.sum(np.log(2 * np.pi) / 2 + np.log(abs(r)) + 0.5)
    )


def test_what_the_lesson_says_of_scikit_learn():
    y, y_hat = pair(5)
    assert metrics.mean_squared_error(y, y_hat[:, None]) == pytest.approx(mse(y, y_hat))
    model = LinearRegression().fit(y_hat[:, None], y)
    score = metrics.get_scorer("neg_mean_squared_error")(model, y_hat[:, None], y)
    assert score == pytest.approx(-mse(y, model.predict(y_hat[:, None])))
    y, y_hat = np.multiply(pair(5, (9, 2)), [1, 100])
    pooled = metrics.mean_squared_error(y, y_hat)
    assert pooled == pytest.approx(mse(y.ravel(), y_hat.ravel()))
    averaged = metrics.root_mean_squared_error(y, y_hat)
    assert averaged == pytest.approx(rmse_per_target(y, y_hat).mean())
    assert averaged < 0.9 * pooled**0.5


def test_what_the_lesson_says_of_scipy():
    y, y_hat = pair(6)
    assert stats.norm.fit(y - y_hat, floc=0) == pytest.approx((0, rmse(y, y_hat)))
    assert stats.norm.fit(y - y_hat + 50)[1] == pytest.approx(stats.norm.fit(y - y_hat)[1])


def test_the_worked_examples():
    misses, zeros = np.array([1, 2, 10]), np.zeros(3)
    assert rf"\sqrt{{{mse(misses, zeros):g}}} \approx {rmse(misses, zeros):.2f}" in prose("week03")
    assert f"one parcel makes {largest_miss_share(misses, zeros):.0%}" in prose("week03")
    assert f"about {1 / stats.halfnorm.mean():.2f} times the MAE" in prose("week03")
    trap = 2 * np.var([10, 20, 30])
    assert f"A perfect model scores {trap:.1f}" in prose("week03")
    assert f"all nine pairs:  {trap:.1f}" in printed("week03")


def test_the_numeric_keys():
    asked = week("week03").questions.asked
    assert asked["post_big_miss"].key == pytest.approx(rmse([1, -1, 3, -3, 15], np.zeros(5)))
    claims = np.repeat([0, 1000, 4000], [7, 2, 1])
    best = optimize.minimize_scalar(lambda c: mse(claims, np.full(10, c)))
    assert asked["post_learns"].key == pytest.approx(best.x)


@pytest.mark.parametrize("sigma", [2, 0.5])
def test_the_most_likely_mass_of_a_bolt(sigma):
    best = optimize.minimize_scalar(
        lambda mass: -stats.norm.logpdf([14, 30], [mass, 3 * mass], sigma).sum()
    )
    options = week("week03").questions.asked["post_sigma"].options
    assert [option.text for option in options if option.correct] == [f"{best.x:.1f} g both times."]
