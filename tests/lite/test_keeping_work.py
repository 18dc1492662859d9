"""Work in the browser outlasts whatever happens to the site. The tests run in order."""

import hashlib
import json
import shutil
import socket

import nbformat
import pytest
from classroom import ENVIRONMENT, Classroom, command, zipped
from in_chromium import LAPTOP, served
from in_lite import (
    download,
    new_page,
    open_week,
    opened,
    run_everything,
    run_in_the_kernel,
    saved,
    type_into,
)
from jupyter_lab import cell, do
from playwright.sync_api import expect

from autograder.sandbox import runtime

MINE = "def value_range(y):\n    return max(y) - min(y)  # mine"
STAND_IN = zipped(
    {"matplotlib/__init__.py": b"", "matplotlib-1.dist-info/METADATA": b"Name: matplotlib\n"}
)
START_PYTHON = """async () => {
    const { loadPyodide } = await import(new URL("start.js", location));
    const pyodide = await loadPyodide({ packages: ["comm", "matplotlib"] });
    return Object.keys(pyodide.loadedPackages).sort();
}"""


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    room = Classroom.small(tmp_path_factory.mktemp("course"))
    room.run("site", "host/one")
    shutil.copytree(room.root / "host/one", room.root / "host/two")
    with served(room.root / "host") as room.host:
        yield room


@pytest.fixture(scope="module")
def page(browser, room):
    page = new_page(browser, LAPTOP)
    open_week(page, f"{room.host}/one", "week09")
    type_into(page, cell(page, "def value_range"), MINE)
    do(page, "notebook:insert-cell-below")
    type_into(page, page.locator(".jp-Cell.jp-mod-active"), "my_note = 1")
    saved(page)
    return page


def test_two_courses_on_one_host_share_nothing(room, page):
    open_week(page, f"{room.host}/two", "week09")
    expect(cell(page, "def value_range")).to_contain_text("YOUR CODE HERE")


def loaded_with_matplotlib_at(address, room, page):
    """The packages that Python starts with, in the second course."""
    path = room.root / "host/two/lite/static/pyodide/pyodide-lock.json"
    lock = json.loads(path.read_bytes())
    digest = hashlib.sha256(STAND_IN).hexdigest()
    lock["packages"]["matplotlib"] |= {"file_name": address, "sha256": digest, "depends": []}
    path.write_text(json.dumps(lock))
    page.goto(f"{room.host}/two/lite/static/pyodide/")
    return page.evaluate(START_PYTHON)


def test_matplotlib_is_loaded_where_it_can_be_reached(room, page):
    (room.root / "host/matplotlib-1-py3-none-any.whl").write_bytes(STAND_IN)
    address = f"{room.host}/matplotlib-1-py3-none-any.whl"
    assert loaded_with_matplotlib_at(address, room, page) == ["comm", "matplotlib"]


def test_a_silent_host_holds_nothing_up(room, page):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"http://127.0.0.1:{silent.getsockname()[1]}/matplotlib.whl"
        assert loaded_with_matplotlib_at(address, room, page) == ["comm"]


def test_an_unchanged_week_says_nothing(room, page):
    open_week(page, f"{room.host}/one", "week09")
    expect(cell(page, "def value_range")).to_contain_text("# mine")
    page.wait_for_load_state("networkidle")
    expect(page.locator("#losslab-changed")).to_be_hidden()


def test_a_changed_week_is_announced_and_the_old_copy_still_runs(room, page):
    room.edit("source/reference/week09.py", "return ", "return 2 * ")
    room.edit("source/reference/week09.py", "How far", "Twice how far")
    room.edit("source/week09/lesson.md", "Write the range", "Write twice the range")
    room.run("site", "host/one")
    open_week(page, f"{room.host}/one", "week09")
    expect(page.locator("#losslab-changed")).to_be_visible()
    expect(page.locator("#losslab-starting")).to_be_hidden()
    run_everything(page)
    expect(cell(page, "check(value_range)")).to_contain_text("✓ value_range")


def test_work_moves_to_the_new_version_and_the_old_copy_is_kept(room, page):
    with page.expect_navigation():
        page.get_by_role("button", name="Move my work").click()
    opened(page)
    expect(page.locator("#losslab-starting")).to_be_hidden()
    expect(page.locator("#losslab-changed")).to_be_hidden()
    run_everything(page)
    expect(cell(page, "check(value_range)")).to_contain_text("✗ value_range")
    assert "No module named 'nonesuch'" in run_in_the_kernel(page, "import nonesuch")["trouble"]
    moved = nbformat.read(download(page).path(), as_version=4)
    nbformat.validate(moved)
    texts = [each.source for each in moved.cells]
    lesson, note, _, added = texts[texts.index(MINE) - 2 :][:4]
    assert "Write twice" in lesson and "Twice how far" in note and added == "my_note = 1"

    page.goto(f"{room.host}/one/lite/tree/index.html")
    with page.expect_popup() as tab:
        page.get_by_text("week09-until-").dblclick()
    expect(tab.value.locator("#losslab-earlier")).to_be_visible()
    expect(cell(tab.value, "def value_range")).to_contain_text("# mine")
    tab.value.close()
    assert page.errors == []


def test_without_the_runtime_a_new_site_is_built_and_an_old_one_is_kept(room, monkeypatch):
    cache = room.root / "cache"
    shutil.copytree(runtime.pyodide(), cache / runtime.pyodide().name)
    for name, value in {"LOSSLAB_CACHE": str(cache), "PIP_NO_INDEX": "1"}.items():
        monkeypatch.setitem(ENVIRONMENT, name, value)
    said = command(room.root, "autograder", "site", "new").stderr
    assert "no notebooks in the browser" in said and "could not be fetched" in said
    week = (room.root / "new/week09.html").read_text()
    assert "week09.ipynb" in week and "week09.zip" in week and "lite/" not in week
    assert "left as it was" in room.refuses("site", "host/one")
    assert (room.root / "host/one/lite/files/week09.ipynb").exists()
