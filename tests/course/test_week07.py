"""Week 7: the references against oracles, and the lesson's claims over many seeds.

Long training magnifies rounding, so claims about run B are loose bounds on medians over seeds.
Run A's 300 steps are too few for that: rounding leaves its scores alone to four decimals.
"""

import functools

import numpy as np
import pytest
from lesson_code import definitions_in
from lessons import prose, week
from scipy import integrate, optimize, stats
from sklearn import calibration as sklearn_calibration

from losslab import load
from reference.calibration import (
    beta_nll_gradients,
    calibration_curve,
    ensemble_moments,
    ensemble_scores,
    interval_for_average,
    recalibrate,
    restore_units,
)

TIME, ACCELERATION = load("motorcycle").values()
FREE, CONSTANT = 0.001, 10_000
LESSON = definitions_in("week07")


@pytest.mark.parametrize("beta", [0.0, 0.5, 1.0])
def test_beta_nll_gradients_agree_with_finite_differences(beta):
    y, mu, s = np.random.default_rng(1).normal(size=(3, 7))

    def loss(outputs):
        rows = -stats.norm.logpdf(y, outputs[:7], np.exp(outputs[7:] / 2))
        return np.mean(np.exp(beta * s) * rows)

    measured = optimize.approx_fprime(np.concatenate([mu, s]), loss, 1e-7)
    np.testing.assert_allclose(np.ravel(beta_nll_gradients(y, mu, s, beta)), measured, atol=1e-5)


@pytest.mark.parametrize("ratio", [0.5, 1, 2])
def test_calibration_curve_agrees_with_the_half_normal(ratio):
    sigma, z = np.linspace(1, 9, 2000), np.array([1.96, 0.5, 1.0])
    y = 3 + sigma * stats.norm.ppf((np.arange(2000) + 0.5) / 2000)
    got = calibration_curve(y, np.full(2000, 3), ratio * sigma, z)
    np.testing.assert_allclose(got, stats.halfnorm.cdf(ratio * z), atol=1e-3)


@pytest.mark.parametrize(("centre", "scale"), [(0, 3), (-80, 0.01), (25, 100)])
def test_restoring_units_keeps_every_probability(centre, scale):
    y, mu, s = np.random.default_rng(0).normal(size=(3, 5))
    mean, log_var = restore_units(mu, s, centre, scale)
    restored = stats.norm.cdf(centre + scale * y, mean, np.exp(log_var / 2))
    np.testing.assert_allclose(restored, stats.norm.cdf(y, mu, np.exp(s / 2)), atol=1e-9)


def test_an_ensemble_has_the_moments_of_its_mixture_and_is_scored_by_them():
    mus, log_vars = np.random.default_rng(2).normal(size=(2, 4, 3))
    y = np.linspace(-40, 40, 4001)[:, None]
    density = stats.norm.pdf(y[:, None], mus, np.exp(log_vars / 2)).mean(axis=1)
    mean = integrate.trapezoid(y * density, y, axis=0)
    variance = integrate.trapezoid((y - mean) ** 2 * density, y, axis=0)
    mu, aleatoric, epistemic = ensemble_moments(mus, log_vars)
    np.testing.assert_allclose([mu, aleatoric + epistemic], [mean, variance])
    wanted = np.linalg.norm(1 - mean) / 3**0.5, -stats.norm.logpdf(1, mean, variance**0.5).mean()
    np.testing.assert_allclose(ensemble_scores(np.ones(3), mus, log_vars), wanted)


def test_recalibrating_maximises_the_likelihood():
    rng = np.random.default_rng(3)
    mu, sigma = rng.normal(30, 10, 25), rng.uniform(1, 6, 25)
    y = rng.normal(mu + 4, 1.7 * sigma)
    best = optimize.minimize(
        lambda p: -stats.norm.logpdf(y, mu + p[0], np.exp(p[1]) * sigma).sum(), [0, 0]
    ).x
    np.testing.assert_allclose(recalibrate(y, mu, sigma), [best[0], np.exp(best[1])], rtol=1e-4)


