"""The frames that the site draws: their values, their cache, and what they may be drawn with."""

import base64
import io
import json
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from moving_week import FIGURES, moving_term
from PIL import Image
from small_term import LESSON, WEEK

from autograder import files
from autograder.course.folder import Course
from autograder.ledger.ledger import open_ledger
from autograder.problem import Problem
from autograder.release.handouts import Outgoing
from autograder.site.frames import CACHE
from autograder.site.ingredients import Ingredients
from autograder.site.lecture import lecture
from autograder.site.stops import MOST_FRAMES, Control, numbers_in, thinned


def slider(name, values, start):
    return Control(name, "slider", name, list(values), start)


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.integers(-50, 50), st.integers(1, 400)), min_size=1, max_size=3),
    st.data(),
)
def test_thinning_keeps_the_ends_the_still_and_what_the_prose_names(ranges, data):
    offered = []
    for number, (low, count) in enumerate(ranges):
        values = range(low, low + count)
        offered.append(slider(str(number), values, data.draw(st.sampled_from(values))))
    assert math.prod(len(each.values) for each in thinned(offered, set())) <= MOST_FRAMES
    for before, after in zip(offered, thinned(offered, {7, 33.5}), strict=True):
        musts = {before.values[0], before.values[-1], before.start, 7} & set(before.values)
        assert musts <= set(after.values) <= set(before.values)


def test_a_lone_slider_and_a_menu_lose_nothing():
    lone, menu = slider("n", range(10, 1501, 10), 10), Control("m", "choice", "m", ["a", "b"], "a")
    assert thinned([lone], set()) == [lone] and thinned([lone, menu], set())[1] == menu


def test_numbers_are_read_as_prose_writes_them():
    prose = "Try one, then 1,600 or $\\mu = -2.5$, −4 and 0.25. $x^9$, $y_8$ and $$77$$ are not."
    assert numbers_in(prose) == {1, 1600, -2.5, -4, 0.25}


def test_a_slider_shows_its_values_alike():
    assert slider("x", [-1.0, 0.25, 1000.0], 0.25).texts == ["−1.00", "0.25", "1,000.00"]


HANDOUT = {
    "losslab/figures/week.py": b"SIZE = 1\ndef helper(): return 2\ndef one(): return helper()\n"
    b"def other(): return 3\n",
    "losslab/data/rows.csv": b"4",
    "losslab/checks.py": b"LIMIT = 5",
}


@pytest.mark.parametrize(
    ("old", "new", "redraws"),
    [
        (b"1", b"9", True),
        (b"2", b"9", True),
        (b"4", b"9", True),
        (b"2", b"2  # a comment", False),
        (b"3", b"9", False),
        (b"5", b"9", False),
    ],
)
def test_a_figure_depends_on_data_and_on_the_code_that_it_can_reach(old, new, redraws):
    edited = {name: text.replace(old, new) for name, text in HANDOUT.items()}
    before, after = (Ingredients(each).fingerprint(["figures.one()"]) for each in (HANDOUT, edited))
    assert (before != after) == redraws


def figures_of(term, week=WEEK):
    with open_ledger(Course(term.root)) as ledger:
        outgoing = Outgoing(ledger)
        blocks = lecture(outgoing.week(week), outgoing.handout(week))
    return [block.figure for block in blocks if block.figure]


def pictures_of(figure):
    """As the page paints them."""
    still = Image.open(io.BytesIO(figure.still)).convert("RGBA")
    for frame in json.loads(figure.frames.decode().partition("=")[2].rstrip(";\n")):
        patch = Image.open(io.BytesIO(base64.b64decode(frame))).convert("RGBA")
        yield Image.alpha_composite(still, patch)


def lengths_in(figure):
    """Each frame's bar, in tenths of the width."""
    rows = [np.asarray(picture)[50] for picture in pictures_of(figure)]
    return [round(10 * (row != 255).any(axis=1).mean()) for row in rows]


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    term = moving_term(tmp_path_factory.mktemp("drawn") / "course")
    return term, figures_of(term)


@pytest.fixture
def term(drawn, tmp_path):
    return drawn[0].copy_to(tmp_path / "course")


def test_frames_come_in_the_order_of_the_controls(drawn):
    assert [lengths_in(figure) for figure in drawn[1]] == [[1, 1, 2, 2, 3, 3, 4, 4], [2, 4, 6]]


def test_only_the_figure_that_changed_is_drawn_again(term, drawn, capsys):
    assert figures_of(term) == drawn[1] and "Drawing" not in capsys.readouterr().err
    count = len(files.listing(term.root / CACHE))
    term.edit(FIGURES, "2 * steps", "max(2 * steps, 5)")  # the still stays the same
    term.edit(LESSON, "Press play.", "Press play, and stop at 2.")
    assert lengths_in(figures_of(term)[1]) == [5, 5, 6]
    assert "Drawing 3 frames" in capsys.readouterr().err
    assert len(files.listing(term.root / CACHE)) == count


def test_any_part_of_the_cache_can_be_deleted(term, drawn):
    for ending in ("json", "webp", "js"):
        next(term.root.glob(f"{CACHE}/*/*.{ending}")).unlink()
    assert figures_of(term) == drawn[1]


def test_a_figure_that_fails_at_one_value_is_named(term):
    term.edit(FIGURES, "2 * steps", "6 // (steps - 1)")
    with pytest.raises(Problem, match=f"source/{WEEK}.*_draw_growth .*ZeroDivision.* steps = 1"):
        figures_of(term)


LOOK_ALIKES = """```python
%matplotlib inline
from losslab.figures.canvas import Slider, explore

for scale in (1, 2):
    explore(lambda n: figures._draw_bar(scale * n, "red"), "The same.", n=Slider("n", 1, 2, 1, 1))
```

```python
scale = 3
figures.growth()
```

"""


def test_figures_that_share_a_cell_and_a_variable_are_not_mixed_up(term):
    term.edit(LESSON, "Press play.", f"{LOOK_ALIKES}Press play.")
    assert [lengths_in(figure) for figure in figures_of(term)[1:3]] == [[1, 2], [2, 4]]


LATER_LESSON = """```python
import numpy as np

from losslab.figures.canvas import Slider, explore
from losslab.figures.week09 import _draw_bar
```

## Lecture

```python
%given week09.value_range
```

```python
top = Slider("top", 2, 4, 1, 3)
explore(lambda top: _draw_bar(value_range(np.array([1, top])), "red"), "A range.", top=top)
```
"""


def test_no_frame_is_drawn_with_a_function_that_the_gate_keeps_back(term):
    files.write(term.root / "source/week10/lesson.md", LATER_LESSON)
    with (term.root / "source/course.toml").open("a") as syllabus:
        syllabus.write('\n[weeks.week10]\ntitle = "Later"\n')
    term.run("close", WEEK)
    assert lengths_in(figures_of(term, "week10")[0]) == [1, 2, 3]
    term.run("close", WEEK, "--reopen")
    (figure,) = figures_of(term, "week10")
    assert not figure.frames and not figure.controls
