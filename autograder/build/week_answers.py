"""A week's references, written out for its notebook and for the grader's stand-ins."""

import contextlib
import re

from ..course.lesson import code_cells, is_set_up
from ..course.staff_code import Unsupported, import_path, staff_code
from ..course.week import Week, reference_function
from ..decoding import read_source
from ..grade.names import names
from .model_answers import SOLUTION, ModelAnswers, unmarked


def model_answers(week: Week) -> dict[str, str]:
    """Each exercise's solution cell by its name, and each given function's as in "losses.mse".

    The cell that has an exercise's bug is under `with_bug(name)`.
    """
    code = code_cells(read_source(week.folder / "lesson.md"))
    given = [name for _, cell in code for name in re.findall(r"(?m)^%given +(\S+)", cell)]
    set_up = [cell for part, cell in code if is_set_up(part, cell)]
    known = {"np", *week.exercises, *(name.partition(".")[2] for name in given)}
    known.update(*(names(cell).binds for cell in set_up))
    in_the_lesson = known.union(*(names(cell).binds for _, cell in code))
    staffs = [folder for folder in import_path(week.root, week.name) if folder.name != "files"]
    for_code, for_variables = ModelAnswers(known, staffs), ModelAnswers(in_the_lesson, staffs)
    with staff_code(week.root):
        models = {name: for_code.of_code(reference_function(week.root, name)) for name in given}
        for name, exercise in week.exercises.items():
            write = for_variables.of_variable if exercise.is_variable else for_code.of_code
            models[name] = write(exercise.reference)
            if exercise.bug:
                models[with_bug(name)] = _with_body_of(write(exercise.bug), models[name])
    return models


def with_bug(exercise: str) -> str:
    return f"{exercise} with its bug"


def _with_body_of(wrong: str, model: str) -> str:
    body = next(SOLUTION.finditer(wrong))[0]
    return unmarked(SOLUTION.sub(lambda block: body, model))


def reference_code(week: Week, given: list[str]) -> str:
    """The week's right functions and classes, for a process that has nothing of the notebook's."""
    references = [reference_function(week.root, name) for name in given]
    references += [e.reference for e in week.exercises.values() if not e.is_variable]
    known = {"np", *(reference.__name__ for reference in references)}
    answers, written = ModelAnswers(known, import_path(week.root, week.name)), []
    for reference in references:
        # One that imports a module from files/ cannot stand in: a student could replace that.
        with contextlib.suppress(Unsupported):
            written.append(unmarked(answers.of_code(reference)))
    return "\n".join(["import numpy as np", *written])
