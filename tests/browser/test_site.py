"""The shipped course's site: what it holds, and how it reads. All these tests share one build."""

from datetime import date, timedelta
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from classroom import Classroom
from in_chromium import served
from lessons import TAUGHT, WEEKS, week
from playwright.sync_api import expect
from site_walk import found_in, secrets_of
from slide_sizes import is_readable, measured
from small_term import SYLLABUS

pytestmark = pytest.mark.slow  # the other tests of the site build a small course
PUBLIC = [name for name in WEEKS if name != "midterm"]
CUT_OFF = (Path(__file__).parent / "cut_off.js").read_text()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Every date has passed, and every week can still earn points. It is served under /site."""
    room = Classroom.new(tmp_path_factory.mktemp("course"))
    start = date.today() - timedelta(weeks=20)
    room.edit(SYLLABUS, "# start = 2027-09-06\n# time_zone", f"start = {start}\ntime_zone")
    room.edit(SYLLABUS, "share_per_day = 0.1", "share_per_day = 0")
    room.edit(SYLLABUS, "cutoff_days = 5", "cutoff_days = 500")
    room.said = room.run("site", "site", "--stills")
    with served(room.root) as address:
        room.address = f"{address}/site"
        yield room


@pytest.fixture
def phone(page):
    """Nothing may fail, be missing or come from elsewhere meanwhile."""
    tab, trouble = page.context.new_page(), []
    tab.set_viewport_size({"width": 390, "height": 800})
    tab.on("pageerror", lambda error: trouble.append(error))
    tab.on("console", lambda message: trouble.append(message.text))
    yield tab
    tab.close()
    assert trouble == [] and page.outside == []


def test_no_file_holds_an_answer_or_the_exam(site):
    graded = [name for name in WEEKS if week(name).syllabus.entry(name).total]
    exam = [question.prompt for question in week("midterm").questions.asked.values()]
    assert exam and not list(site.root.glob("site/**/*midterm*"))
    assert found_in(site.root / "site", secrets_of(site.root, graded) + exam) == set()


@pytest.mark.parametrize("name", ["index", "syllabus", "data", *PUBLIC])
def test_nothing_is_cut_off_on_a_phone(site, phone, name):
    phone.goto(f"{site.address}/{name}.html")
    assert phone.evaluate(CUT_OFF) == []


def test_a_formula_is_whole_again_when_the_phone_is_turned(site, phone):
    phone.goto(f"{site.address}/week03.html")
    expect(phone.locator(".tex-display.is-wrapped").first).to_be_visible()
    phone.set_viewport_size({"width": 1280, "height": 800})
    expect(phone.locator(".is-wrapped, .is-stacked")).to_have_count(0)


@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize(
    "address", ["index.html", "start.html", "week03.html", "search.html?q=bell"]
)
def test_each_kind_of_page_passes_axe(site, phone, address, theme):
    phone.emulate_media(color_scheme=theme)
    phone.goto(f"{site.address}/{address}")
    results = Axe().run(phone)
    assert results.violations_count == 0, results.generate_report()


def test_the_home_page_has_its_figure_and_begins_in_one_click(site, phone):
    assert "home.md" not in site.said
    phone.goto(f"{site.address}/")
    expect(phone.get_by_alt_text("A model of the noise")).to_be_visible()
    phone.get_by_role("link", name="Begin").click()
    for words in ("How a week works", "def to_fahrenheit", "Then open the primer"):
        expect(phone.locator("article")).to_contain_text(words)


@pytest.mark.parametrize(
    ("query", "place", "words"),
    [
        ("aleatoric", "Week 5", "aleatoric"),
        ("memorized noises", "Week 1", "memorised the noise"),
        ("correction from statistics", "Week 3", "such a correction"),  # in a fold
    ],
)
def test_search_lands_on_the_passage(site, phone, query, place, words):
    phone.goto(f"{site.address}/")
    phone.get_by_role("searchbox").fill(query)
    phone.keyboard.press("Enter")
    phone.locator("#search-hits a", has_text=f"{place}:").first.click()
    expect(phone.locator(":target")).to_contain_text(words, ignore_case=True)
    expect(phone.locator(":target")).to_be_in_viewport(ratio=0.9)


def test_a_query_stays_text(site, phone):
    phone.goto(f"{site.address}/search.html?q=<img src=zebra>(")
    expect(phone.get_by_role("status")).to_contain_text("Nothing was found")


@pytest.mark.parametrize("name", TAUGHT)
def test_no_slide_overflows_or_has_to_shrink_far(site, page, name):
    page.goto(f"{site.address}/{name}-slides.html")
    slides = measured(page)
    assert 15 <= len(slides) <= 25
    formulas = page.locator("math").all_text_contents()
    assert formulas and [text for text in formulas if "\\" in text or "&" in text] == []
    assert [slide for slide in slides if not is_readable(slide)] == []
