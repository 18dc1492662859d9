"""The ridge week, made by following the authoring guide."""

import re
import shlex

from lessons import ROOT
from quick_classroom import QuickClassroom

BLOCK = re.compile(r"(?ms)(?:Replace `(\S+)`:\n\n)?^(`{3,4})(\w+)\n(.*?)^\2$")


def follow_the_guide(folder):
    """Write each file that the guide shows, and run each of its commands."""
    room, guide = QuickClassroom(folder), (ROOT / "docs/authoring.md").read_text()
    for path, _, language, block in BLOCK.findall(guide):
        if path:
            (folder / path).write_text(block)
        if language != "sh":
            continue
        for line in block.splitlines():
            if line.startswith("losslab build"):
                _set_the_points(folder / "source/course.toml", guide)
            room.run(*shlex.split(line)[1:])
    return room


def _set_the_points(syllabus, guide):
    """The one step that the guide gives in prose."""
    points = re.search(r"the line `(points = .*?)`", guide)[1]
    syllabus.write_text(re.sub(r"points = .*\n$", points, syllabus.read_text()))
