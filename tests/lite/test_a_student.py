"""Week 3 on a phone, from its page to its points. The tests run in order."""

import json
import re

import pytest
from classroom import Classroom, Notebook, needs_isolation
from in_chromium import PHONE, served
from in_lite import (
    download,
    new_page,
    open_week,
    opened,
    press_run,
    run_everything,
    saved,
    type_into,
)
from jupyter_lab import cell
from lessons import week
from playwright.sync_api import expect

from autograder.build.definitions import function_text

WRONG = "def mse(y, y_hat):\n    return np.sum((y - y_hat) ** 2)"
RIGHT = "def mse(y, y_hat):\n    return np.mean((y - y_hat) ** 2)"


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    room = Classroom.new(tmp_path_factory.mktemp("course"))
    syllabus = room.root / "source/course.toml"
    others = r"(?m)^\[weeks\.(?!week03)\w+\]$"
    syllabus.write_text(re.sub(others, r"\g<0>\npublic = false", syllabus.read_text()))
    room.run("site", "host/~ada/ml", "--stills")
    with served(room.root / "host") as host:
        room.site = f"{host}/~ada/ml"
        yield room


@pytest.fixture(scope="module")
def page(browser, room):
    page = new_page(browser, PHONE)
    open_week(page, room.site, "week03")
    return page


def output(page, text):
    return cell(page, text).locator(".jp-OutputArea")


def answer(page, source):
    type_into(page, cell(page, "def mse("), source)
    press_run(page, cell(page, "def mse("))
    press_run(page, cell(page, "check(mse)"))


def test_it_holds_only_what_the_gate_lets_out(room):
    site = room.root / "host/~ada/ml"
    assert [path.name for path in (site / "lite/files").iterdir()] == ["week03.ipynb"]
    earlier_answer = function_text(week("week02").exercises["gaussian_nll"].reference)[1].strip()
    assert earlier_answer in Notebook.blank().cell("given_gaussian_nll")["source"]
    for path in (site / "lite/files/week03.ipynb", site / "week03.ipynb"):
        assert "put your own" in Notebook(path).cell("given_gaussian_nll")["source"]
        assert json.dumps(earlier_answer.split("\n")[-1])[1:-1] not in path.read_text()


def test_a_mistake_gets_all_three_hints(page):
    press_run(page, cell(page, "import numpy as np"))
    answer(page, WRONG)
    expect(output(page, "check(mse)")).to_contain_text(re.compile("✗ mse:.*total"))
    expect(output(page, "check(mse)")).to_contain_text("Right is: 0.5")
    expect(output(page, "check(mse)")).to_contain_text("line 2, in mse")


def test_the_bar_is_in_sight_and_nothing_is_wider_than_the_phone(page):
    page.locator("#losslab-bar").get_by_text("kept only in this browser").click(trial=True)
    expect(page.locator("#losslab-download")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    notebook = page.locator(".jp-WindowedPanel-outer")
    assert notebook.evaluate("box => box.scrollWidth - box.clientWidth") == 0


def test_a_renamed_function_is_no_leftover(page):
    answer(page, RIGHT)
    expect(output(page, "check(mse)")).to_contain_text("✓ mse")
    answer(page, RIGHT.replace("mse", "mean_square") + "  # was def mse(")
    expect(output(page, "check(mse)")).to_contain_text("no longer defines it")


def test_an_endless_loop_is_stopped_and_the_checks_come_back(page):
    answer(page, "def mse(y, y_hat):\n    while True:\n        pass")
    page.wait_for_function(
        "jupyterapp.shell.currentWidget.sessionContext.session.kernel.status == 'busy'"
    )
    page.locator("[data-jp-item-name=interrupt]").click()
    page.locator(".jp-Dialog .jp-mod-accept").click()
    expect(page.locator("#losslab-starting")).to_be_visible()
    expect(page.locator("#losslab-starting")).to_be_hidden()
    press_run(page, cell(page, "import numpy as np"))
    answer(page, RIGHT)
    expect(output(page, "check(mse)")).to_contain_text("✓ mse")


def test_work_survives_a_reload_and_runs_through_without_matplotlib(page):
    type_into(page, cell(page, "def mse("), RIGHT)
    type_into(page, cell(page, "# pre_big_miss"), '# pre_big_miss\nanswer = "b"')
    type_into(page, cell(page, "# Your own checks"), "import matplotlib.pyplot  # mine")
    saved(page)
    page.reload()
    opened(page)
    expect(page.locator("#losslab-starting")).to_be_hidden()
    run_everything(page)
    expect(output(page, "progress()")).to_contain_text("✓ Passing: mse")
    expect(output(page, "progress()")).to_contain_text("Download to hand in")
    expect(output(page, 'check_answer("pre_big_miss"')).to_contain_text("read as b")
    expect(output(page, "# mine")).to_contain_text("could not be fetched")
    figure = output(page, "figures.same_minimum()")
    expect(figure).to_contain_text("redrawing this figure needs matplotlib")
    expect(figure.locator("img")).to_have_attribute("alt", re.compile(r"\w+ \w+"))


def test_the_quiz_takes_a_tap(page):
    options = week("week03").questions.practice[0].options
    right = next(letter for letter, option in zip("abcde", options, strict=False) if option.correct)
    output(page, "practice()").get_by_role("button", name=right, exact=True).tap()
    expect(output(page, "practice()")).to_contain_text("Done · Score 10 of")


@needs_isolation
def test_the_download_has_the_last_key_press_and_earns_its_points(room, page):
    type_into(page, cell(page, "def residuals("), "def residuals(y, y_hat): return y - y_hat")
    file = download(page)
    assert file.suggested_filename == "week03.ipynb"
    work = file.path().read_bytes()
    assert json.loads(work)["metadata"]["kernelspec"]["name"] == "python3"
    room.hand_in("ada", work)
    earned = {name: record["score"] for name, record in room.grade()["ada"].items()}
    assert {name: score for name, score in earned.items() if score} == {
        "test_pre_big_miss": 0.25,
        "residuals": 0.25,
        "mse": 0.5,
    }
    assert page.errors == []
