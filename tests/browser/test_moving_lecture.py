"""Figures, the practice quiz and the recall cards on the site, in Chromium, with no Python."""

import io

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from in_chromium import PHONE
from moving_week import moving_term
from PIL import Image
from playwright.sync_api import expect
from small_term import WEEK

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    term = moving_term(tmp_path_factory.mktemp("moving") / "course")
    term.run("site", "site")
    return (term.root / "site" / f"{WEEK}.html").as_uri()


@pytest.fixture
def visit(browser, address):
    """Opens the page from the disk. No script may fail meanwhile."""
    contexts, errors = [], []

    def open_page(prepare=lambda page: None, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        prepare(page)
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


def ready(page, label):
    figure = page.locator(".live-figure", has=page.get_by_label(label))
    figure.scroll_into_view_if_needed()
    expect(figure.locator("canvas")).to_be_visible()
    return figure


def bar_in(figure):
    """The colour of the bar on the screen, and its length in tenths of the picture's width."""
    picture = Image.open(io.BytesIO(figure.locator(".live-picture").screenshot())).convert("RGB")
    row = np.asarray(picture)[picture.height // 2]
    for colour in (RED, GREEN, BLUE):
        if length := (row == colour).all(axis=1).sum():
            return colour, round(10 * length / picture.width)
    return None


def test_the_picture_follows_the_keyboard_and_the_mouse(visit):
    page = visit()
    figure, slider = ready(page, "length"), page.get_by_label("length")
    assert bar_in(figure) == (RED, 3)
    slider.press("ArrowLeft")
    expect(figure.locator(".live-value")).to_have_text("2")
    assert bar_in(figure) == (RED, 2)
    page.get_by_label("colour").select_option("blue")
    box = slider.bounding_box()
    page.mouse.move(box["x"] + 5, box["y"] + 20)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"], box["y"] + 20, steps=12)
    page.mouse.up()
    expect(figure.locator(".live-value")).to_have_text("4")
    expect(slider).to_have_attribute("aria-valuetext", "4")
    assert bar_in(figure) == (BLUE, 4)


def test_play_starts_from_the_beginning_and_stops_at_the_end(visit):
    page = visit()
    figure = ready(page, "steps")
    figure.evaluate(
        """figure => {
            window.seen = [];
            const note = () => seen.push(figure.dataset.frame);
            new MutationObserver(note).observe(figure, { attributeFilter: ["data-frame"] });
        }"""
    )
    figure.get_by_role("button", name="Play").press("Enter")
    page.wait_for_function("seen.at(-1) === '2'")
    expect(figure.get_by_role("button", name="Play")).to_be_visible()
    assert page.evaluate("seen[0]") == "0" and bar_in(figure) == (GREEN, 6)


def test_a_slider_waits_for_frames_that_fail_to_load_and_then_tries_again(visit):
    page = visit(lambda page: page.route("**/figures/*.js", lambda route: route.abort()))
    figure, slider = page.locator(".live-figure").first, page.get_by_label("length")
    slider.press("End")
    expect(figure.get_by_role("status")).to_contain_text("did not load")
    expect(slider).to_have_value("2")
    assert bar_in(figure) == (RED, 3)
    page.unroute("**/figures/*.js")
    slider.press("End")
    ready(page, "length")
    slider.press("End")
    expect(figure.locator(".live-value")).to_have_text("4")


def test_on_a_phone_a_figure_is_enlarged_and_still_moves_by_touch(visit):
    page = visit(**PHONE)
    figure, slider = ready(page, "length"), page.get_by_label("length")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    figure.get_by_role("button", name="Enlarge").tap()
    assert figure.locator("canvas").bounding_box()["width"] > 700
    slider.tap(position={"x": 3, "y": 20})
    expect(figure.locator(".live-value")).to_have_text("1")
    figure.get_by_role("button", name="Close").tap()
    expect(figure.get_by_role("button", name="Enlarge")).to_be_focused()
    assert bar_in(figure) == (RED, 1)


def test_without_script_there_are_stills_and_fold_outs(visit):
    page = visit(java_script_enabled=False)
    expect(page.get_by_role("img", name="A bar")).to_be_visible()
    expect(page.get_by_label("length")).to_be_hidden()
    assert bar_in(page.locator(".live-figure").first) == (RED, 3)
    page.get_by_text("Choose, then open").last.click()
    expect(page.get_by_text("Two and two")).to_be_visible()


def test_the_quiz_gives_two_attempts_and_says_why(visit):
    page = visit()
    question, score = page.locator(".quiz-question").last, page.locator(".quiz .practice-foot")
    response = question.get_by_role("status")
    expect(question).to_contain_text("Is <b> a tag")
    assert question.locator("math").count() == 1
    question.get_by_role("button", name="three").press("Enter")
    expect(response).to_have_text("✗ Not right. Try once more.✗ a) One short.")
    page.keyboard.press("a")  # the same again costs nothing
    page.keyboard.press("b")
    expect(response).to_contain_text("✓ Right.✓ b) Two and two.")
    expect(score).to_contain_text("Score 10 of")
    score.get_by_role("button").click()
    for option in ("three", "five", "four"):
        question.get_by_role("button", name=option).click(force=True)
    expect(response).to_contain_text("The answer is b.")
    expect(score).to_contain_text("Score 0 of")


def test_a_card_that_was_wrong_comes_round_again(visit):
    page = visit()
    cards = page.locator(".recall-card")
    cards.first.locator("summary").focus()
    for key in ["Enter", "Tab", "Tab", "Enter"] + ["Enter", "Tab", "Enter"] * (cards.count() - 1):
        page.keyboard.press(key)
    expect(cards.first.locator("summary")).to_be_focused()
    expect(cards.first).to_contain_text("Try it again")
    expect(page.locator(".recall")).to_contain_text(f"{cards.count() - 1} of {cards.count()} rec")


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_it_passes_axe(visit, theme):
    page = visit(color_scheme=theme)
    ready(page, "length")
    page.get_by_role("button", name="three").click()
    results = Axe().run(page, context=".live-figure, .quiz, .recall")
    assert results.violations_count == 0, results.generate_report()
