"""The project's rows, its two checks and its model reports, for the tests of them."""

import functools
import math
import re

import numpy as np
import pytest
from lessons import week

from autograder.course.trials import hidden_trial, visible_trial
from losslab import load

NAMES = ["rodents", "packages", "flights"]
EXERCISE = week("project").exercises["Forecaster"]
VISIBLE = visible_trial(EXERCISE)
HIDDEN = hidden_trial(EXERCISE, "test", "ana")
LEVELS = VISIBLE.cases[0].args[2]
CAP = VISIBLE.cases[0].truth["cap"]
STEPS = list(VISIBLE.weights)
AHEAD = STEPS[0]
WRITTEN = {task.id: task for task in week("project").questions.written}
every_data_set = pytest.mark.parametrize("name", NAMES)


@functools.cache
def part(name, start, stop):
    """Some of a data set's public rows, and their targets."""
    rows = {key: column[start:stop] for key, column in load(name).items()}
    return rows, rows.popitem()[1]


def section(task, name):
    """One data set's part of a model answer."""
    return re.search(rf"(?s)\*\*{name.title()}\.\*\*(.*?)(\n\n\*\*|$)", WRITTEN[task].model)[1]


def reported_code(name):
    """The class in a data set's model report."""
    return re.search(r"(?s)```python\n(.*?)```", section("describe_the_fit", name))[1]


def class_in(code):
    exec(code, scope := {"np": np, "math": math})
    return scope["Forecaster"]


REPORTED = {name: class_in(reported_code(name)) for name in NAMES}


def trained(model, name):
    model.fit(*part(name, 0, 2000))
    return model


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


def capped_loss(name, y, quantiles):
    r = y[:, None] - quantiles
    return np.minimum(np.where(r > 0, LEVELS * r, (LEVELS - 1) * r).mean(axis=1), CAP[name]).mean()
