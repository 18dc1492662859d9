"""A marker's page, opened as a file and worked by keyboard."""

import io

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from classroom import needs_isolation
from matplotlib.figure import Figure
from PIL import Image
from playwright.sync_api import expect
from small_term import ESSAY, QUESTIONS, WEEK, Term, work

pytestmark = needs_isolation
RUNS = "document.title='ran'"
HOSTILE = f'</script><script>{RUNS}</script><img src=x onerror="{RUNS}">'


def photo():
    noise = np.random.default_rng(0).integers(0, 255, (1500, 2400, 3), dtype=np.uint8)
    Image.fromarray(noise).save(file := io.BytesIO(), "JPEG")
    return file.getvalue()


def pdf():
    Figure().savefig(file := io.BytesIO(), format="pdf")
    return file.getvalue()


@pytest.fixture
def term(tmp_path):
    term = Term.start(tmp_path / "course")
    term.hand_in("ana", work(essay=r"Formula: $\frac{a}{b}$"))
    term.hand_in("bo", work(essay=f"Hostile: {HOSTILE}"))
    beside = {"cy.jpg": photo(), "notes.pdf": pdf(), "page.html": HOSTILE.encode()}
    term.hand_in("cy", {f"{WEEK}.ipynb": work(essay="Attached."), **beside})
    term.grade()
    term.run("mark", WEEK, "--markers", "kim")
    return term


@pytest.fixture
def marking(browser, term):
    with browser.new_context() as context:
        page, complaints = context.new_page(), []
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("console", lambda said: said.type == "error" and complaints.append(said.text))
        page.goto((term.root / f"marking/{WEEK}/kim.html").as_uri())
        yield page
        assert not complaints


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def go_to(page, words):
    press(page, *["ArrowLeft"] * 3)
    for _ in range(3):
        if words in page.inner_text("#answer"):
            return
        press(page, "Enter")
    raise AssertionError(f"No answer has {words}")


def hand_back(page, term):
    with page.expect_download() as download:
        press(page, "Control+s")
    download.value.save_as(path := term.root / download.value.suggested_filename)
    term.run("mark", WEEK, "--read", path)
    return {student: row[ESSAY] for student, row in term.export(WEEK).items()}


def test_answers_are_shown_whole_and_nothing_in_them_runs(marking):
    go_to(marking, "Formula")
    expect(marking.locator("#answer mfrac")).to_be_visible()
    go_to(marking, "Hostile")
    assert "<script>" in marking.inner_text("#answer") and marking.title() != "ran"
    go_to(marking, "Attached")
    expect(marking.locator("#answer img")).to_have_js_property("naturalWidth", 1800)
    expect(marking.locator("#answer img")).to_have_attribute("alt", "file.jpg")
    expect(marking.locator("#answer iframe")).to_have_attribute("title", "notes.pdf")
    assert "Two readings decide it" in marking.inner_text("#model") and marking.title() != "ran"
    go_to(marking, "Formula")
    press(marking, "1", "Shift+2")
    for theme in ("light", "dark"):
        marking.emulate_media(color_scheme=theme)
        assert Axe().run(marking).generate_snapshot() == ""


def test_keys_give_marks_which_outlast_a_reload_and_reach_the_feedback(marking, term):
    go_to(marking, "Formula")
    press(marking, "1", "Shift+2", "c")
    marking.keyboard.type("Say why, in 2 words.")
    press(marking, "Escape")
    go_to(marking, "Hostile")
    press(marking, "0", "q")
    marking.reload()
    assert "Hostile" in marking.inner_text("#answer")
    go_to(marking, "Attached")
    press(marking, "2", "2")
    assert hand_back(marking, term) == {"ana": "3.75", "bo": "0", "cy": ""}
    assert all("Say why, in 2 words." in term.feedback(student) for student in ("ana", "bo"))
    press(marking, "s", "9", "Enter")
    assert "Attached" in marking.inner_text("#answer") and "1 to mark" in marking.content()
    press(marking, "Backspace", "4", ",", "5", "Enter")
    assert hand_back(marking, term) == {"ana": "3.75", "bo": "0", "cy": "4.5"}


def test_marks_outlast_a_new_page_a_second_tab_and_a_move_to_another_browser(marking, term):
    go_to(marking, "Formula")
    press(marking, "a")
    term.hand_in("di", work(essay="Late."))
    term.grade()
    term.run("mark", WEEK, "--markers", "kim")
    second = marking.context.new_page()
    second.goto(marking.url)
    expect(second.locator("#progress")).to_have_text("3 to mark")
    go_to(marking, "Hostile")
    press(marking, "2")
    expect(second.locator("#progress")).to_have_text("2 to mark")
    assert hand_back(second, term) == {"ana": "5", "bo": "2.5", "cy": "", "di": ""}
    second.close()
    marking.evaluate("localStorage.clear()")
    marking.reload()
    marking.set_input_files("#chooser", term.root / "out.csv")
    expect(marking.locator("#notice")).to_contain_text("Nothing was changed")
    marking.set_input_files("#chooser", term.root / f"{WEEK}-kim.json")
    expect(marking.locator("#progress")).to_have_text("2 to mark")


def test_a_new_rubric_line_is_asked_about_and_a_comment_loses_no_tick(marking, term):
    go_to(marking, "Formula")
    press(marking, "a")
    hand_back(marking, term)
    term.edit(QUESTIONS, "rubric = [", 'rubric = [{ share = 2, text = "Is brief." },')
    term.run("mark", WEEK, "--markers", "kim")
    marking.reload()
    go_to(marking, "Formula")
    press(marking, "c", "x", "Escape")
    expect(marking.locator("#rubric")).to_contain_text("New: 2.5")
    assert hand_back(marking, term)["ana"] == ""
    press(marking, "Shift+1")
    assert hand_back(marking, term)["ana"] == "3.75"
