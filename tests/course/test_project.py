"""The project: its limits against many models, its model reports, and the numbers in its prose."""

import contextlib
import functools
import inspect
import io
import itertools
import math
import re
import textwrap

import matplotlib.pyplot as plt
import numpy as np
import pytest
from lessons import prose, week
from mutation import mutants
from scipy import optimize, stats
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_pinball_loss
from sklearn.neighbors import NearestNeighbors

from autograder.build.verify import try_on
from autograder.course.trials import hidden_trial, visible_trial
from losslab import load
from losslab.checking.calling import call
from losslab.checking.diagnose import is_finite
from reference.forecasts import Forecaster, Line

NAMES = ["rodents", "packages", "flights"]
EXERCISE = week("project").exercises["Forecaster"]
VISIBLE, HIDDEN = visible_trial(EXERCISE), hidden_trial(EXERCISE, "test", "ana")
LEVELS, CAP = VISIBLE.cases[0].args[2], VISIBLE.cases[0].truth["cap"]
AHEAD, OVERALL, WELL_AHEAD, THIRDS = STEPS = list(VISIBLE.weights)
WRITTEN = {task.id: task for task in week("project").questions.written}
every_data_set = pytest.mark.parametrize("name", NAMES)


@functools.cache
def part(name, start, stop):
    rows = {key: column[start:stop] for key, column in load(name).items()}
    return rows, rows.popitem()[1]


def section(task, name):
    """One data set's part of a model answer."""
    return re.search(rf"(?s)\*\*{name.title()}\.\*\*(.*?)(\n\n\*\*|$)", WRITTEN[task].model)[1]


def reported_code(name):
    return re.search(r"(?s)```python\n(.*?)```", section("describe_the_fit", name))[1]


def class_in(code):
    exec(code, scope := {"np": np, "math": math})
    return scope["Forecaster"]


REPORTED = {name: class_in(reported_code(name)) for name in NAMES}


def trained(model, name):
    model.fit(*part(name, 0, 2000))
    return model


def indicators(values, seen):
    return values[:, None] == np.unique(seen)


def as_they_come(name, rows, seen):
    line = Line()
    line.seen = seen
    return line.features(rows)


def as_reported(name, rows, seen):
    model = REPORTED[name]()
    model.seen = seen
    return model.features(rows)


def first_thoughts(name, rows, seen):
    """Fewer and plainer features than those of the model reports."""
    if name == "packages":
        columns = [np.log1p(column) for column in rows.values()]
        columns += [column**2 for column in columns] + [columns[0] * each for each in columns[1:]]
    elif name == "rodents":
        columns = [indicators(rows[key], seen[key]) for key in ("plot", "year", "month")]
        columns += [
            indicators(rows["treatment"], seen["treatment"]) * (rows["year"][:, None] - 1990)
        ]
    else:
        columns = [indicators(rows[key], seen[key]) for key in ("hour", "origin")]
        columns += [rows["distance_miles"], np.log(rows["distance_miles"])]
        columns += [indicators(rows["month"], seen["month"]) * rows["west_deg"][:, None]]
    return np.column_stack([np.ones(len(columns[0])), *columns])


def alike(rows, seen, most_labels):
    """The log of each column, or 0/1 columns if it is a text or has few values."""
    columns = []
    for key, values in rows.items():
        is_label = values.dtype.kind == "U" or len(set(seen[key])) <= most_labels
        columns.append(indicators(values, seen[key]) if is_label else np.log1p(values.clip(0)))
    return np.column_stack([np.ones(len(values)), *columns])


def all_logs(name, rows, seen):
    return alike(rows, seen, most_labels=0)


def all_labels(name, rows, seen):
    return alike(rows, seen, most_labels=30)


def fitted(table, y, weights=1.0):
    weighted = table.T * weights
    curvature = weighted @ table
    return np.linalg.solve(curvature + np.diag(1e-8 * np.diag(curvature) + 1e-9), weighted @ y)


