"""Under Pyodide each solved week passes, and each sample answer is judged as it is by the grader.

The weeks take turns in one kernel, since starting one takes longer than running a week.
"""

import inspect
import json

import pytest
from classroom import Notebook
from in_chromium import LAPTOP, served
from in_lite import new_page, opened, run_in_the_kernel
from lessons import ALL_WEEKS, ROOT, week

from autograder.build.handout import handout
from autograder.build.samples import sample_answers
from autograder.sandbox import runtime
from autograder.site.lite.python import BrowserPython
from autograder.site.lite.ways import Ways

WEEKS = [name for name in ALL_WEEKS if name != "pytorch"]
FORGET_THE_LAST_WEEK = """
for _event in ("pre_run_cell", "post_run_cell"):
    _callbacks = get_ipython().events.callbacks[_event]
    _callbacks[:] = [each for each in _callbacks if "losslab" not in each.__module__]
%reset -f
"""


def _misjudged(samples, variables):
    """Runs in the kernel. Prints each right answer that fails, and each wrong one that passes."""
    from losslab.tried import Tried

    for name, source, is_right in samples:
        exec(source, namespace := dict(variables))
        verdict = Tried(name, namespace[name]).verdict
        if (verdict.share == 1) != is_right:
            print(source.split('"""')[0], source.split('"""')[-1], verdict.message)
    print(len(samples), "judged")


@pytest.fixture(scope="module")
def ways(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    ways = Ways(folder, earlier_site=folder)
    for name in ALL_WEEKS:
        ways.buttons(name, handout(ROOT / "notebooks" / name), has_points=True)
    ways.finish()
    return ways


@pytest.fixture(scope="module")
def page(browser, ways):
    with served(ways.site) as site:
        page = new_page(browser, LAPTOP)
        page.goto(f"{site}/{ways.address('start')}")
        opened(page)
        yield page


def test_the_kernel_is_made_for_the_pinned_pyodide():
    assert f"/v{runtime.VERSION}/" in BrowserPython().distribution_url


def test_only_the_week_that_needs_torch_has_no_button(ways):
    assert [name for name in ALL_WEEKS if not ways.address(name)] == ["pytorch"]
    assert (ways.site / "pytorch.ipynb").exists() and (ways.site / "pytorch.zip").exists()


@pytest.mark.parametrize("name", WEEKS)
def test_it_agrees_with_the_grader(ways, page, name):
    published = ways.site / "lite/files" / f"{name}.ipynb"
    stills = sum(bool(cell.get("outputs")) for cell in json.loads(published.read_bytes())["cells"])
    solved = Notebook(published).answered_from(ROOT / "solutions" / name / f"{name}.ipynb")
    run_in_the_kernel(page, FORGET_THE_LAST_WEEK)
    code = [cell for cell in solved.cells if cell["cell_type"] == "code"]
    ran = [run_in_the_kernel(page, cell["source"], cell["id"]) for cell in code]
    assert [each["trouble"] for each in ran if each["trouble"]] == []
    assert [each["said"] for each in ran if each["said"].startswith("✗")] == []
    assert ran[-1]["said"].startswith("✓")
    assert sum(each["pictures"] for each in ran) == stills

    samples = [
        (exercise, source, kind == "right")
        for kind in ("right", "wrong")
        for exercise, sources in sample_answers(week(name), kind).items()
        for source in sources
    ]
    judging = f"{inspect.getsource(_misjudged)}\n_misjudged({samples!r}, globals())"
    judged = run_in_the_kernel(page, judging)
    assert judged["trouble"] + judged["said"] == f"{len(samples)} judged\n"
