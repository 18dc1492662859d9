"""Week 8's references against independent oracles, and its lesson against the shipped data."""

from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
import statsmodels.api as sm
from lessons import figures_of, printed, prose, week
from scipy import integrate, optimize, special, stats
from sklearn.linear_model import HuberRegressor, QuantileRegressor
from sklearn.metrics import mean_absolute_error, mean_pinball_loss

from losslab import load
from reference.evidence import mae
from reference.robust import (
    baking_plan,
    huber_loss,
    laplace_nll,
    pinball_loss,
    quantile_line,
    resistant_line,
    reweighted_line,
    student_t_nll,
    two_scales,
)

fig = figures_of("week08")
seeds = pytest.mark.parametrize("seed", range(5))
INCOME, FOOD = load("engel").values()
TEMPERATURE, LIGHT = load("stars").values()
YEAR, CALLS = load("calls").values()
GIANTS = TEMPERATURE < 3.6


def said(*phrases):
    return all(phrase in prose("week08") for phrase in phrases)


def key(question):
    return week("week08").questions.asked[question].key


def exact_line(x, y, tau=0.5):
    fit = QuantileRegressor(quantile=tau, alpha=0).fit(x[:, None], y)
    return fit.coef_[0], fit.intercept_


def lowest(function, start):
    options = {"xatol": 1e-8, "fatol": 1e-12}
    return optimize.minimize(function, start, method="Nelder-Mead", options=options).x


def huber_line(x, y, delta):
    return lowest(lambda p: special.huber(delta, y - p[0] * x - p[1]).sum(), np.polyfit(x, y, 1))


def student_line(x, y, scale, start):
    return lowest(lambda p: -stats.t.logpdf(y, 4, p[0] * x + p[1], scale).sum(), start)


# The references


@seeds
def test_the_losses_match_scipy_and_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    y, mu = rng.standard_cauchy((2, 12))
    b, nu = 10 ** rng.uniform(0, 3, 2)
    tau, delta = rng.uniform(0.05, 0.95, 2)
    assert laplace_nll(y, mu, b) == pytest.approx(-stats.laplace.logpdf(y, mu, b).sum())
    assert student_t_nll(y, mu, b, nu) == pytest.approx(-stats.t.logpdf(y, nu, mu, b).sum())
    assert mae(y, mu) == pytest.approx(mean_absolute_error(y, mu))
    assert huber_loss(y, mu, delta) == pytest.approx(special.huber(delta, y - mu).mean())
    assert pinball_loss(y, mu, tau) == pytest.approx(mean_pinball_loss(y, mu, alpha=tau))
    assert pinball_loss(y, mu, 1 - tau) == pytest.approx(mean_pinball_loss(mu, y, alpha=tau))


def test_extreme_inputs_stay_exact():
    assert laplace_nll([1e6], 0, 0.5) == 2e6
    assert student_t_nll([3], 1, 2, 1e7) == pytest.approx(-stats.norm.logpdf(3, 1, 2))


@pytest.mark.parametrize(
    ("function", "rest"),
    [(laplace_nll, (0, 1)), (student_t_nll, (0, 1, 4)), (pinball_loss, (np.ones(3), 0.2))],
)
def test_a_column_is_refused(function, rest):
    with pytest.raises(ValueError, match="shape"):
        function(np.ones((3, 1)), *rest)


@seeds
def test_the_baking_plan_makes_the_most_profit(seed):
    rng = np.random.default_rng(seed)
    demand = rng.poisson(40, 23)
    refund, cost, price = np.sort(rng.uniform(0, 4, 3))
    baked = np.arange(100)[:, None]
    sold = np.minimum(baked, demand)
    profit = (price * sold + refund * (baked - sold) - cost * baked).sum(axis=1)
    tau, loaves = baking_plan(demand, price, cost, refund)
    assert loaves == profit.argmax()
    losses = [mean_pinball_loss(demand, np.full(23, c), alpha=tau) for c in range(100)]
    assert np.corrcoef(profit, losses)[0, 1] == pytest.approx(-1)


