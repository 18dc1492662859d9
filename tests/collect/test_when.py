"""Work keeps its own time, and older work never replaces newer."""

import io
import shutil
import zipfile

import pytest
from classroom import zipped
from lms_files import ANA, CANVAS, FILE, SIX, TWO, from_ana, graded
from small_term import (
    DAY_LATE,
    ON_TIME,
    TOO_LATE,
    WEEK,
    moodle,
    work,
    worksheet,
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
    assert graded(term) == {"ana-ruiz": "late_unknown"} and "other work" in term.run("status")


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


def test_a_copied_folder_takes_the_time_and_not_the_address(term):
    term.with_dates().collect({f"ruizana_LATE_1_100_{FILE}": SIX}, CANVAS)
    shutil.copytree(term.root / f"submitted/ana/{WEEK}", term.root / f"submitted/bo/{WEEK}")
    assert graded(term) == {"ana": "late_unknown", "bo": "late_unknown"}
    assert "bo sent no file of their own" in term.run("feedback", WEEK)
    upload = zipfile.ZipFile(term.root / f"feedback/{WEEK}-canvas.zip")
    assert [b"Ana Ruiz" in upload.read(name) for name in upload.namelist()] == [True]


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


def test_a_collection_that_is_killed_at_any_write_loses_nobodys_work(term):
    from_ana(term.with_dates(), TWO, ON_TIME)
    term.grade()
    (term.root / "in.zip").write_bytes(zipped(moodle("Ana Ruiz", 7, SIX)))
    (term.root / "sheet.csv").write_text(worksheet((7, "Ana Ruiz", DAY_LATE, ANA)))
    command = ["collect", WEEK, "in.zip", "--roster", "sheet.csv"]
    for copy in term.killed_at_each_write(*command):
        assert graded(copy)[ANA] in (2, 5.4)
        copy.run(*command)
        assert graded(copy) == {ANA: 5.4}
        assert (copy.root / f"submitted/{ANA}/.earlier/{WEEK}/1/{FILE}").read_bytes() == bytes(TWO)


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


def test_a_partners_copy_does_not_take_the_time_of_what_it_replaces(term):
    term.with_dates().collect(
        {f"ruizana_LATE_1_100_{FILE}": SIX, f"bergbo_2_101_{FILE}": TWO}, CANVAS
    )
    shutil.rmtree(term.root / f"submitted/bo/{WEEK}")
    shutil.copytree(term.root / f"submitted/ana/{WEEK}", term.root / f"submitted/bo/{WEEK}")
    assert graded(term)["bo"] == "late_unknown"
