"""An exercise that hands out a wrong function to be mended."""

import pytest
from classroom import needs_isolation, zipped
from quick_classroom import QuickClassroom

from losslab import check
from losslab.stored import stored

DECLARATION = '''
from losslab.declare import Criterion, Exercise

def total_of_squares(values):
    """The sum of the squares."""
    total = 0
    for value in values:
        total += value * value + 0 * len(values)
    return total

def wrong(values):
    """For staff: it stops after one value."""
    total = 0
    for value in values:
        total += value * value + 0 * len(values)
        return total

several = Criterion("several", 1, lambda rng: rng.normal(size=rng.integers(2, 9)))
one = Criterion("one", 1, lambda rng: rng.normal(size=1))
E = Exercise(total_of_squares, [several], bug=wrong)
'''
LESSON = """
```python
from losslab import check, progress
```

## Tutorial

```python
%exercise total_of_squares
```
"""


def course_with_a_bug(root):
    room = QuickClassroom.small(root)
    (root / "source/course.toml").write_text(
        'title = "Small"\n[weeks.week09]\ntitle = "Bugs"\npoints = { tutorial = 2 }\n'
    )
    (root / "source/week09/questions.toml").unlink()
    (root / "source/week09/exercises.py").write_text(DECLARATION)
    (root / "source/week09/lesson.md").write_text(LESSON)
    return room


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    room = course_with_a_bug(tmp_path_factory.mktemp("bugs"))
    room.run("build")
    return room


def handout(room, old="", new=""):
    notebook = room.handout("week09", solved=False)
    given = notebook.cell("total_of_squares")["source"]
    assert old in given
    return notebook.write("total_of_squares", given.replace(old, new))


def test_students_get_the_wrong_body_under_the_right_docstring(room):
    given = handout(room).cell("total_of_squares")["source"]
    assert given.startswith('def total_of_squares(values):\n    """The sum of the squares."""\n')
    assert given.endswith("\n        return total")
    assert b"For staff" not in bytes(handout(room))


def test_the_check_gives_an_example_and_not_the_line_until_the_function_changes(
    room, monkeypatch, capsys
):
    monkeypatch.chdir(room.root / "notebooks/week09")
    exec(handout(room).cell("total_of_squares")["source"], namespace := {"check": check})
    exec("check(total_of_squares)", namespace)
    said = capsys.readouterr().out
    assert "total_of_squares" in stored()["exercises"]
    assert "the bug is still there" in said and "Hint 2" in said and "Hint 3" not in said


@needs_isolation
def test_a_mend_of_the_indentation_alone_counts(room):
    mended = handout(room, "        return total", "    return total")
    room.hand_in("untouched", handout(room), "week09")
    room.hand_in("reworded", handout(room, "total = 0", "total = 0.0"), "week09")
    room.hand_in("mended", mended, "week09")
    both = zipped({"week09.ipynb": handout(room), "copy/week09.ipynb": mended})
    room.hand_in("two_copies", {"work.zip": both}, "week09")
    graded = {name: found["total_of_squares"] for name, found in room.grade("week09").items()}
    assert {name: (found["status"], found["score"]) for name, found in graded.items()} == {
        "untouched": ("unanswered", 0),
        "reworded": ("wrong", 0),
        "mended": ("correct", 2),
        "two_copies": ("correct", 2),
    }


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("[several]", "[several, one]", "the function with the bug earns points"),
        ("def wrong(values)", "def wrong(values, more=0)", "must have the reference's parameters"),
    ],
)
def test_the_build_refuses(tmp_path, old, new, said):
    room = course_with_a_bug(tmp_path)
    room.edit("source/week09/exercises.py", old, new)
    assert said in room.refuses("build")
