"""A total follows from what is recorded, and is the same wherever it is shown."""

import re

import pytest
from small_term import (
    CODE,
    DAY_LATE,
    ESSAY,
    LESSON,
    ON_TIME,
    POST,
    PRE,
    QUESTIONS,
    TOO_LATE,
    WEEK,
    WRONG,
    work,
)


def test_an_override_changes_the_total_and_nothing_else(term):
    term.with_dates()
    for student in ("ana", "bo"):
        term.hand_in(student, work(WRONG), time=ON_TIME)
    before = term.grade()
    term.run("report", WEEK)
    tables = re.findall(
        r"(?s)<table class.*?</table>", (term.root / f"reports/{WEEK}.html").read_text()
    )
    assert "is now 10.5." in term.mark("ana", 10.5, None)
    assert term.grade() == before and term.totals() == {"ana": 10.5, "bo": "to_mark"}
    term.run("report", WEEK)
    assert tables[0] in (term.root / f"reports/{WEEK}.html").read_text()
    assert "ana total: none -> 10.5  (seen)" in term.run("log").splitlines()[-1]
    assert "That adds 8.5." in term.feedback("ana")
    term.run("mark", WEEK, "--student", "ana", "--clear", "--reason", "the wrong Ana")
    assert term.totals()["ana"] == "to_mark"


def test_an_override_is_for_the_work_that_was_there(term):
    term.hand_in("ana", b"{")
    term.grade()
    term.mark("ana", 3, None)
    term.hand_in("ana", work(essay=None))
    assert term.totals() == {"ana": "ungraded"}
    term.grade()
    assert term.totals() == {"ana": 6} and "the override was set aside" in term.run("log")


def test_points_for_a_blank_do_not_make_it_right(term):
    term.with_dates().hand_in("ana", work(pre=None), time=ON_TIME)
    term.grade()
    term.mark("ana", 1, PRE)
    record = term.grade()["ana"][f"test_{PRE}"]
    assert (record["score"], record["status"], record["marked"]) == (1, "unanswered", True)
    assert "You left the pre-question open" in term.feedback("ana")
    term.run("report", WEEK)
    assert re.search(
        r"<td>no answers yet</td>\s*<td>1 of 1<", (term.root / f"reports/{WEEK}.html").read_text()
    )


@pytest.mark.parametrize("time", [DAY_LATE, TOO_LATE])
def test_what_is_printed_is_exported(term, time):
    term.with_dates().hand_in("ana", work(), time=time)
    term.grade()
    said = term.mark("ana", 4)
    assert f"{WEEK} is now {term.totals()['ana']:g}." in said
    assert f"{WEEK} is now 9." in term.mark("ana", 9, None) and term.totals() == {"ana": 9}


def test_missing_work_has_one_rule_in_every_export_of_the_term(term):
    term.run("new", "week10")
    term.hand_in("ana", work(essay=None))
    term.grade()
    term.hand_in("bo", work(), "week10")  # not enrolled, and not graded
    rows = term.export()
    assert [rows["bo"][column] for column in (WEEK, "total", "notes")] == [
        "0",
        "",
        "week09 missing; week10 ungraded",
    ]
    (term.root / "c.csv").write_text(
        "Student,ID,SIS Login ID,Section,week09 (1),week10 (2)\nPoints Possible,,,,11,11\n"
        "Ana,1,ana,s,,\nBo,2,bo,s,,\n"
    )
    term.run("export", "--to", "canvas", "--roster", "c.csv", "-o", "up.csv")
    grades = [[row["week09 (1)"], row["week10 (2)"]] for row in term.rows("up.csv")[1:]]
    assert grades == [["6.00", "0.00"], ["0.00", ""]] and rows["ana"]["week10"] == "0"


@pytest.mark.parametrize(
    ("marks", "time", "total"),
    [
        ((0.715, 3), ON_TIME, 5.72),
        ((0.005, 0.67), ON_TIME, 2.68),
        ((1.005, 1.005), ON_TIME, 4.01),
        ((3.705, 4), "2026-09-29 10:00", 7.76),  # 9.705 less a fifth
        ((1 / 3, 1 / 3), DAY_LATE, 2.4),
    ],
)
def test_there_is_one_rounding_and_the_figures_add_up(term, marks, time, total):
    term.with_dates().hand_in("ana", work(), time=time)
    term.grade()
    for item, score in zip((CODE, ESSAY), marks, strict=True):
        term.mark("ana", score, item)
    row, page = term.export(WEEK)["ana"], term.feedback("ana")
    earned = sum(float(score) for score in list(row.values())[2:6])
    assert float(row["total"]) == total == round(earned - float(row["late_penalty"]), 2)
    assert f"{total} of 11 points" in page
    assert sum(map(float, re.findall(r"<span>([\d.]+) / ", page))) == pytest.approx(earned)
    with term.gradebook() as book:
        shown = book.find_submission(WEEK, "ana")
        assert int(shown.score * 100 + 0.5) == round(earned * 100)  # as Formgrader's script rounds
        assert round(shown.late_submission_penalty, 6) == float(row["late_penalty"])


def test_an_override_outlasts_the_same_answers_in_a_week_with_fewer_items(term):
    term.hand_in("ana", work())
    term.grade()
    term.mark("ana", 4, None)
    term.hand_in("ana", work().add(CODE, "1 + 1"))
    term.edit(LESSON, f"%question {PRE}", f"%question {POST}")
    term.edit(LESSON, f"%question {POST}\n```\n\n## Before", "pass\n```\n\n## Before")
    text = (term.root / QUESTIONS).read_text()
    (term.root / QUESTIONS).write_text(text[text.index("[[post]]") :])
    term.set("points", "{ pre-question = 2, tutorial = 4, lab = 5 }")
    term.grade()
    assert term.totals() == {"ana": 4}


def test_a_student_whom_canvas_has_as_excused_stays_so(term):
    term.hand_in("ana", work(essay=None))
    term.grade()
    sheet = "Student,ID,SIS Login ID,Section,week09 (1)\nPoints Possible,,,,11\nAna,1,ana,s,EX\n"
    (term.root / "c.csv").write_text(sheet)
    said = term.run("export", WEEK, "--to", "canvas", "--roster", "c.csv", "-o", "up.csv")
    assert "keeps the EX" in said and term.rows("up.csv")[1:] == []
