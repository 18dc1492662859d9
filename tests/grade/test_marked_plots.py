"""A marker sees a plot as it was saved, and one that was not saved is drawn."""

import base64
import io
import json

import pytest
from classroom import Notebook, code, needs_isolation
from PIL import Image
from quick_classroom import QuickClassroom

pytestmark = needs_isolation

TASK = """
[[written]]
id = "my_plot"
prompt = "Plot it."
model = "A line that rises."
code = "import matplotlib.pyplot as plt\\nplt.plot(heights);"
rubric = [{ share = 1, text = "It rises." }]

[[written]]
id = "my_number"
prompt = "Print it."
model = "It is 2."
code = "print(heights[1])"
rubric = [{ share = 1, text = "It is 2." }]
"""
DRAWS = "import matplotlib.pyplot as plt\nplt.plot(heights[::-1])"


def png(colour):
    Image.new("RGB", (3, 3), colour).save(buffer := io.BytesIO(), "png")
    return buffer.getvalue()


def saved(colour):
    picture = {"image/png": base64.b64encode(png(colour)).decode()}
    return [
        {"output_type": "stream", "name": "stdout", "text": ["slope ", "-1\n"]},
        {"output_type": "display_data", "metadata": {}, "data": picture},
    ]


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    room = QuickClassroom.small(tmp_path_factory.mktemp("plots"))
    with (room.root / "source/week09/questions.toml").open("a") as file:
        file.write(TASK)
    cells = "heights = [1, 2]\n```\n\n```python\n%written my_plot\n%written my_number\n%written "
    room.edit("source/week09/lesson.md", "%written ", cells)
    room.run("build")
    return room


def work(room, source, outputs):
    notebook = room.handout("week09", solved=False).write("my_plot", source)
    notebook.cell("my_plot")["outputs"] = outputs
    return notebook


def shown(room, student, notebook):
    room.hand_in(student, notebook, "week09")
    assert room.grade("week09")[student]["my_plot"]["status"] != "unanswered"
    folder = room.root / "autograded" / student / "week09"
    return [path.read_bytes() for path in sorted(folder.glob("attached/*-plot*"))]


def test_a_saved_plot_is_shown_with_what_it_printed(room):
    assert shown(room, "ana", work(room, DRAWS, saved("red"))) == [png("red")]
    assert "slope -1" in (room.root / "autograded/ana/week09/week09.ipynb").read_text()


@pytest.mark.parametrize(
    "outputs", [[], None, [7, {"name": "stdout", "text": 3}], saved("red")[:1]]
)
def test_a_plot_without_a_picture_is_drawn_from_the_lessons_data(room, outputs):
    (picture,) = shown(room, "bo", work(room, DRAWS, outputs))
    assert Image.open(io.BytesIO(picture)).width > 100


def test_a_plot_in_a_cell_beside_the_slot_is_shown(room):
    beside = code(DRAWS) | {"outputs": saved("blue")}
    notebook = work(room, "# YOUR CODE HERE", []).add("my_plot", beside)
    assert shown(room, "cy", notebook) == [png("blue")]


def test_a_mark_belongs_to_the_picture_that_it_judged(room):
    shown(room, "di", work(room, DRAWS, saved("red")))
    room.run(
        "mark", "week09", "--student", "di", "--item", "my_plot", "--score", "1", "--reason", "x"
    )
    for colour, is_marked in [("green", False), ("red", True)]:
        room.hand_in("di", work(room, DRAWS, saved(colour)), "week09")
        assert room.grade("week09")["di"]["my_plot"]["marked"] is is_marked


@pytest.mark.parametrize(("outputs", "said"), [(saved("red")[:1], "slope -1"), ([], "42")])
def test_code_that_only_prints_is_run_only_if_nothing_was_saved(room, outputs, said):
    notebook = work(room, "", []).write("my_number", "print(heights[1] * 21)")
    notebook.cell("my_number")["outputs"] = outputs
    room.hand_in("ed", notebook, "week09")
    room.grade("week09")
    cells = json.loads((room.root / "autograded/ed/week09/week09.ipynb").read_text())["cells"]
    printed = cells[Notebook(room.root / "autograded/ed/week09/week09.ipynb").at("my_number")]
    assert [output["text"].strip() for output in printed["outputs"]] == [said]


def test_the_cells_behind_a_plot_do_not_each_wait_for_an_endless_function(tmp_path):
    room = QuickClassroom.new(tmp_path)
    room.declare("mse", "seconds=0.25")
    room.hand_in("ana", Notebook.solved().write("mse", "def mse(y, y_hat):\n    while True: pass"))
    graded = room.grade("week03")["ana"]
    assert (graded["mse"]["status"], graded["rmse"]["status"]) == ("timed_out", "correct")
    notebook = (room.root / "autograded/ana/week03/week03.ipynb").read_text()
    assert "still running after 0.5 seconds" in notebook
    assert "still running after 10 seconds" not in notebook
