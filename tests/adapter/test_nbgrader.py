"""losslab agrees with nbgrader's executor on honest work, and nbgrader's commands go through it."""

import sqlite3

import pytest
from classroom import Notebook, needs_isolation
from nbgrader.api import Gradebook
from plain_course import plain_course, released
from quick_classroom import QuickClassroom

from autograder.adapter.patches import notebook_submissions
from autograder.course.folder import Course
from autograder.demo.students import GeneratedClass

pytestmark = needs_isolation


def gradebook(room):
    query = """select s.student_id, c.name, g.auto_score, g.needs_manual_grade,
        n.late_submission_penalty from grade g
        join base_cell c on c.id = g.cell_id join submitted_notebook n on n.id = g.notebook_id
        join submitted_assignment s on s.id = n.assignment_id"""
    return {
        (row[0], row[1]): row[2:]
        for row in sqlite3.connect(room.root / "gradebook.db").execute(query)
    }


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    return plain_course(tmp_path_factory.mktemp("plain"))


@pytest.fixture
def plain(template, tmp_path):
    return QuickClassroom(template.copy_to(tmp_path / "ours").root)


def test_a_plain_course_gets_stocks_scores(plain, tmp_path):
    second = released(plain, "second")
    rescaled = released(plain, "first").write(
        "tail", "def tail(z): return stats.norm.sf(z) * scale / 2"
    )
    rescaled.cells[1]["source"] += "\nscale = 2"
    wrong = released(plain, "first").write("squares", "def squares(n): return [1] * max(n, 1)")
    plain.hand_in(
        "right", {"first.ipynb": rescaled, "second.ipynb": second, "data/tails.txt": b"0 0"}, "ps1"
    )
    plain.hand_in(
        "late",
        {"first.ipynb": wrong, "second.ipynb": second, "timestamp.txt": b"2030-01-01 00:00:00 UTC"},
        "ps1",
    )
    plain.hand_in(
        "blank",
        {
            "first.ipynb": released(plain, "first", False),
            "second.ipynb": released(plain, "second", False),
        },
        "ps1",
    )
    plain.edit("nbgrader_config.py", "\n", "\nc.LateSubmissionPlugin.penalty_method = 'zero'\n")
    plain.nbgrader("db", "assignment", "add", "ps1", "--duedate", "2029-01-01 00:00:00 UTC")
    stock = plain.copy_to(tmp_path / "stock")
    stock.nbgrader("autograde", "ps1")
    graded = plain.grade("ps1")
    assert gradebook(plain) == gradebook(stock)
    assert (graded["late"]["partial"]["score"], graded["late"]["visible_and_hidden"]["score"]) == (
        1.5,
        0,
    )
    assert "secret" not in graded["late"]["visible_and_hidden"]["message"]
    assert "image/png" in (plain.root / "autograded/right/ps1/first.ipynb").read_text()
    plain.nbgrader("generate_feedback", "ps1", "--student", "right")


def test_a_plain_course_does_not_inherit_stocks_faults(plain):
    plain.edit("nbgrader_config.py", "\n", "\nc.Execute.timeout = 1\n")
    cases = {
        "warns": released(plain, "first").write(
            "tail", "def tail(z):\n    np.log(0.0)\n    return stats.norm.sf(z)"
        ),
        "false": released(plain, "first").write("tail", "def tail(z): return np.float64(9)"),
        "skips": released(plain, "first", False).each(
            lambda cell: cell["metadata"].update(tags=["skip-execution"])
        ),
        "loops": released(plain, "first").write("squares", "def squares(n):\n    while True: pass"),
        "stripped": released(plain, "first").stripped(),
    }
    for name, notebook in cases.items():
        plain.hand_in(name, {"First (1).ipynb": notebook}, "ps1")
    plain.hand_in("variable", {"2.ipynb": released(plain, "second").stripped()}, "ps1")
    graded = plain.grade("ps1")
    totals = {
        name: sum(record["score"] or 0 for record in records.values())
        for name, records in graded.items()
    }
    assert totals == {"warns": 7, "false": 4, "skips": 0, "loops": 3, "stripped": 7, "variable": 2}
    assert graded["loops"]["partial"]["status"] == "timed_out"
    assert graded["stripped"]["why"]["status"] == graded["stripped"]["plot"]["status"] == "to_mark"


