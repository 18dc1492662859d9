"""The shipped weeks, for tests of what they teach."""

import functools
import importlib.util
import json
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

from autograder.course.slide_marks import without_marks
from autograder.course.syllabus import read_syllabus
from autograder.course.week import load_week

ROOT = Path(__file__).parents[2]
ALL_WEEKS = list(read_syllabus(ROOT).weeks)
# `make test-torch` has torch, and tests the notebook that needs it.
WEEKS = [name for name in ALL_WEEKS if name != "pytorch" or importlib.util.find_spec("torch")]
TAUGHT = [name for name in WEEKS if name.startswith("week")]  # each has a lecture


def slow_but_for(names, *kept):
    """Parameters of a test, of which `make test` runs those kept and `make test-slow` the rest."""
    return [pytest.param(name, marks=() if name in kept else pytest.mark.slow) for name in names]


@functools.cache
def week(name):
    return load_week(ROOT, name)


def exercises_of(names, slow):
    """Parameters of a test: each week's name with each of its exercises, of which some are slow."""
    pairs = []
    for name in names:
        for exercise in week(name).exercises:
            marks = pytest.mark.slow if exercise in slow else ()
            pairs.append(pytest.param(name, exercise, marks=marks))
    return pairs


@functools.cache
def figures_of(name):
    return SimpleNamespace(**runpy.run_path(str(ROOT / "source" / name / "figures.py")))


def prose(name):
    """A week's lesson and questions as one line of text."""
    texts = (
        without_marks(path.read_text())
        for path in week(name).folder.iterdir()
        if path.name in ("lesson.md", "questions.toml")
    )
    return " ".join(" ".join(texts).split())


def printed(name):
    """What the built solution printed."""
    cells = json.loads((ROOT / "solutions" / name / f"{name}.ipynb").read_bytes())["cells"]
    return "".join(
        "".join(out.get("text", "")) for cell in cells for out in cell.get("outputs", [])
    )