@seeds
def test_the_two_scales_maximise_the_asymmetric_laplace_likelihood(seed):
    r = np.random.default_rng(seed).gumbel(0, 3, 30)

    def nll(log_scales):
        early, late = np.exp(log_scales)
        return -stats.laplace_asymmetric.logpdf(r, (early / late) ** 0.5, 0, (early * late) ** 0.5)

    best = np.exp(lowest(lambda log_scales: nll(log_scales).sum(), [1, 1]))
    assert two_scales(r + 20, np.full(30, 20)) == pytest.approx(best, rel=1e-5)
    assert two_scales([-3, 1, 2], np.zeros(3)) == pytest.approx((2, 2))


def test_descent_finds_the_quantile_line_and_the_bug_does_not():
    x, y = stats.zscore(INCOME), stats.zscore(FOOD)
    bug = week("week08").exercises["quantile_line"].bug
    heights = []
    for tau in (0.1, 0.5, 0.9):
        w, b = quantile_line(x, y, tau, 0.02, 4000)
        assert (w, b) == pytest.approx(exact_line(x, y, tau), abs=0.01)
        assert abs(np.sum(y < w * x + b) - tau * len(y)) <= 2
        w, b = bug(x, y, tau, 0.02, 4000)
        heights.append(b)
        assert tau == 0.5 or abs(np.mean(y < w * x + b) - tau) > 0.05
    assert heights == sorted(heights)


def test_reweighting_matches_statsmodels_step_by_step():
    design = sm.add_constant(YEAR - 1950)
    fit = sm.OLS(CALLS, design).fit()
    for steps in range(4):
        ours = reweighted_line(YEAR - 1950, CALLS, lambda r: 1 / (9 + r**2), steps)
        assert ours == pytest.approx(fit.params[::-1])
        fit = sm.WLS(CALLS, design, weights=1 / (9 + fit.resid**2)).fit()


def test_the_resistant_line_keeps_its_promise_wherever_the_strays_lie():
    rng = np.random.default_rng(0)
    ends, kept = np.array([-1, 1]), []
    for _ in range(100):
        x = rng.uniform(-1, 1, 60)
        y = 2 * x + rng.normal(0, 0.25, 60)
        x[:6], y[:6] = rng.normal(rng.normal(0, 10 ** rng.uniform(0, 2), (2, 1)), 0.1, (2, 6))
        w, b = resistant_line(x, y)
        kept.append(np.abs(w * ends + b - 2 * ends).max() <= 0.75)
    assert all(kept)


# The lecture


def test_the_figures_curves_are_the_losses_that_they_claim_to_be():
    normal, laplace, huber, student = fig.draw_tails(4).axes[0].lines
    for line, noise in [(normal, stats.norm), (laplace, stats.laplace), (student, stats.t(4))]:
        z, cost = line.get_data()
        assert cost == pytest.approx(noise.logpdf(0) - noise.logpdf(z), abs=0.04)
    assert huber.get_ydata() == pytest.approx(special.huber(1.5, z), abs=0.04)


@pytest.mark.parametrize("fifth", [480, 504, 510, 550])
def test_the_parcels_centres_minimise_their_losses(fifth):
    y = np.append(fig.STEADY_G, fifth)
    wanted = [
        y.mean(),
        np.median(y),
        lowest(lambda mu: special.huber(3, y - mu).sum(), [500])[0],
        lowest(lambda mu: -stats.t.logpdf(y, 4, mu, 2).sum(), [500])[0],
    ]
    found = [centres[0] for centres in fig.parcel_centres(np.array([fifth])).values()]
    assert found == pytest.approx(wanted, abs=0.002)


