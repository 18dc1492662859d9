"""Week 11: the references against independent oracles, and the lesson's claims against the data."""

import functools
import re

import numpy as np
import pytest
from lessons import figures_of, prose, week
from scipy import integrate, optimize, special, stats
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression, Ridge

from autograder.build.verify import try_on
from autograder.course.trials import visible_trial
from reference.priors import (
    bias_and_variance,
    bootstrap_errors,
    decay_step,
    lasso_weight,
    most_probable_levels,
    posterior,
    price_list,
    ridge_fit,
)

fig = figures_of("week11")
X, Y, NAMES, IS_CATEGORY = fig.houses()
seeds = pytest.mark.parametrize("seed", range(5))


def problem(seed, n=30, d=4):
    rng = np.random.default_rng(seed)
    x = rng.normal(1, 1, (n, d)) * rng.uniform(0.5, 3, d)
    return x, x @ rng.normal(size=d) + rng.normal(5, 1, n)


def lowest(function, size):
    return optimize.minimize(function, np.zeros(size), method="SLSQP", tol=1e-13).x


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def test_posterior_matches_the_beta_distribution():
    grid = np.linspace(0.01, 0.99, 99)
    prior, exact = stats.beta.pdf(grid, 2, 3), stats.beta.pdf(grid, 9, 6)
    ours = posterior(prior / prior.sum(), stats.binom.pmf(7, 10, grid))
    assert ours == pytest.approx(exact / exact.sum())


@seeds
def test_ridge_is_the_peak_under_a_normal_prior_of_the_stated_strength(seed):
    x, y = problem(seed)

    def minus_log_posterior(parameters):
        b, w = parameters[0], parameters[1:]
        return -stats.norm.logpdf(y, x @ w + b, 2).sum() - stats.norm.logpdf(w, 0, 0.3).sum()

    peak = lowest(minus_log_posterior, 5)
    w, b = ridge_fit(x, y, 2**2 / (30 * 0.3**2))
    assert [b, *w] == pytest.approx(peak, abs=1e-4)


@pytest.mark.parametrize("slope", [-2, -0.1, 0.1, 2])
def test_lasso_is_the_peak_under_a_laplace_prior_of_the_stated_strength(slope):
    x = problem(0)[0][:, 0]
    y = slope * x + np.sin(np.arange(30))
    peak = optimize.minimize_scalar(
        lambda w: -stats.norm.logpdf(y, w * x, 2).sum() - stats.laplace.logpdf(w, 0, 0.05)
    )
    ours = lasso_weight(x, y, 2 * 2**2 / (30 * 0.05))
    assert ours == pytest.approx(peak.x, abs=1e-5)
    assert (ours == 0) == (abs(slope) < 1)


@seeds
def test_a_decay_step_follows_the_numerical_gradient(seed):
    x, y = problem(seed)
    start = np.random.default_rng(seed).normal(size=5)
    slope = optimize.approx_fprime(
        start, lambda p: np.mean((y - x @ p[1:] - p[0]) ** 2) + 0.7 * p[1:] @ p[1:]
    )
    w, b = decay_step(x, y, start[1:], start[0], 0.1, 0.7)
    assert [b, *w] == pytest.approx(start - 0.1 * slope, abs=1e-5)


@seeds
def test_the_levels_are_the_peak_of_their_posterior(seed):
    y = problem(seed, n=7)[1]

    def minus_log_posterior(mu):
        return -stats.norm.logpdf(y, mu, 3).sum() - stats.norm.logpdf(np.diff(mu), 0, 1.3).sum()

    peak = lowest(minus_log_posterior, 7)
    assert most_probable_levels(y, 3, 1.3) == pytest.approx(peak, abs=1e-4)


def test_the_checkpoint_for_three_days():
    assert most_probable_levels(np.array([20.0, 33, 20]), 2, 1) == pytest.approx([24, 25, 24])
    assert "readings of 20, 33 and 20, the levels 24, 25 and 24" in prose("week11")


@pytest.mark.parametrize("n", [2, 3, 7])
def test_the_lessons_frame_gives_the_levels_once_its_dots_are_filled(n):
    lesson = (week("week11").folder / "lesson.md").read_text()
    frame = re.search(r"(?s)```text\n(.*?)```", lesson)[1].replace("return", "levels =")
    for coefficient in ("1 + 4", "1 + 2 * 4", "-4"):
        frame = frame.replace("...", coefficient, 1)
    exec(frame, scope := {"np": np, "y": problem(0, n)[1]})
    assert scope["levels"] == pytest.approx(most_probable_levels(scope["y"], 2, 1))