@pytest.mark.parametrize("count", [1, 4, 50])
def test_the_interval_for_an_average_holds_and_that_of_the_bug_fails_on_large_orders(count):
    rng = np.random.default_rng(4)
    averages = rng.normal(rng.normal(30, 3, 20_000), 4, (count, 20_000)).mean(axis=0)
    args = np.array([30.0]), np.array([16.0]), np.array([9.0]), count, 1.96
    bug = week("week07").exercises["interval_for_average"].bug
    right, wrong = (
        np.mean((low < averages) & (averages < high))
        for low, high in (interval_for_average(*args), bug(*args))
    )
    assert right == pytest.approx(0.95, abs=0.006)
    assert wrong == right if count == 1 else wrong < 0.85


@pytest.mark.parametrize(
    ("function", "args"),
    [
        (beta_nll_gradients, (np.ones(3), np.ones((3, 1)), np.ones(3), 0.5)),
        (calibration_curve, (np.ones(3), np.ones(3), np.zeros(3), np.ones(2))),
        (restore_units, (np.ones(3), np.ones(3), 0.0, -1.0)),
        (recalibrate, (np.ones(3), np.ones(3), np.zeros(3))),
        (interval_for_average, (*np.ones((3, 2)), 0, 1.96)),
    ],
)
def test_bad_inputs_are_refused(function, args):
    with pytest.raises(ValueError, match="shape|positive"):
        function(*args)


def test_the_numbers_worked_by_hand():
    _, aleatoric, epistemic = ensemble_moments([[20], [44]], 2 * np.log([[1], [7]]))
    fall = (aleatoric + epistemic) ** 0.5 - aleatoric**0.5
    assert week("week07").questions.asked["post_uncertainty"].key == pytest.approx(fall.item())
    _, aleatoric, epistemic = ensemble_moments([[10], [16]], np.log([[16], [16]]))
    assert f"{aleatoric[0]:.0f} is aleatoric and {epistemic[0]:.0f} is epistemic" in prose("week07")
    shift, stretch = recalibrate(np.array([0.0, 5.0]), np.zeros(2), np.array([1.0, 2.0]))
    assert f"a shift of {shift:g} and a stretch of {stretch:.2f}" in prose("week07")
    assert f"once in {1 / stats.halfnorm.sf(3):.0f} times" in prose("week07")


def test_the_traps_in_scipy_and_scikit_learn():
    y, mu, s = np.random.default_rng(5).normal(size=(3, 9))
    assert -stats.norm.logpdf(y, mu, np.exp(s / 2)).mean() == pytest.approx(
        ensemble_scores(y, [mu], [s])[1]
    )
    held = stats.halfnorm.cdf(stats.norm.ppf([0.975, 0.95]))
    np.testing.assert_allclose(held, [0.95, 0.9])
    with pytest.raises(ValueError):
        sklearn_calibration.calibration_curve(y, stats.norm.cdf(mu))


def test_beta_finds_the_wave_sooner_and_both_fits_are_roughly_calibrated():
    x_new, y_new = LESSON["make_wave"](2000, np.random.default_rng(2))
    widths, gaps = np.zeros((2, 12, 2))
    for seed, beta in np.ndindex(12, 2):
        x, y = LESSON["make_wave"](400, np.random.default_rng(seed))
        mu, sigma = LESSON["mean_and_sigma"](x_new, LESSON["train_network"](x, y, seed, 60, beta))
        curve = calibration_curve(y_new, mu, sigma, LESSON["multipliers"])
        widths[seed, beta], gaps[seed, beta] = sigma.mean(), abs(curve - LESSON["levels"]).max()
    assert 1.7 < np.median(widths[:, 0] / widths[:, 1]) < 2.3
    assert np.median(gaps, axis=0).max() < 0.1
    assert np.median(widths[:, 1]) > 0.12


@functools.cache
def fits(run, penalty, epochs=None):
    """Ten seeds' (mus, log_vars) at all the readings."""
    train, _, usual = LESSON["runs"][run]
    return LESSON["on_crash"](train, epochs or usual, penalty, range(10))


def alone(fit, rows):
    return -stats.norm.logpdf(ACCELERATION, fit[0], np.exp(fit[1] / 2))[:, rows].mean(axis=1)


