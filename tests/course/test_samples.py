"""Every right sample answer gets full marks, no wrong one does, and most wrong ones are named."""

import functools
import inspect
import re

import pytest
from lessons import ROOT, WEEKS, exercises_of, prose, week

from autograder.build.samples import sample_answers
from autograder.course.trials import hidden_trial, visible_trial
from autograder.course.week import reference_function
from losslab.checking.calling import code_use
from losslab.checking.known_mistakes import is_finite
from losslab.checking.verdict import failures, judge
from losslab.hints.example import smallest_failure

# Each of these takes seconds to check.
SLOW = ("Forecaster", "fit_predict", "gradient_is_right")
# A wrong formula may give the right result here, since it is clipped or underflows.
EASILY_LUCKY = ("best_blend", "log_softmax")
every_exercise = pytest.mark.parametrize(("name", "exercise"), exercises_of(WEEKS, SLOW))


@functools.cache
def trials(name, exercise):
    """The visible one, and the hidden ones of three students."""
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


def defined(name, exercise, source):
    """An answer, with the week's other functions at hand."""
    namespace = dict(earlier_functions(name))
    exec(source, namespace)
    return namespace[exercise]


def verdict(name, exercise, source, trial):
    function = defined(name, exercise, source)
    return judge(trial, trial.outcomes_of(function), code_use(function))


def criteria_lost(trial, function):
    failed = failures(trial, trial.outcomes_of(function))
    return {trial.cases[position].criterion for position in failed}


def body(source):
    return source.split('"""')[2]


@every_exercise
def test_right_answers_get_full_marks(name, exercise):
    answers = sample_answers(week(name), "right")[exercise]
    assert len(answers) >= 3, "samples.toml needs more right answers"
    for trial in trials(name, exercise):
        for source in answers:
            result = verdict(name, exercise, source, trial)
            assert result.share == 1, f"{body(source)}\n{result.message}"


@every_exercise
def test_right_answers_agree_on_the_small_examples_of_the_hints(name, exercise):
    trial = trials(name, exercise)[0]
    for source in sample_answers(week(name), "right")[exercise]:
        found = smallest_failure(trial, defined(name, exercise, source))
        has_overflowed = found and not found[1].error and not is_finite(found[1])
        assert found is None or has_overflowed, f"{body(source)}\n{found}"


@every_exercise
def test_wrong_answers_fail_and_are_named(name, exercise):
    answers = sample_answers(week(name), "wrong")[exercise]
    assert len(answers) >= 5, "samples.toml needs more wrong answers"
    for trial in trials(name, exercise)[:2]:
        results = {body(source): verdict(name, exercise, source, trial) for source in answers}
        assert [source for source, result in results.items() if result.share == 1] == []
        unnamed = [source for source, result in results.items() if not result.mistake]
        assert len(unnamed) <= 0.15 * len(answers), unnamed


@every_exercise
def test_a_wrong_answer_gets_the_same_share_whoever_hands_it_in(name, exercise):
    seeds = range(100 if exercise in EASILY_LUCKY else 4)
    students = [hidden_trial(week(name).exercises[exercise], "luck", str(seed)) for seed in seeds]
    for source in sample_answers(week(name), "wrong")[exercise]:
        if "1e-06" in source:  # an error as large as the tolerance falls on either side of it
            continue
        function = defined(name, exercise, source)
        lost = [criteria_lost(trial, function) for trial in students]
        assert lost == lost[:1] * len(lost), body(source)


@every_exercise
def test_an_answer_that_computes_nothing_earns_nothing(name, exercise):
    trial = hidden_trial(week(name).exercises[exercise], "test", "cheap")
    for cheap in ("0.0", "1.0", "float('nan')", "args[0]", "np.zeros_like(args[0])"):
        source = f"def {exercise}(*args): return {cheap}"
        assert verdict(name, exercise, source, trial).share == 0, source
