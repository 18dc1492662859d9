"""Every right sample answer gets full marks, no wrong one does, and most wrong ones are named."""

import functools
import inspect
import re

import pytest
from lessons import ROOT, WEEKS, prose, week

from autograder.build.samples import sample_answers
from autograder.course.trials import hidden_trial, visible_trial
from autograder.course.week import reference_function
from losslab.checking.calling import call, code_use
from losslab.checking.known_mistakes import is_finite
from losslab.checking.verdict import failures, judge
from losslab.hints.example import smallest_failure

EXERCISES = [(name, exercise) for name in WEEKS for exercise in week(name).exercises]
every_exercise = pytest.mark.parametrize(("name", "exercise"), EXERCISES)


def trials(name, exercise):
    declared = week(name).exercises[exercise]
    return [
        visible_trial(declared),
        *(hidden_trial(declared, "test", str(seed)) for seed in range(3)),
    ]


def libraries_of(name):
    """The lines of the set-up cell that import a library."""
    lesson = (week(name).folder / "lesson.md").read_text()
    set_up = next(cell for cell in lesson.split("```") if "from losslab import" in cell)
    return "\n".join(re.findall(r"(?m)^(?:import|from) (?!losslab).*", set_up))


@functools.cache
def earlier_functions(name):
    namespace = {key: inspect.unwrap(e.reference) for key, e in week(name).exercises.items()}
    exec(libraries_of(name), namespace)
    for given in re.findall(r"%given (\S+)", prose(name)):
        namespace[given.partition(".")[2]] = reference_function(ROOT, given)
    return namespace


def outcomes(name, exercise, function, trial):
    used = week(name).exercises[exercise].how_used.of(function)
    return [call(used, case.args) for case in trial.cases]


def verdict(name, exercise, source, trial):
    namespace = dict(earlier_functions(name))
    exec(source, namespace)
    function = namespace[exercise]
    return judge(trial, outcomes(name, exercise, function, trial), code_use(function))


def body(source):
    return source.split('"""')[2]


@every_exercise
def test_right_answers_get_full_marks(name, exercise):
    answers = sample_answers(week(name), "right")[exercise]
    assert len(answers) >= 3
    for trial in trials(name, exercise):
        for source in answers:
            result = verdict(name, exercise, source, trial)
            assert result.share == 1, f"{body(source)}\n{result.message}"


@every_exercise
def test_right_answers_agree_on_the_small_examples_of_the_hints(name, exercise):
    trial = visible_trial(week(name).exercises[exercise])
    for source in sample_answers(week(name), "right")[exercise]:
        exec(source, namespace := dict(earlier_functions(name)))
        found = smallest_failure(trial, namespace[exercise])
        has_overflowed = found and not found[1].error and not is_finite(found[1])
        assert found is None or has_overflowed, f"{body(source)}\n{found}"


@every_exercise
def test_wrong_answers_fail_and_are_named(name, exercise):
    answers = sample_answers(week(name), "wrong")[exercise]
    assert len(answers) >= 5
    for trial in trials(name, exercise)[:2]:
        results = {body(source): verdict(name, exercise, source, trial) for source in answers}
        assert [source for source, result in results.items() if result.share == 1] == []
        unnamed = [source for source, result in results.items() if not result.mistake]
        assert len(unnamed) <= 0.15 * len(answers), unnamed


@every_exercise
def test_a_wrong_answer_gets_the_same_share_whoever_hands_it_in(name, exercise):
    students = [
        hidden_trial(week(name).exercises[exercise], "luck", str(seed)) for seed in range(4)
    ]
    for source in sample_answers(week(name), "wrong")[exercise]:
        if "1e-06" in source:  # an error as large as the tolerance falls on either side of it
            continue
        exec(source, namespace := dict(earlier_functions(name)))
        lost = [
            {
                t.cases[i].criterion
                for i in failures(t, outcomes(name, exercise, namespace[exercise], t))
            }
            for t in students
        ]
        assert lost == lost[:1] * len(lost), body(source)


@every_exercise
@pytest.mark.parametrize(
    "cheap", ["0.0", "1.0", "float('nan')", "args[0]", "np.zeros_like(args[0])"]
)
def test_an_answer_that_computes_nothing_earns_nothing(name, exercise, cheap):
    trial = hidden_trial(week(name).exercises[exercise], "test", "cheap")
    assert verdict(name, exercise, f"def {exercise}(*args): return {cheap}", trial).share == 0
