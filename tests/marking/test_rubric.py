"""Marks from a marking page's file keep their rubric lines."""

import json

import pytest
from classroom import needs_isolation
from small_term import ESSAY, QUESTIONS, WEEK, Term, work

from autograder.marking.alike import alike_together

pytestmark = needs_isolation
FIRST, SECOND = "Says that only the extremes count.", "Connects that to the outliers."
LINE = '{{ share = 1, text = "{}" }},'


@pytest.fixture
def marking(handed_out, tmp_path):
    term = handed_out.copy_to(tmp_path / "course")
    term.code = term.sheet()[0]["code"]
    return term


@pytest.fixture(scope="module")
def handed_out(tmp_path_factory):
    term = Term.start(tmp_path_factory.mktemp("marking") / "course")
    term.hand_in("ana", work())
    term.grade()
    term.run("mark", WEEK, "--markers", "kim")
    return term


def saved(term, ticks=(1, 0), changed=1, name="kim.json", marker="kim", **more):
    lines = list(zip((FIRST, SECOND), ticks, strict=False))
    mark = {"code": term.code, "score": 2.5 * sum(ticks) if ticks else None, "lines": lines}
    mark |= {"comment": "", "changed": changed, **more}
    file = {"losslab_marks": 1, "week": WEEK, "marker": marker, "marks": [mark]}
    (term.root / name).write_text(json.dumps(file))
    return name


def read(term, *files):
    return term.run("mark", WEEK, "--read", *files)


def essay(term):
    return term.export(WEEK)["ana"][ESSAY]


CHANGES = {
    "reweighted": (LINE.format(FIRST), LINE.format(FIRST).replace("1", "4"), "4.5"),
    "reworded": (FIRST, "Says that just the extremes count.", "3.75"),
    "replaced": (FIRST, "Gives the units.", ""),
    "reworded_and_swapped": (
        f"{LINE.format(FIRST)}\n    {LINE.format(SECOND)}",
        LINE.format(f"{SECOND} Briefly.") + LINE.format(f"{FIRST} Briefly.").replace("1", "4"),
        "4.5",
    ),
    "reordered": (
        f"{LINE.format(FIRST)}\n    {LINE.format(SECOND)}",
        LINE.format(SECOND) + LINE.format(FIRST).replace("1", "4"),
        "4.5",
    ),
    "removed": (LINE.format(SECOND), "", "5"),
    "added": (LINE.format(SECOND), LINE.format(SECOND) + LINE.format("Is brief."), ""),
}


@pytest.mark.parametrize("is_read_first", [True, False])
@pytest.mark.parametrize("case", CHANGES)
def test_a_mark_follows_the_rubric_with_no_grading(marking, case, is_read_first):
    old, new, score = CHANGES[case]
    if is_read_first:
        read(marking, saved(marking, (1, 0.5)))
        assert essay(marking) == "3.75"
    marking.edit(QUESTIONS, old, new)
    read(marking, saved(marking, (1, 0.5)))
    assert essay(marking) == score
    marking.grade()
    assert essay(marking) == score
    if is_read_first and score != "3.75":
        assert f"3.75 -> {score or 'none'}  (its rubric changed)" in marking.run("log")


def test_an_answer_goes_back_to_any_marker_when_the_rubric_gains_a_line(marking):
    read(marking, saved(marking))
    marking.edit(QUESTIONS, *CHANGES["added"][:2])
    marking.run("mark", WEEK, "--markers", "lee")
    read(marking, marking.save_sheet([{**marking.sheet("lee")[0], "score": 1}], "lee"))
    assert essay(marking) == "1"


def test_a_score_set_later_is_not_regraded_and_a_comment_keeps_the_lines(marking):
    read(marking, saved(marking))
    marking.type_in(marking.open_page("ana"), comment="See me.")
    marking.edit(QUESTIONS, *CHANGES["reweighted"][:2])
    assert essay(marking) == "4"
    marking.mark("ana", 3)
    marking.edit(QUESTIONS, "share = 4", "share = 9")
    assert "Recorded 0" in read(marking, "kim.json") and essay(marking) == "3"


def test_of_several_saves_the_last_counts_in_whatever_order_they_are_read(marking):
    early, late = saved(marking, (1, 0), 1, "a.json"), saved(marking, (1, 1), 2, "a (1).json")
    for files in ([late, early], [early], [early, late]):
        read(marking, *files)
        assert essay(marking) == "5"


def test_a_marker_takes_back_their_own_mark_and_nobody_elses(marking):
    read(marking, saved(marking, comment="Hasty."))
    marking.type_in(marking.open_page("ana"), comment="Is it?")
    read(marking, saved(marking, (), 2))
    assert marking.totals() == {"ana": "to_mark"} and "Is it?" in marking.feedback("ana")
    marking.mark("ana", 3)
    read(marking, saved(marking, (), 3, comment="Fine."))
    assert essay(marking) == "3"
    assert "Conflict" in marking.refuses("mark", WEEK, "--read", saved(marking, (1, 1), 4))


def test_an_old_sheet_does_not_undo_the_same_markers_page(marking):
    sheet = marking.save_sheet([{**marking.sheet()[0], "score": 1}])
    read(marking, sheet)
    read(marking, saved(marking, (1, 1)))
    assert "Recorded 0" in read(marking, sheet) and essay(marking) == "5"


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (WEEK, "week01", "marks for week01"),
        ("}]}", "", "not a whole file"),
        ("2.5", "7", "a score is from 0 to 5"),
        ('count.", 1]', 'count.", 3]', "not a whole file"),
    ],
)
def test_a_bad_file_is_named_and_records_nothing(marking, old, new, said):
    marking.edit(saved(marking), old, new)
    assert said in marking.refuses("mark", WEEK, "--read", "kim.json")
    assert "press Save" in marking.refuses("mark", WEEK, "--read", f"marking/{WEEK}/kim.html")
    assert essay(marking) == ""


def test_a_late_student_moves_no_answer_to_another_marker_and_a_new_marker_does(term):
    def shares(*markers):
        term.grade()
        term.run("mark", WEEK, "--markers", *markers)
        return [{row["answer"] for row in term.sheet(marker)} for marker in markers]

    for n in range(6):
        term.hand_in(f"s{n}", work(essay=f"Answer {n}."))
    kim, lee = shares("kim", "lee")
    for n in range(6, 10):
        term.hand_in(f"s{n}", work(essay=f"Answer {n}."))
    later = shares("lee", "kim")
    assert lee < later[0] and kim < later[1] and list(map(len, later)) == [5, 5]
    assert list(map(len, shares("kim", "lee", "mo"))) == [4, 3, 3]


def test_a_signature_is_hidden_from_the_marker(term):
    term.enrol("ana,Ana Ruiz,ana@example.org")
    term.hand_in("ana", work(essay="An analysis by ANA RUIZ (ana@example.org)"))
    term.grade()
    term.run("mark", WEEK, "--markers", "kim")
    assert term.sheet()[0]["answer"] == "An analysis by [name] ([name])"
    assert "ruiz" not in (term.root / f"marking/{WEEK}/kim.html").read_text().lower()


def test_like_answers_lie_together():
    kinds = ["the outlier decides it", "two extremes only count", "", "units are seconds here"]
    texts = [f"{kinds[n % 4]} word{n}" if kinds[n % 4] else "" for n in range(20)]
    order = alike_together(texts)
    changes = sum(a % 4 != b % 4 for a, b in zip(order, order[1:], strict=False))
    assert sorted(order) == list(range(20)) and changes == 3
