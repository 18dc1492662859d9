"""Week 1: the references against oracles, the lab's failures and cures, and the text's numbers."""

import functools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lessons import ROOT, figures_of, prose, week
from scipy import integrate, optimize, spatial, stats
from sklearn.dummy import DummyRegressor
from sklearn.metrics import get_scorer, mean_absolute_error, mean_pinball_loss
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict, train_test_split
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from autograder.build.verify import try_on
from autograder.course.trials import hidden_trial, visible_trial
from losslab import load
from losslab.checking.trial import Trial
from reference.evidence import (
    evaluate_split,
    flip_rate,
    held_out_risk,
    mae,
    mae_on_new_groups,
    score_of_winner,
    split_by_group,
    split_indices,
    standardise,
    true_error_rate,
)

fig = figures_of("week01")

AMES = load("ames")
PRICE = AMES["price_usd"]
HOUSE = np.column_stack(
    [AMES[name] for name in ("living_area_sqft", "basement_sqft", "garage_sqft", "year_built")]
)
PLACE = np.column_stack([AMES["longitude_deg"], AMES["latitude_deg"]])
GROUPS = np.unique(AMES["neighbourhood"], return_inverse=True)[1]
BRANCH = np.loadtxt(ROOT / "source/week01/files/branch_rows.txt", dtype=int)
SPLITS = range(20)

examples = settings(derandomize=True, max_examples=40, deadline=None)
seeds = st.integers(0, 10_000)


def thousands(dollars):
    return f"{round(dollars, -3):,.0f}"


@functools.cache
def random_split_scores(seed):
    train, test = split_indices(len(PRICE), seed)
    leaky = np.column_stack([HOUSE, PRICE / HOUSE[:, 0]])
    unsold = leaky.copy()
    unsold[test, -1] = np.median(leaky[train, -1])
    tables = {
        "area": HOUSE[:, :1],
        "house": HOUSE,
        "leaky": leaky,
        "unsold": unsold,
    }
    scores = {
        name: evaluate_split(fig.nearest_neighbours, x, PRICE, train, test)
        for name, x in tables.items()
    }
    return scores | {"baseline": evaluate_split(fig.typical_price, HOUSE, PRICE, train, test)}


@examples
@given(st.integers(1, 200), seeds)
def test_a_split_is_a_repeatable_partition(fifth, seed):
    train, test = split_indices(5 * fifth, seed)
    assert len(test) == fifth
    assert sorted([*train, *test]) == list(range(5 * fifth))
    assert np.array_equal(test, split_indices(5 * fifth, seed)[1])


def test_every_row_is_as_likely_to_be_held_out():
    counts = np.bincount(np.concatenate([split_indices(10, seed)[1] for seed in range(2000)]))
    assert counts / 2000 == pytest.approx(np.full(10, 0.2), abs=0.03)


@examples
@given(seeds)
def test_scores_agree_with_scikit_learn(seed):
    y, y_hat = np.random.default_rng(seed).normal(size=(2, 20))
    test = split_indices(20, seed)[1]
    assert mae(y, y_hat) == pytest.approx(mean_absolute_error(y, y_hat))
    risk = held_out_risk(lambda a, b: np.maximum(0.8 * (a - b), 0.2 * (b - a)), y, y_hat, test)
    assert risk == pytest.approx(mean_pinball_loss(y[test], y_hat[test], alpha=0.8))


@examples
@given(seeds)
def test_the_whole_path_agrees_with_a_scikit_learn_pipeline(seed):
    rng = np.random.default_rng(seed)
    x, y = rng.normal(3, (1, 50, 0.01), (40, 3)), rng.normal(size=40)
    train, test = split_indices(40, seed)
    pipeline = make_pipeline(StandardScaler(), KNeighborsRegressor(10)).fit(x[train], y[train])
    assert standardise(x[train], x[test]) == pytest.approx(pipeline[0].transform(x[test]))
    expected = mean_absolute_error(y[test], pipeline.predict(x[test]))
    assert evaluate_split(fig.nearest_neighbours, x, y, train, test) == pytest.approx(expected)


def test_the_neighbours_agree_with_scikit_learn_on_more_rows_than_are_taken_at_once():
    rng = np.random.default_rng(0)
    x, y, x_new = rng.normal(size=(50, 3)), rng.normal(size=50), rng.normal(size=(70, 3))
    assert len(x_new) > 2 * fig.ROWS_AT_ONCE
    expected = KNeighborsRegressor(10).fit(x, y).predict(x_new)
    assert fig.nearest_neighbours(x, y, x_new) == pytest.approx(expected)


