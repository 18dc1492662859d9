"""Marks on a sheet are read whatever happened meanwhile, and are never overwritten."""

import pytest
from small_term import (
    CODE,
    ESSAY,
    QUESTIONS,
    WEEK,
    WRONG,
    work,
)


def filled_sheet(term, **cells):
    term.hand_in("ana", work(essay="Ana's."))
    term.grade()
    term.run("mark", WEEK, "--markers", "kim")
    return term.save_sheet([{**row, **cells} for row in term.sheet()])


def reword_the_prompt(term):
    prompt = "In two sentences: why is the range a poor summary of Newcomb's noise?"
    term.edit(QUESTIONS, prompt, "Explain.")


# A change to the course, and what the sheet's 4 points are worth after it.
MEANWHILE = {
    "reworded": (reword_the_prompt, 4),
    "reweighted": (lambda t: t.weigh(lab=10), 8),
    "secret_lost": (lambda t: (t.root / ".losslab-secret").unlink(), 4),
    "exercise_mended": (lambda t: t.declare(CODE, "rtol=1e-5", WEEK), 4),
}


@pytest.mark.parametrize("is_regraded", [False, True])
@pytest.mark.parametrize("case", MEANWHILE)
def test_a_filled_sheet_is_read_whatever_happened_meanwhile(term, case, is_regraded):
    path, (change, score) = filled_sheet(term, score="4", comment="Good."), MEANWHILE[case]
    typed = path.read_bytes()
    change(term)
    if is_regraded:
        term.grade()
    assert "not in the gradebook" in term.refuses("mark", WEEK, "--markers", "kim")
    assert path.read_bytes() == typed
    assert "Recorded 1 mark" in term.run("mark", WEEK, "--read", path)
    assert term.grade()["ana"][ESSAY]["score"] == score and "Good." in term.feedback("ana")


@pytest.mark.parametrize("stripped", [False, True])
def test_an_old_prompt_is_no_part_of_an_answer(term, stripped):
    for student, essay in (("ana", "Mine."), ("bo", "His.")):
        term.hand_in(student, work(essay=essay).stripped() if stripped else work(essay=essay))
    reword_the_prompt(term)
    term.with_dates().grade()
    term.run("mark", WEEK, "--markers", "kim")
    assert {(row["answer"], row["prompt"]) for row in term.sheet()} == {
        ("Mine.", "Explain."),
        ("His.", "Explain."),
    }


@pytest.mark.parametrize(
    "correction", [{"score": "3"}, {"comment": "On second thoughts."}, {"score": "?"}]
)
def test_an_unread_correction_is_not_overwritten(term, correction):
    path = filled_sheet(term, score="4")
    term.run("mark", WEEK, "--read", path)
    term.save_sheet([{**term.sheet()[0], **correction}])
    term.hand_in("bo", work())
    term.grade()
    assert "not in the gradebook" in term.refuses("mark", WEEK, "--markers", "kim")
    assert correction.items() <= term.sheet()[0].items()


def test_a_replaced_sheet_is_kept_and_reading_it_again_undoes_nothing(term):
    path = filled_sheet(term, score="4", notes="ask about Ana")
    term.run("mark", WEEK, "--read", path)
    term.mark("ana", 5)
    term.hand_in("bo", work())
    term.grade()
    term.run("mark", WEEK, "--markers", "kim")
    kept = path.parent / "earlier/1/kim.csv"
    assert "ask about Ana" in kept.read_text()
    assert "Recorded 0" in term.run("mark", WEEK, "--read", kept) and term.totals()["ana"] == 11


def test_a_sheets_mark_waits_for_the_answer_that_it_showed(term):
    path = filled_sheet(term, score="4")
    term.hand_in("ana", work(essay="Another."))
    term.grade()
    assert "resubmitted" in term.run("mark", WEEK, "--read", path)
    assert term.totals() == {"ana": "to_mark"}
    term.hand_in("ana", work(WRONG, essay="Ana's."))
    assert term.grade()["ana"][ESSAY]["score"] == 4


def test_what_another_marker_has_scored_is_not_shared_out_again(term):
    filled_sheet(term, score="4")
    term.hand_in("bo", work(essay="Bo's."))
    term.grade()
    term.run("mark", WEEK, "--markers", "lee")
    assert [row["answer"] for row in term.sheet("lee")] == ["Bo's."]


def test_clearing_a_score_that_was_set_by_hand_brings_the_markers_back(term):
    clear = ("mark", WEEK, "--student", "ana", "--item", ESSAY, "--clear", "--reason", "wrong Ana")
    term.run("mark", WEEK, "--read", filled_sheet(term, score="3"))
    for _ in range(2):
        term.mark("ana", 5)
        term.mark("ana", 4)
        term.type_in(term.open_page("ana"), comment="Well put.")
        assert term.totals() == {"ana": 10}
        assert "is now 3." in term.run(*clear)
        assert term.totals() == {"ana": 9} and "Well put." in term.feedback("ana")
    assert f"{ESSAY}: 4 -> none  (wrong Ana)" in term.run("log")
    term.run("mark", WEEK, "--read", term.save_sheet([{**term.sheet()[0], "score": "2"}]))
    assert term.totals() == {"ana": 8}  # it is still the marker's own to correct


def test_clearing_a_score_on_an_answer_that_nobody_marked_leaves_it_to_mark(term):
    filled_sheet(term)
    term.mark("ana", 5)
    term.run("mark", WEEK, "--student", "ana", "--item", ESSAY, "--clear", "--reason", "wrong Ana")
    assert term.totals() == {"ana": "to_mark"}


def test_a_mark_that_was_cleared_can_be_given_again_by_sheet(term):
    term.run("mark", WEEK, "--read", filled_sheet(term, score="3"))
    term.run("mark", WEEK, "--student", "ana", "--item", ESSAY, "--clear", "--reason", "look again")
    term.run("mark", WEEK, "--markers", "kim")
    term.run("mark", WEEK, "--read", term.save_sheet([{**term.sheet()[0], "score": "3"}]))
    assert term.totals() == {"ana": 9}