def log_mean(table, y):
    a = np.log((y + y.mean()) / 2)
    for _ in range(6):
        w = fitted(table, a + y / np.exp(a) - 1, np.exp(a))
        a = table @ w
    return w


# Each noise model takes the training features and targets and the new features.
def normal(table, y, new):
    w = fitted(table, y)
    return (new @ w)[:, None] + np.std(y - table @ w) * stats.norm.ppf(LEVELS)


def log_normal(table, y, new):
    return np.exp(np.minimum(normal(table, np.log(y), new), 20))


def root_normal(table, y, new):
    return np.round(np.maximum(normal(table, np.sqrt(y), new), 0) ** 2)


def own_residuals(table, y, new):
    w = fitted(table, y)
    return (new @ w)[:, None] + np.quantile(y - table @ w, LEVELS)


def scaled_residuals(table, y, new):
    w = fitted(table, y)
    size_w = log_mean(table, np.abs(y - table @ w))
    z = (y - table @ w) / np.exp(table @ size_w)
    return (new @ w)[:, None] + np.exp(np.minimum(new @ size_w, 20))[:, None] * np.quantile(
        z, LEVELS
    )


def on_logs(noise):
    return lambda table, y, new: np.exp(np.minimum(noise(table, np.log(y), new), 20))


def on_logs_of_one_more(noise):
    return lambda table, y, new: on_logs(noise)(table, y + 1, new) - 1


def as_counts(noise):
    return lambda *args: np.round(np.maximum(noise(*args), 0))


def growing_normal(table, y, new):
    w = fitted(table, y)
    old, new = (np.column_stack([np.ones(len(each)), each @ w]) for each in (table, new))
    s_w = log_mean(old, (y - table @ w) ** 2)
    return new[:, 1:] + np.exp(new @ s_w / 2)[:, None] * stats.norm.ppf(LEVELS)


def gamma_ratios(table, y, new):
    """A gamma's fit of the mean, with the training rows' own ratios to it."""
    w = fitted(table, np.log(y))
    for _ in range(10):
        w = w + fitted(table, y / np.exp(table @ w) - 1)
    return np.exp(new @ w)[:, None] * np.quantile(y / np.exp(table @ w), LEVELS)


def neighbours(table, y, new):
    scale = table.std(axis=0) + 1e-9
    nearest = NearestNeighbors(n_neighbors=40).fit(table / scale).kneighbors(new / scale)[1]
    return np.quantile(y[nearest], LEVELS, axis=1).T


def student_t(table, y, new, nu=4):
    weights = 1.0
    for _ in range(8):
        w = fitted(table, y, weights)
        scale = np.sqrt(np.mean(weights * (y - table @ w) ** 2))
        weights = (nu + 1) / (nu + ((y - table @ w) / scale) ** 2)
    return (new @ w)[:, None] + scale * stats.t.ppf(LEVELS, nu)


def counted(cumulative):
    return np.sum(cumulative[:, :, None] < LEVELS, axis=1)


def poisson(table, y, new):
    return counted(stats.poisson.cdf(np.arange(40), np.exp(new @ log_mean(table, y))[:, None]))


def overdispersed(table, y, new):
    w = log_mean(table, y)
    phi = np.mean((y - np.exp(table @ w)) ** 2 / np.exp(table @ w))
    shape = np.exp(new @ w)[:, None] / (phi - 1)
    return counted(np.cumsum(stats.nbinom.pmf(np.arange(40), shape, 1 / phi), axis=1))


def pinball(table, y, new):
    found = []
    for level in LEVELS:
        weights = 1.0
        for _ in range(15):
            w = fitted(table, y, weights)
            r = y - table @ w
            weights = np.where(r > 0, level, 1 - level) / np.maximum(np.abs(r), 0.01 * y.std())
        found.append(new @ w)
    return np.sort(np.column_stack(found))