def in_fives(fit, rows):
    return np.array([LESSON["nll_on"](rows, *half) for half in np.split(fit, 2, axis=1)])


def rows_of(run):
    """The training rows, the held-out ones, and the held-out ones within the training times."""
    train, test, _ = LESSON["runs"][run]
    return train, test, test[(TIME[train].min() <= TIME[test]) & (TIME[test] <= TIME[train].max())]


@pytest.mark.parametrize("run", "AB")
def test_both_runs_have_the_same_symptom(run):
    train, test, _ = rows_of(run)
    free, constant = fits(run, FREE), fits(run, CONSTANT)
    assert np.median(alone(free, train)) < np.median(alone(constant, train)) - 0.15
    assert np.sum(alone(free, test) > alone(constant, test)) >= 8
    z = (ACCELERATION - free[0]) / np.exp(free[1] / 2)
    assert np.median(np.mean(z[:, train] ** 2, axis=1)) == pytest.approx(1, abs=0.5)


def test_run_a_is_extrapolation():
    train, test, inside = rows_of("A")
    free, constant = fits("A", FREE), fits("A", CONSTANT)
    assert np.sum(alone(free, inside) < alone(constant, inside)) >= 8
    said = f"{alone(free, inside)[0]:.2f} against {alone(constant, inside)[0]:.2f}"
    assert f"On the {len(inside)} held-out rows" in prose("week07") and said in prose("week07")
    assert f"{TIME[train].min()} to {TIME[train].max()} ms" in prose("week07")
    wild = abs(ACCELERATION - free[0]) > 3 * np.exp(free[1] / 2)
    assert not wild[0, inside].any() and wild[0, test].sum() >= 5
    assert np.median(wild[:, inside].sum(axis=1)) <= 1
    first, last = train[np.argsort(TIME[train])[[0, -1]]]
    assert np.all(np.median(free[1][:, [0, -1]] - free[1][:, [first, last]], axis=0) < 0)


def test_five_more_readings_help_run_a_far_more_if_they_lie_beyond_its_training_times():
    train, test, inside = rows_of("A")
    outside, nlls = np.setdiff1d(test, inside), []
    for seed in range(15):
        rng = np.random.default_rng(seed)
        beyond, rest = np.split(rng.permutation(outside), [5])
        choices = beyond, rng.choice(inside, 5, replace=False)
        refits = [LESSON["on_crash"]([*train, *more], 300, FREE, [seed]) for more in choices]
        nlls.append([alone(fit, rest).item() for fit in refits])
    with_beyond, with_inside = np.median(nlls, axis=0)
    assert with_inside > with_beyond + 2


def test_run_b_is_a_collapse():
    train, test, inside = rows_of("B")
    assert len(train) == 23 and len(inside) == len(test) == 110
    late, early = fits("B", FREE), fits("B", FREE, 100)
    assert np.median(alone(late, test)) > 7
    assert np.median(alone(late, train)) < np.median(alone(early, train)) - 0.5
    trench = np.flatnonzero((TIME > 23) & (TIME < 28))
    seen, unseen = np.intersect1d(trench, train), np.intersect1d(trench, test)
    assert len(seen) == 4 and stats.pearsonr(TIME[seen], ACCELERATION[seen])[0] > 0.97
    misses, sigmas = abs(ACCELERATION - late[0]), np.exp(late[1] / 2)
    assert np.median(misses[:, seen]) < 5 and np.median(sigmas[:, trench]) < 8
    assert np.median(misses[:, unseen].mean(axis=1)) > 20
    assert np.median(np.exp(early[1] / 2)[:, trench]) > 20
    worst = test[np.argmax((misses / sigmas)[:, test], axis=1)]
    assert np.median(TIME[worst]) == pytest.approx(26, abs=2)


