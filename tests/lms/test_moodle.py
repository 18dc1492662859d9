"""Moodle's zip and worksheet, in the shapes that its settings and languages give them."""

import csv

import pytest
from lms_files import FILE, SIX, TWO, as_csv, command_to, feedback_zip, graded, to_moodle
from small_term import DAY_LATE, ON_TIME, SYLLABUS, WEEK, moodle, work, worksheet

from autograder.course.folder import Course
from autograder.dates import read
from autograder.ledger.ledger import open_ledger
from autograder.lms.roster import read_roster
from autograder.problem import Problem

ON_SUNDAY, ON_MONDAY = "Sonntag, 27. September 2026, 22:05", "Montag, 28. September 2026, 10:00"
SEVEN, EIGHT = f"anonymous.{WEEK}.7", f"anonymous.{WEEK}.8"


def german(blind=False, workflow=False, overrides=False, group=False, maximum="11,00"):
    """Ana is on time, Bo is a day late, and Cy has sent nothing."""
    sent = "Zur Bewertung abgegeben"
    columns = [("ID", "Teilnehmer/in7", "Teilnehmer/in8", "Teilnehmer/in9")]
    if not blind:
        columns += [("Vollständiger Name", "Ana Ruiz", "Bo Berg", "Cy Ito")]
        columns += [("E-Mail-Adresse", "a@example.org", "b@example.org", "c@example.org")]
    columns += [("Status", sent, f"{sent} - 10 Stunden zu spät", "Keine Abgabe")]
    if overrides:
        columns += [("Abgabebeginn", "", "", ""), ("Fälligkeitsdatum", "", ON_MONDAY, "")]
        columns += [("Letzte Abgabemöglichkeit", "", "Freitag, 30. Oktober 2026, 10:00", "")]
    if group:
        columns += [("Gruppe", "Team 1", "Team 2", "Team 3")]
    if workflow:
        columns += [("Bewerter/in", "Kim Lee", "", "")]
    columns += [("Bewertung", "", "", ""), ("Bestwertung", *[maximum] * 3)]
    if workflow:
        columns += [("Status des Bewertungsworkflows", *["Nicht bewertet"] * 3)]
    columns += [("Bewertung kann geändert werden", "Ja", "Ja", "Ja")]
    columns += [("Zuletzt geändert (Abgabe)", ON_SUNDAY, ON_MONDAY, "-")]
    columns += [("Zuletzt geändert (Bewertung)", "-", "-", "-"), ("Feedback", "", "", "")]
    return as_csv(zip(*columns, strict=True))


@pytest.mark.parametrize("maximum", ["11,00", "nicht bestanden\nbestanden"])
@pytest.mark.parametrize("group", [False, True])
@pytest.mark.parametrize("overrides", [False, True])
@pytest.mark.parametrize("workflow", [False, True])
@pytest.mark.parametrize("blind", [False, True])
def test_every_layout_is_read_without_its_titles(
    tmp_path, blind, workflow, overrides, group, maximum
):
    (tmp_path / "w.csv").write_text(german(blind, workflow, overrides, group, maximum))
    roster = read_roster(tmp_path / "w.csv")
    sheet, people = roster.worksheet, roster.people
    assert [p.name for p in people] == (
        ["", "", ""] if blind else ["Ana Ruiz", "Bo Berg", "Cy Ito"]
    )
    monday = "2026-09-28T10:00:00"
    assert list(map(sheet.handed_in, people)) == ["2026-09-27T22:05:00", monday, ""]
    assert list(map(sheet.own_deadline, people)) == ["", monday if overrides else "", ""]
    assert [sheet.is_in_group(p, "Team 1") for p in people] == [group, False, False]
    assert roster.sheet.header[sheet.columns.grade] == "Bewertung"


@pytest.mark.parametrize(
    "text",
    [
        "perjantai 4. syyskuuta 2026, 22.05",
        "perjantaina 4. syyskuuta 2026, klo 22.05",
        "fredag den 4. september 2026, 22.05",
        "fredag, 4. september 2026, kl. 22.05",
        "vendredi 4 septembre 2026, 22 h 05",
        "Freitag, 4. September 2026, 22.05 Uhr",
        "Jumat, 4 September 2026, 22.05",
        "Friday, 4 September 2026, 10.05 PM",
        "2026-09-04 22.05",
        "2026-09-04 22.05.00",
        "4. syyskuuta 2026, 22.05.00",
    ],
)
def test_a_time_without_a_colon(text):
    assert str(read(text)) == "2026-09-04 22:05:00"


