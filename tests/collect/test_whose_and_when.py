"""Work is filed under its own student and its own time, or a person is asked."""

import io
import os
import re
import shutil
import unicodedata
import zipfile

import pytest
from classroom import zipped
from small_term import (
    DAY_LATE,
    LESSON,
    ON_TIME,
    POLICY,
    SYLLABUS,
    TOO_LATE,
    WEEK,
    WRONG,
    moodle,
    work,
    worksheet,
)

ANA, FILE = "ana@example.org", f"{WEEK}.ipynb"
SIX, TWO = work(essay=None), work(WRONG, essay=None)  # by the points that they earn
CANVAS = 'Student,ID,SIS Login ID,Section\n"Ruiz, Ana",1,ana,s\n"Berg, Bo",2,bo,s\n'


def from_ana(term, notebook, time, *options):
    sheet = worksheet((7, "Ana Ruiz", time, ANA)) if time else None
    return term.collect(moodle("Ana Ruiz", 7, notebook), sheet, *options)


def graded(term):
    term.grade()
    return term.totals()


def students(term):
    return sorted(path.name for path in (term.root / "submitted").glob("*"))


def due_dates(term):
    return dict(re.findall(r"(?m)^(\w+) +(\d{4}-\d\d-\d\d)", term.run("status")))


@pytest.fixture
def third_week(term):
    """week09 is the third of five, and so due on 27 September."""
    before = "".join(f'[weeks.{name}]\ntitle = "x"\npoints = {{ lab = 1 }}\n' for name in "ab")
    after = before.replace(".a", ".week10").replace(".b", ".week11")
    term.edit(SYLLABUS, "[weeks]\n", f"start = 2026-09-07\n{POLICY}{before}")
    (term.root / SYLLABUS).write_text((term.root / SYLLABUS).read_text() + after)
    for name in ("week10", "week11"):
        (term.root / "source" / name).mkdir()
        (term.root / "source" / name / "lesson.md").touch()
    return term


FIRST_WEEK = '[weeks.a]\ntitle = "x"\npoints = { lab = 1 }\n'


@pytest.mark.parametrize(
    "instead", ["", '[weeks.a]\ntitle = "x"\n', FIRST_WEEK + FIRST_WEEK.replace(".a", ".new")]
)
@pytest.mark.parametrize("is_graded", [True, False])
def test_a_deadline_that_was_used_or_handed_out_stays(third_week, instead, is_graded):
    term = third_week
    if is_graded:
        term.hand_in("ana", SIX, time=ON_TIME)
        term.grade()
    else:
        term.run("release", WEEK, "--zip", "out.zip")
    term.edit(SYLLABUS, FIRST_WEEK, instead)
    term.hand_in("ana", SIX, time=ON_TIME)
    term.hand_in("cy", SIX, time=DAY_LATE)
    assert {"ana": 6, "cy": 5.4}.items() <= graded(term).items()
    assert {WEEK: "2026-09-27", "week10": "2026-10-04"}.items() <= due_dates(term).items()


def test_a_deadline_moves_when_someone_sets_it_and_the_log_says_so(third_week):
    third_week.hand_in("ana", SIX, time=ON_TIME)
    third_week.grade()
    third_week.set("due", "2026-09-26")
    assert "total: 6 -> 5.4  (the deadline is now 2026-09-26 23:59:59+00:00)" in third_week.run(
        "log"
    )


def test_the_same_work_sent_again_keeps_its_first_time_in_either_order(term, tmp_path):
    other = type(term).start(tmp_path / "other")
    for room, times in ((term, (ON_TIME, TOO_LATE)), (other, (TOO_LATE, ON_TIME))):
        room.with_dates()
        from_ana(room, SIX, times[0])
        assert "1 unchanged" in from_ana(room, SIX, times[1])
        assert graded(room) == {ANA: 6}