def test_group_splits_agree_with_scikit_learn():
    for code, expected in enumerate(LeaveOneGroupOut().split(PLACE, groups=GROUPS)):
        assert all(map(np.array_equal, split_by_group(GROUPS, np.array([code])), expected))


@pytest.mark.parametrize("y_hat", [np.ones((3, 1)), np.ones(2), np.ones(0)])
def test_bad_shapes_are_refused(y_hat):
    with pytest.raises(ValueError, match="shape"):
        mae(np.ones(3), y_hat)
    with pytest.raises(ValueError, match="shape"):
        held_out_risk(np.subtract, np.ones(3), y_hat, np.array([0]))


def typical(name):
    return np.median([random_split_scores(seed)[name] for seed in SPLITS])


def test_the_leak_shows_on_any_students_split():
    assert typical("leaky") < 0.5 * typical("house")
    for scores in map(random_split_scores, SPLITS):
        assert scores["leaky"] < 0.6 * scores["house"]
        assert scores["unsold"] > 1.15 * scores["house"]


@pytest.mark.parametrize(
    ("name", "quoted", "phrase"),
    [
        ("baseline", 55_000, "baseline misses by about {:,} dollars"),
        ("area", 40_000, "down to about {:,}"),
    ],
)
def test_the_text_quotes_a_typical_split(name, quoted, phrase):
    assert phrase.format(quoted) in prose("week01")
    assert typical(name) == pytest.approx(quoted, rel=0.05)


def test_the_agent_and_the_lender_disagree_on_any_split():
    for seed in SPLITS:
        train, test = split_indices(len(PRICE), seed)
        y = PRICE[test]
        y_hat = fig.nearest_neighbours(HOUSE[train, :1], PRICE[train], HOUSE[test, :1])
        failures = [np.mean(abs(share * y_hat / y - 1) > 0.2) for share in (1, 0.85)]
        costs = [mean_pinball_loss(y, share * y_hat, alpha=0.2) for share in (1, 0.85)]
        assert failures[0] < failures[1] and costs[0] > costs[1]


def test_the_branch_is_one_whole_neighbourhood():
    assert np.array_equal(BRANCH, np.flatnonzero(AMES["neighbourhood"] == "College_Creek"))
    assert f"{len(BRANCH)} of the sales" in prose("week01")


def test_location_fails_at_the_branch_whose_houses_are_no_harder():
    ratios = {fig.nearest_neighbours: [], fig.typical_price: []}
    for seed in SPLITS:
        known, held_out = (np.setdiff1d(rows, BRANCH) for rows in split_indices(len(PRICE), seed))
        for model, found in ratios.items():
            at_branch = evaluate_split(model, PLACE, PRICE, known, BRANCH)
            found.append(at_branch / evaluate_split(model, PLACE, PRICE, known, held_out))
    assert min(ratios[fig.nearest_neighbours]) > 1.4
    assert 0.9 < np.median(ratios[fig.typical_price]) < 1
    assert max(ratios[fig.typical_price]) < 1.1


def test_the_branch_is_undervalued_by_location_and_easy_for_the_house_features():
    for seed in range(10):
        known, held_out = (np.setdiff1d(rows, BRANCH) for rows in split_indices(len(PRICE), seed))
        z = standardise(PLACE[known], PLACE)
        of_neighbours = functools.partial(fig.nearest_neighbours, z[known], x_new=z[BRANCH])
        assert of_neighbours(PRICE[known]).mean() < PRICE[BRANCH].mean() - 10_000
        assert of_neighbours(HOUSE[known, 3]).mean() < HOUSE[BRANCH, 3].mean() - 5  # year built
        score = functools.partial(evaluate_split, fig.nearest_neighbours, HOUSE, PRICE, known)
        assert score(BRANCH) < score(held_out)


def test_the_model_claim_quotes_the_scores_on_new_neighbourhoods():
    both = np.column_stack([HOUSE, PLACE])
    for model, x, phrase in [
        (fig.typical_price, PLACE, "against {} for the median"),
        (fig.nearest_neighbours, PLACE, "Location alone misses by {}"),
        (fig.nearest_neighbours, HOUSE, "an MAE of about {} dollars"),
        (fig.nearest_neighbours, both, "makes them worse, at {}"),
    ]:
        score = mae_on_new_groups(model, x, PRICE, GROUPS)
        assert phrase.format(thousands(score)) in prose("week01")