def test_the_checks_table_is_the_labs():
    given = []
    week("week11").exercises["price_list"].use(lambda *args: given.append(args), "ames_wide")
    train = lab(0)[0][0]
    for ours, labs in zip(given[0], (X[train], Y[train], IS_CATEGORY), strict=True):
        assert np.array_equal(ours, labs)


def test_bias_and_variance_recover_those_of_a_known_estimator():
    predictions = np.random.default_rng(0).normal([1, -3], [2, 4], (100_000, 2))
    parts = bias_and_variance(predictions, np.zeros(2))
    assert parts == pytest.approx((5, 10), rel=0.02)
    assert sum(parts) == pytest.approx(np.mean(predictions**2))


def test_bootstrap_errors_match_scipy_which_must_be_told_to_keep_pairs():
    x, y = problem(1, n=60, d=1)
    y = y + 2 * x[:, 0]
    drawn = []

    def slope_of_rows(rows):
        drawn.append(rows.astype(int))
        return ridge_fit(x[drawn[-1]], y[drawn[-1]], 0.1)[0][0]

    settings = {"n_resamples": 300, "vectorized": False, "method": "percentile", "rng": 0}
    theirs = stats.bootstrap((np.arange(60),), slope_of_rows, **settings).standard_error
    assert bootstrap_errors(x, y, 0.1, np.array(drawn[:300]))[0] == pytest.approx(theirs)

    def slope(a, b):
        return ridge_fit(a[:, None], b, 0.1)[0][0]

    paired = stats.bootstrap((x[:, 0], y), slope, paired=True, **settings)
    apart = stats.bootstrap((x[:, 0], y), slope, **settings)
    assert paired.standard_error == pytest.approx(theirs)
    assert abs(apart.bootstrap_distribution.mean()) < 0.1 * abs(slope(x[:, 0], y))


@pytest.mark.parametrize("d", [4, 50])
def test_sklearns_ridge_uses_a_sum(d):
    x, y = problem(0, d=d)
    theirs, (w, b) = Ridge(alpha=30 * 0.4).fit(x, y), ridge_fit(x, y, 0.4)
    assert [b, *w] == pytest.approx([theirs.intercept_, *theirs.coef_])


@seeds
def test_sklearns_lasso_uses_half_a_mean(seed):
    x, y = problem(seed)
    theirs = Lasso(alpha=0.8 / 2, tol=1e-12).fit(x, y)
    w, b = fig.lasso_fit(lasso_weight, x, y, 0.8)
    assert [b, *w] == pytest.approx([theirs.intercept_, *theirs.coef_], abs=1e-6)


def test_doubled_rows_weaken_ridge_but_not_lasso_and_neither_scales():
    x, y = problem(0)
    ridge, lasso = Ridge(alpha=20), Lasso(alpha=0.3, tol=1e-12)
    twice = np.tile(x, (2, 1)), np.tile(y, 2)
    assert rms(ridge.fit(*twice).coef_) > rms(ridge.fit(x, y).coef_)
    assert list(lasso.fit(*twice).coef_) == pytest.approx(lasso.fit(x, y).coef_)
    for model in (ridge, lasso):
        assert rms(model.fit(x, y).predict(x) - model.fit(x * 100, y).predict(x * 100)) > 0.05


def test_sklearns_c_is_an_inverse_strength_and_is_on_by_default():
    x, y = problem(2)
    label = y > np.median(y)

    def ours(alpha):
        def objective(p):
            chance = special.expit(x @ p[1:] + p[0]).clip(1e-12, 1 - 1e-12)
            return -stats.bernoulli.logpmf(label, chance).mean() + alpha * p[1:] @ p[1:]

        return lowest(objective, 5)[1:]

    strong = LogisticRegression(C=1 / (2 * 30 * 0.2), tol=1e-10).fit(x, label).coef_[0]
    default = LogisticRegression(tol=1e-10).fit(x, label).coef_[0]
    assert strong == pytest.approx(ours(0.2), abs=1e-4)
    assert default == pytest.approx(ours(1 / 60), abs=1e-4)
    assert rms(default) > rms(strong)


def peak_habit(readings, sigma, sigma_w):
    return optimize.minimize_scalar(
        lambda w: -stats.norm.logpdf(readings, w, sigma).sum() - stats.norm.logpdf(w, 0, sigma_w)
    ).x


def expected_error(kept, truth, variance):
    density = stats.norm(truth, variance**0.5).pdf
    return integrate.quad(lambda mean: (kept * mean - truth) ** 2 * density(mean), -40, 40)[0]


