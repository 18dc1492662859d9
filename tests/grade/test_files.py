"""However a notebook was saved or packed, the same answers get the same score, or it is held."""

import json

import pytest
from classroom import Notebook, code, needs_isolation, scores, text, zipped
from lessons import week
from quick_classroom import QuickClassroom

pytestmark = needs_isolation
solved, blank = Notebook.solved, Notebook.blank
MSE, STUB = solved().cell("mse")["source"], blank().cell("mse")["source"]
WRONG = "def mse(y, y_hat):\n    return np.sum((y - y_hat) ** 2)"
WRITTEN, QUESTION = week("week03").questions.written[0].id, week("week03").questions.post[0].id
KEY = solved().cell(QUESTION)["source"]


def unsolved(name):
    return solved().write(name, blank().cell(name)["source"])


def colab():
    notebook = solved().each(lambda cell: cell["metadata"].update(id=cell.pop("id")[::-1]))
    notebook.cells.insert(0, text('<a href="https://colab.example.org"><img src="badge.svg"></a>'))
    notebook.data.update(
        nbformat_minor=0, metadata={"colab": {}, "kernelspec": {"name": "conda-env-x"}}
    )
    return notebook


def format_3():
    cells = [
        {**c, "input": c.pop("source")} if c["cell_type"] == "code" else c for c in solved().cells
    ]
    return json.dumps({"nbformat": 3, "metadata": {}, "worksheets": [{"cells": cells}]}).encode()


def earlier_release():
    def reword(cell):
        if not cell["metadata"].get("nbgrader", {}).get("solution"):
            cell["source"] += "\n# as it once was"
            cell["id"] += "0"

    return (
        solved()
        .each(reword)
        .write("mse", STUB.replace("Mean", "The mean"))
        .add("mse", MSE, offset=0)
    )


def reversed_cells():
    notebook = solved()
    notebook.cells.reverse()
    return notebook


CLEAN = {
    "copied_wrong_then_right": solved().write("mse", WRONG).copy("mse", MSE),
    "copied_stub_after": solved().copy("mse", STUB),
    "copied_stub_before": solved().copy("mse", STUB, offset=0),
    "copied_wrong_below_test": solved().copy("mse", WRONG, offset=2),
    "copied_test": solved().copy("test_mse", "check(mse)"),
    "split_helper": solved()
    .write("mse", "def sq(r): return r * r")
    .copy("mse", "def mse(a, b): return sq(a - b).mean()"),
    "split_mid_function": solved()
    .write("mse", "def mse(a, b):\n    r = a - b")
    .copy("mse", "    return np.mean(r**2)"),
    "test_deleted": solved().delete("test_mse"),
    "test_edited": solved().write("test_mse", "raise SystemExit"),
    "test_moved": solved().move("test_rmse", 0),
    "test_retyped": solved().retype("test_mse", "markdown"),
    "setup_deleted": solved().delete("setup"),
    "setup_broken": solved().write("setup", "import nothing_here"),
    "import_in_setup": solved()
    .write("setup", "import numpy as np\nimport math")
    .write("rmse", "def rmse(a, b): return math.sqrt(mse(a, b))"),
    "answer_retyped": solved().retype("mse", "raw"),
    "answer_moved": solved().move("mse", 10_000),
    "answer_above_stub": unsolved("mse").add("mse", MSE, offset=0),
    "answer_under_stub": unsolved("mse").add("mse", MSE),
    "answer_below_test": unsolved("mse").add(
        "test_mse", "import statistics", "def mse(a, b): return statistics.fmean((a - b) ** 2)"
    ),
    "answer_in_other_slot": unsolved("rmse").write(
        "mse", MSE + "\ndef rmse(a, b): return mse(a, b) ** 0.5"
    ),
    "mended_below_test": solved().write("mse", WRONG).add("test_mse", MSE),
    "mended_at_the_end": solved().write("mse", "def mse(a, b): pass").add(WRITTEN, MSE),
    "spoilt_below_test": solved().add("test_mse", WRONG),
    "helper_mended_below": solved()
    .write("mse", "POWER = 3\ndef mse(a, b): return np.mean((a - b) ** POWER)")
    .add(WRITTEN, "POWER = 2"),
    "loop_in_setup": solved()
    .write("setup", "import numpy as np\nT = []\nfor p in (1, 2):\n    T.append(p)")
    .write("mse", "def mse(a, b): return np.mean((a - b) ** T[1])"),
    "helper_below_test": solved()
    .write("mse", "def mse(a, b): return avg((a - b) ** 2)")
    .add("test_mse", "avg = np.mean"),
    "table_filled_later": solved()
    .add("mse", "T = {}", "T.update(p=2)", offset=0)
    .write("mse", "def mse(a, b): return np.mean((a - b) ** T['p'])"),
    "module_written_by_a_cell": solved()
    .add("mse", "%%writefile mine.py\nPOWER = 2", offset=0)
    .write("mse", "from mine import POWER\ndef mse(a, b): return np.mean((a - b) ** POWER)"),
    "choice_in_new_cell": unsolved(QUESTION).add(QUESTION, KEY.split("\n", 1)[1], offset=0),
    "choice_below_test": unsolved(QUESTION).add(f"test_{QUESTION}", KEY.split("\n", 1)[1]),
    "written_in_new_cell": unsolved(WRITTEN).add(WRITTEN, text("My explanation.")),
    "written_in_comment": unsolved(WRITTEN).add(WRITTEN, code("# My explanation."), offset=0),
    "written_copied": unsolved(WRITTEN).copy(WRITTEN, "My explanation."),
    "no_metadata": solved().stripped(),
    "no_metadata_and_new_cells": unsolved("mse")
    .add("test_mse", MSE)
    .delete("test_rmse")
    .delete("setup")
    .stripped(),
    "old_schema": solved().each(
        lambda cell: cell["metadata"].get("nbgrader", {}).update(schema_version=1, points=99)
    ),
    "reversed": reversed_cells(),
    "colab": colab(),
    "format_3": format_3(),
    "bom_and_crlf": b"\xef\xbb\xbf"
    + bytes(solved().each(lambda c: c.update(source=c["source"].replace("\n", "\r\n")))),
    "earlier_release": earlier_release(),
    "renamed": {"Week03-2.IPYNB": solved()},
    "nested": {
        "a/b/week03 (1).ipynb": solved(),
        ".ipynb_checkpoints/week03.ipynb": solved().write("mse", WRONG),
    },
    "zipped": {
        "work.zip": zipped({"w/week03.ipynb": solved(), "__MACOSX/w/._week03.ipynb": b"\0"})
    },
    "beside_untouched": {"week03.ipynb": blank(), "mine.ipynb": solved()},
    "beside_pdf": {"week03.ipynb": solved(), "week03.pdf": b"%PDF"},
    "own_module": {
        "week03.ipynb": solved().write("mse", "from mine import mse"),
        "mine.py": b"def mse(a, b): return ((a - b) ** 2).mean()",
    },
}
HELD = {
    "two_worked": (
        {"a.ipynb": solved(), "b.ipynb": solved().write("mse", WRONG)},
        "different worked copies",
    ),
    "other_week": (solved("week02"), "another week"),
    "empty": (b"", "empty"),
    "cut_off": (bytes(solved())[:9000], "cut off"),
    "pdf": ({"week03.pdf": b"%PDF-1.4"}, "not a notebook"),
    "untouched_beside_broken": ({"week03.ipynb": blank(), "mine.ipynb": b"{"}, "untouched"),
    "zip_bomb": ({"w.zip": zipped({"week03.ipynb": bytes(101 * 1024**2)})}, "more than 100 MB"),
    "too_many_cells": (solved().add("mse", *["1"] * 2000), "more than 2,000 cells"),
}
LOSES_MSE = {
    "slot_deleted": (solved().delete("mse"), "unanswered"),
    "slot_deleted_no_metadata": (solved().delete("mse").stripped(), "unanswered"),
    "copied_right_then_wrong": (solved().copy("mse", WRONG), "wrong"),
}


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    room = QuickClassroom.new(tmp_path_factory.mktemp("files"))
    for name, work in {"clean": solved(), "blank": blank(), **CLEAN}.items():
        room.hand_in(name, work)
    for name, (work, _) in {**HELD, **LOSES_MSE}.items():
        room.hand_in(name, work)
    room.hand_in("no_choice", solved().delete(QUESTION))
    link = room.hand_in("linked", {"notes.txt": b""}) / "week03.ipynb"
    link.symlink_to(room.root / "solutions/week03/week03.ipynb")
    room.graded = room.grade()
    return room