def test_an_extension_in_such_a_time(term):
    status = "Palautettu - Lisäaikaa myönnetty: tiistai 29. syyskuuta 2026, 22.05 - Arvioitu"
    sheet = worksheet((7, "Ana Ruiz", DAY_LATE, status), columns=["Status"])
    term.with_dates().collect(moodle("Ana Ruiz", 7, SIX), sheet)
    assert graded(term) == {"ana-ruiz": 6}


@pytest.fixture
def blind(term):
    """Ana's written answer is marked, and Bo has an extension."""
    term.essay = work()
    download = moodle("Teilnehmerin", 7, term.essay) | moodle("Teilnehmerin", 8, TWO)
    term.with_dates().collect(download, german(blind=True, workflow=True, overrides=True))
    term.grade()
    term.mark(SEVEN, 4)
    return term


NAMED = german(workflow=True, overrides=True)
BY_NAME = {"a@example.org": 10, "b@example.org": 2, "c@example.org": "missing"}


def test_a_blind_week_is_graded_and_sent_back_without_any_name(blind):
    sheet = german(blind=True, workflow=True, overrides=True)
    assert to_moodle(blind, sheet, column="Bewertung")[0] == ["10,00", "2,00", ""]
    names = [name.split("_")[1] for name in feedback_zip(blind, "moodle")]
    assert names == ["7", "8"]
    assert "without a name" in blind.refuses("export", "-o", "term.csv")
    blind.run("new", "week10")
    blind.hand_in("ana", SIX, "week10")
    assert list(blind.totals("week10")) == ["ana"]


@pytest.mark.parametrize("by", ["collect", "export"])
def test_its_marks_follow_when_the_names_are_shown(blind, by):
    for _ in range(2):
        if by == "collect":
            blind.collect(moodle("Ana Ruiz", 7, blind.essay) | moodle("Bo Berg", 8, TWO), NAMED)
        else:
            assert to_moodle(blind, NAMED, column="Bewertung")[0] == ["10,00", "2,00", ""]
        assert blind.totals() == BY_NAME
    assert list(blind.export()) == list(BY_NAME)
    assert b"Ana Ruiz" in next(iter(feedback_zip(blind, "moodle").values()))


def test_a_sheet_that_went_out_blind_is_read_after_the_names_are_shown(term):
    term.collect(moodle("Teilnehmerin", 7, work()), german(blind=True))
    term.grade()
    term.run("mark", WEEK, "--markers", "kim")
    to_moodle(term, german(), column="Bewertung")
    term.run("mark", WEEK, "--read", term.save_sheet([{**term.sheet()[0], "score": "3"}]))
    assert term.totals()["a@example.org"] == 9


def test_naming_that_is_killed_at_any_write_loses_no_mark(blind):
    command = command_to(blind, "moodle", NAMED, WEEK)
    for copy in blind.killed_at_each_write(*command):
        copy.run(*command)
        assert graded(copy) == BY_NAME


def test_a_blind_penalty_waits_while_someone_has_an_extension_by_name(term):
    term.with_dates().edit(SYLLABUS, "[late]\n", '[late]\ntaken_by = "losslab"\n')
    (term.root / "list.csv").write_text("email\nb@example.org\n")
    term.run("enrol", "list.csv")
    term.set("extensions", '{ "b@example.org" = 2026-09-30 }')
    term.collect(
        moodle("Teilnehmerin", 7, SIX) | moodle("Teilnehmerin", 8, SIX), german(blind=True)
    )
    term.grade()
    assert to_moodle(term, german(blind=True), column="Bewertung")[0] == ["6,00", "", ""]
    assert to_moodle(term, german(), column="Bewertung")[0] == ["6,00", "6,00", ""]


@pytest.mark.parametrize("word", ["Participant", "Deelnemer"])
def test_a_blind_zip_without_its_worksheet_makes_up_no_name(term, word):
    term.collect(moodle(word, 7, SIX) | moodle(word, 8, TWO), None, "--from", "moodle")
    assert graded(term) == {SEVEN: 6, EIGHT: 2}
    term.collect(moodle("Ana Ruiz", 7, SIX) | moodle("Bo Berg", 8, TWO))
    assert term.totals() == {"ana-ruiz": 6, "bo-berg": 2}


