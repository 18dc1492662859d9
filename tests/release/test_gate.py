"""No answer goes out while it can earn points."""

import json
import zipfile
from datetime import UTC, date, datetime, timedelta
from unittest.mock import Mock

import nbformat
import pytest
from classroom import Notebook, needs_isolation, scores
from hypothesis import given, settings
from hypothesis import strategies as st
from lessons import ROOT, WEEKS, slow_but_for, week
from quick_classroom import QuickClassroom
from small_term import LESSON, ON_TIME, SYLLABUS, WEEK, Term, moodle, work, worksheet

from autograder.build.compose import compose
from autograder.build.definitions import function_text
from autograder.build.execute import execute
from autograder.course.late import Late
from autograder.records.gate import is_open
from autograder.records.terms import Terms
from autograder.release.given import _guard

TODAY = date.today()
BODIES = {
    name: function_text(exercise.reference)[1]
    for each in WEEKS
    for name, exercise in week(each).exercises.items()
}
WITH_GIVEN = [name for name in WEEKS if compose(week(name)).given]
MOMENTS = st.datetimes(datetime(2026, 9, 1), datetime(2026, 10, 30), timezones=st.just(UTC))


@settings(derandomize=True, deadline=None)
@given(
    st.builds(
        Late,
        grace_hours=st.sampled_from([0, 1, 30]),
        share_per_day=st.sampled_from([0, 0.1, 0.3, 0.5, 1]),
        cutoff_days=st.sampled_from([None, 0, 0.5, 5]),
    ),
    st.none() | MOMENTS,
    st.dictionaries(st.just("ana"), MOMENTS),
    MOMENTS,
)
def test_a_week_is_open_exactly_while_someones_work_would_earn_points(late, due, extensions, now):
    terms = Terms({"lab": 1}, due=due, extensions=extensions, late=late)
    can_earn = any(terms.share_lost(student, now) < 1 for student in ("ana", "bo"))
    assert is_open(terms, now) == can_earn


def course_on_the_first_day_of(name, root):
    room = Term.new(root)
    start = TODAY - timedelta(weeks=week(name).syllabus.positions()[name])
    room.edit(SYLLABUS, "# start = 2027-09-06\n# time_zone", f"start = {start}\ntime_zone")
    return room


def released(room, name, *options):
    room.run("release", name, "--zip", "out.zip", *options)
    with zipfile.ZipFile(room.root / "out.zip") as archive:
        return {path.partition("/")[2]: archive.read(path) for path in archive.namelist()}


def answers_in(notebook):
    code = "\n".join("".join(cell["source"]) for cell in json.loads(notebook)["cells"])
    return {name for name, body in BODIES.items() if body in code}


def test_a_handout_on_schedule_has_what_is_closed_and_not_what_is_open(tmp_path):
    room = course_on_the_first_day_of("week04", tmp_path / "course")
    assert answers_in(released(room, "week04")["week04.ipynb"]) == {"standardise"}
    room.hand_in("ana", b"", "week01")
    room.set("extensions", f"{{ ana = {TODAY} }}", "week01")
    assert answers_in(released(room, "week04")["week04.ipynb"]) == set()
    assert answers_in(released(room, "week12")["week12.ipynb"]) == {"gaussian_nll"}
    room.run("release", "week04")
    (in_exchange,) = room.root.glob("exchange/*/outbound/week04/week04.ipynb")
    assert answers_in(in_exchange.read_bytes()) == set()


def outputs_of(notebook):
    """What the lesson's own cells show, apart from pictures."""
    lesson = [c for c in notebook.cells if c.cell_type == "code" and "nbgrader" not in c.metadata]
    return {cell.id: [out.get("text", "a display") for out in cell.outputs] for cell in lesson}


