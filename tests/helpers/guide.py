"""The ridge week, made by following the authoring guide."""

import re
import shlex

from classroom import Classroom, Notebook
from lessons import ROOT

BLOCK = re.compile(r"(?ms)(?:Replace `(\S+)`:\n\n)?^(`{3,4})(\w+)\n(.*?)^\2$")


def follow_the_guide(folder):
    room, text = Classroom(folder), (ROOT / "docs/authoring.md").read_text()
    points = re.search(r"the line `(points = .*?)`", text)[1]
    for path, _, language, block in BLOCK.findall(text):
        if path:
            (folder / path).write_text(block)
        for line in block.splitlines() if language == "sh" else ():
            if line.startswith("losslab build"):
                syllabus = (folder / "source/course.toml").read_text()
                (folder / "source/course.toml").write_text(
                    re.sub(r"points = .*\n$", points, syllabus)
                )
            room.run(*shlex.split(line)[1:])
    return room


def handout_of(room, week, solved=True):
    blank = Notebook(room.root / f"notebooks/{week}/{week}.ipynb")
    return blank.answered_from(room.root / f"solutions/{week}/{week}.ipynb") if solved else blank
