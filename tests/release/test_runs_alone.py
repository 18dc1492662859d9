"""Each week as one file in an empty folder. `make test-colab` runs these on Colab's versions."""

import json
import shutil

import pytest
from classroom import code
from lessons import ROOT, WEEKS, slow_but_for, week
from lone_notebook import run, said, solved

from losslab.show import WIDGET_VIEW

WATCH_WIDGETS = """
import ipywidgets as _w
_made = []
_w.Widget.on_widget_constructed(_made.append)
"""
USE_WIDGETS = """
def _shown():
    return [each.value for each in _made if isinstance(each, _w.HTML)]

for _each in list(_made):
    _before = _shown()
    if isinstance(_each, _w.IntSlider | _w.FloatSlider):
        _each.value = _each.min if _each.value == _each.max else _each.max
    elif isinstance(_each, _w.Dropdown):
        _each.index = 1
    elif isinstance(_each, _w.Button) and _each.description == "a":
        _each.click()
    else:
        continue
    assert _shown() != _before, _each
    print("used", _each.description)
"""


def count(kind, outputs):
    return sum(kind in output.get("data", {}) for cell in outputs for output in cell)


def pictures_in_the_solution(name, but_in=()):
    cells = json.loads((ROOT / "solutions" / name / f"{name}.ipynb").read_bytes())["cells"]
    return count("image/png", [c.get("outputs", []) for c in cells if c["id"] not in but_in])


@pytest.mark.parametrize("name", slow_but_for(WEEKS, "start", "week03"))
def test_it_runs_with_widgets_live(name, tmp_path):
    notebook = solved(name, tmp_path)
    assert (tmp_path / f"{name}.ipynb").stat().st_size < 1_000_000
    notebook.cells[:] = [code(WATCH_WIDGETS), *notebook.cells, code(USE_WIDGETS)]
    *outputs, last, used = run(notebook, tmp_path)
    assert said(last).startswith("✓")
    assert count("image/png", outputs) == pictures_in_the_solution(name)
    has_quiz = bool(week(name).questions.practice)
    assert ("used a\n" in said(used)) == has_quiz
    assert has_quiz <= count(WIDGET_VIEW, outputs) <= said(used).count("used")
    own_files = {path.name for path in week(name).folder.glob("files/*")}
    assert {path.name for path in tmp_path.iterdir()} == {f"{name}.ipynb", *own_files}


@pytest.mark.parametrize("name", slow_but_for(WEEKS, "start", "week03"))
def test_it_runs_on_numpy_alone(name, tmp_path):
    notebook = solved(name, tmp_path)
    plots = [task.id for task in week(name).questions.written if task.code]
    for plot in plots:
        notebook.write(plot, "")
    *outputs, last = run(notebook, tmp_path, missing=("matplotlib", "ipywidgets"))
    text = "".join(map(said, outputs))
    assert said(last).startswith("✓")
    assert text.count("%pip install matplotlib") == pictures_in_the_solution(name, plots)
    assert ("A practice quiz of" in text) == bool(week(name).questions.practice)


def test_without_ipywidgets_a_figure_stands_still_and_says_why(tmp_path):
    notebook = solved("week03", tmp_path)
    notebook.cells[notebook.at("setup") + 1 :] = [code("figures.squares()")]
    still, note = run(notebook, tmp_path, missing=("ipywidgets",))[-1]
    assert "image/png" in still.data and "%pip install ipywidgets" in said([note])


def test_another_weeks_handout_in_the_folder_is_not_used(tmp_path):
    shutil.copy(ROOT / "notebooks/week02/checks.json", tmp_path)
    (tmp_path / "losslab").mkdir()
    (tmp_path / "losslab/__init__.py").touch()
    notebook = solved("start", tmp_path)
    notebook.cells.insert(0, code("import losslab"))
    assert said(run(notebook, tmp_path)[-1]).startswith("✓")


def test_running_the_first_cell_again_forgets_nothing(tmp_path):
    notebook = solved("start", tmp_path)
    setup = notebook.at("setup")
    again = [code(cell["source"]) for cell in notebook.cells[setup - 1 : setup + 1]]
    notebook.cells.extend([*again, code("progress()")])
    assert said(run(notebook, tmp_path)[-1]).startswith("✓")


def test_an_optional_exercise_does_not_keep_the_last_cell_from_passing(tmp_path):
    notebook = solved("week10", tmp_path).write("poisson_gradient", "")
    assert said(run(notebook, tmp_path)[-1]).startswith("✓")
