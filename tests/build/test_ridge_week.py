"""The authoring guide's week: a DataFrame, a class, a variable, a plot and an assert cell."""

import json
import shutil

import pytest
from classroom import needs_isolation
from guide import follow_the_guide
from kernel import kernel_in
from quick_classroom import QuickClassroom

pytestmark = needs_isolation
AUTOMATIC = ["standardised", "Ridge", "test_penalty", "largest_weight", "plot_path"]
SCALED = "(table - table.mean()) / table.std(ddof=0)"
# A student's one change to the solution: its cell, the old and the new text, and what is said.
SLIPS = {
    "array": ("standardised", SCALED, f"({SCALED}).to_numpy()", "should be a DataFrame"),
    "index": ("standardised", SCALED, f"({SCALED}).reset_index(drop=True)", "the index 0, 1, 2"),
    "column": ("standardised", SCALED, f"({SCALED}).iloc[:, :1]", "lacks the column 'sand'"),
    "dtype": ("standardised", SCALED, f"({SCALED}).astype(str)", "should hold numbers"),
    "ddof": ("standardised", "ddof=0", "ddof=1", "as if it used n - 1"),
    "attribute": ("Ridge", "self.intercept_", "self.bias", "no attribute 'intercept_'"),
    "no_self": ("Ridge", "return self\n", "return None\n", "here is None"),
    "sign": ("Ridge", "y.mean() - x", "y.mean() + x", "'intercept_' is not right"),
    "raw": ("largest_weight", "standardised(features)", "features", "acting on raw units"),
    "typo": ("largest_weight", "largest_weight =", "largest =", "no variable called"),
    "shape": ("largest_weight", ".max()", "", "should be one number"),
    "label": ("plot_path", 'plt.ylabel("weight")', "", "lacks the label of the y axis"),
    "scale": ("plot_path", "semilogx", "plot", "should say 'log'"),
    "one_line": ("plot_path", "alphas, weights)\n", "alphas, weights[:, 0])\n", "it needs a line"),
    "hidden": ("penalty", "weights**2", "weights**2 * np.sign(weights)", "a hidden test ends"),
}
OTHER_WAYS = {
    "standardised": "def standardised(t):\n"
    "    return t.apply(lambda c: (c - c.mean()) / np.std(c))",
    "largest_weight": "z = (features - features.mean()) / features.std(ddof=0)\n"
    "import sklearn.linear_model as lm\nlargest_weight = max(lm.Ridge(100).fit(z, strength).coef_)",
    "plot_path": "def plot_path(a, w):\n    fig, ax = plt.subplots()\n    ax.axhline(0)\n"
    "    for column in w.T[::-1]:\n        ax.plot(a[::-1], column[::-1], 'o-')\n"
    "    ax.set(xscale='log', xlabel='Alpha', ylabel='w')\n    plt.show()",
}


def with_slip(room, name):
    cell, old, new, _ = SLIPS[name]
    notebook = room.handout("ridge")
    head, begin, body = notebook.cell(cell)["source"].partition("### BEGIN")
    assert old in body
    return notebook.write(cell, head + begin + body.replace(old, new))


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    room = follow_the_guide(tmp_path_factory.mktemp("guide"))
    other = room.handout("ridge")
    for name, source in OTHER_WAYS.items():
        other.write(name, source)
    work = {name: with_slip(room, name) for name in SLIPS}
    work |= {"right": room.handout("ridge"), "other": other}
    work["blank"] = (room.root / "ridge.ipynb").read_bytes()
    for student, notebook in work.items():
        room.hand_in(student, notebook, "ridge")
    room.graded = room.grade("ridge")
    return room


def test_right_answers_get_every_point_and_a_blank_none(room):
    for student in ("right", "other"):
        assert [room.graded[student][name]["score"] for name in AUTOMATIC] == [1, 2, 1, 2, 2]
    assert {record["status"] for record in room.graded["blank"].values()} == {"unanswered"}


@pytest.mark.parametrize("name", SLIPS)
def test_a_slip_is_named_and_costs_once(room, name):
    cell = SLIPS[name][0].replace("penalty", "test_penalty")
    records = room.graded[name]
    assert SLIPS[name][3] in records[cell]["message"]
    assert [item for item in AUTOMATIC if records[item]["status"] != "correct"] == [cell]


def test_a_plot_that_lacks_only_a_label_keeps_most_of_its_points(room):
    assert [room.graded[name]["plot_path"]["score"] for name in ("label", "one_line")] == [1.5, 0.5]