def test_grouping_by_year_would_have_picked_another_model():
    place, house, both = (
        mae_on_new_groups(fig.nearest_neighbours, x, PRICE, AMES["year_sold"])
        for x in (PLACE, HOUSE, np.column_stack([HOUSE, PLACE]))
    )
    assert both < house < place
    assert f"misses by only {thousands(place)}" in prose("week01")
    assert f"wins, at {thousands(both)}" in prose("week01")


def test_a_split_by_year_does_not_fail():
    split = split_by_group(AMES["year_sold"], np.array([2010]))
    score = evaluate_split(fig.nearest_neighbours, HOUSE, PRICE, *split)
    assert score == pytest.approx(typical("house"), rel=0.1)


def test_new_groups_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    x, y, groups = rng.normal(3, (1, 50), (60, 2)), rng.normal(size=60), rng.choice([9, 2, 5], 60)
    pipeline = make_pipeline(StandardScaler(), KNeighborsRegressor(10))
    y_hat = cross_val_predict(pipeline, x, y, groups=groups, cv=LeaveOneGroupOut())
    score = mae_on_new_groups(fig.nearest_neighbours, x, y, groups)
    assert score == pytest.approx(mean_absolute_error(y, y_hat))


def chance_of_a_mismatch(first_rate, second_rate, n_classes):
    """By going through every pair of answers, when the truth is class 0."""
    first, second = (
        np.array([1 - rate] + [rate / (n_classes - 1)] * (n_classes - 1))
        for rate in (first_rate, second_rate)
    )
    return 1 - np.trace(np.outer(first, second))


@pytest.mark.parametrize("differing", [7, 18, 49])
def test_the_flip_rate_accounts_for_the_disagreement(differing):
    expected = optimize.brentq(lambda p: chance_of_a_mismatch(p, p, 2) - differing / 100, 0, 0.5)
    assert flip_rate(np.zeros(100), np.arange(100) < differing) == pytest.approx(expected)


@pytest.mark.parametrize("n_classes", [2, 3, 10])
def test_the_true_error_rate_accounts_for_the_measured_one(n_classes):
    expected = optimize.brentq(lambda rate: chance_of_a_mismatch(rate, 0.2, n_classes) - 0.45, 0, 1)
    estimates = [
        true_error_rate(np.zeros(100), np.arange(100) < differing, 0.2, n_classes)
        for differing in (5, 45, 100)
    ]
    assert estimates == pytest.approx([0, expected, 1])


def test_the_simulations_recover_their_rates_for_any_seed():
    truth = np.arange(100_000)
    for seed in range(0, 40, 2):
        doctors = [fig.with_wrong_labels(truth % 2, 0.2, 2, seed + extra) for extra in (0, 1)]
        assert flip_rate(*doctors) == pytest.approx(0.2, abs=0.005)
        app = fig.with_wrong_labels(truth % 4, 0.3, 4, seed)
        volunteers = fig.with_wrong_labels(truth % 4, 0.25, 4, seed + 1)
        assert true_error_rate(volunteers, app, 0.25, 4) == pytest.approx(0.3, abs=0.01)


def test_the_worked_derivations_numbers():
    low, high = (chance_of_a_mismatch(rate, 0.1, 2) for rate in (0.05, 0.1))
    assert f"measured at {low:.0%} and {high:.0%}" in prose("week01")


def test_the_derivations_checkpoint():
    assert f"it should give {chance_of_a_mismatch(0.4, 0.2, 3):.2f}" in prose("week01")


def test_the_winners_score_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    y, offers = rng.normal(size=20), rng.normal(rng.normal(0, 3, (6, 1)), 1, (6, 20))
    contest, spare = split_indices(20, 0)
    scores = []
    for y_hat in offers:
        correction = DummyRegressor().fit(contest, (y - y_hat)[contest]).predict(y)
        corrected = y_hat + correction
        scores.append([mean_absolute_error(y[rows], corrected[rows]) for rows in (contest, spare)])
    assert score_of_winner(y, offers, contest, spare) == pytest.approx(min(scores)[1])


def test_the_winners_score_is_above_the_lowest_possible_risk_and_the_bugs_is_below():
    bug = week("week01").exercises["score_of_winner"].bug
    y, rows = PRICE[:8], (np.arange(4), np.arange(4, 8))
    for seed in range(5):
        contests = y + np.random.default_rng(seed).uniform(-20_000, 20_000, (1000, 10, 8))
        assert np.mean([score_of_winner(y, offers, *rows) for offers in contests]) > 10_400
        assert np.mean([bug(y, offers, *rows) for offers in contests]) < 9_600


