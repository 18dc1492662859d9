"""Each type of value crosses unchanged, and is compared in its own terms."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from autograder.build.verify import try_on
from autograder.course.trials import hidden_trial, visible_trial
from losslab.checking.compare import Tolerance
from losslab.checking.trial import Trial
from losslab.checking.values import Other, agrees, decode, encode
from losslab.declare import Criterion, Exercise, Keywords, Variable

quick = settings(derandomize=True, deadline=None, max_examples=150)
KEYS = st.recursive(
    st.none() | st.integers(-9, 9) | st.text(max_size=3),
    lambda inner: st.tuples(inner, inner),
    max_leaves=3,
)
PLAIN = st.recursive(
    KEYS | st.booleans() | st.floats(allow_nan=False) | st.sets(KEYS, max_size=3),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3) | st.tuples(inner)
    ),
    max_leaves=4,
)
TABLE = pd.DataFrame(
    {"size": [1.5, np.nan, 3.0], "count": [1, 2, 3], "kind": ["a", None, "b"]}, index=[7, 5, 6]
)
TABLES = {
    "mixed": TABLE,
    "empty": TABLE.iloc[:0],
    "no columns": TABLE[[]],
    "dates": pd.DataFrame({"at": pd.date_range("2027-01-01", periods=2, tz="Europe/Paris")}),
    "dated rows": pd.DataFrame({0: [1, 2]}, index=pd.date_range("2027-01-01", periods=2)),
    "categories": TABLE.astype({"kind": "category", "count": "Int64"}),
    "grouped": TABLE.groupby(["kind", "count"]).agg({"size": ["mean", "max"]}),
    "flags": pd.get_dummies(TABLE["kind"]),
}


def crossed(value):
    return decode(json.loads(json.dumps(encode(value))))


@quick
@given(PLAIN)
def test_plain_values_cross_unchanged_and_agree_with_themselves(value):
    assert crossed(value) == value and agrees(crossed(value), value, Tolerance())


@pytest.mark.parametrize("name", TABLES)
def test_tables_cross_unchanged(name):
    table = TABLES[name]
    pd.testing.assert_frame_equal(crossed(table), table, check_freq=False, check_column_type=False)
    assert agrees(crossed(table), table, Tolerance())
    for _, column in table.items():
        pd.testing.assert_series_equal(crossed(column), column, check_freq=False)


def test_long_text_crosses_whole_and_huge_text_says_so():
    assert crossed("ab" * 50_000) == "ab" * 50_000
    assert crossed("a" * 2_000_000) == Other("a huge str")
    assert crossed(np.array(["a", "bc"])).dtype == np.dtype("U2")


DAMAGE = [None, -1, 10**12, "U999999999", "object", [], {}, [[1]]]


def some_place_in(holder, data):
    """A list or a dict at any depth, and one of its keys."""
    keys = list(holder) if isinstance(holder, dict) else range(len(holder))
    key = data.draw(st.sampled_from(keys))
    inner = holder[key]
    if isinstance(inner, dict | list) and inner and data.draw(st.integers(0, 4)):
        return some_place_in(inner, data)
    return holder, key


@quick
@given(st.sampled_from([*TABLES.values(), {1: {2}}, np.array(["a"])]), st.data())
def test_damaged_data_is_refused_or_compared_without_an_error(value, data):
    encoded = json.loads(json.dumps([encode(value)]))
    holder, key = some_place_in(encoded, data)
    holder[key] = data.draw(st.sampled_from(DAMAGE))
    try:
        decoded = decode(encoded[0])
    except ValueError:
        return
    assert agrees(decoded, value, Tolerance()) in (True, False)


def verdict_on(want, got):
    """What the notebook's check says. Grading must give the same share."""

    def reference(number):
        return want

    exercise = Exercise(reference, lambda rng: 1)
    in_the_notebook = try_on(Trial.from_json(visible_trial(exercise).to_json()), lambda number: got)
    in_grading = try_on(hidden_trial(exercise, "secret", "ana"), lambda number: got)
    assert in_grading.share == in_the_notebook.share
    return in_the_notebook


@pytest.mark.parametrize("size", [7, 60_000, 740_000, 10**12])
@pytest.mark.parametrize(
    "holder",
    [
        lambda n: n,
        lambda n: np.array(n)[()],
        lambda n: np.array([3, n]),
        lambda n: [0.5, n],
        lambda n: [[1, 2], [3, n]],
        lambda n: (0.5, n),
        lambda n: {"mean": 0.5, "count": n},
        lambda n: pd.DataFrame({"mean": [0.5], "count": [n]}),
    ],
)
def test_a_whole_number_that_is_off_by_one_is_wrong_however_large(size, holder):
    assert verdict_on(holder(size), holder(size + 1)).share == 0
    assert verdict_on(holder(size), holder(size)).share == 1


@pytest.mark.parametrize("pair", [tuple, list])
def test_a_large_whole_number_leaves_the_others_their_tolerance(pair):
    want = pair([10**12, 1e12])
    assert verdict_on(want, pair([1e12 + 1e-3, 1e12 + 1000])).share == 1


