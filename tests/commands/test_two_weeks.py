"""A TA's term: week 2 from Moodle, week 3 from Canvas. Totals are worked out here beforehand."""

import csv
import itertools
import json
import shutil
import zipfile

import pytest
from classroom import Notebook, needs_isolation, zipped
from lessons import week
from quick_classroom import QuickClassroom

from autograder import files

pytestmark = needs_isolation
WORKSHEET = """\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum grade",\
"Grade can be changed","Last modified (submission)","Last modified (grade)","Feedback comments"
"Participant 11","Ana Ruiz",ana@example.org,"Submitted for grading",,100.00,Yes,\
"Sunday, 20 September 2026, 11:59 PM",-,Keep this
"Participant 12","Zoë O'Neill",zoe@example.org,"Submitted",,100.00,Yes,\
"Tuesday, September 22, 2026, 9:00 AM",-,
"Participant 13","=Bo Berg",bo@example.org,"Submitted for grading",,100.00,Yes,\
"Tuesday, 22 September 2026, 9:00 AM",-,
"Participant 14","Cy Ito",cy@example.org,"No submission",,100.00,Yes,-,-,
"""
# Moodle knows the class by address and Canvas by login, so a list has to link the two.
LINKS = """id,email
aruiz,ana@example.org
zoneill,zoe@example.org
bberg,bo@example.org
cito,cy@example.org
"""
GRADEBOOK = """Student;ID;SIS User ID;SIS Login ID;Section;Essay (7);Week 3 (5678);Final Score
;;;;;;Manual Posting;
    Points Possible;;;;;10,00;14,00;(read only)
"Ruiz, Ana";4321;s001;aruiz;1;8,50;;85
"O'Neill, Zoë";4322;s002;zoneill;1;EX;;
"Berg, =Bo";4323;s003;bberg;1;;;
"Ito, Cy";4324;s004;cito;1;;;
"Student, Test";9999;;abc123;1;;;
"""
ANA, ZOE, BO, CY = (f"{name}@example.org" for name in ("ana", "zoe", "bo", "cy"))


def fill(room, path, score, separator=","):
    """Mark every row, and save as a spreadsheet might."""
    rows = room.rows(path)
    with (room.root / path).open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=separator)
        writer.writeheader()
        writer.writerows(
            {**row, "score": score or row["out_of"], "comment": "Well put."} for row in rows
        )
    return rows


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    room = QuickClassroom.new(tmp_path_factory.mktemp("term"))
    room.edit("source/course.toml", "[late]\n", '[late]\ntaken_by = "losslab"\n')
    room.edit(
        "source/course.toml",
        '# start = 2027-09-06\n# time_zone = "Europe/Paris"',
        'start = 2026-09-07\ntime_zone = "Europe/Paris"',
    )
    second, third = Notebook.solved("week02"), Notebook.solved()
    moodle = {
        "Ana Ruiz_11_assignsubmission_file/week02.ipynb": second,
        "Zoë O'Neill_12_assignsubmission_file_/week02 (1).ipynb": second,
        "Bo Berg_13_assignsubmission_file_week02.ipynb": second,
        "Who Else_77_assignsubmission_file/week02.ipynb": second,
    }
    canvas = {
        "ruizana_4321_900001_week03.ipynb": Notebook.blank(),
        "oneillzoë_LATE_4322_900002_week03-1.ipynb": third,
        "bergbo_4323_900003_week03.ipynb": b"",
    }
    again = {**canvas, "ruizana_4321_900009_week03-2.ipynb": third}
    del again["ruizana_4321_900001_week03.ipynb"]
    for name, data in {
        "m.zip": zipped(moodle),
        "c.zip": zipped(canvas),
        "again.zip": zipped(again),
    }.items():
        (room.root / name).write_bytes(data)
    (room.root / "m.csv").write_text(WORKSHEET)
    (room.root / "c.csv").write_text(GRADEBOOK)
    (room.root / "links.csv").write_text(LINKS)
    room.said = [
        room.run("collect", "week02", "m.zip", "--roster", "m.csv"),
        room.run("enrol", "links.csv"),
        room.run("collect", "week03", "c.zip", "--roster", "c.csv"),
        room.run("collect", "week03", "again.zip"),
    ]
    for name in ("week02", "week03"):
        room.run("grade", name)
    room.run("mark", "week02", "--markers", "tam", "uma")
    room.sheets = [
        fill(room, "marking/week02/tam.csv", None),
        fill(room, "marking/week02/uma.csv", None, ";"),
    ]
    room.run("mark", "week02", "--read", "marking/week02/tam.csv", "marking/week02/uma.csv")
    return room


