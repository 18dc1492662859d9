"""Week 10's references against independent oracles, and its lesson against the shipped data."""

import numpy as np
import pytest
import statsmodels.api as sm
from lessons import figures_of, printed, prose, week
from pytest import approx
from scipy import integrate, optimize, special, stats
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import LinearRegression, PoissonRegressor
from sklearn.metrics import mean_poisson_deviance
from sklearn.mixture import GaussianMixture
from statsmodels.distributions import zipoisson

from losslab import load
from reference.counts import (
    catch_nll,
    chance_over,
    expected_prices,
    fair_nll,
    geometric_nll,
    mixture_nll,
    poisson_gradient,
    poisson_loss,
)
from reference.losses import gaussian_nll

fig = figures_of("week10")
seeds = pytest.mark.parametrize("seed", range(5))

BRIDGE = np.array([[0.5, 0.5], [15, 25], [1.5, 1.5]])
KICKS, ABSENCES = load("horse_kicks")["deaths"], load("absences")["absent_days"]
LENGTHS, WAITS = load("faithful")["eruption_min"], load("faithful")["waiting_min"]
AMES = load("ames")
PRICE, LOG_AREA = AMES["price_usd"], np.log(AMES["living_area_sqft"])[:, None]


def says(*phrases):
    for phrase in phrases:
        assert phrase in prose("week10")


def prints(*phrases):
    for phrase in phrases:
        assert phrase in printed("week10")


def halves(n, seed):
    return np.split(np.random.default_rng(seed).permutation(n), 2)


def option_values(question):
    return [option.value for option in week("week10").questions.asked[question].options]


@seeds
def test_count_losses_match_scipy_and_statsmodels(seed):
    rng = np.random.default_rng(seed)
    mu, omega = rng.uniform(0.3, 6, 30), rng.uniform(0.1, 0.9)
    y = rng.poisson(mu) * rng.integers(0, 2, 30)
    complete = 30 * poisson_loss(y, np.log(mu)) + special.gammaln(y + 1).sum()
    assert complete == approx(-stats.poisson.logpmf(y, mu).sum())
    assert geometric_nll(y, mu[0]) == approx(-stats.geom.logpmf(y + 1, 1 / (1 + mu[0])).sum())
    assert catch_nll(y, mu, omega) == approx(-zipoisson.logpmf(y, mu, omega).sum())


@seeds
def test_the_gradient_matches_statsmodels(seed):
    rng = np.random.default_rng(seed)
    x, theta = rng.normal(size=(20, 3)), rng.normal(0, 0.4, 4)
    y, exposure = rng.poisson(3, 20), rng.uniform(1, 5, 20)
    score = sm.Poisson(y, sm.add_constant(x), exposure=exposure).score(theta)
    grad_w, grad_b = poisson_gradient(x, y, exposure, theta[1:], theta[0])
    assert [grad_b, *grad_w] == approx(-score / 20)


@seeds
def test_the_log_normal_matches_scipy(seed):
    rng = np.random.default_rng(seed)
    x, y, sigma = rng.normal(size=(25, 2)), rng.lognormal(3, 1, 25), rng.uniform(0.3, 2)
    theirs = -stats.lognorm.logpdf(y, s=sigma, scale=np.exp(2.5)).sum()
    assert gaussian_nll(np.log(y), 2.5, sigma) + np.log(y).sum() == approx(theirs)
    fit = sm.OLS(np.log(y), sm.add_constant(x)).fit()
    means = stats.lognorm.mean(np.sqrt(fit.ssr / 25), scale=np.exp(fit.fittedvalues[:4]))
    assert expected_prices(x, y, x[:4]) == approx(means)


@seeds
def test_mixtures_match_scipy(seed):
    rng = np.random.default_rng(seed)
    mixture = omega, mu, sigma = rng.dirichlet([3] * 3), rng.normal(9, 2, 3), rng.uniform(1, 3, 3)
    bells = [stats.Normal(mu=m, sigma=s) for m, s in zip(mu, sigma, strict=True)]
    theirs, y = stats.Mixture(bells, weights=omega), rng.integers(6, 13, 9).astype(float)
    assert mixture_nll(y, *mixture) == approx(-theirs.logpdf(y).sum())
    assert chance_over(8.3, *mixture) == approx(theirs.ccdf(8.3))
    areas = [integrate.quad(theirs.pdf, record - 0.5, record + 0.5)[0] for record in y]
    assert fair_nll(y, *mixture) == approx(-np.log(areas).sum())


