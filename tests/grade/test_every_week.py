"""Each shipped week, through the real engine."""

import pytest
from classroom import Notebook, needs_isolation
from lessons import WEEKS, slow_but_for, week
from quick_classroom import QuickClassroom

pytestmark = needs_isolation


@pytest.mark.parametrize("name", slow_but_for(WEEKS, "week03", "week08"))
def test_a_right_function_gets_its_points_when_all_the_others_are_blank(tmp_path, name):
    room, solved = QuickClassroom.new(tmp_path), Notebook.solved(name)
    for exercise in week(name).exercises:
        room.hand_in(
            exercise, Notebook.blank(name).write(exercise, solved.cell(exercise)["source"]), name
        )
    for exercise, records in room.grade(name).items():
        # This one hands a lambda to another, and no stand-in can take that.
        wanted = "held" if exercise == "resistant_line" else "correct"
        assert records.pop(exercise)["status"] == wanted, exercise
        assert {record["status"] for record in records.values()} == {"unanswered"}