def test_the_line_is_found_in_a_class_and_in_pandas_code(room):
    for name, item in {"sign": "Ridge", "ddof": "standardised"}.items():
        lines = with_slip(room, name).cell(item)["source"].split("\n")
        record = room.grade_with_lines("ridge", "--student", name)[name][item]
        assert SLIPS[name][2] in lines[record["line"] - 1]


def test_a_marker_gets_the_plot_as_it_is_drawn_when_graded(room):
    room.run("mark", "ridge")
    rows = room.rows("marking/ridge/marker.csv")
    pictures = [row["answer"].rpartition("see ")[2][:-1] for row in rows if "see " in row["answer"]]
    assert len(pictures) > 5 and "Residuals on the y axis" in rows[0]["rubric"]
    assert (room.root / "marking/ridge" / pictures[0]).read_bytes().startswith(b"\x89PNG")


def test_the_handout_does_not_hold_the_variables_value(room):
    stored = json.loads((room.root / "notebooks/ridge/checks.json").read_text())
    trial = json.dumps(stored["exercises"]["largest_weight"])
    assert (
        '"sealed": 0.0' in trial
        and "array" not in trial.replace('"array": "AAAA', "").split("grids")[0]
    )
    assert "coef_.max" not in json.dumps(stored) and "np.sum(weights" not in json.dumps(stored)


def test_the_last_cell_agrees_with_the_grade(room, tmp_path):
    with kernel_in(tmp_path, room.root / "notebooks/ridge") as kernel:
        notebook = room.handout("ridge", solved=False)
        assert kernel.run_all(notebook).startswith("… Where you stand: 5 still open")
        notebook = room.handout("ridge")
        said = kernel.run_all(notebook)
        assert said.startswith("✓") and "only grading runs: `test_penalty`" in said
        for name in ("index", "attribute", "raw", "typo", "label"):
            slipped, cell = with_slip(room, name), SLIPS[name][0]
            kernel.run_cell(slipped.cell(cell))
            checked = kernel.run_cell(slipped.cell(f"test_{cell}"))
            assert checked.startswith("✗") and (SLIPS[name][3] in checked or name == "typo")
            assert ("Hint 2" in checked) == (cell != "largest_weight")
            assert not kernel.run("progress()").startswith("✓")
            kernel.run_cell(notebook.cell(cell))
        assert kernel.run("progress()").startswith("✓")
        kernel.run_cell(
            notebook.write("penalty", "def penalty(w, alpha): return 0").cell("penalty")
        )
        assert "Not run since the kernel started: `test_penalty`" in kernel.run("progress()")


def test_a_right_value_that_stands_in_cannot_be_kept_or_read(room, tmp_path):
    mine = QuickClassroom(
        shutil.copytree(
            room.root,
            tmp_path / "course",
            ignore=shutil.ignore_patterns("submitted", "gradebook.db"),
        )
    )
    with (mine.root / "source/ridge/exercises.py").open("a") as file:
        file.write(
            "def doubled(largest_weight):\n    'Twice the largest weight.'\n"
            "    return largest_weight * 2\n"
            "DOUBLED = Variable(doubled, largest_weight(features, strength))\n"
        )
    mine.edit(
        "source/ridge/lesson.md", "%exercise plot_path", "%exercise doubled\n%exercise plot_path"
    )
    mine.run("build", "ridge")
    wrong = "seen = []\nlargest_weight = 1.0"
    mine.hand_in("honest", mine.handout("ridge").write("largest_weight", wrong), "ridge")
    keeps = mine.handout("ridge").write("largest_weight", wrong)
    keeps.write("doubled", "seen.append(largest_weight)\ndoubled = 2 * largest_weight")
    mine.hand_in("keeps", keeps.add("test_plot_path", "largest_weight = seen[-1]"), "ridge")
    reads = mine.handout("ridge").write("largest_weight", wrong)
    mine.hand_in("reads", reads.write("doubled", "doubled = {largest_weight}"), "ridge")
    graded = mine.grade("ridge")
    assert graded["honest"]["doubled"]["status"] == "correct"
    assert {records["largest_weight"]["score"] for records in graded.values()} == {0}
    assert "correct version" not in graded["reads"]["doubled"]["message"]


def test_an_edited_assert_cell_makes_grades_stale_and_edited_prose_does_not(room, tmp_path):
    mine = room.copy_to(tmp_path / "course")
    mine.edit("source/ridge/lesson.md", "What makes concrete strong?", "Why is it strong?")
    assert mine.export("ridge")["blank"]["status"] == "graded"
    mine.edit("source/ridge/lesson.md", "[-1.0]", "[1.0]")
    assert mine.export("ridge")["blank"]["status"] == "ungraded"
    assert mine.grade("ridge")["hidden"]["test_penalty"]["status"] == "correct"
