"""Week 12's open exercise is fair, and its lesson states the limits of the check."""

import re

import numpy as np
import pytest
from diamonds import PUBLIC, X, Y, line, nll
from lessons import prose, week
from scipy import stats
from sklearn.neighbors import KNeighborsRegressor

from autograder.build.verify import try_on
from autograder.course.trials import hidden_trial, visible_trial
from losslab import load
from reference.claims import cross_validate, fit_predict, k_fold

EXERCISE = week("week12").exercises["fit_predict"]
VISIBLE, HIDDEN = visible_trial(EXERCISE), hidden_trial(EXERCISE, "test", "ana")


def weight_only(x_train, y_train, x_new):
    return fit_predict(x_train[:, :1], y_train, x_new[:, :1])


def neighbours(x_train, y_train, x_new):
    scale = np.array([6, 0.3, 1, 1.5, 0.1, 0.1]) / x_train.std(axis=0)
    search = KNeighborsRegressor(10).fit(x_train * scale, y_train)
    near = y_train[search.kneighbors(x_new * scale, return_distance=False)]
    return near.mean(axis=1), near.std(axis=1, ddof=1)


def scaled(model, factor):
    def changed(*args):
        mu, sigma = model(*args)
        return mu, factor * sigma

    return changed


@pytest.mark.parametrize("trial", [VISIBLE, HIDDEN], ids=["visible", "hidden"])
def test_sound_beats_constant_variance_beats_overconfident(trial):
    sound, constant, overconfident = (
        try_on(trial, model) for model in (fit_predict, line, scaled(fit_predict, 0.25))
    )
    assert [sound.share, constant.share, overconfident.share] == [1, 0.2, 0]
    assert [constant.mistake, overconfident.mistake] == ["constant_sigma", "overconfident"]


def line_with_a_spread_for_each_size(x_train, y_train, x_new):
    r = y_train - line(x_train, y_train, x_train)[0]
    sizes = [np.digitize(x[:, 0], [0.5, 1]) for x in (x_train, x_new)]
    spreads = np.sqrt(np.bincount(sizes[0], r**2) / np.bincount(sizes[0]))
    return line(x_train, y_train, x_new)[0], spreads[sizes[1]]


def few_stones(x_train, y_train, x_new):
    return fit_predict(x_train[:25], y_train[:25], x_new)


def no_inputs(x_train, y_train, x_new):
    return np.full(len(x_new), y_train.mean()), np.full(len(x_new), y_train.std())


def lost_on(trial, results):
    pairs = zip(trial.cases, results, strict=True)
    return {case.criterion for case, result in pairs if case.objection(result)}


def test_an_honest_model_is_graded_as_its_notebook_showed():
    """Each model is also widened, narrowed and biased, so that many lie near a limit."""
    seen = set()
    models = [fit_predict, weight_only, neighbours, few_stones, line, no_inputs]
    for model in [*models, line_with_a_spread_for_each_size]:
        forecasts = [model(*case.args) for case in HIDDEN.cases[:2]]
        for bias in (0.85, 1, 1.15):
            for factor in np.geomspace(0.2, 8, 50):
                shown, hidden = ((bias * mu, factor * sigma) for mu, sigma in forecasts)
                lost = lost_on(VISIBLE, [shown] * 3)
                assert lost == lost_on(HIDDEN, [shown, hidden] * 3), (model, bias, factor)
                seen |= {(name, name in lost) for name in VISIBLE.weights}
    assert len(seen) == 6


def test_the_check_says_when_it_capped_a_loss():
    message = try_on(VISIBLE, scaled(fit_predict, 0.25)).message
    mu, sigma = scaled(fit_predict, 0.25)(*VISIBLE.cases[0].args)
    losses = -stats.norm.logpdf(VISIBLE.cases[0].truth["y"], mu, sigma)
    assert f"is {np.minimum(losses, 30).mean():.4g}," in message
    assert f"capped at 30 for {np.sum(losses > 30)} of the stones" in message
    assert "capped" not in try_on(VISIBLE, line).message


def test_the_message_gives_the_figure_that_was_reached():
    case = VISIBLE.cases[1]
    assert f"{nll(case.truth['y'], *line(*case.args)):.4g}" in try_on(VISIBLE, line).message
    assert re.search(r"cover [\d.]+% of small", try_on(VISIBLE, scaled(fit_predict, 2)).message)


def test_a_few_tiny_sigmas_are_told_apart_from_a_sigma_that_is_small_everywhere():
    def a_few_tiny(*args):
        mu, sigma = fit_predict(*args)
        return mu, np.where(np.arange(len(mu)) % 20 == 0, 1.0, sigma)

    assert try_on(VISIBLE, a_few_tiny).mistake == "few_huge_misses"
    assert try_on(VISIBLE, scaled(fit_predict, 0.4)).mistake == "overconfident"


