"""The home page: the instructor's words from `source/home.md`, one figure, and the calendar."""

import re
from dataclasses import dataclass
from pathlib import Path

from ..course.conflicts import refuse_conflicts
from ..course.folder import Course
from ..decoding import read_source
from ..pages.render import page
from ..problem import Problem
from .figure import Figure
from .lecture import Block
from .public import dates_and_points, is_wanted

HOME_FILE = "source/home.md"
WITHOUT_WORDS = "Read each lecture here, and do its exercises in the week's notebook."
HEADLINE = re.compile(r"(?m)^# +(.+)$")
FIGURE = re.compile(r"(?m)^%figure +([\w-]+)\.(\w+) *$")
SUMMARY = re.compile(r"(?m)^%week +([\w-]+) +(.+)$")
ANY_DIRECTIVE = re.compile(r"(?m)^%[a-z].*")
COMMENT = re.compile(r"(?s)<!--.*?-->")


@dataclass
class Section:
    title: str
    text: str
    cards: list["Section"]


@dataclass
class Words:
    headline: str
    lead: str
    figure: tuple[str, str] | None  # a week, and the function that its lesson calls
    caption: str
    sections: list[Section]
    summaries: dict[str, str]  # by week


@dataclass
class Row:
    """One week in the calendar."""

    title: str
    summary: str
    facts: list[str]
    address: str | None
    absence: str  # what to say if it has no address


def read_words(root: Path) -> Words:
    text = COMMENT.sub("", _text_of(root / HOME_FILE))
    summaries = dict(SUMMARY.findall(text))
    top, sections = _split(SUMMARY.sub("", text), level=2)
    headline, figure = HEADLINE.search(top), FIGURE.search(top)
    lead, caption = _around_the_figure(HEADLINE.sub("", top, count=1))
    for part in [lead, caption, *(section.text for section in sections)]:
        _refuse_directives(part)
    for section in sections:
        section.text, section.cards = _split(section.text, level=3)
    return Words(
        headline=headline[1] if headline else "",
        lead=lead.strip() or WITHOUT_WORDS,
        figure=(figure[1], figure[2]) if figure else None,
        caption=caption.strip(),
        sections=sections,
        summaries=summaries,
    )


def _around_the_figure(top: str) -> tuple[str, str]:
    figure = FIGURE.search(top)
    if not figure:
        return top, ""
    return top[: figure.start()], top[figure.end() :]


def _refuse_directives(text: str) -> None:
    """Those that could be read have been taken out."""
    stray = ANY_DIRECTIVE.search(text)
    if stray:
        raise Problem(
            f"{HOME_FILE}: cannot read `{stray[0]}`. Write `%week WEEK Some words`, or "
            "`%figure WEEK.FUNCTION` once, above the first ## heading."
        )


def _text_of(path: Path) -> str:
    if not path.exists():
        return ""
    refuse_conflicts({path.name: path.read_bytes()})
    return read_source(path)


def _split(text: str, level: int) -> tuple[str, list[Section]]:
    """What stands above the first heading of that level, and what stands under each."""
    top, *rest = re.split(rf"(?m)^{'#' * level} +(.+)$", text)
    titles, texts = rest[::2], rest[1::2]
    return top, [Section(title, text, cards=[]) for title, text in zip(titles, texts, strict=True)]


class Home:
    """It knows only the weeks that are public, so it can show nothing of any other."""

    def __init__(self, course: Course) -> None:
        self.syllabus, self.words = course.syllabus, read_words(course.root)
        self.blocks: dict[str, list[Block]] = {}
        self.in_the_browser: dict[str, str | None] = {}

    def add_week(self, week: str, blocks: list[Block], in_the_browser: str | None) -> None:
        self.blocks[week], self.in_the_browser[week] = blocks, in_the_browser

    def html(self) -> str:
        figure, caption = self._chosen_figure(), self.words.caption
        if not figure:
            figure = self._first_figure()
            if figure:
                caption = figure.description
        first = next(iter(self.blocks), None)
        return page(
            "home",
            syllabus=self.syllabus,
            words=self.words,
            figure=figure,
            caption=caption,
            first=first,
            in_the_browser=self.in_the_browser[first] if first else None,
            rows=[self._row(week) for week in self.syllabus.weeks],
        )

    def notes(self) -> list[str]:
        """Neither stops the site, since dropping or postponing a week is enough to cause it."""
        notes = []
        if self.words.figure and not self._chosen_figure():
            name = ".".join(self.words.figure)
            notes.append(f"{HOME_FILE} asks for the figure {name}, which is on no public page.")
        for week in self.words.summaries:
            if week not in self.syllabus.weeks:
                notes.append(f"{HOME_FILE} describes {week}, which is not in the syllabus.")
        return notes

    def _chosen_figure(self) -> Figure | None:
        week, function = self.words.figure or ("", "")
        for block in self.blocks.get(week, []):
            if block.figure and re.search(rf"\b{function}\(", block.source):
                return block.figure
        return None

    def _first_figure(self) -> Figure | None:
        """The first that moves, if any does."""
        figures: list[Figure] = []
        for blocks in self.blocks.values():
            figures += [block.figure for block in blocks if block.figure]
        moving = [figure for figure in figures if figure.frames]
        return next(iter(moving or figures), None)

    def _row(self, week: str) -> Row:
        return Row(
            title=self.syllabus.entry(week).title,
            summary=self.words.summaries.get(week, ""),
            facts=dates_and_points(self.syllabus, week),
            address=f"{week}.html" if week in self.blocks else None,
            absence="Not out yet" if is_wanted(self.syllabus, week) else "From your instructor",
        )
