"""Start `losslab lab` and work in it as a student does."""

import contextlib
import json
import subprocess
import sys

import psutil
from classroom import ENVIRONMENT
from playwright.sync_api import expect
from processes import free_port, kill_with_children, wait_for_log

SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},  # so that every cell is in the page
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}


@contextlib.contextmanager
def lab(room, week, home):
    """Yields the address to open."""
    port = free_port()
    server = {"ip": "127.0.0.1", "port": port, "open_browser": False}
    config = {"ServerApp": server, "LabApp": {"expose_app_in_browser": True, "open_browser": False}}
    (home / "jupyter_lab_config.json").write_text(json.dumps(config))
    for name, values in SETTINGS.items():
        path = home / f"lab/user-settings/@jupyterlab/{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(values))
    places = dict.fromkeys(("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR"), str(home))
    with (home / "lab.log").open("w") as log:
        process = psutil.Popen(
            [sys.executable, "-m", "autograder", "lab", week],
            cwd=room.root,
            env={**ENVIRONMENT, **places, "JUPYTER_TOKEN": "test"},
            stdout=log,
            stderr=subprocess.STDOUT,
        )
    try:
        wait_for_log(process, home / "lab.log", "is running at")
        yield f"http://127.0.0.1:{port}"
    finally:
        kill_with_children(process)


def do(page, command, **arguments):
    """Run one of JupyterLab's own commands."""
    page.evaluate(
        "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }",
        [command, arguments],
    )


def open_notebook(page, address):
    page.goto(f"{address}/?token=test")
    wait_for_kernel(page)


def wait_for_kernel(page):
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'"
    )


def cell(page, text):
    return page.locator(".jp-Cell", has=page.locator(".jp-InputArea", has_text=text)).first


def write(page, place, source):
    place.locator(".jp-InputPrompt").click()
    page.keyboard.press("Enter")
    expect(place.locator(".cm-content")).to_be_focused()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(source)
    page.keyboard.press("Shift+Enter")


def run_all(page):
    do(page, "notebook:run-all-cells")
    expect(cell(page, "progress()")).to_contain_text("Where you stand")
