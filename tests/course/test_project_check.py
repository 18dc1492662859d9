"""The project's check: what it refuses, what it says, and that the lesson states its limits."""

import inspect
import math
import re
import textwrap

import numpy as np
import pytest
from lessons import prose
from mutation import mutants
from project_models import as_they_come
from project_rows import (
    CAP,
    HIDDEN,
    LEVELS,
    NAMES,
    REPORTED,
    STEPS,
    VISIBLE,
    capped_loss,
    every_data_set,
    part,
    passed,
    trained,
)
from scipy import stats
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_pinball_loss

from autograder.build.verify import try_on
from losslab.checking.calling import call
from losslab.checking.known_mistakes import is_finite
from reference.forecasts import Forecaster, Line


@every_data_set
def test_a_look_up_with_a_good_fallback_is_refused_in_the_notebook_as_in_grading(name):
    public, targets = part(name, 0, 4000)
    known = dict(zip(zip(*public.values(), strict=True), targets, strict=True))

    class LookUp(REPORTED[name]):
        def quantiles(self, rows, levels):
            found = super().quantiles(rows, levels)
            for i, row in enumerate(zip(*rows.values(), strict=True)):
                found[i] = known.get(row, found[i])
            return found

    for trial in (VISIBLE, HIDDEN):
        verdict = try_on(trial, LookUp)
        assert verdict.share == 0 and verdict.mistake == "knows_the_targets"


def test_a_fit_to_all_the_public_rows_is_refused_and_a_failure_on_shuffled_targets_is_not():
    class Leaky(Forecaster):
        def fit(self, rows, y):
            super().fit(*part("packages", 0, 4000))

    class Fragile(Forecaster):
        def fit(self, rows, y):
            super().fit(rows, y)
            assert np.corrcoef(self.features(rows) @ self.w, np.log(y))[0, 1] > 0.5

    assert try_on(VISIBLE, Leaky).mistake == "knows_the_targets"
    assert try_on(VISIBLE, Fragile).share == 1


def forecast_of(model, rows):
    return trained(model, "packages").quantiles(rows, LEVELS)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_mutant_of_the_reference_passes_only_if_it_still_forecasts_well():
    """On the test rows, which neither check uses, and with room for their noise."""
    rows, y = part("packages", 3000, 4000)
    line_loss = capped_loss("packages", y, trained(Line(), "packages").quantiles(rows, LEVELS))
    scored = [part("packages", 2000, 3000)[0], HIDDEN.cases[1].args[3]["packages"]]
    both = {key: np.concatenate([each[key] for each in scored]) for key in rows}
    tried = caught = 0
    for method in ("features", "fit", "quantiles"):
        for source in mutants(textwrap.dedent(inspect.getsource(getattr(Forecaster, method)))):
            exec(source, scope := {"np": np, "Rows": dict, "Array": np.ndarray})
            model = type("Mutant", (Forecaster,), {method: scope[method]})()
            tried += 1
            outcome = call(lambda new, model=model: forecast_of(model, new), (both,))
            is_usable = is_finite(outcome) and np.shape(outcome.value) == (4000, 7)
            graded = passed("packages", *np.split(outcome.value, [1000]))[1] if is_usable else set()
            if graded != set(STEPS):
                caught += 1
                continue
            quantiles = model.quantiles(rows, LEVELS)
            assert capped_loss("packages", y, quantiles) < 0.83 * line_loss, source
            assert np.mean(y[:, None] < quantiles, axis=0) == pytest.approx(LEVELS, abs=0.1), source
    assert caught > tried / 3


def test_no_hidden_row_is_in_the_notebooks_check():
    assert all(case.args[3] is None and case.truth["slack"] == 0 for case in VISIBLE.cases)
    for name in NAMES:
        assert np.array_equal(VISIBLE.cases[0].truth[name][0], part(name, 2000, 3000)[1])
        assert len(HIDDEN.cases[1].truth[name][0]) == 3000


def test_the_check_says_when_it_capped_a_loss():
    class Plain(Line):
        data_set = "packages"

    message = try_on(VISIBLE, Plain).message
    assert "your mean loss is 14.75" in message and "capped at 120 for 14 of the rows" in message


def test_a_choice_that_is_none_of_the_three_is_refused():
    class Lost(Line):
        data_set = "diamonds"

    verdict = try_on(VISIBLE, Lost)
    assert verdict.share == 0 and '"rodents", "packages" or "flights"' in verdict.message


@every_data_set
def test_the_line_and_its_stated_loss_agree_with_scikit_learn(name):
    (seen, y), (rows, new_y) = part(name, 0, 2000), part(name, 2000, 3000)
    table = as_they_come(name, seen, seen)
    quantiles = trained(Line(), name).quantiles(seen, LEVELS)
    mu = LinearRegression(fit_intercept=False, tol=1e-12).fit(table, y).predict(table)
    assert quantiles == pytest.approx(stats.norm.ppf(LEVELS, mu[:, None], np.std(y - mu)), abs=0.01)
    quantiles, line_loss = (
        trained(Line(), name).quantiles(rows, LEVELS),
        VISIBLE.cases[0].truth[name][1],
    )
    losses = np.mean(
        [
            mean_pinball_loss([new_y], [q], alpha=level, multioutput="raw_values")
            for level, q in zip(LEVELS, quantiles.T, strict=True)
        ],
        axis=0,
    )
    assert line_loss == pytest.approx(np.minimum(losses, CAP[name]), abs=0.001)
    assert f"| {line_loss.mean():.{3 if name != 'packages' else 2}f} |" in prose("project")


def test_the_stated_limits_are_those_of_the_check():
    text, truths = prose("project"), [case.truth for case in VISIBLE.cases]
    for limit, cases in [("first", VISIBLE.cases[:2]), ("second", VISIBLE.cases[2:])]:
        for case in cases:
            shares = " | ".join(f"{100 * case.truth['share_of_line'][name]:g}%" for name in NAMES)
            assert f"| the {limit} limit | {shares} |" in text
            step = case.criterion
            assert f"| **{step}** | {VISIBLE.weights[step]:g} | the {limit} limit |" in text
    for truth, gap in zip(truths[1::2], [" | ", " | | | | "], strict=True):
        assert gap.join(f"{100 * a:g} to {100 * b:g}" for _, a, b in truth["windows"]) in text
    assert eval(re.search(r"CAP = ({.*?})", text)[1]) == CAP
    assert f"LEVELS = np.array({LEVELS.tolist()})" in text
    for shown, graded in zip(truths, HIDDEN.cases[1::2], strict=True):
        assert all(shown[key] == graded.truth[key] for key in ("cap", "share_of_line", "windows"))
        assert graded.truth["slack"] == pytest.approx(3 * math.sqrt(1 / 1000 + 1 / 3000))


def test_the_field_guides_families_are_scipys():
    y, mu, u = 7, 4.2, 2.5
    count = math.gamma(y + u) / math.gamma(u) / math.factorial(y)
    count *= (u / (u + mu)) ** u * (mu / (u + mu)) ** y
    amount = (u / mu) ** u * y ** (u - 1) * math.exp(-u * y / mu) / math.gamma(u)
    counts, amounts = stats.nbinom(u, u / (u + mu)), stats.gamma(u, scale=mu / u)
    assert [count, mu, mu + mu**2 / u] == pytest.approx([counts.pmf(y), *counts.stats()])
    assert [amount, mu, mu**2 / u] == pytest.approx([amounts.pdf(y), *amounts.stats()])
