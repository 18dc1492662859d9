"""What lies beside a week's notebook: its checks, its files and its share of `losslab`."""

import json
import re
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from losslab.stored import CHECKS_FILE

from .. import files
from ..course.lesson import PART
from ..course.trials import visible_trial
from ..course.week import Week
from ..grade.names import names
from ..grade.version import student_package

LINE_QUOTED = 50
PACKAGE = student_package()


def visible_check(week: Week, exercise: str, with_hints: bool = True) -> dict[str, Any]:
    trial = visible_trial(week.exercises[exercise])
    if not with_hints or week.syllabus.entry(week.name).is_exam:
        trial.lookalikes, trial.terms, trial.examples = list, dict, list
    return trial.to_json()


def checks_file(checks: dict[str, Any]) -> bytes:
    return json.dumps(checks, separators=(",", ":")).encode()


def _what_cells_make(master: NotebookNode) -> list[tuple[str, str, list[str]]]:
    """Each code cell's first line, its part and its names, so that a message can point to it."""
    found, part = [], ""
    for cell in master.cells:
        if cell.cell_type == "markdown" and (heading := PART.match(cell.source)):
            part = heading[1].strip()
        is_asked = cell.id.startswith("test_") or cell.metadata.get("losslab") == "question"
        if cell.cell_type == "code" and not is_asked:
            code = [line for line in cell.source.split("\n") if line and not line.startswith("#")]
            found.append(
                (code[0][:LINE_QUOTED] if code else "", part, sorted(names(cell.source).binds))
            )
    return found


def supplies(week: Week, master: NotebookNode, with_hints: bool = True) -> dict[str, bytes]:
    entry, questions = week.syllabus.entry(week.name), week.questions
    in_order = [cell.id for cell in master.cells if cell.id in week.exercises]
    how_to_hand_in = (
        f"To hand in: restart and run all, save, then submit {week.name} in nbgrader's "
        f"Assignment List, or upload `{week.name}.ipynb` where your course asks for it."
    )
    checks = {
        "exercises": {name: visible_check(week, name, with_hints) for name in in_order},
        "given": [c.id.removeprefix("given_") for c in master.cells if c.id.startswith("given_")],
        "cells": _what_cells_make(master),
        "diagnoses": entry.diagnoses,
        "questions": {
            name: {"letters": question.letters, "several": question.several}
            for name, question in questions.asked.items()
        },
        "written": [task.id for task in questions.written],
        "practice": [question.model_dump(exclude_none=True) for question in questions.practice],
        "hand_in": how_to_hand_in if entry.total else "There is nothing to hand in.",
    }
    return {**files.contents(week.folder / "files"), CHECKS_FILE: checks_file(checks)}


def package_for(code: str) -> dict[str, bytes]:
    """The student package, with only the figure modules and data sets that this code names."""
    everything = files.listing(PACKAGE)
    imports = "\n".join(re.findall(r"losslab\.figures.*", code))
    left_out = set()
    for name, path in everything.items():
        if name.startswith("figures/") and path.stem not in ("__init__", "canvas"):
            if re.search(rf"\b{path.stem}\b", imports):
                code += path.read_text(encoding="utf-8")
            else:
                left_out.add(name)
    for name, path in everything.items():
        if name.endswith(".csv") and not re.search(f"[\"']{path.stem}[\"']", code):
            left_out.add(name)
    kept = sorted(everything.keys() - left_out)
    return {f"losslab/{name}": everything[name].read_bytes() for name in kept}


def code_of(notebook: dict[str, Any]) -> str:
    code = [cell["source"] for cell in notebook["cells"] if cell["cell_type"] == "code"]
    return "\n".join("".join(source) for source in code)


def handout(released: Path) -> dict[str, bytes]:
    """A built week with its package. It has earlier weeks' answers, so it passes the gate first."""
    built = files.contents(released)
    return {**built, **package_for(code_of(json.loads(built[f"{released.name}.ipynb"])))}
