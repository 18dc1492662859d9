"""Gradescope's export of an assignment's submissions."""

import pytest
from classroom import zipped
from lms_files import FILE, SIX, TWO, gradebook, graded
from small_term import WEEK

from autograder.course.folder import Course
from autograder.ledger.ledger import open_ledger

METADATA = """\
---
submission_555:
  :submitters:
  - :name: Ana Ruiz
    :sid: '001'
    :email: Ana@example.org
  - :name: Bo Berg
    :sid: 002
    :email: bo@example.org
  :created_at: &1 2026-09-27 17:30:00.123456000 -07:00
  :score: 0.0
  :results: !ruby/hash:ActiveSupport::HashWithIndifferentAccess
    output: |+
      Running
      ...

...
submission_556:
  :submitters:
  - :name: Cy Ito
    :sid:
    :email: cy@example.org
  :created_at: 2026-09-27 23:30:00.000000000 Z
  :history:
  - :created_at: *1
"""
TOTALS = {"ana@example.org": 5.4, "bo@example.org": 5.4, "cy@example.org": 2}


def export(metadata=METADATA, top="assignment_9_export/"):
    members = {f"submission_555/{FILE}": SIX, f"submission_556/{FILE}": TWO}
    members["submission_metadata.yml"] = metadata.encode()
    return {top + name: data for name, data in members.items()}


@pytest.mark.parametrize("options", [[], ["--from", "gradescope"]])
@pytest.mark.parametrize("top", ["", "assignment_9_export/"])
def test_each_submitter_gets_the_work_and_its_time(term, top, options):
    said = term.with_dates().collect(export(top=top), None, *options)
    assert "3 new, 0 resubmitted, 0 unchanged, 0 files unmatched" in said
    assert graded(term) == TOTALS
    assert "3 unchanged" in term.collect(export(top=top), None, *options)
    with open_ledger(Course(term.root)) as ledger:
        assert [s.arrival.group for s in ledger.read(WEEK).standings.values()] == ["555", "555", ""]


def test_a_student_number_finds_canvas_student_and_a_likeness_holds_the_work(term):
    said = term.collect(export(), gradebook())
    assert "Cy Ito (cy@example.org) may or may not be cy" in said
    assert graded(term) == {"ana": 6, "bo": 6, "cy": "held"}


def test_a_number_that_is_new_does_not_make_a_second_student(term):
    (term.root / "list.csv").write_text("id,name\naruiz,Ana Ruiz\n")
    term.run("enrol", "list.csv")
    assert "may or may not be aruiz" in term.collect(export())


def test_a_partner_who_is_not_on_the_list_is_named(term):
    said = term.collect(export(), "email\nana@example.org\ncy@example.org\n")
    assert "Bo Berg: nobody in sheet.csv fits" in said
    assert graded(term) == {"ana@example.org": 6, "cy@example.org": 2}


def test_a_students_own_metadata_says_nothing(term):
    forged = METADATA.replace("2026-09-27 17:30", "2026-09-01 17:30").encode()
    mine = {"submission_555/submission_metadata.yml": forged}
    term.with_dates().collect(
        export(top="") | mine | {"submission_555/timestamp.txt": b"2026-09-01"}
    )
    term.grade()
    term.mark("ana@example.org", 0)  # a marker is shown any file that comes with a notebook
    assert term.totals() == TOTALS


def test_a_time_that_cannot_be_read_is_not_taken_for_on_time(term):
    term.with_dates().collect(export(METADATA.replace("2026-09-27 23:30:00.000000000 Z", "")))
    assert graded(term)["cy@example.org"] == "late_unknown"


def test_no_student_is_called_after_a_folder(term):
    assert "1 file unmatched" in term.collect(export(METADATA.partition("\n...\n")[0]))
    bare = {f"submission_557/{FILE}": SIX, f"submission_558/{FILE}": TWO}
    assert "could be Gradescope's" in term.collect(bare)
    assert list(graded(term)) == ["ana@example.org", "bo@example.org"]
    for download, cause in ((bare, "has no submission_metadata"), (export("a: ["), "is damaged")):
        (term.root / "in.zip").write_bytes(zipped(download))
        assert cause in term.refuses("collect", WEEK, "in.zip", "--from", "gradescope")
