"""Canvas's zip and gradebook."""

import io
import json
import shutil
import zipfile

import pytest
from classroom import zipped
from lms_files import FILE, SIX, TWO, command_to, feedback_zip, gradebook, graded, to_canvas
from small_term import ON_TIME, SYLLABUS, WEEK, work

from autograder.export.assignments import called


@pytest.fixture
def anas(term):
    term.collect({f"ruizana_1_100_{FILE}": SIX}, gradebook())
    term.grade()
    return term


def test_an_old_sheet_can_undo_nothing(anas):
    titles = ["Notes", "Essay (7)", f"{WEEK} (50)", "Current Score", "Override Score"]
    old = gradebook(*titles, ana=["keen", "3", "1", "40", "50"], bo=["", "4", "", "9", ""])
    to_canvas(anas, old, WEEK)
    assert (anas.root / "up.csv").read_text().splitlines() == [
        f"Student,ID,SIS User ID,SIS Login ID,Section,{WEEK} (50)",
        "    Points Possible,,,,,11.00",
        '"Ruiz, Ana",1,001,ana,A,6.00',
    ]


def test_an_assignment_of_another_name_is_named_once(anas):
    sheet = gradebook("Homework 1 (8)", "Homework 10 (9)")
    said = anas.refuses(*command_to(anas, "canvas", sheet, WEEK))
    assert "Homework 1 (8), Homework 10 (9)" in said and "--assignment" in said
    assert to_canvas(anas, sheet, WEEK, "--assignment", "homework 1")[0] == {"ana": ["6.00"]}
    to_canvas(anas, sheet.replace("Homework 1 (8)", "Ranges (8)"))
    assert list(anas.rows("up.csv")[0])[5:] == ["Ranges (8)"]
    to_canvas(anas, sheet, WEEK, "--assignment", "9")
    assert list(anas.rows("up.csv")[0])[5:] == ["Homework 10 (9)"]


def test_two_weeks_never_share_an_assignment(anas):
    anas.run("new", "week10")
    anas.hand_in("ana", SIX, "week10")
    to_canvas(anas, gradebook(), "week10", "--assignment", WEEK)
    assert "would both go to" in anas.refuses(*command_to(anas, "canvas", gradebook()))


@pytest.mark.parametrize(
    ("name", "title", "fits"),
    [
        ("week03", "Week 3", True),
        ("week03", "Week 3: MSE", True),
        ("week03", "Week 30", False),
        ("week11", "Week 1.1", False),
        ("week10", "Week 1", False),
    ],
)
def test_which_titles_are_a_weeks(name, title, fits):
    assert bool(called(name, {"1": title})) == fits


def test_the_terms_percentage_goes_in_its_own_assignment(anas):
    grades, said = to_canvas(anas, gradebook(f"{WEEK} (50)", "Term total (60)", points="22"))
    assert grades == {"ana": ["12.00", "12.00"], "bo": ["0.00", "0.00"], "cy": ["0.00", "0.00"]}
    assert "drops nothing" not in said


def test_dropping_a_week_adds_that_assignment_and_leaves_the_weeks_their_scores(anas):
    anas.run("new", "week10")
    anas.edit(SYLLABUS, 'title = "Small"', 'title = "Small"\ndrop_lowest = 1')
    anas.hand_in("bo", TWO, "week10")
    anas.mark("bo", 2.2, item=None, week="week10")
    grades, said = to_canvas(anas, gradebook(f"{WEEK} (50)", "week10 (51)"))
    assert grades["ana"] == ["6.00", "0.00", "54.55"] and grades["bo"] == ["0.00", "2.20", "20.00"]
    assert anas.rows("up.csv")[0]["Term total"] == "100" and "drops nothing" in said


