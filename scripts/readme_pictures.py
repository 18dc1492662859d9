"""Make the README's pictures from real output: a figure, a diagnosis and the demo's pages.

Run it from the repository's root, with Chromium on the PATH.
"""

import contextlib
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from playwright.sync_api import sync_playwright
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from autograder import files
from autograder.build.handout import handout
from autograder.course.folder import Course
from autograder.course.week import load_week
from autograder.site.lecture import lecture
from losslab import check

PICTURES = Path("docs/pictures").resolve()
ATTEMPT = """\
def rmse(y, y_hat):
    squares = (y - y_hat) ** 2
    return np.mean(np.sqrt(squares))

check(rmse)"""


def diagnosis() -> str:
    """The attempt and its check as a page, with the line to look at unfolded."""
    shell = InteractiveShell.instance(user_ns={"np": np, "check": check})
    with contextlib.chdir("notebooks/week03"), capture_output() as shown:
        shell.run_cell(ATTEMPT).raise_error()
    hints = "".join(output.data["text/html"] for output in shown.outputs)
    before, _, last_hint = hints.rpartition("<details")
    formatter = HtmlFormatter(noclasses=True, prestyles="padding:10px;margin:0 0 8px")
    return (
        '<!doctype html><body style="font:15px system-ui;width:720px;margin:0;padding:8px">'
        f"{highlight(ATTEMPT, PythonLexer(), formatter)}{before}<details open{last_hint}"
    )


def first_figure() -> bytes:
    course = Course(Path.cwd())
    week = load_week(course.root, "week03", course.syllabus)
    blocks = lecture(week, handout(course.path("release", week.name)), moving=False)
    return next(block.figure.still for block in blocks if block.figure)


if __name__ == "__main__":
    files.write(PICTURES / "lecture.png", first_figure())
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        subprocess.run(
            [sys.executable, "-m", "autograder", "demo", folder], check=True, capture_output=True
        )
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 860, "height": 800})
        page.set_content(diagnosis())
        page.locator("body").screenshot(path=PICTURES / "diagnosis.png")
        page.goto(Path(folder, "reports/week03.html").as_uri())
        page.screenshot(path=PICTURES / "report.png")
        page.set_viewport_size({"width": 1280, "height": 760})
        page.goto(Path(folder, "marking/week03/generated.html").as_uri())
        page.select_option("#question", index=1)
        for key in ("1", "Shift+2"):
            page.keyboard.press(key)
        page.screenshot(path=PICTURES / "marking.png")
