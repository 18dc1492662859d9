"""What the two pages say, and in which order."""

import dataclasses
import re

import pytest
from plain_course import FIRST, course_of
from small_term import CODE, ESSAY, ON_TIME, POST, WEEK, WRONG, Term, work

from autograder.bundling.make import make_bundle
from autograder.course.folder import Course
from autograder.course.outline import Item, Kind
from autograder.feedback.page import _pool_uneven_equals
from autograder.feedback.section import section_of
from autograder.grade.result import ItemResult, Status
from autograder.records.facts import Mark
from autograder.records.standing import Score

OWN_WORDS = (
    "The range depends on just the largest and the smallest reading, so one slip of the pen in "
    "a thousand good rows can double it, while the standard deviation would hardly notice that"
)


@pytest.fixture
def term(tmp_path):
    return Term.start(tmp_path / "course").with_dates()


def words(html):
    return " ".join(re.sub(r"<[^>]*>", " ", html[html.index("<main>") :]).split())


def report(term):
    term.run("report", WEEK)
    return (term.root / f"reports/{WEEK}.html").read_text()


def headings(html):
    return [words(f"<main>{found}") for found in re.findall(r"(?s)<h[23].*?</h[23]>", html)]


def test_both_pages_lead_with_what_to_do_and_name_no_id(term):
    for student in ("ana", "bo"):
        term.hand_in(student, work(WRONG, post="20", pre='"a"'), time=ON_TIME)
    term.grade()
    term.mark("ana", 2)
    page, overview = term.feedback("ana"), report(term)
    for titles in headings(page), headings(overview):
        assert titles[0] == "What to do next"
        assert not any("_" in title for title in titles)
        first = {kind: [t.startswith(kind) for t in titles].index(True) for kind in ("Pre", "Post")}
        assert first["Post"] < first["Pre"]
    assert re.findall(r'<li><a href="#(item-\d)"', page) == ["item-2", "item-3", "item-4"]
    assert "Mark 1 submission," in words(overview)
    assert "1 marked, with a mean of 2 of 5 points · 1 to mark · 0 blank" in words(overview)
    assert "Half or more 0 of 1 Under half 1 of 1" in words(overview)


def test_a_plain_courses_items_have_titles(tmp_path):
    course_of(tmp_path, FIRST)
    titles = [item.title for item in make_bundle(Course(tmp_path), "ps1").items]
    assert [title.removeprefix("Squares and tails: ") for title in titles] == [
        *("squares, test 1", "squares, test 2", "tail, test 1", "tail, test 2"),
        *("written answer", "code", "task"),
    ]


def test_an_item_stored_without_a_title_has_one():
    stored = Item("w", "c", "pre_big_miss", Kind.OPINION, 1, concept="big misses")
    assert stored.full_title == "Pre-question: big misses"
    assert Item("w", "c", "cell-0a1b2c3d4e5f6a7b", Kind.WRITTEN, 1).title == "Written answer"
    assert Item("w", "c", "explain_range", Kind.WRITTEN, 1).title == "Explain range"


def test_policies_are_explained(term):
    term.hand_in("ana", work(post="20"), time=ON_TIME)
    term.hand_in("gone", work(WRONG), time=ON_TIME)
    term.set("void", f'{{ {POST} = "full credit" }}')
    term.set("bonus", "{ ana = 0.5 }")
    term.edit("source/course.toml", 'time_zone = "UTC"', 'time_zone = "UTC"\nwithdrawn = ["gone"]')
    term.grade()
    term.mark("ana", 5)
    page = words(term.feedback("ana"))
    assert "11.5 of 11 points Your total includes a bonus of 0.5." in page
    assert "everyone has its points" in page and "Not right" not in page.split("Before and")[0]
    assert "nothing to mend" in page
    assert "1 of 1 handed in" in report(term) and "gone" not in report(term)


def test_a_score_with_no_file_gets_a_page(term):
    term.hand_in("ana", work(), time=ON_TIME)
    term.grade()
    with term.gradebook() as book:
        book.add_student("bo")
    term.mark("bo", 7, None)
    assert "7 of 11 points The staff gave you this score by hand" in words(term.feedback("bo"))


def test_the_report_pairs_a_copy_and_not_a_group(term):
    copy = OWN_WORDS.replace("slip", "mistake")
    for student, essay in (("ana", OWN_WORDS), ("bo", copy), ("cy", "Two readings decide it.")):
        term.hand_in(student, work(essay=essay), time=ON_TIME)
    term.grade()
    before, overview = term.totals(), report(term)
    assert headings(overview)[-1] == "ana and bo"
    assert OWN_WORDS in overview and copy in overview and term.totals() == before
    assert "ana" not in words(term.feedback("bo")).split()
    term.set("groups", '[["ana", "bo"]]')
    assert headings(report(term))[-1] == "Near-identical work"


def marked_by_rubric():
    item = Item(WEEK, ESSAY, ESSAY, Kind.WRITTEN, 1, rubric=[(1, "had"), (1, "lacked"), (1, "too")])
    about = dict.fromkeys(("student", "item", "submission", "answer"), "")
    mark = Mark(**about, lines=[("had", 1), ("lacked", 0.5), ("too", 1)])
    return Score(item, 1, ItemResult(Status.TO_MARK, 0, ""), mark, 5 / 6, 5 / 6)


@pytest.mark.parametrize(
    ("is_open", "is_exam", "shown"),
    [(False, True, ["had", "lacked", "too"]), (True, False, ["had", "too"]), (True, True, [])],
)
def test_an_open_week_keeps_back_the_rubric(is_open, is_exam, shown):
    section = section_of(marked_by_rubric(), 0.83, 1, is_open, is_exam)
    assert [(line.text, worth) for line, worth in section.rubric] == [
        (text, "1/3 × 1") for text in shown
    ]


def test_equal_questions_show_their_points_together():
    item, sections = Item(WEEK, CODE, CODE, Kind.FUNCTION, 0, part="lab"), []
    for points, share in ((0.33, 1), (0.34, 1), (0.33, 0)):
        result = ItemResult(Status.CORRECT, share, "")
        score = Score(dataclasses.replace(item), points, result, None, None, points * share)
        sections.append(section_of(score, score.exact, 1, False, False))
    _pool_uneven_equals(sections)
    assert [(s.is_pooled, s.share) for s in sections] == [(True, 1), (True, 1), (True, 0)]
    pool = sections[-1].ends_pool
    assert (pool.score, pool.points) == pytest.approx((0.67, 1))
