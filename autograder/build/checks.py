"""A week's `checks.json`, from which the notebook checks answers. It holds no key."""

import json
from typing import Any

from nbformat import NotebookNode

from ..course.trials import visible_trial
from ..course.week import Week
from ..grade.names import names
from . import ordinary
from .notebooks import is_for_a_marker, part_begun_by

LINE_QUOTED = 50  # characters


def checks_of(
    week: Week, master: NotebookNode, released: NotebookNode, with_hints: bool
) -> dict[str, Any]:
    ids = [cell.id for cell in master.cells]
    exercises = [name for name in ids if name in week.exercises]
    return {
        "exercises": {name: visible_check(week, name, with_hints) for name in exercises},
        "ungraded": [name for name in exercises if not week.exercises[name].weight],
        "given": [name.removeprefix("given_") for name in ids if name.startswith("given_")],
        "variables": [name for name in exercises if week.exercises[name].is_variable],
        "asserts": ordinary.for_the_last_cell(master, released),
        "cells": _what_cells_make(released),
        "diagnoses": week.syllabus.entry(week.name).diagnoses,
        "questions": {
            name: {"letters": question.letters, "several": question.several}
            for name, question in week.questions.asked.items()
        },
        "written": [cell.id for cell in master.cells if is_for_a_marker(cell)],
        "practice": [each.model_dump(exclude_none=True) for each in week.questions.practice],
        "hand_in": _how_to_hand_in(week),
    }


def checks_file(checks: dict[str, Any]) -> bytes:
    return json.dumps(checks, separators=(",", ":")).encode()


def visible_check(week: Week, exercise: str, with_hints: bool = True) -> dict[str, Any]:
    """One exercise's entry. An exam's has nothing that hints are made from."""
    trial = visible_trial(week.exercises[exercise])
    if not with_hints or week.syllabus.entry(week.name).is_exam:
        trial.lookalikes = lambda: []
        trial.terms = lambda: {}
        trial.examples = lambda: []
    return trial.to_json()


def _what_cells_make(released: NotebookNode) -> list[tuple[str, str, list[str]]]:
    """Each code cell's first line, its part and its names, so that a message can point to it."""
    found = []
    part = ""
    for cell in released.cells:
        part = part_begun_by(cell) or part
        is_asked = cell.id.startswith("test_") or cell.metadata.get("losslab") == "question"
        if cell.cell_type == "code" and not is_asked:
            found.append((_first_line_of_code(cell.source), part, sorted(names(cell.source).binds)))
    return found


def _first_line_of_code(source: str) -> str:
    for line in source.split("\n"):
        if line and not line.startswith("#"):
            return line[:LINE_QUOTED]
    return ""


def _how_to_hand_in(week: Week) -> str:
    if not week.syllabus.entry(week.name).total:
        return "There is nothing to hand in."
    return (
        f"To hand in: restart and run all, save, then submit {week.name} in nbgrader's "
        f"Assignment List, or upload `{week.name}.ipynb` where your course asks for it."
    )