@pytest.fixture
def room(term, tmp_path):
    return term.copy_to(tmp_path / "course")


def settle_week_3(room):
    """Returns what a right notebook then earns."""
    written = {task.id: task.weight for task in week("week03").questions.written}
    for student, item in itertools.product((ANA, ZOE), written):
        which = ["--student", student, "--item", item]
        room.run("mark", "week03", *which, "--score", 0.125, "--reason", "read")
    room.run("mark", "week03", "--student", BO, "--score", 3.5, "--reason", "shown on a laptop")
    return 7 - sum(written.values()) + 0.125 * len(written)


def test_one_person_stays_one_student_and_no_file_is_dropped(term):
    assert sorted(path.name for path in (term.root / "submitted").iterdir()) == [ANA, BO, ZOE]
    assert "3 new" in term.said[0] and "Who Else_77" in term.said[0]
    assert (term.root / "unmatched/week02/Who Else_77_assignsubmission_file/week02.ipynb").exists()
    assert "LATE" in term.said[2] and "1 resubmitted, 2 unchanged" in term.said[3]
    assert (term.root / f"submitted/{ANA}/.earlier/week03/1/week03.ipynb").read_bytes() == bytes(
        Notebook.blank()
    )


def test_collecting_again_or_an_older_download_changes_nothing(room):
    before = files.contents(room.root / "submitted")
    room.run("collect", "week02", "m.zip", "--roster", "m.csv")
    assert "older" in room.run("collect", "week03", "c.zip")
    assert files.contents(room.root / "submitted") == before


def test_the_penalty_follows_the_settings_at_once_and_is_the_same_everywhere(room):
    assert [room.export("week02")[s]["total"] for s in (ANA, ZOE)] == ["7", "5.6"]
    room.edit(
        "source/course.toml",
        "[weeks.week02]\n",
        f'[weeks.week02]\nextensions = {{ "{BO}" = 2026-09-21 }}\n',
    )
    room.run("export", "week02", "--to", "moodle", "--roster", "m.csv", "-o", "up.csv")
    uploaded, original = room.rows("up.csv"), room.rows("m.csv")
    assert [row.pop("Grade") for row in uploaded] == ["100.00", "80.00", "90.00", ""]
    assert uploaded == [
        {key: value for key, value in row.items() if key != "Grade"} for row in original
    ]
    room.run("feedback", "week02")
    room.run("report", "week02")
    page = zipfile.ZipFile(room.root / "feedback/week02-moodle.zip").read(
        "Bo Berg_13_assignsubmission_file_/feedback.html"
    )
    assert b"6.3 of 7 points" in page and b"Well put." in page and b"Before and after" in page
    assert "<td>0.7</td><td>6.3</td>" in (room.root / "reports/week02.html").read_text()


