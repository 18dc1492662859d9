"""Week 12: its references against oracles, and the numbers in its prose."""

import functools

import numpy as np
import pytest
from diamonds import X, Y, line, nll
from hypothesis import given, settings
from hypothesis import strategies as st
from lessons import figures_of, printed, prose, week
from scipy import integrate, stats
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, KFold, PredefinedSplit, cross_val_score
from sklearn.neighbors import KNeighborsRegressor

from losslab import load
from reference.claims import (
    cross_validate,
    k_fold,
    nested_scores,
    one_se_choice,
    paired_difference,
    shared_standard_error,
    standard_error,
    winners_optimism,
)
from reference.losses import gaussian_nll

MODEL_A = figures_of("week12").MODEL_A
MODEL_B = figures_of("week12").MODEL_B
examples = settings(derandomize=True, max_examples=40, deadline=None)


def mean_miss(y, mu, sigma):
    return np.abs(y - mu).mean()


def nearest(count):
    """A model that averages so many neighbours, and gives no sigma."""
    return lambda x, y, new: (KNeighborsRegressor(count).fit(x, y).predict(new), None)


@examples
@given(st.permutations(range(17)), st.integers(2, 17))
def test_each_fold_holds_every_kth_row_dealt(order, k):
    fold = k_fold(np.array(order), k)
    for j in range(k):
        assert set(np.flatnonzero(fold == j)) == set(order[j::k])


def test_cross_validate_agrees_with_scikit_learn():
    fold = k_fold(np.random.default_rng(0).permutation(len(Y)), 7)
    want = -cross_val_score(
        LinearRegression(), X, Y, cv=PredefinedSplit(fold), scoring="neg_mean_absolute_error"
    )
    assert cross_validate(line, mean_miss, X, Y, fold) == pytest.approx(want)


@examples
@given(st.integers(0, 10**6), st.integers(2, 30))
def test_standard_errors_agree_with_scipy(seed, k):
    a, b = np.random.default_rng(seed).normal(3, 1, (2, k))
    mean, error = paired_difference(a, b)
    assert standard_error(a) == pytest.approx(stats.sem(a))
    assert mean / error == pytest.approx(stats.ttest_rel(a, b).statistic)


@examples
@given(st.integers(0, 10**6))
def test_the_choice_is_the_first_row_that_is_close_enough(seed):
    scores = np.random.default_rng(seed).normal(0, 1, (8, 5))
    best, chosen = min(scores, key=np.mean), one_se_choice(scores)
    close = [row.mean() - best.mean() <= stats.sem(best) for row in scores]
    assert close[: chosen + 1] == [False] * chosen + [True]


@pytest.mark.parametrize("b", [np.ones((3, 1)), np.ones(2), 1.0])
def test_scores_that_cannot_be_paired_are_refused(b):
    with pytest.raises(ValueError, match="shape"):
        paired_difference(np.ones(3), b)


def test_the_checkpoint_is_the_references_value():
    assert f"With no gap it is {winners_optimism(0, 1):.3f}" in prose("week12")
    assert f"the result is {winners_optimism(1, 1):.3f}." in prose("week12")


def test_the_lectures_numbers():
    text = prose("week12")
    for row in (MODEL_A, MODEL_B, np.subtract(MODEL_A, MODEL_B)):
        scores = " | ".join(f"{score:.2f}" for score in row)
        assert f"{scores} | {np.mean(row):.2f} | {stats.sem(row):.3f}" in text

    def density_of_the_lowest(z):
        return 100 * stats.norm.pdf(z) * stats.norm.sf(z) ** 99

    lowest, _ = integrate.quad(lambda z: z * density_of_the_lowest(z), -8, 8)
    error = stats.chi2(1).std() / 2 / np.sqrt(100)
    assert f"3.00 - {-lowest:.1f} \\times {error:.3f} = {3 + lowest * error:.2f}" in text


def test_the_numeric_key_and_its_distractors():
    a, b = np.array([12, 29, 34, 45]), np.array([11, 21, 31, 41])
    d, apart = a - b, stats.sem([a, b], axis=1)
    want = [
        stats.sem(d),
        d.std(ddof=1),
        d.std() / 2,
        d.std(ddof=1) / 4,
        np.hypot(*apart),
        apart[0] - apart[1],
    ]
    options = week("week12").questions.asked["post_pairs"].options
    assert [option.value for option in options] == pytest.approx(want, abs=0.005)