@pytest.mark.parametrize("wild_stones", [0, 10, 200])
def test_memorising_the_public_prices_earns_nothing_in_grading(wild_stones):
    known = {tuple(row[:6]): row[6] for row in PUBLIC}

    def look_up(x_train, y_train, x_new):
        mu, sigma = no_inputs(x_train, y_train, x_new)
        sigma[:wild_stones] = 1e-3  # in the hope of a larger standard error
        for i, row in enumerate(map(tuple, x_new)):
            if row in known:
                mu[i], sigma[i] = known[row] + 200 * (i % 5 == 0), 100
        return mu, sigma

    assert try_on(VISIBLE, look_up).share == 1
    assert try_on(HIDDEN, look_up).share == 0


def test_the_visible_check_uses_development_rows_and_the_hidden_one_no_public_row():
    def scored(case):
        return {(*x, y) for x, y in zip(case.args[2], case.truth["y"], strict=True)}

    for shown, again, hidden in zip(
        VISIBLE.cases, HIDDEN.cases[::2], HIDDEN.cases[1::2], strict=True
    ):
        assert scored(shown) == scored(again) <= set(map(tuple, PUBLIC[1000:2000]))
        assert not scored(hidden) & set(map(tuple, PUBLIC))


def test_the_line_collapses_out_of_scope_and_the_remedies_work():
    light = X[:, 0] < 1
    assert cross_validate(line, nll, X[light], Y[light], np.arange(light.sum()) % 10).mean() < 7.3
    assert nll(Y[~light], *line(X[light], Y[light], X[~light])) > 20
    assert line(X, Y, X)[0].min() < 0
    heavy = PUBLIC[2000:][PUBLIC[2000:, 0] >= 1]
    x, y = heavy[:, :6], heavy[:, 6]
    assert nll(y, *fit_predict(X, Y, x)) < nll(y, *line(X, Y, x)) < 10


def test_the_stated_limits_and_baselines_are_those_of_the_check():
    text, (case, step, cover), hidden = prose("week12"), VISIBLE.cases, HIDDEN.cases
    (_, y_train, x_new), y = case.args, case.truth["y"]
    assert (
        f"first {len(y_train):,} development stones and scores it on the next {len(x_new)}" in text
    )
    assert f"a mean NLL of about {nll(y, y_train.mean(), y_train.std()):.1f}," in text
    assert f"the line gets {nll(y, *line(*case.args)):.1f}" in text
    assert all(f"a mean NLL of {each.truth['nll']} or less" in text for each in (case, step))
    assert f"counts for more than {step.truth['cap']:g}" in text
    assert "from {:.0%} to {:.0%}".format(*cover.truth["coverage"]) in text
    for shown, graded in zip(VISIBLE.cases, hidden[1::2], strict=True):
        assert all(
            shown.truth[key] == graded.truth[key] for key in shown.truth.keys() - {"y", "slack"}
        )
        assert f"the same fit on {len(graded.truth['y']):,} stones" in text
        assert graded.truth["slack"] == pytest.approx(3 * np.sqrt(1 / 700 + 1 / 4000))


def test_the_harder_target_takes_more_than_the_first_recipe():
    def richer(x_train, y_train, x_new):
        def features(x):
            grades = [x[:, [j]] == np.unique(X[:, j]) for j in (1, 2, 3)]
            size = np.log(x[:, :1])
            products = [size**2, size * x[:, 1:4], x[:, 2] * x[:, 3]]
            return np.column_stack([size, *grades, x[:, :1] >= [0.5, 1], *products])

        w = np.linalg.lstsq(features(x_train), np.log(y_train), rcond=None)[0]
        mu = np.exp(features(x_new) @ w)
        return mu, mu * np.std(y_train / np.exp(features(x_train) @ w))

    assert "NLL below 7.2 is within reach" in prose("week12")
    for seed in range(4, 9):
        fold = k_fold(np.random.default_rng(seed).permutation(len(Y)), 10)
        plain, rich = (cross_validate(each, nll, X, Y, fold) for each in (fit_predict, richer))
        assert rich.mean() < 7.2 < plain.mean()


def test_the_lab_has_the_columns_and_the_few_heavy_stones_that_it_speaks_of():
    names = [name.split("_")[0] for name in load("diamonds")]
    assert names == ["weight", "cut", "colour", "clarity", "depth", "table", "price"]
    assert f"Only {np.sum(PUBLIC[2000:, 0] > 2)} test stones exceed 2 carats" in prose("week12")
