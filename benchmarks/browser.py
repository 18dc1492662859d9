"""Time sliders in JupyterLab in Chromium, from a key press to the new picture.

python benchmarks/browser.py week03
"""

import statistics
import sys
import tempfile
from pathlib import Path

from harness import Classroom, compile_bytecode
from in_chromium import launched
from jupyter_lab import lab, open_notebook, run_all
from playwright.sync_api import Page

REDRAW = """(box, key) => new Promise((done) => {
    const began = performance.now();
    const once = { capture: true, once: true };
    box.addEventListener("load", () => done(performance.now() - began), once);
    const press = new KeyboardEvent("keydown", { key, bubbles: true });
    box.querySelector("[role=slider]").dispatchEvent(press);
})"""
REST_MS = 300  # between presses, so that each redraw is timed alone


def redraws(page: Page) -> list[float]:
    """Move each figure's first slider one step and back, three times."""
    times = []
    for box in page.locator(".jp-OutputArea-output", has=page.get_by_role("slider")).all():
        box.scroll_into_view_if_needed()
        slider = box.get_by_role("slider").first
        keys = ["ArrowRight", "ArrowLeft"]
        if slider.get_attribute("aria-valuenow") == slider.get_attribute("aria-valuemax"):
            keys.reverse()
        for key in keys * 3:
            page.wait_for_timeout(REST_MS)
            times.append(box.evaluate(REDRAW, key))
    return times


def time_week(week: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        room = Classroom.new(Path(folder, "course"))
        with lab(room, week, Path(folder)) as address, launched() as browser:
            page = browser.new_page()
            open_notebook(page, address)
            run_all(page)
            times = redraws(page)
    print(
        f"{week}: {len(times)} redraws, median {statistics.median(times):.0f} ms, "
        f"slowest {max(times):.0f} ms"
    )


if __name__ == "__main__":
    compile_bytecode()
    for week in sys.argv[1:]:
        time_week(week)