def test_the_riders_numbers_and_the_numeric_keys():
    assert peak_habit([5, 7], fig.SIGMA, fig.SIGMA_W) == pytest.approx(2)
    assert posterior(np.array([0.1, 0.9]), np.array([0.6, 0.2])) == pytest.approx([0.25, 0.75])
    errors = [expected_error(1 / (1 + alpha), 1.5, 4.5) for alpha in (0, 1.9, 2, 2.1)]
    assert errors[::2] == pytest.approx([4.5, 1.5]) and np.argmin(errors) == 2
    asked = week("week11").questions.asked
    assert asked["post_weighing"].key == pytest.approx(peak_habit([12, 12, 12], 6, 2))
    assert asked["post_bias"].key == pytest.approx(expected_error(0.5, 6, 16))


def test_shrinking_helps_every_fleet_and_hurts_its_extreme_riders():
    habits, averages = np.array([fig.riders(seed) for seed in range(200)]).transpose(1, 0, 2)
    plain, shrunk = (averages - habits) ** 2, (averages / 3 - habits) ** 2
    assert np.all(shrunk.mean(axis=1) < plain.mean(axis=1))
    extreme = abs(habits) > 3.5
    assert shrunk[extreme].mean() > plain[extreme].mean()


def test_resamples_copy_the_spread_and_the_picture_shows_a_typical_offset():
    repeats = np.array([fig.two_kinds_of_repeat(seed) for seed in range(50)])
    assert np.median(repeats.std(axis=2), axis=0) == pytest.approx([0.67, 0.67], rel=0.1)
    assert 0.3 < np.mean(abs(repeats[:, 1].std(axis=1) / 0.67 - 1) > 0.1) < 0.8
    assert 0.3 < abs(fig.two_kinds_of_repeat()[1].mean() - fig.SIGMA_W) < 0.67


def test_the_middle_strength_wins_on_rush_hours():
    truth = fig.true_delay(fig.HOURS)
    weak, middle, strong = (
        bias_and_variance(fig.refits(ridge_fit, alpha), truth) for alpha in (0.0001, 0.01, 1)
    )
    assert weak[1] > 10 * weak[0] and strong[0] > 10 * strong[1]
    assert sum(middle) < min(sum(weak), sum(strong)) / 2


def test_the_estimated_levels_beat_the_readings():
    for seed in range(50):
        levels, trips = fig.roadworks(seed)
        assert rms(most_probable_levels(trips, 3, 1) - levels) < 0.7 * rms(trips - levels)


def test_the_bootstrap_is_within_a_tenth_and_its_bug_is_not():
    bug = week("week11").exercises["bootstrap_errors"].bug
    fresh = [ridge_fit(*fig.rush_hours(seed, n=400), 0.01)[0] for seed in range(400)]
    ratios = []
    for seed in range(15):
        resamples = np.random.default_rng(seed).integers(400, size=(100, 400))
        data = *fig.rush_hours(seed, n=400), 0.01, resamples
        ratios.append([bootstrap_errors(*data).mean(), bug(*data).mean()])
    right, wrong = np.transpose(ratios) / np.std(fresh, axis=0).mean()
    assert np.mean(abs(right - 1) < 0.1) > 0.8 and wrong.max() < 0.87


def spreads(table):
    return np.where(table.std(axis=0) > 0, table.std(axis=0), 1)


def standardised_fit(rows, alpha):
    w, b = ridge_fit(X[rows] / spreads(X[rows]), Y[rows], alpha)
    return w / spreads(X[rows]), b


def test_the_labs_helpers_agree_with_scikit_learn():
    lesson = (week("week11").folder / "lesson.md").read_text()
    scope = {"np": np, "ridge_fit": ridge_fit, "figures": fig}
    exec(re.search(r"(?s)x, y, names, is_category = .*?(?=```)", lesson)[0], scope)
    train, validation = scope["train"], scope["validation"]
    scaled = X / spreads(X[train])
    theirs = Ridge(alpha=300 * 0.4).fit(scaled[train], Y[train]).predict(scaled[validation])
    ours = scope["rmse"](validation, *scope["scaled_ridge"](train, 0.4))
    assert ours == pytest.approx(rms(Y[validation] - theirs))
    assert f"validation RMSE of {rms(Y[validation] - Y[train].mean()):.2f}" in prose("week11")


def unscaled_categories(model):
    def fit(x, y, is_category):
        scale = np.where(is_category, 1, spreads(x))
        model.fit(x / scale, y)
        return model.coef_ / scale, model.intercept_

    return fit


def test_the_goals_admit_good_lists_and_refuse_a_hand_picked_one():
    trial = visible_trial(week("week11").exercises["price_list"])
    ridges = [Ridge(alpha=300 * alpha) for alpha in (0.008, 0.05, 0.06, 0.1, 0.2)]
    for model in [*ridges, *(Lasso(alpha=alpha / 2) for alpha in (0.012, 0.015))]:
        assert try_on(trial, unscaled_categories(model)).share == 1, model

    def two_entries(x, y, is_category):
        kept = ~is_category | np.isin(NAMES, ["lot_config = Corner", "central_air = N"])
        w, b = ridge_fit(x * kept / spreads(x), y, 0.1)
        return w / spreads(x), b

    assert try_on(trial, two_entries).mistake == "ignores_evidence"
    tried = list(week("week11").exercises["price_list"].use(price_list, "ames_wide"))[2:]
    counts = X[lab(0)[0][0]][:, np.isin(NAMES, tried)].sum(axis=0)
    assert len(counts) == 3 and counts.min() > 30