def test_canvas_renames_the_same_work_and_marks_it_late_in_vain(term):
    term.with_dates().collect({f"ruizana_1_100_{FILE}": SIX}, CANVAS)
    term.collect({f"ruizana_LATE_1_200_{WEEK}-1.ipynb": SIX}, CANVAS)
    assert graded(term)["ana"] == 6
    term.run("feedback", WEEK)
    names = zipfile.ZipFile(term.root / f"feedback/{WEEK}-canvas.zip").namelist()
    assert names == [f"ruizana_LATE_1_200_{WEEK}-1.ipynb"]


def test_new_work_does_not_take_an_old_worksheets_time(term):
    from_ana(term.with_dates(), TWO, ON_TIME)
    assert "from another download" in from_ana(term, SIX, ON_TIME)
    assert graded(term) == {ANA: "late_unknown"} and "another download" in term.run("status")
    from_ana(term, SIX, DAY_LATE)
    from_ana(term, SIX, ON_TIME)
    assert graded(term) == {ANA: 5.4}


def test_a_stated_time_is_for_the_work_that_was_there(term):
    from_ana(term.with_dates(), TWO, None, "--from", "moodle")
    term.set("handed_in", '{ "ana-ruiz" = 2026-09-27T10:00:00 }')
    assert graded(term) == {"ana-ruiz": 2}
    from_ana(term, SIX, None)
    assert graded(term) == {"ana-ruiz": "late_unknown"} and "earlier work" in term.run("status")


@pytest.mark.parametrize("old_sheet", [ON_TIME, DAY_LATE, None])
def test_an_old_zip_does_not_replace_newer_work(term, old_sheet):
    from_ana(term.with_dates(), TWO, ON_TIME)
    from_ana(term, SIX, DAY_LATE)
    assert "older" in from_ana(term, TWO, old_sheet)
    assert graded(term) == {ANA: 5.4}


def test_a_student_may_go_back_to_earlier_work(term):
    for notebook, time in ((SIX, ON_TIME), (TWO, DAY_LATE), (SIX, TOO_LATE)):
        from_ana(term, notebook, time)
    assert graded(term.with_dates()) == {ANA: 6}


def dated_zip(notebook, day):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(zipfile.ZipInfo(f"ana/{FILE}", (2026, 9, day, 0, 0, 0)), bytes(notebook))
    return buffer.getvalue()


def test_plain_zips_are_ordered_by_what_was_seen_and_by_their_dates(term):
    term.collect(dated_zip(TWO, 20))
    term.collect(dated_zip(SIX, 22))
    assert "older" in term.collect(dated_zip(TWO, 23))
    assert "older" in term.collect(dated_zip(work(None, None), 21))
    assert graded(term) == {"ana": 6}
    assert len(list((term.root / f"submitted/ana/.earlier/{WEEK}").iterdir())) == 2


def test_untimed_work_that_turns_up_after_the_rest_is_not_called_on_time(term):
    term.with_dates().collect({f"ana/{FILE}": TWO, f"bo/{FILE}": SIX})
    term.collect({f"ana/{FILE}": SIX, f"bo/{FILE}": SIX, f"cy/{FILE}": SIX})
    assert graded(term) == {"ana": "late_unknown", "bo": 6, "cy": "late_unknown"}


def test_a_file_that_staff_mend_keeps_its_time_and_is_not_collected_over(term):
    from_ana(term.with_dates(), b"{", DAY_LATE)
    assert graded(term) == {ANA: "held"}
    term.hand_in(ANA, SIX)
    from_ana(term, b"{", DAY_LATE)
    assert graded(term) == {ANA: 5.4}


def test_an_unmatched_file_keeps_its_lateness_when_it_is_given_an_owner(term):
    name = f"itocy_LATE_3_100_{FILE}"
    term.with_dates().collect({name: SIX, f"bergbo_2_101_{FILE}": TWO}, CANVAS)
    shutil.move(term.root / "unmatched" / WEEK / name, term.hand_in("ana", {"notes.py": b""}))
    (term.root / f"submitted/ana/{WEEK}/notes.py").unlink()
    assert graded(term) == {"ana": "late_unknown", "bo": 2}