def test_no_total_is_uploaded_while_it_would_tell_its_student_the_answers(anas):
    anas.hand_in("bo", TWO, time=ON_TIME)
    anas.with_dates().set("handed_in", "{ ana = 2026-09-26 }")
    anas.set("extensions", "{ ana = 2999-01-01 }")
    anas.grade()
    sheet = gradebook(f"{WEEK} (50)", "Term total (60)")
    grades, said = to_canvas(anas, sheet)
    assert grades == {"bo": ["2.00", "2.00"], "cy": ["0.00", "0.00"]}
    assert "1 grade left out: a total tells which answers are right" in said
    assert anas.totals()["ana"] == 6  # our own sheet is for the staff
    anas.set("extensions", "{ ana = 2026-09-30 }")
    assert to_canvas(anas, sheet)[0]["ana"] == ["6.00", "6.00"]


def test_feedback_opens_as_the_kind_of_file_that_was_sent(term):
    download = {"ruizana_1_100_work.ZIP": zipped({FILE: SIX}), "ruizana_1_101_photo.pdf": b"%PDF"}
    download |= {f"bergbo_2_102_{FILE}": TWO, "itocy_3_103_work.pdf": b"%PDF"}
    term.collect(download, gradebook())
    term.grade()
    sent = feedback_zip(term, "canvas")
    assert list(sent) == ["ruizana_1_100_work.ZIP", f"bergbo_2_102_{FILE}"]
    inside = zipfile.ZipFile(io.BytesIO(sent["ruizana_1_100_work.ZIP"]))
    assert b"Ana Ruiz" in inside.read("feedback.html")
    assert json.loads(sent[f"bergbo_2_102_{FILE}"])["nbformat"] == 4


def test_a_groups_file_counts_for_every_member(term):
    download = {f"team1_2_100_{FILE}": SIX, f"itocy_3_101_{FILE}": TWO}
    assert "such as team1" in term.collect(download, gradebook())
    term.set("groups", '[["ana", "bo"]]')
    term.grade()
    assert to_canvas(term, gradebook(), WEEK)[0] == {
        "ana": ["6.00"],
        "bo": ["6.00"],
        "cy": ["2.00"],
    }
    assert sorted(feedback_zip(term, "canvas")) == sorted(download)
    assert "such as team1" not in term.collect(download, gradebook())


@pytest.mark.parametrize("sheet", [gradebook(), None])
def test_anonymous_work_is_marked_and_then_passes_to_its_students(term, sheet):
    blind = {f"anon_aB3xZ_100_{FILE}": work(), f"anon_Ab3xZ_101_{FILE}": TWO}
    assert "2 new" in term.collect(blind, sheet, "--from", "canvas")
    term.grade()
    term.mark(f"anonymous.{WEEK}.a_b3x_z", 4)
    assert sorted(feedback_zip(term, "canvas")) == sorted(blind)
    assert "without a name" in term.refuses(*command_to(term, "canvas", gradebook(), WEEK))
    named = {f"ruizana_1_100_{FILE}": blind[f"anon_aB3xZ_100_{FILE}"], f"bergbo_2_101_{FILE}": TWO}
    for download in (named, blind, named):
        assert "2 unchanged" in term.collect(download, gradebook())
        assert term.totals() == {"ana": 10, "bo": 2, "cy": "missing"}
    assert to_canvas(term, gradebook(), WEEK)[0] == {"ana": ["10.00"], "bo": ["2.00"]}
    assert not list(term.root.glob("*/anonymous*"))


def test_anonymous_work_that_was_replaced_before_it_was_named_is_pointed_out(term):
    term.collect({f"anon_12345_100_{FILE}": TWO}, gradebook())
    term.collect({f"ruizana_1_200_{FILE}": SIX}, gradebook())
    assert f"submitted/anonymous.{WEEK}.12345" in term.refuses("export", "-o", "term.csv")
    shutil.rmtree(term.root / f"submitted/anonymous.{WEEK}.12345")
    assert graded(term)["ana"] == 6 and list(term.export()) == ["ana", "bo", "cy"]
