"""Sending to the stand-in, whose assignment has twice the week's points."""

import sys

import pytest
from small_term import SYLLABUS, WEEK, WRONG

from autograder.canvas.send import carry_out


@pytest.fixture
def ready(room):
    """Ana has 6, Bo has 5.4 after a day's penalty, and Cy has handed in nothing."""
    room.submit(room.ana)
    room.submit(room.bo, room.DAY_LATE)
    room.graded()
    return room


def answering(monkeypatch, answer):
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr("builtins.input", lambda _: answer())


def comments(room):
    return [len(room.canvas.feedback(room.week, user)) for user in (room.ana, room.bo, room.cy)]


def test_grades_are_scaled_and_each_student_gets_their_own_page_once(ready):
    said = ready.send()
    assert "ana: none -> 12, new feedback" in said
    assert ready.scores() == {"ana": 12, "bo": 10.8}
    [page] = ready.canvas.feedback(ready.week, ready.bo)
    assert "Bo Chen" in page
    assert "nothing to send" in ready.send()
    assert ready.count("PUT") == 2
    ready.term.mark("ana", 3)
    assert "ana: 12 -> 18, new feedback" in ready.send()
    assert ready.canvas.feedback(ready.week, ready.ana)[-1] == ready.term.feedback("ana")
    assert comments(ready) == [2, 1, 0]
    assert "ana Canvas: 12 -> 18" in ready.term.run("log", WEEK)


def test_nothing_changes_without_a_yes_to_what_is_true_now(ready, monkeypatch):
    assert "Nothing was sent" in ready.term.refuses("send", WEEK)
    answering(monkeypatch, lambda: "")
    assert "Nothing was sent" in ready.term.refuses("send", WEEK)
    answering(monkeypatch, lambda: ready.canvas.grade(ready.week, ready.ana, 20.0) or "y")
    assert "changed meanwhile" in ready.term.refuses("send", WEEK)
    assert ready.count("P") == 0
    answering(monkeypatch, lambda: "y")
    ready.term.run("send", WEEK)
    assert ready.scores() == {"ana": 20, "bo": 10.8}


def test_a_grade_that_a_person_changed_or_cleared_stays_until_overwritten(ready):
    ready.send("--no-feedback")
    ready.canvas.grade(ready.week, ready.ana, 15.0)
    ready.canvas.grade(ready.week, ready.bo, None)
    assert "ana: someone set 15 in Canvas, where we have 12" in ready.send()
    assert (ready.scores(), comments(ready)) == ({"ana": 15}, [0, 0, 0])
    ready.send("--overwrite")
    assert ready.scores() == {"ana": 12, "bo": 10.8}


def test_no_total_goes_that_is_withheld_or_that_canvas_has_outdated(ready):
    ready.submit(ready.cy, essay="It awaits a mark.")
    ready.graded()
    ready.submit(ready.ana, ready.DAY_LATE, code=WRONG)
    ready.canvas.override(ready.week, "2026-09-30T00:00:00Z", users=[ready.bo])
    said = ready.send()
    assert "ana: Canvas has newer work" in said
    assert "bo: Canvas has another deadline" in said
    assert "cy: no total" in said
    assert ready.count("P") == 0
    ready.graded()
    ready.send()
    assert ready.scores() == {"ana": 3.6, "bo": 12}


def test_a_total_waits_for_its_students_deadline(ready):
    ready.term.set("extensions", "{ ana = 2099-01-01 }")
    assert "ana: a total tells which answers are right" in ready.send()
    assert ready.scores() == {"bo": 10.8}


def test_with_no_deadline_here_nobody_gets_0_before_canvass(ready):
    ready.term.edit(SYLLABUS, "due = 2026-09-27\n", "")
    ready.canvas.override(ready.week, "2099-01-01T00:00:00Z", users=[ready.cy])
    assert "cy: their deadline in Canvas is still ahead" in ready.term.run("send", "--yes")
    assert ready.scores() == {"ana": 12, "bo": 12}


def test_the_late_penalty_is_taken_once_whoever_takes_it(ready):
    ready.send("--no-feedback")
    ready.canvas.percent_per_day = 25  # switched on afterwards
    assert ready.scores()["bo"] == 5.3
    assert "bo: stays 10.8, Canvas's late deduction off" in ready.send("--no-feedback")
    assert ready.scores() == {"ana": 12, "bo": 10.8}
    assert ready.graded()["bo"] == 5.4  # which is not read back as a teacher's pardon
    ready.term.edit(SYLLABUS, "[late]", '[late]\ntaken_by = "lms"')
    ready.send("--no-feedback")
    assert ready.scores() == {"ana": 12, "bo": 12 - 5.5}
    assert "nothing to send" in ready.send("--no-feedback")
    ready.term.mark("bo", 7, item=None)
    ready.send("--no-feedback")
    assert ready.scores()["bo"] == 14


