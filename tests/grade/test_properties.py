"""Seeded property tests of the two readers that students can feed: notebooks, and replies."""

import contextlib
import functools
import json
import os
import tempfile
from pathlib import Path

import numpy as np
from classroom import Classroom, Notebook
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from lessons import week

from autograder.bundling.make import make_bundle
from autograder.course.folder import Course
from autograder.course.trials import visible_trial
from autograder.grade.bundle import Role
from autograder.grade.find import Work
from autograder.grade.notebook import read_cells
from autograder.grade.rebuild import rebuild
from autograder.grade.result import Held
from autograder.sandbox.replies import Reply
from losslab.checking.calling import CodeUse, Outcome
from losslab.checking.compare import Tolerance
from losslab.checking.values import decode, encode
from losslab.checking.verdict import judge

quick = settings(
    derandomize=True, deadline=None, max_examples=int(os.environ.get("LOSSLAB_EXAMPLES", "100"))
)
TRIALS = [visible_trial(exercise) for exercise in week("week03").exercises.values()]
OF_ONE_ARRAY = [trial for trial in TRIALS if not isinstance(trial.cases[0].want, tuple)]
NOTEBOOK_KEYS = "cells cell_type source metadata nbgrader grade_id worksheets attachments id"
REPLY_KEYS = "array kind shape tuple dict other def value error"
KEYS = NOTEBOOK_KEYS.split() + REPLY_KEYS.split()
WORDS = st.sampled_from(
    ["code", "markdown", "mse", "test_mse", "f", "AAAAAAAAAAA=", "def mse(", "\0", "%%x\n 1"]
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | WORDS,
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4)
    ),
    max_leaves=12,
)
NUMBERS = arrays.arrays(float, arrays.array_shapes(min_dims=0, max_dims=2, min_side=0, max_side=4))
CELLS = st.fixed_dictionaries(
    {"cell_type": WORDS, "source": JSON, "metadata": JSON, "attachments": JSON, "id": WORDS}
)


@functools.cache
def week_3s_master():
    with tempfile.TemporaryDirectory() as folder:
        room = Classroom.new(Path(folder))
        return make_bundle(Course(room.root), "week03").masters[0]


@quick
@given(JSON | st.fixed_dictionaries({"cells": st.lists(CELLS)}))
def test_any_json_is_held_or_rebuilt_around_the_whole_master(data):
    master = week_3s_master()
    with contextlib.suppress(Held):
        notebook = rebuild(master, read_cells("x.ipynb", json.dumps(data).encode()))
        assert [answer.item for answer in Work(master, notebook).answers] == master.items
        assert [cell.master for cell in notebook if cell.master] == master.cells


@quick
@given(st.randoms(use_true_random=True), st.booleans())
def test_no_mix_of_harmless_edits_changes_an_answer(rng, strip):
    def answers(notebook):
        rebuilt = rebuild(week_3s_master(), read_cells("x.ipynb", bytes(notebook)))
        return {cell.master.name: cell.answer for cell in rebuilt if cell.role is Role.SLOT}

    notebook = Notebook.solved()
    expected = answers(notebook)
    for name in rng.sample([name for name in expected if name in week("week03").exercises], 4):
        answer, stub = notebook.cell(name)["source"], Notebook.blank().cell(name)["source"]
        edit = rng.randrange(6)
        if edit == 0:
            notebook.copy(name, stub, rng.randrange(2))
        elif edit == 1:
            notebook.write(name, stub).add(name, answer, offset=rng.randrange(3))
        elif edit == 2:
            notebook.delete(f"test_{name}")
        elif edit == 3:
            notebook.move(rng.choice([name, f"test_{name}"]), rng.randrange(len(notebook.cells)))
        else:
            notebook.add(name, "print('trying something')", offset=rng.randrange(3))
    found = answers(notebook.stripped() if strip else notebook)
    for task in week("week03").questions.written:  # a marker also sees code that lands beside it
        assert expected.pop(task.id) in found.pop(task.id)
    assert found == expected


@quick
@given(
    st.sampled_from(TRIALS),
    JSON | NUMBERS.map(encode),
    st.sampled_from(["value", "error", "printed"]),
)
def test_any_reply_is_refused_or_judged_and_earns_nothing(trial, value, key):
    try:
        reply = Reply.model_validate_json(
            json.dumps({"outcomes": [{key: value}] * len(trial.cases)})
        )
    except ValueError:
        return
    assert judge(trial, reply.outcomes, CodeUse()).share == 0


@quick
@given(st.sampled_from(OF_ONE_ARRAY), st.data())
def test_any_numbers_of_the_right_shape_get_a_message(trial, data):
    outcomes = [
        Outcome(data.draw(arrays.arrays(float, np.shape(case.want)))) for case in trial.cases
    ]
    verdict = judge(trial, outcomes, CodeUse())
    assert verdict.share < 1 and verdict.message


@quick
@given(NUMBERS)
def test_arrays_cross_unchanged(array):
    np.testing.assert_array_equal(
        decode(json.loads(json.dumps(encode((array, 1)))))[0], array, strict=True
    )


@quick
@given(
    st.floats(width=32), st.sampled_from([0, 1e-7, 2e-6, -1e-3, np.inf, np.nan]), st.floats(0, 1e-3)
)
def test_a_plain_number_is_compared_as_an_array_is(want, error, absolute):
    tolerance = Tolerance(absolute=absolute)
    got = want * (1 + error)
    as_arrays = tolerance.close(np.array([got]), np.array([want]))
    assert tolerance.is_close_number(got, want) == as_arrays
