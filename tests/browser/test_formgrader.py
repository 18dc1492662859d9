"""Formgrader, while work and the syllabus change under it. The tests run in order."""

import io

import pytest
from classroom import command, needs_isolation
from jupyter_lab import lab
from matplotlib.figure import Figure
from playwright.sync_api import expect
from small_term import CODE, ESSAY, SYLLABUS, WEEK, WRONG, Term, work

pytestmark = needs_isolation
LONG = "First.\n\n" + "And so on.\n\n" * 60
PICTURES = "![a](https://example.org/a.png) ![b](lost.png)"
ALIGNED = r"\begin{align} a &= \cancel{b} \\ c &= \boxed{d} \end{align}"


def photo():
    figure, file = Figure(figsize=(2, 1)), io.BytesIO()
    figure.text(0.2, 0.4, "By hand")
    figure.savefig(file, format="png")
    return file.getvalue()


@pytest.fixture(scope="module")
def term(tmp_path_factory, page):
    term = Term.start(tmp_path_factory.mktemp("formgrader") / "course")
    essay = f"{LONG}{ALIGNED}\n\n{PICTURES}"
    term.hand_in("ana", {f"{WEEK}.ipynb": work(essay=essay), "my photo.png": photo()})
    term.hand_in("bo", work(code=WRONG + "\n# more" * 30))
    term.grade()
    page.errors = []
    page.on("pageerror", lambda error: page.errors.append(str(error)))
    page.on("console", lambda said: said.type == "error" and page.errors.append(said.text))
    with lab(term, WEEK, tmp_path_factory.mktemp("home")) as term.address:
        page.goto(f"{term.address}/formgrader/gradebook?token=test")
        yield term


@pytest.fixture(autouse=True)
def quiet_console(term, page):
    """Chromium notes each refusal there. A test that meets one clears it, with `refusal`."""
    yield
    errors, page.errors = page.errors, []
    assert errors == [] and page.outside == []


def refusal(page):
    said = page.get_by_role("alert").inner_text()
    page.errors = [error for error in page.errors if not error.endswith(("(Conflict)", "Found)"))]
    return said


def open_list(term, page, address):
    page.goto(f"{term.address}/formgrader/{address}")
    page.wait_for_function("models?.loaded")


def row(page, text):
    return page.locator("#main-table tr", has=page.get_by_text(text, exact=True))


def press(page, text, button):
    """Returns the title and the text of the reply."""
    row(page, text).locator(f"td.{button} a").click()
    reply = page.locator(".modal.in")
    said = reply.locator(".modal-title").inner_text(), reply.locator(".modal-body").inner_text()
    assert "Traceback" not in said[1] and "DEBUG" not in said[1]
    reply.get_by_text("OK", exact=True).click()
    expect(page.locator(".modal-backdrop")).to_have_count(0)
    return said


def save_form(page, fields):
    for name, value in fields.items():
        page.locator(f".modal.in input.{name}").fill(value)
    with page.expect_response(lambda response: response.request.method == "PUT") as saved:
        page.locator(".modal.in button.save").click()
    return saved.value.ok


def wait_for_marks(page):
    page.wait_for_function("window.formgrader?.loaded && $.active == 0")


def open_marking_page(term, page, student="ana"):
    open_list(term, page, f"manage_students/{student}/{WEEK}")
    page.goto(page.locator("td.name a").evaluate("link => link.href"))
    wait_for_marks(page)
    return page.locator(".nbgrader_cell", has=page.locator(f"#{ESSAY}"))


def score(page, points):
    with page.expect_response(lambda response: response.request.method == "PUT") as saved:
        page.locator(f"input.score#{ESSAY}").fill(str(points))
        page.keyboard.press("Tab")
    return saved.value.status


def mark(term, student):
    with term.gradebook() as book:
        return book.find_grade(ESSAY, WEEK, WEEK, student).manual_score


def test_every_list_loads(term, page):
    lists = [f"manage_submissions/{WEEK}", "manage_students", "manage_students/ana", "gradebook"]
    for address in ["manage_assignments", f"gradebook/{WEEK}", f"gradebook/{WEEK}/{WEEK}", *lists]:
        open_list(term, page, address)
        expect(page.locator("#main-table")).not_to_contain_text("None")
        expect(page.locator("#main-table td").first).to_have_css("padding-left", "6px")


