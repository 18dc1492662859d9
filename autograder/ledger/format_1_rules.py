"""How format 1 worked out its scores and fingerprints. It must not change."""

import re
from pathlib import Path
from typing import Any

from .. import files
from ..bundling.sources import files_beside, stock_timeout
from ..course.folder import Course
from ..course.outline import Item, Kind
from ..grade.bundle import Bundle
from ..records.standing import Score

Stored = dict[str, Any]  # a result as format 1 kept it


def old_score(score: Score) -> float:
    mark = score.mark
    base = round(score.points * score.result.share, 6)
    if mark and mark.score is not None:
        base = mark.score
    return base + (mark.extra or 0) if mark else base


def old_item(item: Stored) -> Item:
    kind = Kind.ASSERTS
    if item["by_hand"]:
        kind = Kind.WRITTEN if item["written"] else Kind.MARKED_CODE
    slots = [item["cell"].removeprefix("test_")]
    return Item(item["notebook"], item["cell"], item["exercise"], kind, item["max_score"], slots)


def old_fingerprint(course: Course, bundle: Bundle) -> str:
    """What format 1 would have a current result of this week carry."""
    cells = []
    for master in bundle.masters:
        for cell in master.cells:
            source = _old_guide(cell.item) if cell.item and cell.item.rubric else cell.source
            if cell.kind == "code" or cell.item:
                cells.append([source, cell.metadata.get("nbgrader", {})])
    data = {name: files.digest(data) for name, data in files_beside(course, bundle.week).items()}
    if not course.has_syllabus:
        return files.digest("", cells, data, bundle.own_files, stock_timeout(course))
    data = {
        name: digest
        for name, digest in data.items()
        if not name.startswith(("checks.json", "losslab/"))
    }
    return files.digest(_old_declarations(course, bundle.week), cells, data, bundle.own_files, 10)


def _old_guide(item: Item) -> str:
    whole = sum(share for share, _ in item.rubric)
    lines = [f"- {round(item.points * share / whole, 2):g}: {text}" for share, text in item.rubric]
    return f"**Model answer.** {item.model.strip()}\n\n**Rubric.**\n\n" + "\n".join(lines)


def _old_declarations(course: Course, week: str) -> str:
    own = files.contents(course.root / "source" / week)
    left_out = ("lesson.md", "samples.toml", "figures.py")
    used = b"".join(data for name, data in own.items() if name not in left_out)
    references = files.contents(course.root / "source" / "reference")

    def is_imported(name: str) -> bool:
        pattern = rf"(reference\.|from \.|from (reference|\.) import .*){Path(name).stem}\b"
        return bool(re.search(pattern.encode(), used))

    while named := list(filter(is_imported, references)):
        used += b"".join(references.pop(name) for name in named)
    return files.digest(used.replace(b"\r\n", b"\n"))
