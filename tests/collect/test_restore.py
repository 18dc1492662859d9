"""A student hands in again, too late for that work to earn anything."""

import shutil

import pytest
from classroom import needs_isolation
from small_term import DAY_LATE, ON_TIME, TOO_LATE, WEEK, WRONG, moodle, work, worksheet

pytestmark = needs_isolation
ANA = "ana@example.org"
RESTORE = ("restore", WEEK, "--student", ANA)


def upload(term, notebook, time):
    term.collect(moodle("Ana Ruiz", 7, notebook), worksheet((7, "Ana Ruiz", time, ANA)))
    term.grade()


@pytest.fixture
def held(term):
    """Ana's marked draft earned 7, and then her right answer came after the cut-off."""
    upload(term.with_dates(), work(WRONG), ON_TIME)
    term.mark(ANA, 5)
    upload(term, work(), TOO_LATE)
    return term


def test_she_gets_no_zero_and_the_export_says_what_to_do(held):
    assert held.totals() == {ANA: "held"}
    assert f"losslab {' '.join(RESTORE)}" in held.run("export", WEEK, "-o", "out.csv")


def test_her_earlier_work_counts_again_with_its_mark_and_stays_when_collected_again(held):
    held.run(*RESTORE)
    held.grade()
    assert held.totals() == {ANA: 7}
    upload(held, work(), TOO_LATE)
    assert held.totals() == {ANA: 7} and "No other" in held.refuses(*RESTORE)


def test_an_extension_makes_the_newer_work_count(held):
    held.set("extensions", f'{{ "{ANA}" = 2026-10-10 }}')
    assert held.totals() == {ANA: 11}


def test_the_newer_work_is_kept_and_can_be_restored_after_an_extension(held):
    held.run(*RESTORE)
    held.set("extensions", f'{{ "{ANA}" = 2026-10-10 }}')
    held.run(*RESTORE)
    held.grade()
    assert held.totals() == {ANA: 11}


def test_the_newest_in_time_is_taken_in_whatever_order_downloads_are_collected(term):
    upload(term.with_dates(), work(essay="Too late."), TOO_LATE)
    upload(term, work(essay=None), DAY_LATE)
    upload(term, work(WRONG, essay=None), ON_TIME)
    assert term.totals() == {ANA: "held"}
    term.run(*RESTORE)
    term.grade()
    assert term.totals() == {ANA: 5.4}


def test_times_that_the_syllabus_states_count_for_both_works(term):
    upload(term.with_dates(), work(WRONG, essay=None), "2026-10-05 10:00")
    term.set("handed_in", f'{{ "{ANA}" = 2026-09-27T10:00:00 }}')
    assert term.totals() == {ANA: 2}
    upload(term, work(essay=None), TOO_LATE)
    assert term.totals() == {ANA: "held"}
    term.set("handed_in", f'{{ "{ANA}" = 2026-10-09T10:00:00 }}')
    assert term.totals() == {ANA: "held"}
    term.run(*RESTORE)
    term.grade()
    assert term.totals() == {ANA: 2}


def test_canvas_zips_have_no_times_so_their_uploads_give_the_order(term):
    def collect(name, notebook):
        term.collect({f"ruizana_{name}_{WEEK}.ipynb": notebook}, None, "--from", "canvas")
        term.grade()

    term.with_dates()
    collect("1_200", work(WRONG, essay=None))
    collect("1_100", work(None, essay=None, post=None))
    collect("LATE_1_300", work(essay=None))
    (ana,) = term.with_work()
    term.set("handed_in", f'{{ "{ana}" = 2026-10-09T10:00:00 }}')
    assert term.totals() == {ana: "held"}
    term.run("restore", WEEK, "--student", ana)
    term.grade()
    assert term.totals() == {ana: 2}


def test_with_no_work_in_time_the_zero_stands(term):
    upload(term.with_dates(), work(WRONG, essay=None), "2026-10-09 10:00")
    upload(term, work(essay=None), TOO_LATE)
    assert term.totals() == {ANA: 0} and "No other" in term.refuses(*RESTORE)


def test_if_the_earlier_work_was_deleted_a_person_sets_the_total(held):
    shutil.rmtree(held.root / "submitted" / ANA / ".earlier")
    assert "losslab mark" in held.refuses(*RESTORE)
    held.mark(ANA, 7, None)
    assert held.totals() == {ANA: 7}


def test_a_kill_loses_neither_work(held):
    for killed in held.killed_at_each_write(*RESTORE):
        if killed.totals() == {ANA: "held"}:
            killed.run(*RESTORE)
        killed.grade()
        assert killed.totals() == {ANA: 7}
        killed.set("extensions", f'{{ "{ANA}" = 2026-10-10 }}')
        killed.run(*RESTORE)
