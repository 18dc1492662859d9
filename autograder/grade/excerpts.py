"""Cut a submission down to one function and what it needs. None of its code runs here."""

import json
import re
from typing import Any

from .answers import Answer
from .bundle import Bundle, Role
from .find import Work, find
from .rebuilt import RebuiltCell
from .result import Held

Files = dict[str, bytes]
# With three quotes in it, such a line may be the end of a long string.
COMMENT_OR_BLANK = re.compile(r"""\s*(#(?!.*("{3}|'{3})).*)?""")


def excerpts(bundle: Bundle, submitted: Files, wrong: list[str]) -> dict[str, Files]:
    """For each of a lesson's `wrong` exercises, a submission that answers little else.

    There is none for a function that calls another of them, since it gets no hints.
    """
    try:
        (work,) = find(bundle, submitted).works
    except Held:
        return {}
    found = {}
    for answer in work.answers:
        name = answer.item.name
        if name in wrong and not _calls_any(answer, set(wrong) - {name}):
            found[name] = work.beside | {f"{work.master.name}.ipynb": _notebook(work, answer)}
    return found


def _calls_any(answer: Answer, functions: set[str]) -> bool:
    for step in answer.steps:
        names = step.statement.names
        if answer.item.name in names.functions and functions.intersection(names.reads):
            return True
    return False


def _notebook(work: Work, answer: Answer) -> bytes:
    """The handout, with the slots that this answer needs and the code that the student added."""
    needed = {*answer.slots, *(step.cell for step in answer.all_steps)}
    cells = []
    for cell in work.notebook:
        if cell.role is Role.SLOT and cell in needed:
            cells.append(_saved(cell, _without_closing_comments(cell.source)))
        elif cell.master:
            cells.append(_saved(cell, cell.master.released))
        elif cell.kind == "code" and cell.run and (cell in needed or not cell.is_optional):
            cells.append(_saved(cell, cell.source))
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}).encode()


def _without_closing_comments(source: str) -> str:
    """They move no line of code, so answers that differ only in them get the same hints."""
    lines = source.split("\n")
    while len(lines) > 1 and COMMENT_OR_BLANK.fullmatch(lines[-1]):
        lines.pop()
    return "\n".join(lines)


def _saved(cell: RebuiltCell, source: str) -> dict[str, Any]:
    saved: dict[str, Any] = {"cell_type": cell.kind, "metadata": {}, "source": source}
    if cell.master:
        saved |= {"id": cell.master.id, "metadata": cell.master.metadata}
    return saved
