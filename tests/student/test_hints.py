"""The later stages of a hint, and the bounds of their search."""

import inspect
import linecache

import numpy as np
import pytest
from lessons import WEEKS, week

from autograder.build.verify import try_on
from autograder.course.trials import visible_trial
from losslab.hints.stages import later_stages

NO_HURRY = 60  # seconds, so that only the count of lines run ends a search
OVERWRITES = """def mse(y, y_hat):
    total = 0
    for a, b in zip(y, y_hat):
        total = (a - b) ** 2
    return total / len(y)"""


def defined(source, name, week_name="week03", **variables):
    exercises = week(week_name).exercises
    namespace = {key: inspect.unwrap(e.reference) for key, e in exercises.items()}
    file = f"<{source}>"
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    exec(compile(source, file, "exec"), namespace := {**namespace, "np": np, **variables})
    return visible_trial(exercises[name]), namespace[name]


def stages(source, name="mse", **variables):
    trial, function = defined(source, name, **variables)
    return later_stages(trial, name, function, set(week("week03").exercises), NO_HURRY)


@pytest.mark.parametrize(
    ("source", "lines"),
    [
        (OVERWRITES, [4]),
        ("def mse(y, p):\n    r = y + p\n    return np.mean(r**2)", [2]),
        ("def mse(y, p):\n    r = y - p\n    return np.mean(r) ** 2", [3]),
        ("def mse(y, p):\n    r = y + p\n    s = r**2\n    return np.sum(s)", [2, 4]),
        ("def sq(r):\n    return r * 2\ndef mse(y, p):\n    return np.mean(sq(y - p))", [2]),
        # Two missing steps, one of them a factor.
        ("def mse(y, p):\n    r = y - p\n    s = sum(r)\n    return s / 3", [3, 4]),
        # The two names share one array.
        (
            "def mse(y, p):\n    a = b = np.zeros(len(y))\n    a[:] = y\n    b[:] = p\n"
            "    return np.mean((a - b) ** 2)",
            [2],
        ),
        ("def mse(y, p):\n    return np.corrcoef(y, p)[0, 1]", []),
    ],
)
def test_the_line_is_found_and_the_edit_is_not_told(source, lines):
    found = stages(source)
    assert [place.line for place in found.location.places] == lines
    assert all(place.text in source for place in found.location.places)


def test_an_edit_that_mends_one_of_two_slips_says_so():
    source = """def restore_units(mu, log_var, centre, scale):
    mean = (mu + centre) * scale
    return mean, np.tanh(log_var) * np.sin(scale)"""
    trial, function = defined(source, "restore_units", "week07")
    found = later_stages(trial, "restore_units", function, set(), NO_HURRY)
    assert [place.line for place in found.location.places] == [2]
    assert "Another part stays wrong" in found.where


def test_the_example_can_be_worked_by_hand():
    shown = dict(line.split(" = ") for line in stages(OVERWRITES).example.split("\n")[:2])
    y, y_hat = (np.array(eval(shown[name])) for name in ("y", "y_hat"))
    assert len(y) == 2 and y.dtype == y_hat.dtype == int
    assert f"Right is: {np.mean((y - y_hat) ** 2):g}" in stages(OVERWRITES).example


@pytest.mark.parametrize(
    "risky",
    [
        "i = 0\n    while i < 3:\n        i += 1",
        "rows = [1]\n    while len(rows) < 4:\n        rows = rows + rows",
        "big = np.zeros((1000 + 1000) + 900000)",
        "rows = []\n    for a in y:\n        rows.append(a)\n    np.array(rows)",
        "sides = np.full(9, 9)\n    np.ones(len(sides))",
        "a, b = (np.c_[v, v] for v in (y, p))\n    np.linalg.lstsq(a, y)",
        "order = np.arange(20)[::-1]\n    np.tile(np.arange(3), len(order))",
        "seed = 2**33\n    np.random.default_rng(seed).permutation(len(y))",
        "k = 9\n    k = k * 2 + 9 ** (k - 7) * 99999",
    ],
)
def test_the_search_survives_edits_that_loop_or_allocate(risky):
    found = stages(f"def mse(y, p):\n    {risky}\n    return np.corrcoef(y, p)[0, 1]")
    assert found.example and not found.location.places


def test_the_search_changes_no_variable_of_the_notebook():
    table = np.ones(2)
    source = "def mse(y, p):\n    t = table\n    u = t + 1\n    u *= 2\n    return np.sum(y) * t[0]"
    stages(source, table=table)
    assert table.tolist() == [1, 1]


def test_a_students_line_stays_text():
    found = stages("def mse(y, p):\n    return np.mean((y + p) ** 2)  # <script>")
    assert "&lt;script&gt;" in found.as_html() and "<script>" not in found.as_html()


@pytest.mark.parametrize("name", WEEKS)
def test_every_example_is_what_the_reference_gives(name):
    for key, exercise in week(name).exercises.items():
        found = later_stages(visible_trial(exercise), key, exercise.reference, set(), NO_HURRY)
        assert not found.titled


def verdict(week_name, name, body):
    signature = ", ".join(inspect.signature(week(week_name).exercises[name].reference).parameters)
    return try_on(*defined(f"def {name}({signature}):\n    {body}", name, week_name))


def test_no_slip_is_invented():
    body = "r = y - x @ w - b; return -2 * sum(r) * sum(x) / len(y), -2 * r.mean()"
    assert "second" not in verdict("week04", "mse_gradient", body).message
    shadows = verdict("week03", "rmse", "mse = mse(y, y_hat); return mse**0.5").message
    assert "`mse`" in shadows and "loop" not in shadows
    wrong_count = (
        "v = next(iter(locals().values())); m = v.mean(axis=1); best = v[m.argmin()]; "
        "return np.argmax(m <= m.min() + best.std(ddof=1) / np.sqrt(len(v)))"
    )
    assert verdict("week12", "one_se_choice", wrong_count).mistake == "wrong_count"


def test_a_leaking_split_ranks_below_one_that_loses_a_row():
    shuffle = "g = np.random.default_rng(seed); p = g.permutation(n); k = 4 * n // 5; return "
    leaking = verdict("week01", "split_indices", shuffle + "p[:k], g.permutation(n)[k:]")
    losing = verdict("week01", "split_indices", shuffle + "p[:k], p[k + 1 :]")
    assert (leaking.share, leaking.mistake) == (0, "parts_overlap")
    assert (losing.share, losing.mistake) == (pytest.approx(2 / 3), "row_lost")


def test_shares_still_add_up_to_one_in_a_small_example():
    examples = visible_trial(week("week10").exercises["mixture_nll"]).examples()
    assert examples and all(case.args[1].sum() == pytest.approx(1) for case in examples)


def test_a_large_input_with_no_one_right_result_is_not_shown():
    source = (
        "def fit_predict(x_train, y_train, x_new):\n    return x_new[:, 0], x_new[:, 0] * 0 + 1"
    )
    trial, function = defined(source, "fit_predict", "week12")
    assert later_stages(trial, "fit_predict", function, set(), 0).titled == {}