def test_canvas_and_the_terms_totals(room):
    def canvas():
        said = room.run("export", "week03", "--to", "canvas", "--roster", "c.csv", "-o", "up.csv")
        return [row["Week 3 (5678)"] for row in room.rows("up.csv", delimiter=";")][1:], said

    assert canvas()[0] == [] and room.export()[ANA]["total"] == ""
    earned = settle_week_3(room)
    grades, said = canvas()
    assert grades == [f"{2 * earned:.2f}".replace(".", ","), "7,00"] and "marked late" in said
    room.edit(
        "source/course.toml",
        "[weeks.week03]\n",
        f'[weeks.week03]\nhanded_in = {{ "{ZOE}" = 2026-09-28T08:00:00 }}\nexcused = ["{CY}"]\n',
    )
    assert canvas()[0][1::2] == [f"{1.8 * earned:.2f}".replace(".", ","), "EX"]
    assert "Essay" not in (room.root / "up.csv").read_text()
    rows = room.export()
    expected = [7 + earned, 5.6 + 0.9 * earned, 5.6 + 3.5, 0]
    assert [float(rows[s]["total"]) for s in (ANA, ZOE, BO, CY)] == pytest.approx(
        expected, abs=0.006
    )
    assert [(rows[s]["out_of"], rows[s]["grade"]) for s in (ANA, BO, CY)] == [
        ("14", "A"),
        ("14", "D"),
        ("7", "F"),
    ]
    assert rows[BO]["name"] == "'=Bo Berg"
    room.run("feedback", "week03")
    upload = zipfile.ZipFile(room.root / "feedback/week03-canvas.zip").read(
        "ruizana_4321_900009_week03-2.ipynb"
    )
    assert (
        f"{earned:g} of 7 points"
        in json.loads(upload)["cells"][0]["outputs"][0]["data"]["text/html"]
    )


def test_marking_sheets_hide_names_check_scores_and_name_conflicts(term, room):
    assert sorted(map(len, term.sheets)) == [3, 3]
    assert "Rubric" in term.sheets[0][0]["rubric"] and "example.org" not in str(term.sheets)
    shutil.copy(room.root / "marking/week02/tam.csv", room.root / "vic.csv")
    fill(room, "vic.csv", "99")
    assert "a score is from 0 to" in room.refuses("mark", "week02", "--read", "vic.csv")
    fill(room, "vic.csv", "0,25")
    assert "and tam gave" in room.refuses("mark", "week02", "--read", "vic.csv")
    fill(room, "marking/week02/tam.csv", "0,25")
    assert "Recorded 3 marks" in room.run("mark", "week02", "--read", "marking/week02/tam.csv")
    room.run("grade", "week02", "--force")
    assert "-> 0.25  (marking sheet)" in room.run("log", "week02").splitlines()[-1]


def test_a_sheet_with_unread_marks_is_not_overwritten(room):
    room.run("mark", "week03")
    fill(room, "marking/week03/marker.csv", "1")
    assert "not in the gradebook" in room.refuses("mark", "week03")


def test_a_mistyped_extension_is_refused(room):
    room.edit(
        "source/course.toml",
        "[weeks.week02]\n",
        "[weeks.week02]\nextensions = { boo = 2026-09-21 }\n",
    )
    assert "'boo'" in room.refuses("export", "week02", "-o", "x.csv")


def test_status_names_the_next_step(room):
    assert "Next: losslab feedback week02" in room.run("status")
    room.run("feedback", "week02")
    assert "Next: losslab mark week03" in room.run("status")


def test_the_report_serves_before_the_lecture_and_flags_what_everyone_fails(tmp_path):
    room = QuickClassroom.new(tmp_path)
    question = next(each for each in week("week03").questions.pre if each.letters)
    wrong = next(option for option in question.options if not option.correct)
    letter = question.letters[question.options.index(wrong)]

    def report_on(notebook):
        for student in "abcde":
            room.hand_in(student, notebook)
        room.run("grade", "week03")
        room.run("report", "week03")
        page = (tmp_path / "reports/week03.html").read_text()
        assert wrong.misconception.replace("_", " ") in page and "0 of 5" in page
        return page

    notebook = Notebook.blank().write(question.id, f"answer = {letter!r}")
    before = report_on(notebook)
    after = report_on(notebook.write("mse", "def mse(a, b): return sum((a - b) ** 2)"))
    for flag in ("Look at <bdi>Mean squared error", "may need help"):
        assert flag in after and flag not in before