def test_the_lecture_on_counts():
    y = np.arange(40)
    assert stats.binom.pmf(y, 10**7, 9e-7) == approx(fig._poisson_table(9, 39), abs=1e-6)
    mixed = (stats.poisson.pmf(y, 5) + stats.poisson.pmf(y, 13)) / 2
    assert (mixed @ y, mixed @ (y - 9) ** 2) == approx((9, 25))
    says(f"{np.exp(0.35) - 1:.0%} more calls", f"25/9 \\approx {25 / 9:.1f}")
    says(f"About {mixed[18:].sum():.0%} of its", f"against {stats.poisson.sf(17, 9):.1%}")
    assert (1 / stats.poisson.sf(17, 9), 1 / mixed[18:].sum()) == approx((200, 20), rel=0.1)
    says("one hour out of 200", "one out of 20.", f"e^{{-1}} = {stats.poisson.pmf(0, 1):.2f}")
    assert np.polyfit(*fig.rainy_hours(), 1)[1] < -1


def test_the_lecture_on_amounts():
    means = [stats.lognorm.mean(sigma) for sigma in (0.1, 1)]
    says(f"is {means[0] - 1:.1%} above", f"and {means[1] - 1:.0%} above")
    label = fig.draw_back(1.0).axes[0].get_legend().get_texts()[1].get_text()
    assert label == f"mean, {100 * means[1]:.0f} dollars"


def test_the_lecture_on_the_bridge():
    def cost(y):
        return mixture_nll([y], *BRIDGE)

    entropy = integrate.quad(lambda y: cost(y) * np.exp(-cost(y)), 0, 40)[0]
    says(f"{entropy:.2f} nats, against {stats.norm.entropy(20, np.hypot(5, 1.5)):.2f}")
    terms = stats.norm.pdf(19.5, BRIDGE[1], 1.5)
    slopes = optimize.approx_fprime(
        BRIDGE[1], lambda mu: mixture_nll([19.5], BRIDGE[0], mu, BRIDGE[2]), 1e-7
    )
    assert slopes == approx(-terms / terms.sum() * (19.5 - BRIDGE[1]) / 1.5**2, rel=1e-4)


def test_the_bug_is_right_at_twenty_minutes_and_wrong_at_a_hump():
    bug = week("week10").exercises["chance_over"].bug
    assert bug(20, *BRIDGE) == approx(0.5) == chance_over(20, *BRIDGE)
    assert chance_over(25, *BRIDGE) == approx(0.25)
    assert bug(25, *BRIDGE) < 0.18


@pytest.mark.parametrize("function", [mixture_nll, fair_nll, chance_over])
def test_weights_that_do_not_add_up_to_one_are_refused(function):
    first = 2.0 if function is chance_over else np.array([2.0])
    with pytest.raises(ValueError, match="add up to 1"):
        function(first, np.array([0.4, 0.2]), np.array([6.0, 1.0]), np.array([1.0, 6.0]))


def test_the_geometric_has_the_stated_mean_and_variance():
    y = np.arange(300)
    chances = np.exp([-geometric_nll([count], 3) for count in y])
    assert (chances[2], chances @ y, chances @ (y - 3) ** 2) == approx((9 / 64, 3, 3 + 3**2))
    best = optimize.minimize_scalar(lambda mu: geometric_nll(ABSENCES, mu), bounds=(1, 50))
    assert best.x == approx(ABSENCES.mean(), rel=1e-4)


def test_the_numbers_in_the_tutorial():
    def extra(mean, count):
        return stats.poisson.logpmf(count, count) - stats.poisson.logpmf(count, mean)

    says(f"105 costs {extra(100, 105):.2f} nats", f"seeing 6 costs {extra(1, 6):.2f} more")
    none, three = zipoisson.pmf([0, 3], 2, 0.2)
    says(f"have the probability {none:.3f}", f'"three" {three:.3f}')


def test_the_numeric_keys_and_their_misconceptions():
    exponents = [1.44 / 2, 0, 1.44, 0.6, 1.2, -0.72, 1.5**2 / 2]
    assert option_values("post_back") == approx(200 * np.exp(exponents), abs=0.5)
    assert option_values("post_back")[0] == round(stats.lognorm.mean(1.2, scale=200))
    omega, heights = np.array([0.8, 0.2]), np.array([0.05, 0.3])
    others = [heights.sum(), heights.mean(), heights.max(), (omega * heights).max()]
    costs = [-np.log(omega @ heights), -omega @ np.log(heights), *-np.log(others), omega @ heights]
    assert option_values("post_mixture") == approx(costs, abs=0.005)
    assert poisson_gradient(np.zeros((2, 1)), [2, 7], [1, 9], [0], np.log(0.9))[1] == approx(0)