def test_it_shows_a_photo_and_todays_points_without_a_regrade(term, page):
    term.weigh(lab=10)
    panel = open_marking_page(term, page)
    expect(panel).to_contain_text("/ 10")
    expect(page.locator(f"#{ESSAY}")).to_be_focused()  # the first that awaits a mark
    expect(page.locator("blockquote")).to_contain_text("5: Says that only")
    expect(panel.locator("math mtr")).to_have_count(2)
    expect(panel.locator("math .tex-updiagonalstrike, math .tex-box")).to_have_count(2)
    expect(panel).to_contain_text("[a picture on the web] [the picture lost.png is not in")
    assert page.locator("img[src^='attached/']").evaluate("image => image.naturalWidth") == 200
    assert score(page, 8) == 200 and term.totals()["ana"] == 14


def test_a_score_out_of_range_is_refused_and_not_cut_down(term, page):
    page.locator(f"#{ESSAY}").fill("80")
    page.keyboard.press("Control+.")
    assert "from 0 to 10" in refusal(page) and term.totals()["ana"] == 14
    assert score(page, 7) == 200 and term.totals()["ana"] == 13
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_late_reply_leaves_what_is_being_typed_alone(term, page):
    held = []
    page.route("**/api/grade/*", lambda route: held.append(route), times=1)
    page.locator(f"#{ESSAY}").fill("6")
    with page.expect_request("**/api/grade/*"):
        page.keyboard.press("Tab")
    page.keyboard.type("0.")
    held[0].continue_()
    wait_for_marks(page)
    page.keyboard.type("25")
    page.keyboard.press("Tab")
    wait_for_marks(page)
    assert term.totals()["ana"] == 12.25
    page.locator(".nbgrader_cell", has=page.locator(f"#{ESSAY}")).get_by_text("No credit").click()
    wait_for_marks(page)
    assert term.totals()["ana"] == 6


def test_next_and_prev_save_what_was_typed_and_keep_the_place(term, page):
    open_list(term, page, f"gradebook/{WEEK}/{WEEK}")
    page.get_by_role("link", name="Submission #1").click()
    wait_for_marks(page)
    box = page.locator(f"#{ESSAY}")
    box.click()
    height = box.bounding_box()["y"]
    for points, leave in [
        ("3", page.locator("li.next a").click),
        ("4", lambda: page.keyboard.press("Control+,")),
    ]:
        box.fill(points)
        with page.expect_navigation():
            leave()
        wait_for_marks(page)
        expect(box).to_be_focused()
        assert box.bounding_box()["y"] == pytest.approx(height, abs=2)
    assert sorted(mark(term, name) for name in ("ana", "bo")) == [3, 4]


def test_flags_help_and_failed_tests(term, page):
    term.weigh(tutorial=1 / 3, lab=10)  # its stored score is a little under its points
    open_marking_page(term, page, "bo")
    page.keyboard.press("Control+Shift+f")
    expect(page.locator("#statusmessage")).to_have_text("Submission flagged")
    page.locator(".help").click()
    expect(page.locator("#help-dialog")).to_contain_text("Flag the submission")
    for keys in ("Control+Shift+.", "Control+Shift+,"):
        open_marking_page(term, page, "bo")
        page.keyboard.press(keys)
        page.wait_for_url(f"**/gradebook/{WEEK}/{WEEK}")  # nobody else failed a test
    expect(page.locator("td.tests-failed span, td.flagged span")).to_have_count(2)
    expect(row(page, "bo").locator("td.tests-failed span, td.flagged span")).to_have_count(2)
    term.weigh(lab=10)


def test_newer_work_needs_grading_and_a_score_for_the_old_is_refused_aloud(term, page):
    open_marking_page(term, page)
    term.hand_in("ana", work(essay="Second."))
    tab = page.context.new_page()
    open_list(term, tab, f"gradebook/{WEEK}/{WEEK}")
    expect(row(tab, "needs autograding")).to_have_count(1)
    open_list(term, tab, f"manage_submissions/{WEEK}")
    expect(row(tab, "ana")).to_contain_text("needs autograding")
    title, said = press(tab, "ana", "generate-feedback")
    assert title == "Error" and f"Run `losslab grade {WEEK}`" in said
    assert press(tab, "ana", "autograde")[0] == "Success"
    expect(row(tab, "ana")).to_contain_text("needs manual grading")
    tab.get_by_role("searchbox").fill("autograding")
    expect(row(tab, "ana")).to_have_count(0)
    tab.close()
    assert score(page, 9) == 404 and "Not saved. This answer" in refusal(page)
    assert term.totals()["ana"] == "to_mark"
    expect(open_marking_page(term, page)).to_contain_text("Second.")
    assert score(page, 2) == 200 and term.totals()["ana"] == 8


