"""A mark belongs to the answer that it judged."""

import pytest
from small_term import (
    CODE,
    ESSAY,
    POST,
    WEEK,
    WRONG,
    work,
)

LOOP = "def value_range(y):\n    low = high = y[0]\n    for v in y:\n"
LOOP += "        low, high = min(low, v), max(high, v)\n"
CALLS_HELPER = "def value_range(y):\n    return top(y) - y.min()"


def with_module(body):
    notebook = work(f"from mine import top\n{CALLS_HELPER}")
    return {f"{WEEK}.ipynb": notebook, "mine.py": f"def top(y): return {body}".encode()}


def each_with(make, wrong, right):
    return make(wrong), make(right)


MENDED = {
    "unindented": (work(LOOP + "        return high - low"), work(LOOP + "    return high - low")),
    "helper_above": each_with(
        lambda body: work(CALLS_HELPER).add(CODE, f"def top(y): return {body}", offset=0),
        "0",
        "y.max()",
    ),
    "helper_below": each_with(
        lambda body: work(CALLS_HELPER).add(POST, f"top = lambda y: {body}", offset=0),
        "0",
        "y.max()",
    ),
    "constant_of_a_helper": each_with(
        lambda k: work(CALLS_HELPER).add(CODE, f"K = {k}", "top = lambda y: K * y.max()", offset=0),
        2,
        1,
    ),
    "table_changed_in_place": each_with(
        lambda k: work("def value_range(y): return T['k'] * np.ptp(y)").add(
            CODE, "T = {}", f"T['k'] = {k}"
        ),
        2,
        1,
    ),
    "own_module": each_with(with_module, "0", "y.max()"),
    "module_from_a_cell": each_with(
        lambda body: work(f"from mine import top\n{CALLS_HELPER}").add(
            CODE, f"%%writefile mine.py\ndef top(y): return {body}", offset=0
        ),
        "0",
        "y.max()",
    ),
}
SAME_ANSWER = {
    "comment_and_layout": work("def value_range( y ):  # my try\n\n  return y.max()"),
    "scratch_cells": work(WRONG).add(CODE, "z = np.ones(3)\nnp.sum(z)", "print(value_range(z))"),
    "other_answers": work(WRONG, "Second thoughts.", post="20"),
    "no_metadata": work(WRONG).stripped(),
}


@pytest.mark.parametrize("case", MENDED)
def test_a_mark_is_set_aside_when_code_that_it_judged_is_mended(term, case):
    before, after = MENDED[case]
    term.hand_in("ana", before)
    assert term.grade()["ana"][CODE]["score"] == 0
    term.mark("ana", 1, CODE)
    term.hand_in("ana", after)
    assert term.grade()["ana"][CODE]["score"] == 4
    assert "test_value_range: 1 -> 4  (the mark was set aside: the answer changed)" in term.run(
        "log"
    )
    term.hand_in("ana", before)
    assert term.grade()["ana"][CODE]["score"] == 1


@pytest.mark.parametrize("case", SAME_ANSWER)
def test_a_mark_stays_while_its_answer_does(term, case):
    term.hand_in("ana", work(WRONG))
    term.grade()
    term.mark("ana", 1, CODE)
    term.hand_in("ana", SAME_ANSWER[case])
    assert term.grade()["ana"][CODE]["score"] == 1


def test_a_comment_goes_and_returns_with_its_answer(term):
    term.hand_in("ana", work(WRONG))
    term.grade()
    term.type_in(term.open_page("ana", CODE), comment="Where is the minimum?")
    for notebook, is_there in ((work(), False), (work(WRONG), True)):
        term.hand_in("ana", notebook)
        term.grade()
        assert ("Where is the minimum?" in term.feedback("ana")) == is_there


def test_an_open_page_cannot_mark_an_answer_that_it_did_not_show(term):
    term.hand_in("ana", work(essay="First."))
    term.grade()
    page = term.open_page("ana")
    term.hand_in("ana", work(essay="Second."))
    assert term.type_in(page, 2, "About the first.")  # collected, and not yet graded
    assert term.grade()["ana"][ESSAY]["score"] is None
    assert not term.type_in(page, 3)
    term.hand_in("ana", work(essay="First."))
    assert term.grade()["ana"][ESSAY]["score"] == 2


def test_a_page_from_before_a_reweighting_is_read_by_its_own_points(term):
    term.hand_in("ana", work())
    term.grade()
    page = term.open_page("ana")
    term.weigh(lab=10)
    assert term.type_in(page, 4)
    assert term.totals() == {"ana": 6 + 8}
    assert not term.type_in(page, 5) and term.open_page("ana")["out_of"] == 10


def test_marks_return_after_their_part_was_worth_nothing(term):
    term.hand_in("ana", work())
    term.hand_in("bo", work())
    term.grade()
    term.mark("ana", 4)
    term.weigh(lab=0)
    term.grade()
    assert term.totals() == {"ana": 6, "bo": 6}
    term.weigh(lab=5)
    assert term.totals() == {"ana": 10, "bo": "to_mark"}
    assert "graded 0," in term.run("grade", WEEK)
    assert "ana total: 6 -> 10  (its points changed; the points changed)" in term.run("log")
