"""The project's limits part good models from shortcuts, and the notebook's promise holds."""

import itertools

import numpy as np
import pytest
from project_models import (
    FEATURES,
    NOISE,
    all_labels,
    all_logs,
    as_counts,
    as_reported,
    as_they_come,
    earned,
    first_thoughts,
    forecasts,
    log_normal,
    neighbours,
    no_inputs,
    normal,
    on_logs_of_one_more,
    overdispersed,
    own_residuals,
)
from project_rows import (
    AHEAD,
    CAP,
    LEVELS,
    STEPS,
    VISIBLE,
    capped_loss,
    every_data_set,
    part,
    passed,
)


@every_data_set
def test_no_noise_model_earns_anything_on_the_columns_as_they_come(name):
    for noise in [no_inputs, *NOISE[name].values()]:
        assert earned(name, as_they_come, noise) == set()


def points(steps):
    return sum(VISIBLE.weights[step] for step in steps)


SHORTCUTS = [normal, own_residuals, *map(on_logs_of_one_more, (normal, own_residuals))]


@every_data_set
def test_no_shortcut_earns_more_than_two_points_and_the_best_is_just_short_of_the_second_limit(
    name,
):
    y, line_loss, _ = VISIBLE.cases[0].truth[name]
    models = list(itertools.product([as_they_come, all_logs, all_labels], SHORTCUTS))
    models += [(as_they_come, neighbours), (all_logs, neighbours)]
    if name == "rodents":
        models += [(all_labels, as_counts(noise)) for noise in SHORTCUTS]
    assert max(points(earned(name, *model)) for model in models) == 2
    best = min(capped_loss(name, y, forecasts(name, *model)[0]) for model in models)
    assert 0 < best / line_loss.mean() - VISIBLE.cases[2].truth["share_of_line"][name] < 0.015


def test_a_forecast_of_rodents_is_honest_only_in_possible_counts():
    case = VISIBLE.cases[1]
    whole = forecasts("rodents", as_reported, overdispersed)[0]
    for quantiles in (whole + 0.01, np.where(whole == 0, -1, whole)):
        result = {"data_set": "rodents", "quantiles": quantiles, "shuffled_loss": CAP["rodents"]}
        assert case.rule(result, case.args, case.truth)[0] == "not_a_count"
    assert earned("rodents", all_labels, normal) == {AHEAD}


@every_data_set
def test_good_features_with_one_normal_spread_do_not_earn_everything(name):
    for features in FEATURES:
        assert earned(name, features, normal) != set(STEPS)


@every_data_set
def test_thoughtful_models_of_several_kinds_earn_everything(name):
    kinds = {
        label
        for features in FEATURES[1:]
        for label, noise in NOISE[name].items()
        if earned(name, features, noise) == set(STEPS)
    }
    # These have one spread, or a symmetric one, and the targets do fall unevenly about them.
    uneven = {"Normal", "Student-t", "growing Normal"}
    assert kinds >= set(NOISE[name]) - uneven


@every_data_set
def test_an_honest_model_is_graded_as_its_notebook_showed(name):
    """Each model is also widened, narrowed, moved and blurred, so that many lie near a limit."""
    seen, rng = set(), np.random.default_rng(0)
    typical_miss = VISIBLE.cases[0].truth[name][1].mean()
    for features in FEATURES:
        for label, noise in NOISE[name].items():
            for _ in range(10):
                stretch, move = np.exp(rng.normal(0, 0.15)), rng.normal(0, 0.3) * typical_miss
                blur = rng.choice([0, 0.5, 1]) * typical_miss
                changed = [
                    q[:, 3:4] + stretch * (q - q[:, 3:4]) + rng.normal(move, blur, (len(q), 1))
                    for q in forecasts(name, features, noise)
                ]
                if name == "rodents":
                    changed = [np.round(np.maximum(q, 0)) for q in changed]
                shown, graded = passed(name, *changed)
                assert shown == graded, (features.__name__, label, stretch, move, blur)
                seen |= {(step, step in shown) for step in STEPS}
    assert len(seen) == 2 * len(STEPS)


@every_data_set
@pytest.mark.parametrize("wild_rows", [0, 5, 100])
def test_memorising_the_validation_rows_does_not_put_a_model_ahead(name, wild_rows):
    """Even if the shuffled targets did not expose it, its guess for the hidden rows would."""
    y = part(name, 2000, 3000)[1]
    remembered = np.tile(y[:, None], len(LEVELS))
    for fallback in (no_inputs, normal):
        guess = forecasts(name, as_they_come, fallback)[1].copy()
        guess[:wild_rows] = 1e9  # in the hope of a larger standard error
        shown, graded = passed(name, remembered, guess)
        assert shown == set(STEPS) and not graded


@every_data_set
def test_no_honest_model_comes_near_the_limit_for_shuffled_targets(name):
    (seen, y), (rows, new_y) = part(name, 0, 2000), part(name, 2000, 3000)
    shuffled, truth = np.random.default_rng(0).permutation(y), VISIBLE.cases[0].truth
    least = truth["least_when_shuffled"] * truth[name][1].mean()
    for features in (as_they_come, first_thoughts):
        for noise in [no_inputs, *NOISE[name].values()]:
            quantiles = noise(features(name, seen, seen), shuffled, features(name, rows, seen))
            assert capped_loss(name, new_y, quantiles) > 1.04 * least


def test_on_packages_the_first_limit_lies_well_between_raw_columns_and_their_logs():
    y, line_loss, _ = VISIBLE.cases[0].truth["packages"]
    limit = VISIBLE.cases[0].truth["share_of_line"]["packages"]

    def share(features, noise):
        return (
            capped_loss("packages", y, forecasts("packages", features, noise)[0]) / line_loss.mean()
        )

    assert min(share(as_they_come, noise) for noise in NOISE["packages"].values()) > limit + 0.035
    assert share(all_logs, log_normal) < limit - 0.06
