"""The first notebook: its references, and the keys of its trial questions."""

import textwrap

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from lessons import printed, week
from scipy.constants import convert_temperature
from sklearn.preprocessing import normalize

from losslab import load
from reference.basics import count_above, row_shares, to_fahrenheit

examples = settings(derandomize=True, max_examples=40, deadline=None)


def test_fahrenheit_matches_scipy():
    celsius = np.array([-40.0, 0.0, 36.6, 100.0])
    assert to_fahrenheit(celsius) == pytest.approx(convert_temperature(celsius, "C", "F"))


@examples
@given(st.lists(st.integers(-3, 3), min_size=1), st.integers(-3, 3))
def test_count_leaves_out_ties(values, limit):
    assert count_above(values, limit) == len(values) - np.searchsorted(
        sorted(values), limit, side="right"
    )


@examples
@given(arrays(float, array_shapes(min_dims=2, max_dims=2), elements=st.floats(0.01, 100)))
def test_row_shares_match_scikit_learn(table):
    assert row_shares(table) == pytest.approx(normalize(table, norm="l1"))


def test_a_column_is_refused():
    with pytest.raises(ValueError, match="one-dimensional"):
        count_above(np.ones((3, 1)), 0.0)


def test_keys_are_what_numpy_does():
    asked = week("start").questions.asked
    assert asked["try_number"].key == np.array([1, 2, 3]) @ np.array([4, 0, 2])
    for option, shape in zip(
        asked["try_several"].options, [(3,), (4,), (3, 4), (4, 1)], strict=True
    ):
        assert str(shape) in option.text
        if option.correct:
            assert np.broadcast_shapes((4, 3), shape) == (4, 3)
        else:
            with pytest.raises(ValueError):
                np.broadcast_shapes((4, 3), shape)


def test_a_seed_repeats_the_dice_and_a_second_draw_does_not():
    lines = dict(line.split(":", 1) for line in printed("start").splitlines() if ":" in line)
    assert (
        lines["five dice"].strip() == lines["from the start"].strip() != lines["five more"].strip()
    )


def test_it_shows_every_kind_of_answer_and_carries_no_points():
    start = week("start")
    kinds = {
        (bool(question.letters), question.several) for question in start.questions.asked.values()
    }
    assert kinds == {(True, False), (True, True), (False, False)}
    assert start.questions.written
    assert start.syllabus.entry("start").total == 0


def test_the_pattern_for_a_plot_runs_and_its_title_is_true(monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    lesson = (week("start").folder / "lesson.md").read_text()
    pattern = lesson[lesson.index("    import matplotlib") : lesson.index("`plt.plot`")]
    scope = {"penguins": load("penguins")}
    exec(textwrap.dedent(pattern), scope)
    points = scope["plt"].gca().collections[0].get_offsets()
    scope["plt"].close()
    assert np.corrcoef(points.T)[0, 1] > 0.8
