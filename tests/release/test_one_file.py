"""`losslab release --notebook`, and what the grader makes of the file."""

import json
import random
import zipfile

import nbformat
import pytest
from classroom import Notebook, code, needs_isolation, scores
from lessons import ROOT
from lone_notebook import run, said, solved
from quick_classroom import QuickClassroom

from autograder import files
from autograder.build.handout import handout
from autograder.grade.notebook import read_cells
from autograder.problem import Problem
from autograder.release import one_file

UNPACKED = """
import json, losslab, pathlib
package = pathlib.Path(losslab.__file__).parent
print(json.dumps(json.loads((package / "checks.json").read_bytes())))
"""


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    room = QuickClassroom.small(tmp_path_factory.mktemp("course"))
    own = {"data/rows.csv": b"1,2\n", "notes.txt": b"ours", "helper.py": b"SEVEN = 7\n"}
    files.fill(room.root / "source/week09/files", own)
    room.run("release", "week09", "--notebook", "one.ipynb", "--zip", "one.zip")
    return room


def packing(notebook):
    return next(cell for cell in notebook.cells if cell["cell_type"] == "code")


def test_it_is_the_zips_notebook_with_one_folded_cell(room):
    notebook = nbformat.read(room.root / "one.ipynb", as_version=4)
    nbformat.validate(notebook)
    first = packing(notebook)
    assert first.metadata.jupyter.source_hidden and first.metadata.cellView == "form"
    notebook.cells.remove(first)
    zipped = zipfile.ZipFile(room.root / "one.zip").read("week09/week09.ipynb")
    assert notebook == nbformat.reads(zipped.decode(), as_version=4)


def test_the_instructors_files_arrive_and_replace_nothing(room, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    notebook = Notebook(room.root / "one.ipynb")
    use = "import helper\nprint(helper.SEVEN, open('data/rows.csv').read())"
    notebook.cells.append(code(use))
    first, *_, last = run(notebook, tmp_path)
    assert said(last).strip() == "7 1,2"
    assert "Kept your notes.txt" in said(first) and (tmp_path / "notes.txt").read_text() == "mine"


def test_solutions_wait_for_the_gate(room):
    assert "wait" in room.refuses("release", "week09", "--solutions", "--notebook", "s.ipynb")
    assert not (room.root / "s.ipynb").exists()
    room.run("close", "week09")
    room.run("release", "week09", "--solutions", "--notebook", "s.ipynb")
    room.run("close", "week09", "--reopen")
    text = (room.root / "s.ipynb").read_text()
    assert "_losslab_files" in text and "YOUR CODE" not in text and "hidden_check" not in text


def test_one_name_for_both_files_is_refused(room):
    assert "same file" in room.refuses("release", "week09", "--zip", "x", "--notebook", "./x")


def test_an_open_weeks_function_is_kept_back(tmp_path):
    room = QuickClassroom.new(tmp_path / "course")
    assert "their own mse" in room.run("release", "week04", "--notebook", "four.ipynb")
    notebook = Notebook(room.root / "four.ipynb")
    assert "YOUR CODE HERE" in notebook.cell("given_mse")["source"]
    notebook.cells[:] = [packing(notebook), code(UNPACKED)]
    assert "mse" in json.loads(said(run(notebook, tmp_path)[-1]))["ungraded"]


def with_noise(size):
    return handout(ROOT / "notebooks/week03") | {"noise.bin": random.Random(0).randbytes(size)}


def test_pictures_go_first_and_then_the_size_is_only_reported(tmp_path):
    path = tmp_path / "week03.ipynb"
    assert one_file.write_notebook(path, "week03", with_noise(0)) == []
    assert "image/png" in path.read_text()
    just_too_much = (one_file.MB - path.stat().st_size) * 3 // 4 + 10_000
    [note] = one_file.write_notebook(path, "week03", with_noise(just_too_much))
    assert "no pictures" in note and path.stat().st_size < one_file.MB
    [note] = one_file.write_notebook(path, "week03", with_noise(3 * one_file.MB))
    assert "noise.bin" in note and "image/png" in path.read_text()
    assert len(read_cells(path.name, path.read_bytes())) == len(Notebook.blank().cells)


def test_what_could_not_be_handed_in_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(one_file, "LARGEST", 2 * one_file.MB)
    with pytest.raises(Problem, match="Use --zip"):
        one_file.write_notebook(tmp_path / "big.ipynb", "week03", with_noise(2 * one_file.MB))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("edit", "left"),
    [
        (lambda text: text, []),
        (lambda text: text.replace("\n", "\r\n"), []),
        (lambda text: text.replace("# @title", "#@title"), []),
        (lambda text: text[:5000], []),
        (lambda text: text.replace('= "', '= (\n    "', 1).replace('"\n\n\n', '"\n)\n\n', 1), []),
        (lambda text: f"{text}\nimport math", ["import", "math"]),
        (lambda text: f"x = 1\n{text}\ndef f():\n    pass", ["x", "=", "1", "def", "f():", "pass"]),
    ],
)
def test_the_grader_reads_only_the_students_lines_of_that_cell(tmp_path, edit, left):
    notebook = solved("start", tmp_path)
    notebook.cells[:] = [code(edit(packing(notebook)["source"]))]
    cells = read_cells("start.ipynb", bytes(notebook))
    assert [cell.source.split() for cell in cells] == ([left] if left else [])


@needs_isolation
def test_it_grades_like_any_other(tmp_path):
    room = QuickClassroom.new(tmp_path / "course")
    edited = solved("week03", tmp_path).write("mse", "def mse(y, p): return average((y - p) ** 2)")
    packing(edited)["source"] += "\nfrom numpy import mean as average"
    room.hand_in("zip", Notebook.solved())
    room.hand_in("one", solved("week03", tmp_path))
    room.hand_in("edited", edited.stripped())
    room.hand_in("zip-blank", Notebook.blank().stripped())
    room.hand_in("one-blank", Notebook(tmp_path / "week03.ipynb").stripped())
    graded = room.grade()
    assert scores(graded["one"]) == scores(graded["edited"]) == scores(graded["zip"])
    statuses = {name: [each["status"] for each in graded[name].values()] for name in graded}
    assert statuses["one-blank"] == statuses["zip-blank"] != statuses["one"]
    room.run("mark", "week03")
    for folder in ("autograded", "marking"):
        shown = files.contents(room.root / folder).values()
        assert shown and not any(b"_losslab" in data for data in shown)
