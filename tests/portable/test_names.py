"""What Windows and macOS would do to files, as far as Linux can show it."""

import errno
import multiprocessing
import os
import sys
import time
from pathlib import PureWindowsPath

import pytest
from classroom import needs_isolation
from hypothesis import given
from hypothesis import strategies as st
from small_term import WEEK, moodle, work

from autograder import files, portable
from autograder.grade.workers import worker_context
from autograder.ledger import folders
from autograder.problem import explain

STEPS = st.sampled_from(["a", "A", "a-2", "a_", "a.", "a ", "a?", "C:", "..", "Nul", "aux.tar.gz"])


@given(st.sets(st.lists(STEPS, min_size=1, max_size=3).map("/".join)))
def test_any_paths_can_lie_side_by_side_on_windows(originals):
    paths = [PureWindowsPath(path) for path in portable.paths(originals).values()]
    assert len(set(paths)) == len(originals)  # these compare without case
    for path in paths:
        assert not path.anchor and not set(path.parents) & set(paths)
        for part in path.parts:
            assert part == part.rstrip(". ") and not set(part) & set("?:")
            assert part.partition(".")[0].lower() not in ("nul", "aux")


@pytest.mark.parametrize("path", ["week03 (1).ipynb", "été/console.py", "data/con2.csv", "李.pdf"])
def test_an_ordinary_path_stays(path):
    assert portable.paths([path]) == {path: path}


def test_every_file_of_a_submission_is_kept_under_a_name_that_any_disk_takes(term):
    kept_as = {
        "plot.png": "plot.png",
        "Plot.png": "Plot-2.png",
        "why?.txt": "why_.txt",
        "aux.py": "aux_.py",
        "C:/Users/notes.txt": "C_/Users/notes.txt",
        "timestamp.txt.": "timestamp.txt_",
        "é" * 200 + "1-notes.txt": "é" * 50 + "-notes.txt",
    }
    members = {f"Ana_1_assignsubmission_file/{name}": name.encode() for name in kept_as}
    members |= moodle("Ana", 1, work()) | {"whose?.txt": b"nobody's"}
    assert "1 new" in term.collect(members, None, "--from", "moodle")
    kept = files.contents(term.root / "submitted/ana" / WEEK)
    del kept[f"{WEEK}.ipynb"]
    assert {data.decode(): name for name, data in kept.items()} == kept_as
    assert files.contents(term.root / "unmatched" / WEEK) == {"whose_.txt": b"nobody's"}
    assert "1 unchanged" in term.collect(members, None, "--from", "moodle")


def test_a_login_that_windows_takes_for_a_device_is_still_one_student(term):
    term.enrol("con,Con Daly,")
    term.collect({f"con/{WEEK}.ipynb": work()}, None, "--from", "folder")
    term.enrol("con,Con Daly,")
    assert list(term.totals()) == ["con_"]
    assert (term.root / "submitted/con_" / WEEK).is_dir()


@pytest.mark.parametrize(
    "command",
    [
        ("mark", WEEK, "--markers", "Kim", "kim"),
        ("mark", WEEK, "--markers", "Con"),
        ("new", "aux"),
    ],
)
def test_names_that_would_share_a_file_or_mean_a_device_are_refused(term, command):
    assert "cannot name" in term.refuses(*command)


@needs_isolation
def test_unread_marks_are_not_replaced_by_a_name_in_another_case(term):
    term.hand_in("ana", work())
    term.grade()
    term.run("mark", WEEK, "--markers", "kim")
    term.save_sheet([row | {"score": "5"} for row in term.sheet()])
    assert "holds marks" in term.refuses("mark", WEEK, "--markers", "Kim")


def test_a_zip_made_on_windows_has_the_same_bytes(monkeypatch):
    elsewhere = files.zipped([("a", b"b")])
    monkeypatch.setattr(sys, "platform", "win32")
    assert files.zipped([("a", b"b")]) == elsewhere


def test_a_file_just_written_is_read_again_even_if_it_was_made_long_ago(tmp_path, monkeypatch):
    in_an_hour = time.time_ns() + 3600 * 10**9
    monkeypatch.setattr(time, "time_ns", lambda: in_an_hour)
    (tmp_path / "work").touch()
    assert folders._signature(tmp_path)
    os.utime(tmp_path / "work", ns=(in_an_hour, in_an_hour))
    assert not folders._signature(tmp_path)


def test_workers_are_not_forked_on_a_mac(monkeypatch):
    on_a_mac = ["spawn", "fork", "forkserver"]
    monkeypatch.setattr(multiprocessing, "get_all_start_methods", lambda: on_a_mac)
    assert worker_context().get_start_method() == "spawn"


def test_a_refusal_names_the_file_that_a_person_knows_and_the_remedy():
    locked = OSError(errno.EACCES, "Access is denied", ".kim.csv.draft", None, "kim.csv")
    assert explain(locked).startswith("kim.csv: Access is denied. If it is open in another")
    assert "too long" in explain(OSError(errno.ENOENT, "No such file", "folder/" * 40))
    assert explain(OSError(errno.ENOENT, "No such file", "a.csv")) == "a.csv: No such file."
