"""Write the site's pages, and have Sphinx build them."""

import importlib.util
import subprocess
import sys
import tempfile
from datetime import datetime
from pathlib import Path

from .. import files
from ..build.handout import PACKAGE
from ..build.syllabus_page import syllabus_page
from ..build.weeks import is_left_alone
from ..course.syllabus import Syllabus
from ..ledger.ledger import Ledger
from ..pages.render import MATH_STYLE
from ..problem import Problem
from ..release.handouts import Outgoing
from .lecture import Block, figure_files, lecture, raw_html
from .lite.ways import Ways
from .practice import quiz_html
from .slides import slides_page

MARKER = ".losslab-site"
STATIC = Path(__file__).parent / "static"
SETTINGS = {
    "extensions": ["myst_parser", "autograder.site.mathematics"],
    "myst_enable_extensions": ["dollarmath"],
    "myst_dmath_double_inline": True,
    "html_math_renderer": "mathml",
    "html_theme": "furo",
    "html_extra_path": ["extra"],
    "html_static_path": ["static", str(STATIC)],
    "html_css_files": ["site.css", "figures.css", "practice.css"],
    "html_js_files": ["site.js", "figures.js", "practice.js"],
    "html_show_copyright": False,
    "html_show_sphinx": False,
    "html_copy_source": False,
}
STYLE = """details { margin: .6em 0; }
summary { cursor: pointer; }
article a { text-decoration: underline; }
.ways { display: flex; flex-wrap: wrap; gap: .5em; }
.ways a { padding: .6em 1em; border: 1px solid; border-radius: .3em; text-decoration: none; }
.ways a.first { background: #0072b2; border-color: #0072b2; color: #fff; font-weight: bold; }
"""
SCRIPT = """// On a phone, tables and code scroll sideways, and a keyboard has to reach them.
document.querySelectorAll(".table-wrapper, pre").forEach((box) => { box.tabIndex = 0; });
// The theme leaves its two sidebars without names for a screen reader.
document.querySelector(".sidebar-drawer")?.setAttribute("aria-label", "The course");
document.querySelector(".toc-drawer")?.setAttribute("aria-label", "This page");
"""


def _is_out(syllabus: Syllabus, week: str) -> bool:
    """A week is public from its date. An exam is only if the syllabus asks for that."""
    entry, opens = syllabus.entry(week), syllabus.release(week)
    is_wanted = not entry.is_exam if entry.public is None else entry.public
    return is_wanted and (opens is None or opens <= datetime.now(syllabus.time_zone).date())


def publish(ledger: Ledger, folder: Path, moving: bool = True) -> list[str]:
    """Returns the weeks that it shows. An earlier site in `folder` is replaced."""
    if not all(map(importlib.util.find_spec, ("sphinx", "myst_parser", "furo"))):
        raise Problem("The site needs Sphinx. Install losslab with its `site` extra.")
    if folder.exists() and any(folder.iterdir()) and not (folder / MARKER).exists():
        raise Problem(f"{folder} is not empty, and is no earlier site. Name a new or empty folder.")
    course, outgoing = ledger.course, Outgoing(ledger)
    syllabus = course.syllabus
    shown = [week for week in syllabus.weeks if _is_out(syllabus, week)]
    shown = [week for week in shown if not is_left_alone(course, week)]
    with tempfile.TemporaryDirectory() as temporary:
        pages, built = Path(temporary, "pages"), Path(temporary, "built")
        ways = Ways(pages / "extra", earlier_site=folder)
        for week in shown:
            handout = outgoing.handout(week)
            entry = syllabus.entry(week)
            buttons = ways.buttons(week, handout, has_points=bool(entry.total))
            blocks = lecture(outgoing.week(week), handout, moving=moving)
            _write_week(pages, week, entry.title, buttons, blocks, quiz_html(handout))
        ways.finish()
        _write_the_rest(pages, syllabus, shown)
        sphinx = [sys.executable, "-P", "-m", "sphinx", "-q", "-d", f"{temporary}/cache"]
        ran = subprocess.run([*sphinx, pages, built], capture_output=True, text=True)
        if ran.returncode:
            raise Problem(f"Sphinx could not build the site:\n{ran.stderr.strip()}")
        for week in syllabus.weeks:  # the syllabus page gives every date
            ledger.fix_deadline(week)
        _replace(folder, built)
    return shown


def _write_the_rest(pages: Path, syllabus: Syllabus, shown: list[str]) -> None:
    contents = "\n".join(["```{toctree}", ":maxdepth: 1", "", "syllabus", *shown, "data", "```"])
    welcome = "Read each lecture here, and download its notebook to do the work."
    settings = {**SETTINGS, "project": syllabus.title, "html_title": syllabus.title}
    texts = {
        "index.md": f"# {syllabus.title}\n\n{welcome}\n\n{contents}\n",
        "syllabus.md": syllabus_page(syllabus),
        "data.md": (PACKAGE / "data" / "CREDITS.md").read_text(encoding="utf-8"),
        "conf.py": "".join(f"{key} = {value!r}\n" for key, value in settings.items()),
        f"extra/{MARKER}": "",
        "static/site.css": STYLE + MATH_STYLE,
        "static/site.js": SCRIPT,
    }
    files.fill(pages, {name: text.encode() for name, text in texts.items()})


def _write_week(
    pages: Path, week: str, title: str, buttons: str, blocks: list[Block], quiz: str
) -> None:
    texts = [f"# {title}", buttons]
    if blocks:
        files.write(pages / "extra" / f"{week}-slides.html", slides_page(title, blocks))
        texts.append(f'<p><a href="{week}-slides.html">Slides</a></p>')
    texts += [block.myst for block in blocks]
    if quiz:
        texts += ["## Practice quiz", raw_html(quiz)]
    files.fill(pages / "extra", figure_files(blocks))
    files.write(pages / f"{week}.md", "\n\n".join(texts))


def _replace(folder: Path, built: Path) -> None:
    """Remove what the last build wrote, and leave the rest, such as `.git` or a CNAME file."""
    if (folder / MARKER).exists():
        for name in files.listing(folder).keys() & set(
            (folder / MARKER).read_text(encoding="utf-8").split("\n")
        ):
            (folder / name).unlink()
    files.write(built / MARKER, "\n".join(files.listing(built)))
    made = [path for path in built.rglob("*") if path.is_file()]
    files.fill(folder, {str(path.relative_to(built)): path.read_bytes() for path in made})
