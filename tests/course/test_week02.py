"""Week 2: the references against scipy, the lab's failure and cure, and the numbers in the text."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lessons import figures_of, printed, prose, week
from scipy import optimize, stats
from sklearn.mixture import GaussianMixture
from statsmodels.regression.linear_model import OLS

from losslab import load
from reference.losses import gaussian_nll
from reference.normal import (
    batch_standard_error,
    combine_readings,
    estimate_flow,
    estimate_mu,
    estimate_sigma,
    likelihood,
    most_likely_mean,
    normal_logpdf,
    normal_pdf,
    shared_sigma,
    standard_errors_off,
)

fig = figures_of("week02")

SHOTS, ACCEPTED = fig.FIVE_SHOTS, 299_734.5
MICHELSON = load("michelson")
SPEEDS = MICHELSON["speed_km_s"]
examples = settings(derandomize=True, max_examples=40, deadline=None)
samples = st.lists(st.integers(-500, 500), min_size=2, max_size=30, unique=True).map(
    lambda v: np.array(v) / 10
)


def best_nll(y):
    return gaussian_nll(y, estimate_mu(y), estimate_sigma(y))


@pytest.mark.parametrize(("mu", "sigma"), [(2.0, 4.0), (-3.0, 0.8), (100.0, 250.0)])
def test_densities_match_scipy(mu, sigma):
    joint = stats.multivariate_normal(np.full(5, mu), sigma**2)
    assert normal_pdf(SHOTS, mu, sigma) == pytest.approx(
        stats.norm.pdf(SHOTS, mu, sigma), rel=1e-9, abs=0
    )
    assert likelihood(SHOTS, mu, sigma) == pytest.approx(joint.pdf(SHOTS), rel=1e-9, abs=0)
    assert gaussian_nll(SHOTS, mu, sigma) == pytest.approx(-joint.logpdf(SHOTS))


def test_logs_match_scipy_per_point_and_in_a_far_tail():
    rng = np.random.default_rng(0)
    y, mu, sigma = rng.normal(size=5000), rng.normal(size=5000), rng.uniform(0.1, 3, 5000)
    y[0] = 1e4
    assert normal_logpdf(y, mu, sigma) == pytest.approx(stats.norm.logpdf(y, mu, sigma))
    assert gaussian_nll(y, mu, sigma) == pytest.approx(
        -stats.norm.logpdf(y, mu, sigma).sum(), rel=1e-12
    )


@examples
@given(samples)
def test_estimates_match_scipy(y):
    assert (estimate_mu(y), estimate_sigma(y)) == pytest.approx(stats.norm.fit(y))
    t = stats.ttest_1samp(y, 3.0).statistic
    assert standard_errors_off(y, 3.0) == pytest.approx(
        t * np.sqrt(len(y) / (len(y) - 1)), abs=1e-9
    )


@examples
@given(samples, st.floats(-1, 1), st.floats(0.5, 2))
def test_no_other_bell_has_a_lower_nll(y, shift, stretch):
    assert (
        best_nll(y) <= gaussian_nll(y, estimate_mu(y) + shift, estimate_sigma(y) * stretch) + 1e-9
    )


@examples
@given(samples, st.floats(1e-3, 1e3))
def test_a_change_of_units_adds_n_log_factor(y, factor):
    assert best_nll(factor * y) == pytest.approx(best_nll(y) + len(y) * np.log(factor), abs=1e-8)


@pytest.mark.parametrize(
    ("function", "args"),
    [
        (normal_pdf, (SHOTS, 0.0, 0.0)),
        (likelihood, (SHOTS[:, None], 0.0, 1.0)),
        (normal_logpdf, (SHOTS, SHOTS[:, None], 1.0)),
        (gaussian_nll, (SHOTS, 0.0, np.ones(4))),
        (estimate_mu, ([],)),
        (estimate_sigma, (np.ones((2, 2)),)),
        (most_likely_mean, (SHOTS, SHOTS, -1.0)),
        (standard_errors_off, ([], 0.0)),
        (combine_readings, (SHOTS, np.zeros(5))),
        (estimate_flow, (SHOTS, 0.0)),
        (batch_standard_error, (SHOTS, 2)),
    ],
)
def test_bad_input_is_refused(function, args):
    with pytest.raises(ValueError, match="shape|positive"):
        function(*args)


def test_the_nll_is_tried_on_everything_that_the_lesson_announces():
    rng = np.random.default_rng(1)
    cases = []
    for criterion in week("week02").exercises["gaussian_nll"].criteria:
        cases += criterion.draw(rng)
    dimensions = {(np.ndim(mu), np.ndim(sigma)) for _, mu, sigma in cases}
    assert dimensions == {(0, 0), (0, 1), (1, 0), (1, 1)}
    assert max(len(y) for y, _, _ in cases) >= 2000
    assert max(np.abs((y - mu) / sigma).max() for y, mu, sigma in cases) >= 200


@pytest.mark.parametrize(("mu", "sigma"), [(2, 4), (-6, 2), (10, 10)])
def test_the_figures_short_cut_is_the_likelihood(mu, sigma):
    assert fig._five_shot_likelihood(mu, sigma) == pytest.approx(
        likelihood(SHOTS, mu, sigma), rel=1e-4, abs=0
    )


def test_the_product_fails_in_metres_and_the_nll_does_not():
    metres, candidates = 1000 * SPEEDS, np.arange(299_700_000.0, 300_000_001.0, 10_000.0)
    sigma = estimate_sigma(metres)
    assert {likelihood(metres, mu, sigma) for mu in candidates} == {0.0}
    assert most_likely_mean(metres, candidates, sigma) == 299_850_000
    assert "her choice: 299,700,000 m/s" in printed("week02")


def test_the_miss_is_a_bias_that_the_fit_cannot_see():
    for number in range(1, 6):
        assert standard_errors_off(SPEEDS[MICHELSON["experiment"] == number], ACCEPTED) > 5
    assert np.corrcoef(SPEEDS[1:], SPEEDS[:-1])[0, 1] > 0.5
    assert stats.shapiro(SPEEDS).pvalue > 0.05
    assert best_nll(SPEEDS - 118) == pytest.approx(best_nll(SPEEDS))


def test_numbers_in_the_text():
    player, sigma = stats.norm(2, 5), estimate_sigma(SPEEDS)
    for phrase in [
        f"is {player.cdf(5) - player.cdf(0):.2f} in both",
        f"The peak is {player.pdf(2):.2f} per",
        f"${likelihood(SHOTS, 2, 4) * 1e7:.1f} \\times 10^{{-7}}$",
        f"from {best_nll(SHOTS):.2f} to ${best_nll(SHOTS / 100):.2f}$",
        f"= {estimate_sigma(SHOTS) / np.sqrt(5):.1f}$ cm",
        f"is {sigma:.1f} km/s and the standard error is {sigma / 10:.1f} km/s",
        f"from about ${likelihood(SPEEDS, estimate_mu(SPEEDS), sigma) * 1e252:.0f} \\times",
        f"these readings have one of {np.std([4, 7, 9, 13, 17]):.1f}",
        f"sigma is still {sigma:.1f} and the NLL is still {best_nll(SPEEDS):.1f}",
        f"{estimate_mu(SPEEDS) - ACCEPTED:.0f} km/s too high, "
        f"which is still {(SPEEDS.mean() - ACCEPTED) / batch_standard_error(SPEEDS, 20):.1f} of",
    ]:
        assert phrase in prose("week02")


def test_numeric_keys():
    asked = week("week02").questions.asked
    for sigmas in (2, stats.norm.ppf(0.975)):
        assert asked["post_spread"].mark(10 * sigmas * np.sqrt(0.09)).share == 1
    assert asked["post_combine"].key == round(np.exp(0.3) ** 10, 1)


def minimum_of(nll, low, high):
    return optimize.minimize_scalar(nll, bounds=(low, high), options={"xatol": 1e-10}).x


@pytest.mark.parametrize("seed", range(10))
def test_the_derived_estimates_minimise_scipys_nll(seed):
    rng = np.random.default_rng(seed)
    y, sigma, fraction = rng.normal(10, 3, 7), rng.uniform(0.5, 4, 7), rng.uniform(0.05, 0.6)
    combined = minimum_of(lambda mu: -stats.norm.logpdf(y, mu, sigma).sum(), 0, 30)
    flow = minimum_of(lambda mu: -stats.norm.logpdf(y, mu, fraction * mu).sum(), 1, 30)
    assert combine_readings(y, sigma) == pytest.approx(combined)
    assert estimate_flow(y, fraction) == pytest.approx(flow)


def test_the_shared_sigma_is_that_of_a_joint_fit_and_the_bug_falls_visibly_short():
    errors, players = fig.team()
    fit = optimize.minimize(
        lambda theta: -stats.norm.logpdf(errors, theta[players], np.exp(theta[3])).sum(),
        [0, 0, 0, 1],
    )
    assert shared_sigma(errors, players) == pytest.approx(np.exp(fit.x[3]), rel=1e-4)
    bug = week("week02").exercises["shared_sigma"].bug
    assert 3 < bug(errors, players) < shared_sigma(errors, players) - 0.5


@pytest.mark.parametrize("size", [1, 4, 20])
def test_the_batch_standard_error_is_statsmodels_clustered_one(size):
    clusters = {"groups": np.arange(100) // size, "use_correction": False}
    fit = OLS(SPEEDS, np.ones(100)).fit(cov_type="cluster", cov_kwds=clusters)
    assert batch_standard_error(SPEEDS, size) == pytest.approx(fit.bse[0])


def test_the_diagnosis_numbers():
    errors = {size: batch_standard_error(SPEEDS, size) for size in (4, 5, 10, 20)}
    assert {round(error) for error in errors.values()} <= {11, 12, 13, 14}
    assert {round((SPEEDS.mean() - ACCEPTED) / error) for error in errors.values()} <= {9, 10, 11}
    experiments = SPEEDS.reshape(5, 20)
    assert experiments.mean(axis=1).argmax() == experiments.std(axis=1).argmax() == 0
    assert 17.5 < SPEEDS.std() / np.sqrt(20) < 18
    for phrase in [
        f"and {(SPEEDS.mean() - ACCEPTED) / batch_standard_error(SPEEDS, 25):.1f} for 25",
        f"25 gives {batch_standard_error(SPEEDS, 25):.0f} km/s",
        f"give {errors[4]:.1f}, {errors[10]:.1f} and {errors[20]:.1f}",
        f"correlation of {np.corrcoef(SPEEDS[1:], SPEEDS[:-1])[0, 1]:.2f}",
        f"a spread of {experiments.mean(axis=1).std():.0f} km/s",
    ]:
        assert phrase in prose("week02")


def test_the_readings_differ_from_shuffled_ones_as_the_rubric_says():
    shuffled = np.random.default_rng(0).permuted(np.tile(SPEEDS, (2000, 1)), axis=1)
    spreads = shuffled.reshape(-1, 5, 20).mean(axis=2).std(axis=1)
    steps = np.abs(np.diff(shuffled)).mean(axis=1)
    step = np.abs(np.diff(SPEEDS)).mean()
    assert f"shuffled readings give about {spreads.mean():.0f}" in prose("week02")
    assert f"step of {step:.0f} km/s between neighbours against {steps.mean():.0f}" in prose(
        "week02"
    )
    assert step < steps.min()
    assert np.mean(spreads > SPEEDS.reshape(5, 20).mean(axis=1).std()) < 0.01


def allowance(count):
    """In standard errors whose spread divides by the count, to cover 95 cases in 100."""
    return stats.t.ppf(0.975, count - 1) * np.sqrt(count / (count - 1))


def test_the_allowances_in_standard_errors():
    assert allowance(100) == pytest.approx(2, abs=0.05)
    assert (
        f"{allowance(20):.1f} with batches of 5 readings, {allowance(10):.1f} with batches of 10, "
        f"and {allowance(5):.1f} with batches of 20"
    ) in prose("week02")


def test_air_alone_does_not_give_the_accepted_value_and_the_bias_shows_against_either():
    vacuum, index_of_air = 299_792.458, 1.000277
    in_air = round(vacuum / index_of_air, -1)
    assert f"about {in_air:,.0f} km/s, against {vacuum:,.1f} km/s in a vacuum" in prose("week02")
    assert f"gives {ACCEPTED:,} km/s" in prose("week02")
    assert f"{SPEEDS.mean() - in_air:.0f} km/s above the speed in air" in prose("week02")
    for size in (4, 5, 10, 20, 25):
        reach = allowance(100 // size) * batch_standard_error(SPEEDS, size)
        assert SPEEDS.mean() - max(ACCEPTED, in_air) > reach


def test_a_wide_scatter_raises_the_estimate_of_the_flow():
    assert estimate_flow(np.array([4.0, 7, 9, 13, 17]), 0.3) > 10.5
    assert estimate_flow(np.array([3.0, 13]), 0.3) == pytest.approx(10)  # their average is 8
    assert "the readings 3 and 13 with $c = 0.3$ should give exactly 10" in prose("week02")


def test_the_checkpoint_is_the_flow_meters_nll_apart_from_a_constant():
    y, fraction, flows = np.array([4.0, 7, 9, 13, 17]), 0.3, np.array([[6.0], [10], [25]])
    checkpoint = np.sum(np.log(flows) + (y / flows - 1) ** 2 / (2 * fraction**2), axis=1)
    nll = -stats.norm.logpdf(y, flows, fraction * flows).sum(axis=1)
    assert np.diff(checkpoint) == pytest.approx(np.diff(nll))


def test_the_coins_numbers():
    def chance(p, heads=7, tosses=10):
        return stats.bernoulli.pmf(np.arange(tosses) < heads, p).prod()

    assert f"scores {chance(0.7):.5f} and hers {chance(0.5):.5f}" in prose("week02")
    assert f"{chance(0.7) / chance(0.5):.1f} times as probable" in prose("week02")
    assert 3000 < chance(0.7, 70, 100) / chance(0.5, 70, 100) < 4000
    assert minimum_of(lambda p: -np.log(chance(p)), 0.01, 0.99) == pytest.approx(0.7)
    assert f'"{chance(0.8, 2, 3):.3f}", correct' in prose("week02")


def test_the_libraries_mixture_of_one():
    column = SHOTS[:, None]
    fitted = GaussianMixture(1, reg_covar=0).fit(column)
    assert -len(SHOTS) * fitted.score(column) == pytest.approx(best_nll(SHOTS))
    assert fitted.covariances_.item() == pytest.approx(estimate_sigma(SHOTS) ** 2)
    tiny = GaussianMixture(1).fit(column / 10_000)
    assert tiny.covariances_.item() == pytest.approx(estimate_sigma(SHOTS / 10_000) ** 2 + 1e-6)


def test_the_libraries_standard_error_divides_by_one_less():
    assert stats.sem(SPEEDS) == pytest.approx(batch_standard_error(SPEEDS, 1) * np.sqrt(100 / 99))