def test_a_due_date_goes_into_the_syllabus(term, page):
    open_list(term, page, "manage_assignments")
    row(page, WEEK).locator("td.edit a").click()
    assert not save_form(page, {"modal-duedate": "2099-07-01T12:00"})
    assert 'time_zone = "Europe/Paris"' in refusal(page)
    expect(row(page, WEEK)).not_to_contain_text("2099")
    term.edit(SYLLABUS, "[weeks]", 'time_zone = "Europe/Paris"\n[weeks]')
    assert save_form(page, {"modal-timezone": "+0000"})
    assert "2099-07-01 14:00" in term.run("status")
    open_list(term, page, "manage_assignments")
    expect(row(page, WEEK)).to_contain_text("2099-07-01 14:00 CEST")


def test_a_new_assignment_is_a_week_of_the_course(term, page):
    page.get_by_role("link", name="Add new assignment").click()
    assert not save_form(page, {"name": WEEK}) and "exists already" in refusal(page)
    assert save_form(page, {"name": "extra", "duedate": "2099-12-01T09:00"})
    open_list(term, page, "manage_assignments")
    expect(row(page, "extra")).to_contain_text("2099-12-01 09:00 CET")
    expect(row(page, WEEK)).to_contain_text("2099-07-01")
    assert (term.root / "source/extra/lesson.md").exists()


def test_typed_details_outlast_a_class_list(term, page):
    open_list(term, page, "manage_students")
    row(page, "ana").locator("td.edit a").click()
    assert save_form(page, {"modal-first-name": "Anita", "modal-email": "ana@example.org"})
    (term.root / "list.csv").write_text("id,first_name,last_name\nana,Ana,Abara\n")
    term.run("enrol", "list.csv")
    open_list(term, page, "manage_students")
    expect(row(page, "ana@example.org")).to_contain_text("Abara, Anita")
    page.get_by_text("Add new student").click()
    for fields, cause in [
        ({"id": "ANA"}, "enrolled already"),
        ({"id": "c+y"}, "cannot be an id"),
        ({"id": "cy", "email": "ana@example.org"}, "belongs to ana"),
    ]:
        assert not save_form(page, fields)
        expect(page.get_by_role("alert")).to_contain_text(cause)
    refusal(page)
    with page.expect_navigation():
        assert save_form(page, {"email": "cy@example.org"})
    assert list(term.totals()) == ["ana", "bo", "cy"]


def test_feedback_is_called_released_only_when_todays_page_was_sent(term, page):
    open_list(term, page, "manage_assignments")
    assert press(page, WEEK, "release")[0] == "Success"
    title, said = press(page, WEEK, "release-feedback")
    assert title == "Error" and "Nothing was sent" in said
    refused = command(term.root, "nbgrader", "release_feedback", WEEK, ok=False)
    assert "Nothing was sent" in refused.stderr

    term.hand_in("di", {f"{WEEK}.ipynb": work(), "submission_secret.txt": b"s"}, time="2027-01-01")
    term.grade()
    term.run("feedback", WEEK, "--no-release")
    open_marking_page(term, page, "di")
    with page.expect_response(lambda response: response.request.method == "PUT"):
        page.locator(f"#{CODE}-comment").fill("Said since the page was written.")
        page.keyboard.press("Escape")
    open_list(term, page, f"manage_submissions/{WEEK}")
    assert press(page, "di", "release-feedback")[0] == "Success"
    (sent,) = term.root.glob("exchange/*/feedback/*.html")
    assert "Said since the page was written." in sent.read_text()


def test_a_voided_item_takes_no_score_and_a_partner_leads_to_the_groups_work(term, page):
    term.set("void", f'{{ {ESSAY} = "full credit" }}')
    term.set("groups", '[["ana", "cy"]]')
    open_list(term, page, "manage_students/cy")
    expect(row(page, WEEK)).to_contain_text("16 / 16")
    expect(open_marking_page(term, page, "cy")).to_contain_text("Second.")
    assert score(page, 1) == 409 and "voids this item" in refusal(page)
    term.set("void", "{}")
    assert term.totals()["ana"] == term.totals()["cy"] == 8


def test_held_work_is_listed_with_its_cause(term, page):
    term.hand_in("ed", {f"{WEEK}.ipynb": b"{ cut off"})
    term.grade()
    open_list(term, page, f"manage_submissions/{WEEK}")
    expect(row(page, "held")).to_contain_text("cannot be read as a notebook")


def test_a_faulty_syllabus_is_named_and_no_mark_is_taken(term, page):
    open_marking_page(term, page)
    term.set("due", "2099-02-30")
    assert score(page, 1) == 409 and SYLLABUS in refusal(page)
    page.reload()
    expect(page.locator("body")).to_contain_text("2099-02-30")
    page.goto(f"{term.address}/formgrader/manage_assignments")
    assert "2099-02-30" in refusal(page)
    term.set("due", "2099-02-28")
    assert mark(term, "ana") == 2