def test_each_failure_has_its_own_mend():
    a, b = rows_of("A")[1], rows_of("B")[1]
    assert f"to about {in_fives(fits('A', FREE), a)[0]:.1f}," in prose("week07")
    assert in_fives(fits("A", FREE), a).mean() < 4.55
    assert in_fives(fits("B", FREE), b).mean() > 5.5
    assert f"brought B to {alone(fits('B', FREE, 100), b)[0]:.1f}," in prose("week07")
    assert np.sum(alone(fits("B", FREE, 100), b) < 5) >= 8
    assert np.all(alone(fits("A", FREE, 100), a) > alone(fits("A", CONSTANT), a))
    assert np.median(fits("A", 10)[1][:, 0]) > np.median(fits("A", FREE)[1][:, 0]) + 1


def test_the_targets_pass_sound_mends_and_refuse_the_runs_as_they_are():
    a, b = rows_of("A")[1], rows_of("B")[1]
    assert "below 4.7 in run A, and below 6.5 in run B" in prose("week07")
    assert alone(fits("A", FREE), a)[0] > 5 and np.median(alone(fits("B", FREE), b)) > 7
    assert max(alone(fits("A", penalty), a)[0] for penalty in (0.1, 1, 10)) < 4.6
    assert LESSON["nll_on"](a, *fits("A", FREE)[:, :3]) < 4.6
    for fit in (fits("B", 10), fits("B", FREE, 300), fits("B", FREE, 100)):
        assert np.median(alone(fit, b)) < 6


def test_the_plain_loss_is_slow_to_fit_run_b_and_sometimes_escapes_the_collapse():
    train, test, _ = rows_of("B")
    plain = LESSON["on_crash"](train, 3000, FREE, range(10), beta=0)
    assert alone(plain, test).min() < 5
    assert alone(plain, train).mean() > np.median(alone(fits("B", FREE), train)) + 0.2


def test_members_disagree_beyond_the_data_but_share_the_mistakes_of_a_collapse():
    _, test, inside = rows_of("A")
    outside = np.setdiff1d(test, inside)
    _, aleatoric, epistemic = ensemble_moments(*fits("A", FREE))
    share = epistemic / (aleatoric + epistemic)
    assert np.median(share[outside]) > 0.5 > 3 * np.median(share[inside])
    mu, _, epistemic = ensemble_moments(*fits("B", FREE))
    test = rows_of("B")[1]
    assert epistemic[test].mean() < 0.2 * np.mean((ACCELERATION - mu)[test] ** 2)


def test_after_the_data_the_noise_falls_and_the_doubt_grows():
    later = np.array([30.0, 55, 75, 100])
    fit = LESSON["on_crash"](rows_of("A")[0], 300, FREE, range(35), at=later)
    parts = [ensemble_moments(*five)[1:] for five in np.split(fit, 7, axis=1)]
    aleatoric, epistemic = np.median(parts, axis=0)
    assert np.all(np.diff(aleatoric) < 0) and np.all(np.diff(epistemic) > 0)
    assert aleatoric[0] > epistemic[0]


def test_on_most_halves_a_free_variance_wins_and_the_worst_of_fifty_flatters_the_ensemble():
    splits = [np.split(np.random.default_rng(seed).permutation(133), [66]) for seed in range(1, 31)]

    def nlls(penalty, seeds):
        settings = {"seeds": seeds, "epochs": 300, "beta": 0.5, "penalty": penalty}
        single, joint = [], []
        for train, test in splits:
            known = TIME[train, None], ACCELERATION[train]
            fit = LESSON["run_networks"](*known, TIME[:, None], **settings)
            single.append(alone(fit, test))
            joint.append(LESSON["nll_on"](test, *fit))
        return np.array(single), np.array(joint)

    (free, together), (constant, _) = nlls(FREE, range(5)), nlls(CONSTANT, [0])
    assert np.mean(free < constant) > 0.65
    tens = free.reshape(3, 10, 5)
    fair, unfair = np.median(tens.max(axis=1), axis=1), tens.max(axis=(1, 2))
    ensemble = together.reshape(3, 10).max(axis=1)
    assert ensemble.mean() < fair.mean() < unfair.mean() - 0.5
    # The first ten are the lesson's splits.
    assert (unfair[0], ensemble[0], fair[0]) == pytest.approx((7.1, 4.7, 5.2), abs=0.1)
