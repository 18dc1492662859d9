"""Every staff command, on one small course. `make test-windows` runs this under Wine too.

Deno does not start under Wine, so nothing here is isolated.
"""

import json
import subprocess
import sys
import zipfile

import pytest
from canvas_stand_in import StandIn
from classroom import Classroom, zipped
from small_term import CODE, ESSAY, LESSON, WEEK, WRONG, Term, moodle, work, worksheet

from autograder.grade import pool

ON_TIME = "Sunday, 27 September 2026, 10:00 AM"
CLASS_LIST = "id,name,email\nzoë,Zoë Łuk,z@x.org\ncon,Con Ó Sé,c@x.org\nli,李 明,l@x.org"
ESSAY_TEXT = "Σ of two readings, 两个 ✓"
ENDLESS = "def value_range(y):\n    while True:\n        pass"
LEAVES_FILES = """
import os
os.mkdir("kept")
open("kept/notes.txt", "w").close()
os.chmod("kept/notes.txt", 0o444)
"""


class RealTerm(Term):
    """With the real pool of workers."""

    local_pool = staticmethod(pool.local_pool)

    def save(self, name, text):
        (self.root / name).write_text(text, encoding="utf-8")

    def from_moodle(self, members, *rows):
        (self.root / "in.zip").write_bytes(zipped(members))
        self.save("sheet.csv", worksheet(*rows))
        return self.run("collect", WEEK, "in.zip", "--roster", "sheet.csv")

    def grade(self):
        return self.grade_with_lines(WEEK, "--no-isolation", "--jobs", 1)


@pytest.fixture
def term(tmp_path):
    return RealTerm.start(tmp_path / "mes cours été")


def test_a_course_is_made_extended_upgraded_and_taken_into_next_year(tmp_path):
    RealTerm(tmp_path).run("init", "Ünï course")
    term = RealTerm(tmp_path / "Ünï course")
    assert "match" in term.run("build", "week03", "--check")
    assert "Nothing to change" in term.run("upgrade", "--yes")
    term.run("new", "week13")
    term.run("init", tmp_path / "next", "--from", term.root)
    assert (tmp_path / "next/source/week13/lesson.md").exists()


def test_each_form_of_release(term):
    term.run("release", WEEK, "--zip", "out.zip", "--notebook", "out.ipynb")
    with zipfile.ZipFile(term.root / "out.zip") as archive:
        assert f"{WEEK}/losslab/checking/trial.py" in archive.namelist()
        assert {entry.create_system for entry in archive.infolist()} == {3}
    assert json.loads((term.root / "out.ipynb").read_bytes())["cells"]
    term.run("close", WEEK)
    term.run("release", WEEK, "--solutions", "--zip", "out.zip")
    with zipfile.ZipFile(term.root / "out.zip") as archive:
        assert f"{WEEK}-solutions/{WEEK}-solutions.ipynb" in archive.namelist()
    if sys.platform == "win32":
        assert "does not work on Windows. Use a zip" in term.refuses("release", WEEK)


def test_gradescopes_zip_holds_nothing_of_this_system(term):
    term.run("release", WEEK, "--gradescope", "autograder.zip")
    with zipfile.ZipFile(term.root / "autograder.zip") as archive:
        assert b"\r" not in archive.read("setup.sh") + archive.read("run_autograder")
        assert b"pathlib" not in archive.read("job.pickle")
        assert b"pywin32" not in archive.read("requirements.txt")
        assert "kit/autograder/gradescope/run.py" in archive.namelist()


