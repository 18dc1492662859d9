"""Sheets, downloads and dates as people really have them."""

import math
from datetime import UTC, datetime

import pytest
from classroom import zipped
from small_term import WEEK

from autograder import dates
from autograder.course.late import DAY
from autograder.course.lesson import read_lesson
from autograder.course.syllabus import Syllabus
from autograder.decoding import decode
from autograder.files import write
from autograder.lms.downloads import canvas_origin, moodle_origin
from autograder.lms.roster import read_roster
from autograder.problem import Problem
from autograder.records.terms import Terms
from autograder.records.week_facts import Facts

LIST = (
    "id,first_name,last_name,email\nar1,Ana,Ruiz,ana@example.org\nzm2,Zoë,Müller,zoe@example.org\n"
)
SAVED = {
    "clean": LIST.encode(),
    "semicolons": LIST.replace(",", ";").encode(),
    "tabs in UTF-16": LIST.replace(",", "\t").encode("utf-16"),
    "Windows": LIST.replace("\n", "\r\n").encode("cp1252"),
    "title and empty rows": ("Class list,,,\n\n" + LIST.replace("\nzm2", "\n,,,\nzm2")).encode(
        "utf-8-sig"
    ),
    "from pandas": b",id,name,email,role\n0,ar1,Ana Ruiz,ana@example.org,Student\n"
    + "1,zm2,Zoë Müller,zoe@example.org,Student\n".encode(),
    "a total at the foot": f"{LIST}Total,2,,\n".encode(),
    "a comma in a title": LIST.replace(",", ";").replace("email", "email;Notes, if any").encode(),
    "a title that could be a header": f"Student\n{LIST}".encode(),
    "other headers": LIST.replace(
        "id,first_name,last_name,email", "sep=,\n Username ,Given Name,SURNAME,E-mail"
    ).encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_class_list_reads_the_same_however_it_was_saved(tmp_path, form):
    (tmp_path / "list.csv").write_bytes(SAVED[form])
    people = [(p.login, p.name, p.email) for p in read_roster(tmp_path / "list.csv").people]
    assert people == [
        ("ar1", "Ana Ruiz", "ana@example.org"),
        ("zm2", "Zoë Müller", "zoe@example.org"),
    ]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Dvořák", "cp1250"), ("Иванов", "cp1251"), ("Inés", "mac_roman"), ("Muñoz", "mac_roman")],
)
def test_letters_that_depend_on_an_unsaid_encoding_are_not_guessed(tmp_path, name, encoding):
    (tmp_path / "list.csv").write_bytes(f"id,name\na,{name}\n".encode(encoding))
    with pytest.raises(Problem, match="Save it as CSV in UTF-8"):
        read_roster(tmp_path / "list.csv")


def test_unicode_is_read_as_unicode_however_untidy_its_text():
    text = "# coding: cp1252\n" + "é²§±→{}[]<>|~^ " * 50
    assert decode(text.encode()) == decode(text.encode("utf-16")) == text


def test_a_lesson_as_editors_save_it(tmp_path):
    lesson = tmp_path / "source/week01/lesson.md"
    write(lesson, "##\N{NO-BREAK SPACE}Lab\r\n\r\nVoilà".encode("utf-8-sig"))
    assert read_lesson(lesson.parent) == "## Lab\n\nVoilà"
    write(lesson, "Voilà".encode("cp1252"))
    with pytest.raises(Problem, match="^source/week01/lesson.md: this is not UTF-8"):
        read_lesson(lesson.parent)


def test_a_german_worksheet_and_its_dates(tmp_path):
    (tmp_path / "w.csv").write_text(
        "ID;Vollständiger Name;E-Mail-Adresse;Status;Bewertung;Bestwertung;Änderbar;Abgabe;"
        "Bewertet;Kommentar\nTeilnehmer/in12;Ana Ruiz;ana@example.org;"
        "Abgegeben - Verlängerung bis: Montag, 7. September 2026, 12:00;;11,00;Ja;"
        "Freitag, 4. September 2026, 22:36;-;\n"
    )
    roster = read_roster(tmp_path / "w.csv")
    (ana,), worksheet = roster.people, roster.worksheet
    assert (roster.source, worksheet.columns.maximum, ana.participant) == ("moodle", 5, "12")
    assert worksheet.handed_in(ana) == "2026-09-04T22:36:00"
    assert worksheet.own_deadline(ana) == "2026-09-07T12:00:00"