def test_a_format_is_never_guessed_from_names(term):
    lookalikes = {f"ana_2027_0904_{FILE}": SIX, f"bo_2027_0905_{FILE}": TWO}
    assert "2 files unmatched" in term.collect(lookalikes) and students(term) == []
    assert "--from moodle" in term.collect(moodle("Ana Ruiz", 7, SIX)) and students(term) == []
    term.collect(lookalikes, None, "--from", "folder")
    assert students(term) == ["ana_2027_0904", "bo_2027_0905"]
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
    assert students(term) == expected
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


UNTIL = "Wednesday, 30 September 2026, 11:59 PM"


@pytest.mark.parametrize(
    ("column", "cell"),
    [
        ("Due date", UNTIL),
        ("Status", f"Submitted for grading - Extension granted until: {UNTIL}"),
        ("Status", f"Submitted - 1 day 10 hours late - Extension granted until: {UNTIL} - Graded"),
    ],
)
def test_moodles_extension_counts(term, column, cell):
    rows = [(7, "Ana Ruiz", DAY_LATE, cell), (8, "Bo Berg", "2026-10-01 10:00", cell)]
    sheet = worksheet(*rows, (9, "Cy Ito", DAY_LATE, ""), columns=[column])
    everyone = moodle("Ana Ruiz", 7, SIX) | moodle("Bo Berg", 8, SIX) | moodle("Cy Ito", 9, SIX)
    term.with_dates().collect(everyone, sheet)
    assert graded(term) == {"ana-ruiz": 6, "bo-berg": 5.4, "cy-ito": 5.4}


def in_exchange(term, name, notebook, **more):
    folder = term.root / "exchange/losslab/inbound" / name
    folder.mkdir(parents=True)
    for file, data in {FILE: bytes(notebook), **more}.items():
        (folder / file).write_bytes(data)
    return folder


@pytest.mark.parametrize("more", [{}, {"timestamp.txt": b"2026-09-01 10:00:00 UTC"}])
def test_the_exchange_dates_work_by_its_folders_name(term, more):
    in_exchange(term, f"ana+{WEEK}+2026-09-28 10:00:00.000000 UTC+abc", SIX, **more)
    in_exchange(term, f"bo+{WEEK}+2026-09-28 01:00:00.000000 CEST", SIX)
    in_exchange(term, f"cy+{WEEK}+2026-09-27 10:00:00.000000 UTC+abc", SIX)
    in_exchange(term, f"cy+{WEEK}+2026-10-20 10:00:00.000000 UTC+abc", SIX)
    in_exchange(term, f"ed+{WEEK}+final", SIX)
    assert "3 new, 0 resubmitted, 0 unchanged, 2 files unmatched" in term.with_dates().run(
        "collect", WEEK
    )
    assert graded(term) == {"ana": 5.4, "bo": 6, "cy": 6}
    assert "3 unchanged" in term.run("collect", WEEK)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")
def test_a_folder_that_another_user_put_in_the_exchange_is_held(term):
    in_exchange(term, f"ana+{WEEK}+2026-09-27 10:00:00.000000 UTC+abc", SIX)
    os.chown(in_exchange(term, f"ana+{WEEK}+2026-09-27 11:00:00.000000 UTC+abc", TWO), 54321, -1)
    assert "an unknown user" in term.run("collect", WEEK)
    assert graded(term) == {"ana": "held"}
    shutil.rmtree(term.root / "unmatched")
    term.run("collect", WEEK)
    assert term.totals() == {"ana": 6}


def test_a_copied_folder_takes_the_time_and_not_the_address(term):
    term.with_dates().collect({f"ruizana_LATE_1_100_{FILE}": SIX}, CANVAS)
    shutil.copytree(term.root / f"submitted/ana/{WEEK}", term.root / f"submitted/bo/{WEEK}")
    assert graded(term) == {"ana": "late_unknown", "bo": "late_unknown"}
    assert "bo sent no file of their own" in term.run("feedback", WEEK)
    upload = zipfile.ZipFile(term.root / f"feedback/{WEEK}-canvas.zip")
    assert [b"Ana Ruiz" in upload.read(name) for name in upload.namelist()] == [True]


