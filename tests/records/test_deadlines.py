"""A deadline that was used or handed out is a fact, which no edit moves by accident."""

import re

import pytest
from lms_files import SIX, graded
from small_term import (
    DAY_LATE,
    ON_TIME,
    POLICY,
    SYLLABUS,
    WEEK,
)


def due_dates(term):
    return dict(re.findall(r"(?m)^(\w+) +(\d{4}-\d\d-\d\d)", term.run("status")))


@pytest.fixture
def third_week(term):
    """week09 is the third of five, and so due on 27 September."""
    before = "".join(f'[weeks.{name}]\ntitle = "x"\npoints = {{ lab = 1 }}\n' for name in "ab")
    after = before.replace(".a", ".week10").replace(".b", ".week11")
    term.edit(SYLLABUS, "[weeks]\n", f"start = 2026-09-07\n{POLICY}{before}")
    (term.root / SYLLABUS).write_text((term.root / SYLLABUS).read_text() + after)
    for name in ("week10", "week11"):
        (term.root / "source" / name).mkdir()
        (term.root / "source" / name / "lesson.md").touch()
    return term


FIRST_WEEK = '[weeks.a]\ntitle = "x"\npoints = { lab = 1 }\n'


@pytest.mark.parametrize(
    "instead", ["", '[weeks.a]\ntitle = "x"\n', FIRST_WEEK + FIRST_WEEK.replace(".a", ".new")]
)
@pytest.mark.parametrize("is_graded", [True, False])
def test_a_deadline_that_was_used_or_handed_out_stays(third_week, instead, is_graded):
    term = third_week
    if is_graded:
        term.hand_in("ana", SIX, time=ON_TIME)
        term.grade()
    else:
        term.run("release", WEEK, "--zip", "out.zip")
    term.edit(SYLLABUS, FIRST_WEEK, instead)
    term.hand_in("ana", SIX, time=ON_TIME)
    term.hand_in("cy", SIX, time=DAY_LATE)
    assert {"ana": 6, "cy": 5.4}.items() <= graded(term).items()
    assert {WEEK: "2026-09-27", "week10": "2026-10-04"}.items() <= due_dates(term).items()


def test_a_deadline_moves_when_someone_sets_it_and_the_log_says_so(third_week):
    third_week.hand_in("ana", SIX, time=ON_TIME)
    third_week.grade()
    third_week.set("due", "2026-09-26")
    assert "total: 6 -> 5.4  (the deadline is now 2026-09-26 23:59:59+00:00)" in third_week.run(
        "log"
    )


def test_swapping_weeks_that_were_used_moves_no_later_one(third_week):
    third_week.hand_in("ana", SIX, "week10")
    before = due_dates(third_week)
    third_week.edit(SYLLABUS, FIRST_WEEK, "")
    third_week.edit(SYLLABUS, "[weeks.week11]", f"{FIRST_WEEK}[weeks.week11]")
    assert due_dates(third_week) == before


def test_work_in_a_week_that_the_syllabus_has_lost_is_pointed_out(term):
    term.hand_in("ana", SIX)
    term.grade()
    term.edit(SYLLABUS, f"[weeks.{WEEK}]", "[weeks.spread]")
    assert f"{WEEK} has work, and does not count" in term.run("status")
