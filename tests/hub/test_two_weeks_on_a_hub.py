"""Week 3 through the exchange folder, and week 2 through ngshare. The tests run in order."""

import csv
import io
import shlex
from pathlib import Path

import pytest
from jupyter_lab import cell
from playwright.sync_api import expect

RIGHT = "def mse(y, y_hat): return np.mean((y - y_hat) ** 2)"  # 0.5 points
WRONG = "def mse(y, y_hat): return np.sum((y - y_hat) ** 2)"
MEAN, MEDIAN = "def estimate_mu(y): return np.mean(y)", "def estimate_mu(y): return np.median(y)"
ESSAY = "explain_failures"


def totals(person, week):
    person.run(f"losslab export {week} -o grades.csv")
    rows = csv.DictReader(io.StringIO(person.run("cat grades.csv").lstrip("\ufeff")))
    return {row["student"]: float(row["total"]) if row["total"] else row["status"] for row in rows}


def work_on(student, path, answers):
    student.open(path)
    for in_place_of, answer in answers.items():
        student.answer(in_place_of, answer)
    student.save_and_close()


def test_the_instructor_releases_and_the_ta_releases_again(people):
    ines, tom, *_ = people
    assert ines.run("umask") == tom.run("umask") == "0077\n"
    assert "/exchange/losslab/outbound/week03" in ines.run("losslab release week03")
    tom.run("losslab release week03")


def test_students_fetch_work_and_submit(people):
    *_, ana, bo = people
    ana.fetch("week03")
    ana.open("week03/week03.ipynb")
    ana.answer("def mse(", RIGHT)
    ana.answer("YOUR ANSWER HERE", "Squares make one large miss count most.")
    cell(ana.page, "check(mse)").locator(".jp-InputPrompt").click()
    ana.page.evaluate("jupyterapp.commands.execute('notebook:run-all-above')")
    ana.page.keyboard.press("Shift+Enter")
    expect(cell(ana.page, "check(mse)")).to_contain_text("✓ mse", timeout=90_000)
    ana.save_and_close()
    ana.submit("week03")
    bo.fetch("week03")
    work_on(bo, "week03/week03.ipynb", {"def mse(": WRONG})
    bo.submit("week03")


def test_the_ta_collects_the_instructor_grades_and_the_ta_marks_in_formgrader(people):
    ines, tom, ana, bo = people
    assert "2 new" in tom.run("losslab collect week03")
    assert "graded 2" in ines.run("losslab grade week03")
    assert "1 answer" in ines.run("losslab mark week03")
    tab, _ = tom.visit(f"{tom.server}/formgrader/manage_students/{ana.name}/week03")
    tab.goto(tab.locator("td.name a").evaluate("link => link.href"))
    tab.wait_for_load_state("networkidle")
    with tab.expect_response(lambda reply: reply.request.method == "PUT") as saved:
        tab.locator(f"input.score#{ESSAY}").fill("0.25")
        tab.keyboard.press("Tab")
    assert saved.value.status == 200
    tab.close()
    assert totals(ines, "week03") == {ana.name: 0.75, bo.name: 0}
    assert any(tom.name in line and "0.25" in line for line in ines.run("losslab log").splitlines())


def test_each_student_gets_their_own_feedback(people):
    ines, _, ana, bo = people
    assert "Released 2 " in ines.run("losslab feedback week03")
    for student, other in ((ana, bo), (bo, ana)):
        page = student.feedback("week03")
        assert student.name in page and other.name not in page


def test_a_renamed_resubmission_with_the_staffs_roles_swapped(people):
    ines, tom, ana, bo = people
    first = bo.feedback("week03")
    bo.run("mv week03/week03.ipynb 'week03/my week 3.ipynb'")
    work_on(bo, "week03/my week 3.ipynb", {"def mse(": RIGHT, "YOUR ANSWER HERE": "Outliers."})
    bo.submit("week03")
    assert "1 resubmitted" in ines.run("losslab collect week03")
    assert "graded 1" in tom.run("losslab grade week03")
    assert "1 answer" in tom.run("losslab mark week03")
    ines.run(f"losslab mark week03 --student {bo.name} --item {ESSAY} --score 0.5 --reason Good")
    assert totals(tom, "week03") == {ana.name: 0.75, bo.name: 1}
    assert "Released 2 " in tom.run("losslab feedback week03")
    assert bo.feedback("week03") != first
    assert len(list(bo.home.glob("week03/feedback/*/my week 3.html"))) == 1


