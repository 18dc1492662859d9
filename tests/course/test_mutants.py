"""Mutate every reference: its hidden check has to catch each mutant that behaves differently.

A mutant that passes is probed with the inputs of other seeds: as they are, scaled and shifted, and
rounded so that they tie. It is harmless only if it still agrees with the reference there. Where
many results are right, it has to meet the docstring, as its function in `oracles/` states it.
"""

import inspect
import os
import runpy
from pathlib import Path

import numpy as np
import pytest
from lessons import WEEKS, exercises_of, week
from mutation import mutants

from autograder.build.definitions import function_text
from autograder.course.trials import as_judged, hidden_trial
from losslab.checking.calling import call
from losslab.checking.known_mistakes import is_finite
from losslab.checking.values import agrees
from losslab.checking.values.tensors import is_tensor
from losslab.checking.verdict import passes

SEEDS = int(os.environ.get("LOSSLAB_SEEDS", "1"))


def oracle(name, function):
    return runpy.run_path(str(Path(__file__).parent / "oracles" / f"{name}.py"))[function]


def changed(args, change):
    def one(arg):
        if is_tensor(arg) and arg.is_floating_point():
            return arg.new_tensor(change(arg.detach().numpy()), requires_grad=arg.requires_grad)
        return change(arg) if isinstance(arg, np.ndarray) and arg.dtype == float else arg

    return tuple(map(one, args))


def probes_for(exercise):
    rng = np.random.default_rng(0)

    def disturb(x):
        return x * rng.choice([0.3, 1, 3]) + rng.choice([0, 1]) * x.std() * rng.normal(size=x.shape)

    drawn = [
        case.args for seed in range(5) for case in hidden_trial(exercise, "probes", str(seed)).cases
    ]
    return [*drawn, *(changed(args, change) for args in drawn for change in (disturb, np.round))]


def is_caught(mutant, trial):
    """As `failures` has it, but with no call after the first case that fails."""
    previous = None
    for case in trial.cases:
        outcome = call(mutant, case.args)
        if not passes(case, outcome, previous, trial.tolerance):
            return True
        previous = outcome.value
    return False


def judge_of_behaviour(name, exercise, tolerance):
    """A function that tells whether a mutant does what the exercise asks."""
    probes = probes_for(exercise)
    if any(criterion.rule for criterion in exercise.criteria):
        meets_the_docstring = oracle(name, exercise.name)
        return lambda mutant: meets_the_docstring(mutant, probes)
    reference = as_judged(exercise, exercise.reference)
    wanted = [(args, call(reference, args)) for args in probes]

    def agrees_with_the_reference(mutant):
        return all(
            agrees(call(mutant, args).value, want.value, tolerance)
            for args, want in wanted
            if is_finite(want)
        )

    return agrees_with_the_reference


# The project's class has its mutants in test_project_check.py.
OF_FUNCTIONS = [name for name in WEEKS if name != "project"]
SLOW = ("gradient_is_right", "price_list")  # each has mutants that take seconds
EASILY_LUCKY = ("lasso_weight", "nested_scores")  # a mutant may fall on the right side of a choice


@pytest.mark.parametrize(("name", "function"), exercises_of(OF_FUNCTIONS, SLOW))
def test_no_mutant_that_behaves_differently_survives(name, function):
    exercise = week(name).exercises[function]
    seeds = max(SEEDS, 10) if function in EASILY_LUCKY else SEEDS
    trials = [hidden_trial(exercise, "mutants", str(seed)) for seed in range(seeds)]
    behaves_well = judge_of_behaviour(name, exercise, trials[0].tolerance)
    assert behaves_well(as_judged(exercise, exercise.reference))
    sources = mutants("\n".join(function_text(exercise.reference)))
    harmless, survivors = [], []
    for source in sources:
        scope = dict(inspect.unwrap(exercise.reference).__globals__)
        exec(source, scope)
        mutant = as_judged(exercise, scope[function])
        if all(is_caught(mutant, trial) for trial in trials):
            continue
        if behaves_well(mutant):
            harmless.append(source)
        else:
            survivors.append(source)
    print(f"\n{function}: {len(sources)} mutants, {len(harmless)} harmless")
    assert len(harmless) < len(sources)
    assert not survivors, "\n\n".join(survivors)
