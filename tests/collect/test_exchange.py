"""Collecting from nbgrader's exchange."""

import os
import shutil

import pytest
from lms_files import ANA, FILE, SIX, TWO, from_ana, graded
from small_term import (
    ON_TIME,
    WEEK,
)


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


def test_a_copied_exchange_folder_does_not_take_the_others_feedback(term):
    secret = {"submission_secret.txt": b"secret"}
    in_exchange(term, f"ana+{WEEK}+2026-09-27 10:00:00.000000 UTC+abc", SIX, **secret)
    term.run("collect", WEEK)
    shutil.copytree(term.root / f"submitted/ana/{WEEK}", term.root / f"submitted/bo/{WEEK}")
    term.grade()
    assert "Released 1 " in term.run("feedback", WEEK)
    (page,) = term.root.glob("exchange/losslab/feedback/*")
    assert "Feedback for <bdi>ana" in page.read_text()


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