@pytest.mark.parametrize(
    ("output", "words"),
    [
        ("degree 1 minus degree 2: 0.034, SE 0.011", "about three standard errors"),
        ("minus your model: 1.226, SE 0.038", "1.226 (SE 0.038)"),
        ("your model: test NLL 7.31, SE 0.04, coverage 82%", "7.31 (SE 0.04)"),
        ("the line: test NLL 8.57", "against 8.57"),
        ("coverage 87%", "covered 87% of the stones"),
    ],
)
def test_the_prose_quotes_what_the_notebook_prints(output, words):
    assert output in printed("week12")
    assert words in prose("week12")


@pytest.mark.parametrize(("share", "count"), [(0, 5), (0.3, 1), (0.3, 7), (1, 4)])
def test_the_shared_standard_error_is_that_of_the_covariance_matrix(share, count):
    covariance = 1.7**2 * (share + (1 - share) * np.eye(count))
    weights = np.full(count, 1 / count)
    assert shared_standard_error(1.7, share, count) ** 2 == pytest.approx(
        weights @ covariance @ weights
    )


@pytest.mark.parametrize("gap", [0, 0.4, -1.5, 3])
def test_the_winners_optimism_is_its_integral(gap):
    noise = stats.norm(0, 0.8)

    def flattery(value):  # of either candidate, when it has this noise and wins
        return -value * noise.pdf(value) * (noise.sf(value + gap) + noise.sf(value - gap))

    assert winners_optimism(gap, 0.8) == pytest.approx(integrate.quad(flattery, -8, 8)[0])


def test_nested_scores_agree_with_a_search_inside_scikit_learns_cross_validation():
    x, y = np.log(X[:60, :1]) + np.random.default_rng(0).normal(0, 0.01, (60, 1)), Y[:60]
    fold, counts, want = k_fold(np.random.default_rng(1).permutation(60), 4), [1, 3, 5, 8], []
    for v in range(4):
        rest = fold != v
        search = GridSearchCV(
            KNeighborsRegressor(),
            {"n_neighbors": counts},
            scoring="neg_mean_absolute_error",
            cv=PredefinedSplit(fold[rest]),
        )
        want.append(-search.fit(x[rest], y[rest]).score(x[~rest], y[~rest]))

    found = nested_scores(mean_miss, x, y, fold, *map(nearest, counts))
    assert found == pytest.approx(want)


PENGUINS = load("penguins")
FLIPPER, MASS = PENGUINS["flipper_length_mm"], PENGUINS["body_mass_g"]
POWERS = np.polynomial.legendre.legvander((FLIPPER - 200) / 30, 8)


def polynomial(degree):
    """The lesson's model, on columns that are worked out once."""

    def model(x_train, y_train, x_new):
        table = x_train[:, : degree + 1]
        w = np.linalg.solve(table.T @ table, table.T @ y_train)
        return x_new[:, : degree + 1] @ w, np.std(y_train - table @ w)

    return model


def quick_nll(y, mu, sigma):
    return np.log(sigma * np.sqrt(2 * np.pi)) + np.mean((y - mu) ** 2) / (2 * sigma**2)


@functools.cache
def deal(seed):
    fold = k_fold(np.random.default_rng(seed).permutation(len(MASS)), 10)
    scores = [
        cross_validate(polynomial(degree), quick_nll, POWERS, MASS, fold) for degree in range(9)
    ]
    return fold, np.array(scores)


def test_what_the_tutorial_says_of_the_penguins_holds_over_100_deals():
    tables, text = [deal(seed)[1] for seed in range(100)], prose("week12")
    first, second = (
        np.array([np.divide(*paired_difference(table[a], table[b])) for table in tables])
        for a, b in [(1, 2), (2, 4)]
    )
    assert f"its median is {np.median(first):.1f}," in text and first.min() < 2 < 4 < first.max()
    assert np.median(second) < 1.5
    apart = [(t[1] - t[2]).mean() / np.hypot(*stats.sem(t[1:3], axis=1)) for t in tables]
    assert np.quantile(apart, 0.95) < 2
    assert round(np.mean([table.mean(axis=1).argmin() == 4 for table in tables]), 1) == 0.9
    chosen = [one_se_choice(table) for table in tables]
    assert set(chosen) == {1, 2} and round(chosen.count(2) / 100, 1) == 0.6
    close = [np.ptp(t[2:7].mean(axis=1)) < stats.sem(t[2:7], axis=1).min() for t in tables]
    assert np.mean(close) > 0.7 and close[4]
    assert f"degree 4: NLL {tables[4][4].mean():.3f}" in printed("week12")


