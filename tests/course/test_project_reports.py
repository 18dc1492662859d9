"""The project's model reports earn full marks, and what they say is true."""

import contextlib
import io
import math
import re

import matplotlib.pyplot as plt
import numpy as np
import pytest
from lessons import week
from project_rows import (
    HIDDEN,
    LEVELS,
    REPORTED,
    WRITTEN,
    capped_loss,
    class_in,
    every_data_set,
    part,
    reported_code,
    section,
    trained,
)
from scipy import optimize, stats

from autograder.build.verify import try_on
from losslab import load
from reference.forecasts import Forecaster, Line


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
