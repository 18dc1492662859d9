"""The public site: what it holds, and how it reads."""

import functools
import http.server
import threading
from datetime import date, timedelta

import pytest
from axe_playwright_python.sync_playwright import Axe
from classroom import Classroom
from lessons import WEEKS, week
from playwright.sync_api import expect
from slide_sizes import is_readable, measured

from autograder import files
from autograder.build.model_answers import function_text

TAUGHT = [name for name in WEEKS if name.startswith("week")]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    room = Classroom.new(tmp_path_factory.mktemp("site"))
    room.run("site", "site", "--stills")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=room.root / "site")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        room.address = f"http://127.0.0.1:{server.server_port}"
        yield room
        server.shutdown()


def test_its_pages_hold_no_answer_and_an_undated_exam_is_left_out(site):
    pages = files.contents(site.root / "site")
    assert {"week03.zip", "week03-slides.html", "syllabus.html", "data.html"} <= pages.keys()
    assert not any("midterm" in name for name in pages)
    text = "".join(data.decode() for name, data in pages.items() if name.endswith((".html", ".js")))
    secrets = [
        function_text(e.reference)[1].strip()
        for name in WEEKS
        for e in week(name).exercises.values()
    ]
    secrets += [task.model[:60] for name in WEEKS for task in week(name).questions.written]
    assert [secret for secret in [*secrets, "hidden_check"] if secret in text] == []


@pytest.mark.parametrize("name", ["index", "syllabus", "data", *TAUGHT, "week03-slides"])
def test_it_fits_a_phone_and_passes_axe(site, page, name):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{site.address}/{name}.html")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    results = Axe().run(page)
    assert results.violations_count == 0, results.generate_report()
    assert page.outside == []


def test_search_finds_a_lecture(site, page):
    page.goto(f"{site.address}/search.html?q=aleatoric")
    expect(page.locator("ul.search")).to_contain_text("Week 5")


@pytest.mark.parametrize("name", TAUGHT)
def test_no_slide_overflows_or_has_to_shrink_far(site, page, name):
    page.goto(f"{site.address}/{name}-slides.html")
    slides = measured(page)
    assert 15 <= len(slides) <= 25
    formulas = page.locator("math").all_text_contents()
    assert formulas and [text for text in formulas if "\\" in text or "&" in text] == []
    assert [slide for slide in slides if not is_readable(slide)] == []


def test_a_week_waits_for_its_date_and_an_old_site_is_replaced(tmp_path):
    room = Classroom.small(tmp_path)
    room.run("site", "site")
    (tmp_path / "site/CNAME").write_text("kept")
    room.edit(
        "source/course.toml", "points =", f"release = {date.today() + timedelta(days=2)}\npoints ="
    )
    assert (tmp_path / "site/week09.zip").exists()
    room.run("site", "site")
    assert not list((tmp_path / "site").glob("week09*")) and (tmp_path / "site/CNAME").exists()
