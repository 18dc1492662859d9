"""What lies beside a week's notebook: its checks, its files and its share of `losslab`."""

import json
import re
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from losslab.stored import CHECKS_FILE

from .. import files
from ..course.lesson import FIGURES_FILE, PART, figure_imports
from ..course.trials import visible_trial
from ..course.week import Week
from ..grade.names import names
from ..grade.version import student_package
from . import ordinary

LINE_QUOTED = 50
PACKAGE = student_package()


def visible_check(week: Week, exercise: str, with_hints: bool = True) -> dict[str, Any]:
    trial = visible_trial(week.exercises[exercise])
    if not with_hints or week.syllabus.entry(week.name).is_exam:
        trial.lookalikes, trial.terms, trial.examples = list, dict, list
    return trial.to_json()


def checks_file(checks: dict[str, Any]) -> bytes:
    return json.dumps(checks, separators=(",", ":")).encode()


def _what_cells_make(released: NotebookNode) -> list[tuple[str, str, list[str]]]:
    """Each code cell's first line, its part and its names, so that a message can point to it."""
    found, part = [], ""
    for cell in released.cells:
        if cell.cell_type == "markdown" and (heading := PART.match(cell.source)):
            part = heading[1].strip()
        is_asked = cell.id.startswith("test_") or cell.metadata.get("losslab") == "question"
        if cell.cell_type == "code" and not is_asked:
            code = [line for line in cell.source.split("\n") if line and not line.startswith("#")]
            found.append(
                (code[0][:LINE_QUOTED] if code else "", part, sorted(names(cell.source).binds))
            )
    return found


def _is_for_a_marker(cell: NotebookNode) -> bool:
    role = cell.metadata.get("nbgrader", {})
    return bool(role.get("task") or (role.get("grade") and role.get("solution")))


def supplies(
    week: Week, master: NotebookNode, released: NotebookNode, with_hints: bool = True
) -> dict[str, bytes]:
    entry, questions = week.syllabus.entry(week.name), week.questions
    in_order = [cell.id for cell in master.cells if cell.id in week.exercises]
    how_to_hand_in = (
        f"To hand in: restart and run all, save, then submit {week.name} in nbgrader's "
        f"Assignment List, or upload `{week.name}.ipynb` where your course asks for it."
    )
    checks = {
        "exercises": {name: visible_check(week, name, with_hints) for name in in_order},
        "ungraded": [name for name in in_order if not week.exercises[name].weight],
        "given": [c.id.removeprefix("given_") for c in master.cells if c.id.startswith("given_")],
        "variables": [name for name in in_order if week.exercises[name].is_variable],
        "asserts": ordinary.for_the_last_cell(master, released),
        "cells": _what_cells_make(released),
        "diagnoses": entry.diagnoses,
        "questions": {
            name: {"letters": question.letters, "several": question.several}
            for name, question in questions.asked.items()
        },
        "written": [cell.id for cell in master.cells if _is_for_a_marker(cell)],
        "practice": [question.model_dump(exclude_none=True) for question in questions.practice],
        "hand_in": how_to_hand_in if entry.total else "There is nothing to hand in.",
    }
    return {**own_files(week, master), CHECKS_FILE: checks_file(checks)}


def figures_for(root: Path, code: str) -> dict[str, bytes]:
    """The weeks' figure modules that this code imports, at their places in the package."""
    found: dict[str, bytes] = {}
    pending = [code]
    while pending:
        for week in figure_imports(pending.pop()):
            path, name = root / "source" / week / FIGURES_FILE, f"losslab/figures/{week}.py"
            if path.is_file() and name not in found:
                found[name] = path.read_bytes()
                pending.append(found[name].decode(errors="replace"))
    return found


def package_for(code: str, beside: dict[str, bytes]) -> dict[str, bytes]:
    """The student package, with only the data sets that this code or a module beside it names."""
    code += "".join(
        data.decode(errors="replace") for name, data in beside.items() if name.endswith(".py")
    )
    return {
        f"losslab/{name}": path.read_bytes()
        for name, path in files.listing(PACKAGE).items()
        if not name.endswith(".csv") or re.search(f"[\"']{path.stem}[\"']", code)
    }


def own_files(week: Week, master: NotebookNode) -> dict[str, bytes]:
    """The week's data and modules."""
    own = files.contents(week.folder / "files")
    modules = [data.decode(errors="replace") for name, data in own.items() if name.endswith(".py")]
    return own | figures_for(week.root, "\n".join([code_of(master), *modules]))


def code_of(notebook: dict[str, Any]) -> str:
    code = [cell["source"] for cell in notebook["cells"] if cell["cell_type"] == "code"]
    return "\n".join("".join(source) for source in code)


def handout(released: Path) -> dict[str, bytes]:
    """A built week with its package. It has earlier weeks' answers, so it passes the gate first."""
    built = files.contents(released)
    return {**built, **package_for(code_of(json.loads(built[f"{released.name}.ipynb"])), built)}