def test_a_copied_exchange_folder_does_not_take_the_others_feedback(term):
    secret = {"submission_secret.txt": b"secret"}
    in_exchange(term, f"ana+{WEEK}+2026-09-27 10:00:00.000000 UTC+abc", SIX, **secret)
    term.run("collect", WEEK)
    shutil.copytree(term.root / f"submitted/ana/{WEEK}", term.root / f"submitted/bo/{WEEK}")
    term.grade()
    assert "Released 1 " in term.run("feedback", WEEK)
    (page,) = term.root.glob("exchange/losslab/feedback/*")
    assert "Feedback for <bdi>ana" in page.read_text()


@pytest.mark.parametrize(
    ("stamp", "expected"),
    [
        ("03/11/2026", "late_unknown"),
        ("03.11.2026 10:00", "late_unknown"),
        ("March", "late_unknown"),
        ("28/09/2026 10:00", 5.4),
        ("9/28/2026 10:00 AM", 5.4),
        ("2026-09-28 01:30:00 +0200", 6),
        ("27 September 2026", 6),
    ],
)
def test_a_timestamp_is_read_or_its_doubt_is_named(term, stamp, expected):
    term.with_dates().hand_in("ana", SIX, time=stamp)
    assert graded(term) == {"ana": expected}
    assert (stamp in term.run("status")) == (expected == "late_unknown")
    term.hand_in("ana", SIX, time=TOO_LATE)
    assert term.totals() == {"ana": 0}


def test_a_mac_zip_has_the_names_that_were_meant(term):
    name = unicodedata.normalize("NFD", "Zoë Dvořák")
    stand_in = "#" * len(name.encode())  # zipfile would flag the name as UTF-8, and macOS does not
    data = zipped({f"{stand_in}/{FILE}": b"1"}).replace(stand_in.encode(), name.encode())
    term.collect(data)
    assert students(term) == ["Zoë Dvořák"]
    (term.root / "in.zip").write_bytes(zipped({f"Zo#/{FILE}": b"1"}).replace(b"Zo#", b"Zo\x89"))
    assert "not in UTF-8" in term.refuses("collect", WEEK, "in.zip")


def test_a_collection_that_is_killed_at_any_write_loses_nobodys_work(term, tmp_path):
    from_ana(term.with_dates(), TWO, ON_TIME)
    term.grade()
    (term.root / "in.zip").write_bytes(zipped(moodle("Ana Ruiz", 7, SIX)))
    (term.root / "sheet.csv").write_text(worksheet((7, "Ana Ruiz", DAY_LATE, ANA)))
    command, writes = ["collect", WEEK, "in.zip", "--roster", "sheet.csv"], 1
    while (copy := type(term)(shutil.copytree(term.root, tmp_path / str(writes)))).killed(
        writes, *command
    ):
        assert graded(copy)[ANA] in (2, 5.4)
        copy.run(*command)
        assert graded(copy) == {ANA: 5.4}
        assert (copy.root / f"submitted/{ANA}/.earlier/{WEEK}/1/{FILE}").read_bytes() == bytes(TWO)
        writes += 1
    assert writes > 5


@pytest.mark.parametrize("writes", [2, 3, 4])
def test_a_build_that_is_killed_is_mended_by_the_next(term, writes):
    term.edit(LESSON, "Write the range", "Now write the range")
    assert term.killed(2 * writes, "build")
    term.edit(LESSON, "Now write the range", "Please write the range")
    assert "built" in term.run("build") and "match" in term.run("build", "--check")


def with_deadline(term, time, until):
    sheet = worksheet((7, "Ana Ruiz", time, until), columns=["Due date"])
    term.collect(moodle("Ana Ruiz", 7, SIX), sheet)
    return graded(term)["ana-ruiz"]


