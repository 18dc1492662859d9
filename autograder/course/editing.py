"""Change a setting in `course.toml`, and keep the rest of it as it was written."""

import re
from pathlib import Path
from typing import Any

import tomlkit

from .. import files
from ..decoding import read_source
from .syllabus import SYLLABUS_FILE


def set_in_syllabus(root: Path, week: str, name: str, value: Any) -> None:
    """Give a week's setting a value. None takes the setting out."""
    syllabus = tomlkit.parse(read_source(root / SYLLABUS_FILE))
    entry = syllabus["weeks"][week]
    if value is None:
        entry.pop(name, None)
    else:
        entry[name] = _as_toml(value)
    files.write(root / SYLLABUS_FILE, tomlkit.dumps(syllabus))


def add_to_late_policy(root: Path, name: str, value: str) -> None:
    """At the top of `[late]`. Its end would be below the comment that belongs to the next table."""
    text = read_source(root / SYLLABUS_FILE)
    line = tomlkit.dumps({name: value})
    text, found = re.subn(r"(?m)^\[late\].*\n", lambda heading: heading[0] + line, text, count=1)
    if not found:  # it is written on one line, or with dots
        syllabus = tomlkit.parse(text)
        syllabus.setdefault("late", {})[name] = value
        text = tomlkit.dumps(syllabus)
    files.write(root / SYLLABUS_FILE, text)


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
