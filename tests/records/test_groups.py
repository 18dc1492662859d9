"""A pair's or a group's work is graded once and marked once, and counts for each member."""

import shutil

import pytest
from small_term import DAY_LATE, ESSAY, ON_TIME, WEEK, WRONG, moodle, work, worksheet


@pytest.fixture
def pair(term):
    term.with_dates().enrol("ana,Ana Ruiz", "bo,Bo Berg", "cy,Cy Ito")
    term.set("groups", '[["bo", "ana"]]')
    return term


def mark_all(term, score):
    term.run("mark", WEEK, "--markers", "kim")
    rows = term.sheet()
    term.run("mark", WEEK, "--read", term.save_sheet([{**row, "score": score} for row in rows]))
    return len(rows)


@pytest.mark.parametrize("senders", [["bo"], ["ana"], ["ana", "bo"]])
def test_whoever_sends_it_both_get_the_score_and_the_feedback(pair, senders):
    for student in senders:
        pair.hand_in(student, work(WRONG), time=ON_TIME)
    assert "graded 1," in pair.run("grade", WEEK)
    assert mark_all(pair, 4) == 1
    assert pair.totals() == {"ana": 6, "bo": 6, "cy": "missing"}
    assert all("every reading is shifted" in pair.feedback(name) for name in ("ana", "bo"))
    assert "graded 0, 1 unchanged" in pair.run("grade", WEEK)
    with pair.gradebook() as book:
        assert [book.find_submission(WEEK, name).score for name in ("ana", "bo")] == [6, 6]


def test_an_items_score_is_the_groups_and_a_total_or_a_bonus_is_one_members(pair):
    pair.hand_in("ana", work(), time=ON_TIME)
    pair.grade()
    pair.mark("bo", 3)
    assert f"ana {ESSAY}: none -> 3" in pair.run("log")
    pair.mark("bo", 5, None)
    pair.set("bonus", "{ ana = 1 }")
    assert pair.totals() == {"ana": 10, "bo": 5, "cy": "missing"}


def test_a_mark_outlasts_a_partner_sending_the_same_answers_late(pair):
    pair.hand_in("bo", work(), time=ON_TIME)
    pair.grade()
    pair.mark("bo", 5)
    pair.hand_in("ana", bytes(work()) + b"\n", time=DAY_LATE)
    assert pair.totals()["bo"] == "ungraded"
    pair.grade()
    assert pair.totals() == {"ana": 11, "bo": 11, "cy": "missing"}


def test_different_answers_are_held_until_someone_says_which_counts(pair):
    pair.hand_in("ana", work(WRONG, essay=None), time=ON_TIME)
    theirs = pair.hand_in("bo", work(essay=None), time=ON_TIME)
    assert "handed in different answers" in pair.run("grade", WEEK)
    assert pair.totals() == {"ana": "held", "bo": "held", "cy": "missing"}
    shutil.copytree(theirs, pair.root / "submitted/ana" / WEEK, dirs_exist_ok=True)
    pair.grade()
    assert pair.totals() == {"ana": 6, "bo": 6, "cy": "missing"}


def test_a_notebook_that_is_copied_from_a_partner_keeps_its_own_time(pair):
    times = {1: "Sunday, 27 September 2026, 10:00 AM", 2: "Monday, 28 September 2026, 10:00 AM"}
    rows = [(1, "Ana Ruiz", times[1], "ana"), (2, "Bo Berg", times[2], "bo")]
    sent = moodle("Ana Ruiz", 1, work(WRONG, essay=None)) | moodle("Bo Berg", 2, work(essay=None))
    pair.collect(sent, worksheet(*rows, columns=("Username",)))
    pair.hand_in("ana", work(essay=None))
    pair.grade()
    assert pair.totals() == {"ana": 5.4, "bo": 5.4, "cy": "missing"}


def test_a_stated_time_may_name_the_member_who_sent_nothing(pair):
    pair.hand_in("bo", work(essay=None), time=DAY_LATE)
    pair.grade()
    pair.set("handed_in", "{ ana = 2026-09-27T09:00:00 }")
    assert pair.totals() == {"ana": 6, "bo": 6, "cy": "missing"}


def test_one_members_extension_is_the_groups_until_they_part(pair):
    pair.hand_in("bo", work(essay=None), time=DAY_LATE)
    pair.grade()
    assert pair.totals()["ana"] == 5.4
    pair.set("extensions", "{ ana = 2026-09-30 }")
    assert pair.totals() == {"ana": 6, "bo": 6, "cy": "missing"}
    pair.set("groups", "[]")
    assert pair.totals() == {"ana": "missing", "bo": 5.4, "cy": "missing"}
    assert "no longer so: ana and bo work together" in pair.run("log")


@pytest.mark.parametrize(
    "text",
    [
        "id,group\nana,1\ncy,1\nbo,2",
        "id,week,group\nana,9,1\ncy,9,1\nbo,9,none\ndi,9,None",
        "id,group\nana,１\ncy,1\nbo,2\nTotal,4",
        "id,group\nana,Team 1.1\ncy,team-1-1\nbo,Team 11",
        "id,group\nana,A+\ncy,a+\nbo,A",
        "Teams\nName;Team\nAna Ruiz;Red\nBo Berg;\nCy Ito;red",
        "name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id\n"
        '"Ruiz, Ana",11,s1,ana,A,Pair 1,5,\n"Ito, Cy",13,s3,cy,A,Pair 1,5,',
    ],
)
def test_groups_come_from_a_list(pair, text):
    pair.hand_in("cy", work(essay=None), time=ON_TIME)
    pair.grade()
    pair.enrol("di,Di Kim")
    (pair.root / "groups.csv").write_text(text)
    assert "Wrote 1 group " in pair.run("group", WEEK, "groups.csv")
    assert pair.totals() == {"ana": 6, "bo": "missing", "cy": 6, "di": "missing"}


def test_a_moodle_group_needs_no_setting(term):
    when = "Friday, 4 September 2026, 10:36 PM"
    rows = [(1, "Ana Ruiz", when, "ana@x.org", "Red"), (2, "Bo Berg", when, "bo@x.org", "Red")]
    term.collect(moodle("Red", 13, work()), worksheet(*rows, columns=("Email address", "Group")))
    assert "graded 1," in term.run("grade", WEEK)
    assert mark_all(term, 2) == 1
    term.mark("bo@x.org", 4)
    assert term.totals() == {"ana@x.org": 10, "bo@x.org": 10}