@needs_isolation
@pytest.mark.parametrize("name", slow_but_for(WITH_GIVEN, "week04"))
def test_a_handout_that_asks_for_own_versions_runs_and_grades_as_any_other(tmp_path, name):
    room = QuickClassroom.new(tmp_path / "course")
    beside = released(room, name)
    (tmp_path / "handout.ipynb").write_bytes(handout := beside.pop(f"{name}.ipynb"))
    assert answers_in(handout) == set()
    nbformat.validate(json.loads(handout))
    execute(week(name), nbformat.reads(handout.decode(), 4), beside, "the untouched handout")

    master = ROOT / "solutions" / name / f"{name}.ipynb"
    solved = Notebook(tmp_path / "handout.ipynb").answered_from(master)
    room.hand_in("left_blank", solved, name)
    own = [cell["id"] for cell in solved.cells if cell["id"].startswith("given_")]
    for cell in own:
        solved.write(cell, Notebook(master).cell(cell)["source"])
    ran = execute(
        week(name), nbformat.reads(bytes(solved).decode(), 4), beside, "the solved handout"
    )
    # Run here as well, since a long training ends elsewhere on another processor.
    expected = outputs_of(execute(week(name), nbformat.read(master, 4), beside, "the master"))
    assert {cell: outputs_of(ran)[cell] for cell in expected} == expected
    for cell in own:
        solved.write(cell, f"def {cell.removeprefix('given_')}(*args): return 0")
    room.hand_in("wrong", solved, name)
    room.hand_in("usual", Notebook.solved(name), name)
    graded = room.grade(name)
    assert scores(graded["left_blank"]) == scores(graded["wrong"]) == scores(graded["usual"])


def test_solutions_keep_back_an_open_weeks_functions_too(tmp_path):
    room = Term.new(tmp_path / "course")
    room.run("close", "week04")
    found = answers_in(released(room, "week04", "--solutions")["week04-solutions.ipynb"])
    assert found == set(week("week04").exercises)


def test_an_open_weeks_answer_in_a_lessons_own_words_is_refused(tmp_path):
    room = Term.new(tmp_path / "course")
    room.edit("source/week04/lesson.md", "## Lab\n", f"## Lab\n\n`{BODIES['mse'].strip()}`\n")
    assert "holds the answer to mse" in room.refuses("release", "week04", "--zip", "out.zip")


RELEASE_SOLUTIONS = ("release", WEEK, "--solutions", "--zip", "out.zip")


def test_solutions_wait_for_the_last_day_that_earns_anything(term):
    term.with_dates(TODAY - timedelta(days=8)).edit(SYLLABUS, "cutoff_days = 5\n", "")
    assert f"until {TODAY + timedelta(days=1)}" in term.refuses(*RELEASE_SOLUTIONS)
    term.set("due", TODAY - timedelta(days=11))
    term.run(*RELEASE_SOLUTIONS)
    term.edit(SYLLABUS, "share_per_day = 0.1\n", "")
    assert "losslab close" in term.refuses(*RELEASE_SOLUTIONS)


def test_an_extension_in_moodle_keeps_the_week_open(term):
    rows = [(7, "Ana Ruiz", ON_TIME, ""), (8, "Bo Berg", "", "2999-01-01 10:00")]
    term.with_dates().collect(moodle("Ana Ruiz", 7, work()), worksheet(*rows, columns=["Due date"]))
    assert "2999" in term.refuses(*RELEASE_SOLUTIONS) and "2999" in term.refuses("close", WEEK)


def test_a_week_without_dates_is_open_until_it_is_closed_and_then_earns_nothing(term):
    assert "no deadline" in term.refuses(*RELEASE_SOLUTIONS)
    term.hand_in("ana", work(essay=None))
    term.run("close", WEEK)
    term.run(*RELEASE_SOLUTIONS)
    term.hand_in("bo", work(essay=None), time=f"{TODAY + timedelta(days=2)} 10:00")
    term.grade()
    assert term.totals() == {"ana": 6, "bo": 0}
    assert "came after the week was closed, which costs 6." in term.feedback("bo")
    term.run("close", WEEK, "--reopen")
    assert term.totals() == {"ana": 6, "bo": 6} and "no deadline" in term.refuses(
        *RELEASE_SOLUTIONS
    )


def pages_on_the_question(term):
    """Of two students who differ only in being right or wrong, less those differences."""
    for student, answer in (("a", "17"), ("b", "20")):
        term.hand_in(student, work(essay=None, post=answer), time=ON_TIME)
    term.grade()
    right, wrong = term.feedback("a"), term.feedback("b")
    return right, wrong.replace("answer = 20", "answer = 17").replace(">b<", ">a<")


def test_before_the_deadline_feedback_is_the_same_for_a_right_and_a_wrong_choice(term):
    right, wrong = pages_on_the_question(term.with_dates("2999-01-01"))
    assert right == wrong and "✓ Correct" in right


