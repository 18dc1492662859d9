"""The ways to work on a week: in the browser, as one notebook, or from a zip."""

import contextlib
import json
import os
import sys
from pathlib import Path

from ...files import Files
from ...grade.names import imported_modules
from ...problem import Problem
from ...release.handouts import write_zip
from ...release.one_file import write_notebook
from .app import build_app
from .notebook import for_the_browser
from .python import BrowserPython

FOLDER = "lite"
SWITCH = "LOSSLAB_NO_LITE"


class Ways:
    def __init__(self, site: Path, earlier_site: Path) -> None:
        """`site` is the draft of the new one, and `earlier_site` is where that will go."""
        self.site = site
        self.python = _python_if_it_can_be_had(earlier_site)
        self.notebooks: dict[str, bytes] = {}

    def buttons(self, week: str, handout: Files, has_points: bool) -> str:
        """Write the week's files, and give the HTML for its page. `handout` has passed the gate."""
        write_zip(self.site / f"{week}.zip", week, handout)
        links = [f'<a href="{week}.zip" download>Zip, for Jupyter</a>']
        with contextlib.suppress(Problem):  # it is too large for one file
            write_notebook(self.site / f"{week}.ipynb", week, handout)
            links.insert(0, f'<a href="{week}.ipynb" download>Notebook, for Colab or VS Code</a>')
            if self._runs_in_a_browser(week, handout):
                self.notebooks[f"{week}.ipynb"] = for_the_browser(week, handout, has_points)
        if address := self.address(week):
            links.insert(0, f'<a class="first" href="{address}">Work in your browser</a>')
        return f'<p class="ways">{" ".join(links)}</p>'

    def address(self, week: str) -> str | None:
        """Where a week that has its buttons opens in the browser, from the top of the site."""
        if f"{week}.ipynb" not in self.notebooks:
            return None
        return f"{FOLDER}/notebooks/index.html?path={week}.ipynb"

    def finish(self) -> None:
        if self.python and self.notebooks:
            build_app(self.site / FOLDER, self.python, self.notebooks)

    def _runs_in_a_browser(self, week: str, handout: Files) -> bool:
        if not self.python:
            return False
        own = {Path(name).parts[0].removesuffix(".py") for name in handout}
        needed = set()
        for cell in json.loads(handout[f"{week}.ipynb"])["cells"]:
            if cell["cell_type"] == "code":
                modules = imported_modules("".join(cell["source"]))
                needed |= {module.partition(".")[0] for module in modules}
        return all(map(self.python.can_import, needed - own - sys.stdlib_module_names))


def _python_if_it_can_be_had(earlier_site: Path) -> BrowserPython | None:
    """A site can do without, unless students may already have work in their browsers."""
    if os.environ.get(SWITCH):
        return None
    try:
        return BrowserPython()
    except Problem as problem:
        if (earlier_site / FOLDER / "jupyter-lite.json").exists():
            raise Problem(
                f"{problem} {earlier_site} is left as it was, since students could not reach the "
                f"work in their browsers. To build it all the same, set {SWITCH}=1."
            ) from None
        print(f"The site will have no notebooks in the browser. {problem}", file=sys.stderr)
        return None