def test_a_variable_that_is_off_by_one_is_wrong_in_the_notebook_too():
    def tally():
        return 0.5, 7_000_000

    exercise = Variable(tally)
    for trial in (visible_trial(exercise), hidden_trial(exercise, "secret", "ana")):
        assert try_on(trial, (0.5, 7_000_000)).share == 1
        assert try_on(trial, (0.5, 7_000_001)).share == 0


@pytest.mark.parametrize(
    ("want", "got", "mistake"),
    [
        ("Ridge", "ridge", "letter_case"),
        ("a b", "a  b\n", "spacing"),
        ("a" * 3000, "a" * 2999, "text_cut_short"),
        ("1", 1, "wrong_type"),
        (["a", "b"], ["b", "a"], "wrong_order"),
        (["a", "b"], ["a", "c"], "wrong_labels"),
        (["a", "b"], "ab", "wrong_type"),
        ([], [0], "wrong_shape"),
        ([], None, "no_return"),
        ({}, [], "wrong_type"),
        ({1, 2}, [1, 2], "wrong_type"),
        ({1, 2}, {1}, "missing_members"),
        ({1: 2}, {"1": 2}, "missing_key"),
        ({(0, 1): None}, {(0, 1): 0}, "wrong_type"),
        (TABLE, TABLE.drop(columns="kind"), "missing_column"),
        (TABLE, TABLE.set_index("kind"), "missing_column"),
        (TABLE.set_index("count"), TABLE, "wrong_index"),
        (TABLE, TABLE.assign(more=1), "extra_column"),
        (TABLE, TABLE.dropna(), "wrong_rows"),
        (TABLE, TABLE.sort_index(), "wrong_order"),
        (TABLE, TABLE.reset_index(drop=True), "wrong_index"),
        (TABLE, TABLE.astype({"count": float}), "wrong_dtype"),
        (TABLE, TABLE.fillna({"kind": "c"}), "wrong_labels"),
        (TABLE, TABLE.assign(count=-TABLE["count"]), "sign"),
        (TABLE, TABLE.fillna({"size": 0}), None),
        (TABLE["count"], TABLE[["count"]], "wrong_type"),
    ],
)
def test_a_wrong_result_is_named(want, got, mistake):
    verdict = verdict_on(want, got)
    assert (verdict.share, verdict.mistake) == (0, mistake)


@pytest.mark.parametrize(
    ("want", "got"),
    [
        (["a", "b"], np.array(["a", "b"])),
        (np.array(["a", "b"]), pd.Series(["a", "b"], index=[5, 4])),
        ([], np.array([])),
        ([1, 2], (1.0, 2.0)),
        ({np.int64(1): 2, 0: 1}, {0: 1.0, 1: 2}),
        (np.array([1.0, 2, 3]), TABLE["count"]),
        (TABLE, TABLE[["kind", "size", "count"]].astype({"count": "int32", "kind": "category"})),
        (pd.cut(TABLE["count"], 2).value_counts(),) * 2,
    ],
)
def test_the_same_in_another_container_is_right(want, got):
    assert verdict_on(want, got).share == 1


def test_a_keyword_can_be_tested():
    def spread(y, *, ddof):
        return y.std(ddof=ddof)

    trial = hidden_trial(
        Exercise(spread, lambda rng: (rng.normal(size=5), Keywords(ddof=1))), "", ""
    )
    assert try_on(trial, spread).share == 1
    assert try_on(trial, lambda y: y.std(ddof=1)).mistake == "wrong_arguments"
    assert try_on(trial, lambda y, ddof=0: y.std()).share == 0


def is_a_sample(result, args, truth):
    return None if set(result) <= set(args[0]) else ("invented", "it has a new label.")


def test_a_rule_gets_labels_as_they_are():
    def sample(labels):
        return labels[:2]

    criterion = Criterion("any", 1, lambda rng: ["a", "b", "c"], is_a_sample)
    trial = Trial.from_json(visible_trial(Exercise(sample, criterion)).to_json())
    assert trial.cases[0].want == ["", ""]
    assert [try_on(trial, f).share for f in (lambda v: v[1:], lambda v: ["a", "z"])] == [1, 0]


def trials_of(value):
    def variable():
        return value

    exercise = Variable(variable)
    return json.dumps(visible_trial(exercise).to_json()), hidden_trial(exercise, "", "")


@quick
@given(arrays.arrays(float, st.integers(1, 4), elements=st.floats(-1e9, 1e9)), st.floats(-9, -3))
def test_a_sealed_check_takes_what_is_near_and_never_more_than_the_hidden_one(value, exponent):
    stored, hidden = trials_of(value)
    off = value + 10**exponent * np.abs(value).max()
    passes = try_on(Trial.from_json(json.loads(stored)), off).share
    assert passes <= try_on(hidden, off).share
    assert passes or exponent > -6.1


@pytest.mark.parametrize(
    "value",
    ["secret", ["secret"], {"secret"}, 271828, TABLE.assign(kind="secret"), {"n": 271828.0}],
)
def test_a_sealed_value_can_be_checked_and_not_read(value):
    stored, _ = trials_of(value)
    assert "secret" not in stored and "271828" not in stored
    trial = Trial.from_json(json.loads(stored))
    assert try_on(trial, value).share == 1
    what_is_stored = decode(json.loads(stored)["cases"][0][2]).form
    assert try_on(trial, what_is_stored).share == 0
