"""The course as a whole has the shape that its syllabus promises."""

import ast
import inspect
import operator
import re
from datetime import date
from zoneinfo import ZoneInfo

import pytest
from classroom import Notebook
from lessons import ROOT, TAUGHT, WEEKS, figures_of, week

from autograder.build.definitions import definition_of
from autograder.build.handout import handout
from autograder.course.slide_marks import without_marks
from autograder.site.lecture import lecture

CLIMB = [
    "Recap",
    "Recall cards",
    "In the libraries",
    "Further reading",
    "Worked derivation",
    "Fill the gaps",
    "Derive it yourself",
    "Find the bug",
    "Practice quiz",
    "Your diagnosis",
]
NOT_SYMBOLS = {
    r"\hat",
    r"\overline",
    r"\bar",
    r"\mid",
    r"\log",
    r"\partial",
    r"\sum",
    r"\cdot",
    r"\frac",
}


def lesson(name):
    return without_marks((week(name).folder / "lesson.md").read_text())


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
    parts = re.findall(r"(?m)^## (.*)", lesson(name))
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
    blocks = lecture(declared, handout(declared.root / "notebooks" / name), moving=False)
    pictures = [block.figure for block in blocks if block.figure]
    assert len(pictures) >= 4 and all(len(picture.description) > 40 for picture in pictures)


@pytest.mark.parametrize("name", TAUGHT)
def test_each_week_has_the_climb(name):
    declared = week(name)
    headings = re.findall(r"(?m)^### ([^:\n]*)", lesson(name))
    assert [heading for heading in headings if heading in CLIMB] == CLIMB
    assert any(exercise.bug for exercise in declared.exercises.values())
    assert {bool(task.code) for task in declared.questions.written} == {True, False}
    lecture_text = re.search(r"(?s)\n## Lecture.*\n## Tutorial", lesson(name))[0]
    moving = [
        figure
        for figure in re.findall(r"figures\.(\w+)\(", lecture_text)
        if "explore(" in inspect.getsource(getattr(figures_of(name), figure))
    ]
    assert len(moving) >= 2


@pytest.mark.parametrize("name", WEEKS)
def test_items_have_round_points(name):
    for cell in Notebook.blank(name).cells:
        assert cell["metadata"].get("nbgrader", {}).get("points", 0) % 0.25 == 0, cell["id"]


def is_more_than_a_formula(exercise):
    nodes = list(ast.walk(definition_of(exercise.reference).node))
    statements = sum(isinstance(node, ast.stmt) for node in nodes) - 2  # the `def` and docstring
    return statements > 3 or any(isinstance(node, ast.If | ast.IfExp) for node in nodes)


def test_a_third_of_the_exercises_need_several_steps_or_a_decision():
    exercises = [exercise for name in TAUGHT for exercise in week(name).exercises.values()]
    assert sum(map(is_more_than_a_formula, exercises)) >= len(exercises) / 3


def symbols_in_the_tables(name):
    """The letters in the first column of a lesson's tables of symbols."""
    found = set()
    for table in re.findall(r"(?m)^\| Symbol \|.*\n(?:\|.*\n)+", lesson(name)):
        for row in table.split("\n")[2:-1]:
            for formula in re.findall(r"\$(.*?)\$", row.split(" | ")[0]):
                plain = re.sub(r"\\(text|mathrm|operatorname)\{.*?\}", "", formula)
                found |= set(re.findall(r"\\[a-zA-Z]+|[a-zA-Z]", plain))
    return found - NOT_SYMBOLS


@pytest.mark.parametrize("name", TAUGHT)
def test_each_weeks_symbols_are_in_the_courses_table(name):
    assert symbols_in_the_tables(name)
    assert symbols_in_the_tables(name) - symbols_in_the_tables("primer") == set()


def test_every_data_set_has_its_credit_with_links():
    data = ROOT / "notebooks/losslab/data"
    rows = (data / "CREDITS.md").read_text().split("\n")
    for path in data.glob("*.csv"):
        (row,) = [row for row in rows if f"`{path.stem}`" in row.split(" | ")[0] and " | " in row]
        _, _, source, terms, _ = row.split(" | ")
        assert "](https://" in source and "[" in terms


def test_the_project_runs_beside_the_last_two_weeks():
    dated = {"start": date(2027, 9, 6), "time_zone": ZoneInfo("UTC")}
    syllabus = week("start").syllabus.model_copy(update=dated)
    assert syllabus.release("project") == syllabus.release("week11") == date(2027, 11, 22)
    assert syllabus.due("project") == syllabus.due("week12")


def has_one_right_choice(question):
    return question.options[0].text and sum(option.correct for option in question.options) == 1


def longest(options):
    return max(options, key=lambda option: len(option.text))


def shortest(options):
    return min(options, key=lambda option: len(option.text))


def test_neither_position_nor_length_gives_a_key_away():
    asked = []
    for name in WEEKS:
        asked += [*week(name).questions.asked.values(), *week(name).questions.practice]
    choices = [question.options for question in asked if has_one_right_choice(question)]
    for pick in (longest, shortest, *map(operator.itemgetter, (0, 1, 2, -1))):
        assert sum(pick(options).correct for options in choices) < 0.4 * len(choices)