def no_inputs(table, y, new):
    return np.tile(np.quantile(y, LEVELS), (len(new), 1))


FEATURES = [as_they_come, first_thoughts, as_reported]
NOISE = {
    "rodents": {
        "Normal": normal,
        "Poisson": poisson,
        "negative binomial": overdispersed,
        "Normal roots": root_normal,
        "scaled residuals": as_counts(scaled_residuals),
    },
    "packages": {
        "Normal": normal,
        "log-Normal": log_normal,
        "log-Normal with a growing spread": on_logs(growing_normal),
        "gamma ratios": gamma_ratios,
        "residuals of logs": on_logs(own_residuals),
        "scaled residuals of logs": on_logs(scaled_residuals),
        "pinball on logs": on_logs(pinball),
    },
    "flights": {
        "Normal": normal,
        "Student-t": student_t,
        "growing Normal": growing_normal,
        "residuals": own_residuals,
        "scaled residuals": scaled_residuals,
        "pinball": pinball,
    },
}


@functools.cache
def forecasts(name, features, noise):
    """The quantiles of the validation rows and of the hidden rows."""
    seen, y = part(name, 0, 2000)
    new = [part(name, 2000, 3000)[0], HIDDEN.cases[1].args[3][name]]
    table = np.vstack([features(name, rows, seen) for rows in new])
    return np.split(noise(features(name, seen, seen), y, table), [1000])


def passed(name, on_validation, on_hidden):
    """The steps that the notebook shows as passed, and those that grading gives."""
    found = []
    for trial in (VISIBLE, HIDDEN):
        lost = set()
        for case in trial.cases:
            quantiles = on_hidden if case.args[3] else on_validation
            result = {"data_set": name, "quantiles": quantiles, "shuffled_loss": CAP[name]}
            if case.rule(result, case.args, case.truth):
                lost.add(case.criterion)
        found.append(set(STEPS) - lost)
    return found


def earned(name, features, noise):
    return passed(name, *forecasts(name, features, noise))[1]


def capped_loss(name, y, quantiles):
    r = y[:, None] - quantiles
    return np.minimum(np.where(r > 0, LEVELS * r, (LEVELS - 1) * r).mean(axis=1), CAP[name]).mean()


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
            if not is_usable or passed("packages", *np.split(outcome.value, [1000]))[1] != set(
                STEPS
            ):
                caught += 1
                continue
            quantiles = model.quantiles(rows, LEVELS)
            assert capped_loss("packages", y, quantiles) < 0.83 * line_loss, source
            assert np.mean(y[:, None] < quantiles, axis=0) == pytest.approx(LEVELS, abs=0.1), source
    assert caught > tried / 3


def forecast_of(model, rows):
    return trained(model, "packages").quantiles(rows, LEVELS)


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


@every_data_set
def test_each_model_report_earns_full_marks(name):
    assert REPORTED[name]().data_set == name
    assert try_on(HIDDEN, REPORTED[name]).share == 1


def test_the_report_on_packages_has_the_reference_as_its_model():
    rows = part("packages", 2000, 3000)[0]
    ours, theirs = (trained(kind(), "packages") for kind in (Forecaster, REPORTED["packages"]))
    assert ours.quantiles(rows, LEVELS) == pytest.approx(theirs.quantiles(rows, LEVELS))