@functools.cache
def lab(seed):
    """The lab on one split: its rows, the fits, their misses, and how far the categories move."""
    train, validation, second, test = np.random.default_rng(seed).permutation(1200).reshape(4, 300)
    alphas = np.logspace(-5, 2, 15)
    tried = [standardised_fit(train, alpha) for alpha in alphas]
    chosen = alphas[np.argmin([rms((Y - X @ w - b)[validation]) for w, b in tried])]
    fits = {
        "plain": standardised_fit(train, 1e-8),
        "ridge": standardised_fit(train, chosen),
        "mended": price_list(X[train], Y[train], IS_CATEGORY),
    }
    others = {
        "ridge": standardised_fit(second, chosen),
        "mended": price_list(X[second], Y[second], IS_CATEGORY),
    }
    misses = {name: Y - X @ w - b for name, (w, b) in fits.items()}
    moves = {name: abs(w - fits[name][0])[IS_CATEGORY] for name, (w, _) in others.items()}
    return (train, validation, second, test), fits, misses, moves


def test_the_labs_findings_hold_on_other_splits():
    plain, held_out, mae_changes = [], [], []
    for seed in range(25):
        (train, validation, second, test), _, misses, moves = lab(seed)
        plain.append([rms(misses["plain"][train]), rms(misses["plain"][validation])])
        held_out.append([rms(misses[name][np.append(second, test)]) for name in ("plain", "ridge")])
        mae_changes.append(np.mean(abs(misses["mended"][test]) - abs(misses["ridge"][test])))
        counts = X[[train, second]].sum(axis=1)[:, IS_CATEGORY]
        assert np.minimum(counts, 300 - counts).min(axis=0)[moves["ridge"].argmax()] <= 5
        assert moves["mended"].max() < 0.15 < moves["ridge"].max()
    assert np.median(plain, axis=0) == pytest.approx([0.05, 0.25], rel=0.15)
    assert np.all(np.diff(held_out) < 0)
    assert np.median(held_out, axis=0) == pytest.approx([0.26, 0.165], abs=0.015)
    assert abs(np.median(mae_changes)) < 0.005


def test_the_labs_own_numbers():
    (train, validation, _, test), fits, misses, moves = lab(0)
    assert X.shape == (1200, 295) and np.sum(~IS_CATEGORY) == 33
    assert len({name.split(" = ")[0] for name in NAMES[IS_CATEGORY]}) == 40
    scaled = X / spreads(X[train])
    theirs = LinearRegression().fit(scaled[train], Y[train]).predict(scaled[validation])
    assert rms(misses["plain"][validation]) == pytest.approx(rms(Y[validation] - theirs), abs=0.002)

    assert round(np.linalg.matrix_rank(scaled[train]), -1) == 200

    blueste = list(NAMES).index("neighborhood = Blueste")
    area = X[:, list(NAMES).index("gr_liv_area")]
    worst = test[abs(misses["ridge"][test]).argmax()]
    corner = X[train, list(NAMES).index("lot_config = Corner")].std()
    assert X[train, blueste].sum() == 1 and round(corner / X[train, blueste].std()) == 6
    next_worst = test[np.argsort(abs(misses["ridge"][test]))[-2]]
    sizes = [rms((fits[name][0] * X.std(axis=0))[~IS_CATEGORY]) for name in ("ridge", "mended")]
    assert sizes[0] < sizes[1] and misses["mended"][worst] < misses["ridge"][worst] < 0
    others = test[test != worst]
    assert rms(misses["ridge"][others]) < 0.17 and rms(misses["mended"][others]) < 0.17
    assert 0.25 < np.mean(Y[worst] > Y) < 0.75
    for name in ("ridge", "mended"):
        assert abs(misses[name][test]).mean() == pytest.approx(0.11, abs=0.006)
    for claim in (
        f"Blueste {fits['ridge'][0][blueste]:+.2f}",
        f"deviation is {X[train, blueste].std():.3f}",
        f"from {moves['ridge'].max():.2f} to {moves['mended'].max():.2f}",
        f"against {corner:.2f} for corner lots",
        f"sold for {np.exp(Y[next_worst]):,.0f} dollars",
        f"has {area[worst]:,.0f} square feet",
        f"house has {area[train].max():,.0f}",
    ):
        assert claim in prose("week11")
