"""The command line as a newcomer meets it, and the commands that the manual shows."""

import json
import re
import shlex
import subprocess
import sys
import zipfile

import nbformat
import pytest
from classroom import ENVIRONMENT, Classroom, Notebook, needs_isolation, zipped
from lessons import ROOT
from quick_classroom import QuickClassroom

from autograder.course.folder import Course
from autograder.release.handouts import working_copy


def blocks(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", (ROOT / "docs" / page).read_text())


def follow(room, commands):
    for line in commands.splitlines():
        room.run(*shlex.split(line, comments=True)[1:])


def test_help_loads_no_heavy_library():
    ran = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "autograder", "--help"],
        capture_output=True,
        text=True,
    )
    assert "grade" in ran.stdout and not re.search(
        r"\| +(numpy|nbgrader|pydantic)$", ran.stderr, re.MULTILINE
    )


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    outer = Classroom(tmp_path_factory.mktemp("demo"))
    room = Classroom(outer.root / "demo")
    room.said = outer.run("demo")
    return room


def test_the_demo_goes_from_release_to_an_uploadable_sheet(demo):
    rows, uploaded = demo.rows("grades.csv"), demo.rows("moodle-upload.csv")
    assert len(rows) == 30 and [row["status"] for row in rows].count("held") == 1
    items = list(rows[0])[2:-4]
    for row in (row for row in rows if row["status"] == "graded"):
        total = sum(float(row[item]) for item in items) - float(row["late_penalty"])
        assert float(row["total"]) == pytest.approx(total, abs=0.04)
        grade = next(line["Grade"] for line in uploaded if line["Email address"] == row["student"])
        assert float(grade) == pytest.approx(float(row["total"]) * 100 / 7, abs=0.01)
    assert all(
        (demo.root.parent / line.split()[-1]).exists() for line in demo.said.splitlines()[-4:]
    )


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("grade week3", "has no 'week3'"),
        ("grade week04", "losslab collect week04"),
        ("grade week03 --student nobody", "No student has the id"),
        ("grade week03 --jobs 0", "whole number"),
        ("collect week03 absent.zip", "No such file"),
        ("collect week03 grades.csv", "neither a folder nor"),
        ("collect week05", "exchange"),
        ("export week03 --to canvas -o x.csv", "--roster"),
        ("export week03 -o gradebook.db", "no place for grades"),
        ("init .", "not empty"),
        ("new week03", "exists already"),
        ("release start --solutions --zip x.zip", "no deadline"),
        ("collect week03 --from moodle", "Name one"),
        ("mark week03 --student nobody --score 1 --reason x", "No student has the id"),
        ("mark week03 --student nobody --reason x", "--score or --clear"),
    ],
)
def test_a_bad_request_gets_one_line(demo, line, said):
    message = demo.refuses(*line.split()).strip()
    assert said in message and "\n" not in message


def test_model_solutions_wait_for_the_last_extension_and_the_cut_off_and_hold_no_hidden_test(
    tmp_path,
):
    room = QuickClassroom.small(tmp_path)
    room.edit("source/course.toml", "[weeks]", 'time_zone = "UTC"\n[weeks]')
    room.edit(
        "source/course.toml",
        "points =",
        "due = 2020-01-01\nextensions = { ana = 2999-01-01 }\npoints =",
    )
    assert "2999" in room.refuses("release", "week09", "--solutions", "--zip", "s.zip")
    room.edit("source/course.toml", "2999", "2020")
    room.edit("source/course.toml", "[weeks]", "[late]\ncutoff_days = 36_000\n[weeks]")
    assert "can earn points until 2118" in room.refuses(
        "release", "week09", "--solutions", "--zip", "s.zip"
    )
    room.edit("source/course.toml", "36_000", "5")
    room.run("release", "week09", "--solutions", "--zip", "s.zip")
    text = (
        zipfile.ZipFile(tmp_path / "s.zip").read("week09-solutions/week09-solutions.ipynb").decode()
    )
    assert "np.max(y) - np.min(y)" in text and "hidden" not in text.lower()
    nbformat.validate(json.loads(text))


def test_a_working_copy_is_never_overwritten(tmp_path):
    course = Course(Classroom.new(tmp_path).root)
    working_copy(course, "week03").write_text("my work")
    assert working_copy(course, "week03").read_text() == "my work"


@needs_isolation
def test_the_tas_guide_can_be_followed(tmp_path):
    room = QuickClassroom.new(tmp_path)
    (tmp_path / "download.zip").write_bytes(
        zipped({"Ana Ruiz_7_assignsubmission_file/week03.ipynb": Notebook.solved()})
    )
    (tmp_path / "worksheet.csv").write_text(
        "Identifier,Full name,Email address,Grade,Maximum grade\n"
        "Participant 7,Ana Ruiz,ana@example.org,,11\n"
    )
    for marker in ("kim", "lee"):
        saved = {"losslab_marks": 1, "week": "week03", "marker": marker, "marks": []}
        (tmp_path / f"week03-{marker}.json").write_text(json.dumps(saved))
    for commands in blocks("tas.md", "sh"):
        follow(room, commands)
    assert room.rows("upload.csv")[0]["Grade"] == ""  # the written answer was not marked
    assert room.export("week03")["ana@example.org"]["mse"] == "0.5"


def test_a_lesson_runs_as_a_notebook(tmp_path):
    room = QuickClassroom.small(tmp_path)
    lesson = [
        "--to",
        "ipynb",
        "--execute",
        "--run-path",
        ".",
        "-o",
        tmp_path / "ran.ipynb",
        "lesson.md",
    ]
    subprocess.run(
        [sys.executable, "-m", "jupytext", *lesson],
        cwd=room.root / "source/week09",
        env=ENVIRONMENT,
        check=True,
    )
    assert "every function passes" in (tmp_path / "ran.ipynb").read_text()
