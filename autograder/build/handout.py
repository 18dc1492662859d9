"""What lies beside a week's notebook: its checks, its files and its share of `losslab`."""

import json
import re
from pathlib import Path

from nbformat import NotebookNode

from losslab.stored import CHECKS_FILE

from .. import files
from ..course.lesson import FIGURES_FILE, figure_imports
from ..course.week import Week
from ..files import Files
from ..grade.version import student_package
from .checks import checks_file, checks_of
from .notebooks import code_of

PACKAGE = student_package()


def handout(released: Path) -> Files:
    """A built week with its package. It has earlier weeks' answers, so it passes the gate first."""
    built = files.contents(released)
    notebook = json.loads(built[f"{released.name}.ipynb"])
    return built | package_for(code_of(notebook), built)


def supplies(
    week: Week, master: NotebookNode, released: NotebookNode, with_hints: bool = True
) -> Files:
    """What the build writes beside the notebook."""
    checks = checks_of(week, master, released, with_hints)
    return data_and_modules(week, master) | {CHECKS_FILE: checks_file(checks)}


def data_and_modules(week: Week, master: NotebookNode) -> Files:
    """The week's `files` folder, and the figures that it or the notebook imports."""
    own = files.contents(week.folder / "files")
    return own | figures_for(week.root, "\n".join([code_of(master), *_modules_among(own)]))


def figures_for(root: Path, code: str) -> Files:
    """The weeks' figure modules that this code imports, at their places in the package."""
    found: Files = {}
    pending = [code]
    while pending:
        for week in figure_imports(pending.pop()):
            path, name = root / "source" / week / FIGURES_FILE, f"losslab/figures/{week}.py"
            if path.is_file() and name not in found:
                found[name] = path.read_bytes()
                pending.append(found[name].decode(errors="replace"))
    return found


def package_for(code: str, beside: Files) -> Files:
    """The student package, with only the data sets that this code or a module beside it names."""
    code += "".join(_modules_among(beside))
    package = {}
    for name, path in files.listing(PACKAGE).items():
        if not name.endswith(".csv") or re.search(f"[\"']{path.stem}[\"']", code):
            package[f"losslab/{name}"] = path.read_bytes()
    return package


def _modules_among(beside: Files) -> list[str]:
    return [data.decode(errors="replace") for name, data in beside.items() if name.endswith(".py")]
