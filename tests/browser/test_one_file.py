"""Week 3 as one file in a real browser: its quiz, and how it looks the next day. In order."""

import json
import uuid

import pytest
from jupyter_lab import cell, do, lab, run_all, wait_for_kernel
from lessons import week
from playwright.sync_api import expect
from quick_classroom import QuickClassroom

PRACTICE = week("week03").questions.practice
PATH = "alone/week03.ipynb"
ERROR = "Error displaying widget"


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    room = QuickClassroom.new(tmp_path_factory.mktemp("one_file") / "course")
    room.run("release", "week03", "--notebook", PATH)
    with lab(room, "start", tmp_path_factory.mktemp("home")) as room.address:
        yield room


def open_alone(page, room, path):
    """In a new workspace, which restores no other notebook."""
    page.goto(f"{room.address}/lab/workspaces/{uuid.uuid4().hex}/tree/{path}?token=test")
    wait_for_kernel(page)


def letters(number, right):
    options = zip("abcdefgh", PRACTICE[number].options, strict=False)
    return [letter for letter, option in options if option.correct == right]


def sources(page):
    return page.evaluate(
        "jupyterapp.shell.currentWidget.model.toJSON().cells.map(c => [c.cell_type, c.source])"
    )


def pictures(page):
    return page.locator(".jp-OutputArea img").filter(visible=True)


def test_it_runs_with_its_machinery_folded(room, page):
    open_alone(page, room, PATH)
    expect(page.locator(".jp-InputPlaceholder")).to_contain_text("Run this cell first")
    expect(page.get_by_text("_unpack_losslab").filter(visible=True)).to_have_count(0)
    run_all(page)
    expect(cell(page, "practice()")).to_contain_text("Question 1 of 12")
    expect(page.locator(".losslab-stand-in").filter(visible=True)).to_have_count(0)
    expect(cell(page, "figures.squares()").locator("img").filter(visible=True)).to_have_count(1)


def test_a_double_click_or_enter_spends_one_attempt(room, page):
    quiz = cell(page, "practice()")
    quiz.get_by_role("button", name=letters(0, False)[0], exact=True).dblclick()
    expect(quiz.get_by_label("Keys")).to_be_focused()
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    expect(quiz).to_contain_text("✗ Not right. Try once more.")
    expect(quiz).to_contain_text("your choice ✗")
    page.keyboard.press(letters(0, True)[0].upper())
    expect(quiz).to_contain_text("✓ Right.")
    expect(quiz).to_contain_text("your choice ✓")
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    expect(quiz).to_contain_text("Question 2 of 12 · Attempt 1 of 2 · Score 10 of 120")


def test_letter_keys_reach_a_summary_and_leave_the_notebook_alone(room, page):
    quiz, before = cell(page, "practice()"), sources(page)
    page.keyboard.press(letters(1, False)[0])
    expect(quiz).to_contain_text("Attempt 2 of 2")
    page.keyboard.press(letters(1, False)[1])
    expect(quiz).to_contain_text(f"✗ Not right. The answer is {letters(1, True)[0]}.")
    for number in range(2, len(PRACTICE)):
        page.keyboard.press("Enter")
        expect(quiz).to_contain_text(f"Question {number + 1} of 12")
        page.keyboard.press(letters(number, True)[0])
        expect(quiz).to_contain_text("✓ Right.")
    for key in ("Enter", "Enter", "a", "d", "d", "Enter"):
        page.keyboard.press(key)
    expect(quiz.get_by_label("Keys")).to_have_value("")
    expect(quiz).to_contain_text("Finished · Score 110 of 120")
    expect(quiz).to_contain_text("10 right at once, 1 at the second attempt, 1 missed.")
    assert sources(page) == before
    quiz.get_by_role("button", name="Start again").click()
    expect(quiz).to_contain_text("Question 1 of 12 · Attempt 1 of 2 · Score 0 of 120")


@pytest.fixture(scope="module")
def saved(room, page):
    """How many pictures the notebook showed before it was saved and shut down."""
    shown = pictures(page).count()
    do(page, "docmanager:save")
    page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
    expect(pictures(page)).to_have_count(shown)
    # Only the very text that was signed is trusted.
    copy = json.loads((room.root / PATH).read_bytes())
    copy["metadata"]["title"] = "From another machine"
    (room.root / "alone/untrusted.ipynb").write_text(json.dumps(copy))
    return shown


@pytest.mark.parametrize(("path", "trusted"), [(PATH, True), ("alone/untrusted.ipynb", False)])
def test_reopened_it_shows_every_picture_and_the_quiz(room, page, saved, path, trusted):
    open_alone(page, room, path)
    if trusted:  # JupyterLab looks for a widget for a while before it gives up
        expect(cell(page, "practice()")).to_contain_text(ERROR)
    expect(pictures(page)).to_have_count(saved)
    folds = cell(page, "practice()").get_by_text("Choose, then open").filter(visible=True)
    expect(folds).to_have_count(len(PRACTICE))
    shown = page.locator(".jp-Notebook").inner_text()
    assert saved >= 5 and ERROR not in shown and "losslab-stand-in" not in shown
    assert ("To use the controls" in shown) == trusted
