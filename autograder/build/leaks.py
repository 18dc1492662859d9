"""Search what is about to go out for the text of answers."""

import ast
import re

from nbformat import NotebookNode

from losslab.declare import Exercise

from ..course.week import Week
from ..grade.bundle import squeezed
from .model_answers import definition_of, function_text

# Anything shorter could stand in a lesson by chance.
TELLING_EXPRESSION, TELLING_EXPLANATION = 18, 31
ONLY_CALLS = re.compile(r"(\w+\([\w,]*\),?)+")

Secrets = dict[str, list[str]]  # what each is, and texts that amount to it


def _bare(code: str) -> str:
    """Without layout, to which a comma before a closing bracket belongs."""
    return re.sub(r",(?=[)\]}])", "", squeezed(code))


def _telltales(exercise: Exercise) -> list[str]:
    """The reference's body or longest method, and its longest expression if that says enough."""
    reference = definition_of(exercise.reference)
    source, expressions = "\n".join(reference.lines), [""]
    for node in ast.walk(reference.node):
        if isinstance(node, ast.Return | ast.Assign) and node.value:
            expressions.append(_bare(ast.get_source_segment(source, node.value) or ""))
    longest = re.sub(r"^float\((.*)\)$", r"\1", max(expressions, key=len))
    found = [_bare(function_text(exercise.reference)[1])]
    if len(longest) >= TELLING_EXPRESSION and not ONLY_CALLS.fullmatch(longest):
        found.append(longest)
    if exercise.bug:  # students are meant to have whatever the wrong function shares with it
        given = _bare(function_text(exercise.bug)[1])
        return [telltale for telltale in found if telltale not in given]
    return found


def code_answers_of(week: Week) -> Secrets:
    return {
        f"the answer to {name} ({week.name})": _telltales(exercise)
        for name, exercise in week.exercises.items()
    }


def answers_of(week: Week) -> Secrets:
    secrets = code_answers_of(week)
    for name, question in week.questions.asked.items():
        whys = [option.why for option in question.right]
        secrets[f"the key to {name}"] = [why for why in whys if len(why) >= TELLING_EXPLANATION]
    for task in week.questions.written:
        secrets[f"the model answer to {task.id}"] = [task.model, *filter(None, [task.code])]
    return secrets


def find_leak(secrets: Secrets, notebook: NotebookNode, beside: dict[str, bytes]) -> str | None:
    """Where the first of the secrets is, as a sentence."""
    texts = {name: data.decode(errors="replace") for name, data in beside.items()}
    texts["the student's notebook"] = "\n".join(cell.source for cell in notebook.cells)
    for place, text in texts.items():
        searched = "" if place.endswith(".csv") else _bare(text)
        for what, telltales in secrets.items():
            for telltale in telltales:
                if _bare(telltale) in searched:
                    return f"{place} holds {what}: {telltale[:70]}"
    return None