def test_the_bedrooms():
    fit = sm.GLM(AMES["bedrooms"], sm.add_constant(LOG_AREA), sm.families.Poisson()).fit()
    dispersion, total = fit.pearson_chi2 / len(PRICE), AMES["bedrooms"].sum()
    prints(f"has {2 ** fit.params[1]:.2f} times", f"dispersion {dispersion:.2f}")
    prints(f"predicted {total:.0f}, counted {total:.0f}")
    assert dispersion < 0.25


def gap_and_error(train, held_out):
    """How much more the Poisson costs than the geometric."""
    mu = train.mean()
    gaps = stats.geom.logpmf(held_out + 1, 1 / (1 + mu)) - stats.poisson.logpmf(held_out, mu)
    return gaps.mean(), stats.sem(gaps, ddof=0)


def test_the_kicks_are_a_draw_and_the_absences_are_not():
    for y in (KICKS, ABSENCES):
        prints("gap {:+.3f}, standard error {:.3f}".format(*gap_and_error(y[::2], y[1::2])))
    gap, error = gap_and_error(KICKS[::2], KICKS[1::2])
    says(f"leads by {-gap:.3f} nats, with a standard error of {error:.3f}")
    assert poisson_loss(ABSENCES[1::2], np.full(73, np.log(ABSENCES[::2].mean()))) < 0
    says(f"average {KICKS.mean():.1f}, and the absences {ABSENCES.mean():.0f}")
    says(f"have {ABSENCES.var() / ABSENCES.mean():.0f} times the variance")
    says(f"about {special.gammaln(17):.0f} for a count of 16")

    def standard_errors(y, seed):
        train, held_out = halves(len(y), seed)
        return np.divide(*gap_and_error(y[train], y[held_out]))

    assert np.mean([abs(standard_errors(KICKS, seed)) < 2 for seed in range(200)]) > 0.75
    assert min(standard_errors(ABSENCES, seed) for seed in range(200)) > 2


def test_undoing_the_logarithm_falls_short_and_the_correction_mends_it():
    undone, mended = [], []
    for seed in range(50):
        train, held_out = halves(len(PRICE), seed)
        x, total = LOG_AREA[held_out], PRICE[held_out].sum()
        line = np.polyfit(LOG_AREA[train, 0], np.log(PRICE[train]), 1)
        undone.append(np.exp(np.polyval(line, x)).sum() / total)
        mended.append(expected_prices(LOG_AREA[train], PRICE[train], x).sum() / total)
    assert max(undone) < 1 and np.median(undone) == approx(0.96, abs=0.01)
    assert np.median(mended) == approx(1, abs=0.01)
    assert [np.std(undone), np.std(mended)] == approx([0.01, 0.01], abs=0.004)
    prints("predicted 253.5 million dollars, sold for 264.5", "means add up to 263.3 million")
    says(f"{len(PRICE):,} houses", f"{len(PRICE) // 2:,} houses")


def test_two_bells_suit_the_eruptions():
    says(f"expects {2 * stats.norm.cdf(0.25 / LENGTHS.std()) - 1:.0%} of the lengths")
    prints("6% lie within", "K = 1: held-out NLL 1.52", "K = 2: held-out NLL 0.97")
    theirs = GaussianMixture(2, tol=1e-9, random_state=0).fit(LENGTHS[:, None])
    ours = mixture_nll(LENGTHS, *fig.fit_mixture(LENGTHS, 2)) / len(LENGTHS)
    assert ours == approx(-theirs.score(LENGTHS[:, None]))
    one = mixture_nll(LENGTHS, *fig.fit_mixture(LENGTHS, 1)) / len(LENGTHS)
    assert (one, ours) == approx((1.55, 1.02), abs=0.005)


