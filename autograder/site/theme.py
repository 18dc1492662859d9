"""Have Sphinx turn the site's Markdown into pages, in the Furo theme."""

import html
import importlib.util
import subprocess
import sys
from pathlib import Path

from .. import files
from ..pages.render import MATH_STYLE
from ..problem import Problem

HERE = Path(__file__).parent
SETTINGS = {
    "extensions": ["myst_parser", "autograder.site.mathematics", "autograder.site.search_index"],
    "myst_enable_extensions": ["dollarmath"],
    "myst_dmath_double_inline": True,
    "myst_heading_anchors": 3,
    "templates_path": [str(HERE / "templates")],
    "pygments_style": "a11y-high-contrast-light",
    "pygments_dark_style": "a11y-high-contrast-dark",
    "html_math_renderer": "mathml",
    "html_theme": "furo",
    "html_static_path": [str(HERE / "static")],
    "html_favicon": str(HERE / "static" / "icon.svg"),
    "html_css_files": ["math.css", "site.css", "fit.css", "figures.css", "practice.css"],
    "html_js_files": ["site.js", "fit.js", "figures.js", "practice.js"],
    "html_show_copyright": False,
    "html_show_sphinx": False,
    "html_copy_source": False,
    "html_use_index": False,
}


def require_sphinx() -> None:
    if not all(map(importlib.util.find_spec, ("sphinx", "myst_parser", "furo"))):
        raise Problem("The site needs Sphinx. Install losslab with its `site` extra.")


def build_pages(pages: Path, in_order: list[str], title: str, site: Path) -> None:
    """Sphinx's own front page only sets the order of the menu. The home page takes its place."""
    settings = {**SETTINGS, "project": title, "html_title": html.escape(title)}
    lines = [f"{key} = {value!r}" for key, value in settings.items()]
    files.write(pages / "conf.py", "\n".join(lines))
    files.write(pages / "index.md", "\n".join(["# Home", "```{toctree}", *in_order, "```"]))
    sphinx = [sys.executable, "-P", "-m", "sphinx", "-q", "-d", str(pages / ".cache")]
    ran = subprocess.run([*sphinx, pages, site], capture_output=True, errors="replace")
    if ran.returncode:
        raise Problem(f"Sphinx could not build the site:\n{ran.stderr.strip()}")
    files.write(site / "_static" / "math.css", MATH_STYLE)
    (site / "searchindex.js").unlink()  # it knows only whole pages; `passages.js` is searched
