"""A week's references, written out for its notebook and for the grader's stand-ins."""

import contextlib
import re

from ..course.lesson import code_cells, read_lesson, set_up_cells
from ..course.staff_code import Unsupported, import_path, staff_code
from ..course.week import Week, reference_function
from ..grade.names import names
from .model_answers import SOLUTION, ModelAnswers, unmarked


def model_answers(week: Week) -> dict[str, str]:
    """Each exercise's solution cell by its name, and each given function's as in "losses.mse".

    The cell that has an exercise's bug is under `with_bug(name)`.
    """
    lesson = read_lesson(week.folder)
    code = [cell for _, cell in code_cells(lesson)]
    given = re.findall(r"(?m)^%given +(\S+)", "\n".join(code))
    # A function may count on the set-up cell and on other exercises, and a variable on any cell.
    known = {"np", *week.exercises, *_bound_in(set_up_cells(lesson))}
    known.update(name.partition(".")[2] for name in given)
    not_handed_out = [week.folder, week.root / "source"]
    for_code = ModelAnswers(known, not_handed_out)
    for_variables = ModelAnswers(known | _bound_in(code), not_handed_out)
    with staff_code(week.root):
        models = {name: for_code.of_code(reference_function(week.root, name)) for name in given}
        for name, exercise in week.exercises.items():
            write = for_variables.of_variable if exercise.is_variable else for_code.of_code
            models[name] = write(exercise.reference)
            if exercise.bug:
                models[with_bug(name)] = _with_body_of(write(exercise.bug), models[name])
    return models


def _bound_in(cells: list[str]) -> set[str]:
    bound: set[str] = set()
    for cell in cells:
        bound |= names(cell).binds
    return bound


def with_bug(exercise: str) -> str:
    return f"{exercise} with its bug"


def _with_body_of(wrong: str, model: str) -> str:
    """The model's name and docstring, over the wrong function's body."""
    body = next(SOLUTION.finditer(wrong))[0]
    return unmarked(SOLUTION.sub(lambda block: body, model))


def reference_code(week: Week, given: list[str]) -> str:
    """The week's right functions and classes, for a process that has nothing of the notebook's."""
    references = [reference_function(week.root, name) for name in given]
    references += [each.reference for each in week.exercises.values() if not each.is_variable]
    known = {"np", *(reference.__name__ for reference in references)}
    answers = ModelAnswers(known, import_path(week.root, week.name))
    written = []
    for reference in references:
        # One that imports a module from files/ cannot stand in: a student could replace that.
        with contextlib.suppress(Unsupported):
            written.append(unmarked(answers.of_code(reference)))
    return "\n".join(["import numpy as np", *written])