def test_a_near_reading_disturbs_the_student_t_more_than_a_wild_one():
    near, wild = fig.parcel_centres(np.array([506, 550]))["Student-t"] - 500
    assert near > 5 * wild > 0


def test_the_checkpoint_of_the_two_scales():
    def nll(scales):
        return 4 * np.log(scales.sum()) + 4 / scales[0] + 16 / scales[1]

    assert lowest(nll, [4.5, 4.5]) == pytest.approx([3, 6])
    assert two_scales([-4, 2, 6, 8], np.zeros(4)) == pytest.approx((3, 6))
    assert said("−4, 2, 6 and 8 should give scales of 3 and 6")


def test_two_fixed_scales_learn_the_quantile_that_the_lesson_names():
    y, (early, late) = np.random.default_rng(0).gumbel(0, 3, 101), (1.0, 3.0)
    costs = [np.sum(np.where(y < c, (c - y) / early, (y - c) / late)) for c in y]
    assert y[np.argmin(costs)] == np.quantile(y, early / (early + late), method="inverted_cdf")
    assert said(r"\tau = \gamma_\text{early} / (\gamma_\text{early} + \gamma_\text{late})")


def test_worked_numbers():
    near, far = stats.t.logpdf(0, 4) - stats.t.logpdf([10, 100], 4)
    gap = 0.5 - stats.norm.logpdf(0) - 1.2
    assert said(f"{near:.1f} under the Student-t", f"100 and {far:.1f}", f"by {gap:.2f} nats")
    assert said(f"by {1.2 - 0.5 - stats.norm.logpdf(0):.2f} nats")
    assert stats.laplace.std() == pytest.approx(np.sqrt(2)) and stats.t.std(4) > 1.4
    assert integrate.quad(lambda r: np.exp(-r / 3), 0, np.inf)[0] == pytest.approx(3)
    samples = np.random.default_rng(0).normal(size=(20000, 201))
    extra = np.median(samples, axis=1).var() / samples.mean(axis=1).var() - 1
    assert extra == pytest.approx(0.57, abs=0.04) and said("about 57% more")


def test_a_bounded_pull_resists_a_wild_y_and_collapses_at_a_wild_x():
    x, y = fig.TRIP_KM, fig.TRIP_MINUTES
    slips = [np.append(np.ones(10), factor) for factor in np.arange(1, 8.01, 0.25)]
    assert all(abs(fig.laplace_line(x, slip * y)[0] - 4) < 0.3 for slip in slips)
    slopes = np.array([fig.laplace_line(slip * x, y)[0] for slip in slips])
    assert slopes[:8].min() > 3 and -np.diff(slopes).min() > 1.5 and slopes[-1] < 0.5
    wild = np.append(x[:-1], 6 * x[-1])
    assert fig.laplace_line(wild, y) == pytest.approx(exact_line(wild, y))
    assert huber_line(wild, y, 3)[0] < 0.5
    assert student_line(wild, y, 2, np.polyfit(wild, y, 1))[0] < 0.5
    assert student_line(wild, y, 2, [4, 1])[0] == pytest.approx(4, abs=0.2)


def test_the_lenders_best_valuation_is_the_fifth_of_the_prices():
    prices = fig.similar_houses()

    def lender(c):
        return np.where(c > prices, 4 * (c - prices), prices - c).mean()

    best = min(prices, key=lender)
    axis = fig.draw_lender(prices, 0.2).axes[1]
    assert f"{1000 * best:,.0f} dollars" in axis.get_title()
    valuations, extra = axis.lines[0].get_data()
    assert extra == pytest.approx([(lender(c) - lender(best)) / 5 for c in valuations], abs=0.3)
    one_house = [mean_pinball_loss([best], [c], alpha=0.2) for c in valuations]
    assert axis.lines[1].get_ydata() == pytest.approx(one_house, abs=0.6)