def test_the_law_of_free_fall_is_wrong_by_as_much_as_the_lecture_says():
    def time_with_air(terminal_speed):
        def motion(time, state):
            return [state[1], 9.81 * (1 - (state[1] / terminal_speed) ** 2)]

        fall = integrate.solve_ivp(motion, (0, 25), [0, 0], events=lambda _, state: state[0] - 20)
        return fall.t_events[0][0]

    law = np.sqrt(2 * 20 / 9.81)
    assert law == pytest.approx(2, abs=0.05)
    assert time_with_air(40) / law == pytest.approx(1.02, abs=0.005)  # a stone, in m/s
    assert time_with_air(1) == pytest.approx(20, abs=0.5)  # a feather


def test_the_libraries_mae_and_the_sign_of_its_scorer():
    x, y = HOUSE[:50], PRICE[:50]
    fitted = KNeighborsRegressor().fit(x, y)
    y_hat = fitted.predict(x)
    assert spatial.distance.cityblock(y, y_hat) / len(y) == pytest.approx(mae(y, y_hat))
    assert get_scorer("neg_mean_absolute_error")(fitted, x, y) == pytest.approx(-mae(y, y_hat))
    # The truth comes first: a prediction that is too low is the dear one at this level.
    assert mean_pinball_loss([1], [0], alpha=0.9) == pytest.approx(0.9)


def test_the_libraries_scaling():
    x_train, x = HOUSE[:8], HOUSE[8:14]
    ours = standardise(x_train, x)
    assert StandardScaler().fit(x_train).transform(x) == pytest.approx(ours)
    assert stats.zmap(x, x_train) == pytest.approx(ours)
    for on_their_own_scale in (StandardScaler().fit_transform(x), stats.zscore(x)):
        assert on_their_own_scale == pytest.approx(standardise(x, x))
        assert on_their_own_scale != pytest.approx(ours)


def test_the_libraries_split():
    rows = list(range(100))
    assert list(map(len, train_test_split(rows, test_size=0.2))) == [80, 20]
    assert list(map(len, train_test_split(rows))) == [75, 25]
    assert train_test_split(rows) != train_test_split(rows)
    assert train_test_split(rows, random_state=0) == train_test_split(rows, random_state=0)


def test_the_lectures_numbers():
    area, price, other_area, other_price = fig.small_town()
    for k, stored in fig.MISSES.items():
        misses = [
            mae(y, fig.nearest_neighbours(area[:, None], price, x[:, None], k))
            for x, y in [(area, price), (other_area, other_price)]
        ]
        assert misses == pytest.approx(stored, abs=0.051)
    for phrase in (
        f"misses by {thousands(1000 * fig.MISSES[1][1])} dollars on average",
        f"by only {thousands(1000 * fig.MISSES[10][1])}",
        f"the true {thousands(PRICE.mean())} dollars",
        f"firmly on {thousands(PRICE[AMES['year_built'] >= 1990].mean())}",
    ):
        assert phrase in prose("week01")
    assert np.bincount(GROUPS).min() == 1


def test_one_neighbour_overfits_in_nearly_any_small_town():
    ratios = []
    for seed in range(100):
        rows = np.random.default_rng(seed).permutation(len(PRICE))
        train, test = rows[:40], rows[40:240]
        one, ten = (
            fig.nearest_neighbours(HOUSE[train, :1], PRICE[train], HOUSE[test, :1], n_near)
            for n_near in (1, 10)
        )
        ratios.append(mae(PRICE[test], one) / mae(PRICE[test], ten))
    assert np.mean(np.array(ratios) > 1) > 0.9


def test_the_numeric_key_follows_from_its_table():
    question = week("week01").questions.asked["post_evidence"]
    rows = [line.split("|")[2:-1] for line in question.prompt.splitlines() if "minutes |" in line]
    actual, predicted = np.array(rows, dtype=float)
    assert question.key == mae(actual[3:], predicted[3:])


@pytest.mark.parametrize(
    ("generator", "mistake"),
    [
        (lambda seed: None, "not_repeatable"),
        (lambda seed: 42, "seed_ignored"),
        (lambda s: s or None, "not_repeatable"),
    ],
)
def test_a_split_that_the_seed_does_not_decide_loses_that_criterion_alone(generator, mistake):
    exercise = week("week01").exercises["split_indices"]
    for trial in (
        Trial.from_json(visible_trial(exercise).to_json()),
        hidden_trial(exercise, "test", "ana"),
    ):
        verdict = try_on(trial, lambda n, seed: split_indices(n, generator(seed)))
        assert (verdict.mistake, list(verdict.criteria.values())) == (mistake, [True, True, False])