@pytest.mark.parametrize(
    ("path", "file"),
    [
        ("Ana_Maria Ruiz_1234_assignsubmission_onlinetext/a.html", "a.html"),
        ("all/Participant_1234_assignsubmission_file_week03.ipynb", "week03.ipynb"),
    ],
)
def test_whose_moodle_file_it_is(path, file):
    assert (moodle_origin(path).sender, moodle_origin(path).file) == ("1234", file)


@pytest.mark.parametrize(
    ("path", "file", "late"),
    [
        ("ruizana_late_4321_987654_week03-1.ipynb", "week03-1.ipynb", True),
        ("ruiz_ana_2_LATE_4321_987654_week03.ipynb", "week03.ipynb", True),
        ("ruiz_2_4321_987654_week03.ipynb", "week03.ipynb", False),
        ("ruizana_4321_987654_2026_0904_week03.ipynb", "2026_0904_week03.ipynb", False),
        ("LATE_anon_4321_987654_week03.ipynb", "week03.ipynb", True),
    ],
)
def test_whose_canvas_file_it_is(path, file, late):
    origin = canvas_origin(path, {"4321"})
    assert (origin.sender, origin.file, origin.late) == ("4321", file, late)


def test_a_zip_that_reaches_outside_is_refused_whole(term):
    (term.root / "in.zip").write_bytes(zipped({"ana/week09.ipynb": b"1", "../evil.txt": b"1"}))
    assert "reaches outside" in term.refuses("collect", WEEK, "in.zip") and term.with_work() == []


def test_namesakes_are_not_guessed(term):
    both = {f"Ana Ruiz_{n}_assignsubmission_file/week09.ipynb": b"1" for n in (1, 2)}
    download = {**both, "Zoe Muller_3_assignsubmission_file/w.ipynb": b"1"}
    assert "2 files unmatched" in term.collect(download, LIST, "--from", "moodle")
    assert term.with_work() == ["zm2"] and term.totals()["ar1"] == "held"


def test_a_folder_named_after_a_person_stays_that_person(term):
    for _ in range(2):
        term.collect({"Zoë O'Neill/week09.ipynb": b"1", "a+b/week09.ipynb": b"1"})
    assert term.with_work() == ["Zoë O'Neill", "a-b"]


def test_a_worksheet_with_moved_columns_and_a_total_row_is_still_moodles(tmp_path):
    (tmp_path / "w.csv").write_text(
        "Maximum grade,Grade,Full name,Identifier\n11,,Ana Ruiz,Participant 7\n11,,,Total\n"
    )
    roster = read_roster(tmp_path / "w.csv")
    assert (roster.source, [(p.name, p.participant) for p in roster.people]) == (
        "moodle",
        [("Ana Ruiz", "7")],
    )


def test_an_upload_cannot_date_itself(term):
    upload = {"Ana Ruiz_1_assignsubmission_file/timestamp.txt": b"2001-01-01 00:00:00 UTC"}
    term.with_dates().collect(upload, None, "--from", "moodle")
    assert "Its time is needed" in term.run("grade", WEEK)


def test_an_offset_in_a_timestamp_is_hours_and_minutes():
    spellings = ["2026-09-04 12:00:00 +0200", "2026-09-04 10:00:00 UTC", "2026-09-04 12:00 CEST"]
    assert {str(dates.read_timestamp(text)) for text in spellings} == {"2026-09-04 10:00:00+00:00"}


@pytest.mark.parametrize(
    ("grace", "handed_in", "expected"),
    [
        (0, "2026-10-24 21:59:59", (0, 0)),  # the last second of the day in Paris
        (0, "2026-10-24 22:00:00", (1, 0.1)),
        (24, "2026-10-25 22:59:59", (0, 0)),  # a grace day of 25 hours, as the clocks go back
        (24, "2026-10-25 23:00:00", (2, 0.2)),
        (0, "2026-10-29 22:59:59", (5, 0.5)),
        (0, "2026-10-29 23:00:00", (6, 1)),
    ],
)
def test_lateness_follows_the_courses_clock(grace, handed_in, expected):
    late = {"grace_hours": grace, "share_per_day": 0.1, "cutoff_days": 5}
    syllabus = Syllabus(
        title="",
        time_zone="Europe/Paris",
        late=late,
        weeks={"w": {"title": "", "due": "2026-10-24"}},
    )
    terms = Terms.of(syllabus, "w", Facts())
    moment = terms.moment(datetime.fromisoformat(handed_in).replace(tzinfo=UTC).isoformat())
    assert (math.ceil(terms.behind("", moment) / DAY), terms.share_lost("", moment)) == expected
