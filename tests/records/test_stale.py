"""Which changes to a course make its results stale, and what grading again then gives."""

import pytest
from classroom import code
from small_term import (
    CODE,
    EXERCISES,
    LESSON,
    POST,
    QUESTIONS,
    REFERENCE,
    SYLLABUS,
    WEEK,
    work,
)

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