def test_the_newest_worksheet_says_which_extension_holds(term):
    term.with_dates()
    late = "2026-10-01 10:00"
    totals = [with_deadline(term, late, until) for until in ("2026-10-27 10:00", DAY_LATE, "")]
    assert totals == [6, 4.2, 3.6]
    assert with_deadline(term, late, DAY_LATE) == 3.6  # a sheet that has been seen before


def test_another_assignments_worksheet_changes_nothing(term):
    from_ana(term.with_dates(), SIX, DAY_LATE)
    other = worksheet(
        (99, "Ana Ruiz", TOO_LATE, ANA, TOO_LATE), columns=["Email address", "Due date"]
    )
    (term.root / "other.csv").write_text(other)
    (term.root / "other.zip").write_bytes(zipped(moodle("Ana Ruiz", 99, TWO)))
    for command in (["collect", WEEK, "other.zip"], ["export", WEEK, "-o", "x.csv"]):
        assert "another assignment" in term.refuses(*command, "--roster", "other.csv")
    assert graded(term) == {ANA: 5.4}


def test_work_that_staff_restore_is_not_collected_over(term):
    from_ana(term.with_dates(), SIX, ON_TIME)
    from_ana(term, TWO, TOO_LATE)
    term.hand_in(ANA, SIX)
    from_ana(term, TWO, TOO_LATE)
    assert graded(term) == {ANA: 6}


def test_a_list_links_students_who_are_both_known_and_the_exchange_follows_it(term):
    from_ana(term.with_dates(), TWO, ON_TIME)
    for rows in ("id\naruiz\n", f"id,email\naruiz,{ANA}\n"):
        (term.root / "list.csv").write_text(rows)
        term.run("enrol", "list.csv")
    in_exchange(term, f"aruiz+{WEEK}+2026-09-27 12:00:00.000000 UTC+abc", SIX)
    term.run("collect", WEEK)
    assert graded(term) == {ANA: 6}
    term.hand_in("other", SIX)
    (term.root / "list.csv").write_text(f"id,email\nother,{ANA}\n")
    assert "both have work" in term.refuses("enrol", "list.csv")


def test_a_partners_copy_does_not_take_the_time_of_what_it_replaces(term):
    term.with_dates().collect(
        {f"ruizana_LATE_1_100_{FILE}": SIX, f"bergbo_2_101_{FILE}": TWO}, CANVAS
    )
    shutil.rmtree(term.root / f"submitted/bo/{WEEK}")
    shutil.copytree(term.root / f"submitted/ana/{WEEK}", term.root / f"submitted/bo/{WEEK}")
    assert graded(term)["bo"] == "late_unknown"


def test_a_student_who_changes_group_gets_the_new_groups_work(term):
    download = moodle("Team 1.1", 1, SIX) | moodle("Team 11", 2, TWO)
    for group, time in (("Team 1.1", "2026-09-27 12:00"), ("Team 11", ON_TIME)):
        rows = [(11, "Ana Ruiz", time, group), (12, "Bo Berg", "2026-09-27 12:00", "Team 1.1")]
        term.collect(
            download, worksheet(*rows, (13, "Cy Ito", ON_TIME, "Team 11"), columns=["Group"])
        )
    assert graded(term) == {"ana-ruiz": 2, "bo-berg": 6, "cy-ito": 2}


def test_swapping_weeks_that_were_used_moves_no_later_one(third_week):
    third_week.hand_in("ana", SIX, "week10")
    before = due_dates(third_week)
    third_week.edit(SYLLABUS, FIRST_WEEK, "")
    third_week.edit(SYLLABUS, "[weeks.week11]", f"{FIRST_WEEK}[weeks.week11]")
    assert due_dates(third_week) == before


def test_work_in_a_week_that_the_syllabus_has_lost_is_pointed_out(term):
    term.hand_in("ana", SIX)
    term.grade()
    term.edit(SYLLABUS, f"[weeks.{WEEK}]", "[weeks.spread]")
    assert f"{WEEK} has work, and does not count" in term.run("status")
