"""One student's week 3 in a real browser, from fetching it to its total. The tests run in order."""

import getpass
import re

import pytest
from classroom import Notebook, needs_isolation
from jupyter_lab import cell, do, lab, open_notebook, run_all, wait_for_kernel, write
from lessons import week
from playwright.sync_api import expect
from quick_classroom import QuickClassroom

pytestmark = needs_isolation
QUESTIONS = week("week03").questions


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    room = QuickClassroom.new(tmp_path_factory.mktemp("browser") / "été 2027")
    room.run("release", "week03")
    room.run("release", "week02")
    with lab(room, "week03", tmp_path_factory.mktemp("home")) as room.address:
        yield room


def test_an_untouched_notebook_runs_through(room, page):
    open_notebook(page, room.address)
    run_all(page)
    expect(cell(page, "check(mse)")).to_contain_text("not written yet")
    assert page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0


def test_a_slider_redraws_from_the_keyboard(room, page):
    box = page.locator(".jp-OutputArea-output", has=page.get_by_role("slider")).first
    before = box.locator("img").get_attribute("src")
    box.get_by_role("slider").first.press("ArrowRight")
    expect(box.locator("img")).not_to_have_attribute("src", before)


def test_the_quiz_counts_two_attempts_and_its_score(room, page):
    quiz = cell(page, "practice()")

    def choose(number, right, nth=0):
        options = [
            i
            for i, option in enumerate(QUESTIONS.practice[number].options)
            if option.correct == right
        ]
        quiz.get_by_role("button", name="abcde"[options[nth]], exact=True).click()

    choose(0, False)
    expect(quiz).to_contain_text("Attempt 2 of 2 · Score 0 of 120")
    choose(0, True)
    expect(quiz).to_contain_text("Done · Score 10 of 120")
    expect(quiz.get_by_label("Keys")).to_be_focused()
    page.keyboard.press("Enter")
    expect(quiz).to_contain_text("Question 2 of 12")
    choose(1, False)
    expect(quiz).to_contain_text("Attempt 2 of 2")
    choose(1, False, 1)
    expect(quiz).to_contain_text("Done · Score 10 of 120")


def test_a_mistake_is_named_and_validate_reports_it(room, page):
    write(page, cell(page, "def mse("), "def mse(y, y_hat): return np.sum((y - y_hat) ** 2)")
    cell(page, "check(mse)").locator(".jp-InputArea").click()
    page.keyboard.press("Shift+Enter")
    expect(cell(page, "check(mse)")).to_contain_text(re.compile("✗ mse:.*total"))
    page.get_by_role("button", name="Validate").click()
    expect(page.locator(".jp-Dialog")).to_contain_text(re.compile("mse: .*total"))
    page.locator(".jp-Dialog").get_by_role("button", name="Ok").click()


def test_solving_it_and_handing_it_in(room, page):
    for i, solved in enumerate(Notebook.solved().cells):
        if solved["metadata"].get("nbgrader", {}).get("solution"):
            written = "Squares like $r^2$ grow fast. <script>document.title = 'ran'</script>"
            write(
                page,
                page.locator(".jp-Cell").nth(i),
                solved["source"] if solved["cell_type"] == "code" else written,
            )
    run_all(page)
    expect(cell(page, "progress()")).to_contain_text("every function passes")
    do(page, "docmanager:save")
    do(page, "nbgrader:open-assignment-list")
    page.locator("#released_assignments_list").get_by_role("button", name="Fetch").click()
    fetched = page.locator("#fetched_assignments_list")
    expect(fetched).to_contain_text("week02")
    fetched.locator(".list_item", has_text="week03").get_by_role("button", name="Submit").click()
    expect(page.locator("#submitted_assignments_list")).to_contain_text("week03")


def test_marking_in_formgrader_gives_the_right_total(room, page):
    room.run("collect", "week03")
    tab = page.context.new_page()
    tab.goto(f"{room.address}/formgrader/manage_submissions/week03")
    tab.locator("td.autograde a").click()
    expect(tab.locator("#success-modal")).to_contain_text("graded 1")
    tab.goto(f"{room.address}/formgrader/gradebook/week03/week03")
    tab.goto(tab.get_by_role("link", name="Submission #1").evaluate("link => link.href"))
    panel = tab.locator(".nbgrader_cell", has=tab.locator(f"#{QUESTIONS.written[0].id}"))
    expect(panel).to_contain_text("<script>")
    expect(panel.locator("math")).to_be_visible()
    expect(tab.locator("blockquote", has_text="Rubric")).to_have_count(2)
    tab.wait_for_load_state("networkidle")
    with tab.expect_response(lambda response: response.request.method == "PUT"):
        panel.locator("input.score").fill("0.25")
        tab.keyboard.press("Tab")
    assert tab.title() != "ran" and page.outside == []
    student, (essay, plot) = getpass.getuser(), QUESTIONS.written
    expect(tab.locator("img[src^='data:image/png']")).to_have_count(1)  # the student's own plot
    room.run(
        "mark", "week03", "--student", student, "--item", plot.id, "--score", 0, "--reason", "x"
    )
    earned = 7 - essay.weight - plot.weight + 0.25
    assert float(room.export("week03")[student]["total"]) == pytest.approx(earned)
    assert "none -> 0.25  (Formgrader)" in room.run("log")


def test_the_free_throws_play(room, page):
    do(page, "application:close-all")
    do(page, "docmanager:open", path="week02/week02.ipynb")
    wait_for_kernel(page)
    run_all(page)
    box = page.locator(".jp-OutputArea-output", has=page.locator(".widget-play")).first
    box.locator(".widget-play button").first.click()
    for _ in range(3):
        expect(box.locator("img")).not_to_have_attribute(
            "src", box.locator("img").get_attribute("src")
        )