def test_an_exams_feedback_waits_even_without_a_date(term):
    term.set("diagnoses", "false")
    right, wrong = pages_on_the_question(term)
    assert right == wrong


def test_explanations_wait_for_everyone_and_then_come(term):
    term.with_dates().set("extensions", "{ a = 2999-01-01 }")
    _, wrong = pages_on_the_question(term)
    assert "5 of 11 points" in wrong and "not a distance" not in wrong and "Not right" not in wrong
    term.set("extensions", "{}")
    assert "not a distance" in term.feedback("b")


def test_an_exam_is_on_the_site_only_when_asked(term):
    term.with_dates().set("diagnoses", "false")
    term.set("release", "2026-09-01")
    term.edit(LESSON, "Write the range", "In this exam, write the range")
    assert "no week yet" in term.run("site", "site") and not list(term.root.glob(f"site/{WEEK}*"))
    term.set("public", "true")
    assert WEEK in term.run("site", "site")


def test_an_extension_that_is_granted_after_closing_opens_the_week_again(term):
    term.with_dates().hand_in("ana", work())
    term.run("close", WEEK)
    term.set("extensions", "{ ana = 2999-01-01 }")
    assert "2999" in term.refuses(*RELEASE_SOLUTIONS)


def test_an_extension_after_closing_is_for_its_student_alone(term, monkeypatch):
    def at(day):
        noon = datetime.fromisoformat(f"{day}T12:00Z")
        monkeypatch.setattr("autograder.ledger.ledger.datetime", Mock(now=lambda zone: noon))

    term.with_dates().hand_in("cy", work(essay=None), time=ON_TIME)
    at("2026-09-28")
    term.run("close", WEEK)
    for student in ("ana", "bo"):
        term.hand_in(student, work(essay=None), time="2026-09-29 10:00")
    term.grade()
    term.set("extensions", "{ ana = 2026-09-29 }")
    assert term.totals() == {"ana": 6, "bo": 0, "cy": 6}
    at("2026-09-30")
    term.run("close", WEEK)
    assert term.totals() == {"ana": 6, "bo": 0, "cy": 6}
    term.hand_in("ana", work(essay=None), time="2026-10-01 10:00")
    assert term.totals()["ana"] == 0


def test_a_list_of_extensions_says_which_weeks_it_opens_again(term):
    term.with_dates().enrol("ana")
    for until, is_said in (("2026-09-29", False), (TODAY, True), (TODAY + timedelta(1), False)):
        (term.root / "list.csv").write_text(f"id,until\nana,{until}\n")
        assert (f"{WEEK} was over" in term.run("extend", WEEK, "list.csv")) == is_said


def test_reopening_counts_for_everyone_while_an_extension_runs(term):
    term.with_dates().edit(SYLLABUS, "share_per_day = 0.1\ncutoff_days = 5\n", "")
    term.hand_in("ana", work(essay=None), time=ON_TIME)
    term.run("close", WEEK)
    term.hand_in("bo", work(essay=None), time=f"{TODAY + timedelta(days=2)} 10:00")
    term.grade()
    term.set("extensions", "{ ana = 2999-01-01 }")
    assert term.totals() == {"ana": 6, "bo": 0}
    term.run("close", WEEK, "--reopen")
    assert term.totals() == {"ana": 6, "bo": 6}


@needs_isolation
def test_being_held_does_not_tell_whether_a_question_was_right(term):
    for student, answer in (("right", 17), ("wrong", 20)):
        term.hand_in(
            student, work(post=f"{answer}\nimport no_such_library\nanswer += no_such_library.X")
        )
    assert [each["test_post_spread"]["status"] for each in term.grade().values()] == ["held"] * 2


def test_only_cells_that_need_a_kept_back_function_wait_for_it():
    sources = [
        "for w in range(3):\n    cost = nll(w)",
        "for m in range(3):\n    w = m\n    print(w)",
        "if True:\n    cost = cost + 1",
    ]
    cells, waits_for = list(map(nbformat.v4.new_code_cell, sources)), {"nll": {"nll"}}
    for cell in cells:
        _guard(cell, waits_for)
    assert [cell.source.startswith("if ready(nll)") for cell in cells] == [True, False, True]