def test_engels_lines():
    for tau, line in fig.ENGEL_LINES.items():
        assert line == pytest.approx(exact_line(INCOME, FOOD, tau), rel=2e-4)
    high, middle, low = (np.poly1d(line) for line in fig.ENGEL_LINES.values())
    assert said(f"{middle[0]} + {middle[1]}", f"these {len(FOOD)} households")
    assert (high - low).roots[0] == pytest.approx(150, abs=1) and INCOME.min() > 350
    assert np.all(middle(INCOME) - low(INCOME) > high(INCOME) - middle(INCOME), where=INCOME > 500)
    assert np.sum(np.polyval(exact_line(INCOME, FOOD, 0.99), INCOME) + 1e-6 < FOOD) <= 2
    assert list(INCOME[INCOME > 3000].round()) == [4958]


def test_scikit_learns_traps():
    x, y = stats.zscore(INCOME)[:, None], FOOD
    assert QuantileRegressor(quantile=0.9).fit(x, y).coef_[0] == 0
    assert QuantileRegressor(quantile=0.9, alpha=0).fit(x, y).coef_[0] > 300
    fit = HuberRegressor(alpha=0, tol=1e-9).fit(x, y)
    same = huber_line(x[:, 0], y, fit.epsilon * fit.scale_)
    assert (fit.coef_[0], fit.intercept_) == pytest.approx(same, rel=1e-4)


# The tutorial and the lab


def test_the_normal_loses_on_both_halves_of_newcomb():
    halves = load("newcomb")["time_above_24800_ns"].reshape(2, 33)
    assert list(halves.min(axis=1)) == [-44, -2]
    for train, held in (halves, halves[::-1]):
        normal, laplace = (
            -noise.logpdf(held, *noise.fit(train)) for noise in (stats.norm, stats.laplace)
        )
        student = -stats.t.logpdf(held, *stats.t.fit(train, f0=4))
        assert normal.mean() > max(laplace.mean(), student.mean()) + 0.3
        assert stats.ttest_rel(laplace, student).pvalue > 0.05
        assert f"Normal {normal.mean():.2f}, Laplace {laplace.mean():.2f}" in printed("week08")


def test_how_far_chance_moves_the_held_out_coverage():
    shares = []
    for seed in range(100):
        train, held = np.array_split(np.random.default_rng(seed).permutation(len(FOOD)), 2)
        low, high = (
            np.polyval(exact_line(INCOME[train], FOOD[train], tau), INCOME) for tau in (0.1, 0.9)
        )
        inside = (low <= FOOD) & (high >= FOOD)
        assert abs(inside[train].sum() - 0.8 * len(train)) <= 4
        shares.append(inside[held].mean())
    assert 100 * np.std(shares) == pytest.approx(5, abs=0.7)
    assert said("about 5 percentage points, so anything from 70% to 90%")
    assert np.mean(np.abs(np.array(shares) - 0.8) <= 0.1) > 0.9


def test_many_laplace_lines_tie_on_the_calls_and_the_student_t_beats_them_all():
    x, tenths = (YEAR - 1950).astype(int), np.rint(10 * CALLS).astype(int)
    totals = {}
    for i, j in combinations(range(24), 2):  # a best line passes through two points
        slope = Fraction(int(tenths[j] - tenths[i]), int(x[j] - x[i]))
        total = np.abs(tenths - tenths[i] - slope * (x - x[i])).sum()
        totals.setdefault(total, []).append(float(slope) / 10)
    tied = totals[min(totals)]
    assert said(f"slopes from {min(tied):.2f} to {max(tied):.2f}")
    assert 1.08 < student_line(x, CALLS, 2, np.polyfit(x, CALLS, 1))[0] < min(tied)