def collect_and_grade(term):
    term.save("class.csv", CLASS_LIST)
    term.run("enrol", "class.csv")
    zoe, con = (1, "Zoë Łuk", ON_TIME, "z@x.org"), (2, "Con Ó Sé", ON_TIME, "c@x.org")
    members = moodle("Zoë Łuk", 1, work(WRONG).add(CODE, LEAVES_FILES))
    members |= moodle("Con Ó Sé", 2, work(ENDLESS, essay=None))
    members["Con Ó Sé_2_assignsubmission_file/aux.py"] = b"# why?"
    assert "2 new" in term.from_moodle(members, zoe, con)
    assert "2 unchanged" in term.from_moodle(members, zoe, con)
    graded = term.grade()
    assert graded["zoë"][CODE]["status"] == "wrong"
    assert graded["con_"][CODE]["status"] == "timed_out"

    later = (1, "Zoë Łuk", "Monday, 28 September 2026, 10:00 AM", "z@x.org")
    assert "1 resubmitted" in term.from_moodle(
        moodle("Zoë Łuk", 1, work(essay=ESSAY_TEXT)), later, con
    )
    term.grade()


def test_a_week_from_moodle_and_back(term):
    collect_and_grade(term.with_dates())
    term.run("mark", WEEK, "--markers", "Renée")
    [row] = term.sheet("Renée")
    assert row["answer"] == ESSAY_TEXT
    marked = term.save_sheet([row | {"score": "5", "comment": "Très bien ✓"}], "Renée")
    term.run("mark", WEEK, "--read", marked)
    assert term.totals() == {"zoë": 9.9, "con_": 2, "li": "missing"}

    term.save("more.csv", "id,days\nzoë,2")
    term.run("extend", WEEK, "more.csv")
    term.save("pairs.csv", "id,group\nzoë,A\nli,A")
    term.run("group", WEEK, "pairs.csv")
    assert (term.totals()["zoë"], term.totals()["con_"]) == (11, 2)

    term.run("feedback", WEEK)
    assert "Très bien ✓" in (term.root / f"feedback/zoë/{WEEK}/{WEEK}.html").read_text("utf-8")
    term.run("report", WEEK)
    assert "A new week" in (term.root / f"reports/{WEEK}.html").read_text("utf-8")
    term.run("export", WEEK, "--to", "moodle", "--roster", "sheet.csv", "-o", "upload.csv")
    assert [float(row["Grade"]) for row in term.rows("upload.csv")] == [11, 2]
    assert WEEK in term.run("status")

    # Output that is piped on Windows has a code page, which lacks most letters.
    command = [sys.executable, "-P", "-m", "autograder", "log"]
    ran = subprocess.run(command, cwd=term.root, capture_output=True, check=True)
    assert ESSAY.encode() in ran.stdout


def test_a_week_from_canvas_and_back(term, monkeypatch):
    term.with_dates()
    with StandIn() as canvas:
        monkeypatch.setenv("CANVAS_TOKEN", canvas.token)
        week = canvas.add_assignment("Week 9", 22, "2026-09-27T23:59:59Z")
        ana = canvas.enrol("Ruíz, Ana", "ana")
        sent = {"week 9: mine?.ipynb": bytes(work(essay=None)), "nul.py": b"# nothing"}
        canvas.submit(week, ana, sent, "2026-09-27T10:00:00Z")
        term.run("collect", WEEK, "--canvas", canvas.url)
        term.grade()
        term.run("send", WEEK, "--yes")
        assert canvas.scores(week) == {"ana": 12}
        assert "Ana Ruíz" in canvas.feedback(week, ana)[0]


def test_line_ends_that_git_has_changed_are_no_edit(term):
    for folder in ("source", "solutions", "notebooks"):
        for path in (term.root / folder).rglob("*"):
            if path.is_file() and b"\0" not in (data := path.read_bytes()):
                path.write_bytes(data.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
    assert b"\r\n" in (term.root / LESSON).read_bytes()
    assert "up to date" in term.run("build")
    assert "match" in term.run("build", "--check")
    assert "Wrote" in term.run("release", WEEK, "--zip", "out.zip")


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows locks a file that is open")
def test_a_sheet_that_is_open_is_named_and_kept(term):
    term.hand_in("ana", work())
    (term.root / "grades.csv").write_text("mine")
    with (term.root / "grades.csv").open():
        said = Classroom(term.root).refuses("export", "-o", "grades.csv")
    assert said.startswith("grades.csv: ") and "such as Excel" in said
    assert [path.read_text() for path in term.root.glob("*grades.csv*")] == ["mine"]
