"""Make the public site from the handouts, so that all of it has passed the gate for answers."""

import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from .. import files
from ..build.handout import PACKAGE
from ..build.syllabus_page import syllabus_page
from ..ledger.ledger import Ledger
from ..release.handouts import Outgoing
from .folder import replace_site, require_room_for_a_site
from .home import Home
from .lecture import figure_files, lecture
from .lite.ways import Ways
from .public import refuse_taken_names, why_kept_back
from .slides.deck import slides_page
from .theme import build_pages, require_sphinx
from .week_page import week_page


@dataclass
class Published:
    shown: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what was kept back, and why


def publish(ledger: Ledger, folder: Path, moving: bool = True) -> Published:
    """An earlier site in `folder` is replaced, but only once the new one is complete."""
    course, syllabus = ledger.course, ledger.course.syllabus
    require_sphinx()
    require_room_for_a_site(folder)
    refuse_taken_names(syllabus)
    published = Published()
    with tempfile.TemporaryDirectory() as temporary:
        draft = _Draft(ledger, Path(temporary), folder, moving)
        for week in syllabus.weeks:
            why = why_kept_back(course, week)
            if why:
                published.notes.append(f"{week} is kept back: {why}.")
                continue
            draft.add_week(week)
            published.shown.append(week)
            published.notes += draft.outgoing.notes_on_kept_back(week)
        draft.finish(published.shown)
        for week in syllabus.weeks:  # the site gives every date
            ledger.fix_deadline(week)
        replace_site(folder, draft.site)
    published.notes += draft.home.notes()
    return published


class _Draft:
    """Markdown goes into `pages`, for Sphinx. Finished files go into `site`."""

    def __init__(self, ledger: Ledger, scratch: Path, earlier_site: Path, moving: bool) -> None:
        self.syllabus, self.moving = ledger.course.syllabus, moving
        self.pages, self.site = scratch / "pages", scratch / "site"
        self.outgoing, self.home = Outgoing(ledger), Home(ledger.course)
        self.ways = Ways(self.site, earlier_site)

    def add_week(self, name: str) -> None:
        week, entry = self.outgoing.week(name), self.syllabus.entry(name)
        handout = self.outgoing.handout(name)
        buttons = self.ways.buttons(name, handout, has_points=bool(entry.total))
        blocks = lecture(week, handout, moving=self.moving)
        has_lecture = bool(blocks)
        if has_lecture:
            slides = slides_page(week, blocks, *self.outgoing.slide_marks(name))
            files.write(self.site / f"{name}-slides.html", slides)
        elif not entry.is_exam:
            blocks = lecture(week, handout, moving=self.moving, whole=True)
        files.fill(self.site, figure_files(blocks))
        text = week_page(week, handout, blocks, buttons, has_lecture)
        files.write(self.pages / f"{name}.md", text)
        self.home.add_week(name, blocks, self.ways.address(name))

    def finish(self, shown: list[str]) -> None:
        self.ways.finish()
        files.write(self.pages / "syllabus.md", syllabus_page(self.syllabus))
        files.write(self.pages / "data.md", (PACKAGE / "data" / "CREDITS.md").read_bytes())
        build_pages(self.pages, ["syllabus", *shown, "data"], self.syllabus.title, self.site)
        files.write(self.site / "index.html", self.home.html())
