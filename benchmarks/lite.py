"""Time week 3 in JupyterLite, from a click on a cold page to the first diagnosis.

python benchmarks/lite.py [RUNS]

Each run has a new browser profile. The site is served from loopback, and matplotlib is not fetched.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from harness import compile_bytecode
from in_chromium import LAPTOP, launched, served
from in_lite import PATIENCE_MS, new_page, opened, press_run, type_into
from jupyter_lab import cell
from lessons import ROOT
from playwright.sync_api import Browser, expect

from autograder.build.handout import handout
from autograder.site.lite.ways import Ways

GOAL_SECONDS = 15


def first_diagnosis(browser: Browser, address: str) -> float:
    page = new_page(browser, LAPTOP)
    began = time.perf_counter()
    page.goto(address)
    opened(page)
    press_run(page, cell(page, "import numpy as np"))
    type_into(page, cell(page, "def mse("), "def mse(y, y_hat): return np.sum((y - y_hat) ** 2)")
    press_run(page, cell(page, "def mse("))
    press_run(page, cell(page, "check(mse)"))
    expect(cell(page, "check(mse)")).to_contain_text("as a total does")
    seconds = time.perf_counter() - began
    page.context.close()
    return seconds


if __name__ == "__main__":
    compile_bytecode()
    runs = int(sys.argv[1]) if sys.argv[1:] else 5
    with tempfile.TemporaryDirectory() as folder:
        ways = Ways(Path(folder), earlier_site=Path(folder))
        ways.buttons("week03", handout(ROOT / "notebooks" / "week03"), has_points=True)
        ways.finish()
        with served(folder) as site, launched(PATIENCE_MS) as browser:
            address = f"{site}/{ways.address('week03')}"
            times = [first_diagnosis(browser, address) for _ in range(runs)]
    print(
        f"First diagnosis: median {statistics.median(times):.1f} s, slowest {max(times):.1f} s "
        f"of {runs}. The goal is {GOAL_SECONDS} s."
    )
