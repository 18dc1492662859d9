"""Formgrader's marking page, while work and points change under it. The tests run in order."""

import io

import pytest
from classroom import Classroom, needs_isolation
from jupyter_lab import lab, open_notebook
from matplotlib.figure import Figure
from playwright.sync_api import expect
from small_term import ESSAY, WEEK, Term, work

pytestmark = needs_isolation


def photo():
    figure, file = Figure(figsize=(2, 1)), io.BytesIO()
    figure.text(0.2, 0.4, "By hand")
    figure.savefig(file, format="png")
    return file.getvalue()


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    term = Term.start(tmp_path_factory.mktemp("formgrader") / "course")
    term.hand_in("ana", {f"{WEEK}.ipynb": work(essay="First."), "my photo.png": photo()})
    term.grade()
    with lab(Classroom(term.root), WEEK, tmp_path_factory.mktemp("home")) as term.address:
        yield term


def open_marking_page(term, page):
    page.goto(f"{term.address}/formgrader/gradebook/{WEEK}/{WEEK}")
    page.goto(page.get_by_role("link", name="Submission #1").evaluate("link => link.href"))
    page.wait_for_load_state("networkidle")
    return page.locator(".nbgrader_cell", has=page.locator(f"#{ESSAY}"))


def score(page, points):
    with page.expect_response(lambda response: response.request.method == "PUT") as saved:
        page.locator(f"input.score#{ESSAY}").fill(str(points))
        page.keyboard.press("Tab")
    return saved.value.status


def test_it_shows_a_photo_and_todays_points_without_a_regrade(term, page):
    open_notebook(page, term.address)
    term.weigh(lab=10)
    panel = open_marking_page(term, page)
    expect(panel).to_contain_text("/ 10")
    expect(page.locator("blockquote")).to_contain_text("5: Says that only")
    assert page.locator("img[src^='attached/']").evaluate("image => image.naturalWidth") == 200
    assert score(page, 8) == 200 and term.totals() == {"ana": 14}


def test_a_score_for_an_answer_that_was_replaced_is_refused_aloud(term, page):
    term.hand_in("ana", work(essay="Second."))
    term.grade()
    with page.expect_event("dialog") as dialog:
        assert score(page, 9) == 404
    assert "Not saved" in dialog.value.message
    dialog.value.accept()
    assert term.totals() == {"ana": "to_mark"}
    expect(open_marking_page(term, page)).to_contain_text("Second.")
    assert score(page, 2) == 200 and term.totals() == {"ana": 8}
