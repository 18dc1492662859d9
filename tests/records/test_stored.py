"""What an earlier release stored still opens, whole.

Each zip in `tests/stored` is a small generated course as a release left it. None is made again.
"""

import itertools
import shutil
import sqlite3

import pytest
from classroom import needs_isolation
from lessons import ROOT
from small_term import CODE, ESSAY, EXERCISES, QUESTIONS, SYLLABUS, WEEK, Term

pytestmark = needs_isolation
ANA, BO, CY, ED, FLO = (f"{name}@example.org" for name in ("ana", "bo", "cy", "ed", "flo"))
BACKUP = "gradebook.db.format-1"


def unpacked(name, folder):
    shutil.unpack_archive(ROOT / "tests/stored" / f"{name}.zip", folder)
    return Term(folder)


def earlier_work(room, student):
    return (room.root / "submitted" / student / f".earlier/{WEEK}/1/{WEEK}.ipynb").read_bytes()


def dump(path):
    db = sqlite3.connect(path)
    tables = [name for (name,) in db.execute("select name from sqlite_master where type = 'table'")]
    return {name: db.execute(f"select * from {name}").fetchall() for name in tables}


class TestTwoStudents:
    """Ana was a day late and has a mark. Bo's was set aside when he handed in another answer."""

    @pytest.fixture
    def room(self, tmp_path):
        return unpacked("format-1", tmp_path)

    def test_scores_hints_receipts_and_the_log_are_read_without_regrading(self, room):
        rows = room.export(WEEK)
        assert [rows[ANA][column] for column in (ESSAY, "late_penalty", "total")] == ["4", "1", "9"]
        assert [rows[BO][column] for column in (CODE, "status")] == ["0", "to_mark"]
        assert f"kim  week09 {ANA} explain_range: none -> 4  (read it)" in room.run("log")
        assert "week09-moodle.zip" in room.run("feedback", WEEK)
        assert "every reading is shifted" in room.feedback(BO)

    def test_it_builds_and_regrades_to_the_same_scores_and_a_shelved_mark_returns(self, room):
        before = room.export(WEEK)
        room.run("build")
        assert "Changed" not in room.run("grade", WEEK, "--force")
        assert room.export(WEEK) == before
        room.hand_in(BO, earlier_work(room, BO))
        assert room.grade()[BO][ESSAY]["score"] == 3

    def test_what_was_stale_stays_stale_and_keeps_its_marks(self, room):
        room.edit(EXERCISES, "(3, 1.0)", "(4, 1.0)")
        room.hand_in(BO, earlier_work(room, BO))
        assert room.totals() == {ANA: "ungraded", BO: "ungraded"}
        room.grade()
        assert room.totals() == {ANA: 9, BO: 9}

    def test_marks_outlast_a_week_that_is_broken_or_gone_at_the_upgrade(self, room):
        syllabus = (room.root / SYLLABUS).read_text()
        (room.root / SYLLABUS).write_text(syllabus.partition("[weeks.")[0])
        room.run("status")
        (room.root / SYLLABUS).write_text(syllabus)
        room.grade()
        assert room.totals() == {ANA: 9, BO: "to_mark"}


@pytest.fixture(params=["format-1-marked", "format-2"])
def marked(request, tmp_path):
    """Six students, with `grades.csv` and `log.txt` as that release wrote them.

    Ana's total is on a half cent. Bo mended code that had a mark. Ed's code has a mark and a
    comment. Cy is late and has extra credit. Di's file is cut off, and her total was set
    by hand. Flo's mark is on a sheet that has not been read.
    """
    return unpacked(request.param, tmp_path / "course")


def is_whole(room):
    stored = {row["student"]: row for row in room.rows("grades.csv")}
    return room.export(WEEK) == stored and room.run("log") == (room.root / "log.txt").read_text()


def test_totals_marks_comments_and_the_log_are_the_same_before_and_after_a_regrade(marked):
    for _ in range(2):
        assert is_whole(marked)
        assert "Where is the minimum, ed?" in marked.feedback(ED)
        marked.run("grade", WEEK, "--force")


def test_the_term_goes_on_from_there(marked):
    assert "Recorded 1 mark" in marked.run("mark", WEEK, "--read", f"marking/{WEEK}/lee.csv")
    marked.edit(SYLLABUS, "points = { lab = 1 }\n", "")  # the week before, on which the date rests
    marked.hand_in(BO, earlier_work(marked, BO))
    marked.hand_in(ED, (marked.root / f"submitted/{ED}/{WEEK}/{WEEK}.ipynb").read_bytes() + b"\n")
    marked.grade()
    assert {BO: 5, CY: 8.16, ED: 8.5, FLO: 8}.items() <= marked.totals().items()
    marked.edit(SYLLABUS, "[late]\n", '[late]\ntaken_by = "losslab"\n')
    marked.run("export", WEEK, "--to", "moodle", "--roster", "worksheet.csv", "-o", "up.csv")
    assert marked.rows("up.csv")[2]["Grade"] == "8.16"


def test_a_migration_backs_up_first_and_survives_a_kill_at_any_write(tmp_path):
    for writes in itertools.count(1):
        room = unpacked("format-1-marked", tmp_path / str(writes))
        before = dump(room.root / "gradebook.db")
        was_killed = room.killed(writes, "status")
        if dump(room.root / "gradebook.db") != before:
            assert dump(room.root / BACKUP) == before
        assert is_whole(room) and dump(room.root / BACKUP) == before
        if not was_killed:
            break
    assert writes > 5


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("format-2", "update losslab_format set version = 4"),
        ("format-1", """update losslab_result set data = json_set(data, '$.format', 7)"""),
    ],
)
def test_a_newer_format_is_refused_and_left_as_it_is(tmp_path, name, change):
    room = unpacked(name, tmp_path)
    with sqlite3.connect(tmp_path / "gradebook.db") as db:
        db.execute(change)
    before = dump(tmp_path / "gradebook.db")
    for command in (["status"], ["grade", WEEK], ["collect", WEEK, "submitted"], ["log"]):
        assert "written by a newer losslab" in room.refuses(*command)
    assert dump(tmp_path / "gradebook.db") == before


def test_marks_outlast_an_upgrade_at_which_the_submissions_are_away(tmp_path):
    room = unpacked("format-1-marked", tmp_path / "course")
    (room.root / "submitted").rename(tmp_path / "away")
    room.run("status")
    (tmp_path / "away").rename(room.root / "submitted")
    room.grade()
    assert room.totals()[ED] == 8.5


def test_policies_rubric_lines_and_an_unread_file_from_a_marking_page(tmp_path):
    """Ana and Bo are a pair, with a mark by rubric lines. Cy is late, and has a bonus. Di left."""
    room = unpacked("format-3", tmp_path)
    assert is_whole(room)
    room.run("grade", WEEK, "--force")
    room.run("mark", WEEK, "--read", "unread.json")
    room.edit(QUESTIONS, 'share = 1, text = "Says', 'share = 4, text = "Says')
    assert room.totals() == {"ana": 10.5, "bo": 10.5, "cy": 5.9, "di": "withdrawn"}