def test_the_model_answer_about_the_spikes():
    train, held_out = WAITS[:136], WAITS[136:]
    fits = {K: fig.fit_mixture(train, K) for K in (1, 2, 4, 8, 24)}
    omega, mu, sigma = fits[24]
    spike = sigma < 0.01
    assert np.array_equal(WAITS, WAITS.round()) and mu[spike] == approx(mu[spike].round())
    assert sigma[spike] == approx(0.001)
    says(f"{spike.sum()} of the 24 bells", f"{omega[spike].sum():.0%} of the weight")
    on_a_spike = held_out[np.isin(held_out, mu[spike].round())]
    says(f"{len(on_a_spike)} of the 136")
    assert max(mixture_nll([wait], *fits[24]) for wait in on_a_spike) < 0
    held = {K: mixture_nll(held_out, *fit) / 136 for K, fit in fits.items()}
    fair = {K: fair_nll(held_out, *fit) / 136 for K, fit in fits.items()}
    assert held[24] < held[2] < held[4] < held[8] and min(fair, key=fair.get) == 2
    says(f"falls to {held[24]:.2f} against {held[2]:.2f}", f"no better ({held[4]:.2f})")
    says(f"becomes {mixture_nll(held_out + 1 / 60, *fits[24]) / 136:.2f}")
    says(f"{fair[24]:.2f} by `fair_nll`", f"{len(set(mu[spike].round()))} distinct minutes")
    assert [fair[K] for K in (1, 2, 4, 8)] == approx([held[K] for K in (1, 2, 4, 8)], abs=0.015)

    def densities(values):
        return np.exp([-mixture_nll([value], *fits[24]) for value in values])

    peaks = densities(mu[spike])
    says(f"are {peaks.min():.0f} to {peaks.max():.0f} high")
    says(f"peaks near {densities(np.linspace(40, 100, 200)).max():.2f}")


@seeds
def test_many_bells_lose_once_the_rounding_is_undone(seed):
    train, held_out = np.split(WAITS + np.random.default_rng(seed).uniform(-0.5, 0.5, 272), 2)
    two, many = (mixture_nll(held_out, *fig.fit_mixture(train, K)) for K in (2, 24))
    assert many > two


def test_spikes_win_by_density_and_lose_by_probability_on_other_splits():
    rises = []
    for seed in range(12):
        train, held_out = (WAITS[rows] for rows in halves(len(WAITS), seed))
        two, many = fig.fit_mixture(train, 2), fig.fit_mixture(train, 24)
        assert mixture_nll(held_out, *many) < mixture_nll(held_out, *two)
        with np.errstate(divide="ignore"):
            assert fair_nll(held_out, *many) > fair_nll(held_out, *two)
        eight = fig.fit_mixture(train, 8)
        rises.append(mixture_nll(held_out, *eight) > mixture_nll(held_out, *two))
    assert np.mean(rises) > 0.7


def test_scikit_learns_poisson_regression():
    rain, calls = fig.rainy_hours()
    x = rain[:, None]
    plain, default = PoissonRegressor(alpha=0, tol=1e-10), PoissonRegressor(tol=1e-10)
    for model, is_minimum in [(plain, True), (default, False)]:
        model.fit(x, calls)
        grad_w, _ = poisson_gradient(x, calls, np.ones(120), model.coef_, model.intercept_)
        assert (abs(grad_w[0]) < 1e-5) == is_minimum
    log_rate = x @ plain.coef_ + plain.intercept_
    assert plain.predict(x) == approx(np.exp(log_rate))
    perfect = poisson_loss(calls, np.log(np.maximum(calls, 1e-300)))
    excess = poisson_loss(calls, log_rate) - perfect
    assert mean_poisson_deviance(calls, np.exp(log_rate)) == approx(2 * excess)


def test_scikit_learn_transforms_back_with_no_correction():
    model = TransformedTargetRegressor(LinearRegression(), func=np.log, inverse_func=np.exp)
    line = np.polyfit(LOG_AREA[:, 0], np.log(PRICE), 1)
    medians = np.exp(np.polyval(line, LOG_AREA[:9, 0]))
    assert model.fit(LOG_AREA, PRICE).predict(LOG_AREA[:9]) == approx(medians)


def test_scikit_learns_mixture_stores_variances_and_scores_upwards():
    fitted = GaussianMixture(2, random_state=0).fit(WAITS[:, None])
    mixture = fitted.weights_, fitted.means_.ravel(), np.sqrt(fitted.covariances_.ravel())
    assert mixture_nll(WAITS, *mixture) == approx(-len(WAITS) * fitted.score(WAITS[:, None]))


def test_scipys_traps():
    assert stats.lognorm.pdf(5, s=1, loc=2) == approx(stats.lognorm.pdf(3, s=1))
    assert stats.geom.support(0.3)[0] == 1
