"""The course as a whole has the shape that its syllabus promises."""

import re

import pytest
from classroom import Notebook
from lessons import WEEKS, week

from autograder.site.lecture import lecture

TAUGHT = [name for name in WEEKS if name.startswith("week")]


def test_it_adds_up():
    assert sum(entry.total for entry in week("start").syllabus.weeks.values()) == 112
    assert sum(len(week(name).exercises) for name in WEEKS if name != "start") >= 40
    for name in WEEKS:
        points = [
            cell["metadata"].get("nbgrader", {}).get("points", 0)
            for cell in Notebook.blank(name).cells
        ]
        assert sum(points) == pytest.approx(week(name).syllabus.entry(name).total)


@pytest.mark.parametrize("name", TAUGHT)
def test_each_week_follows_the_loop(name):
    declared = week(name)
    parts = re.findall(r"(?m)^## (.*)", (declared.folder / "lesson.md").read_text())
    assert parts == [
        "Pre-question",
        "Lecture",
        "Tutorial",
        "Lab",
        "Post-question",
        "Before you hand in",
    ]
    questions = declared.questions
    assert (
        len(questions.pre) in (2, 3) and questions.predict and questions.written and questions.card
    )
    assert len(questions.practice) >= (12 if name == "week03" else 6)
    pictures = [
        block
        for block in lecture(declared.root / "notebooks" / name / f"{name}.ipynb")
        if block.png
    ]
    assert len(pictures) >= 4 and all(len(picture.text) > 40 for picture in pictures)


def test_neither_position_nor_length_gives_a_key_away():
    asked = [
        q
        for name in WEEKS
        for q in (*week(name).questions.asked.values(), *week(name).questions.practice)
    ]
    single = [
        q.options for q in asked if q.options[0].text and sum(o.correct for o in q.options) == 1
    ]
    strategies = [
        lambda o: max(o, key=lambda x: len(x.text)),
        lambda o: min(o, key=lambda x: len(x.text)),
    ]
    for pick in [*strategies, *(lambda o, i=i: o[i] for i in (0, 1, 2, -1))]:
        assert sum(pick(options).correct for options in single) < 0.4 * len(single)