def test_a_missing_data_file_holds_its_test_until_it_is_back(plain):
    plain.hand_in("ana", {"first.ipynb": released(plain, "first")}, "ps1")
    data = plain.root / "source/ps1/data/tails.txt"
    data.rename(plain.root / "away")
    assert "tails.txt" in plain.run("grade", "ps1")
    records = plain.grade("ps1")["ana"]
    assert (records["uses_data"]["status"], records["partial"]["status"]) == ("held", "correct")
    (plain.root / "away").rename(data)
    assert plain.grade("ps1")["ana"]["uses_data"]["status"] == "correct"


@pytest.mark.slow
def test_our_week_gets_the_same_scores_from_nbgraders_executor(tmp_path):
    ours = QuickClassroom.new(tmp_path / "ours")
    generated = GeneratedClass(Course(ours.root), "week03")
    for name in ("a", "b"):
        # Stock lets one mistake cost twice, so the functions that others call are right here.
        ours.hand_in(name, generated.notebook(name))
        notebook = Notebook(ours.root / f"submitted/{name}/week03/week03.ipynb")
        for called in ("residuals", "mse", "rmse"):
            notebook.write(called, generated.right[called][0])
        ours.hand_in(
            name, notebook.write("largest_miss_share", generated.wrong["largest_miss_share"][0])
        )
    stock = ours.copy_to(tmp_path / "stock")
    stock.edit(
        "nbgrader_config.py", "configure(c)", "c.CourseDirectory.source_directory = 'solutions'"
    )
    stock.nbgrader("generate_assignment", "week03")
    stock.nbgrader("autograde", "week03")
    said = ours.nbgrader("autograde", "week03").stderr
    assert "graded 2," in said
    theirs = gradebook(stock)
    tests = {key: row[0] for key, row in gradebook(ours).items() if key[1].startswith("test_")}
    assert tests == pytest.approx({key: theirs[key][0] for key in tests}, abs=1e-3)
    assert 0 < sum(tests.values()) < 18


def test_nbgraders_own_commands_run_a_week_through_the_exchange(tmp_path, monkeypatch):
    room = QuickClassroom.new(tmp_path)
    room.edit(
        "nbgrader_config.py",
        "c.Exchange.root",
        "c.Exchange.cache = str(here / 'cache')\nc.Exchange.root",
    )
    room.nbgrader("release_assignment", "week03")
    room.nbgrader("fetch_assignment", "week03")
    work = tmp_path / "week03"
    assert (work / "losslab/figures/week03.py").exists() and not (
        work / "losslab/figures/week05.py"
    ).exists()
    (work / "week03.ipynb").write_bytes(
        bytes(Notebook.solved().write("mse", "from reference.losses import mse"))
    )
    room.nbgrader("submit", "week03", "--student", "ana")
    (next(tmp_path.glob("exchange/*/inbound/*")) / "key.py").symlink_to(
        tmp_path / "source/reference/losses.py"
    )
    assert "1 new" in room.run("collect", "week03")
    assert not (tmp_path / "submitted/ana/week03/key.py").exists()
    room.hand_in("by_hand", Notebook.solved())
    room.nbgrader("autograde", "week03")
    assert gradebook(room)["ana", "test_mse"][0] == 0 < gradebook(room)["by_hand", "test_mse"][0]
    assert "Released 1 through the exchange" in room.run("feedback", "week03")
    room.nbgrader("fetch_feedback", "week03", "--student", "ana")
    assert "one mistake costs once" in next(work.glob("feedback/*/week03.html")).read_text()


def schema_of(room):
    db = sqlite3.connect(room.root / "gradebook.db")
    theirs = "select name, sql from sqlite_master where name not like '%losslab%' order by name"
    return db.execute(theirs).fetchall(), db.execute("select * from alembic_version").fetchall()


