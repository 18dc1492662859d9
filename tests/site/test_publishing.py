"""What `losslab site` puts in its folder, takes out again, and says."""

from datetime import timedelta

import pytest
from site_walk import IN_THE_EXAM, IN_THE_FUTURE, TODAY, found_in, mid_term, secrets_of
from small_term import SYLLABUS, WEEK

from autograder import files
from autograder.course.syllabus import Syllabus
from autograder.problem import Problem
from autograder.site.folder import replace_site
from autograder.site.home import HOME_FILE, read_words


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    term = mid_term(tmp_path_factory.mktemp("publishing") / "course")
    files.fill(term.root / "site", {".git/HEAD": b"ref", "CNAME": b"example.org"})
    term.said = term.run("site", "site")
    return term


@pytest.fixture
def term(built, tmp_path):
    return built.copy_to(tmp_path / "course")


def text_of(term, name):
    return (term.root / name).read_text(encoding="utf-8")


def test_no_file_holds_an_answer_an_exam_or_a_week_to_come(built):
    site = built.root / "site"
    assert list(site.glob("figures/*.js")) and (site / f"{WEEK}-slides.html").exists()
    assert found_in(site, [*secrets_of(built.root), IN_THE_EXAM, IN_THE_FUTURE]) == set()


def test_that_search_finds_them_once_they_may_go_out_and_a_rebuild_takes_them_back(term):
    site, secrets = term.root / "site", [*secrets_of(term.root), IN_THE_FUTURE]
    before = files.contents(site)
    term.set("due", TODAY - timedelta(days=20))
    term.set("release", TODAY - timedelta(days=1), "future")
    term.run("site", "site")
    holders = {name for name, _ in found_in(site, secrets)}
    assert {"sequel.ipynb", "sequel.zip", "future.html", "passages.js"} <= holders

    term.set("extensions", "{ ana = 2999-01-01 }")
    term.set("release", TODAY + timedelta(days=30), "future")
    term.run("site", "site")
    assert found_in(site, secrets) == set() and files.contents(site).keys() == before.keys()
    assert text_of(term, "site/CNAME") == "example.org" and text_of(term, "site/.git/HEAD") == "ref"
    assert (site / ".nojekyll").exists()


def test_it_says_what_was_kept_back(built):
    assert built.said.splitlines() == [
        f"Wrote site/index.html, with {WEEK}, sequel.",
        f"  sequel asks students for their own value_range, since {WEEK} is open.",
        "  exam is kept back: it is an exam.",
        f"  future is kept back: it opens on {TODAY + timedelta(days=30)}.",
    ]


def test_a_course_with_no_words_has_a_home_page_with_a_figure_and_every_date(built):
    home, opens = text_of(built, "site/index.html"), TODAY + timedelta(days=30)
    assert "<h1>Small</h1>" in home and "data-frames" in home and f'href="{WEEK}.html"' in home
    assert f"Opens {opens:%a} {opens.day} {opens:%b %Y}" in home and home.count("Due ") == 3
    assert "future.html" not in home and "Not out yet" in home
    for page in (home, text_of(built, "site/sequel.html")):
        assert "Ranges &lt;b&gt; &amp; *more*" in page


def test_the_home_page_takes_no_figure_from_a_week_that_is_not_out(term):
    words = f"# Ranges\n\nThe lead.\n\n%figure {WEEK}.growth\n\nPress it.\n\n%week gone Old.\n"
    (term.root / HOME_FILE).write_text(words)
    assert "describes gone" in term.run("site", "site")
    assert 'alt="It grows."' in text_of(term, "site/index.html")
    term.set("public", "false")
    assert f"{WEEK}.growth, which is on no public page" in term.run("site", "site")
    home = text_of(term, "site/index.html")
    assert "The lead." in home and "Press it." not in home and "<figure" not in home
    assert not (term.root / "site/figures").exists()


def test_words_are_read_as_editors_save_them_and_a_slip_is_named(tmp_path):
    words = "# Café\n\nLead\n\n%figure a.b\n\nUnder\n\n## One\n\n### Card\n\nText\n\n%week a Of a\n"
    files.write(tmp_path / HOME_FILE, words)
    clean = read_words(tmp_path)
    assert (clean.headline, clean.lead, clean.caption) == ("Café", "Lead", "Under")
    assert clean.sections[0].cards[0].title == "Card" and clean.summaries == {"a": "Of a"}
    files.write(tmp_path / HOME_FILE, words.replace("\n", "\r\n").encode("utf-8-sig"))
    assert read_words(tmp_path) == clean
    for bad, said in ((words.encode("cp1252"), "UTF-8"), (b"%figur a.b", "`%figur a.b`")):
        files.write(tmp_path / HOME_FILE, bad)
        with pytest.raises(Problem, match=f"{HOME_FILE}.*{said}"):
            read_words(tmp_path)


def test_a_folder_of_other_things_and_a_week_with_a_pages_name_are_refused(term):
    assert "is not empty" in term.refuses("site", "source")
    assert "is not empty" in term.refuses("site", SYLLABUS)
    term.run("new", "data")
    assert "page of its own called data" in term.refuses("site", "site")


def test_what_an_interrupted_build_wrote_is_removed_by_the_next(tmp_path):
    files.fill(tmp_path / "first", {"a/exam.html": b"secret", "b": b""})
    files.fill(tmp_path / "second", {"index.html": b""})
    (tmp_path / "site/b").mkdir(parents=True)
    with pytest.raises(OSError, match="b"):
        replace_site(tmp_path / "site", tmp_path / "first")
    assert (tmp_path / "site/a/exam.html").exists()
    replace_site(tmp_path / "site", tmp_path / "second")
    assert list(files.listing(tmp_path / "site")) == ["index.html"]


def test_what_stands_above_the_first_points_is_open_before_term():
    weeks = {name: {"title": name} for name in ("start", "held", "one", "extra")}
    weeks["held"]["release"], weeks["one"]["points"] = TODAY, {"lab": 1}
    first_day = TODAY + timedelta(days=30)
    syllabus = Syllabus(title="T", start=first_day, time_zone="UTC", weeks=weeks)
    opening = [None, TODAY, first_day, first_day + timedelta(weeks=1)]
    assert [syllabus.release(name) for name in weeks] == opening


@pytest.mark.parametrize("command", [["status"], ["release", WEEK, "--zip", "out.zip"]])
def test_the_syllabus_page_follows_a_change_of_dates(term, command):
    term.set("due", "2999-01-02")
    term.run(*command)
    assert "2999-01-02 23:59" in text_of(term, "notebooks/syllabus.md")
