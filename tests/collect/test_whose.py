"""Work is filed under its own student, or a person is asked."""

import unicodedata
import zipfile

import pytest
from classroom import zipped
from lms_files import ANA, FILE, SIX, TWO, from_ana, graded
from small_term import (
    DAY_LATE,
    ON_TIME,
    SYLLABUS,
    WEEK,
    moodle,
    worksheet,
)


def test_a_format_is_never_guessed_from_names(term):
    lookalikes = {f"ana_2027_0904_{FILE}": SIX, f"bo_2027_0905_{FILE}": TWO}
    assert "2 files unmatched" in term.collect(lookalikes) and term.with_work() == []
    assert "--from moodle" in term.collect(moodle("Ana Ruiz", 7, SIX)) and term.with_work() == []
    term.collect(lookalikes, None, "--from", "folder")
    assert term.with_work() == ["ana_2027_0904", "bo_2027_0905"]
    assert not list((term.root / "unmatched" / WEEK).glob("*.ipynb"))


@pytest.mark.parametrize("column", ["Username", "ID number", "Email address"])
@pytest.mark.parametrize("second_number", [7, 8])
def test_namesakes_with_different_ids_are_two_students(term, column, second_number):
    for number, login, notebook in ((7, "mg1", SIX), (second_number, "mg2", TWO)):
        login += "@example.org" * (column == "Email address")
        sheet = worksheet((number, "Maria Garcia", ON_TIME, login), columns=[column])
        term.collect(moodle("Maria Garcia", number, notebook), sheet)
    assert list(graded(term).values()) == [6, 2]


def test_namesakes_without_ids_stay_two_and_are_not_guessed_a_week_later(term):
    term.run("new", "week10")

    def collect(week, first):
        sheet = worksheet(*((first + n, "Wei Li", ON_TIME) for n in (0, 1)), columns=[])
        both = moodle("Wei Li", first, SIX) | moodle("Wei Li", first + 1, TWO)
        return term.collect(both, sheet, week=week)

    collect(WEEK, 1)
    assert "2 unchanged" in collect(WEEK, 1)
    assert graded(term) == {"wei-li": 6, "wei-li-2": 2}
    assert "2 files unmatched" in collect("week10", 11)
    assert term.totals("week10") == {"wei-li": "held", "wei-li-2": "held"}


def test_two_systems_ids_are_merged_by_a_list_and_never_by_a_name(term):
    term.run("new", "week10")
    from_ana(term, SIX, ON_TIME)
    canvas = 'Student,ID,SIS Login ID,Section\n"Ruiz, Ana",1,aruiz,s\n'
    download = {"ruizana_1_100_week10.ipynb": SIX}
    assert "losslab enrol" in term.collect(download, canvas, week="week10")
    assert term.totals("week10") == {ANA: "held"}
    (term.root / "list.csv").write_text(f"id,email\naruiz,{ANA}\n")
    assert "0 new students, and 1 already known" in term.run("enrol", "list.csv")
    assert "1 new" in term.collect(download, canvas, week="week10")
    assert term.totals("week10") == {ANA: "ungraded"}


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        (["ana/homework.ipynb"], ["ana"]),
        (["ana/loss functions.ipynb"], ["ana"]),
        (["ana/homework.ipynb", "ana/Untitled1.ipynb", "ana/photo.jpg"], ["ana"]),
        (["ana/work/mine.ipynb"], ["ana"]),
        ([f"ana/{WEEK}/{FILE}"], ["ana"]),
        ([f"submitted/ana/{WEEK}/{FILE}", f"submitted/ana/{WEEK}/a.txt"], ["ana"]),
        ([f"class/ana_{FILE}"], ["ana"]),
        (["autumn/ana.ipynb", "autumn/bo.ipynb", "autumn/ana_photo.jpg"], ["ana", "bo"]),
        ([f"autumn/ana/{FILE}", f"autumn/bo/{FILE}"], ["ana", "bo"]),
        ([f"autumn/ana/{FILE}"], []),
        (["17.ipynb", "18.zip"], ["17", "18"]),
        (["homework.ipynb", f"{WEEK} (1).ipynb", f"{WEEK}-2.ipynb"], []),
    ],
)
def test_whose_a_plain_folder_is(term, paths, expected):
    said = term.collect(dict.fromkeys(paths, b"1"))
    assert term.with_work() == expected
    assert ("0 files unmatched" in said) == bool(expected)


def test_a_groups_work_goes_to_every_member_and_so_does_feedback(term):
    rows = [(11, "Ana Ruiz", DAY_LATE, "Team 1"), (12, "Bo Berg", "", "Team 1")]
    sheet = worksheet(*rows, (13, "Cy Ito", "", "Team 2"), columns=["Group"])
    term.with_dates().collect(moodle("Team 1", 13, SIX), sheet)
    assert graded(term) == {"ana-ruiz": 5.4, "bo-berg": 5.4, "cy-ito": "missing"}
    term.run("feedback", WEEK)
    names = zipfile.ZipFile(term.root / f"feedback/{WEEK}-moodle.zip").namelist()
    assert [name.partition("_assign")[0] for name in names] == ["Ana Ruiz_11", "Bo Berg_12"]
    term.edit(SYLLABUS, "[late]\n", '[late]\ntaken_by = "losslab"\n')
    term.run("export", WEEK, "--to", "moodle", "--roster", "sheet.csv", "-o", "up.csv")
    assert [row["Grade"] for row in term.rows("up.csv")] == ["5.40", "5.40", ""]


def test_a_groups_folder_is_nobodys_without_the_group_column(term):
    sheet = worksheet((13, "Cy Ito", "", "cy@example.org"))
    assert "1 file unmatched" in term.collect(moodle("Team 1", 13, SIX), sheet)


def test_a_mac_zip_has_the_names_that_were_meant(term):
    name = unicodedata.normalize("NFD", "Zoë Dvořák")
    stand_in = "#" * len(name.encode())  # zipfile would flag the name as UTF-8, and macOS does not
    data = zipped({f"{stand_in}/{FILE}": b"1"}).replace(stand_in.encode(), name.encode())
    term.collect(data)
    assert term.with_work() == ["Zoë Dvořák"]
    (term.root / "in.zip").write_bytes(zipped({f"Zo#/{FILE}": b"1"}).replace(b"Zo#", b"Zo\x89"))
    assert "not in UTF-8" in term.refuses("collect", WEEK, "in.zip")


def test_a_student_who_changes_group_gets_the_new_groups_work(term):
    download = moodle("Team 1.1", 1, SIX) | moodle("Team 11", 2, TWO)
    for group, time in (("Team 1.1", "2026-09-27 12:00"), ("Team 11", ON_TIME)):
        rows = [(11, "Ana Ruiz", time, group), (12, "Bo Berg", "2026-09-27 12:00", "Team 1.1")]
        term.collect(
            download, worksheet(*rows, (13, "Cy Ito", ON_TIME, "Team 11"), columns=["Group"])
        )
    assert graded(term) == {"ana-ruiz": 2, "bo-berg": 6, "cy-ito": 2}
