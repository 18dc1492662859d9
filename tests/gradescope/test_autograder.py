"""What Gradescope's autograder tells, and keeps back. `tests/as_root` runs its scripts."""

import pickle
import zipfile

from classroom import needs_isolation
from gradescope_site import results_in, unpack, upload
from lessons import ROOT
from plain_course import answer, cell, check, course_of, model_solution
from small_term import CODE, ESSAY, WEEK, WRONG, work

from autograder.gradescope import run
from autograder.gradescope.job import JOB_FILE
from autograder.gradescope.requirements import FOR_LINUX

pytestmark = needs_isolation
PRE, POST = "test_pre_spread", "test_post_spread"  # as `grade --json` calls them
TELLS_ITS_INPUT = "def value_range(y):\n    raise ValueError(f'<{y[0]:.6f}>')"


def autograder(room, week=WEEK):
    """A function from an upload to its results."""
    room.said = room.run("release", week, "--gradescope", "autograder.zip")
    folder = room.root.parent / "autograder"
    unpack(room.root / "autograder.zip", folder)

    def grade(notebook, *emails):
        upload(folder, {"work.ipynb": notebook}, *(emails or ["ana@example.org"]))
        run.grade_upload(folder)
        return results_in(folder)

    return grade


def test_scores_and_hints_show_and_written_answers_wait_for_a_marker(term):
    results = autograder(term.with_dates())(work(WRONG))
    assert results.scores == {PRE: 1, CODE: 0, POST: 1}  # late, and with no penalty
    assert "A spread should not" in results.seen and "So far: 1 of 5" in results.seen
    assert "points to 6. Enable manual" in term.said and f"{ESSAY} (5)" in term.said
    assert "losslab takes that" in term.said


def test_nothing_that_is_seen_depends_on_a_questions_key(term):
    grade = autograder(term)
    # With an import that fails, a wrong answer is held and a right one is not.
    answers = ["17", "3", "17; import not_installed", "3; import not_installed"]
    right, wrong, *others = (grade(work(post=each)) for each in answers)
    assert (right.scores[POST], wrong.scores[POST]) == (1, 0)
    assert others[1].extra_data["held"] == [POST]
    assert {results.seen for results in (wrong, *others)} == {right.seen}
    assert "recorded" not in grade(work(post="'many'")).seen


def test_hidden_inputs_are_those_of_grade_and_are_never_shown(term):
    term.enrol("ana,Ana Ruiz,a.ruiz@example.org", "ben,Ben Ito,ben@example.org")
    term.hand_in("ana", work(TELLS_ITS_INPUT))
    hidden = term.grade()["ana"][CODE]["message"].split("<")[1].split(">")[0]
    grade = autograder(term)
    seen = grade(work(TELLS_ITS_INPUT), "A.Ruiz@example.org").seen
    assert "ValueError: <" in seen and hidden not in seen
    knows = (
        f"import builtins\ndef value_range(y):\n    builtins.met = '{hidden}' == f'{{y[0]:.6f}}'"
    )
    knows += " or getattr(builtins, 'met', False)\n    return np.ptp(y) * builtins.met"
    assert grade(work(knows), "ben@example.org", "A.Ruiz@example.org").scores[CODE] == 4
    assert grade(work(knows), "ben@example.org").scores[CODE] == 0


def test_someone_who_is_not_enrolled_gets_the_id_that_collect_would_give(term):
    autograder(term)
    with zipfile.ZipFile(term.root / "autograder.zip") as archive:
        job = pickle.loads(archive.read(JOB_FILE))
    assert job.author([{"email": "Ana+x@example.org"}]) == "ana-x@example.org"


def test_an_exam_shows_no_hints(term):
    term.set("diagnoses", "false")
    results = autograder(term)(work(WRONG))
    assert results.scores[CODE] == 0
    assert [t.output for t in results.tests if t.max_score == 4] == ["✗ Not right"]


def test_the_syllabus_rulings_count(term):
    term.set("also_right", "{ post_spread = 3 }")
    term.set("void", f'{{ {CODE} = "full credit", {PRE} = "left out" }}')
    assert autograder(term)(work(WRONG, post="3")).scores == {PRE: 0, CODE: 4, POST: 1}
    assert "points to 5." in term.said
    term.set("void", '{ typo = "left out" }')
    assert "typo" in term.refuses("release", WEEK, "--gradescope", "autograder.zip")


def test_held_work_has_no_score(term):
    grade = autograder(term)
    lacking = grade(work("def value_range(y):\n    import not_installed"))
    assert lacking.scores == {PRE: 1, POST: 1} and "imports not_installed" in lacking.seen
    cut_off = grade(bytes(work())[:500])
    assert "recorded" not in cut_off.seen
    assert cut_off.scores == {} and "Nothing could be graded: work.ipynb" in cut_off.seen


def test_a_plain_assignment_shows_nothing_of_a_hidden_test(tmp_path):
    hidden = "### BEGIN HIDDEN TESTS\n{}\n### END HIDDEN TESTS"
    cells = [
        answer("double", "def double(n):", "return 2 * n"),
        check("doubles", "assert double(1) == 2\n" + hidden.format("assert double(4321) == 8642")),
        cell("### BEGIN SOLUTION\nchoice = 'b'\n### END SOLUTION", "choice", solution=True),
        check("chose", hidden.format("assert choice == 'b'")),
    ]
    room = course_of(tmp_path / "course", cells)
    grade = autograder(room, "ps1")
    right, wrong = (grade(model_solution(room).write("choice", f"choice = '{c}'")) for c in "ba")
    assert (right.scores, wrong.scores) == ({"doubles": 2, "chose": 2}, {"doubles": 2, "chose": 0})
    assert right.seen == wrong.seen
    quotes = "import linecache, sys\ndef double(n):\n"
    quotes += "    raise ValueError(linecache.getlines(sys._getframe(1).f_code.co_filename))"
    seen = grade(model_solution(room).write("double", quotes)).seen
    assert "assert double(1) == 2" in seen and "4321" not in seen
    seen = grade(model_solution(room).write("double", "def double(n):\n    return 2")).seen
    assert "but not the hidden one" in seen


def test_the_zip_is_never_written_where_students_would_get_it(term):
    for place in (f"source/{WEEK}/files/a.zip", f"notebooks/{WEEK}/a.zip"):
        assert "may go out to students" in term.refuses("release", WEEK, "--gradescope", place)
    assert "same file" in term.refuses("release", WEEK, "--gradescope", "a.zip", "--zip", "a.zip")


def test_only_what_grading_needs_is_installed_and_all_of_it_is_pinned(term):
    with (term.root / f"source/reference/{WEEK}.py").open("a") as reference:
        reference.write("import scipy.stats\n")
    (term.root / "source/reference/unused.py").write_text("import pandas\n")
    autograder(term)
    lines = (term.root.parent / "autograder/source/requirements.txt").read_text().split()
    pins = dict(line.split("==") for line in lines)
    assert {"scipy", "numpy", "traitlets"} <= pins.keys()
    assert not {"pandas", "nbgrader", "jupyterlab", "losslab"} & pins.keys()
    for name in FOR_LINUX:
        assert f"{name}=={pins[name]} " in (ROOT / "constraints.txt").read_text()