def test_a_scale_needs_to_be_told_what_earns_each_step(term):
    rows = [(7, "Ana Ruiz", ON_TIME), (8, "Bo Berg", ON_TIME)]
    sheet = worksheet(*rows, columns=[]).replace("Maximum grade", "Scale")
    sheet = sheet.replace("11.00", '"Fail\n Pass\n Merit"')
    term.collect(moodle("Ana Ruiz", 7, SIX) | moodle("Bo Berg", 8, TWO), sheet)
    term.grade()
    for wrong in ([], ["--scale", 0, 50], ["--scale", 10, 50, 80], ["--scale", 0, 80, 50]):
        assert "--scale 0 33 66" in term.refuses(*command_to(term, "moodle", sheet, WEEK, *wrong))
    assert to_moodle(term, sheet, "--scale", 0, 54.55, 80)[0] == ["Pass", "Fail"]
    term.edit(SYLLABUS, "[weeks]", "[grades]\nMerit = 50\nPass = 10\nFail = 0\n[weeks]")
    assert to_moodle(term, sheet)[0] == ["Merit", "Pass"]


def test_the_export_says_what_moodle_would_skip(term):
    sheet = worksheet((7, "Ana Ruiz", ON_TIME), columns=[])
    term.collect(moodle("Ana Ruiz", 7, SIX), sheet)
    term.grade()
    said = to_moodle(term, sheet.replace("Yes", "No"))[1]
    assert "before the feedback zip" in said and "Allow updating records" in said
    assert "ana-ruiz: Moodle will skip this grade" in said


@pytest.mark.parametrize(
    ("group", "folders"),
    [
        ("Team 1", ["Team 1_13"]),
        ("Default group", ["Default group"]),
        ("A_B: 1", ["A B 1-Ana Ruiz_11", "A B 1-Bo Berg_12"]),
    ],
)
def test_every_member_of_a_group_has_its_id(term, group, folders):
    rows = [(11, "Ana Ruiz", ON_TIME, group), (12, "Bo Berg", ON_TIME, group)]
    sheet = worksheet(*rows, (13, "Cy Ito", ON_TIME, "Team 2"), columns=["Group"])
    download = {f"{folder}_assignsubmission_file/{FILE}": SIX for folder in folders}
    term.collect(download | moodle("Team 2", 14, SIX), sheet)
    assert list(graded(term).values()) == [6, 6, 6]
    with open_ledger(Course(term.root)) as ledger:
        ana, bo, cy = (standing.arrival.group for standing in ledger.read(WEEK).standings.values())
    assert ana and ana == bo != cy
    assert [name.split("_")[1] for name in feedback_zip(term, "moodle")] == ["11", "12", "13"]


def test_a_partner_in_the_syllabus_gets_a_grade_and_a_page_of_their_own(term):
    sheet = worksheet((7, "Ana Ruiz", ON_TIME), (8, "Bo Berg", ""), columns=[])
    term.collect(moodle("Ana Ruiz", 7, SIX), sheet)
    term.set("groups", '[["ana-ruiz", "bo-berg"]]')
    term.grade()
    assert to_moodle(term, sheet)[0] == ["6.00", "6.00"]
    pages = feedback_zip(term, "moodle")
    assert b"Bo Berg" in pages["Bo Berg_8_assignsubmission_file_/feedback.html"] and len(pages) == 2


def test_a_blind_groups_last_mark_follows_every_member(term):
    blind, named = (german(blind=b, group=True).replace("Team 2", "Team 1") for b in (True, False))
    term.collect(moodle("Team 1", 13, work()), blind)
    term.grade()
    term.mark(EIGHT, 1)
    term.mark(SEVEN, 4)
    named = named.replace("a@example.org", "z@example.org")  # so that she is no longer the first
    assert to_moodle(term, named, column="Bewertung")[0] == ["10,00", "10,00", ""]
    term.mark("z@example.org", 3)
    assert term.totals() == {"b@example.org": 9, "c@example.org": "missing", "z@example.org": 9}


def test_a_worksheet_is_never_taken_for_a_class_list(tmp_path):
    path = tmp_path / "w.csv"
    path.write_text(as_csv(row[::-1] for row in csv.reader(german().splitlines())))
    with pytest.raises(Problem, match="not in the usual order"):
        read_roster(path)
    ungraded = worksheet((7, "Ana Ruiz", ON_TIME), columns=[])
    path.write_text(ungraded.replace("Maximum grade,", "").replace("11.00,", ""))
    assert [person.participant for person in read_roster(path).people] == ["7"]