def test_each_of_the_staff_can_change_all_that_the_other_made(machine, people):
    ines, tom, *_ = people
    ines.run("chmod g-w gradebook.db")
    assert "have this file's owner run" in tom.run("losslab report week03", ok=False)
    ines.run("losslab status")
    tom.run("mkdir notes && echo by hand > notes/a.txt && losslab report week03")
    for person in (ines, tom):
        assert person.run("find . ! -readable -o ! -writable") == ""


def readable_by(student, paths):
    """Each is tried by its full name, as if the student knew it."""
    listed = student.home / "paths.txt"
    listed.write_text("".join(f"{path}\n" for path in paths))
    listed.chmod(0o644)
    tried = 'while read -r path; do test -r "$path" && echo "$path"; done < paths.txt; true'
    return student.run(tried).splitlines()


def test_students_can_read_nothing_of_the_staffs_or_each_others(machine, people):
    ines, _, ana, bo = people
    ines.run("umask 022 && losslab feedback week03")
    exchange = machine.folder / "exchange/losslab"
    secrets = [machine.course / name for name in ("source/reference/losses.py", "gradebook.db")]
    secrets += [machine.course / ".losslab-secret", exchange / "inbound", exchange / "feedback"]
    secrets += machine.folder.glob("*/**/bundled/source/reference/losses.py")
    handout = exchange / "outbound/week03/week03.ipynb"
    for student, other in ((ana, bo), (bo, ana)):
        theirs = [*other.home.glob("week03/**/*"), *machine.course.glob(f"*/{other.name}/**/*")]
        assert len(secrets) > 5 and len(theirs) > 10 and all(map(Path.exists, secrets))
        assert readable_by(student, [handout, *secrets, *theirs]) == [str(handout)]


def test_students_reach_neither_formgrader_nor_anothers_server(people):
    ines, _, ana, bo = people
    tab, status = ana.visit(f"{ana.server}/formgrader")
    assert status == 404
    for address in (f"{ines.server}/formgrader", f"{bo.server}/files/paths.txt"):
        assert tab.goto(address).status == 403
    tab.close()


@pytest.fixture(scope="module")
def ngshare(machine, people):
    *_, settings, (_, _, enrolment) = machine.blocks("With ngshare")
    machine.follow(settings)
    people[0].run(" && ".join(enrolment.splitlines()))


def test_a_week_through_ngshare(machine, people, ngshare):
    ines, tom, ana, bo = people
    assert "Released week02 to ngshare" in tom.run("losslab release week02")
    assert not list(machine.folder.glob("exchange/*/outbound/week02"))
    ana.fetch("week02")
    work_on(ana, "week02/week02.ipynb", {"def estimate_mu(": MEDIAN})
    ana.submit("week02")
    ana.run("mv week02/week02.ipynb week02/mine.ipynb")
    work_on(ana, "week02/mine.ipynb", {"def estimate_mu(": MEAN})
    ana.submit("week02")
    assert "1 new" in ines.run("losslab collect week02")
    assert len(list(machine.course.glob(f"submitted/{ana.name}/.earlier/week02/*"))) == 1
    tom.run("losslab grade week02")
    assert totals(tom, "week02")[ana.name] == 0.25
    assert "Released 1 " in ines.run("losslab feedback week02")
    assert ana.name in ana.feedback("week02")
    assert "Permission denied" in bo.run("nbgrader list --inbound --course losslab")
    assert readable_by(bo, machine.folder.glob("ngshare/**/*")) == []


def test_ngshare_keeps_the_work_when_a_week_is_released_again_or_withdrawn(people, ngshare):
    ines, tom, *_ = people
    retitle = shlex.quote("s/Week 2:/Week two:/")
    said = ines.run(f"sed -i {retitle} source/course.toml && losslab release week02", ok=False)
    assert "would delete the work" in said
    assert "would delete the work" in tom.run(
        "nbgrader list --remove --assignment week02", ok=False
    )
    tab, _ = tom.visit(f"{tom.server}/formgrader/manage_assignments")
    tab.locator("tr", has_text="week02").locator("td.release a").click()
    expect(tab.locator(".modal:visible")).to_contain_text("would delete the work")
    expect(tab.locator(".modal:visible")).not_to_contain_text("Traceback")
    assert "1 unchanged" in tom.run("losslab collect week02")
