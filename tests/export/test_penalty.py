"""A late penalty is taken once: by us, or by the system that gets the grades."""

import contextlib
import tomllib
from unittest import mock

import pytest
from lms_files import FILE, SIX, command_to, gradebook, graded, to_canvas, to_moodle
from plain_course import answer, check, course_of
from small_term import DAY_LATE, ON_TIME, SYLLABUS, TOO_LATE, WEEK, Term, moodle, worksheet

from autograder import files
from autograder.course.editing import add_to_late_policy

ROWS = [(1, "Ana Ruiz", ON_TIME, "ana"), (2, "Bo Berg", DAY_LATE, "bo")]
SHEET = worksheet(*ROWS, (3, "Cy Ito", TOO_LATE, "cy"), columns=["Username"])


@pytest.fixture
def late(term):
    download = moodle("Ana Ruiz", 1, SIX) | moodle("Bo Berg", 2, SIX) | moodle("Cy Ito", 3, SIX)
    term.with_dates().collect(download, SHEET)
    assert graded(term) == {"ana": 6, "bo": 5.4, "cy": 0}
    return term


def say(term, who):
    term.edit(SYLLABUS, "[late]\n", f'[late]\ntaken_by = "{who}"\n')


@contextlib.contextmanager
def typing(answer):
    """In a terminal, at any prompt."""
    with mock.patch("builtins.input", return_value=answer), mock.patch("sys.stdin"):
        yield


def test_no_upload_holds_a_penalty_until_someone_says_who_takes_it(late):
    for request in (
        ("moodle", SHEET, WEEK),
        ("canvas", gradebook(), WEEK),
        ("canvas", gradebook()),
    ):
        said = late.refuses(*command_to(late, *request))
        assert 'taken_by = "lms"' in said and f"[late] in {SYLLABUS}" in said
        assert not (late.root / "up.csv").exists()


@pytest.mark.parametrize(("who", "bos"), [("losslab", "5.40"), ("lms", "6.00")])
def test_it_is_left_to_whoever_takes_it_and_the_cutoff_is_ours(late, who, bos):
    say(late, who)
    assert to_moodle(late, SHEET)[0] == ["6.00", bos, "0.00"]
    assert to_canvas(late, gradebook())[0] == {"ana": ["6.00"], "bo": [bos], "cy": ["0.00"]}
    assert late.totals()["bo"] == 5.4


@pytest.mark.parametrize(
    ("typed", "who", "bos"), [("yes", "lms", "6.00"), ("N", "losslab", "5.40")]
)
def test_a_terminal_is_asked_once(late, typed, who, bos):
    with typing(typed):
        assert to_moodle(late, SHEET)[0][1] == bos
    assert tomllib.loads((late.root / SYLLABUS).read_text())["late"]["taken_by"] == who
    assert to_moodle(late, SHEET)[0][1] == bos


@pytest.mark.parametrize(
    "text",
    [
        "[late]  # ours\ncutoff_days = 5\n\n# Letters\n[grades]\n",
        "late = { cutoff_days = 5 }\n# Letters\n[grades]\n",
        "late.cutoff_days = 5\n[grades]\n",
    ],
)
def test_the_answer_is_written_however_the_policy_is(tmp_path, text):
    files.write(tmp_path / SYLLABUS, text)
    add_to_late_policy(tmp_path, "taken_by", "lms")
    written = (tmp_path / SYLLABUS).read_text()
    assert tomllib.loads(written)["late"] == {"cutoff_days": 5, "taken_by": "lms"}
    assert ("# Letters\n[grades]" in written) == ("# Letters" in text)


def test_enter_alone_is_no_answer(late):
    with typing(""):
        assert "taken_by" in late.refuses(*command_to(late, "moodle", SHEET, WEEK))


def test_a_total_set_by_hand_is_final_and_a_zero_cannot_be_lowered(late):
    late.mark("bo", 9, item=None)
    assert to_moodle(late, SHEET)[0] == ["6.00", "9.00", "0.00"]  # so there is nothing to ask
    say(late, "lms")
    grades, said = to_moodle(late, SHEET)
    assert grades[1] == "9.00" and "bo: week09: this total was set by hand" in said


def test_an_extension_that_the_other_system_may_not_know_is_named(late):
    say(late, "lms")
    late.set("extensions", "{ cy = 2026-10-20 }")
    grades, said = to_moodle(late, SHEET)
    assert grades[2] == "6.00" and "cy: week09: they have a deadline" in said


def test_canvas_needs_no_time_from_us_unless_there_is_a_cutoff(term):
    term.with_dates().collect({f"ruizana_LATE_1_100_{FILE}": SIX}, gradebook())
    term.grade()
    say(term, "lms")
    grades, said = to_canvas(term, gradebook(), WEEK)
    assert grades == {} and "has no total" in said
    term.edit(SYLLABUS, "cutoff_days = 5\n", "")
    term.set("bonus", 1)
    grades, said = to_canvas(term, gradebook(), WEEK)
    assert grades == {"ana": ["7.00"]} and "has no total" not in said


def test_a_plain_course_says_it_in_its_settings(tmp_path):
    cells = [answer("one", "def one():", "return 1"), check("is_one", "assert one() == 1")]
    course_of(tmp_path, cells, 'c.LateSubmissionPlugin.penalty_method = "zero"')
    room = Term(tmp_path)
    room.hand_in(
        "ana", {"first.ipynb": (tmp_path / "source/ps1/first.ipynb").read_bytes()}, "ps1", DAY_LATE
    )
    room.grade("ps1")
    with room.gradebook() as book:
        book.update_or_create_assignment("ps1", duedate=ON_TIME)
    command = command_to(room, "canvas", gradebook("ps1 (1)", points="2"), "ps1")
    assert 'c.Losslab.late_taken_by = "lms"' in room.refuses(*command)
    with typing("y"):
        room.run(*command)
    assert to_canvas(room, gradebook("ps1 (1)", points="2"), "ps1")[0] == {"ana": ["2.00"]}
    assert room.totals("ps1") == {"ana": 0}
    room.edit("nbgrader_config.py", '"lms"', '"canvas"')
    assert "is 'canvas'" in room.refuses(*command)
