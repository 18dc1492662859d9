"""Search what is about to go out for the text of answers."""

import ast
import re

from nbformat import NotebookNode

from losslab.declare import Exercise, Function

from ..course.week import Week
from ..grade.bundle import squeezed
from .definitions import definition_of, function_text

# In characters. Anything shorter could stand in a lesson by chance.
TELLING_EXPRESSION, TELLING_EXPLANATION = 18, 31
QUOTED = 70  # characters of a leak
ONLY_CALLS = re.compile(r"(\w+\([\w,]*\),?)+")

Secrets = dict[str, list[str]]  # what each is, and texts that amount to it


def _bare(code: str) -> str:
    """Without layout, to which a comma before a closing bracket belongs."""
    return re.sub(r",(?=[)\]}])", "", squeezed(code))


def _telltales(exercise: Exercise) -> list[str]:
    """The reference's body or longest method, and its longest expression if that says enough."""
    found = [_bare_body(exercise.reference)]
    longest = _longest_expression(exercise.reference)
    if len(longest) >= TELLING_EXPRESSION and not ONLY_CALLS.fullmatch(longest):
        found.append(longest)
    if exercise.bug:  # students are meant to have whatever the wrong function shares with it
        given = _bare_body(exercise.bug)
        return [telltale for telltale in found if telltale not in given]
    return found


def _bare_body(function: Function) -> str:
    _, body = function_text(function)
    return _bare(body)


def _longest_expression(function: Function) -> str:
    """Of those that it assigns or returns, without a `float(...)` round it."""
    definition = definition_of(function)
    expressions = [""]
    for node in ast.walk(definition.node):
        if isinstance(node, ast.Return | ast.Assign) and node.value:
            expressions.append(_bare(definition.expression(node.value)))
    return re.sub(r"^float\((.*)\)$", r"\1", max(expressions, key=len))


def code_answers_of(week: Week) -> Secrets:
    return {
        f"the answer to {name} ({week.name})": _telltales(exercise)
        for name, exercise in week.exercises.items()
    }


def answers_of(week: Week) -> Secrets:
    """Its exercises' references, its questions' explanations and its model answers."""
    secrets = code_answers_of(week)
    for name, question in week.questions.asked.items():
        whys = [option.why for option in question.right]
        secrets[f"the key to {name}"] = [why for why in whys if len(why) >= TELLING_EXPLANATION]
    for task in week.questions.written:
        texts = [task.model, task.code] if task.code else [task.model]
        secrets[f"the model answer to {task.id}"] = texts
    return secrets


def find_leak(secrets: Secrets, notebook: NotebookNode, beside: dict[str, bytes]) -> str | None:
    """Where the first of the secrets is, as a sentence."""
    texts = {name: data.decode(errors="replace") for name, data in beside.items()}
    texts["the student's notebook"] = "\n".join(cell.source for cell in notebook.cells)
    for place, text in texts.items():
        if place.endswith(".csv"):
            continue
        searched = _bare(text)
        for what, telltales in secrets.items():
            for telltale in telltales:
                if _bare(telltale) in searched:
                    return f"{place} holds {what}: {telltale[:QUOTED]}"
    return None
