"""The cells that a lesson's directives stand for.

The migration from format 1 composes these again. Read docs/architecture.md before you change one.
"""

import html
import json
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from losslab.declare import Exercise

from ..course.outline import marking_guide
from ..course.questions import Card, Question, Written
from ..rounding import worth
from .model_answers import BEGIN, END, unmarked
from .student_copy import HANDED_OUT_AS
from .week_answers import with_bug


def role(name: str, **flags: Any) -> dict[str, Any]:
    """nbgrader's metadata for a cell."""
    unset = dict.fromkeys(("grade", "solution", "locked", "task"), False)
    return {"nbgrader": {"schema_version": 3, "grade_id": name, **unset, **flags}}


def _test(week: str, name: str, visible: str, answer: str, points: float) -> NotebookNode:
    """The check that a student sees, and under it the one that the build runs on `answer`."""
    source = (
        f"{visible}  # {worth(points)}\n"
        "### BEGIN HIDDEN TESTS\n"
        "from autograder.hidden import hidden_check\n"
        f'hidden_check("{week}", "{name}", {answer}, points={points:g})\n'
        "### END HIDDEN TESTS"
    )
    return new_code_cell(
        source, metadata=role(f"test_{name}", grade=True, locked=True, points=points)
    )


def exercise(
    week: str, declared: Exercise, models: dict[str, str], points: float
) -> list[NotebookNode]:
    name, metadata = declared.name, role(declared.name, solution=True)
    if declared.is_variable:
        metadata["losslab"] = "variable"
    if declared.bug:
        metadata[HANDED_OUT_AS] = models[with_bug(name)]
    solution = new_code_cell(models[name], metadata=metadata)
    return [solution, _test(week, name, f"check({name})", name, points)]


def given(name: str, model: str) -> list[NotebookNode]:
    source = f"# Given to you. Run this cell and use it.\n{unmarked(model)}"
    return [new_code_cell(source, metadata=role(f"given_{name}", locked=True))]


def question_text(asked: Question) -> str:
    """Its prompt and its lettered options, in Markdown."""
    options = [
        f"- **{letter})** {option.text}"
        for letter, option in zip(asked.letters, asked.options, strict=False)
    ]
    return "\n".join([asked.prompt.strip(), "", *options]).strip()


def question(week: str, asked: Question, points: float) -> list[NotebookNode]:
    if asked.several:
        how = "a list of every letter that applies, each in quotes"
    elif asked.letters:
        how = "one letter, in quotes"
    else:
        how = "a number"
    source = f"# {asked.id}: {how}\n{BEGIN}\nanswer = {json.dumps(asked.key)}\n{END}"
    return [
        new_markdown_cell(f"**Question.** {question_text(asked)}"),
        new_code_cell(source, metadata={**role(asked.id, solution=True), "losslab": "question"}),
        _test(week, asked.id, f'check_answer("{asked.id}", answer)', "answer", points),
    ]


def written(task: Written, points: float) -> list[NotebookNode]:
    """A task for a marker, which is answered in prose or in code."""
    marked = role(task.id, solution=True, grade=True, points=points)
    if task.code:
        prompt = f"**For a marker ({worth(points)}).** {task.prompt.strip()}"
        code = f"{BEGIN}\n{task.code.strip()}\n{END}"
        return [
            new_markdown_cell(prompt),
            new_code_cell(code, metadata=marked | {"losslab": "code"}),
        ]
    prompt = (
        f"**Written answer ({worth(points)}).** {task.prompt.strip()}\n\n"
        "*Double-click the cell below and write in it.*"
    )
    answer = marking_guide(task.model, task.rubric_lines, points)
    return [new_markdown_cell(prompt), new_markdown_cell(answer, metadata=marked)]


def cards(deck: list[Card]) -> list[NotebookNode]:
    folds = []
    for card in deck:
        front = html.escape(card.front, quote=False)
        folds.append(f"<details>\n<summary>{front}</summary>\n\n{card.back}\n\n</details>")
    return [new_markdown_cell("\n\n".join(folds))]
