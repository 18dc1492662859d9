"""The later hints of a wrong function reach its feedback and its record."""

from classroom import Notebook, needs_isolation
from lessons import week
from quick_classroom import QuickClassroom

OVERWRITES = """def mse(y, y_hat):
    total = 0
    for a, b in zip(y, y_hat):
        total = (a - b) ** 2
    return total / len(y)"""


@needs_isolation
def test_feedback_and_json_have_the_later_stages_also_after_a_resubmission(tmp_path):
    room = QuickClassroom.new(tmp_path)
    room.hand_in("ann", Notebook.solved().write("mse", OVERWRITES + "  # <b>"))
    room.run("grade", "week03")
    room.run("feedback", "week03")
    page = tmp_path / "feedback/ann/week03/week03.html"
    assert "line 4, in mse:  total = (a - b) ** 2" in page.read_text()
    assert "Right is:" in page.read_text() and "# <b>" not in page.read_text()
    lines = {name: record["line"] for name, record in room.grade_with_lines()["ann"].items()}
    assert {name: line for name, line in lines.items() if line} == {"mse": 4}
    room.hand_in("ann", Notebook.solved().write("mse", "# again\n" + OVERWRITES))
    assert room.grade_with_lines()["ann"]["mse"]["line"] == 5
    room.hand_in("ann", Notebook.solved())
    assert room.grade_with_lines()["ann"]["mse"]["line"] is None
    room.run("feedback", "week03")
    assert "Hint 2" not in page.read_text()


@needs_isolation
def test_an_exam_has_no_later_stages(tmp_path):
    room, name = QuickClassroom.new(tmp_path), next(iter(week("midterm").exercises))
    work = Notebook.solved("midterm")
    work.write(name, work.cell(name)["source"].replace("return ", "return 1 + "))
    room.hand_in("ann", work, "midterm")
    record = room.grade_with_lines("midterm")["ann"][name]
    assert record["score"] < record["max_score"] and record["line"] is None