def test_the_solution_earns_all_and_a_blank_nothing(room):
    marked = [task.id for task in week("week03").questions.written]
    for name, record in room.graded["clean"].items():
        assert record["status"] == ("to_mark" if name in marked else "correct")
    assert sum(record["max_score"] for record in room.graded["clean"].values()) == pytest.approx(7)
    assert {(r["status"], r["score"]) for r in room.graded["blank"].values()} == {("unanswered", 0)}


@pytest.mark.parametrize("case", CLEAN)
def test_is_clean(room, case):
    assert scores(room.graded[case]) == scores(room.graded["clean"])


@pytest.mark.parametrize("case", HELD)
def test_is_held_with_its_cause(room, case):
    assert {(r["status"], r["score"]) for r in room.graded[case].values()} == {("held", None)}
    assert HELD[case][1] in room.graded[case]["mse"]["message"]


@pytest.mark.parametrize("case", LOSES_MSE)
def test_loses_only_that_exercise(room, case):
    assert scores(room.graded[case]) == {**scores(room.graded["clean"]), "mse": 0}
    assert room.graded[case]["mse"]["status"] == LOSES_MSE[case][1]


def test_a_deleted_answer_does_not_inherit_the_one_before(room):
    assert room.graded["no_choice"][f"test_{QUESTION}"]["status"] == "unanswered"


def test_a_link_to_the_solution_is_not_followed(room):
    assert room.graded["linked"]["mse"]["status"] == "held"


def test_the_marker_sees_an_answer_from_a_new_cell_with_its_question(room):
    shown = Notebook(room.root / "autograded/written_in_new_cell/week03/week03.ipynb")
    assert shown.cell(WRITTEN)["source"] == "My explanation."
    assert "Rubric" in shown.cells[shown.at(WRITTEN) + 1]["source"]


def test_held_work_is_never_exported_as_zero(room):
    rows = room.export("week03")
    assert [rows[case]["total"] for case in HELD] == [""] * len(HELD)
    assert rows["blank"]["total"] == "0"
    assert "cut_off: week03.ipynb cannot be read" in room.run("status")
