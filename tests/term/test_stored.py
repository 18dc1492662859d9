"""What an earlier release stored still opens, whole.

Each zip in `tests/stored` is a small generated course as that release left it, and is never made again.
Ana was a day late and has a mark. Bo's mark was set aside when he handed in another answer.
"""

import shutil

import pytest
from classroom import Classroom, needs_isolation
from lessons import ROOT

ANA, BO = "ana@example.org", "bo@example.org"


@pytest.fixture(params=sorted((ROOT / "tests/stored").glob("*.zip")), ids=lambda path: path.stem)
def room(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path)
    return Classroom(tmp_path)


def test_scores_hints_receipts_and_the_log_are_read_without_regrading(room):
    rows = room.export("week09")
    assert [rows[ANA][column] for column in ("explain_range", "late_penalty", "total")] == ["4", "1", "9"]
    assert [rows[BO][column] for column in ("value_range", "status")] == ["0", "to_mark"]
    assert f"kim  week09 {ANA} explain_range: none -> 4  (read it)" in room.run("log")
    assert "week09-moodle.zip" in room.run("feedback", "week09")
    assert "every reading is shifted" in (room.root / "feedback" / BO / "week09/week09.html").read_text()


@needs_isolation
def test_it_builds_and_regrades_to_the_same_scores_and_a_shelved_mark_returns(room):
    before = room.export("week09")
    room.run("build")
    assert "Changed" not in room.run("grade", "week09", "--force")
    assert room.export("week09") == before
    room.hand_in(BO, (room.root / "submitted" / BO / ".earlier/week09/1/week09.ipynb").read_bytes(), "week09")
    assert room.grade("week09")[BO]["explain_range"]["score"] == 3