def test_a_gradebook_that_losslab_makes_is_the_one_that_nbgrader_would(template, tmp_path):
    room = QuickClassroom.small(tmp_path)
    room.run("log")
    assert schema_of(room) == schema_of(template) and len(schema_of(room)[0]) > 10
    room.nbgrader("db", "student", "add", "ana")
    assert "ana" in room.nbgrader("db", "student", "list").stdout


def cells_in_gradebook(room):
    with Gradebook(f"sqlite:///{room.root / 'gradebook.db'}", "plain") as book:
        return {
            (notebook.name, type(cell).__name__, cell.name): cell.to_dict() | {"id": None}
            for notebook in book.find_assignment("ps1").notebooks
            for kind in ("grade_cells", "solution_cells", "task_cells", "source_cells")
            for cell in getattr(notebook, kind)
        }


def test_the_cells_that_losslab_stores_are_those_that_nbgrader_would(template, plain):
    (plain.root / "gradebook.db").unlink()
    plain.hand_in("ana", {"first.ipynb": released(plain, "first")}, "ps1")
    plain.grade("ps1")
    assert cells_in_gradebook(plain) == cells_in_gradebook(template)


def test_marks_from_before_losslab_graded_are_kept_for_the_work_that_they_judged(plain):
    work = {f"{name}.ipynb": released(plain, name) for name in ("first", "second")}
    for student in ("ana", "bo"):
        plain.hand_in(student, {**work, "timestamp.txt": b"2026-01-01 00:00:00 EDT"}, "ps1")
    plain.edit("nbgrader_config.py", "\n", "\nc.LateSubmissionPlugin.penalty_method = 'zero'\n")
    plain.nbgrader("db", "assignment", "add", "ps1", "--duedate", "2026-01-01 02:00:00 EDT")
    plain.nbgrader("autograde", "ps1")
    with Gradebook(f"sqlite:///{plain.root / 'gradebook.db'}", "plain") as book:
        for student in ("ana", "bo"):
            book.find_grade("why", "first", "ps1", student).manual_score = 2
            book.find_comment("why", "first", "ps1", student).manual_comment = "Nearly."
        book.db.commit()
    again = {"first.ipynb": work["first.ipynb"].write("why", "Something else.")}
    plain.hand_in("bo", {**again, "timestamp.txt": b"2026-01-02 00:00:00 EDT"}, "ps1")
    graded = plain.grade("ps1")
    assert (graded["ana"]["why"]["score"], graded["bo"]["why"]["score"]) == (2, None)
    plain.run("feedback", "ps1")
    assert gradebook(plain)["ana", "why"][2] is None  # in time, by nbgrader's reading of zones
    assert "Nearly." in (plain.root / "feedback/ana/ps1/ps1.html").read_text()


def test_a_library_that_is_lacking_holds_a_plain_courses_answer(plain):
    uses = "def tail(z): return ab.sf(z)"
    cases = {
        "above": released(plain, "first").write("tail", f"import absent as ab\n{uses}"),
        "apart": released(plain, "first").write("tail", uses).add("squares", "import absent as ab"),
        "inside": released(plain, "first").write("tail", "def tail(z):\n    import absent"),
    }
    for name, notebook in cases.items():
        plain.hand_in(name, {"first.ipynb": notebook}, "ps1")
    for records in plain.grade("ps1").values():
        statuses = [records[name]["status"] for name in ("partial", "uses_data", "ends_in_truth")]
        assert statuses == ["correct", "held", "held"]


def test_formgraders_list_of_submissions_has_every_detail_when_it_is_read(plain):
    for name, solved in {"ana": True, "bo": False}.items():
        plain.hand_in(
            name, {f"{n}.ipynb": released(plain, n, solved) for n in ("first", "second")}, "ps1"
        )
    plain.grade("ps1")
    url = f"sqlite:///{plain.root / 'gradebook.db'}"
    with Gradebook(url) as book:
        listed = {
            work.student.id: work.to_dict() for work in notebook_submissions(book, "first", "ps1")
        }
    with Gradebook(url) as book:
        assert listed == {
            name: book.find_submission_notebook("first", "ps1", name).to_dict()
            for name in ("ana", "bo")
        }
    assert (listed["ana"]["failed_tests"], listed["bo"]["failed_tests"]) == (False, True)
