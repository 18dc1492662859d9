"""A lecture given from its slides, in Chromium, straight from the disk."""

import re

import pytest
from moving_week import moving_term
from playwright.sync_api import expect
from slide_sizes import measured
from small_term import LESSON, WEEK

DERIVATION = r"""<!-- slide: Derive it. -->

Say this aloud, with $x$.

$$\begin{aligned} a &= b \\ &= c \end{aligned}$$

$$\begin{pmatrix} 1 \\ 2 \end{pmatrix}$$

<!-- slide: A long formula. -->

$$LONG$$

<!-- slide: Move the bar. -->

""".replace("LONG", " + ".join(["x"] * 24))


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    term = moving_term(tmp_path_factory.mktemp("slides") / "course")
    term.edit(LESSON, "```python\nfigures.bar()", f"{DERIVATION}```python\nfigures.bar()")
    term.edit(LESSON, "Press play.", "<!-- slide: Play it. -->\n\nPress play.")
    term.run("site", "site")
    return (term.root / "site" / f"{WEEK}-slides.html").as_uri()


@pytest.fixture
def visit(browser, address):
    """No script may fail meanwhile, and nothing may come from elsewhere."""
    context, faults = browser.new_context(viewport={"width": 1280, "height": 720}), []
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("request", lambda sent: sent.url.startswith("http") and faults.append(sent.url))

    def open_at(ending):
        page = context.new_page()
        page.goto(address + ending)
        page.wait_for_selector(".reveal.ready")
        return page

    yield open_at
    context.close()
    assert faults == []


def current(page):
    return page.evaluate("Reveal.getCurrentSlide().id")


def test_a_derivation_comes_line_by_line_and_a_matrix_whole(visit):
    page = visit("#/derive-it")
    lines = page.locator("#derive-it .content mtr")
    for count in (1, 2, 4):
        expect(lines.filter(visible=True)).to_have_count(count)
        page.keyboard.press("ArrowRight")
    expect(page).to_have_url(re.compile("#/a-long-formula$"))
    page.reload()
    expect(page.get_by_role("heading", name="A long formula.")).to_be_visible()


def test_a_long_formula_shrinks_to_fit(visit):
    slides = {slide["address"]: slide for slide in measured(visit(""))}
    assert slides["a-long-formula"]["text"] < slides["derive-it"]["text"]
    assert all(slide["over"] <= 0 for slide in slides.values())


def test_a_slider_keeps_the_arrow_keys_and_a_clicker_still_turns_the_slide(visit):
    page = visit("#/move-the-bar")
    figure = page.locator("#move-the-bar .live-figure")
    expect(figure.locator("canvas")).to_be_visible()
    page.get_by_label("length").press("ArrowRight")
    expect(figure.locator(".live-value")).to_have_text("4")
    page.get_by_label("length").click(position={"x": 3, "y": 20})
    expect(figure.locator(".live-value")).to_have_text("1")
    assert current(page) == "move-the-bar"

    page.keyboard.press("PageDown")
    assert current(page) == "play-it"
    expect(page.get_by_label("length")).to_be_hidden()
    page.get_by_role("button", name="Play").click()
    expect(page.locator("#play-it .live-value")).to_have_text("1")


def test_the_speaker_sees_the_prose_and_the_class_does_not(visit):
    page = visit("#/derive-it")
    expect(page.get_by_text("Say this aloud")).to_be_hidden()
    with page.expect_popup() as opened:
        page.keyboard.press("s")
    notes = opened.value.locator(".speaker-controls-notes")
    expect(notes).to_contain_text("Say this aloud")
    expect(notes.locator("math").first).to_be_visible()


def test_it_prints_one_page_for_each_slide_with_all_its_steps(visit):
    page = visit("")
    page.add_init_script("window.print = () => { window.wasAskedToPrint = true; }")
    page.keyboard.press("Control+p")
    page.wait_for_function("window.wasAskedToPrint")
    expect(page.locator("#derive-it .content mtr").filter(visible=True)).to_have_count(4)
    assert len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True))) == 6
