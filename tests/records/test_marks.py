"""A mark belongs to the answer that it judged, and a total follows from what is recorded."""

import re

import pytest
from classroom import code
from small_term import (
    CODE,
    DAY_LATE,
    ESSAY,
    EXERCISES,
    LESSON,
    ON_TIME,
    POST,
    PRE,
    QUESTIONS,
    SYLLABUS,
    TOO_LATE,
    WEEK,
    WRONG,
    work,
)

from autograder.report.write import bar_edges

LOOP = "def value_range(y):\n    low = high = y[0]\n    for v in y:\n"
LOOP += "        low, high = min(low, v), max(high, v)\n"
CALLS_HELPER = "def value_range(y):\n    return top(y) - y.min()"
REFERENCE = f"source/reference/{WEEK}.py"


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


def filled_sheet(term, **cells):
    term.hand_in("ana", work(essay="Ana's."))
    term.grade()
    term.run("mark", WEEK, "--markers", "kim")
    return term.save_sheet([{**row, **cells} for row in term.sheet()])


MEANWHILE = {
    "reworded": (
        lambda t: t.edit(
            QUESTIONS,
            "In two sentences: why is the range a poor summary of Newcomb's noise?",
            "Explain.",
        ),
        4,
    ),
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
    MEANWHILE["reworded"][0](term)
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


HARMLESS = {
    "card": (QUESTIONS, "The smallest and the largest.", "The two ends.", 0),
    "practice": (QUESTIONS, "Both ends move together.", "They move alike.", 0),
    "prompt": (QUESTIONS, "What is the range of", "Give the range of", 0),
    "rubric": (QUESTIONS, "Connects that to", "Links that to", 0),
    "prose": (LESSON, "Newcomb timed light", "Simon Newcomb timed light", 0),
    "title": (SYLLABUS, "A new week", "Spread", 0),
    "docstring": (REFERENCE, "How far apart", "How distant", 0),
    "unused_reference": (REFERENCE, "@observations", "def other(): pass\n\n\n@observations", 0),
    "hint": (EXERCISES, "A spread should not.", "Should it?", 1),
    "explanation": (QUESTIONS, "play no part in it", "do not count", 1),
    "lessons_code": (LESSON, "all readings:", "every reading:", 1),
}


@pytest.mark.parametrize("case", HARMLESS)
def test_rewording_makes_nothing_stale(term, case):
    *edit, regraded = HARMLESS[case]
    term.hand_in("ana", work(essay=None))
    term.grade()
    term.edit(*edit)
    assert term.totals() == {"ana": 6}
    # `grade` still brings the hints in a result up to date.
    assert f"graded {regraded}," in term.run("grade", WEEK) and term.totals() == {"ana": 6}


@pytest.mark.parametrize(
    "edit",
    [
        (QUESTIONS, "value = 17", "value = 18"),
        (QUESTIONS, "tolerance = 0.01", "tolerance = 5"),
        (EXERCISES, "(3, 1.0)", "(4, 1.0)"),
        (REFERENCE, "np.min(y)", "np.median(y)"),
        (LESSON, "import numpy as np", "import numpy as np\nimport math"),
    ],
)
def test_a_change_that_can_move_a_score_withholds_the_total(term, edit):
    term.hand_in("ana", work(essay=None))
    term.grade()
    term.edit(*edit)
    assert term.totals() == {"ana": "ungraded"}
    term.edit(edit[0], edit[2], edit[1])
    assert term.totals() == {"ana": 6}


def test_reading_runs_no_declaration(term):
    marker = term.root / "ran"
    term.edit(EXERCISES, "def readings", f"open({str(marker)!r}, 'w').close()\n\n\ndef readings")
    term.hand_in("ana", work())
    term.grade()
    marker.unlink()
    term.weigh(lab=7)
    for command in (
        ["status"],
        ["export", "-o", "x.csv"],
        ["report", WEEK],
        ["feedback", WEEK],
        ["log"],
    ):
        term.run(*command)
    assert not marker.exists()


def test_data_is_taken_from_source_without_a_build(term):
    data = term.root / "source" / WEEK / "files/factor.txt"
    data.parent.mkdir()
    data.write_text("2")
    term.run("build")
    answer = "def value_range(y): return np.ptp(y) * np.loadtxt('factor.txt')"
    term.hand_in("ana", {f"{WEEK}.ipynb": work(answer, None), "factor.txt": b"2"})
    assert term.grade()["ana"][CODE]["score"] == 0
    data.write_text("1")
    assert term.totals() == {"ana": "ungraded"} and term.grade()["ana"][CODE]["score"] == 4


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


@pytest.mark.parametrize("out_of", [1, 11, 24, 100, 7.5])
def test_a_whole_total_starts_a_bar_of_the_histogram(out_of):
    edges = bar_edges(out_of)
    assert edges[0] == 0 and edges[-2] <= out_of < edges[-1] and len(edges) <= 17


EITHER = """[[post]]
id = "pick"
concept = "what the range depends on"
prompt = "Pick."
options = [
    { text = "One.", correct = true, why = "Yes." },
    { text = "Two.", misconception = "two", why = "No." },
    { text = "Three.", misconception = "three", why = "No." },
]

[[written]]"""


@pytest.mark.parametrize("setting", ["", "several = true\n"])
def test_a_question_can_be_mended_to_accept_either_option(term, setting):
    term.edit(QUESTIONS, "[[written]]", EITHER)
    term.edit(LESSON, f"%question {POST}", f"%question {POST}\n%question pick")
    for letter in "abc":
        term.hand_in(letter, work().add(f"test_{POST}", code(f"# pick: x\nanswer = {letter!r}")))
    assert [records["test_pick"]["score"] for records in term.grade().values()] == [0.5, 0, 0]
    term.edit(QUESTIONS, 'misconception = "two"', "correct = true")
    term.edit(QUESTIONS, 'prompt = "Pick."\n', f'prompt = "Pick."\n{setting}')
    assert [records["test_pick"]["score"] for records in term.grade().values()] == [0.5, 0.5, 0]


def test_a_question_that_always_asked_for_several_needs_them_all(term):
    several = EITHER.replace('misconception = "two"', "correct = true")
    term.edit(QUESTIONS, "[[written]]", several.replace("options", "several = true\noptions"))
    term.edit(LESSON, f"%question {POST}", f"%question {POST}\n%question pick")
    for letters in ("a", "ab"):
        term.hand_in(letters, work().add(f"test_{POST}", code(f"# pick: x\nanswer = {letters!r}")))
    assert [records["test_pick"]["score"] for records in term.grade().values()] == [0, 0.5]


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


def test_a_mark_that_was_cleared_can_be_given_again_by_sheet(term):
    term.run("mark", WEEK, "--read", filled_sheet(term, score="3"))
    term.run("mark", WEEK, "--student", "ana", "--item", ESSAY, "--clear", "--reason", "look again")
    term.run("mark", WEEK, "--markers", "kim")
    term.run("mark", WEEK, "--read", term.save_sheet([{**term.sheet()[0], "score": "3"}]))
    assert term.totals() == {"ana": 9}


def test_a_student_whom_canvas_has_as_excused_stays_so(term):
    term.hand_in("ana", work(essay=None))
    term.grade()
    sheet = "Student,ID,SIS Login ID,Section,week09 (1)\nPoints Possible,,,,11\nAna,1,ana,s,EX\n"
    (term.root / "c.csv").write_text(sheet)
    said = term.run("export", WEEK, "--to", "canvas", "--roster", "c.csv", "-o", "up.csv")
    assert "keeps the EX" in said and term.rows("up.csv")[1:] == []
