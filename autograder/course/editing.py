"""Change a setting in `course.toml`, and keep the rest of it as it was written."""

from pathlib import Path
from typing import Any

import tomlkit

from .. import files
from .syllabus import SYLLABUS_FILE


def set_in_syllabus(root: Path, week: str, name: str, value: Any) -> None:
    """None takes the setting out."""
    syllabus = tomlkit.parse((root / SYLLABUS_FILE).read_text(encoding="utf-8-sig"))
    entry = syllabus["weeks"][week]
    if value is None:
        entry.pop(name, None)
    else:
        entry[name] = _as_toml(value)
    files.write(root / SYLLABUS_FILE, tomlkit.dumps(syllabus))


def _as_toml(value: Any) -> Any:
    """A table stays on its week's line, and a list has a line for each entry."""
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update(value)
        return table
    if isinstance(value, list):
        lines = tomlkit.array()
        lines.extend(value)
        return lines.multiline(True)
    return value