def test_the_student_t_comes_nearest_to_the_trend_of_the_calls():
    x, ordinary = YEAR - 1950, (YEAR < 1963) | (YEAR > 1970)
    trend = np.polyfit(x[ordinary], CALLS[ordinary], 1)[0]
    normal = np.polyfit(x, CALLS, 1)
    laplace = sm.QuantReg(CALLS, sm.add_constant(x)).fit(0.5).params[1]
    huber, student = huber_line(x, CALLS, 2)[0], student_line(x, CALLS, 2, [1, 2])[0]
    slopes = f"{normal[0]:.2f}, Laplace {laplace:.2f}, Huber {huber:.2f}, Student-t {student:.2f}"
    assert slopes in printed("week08")
    assert trend < student < min(laplace, huber) and normal[0] > 3 * max(laplace, huber)
    assert ordinary.sum() == 16 and list(YEAR[CALLS > 100]) == list(range(1964, 1970))


def test_all_four_losses_fail_on_the_stars():
    x, y = TEMPERATURE, LIGHT
    normal = np.polyfit(x, y, 1)
    lines = normal, exact_line(x, y), huber_line(x, y, 0.3), student_line(x, y, 0.3, normal)
    slopes = [w for w, _ in lines]
    assert max(slopes) < 0
    shown = "Normal {:.2f}, Laplace {:.2f}, Huber {:.2f}, Student-t {:.2f}".format(*slopes)
    assert shown in printed("week08")


def test_the_model_answer_about_the_stars():
    x, y = TEMPERATURE, LIGHT
    misses = np.abs(y - np.polyval(exact_line(x, y), x))
    order = np.argsort(-misses)
    assert misses[order[:5]].min() > 0.9 and x[order[:5]].min() > 4
    lever = np.abs(x - np.median(x))
    assert said(
        f"lie {lever[GIANTS].min():.2f} from the median",
        f"lies {np.median(lever):.2f} from it",
        f"a slope of {exact_line(x[order[5:]], y[order[5:]])[0]:.2f}",
        f"by more than {misses[GIANTS].max():.2f}",
        f"Laplace slope is {exact_line(x[~GIANTS], y[~GIANTS])[0]:.2f}",
        f"gives {np.polyfit(x[~GIANTS], y[~GIANTS], 1)[0]:.2f}",
    )
    for kept, highest in [(~GIANTS, 2.7), (x > 3.9, 3.2)]:
        points = x[kept], y[kept]
        normal = np.polyfit(*points, 1)
        robust = exact_line(*points), huber_line(*points, 0.3), student_line(*points, 0.3, normal)
        assert all(2 < w < highest for w, _ in (normal, *robust))
    assert student_line(x, y, 0.1, [3, -8])[0] > 2 > 0 > student_line(x, y, 0.1, [-0.4, 6.8])[0]
    assert 1.5 < resistant_line(x, y)[0] < 4
    assert 1.5 < stats.theilslopes(y, x).slope < stats.siegelslopes(y, x).slope < 4


@seeds
def test_a_mistyped_height_wrecks_the_line_and_a_mistyped_weight_does_not(seed):
    rng = np.random.default_rng(seed)
    height = rng.normal(170, 10, 30)
    weight = height - 100 + rng.normal(0, 5, 30)
    slip = np.append(100, np.ones(29))
    assert exact_line(height, slip * weight)[0] > 0.6
    assert abs(exact_line(slip * height, weight)[0]) < 0.01


def test_the_post_questions_keys():
    assert key("post_summary") == round(stats.laplace.fit([9, 2, 41, 3, 12, 6, 4])[1], 2)
    km, fares = np.array([[1], [2], [3], [4], [20]]), [3, 6, 9, 12, 30]
    fit = QuantileRegressor(alpha=0, fit_intercept=False).fit(km, fares)
    assert key("post_wild") == pytest.approx(fit.coef_[0])
    needed = np.array([31, 12, 58, 22, 17, 40, 25, 14, 90, 20])
    spare = np.arange(100)[:, None] - needed
    assert key("post_costs") == np.where(spare > 0, 10 * spare, -30 * spare).sum(axis=1).argmin()