def test_one_members_grade_never_overwrites_anothers(room):
    room.canvas.add_group(room.week, room.ana, room.bo, room.cy)
    room.submit(room.ana)
    room.graded()
    room.term.set("excused", '["cy"]')
    room.send()
    assert room.scores() == {"ana": 12, "bo": 12, "cy": "excused"}
    assert comments(room) == [1, 1, 0]
    room.term.mark("bo", 3, item=None)
    assert "Assign grades to each student individually" in room.send()
    assert room.scores() == {"ana": 12, "bo": 12, "cy": "excused"}
    room.canvas.assignments[room.week]["grade_group_students_individually"] = True
    room.term.set("excused", "[]")
    room.collect()
    room.send()
    assert room.scores() == {"ana": 12, "bo": 6, "cy": 12}


@pytest.mark.parametrize(
    ("kind", "request_", "after"),
    [
        (500, "comments/files", 1),
        ("lost reply", "POST /upload", 1),
        ("lost reply", "PUT", 0),
        (502, "PUT", 1),
        (503, "GET .*/submissions", 4),  # while reading back
    ],
)
def test_a_rerun_after_a_failure_doubles_nothing(ready, kind, request_, after):
    ready.canvas.fail(kind, request_, after=after, times=2)
    assert "run the command again" in ready.term.refuses("send", WEEK, "--yes")
    ready.canvas.faults.clear()
    ready.send()
    assert (ready.scores(), comments(ready)) == ({"ana": 12, "bo": 10.8}, [1, 1, 0])
    assert ready.term.run("log").count("Canvas: none -> ") == 2


def test_a_grade_whose_reply_was_lost_is_not_taken_for_a_persons(ready):
    ready.canvas.fail("lost reply", "PUT")
    ready.term.refuses("send", WEEK, "--yes")
    ready.term.mark("ana", 3)
    assert "ana: 12 -> 18" in ready.send()


def test_a_refused_or_ignored_grade_fails_the_command_and_stops_no_other(ready):
    ready.canvas.submission(ready.week, ready.ana).is_locked = True
    assert "1 change failed" in ready.term.refuses("send", WEEK, "--yes")
    assert ready.scores() == {"bo": 10.8}
    ready.canvas.submission(ready.week, ready.ana).is_locked = False
    ready.canvas.fail("ignored", "PUT")
    assert "1 change failed" in ready.term.refuses("send", WEEK, "--yes")
    assert "ana Canvas" not in ready.term.run("log")


def test_a_grade_typed_while_sending_is_not_overwritten(ready, monkeypatch):
    def type_a_grade_first(*arguments):
        ready.canvas.grade(ready.week, ready.bo, 20.0)
        return carry_out(*arguments)

    monkeypatch.setattr("autograder.canvas.send.carry_out", type_a_grade_first)
    assert "has just changed" in ready.term.refuses("send", WEEK, "--yes")
    assert ready.scores() == {"bo": 20}


def test_the_term_has_its_own_assignment_and_the_withdrawn_get_nothing(ready):
    term, canvas = ready.term, ready.canvas
    term.run("new", "week10")
    term.set("due", "2026-10-04", "week10")
    term.run("build", "week10")
    second = canvas.add_assignment("Week 10", 11)
    canvas.enrol("Diaz, Di", "di")
    ready.collect()
    term.edit(SYLLABUS, "time_zone", 'drop_lowest = 1\nwithdrawn = ["di"]\ntime_zone')
    term.hand_in(
        "bo", {"week10.ipynb": (term.root / "notebooks/week10/week10.ipynb").read_bytes()}, "week10"
    )
    term.mark("bo", 8.8, item=None, week="week10")
    assert "Nothing was sent" in term.refuses("send")
    assert not canvas.called("Term total")
    canvas.fail("lost reply", r"POST .*/assignments$")
    term.refuses("send", "--yes")
    term.run("send", "--yes")
    [total] = canvas.called("Term total")
    assert canvas.assignments[total]["omit_from_final_grade"]
    assert ready.scores() == {"ana": 12, "bo": 10.8, "cy": 0}
    assert canvas.scores(second) == {"ana": 0, "bo": 8.8, "cy": 0}
    assert canvas.scores(total) == {"ana": 54.55, "bo": 80, "cy": 0}
    term.set("extensions", "{ cy = 2099-01-01 }", "week10")
    canvas.grade(ready.week, ready.ana, 22.0)
    assert f"ana: it waits for {WEEK}" in term.run("send", "--yes", "--no-feedback")
    assert "cy" not in canvas.scores(second)
