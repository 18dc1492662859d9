"""A plot is judged by what it shows, whichever calls drew it."""

import matplotlib.pyplot as plt
import pandas as pd
import pytest
import seaborn as sns

from autograder.build.verify import try_on
from autograder.course.trials import visible_trial
from losslab.checking.trial import Trial
from losslab.declare import Exercise, Plot


def birds(rng):
    kinds = ["wren"] * 2 + ["auk"] * 3 + ["tern"] * 5
    yield pd.DataFrame({"kind": kinds, "bill": rng.normal(size=10), "mass": rng.normal(size=10)})


def counts(t):
    sizes = t.kind.value_counts().sort_index()
    plt.bar(sizes.index, sizes)


def coloured(t):
    sns.scatterplot(t, x="bill", y="mass", hue="kind")


def plain(t):
    plt.scatter(t.bill, t.mass)


def histogram(t):
    plt.hist(t.mass, bins=4)


def by_kind(t):
    for _, rows in t.groupby("kind"):
        plt.plot(rows.bill, rows.mass, "o")


CASES = [
    (counts, lambda t: sns.countplot(t, x="kind"), "right"),
    (counts, lambda t: t.kind.value_counts().plot.bar(), "right"),
    (counts, lambda t: t.kind.value_counts().plot.barh(), "right"),
    (
        counts,
        lambda t: sns.barplot(x=(n := t.kind.value_counts()).index, y=n, hue=n.index),
        "right",
    ),
    (counts, lambda t: plt.bar(t.kind.unique(), [3, 5, 2]), "wrong_order"),
    (counts, lambda t: plt.bar([0, 1, 2], [3, 5, 2]), "wrong_categories"),
    (coloured, by_kind, "right"),
    (coloured, lambda t: plt.scatter(t.bill, t.mass, c=t.kind.factorize()[0]), "right"),
    (coloured, plain, "missing_series"),
    (plain, by_kind, "right"),
    (plain, lambda t: plt.scatter(t.mass, t.bill), "swapped_axes"),
    (plain, lambda t: plt.plot(t.bill, t.mass), "missing_series"),
    (plain, lambda t: None, "missing_series"),
    (histogram, lambda t: plt.hist(t.mass, bins=4, histtype="step"), "right"),
    (histogram, lambda t: plt.hist(t.mass, bins=4, histtype="stepfilled"), "right"),
    (histogram, lambda t: sns.histplot(t.mass, bins=4), "right"),
    (histogram, lambda t: plt.hist(t.mass, bins=5), "missing_series"),
]


@pytest.mark.parametrize(("reference", "theirs", "named"), CASES)
def test_a_plot(reference, theirs, named):
    trial = Trial.from_json(visible_trial(Exercise(reference, birds, plot=Plot())).to_json())
    verdict = try_on(trial, theirs)
    assert (verdict.share, verdict.mistake) == ((1, None) if named == "right" else (0, named))
    assert not plt.get_fignums()


def test_a_figure_that_was_open_is_left_as_it_was():
    trial = visible_trial(Exercise(plain, birds, plot=Plot()))
    figure = plt.figure()
    assert try_on(trial, plain).share == 1
    assert plt.gcf() is figure and not figure.axes
    plt.close(figure)