@every_data_set
def test_each_model_report_quotes_what_its_code_prints(name):
    scope = {"np": np, "math": math, "load": load, "Line": Line, "Forecaster": REPORTED[name]}
    lesson = (week("project").folder / "lesson.md").read_text()
    for cell in re.findall(r"(?s)```python\n((?:TRAINING|LEVELS).*?)```", lesson):
        exec(cell, scope)
    with contextlib.redirect_stdout(output := io.StringIO()):
        for task in WRITTEN.values():
            exec(task.code, dict(scope))
    plt.close("all")
    text = " ".join(
        section(task, name)
        for task in WRITTEN
        if task not in ("derive_the_loss", "describe_the_fit")
    )
    printed = output.getvalue()
    quoted = re.findall(r"\d+\.\d+%?", text)
    assert len(quoted) > 20 and set(quoted) <= set(re.findall(r"\d+\.\d+%?", printed))
    above, below = re.search(r"are (\d+) misses more .*? and (\d+) below", text).groups()
    assert f"{above} above, {below} below" in printed
    capped, covered = re.search(r"(\d+) of my rows capped.*? holds (\d+%)", text).groups()
    assert re.search(rf"Forecaster: .*; {capped} rows capped.* covers {covered}", printed)


@every_data_set
def test_each_model_reports_fit_has_converged(name):
    code = reported_code(name)
    longer = re.sub(r"for _ in range\((\d+)\)", r"for _ in range(\g<1>0)", code)
    assert longer != code
    rows, y = part(name, 2000, 3000)
    short, long = (
        capped_loss(name, y, trained(class_in(text)(), name).quantiles(rows, LEVELS))
        for text in (code, longer)
    )
    assert short == pytest.approx(long, rel=0.01)


def slopes(function, *point):
    return optimize.approx_fprime(np.array(point), lambda at: function(*at))


def test_the_report_on_rodents_has_the_right_loss_gradient_and_quantiles():
    model, (rows, y) = trained(REPORTED["rodents"](), "rodents"), part("rodents", 0, 2000)
    mu, u = np.exp(model.features(rows) @ model.w), model.shape
    family = stats.nbinom(u, u / (u + mu))
    assert model.mean_nll(y, mu, u) == pytest.approx(-family.logpmf(y).mean())
    assert np.array_equal(model.quantiles(rows, LEVELS), family.ppf(LEVELS[:, None]).T)
    found = slopes(lambda a: -stats.nbinom.logpmf(9, u, u / (u + np.exp(a))), np.log(4))
    assert found == pytest.approx([(4 - 9) / (1 + 4 / u)], rel=1e-4)
    assert len(model.w) > 100


def test_the_report_on_packages_has_the_right_gradient_and_a_lean():
    r = np.log(90) - 4
    found = slopes(lambda mu, s: -stats.lognorm.logpdf(90, np.exp(s / 2), 0, np.exp(mu)), 4, -1)
    assert found == pytest.approx([-r * np.e, (1 - r**2 * np.e) / 2], rel=1e-4)
    assert stats.skew(trained(Forecaster(), "packages").z) > 0.5


def test_the_report_on_flights_has_the_right_gradient():
    share, c, sigma, y, mu, scale = 0.15, 2.0, 2.2, 130, 100, 12

    def parts(mu, scale):
        return np.array([1 - share, share]) * stats.norm.pdf(
            y, [mu, mu + scale * c], [scale, scale * sigma]
        )

    held, z = parts(mu, scale)[1] / parts(mu, scale).sum(), (y - mu) / scale
    pull = (1 - held) * z + held * (z - c) / sigma**2
    found = slopes(lambda mu, a: -np.log(parts(mu, np.exp(a)).sum()), mu, np.log(scale))
    assert found == pytest.approx([-pull / scale, 1 - z * pull], rel=1e-4)


def test_what_the_model_reports_say_of_the_data():
    (seen, _), (test, _) = part("rodents", 0, 3000), part("rodents", 3000, 4000)
    months = [12 * rows["year"] + rows["month"] for rows in (test, seen)]
    assert np.isin(*months).mean() > 0.9
    # A degree of longitude costs more minutes in January than in July.
    model = trained(REPORTED["flights"](), "flights")
    flight = {key: np.repeat(column[:1], 4) for key, column in model.seen.items()}
    flight |= {"month": np.array([1, 1, 7, 7]), "west_deg": np.array([0, 10, 0, 10])}
    winter, summer = np.diff(model.features(flight) @ model.w)[::2]
    assert winter > summer > 0