def test_on_40_penguins_the_bug_shows_and_nesting_usually_raises_the_score():
    with_bug, found = week("week12").exercises["nested_scores"].bug, []
    candidates = [polynomial(degree) for degree in range(5)]
    for seed in range(60):
        few = np.random.default_rng(seed).permutation(len(MASS))[:40]
        problem = (quick_nll, POWERS[few], MASS[few], np.arange(40) % 5)
        own = min(cross_validate(model, *problem).mean() for model in candidates)
        nested = [each(*problem, *candidates).mean() for each in (with_bug, nested_scores)]
        found.append([own, *nested])
    own, leaky, right = np.array(found).T
    assert f"version gives {leaky[8]:.2f}." in prose("week12") and right[8] - leaky[8] > 0.02
    assert f"own score: {own[8]:.2f}; nested: {right[8]:.2f}" in printed("week12")
    assert np.mean(leaky > right + 0.001) > 0.2 and np.mean(leaky < right - 0.001) > 0.2
    assert np.mean(right > own + 1e-9) > 0.65


def test_nesting_costs_the_stated_number_of_fits():
    fits = []

    def family(degree):
        return lambda *args: fits.append(degree) or polynomial(degree)(*args)

    nested_scores(quick_nll, POWERS, MASS, deal(0)[0], *map(family, range(9)))
    assert f"= {len(fits)}$ fits" in prose("week12")


def test_two_standard_errors_from_few_folds_cover_less_than_95_percent():
    for folds, words in [(5, "{:.0%} of the time with five folds"), (10, "{:.0%} with ten")]:
        scores = np.random.default_rng(0).normal(size=(200_000, folds))
        covered = np.mean(np.abs(scores.mean(axis=1)) < 2 * stats.sem(scores, axis=1))
        assert covered == pytest.approx(1 - 2 * stats.t.sf(2, folds - 1), abs=0.003)
        assert words.format(covered) in prose("week12")


def test_the_standard_error_across_folds_tends_to_be_too_small_for_squared_errors():
    def squared(y, mu, sigma):
        return np.mean((y - mu) ** 2)

    rng, found = np.random.default_rng(0), []
    for _ in range(1500):
        x = np.column_stack([np.ones(40), rng.normal(size=(40, 8))])
        y = rng.normal(size=40)
        found.append(cross_validate(polynomial(8), squared, x, y, np.arange(40) % 5))
    assert np.mean(stats.sem(found, axis=1) ** 2) < 0.9 * np.var(np.mean(found, axis=1))


def test_the_worked_derivations_numbers():
    (a, both), (_, b) = np.cov(MODEL_A, MODEL_B)
    left = np.var(np.subtract(MODEL_A, MODEL_B), ddof=1)
    said = f"{a:.3f} + {b:.3f} - 2 \\times {both:.3f} = {left:.3f}$ of the {a + b:.3f}"
    assert said in prose("week12")


def test_scikit_learns_folds_are_blocks_unless_shuffled():
    x, y = X[:20], Y[:20]
    assert next(KFold(5).split(x))[1].tolist() == [0, 1, 2, 3]
    assert next(KFold(5, shuffle=True, random_state=0).split(x))[1].tolist() != [0, 1, 2, 3]
    found = cross_val_score(LinearRegression(), x, y, cv=5, scoring="neg_mean_squared_error")
    blocks = cross_validate(line, lambda y, mu, _: np.mean((y - mu) ** 2), x, y, np.arange(20) // 4)
    assert found == pytest.approx(-blocks)


def test_a_searchs_best_score_is_a_validation_score_and_nesting_it_searches_again():
    x, y, loss = X[:40], Y[:40], "neg_mean_absolute_error"
    search = GridSearchCV(KNeighborsRegressor(), {"n_neighbors": [1, 4]}, scoring=loss, cv=4)
    search.fit(x, y)
    table = np.array(
        [cross_val_score(KNeighborsRegressor(k), x, y, scoring=loss, cv=4) for k in (1, 4)]
    )
    assert search.best_score_ == pytest.approx(table.mean(axis=1).max())
    assert search.cv_results_["std_test_score"] == pytest.approx(table.std(axis=1, ddof=0))

    ours = nested_scores(mean_miss, x, y, np.arange(40) // 8, nearest(1), nearest(4))
    assert cross_val_score(search, x, y, cv=5) == pytest.approx(-ours)


def test_scipys_nll_is_ours_and_its_unpaired_test_misses_the_difference():
    assert nll(Y, 3000, 4000) == pytest.approx(gaussian_nll(Y, 3000, 4000) / len(Y))
    assert stats.ttest_ind(MODEL_A, MODEL_B).statistic < 1
    assert round(stats.ttest_rel(MODEL_A, MODEL_B).statistic) == 7
