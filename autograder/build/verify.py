"""What a week must satisfy before anyone sees it."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from nbformat import NotebookNode

from losslab.checking.calling import CodeUse, call
from losslab.checking.trial import Trial
from losslab.checking.verdict import Verdict, judge
from losslab.declare import Exercise, Function

from ..course.staff_code import Unsupported
from ..course.trials import hidden_trial, visible_trial
from ..course.week import Week, load_week
from ..problem import Problem
from . import ordinary
from .leaks import answers_of, code_answers_of, find_leak
from .model_answers import BEGIN
from .notebooks import is_test

SEEDS = 5  # hidden trials on which each exercise is tried
FAILING_VALUE = re.compile(r"False|np\.False_|0(\.0*)?")


def try_on(trial: Trial, work: Any) -> Verdict:
    """Judge a function or a value in this process, without a sandbox."""
    return judge(trial, trial.outcomes_of(work), CodeUse())


def _as_a_student_has_it(exercise: Exercise, work: Function) -> Any:
    """A variable's reference is a function, and a student has its result."""
    if not exercise.is_variable:
        return work
    (inputs,) = exercise.criteria[0].draw(None)
    return call(work, inputs.args).value


def verify_exercise(week: Week, exercise: Exercise) -> None:
    """Its reference passes, and each known mistake fails and is named."""
    visible = Trial.from_json(visible_trial(exercise).to_json())
    if all(case.want is None for case in visible.cases):
        advice = "For a plot, declare `plot=Plot()`; for a change in place, `use=`."
        raise Unsupported(
            exercise.reference, f"`{exercise.name}` returns nothing to check. {advice}"
        )
    fault = next(_faults_of(exercise, visible), None)
    if fault:
        raise Problem(f"source/{week.name}/exercises.py: {exercise.name}: {fault}")


def _faults_of(exercise: Exercise, visible: Trial) -> Iterator[str]:
    yield from _faults_of_criteria(exercise, visible)
    yield from _faults_on(visible, exercise, must_name=True)
    for seed in range(SEEDS):
        yield from _faults_on(hidden_trial(exercise, "build", str(seed)), exercise, must_name=False)
    if exercise.terms and not exercise.is_variable:
        yield from _faults_of_terms(visible)


def _faults_of_criteria(exercise: Exercise, visible: Trial) -> Iterator[str]:
    with_inputs = {case.criterion for case in visible.cases}
    for criterion in exercise.criteria:
        if criterion.weight <= 0 or criterion.name not in with_inputs:
            name = criterion.name
            yield f"the criterion {name!r} needs a positive weight and at least one input."
    if not exercise.criteria:
        yield "it has no criteria."


def _faults_on(trial: Trial, exercise: Exercise, must_name: bool) -> Iterator[str]:
    verdict = try_on(trial, _as_a_student_has_it(exercise, exercise.reference))
    if verdict.share < 1:
        yield f"the reference does not get full marks: {verdict.message}"
    if exercise.bug and try_on(trial, exercise.bug).share:
        yield "the function with the bug earns points. It must fail every criterion."
    for mistake in exercise.known_mistakes:
        known = f"the known mistake {mistake.name}"
        for function in mistake.functions:
            verdict = try_on(trial, _as_a_student_has_it(exercise, function))
            if verdict.share == 1:
                yield f"{known} passes. Draw inputs on which it goes wrong."
            elif must_name and verdict.mistake != mistake.name:
                yield f"{known} is diagnosed as {verdict.mistake}: {verdict.message}"


def _faults_of_terms(visible: Trial) -> Iterator[str]:
    for i, case in enumerate(visible.cases):
        terms: Any = [values[i] for values in visible.terms().values()]
        if any(term is None for term in terms) or not np.allclose(sum(terms), case.want):
            yield "its terms do not add up to the reference's result."


def _texts(cell: NotebookNode, output_type: str) -> list[str]:
    return [out.data["text/plain"] for out in cell.outputs if out.output_type == output_type]


def _passes(ordinary_test: NotebookNode) -> bool:
    """Whether it ran without an error, and does not end in False or in 0 points."""
    has_failed = any(output.output_type == "error" for output in ordinary_test.outputs)
    last = "".join(_texts(ordinary_test, "execute_result"))
    return not has_failed and not FAILING_VALUE.fullmatch(last)


def verify_scores(week: Week, executed: NotebookNode) -> None:
    """The hidden part of each test cell ends in the points that it gives."""
    for cell in filter(is_test, executed.cells):
        last = _texts(cell, "execute_result")
        if ordinary.is_ordinary(cell):
            is_full = _passes(cell)
        else:
            is_full = list(map(float, last)) == [cell.metadata.nbgrader.points]
        if not is_full:
            said = " ".join(_texts(cell, "display_data"))
            raise Problem(
                f"source/{week.name}: the solution does not get full marks in {cell.id}. {said}"
            )


def verify_blank(week: Week, executed: NotebookNode) -> None:
    """No test passes in a notebook that nobody has touched."""
    for cell in filter(is_test, executed.cells):
        if ordinary.is_ordinary(cell):
            is_open = not _passes(cell) or any(out.get("name") == "stderr" for out in cell.outputs)
        else:
            is_open = all(text.startswith("…") for text in _texts(cell, "display_data")[:1])
        if not is_open:
            raise Problem(
                f"source/{week.name}: {cell.id} is not left open in an untouched notebook, "
                "so a blank could earn points."
            )


def verify_no_leak(week: Week, released: NotebookNode, beside: dict[str, bytes]) -> None:
    """The handout holds no answer of this week or a later one, no key and no hidden test."""
    secrets = {
        "a solution block": [BEGIN],
        "a hidden test": ["BEGIN HIDDEN TESTS", "autograder.hidden"],
        **answers_of(week),
    }
    names = list(week.syllabus.weeks)
    for later in names[names.index(week.name) + 1 :]:
        secrets |= code_answers_of(load_week(week.root, later, week.syllabus))
    leak = find_leak(secrets, released, beside)
    if leak:
        raise Problem(f"source/{week.name}: {leak}")
